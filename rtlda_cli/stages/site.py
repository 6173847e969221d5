"""Move a linear rule to another laboratory. docs/methods.md gives the method.

A `Site` is learned from some of that laboratory's samples, with their labels or without. A `Stranger` has seen none,
and judges each sample alone. Both say where each class's scores are expected there, and with how much doubt.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core.errors import count
from ..core.saved import Saved, array
from ..data.arrays import Array, columns_of, variances
from ..rules.base import Rule
from ..rules.portable import without_trends
from ..steps import level
from .base import Cases, FittedStage, Scores
from .mixture import Cohort
from .reference import Reference

SPREAD_FLOOR = 0.3  # of the typical spread, added to each gene's, so that a flat gene is not blown up
PRIOR_SAMPLES = 4  # a gene's spread in the laboratory borrows this many samples' worth of the expected one
LEAST_FOR_SPREADS = 5  # samples; each gene's spread and mean among fewer would come close to giving their values away
LEAST_DOUBT = 0.2  # spreads of a class, about where a laboratory's middle lies
LEAST_SCORE_VARIANCE = 1e-6  # of the squared distance between the classes
LEAST_SHOWN = 0.01  # of the training distance between the classes, by held-out samples
SUREST = 6.0  # the log odds of a typical sample, at most: real scores have heavier tails than normal ones
STRANGE_GAIN = 0.6  # how far apart the classes are taken to lie in an unknown laboratory, if 1 in training


@dataclass(frozen=True, eq=False)
class Site(FittedStage):
    """ratios = x weights' + intercept, for the laboratory's own values x. `weights` is classes x genes."""

    name = "site"

    weights: Array
    intercept: Array
    gap: float  # between the closest classes, in standard deviations of a new sample's score
    samples: int  # that it was learned from
    labelled: int
    share_of_rule: float
    mix: Array  # each class's estimated share of them
    boundary_doubt: float  # in spreads of a class
    unsettled: float  # the share of their calls that this doubt is expected to change

    @classmethod
    def learn(
        cls,
        weights: Array,
        reference: Reference,
        values: Array,
        rule: Rule,
        codes: Array | None = None,
        present: Array | None = None,
    ) -> Self:
        """`values` is samples x the `present` ones of the rule's genes. Given all, it takes those that vary.

        `codes` are their classes, where -1 is unknown. No mix of the classes is assumed.
        """
        if present is None:
            present = np.flatnonzero(np.ptp(values, axis=0) > 0)
            values = columns_of(values, present)
        codes = np.full(len(values), -1) if codes is None else codes
        classes, labelled = len(weights), int((codes >= 0).sum())
        if (share := share_of_rule(weights, reference, present)) <= 0:  # nothing that varies tells the classes apart
            return cls(
                0 * weights, np.zeros(classes), 0.0, len(values), labelled, 0.0, np.ones(classes) / classes, 0, 0
            )
        if ignores_level := level.is_ignored_by(weights):
            reference, values = reference.relative_to(present), level.removed(values)
        w = contrasts(classes) @ weights
        positions, covariance = _expected_scores(w, w[:, present], reference, present)
        whiten = np.linalg.inv(np.linalg.cholesky(covariance))

        means = values.mean(axis=0)
        w = whiten @ w[:, present] * _rescaling(values, reference, present, rule.is_given)
        if ignores_level:  # so that the weights still sum to zero, though genes are rescaled or absent
            w = level.removed(w)
        shift = without_trends(
            (means - reference.middle[present])[None], reference.middle[present], reference.spread[present]
        )[0]
        doubt = rule.drift * np.linalg.norm(w * shift, axis=1) + LEAST_DOUBT
        cohort = Cohort(values @ w.T - means @ w.T, positions @ whiten.T, -w @ shift, doubt, codes)

        posterior = cohort.posterior()
        slopes, intercept, gap = _discriminant(*posterior.predictive())
        whole = np.zeros_like(weights)
        whole[:, present] = slopes @ w
        calls = (cohort.scores @ slopes.T + intercept).argmax(axis=1)
        mix = (
            np.bincount(codes + 1, minlength=classes + 1)[1:]
            + (len(codes) - labelled) * posterior.weights @ posterior.mix
        ) / len(codes)
        facts = share, mix, posterior.boundary_doubt(), posterior.unsettled(cohort.scores, calls)
        return cls(whole, intercept - slopes @ w @ means, gap, len(values), labelled, *facts)

    def ratios(self, values: Array) -> Array:
        return values @ self.weights.T + self.intercept

    def apply(self, scores: Scores, cases: Cases) -> Scores:
        assert cases.values is not None
        return replace(Scores.of(cases.summed(self.ratios(cases.values))), gaps=self.gap)

    def gene_weights(self, weights: Array) -> Array:
        return self.weights

    def describe(self) -> str:
        return f"moved to a laboratory by {count(self.samples, 'sample')}, {self.labelled:,} of them labelled"

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        sizes = {name: int(saved[name]) for name in ("samples", "labelled")}
        numbers = {name: float(saved[name]) for name in ("gap", "share_of_rule", "boundary_doubt", "unsettled")}
        by_class = {name: array(saved[name], classes) for name in ("intercept", "mix")}
        return cls(weights=array(saved["weights"], classes, genes), **by_class, **sizes, **numbers)  # type: ignore[arg-type]


@dataclass(frozen=True, eq=False)
class Stranger(FittedStage):
    """It takes log values at any level and scale, with NaN for the genes that a sample lacks. It is never saved."""

    name = "stranger"

    weights: Array
    reference: Reference
    drift: float  # the rule's

    def apply(self, scores: Scores, cases: Cases) -> Scores:
        assert cases.values is not None
        ratios, gaps = zip(*map(self._alone, cases.values))
        return replace(
            Scores.of(cases.summed(np.array(ratios))), gaps=np.array(gaps) if cases.together is None else None
        )

    def _alone(self, x: Array) -> tuple[Array, float]:
        """One sample's ratios, and the gap between the classes for such a sample."""
        reference, present = self.reference, np.flatnonzero(~np.isnan(x))
        if len(present) < 2 or not np.ptp(x[present]):
            return np.zeros(len(self.weights)), 0.0
        x, middle, spread = x[present], reference.middle[present], reference.spread[present]
        usual = np.mean(spread**2 + reference.means.var(axis=0)[present])
        x = (x - x.mean()) * np.sqrt((middle.var() + usual) / x.var())
        whole = contrasts(len(self.weights)) @ self.weights
        w = without_trends(whole[:, present], middle, spread)
        positions, covariance = _expected_scores(whole, w, reference, present)
        # What training does not explain of its distance is taken for the laboratory's offsets, which move its scores.
        offsets = max(0.0, np.var(x - middle) - usual) * max(1.0, self.drift / 2)
        slopes, intercept, gap = _discriminant(STRANGE_GAIN * positions, covariance + offsets * w @ w.T)
        return slopes @ w @ (x - middle) + intercept, gap

    def describe(self) -> str:
        return "each sample judged alone, as from an unknown laboratory"

    @classmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        raise TypeError("it is never saved")


def contrasts(classes: int) -> Array:
    """(classes - 1) x classes: orthonormal rows that each sum to 0. Only such differences of scores matter."""
    return np.linalg.qr(np.eye(classes, classes - 1) - 1 / classes)[0].T


def share_of_rule(weights: Array, reference: Reference, present: Array) -> float:
    """How much of the distance between the classes' training scores comes from the `present` genes."""
    if len(present) and level.is_ignored_by(weights):
        reference = reference.relative_to(present)
    centred = weights - weights.mean(axis=0)
    return _share(np.vdot(centred[:, present], reference.apart[:, present]), np.vdot(centred, reference.apart))


def _share(part: float, whole: float) -> float:
    return float(part / whole) if whole > 0 else 0.0


def _expected_scores(whole: Array, w: Array, reference: Reference, present: Array) -> tuple[Array, Array]:
    """The class means (classes x D) and the covariance that held-out scores would have had with the weights `w`.

    Those are D x `present`, and the rule's own are `whole`, D x genes.
    """
    assert reference.held_out is not None
    basis = contrasts(len(reference.means))
    apart = basis @ reference.apart
    share = max(0.0, _share(np.vdot(w, apart[:, present]), np.vdot(whole, apart)))
    positions = reference.held_out.means @ basis.T
    positions -= positions.mean(axis=0)
    # Few held-out samples can put weak classes in the wrong order, so they are drawn halfway to the training ones.
    trained = reference.apart @ whole.T
    shrunk = trained * max(LEAST_SHOWN, _share(np.vdot(positions, trained), np.vdot(trained, trained)))
    positions = (positions + shrunk) / 2 if np.vdot(positions, trained) > 0 else shrunk
    covariance = basis @ reference.held_out.covariance @ basis.T
    covariance += (LEAST_SCORE_VARIANCE * np.vdot(positions, positions) or 1.0) * np.eye(len(basis))
    # Noise that the genes share shrinks as the signal does. Each gene's own shrinks as a sum of squares.
    own, own_left = np.sum((whole * reference.spread) ** 2), np.sum((w * reference.spread[present]) ** 2)
    shared = np.clip(1 - own / covariance.trace(), 0, 1)
    return share * positions, covariance * (shared * share**2 + (1 - shared) * _share(own_left, own) or 1.0)


def _discriminant(parts: Array, covariance: Array) -> tuple[Array, Array, float]:
    """For normal classes at `parts` (classes x D): the slopes and intercepts of their ratios, and the narrowest gap."""
    middle = parts.mean(axis=0)
    slopes = np.linalg.solve(covariance, (parts - middle).T).T
    products = slopes @ (parts - middle).T
    lengths = products.diagonal()
    squared_gaps = (lengths[:, None] + lengths - 2 * products)[~np.eye(len(parts), dtype=bool)]
    tempering = min(1.0, 2 * SUREST / (squared_gaps.mean() or 1.0))
    gap = math.sqrt(max(0.0, tempering * squared_gaps.min()))
    return tempering * slopes, tempering * (-lengths / 2 - slopes @ middle), gap


def stretch_of(variance: Array, df: int, trained: Array) -> float:
    """How many times wider the typical gene is, with this `variance`, than its `trained` standard deviation."""
    seen = np.sqrt(variance)
    varying = (trained > 0) & (seen > 0)
    usual_median = (1 - 2 / (9 * df)) ** 1.5  # of an estimated standard deviation, when the true one is 1
    return float(np.median(seen[varying] / trained[varying]) / usual_median) if varying.any() else 1.0


def _rescaling(values: Array, reference: Reference, present: Array, alike: bool) -> Array | float:
    """For each gene, what brings its spread here to that in training. Platforms stretch genes unequally."""
    trained = np.sqrt(reference.spread**2 + reference.means.var(axis=0))[present]
    df, variance = len(values) - 1, variances(values)
    stretch = stretch_of(variance, df, trained)
    if alike or len(values) < LEAST_FOR_SPREADS or not trained.any():
        return 1 / stretch
    squares = df * variance / stretch**2
    moderated = np.sqrt((squares + PRIOR_SAMPLES * trained**2) / (df + PRIOR_SAMPLES))
    floor = SPREAD_FLOOR * np.median(trained[trained > 0])
    return (trained + floor) / (moderated + floor) / stretch
