"""What a rule is: its settings (`Rule`), what it is shown (`Samples`), and what it has learned (`FittedRule`)."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from ..core.saved import Saved
from ..core.settings import check_bounds, declared
from ..data.arrays import Array, indicator
from ..data.dataset import Dataset
from ..data.ranking import CentredMatrix, ClassSums
from ..steps.base import FittedStep
from ..steps.preprocess import complete

# A spread this small beside the distance between the classes is rounding noise, and this much takes its place.
NO_SPREAD, STAND_IN_SPREAD = 1e-14, 1e-6


@dataclass(frozen=True, eq=False)
class Samples:
    """Bare numbers: `values` is samples x genes (x times, for visits), best gene first, roughly centred.

    Only training samples have `codes` and `groups`, which number their classes and patients, and the `centre` that
    was taken off each gene. `covariates` is a `Dataset.design`.
    """

    values: Array
    codes: Array | None = None
    covariates: Array | None = None
    groups: Array | None = None
    centre: Array | None = None

    @property
    def labels(self) -> Array:
        assert self.codes is not None
        return self.codes

    @property
    def design(self) -> Array:
        return np.ones((len(self.values), 1)) if self.covariates is None else self.covariates

    def top(self, k: int) -> "Samples":
        return replace(self, values=self.values[:, :k], centre=None if self.centre is None else self.centre[:k])


class Shape(NamedTuple):
    """What a saved rule must fit: the model's sizes, and the steps before it."""

    classes: int
    genes: int
    steps: list[FittedStep]


class Curves(NamedTuple):
    """Class means that change over `times`. Both arrays are classes x terms x genes x (times, or powers of time)."""

    times: tuple[float, ...]
    terms: list[str]
    fitted: Array
    coefficients: Array


class LeftOut(NamedTuple):
    """What a closed form for leave-one-out gives."""

    scores: Array  # samples x classes; NaN for a fold that must be refitted
    chosen: Array  # for each gene, how many of the other folds used it
    gaps: Array  # for each fold, the distance between the scores of its two training means


class FittedRule(ABC):
    spreads_differ: ClassVar[bool] = False  # whether it expects one class's scores to vary more than another's

    @abstractmethod
    def scores(self, new: Samples) -> Array:
        """samples x classes: log densities, up to a constant for each sample."""

    @abstractmethod
    def saved(self) -> Saved:
        """All that the rule's `load` needs."""

    def narrowed(self) -> tuple[Array | None, Self]:
        """If it uses only some of the genes that it was shown: their positions, and the rule that takes just those."""
        return None, self

    def training_scores(self, train: Samples) -> Array:
        """The scores of its own training samples, less any excess that does not come from the class means."""
        return self.scores(train)

    def offsets(self, new: Samples, together: Array | None = None) -> Array | float:
        """What the rule's own cutoff adds to the scores. `together` is sets x samples, to sum them by."""
        return 0.0

    def facts(self, covariates: Array | None = None) -> dict[str, Any]:
        """What was learned that a report should show, for a subject with these covariates."""
        return {}

    def gene_weights(self) -> Array | None:
        """classes x genes, if the scores are linear in the genes."""
        return None

    def curves(self, centre: Array, most: int) -> Curves | None:
        """The class means of the first genes, if they change over time. `centre` was taken off the values."""
        return None


@dataclass(frozen=True)
class Rule(ABC):
    """Fields made by `settings.setting` become flags and keywords. Only `fit` and `load` must be written."""

    name: ClassVar[str]
    title: ClassVar[str]  # of a report
    citation: ClassVar[str]  # completes "We classified the samples with ..."
    score_scale: ClassVar[float] = 1.0  # from a difference of log densities to the score that its paper prints
    is_linear: ClassVar[bool] = False  # whether its fits have `gene_weights`
    # How far another laboratory moves its scores, beside what independent offsets of the genes would do. Genes
    # shift together, and weights that were fitted to one laboratory's correlations add those shifts up.
    drift: ClassVar[float] = 4.0
    is_given: ClassVar[bool] = False  # whether its genes and their weights come from the user, and must stay
    has_balanced_cutoff: ClassVar[bool] = False
    default_k: ClassVar[int | None] = None  # all genes, if neither the user nor `select` has named a number
    least_k: ClassVar[int] = 1
    most_k: ClassVar[int | None] = None
    k_grid: ClassVar[tuple[int, ...]] = (10, 20, 50, 100, 200, 500, 1000, 2000)  # for "auto"
    prefers_few_genes: ClassVar[bool] = False  # whether "auto" takes the smallest k that is not clearly worse

    def __post_init__(self) -> None:
        check_bounds(self)

    @abstractmethod
    def fit(self, train: Samples) -> FittedRule:
        """Every setting that has a grid has a value by now."""

    @abstractmethod
    def load(self, saved: Saved, shape: Shape) -> FittedRule:
        """Undo `FittedRule.saved`. Any exception is reported as a damaged file."""

    def arrange(self, data: Dataset, subject: str | None) -> Dataset:
        """The table in the rows that this rule classifies, with no missing cell."""
        return complete(data)

    def suited_to(self, data: Dataset) -> Self:
        """This rule, checked against the arranged table, and holding what it needs to know of it."""
        return self

    def restored(self, data: Dataset) -> Dataset:
        """The arranged table, with the same rows and genes, less any step that this rule must do without."""
        return data

    @property
    def given_genes(self) -> Array:
        """If it `is_given`: the positions of its genes in the table that it is suited to."""
        raise NotImplementedError

    @property
    def warnings(self) -> list[str]:
        """About the table that it is suited to."""
        return []

    def at(self, k: int) -> tuple[int, Self]:
        """How many of the best genes it is shown when it may use k, and the rule that is then fitted."""
        return k, self

    def with_cutoff(self, cutoff: str) -> Self:
        """This rule, set to give the `offsets` of a cutoff that it computes itself."""
        return self

    @property
    def epmc_formulas(self) -> tuple[str, ...]:
        """The formulas in `metrics.epmc` that describe it, for two classes."""
        return ()

    @property
    def open_settings(self) -> list[str]:
        """The settings that were left out, and that an inner cross-validation must choose."""
        return [name for name, setting in declared(self).items() if setting.grid and getattr(self, name) is None]

    def grid(self) -> list[Self]:
        """Every way to fill the open settings, in the order that wins ties. The last setting counts most."""
        names = self.open_settings[::-1]
        grids = [declared(self)[name].grid for name in names]
        return [replace(self, **dict(zip(names, values))) for values in product(*grids)]

    def can_fit(self, class_sizes: Array, columns: int) -> bool:
        """Whether tuning should try it on a training set of this size."""
        return True

    # Quicker routes, which must give what `fit` gives.

    @classmethod
    def fit_many(cls, train: Samples, new: Samples, trials: list[tuple[int, Self]]) -> Iterator["Fit"]:
        """For each k and rule: the rule fitted on the best k genes, and both sets in the form that it scores."""
        return ((rule.fit(train.top(k)), train.top(k), new.top(k)) for k, rule in trials)

    def on_all_genes(self, matrix: CentredMatrix, train: Array, codes: Array) -> Array | None:
        """The scores of all rows, from a linear rule fitted on every gene of the rows `train`. None without a route."""
        return None

    def leave_one_out(self, sums: ClassSums, k: int, rows: Array) -> LeftOut | None:
        """The scores of `rows`, each from a rule that was ranked and fitted without it. None without a closed form."""
        return None


Fit = tuple[FittedRule, Samples, Samples]


def class_residuals(values: Array, codes: Array) -> tuple[Array, Array, Array]:
    """Class sizes, class means (classes x genes), and residuals from them (samples x genes)."""
    members = indicator(codes, codes.max() + 1)
    sizes = members.sum(axis=1)
    means = members @ values / sizes[:, None]
    fitted = (means.T @ members).T
    return sizes, means, np.subtract(values, fitted, out=fitted)


def nonzero(spread: float, separation: float) -> float:
    """`spread`, unless genes are constant within classes: scores must stay finite even then."""
    if spread > NO_SPREAD * separation:
        return spread
    return STAND_IN_SPREAD * separation or 1.0
