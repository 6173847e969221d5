"""Move a linear rule to a cohort's laboratory, without its labels and without assuming its mix of classes."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..steps import level
from .base import Cases, FittedStage, Scores
from .mixture import Cohort
from .reference import Reference

SPREAD_FLOOR = 0.3  # of the typical spread, added to each gene's, so that a flat gene is not blown up
PRIOR_SAMPLES = 4  # a gene's spread in the cohort borrows this many samples' worth of the expected one
GENES_PER_TERM = 15  # the trend of the cohort's gene means is a quadratic, or less when there are few genes
DOUBT_PER_SHIFT, LEAST_DOUBT = 4.0, 0.3  # genes shift together, so their sum moves further than if they did not
LEAST_SCORE_VARIANCE = 1e-6  # of the squared distance between the classes


@dataclass(frozen=True, eq=False)
class Site(FittedStage):
    name = "site"

    ratios: Array  # samples x classes: log probabilities, under equal priors
    share_of_rule: float
    mix: Array  # each class's estimated share of the cohort
    boundary_doubt: float  # in spreads of a class
    unsettled: float  # the share of calls that this doubt is expected to change
    unit: float = 1.0

    def apply(self, scores: Scores, cases: Cases) -> Scores:
        return Scores.of(cases.summed(self.ratios), self.unit)

    def describe(self) -> str:
        return "moved to a laboratory"

    @classmethod
    def load(cls, saved: Any, classes: int, genes: int) -> Any:
        raise TypeError


def share_of_rule(weights: Array, reference: Reference, present: Array) -> float:
    """How much of the distance between the classes' training scores comes from the `present` genes."""
    if len(present) and level.is_ignored_by(weights):
        reference = reference.relative_to(present)
    each = np.einsum("cj,cj->j", weights - weights.mean(axis=0), reference.means - reference.middle)
    return float(each[present].sum() / each.sum()) if each.sum() > 0 else 0.0


def adjust(weights: Array, reference: Reference, present: Array, values: Array) -> Site:
    """`weights` is classes x genes. `values` is samples x `present`, the positions of the genes that it has."""
    assert reference.held_out is not None
    if level.is_ignored_by(weights):  # then the weights still sum to zero when genes are rescaled or absent
        reference, values = reference.relative_to(present), level.removed(values)
    basis = contrasts(len(weights))
    share = share_of_rule(weights, reference, present)
    positions, covariance = _expected_scores(basis @ weights, basis, reference, present, share)
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))

    means = values.mean(axis=0)
    centred = values - means
    w = whiten @ basis @ weights[:, present] * _rescaling(centred, reference, present)
    shift = _unexplained(means, reference.middle[present])
    doubt = DOUBT_PER_SHIFT * np.linalg.norm(w * shift, axis=1) + LEAST_DOUBT
    cohort = Cohort(centred @ w.T, positions @ whiten.T, -w @ shift, doubt)

    posterior = cohort.posterior()
    scores = posterior.log_probabilities(cohort.scores)
    unsettled = posterior.unsettled(cohort.scores, scores.argmax(axis=1))
    return Site(scores, share, posterior.weights @ posterior.mix, posterior.boundary_doubt(), unsettled)


def contrasts(classes: int) -> Array:
    """(classes - 1) x classes: orthonormal rows that each sum to 0. Only such differences of scores matter."""
    return np.linalg.qr(np.eye(classes, classes - 1) - 1 / classes)[0].T


def _expected_scores(w: Array, basis: Array, reference: Reference, present: Array, share: float) -> tuple[Array, Array]:
    """The class means (classes x D) and the covariance that held-out scores would have had on the present genes."""
    assert reference.held_out is not None
    positions = reference.held_out.means @ basis.T
    positions -= positions.mean(axis=0)
    covariance = basis @ reference.held_out.covariance @ basis.T
    covariance += (LEAST_SCORE_VARIANCE * np.vdot(positions, positions) or 1.0) * np.eye(len(basis))
    # Noise that the genes share shrinks as the signal does. Each gene's own shrinks as a sum of squares.
    own = ((w * reference.spread) ** 2).sum(axis=0)
    shared = np.clip(1 - own.sum() / covariance.trace(), 0, 1)
    own_share = own[present].sum() / own.sum() if own[present].any() else 1.0
    return share * positions, covariance * (shared * share**2 + (1 - shared) * own_share)


def _rescaling(centred: Array, reference: Reference, present: Array) -> Array:
    """For each gene, what brings its spread in the cohort to that in training. Platforms stretch genes unequally."""
    trained = np.sqrt(reference.spread**2 + reference.means.var(axis=0))[present]
    df = len(centred) - 1
    seen = np.sqrt(np.einsum("ij,ij->j", centred, centred) / df)
    varying = (trained > 0) & (seen > 0)
    if not varying.any():
        return np.ones(len(present))
    stretch = np.median(seen[varying] / trained[varying])
    moderated = np.sqrt((df * (seen / stretch) ** 2 + PRIOR_SAMPLES * trained**2) / (df + PRIOR_SAMPLES))
    floor = SPREAD_FLOOR * np.median(trained[varying])
    return (trained + floor) / (moderated + floor) / stretch


def _unexplained(means: Array, middle: Array) -> Array:
    """The cohort's gene means, less the trend that the training means explain."""
    terms = min(3, len(means) // GENES_PER_TERM)
    if terms < 2:
        return means - middle - np.mean(means - middle)
    trend = np.vander((middle - middle.mean()) / (middle.std() or 1.0), terms)
    return means - trend @ np.linalg.lstsq(trend, means, rcond=None)[0]
