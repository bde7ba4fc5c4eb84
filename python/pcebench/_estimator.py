"""The scikit-learn estimator."""

from __future__ import annotations

import math
from typing import Any

from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils import validation

from ._fit import Bounds, Scale, fit
from ._inputs import InputsLike

ONE_SIGMA = math.erf(math.sqrt(0.5))

# A method before scikit-learn 1.6, and a function since.
validate_data = getattr(validation, "validate_data", None) or BaseEstimator._validate_data


class PCERegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A sparse polynomial chaos expansion, with the parameters of `pcebench.fit`.

    After fitting, `surrogate_` has its statistics and its verdict."""

    def __init__(
        self,
        inputs: InputsLike | None = None,
        *,
        correlation: str | ArrayLike | None = None,
        solver: str | None = None,
        degree: int | None = None,
        epsilon: float | None = None,
        scale: Scale = None,
        resample: bool = False,
        drop_outliers: bool = False,
        bounds: Bounds = None,
    ) -> None:
        self.inputs = inputs
        self.correlation = correlation
        self.solver = solver
        self.degree = degree
        self.epsilon = epsilon
        self.scale = scale
        self.resample = resample
        self.drop_outliers = drop_outliers
        self.bounds = bounds

    def fit(self, X: Any, y: Any) -> PCERegressor:
        points, values = validate_data(
            self, X, y, multi_output=True, y_numeric=True, ensure_min_samples=2
        )
        self.surrogate_ = fit(self._named(points), values, **self.get_params(deep=False))
        self._output_shape = values.shape[1:]
        return self

    def predict(self, X: Any, return_std: bool = False) -> Any:
        """The values, and if asked half the width of the interval that holds 68% of new runs."""
        validation.check_is_fitted(self)
        points = validate_data(self, X, reset=False)
        shape, table = (len(points), *self._output_shape), self._named(points)
        values = self.surrogate_(table, extrapolate=True).reshape(shape)
        if not return_std:
            return values
        low, high = self.surrogate_.interval(table, ONE_SIGMA, extrapolate=True)
        return values, (high - low).reshape(shape) / 2

    def _named(self, points: Any) -> Any:
        """Gives the columns back the names that validation took."""
        names = getattr(self, "feature_names_in_", None)
        return points if names is None else dict(zip(names, points.T, strict=True))
