"""What anything that learns from labels needs of them."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from ..core.errors import RtldaError, count, listing
from ..core.spelling import flag
from .arrays import Array
from .dataset import Dataset

MAX_CLASSES = 200  # the work grows with the square of their number; a column with more values is an id or a measurement
MOST_CHOICES = 30  # that a message lists


def label_choices(data: Dataset, among: Iterable[str]) -> list[str]:
    """A line for each of these annotations, with its commonest values."""

    def values(name: str) -> str:
        sizes = Counter(filter(None, data.sample_info[name]))
        return listing((f"{value} ({size})" for value, size in sizes.most_common()), 5)

    columns = [name for name in among if any(data.sample_info[name])]
    lines = [f"{flag('--label-column', name, quoted=True)} for {values(name)}" for name in columns[:MOST_CHOICES]]
    if len(columns) > MOST_CHOICES:
        lines.append(f"and {len(columns) - MOST_CHOICES:,} more")
    return lines


def require_every_label(data: Dataset) -> None:
    if unlabelled := [sample for sample, label in zip(data.samples, data.labels) if not label]:
        raise RtldaError(
            f"No label for {count(len(unlabelled), 'sample')}: {listing(unlabelled)}. "
            f"Add them to the labels, or leave them out with {flag('--drop-unlabelled', True)}. "
            f"A word such as 'unknown' is no label, unless {flag('--class')} names it."
        )


def require_labels(data: Dataset) -> None:
    if not data.classes:
        choices = label_choices(data, data.sample_info)
        choose = " Or pick an annotation:" if choices else ""
        raise RtldaError(
            f"The samples have no classes. Give {flag('--labels', 'FILE')}, "
            f"or {flag('--label-pattern')} to take them from names.{choose}",
            choices,
        )
    if len(data.classes) > MAX_CLASSES:
        raise RtldaError(
            f"{len(data.classes):,} classes is past rtlda's limit of {MAX_CLASSES}: {listing(data.classes, 4)}. "
            f"If these are ids or measurements, name another column with {flag('--label-column')}."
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
