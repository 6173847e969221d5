"""A 95% interval for the fitted rule's true error: Clopper-Pearson on a reduced sample size."""

import math

import numpy as np

from ..data.arrays import Array


def chance_level(confusion: Array) -> float:
    """The error of guessing: 1 - 1/K, or more for a rule whose calls clearly favour the small classes."""
    guessing = 1 - 1 / len(confusion)
    blind = float(1 - confusion.sum(axis=0) @ confusion.sum(axis=1) / confusion.sum() ** 2)
    return blind if blind > guessing + 0.05 else guessing


def interval(confusion: Array, units: int, equal_priors: bool) -> tuple[float, float]:
    """`units` counts independent samples or groups. Their held-out errors are correlated, so they count for less."""
    error, shares = 1 - confusion.trace() / confusion.sum(), confusion.sum(axis=1) / confusion.sum()
    # Priors can send every call to the smallest class.
    worst = chance_level(confusion) if equal_priors else 1 - shares.min()
    m = min(0.4 * units, 4 * math.sqrt(units))
    x = float(min(error, worst)) * m
    upper = min(beta_quantile(0.975, x + 1, m - x), worst + 0.05)
    if len(confusion) > 2 or not equal_priors:
        # These rules lose more by training on part of the data, so the folds overstate their error.
        x *= max(0.25, 1 - 2 / math.sqrt(units))
    return beta_quantile(0.025, x, m - x + 1) if x > 0 else 0.0, float(upper)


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
