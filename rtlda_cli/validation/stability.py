"""How often each gene is among a fold's best. This stands in for how often it is chosen, when a rule uses them all."""

import numpy as np

from ..data import ranking_left_out
from ..data.arrays import Array, positions
from ..data.folds import held_out_rows, is_leave_one_out
from ..steps.base import Step
from ..training.study import Study

TOP_GENES = 20  # as many as a report lists


def top_size(genes: int) -> int:
    """At most half of the genes, or being among them would again say nothing."""
    return max(1, min(TOP_GENES, genes // 2))


def times_on_top(study: Study, steps: tuple[Step, ...], folds: Array, gene_ids: list[str]) -> Array:
    """For each of `gene_ids`, the number of training sets in which it is among the `top_size` best by BW ratio."""
    top = top_size(len(gene_ids))
    if is_leave_one_out(folds) and study.classes == 2 and not steps and not study.matrix.gene_shape:
        best = ranking_left_out.best_genes(ranking_left_out.Folds(study.sums, study.rows), top)
        return best.counts(study.genes, np.ones(len(study.rows), dtype=bool))
    times = np.zeros(len(gene_ids), dtype=int)
    for _, test in held_out_rows(folds):
        train = np.delete(study.rows, test)
        fold = study.after(steps, train)
        genes = fold.best_genes(train, min(top, fold.genes))
        if steps:  # they may have changed the genes
            genes = positions([fold.data.genes[j] for j in genes], gene_ids)
        times[genes[genes >= 0]] += 1
    return times
