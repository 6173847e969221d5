"""What anything that learns from labels needs of them."""

import numpy as np

from ..errors import RtldaError, count, listing
from ..spelling import flag
from .arrays import Array
from .dataset import Dataset


def require_every_label(data: Dataset) -> None:
    if unlabelled := [sample for sample, label in zip(data.samples, data.labels) if not label]:
        raise RtldaError(
            f"No label for {count(len(unlabelled), 'sample')}: {listing(unlabelled)}. "
            f"Add them to the labels, or leave them out with {flag('--drop-unlabelled', True)}."
        )


def require_labels(data: Dataset) -> None:
    if not data.classes:
        options = [f"{name} ({listing(dict.fromkeys(column), 4)})" for name, column in data.sample_info.items()]
        choose = f" Or pick one with {flag('--label-column')}: {'; '.join(options[:12])}." if options else ""
        raise RtldaError(
            f"The samples have no classes. Give {flag('--labels', 'FILE')}, "
            f"or {flag('--label-pattern')} to take them from names.{choose}"
        )
    require_every_label(data)
    if len(data.classes) < 2:
        raise RtldaError(
            f"All samples are in one class, {data.classes[0]!r}, and at least two are needed. "
            f"Check {flag('--labels')}, {flag('--label-column')} and {flag('--class')}."
        )


def class_codes(data: Dataset) -> Array:
    code = {name: i for i, name in enumerate(data.classes)}
    return np.array([code[label] for label in data.labels])
