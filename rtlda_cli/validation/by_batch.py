"""Hold out each batch whole, and treat it as a new laboratory."""

import numpy as np

from ..core.errors import RtldaError
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.batches import batches_of, can_tell_apart
from ..training import classifier
from ..training.classifier import Classifier
from ..training.pipeline import Pipeline
from ..training.study import Study
from ..transfer.adjustment import adjust, share_of_rule


def training_rows(study: Study, test: Array) -> Array:
    """The other batches, less any patient who is in this one too."""
    return np.flatnonzero(~np.isin(study.groups, study.groups[test]))


def check_each_can_be_held_out(study: Study, column: str) -> None:
    batch_names, batch = batches_of(study.data, column)
    for one, name in enumerate(batch_names):
        train = training_rows(study, np.flatnonzero(batch == one))
        if not len(train) or not can_tell_apart(study.codes[train], batch[train], study.classes):
            raise RtldaError(
                f"{flag('--batch', column)}: without batch {name!r} and its patients, batch and class cannot be told "
                "apart in the others, so it cannot be held out. At least two batches must hold every class."
            )


def score_batch(study: Study, test: Array, pipeline: Pipeline) -> tuple[Classifier, Array]:
    """A classifier of the other batches, and its adjusted scores (test samples x classes)."""
    train = training_rows(study, test)
    others = Study.of(study.data.take_samples(train), study.groups[train], study.codes[train])
    fitted, _ = classifier.fit(others, pipeline)
    weights, reference = fitted.adjustable("--batch")
    values = study.data.values[np.ix_(test, fitted.genes)]
    present = np.flatnonzero(np.ptp(values, axis=0) > 0)
    if share_of_rule(weights, reference, present) <= 0:  # nothing that varies here tells the classes apart
        return fitted, np.zeros((len(test), study.classes))
    return fitted, adjust(weights, reference, present, values[:, present]).scores
