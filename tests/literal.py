"""The methods as they are printed, with dense matrices and no shortcuts. Nothing here imports rtlda."""

import numpy as np


def top_genes(X, y, k, width=1):
    between, within = np.zeros(X.shape[1]), np.zeros(X.shape[1])
    X = X - X[0]
    for c in np.unique(y):
        own = X[y == c]
        between += len(own) * (own.mean(axis=0) - X.mean(axis=0)) ** 2
        within += np.where(np.ptp(own, axis=0) == 0, 0, ((own - own.mean(axis=0)) ** 2).sum(axis=0))
    between, within = between.reshape(-1, width).sum(axis=1), within.reshape(-1, width).sum(axis=1)
    ratios = [0 if b <= 1e-19 * w else np.inf if w == 0 else float(f"{b / w:.9e}") for b, w in zip(between, within)]
    genes = np.argsort(-np.array(ratios), kind="stable")[:k]
    return (genes[:, None] * width + np.arange(width)).ravel()


def rtlda(X, y, new, ridge=None, corrected=False):
    """Log densities, new samples x classes."""
    X, new = X - X[0], new - X[0]
    means = np.array([X[y == c].mean(axis=0) for c in np.unique(y)])
    R, n, p = X - means[y], len(X) - len(means), X.shape[1]
    S = R.T @ R / n
    ridge = np.trace(S) / (n * np.sqrt(p)) if ridge is None else ridge
    inverse = np.linalg.inv(S + ridge * np.eye(p))
    df = np.trace(S @ inverse)
    bonus = df / (1 - df / n) / (2 * np.bincount(y)) if corrected else 0
    return np.array([[-(x - m) @ inverse @ (x - m) / 2 for m in means] for x in new]) + bonus


def regularized(R, y, lam, nu):
    A = [R[y == c].T @ R[y == c] for c in np.unique(y)]
    T = [((1 - lam) * a + lam * sum(A)) / ((1 - lam) * size + lam * len(y)) for a, size in zip(A, np.bincount(y))]
    return [(1 - nu) * t + nu * np.trace(t) / len(t) * np.eye(len(t)) for t in T]


def growth_fit(Y, y, lam, nu, basis, F):
    """Each class's mean for covariates f is f @ means[c]. With basis = I and F = 1 this is RDA."""
    B = np.array([np.linalg.solve(F[y == c].T @ F[y == c], F[y == c].T @ Y[y == c]) for c in np.unique(y)])
    Q = regularized(Y - np.einsum("if,ifp->ip", F, B[y]), y, lam, nu)
    means = []
    for b, q in zip(B, Q):
        weighted = basis.T @ np.linalg.inv(q)
        means.append((basis @ np.linalg.solve(weighted @ basis, weighted @ b.T)).T)
    means = np.array(means)
    return means, regularized(Y - np.einsum("if,ifp->ip", F, means[y]), y, lam, nu)


def quadratic(means, covariances, new, F):
    def d(x, f, mean, C):
        return (x - f @ mean) @ np.linalg.solve(C, x - f @ mean) + np.linalg.slogdet(C)[1]

    return np.array([[-d(x, f, m, C) / 2 for m, C in zip(means, covariances)] for x, f in zip(new, F)])


def rda(X, y, new, lam, nu):
    fitted = growth_fit(X, y, lam, nu, np.eye(X.shape[1]), np.ones((len(X), 1)))
    return quadratic(*fitted, new, np.ones((len(new), 1)))


def balanced_cutoff(means, covariances, F):
    """For the subjects whose covariates are the rows of F, taken together."""
    D = F @ (means[0] - means[1])

    def kl(a, b):
        logs = np.linalg.slogdet(b)[1] - np.linalg.slogdet(a)[1]
        return (len(F) * (np.trace(np.linalg.solve(b, a)) - len(a) + logs) + np.trace(D @ np.linalg.solve(b, D.T))) / 2

    return 2 * np.log(kl(*covariances) / kl(*covariances[::-1]))


def held_out(rule, X, y, k, fold_of, **settings):
    scores = np.empty((len(y), y.max() + 1))
    for fold in np.unique(fold_of):
        test = fold_of == fold
        genes = top_genes(X[~test], y[~test], k)
        scores[test] = rule(X[~test][:, genes], y[~test], X[test][:, genes], **settings)
    return scores
