"""What a stage is: its settings (`Stage`), what it is shown (`Lesson`), and what it has learned (`FittedStage`)."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import ClassVar, Self

import numpy as np

from ..core import names
from ..core.saved import Saved
from ..core.settings import check_bounds
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..metrics.logistic import softmax
from ..steps.replay import Replay


@dataclass(frozen=True, eq=False)
class Cases:
    """Some `rows` of a table, with all that a stage may know of them. That is never their class.

    `values` (rows x the rule's genes) are there for samples from outside the training table. `together` (sets x rows)
    says which of them are known to share a class, and then there is one score for each set.
    """

    info: dict[str, list[str]]
    rows: Array
    values: Array | None = None
    together: Array | None = None

    @classmethod
    def of(cls, data: Dataset, rows: Array | None = None) -> Self:
        info = {name: cells for name, cells in data.sample_info.items() if name != "class"}
        return cls(info, np.arange(len(data.samples)) if rows is None else rows)

    def cells(self, column: str) -> list[str]:
        cells = self.info[names.find(column, list(self.info)) or column]
        return [cells[row] for row in self.rows]

    def summed(self, each: Array) -> Array:
        """From rows x classes to what is scored. Independent evidence adds up."""
        return each if self.together is None else self.together @ each

    def shares_of(self, offsets: Array) -> Array:
        """A cutoff's `offsets` for what is scored. A subject who missed visits gets the share that was seen."""
        if self.values is None:
            return offsets
        seen = 1 - np.isnan(self.values).mean(axis=(1, 2)) if self.values.ndim > 2 else np.ones(len(self.values))
        return self.summed(np.outer(seen, offsets))


@dataclass(frozen=True, eq=False)
class Scores:
    """`ratios` (rows x classes) are log-likelihood ratios, up to a constant in each row.

    `added` is the part of them that a cutoff or the priors gave. Reports print both times `unit`, so that a rule's
    score is the one in its paper. After a move to another laboratory, `gaps` is how many standard deviations apart
    the classes are expected there.
    """

    ratios: Array
    added: Array
    unit: float = 1.0
    gaps: Array | float | None = None

    @classmethod
    def of(cls, ratios: Array, unit: float = 1.0) -> Self:
        return cls(ratios, np.zeros_like(ratios), unit)

    def plus(self, offsets: Array | float) -> Self:
        return replace(self, ratios=self.ratios + offsets, added=self.added + offsets)

    @property
    def probabilities(self) -> Array:
        return softmax(self.ratios)

    @property
    def printed(self) -> Array:
        return self.ratios * self.unit


@dataclass(frozen=True, eq=False)
class Labelled:
    """Training samples: `codes` and `groups` number their classes and patients."""

    cases: Cases
    codes: Array
    groups: Array

    def take(self, kept: Array) -> Self:
        cases = replace(self.cases, rows=self.cases.rows[kept])
        return replace(self, cases=cases, codes=self.codes[kept], groups=self.groups[kept])


@dataclass(frozen=True, eq=False)
class Lesson:
    """A training set, and the scores that some of its samples got while they were `held` out of it.

    Those `scores` have been through the earlier stages. The last two fields are for the calibration: a rule from
    fewer samples scores on another scale, and `stretch` brings each score to that of the final rule. `lean` is what
    the corrected cutoff adds to that rule's scores.
    """

    train: Labelled
    held: Labelled
    scores: Scores
    stretch: Array
    lean: Array

    @property
    def holds_every_class(self) -> bool:
        """False if the training set was too small to hold out some of each, or no stage asked for that."""
        return bool(np.bincount(self.held.codes, minlength=len(self.lean)).all())


class FittedStage(ABC):
    """A frozen dataclass, whose fields are what a model saves. They must hold nothing of any one sample."""

    name: ClassVar[str]

    @abstractmethod
    def apply(self, scores: Scores, cases: Cases) -> Scores:
        """Each row on its own."""

    @abstractmethod
    def describe(self) -> str:
        """What it does, for a report."""

    @classmethod
    @abstractmethod
    def load(cls, saved: Saved, classes: int, genes: int) -> Self:
        """Any exception from here is reported as a damaged file."""

    def saved(self) -> Saved:
        return {one.name: getattr(self, one.name) for one in fields(self)}  # type: ignore[arg-type]

    @property
    def columns(self) -> list[str]:
        """The sample annotations that it reads."""
        return []

    def check(self, data: Dataset, replay: Replay) -> None:
        """Refuse new samples that it would misread, or warn of them."""
        return None

    def gene_weights(self, weights: Array) -> Array | None:
        """The weights (classes x genes) of its scores, given those before it. None if it is not linear in the genes."""
        return None


@dataclass(frozen=True)
class Stage(ABC):
    """Fields made by `settings.setting` become flags and keywords, and giving one of them adds the stage."""

    name: ClassVar[str]
    fitted: ClassVar[type[FittedStage]]

    def __post_init__(self) -> None:
        check_bounds(self)

    @property
    def needs_held_out(self) -> bool:
        """Whether each training set must be split again for it."""
        return True

    def for_detecting(self, positive: int) -> Self:
        """This stage, told which class is the disease."""
        return self

    @abstractmethod
    def learn(self, lesson: Lesson) -> FittedStage: ...

    def passed_on(self, fitted: FittedStage, lesson: Lesson) -> Scores:
        """The held-out scores that later stages learn from."""
        return fitted.apply(lesson.scores, lesson.held.cases)


Chain = tuple[FittedStage, ...]


def learn(stages: Sequence[Stage], lesson: Lesson) -> Chain:
    """Each stage learns from what those before it made of the held-out scores."""
    chain = []
    for place, stage in enumerate(stages, 1):
        chain.append(stage.learn(lesson))
        if len(lesson.held.codes) and any(later.needs_held_out for later in stages[place:]):
            lesson = replace(lesson, scores=stage.passed_on(chain[-1], lesson))
    return tuple(chain)


def run(chain: Chain, scores: Scores, cases: Cases) -> Scores:
    for stage in chain:
        scores = stage.apply(scores, cases)
    return scores
