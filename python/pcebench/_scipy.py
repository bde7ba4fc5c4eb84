"""SciPy's frozen distributions, in the library's words."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from typing import Any

from ._calls import InvalidError

MOST_LEVELS = 1000
LEAST_PROBABILITY = 1e-100  # the library takes none so small, and such a value never occurs

# From SciPy's shapes, then its location m and scale s. A Python float prints without loss.
FAMILIES: dict[str, Callable[..., str]] = {
    "norm": lambda m, s: f"normal({m},{s})",
    "truncnorm": lambda a, b, m, s: f"normal({m},{s}{bounds(m + a * s, m + b * s)})",
    "halfnorm": lambda m, s: f"normal({m},{s},min={m})",
    "uniform": lambda m, s: f"uniform({m},{m + s})",
    "beta": lambda a, b, m, s: f"beta({a},{b},{m},{m + s})",
    "arcsine": lambda m, s: f"beta(0.5,0.5,{m},{m + s})",
    "triang": lambda c, m, s: f"triangular({m},{m + c * s},{m + s})",
    "lognorm": lambda sigma, m, s: f"lognormal({math.log(s)},{sigma}{shift(m)})",
    "loguniform": lambda a, b, m, s: f"loguniform({a * s},{b * s}{shift(m)})",
    "reciprocal": lambda a, b, m, s: f"loguniform({a * s},{b * s}{shift(m)})",
    "expon": lambda m, s: f"exponential({1 / s}{shift(m)})",
    "truncexpon": lambda b, m, s: f"exponential({1 / s}{shift(m)},max={m + b * s})",
    "gamma": lambda a, m, s: f"gamma({a},{s}{shift(m)})",
    "erlang": lambda a, m, s: f"gamma({a},{s}{shift(m)})",
    "chi2": lambda df, m, s: f"gamma({df / 2},{2 * s}{shift(m)})",
    "gumbel_r": lambda m, s: f"gumbel({m},{s})",
    "weibull_min": lambda c, m, s: f"weibull({c},{s}{shift(m)})",
    "rayleigh": lambda m, s: f"weibull(2,{math.sqrt(2) * s}{shift(m)})",
    "randint": lambda low, high, m, _: f"integers({low + m},{high + m - 1})",
}


def shift(location: float) -> str:
    return f",shift={location}" if location else ""


def bounds(low: float, high: float) -> str:
    return "".join(f",{key}={x}" for key, x in (("min", low), ("max", high)) if math.isfinite(x))


def choice(levels: Iterable[tuple[float, float]]) -> str:
    kept = (f"{float(x)}:{float(p)}" for x, p in levels if p > LEAST_PROBABILITY)
    return f"choice({','.join(kept)})"


def describe(distribution: Any) -> str:
    """Takes anything with SciPy's `support`, frozen or with no parameter left to give."""
    low, high = map(float, distribution.support())
    family = getattr(distribution, "dist", distribution)
    name = getattr(family, "name", type(family).__name__)
    if math.isnan(low):
        raise InvalidError(f"these parameters make no distribution of SciPy's {name}")
    if hasattr(family, "xk"):
        return choice(zip(family.xk + (low - family.xk[0]), family.pk, strict=True))
    # A distribution of the caller's own may have any name, so SciPy's are known by their class.
    if type(family).__name__ == "Uniform":
        return f"uniform({low},{high})"
    if type(family).__name__ in ("Normal", "StandardNormal"):
        return f"normal({float(distribution.mean())},{float(distribution.standard_deviation())})"
    if name in FAMILIES and type(family).__module__.endswith("_distns"):
        keys = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
        given = {"loc": 0, "scale": 1, **getattr(distribution, "kwds", {})}
        given.update(zip(keys, getattr(distribution, "args", ()), strict=False))
        return FAMILIES[name](*(float(given[key]) for key in keys))
    if hasattr(distribution, "pmf") and hasattr(family, "name") and high - low < MOST_LEVELS:
        values = [low + step for step in range(round(high - low) + 1)]
        return choice(zip(values, distribution.pmf(values), strict=True))
    raise InvalidError(
        f"SciPy's {name} has no counterpart; give an array of its draws in its place, or one "
        f"of the frozen {', '.join(FAMILIES)}"
    )
