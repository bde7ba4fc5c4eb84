"""Plays the default `fit` against kriging and adaptive LARS, and checks its error bars."""

from __future__ import annotations

import argparse
import io
import json
import os
import sys
import tempfile
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from harness import Array, Bench, rms, table
from suite_cases import EQUAL_BELOW, Case, statistics
from suite_functions import FLOOR, FUNCTIONS, PDE, REGIME
from suite_kriging import kriging
from suite_lars import lars

KNOWN_WITHIN = 3  # standard errors of a sampled statistic


@dataclass(frozen=True)
class Fit:
    output: dict[str, Any]  # as in the surrogate file
    columns: Array  # of `predict`, at the test points
    seconds: float


@dataclass(frozen=True)
class Score:
    case: Case
    error: float
    rival: float
    earlier: float  # the error of the program to compare with
    speedup: float  # over that program
    spoilt: float  # the error with outliers
    estimate: float  # over the true error of predicting a new run
    coverage: float
    width: float  # the intervals' median, over that error
    held: dict[str, list[bool]]  # whether a statistic's interval holds the truth
    findings: int


def write_table(path: Path, header: str, *columns: Array) -> None:
    np.savetxt(path, np.column_stack(columns), "%.17g", ",", header=header, comments="")


def read_table(text: str) -> Array:
    return np.loadtxt(io.StringIO(text), delimiter=",", skiprows=1, ndmin=2)


def fit(program: Path, case: Case, values: Array, *options: str) -> Fit:
    """By `fit` of the `values`, or by `ask` and `tell` if the case is designed."""
    header = ",".join(f"x{i + 1}" for i in range(len(case.function.inputs)))
    inputs = ["--inputs", " ".join(one.text for one in case.function.inputs)]
    with tempfile.TemporaryDirectory() as name:
        folder, surrogate = Path(name), "own/surrogate.json" if case.designed else "fit.json"
        execute = partial(Bench(program.parent, folder, False, 0).execute, program)
        write_table(folder / "tests.csv", header, case.tests)
        start, told = sum(os.times()[2:4]), 0
        while case.designed and told < case.count:
            asked = read_table(
                execute("ask", "own", *inputs, "--budget", case.count, "--seed", case.seed)
            )
            write_table(
                folder / "runs.csv", "id,y", asked[:, 0], case.observe(asked[:, 1:], str(told))
            )
            execute("tell", "own", "runs.csv")
            told += len(asked)
        if not case.designed:
            write_table(folder / "runs.csv", header + ",y", case.points, values)
            execute("fit", "runs.csv", *inputs, "--out", surrogate, *options)
        seconds = sum(os.times()[2:4]) - start
        columns = read_table(execute("predict", surrogate, "tests.csv", "--interval", "0.95")).T
        return Fit(json.loads((folder / surrogate).read_text())["outputs"][0], columns, seconds)


def remembered(path: Path, work: Callable[[], Any]) -> Any:
    if not path.exists():
        path.write_text(json.dumps(work()))
    return json.loads(path.read_text())


def intervals_held(output: dict[str, Any], truths: dict[str, Any]) -> dict[str, list[bool]]:
    """Intervals too narrow for the sampled truth to check are left out."""
    held = {}
    for key, pairs in truths.items():
        low, high = np.reshape(output[f"{key}_interval"], (-1, 2)).T
        truth, error = np.transpose(pairs)
        checked = (high - low > 2 * KNOWN_WITHIN * error) & (truth != 0)
        held[key] = ((low - error <= truth) & (truth <= high + error))[checked].tolist()
    return held


def play(case: Case, options: argparse.Namespace) -> Score:
    def recall(name: str, work: Callable[[], Any]) -> Any:
        return remembered(options.cache / f"{case}.{name}.json", work)

    def earlier_fit() -> dict[str, float]:
        found = fit(options.against, case, case.values)
        return {"error": case.error(found.columns[0]), "seconds": found.seconds}

    runs = (case.points, case.values, case.tests)
    rivals = [recall("kriging", lambda: {"error": case.error(kriging(*runs))})]
    if case.function.kind != PDE:  # OpenTURNS is too slow with so many inputs
        rivals += [recall("lars", lambda: {"error": case.error(lars(case.function.inputs, *runs))})]
    unknown = {"error": np.nan, "seconds": np.nan}
    earlier = (
        recall(f"earlier{'-designed' * case.designed}", earlier_fit) if options.against else unknown
    )
    true_statistics = dict if case.function.kind == PDE else partial(statistics, case.function)
    truths = remembered(options.cache / f"{case.function.name}.json", true_statistics)
    found = fit(options.program, case, case.values)
    predictions, low, high = found.columns
    miss, floor = rms(predictions - case.new_runs), EQUAL_BELOW * case.deviation
    estimated = rms(predictions - case.truth) if case.designed else miss
    spoilt = None
    if options.outliers and not case.designed and case.function.kind not in (REGIME, PDE):
        spoilt = fit(options.program, case, case.with_outliers(), "--drop-outliers")
    return Score(
        case,
        case.error(predictions),
        min(rival["error"] for rival in rivals),
        earlier["error"],
        earlier["seconds"] / max(found.seconds, 0.01),
        case.error(spoilt.columns[0]) if spoilt else np.nan,
        max(found.output["cv_error"], floor) / max(estimated, floor),
        float(np.mean((low <= case.new_runs) & (case.new_runs <= high))),
        float(np.median(high - low)) / max(miss, floor),
        intervals_held(found.output, truths),
        len(found.output["findings"]),
    )


def geometric_mean(values: Iterable[float]) -> str:
    return f"{np.exp(np.mean(np.log(list(values) or [np.nan]))):.2f}"


def count(conditions: Iterable[bool]) -> str:
    listed = list(conditions)
    return f"{sum(listed)}/{len(listed)}"


def summary(scores: Sequence[Score]) -> dict[str, str]:
    ratios = [score.error / score.rival for score in scores]
    spoilt = [score.spoilt / score.error for score in scores if not np.isnan(score.spoilt)]
    measures = {
        "Error over the rival's, median": f"{np.median(ratios):.2f}",
        "Error over the rival's": geometric_mean(ratios),
        "Cases over 1.5 times the rival's": count(ratio > 1.5 for ratio in ratios),
        "The worst": f"{max(ratios):.2g}",
        "Error over the earlier program's": geometric_mean(s.error / s.earlier for s in scores),
        "Within twice the error, with outliers": count(ratio <= 2 for ratio in spoilt),
        "Estimate within a factor of 2": count(0.5 <= s.estimate <= 2 for s in scores),
        "Estimate 5 times too low": count(s.estimate < 0.2 for s in scores),
        "95% intervals cover 85% of points": count(s.coverage >= 0.85 for s in scores),
        "Their coverage, median": f"{np.median([s.coverage for s in scores]):.2f}",
        "Their coverage, least": f"{min(s.coverage for s in scores):.2f}",
        "Their median width, in errors": f"{np.median([s.width for s in scores]):.2g}",
        "Fits with a finding": count(s.findings > 0 for s in scores),
    }
    for key in ("mean", "sd", "sobol_total"):
        measures[f"Interval holds `{key}`"] = count(h for s in scores for h in s.held.get(key, []))
    measures["Speed-up"] = geometric_mean(s.speedup for s in scores)
    return measures


def group(case: Case) -> str:
    kinds = {REGIME: "Regimes, floors", FLOOR: "Regimes, floors", PDE: "Hard PDEs"}
    return "Own design" if case.designed else kinds.get(case.function.kind, "Classic")


def row(score: Score) -> list[str]:
    case, error = score.case, score.error
    figures = (error / score.rival, error / score.earlier, score.spoilt / error, score.estimate)
    missed = [key for key, held in score.held.items() if not all(held)]
    return [
        f"{case.label}{' (sealed)' * case.function.sealed}",
        case.function.kind,
        f"{error:.1e}",
        *(f"{figure:.2g}" for figure in (*figures, score.coverage, score.width)),
        " ".join(missed),
        str(score.findings),
    ]


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="scripts/suite", description=__doc__)
    add = parser.add_argument
    add("names", nargs="*", help="only these functions")
    add("--program", type=Path, required=True, help="the pcebench to test")
    add("--cache", type=Path, required=True, help="where the others' results are kept")
    add("--against", type=Path, help="an earlier pcebench to compare with")
    add("--sealed", action="store_true", help="add the sealed functions")
    add("--outliers", action="store_true", help="fit again with 3%% of the runs wrong")
    add("--designed", action="store_true", help="add the own design, at the smaller size")
    add("--runs", type=int, nargs="+", help="sizes of the designs, for all functions")
    add("--seeds", type=int, nargs="+", default=[1], help="one design for each")
    options = parser.parse_args()
    options.program = options.program.resolve()
    options.against = options.against and options.against.resolve()
    return options


def main() -> None:
    options = parse()
    options.cache.mkdir(parents=True, exist_ok=True)
    functions = [f for f in FUNCTIONS if options.sealed or not f.sealed]
    functions = [f for f in functions if f.name in options.names or not options.names]
    if not functions:
        sys.exit("No function has such a name; a sealed one needs --sealed.")
    cases = [
        Case(function, runs, seed, designed)
        for function in functions
        for k, runs in enumerate(options.runs or function.runs)
        for designed in ([False, True] if options.designed and k == 0 else [False])
        for seed in options.seeds
    ]
    scores: list[Score] = []

    def rows() -> Iterable[list[str]]:
        for case in cases:
            scores.append(play(case, options))
            yield row(scores[-1])

    header = ["Case", "Kind", "Error", "÷ rival", "÷ earlier", "Outliers", "Estimate", "Coverage"]
    header += ["Width", "Intervals missed", "Findings"]
    table("Cases", "Errors are shares of the standard deviation.", header, rows())
    parts: dict[str, list[Score]] = {"Open": [], "Sealed": []}
    for score in scores:
        for name in ("Sealed" if score.case.function.sealed else "Open", group(score.case)):
            parts.setdefault(name, []).append(score)
    columns = {name: summary(part) for name, part in parts.items() if part}
    lines = ([key, *(column[key] for column in columns.values())] for key in summary(scores))
    table("Summary", "Ratios are geometric means.", ["", *columns], lines)


if __name__ == "__main__":
    main()
