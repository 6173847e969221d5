"""Exact leave-one-out for two-class RTLDA, with genes and ridge chosen again in every fold.

docs/methods.md derives it. R holds the residuals from the class means, here with genes in rows, and
d = mean 1 - mean 2. Leaving out sample i of class c, with r its residuals, f = 1/(N_c - 1) and e = +1 or
-1 for class 1 or 2:

    d_i = d - e f r        scatter_i = RR' - (1 + f) rr'        x_i - midpoint_i = (e/2) d + (1 + f/2) r
"""

import numpy as np

from .. import progress
from ..data.arrays import Array, blocks
from ..rules.rtlda import default_ridge
from ..steps import ranking
from .study import Study


def scores(study: Study, k: int, ridge: float | None, rows: Array) -> tuple[Array, Array]:
    """The held-out W_r of each of `rows`, and how many of their folds chose each gene.

    W_r is NaN where downdating would lose too many digits. The caller refits those folds.
    """
    N, sizes = len(study.codes), np.bincount(study.codes)
    means = study.ranker.sums / sizes[:, None]
    d, within = means[0] - means[1], study.ranker.sums_of_squares()[1]
    e, f = 1.0 - 2 * study.codes[rows], 1 / (sizes - 1.0)[study.codes[rows]]

    def residuals(genes: Array) -> Array:
        R = study.matrix.values.T[genes]
        for block in blocks(len(genes), N):
            R[block] -= study.matrix.centre[genes[block], None]
            R[block] -= means[:, genes[block]].T @ study.ranker.members
        return R

    sure, contested = _screen(d, within, study.matrix.reach + np.abs(means).max(axis=0), f.max(), k)
    R = residuals(contested)
    picked = _pick(study, rows, contested, R, d[contested], within[contested], e, f, k - len(sure))

    # Each fold's genes are the usual ones, with a few swapped in (+1) or out (-1).
    share = picked.mean(axis=0)
    usual, varies = np.concatenate([sure, contested[share > 0.5]]), (share > 0) & (share < 1)
    swapped, Z, base = contested[varies], R[varies], residuals(usual)
    signs = picked[:, varies] - (share[varies] > 0.5).astype(float)

    dd = d[usual] @ d[usual] + signs @ d[swapped] ** 2
    rr = np.einsum("ji,ji->i", base, base)[rows] + (signs * Z.T[rows] ** 2).sum(axis=1)
    trace = within[usual].sum() + signs @ within[swapped] - (1 + f) * rr
    n = max(1, N - 3)
    mu = n * (default_ridge(trace, n, k) if ridge is None else np.full(len(rows), ridge))
    scale = within[usual].sum() + np.abs(signs) @ within[swapped]
    safe = (trace > ranking.CANCELLED * scale + 1e-10 * dd) & (mu > 1e-8 * scale)
    mu = np.where(safe, mu, scale + 1)

    # With A = (RR' + mu I)^-1 over the fold's genes, three numbers give the score.
    hh, hq, rAr = _inner_products(rows, base, d[usual], Z, d[swapped], signs, mu)
    dAd, dAr = (dd - hh) / mu, hq
    dAz, rAz = e / 2 * dAd + (1 + f / 2) * dAr, e / 2 * dAr + (1 + f / 2) * rAr
    with np.errstate(divide="ignore", invalid="ignore"):  # Sherman-Morrison takes (1 + f) rr' out of A
        W = n * (dAz - e * f * rAz + (1 + f) * (dAr - e * f * rAr) * rAz / (1 - (1 + f) * rAr))
    chosen = np.zeros(len(d), dtype=int)
    chosen[sure], chosen[contested] = safe.sum(), picked[safe].sum(axis=0)
    return np.where(safe, W, np.nan), chosen


def _screen(d: Array, within: Array, reach: Array, f: float, k: int) -> tuple[Array, Array]:
    """Genes that every fold chooses, and genes that some fold might, from bounds on d_i^2 / within_i."""
    if k >= len(d):
        return np.arange(len(d)), np.arange(0)
    r = np.minimum(reach, np.sqrt(within))
    high = ranking.ratio((np.abs(d) + f * r) ** 2, (within * (1 - 1e-9) - (1 + f) * r**2).clip(0))
    low = ranking.ratio((np.abs(d) - f * r).clip(0) ** 2, within)
    # The slack keeps genes that tie, to ten digits or at either end of the scale, in the contest.
    high, low = high * (1 + 1e-6) + 1e-12, np.minimum(low, 1e12)
    sure = low > np.partition(high, -k - 1)[-k - 1]
    return np.flatnonzero(sure), np.flatnonzero(~sure & (high >= np.partition(low, -k)[-k]))


def _pick(
    study: Study, rows: Array, genes: Array, R: Array, d: Array, within: Array, e: Array, f: Array, k: int
) -> Array:
    """folds x genes: whether the gene is among the fold's best k of these."""
    N = len(study.codes)
    picked = np.zeros((len(rows), len(genes)), dtype=bool)
    if k == 0:
        return picked
    weight = (1 / f) * (N - 1 - 1 / f) / (N - 1)  # between_i = weight d_i^2
    for folds in blocks(len(rows), len(genes), 1 << 15):
        r = np.ascontiguousarray(R.take(rows[folds], axis=1).T)
        between = weight[folds, None] * (d - (e * f)[folds, None] * r) ** 2
        left = within - (1 + f)[folds, None] * r**2
        # A gene that is constant but for this sample must come out as exactly constant.
        doubtful = left < ranking.CANCELLED * study.matrix.squares[genes]
        for i in np.flatnonzero(doubtful.any(axis=1)):
            train, redo = np.delete(study.rows, rows[folds][i]), doubtful[i]
            between[i, redo], left[i, redo] = study.ranker.exact(train, genes[redo])
        keys = ranking.sort_keys(ranking.ratio(between, left), genes)
        picked[folds] = keys >= np.partition(keys, -k, axis=1)[:, -k, None]
    return picked


def _inner_products(
    rows: Array, base: Array, d_base: Array, Z: Array, d_Z: Array, signs: Array, mu: Array
) -> tuple[Array, Array, Array]:
    """h'Mh, (Mh)_i and 1 - mu M_ii for each fold i, where M = (G + mu I)^-1, G = R'R and h = R'd.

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
        for batch in blocks(len(rows), size * (swaps.max() + 2), 1 << 17):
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
