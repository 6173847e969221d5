"""The step that turns rows of visits into rows of subjects. The growth rule adds it."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from ..core import names
from ..core.errors import RtldaError, count, listing
from ..core.saved import Saved, array, expect, texts
from ..core.spelling import command, flag
from ..data import covariates, gaps, missing, visits
from ..data.dataset import Dataset
from ..data.labels import class_codes
from ..data.visits import MEASUREMENT, Visits
from .base import FittedStep, Step
from .preprocess import Preprocessed
from .replay import Replay

# Classes differ in their share of imputed cells if it is by this much, and chance seldom gives as much.
UNEVEN_IMPUTING, SELDOM = 0.01, 0.001


@dataclass(frozen=True, eq=False)
class ArrangedVisits(FittedStep):
    """`subject` and `time` name the training table's columns. `only_gene` is its gene, if it had just one."""

    name = "visits"
    listed = False

    subject: str | None
    time: str | None
    times: tuple[float, ...]
    levels: covariates.Levels
    only_gene: str | None

    def __post_init__(self) -> None:
        object.__setattr__(self, "genes", [])  # it takes whatever genes there are

    @property
    def gene_shape(self) -> tuple[int, ...]:
        return (len(self.times),)

    @property
    def columns(self) -> list[str]:
        return [*self.levels, *filter(None, [self.subject, self.time])]

    def apply(self, data: Dataset) -> Visits:
        return self._arranged(data, self.subject, self.time)

    def transform(self, data: Dataset) -> Visits:
        return self.apply(data)

    def replay(self, data: Dataset, replay: Replay) -> Visits:
        known = list(data.sample_info)
        subject = replay.subject or names.find(self.subject or "", known)
        time = replay.time or names.find(self.time or "", known)
        found = self._arranged(data, subject, time)
        # One measurement has no name in a wide table, so a long one's need not match.
        if self.only_gene and len(found.genes) == 1 and MEASUREMENT in (*found.genes, self.only_gene):
            found = replace(found, genes=[self.only_gene])
        enough = gaps.came_enough(found.attended)
        if not enough.all():
            raise RtldaError(
                f"Subject {listing(np.array(found.samples)[~enough])} came to fewer than half of the model's visits "
                f"({self.describe()}). Remove the subject, or fit a model on the times that it has."
            )
        if not found.with_gaps:
            return found
        return found.noting(
            f"{count(len(found.with_gaps), 'subject')} missed a visit ({listing(found.with_gaps)}). "
            "Only the visits that took place are scored."
        )

    def _arranged(self, data: Dataset, subject: str | None, time: str | None) -> Visits:
        return replace(visits.arrange(data, subject, time, self.times), covariate_levels=self.levels)

    def describe(self) -> str:
        return "times " + ", ".join(f"{time:g}" for time in self.times)

    def saved(self) -> Saved:
        columns = {"subject": self.subject, "time": self.time}
        return {**columns, "times": self.times, "covariates": self.levels, "only_gene": self.only_gene}

    @classmethod
    def load(cls, saved: Saved) -> Self:
        times = tuple(array(saved["times"], -1).tolist())
        expect(len(set(times)) == len(times) > 1)
        texts([saved[name] or "" for name in ("subject", "time", "only_gene")])
        levels = {name: categories and texts(categories) for name, categories in saved["covariates"].items()}
        return cls(saved["subject"], saved["time"], times, levels, saved["only_gene"])


@dataclass(frozen=True)
class ArrangeVisits(Step):
    name = "visits"
    fitted = ArrangedVisits
    is_command = False

    subject: str | None = None
    time: str | None = None
    covariates: tuple[str, ...] = ()

    def learn(self, data: Dataset) -> FittedStep:
        return self.run(data).steps[-1]

    def run(self, data: Dataset) -> Visits:
        found = visits.arrange(data.lift(*self.covariates), self.subject, self.time)
        if missing.IMPUTED in data.gene_info:
            _refuse_uneven_imputing(found)
        levels = covariates.learn(found, list(self.covariates))
        only_gene = found.genes[0] if len(found.genes) == 1 else None
        step = ArrangedVisits(found.subject_column, found.time_column, found.times, levels, only_gene)
        return replace(found, covariate_levels=levels, steps=[*data.steps, step])


def _refuse_uneven_imputing(data: Visits) -> None:
    """Imputed cells enter an array's mean and spread, or its total count, and so move its measured cells too."""
    recipes = [step.recipe for step in data.steps if isinstance(step, Preprocessed) and step.imputed]
    if not any(recipe.standardize == "arrays" or recipe.counts for recipe in recipes):
        return
    from scipy.special import fdtrc

    codes, classes = class_codes(data), len(data.classes)
    for time, shares in zip(data.times, data.unseen.mean(axis=1).T):
        own, came = codes[shares < 1], shares[shares < 1]
        means = np.array([came[own == code].mean() for code in range(classes)])
        between, within = ((means[own] - came.mean()) ** 2).sum(), ((came - means[own]) ** 2).sum()
        freedom = len(came) - classes
        ratio = between * freedom / (classes - 1) / max(within, np.finfo(float).eps)
        if np.ptp(means) > UNEVEN_IMPUTING and fdtrc(classes - 1, freedom, ratio) < SELDOM:
            raise RtldaError(
                f"At time {time:g}, class {data.classes[means.argmax()]!r} has more empty cells than the others. "
                f"{command('preprocess')} scaled each array with their imputed values in it, which would pass for a "
                f"difference between the classes. Remove the genes that have those cells, or use "
                f"{flag('--standardize', 'none')} on values that are not counts."
            )
