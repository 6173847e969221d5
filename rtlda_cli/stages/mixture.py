"""Where the classes lie among a laboratory's scores, labelled or not. docs/methods.md gives the model.

Scores here have D = K - 1 dimensions. They are centred on the cohort's mean, and scaled so that held-out training
samples had a spread of 1 within a class. The cohort is a mixture, with one t-distributed part for each class, at

    middle + gain * positions[c],    with the spread `width`

The unknowns are the mix, the gain, the width and the middle. Their posterior is found by importance sampling.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.arrays import Array, blocks, indicator

MIX_PRIOR = 0.2  # Dirichlet's; below 1, a cohort that is nearly all of one class is no surprise
MOST_WORTH = 30  # samples; real classes are not quite this mixture, so more unlabelled ones say no more of it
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

    def predictive(self) -> tuple[Array, Array]:
        """Where a new sample of each class is expected (classes x D), and its covariance, with the doubt in that."""
        parts = np.tensordot(self.weights, self.parts, axes=1)
        errors = (self.parts - parts) * np.sqrt(self.weights / len(parts))[:, None, None]
        doubt = np.einsum("icd,ice->de", errors, errors)
        return parts, doubt + self.weights @ self.width**2 * np.eye(len(doubt))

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
    error in that. `codes` are the samples' classes, where -1 is unknown.
    """

    scores: Array
    positions: Array
    expected: Array
    doubt: Array
    codes: Array

    @cached_property
    def weights(self) -> Array:
        """Of each sample in the likelihood."""
        unknown = self.codes < 0
        return np.where(unknown, min(1.0, MOST_WORTH / max(1, unknown.sum())), 1.0)

    def unpack(self, draws: Array) -> tuple[Array, Array, Array]:
        """The mix, the parts and the width. A draw is D log odds, the logs of gain and width, and D errors.

        The parts, weighted by the mix, must average to about the cohort's mean. The errors are by how much they do not.
        """
        n, D = self.scores.shape
        odds = np.exp(np.column_stack([draws[:, :D], np.zeros(len(draws))]))
        mix = odds / odds.sum(axis=1, keepdims=True)
        gain, width = USUAL_GAIN * np.exp(draws[:, D]), np.exp(draws[:, D + 1])
        known = np.bincount(self.codes + 1, minlength=D + 2)
        shares = (known[0] * mix + known[1:]) / n
        middle = width[:, None] * draws[:, D + 2 :] / np.sqrt(self.weights.sum()) - gain[:, None] * (
            shares @ self.positions
        )
        return mix, middle[:, None] + gain[:, None, None] * self.positions, width

    def log_posterior(self, draws: Array) -> Array:
        """Up to a constant."""
        n, D = self.scores.shape
        mix, parts, width = self.unpack(draws)
        surprise = (parts.mean(axis=1) - self.expected) / self.doubt
        total = MIX_PRIOR * np.log(mix).sum(axis=1)  # as a density of the log odds
        total -= (draws[:, D] / GAIN_DOUBT) ** 2 / 2 + (draws[:, D + 1] / WIDTH_DOUBT) ** 2 / 2
        total -= (MIDDLE_DF + 1) / 2 * np.log1p(surprise**2 / MIDDLE_DF).sum(axis=1)
        total -= (
            (self.weights.sum() - 1) * D * np.log(width)
        )  # the densities, and one change of variable from the middle to the errors
        for some in blocks(len(draws), n * (D + 1)):
            densities = (1 + _distances(self.scores, parts[some], width[some]) / TAIL_DF) ** (-(TAIL_DF + D) / 2)
            chances = np.where(self.codes < 0, mix[some, :, None], indicator(self.codes, D + 1))
            total[some] += np.log((chances * densities).sum(axis=1)) @ self.weights
        return total

    def posterior(self) -> Posterior:
        """Each round's draws are weighted against the mean density of all rounds so far. The seed is fixed."""
        rng, D = np.random.default_rng(0), self.scores.shape[1]
        spreads = np.concatenate([np.full(D, 2.0 / MIX_PRIOR), [GAIN_DOUBT, WIDTH_DOUBT], np.ones(D)])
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
