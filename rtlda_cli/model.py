"""A fitted model: the steps, the rule and its calibration, replayed on new raw samples."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from . import guards, names
from .data.arrays import Array
from .data.dataset import Dataset, Step
from .errors import RtldaError, count, listing
from .evaluation import training
from .evaluation.folds import number
from .evaluation.problem import Problem
from .evaluation.summary import score_columns
from .method import Method
from .rules.growth import polynomials
from .rules.rda import Quadratic
from .steps import covariates, missing, preprocess, scale, visits
from .steps.ranking import indicator


@dataclass(eq=False)
class Prediction:
    """`columns` has sample, predicted, score, a p_<class> for each class, and class when that is known."""

    columns: dict[str, list]
    classes: list[str]
    warnings: list[str]
    notes: list[str]

    @property
    def scored(self) -> list[bool]:
        """For each sample with one of the model's classes as its label: whether the call is wrong."""
        pairs = zip(self.columns.get("class", []), self.columns["predicted"])
        return [label != call for label, call in pairs if label in self.classes]

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.columns)


@dataclass(frozen=True, eq=False)
class Model:
    classes: list[str]
    class_sizes: list[int]
    steps: list[Step]
    genes: list[str]  # the rule's, best first
    gene_info: dict[str, list[str]]
    fill: Array  # their training medians
    levels: list[list[float]]
    classifier: training.Classifier
    layout: visits.Layout | None
    covariates: covariates.Levels
    fingerprints: guards.Fingerprints
    warnings: list[str]  # about the training data
    notes: list[str] = field(default_factory=list)  # not saved

    @classmethod
    def fit(cls, problem: Problem, method: Method) -> "Model":
        data, study = problem.data, problem.study
        classifier = training.fit(study, method)
        values = data.values.T[study.columns(classifier.genes)].T
        return cls(
            data.classes,
            list(data.class_sizes.values()),
            data.preprocessing,
            [data.genes[j] for j in classifier.genes],
            data.describe_genes(classifier.genes),
            missing.medians(values),
            scale.level_range(values),
            classifier,
            problem.layout,
            problem.covariates,
            guards.Fingerprints.of(data, study.width),
            problem.warnings,
            data.notes + problem.notes,
        )

    def __repr__(self) -> str:
        return f"Model({self.classifier.method.rule}, {count(len(self.genes), 'gene')}, classes={self.classes})"

    @property
    def width(self) -> int:
        return len(self.layout.times) if self.layout else 1

    def curves(self, most: int | None = None) -> tuple[Array, Array]:
        """A growth model's fitted values at its times, and their coefficients in powers of time.

        Both are classes x covariate terms x genes x (times or powers).
        """
        rule, degree = self.classifier.rule, self.classifier.method.degree
        assert isinstance(rule, Quadratic) and self.layout and degree is not None
        means = rule.coefficients.copy()
        means[:, 0] += self.classifier.centre
        means = means.reshape(*means.shape[:2], -1, self.width)[:, :, :most]
        return means, polynomials(means, np.array(self.layout.times), degree)

    def predict(
        self,
        data: Dataset,
        together: str | None = None,
        impute_missing: bool = False,
        any_scale: bool = False,
        subject: str | None = None,
        time: str | None = None,
    ) -> Prediction:
        data = data.lift(together, subject, time, *self.covariates)
        if self.layout:
            data = data.lift(self.layout.subject, self.layout.time)
        warnings: list[str] = []
        for step in self._steps_left(data):
            values, absent = guards.align(data, step["genes"], impute_missing)
            data = _filled(replace(data, values=values, genes=step["genes"], gene_info={}), step["fill"], absent)
            if not any_scale:
                guards.check_scale(values, step["levels"], data.samples, step["recipe"]["counts"])
            preprocess.replay(step, values, data.samples)
            warnings += absent
        if self.layout:
            data = self._by_subject(data, subject, time)
        values, absent = guards.align(data, self.genes, impute_missing, self.width)
        notes = _filled(replace(data, values=values), self.fill, absent).notes
        watched = self.fingerprints.watched(data, self.width)
        if not self.steps and not any_scale:
            # Evenly spaced genes show the scale better than the rule's, which differ by class.
            seen, trained = (values, self.levels) if watched is None else (watched, self.fingerprints.levels)
            guards.check_scale(seen, trained, data.samples)
        warnings += absent + ([] if watched is None else self.fingerprints.repeats(watched, data.samples))

        labels = [names.find(label, self.classes) or label for label in data.labels]
        if unknown := sorted(set(labels) - {"", *self.classes}):
            warnings.append(f"The model has no class {listing(unknown)}, so those samples are not scored.")
        ids, sets = data.samples, None
        if together:
            ids, labels, sets = _sets(data, labels, together)
        design = covariates.design(data, self.covariates) if self.covariates else None
        raw, added = self.classifier.scores(values, design, sets)
        probabilities = self.classifier.probabilities(raw + added)
        scores = score_columns(self.classifier.method, self.classes, raw, added)
        columns = {
            "sample": ids,
            "predicted": [self.classes[code] for code in (raw + added).argmax(axis=1)],
            "score": scores["score"],
            **{f"p_{name}": column for name, column in zip(self.classes, probabilities.T.tolist())},
        }
        return Prediction(columns | ({"class": labels} if data.classes else {}), self.classes, warnings, notes)

    def _steps_left(self, data: Dataset) -> list[Step]:
        """The model's steps, less those that this very table has been through."""
        done = data.preprocessing
        if done == self.steps[: len(done)]:
            return self.steps[len(done) :]
        if any(step["changes_values"] for step in done):
            raise RtldaError(
                "These samples have been through preprocess on their own, with other genes or settings than the "
                "model's. Give predict the raw samples: the model repeats its own steps on them."
            )
        return self.steps

    def _by_subject(self, data: Dataset, subject: str | None, time: str | None) -> Dataset:
        assert self.layout
        known = list(data.sample_info)
        subject = subject or names.find(self.layout.subject or "", known)
        time = time or names.find(self.layout.time or "", known)
        data, _, notes = visits.arrange(data, visits.Layout(subject, time, self.layout.times))
        # One measurement has no name in a wide table, so a long one's need not match.
        if len(data.genes) == len(self.genes) == 1 and "measurement" in (*data.genes, *self.genes):
            data = replace(data, genes=self.genes)
        return data.noting(*notes)


def _filled(data: Dataset, fill: Any, absent: list[str]) -> Dataset:
    """Fill missing cells in place from the training samples, unless they are most of a sample."""
    empty = np.isnan(data.values).mean(axis=1) > 0.5
    if empty.any():
        raise RtldaError(
            f"Most of the model's genes have no value in sample {listing(np.array(data.samples)[empty])}. "
            "Remove it from the table."
        )
    filled = missing.fill_in(data.values, np.asarray(fill))
    note = f"Filled {count(filled, 'missing value')} from the training samples."
    return data.noting(note) if filled and not absent else data


def _sets(data: Dataset, labels: list[str], column: str) -> tuple[list[str], list[str], Array]:
    """The names and labels of sets known to share a class, and which rows are in each."""
    keys = [key or sample for key, sample in zip(data.annotation(column, "--together"), data.samples)]
    shared: dict[str, set[str]] = {}
    for key, label in zip(keys, labels):
        shared.setdefault(key, set()).update({label} - {""})
    if mixed := [key for key, found in shared.items() if len(found) > 1]:
        raise RtldaError(f"--together {column}: {listing(mixed)} has members labelled with different classes.")
    return (
        list(shared),
        [min(found, default="") for found in shared.values()],
        indicator(number(keys), len(shared)),
    )
