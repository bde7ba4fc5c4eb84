"""Checks the intervals of `analyze --below` against limit states whose probability is known.

A limit state fails where its formula is under 0. Every third of the list is sealed: no constant of
the method may be chosen on it.
"""

from __future__ import annotations

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from pathlib import Path

import numpy as np
from numpy import cos, pi, sin, sqrt
from scipy import optimize, stats
from scipy.stats import qmc

from harness import Array, Bench, table
from suite_functions import Input, cube, lognormals, normals

RUNS = (30, 60, 100, 200, 400)
COMMON = (0.02, 0.1, 0.3)  # probabilities that a good share of the runs pass
SAMPLE = 2**20
KNOWN_WITHIN = 2e-3  # of a sampled probability, which is some 3 standard errors
tail = stats.norm.sf


@dataclass(frozen=True)
class LimitState:
    name: str
    inputs: list[Input]
    formula: Callable[..., Array]
    exact: float | None = None
    sealed: bool = False

    def at_scores(self, scores: Array) -> Array:
        """The formula at independent standard normals."""
        pairs = zip(self.inputs, scores.clip(-8, 8).T, strict=True)
        return self.formula(*(one.law.isf(tail(column)) for one, column in pairs))

    def scores(self) -> Array:
        shares = qmc.Sobol(len(self.inputs), seed=1, bits=52).random(SAMPLE)
        return np.asarray(stats.norm.ppf(shares))

    def probability(self) -> float:
        """By importance sampling: twice as wide for two inputs, which finds every mode of failure,
        and otherwise about the design point."""
        if self.exact is not None:
            return self.exact
        plain = self.scores()
        moved = 2 * plain if len(self.inputs) == 2 else plain + self.design_point()
        ratios = np.exp(((plain**2).sum(1) - (moved**2).sum(1)) / 2)
        return float(
            np.mean(ratios * (self.at_scores(moved) < 0)) * (4 if plain.shape[1] == 2 else 1)
        )

    def design_point(self) -> Array:
        start = np.zeros(len(self.inputs))
        unit = self.at_scores(start[None])[0]
        surface = {"type": "eq", "fun": lambda u: self.at_scores(u[None])[0] / unit}
        return np.asarray(optimize.minimize(lambda u: u @ u, start, constraints=surface).x)


def standard(count: int) -> list[Input]:
    return normals((0, 1)) * count


def gumbel(mean: float, sd: float) -> Input:
    scale = sd * sqrt(6) / pi
    law = stats.gumbel_r(mean - np.euler_gamma * scale, scale)
    return Input(f"gumbel(mean={mean},sd={sd})", law)


def least(*margins: Array) -> Array:
    return reduce(np.minimum, margins)


def any_of(*probabilities: float) -> float:
    return float(-np.expm1(np.log1p(-np.array(probabilities)).sum()))


def four_branch(a: Array, b: Array) -> Array:
    return least(3 + 0.1 * (a - b) ** 2 - abs(a + b) / sqrt(2), 6 / sqrt(2) - abs(a - b))


def truss(*x: Array) -> Array:
    """As the model of that name, against a deflection of 0.14."""
    outer, middle, inner = x[4] + x[9], x[5] + x[8], x[6] + x[7]
    horizontal = (36 * outer + 100 * middle + 140 * inner) / (x[0] * x[2])
    return np.asarray(
        0.14 - horizontal - sqrt(8) * (outer + 3 * middle + 5 * inner) / (x[1] * x[3])
    )


def oscillator(*x: Array) -> Array:
    """As the model undamped-oscillator."""
    mass, first, second, limit, force, duration = x
    stiffness = first + second
    return np.asarray(
        3 * limit - abs(2 * force / stiffness * sin(sqrt(stiffness / mass) * duration / 2))
    )


def lognormal_margin(strength: Input, load: Input) -> LimitState:
    logs = [np.log(one.law.ppf([0.5, stats.norm.cdf(1)])) for one in (strength, load)]
    index = (logs[0][0] - logs[1][0]) / np.hypot(*(high - middle for middle, high in logs))
    return LimitState("strength-load", [strength, load], lambda r, s: r - s, tail(index))


TRUSS = (
    lognormals((2.1e11, 0.1), (2.1e11, 0.1), (2e-3, 0.1), (1e-3, 0.1)) + [gumbel(5e4, 7.5e3)] * 6
)
OSCILLATOR = normals((1, 0.05), (1, 0.1), (0.1, 0.01), (0.5, 0.05), (1, 0.2), (1, 0.2))
EXPONENTIAL = Input("exponential", stats.expon())

LISTED = [
    LimitState("four-branch", standard(2), four_branch),
    LimitState(
        "two-planes", standard(2), lambda a, b: least(5 - a, 4 + b), any_of(tail(5), tail(4))
    ),
    LimitState(
        "parallel", standard(2), lambda a, b: np.maximum(2 - a, 1.5 - b), tail(2) * tail(1.5)
    ),
    LimitState(
        "steep-mode",
        standard(2),
        lambda a, b: least(5 - a, 12 - 3.3 * b),
        any_of(tail(5), tail(12 / 3.3)),
    ),
    LimitState("truss", TRUSS, truss),
    LimitState("plane", standard(10), lambda *x: 3.5 - sum(x) / sqrt(10), tail(3.5)),
    LimitState("oscillator", OSCILLATOR, oscillator),
    LimitState("step", cube(3, -1, 1), lambda a, b, c: 10 - a - b - c - 20 * (a > 0.94), 0.03),
    LimitState("parabola", standard(2), lambda a, b: 5 - b - 0.5 * (a - 0.1) ** 2),
    lognormal_margin(*lognormals((3.1, 0.1), (1, 0.2))),
    LimitState(
        "floor",
        standard(3),
        lambda a, b, c: 2.5 - np.maximum(0, a + 0.5 * b - 0.3 * c),
        tail(2.5 / sqrt(1.34)),
    ),
    LimitState("kink", standard(2), lambda a, b: 3.2 - abs(a) - 0.5 * b),
    LimitState("convex", standard(2), lambda a, b: 2.5 - (a + b) / sqrt(2) + 0.1 * (a - b) ** 2),
    LimitState("wavy", standard(2), lambda a, b: 2.5 + sin(2.5 * a) - b * (1 + a**2 / 20)),
    LimitState(
        "islands", standard(2), lambda *x: 10 - sum(one**2 - 5 * cos(2 * pi * one) for one in x)
    ),
    LimitState("hyperbola", standard(2), lambda a, b: 3 - a * b),
    LimitState(
        "series",
        standard(5),
        lambda a, b, c, *_: least(2.5 - a, 5.6 - 2 * b, 9 - 3 * c),
        any_of(tail(2.5), tail(2.8), tail(3)),
    ),
    LimitState("exponentials", [EXPONENTIAL] * 6, lambda *x: 20 - sum(x), stats.gamma(6).sf(20)),
    LimitState(
        "sphere",
        standard(4),
        lambda *x: 2.79 - sqrt(sum(one**2 for one in x)),
        stats.chi(4).sf(2.79),
    ),
    LimitState("thin-regime", cube(6), lambda a, b, c, *_: 5 - a - c**2 - 10 * (b > 0.99), 0.01),
    LimitState(
        "collapse",
        standard(4),
        lambda a, b, c, _: np.where(c > 2.4, -1, 6 - a - 0.5 * b),
        any_of(tail(2.4), tail(6 / sqrt(1.25))),
    ),
]
LIMIT_STATES = [replace(state, sealed=k % 3 == 2) for k, state in enumerate(LISTED)]


@dataclass(frozen=True)
class Answer:
    state: str
    runs: int
    truth: float
    interval: list[float]
    extrapolated: list[float] | None
    beyond: int
    is_good: bool

    def is_held_by(self, interval: Sequence[float]) -> bool:
        return interval[0] * (1 - KNOWN_WITHIN) <= self.truth <= interval[1] * (1 + KNOWN_WITHIN)

    @property
    def width(self) -> float:
        """As a share of the width of Clopper and Pearson's interval for the runs alone."""
        low, high = stats.binomtest(self.beyond, self.runs).proportion_ci()
        return float((self.interval[1] - self.interval[0]) / (high - low))


def fit(bench: Bench, program: Path, state: LimitState, runs: int, seed: int) -> None:
    """Leaves fit.json in the bench's folder."""
    inputs = ("--inputs", " ".join(one.text for one in state.inputs))
    header, *rows = bench.execute(
        program, "sample", *inputs, "--samples", runs, "--seed", seed
    ).splitlines()
    points = np.loadtxt(rows, delimiter=",")
    columns = np.column_stack([points, state.formula(*points.T)])
    np.savetxt(
        bench.scratch / "runs.csv", columns, delimiter=",", comments="", header=header + ",y"
    )
    bench.execute(program, "fit", "runs.csv", *inputs, "--out", "fit.json", "--force")


def ask(bench: Bench, program: Path, name: str, threshold: float, truth: float) -> Answer:
    question = ("--below", threshold, "--quantiles", 0.5, "--json")
    found = json.loads(bench.execute(program, "analyze", "fit.json", *question))["outputs"][0]
    return Answer(
        name,
        found["run_count"],
        truth,
        found["probability_interval"],
        found["extrapolated_interval"],
        found["runs_beyond"],
        found["verdict"] == "good",
    )


def play(program: Path, state: LimitState, seeds: int) -> Iterator[tuple[Answer, Answer]]:
    """For each fit, the limit state itself and one of the common thresholds in turn."""
    truth, values = state.probability(), state.at_scores(state.scores())
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(program.parent, Path(folder), False, 0)
        for turn, (runs, seed) in enumerate((n, s) for n in RUNS for s in range(1, seeds + 1)):
            fit(bench, program, state, runs, seed)
            threshold = float(np.quantile(values, COMMON[(turn + len(state.name)) % len(COMMON)]))
            yield (
                ask(bench, program, state.name, 0, truth),
                ask(bench, program, state.name, threshold, float(np.mean(values < threshold))),
            )


def share(flags: Sequence[bool]) -> str:
    return f"{100 * np.mean(flags):.0f}% of {len(flags)}" if flags else "-"


def median_width(answers: Sequence[Answer]) -> str:
    return f"{np.median([one.width for one in answers]):.2f}" if answers else "-"


def summarise(answers: Sequence[Answer]) -> Iterator[list[str]]:
    for runs in (*RUNS, None):
        some = [one for one in answers if runs in (None, one.runs)]
        yield [
            str(runs or "all"),
            share([one.is_held_by(one.interval) for one in some]),
            share([one.is_held_by(one.extrapolated) for one in some if one.extrapolated]),
            str(sum(one.truth > 3 * one.interval[1] for one in some)),
            median_width(some),
            median_width([one for one in some if one.is_good and one.beyond > 0]),
        ]


def report(pairs: Sequence[tuple[Answer, Answer]]) -> None:
    header = [
        "Runs",
        "Interval holds",
        "Extrapolated one holds",
        "Truth over 3 times the top",
        "Width",
        "Width if good, with runs beyond",
    ]
    widths = "Widths are medians, as shares of the width that the runs alone give."
    rare, common = zip(*pairs, strict=True)
    table("Limit states", f"The probability of failure. {widths}", header, summarise(rare))
    table(
        "Common events",
        f"Thresholds with probabilities of {COMMON}. {widths}",
        header,
        summarise(common),
    )


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--program", type=Path, required=True)
    parser.add_argument("--sealed", action="store_true", help="play the sealed third alone")
    parser.add_argument("--seeds", type=int, default=3)
    options = parser.parse_args(arguments)
    states = [state for state in LIMIT_STATES if state.sealed == options.sealed]
    program = options.program.resolve()
    report([pair for state in states for pair in play(program, state, options.seeds)])


if __name__ == "__main__":
    main()
