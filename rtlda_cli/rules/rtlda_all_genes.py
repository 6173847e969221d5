"""RTLDA on all genes for any training set, from one eigendecomposition of all samples' Gram matrix G = XX'.

B (classes x samples) averages each class's training samples, so the class means are BX. With D = diag(N_c), the
within-class scatter is X_t'X_t - (BX)'D(BX), where t is the training rows. Woodbury's identity then gives

    X (scatter + mu I)^-1 (BX)' = G[:, t] a (mu D B a)^-1,    where a = (G[t, t] + mu I)^-1 B'

and a comes from M = (G + mu I)^-1 by taking out the few other rows.
"""

import numpy as np

from ..data.arrays import Array, indicator
from ..data.ranking import CANCELLED, Spectrum
from .covariance import default_ridge

LEAST_RIDGE = 1e-7  # of G's largest eigenvalue; with less, this route would lose digits


def scores(spectrum: Spectrum, genes: int, train: Array, codes: Array, ridge: float | None) -> Array | None:
    """all samples x classes, from the rule fitted on the rows `train`, whose classes are `codes`."""
    values, U, lengths = spectrum
    members = indicator(codes, codes.max() + 1)
    sizes = members.sum(axis=1)
    B = np.zeros((len(sizes), len(U)))
    B[:, train] = members / sizes[:, None]
    BU = B @ U

    n = max(1, len(train) - len(sizes))
    trace = lengths[train].sum() - sizes @ (BU**2 @ values)
    mu = n * (default_ridge(trace, n, genes) if ridge is None else ridge)
    if trace <= CANCELLED * lengths.sum() or mu <= LEAST_RIDGE * values[-1]:
        return None

    others = np.delete(np.arange(len(U)), train)
    root = U[others] / np.sqrt(values + mu)
    pull = np.linalg.solve(root @ root.T, root @ (BU / np.sqrt(values + mu)).T)  # M[o, o]^-1 (M B')[o]
    a = U @ ((BU.T - U[others].T @ pull) / (values + mu)[:, None])
    Ga = B.T - mu * a
    Ga[others] = -pull

    with_means = np.linalg.solve((mu * sizes[:, None] * (B @ a)).T, Ga.T).T  # x' (scatter + mu I)^-1 mean_c
    apart = with_means - with_means.mean(axis=1, keepdims=True)  # the same for mean_c less the middle
    at_means = B @ apart
    return n * (apart - (at_means.diagonal() + at_means.mean(axis=0)) / 2)
