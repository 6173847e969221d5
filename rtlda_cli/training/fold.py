"""Learn a pipeline on some rows, and score others. Every outer fold comes here; `classifier.fit` shares the parts."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.arrays import Array
from ..stages import base
from ..stages.base import Cases, Chain, Labelled, Lesson, Scores
from ..stages.lean import Correction, Separation
from .pipeline import Pipeline
from .scoring import InnerScores, inner_scores, score_fold
from .study import Study
from .tuning import tune


class Fold(NamedTuple):
    """What one pipeline made of one fold."""

    tuned: Pipeline
    scores: Scores
    genes: Array | list[str]  # positions, or ids if the pipeline's steps may have changed the genes


def fit_folds(
    study: Study, train: Array, test: Array, pipelines: list[Pipeline], corrections: Array | None = None
) -> list[Fold]:
    """The labels of `test` are never looked at. A known `Correction` for each pipeline spares its inner split."""
    plain = list(dict.fromkeys(pipeline.plain for pipeline in pipelines))
    places = [plain.index(pipeline.plain) for pipeline in pipelines]
    tuned, inners = (list(column) for column in zip(*(tune(study, train, pipeline) for pipeline in plain)))
    scored = score_fold(study, train, test, tuned)

    needs = [False for _ in plain]
    for i, (pipeline, place) in enumerate(zip(pipelines, places)):
        needs[place] |= pipeline.needs_held_out
        if pipeline.at_overall_mean:
            inners[place] = InnerScores.none(study.classes, Correction(1.0))
        elif corrections is not None and corrections[i]:
            inners[place] = InnerScores.none(study.classes, corrections[i])
    found = with_inner_scores(study, train, tuned, [one.separation for one in scored], inners, needs)

    folds, cases = [], Cases.of(study.data, test)
    for pipeline, place in zip(pipelines, places):
        own, rule = replace(tuned[place], stages=pipeline.stages), scored[place]
        chain = learn_chain(study, train, own, rule.separation, found[place], own.needs_held_out)
        scores = base.run(chain, Scores.of(rule.raw, own.rule.score_scale).plus(rule.offsets), cases)
        folds.append(Fold(own, scores, [rule.gene_ids[j] for j in rule.genes] if own.steps else rule.genes))
    return folds


def with_inner_scores(
    study: Study,
    train: Array,
    tuned: list[Pipeline],
    separations: list[Separation | None],
    inners: list[InnerScores | None],
    needs: list[bool],
) -> list[InnerScores]:
    """`inners`, completed from one split, where a chain `needs` them or a corrected cutoff does."""
    lacking = [
        i
        for i, separation in enumerate(separations)
        if inners[i] is None and (needs[i] or (separation and not separation.is_symmetric))
    ]
    found = {}
    if some := [tuned[i] for i in lacking]:
        only_correction = not any(needs[i] for i in lacking)
        found = dict(zip(lacking, inner_scores(study, train, some, some[0].inner_folds, only_correction)))
    return [inner or found.get(i) or InnerScores.none(study.classes) for i, inner in enumerate(inners)]


def learn_chain(
    study: Study, train: Array, tuned: Pipeline, separation: Separation | None, inner: InnerScores, held_out: bool
) -> Chain:
    """The stages after a rule with this `separation` on `train`. They see the `inner` scores only with `held_out`."""
    lean, gap = np.zeros(study.classes), 1.0
    if separation:
        lean = separation.offsets(Correction() if separation.is_symmetric else inner.correction)
        gap = max(0.0, separation.mean_gap)
    if not held_out:
        inner = InnerScores.none(study.classes)

    def labelled(rows: Array) -> Labelled:
        return Labelled(Cases.of(study.data, rows), study.codes[rows], study.groups[rows])

    # Each inner fold has had its own lean corrected, and the calibration will add the final rule's to all scores.
    scores = Scores.of(inner.scores - lean, tuned.rule.score_scale)
    stretch = gap / np.where(inner.gaps > 0, inner.gaps, np.inf)
    return base.learn(tuned.chain, Lesson(labelled(train), labelled(inner.rows), scores, stretch, lean))
