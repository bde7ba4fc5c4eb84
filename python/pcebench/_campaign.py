"""The adaptive method: ask for points and tell their values, or let it call a function."""

from __future__ import annotations

import os
import threading
import warnings
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ._calls import (
    Array,
    Interrupt,
    InvalidError,
    Pointer,
    c_text,
    c_texts,
    call,
    create,
    doubles,
    text_of,
    view,
)
from ._fit import Bounds, Scale, bounds_text, common_settings, run_table, shaped
from ._inputs import Inputs, InputsLike
from ._native import ffi, lib
from ._surrogate import Surrogate
from ._tables import check_aligned, outputs_of


class Runs(NamedTuple):
    """The arguments of pce_campaign_tell."""

    values: Array
    names: list[str] | None
    gradients: ArrayLike | None
    points: Any = None
    ids: list[int] | None = None


def call_remark(text: Pointer) -> None:
    warnings.warn(text_of(text), stacklevel=1)


ffi.def_extern()(call_remark)


class Campaign:
    """Hands out numbered points, and takes their values in any order, in parts or never.

    It asks for no more once `budget` runs are spent, or the error is under `tolerance` times each
    output's standard deviation. It pickles, so no process need wait for the runs.

    With `above` or `below`, the runs are spent on that probability, of the first output or the one
    named `aim`. The tolerance is then the share of it within which its interval must lie.

    With a `folder`, the runs are kept there, and shared with `pcebench ask`, `tell` and `adapt`.
    Settings that are left out are then the folder's."""

    def __init__(
        self,
        inputs: InputsLike,
        budget: int,
        *,
        correlation: str | ArrayLike | None = None,
        tolerance: float = 0,
        degree: int | None = None,
        scale: Scale = None,
        seed: int | None = None,
        drop_outliers: bool = False,
        bounds: Bounds = None,
        above: float | None = None,
        below: float | None = None,
        aim: str | None = None,
        folder: str | os.PathLike[str] | None = None,
    ) -> None:
        if budget < 1:
            raise InvalidError(f"the budget must be at least 1, not {budget}")
        self.inputs = Inputs(inputs, correlation)
        self._options: dict[str, Any] = {"budget": budget, "tolerance": tolerance}
        self._interrupt, self._lock = Interrupt(), threading.RLock()
        common = common_settings(degree, scale, self._interrupt)
        text = bounds_text(bounds)
        pointers = {
            "bounds": c_text(text) if text else ffi.NULL,
            "aim": ffi.NULL if aim is None else c_text(aim),
            "above": ffi.NULL if above is None else ffi.new("double *", above),
            "below": ffi.NULL if below is None else ffi.new("double *", below),
        }
        self._options["drop_outliers"] = bool(drop_outliers)
        common["seed"] = 1 if seed is None else seed
        settings = ffi.new("pce_campaign_settings *", self._options | common | pointers)
        self._options.update(seed=seed, degree=degree, scale=scale, bounds=text)
        self._options.update(above=above, below=below, aim=aim)
        self._folder: Pointer = None
        if folder is None:
            self._own = create(
                "pce_campaign", lib.pce_campaign_create, self.inputs._handle, settings
            )
        else:
            self._open(os.path.abspath(folder))

    def ask(self, count: int = 0) -> tuple[NDArray[np.intp], NDArray[Any]]:
        """The ids and the points of `count` new runs, or of as many as the method likes."""
        first, given = ffi.new("size_t *"), ffi.new("size_t *")
        with self._lock:
            if self._folder:
                arguments = lib.study_folder_ask, self._folder, count, first, given
                self._interrupt.run(call, *arguments, keep=self)
            else:
                first[0] = len(self._points()) + 1
                self._interrupt.run(call, lib.pce_campaign_ask, self._own, count, given, keep=self)
            return self._with_points(np.arange(first[0], first[0] + given[0], dtype=np.intp))

    @property
    def pending(self) -> tuple[NDArray[np.intp], NDArray[Any]]:
        """The ids and the points that are still out."""
        with self._lock:
            ids, handle = range(1, len(self._points()) + 1), self._handle
            out = [k for k in ids if lib.pce_campaign_state(handle, k) == lib.PCE_RUN_OUT]
            return self._with_points(np.array(out, dtype=np.intp))

    def tell(self, ids: ArrayLike, y: Any, gradients: ArrayLike | None = None) -> None:
        """The values of points from `ask`. NaN marks a failed run."""
        check_aligned(ids, y, gradients)
        given = np.atleast_1d(ids)
        if given.ndim != 1 or not (given == np.abs(np.trunc(given))).all():
            raise InvalidError("ids are the whole numbers from ask; tell_runs takes points")
        if len(given):
            self._tell(
                Runs(*outputs_of(y, len(given), "y"), gradients, ids=[int(k) for k in given])
            )

    def tell_runs(self, x: Any, y: Any, gradients: ArrayLike | None = None) -> None:
        """Runs by their points, which need not be from `ask`."""
        check_aligned(x, y, gradients)
        points = self.inputs._points(x)
        self._tell(Runs(*outputs_of(y, len(points), "y"), gradients, points))

    @property
    def runs(self) -> tuple[NDArray[Any], Array]:
        """The points that have been told, and their values [count][outputs]."""
        runs = self._runs()
        return self.inputs._with_words(runs.points), runs.values

    def run(self, function: Callable[[NDArray[Any]], Any], batch: int = 0) -> Surrogate:
        """Runs `function` on the points still out, and then on new ones to the end."""
        return self._run(function, batch)._warn(stacklevel=2)

    def result(self) -> Surrogate:
        """The surrogate of the runs so far. Asking for it does not change later points."""
        return self._result()._warn(stacklevel=2)

    def __getstate__(self) -> tuple[Any, ...]:
        if self._folder:
            return self.inputs, self._options, None, None
        with self._lock:
            return self.inputs, self._options, self._points().copy(), self._runs()

    def __setstate__(self, state: tuple[Any, ...]) -> None:
        inputs, options, asked, runs = state
        Campaign.__init__(self, inputs, **options)
        if self._folder:
            return
        call(lib.pce_campaign_expect, self._handle, len(asked), doubles(asked))
        if runs.ids:
            self._tell(runs)

    def _open(self, path: str) -> None:
        settings = dict(self._options)
        tolerance = settings.pop("tolerance")
        settings["drop-outliers"] = "true" if settings.pop("drop_outliers") else None
        words = [str(w) for pair in settings.items() if pair[1] not in (None, "") for w in pair]
        keep: list[object] = []
        listed = [*c_texts(words, keep), ffi.NULL]
        arguments = listed, tolerance, self._interrupt.monitor, lib.call_remark
        self._folder = create(
            "study_folder", lib.study_folder_open, c_text(path), self.inputs._handle, *arguments
        )
        self._options["folder"] = path

    @property
    def _handle(self) -> Pointer:
        """The campaign. That of a folder is valid until the folder is next used."""
        if not self._folder:
            return self._own
        handle = ffi.new("pce_campaign **")
        call(lib.study_folder_campaign, self._folder, handle)
        return handle[0]

    def _run(self, function: Callable[[NDArray[Any]], Any], batch: int) -> Surrogate:
        ids, points = self.pending if len(self.pending[0]) else self.ask(batch)
        while len(ids):
            self.tell(ids, function(points))
            ids, points = self.ask(batch)
        return self._result()

    def _result(self) -> Surrogate:
        with self._lock:
            result = lib.study_folder_result if self._folder else lib.pce_campaign_result
            arguments = "pce_surrogate", result, self._folder or self._own
            return Surrogate(self._interrupt.run(create, *arguments, keep=self))

    def _points(self) -> Array:
        count = ffi.new("size_t *")
        return view(lib.pce_campaign_points(self._handle, count), count[0], len(self.inputs))

    def _with_points(self, ids: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[Any]]:
        return ids, self.inputs._with_words(self._points()[ids - 1])

    def _runs(self) -> Runs:
        table, ids = ffi.new("pce_run_table *"), ffi.new("size_t **")
        with self._lock:
            call(lib.pce_campaign_runs, self._handle, table, ids)
            count, outputs, inputs = table.count, table.output_count, len(self.inputs)
            return Runs(
                view(table.values, count, outputs).copy(),
                [text_of(table.names[k]) for k in range(outputs)] if table.names else None,
                view(table.gradients, count, outputs, inputs).copy() if table.gradients else None,
                view(table.points, count, inputs).copy(),
                [ids[0][m] for m in range(count)],
            )

    def _tell(self, runs: Runs) -> None:
        keep: list[object] = []
        slopes = shaped(
            self.inputs._slopes(runs.gradients), "gradients", *runs.values.shape, len(self.inputs)
        )
        table = run_table(
            self.inputs, runs.values, runs.names, keep, points=runs.points, gradients=slopes
        )
        with self._lock:
            tell = lib.study_folder_tell if self._folder else lib.pce_campaign_tell
            call(tell, self._folder or self._own, table, runs.ids or ffi.NULL)


def adapt(
    function: Callable[[NDArray[Any]], Any], inputs: InputsLike, budget: int, **options: Any
) -> Surrogate:
    """Runs a Campaign with these options on `function`, which takes an array of points.

    No run is lost to an exception or to Ctrl-C: the exception's `campaign` holds them, and its
    `run(function)` goes on."""
    campaign = Campaign(inputs, budget, **options)
    try:
        return campaign._run(function, 0)._warn(stacklevel=2)
    except BaseException as failure:
        vars(failure)["campaign"] = campaign
        raise
