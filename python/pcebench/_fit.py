"""From runs to a surrogate."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from ._calls import (
    Array,
    Interrupt,
    InvalidError,
    Pointer,
    c_text,
    c_texts,
    call,
    choose,
    create,
    doubles,
)
from ._inputs import Inputs, InputsLike
from ._native import ffi, lib
from ._surrogate import Surrogate
from ._tables import check_aligned, numbers, outputs_of

Scale: TypeAlias = Literal["auto", "linear", "log"] | None
Range: TypeAlias = tuple[float | None, float | None]
Bounds: TypeAlias = str | Range | Mapping[str, Range] | None


def bounds_text(bounds: Bounds) -> str:
    """As for --bounds. A pair is for all outputs, and None is an open end."""
    if bounds is None or isinstance(bounds, str):
        return bounds or ""
    if isinstance(bounds, Mapping):
        return " ".join(f"'{name}'={bounds_text(ends)}" for name, ends in bounds.items())
    try:
        low, high = ("" if end is None else repr(float(end)) for end in bounds)
    except (TypeError, ValueError):
        raise InvalidError(f"bounds: {bounds!r} is not a pair such as (0, None)") from None
    return f"{low}:{high}"


def common_settings(degree: int | None, scale: Scale, interrupt: Interrupt) -> dict[str, Any]:
    """The fields that the settings of a fit and of a campaign share."""
    choice = ffi.new("pce_scale_choice *")
    call(lib.pce_scale_find, ffi.NULL if scale is None else c_text(scale), choice)
    if degree is not None and not 0 <= degree <= lib.PCE_MAX_DEGREE:
        raise InvalidError(f"the degree must be from 0 to {lib.PCE_MAX_DEGREE}, not {degree}")
    return {
        "degree": lib.PCE_ANY_DEGREE if degree is None else degree,
        "literal": True,
        "scale": choice[0],
        "monitor": interrupt.monitor,
    }


def run_table(
    inputs: Inputs, values: Array, names: list[str] | None, keep: list[object], **arrays: Any
) -> Pointer:
    """A pce_run_table, which is valid as long as `keep` lives. An array may be None."""
    pointers = {field: doubles(array) for field, array in {"values": values, **arrays}.items()}
    keep.append(pointers)
    table = ffi.new("pce_run_table *", pointers)
    table.inputs = inputs._handle
    table.count, table.output_count = values.shape
    table.names = c_texts(names, keep) if names else ffi.NULL
    return table


def shaped(values: ArrayLike | None, what: str, *shape: int) -> Array | None:
    """Checks an optional array, whose axes of length 1 may be left out."""
    if values is None:
        return None
    array = numbers(values, what)
    if array.squeeze().shape != tuple(length for length in shape if length != 1):
        raise InvalidError(f"{what} must have the shape {shape}, not {array.shape}")
    return array


def fit(
    x: Any,
    y: Any,
    inputs: InputsLike | None = None,
    *,
    correlation: str | ArrayLike | None = None,
    gradients: Any = None,
    row_weights: ArrayLike | None = None,
    solver: str | None = None,
    degree: int | None = None,
    epsilon: float | None = None,
    scale: Scale = None,
    cross_validate: bool = False,
    resample: bool = False,
    plain: bool = False,
    drop_failed: bool = False,
    drop_outliers: bool = False,
    bounds: Bounds = None,
) -> Surrogate:
    """Fits each output of `y` at the points `x`, as `pcebench fit` does with the same options.

    Without `inputs`, the statistics describe these runs. `gradients` has the shape of `y` and a
    last axis in the order of the inputs, with NaN where unknown. `bounds` is a pair such as
    (0, None), a dictionary of them by output, or the option's text. Findings become warnings."""
    check_aligned(x, y, gradients, row_weights)
    if inputs is None and correlation is not None:
        raise InvalidError("a correlation needs inputs")
    law = (
        Inputs._of_rows(x)
        if inputs is None
        else Inputs(Inputs(inputs)._named_after(x), correlation)
    )
    points = law._points(x)
    values, names = outputs_of(y, len(points), "y")
    if not drop_failed and not (finite := np.isfinite(values).all(axis=1)).all():
        raise InvalidError(f"row {finite.argmin()} of y is not finite; see drop_failed=True")
    if epsilon is not None and not epsilon >= 0:
        raise InvalidError(f"epsilon must be from 0 up, not {epsilon}")
    keep: list[object] = []
    table = run_table(
        law,
        values,
        names,
        keep,
        points=points,
        row_weights=shaped(row_weights, "row_weights", len(points)),
        gradients=shaped(law._slopes(gradients), "gradients", *values.shape, len(law)),
    )
    if text := bounds_text(bounds):
        keep.append(ranges := ffi.new("pce_interval[]", table.output_count))
        try:
            call(lib.pce_bounds_parse, c_text(text), table, ranges)
        except InvalidError as cause:
            raise InvalidError(f"bounds: {cause}") from None
        table.bounds = ranges
    interrupt = Interrupt()
    settings = ffi.new("pce_fit_settings *", common_settings(degree, scale, interrupt))
    if solver is not None:
        settings.solver = choose("solver", solver, lib.pce_solver_find, lib.pce_solver_at)
    settings.epsilon = lib.PCE_CROSS_VALIDATE if epsilon is None else epsilon
    settings.cross_validate, settings.resample = cross_validate, resample
    settings.separate, settings.drop_outliers = plain, drop_outliers
    handle = interrupt.run(
        create, "pce_surrogate", lib.pce_surrogate_fit, table, settings, keep=(keep, law)
    )
    return Surrogate(handle)._warn(stacklevel=2)
