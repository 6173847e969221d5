"""Hyodo's Monte Carlo model (his section 3), with each fitted rule's error computed exactly.

Sigma_ij = sigma_i sigma_j rho^|i-j|, sigma_i = 2 + (p - i + 1)/p; mu_1 = (-1)^i (c + u_i), mu_2 = 0.
"""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np

from ..core.errors import RtldaError
from ..core.parallel import Workers
from ..core.spelling import flag
from ..data.arrays import Array, blocks
from ..metrics import epmc
from ..rules.covariance import Scatter, default_ridge
from ..training.pipeline import check_seed

SETTINGS = ("p", "c", "n1", "n2", "rho")
ESTIMATES = ("true", "approx", "hyodo", "rmt")
MAX_CELLS = 20_000_000  # in one simulated study
MAX_REPEATS = 1_000_000  # the standard error of a rate is then below 0.0005
MAX_SETTINGS = 10_000
MAX_DRAWS = 100_000_000_000  # values in all studies together: hours of work, and a list of tasks that stays small
BATCH_CELLS = 1 << 19


def _quadratic_form(x: Array, sigma: Array, rho: float) -> Array:
    """x' Sigma x for each row, without forming Sigma: its correlations are a filter run both ways."""
    from scipy.signal import lfilter

    scaled = x * sigma
    return (scaled * (2 * lfilter([1], [1, -rho], scaled) - scaled)).sum(axis=-1)


def _batch(seed: int, task: tuple[tuple, int, int]) -> Array:
    """Class 1's four errors in each of `repeats` simulated studies."""
    from scipy.signal import lfilter

    (p, c, n1, n2, rho), first, repeats = task
    rng = np.random.default_rng([seed, first])
    sizes, n, i = np.array([n1, n2]), n1 + n2 - 2, np.arange(1, p + 1)
    sigma = 2 + (p - i + 1) / p
    mu = (-1.0) ** i * (c + rng.random((repeats, p)))
    noise = rng.standard_normal((repeats, n1 + n2, p))
    noise[..., 1:] *= math.sqrt(1 - rho**2)
    R = lfilter([1], [1, -rho], noise) * sigma
    error1, error2 = R[:, :n1].mean(axis=1), R[:, n1:].mean(axis=1)
    R[:, :n1] -= error1[:, None]
    R[:, n1:] -= error2[:, None]

    scatter, d = Scatter(R), (mu + error1 - error2)[:, None]
    ridge = default_ridge(scatter.trace, n, p)
    w = scatter.solve(d, n * ridge)[:, 0]
    true = epmc.phi(-(w * (mu - error1 - error2) / 2).sum(axis=1) / np.sqrt(_quadratic_form(w, sigma, rho)))

    a1, a2 = (sigma**2).mean(), _quadratic_form(sigma, sigma, rho**2) / p
    u = (mu**2).mean(axis=1) / a1
    v = (_quadratic_form(mu, sigma, rho) / p + (1 / sizes).sum() * a2) / a1**2
    formulas = [
        epmc.normal_approximation(p, u, v, sizes),
        epmc.hyodo(scatter, d, sizes),
        epmc.rmt(scatter, d, sizes, ridge),
    ]
    return np.array([true, *(errors[:, 0] for errors in formulas)])


def _check(settings: list[tuple], repeats: int) -> None:
    if not 2 <= repeats <= MAX_REPEATS:
        raise RtldaError(f"{flag('--repeats')} must be between 2 and {MAX_REPEATS:,}.")
    for p, c, n1, n2, rho in settings:
        if p < 1 or min(n1, n2) < 2 or not abs(rho) < 1 or not abs(c) < 1e6:
            raise RtldaError(
                f"{flag('--p')} must be 1 or more, {flag('--n1')} and {flag('--n2')} 2 or more, "
                f"{flag('--rho')} inside (-1, 1), {flag('--c')} finite."
            )
        if p * (n1 + n2) > MAX_CELLS:
            raise RtldaError(f"{flag('--p')} times the number of samples is past the limit of {MAX_CELLS:,} values.")
    draws = repeats * sum(p * (n1 + n2) for p, _, n1, n2, _ in settings)
    if draws > MAX_DRAWS:
        raise RtldaError(
            f"These studies hold {draws:,} values in all, past the limit of {MAX_DRAWS:,}. "
            f"Lower {flag('--repeats')}, or give fewer or smaller settings."
        )


def simulate_settings(settings: list[tuple], repeats: int, seed: int, workers: Workers) -> list[dict[str, Any]]:
    """One row for each (p, c, n1, n2, rho): the mean of each estimate, and its Monte Carlo standard error."""
    check_seed(seed)
    _check(settings, repeats)
    tasks, owners = [], []
    for index, (p, _, n1, n2, _) in enumerate(settings):
        for block in blocks(repeats, p * (n1 + n2), BATCH_CELLS):
            tasks.append((settings[index], block.start, block.stop - block.start))
            owners.append(index)
    sums = np.zeros((len(settings), 2, len(ESTIMATES)))
    for errors, index in zip(workers.map(_batch, seed, tasks, "Simulations"), owners):
        sums[index] += errors.sum(axis=1), (errors**2).sum(axis=1)
    means = sums[:, 0] / repeats
    ses = np.sqrt((sums[:, 1] / repeats - means**2).clip(0) / (repeats - 1))
    keys = (*SETTINGS, *ESTIMATES, *(f"{name}_se" for name in ESTIMATES))
    return [dict(zip(keys, (*s, *m, *se))) for s, m, se in zip(settings, means.tolist(), ses.tolist())]


def simulate(
    p: int | Sequence[int] = 100,
    n1: int | Sequence[int] = 10,
    n2: int | Sequence[int] = 10,
    rho: float | Sequence[float] = 0.1,
    c: float | Sequence[float] = 0.2,
    *,
    repeats: int = 4000,
    seed: int = 0,
    jobs: int | None = 1,
    scheduler: str | None = None,
) -> list[dict[str, Any]]:
    """Class 1's true error, eq. (2.3) and both estimators, for every combination of the settings."""
    lists = [np.atleast_1d(values).tolist() for values in (p, c, n1, n2, rho)]
    if (combinations := math.prod(map(len, lists))) > MAX_SETTINGS:
        raise RtldaError(f"The settings make {combinations:,} combinations, past the limit of {MAX_SETTINGS:,}.")
    settings = list(product(*lists))
    with Workers(jobs, scheduler) as workers:
        return simulate_settings(settings, repeats, seed, workers)
