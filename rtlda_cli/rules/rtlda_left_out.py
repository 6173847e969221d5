"""Exact leave-one-out for two-class RTLDA, with genes and ridge chosen again in every fold.

docs/methods.md derives it, and `data.ranking_left_out` defines d, r, e and f. Here R has genes in rows.
Leaving out sample i,

    d_i = d - e f r        scatter_i = RR' - (1 + f) rr'        z = x_i - midpoint_i = (e/2) d + (1 + f/2) r
    W_r = n d_i' (scatter_i + mu I)^-1 z,  where mu is n times the fold's ridge
"""

import numpy as np

from ..core import progress
from ..data.arrays import Array, blocks
from ..data.ranking import CANCELLED, ClassSums
from ..data.ranking_left_out import Folds, best_genes
from .base import LeftOut
from .covariance import default_ridge

# Downdating loses too many digits when a fold's spread is this small beside d'd, or its ridge beside the spread.
LEAST_SPREAD, LEAST_RIDGE = 1e-10, 1e-8


def scores(sums: ClassSums, k: int, ridge: float | None, rows: Array) -> LeftOut:
    folds = Folds(sums, rows)
    genes = best_genes(folds, k)
    d, within, e, f = folds.d, folds.within, folds.e, folds.f
    base, Z = folds.residuals(genes.usual), folds.residuals(genes.swapped)

    # Each fold's ridge, from the trace of its scatter.
    n = max(1, len(sums.codes) - 3)
    dd = genes.total(d**2)
    rr = np.einsum("ji,ji->i", base, base)[rows] + (genes.signs * Z.T[rows] ** 2).sum(axis=1)
    trace = genes.total(within) - (1 + f) * rr
    mu = n * (default_ridge(trace, n, k) if ridge is None else np.full(len(rows), ridge))

    # Folds that would lose digits go through with a harmless ridge, and are then marked for a refit.
    summed = within[genes.usual].sum() + np.abs(genes.signs) @ within[genes.swapped]
    safe = (trace > CANCELLED * summed + LEAST_SPREAD * dd) & (mu > LEAST_RIDGE * summed)
    mu = np.where(safe, mu, summed + 1)

    # With A = (RR' + mu I)^-1 over the fold's genes, three numbers give every product that is needed.
    hMh, dAr, rAr = _inner_products(rows, base, d[genes.usual], Z, d[genes.swapped], genes.signs, mu)
    dAd = (dd - hMh) / mu

    def product(u: tuple, v: tuple) -> Array:
        """u' (scatter_i + mu I)^-1 v, where u and v are given as multiples of d and of r."""
        uAv = u[0] * v[0] * dAd + (u[0] * v[1] + u[1] * v[0]) * dAr + u[1] * v[1] * rAr
        uAr, vAr = u[0] * dAr + u[1] * rAr, v[0] * dAr + v[1] * rAr
        with np.errstate(divide="ignore", invalid="ignore"):  # Sherman-Morrison takes (1 + f) rr' out of A
            return uAv + (1 + f) * uAr * vAr / (1 - (1 + f) * rAr)

    d_i, z = (1, -e * f), (e / 2, 1 + f / 2)
    W = np.where(safe, n * product(d_i, z), np.nan)
    return LeftOut(W[:, None] * np.array([0.5, -0.5]), genes.counts(len(d), safe), n * product(d_i, d_i))


def _inner_products(
    rows: Array, base: Array, d_base: Array, Z: Array, d_Z: Array, signs: Array, mu: Array
) -> tuple[Array, Array, Array]:
    """h'Mh, (Mh)_i and 1 - mu M_ii for each fold i, where M = (G + mu I)^-1, G = R'R and h = R'd.

    `base` and `Z` are the residuals of the usual and of the swapped genes, and `signs` is folds x swapped.
    G = base'base + Z' diag(signs) Z. Many swaps are added to G; few go through Woodbury's identity.
    """
    N, swaps = base.shape[1], np.count_nonzero(signs, axis=1)
    if len(base) + len(Z) < N:  # never N x N when N > p: work in the span of these genes
        Q, T = np.linalg.qr(np.vstack([base, Z]).T)
        Q, base, Z = Q[rows], T.T[: len(base)], T.T[len(base) :]
    else:
        Q = np.eye(N)[rows]
    G, h, size = base.T @ base, d_base @ base, Q.shape[1]
    woodbury = swaps.mean() < size / 2
    if woodbury:
        spectrum, U = np.linalg.eigh(G)
        Q, Z, h = Q @ U, Z @ U, h @ U
    targets = np.stack([h + (signs * d_Z) @ Z, Q], axis=1)  # folds x 2 x size

    Z = np.vstack([Z, np.zeros(size)])  # index -1 pads a fold that has fewer swaps than others
    added, removed = _listed(signs > 0), _listed(signs < 0)

    out = np.empty((len(rows), 2, 2))
    by_swaps = np.argsort(swaps)  # so that a batch needs little padding
    with progress.task("Leave-one-out", len(rows)) as task:
        for batch in blocks(len(rows), size * (swaps.max() + 2)):
            folds = by_swaps[batch]
            # Every fold has k genes, so the one with most swaps has most of both kinds.
            plus, minus = (Z.take(own[folds][:, own[folds[-1]] >= 0], axis=0) for own in (added, removed))
            if woodbury:
                out[folds] = _woodbury(spectrum + mu[folds, None], plus, minus, targets[folds])
            else:
                out[folds] = _bordered(G, mu[folds], plus, minus, targets[folds])
            task.done += len(folds)
    return out[:, 0, 0], out[:, 0, 1], np.einsum("ij,ij->i", Q, Q) - mu * out[:, 1, 1]


def _listed(mask: Array) -> Array:
    """Each row's true columns, followed by -1."""
    counts = np.count_nonzero(mask, axis=1)
    listed = np.full((len(mask), counts.max()), -1)
    listed[np.arange(counts.max()) < counts[:, None]] = np.flatnonzero(mask) % max(1, mask.shape[1])
    return listed


def _woodbury(diagonal: Array, plus: Array, minus: Array, t: Array) -> Array:
    """t (diagonal + plus'plus - minus'minus)^-1 t', for a stack of folds."""
    rows = np.concatenate([t, plus, minus], axis=1) / np.sqrt(diagonal)[:, None, :]
    products = rows @ rows.mT
    cross, signs = products[:, 2:, :2], np.repeat([1.0, -1.0], [plus.shape[1], minus.shape[1]])
    return products[:, :2, :2] - cross.mT @ np.linalg.solve(products[:, 2:, 2:] + np.diag(signs), cross)


def _bordered(G: Array, mu: Array, plus: Array, minus: Array, t: Array) -> Array:
    """t (G + mu I + plus'plus - minus'minus)^-1 t', for a stack of folds.

    With t as a border, the last rows of the Cholesky factor are t L^-T. That takes half the time of a solve.
    """
    size = len(G)
    inner = plus.mT @ plus
    inner -= minus.mT @ minus
    inner += G
    system = np.zeros((len(t), size + 2, size + 2))
    system[:, :size, :size], system[:, size:, :size] = inner, t
    diagonal = np.einsum("ijj->ij", system)
    diagonal[:, :size] += mu[:, None]
    diagonal[:, size:] = 4 * (t**2).sum(axis=2) / mu[:, None] + 1  # anything that keeps it positive definite
    border = np.linalg.cholesky(system)[:, size:, :size]
    return border @ border.mT
