"""The corrected cutoff for many small folds, as in leave-one-out, without an inner split for each.

The samples are cut into parts without looking at their labels. Each part's folds use the correction that the other
parts give, with each of those held out in turn. One fit without two parts serves both.
"""

from itertools import combinations

import numpy as np

from ..core.parallel import Workers
from ..data.arrays import Array
from ..stages import lean
from ..training.pipeline import TUNING_FOLDS, Pipeline
from ..training.scoring import FoldScores, score_fold
from ..training.study import Study

PARTS = TUNING_FOLDS + 1


def shared_corrections(study: Study, fold_of: Array, pipelines: list[Pipeline], workers: Workers) -> Array:
    """pipelines x samples: the `Correction` for each sample's fold. It owes nothing to any label in that fold."""
    part_of = (np.random.default_rng([pipelines[0].seed, 2]).permutation(fold_of.max() + 1) % PARTS)[fold_of]
    pairs = [pair for pair in combinations(range(PARTS), 2) if _leaves_every_class(study, np.isin(part_of, pair))]
    tasks = [(np.isin(part_of, pair), pipelines) for pair in pairs]
    scored = list(workers.map(_without, study, tasks, "Cutoffs", study.bytes_to_fit(pipelines)))

    corrections = np.empty((len(pipelines), len(fold_of)), dtype=object)
    for part, i in np.ndindex(PARTS, len(pipelines)):
        inner = []
        for pair, (left_out, _), folds in zip(pairs, tasks, scored):
            if part in pair and (separation := folds[i].separation):
                other = part_of[left_out] != part
                inner.append(lean.InnerFold(separation, folds[i].raw[other], study.codes[left_out][other]))
        corrections[i, part_of == part] = lean.measure(inner).with_more_samples(PARTS / (PARTS - 2))
    return corrections


def _leaves_every_class(study: Study, left_out: Array) -> bool:
    return bool(np.bincount(study.codes[~left_out], minlength=study.classes).all())


def _without(study: Study, task: tuple[Array, list[Pipeline]]) -> list[FoldScores]:
    left_out, pipelines = task
    return score_fold(study, study.rows[~left_out], study.rows[left_out], pipelines)
