"""Where the classes lie among a cohort's unlabelled scores. docs/methods.md gives the model.

Scores here have D = K - 1 dimensions. They are centred on the cohort's mean, and scaled so that held-out training
samples had a spread of 1 within a class. The cohort is a mixture, with one t-distributed part for each class, at

    middle + gain * positions[c],    with the spread `width`

The unknowns are the mix, the gain, the width and the middle. Their posterior is found by importance sampling.
"""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array, blocks

TAIL_DF = 8  # of each part
USUAL_GAIN, GAIN_DOUBT = 0.75, 0.4  # classes lie closer in another laboratory; the doubt is that of the log
WIDTH_DOUBT = 0.35  # of the log of the width, whose usual value is 1
MIDDLE_DF = 4  # the middle is usually near where the laboratories' agreement would put it, but may be far off

ROUNDS, DRAWS = 4, 750
WIDENING = 1.5  # each round draws from the last one's posterior with this many times its variance
LEAST_VARIANCE = 1e-3  # added to that, so that a round never collapses on a few draws
LEAST_EFFECTIVE = 30  # draws; weights that leave fewer are flattened before they guide the next round
NEGLIGIBLE = 1e-6  # of the largest weight


@dataclass(frozen=True, eq=False)
class Posterior:
    """Weighted draws. `mix` is draws x classes, and `parts` draws x classes x D."""

    weights: Array
    mix: Array
    parts: Array
    width: Array

    def log_probabilities(self, scores: Array) -> Array:
        """samples x classes, under equal priors: those of normal classes, averaged over the draws."""
        out = np.empty((len(scores), self.mix.shape[1]))
        for rows in blocks(len(scores), self.mix.size):
            log_density = -_distances(scores[rows], self.parts, self.width) / 2
            each = log_density - np.logaddexp.reduce(log_density, axis=1, keepdims=True)
            top = each.max(axis=0)
            out[rows] = (top + np.log(np.tensordot(self.weights, np.exp(each - top), axes=1))).T
        return out

    def unsettled(self, scores: Array, calls: Array) -> float:
        """The share of these calls that the true boundary would change, on average over the draws."""
        changed = 0.0
        for rows in blocks(len(scores), self.mix.size):
            nearest = _distances(scores[rows], self.parts, self.width).argmin(axis=1)
            changed += self.weights @ (nearest != calls[rows]).sum(axis=1)
        return float(changed / len(scores))

    def boundary_doubt(self) -> float:
        """The standard deviation of the point midway between the classes, in spreads of a class."""
        middles = self.parts.mean(axis=1)
        variance = self.weights @ (middles - self.weights @ middles) ** 2
        return float(np.sqrt(variance.mean()) / (self.weights @ self.width))


def _distances(scores: Array, parts: Array, width: Array) -> Array:
    """draws x classes x samples, squared, in widths."""
    squared = (parts**2).sum(axis=2)[..., None] - 2 * parts @ scores.T + (scores**2).sum(axis=1)
    return squared.clip(0) / width[:, None, None] ** 2


@dataclass(frozen=True, eq=False)
class Cohort:
    """`scores` is samples x D, and `positions` classes x D, about their mean.

    `expected` and `doubt` (D each) are where the middle would be if the laboratories agreed, and the scale of the
    error in that.
    """

    scores: Array
    positions: Array
    expected: Array
    doubt: Array

    def unpack(self, draws: Array) -> tuple[Array, Array, Array]:
        """The mix, the parts and the width. A draw is D log odds, the logs of gain and width, and D errors.

        The parts, weighted by the mix, must average to about the cohort's mean. The errors are by how much they do not.
        """
        n, D = self.scores.shape
        odds = np.exp(np.column_stack([draws[:, :D], np.zeros(len(draws))]))
        mix = odds / odds.sum(axis=1, keepdims=True)
        gain, width = USUAL_GAIN * np.exp(draws[:, D]), np.exp(draws[:, D + 1])
        middle = width[:, None] * draws[:, D + 2 :] / np.sqrt(n) - gain[:, None] * (mix @ self.positions)
        return mix, middle[:, None] + gain[:, None, None] * self.positions, width

    def log_posterior(self, draws: Array) -> Array:
        """Up to a constant."""
        n, D = self.scores.shape
        mix, parts, width = self.unpack(draws)
        surprise = (parts.mean(axis=1) - self.expected) / self.doubt
        total = np.log(mix).sum(axis=1)  # a uniform mix, as a density of the log odds
        total -= (draws[:, D] / GAIN_DOUBT) ** 2 / 2 + (draws[:, D + 1] / WIDTH_DOUBT) ** 2 / 2
        total -= (MIDDLE_DF + 1) / 2 * np.log1p(surprise**2 / MIDDLE_DF).sum(axis=1)
        total -= (n - 1) * D * np.log(width)  # n densities, and one change of variable from the middle to the errors
        for some in blocks(len(draws), n * (D + 1)):
            densities = (1 + _distances(self.scores, parts[some], width[some]) / TAIL_DF) ** (-(TAIL_DF + D) / 2)
            total[some] += np.log((mix[some, :, None] * densities).sum(axis=1)).sum(axis=1)
        return total

    def posterior(self) -> Posterior:
        """Each round's draws are weighted against the mean density of all rounds so far. The seed is fixed."""
        rng, D = np.random.default_rng(0), self.scores.shape[1]
        spreads = np.concatenate([np.full(D, 2.0), [GAIN_DOUBT, WIDTH_DOUBT], np.ones(D)])
        mean, root = np.zeros(len(spreads)), np.diag(spreads)
        proposals, draws, target = [], np.empty((0, len(mean))), np.empty(0)
        for _ in range(ROUNDS):
            half = rng.standard_normal((DRAWS // 2, len(mean)))
            new = mean + np.vstack([half, -half]) @ root.T
            proposals.append((mean, root))
            draws, target = np.vstack([draws, new]), np.concatenate([target, self.log_posterior(new)])
            log_weights = target - np.logaddexp.reduce([_log_normal(draws, *one) for one in proposals])
            guide = _flattened(log_weights)
            mean = guide @ draws
            covariance = (draws - mean).T * guide @ (draws - mean)
            root = np.linalg.cholesky(WIDENING * covariance + LEAST_VARIANCE * np.eye(len(mean)))
        weights = np.exp(log_weights - log_weights.max())
        kept = weights > NEGLIGIBLE
        return Posterior(weights[kept] / weights[kept].sum(), *self.unpack(draws[kept]))


def _log_normal(draws: Array, mean: Array, root: Array) -> Array:
    return -(np.linalg.solve(root, (draws - mean).T) ** 2).sum(axis=0) / 2 - np.log(root.diagonal()).sum()


def _flattened(log_weights: Array) -> Array:
    power = 1.0
    while True:
        weights = np.exp(power * (log_weights - log_weights.max()))
        weights /= weights.sum()
        if 1 / (weights @ weights) >= LEAST_EFFECTIVE:
            return weights
        power /= 2
