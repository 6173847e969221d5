"""Clinical variables: which columns may be one, and how their cells become the terms of a regression."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..core import names
from ..core.errors import RtldaError, count, listing
from ..core.saved import Saved, array, expect, texts
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..data.labels import class_codes
from ..steps.replay import Replay

MOST_CATEGORIES = 30  # more are ids or free text
MOST_GRADES = 10  # a column with more different numbers is a measurement, so text in it is a slip
LEAST_IN_CATEGORY = 2  # samples; one says nothing of its category, and a model must not hold its value
LEAST_FILLED = 5  # samples; fewer teach nothing, and their mean and spread could give their values away
FURTHEST = 4.0  # standard deviations; one extreme value must not decide a fit or a call
OTHER_UNIT = 10.0  # standard deviations; a typical value this far out is in another unit
OTHER_CODING = 4  # so many samples, none of them in a known category, are coded in another way
_NO_NUMBER = ("", "none", "nd", "-")  # gaps among numbers, though they can be categories

Columns = dict[str, Array]  # for each variable: numbers with NaN for gaps, or categories with ""


def _number(cell: str) -> float | None:
    try:
        value = float(cell)
    except ValueError:
        return None
    return value if np.isfinite(value) else None


def _numbers(cells: list[str]) -> Array:
    return np.array([_number(cell) for cell in cells], dtype=float)


def _refuse_text(name: str, cells: list[str]) -> None:
    if text := [cell for cell in cells if _number(cell) is None and names.same(cell) not in _NO_NUMBER]:
        raise RtldaError(
            f"{flag('--clinical', name)} holds numbers, but has {listing(map(repr, dict.fromkeys(text)))}. "
            "Write a number there, or leave the cell empty."
        )


def _categories(cells: list[str]) -> Array:
    return np.array([names.same(cell) for cell in cells])


def _is_filled(column: Array) -> Array:
    return ~np.isnan(column) if column.dtype == float else column != ""


def columns_of(info: dict[str, list[str]], wanted: Sequence[str]) -> Columns:
    """The training table's variables. Whether one is a number or a category owes nothing to the labels."""
    columns = {}
    for asked in wanted:
        name = names.find(asked, list(info)) or asked
        cells = info[name]
        values = [_number(cell) for cell in set(cells) - {""}]
        are_numbers = None not in values or len(set(values) - {None}) > MOST_GRADES
        columns[name] = _numbers(cells) if are_numbers else _categories(cells)
    return columns


def check(data: Dataset, wanted: Sequence[str]) -> list[str]:
    """Refuse what cannot be a clinical variable, and return a note on each one that has gaps."""
    for asked in wanted:
        data.annotation(asked, "--clinical")
    notes, codes = [], class_codes(data)
    for name, column in columns_of(data.sample_info, wanted).items():
        if column.dtype == float:
            _refuse_text(name, data.sample_info[name])
        filled, option = _is_filled(column), flag("--clinical", name)
        values = np.unique(column[filled])
        if len(values) < 2:
            raise RtldaError(f"{option} has fewer than two different values, so nothing can be learned from it.")
        if filled.sum() < LEAST_FILLED:
            raise RtldaError(f"{option} has a value for only {count(int(filled.sum()), 'sample')}. Leave it out.")
        if _is_an_id(name, values, int(filled.sum())):
            raise RtldaError(f"{option} looks like an id or free text, which says nothing of a new patient.")
        is_coded = column.dtype != float or len(values) <= codes.max() + 1
        if is_coded and len(set(zip(column[filled], codes[filled]))) == len(values) and len(set(codes[filled])) > 1:
            raise RtldaError(f"{option} is the class itself, or gives it away: each of its values has only one class.")
        if not filled.all():
            gaps = count(int((~filled).sum()), "sample")
            notes.append(f"{name} has no value for {gaps}. A gap counts as the average of the training samples.")
    return notes


def _is_an_id(name: str, values: Array, filled: int) -> bool:
    if names.has_role(name, "subject", "sample") or names.plain(name) == "id":
        return True
    if values.dtype == float:
        return len(values) == filled > MOST_GRADES and bool((np.diff(values) == 1).all())
    return len(values) > min(MOST_CATEGORIES, max(2, filled * 2 // 3))


@dataclass(frozen=True, eq=False)
class Variable:
    """A number is one term, in standard deviations. Each category is a term: its indicator, less its share.

    So a gap, whose terms are 0, counts as the average. `centre` has a value for each term.
    """

    name: str
    categories: list[str] | None
    centre: Array
    spread: float = 1.0

    @classmethod
    def learn(cls, name: str, column: Array, weights: Array) -> "Variable":
        """`weights` count each class alike, so that a gap does not speak for the larger one."""
        filled = _is_filled(column)
        column, weights = column[filled], weights[filled]
        if column.dtype != float:
            kept = sorted(one for one, size in Counter(column.tolist()).items() if size >= LEAST_IN_CATEGORY)
            shares = np.array([weights[column == one].sum() for one in kept])
            return cls(name, kept, shares / (shares.sum() or 1.0))
        if len(set(column.tolist())) < 2:
            return cls(name, None, np.zeros(1), 0.0)
        mean = np.average(column, weights=weights)
        return cls(name, None, np.array([mean]), float(np.sqrt(np.average((column - mean) ** 2, weights=weights))))

    @property
    def term_names(self) -> list[str]:
        return [self.name] if self.categories is None else [f"{self.name} = {one}" for one in self.categories]

    def _column(self, cells: list[str]) -> Array:
        return _numbers(cells) if self.categories is None else _categories(cells)

    def terms(self, cells: list[str]) -> Array:
        """samples x terms."""
        column = self._column(cells)
        if self.categories is None:
            return np.nan_to_num(self._standardized(column)).clip(-FURTHEST, FURTHEST)[:, None]
        members = column[:, None] == np.array(self.categories, dtype=str)
        return (members - self.centre) * members.any(axis=1, keepdims=True)

    def _standardized(self, column: Array) -> Array:
        return (column - self.centre[0]) / (self.spread or np.inf)

    def check(self, data: Dataset, replay: Replay) -> None:
        """Its column in new samples."""
        if (found := names.find(self.name, list(data.sample_info))) is None:
            raise RtldaError(
                f"The model needs the clinical variable {self.name!r}, and the new samples have no such column. "
                f"{flag('--labels')} adds a sample sheet."
            )
        if self.categories is None:
            _refuse_text(self.name, data.sample_info[found])
        column = self._column(data.sample_info[found])
        filled = _is_filled(column)
        if not filled.all():
            lacking = listing(sample for sample, has in zip(data.samples, filled) if not has)
            replay.warnings.append(f"{self.name} has no value for {lacking}, so the training average is used.")
        if self.categories is not None:
            self._check_categories(column[filled].tolist(), self.categories, replay)
        elif filled.any() and abs(np.median(self._standardized(column[filled]))) > OTHER_UNIT and not replay.any_scale:
            raise RtldaError(
                f"{self.name} seems to be in another unit: it is about {np.median(column[filled]):.3g} here, and was "
                f"about {self.centre[0]:.3g} in training. Convert it, or give {flag('--any-scale', True)}."
            )

    def _check_categories(self, cells: list[str], known: list[str], replay: Replay) -> None:
        unseen = [cell for cell in cells if cell not in known]
        if not unseen:
            return
        problem = f"The model knows {self.name} as {listing(known, 8)}, and not as {listing(sorted(set(unseen)))}."
        if len(unseen) == len(cells) >= OTHER_CODING:
            raise RtldaError(f"{problem} Write the column as it was in training.")
        replay.warnings.append(f"{problem} The training average is used for {count(len(unseen), 'sample')}.")

    @classmethod
    def load(cls, entry: Saved) -> "Variable":
        categories = None if entry["categories"] is None else texts(entry["categories"])
        (name,), spread = texts([entry["name"]]), float(entry["spread"])
        expect(spread >= 0)
        return cls(name, categories, array(entry["centre"], 1 if categories is None else len(categories)), spread)
