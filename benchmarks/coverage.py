"""How often the 95% intervals cover the truth, for benchmarks/README.md.

coverage.py [DRAWS] simulates so many studies in each main setting, and fewer in the others.
"""

import math
import sys
from collections.abc import Iterator
from itertools import chain, product
from typing import NamedTuple

import numpy as np
import pandas as pd
from joblib import Parallel, delayed
from studies import JOBS, show

import rtlda_cli as rtlda
from rtlda_cli.metrics.held_out import HeldOut
from rtlda_cli.metrics.measures import Measures

GENES, MARKED, FACTORS, NEW_SAMPLES = 1000, 50, 5, 4000
ARRAYS_EACH, ARRAY_NOISE = 3, 0.5  # for the kind "groups"
DRAWS = 24
REAL_ERROR = 0.02
SEED = 2  # the intervals' constants were mostly chosen with seed 1
MEASURES = ["error", "balanced_error", "sensitivity", "specificity", "auc"]
# Each kind of run, and its share of the draws.
MAIN = {"default": 1, "leave-one-out": 1 / 4, "5-fold": 1 / 2}
OTHERS = {"groups": 1 / 4, "priors": 1 / 4, "blend": 1 / 8, "RDA": 1 / 8}


class Setting(NamedTuple):
    kind: str
    classes: int
    N: int
    effect: float
    equal: bool
    correlated: bool

    @property
    def codes(self) -> np.ndarray:
        unequal = [0.75, 0.25] if self.classes == 2 else [0.4, 0.25, 0.2, 0.15]
        shares = np.full(self.classes, 1 / self.classes) if self.equal else np.array(unequal)
        return np.repeat(np.arange(self.classes), np.round(shares * self.N).astype(int))

    @property
    def options(self) -> dict:
        favouring_the_last = [*np.ones(self.classes - 1), 4.0]
        of_kind = {
            "leave-one-out": {"loo": True},
            "5-fold": {"cv": min(5, int(np.bincount(self.codes).min()))},
            "priors": {"priors": {str(code): prior for code, prior in enumerate(favouring_the_last)}},
            "blend": {"rule": "blend", "k": None},
            "RDA": {"rule": "rda", "lam": 0.5, "nu": 0.5},
        }
        return {"k": 50} | of_kind.get(self.kind, {})


def settings() -> list[Setting]:
    both = [True, False]
    main = product(MAIN, [2, 4], [20, 40, 100], [0, 0.35, 0.6, 1.0], both, both)
    others = product(OTHERS, [2, 4], [20, 40], [0, 0.35, 0.6], both, [True])
    return [Setting(*values) for values in (*main, *others)]


def studies(setting: Setting, draws: int, seed: int) -> Iterator[tuple["rtlda.Evaluation", Measures]]:
    """Each study's evaluation, and the truth: the measures of its fitted rule on many new samples."""
    kind, classes, N, effect, equal, correlated = setting
    rng = np.random.default_rng([seed, classes, N, int(100 * effect), equal, correlated])
    means = np.hstack([rng.normal(0, effect, (classes, MARKED)), np.zeros((classes, GENES - MARKED))])
    loadings = rng.normal(0, 0.4 if correlated else 0, (FACTORS, GENES))

    def draw(codes: np.ndarray, arrays: int) -> np.ndarray:
        values = means[codes] + rng.normal(size=(len(codes), GENES)) + rng.normal(size=(len(codes), FACTORS)) @ loadings
        if kind != "groups":
            return values
        return values.repeat(arrays, axis=0) + rng.normal(0, ARRAY_NOISE, (len(codes) * arrays, GENES))

    y, arrays = setting.codes, ARRAYS_EACH if kind == "groups" else 1
    truth = np.tile(y, NEW_SAMPLES // N)
    new = np.asfortranarray(draw(truth, 1))
    for _ in range(draws):
        patient = np.arange(len(y)).repeat(arrays)
        evaluation = rtlda.evaluate(draw(y, arrays), y[patient], group=patient, **setting.options)
        final = evaluation.results[0].final
        scores = final.scores(new[:, final.genes]).ratios
        cohort = HeldOut(scores[None], truth, np.arange(len(truth)), np.zeros((1, len(truth)), dtype=int))
        yield evaluation, Measures(cohort, cohort, evaluation.positive)


def outcome(found: Measures, epmc: np.ndarray, truth: Measures) -> dict:
    """One study: which intervals cover, and how many classes with a real error got an EPMC of 0.000."""
    covered = {name: low <= getattr(truth, name) <= high for name, (low, high) in found.intervals.items()}
    real = truth.class_errors > REAL_ERROR
    zeros = real & (epmc.round(3) == 0)
    return covered | {"width": np.ptp(found.intervals["error"]), "real": real.sum(), "zeros": zeros.sum()}


def run(setting: Setting, draws: int) -> list[dict]:
    rows = []
    for evaluation, truth in studies(setting, math.ceil(draws * (MAIN | OTHERS)[setting.kind]), SEED):
        (result,) = evaluation.results
        rows.append(setting._asdict() | outcome(result.measures, result.epmc, truth))
    return rows


def summary(table: pd.DataFrame) -> pd.DataFrame:
    """Mean and worst coverage in percent. The worst is over N and signal, as single settings have too few studies."""
    rows = []
    for (kind, classes), own in table.groupby(["kind", "classes"], sort=False):
        cells = 100 * own.groupby(["N", "effect"])[MEASURES].mean()
        row = {"kind": kind, "classes": classes, "studies": len(own), "width": f"{own.width.mean():.3f}"}
        row |= {name: f"{cells[name].mean():.1f} / {cells[name].min():.0f}" for name in MEASURES}
        rows.append(row | {"EPMC of 0.000": f"{own.zeros.sum() / own.real.sum():.1%}"})
    return pd.DataFrame(rows)


if __name__ == "__main__":
    draws = int(sys.argv[1]) if sys.argv[1:] else DRAWS
    runs = Parallel(JOBS)(delayed(run)(setting, draws) for setting in settings())
    show(summary(pd.DataFrame(chain.from_iterable(runs))).set_index("kind"))
