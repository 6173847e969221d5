"""Line a sheet's rows up with samples or genes: by id, or by position where there are none."""

import os
from dataclasses import dataclass

from ... import names
from ...errors import RtldaError, listing
from ...spelling import flag
from ..annotations import Field
from ..source import PathLike
from .matching import match
from .sheet import Sheet, read_sheet

MAX_SIDEWAYS_ROWS = 20  # a sheet with one sample in each column has a row for each annotation, so it is short
MIN_ROWS_PER_CODE = 3  # a column whose values repeat more often than this holds class codes, not ids
HEADING_ROWS = 5  # a column's name may be under a few lines of titles
_ID_ROLES = ("sample", "gene", "subject", "id")


@dataclass(frozen=True)
class _Candidate:
    """A column of the sheet, taken as the one that holds the ids."""

    position: int
    rows: list[list[int]]  # for each id, the rows that name it
    matched: int  # the ids that have a row
    named_as_ids: bool

    @property
    def merit(self) -> tuple[int, bool]:
        return self.matched, self.named_as_ids


def join_samples(sheet: Sheet, samples: list[str]) -> list[Field] | None:
    """The sheet's other columns, in the order of `samples`, with "" where there is no row. None if no id matches."""
    candidates = _candidates(sheet, samples)
    best = candidates[0]
    if _is_sideways(sheet, samples, best):
        return join_samples(Sheet(sheet.where, sheet.columns), samples)
    if not _can_join(sheet, best) or _holds_class_codes(sheet, best):
        return None
    _refuse_rivals(sheet, candidates, "sample")
    _refuse_conflicting_rows(sheet, samples, best)
    return _other_columns(sheet, best)


def join_genes(sheet: Sheet, genes: list[str]) -> list[Field] | None:
    """As `join_samples`, but a gene with several rows takes its first."""
    candidates = _candidates(sheet, genes)
    if not _can_join(sheet, candidates[0]):
        return None
    _refuse_rivals(sheet, candidates, "gene")
    return _other_columns(sheet, candidates[0])


def _candidates(sheet: Sheet, ids: list[str]) -> list[_Candidate]:
    """The columns that were tried as ids: best first, and from the left among equals."""
    found = []
    for j, column in enumerate(sheet.columns):
        rows = match(ids, column)
        named = any(cell and names.has_role(cell, *_ID_ROLES) for cell in column[:HEADING_ROWS])
        found.append(_Candidate(j, rows, sum(map(bool, rows)), named))
        if named and all(rows):
            break  # no other column can beat this one
    return sorted(found, key=lambda candidate: candidate.merit, reverse=True)


def _can_join(sheet: Sheet, best: _Candidate) -> bool:
    return best.matched > 0 and len(sheet.rows[0]) > 1


def _is_sideways(sheet: Sheet, samples: list[str], best: _Candidate) -> bool:
    """Whether the first row names more samples than any column does."""
    return len(sheet.rows) <= MAX_SIDEWAYS_ROWS and sum(map(bool, match(samples, sheet.rows[0]))) > best.matched


def _holds_class_codes(sheet: Sheet, best: _Candidate) -> bool:
    """Class codes 1 and 2 also match the samples named 1 and 2."""
    distinct = len({row[best.position] for row in sheet.rows})
    return not all(best.rows) and MIN_ROWS_PER_CODE * distinct < len(sheet.rows)


def _refuse_rivals(sheet: Sheet, candidates: list[_Candidate], noun: str) -> None:
    best = candidates[0]
    if any(other.merit == best.merit and other.rows != best.rows for other in candidates):
        raise RtldaError(f"{sheet.where} has two columns that could hold the {noun} ids. Name the right one '{noun}'.")


def _refuse_conflicting_rows(sheet: Sheet, samples: list[str], ids: _Candidate) -> None:
    def content(row: int) -> tuple[str, ...]:
        return tuple(names.same(cell) for j, cell in enumerate(sheet.rows[row]) if j != ids.position)

    for sample, rows in zip(samples, ids.rows):
        if len(set(map(content, rows))) > 1:
            raise RtldaError(
                f"{sheet.where} lists sample {sample} more than once, with different values. Keep one row."
            )


def _other_columns(sheet: Sheet, ids: _Candidate) -> list[Field]:
    fields = []
    for j, name in enumerate(_column_names(sheet, ids)):
        if j != ids.position:
            fields.append((name, [sheet.rows[rows[0]][j] if rows else "" for rows in ids.rows]))
    return fields


def _column_names(sheet: Sheet, ids: _Candidate) -> list[str]:
    """From a mostly filled row above the matched ones: one that names the ids, or else the first."""
    width = len(sheet.rows[0])
    first_matched = min(row for rows in ids.rows for row in rows)
    full = []
    for row in sheet.rows[:first_matched]:
        filled = sum(bool(cell) or j == ids.position for j, cell in enumerate(row))  # ids need no heading
        if filled > width / 2:
            full.append(row)
    naming_ids = [row for row in full if names.has_role(row[ids.position], *_ID_ROLES)]
    header = next(iter(naming_ids + full), [""] * width)
    return [name or f"column {j + 1}" for j, name in enumerate(header)]


def by_position(sheet: Sheet, total: int, samples_numbered: bool) -> list[Field] | None:
    """The columns as they stand, if there is one row for each of `total` samples and no ids that say otherwise."""
    rows = sheet.rows
    if len(rows) <= 2 and len(rows[-1]) == total:  # all the labels on one line, perhaps under a header
        rows = [[cell] for cell in rows[-1]]
    first, last_rows = rows[0], rows[-total:]
    has_ids = len(first) > 1 and any(len(set(column)) == total for column in zip(*last_rows))
    if has_ids and not samples_numbered:
        return None
    # An extra first row is a header, unless its label is one that other rows have too.
    if len(rows) == total + 1 and not any(row[-1] == first[-1] for row in rows[1:]):
        header = first
    elif len(rows) == total and not any(names.has_role(cell, "class", "outcome") for cell in first):
        header = [f"column {j + 1}" for j in range(len(first))]
    else:
        return None
    return [(name, list(cells)) for name, cells in zip(header, zip(*last_rows))]


def mismatch(sheet: Sheet, ids: list[str], noun: str) -> RtldaError:
    """The error for a sheet that cannot be joined, with examples of the ids on both sides."""
    theirs = [row[0] for row in sheet.rows[1:]] or sheet.rows[0]
    return RtldaError(
        f"{sheet.where} names none of the {len(ids):,} {noun}s. Their ids look like {listing(ids, 3)}; its "
        f"first column has {listing(theirs, 3)}. Use the same ids in both, and check {flag('--samples-in')}."
    )


def read_joinable(path: PathLike, encoding: str | None) -> Sheet:
    """A sheet that must have ids, which a CLS file has not."""
    sheet = read_sheet(path, encoding)
    if not isinstance(sheet, Sheet):
        raise RtldaError(f"{os.fspath(path)} is a CLS file, which goes after {flag('--labels')}.")
    return sheet
