"""The other tools' side of every timing."""

from __future__ import annotations

import multiprocessing
import time
import warnings
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic

import numpy as np
import openturns as ot
from scipy.optimize import linprog
from scipy.sparse import csc_array
from sklearn.linear_model import lars_path

from harness import Array, Design, Space, T, duration, figure


@dataclass(frozen=True)
class Attempt:
    """A peer's time. It has no answer if it was stopped."""

    seconds: float
    answer: Array | None
    passed: bool

    def __str__(self) -> str:
        if self.answer is None:
            return f"stopped at {duration(self.seconds)}"
        return duration(self.seconds) + ("" if self.passed else " (inexact)")


@dataclass(frozen=True)
class Work(Generic[T]):
    """Only `run` is timed. `finish` turns its result into an array."""

    run: Callable[[], T]
    finish: Callable[[T], Array] = np.asarray


def attempt(work: Work[T], check: Callable[[Array], bool], limit: float) -> Attempt:
    """Times work as driver.c does, in a child process that can be stopped at the limit."""
    receiver, sender = multiprocessing.Pipe(duplex=False)

    def measure() -> None:
        warnings.simplefilter("ignore")
        times: list[float] = []
        while sum(times) < 0.2:
            start = time.perf_counter()
            result = work.run()
            times.append(time.perf_counter() - start)
        sender.send(min(times))
        sender.send(work.finish(result))

    child = multiprocessing.get_context("fork").Process(target=measure)
    child.start()
    sender.close()
    try:
        if not receiver.poll(limit + 0.4):
            return Attempt(limit, None, False)
        seconds, answer = receiver.recv(), receiver.recv()
        return Attempt(seconds, answer, bool(check(answer)))
    finally:
        child.kill()
        child.join()


def best(attempts: Iterable[Attempt]) -> Attempt:
    """The fastest attempt that passed its check, or else the shortest of them all."""
    return min(attempts, key=lambda tried: (not tried.passed, tried.seconds))


def speedup(seconds: float, attempts: Sequence[Attempt]) -> str:
    """Where no peer passed, the shortest of their attempts gives a lower bound."""
    peer = best(attempts)
    return f"{'' if peer.passed else 'over '}{figure(peer.seconds / seconds)}×"


def scikit_learn(
    matrix: Array, rhs: Array, check: Callable[[Array], bool], limit: float
) -> Attempt:
    """lars_path ends at an absolute threshold, so the scale of the data sets how far it goes.
    The shortest path that passes counts, with or without a Gram matrix."""
    rows, columns = matrix.shape
    first_alpha = np.abs(matrix.T @ rhs).max() / rows

    def run(depth: float, gram: bool) -> Array:
        scale = np.finfo(np.float32).eps / (depth * first_alpha)
        path = lars_path(
            matrix,
            scale * rhs,
            Gram=True if gram else None,
            method="lasso",
            max_iter=50 * rows,
            return_path=False,
        )
        return np.asarray(path[2] / scale)

    attempts: list[Attempt] = []
    for gram in (False, True) if columns <= 2000 else (False,):
        for depth in (1e-10, 1e-13):
            attempts.append(attempt(Work(partial(run, depth, gram)), check, limit))
            if attempts[-1].passed or attempts[-1].answer is None:
                break
    return best(attempts)


def highs(matrix: Array, rhs: Array, check: Callable[[Array], bool], limit: float) -> Attempt:
    """min Σ (u + v) with A (u − v) = b, by the dual simplex and the interior-point method.
    The data are scaled up, past the absolute tolerances, and presolve only costs time here."""
    columns = matrix.shape[1]
    split = csc_array(np.hstack([matrix, -matrix]))
    scale = 1e4 / np.linalg.norm(rhs)

    def run(method: str) -> Array:
        options = {"presolve": False}
        x = linprog(
            np.ones(2 * columns), A_eq=split, b_eq=scale * rhs, method=method, options=options
        ).x
        return np.zeros(columns) if x is None else (x[:columns] - x[columns:]) / scale

    methods = ("highs-ds", "highs-ipm")
    return best(attempt(Work(partial(run, method)), check, limit) for method in methods)


def openturns_basis(space: Space) -> ot.OrthogonalProductPolynomialFactory:
    family = {
        "uniform": ot.LegendreFactory,
        "normal": ot.HermiteFactory,
        "exponential": ot.LaguerreFactory,
    }[space.distribution]
    return ot.OrthogonalProductPolynomialFactory([family()] * space.dimension)


def openturns_fit(design: Design, values: Array, test_points: Array, method: str) -> Work[object]:
    """LARS with corrected leave-one-out. The answer is its values at the test points."""
    basis = openturns_basis(design.space)
    inputs, outputs = ot.Sample(design.points), ot.Sample(values[:, None])

    def run() -> ot.Function:
        ot.ResourceMap.SetAsString("LeastSquaresMetaModelSelection-DecompositionMethod", method)
        selection = ot.LeastSquaresMetaModelSelectionFactory(ot.LARS(), ot.CorrectedLeaveOneOut())
        algorithm = ot.FunctionalChaosAlgorithm(
            inputs,
            outputs,
            basis.getMeasure(),
            ot.FixedStrategy(basis, design.space.size),
            ot.LeastSquaresStrategy(selection),
        )
        algorithm.run()
        return algorithm.getResult().getMetaModel()

    def predict(surrogate: ot.Function) -> Array:
        return np.ravel(surrogate(test_points))

    return Work(run, predict)


def openturns_evaluation(
    space: Space, indices: Array, coefficients: Array, points: Array
) -> Work[object]:
    """The function inside a chaos result, without the cost of its input transformation."""
    basis = openturns_basis(space)
    terms = np.flatnonzero(coefficients)
    position = basis.getEnumerateFunction().inverse
    functions = [basis.build(position(indices[n].astype(int).tolist())) for n in terms]
    expansion = ot.DualLinearCombinationFunction(functions, coefficients[terms, None])
    return Work(partial(expansion, ot.Sample(points)), np.ravel)


def closed_form(dimension: int, sigma: float, nodes: int) -> Callable[[Array, int], Array]:
    """The diffusion model in NumPy, from a Gauss rule of `nodes` on each half of the domain.
    The result takes points, and how many of them to take at a time."""
    mean, length = 0.1, 0.1
    y, weights = np.polynomial.legendre.leggauss(120)
    y, roots = (y + 1) / 2, np.sqrt(weights / 2)

    def kernel(x: Array) -> Array:
        return np.exp(-(((x[:, None] - y) / length) ** 2))

    eigenvalues, vectors = np.linalg.eigh(roots[:, None] * kernel(y) * roots)
    leading = slice(-1, -dimension - 1, -1)
    modes = roots[:, None] * vectors[:, leading] / np.sqrt(eigenvalues[leading])
    modes *= np.sign(kernel(np.zeros(1)) @ modes)

    s, weights = np.polynomial.legendre.leggauss(nodes)
    s, weights = (s + 1) / 4, np.exp(-mean) * weights / 4
    field = -sigma * (kernel(np.concatenate([0.5 - s, 0.5 + s])) @ modes).T
    moments = np.kron(np.eye(2), np.column_stack([weights, weights * s]))

    def evaluate(points: Array, batch: int) -> Array:
        values = np.empty(len(points))
        for first in range(0, len(points), batch):
            inverse = points[first : first + batch] @ field
            a, p, b, q = (np.exp(inverse, out=inverse) @ moments).T
            values[first : first + batch] = (p * b + q * a) / (a + b)
        return values

    return evaluate
