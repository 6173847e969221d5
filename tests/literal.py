"""The methods as they are printed, with dense matrices and no shortcuts. Nothing here imports rtlda."""

from itertools import combinations

import numpy as np
from scipy import special, stats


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


def signal_share(statistic, df):
    """Each gene's posterior mean of 1 - 1/inflation, after 100 rounds of EM on a mixture of scaled chi-squares."""
    inflations = np.array([1, 1.5, 2, 4, 8, 16, 32, 64])
    if len(statistic) >= 100:
        null_median = df * (1 - 2 / (9 * df)) ** 3  # Wilson and Hilferty's
        statistic = statistic * null_median / np.median(statistic)
    log_density = stats.chi2.logpdf(statistic[:, None], df, scale=inflations)

    def posterior(mixture):
        return special.softmax(log_density + np.log(np.maximum(mixture, 1e-300)), axis=1)

    mixture = np.full(8, 1 / 8)
    for _ in range(100):
        mixture = posterior(mixture).mean(axis=0)
    return posterior(mixture) @ (1 - 1 / inflations)


def blend(X, y, new):
    """Scores, new samples x classes. The columns of X are genes, best first."""
    classes = np.unique(y)
    means = np.array([X[y == c].mean(axis=0) for c in classes])
    n, p = len(X) - len(classes), X.shape[1]
    variance = ((X - means[y]) ** 2).sum(axis=0) / n
    typical = np.median(variance)
    ratio = ((means[y] - X.mean(axis=0)) ** 2).sum(axis=0) / (n * variance + 4 * typical)
    sd = np.sqrt((variance + typical) / 2)

    def member(gene_weights):
        k = len(gene_weights)
        scaling = np.sqrt(gene_weights) / sd[:k]
        train, both = X[:, :k] * scaling, np.vstack([X, new])[:, :k] * scaling
        scores = rtlda(train, y, both, ridge=np.mean(variance[:k] * scaling**2), corrected=True)
        scores -= scores.mean(axis=1, keepdims=True)
        return scores[len(X) :] / scores[: len(X)].std()

    by_strength = [member(ratio[:k]) for k in (20, 50, 150, 500, 1500) if k < p] + [member(ratio)]
    by_share = member(signal_share((n + 4) * np.log(1 + ratio), len(classes) - 1) + 1e-6)
    return sum(by_strength) + len(by_strength) * by_share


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


def balanced_error(scores, y):
    return np.mean([np.mean(scores[y == c].argmax(axis=1) != c) for c in np.unique(y)])


def margins(scores, y):
    return np.array([row[c] - np.delete(row, c).max() for row, c in zip(scores, y)])


def temperature(scores, y):
    """From a normal discriminant analysis of each pair's score, whose gap is known to be positive."""
    slopes, limits = [], []
    for a, b in combinations(np.unique(y), 2):
        first, second = (scores[y == c, a] - scores[y == c, b] for c in (a, b))
        n, gap = len(first) + len(second), first.mean() - second.mean()
        variance = (((first - first.mean()) ** 2).sum() + ((second - second.mean()) ** 2).sum()) / (n - 2)
        se = np.sqrt(variance / len(first) + variance / len(second))
        gap = stats.truncnorm.mean(-gap / se, np.inf, gap, se)
        slopes.append(gap / variance)
        limits.append(np.log((n + 1) ** 1.5) / (gap / 2))
    return 1 / min(np.mean(slopes), max(limits))


def brier(probabilities, y):
    from sklearn.metrics import brier_score_loss

    return brier_score_loss(y, probabilities, labels=range(probabilities.shape[1]))


def auc(scores, y, fold_of):
    """The share of pairs in one fold that are in the right order, averaged over pairs of classes."""
    areas = []
    for a, b in combinations(np.unique(y), 2):
        score = scores[:, a] - scores[:, b]
        pairs = [(i, j) for i in np.flatnonzero(y == a) for j in np.flatnonzero(y == b) if fold_of[i] == fold_of[j]]
        areas.append(np.mean([(1 + np.sign(score[i] - score[j])) / 2 for i, j in pairs]))
    return np.mean(areas)
