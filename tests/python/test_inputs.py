import pickle

import numpy as np
import pandas as pd
import pytest
from conftest import INPUTS, numbers_in
from scipy import stats

import pcebench
from pcebench import _scipy

FROZEN = [
    stats.norm(3, scale=2),
    stats.truncnorm(-1, np.inf, 3, 2),
    stats.halfnorm(3, 2),
    stats.uniform(3, 2),
    stats.beta(2, b=5, loc=3, scale=2),
    stats.arcsine(3, 2),
    stats.triang(0.25, 3, 2),
    stats.lognorm(0.5, 3, 2),
    stats.loguniform(0.1, 10, 3, 2),
    stats.reciprocal(0.1, 10),
    stats.expon(3, 2),
    stats.truncexpon(1.5, 3, 2),
    stats.gamma(2.5, 3, 2),
    stats.erlang(2, 3, 2),
    stats.chi2(5, 3, 2),
    stats.gumbel_r(3, 2),
    stats.weibull_min(1.5, 3, 2),
    stats.rayleigh(3, 2),
    stats.randint(2, 6, 3),
    stats.binom(5, 0.3, loc=3),
    stats.rv_discrete(values=([0.5, 2, 7], [0.2, 0.3, 0.5]))(loc=3),
]


@pytest.mark.parametrize("frozen", FROZEN, ids=lambda frozen: frozen.dist.name)
def test_a_frozen_distribution_keeps_its_law(frozen):
    draws = np.sort(pcebench.sample([frozen], 1024)[:, 0])
    share_up_to = np.searchsorted(draws, draws, side="right") / len(draws)
    assert np.abs(frozen.cdf(draws) - share_up_to).max() < 2 / 1024


@pytest.mark.skipif(not hasattr(stats, "Normal"), reason="needs SciPy 1.15")
def test_scipys_newer_classes_are_known():
    inputs = pcebench.Inputs([stats.Normal(mu=1, sigma=2), stats.Uniform(a=3, b=4)])
    assert str(inputs) == str(pcebench.Inputs("normal(1,2) uniform(3,4)"))


def test_every_family_is_tried():
    assert set(_scipy.FAMILIES) <= {frozen.dist.name for frozen in FROZEN}


def test_entries_may_be_text_distributions_data_and_constants():
    inputs = pcebench.Inputs(
        {"load (kN)": stats.norm(), 'a "b"': [1.5, 2.5, 2.5], "g": 9.81, "k": "uniform*2"},
        correlation="k1,k2=0.5",
    )
    assert inputs.names == ["load (kN)", 'a "b"', "g", "k1", "k2"]
    x = pcebench.sample(inputs, 512)
    assert set(x[:, 1]) == {1.5, 2.5} and set(x[:, 2]) == {9.81}
    assert np.corrcoef(x[:, 3], x[:, 4])[0, 1] == pytest.approx(0.48, abs=0.03)
    assert np.array_equal(pcebench.sample(pickle.loads(pickle.dumps(inputs)), 512), x)


def test_a_correlation_frame_is_matched_by_name():
    frame = pd.DataFrame([[1, 0.8, 0], [0.8, 1, 0], [0, 0, 1]], columns=list("cab"))
    by_name = pcebench.Inputs("a=normal b=normal c=normal", frame)
    assert str(by_name) == str(pcebench.Inputs("a=normal b=normal c=normal", "a,c=0.8"))


def test_a_design_is_that_of_the_command(program):
    written = numbers_in(program("sample", "--inputs", INPUTS, "--samples", 9))
    assert np.array_equal(pcebench.sample(INPUTS, 9), written)
    options = "--samples", 9, "--strategy", "induced", "--degree", 3, "--seed", 5
    design = pcebench.sample(INPUTS, 9, strategy="induced", degree=3, seed=5, return_weights=True)
    written = numbers_in(program("sample", "--inputs", INPUTS, *options))
    assert np.array_equal(np.column_stack(design), written)


@pytest.mark.parametrize(
    ("inputs", "options", "message"),
    [
        ("nromal", {}, "normal"),
        ("normal(0,-1)", {}, "sd"),
        ("normal\0uniform", {}, "null"),
        ([stats.t(3)], {}, "array of its draws"),
        ([stats.norm(0, -1)], {}, "no distribution"),
        ([(0, 1), (2, 3)], {}, "for a range"),
        (np.ones((9, 3)), {}, "one list"),
        ("data(runs.csv,x)", {}, "as an array"),
        ("normal*2", {"correlation": np.eye(3)}, "shape"),
        ("normal*2", {"correlation": [[1, 2], [2, 1]]}, "correlation"),
        ("normal", {"strategy": "csa"}, "degree"),
    ],
)
def test_faults_are_named(inputs, options, message):
    with pytest.raises(ValueError, match=message):
        pcebench.sample(inputs, 5, **options)


def test_a_binomial_loses_only_values_that_never_occur():
    x = pcebench.sample([stats.binom(100, 0.02)], 4096)
    assert x.mean() == pytest.approx(2, abs=0.01) and x.var() == pytest.approx(1.96, abs=0.05)


def test_a_distribution_of_ones_own_is_not_known_by_its_name():
    own = stats.rv_discrete(name="uniform", values=([1, 4, 9], [0.2, 0.3, 0.5]))
    assert set(pcebench.sample([own], 64)[:, 0]) == {1, 4, 9}

    class Ramp(stats.rv_continuous):
        def _pdf(self, x):
            return 2 * x

    with pytest.raises(ValueError, match="no counterpart"):
        pcebench.sample([Ramp(a=0, b=1, name="uniform")()], 4)
