"""Samples that stand alone in depth, level, spread, missing cells or distance from the others."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ..core.errors import listing, shorten
from ..core.spelling import command
from ..data.arrays import Array, blocks, spaced
from ..data.dataset import Dataset
from ..data.missing import MOSTLY_MISSING
from .finding import Finding, drop
from .partitions import partition
from .profiles import NO_SPREAD, Profiles, robust_z, squared_distances


class Limit(NamedTuple):
    """How far from the median an outlier lies, and a gross one, on these `sides`. The robust `z` must be met too."""

    outlier: float
    gross: float
    sides: tuple[int, ...] = (1,)
    z: float = 3.5


LIMITS = {
    "depth": Limit(np.log(5), np.log(20), (-1,)),  # a ratio of library sizes
    "missing": Limit(0.15, 0.3),  # a share of the cells
    "level": Limit(0.75, 2.0, (-1, 1)),  # in units of the usual spread of a sample
    "spread": Limit(np.log(1.5), np.log(2.5), (-1, 1)),  # a ratio of standard deviations
    "distance": Limit(np.log(1.3), np.log(2.0)),  # a ratio of root mean square differences
    "unshared": Limit(np.log(1.5), np.inf, z=3.0),  # a ratio of residual standard deviations
}
FAILED_LIBRARY = np.log(100)  # a library so much smaller is no batch effect, however many there are
LEAST_CLASS = 6  # samples, for a class to have a usual distance of its own
NEAR = 0.1  # the usual distance is that to the nearest tenth, which reaches past replicates but not to other classes
REFERENCE_SAMPLES = 500
MOST_MIXED, GENES_EACH = 120, 10  # samples that another is regressed on, and the genes needed for each of them
LEAST_COMPANY, MOST_OUTLIERS = 3, 0.25  # so many of one kind, or such a share of all, are a part of the study
MOSTLY = 0.6  # of a class or a batch; when more of it differs in one way, that is its nature
RIDGE = 1e-3  # of a sample's variance, so that copies leave the correlations invertible
MOST_EVIDENCE = 2  # measures named for one outlier; a failed array is off in all of them
MOST_NAMED = 3  # outliers that a warning describes
DROPPED_ANYWAY = 0.5  # a sample with more of its cells missing is left out, with a note of its own


@dataclass(frozen=True)
class Outlier:
    """One of `LIMITS` in which a row stands out: its `value`, and the `usual` one."""

    row: int
    measure: str
    value: float
    usual: float
    gross: bool

    @property
    def evidence(self) -> str:
        """What the sample has."""
        value, usual = self.value, self.usual
        return {
            "depth": f"a total count of {value:,.0f}, against a median of {usual:,.0f}",
            "missing": f"about {value:.0%} of its values missing, against a median of {usual:.0%}",
            "level": f"a mean log value of {value:.2f}, against a median of {usual:.2f}",
            "spread": f"a spread of {value:.3g}, against a median of {usual:.3g}",
            "distance": f"a distance of {value:.3g} from the nearest sample, where {usual:.3g} is usual",
            "unshared": f"{min(value**2, 1):.0%} of its variance unlike any other's, where {usual**2:.0%} is usual",
        }[self.measure]


class _Measure(NamedTuple):
    """`values` are as a reader knows them. `departure` and `z` say how far each lies from `usual`, with a sign."""

    name: str
    values: Array
    usual: Array
    departure: Array
    z: Array


def find_outliers(data: Dataset, profiles: Profiles) -> list[Outlier]:
    """Classes and annotations are used only to excuse samples that differ together."""
    found = []
    for measure in _measures(data, profiles):
        limit = LIMITS[measure.name]
        for side in limit.sides:
            far = side * measure.departure
            extreme = (far > limit.outlier) & (side * measure.z > limit.z)
            if extreme.any() and measure.name != "missing":
                extreme &= ~_in_company(data, profiles, far > limit.outlier / 2, extreme, measure.name)
            if measure.name == "depth":
                extreme |= far > FAILED_LIBRARY
            found += [
                Outlier(row, measure.name, float(measure.values[row]), float(measure.usual[row]), gross)
                for row, gross in zip(np.flatnonzero(extreme).tolist(), (far[extreme] > limit.gross).tolist())
            ]
    return found


def _measures(data: Dataset, profiles: Profiles) -> Iterator[_Measure]:
    def against_median(name: str, values: Array, scaled: Array) -> _Measure:
        usual = np.full(len(values), np.median(values))
        return _Measure(name, values, usual, scaled - np.median(scaled), robust_z(scaled, scaled))

    if profiles.depth is not None:
        yield against_median("depth", profiles.depth, _log(profiles.depth))
    yield against_median("missing", profiles.missing, profiles.missing)
    if profiles.can_compare:
        yield against_median("level", profiles.level, profiles.level / np.median(profiles.spread))
        yield against_median("spread", profiles.spread, _log(profiles.spread))
        distance = _distance(data, profiles)
        yield distance
        yield from _unshared(profiles, distance)


def _log(values: Array) -> Array:
    return np.log(np.maximum(values, NO_SPREAD * max(values.max(), NO_SPREAD)))


def _distance(data: Dataset, profiles: Profiles) -> _Measure:
    """Each sample's distance to its one nearest neighbour, which is short for any member of a subtype or a batch."""
    rows = np.arange(len(data.samples))
    # A sample that is filled with medians would be everybody's neighbour.
    complete = rows[profiles.missing <= np.median(profiles.missing) + LIMITS["missing"].outlier]
    reference = complete[spaced(len(complete), REFERENCE_SAMPLES)]
    rank = min(max(2, int(NEAR * len(reference))), len(reference) - 2)
    nearest, near = np.empty((2, len(rows)))
    for block, distances in _distances(profiles.shapes, rows, reference):
        nearest[block], near[block] = distances.min(axis=1), np.partition(distances, rank, axis=1)[:, rank]
    doubted = rows[nearest > np.median(near)] if len(reference) < len(complete) else rows[:0]
    for block, distances in _distances(
        profiles.shapes, doubted[np.argsort(-nearest[doubted])][:REFERENCE_SAMPLES], complete
    ):
        nearest[block] = distances.min(axis=1)

    usual, z = np.full(len(rows), np.median(near)), robust_z(_log(nearest), _log(near))
    labels = np.array(data.labels)
    for name, size in data.class_sizes.items():
        own = labels == name
        if size >= LEAST_CLASS:  # tumours differ from each other more than normal tissues do
            usual[own] = np.maximum(usual[own], np.median(near[own]))
        elif size == 1:
            z[own] = 0
    if np.median(near) <= NO_SPREAD:  # most samples are copies
        z[:] = 0
    return _Measure("distance", nearest, usual, _log(nearest) - _log(usual), z)


def _unshared(profiles: Profiles, distance: _Measure) -> Iterator[_Measure]:
    """It counts only for a sample that is also farther from its nearest neighbour than is usual."""
    alive = np.flatnonzero(profiles.spread > 0)
    reference = alive[spaced(len(alive), min(MOST_MIXED, profiles.shapes.shape[1] // GENES_EACH))]
    if len(reference) * NEAR < 2:
        return
    own, alone = unshared(profiles.standardized, reference, int(NEAR * len(reference)))
    z = np.where((distance.departure > 0) & (distance.z > 0), robust_z(np.log(own), np.log(alone)), 0)
    usual = np.full(len(own), np.median(alone))
    yield _Measure("unshared", own, usual, np.log(own / usual), z)


def unshared(profiles: Array, reference: Array, set_aside: int) -> tuple[Array, Array]:
    """Residual standard deviations of `profiles` (samples x genes, rows of variance 1) on the `reference` rows.

    That is the part of a sample that no mix of the others explains. Noise adds to it, even in a rescaled array.
    The first result has every sample, regressed on all of those but itself. The second has the reference samples,
    each regressed without its `set_aside` nearest too: what is usual for a sample that has no replicate.
    """
    correlations = profiles @ profiles[reference].T / profiles.shape[1]
    among = correlations[reference]
    precision = np.linalg.inv(among + RIDGE * np.eye(len(reference)))
    variances = 1 + RIDGE - np.einsum("ij,ij->i", correlations @ precision, correlations)
    variances[reference] = 1 / np.diag(precision)

    # The inverse of a block of the precision is the covariance of those samples, given all the others.
    nearest = np.argsort(-(among + np.eye(len(reference))), axis=1)[:, : set_aside + 1]  # itself first
    alone = np.linalg.inv(precision[nearest[:, :, None], nearest[:, None, :]])[:, 0, 0]
    return np.sqrt(variances.clip(RIDGE)), np.sqrt(alone)


def _distances(shapes: Array, rows: Array, among: Array) -> Iterator[tuple[Array, Array]]:
    """Some of `rows`, and their root mean square differences from those `among`. From itself, it is infinite."""
    others = shapes[among]
    for block in blocks(len(rows), len(among)):
        own = rows[block]
        squares = np.where(own[:, None] == among, np.inf, squared_distances(shapes[own], others))
        yield own, np.sqrt(squares.clip(0) / shapes.shape[1])


def _in_company(data: Dataset, profiles: Profiles, leaning: Array, extreme: Array, measure: str) -> Array:
    """Which samples differ as a class, a batch or a subtype does. Those `leaning` are at least halfway to `extreme`."""
    if extreme.sum() >= LEAST_COMPANY and extreme.mean() > MOST_OUTLIERS:
        return extreme
    excused = np.zeros(len(extreme), dtype=bool)
    for name, cells in data.sample_info.items():
        groups = partition(cells)
        sizes, leaners = np.bincount(groups), np.bincount(groups, leaning)
        least = 2 if name == "class" else LEAST_COMPANY
        excused |= ((leaners >= least) & (leaners > MOSTLY * sizes))[groups]
    if measure not in ("distance", "unshared") and profiles.can_compare:
        alive = np.flatnonzero(profiles.spread > 0)
        for rows, distances in _distances(profiles.standardized, np.intersect1d(np.flatnonzero(extreme), alive), alive):
            neighbours = alive[np.argsort(distances, axis=1)[:, : LEAST_COMPANY - 1]]
            excused[rows] |= leaning[neighbours].all(axis=1)
    return excused


def outlier_findings(data: Dataset, outliers: list[Outlier]) -> Iterator[Finding]:
    """One for each sample, with the gross ones first."""
    for sample in (sample for sample, reason in data.left_out.items() if reason == MOSTLY_MISSING):
        message = f"{sample} had most of its values missing, so preprocess has left it out, as {drop(sample)} would."
        yield Finding("outlier", [sample], message)
    by_sample: dict[str, list[Outlier]] = {}
    for outlier in sorted(outliers, key=lambda outlier: not outlier.gross):
        by_sample.setdefault(data.samples[outlier.row], []).append(outlier)
    for sample, own in by_sample.items():
        seen = "; and ".join(outlier.evidence for outlier in own[:MOST_EVIDENCE])
        yield Finding("outlier", [sample], f"{sample} has {seen}. If it failed, leave it out with {drop(sample)}.")


def gross_outliers(data: Dataset, profiles: Profiles) -> Iterator[Finding]:
    """At most one finding, about them all."""
    gross: dict[str, Outlier] = {}
    for outlier in find_outliers(data, profiles):
        if outlier.gross and profiles.missing[outlier.row] <= DROPPED_ANYWAY:
            gross.setdefault(data.samples[outlier.row], outlier)
    if samples := list(gross):
        described = [f"{shorten(sample)} is a gross outlier, with {gross[sample].evidence}." for sample in samples]
        more = [f"Others are {listing(samples[MOST_NAMED:])}."] if len(samples) > MOST_NAMED else []
        cure = f"{command('check')} shows more, and {drop(samples[0])} leaves a sample out."
        sentences = ["An outlier may distort the rule:", *described[:MOST_NAMED], *more, cure]
        yield Finding("outlier", samples, " ".join(sentences))
