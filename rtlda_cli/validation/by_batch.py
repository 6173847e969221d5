"""Hold out each batch whole, and treat it as a new laboratory."""

import numpy as np

from ..data.arrays import Array
from ..training import classifier
from ..training.batches import training_rows
from ..training.classifier import Classifier
from ..training.pipeline import Pipeline
from ..training.study import Study
from ..transfer.adjustment import adjust, share_of_rule


def score_batch(study: Study, test: Array, pipeline: Pipeline) -> tuple[Classifier, Array]:
    """A classifier of the other batches, and its adjusted scores (test samples x classes)."""
    train = training_rows(study.groups, test)
    others = Study.of(study.data.take_samples(train), study.groups[train], study.codes[train])
    fitted, _ = classifier.fit(others, pipeline)
    weights, reference = fitted.adjustable("--batch")
    values = study.data.values[np.ix_(test, fitted.genes)]
    present = np.flatnonzero(np.ptp(values, axis=0) > 0)
    if share_of_rule(weights, reference, present) <= 0:  # nothing that varies here tells the classes apart
        return fitted, np.zeros((len(test), study.classes))
    return fitted, adjust(weights, reference, present, values[:, present]).scores
