import json
import pickle
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from conftest import INPUTS, numbers_in, product, smooth
from numpy.testing import assert_allclose
from scipy import stats

import pcebench


def test_a_polynomial_has_its_known_statistics(exact):
    assert (exact.mean, exact.variance) == pytest.approx((6, 34 / 3))
    assert_allclose(exact.sobol_main, [25 / 34, 6.75 / 34])
    assert_allclose(exact.sobol_total, [27.25 / 34, 9 / 34])
    assert_allclose(exact.sobol_second, [[0, 2.25 / 34], [2.25 / 34, 0]])
    assert_allclose(exact.gradient([[1, 2], [0.5, 0]]), [[8, 3], [2, 1.5]])
    assert exact([1, 2]) == pytest.approx(9) and np.ndim(exact([1, 2])) == 0
    assert (exact.verdict, exact.findings, exact.shapley) == ("good", [], None)


def test_quantiles_and_probabilities_are_those_of_a_normal_output():
    x = pcebench.sample("normal*2", 30)
    surrogate = pcebench.fit(x, x @ [3, 4], "normal*2")
    assert_allclose(surrogate.quantiles([0.1, 0.99]).value, stats.norm.ppf([0.1, 0.99], 0, 5), 0.02)
    assert surrogate.probability(above=20).value == pytest.approx(stats.norm.sf(4), rel=0.1)
    details = surrogate.probability_details(above=20)
    assert details[:3] == surrogate.probability(above=20)
    assert details.runs_beyond == 0 and surrogate.run_range[1] < 20
    assert (
        details.low
        == 0
        < details.extrapolated_low
        < details.extrapolated_high
        < 1e-4
        < details.high
    )


def test_the_command_line_gives_the_same_numbers(program, x):
    np.savetxt("runs.csv", np.c_[x, smooth(x)], delimiter=",", header="a,b,y", comments="")
    program("fit", "runs.csv", "--inputs", INPUTS, "--out", "theirs.json")
    ours = pcebench.fit(x, smooth(x), INPUTS)
    output = json.loads(Path("theirs.json").read_text())["outputs"][0]
    assert (ours.mean, ours.error) == (output["mean"], output["cv_error"])
    for key in "sobol_total", "mean_interval", "sd_interval", "sobol_main_interval":
        assert getattr(ours, key).tolist() == output[key]
    assert np.array_equal(pcebench.load("theirs.json")(x), ours(x))
    ours.save(Path("ours.json"))
    printed = program("predict", "ours.json", "runs.csv", "--interval", 0.9, "--gradient")
    expected = np.column_stack([ours(x), *ours.interval(x, 0.9), ours.gradient(x)])
    assert np.array_equal(numbers_in(printed), expected)
    assert program("analyze", "ours.json") == str(ours)


def test_frames_are_matched_by_name(x):
    frame = pd.DataFrame({"note": "text", "b": x[:, 1], "a": x[:, 0], "stress": product(x)})
    surrogate = pcebench.fit(frame, frame["stress"], INPUTS)
    assert surrogate.outputs == ["stress"] and surrogate.mean == pytest.approx(6)
    for table in frame, frame.to_dict("list"), frame.to_records(), pd.DataFrame(x):
        assert_allclose(surrogate(table), product(x))
    assert surrogate(frame.iloc[3]) == pytest.approx(product(x)[3])
    assert surrogate({"b": 2, "a": 1}) == pytest.approx(9)
    with pytest.raises(ValueError, match="do not name"):
        surrogate(frame.rename(columns={"a": "c"}))
    with pytest.raises(ValueError, match="different indexes"):
        pcebench.fit(frame, frame["stress"].sort_values(), INPUTS)


def test_unnamed_inputs_take_the_names_of_a_frame(x):
    frame = pd.DataFrame(x, columns=["u", "v"])
    surrogate = pcebench.fit(frame, product(x), [stats.uniform(0, 2), stats.norm(1, 0.5)])
    assert_allclose(surrogate(frame[["v", "u"]]), product(x))


def test_words_are_inputs_with_or_without_a_declaration():
    inputs = "t=uniform(0,1) metal=choice(iron,tin,zinc)"
    x = pcebench.sample(inputs, 48)
    y = [t * {"iron": 1, "tin": 5, "zinc": 3}[metal] for t, metal in x]
    assert pcebench.fit(x, y, inputs).mean == pytest.approx(1.5)
    alone = pcebench.fit(pd.DataFrame(x, columns=["t", "metal"]), y)
    assert alone.mean == pytest.approx(np.mean(y))
    assert pickle.loads(pickle.dumps(alone))([0.5, "tin"]) == pytest.approx(2.5)
    with pytest.raises(ValueError, match="lead"):
        alone([0.5, "lead"])


def test_several_outputs_gain_an_axis(x):
    surrogate = pcebench.fit(x, {"p": product(x), "a": x[:, 0], "b": x[:, 1]}, INPUTS)
    assert_allclose(surrogate.mean, [6, 1, 1])
    assert surrogate.outputs == ["p", "a", "b"] and surrogate.verdict == ["good"] * 3
    assert surrogate(x).shape == (40, 3) and surrogate.gradient(x[0]).shape == (3, 2)
    assert surrogate.sobol_total_interval.shape == (3, 2, 2)
    assert_allclose(surrogate.quantiles([0.25, 0.5]).value[1], [0.5, 1], atol=0.01)


@pytest.mark.filterwarnings("ignore::pcebench.Finding")
def test_options_reach_the_library(x):
    slopes = {"dy/db": 3 * x[:3, 0], "dy/da": 2 + 3 * x[:3, 1]}
    few = pcebench.fit(x[:3], product(x[:3]), INPUTS, gradients=slopes, solver="ls", degree=2)
    assert few([1, 2]) == pytest.approx(9)
    weights = np.linspace(1, 2, 40)
    level = pcebench.fit(x, x[:, 0], INPUTS, solver="ls", degree=0, row_weights=weights)
    assert level.mean == pytest.approx(np.average(x[:, 0], weights=weights**2))
    failed = np.ma.masked_array(product(x), mask=np.arange(40) == 7)
    with pytest.warns(pcebench.Finding, match="1 of 40 runs failed"):
        partial = pcebench.fit(x, failed, INPUTS, drop_failed=True)
    assert (partial.mean, partial.run_count, partial.failed_runs) == (pytest.approx(6), 39, 1)
    with pytest.raises(ValueError, match="row 7"):
        pcebench.fit(x, failed, INPUTS)


def test_dependence_is_a_warning_until_it_is_declared():
    x = pcebench.sample("a=normal b=normal", 100, correlation="a,b=0.8", strategy="mc")
    with pytest.warns(pcebench.Finding, match="dependent-runs") as caught:
        ignored = pcebench.fit(x, x.sum(1), "a=normal b=normal")
    assert caught[0].filename == __file__
    assert "dependent-runs" in [finding.code for finding in ignored.findings]
    declared = pcebench.fit(x, x.sum(1), "a=normal b=normal", correlation="a,b=0.8")
    assert declared.variance == pytest.approx(3.6, rel=1e-3) and declared.sobol_total is None
    assert_allclose(declared.shapley, 0.5, atol=0.01)


def test_a_notebook_shows_names_as_text(x):
    page = pcebench.fit(x, {"<script>": product(x)}, INPUTS)._repr_html_()
    assert "&lt;script&gt;" in page and "<script>" not in page


def test_an_array_of_doubles_is_not_copied(exact, x):
    assert np.shares_memory(exact.inputs._points(x), x)
    assert np.array_equal(exact(np.asfortranarray(x)[::-2]), exact(x)[::-2])
    assert exact(np.empty((0, 2))).shape == (0,)


def test_the_package_has_the_version_of_the_library():
    project = Path(__file__).parents[2] / "pyproject.toml"
    assert f'\nversion = "{pcebench.__version__}"' in project.read_text()


def test_faults_are_named(exact, x, tmp_path):
    y = product(x)
    for message, attempt in {
        "row 1.*extrapolate": lambda: exact([[1, 1], [3, 1]]),
        "2 inputs, not 3": lambda: exact(np.ones((4, 3))),
        "complex": lambda: exact(x + 0j),
        "40 points": lambda: pcebench.fit(x, y[1:], INPUTS),
        "gradients": lambda: pcebench.fit(x, y, INPUTS, gradients=x.T),
        "bpdn": lambda: pcebench.fit(x, y, INPUTS, solver="lasso"),
        "scale": lambda: pcebench.fit(x, y, INPUTS, scale="cube"),
        "outside its support": lambda: pcebench.fit(x + 5, y, INPUTS),
    }.items():
        with pytest.raises(pcebench.InvalidError, match=message):
            attempt()
    assert exact([3, 1], extrapolate=True) == pytest.approx(16)
    with pytest.raises(FileNotFoundError, match="absent"):
        pcebench.load(tmp_path / "absent.json")


def test_series_in_a_dictionary_must_share_their_index():
    a = pd.Series(np.linspace(-1, 1, 12))
    b = pd.Series(np.cos(np.arange(12.0)))
    inputs = "a=uniform b=uniform"
    assert pcebench.fit({"a": a, "b": b}, a + b, inputs).verdict == "good"
    for x, y in [({"a": a, "b": b[::-1]}, a + b), ({"a": a, "b": b}, {"y": (a + b)[::-1]})]:
        with pytest.raises(ValueError, match="different indexes"):
            pcebench.fit(x, y, inputs)


class PolarsSeries:
    """What polars' has that matters here: a name, a shape, and no lookup by that name."""

    def __init__(self, name, values):
        self.name, self.shape, self._values = name, values.shape, values

    def __array__(self, dtype=None, copy=None):
        return self._values

    def __getitem__(self, key):
        raise TypeError(f"cannot select elements using {key!r}")


def test_a_polars_series_is_an_output():
    x = pcebench.sample("uniform*2", 16)
    surrogate = pcebench.fit(x, PolarsSeries("load", x[:, 0] - x[:, 1]), "uniform*2")
    assert surrogate.outputs == ["load"] and surrogate.sd == pytest.approx(np.sqrt(2 / 3))
