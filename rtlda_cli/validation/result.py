"""One row of an evaluation: a pipeline's held-out scores, its fit on all samples, and what follows from them."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..core.settings import public_name
from ..data.arrays import Array
from ..data.folds import is_leave_one_out
from ..metrics import clinic, epmc, errors
from ..metrics.calibration import calibration as recalibration
from ..metrics.cohort import as_cohort, cohort_measures
from ..metrics.held_out import HeldOut
from ..metrics.interval import Interval
from ..metrics.logistic import softmax
from ..metrics.measures import Measures
from ..prediction.model import weight_columns
from ..stages import calibration
from ..stages.clinical import Combination
from ..stages.cutoffs import PRIORS
from ..steps.fold_changes import ClassMeans
from ..steps.log_scale import Scale
from ..training.batches import batches_of
from ..training.classifier import Classifier
from ..training.pipeline import Pipeline
from ..training.study import Study
from .cross_validation import CrossValidated
from .learning_curve import LearningCurve
from .stability import TOP_GENES, times_on_top, top_size

BRIER_PARTS = 5


def records(columns: dict[str, list]) -> list[dict[str, Any]]:
    return [dict(zip(columns, row)) for row in zip(*columns.values())]


@dataclass(eq=False)
class Result:
    study: Study  # after the pipeline's steps, as learned on all samples
    pipeline: Pipeline
    folds: CrossValidated
    held: HeldOut
    ranked: HeldOut  # from folds in which the classes meet, for the AUC and the ROC curve
    final: Classifier
    epmc_method: str
    p_value: float | None
    positive: int = 0  # the class that sensitivity refers to
    prevalence: float | None = None  # of that class, for predictive values
    by: str | None = None  # the annotation whose subgroups are measured
    curve: LearningCurve | None = None
    uses: str | None = None  # beside clinical variables: "clinical", "genes" or "both"
    without_batch: dict[str, float] | None = None  # the errors, if a batch that was found had been ignored
    before_steps: Study | None = None  # the study that the folds started from, if the pipeline has steps

    @property
    def k(self) -> int | str:
        return self.pipeline.k or "auto"

    @property
    def rule(self) -> str:
        return self.pipeline.rule.name

    @cached_property
    def measures(self) -> Measures:
        return Measures(self.held, self.ranked, self.positive, self.pipeline.is_steady)

    @property
    def error(self) -> float:
        return self.measures.error

    @property
    def balanced_error(self) -> float:
        return self.measures.balanced_error

    @property
    def sensitivity(self) -> float:
        return self.measures.sensitivity

    @property
    def specificity(self) -> float:
        return self.measures.specificity

    @property
    def better_than_chance(self) -> bool:
        return self.measures.better_than_chance

    @cached_property
    def _measured(self) -> dict[str, Any]:
        return clinic.at_prevalence(self.measures.to_dict(self.study.data.classes), self.prevalence)

    @property
    def intervals(self) -> dict[str, list[float]]:
        return dict(self._measured["intervals"])

    @property
    def ppv(self) -> float | None:
        return self._measured.get("ppv")

    @property
    def npv(self) -> float | None:
        return self._measured.get("npv")

    @cached_property
    def subgroups(self) -> dict[str, dict[str, Any]]:
        return {
            name: clinic.at_prevalence(clinic.of_subgroup(self.held, self.ranked, rows, self.positive), self.prevalence)
            for name, rows in clinic.subgroups_of(self.study.data, self.by).items()
        }

    @property
    def confusion(self) -> list[list[float]]:
        return list(self._measured["confusion"])

    @property
    def by_class(self) -> dict[str, dict[str, float]]:
        classes = self._measured["by_class"].items()
        return {name: own | {"epmc": estimate} for (name, own), estimate in zip(classes, self.epmc.tolist())}

    @property
    def misclassified(self) -> list[str]:
        return [self.study.data.samples[i] for i in self.measures.misclassified]

    @property
    def learning_curve(self) -> list[dict[str, Any]] | None:
        return self.curve.points() if self.curve else None

    @property
    def still_falling(self) -> bool | None:
        return self.curve.is_falling if self.curve else None

    @property
    def class_errors(self) -> Array:
        return self.measures.class_errors

    @property
    def interval(self) -> Interval:
        return self.measures.intervals["error"]

    @property
    def auc(self) -> float | None:
        return self.measures.auc

    @cached_property
    def probabilities(self) -> Array:
        """(repeats x samples) x classes. Where the folds learned no temperature, other samples' scores give one."""
        temperature = self.folds.unit.ravel().copy()
        scores, codes = self.held.pooled_scores, self.held.pooled_codes
        if self.pipeline.calibrate and not (self.pipeline.batch or self.pipeline.needs_held_out):
            parts = np.tile(self.held.groups % BRIER_PARTS, self.held.repeats)
            for part in set(parts.tolist()):
                others = parts != part
                temperature[~others] = calibration.temperature(scores[others], codes[others])
        return softmax(scores / temperature[:, None])

    @cached_property
    def uncalled(self) -> Array:
        """For each repeat and sample in turn."""
        return self.final.decision.is_doubtful(self.probabilities)

    @property
    def no_call(self) -> float:
        return float(self.uncalled.mean())

    @property
    def error_of_calls(self) -> float | None:
        return errors.without_calls(self.uncalled, self.held.calls.ravel() != self.held.pooled_codes)["error_of_calls"]

    @cached_property
    def brier(self) -> float:
        return errors.brier(self.held.pooled_codes, self.probabilities)

    @cached_property
    def calibration(self) -> dict[str, float | None]:
        return recalibration(self.held.pooled_codes, self.probabilities, self.positive)

    @cached_property
    def by_batch(self) -> dict[str, dict[str, Any]]:
        """The measures of each held-out batch."""
        if not self.pipeline.batch:
            return {}
        data, held, found = self.study.data, self.held, {}
        for fold, name in enumerate(batches_of(data, self.pipeline.batch)[0]):
            rows = held.folds[0] == fold
            own = as_cohort(held.scores[0, rows], held.codes[rows], held.groups[rows])
            measures = cohort_measures(own, self.probabilities[rows], data.classes, self.positive)
            found[name] = {"samples": int(rows.sum()), **clinic.at_prevalence(measures, self.prevalence)}
        return found

    @cached_property
    def epmc(self) -> Array:
        if self.epmc_method == "smoothed":
            # The papers' procedure is there to be compared with published figures, so it keeps the plain kernel.
            as_in_the_papers = is_leave_one_out(self.held.folds) and self.pipeline.cutoff == PRIORS
            patients = None if as_in_the_papers else self.held.class_patients
            return epmc.smoothed(self.held.pooled_scores, self.held.pooled_codes, patients)
        train = self.study.samples(self.study.rows, self.final.genes)
        return epmc.by_formula(self.epmc_method, train.values, train.labels, self.ridge)

    @property
    def uses_all_genes(self) -> bool:
        return len(self.final.genes) == self.study.genes

    @property
    def epmc_optimistic(self) -> bool:
        """Whether the EPMC is from a formula that takes the genes as fixed, though the labels chose them."""
        selected = not self.uses_all_genes or bool(self.pipeline.steps)
        return self.epmc_method != "smoothed" and selected

    @cached_property
    def facts(self) -> dict[str, Any]:
        """What the rule learned on all samples, for a subject with the mean covariates."""
        if self.combination:
            return {
                "combination": self.combination.described(self.study.data.classes, self.final.calibration.temperature)
            }
        design = self.study.design
        return self.final.rule.facts(None if design is None else design.mean(axis=0))

    @property
    def combination(self) -> Combination | None:
        return self.final.stage(Combination)

    @property
    def ridge(self) -> float | None:
        return self.facts.get("ridge")

    @property
    def balance(self) -> dict[str, float] | None:
        return self.facts.get("balance")

    @property
    def tuning(self) -> dict[str, dict[str, Any]]:
        """For each tuned setting: its value on all samples, and how many folds chose each value."""
        rule, tuned = self.pipeline.rule, [self.final.pipeline, *self.folds.tuned]
        values: dict[str, list] = {} if self.pipeline.k else {"k": [one.k for one in tuned]}
        for keyword in rule.open_settings:
            values[public_name(rule, keyword)] = [getattr(one.rule, keyword) for one in tuned]
        return {
            name: {"final": final, "folds": {f"{value:.12g}": n for value, n in Counter(in_folds).most_common()}}
            for name, (final, *in_folds) in values.items()
        }

    def genes(self, most: int | None = None) -> dict[str, list]:
        """Columns for the final model's genes, best first, and then others that some fold chose."""
        data, final, chosen = self.study.data, self.final.genes, self.times_chosen
        others = np.setdiff1d(np.flatnonzero(chosen), final, assume_unique=True)
        genes = np.concatenate([final, others[np.argsort(-chosen[others], kind="stable")]])[:most]
        in_model = np.arange(len(genes)) < len(final)
        columns: dict[str, list] = {
            "gene": [data.genes[j] for j in genes],
            "bw": self.study.ratios[genes].tolist(),
            "stability": (chosen[genes] / len(self.folds.tuned)).tolist(),
            "in_model": in_model.tolist(),
        }
        for name, weights in weight_columns(self.final, data.classes).items():
            columns[name] = weights[:most] + [None for _ in genes[~in_model]]
        changes = ClassMeans.of(data, genes, self.study.learned).columns(data.classes)
        return columns | data.describe_genes(genes) | changes

    @cached_property
    def gene_scale(self) -> Scale:
        """The scale of the class means in its gene tables."""
        return ClassMeans.of(self.study.data, self.final.genes[:1], self.study.learned).scale

    @cached_property
    def times_chosen(self) -> Array:
        """For each gene, the number of folds that count toward its stability."""
        if not self.uses_all_genes:
            return self.folds.chosen
        return times_on_top(self.before_steps or self.study, self.pipeline.steps, self.held.folds, self.folds.gene_ids)

    @property
    def stability_top(self) -> int | None:
        """The size of the top list that stability refers to, when the rule uses every gene."""
        return top_size(self.study.genes) if self.uses_all_genes else None

    @cached_property
    def top_genes(self) -> list[dict[str, Any]]:
        return records(self.genes(min(TOP_GENES, len(self.final.genes))))

    def to_dict(self) -> dict[str, Any]:
        """Its entry in the JSON's results. Each key is also an attribute."""
        names = [
            *("k", "rule"),
            *(["uses"] if self.uses else []),
            *("error", "balanced_error", "sensitivity", "specificity", "auc", "intervals", "better_than_chance"),
            *("no_call", "error_of_calls", "by_class", "confusion", "interval", "brier", "calibration", "p_value"),
            *("epmc_method", "epmc_optimistic", "misclassified", "ridge", "tuning", "balance"),
            *(["learning_curve", "still_falling"] if self.curve else []),
            *(["ppv", "npv"] if self.prevalence else []),
            *(["subgroups"] if self.by else []),
            *(["without_batch"] if self.without_batch else []),
            *(["by_batch"] if self.pipeline.batch else []),
            *("stability_top", "gene_scale", "top_genes"),
        ]
        return {name: getattr(self, name) for name in names} | self.facts | {"interval": list(self.interval)}

    def __getattr__(self, name: str) -> Any:
        """Whatever else its rule learned."""
        if name.startswith("_") or hasattr(type(self), name) or name not in self.facts:
            raise AttributeError(f"A result has no {name!r}. The keys of to_dict() are its measures.")
        return self.facts[name]


class ClinicalAlone(Result):
    """Its pipeline has a rule, whose scores get no weight."""

    @property
    def k(self) -> int:
        return 0

    @property
    def rule(self) -> str:
        return "logistic"

    @property
    def tuning(self) -> dict[str, dict[str, Any]]:
        return {}

    @property
    def uses_all_genes(self) -> bool:
        return False

    def genes(self, most: int | None = None) -> dict[str, list]:
        return {"gene": []}
