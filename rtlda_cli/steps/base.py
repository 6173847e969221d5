"""What a step is: its settings (`Step`), and what it has learned (`FittedStep`)."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import ClassVar, Self

from ..core.saved import Saved
from ..core.settings import check_bounds
from ..data.arrays import positions
from ..data.dataset import Dataset
from ..data.kinds import Kind
from ..data.labels import require_labels
from .replay import Replay


class FittedStep(ABC):
    name: ClassVar[str]  # its `Step`'s
    listed: ClassVar[bool] = True  # whether reports list it among the steps
    is_for_training_only: ClassVar[bool] = False  # a model leaves it out; it must not change the genes

    genes: list[str]  # the ones that it needs

    @abstractmethod
    def apply(self, data: Dataset) -> Dataset:
        """Transform each sample on its own. The result may have other genes.

        `data` has exactly `genes`, in that order, in a copy of the values that may be changed in place.
        """

    @abstractmethod
    def describe(self) -> str:
        """What it did, for a report."""

    @abstractmethod
    def saved(self) -> Saved:
        """All that `load` needs. It must hold nothing of any one sample."""

    @classmethod
    @abstractmethod
    def load(cls, saved: Saved) -> Self:
        """Any exception from here is reported as a damaged file."""

    @property
    def changes_values(self) -> bool:
        """False for a step that only drops genes or fills gaps, after which samples still count as raw."""
        return True

    @property
    def kind(self) -> Kind | None:
        """What the values that it learned on measured, if it looked."""
        return None

    @property
    def needs_all_genes(self) -> bool:
        """Whether it scales each sample by many of its genes."""
        return False

    def narrowed(self, wanted: list[str]) -> Self:
        """The step for new samples of which only the `wanted` genes of its result are needed."""
        return self

    def by_hand(self) -> list[str]:
        """What someone must do to repeat it on one sample."""
        return [f"Apply the step {self.name}: {self.describe()}."] if self.changes_values else []

    @property
    def columns(self) -> list[str]:
        """The sample annotations that it reads."""
        return []

    @property
    def gene_shape(self) -> tuple[int, ...]:
        """The shape of one gene's values in one row of its result, if that is more than a number."""
        return ()

    def transform(self, data: Dataset) -> Dataset:
        """`apply` to a table that has all of `genes`, and perhaps others."""
        return self.apply(data.take_genes(positions(self.genes, data.genes)))

    def replay(self, data: Dataset, replay: Replay) -> Dataset:
        """`apply` to new samples, which may lack genes."""
        return self.apply(replay.aligned(data, self.genes))


def kind_before(steps: list[FittedStep]) -> Kind | None:
    """What the values measured before these steps, of a table or of a model. None if no step looked."""
    for step in steps:
        if step.kind or step.changes_values:
            return step.kind or "unknown"
    return None


def narrowed(steps: list[FittedStep], wanted: list[str]) -> list[FittedStep]:
    """The steps, each asking only for the genes that it needs to give the `wanted` ones in the end."""
    found: list[FittedStep] = []
    for step in reversed(steps):
        found.insert(0, step.narrowed(wanted))
        wanted = found[0].genes or wanted
    return found


@dataclass(frozen=True)
class Step(ABC):
    """The fields are its settings. The first line of the docstring is the help of its command."""

    name: ClassVar[str]
    fitted: ClassVar[type[FittedStep]]
    uses_labels: ClassVar[bool] = False
    is_command: ClassVar[bool] = True  # False for a step that only a rule adds

    def __post_init__(self) -> None:
        check_bounds(self)

    @abstractmethod
    def learn(self, data: Dataset) -> FittedStep:
        """`data` holds training samples only. For a step that uses labels, it has no missing cell."""

    def run(self, data: Dataset) -> Dataset:
        """The table after this step.

        From the first step that uses labels, steps are only noted, so that every fold can learn them for itself.
        """
        if self.uses_labels:
            require_labels(data)
        if self.uses_labels or data.deferred:
            return replace(data, deferred=[*data.deferred, self], selection=None)
        fitted = self.learn(data)
        return replace(fitted.transform(data), steps=[*data.steps, fitted])
