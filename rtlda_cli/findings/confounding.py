"""Batch-like annotations that all but determine the class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core import names
from ..data.arrays import Array, number
from ..data.dataset import Dataset
from ..data.folds import group_table
from .kinds import names_a_batch
from .partitions import partition

DETERMINES = 0.85  # the balanced accuracy of calling each sample by the others in its batch
_YEAR_FIRST = re.compile(r"(?P<day>(?P<month>(?P<year>(19|20)\d\d)[-/.]\d\d?)[-/.]\d\d?)([ T].*)?")
_YEAR_LAST = re.compile(r"(?P<day>(\d\d?|[A-Za-z]{3})[-/. ](\d\d?|[A-Za-z]{3}),?[-/. ](?P<year>(19|20)?\d\d))( .*)?")


@dataclass(frozen=True, eq=False)
class Confounding:
    """`batches` numbers each sample's batch: its value of the annotation `name`, or that date's `period`.

    `accuracy` is the balanced accuracy of the batch alone. The class is `separable` from the batch when each class
    has most of two batches or more, so that a whole batch can be held out.
    """

    name: str
    period: str | None
    batches: Array
    accuracy: float
    separable: bool


def find_confounding(data: Dataset, patients: Array | None = None) -> list[Confounding]:
    """`patients` numbers the groups of samples that count as one. Samples with no label are ignored."""
    if len(data.classes) < 2:
        return []
    rows = np.flatnonzero([bool(label) for label in data.labels])
    codes = number([data.labels[row] for row in rows])
    found = []
    for name, cells in data.sample_info.items():
        if _restates_the_class(cells, data.labels):
            continue
        for period, batches in batch_readings(name, cells):
            # When the groups are the batches themselves, nobody else would be left to call a sample by.
            units = rows if patients is None or np.array_equal(patients, batches) else patients[rows]
            accuracy = _accuracy(batches[rows], codes, units)
            if accuracy >= DETERMINES:
                table = group_table(codes, number(batches[rows]))
                led = np.bincount(table.argmax(axis=1), minlength=table.shape[1])
                found.append(Confounding(name, period, batches, accuracy, bool(led.min() >= 2)))
                break
    return found


def _restates_the_class(cells: list[str], labels: list[str]) -> bool:
    """The column that the labels came from is the question of the study, whatever its name."""
    return all(names.same(cell) == names.same(label) for cell, label in set(zip(cells, labels)) if label)


def batch_readings(name: str, cells: list[str]) -> Iterator[tuple[str | None, Array]]:
    """The ways to read a column as batches, finest first. A title or a subtype gives none."""
    values = set(cells) - {""}
    if len(values) < 2:
        return
    for form in (_YEAR_FIRST, _YEAR_LAST):
        if all(map(form.fullmatch, values)):
            dates = [form.fullmatch(cell) for cell in cells]
            for period in ("day", "month", "year"):
                if period in form.groupindex:
                    yield period, partition([date[period] if date else "" for date in dates])
            return
    numbered = {re.sub(r"[\W_]*(\d+|\b[A-Z])$", "", value) for value in values}  # such as "run 1" and "run 2"
    if names_a_batch(name) or (len(numbered) == 1 and names_a_batch(*numbered)):
        yield None, partition(cells)


def _accuracy(batches: Array, codes: Array, units: Array) -> float:
    """Call each sample by the commonest class among the other units of its batch. With none, it is a guess."""
    in_batch = group_table(codes, batches)[batches]
    unit_in_batch = number(list(zip(batches.tolist(), units.tolist())))
    votes = in_batch - group_table(codes, unit_in_batch)[unit_in_batch]
    winners = votes == votes.max(axis=1, keepdims=True)
    right = winners[np.arange(len(codes)), codes] / winners.sum(axis=1)
    return float(np.mean(np.bincount(codes, right) / np.bincount(codes)))
