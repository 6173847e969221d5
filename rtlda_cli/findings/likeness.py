"""How alike two samples are, beyond what their class and treatment explain."""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array, flat, spaced
from ..data.dataset import Dataset
from ..data.kinds import UNLOGGED, kind_of
from ..steps import scale
from .partitions import levels
from .profiles import NO_SPREAD

GENES = 512  # the most variable of those looked at
LOOKED_AT, CELLS = 2048, 1 << 20  # fewer genes are looked at when there are many samples
REFERENCE_SAMPLES = 256  # their pairs show how alike unrelated samples are
MOST_FACTORS = 3  # besides the class; each one splits the pairs into more kinds
LEAST_F = 2.0  # a factor that does nothing has F = 1
DAMPING = 0.4  # 0.5 is whitening, which would take the patients out too


@dataclass(frozen=True, eq=False)
class Likeness:
    """`profiles` is samples x genes, with rows of length 1. `factors` is factors x samples, and numbers the levels.

    The reference pairs are the rows `first` and `second`, in order of falling correlation.
    """

    profiles: Array
    factors: Array
    first: Array
    second: Array
    correlations: Array

    @classmethod
    def of(cls, values: Array, kept: list[Array]) -> "Likeness":
        """`values` are the `variable_genes`, and `kept` the factors to allow for."""
        design = np.hstack([levels(factor) for factor in kept])
        residuals = values - design @ (np.linalg.pinv(design) @ values)
        rows = np.sort(np.random.default_rng(0).permutation(len(values))[:REFERENCE_SAMPLES])
        profiles = _unit_rows(_damped(_unit_rows(_unit_rows(residuals.T).T), rows))
        i, j = np.triu_indices(len(rows), 1)
        correlations = (profiles[rows] @ profiles[rows].T)[i, j]
        order = np.argsort(-correlations)
        return cls(profiles, np.array(kept), rows[i[order]], rows[j[order]], correlations[order])

    def ranks(self, first: Array, second: Array, related: list[Array]) -> Array:
        """For each pair of rows, the share of unrelated pairs of its kind that are more alike: uniform, by chance.

        Pairs are of one kind when they share the same levels of the factors. They are unrelated when they are
        apart in every partition of `related`. A pair that has none to be compared with is left out.
        """
        unrelated = np.logical_and.reduce([groups[self.first] != groups[self.second] for groups in related])
        reference, reference_kinds = self.correlations[unrelated], self._kinds(self.first, self.second)[unrelated]
        own = np.einsum("ij,ij->i", self.profiles[first], self.profiles[second])
        kinds = self._kinds(first, second)
        ranks = np.full(len(own), np.nan)
        for kind in set(kinds.tolist()):
            others, mine = -reference[reference_kinds == kind], -own[kinds == kind]
            if len(others):
                above = np.searchsorted(others, mine - NO_SPREAD)
                tied = np.searchsorted(others, mine + NO_SPREAD) - above
                ranks[kinds == kind] = (above + (tied + 1) / 2) / (len(others) + 1)
        return ranks[~np.isnan(ranks)]

    def _kinds(self, first: Array, second: Array) -> Array:
        kinds = np.zeros(len(first), dtype=int)
        for factor in self.factors:
            shared = np.where(factor[first] == factor[second], factor[first] + 1, 0)
            kinds = kinds * (factor.max() + 2) + shared
        return kinds


def variable_genes(data: Dataset, with_level: bool = False) -> Array:
    """samples x genes, on a log scale, with each gene centred and of length 1. A missing cell is the gene's mean.

    Each sample's depth or brightness is taken out, unless it is wanted `with_level`.
    """
    values = flat(data.values)
    some = values[:, spaced(values.shape[1], min(LOOKED_AT, max(GENES, CELLS // len(values))))]
    known = ~np.isnan(some)
    if not known.all():
        some = np.where(known, some, np.nansum(some, axis=0) / np.maximum(known.sum(axis=0), 1))
    if some.shape[1] >= scale.FEW_GENES:
        if kind_of(some[spaced(len(some), scale.FEW_GENES)]) in UNLOGGED:
            some = np.log1p(np.maximum(some, 0))
        if not with_level:
            some = some - some.mean(axis=1, keepdims=True)
    some = some[:, np.argsort(-some.var(axis=0), kind="stable")[:GENES]]
    return _unit_rows((some - some.mean(axis=0)).T).T


def _unit_rows(values: Array) -> Array:
    lengths = np.linalg.norm(values, axis=1, keepdims=True)
    return values / np.where(lengths > NO_SPREAD * lengths.max(), lengths, np.inf)


def _damped(profiles: Array, rows: Array) -> Array:
    """Shrink the main components of `rows`. A few of them, such as a tumour's purity, would drown the patient."""
    variances, vectors = np.linalg.eigh(profiles[rows] @ profiles[rows].T)
    large = variances > max(variances.mean(), NO_SPREAD)
    axes = profiles[rows].T @ vectors[:, large] / np.sqrt(variances[large])
    kept = (variances.mean() / variances[large]) ** DAMPING
    return profiles - (profiles @ axes * (1 - kept)) @ axes.T


def strong_factors(values: Array, factors: list[Array], groups: Array) -> tuple[int, ...]:
    """The positions of the factors that move expression most, if `groups` are the patients."""
    strength = [_strength(values, factor, groups) for factor in factors]
    return tuple(i for i in np.argsort(strength)[::-1][:MOST_FACTORS].tolist() if strength[i] >= LEAST_F)


def _strength(values: Array, factor: Array, groups: Array) -> float:
    """What describes a patient, such as sex, is judged on one sample of each. Repeats would make it look strong."""
    first = np.unique(groups, return_index=True)[1]
    if not np.array_equal(factor, factor[first][groups]):
        return _f_ratio(values, factor)
    return _f_ratio(values[first] - values[first].mean(axis=0), factor[first])


def _f_ratio(values: Array, factor: Array) -> float:
    """The one-way F of centred genes, pooled over the genes."""
    sizes = np.bincount(factor)
    between = np.sum((levels(factor).T @ values) ** 2 / sizes[:, None])
    within = max(np.einsum("ij,ij->", values, values) - between, NO_SPREAD)
    return float(between / (len(sizes) - 1) / within * (len(values) - len(sizes)))
