"""A function's runs and test points, the same for every method."""

from __future__ import annotations

import zlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.stats import qmc

from harness import Array, rms
from suite_functions import Function

TEST_POINTS = 10000
EQUAL_BELOW = 1e-6  # of the standard deviation
REPLICATES, REPLICATE_POINTS = 8, 2**16


@dataclass(frozen=True)
class Case:
    function: Function
    count: int
    seed: int
    designed: bool = False  # pcebench places its own runs; its rivals keep the Latin hypercube

    def __str__(self) -> str:
        return f"{self.function.name}-{self.count}-{self.seed}"

    @property
    def label(self) -> str:
        return f"{self}{'-designed' * self.designed}"

    def stream(self, purpose: str) -> np.random.Generator:
        return np.random.default_rng(zlib.crc32(f"{self} {purpose}".encode()))

    def place(self, shares: Array) -> Array:
        inputs = self.function.inputs
        return np.column_stack([one.law.ppf(shares[:, i]) for i, one in enumerate(inputs)])

    def observe(self, points: Array, purpose: str) -> Array:
        noise = self.function.noise * self.deviation * self.stream(purpose).normal(size=len(points))
        return np.asarray(self.function.formula(*points.T) + noise)

    @cached_property
    def points(self) -> Array:
        """A Latin hypercube."""
        design = qmc.LatinHypercube(len(self.function.inputs), seed=self.stream("design"))
        return self.place(design.random(self.count))

    @cached_property
    def values(self) -> Array:
        return self.observe(self.points, "noise")

    @cached_property
    def tests(self) -> Array:
        return self.place(self.stream("tests").random((TEST_POINTS, len(self.function.inputs))))

    @cached_property
    def truth(self) -> Array:
        return self.function.formula(*self.tests.T)

    @cached_property
    def new_runs(self) -> Array:
        """The truth, with noise where the function has it."""
        return self.observe(self.tests, "test noise")

    @cached_property
    def deviation(self) -> float:
        return float(self.truth.std())

    def error(self, predictions: Array) -> float:
        """Against the noise-free function, as a share of its standard deviation."""
        return max(rms(predictions - self.truth) / self.deviation, EQUAL_BELOW)

    def with_outliers(self) -> Array:
        """The values, of which 3% are off by 3 to 10 standard deviations."""
        random, wrong = self.stream("outliers"), self.count * 3 // 100
        shifts = random.uniform(3, 10, wrong) * random.choice([-1, 1], wrong) * self.deviation
        values = self.values.copy()
        values[random.choice(self.count, wrong, replace=False)] += shifts
        return values


def statistics(function: Function) -> dict[str, list[list[float]]]:
    """The mean, the standard deviation and Jansen's total indices, each with its standard error,
    from several scrambled Sobol samples."""
    dimension, place = len(function.inputs), Case(function, 0, 0).place
    samples = []
    for seed in range(REPLICATES):
        shares = qmc.Sobol(2 * dimension, seed=seed, bits=52).random(REPLICATE_POINTS)
        first, second = place(shares[:, :dimension]).T, place(shares[:, dimension:]).T
        values = function.formula(*first)
        moved = [function.formula(*first[:i], second[i], *first[i + 1 :]) for i in range(dimension)]
        totals = [rms(values - other) ** 2 / 2 / values.var() for other in moved]
        samples.append([values.mean(), values.std(), *totals])
    errors = np.std(samples, axis=0, ddof=1) / np.sqrt(REPLICATES)
    pairs = np.column_stack([np.mean(samples, axis=0), errors]).tolist()
    return {"mean": pairs[:1], "sd": pairs[1:2], "sobol_total": pairs[2:]}
