"""Tails of the beta distribution. SciPy has them, but importing it takes longer than Table 5."""

import math

import numpy as np

NEWTON_STEPS, PRECISION = 50, 1e-10
MOST_TERMS = 100_000


def lower_quantile(tail: float, a: float, b: float) -> float:
    """The x with P(X < x) = `tail`, which must lie below the mean.

    P = x^a (1-x)^b F / (a B(a, b)), where F is the hypergeometric series F(a + b, 1; a + 1; x).
    log P is concave in the logit of x, with slope a / F, so Newton's method cannot stray.
    """
    log_a_beta = math.lgamma(a + 1) + math.lgamma(b) - math.lgamma(a + b)
    logit = math.log(a / b)
    for _ in range(NEWTON_STEPS):
        log_rest = -math.log1p(math.exp(logit))  # of 1 - x
        x = math.exp(logit + log_rest)
        series = _series(x, a, b)
        log_p = a * logit + (a + b) * log_rest + math.log(series) - log_a_beta
        step = (log_p - math.log(tail)) * series / a
        logit -= step
        if abs(step) < PRECISION:
            break
    return x


def upper_quantile(tail: float, a: float, b: float) -> float:
    """The x with P(X > x) = `tail`."""
    return 1 - lower_quantile(tail, b, a)


def _series(x: float, a: float, b: float) -> float:
    j = np.arange(min(int(40 / (1 - x)) + 400, MOST_TERMS))  # in the end, terms shrink as powers of x
    return 1 + float(np.cumprod(x * (a + b + j) / (a + 1 + j)).sum())
