"""A 95% interval for the fitted rule's true error: Clopper-Pearson on a reduced sample size."""

import math

import numpy as np

from ..dataset import Array


def chance_level(confusion: Array, equal_priors: bool) -> float:
    """The error that no rule should do worse than: 1 - 1/K, or more if it favours the small classes."""
    guessing = 1 - 1 / len(confusion)
    blind = float(1 - confusion.sum(axis=0) @ confusion.sum(axis=1) / confusion.sum() ** 2)
    return blind if blind > guessing + (0.05 if equal_priors else 0) else guessing


def interval(error: float, units: int, chance: float) -> tuple[float, float]:
    """`units` counts independent samples or groups. Held-out errors are correlated, so they count for less."""
    m = min(0.4 * units, 4 * math.sqrt(units))
    x = min(error, chance) * m
    lower = beta_quantile(0.025, x, m - x + 1) if x > 0 else 0.0
    upper = beta_quantile(0.975, x + 1, m - x) if x < m else 1.0
    return lower, min(upper, chance + 0.05, 1.0)


def beta_quantile(q: float, a: float, b: float) -> float:
    """As scipy.special.betaincinv, whose import alone takes longer than Table 5."""
    low, high = 0.0, 1.0
    for _ in range(45):
        x = (low + high) / 2
        below = _beta_cdf(x, a, b) if x < (a + 1) / (a + b + 2) else 1 - _beta_cdf(1 - x, b, a)
        low, high = (x, high) if below < q else (low, x)
    return (low + high) / 2


def _beta_cdf(x: float, a: float, b: float) -> float:
    """The hypergeometric series x^a (1-x)^b / (a B(a, b)) F(a + b, 1; a + 1; x), for x below the mean."""
    front = a * math.log(x) + b * math.log1p(-x) + math.lgamma(a + b) - math.lgamma(a + 1) - math.lgamma(b)
    j = np.arange(min(int(40 / (1 - x)) + 400, 100_000))
    return math.exp(front) * (1 + float(np.cumprod(x * (a + b + j) / (a + 1 + j)).sum()))
