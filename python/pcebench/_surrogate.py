"""A fitted surrogate, and what it says of its outputs."""

from __future__ import annotations

import html
import math
import os
import warnings
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from ._calls import (
    Array,
    Interrupt,
    InvalidError,
    Pointer,
    c_text,
    call,
    create,
    doubles,
    fetch_text,
    text_of,
)
from ._inputs import Inputs
from ._native import ffi, lib
from ._tables import numbers


class Finding(UserWarning):
    """A reason to doubt a fit. It is raised as a warning, and kept in `Surrogate.findings`."""

    def __init__(self, code: str, message: str, output: str) -> None:
        super().__init__(code, message, output)
        self.code, self.message, self.output = code, message, output

    def __str__(self) -> str:
        return f"{self.output}: {self.message} [{self.code}]"


class Estimate(NamedTuple):
    """A number and its 95% interval, or an array of each. Without error bars the bounds are NaN."""

    value: Any
    low: Any
    high: Any


class Probability(NamedTuple):
    """What a probability rests on. Each member is an array for several outputs.

    `extrapolated_low` and `extrapolated_high` hold if the model goes on as it does among the runs.
    They are NaN unless the runs widened the interval. `runs_beyond` is NaN where it is unknown."""

    value: Any
    low: Any
    high: Any
    extrapolated_low: Any
    extrapolated_high: Any
    runs_beyond: Any


class Surrogate:
    """Made by `fit`, `adapt` or `load`. It is immutable, so threads may share one.

    With several outputs, each statistic gains a first axis, and each prediction a second."""

    def __init__(self, handle: Pointer) -> None:
        self._handle = handle
        self._count = int(lib.pce_surrogate_output_count(handle))
        self.inputs = Inputs._copy_of(lib.pce_surrogate_inputs(handle))

    @property
    def outputs(self) -> list[str]:
        return [text_of(lib.pce_surrogate_output_name(self._handle, k)) for k in range(self._count)]

    def __call__(self, x: Any, *, extrapolate: bool = False) -> Any:
        """The values at points. Those that the inputs cannot reach need `extrapolate`."""
        points = self._points(x, extrapolate)
        values = np.empty((len(points), self._count))
        call(lib.pce_surrogate_evaluate, self._handle, len(points), *map(doubles, (points, values)))
        return self._shaped(x, values)

    def interval(
        self, x: Any, level: float = 0.95, *, extrapolate: bool = False
    ) -> tuple[Any, Any]:
        """The bounds between which a new run falls with probability `level`."""
        points = self._points(x, extrapolate)
        low, high = np.empty((2, len(points), self._count))
        arrays = map(doubles, (points, low, high))
        call(lib.pce_surrogate_intervals, self._handle, level, len(points), *arrays)
        return self._shaped(x, low), self._shaped(x, high)

    def gradient(self, x: Any, *, extrapolate: bool = False) -> Any:
        """The exact derivatives in physical units, with the inputs along the last axis."""
        points = self._points(x, extrapolate)
        slopes = np.empty((len(points), self._count, len(self.inputs)))
        call(lib.pce_surrogate_gradient, self._handle, len(points), *map(doubles, (points, slopes)))
        return self._shaped(x, slopes)

    @property
    def mean(self) -> Any:
        return self._statistic("mean").value

    @property
    def sd(self) -> Any:
        return self._statistic("sd").value

    @property
    def variance(self) -> Any:
        return self.sd**2

    @property
    def sobol_main(self) -> Any:
        return self._indices("sobol_main").value

    @property
    def sobol_total(self) -> Any:
        return self._indices("sobol_total").value

    @property
    def shapley(self) -> Any:
        """In place of the Sobol indices, for dependent inputs. Those that do not apply are None.

        They are NaN where the finding "missed-dependence" withholds them."""
        return self._indices("shapley").value

    @property
    def mean_interval(self) -> Array | None:
        """A 95% interval, with low and high along the last axis, as are the four below."""
        return bounds_of(self._statistic("mean"))

    @property
    def sd_interval(self) -> Array | None:
        return bounds_of(self._statistic("sd"))

    @property
    def sobol_main_interval(self) -> Array | None:
        return bounds_of(self._indices("sobol_main"))

    @property
    def sobol_total_interval(self) -> Array | None:
        return bounds_of(self._indices("sobol_total"))

    @property
    def shapley_interval(self) -> Array | None:
        return bounds_of(self._indices("shapley"))

    @property
    def sobol_second(self) -> Any:
        """What each pair of inputs adds to its two main effects, as a symmetric matrix."""
        indices = np.empty((self._count, len(self.inputs), len(self.inputs)))
        for k, matrix in enumerate(indices):
            call(lib.pce_surrogate_second_order, self._handle, k, doubles(matrix))
        return self._by_output(indices)

    @property
    def field_indices(self) -> tuple[Array, Array]:
        """The main and total indices of all outputs as one field, weighted by their variances."""
        first, total = np.empty((2, len(self.inputs)))
        call(lib.pce_surrogate_field_indices, self._handle, doubles(first), doubles(total))
        return first, total

    def quantiles(self, probabilities: ArrayLike, *, seed: int = 1) -> Estimate:
        levels = numbers(probabilities, "probabilities")
        arguments = levels.size, doubles(levels.ravel()), seed
        return self._estimates(
            levels.shape,
            lambda k, found: call(lib.pce_surrogate_quantiles, self._handle, k, *arguments, found),
        )

    def probability(
        self, *, above: float = math.nan, below: float = math.nan, seed: int = 1
    ) -> Estimate:
        """Of passing a threshold. With two: between them if above < below, and else outside.

        Where no run has passed it, the interval reaches what the runs alone support."""
        arguments = above, below, seed
        return self._estimates(
            (),
            lambda k, found: call(
                lib.pce_surrogate_probability, self._handle, k, *arguments, found
            ),
        )

    def probability_details(
        self, *, above: float = math.nan, below: float = math.nan, seed: int = 1
    ) -> Probability:
        """The same, with the number of runs in the event and the interval by extrapolation."""
        found = ffi.new("pce_probability *")
        rows = []
        for k in range(self._count):
            call(lib.pce_surrogate_probability_details, self._handle, k, above, below, seed, found)
            holds, model = found.estimate, found.extrapolated
            known = found.runs_beyond != int(ffi.cast("size_t", -1))
            beyond = found.runs_beyond if known else math.nan
            rows.append((holds.value, holds.low, holds.high, model.lo, model.hi, beyond))
        return Probability(*map(self._by_output, np.transpose(rows)))

    @property
    def verdict(self) -> Any:
        """Whether the statistics are "good", "rough" or "untrusted"."""
        names = [lib.pce_verdict_name(each.verdict) for each in self._assessments()]
        return self._by_output([text_of(name) for name in names])

    @property
    def error(self) -> Any:
        """The estimated RMS error, in the output's units."""
        return self._assessed("error")

    @property
    def noise(self) -> Any:
        """The part of that error, in quadrature, that repeated runs show to be noise."""
        return self._assessed("noise")

    @property
    def run_count(self) -> Any:
        """The runs that count: 0 in a file too old to hold them."""
        return self._assessed("run_count")

    @property
    def failed_runs(self) -> Any:
        return self._assessed("failed_runs")

    @property
    def run_range(self) -> Any:
        """The least and the greatest run. A quantile outside them is an extrapolation."""
        ranges = [(each.run_range.lo, each.run_range.hi) for each in self._assessments()]
        return self._by_output(np.array(ranges))

    @property
    def findings(self) -> list[Finding]:
        """Of all outputs. A sound fit has none."""
        return [
            Finding(text_of(finding.code), text_of(finding.message), output)
            for output, each in zip(self.outputs, self._assessments(), strict=True)
            for finding in (each.findings[k] for k in range(each.finding_count))
        ]

    def report(self, *, seed: int = 1, show_untrusted: bool = False) -> str:
        """What `pcebench analyze` prints."""
        interrupt = Interrupt()
        fields = {"seed": seed, "show_untrusted": show_untrusted, "monitor": interrupt.monitor}
        settings = ffi.new("pce_report_settings *", fields)
        arguments = lib.pce_surrogate_report, self._handle, settings
        return interrupt.run(fetch_text, *arguments, keep=self).lstrip("\n")

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the file that the commands read. One that exists is replaced whole."""
        call(lib.pce_surrogate_save, self._handle, c_text(os.fspath(path)))

    def __reduce__(self) -> tuple[Callable[[str], Surrogate], tuple[str]]:
        return parse, (fetch_text(lib.pce_surrogate_format, self._handle),)

    def __str__(self) -> str:
        return self.report()

    def __repr__(self) -> str:
        outputs = self.outputs[0] if self._count == 1 else f"{self._count} outputs"
        return f"<Surrogate of {outputs} in {', '.join(self.inputs.names)}>"

    def _repr_html_(self) -> str:
        return f"<pre>{html.escape(self.report())}</pre>"

    def _warn(self, stacklevel: int) -> Surrogate:
        """Raises the first finding of each kind, since a field would repeat it."""
        findings = self.findings
        for output, each in zip(self.outputs, self._assessments(), strict=True):
            if each.verdict == lib.PCE_UNTRUSTED and each.finding_count == 0:
                findings.append(Finding("untrusted", "the statistics are not results", output))
        for code in dict.fromkeys(finding.code for finding in findings):
            first = next(finding for finding in findings if finding.code == code)
            warnings.warn(first, stacklevel=stacklevel + 1)
        return self

    def _points(self, x: Any, extrapolate: bool) -> Array:
        points = self.inputs._points(x)
        if not extrapolate:
            inputs = self.inputs._handle
            row = lib.pce_inputs_first_beyond_reach(inputs, len(points), doubles(points))
            try:
                if row < len(points):
                    call(lib.pce_inputs_check_reach, inputs, doubles(points[row]))
            except InvalidError as cause:
                raise InvalidError(f"row {row}: {cause}; see extrapolate=True") from None
        return points

    def _shaped(self, x: Any, values: Array) -> Any:
        values = values[:, 0] if self._count == 1 else values
        return values[0] if self.inputs._is_one_point(x) else values

    def _by_output(self, values: Sequence[Any] | Array) -> Any:
        return values[0] if self._count == 1 else values

    def _assessments(self) -> list[Pointer]:
        return [lib.pce_surrogate_assessment(self._handle, k) for k in range(self._count)]

    def _assessed(self, name: str) -> Any:
        return self._by_output(np.array([getattr(each, name) for each in self._assessments()]))

    def _estimates(self, shape: tuple[int, ...], fill: Callable[[int, Pointer], None]) -> Estimate:
        """`fill` writes one output's pce_estimate, or a list of them."""
        found = np.empty((self._count, *shape, len(Estimate._fields)))
        for k, each in enumerate(found):
            fill(k, ffi.from_buffer("pce_estimate[]", each))
        return Estimate(*map(self._by_output, np.moveaxis(found, -1, 0)))

    def _statistics(self, output: int) -> Pointer:
        statistics = ffi.new("pce_statistics *")
        call(lib.pce_surrogate_statistics, self._handle, output, statistics)
        return statistics

    def _statistic(self, name: str) -> Estimate:
        def fill(output: int, found: Pointer) -> None:
            statistics = self._statistics(output)
            found[0] = getattr(statistics, name)

        return self._estimates((), fill)

    def _indices(self, name: str) -> Estimate:
        if not getattr(self._statistics(0), name):
            return Estimate(None, None, None)
        size = len(self.inputs) * ffi.sizeof("pce_estimate")
        return self._estimates(
            (len(self.inputs),),
            lambda k, found: ffi.memmove(found, getattr(self._statistics(k), name), size),
        )


def bounds_of(estimate: Estimate) -> Array | None:
    return None if estimate.value is None else np.stack([estimate.low, estimate.high], axis=-1)


def parse(text: str) -> Surrogate:
    encoded = text.encode()
    return Surrogate(create("pce_surrogate", lib.pce_surrogate_parse, encoded, len(encoded)))


def load(path: str | os.PathLike[str]) -> Surrogate:
    """Reads a file from `Surrogate.save`, or from the commands `fit`, `adapt` and `tell`."""
    os.stat(path)  # for Python's own FileNotFoundError
    return Surrogate(create("pce_surrogate", lib.pce_surrogate_load, c_text(os.fspath(path))))
