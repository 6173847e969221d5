"""Line a sheet's rows up with samples or genes: by id, or by position where there are none."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...core import names
from ...core.errors import RtldaError, listing
from ...core.spelling import flag
from ..annotations import Field
from ..source import PathLike
from . import sdrf
from .matching import all_unversioned, match, match_parts
from .sheet import MAX_SAMPLE_ROWS, Sheet, read_sheet

MAX_SIDEWAYS_ROWS = 20  # a sheet with one sample in each column has a row for each annotation, so it is short
MIN_ROWS_PER_CODE = 3  # a column whose values repeat more often than this holds class codes, not ids
HEADING_ROWS = 5  # a column's name may be under a few lines of titles
LONG = 10_000  # rows
_ID_ROLES = ("sample", "gene", "subject", "id")
_PATIENT_HEADING = re.compile(r"\b(patient|subject|donor|individual|participant|person|case)( ?id)?\b")
_PATIENT_BARCODE = re.compile(r"(TCGA|TARGET)[-._]\w\w[-._][A-Z0-9]{4,6}|GTEX[-._][A-Z0-9]{4,5}", re.IGNORECASE)


@dataclass(frozen=True)
class _Candidate:
    """A column of the sheet, taken as the one that holds the ids."""

    position: int
    rows: list[list[int]]  # for each id, the rows that name it
    named_as_ids: bool
    by_part: bool = False

    @property
    def matched(self) -> int:
        """How many of the column's ids were found."""
        return len({rows[0] for rows in self.rows if rows})

    @property
    def merit(self) -> tuple[int, bool, bool]:
        # The patient is a part of a sample's name too, but may have a row for each of several samples.
        repeats = self.by_part and any(len(rows) > 1 for rows in self.rows)
        return self.matched, not repeats, self.named_as_ids


def join_samples(sheet: Sheet, samples: list[str], by_part: bool = False) -> list[Field] | None:
    """The sheet's other columns, in the order of `samples`, with "" where there is no row. None if no id matches.

    With `by_part`, the ids on one side are parts of those on the other.
    """
    candidates = _part_candidates(sheet, samples) if by_part else _candidates(sheet, samples)
    best = candidates[0]
    if _is_sideways(sheet, samples, best):
        return join_samples(Sheet(sheet.where, sheet.columns), samples, by_part)
    if not _can_join(sheet, best) or _holds_class_codes(sheet, best):
        return None
    if by_part and 2 * best.matched < min(len(samples), len(sheet.rows) - 1):
        return None  # a few words in common are chance
    _refuse_rivals(sheet, candidates, "sample")
    if sheet.is_sdrf:
        arrays = [[sheet.rows[row] for row in rows] for rows in best.rows]
        columns = zip(sheet.rows[0], map(list, zip(*sdrf.merged(sheet.rows[0], arrays))))
        return [field for j, field in enumerate(columns) if j != best.position]
    if not by_part and not all(best.rows):
        best = _completed(sheet, samples, best)
    _refuse_conflicting_rows(sheet, samples, best)
    fields = _columns(sheet, best)
    heading, ids = fields.pop(best.position)
    if best.matched < sum(map(bool, best.rows)):  # samples that share a row are one patient's
        fields.append((heading if names.has_role(heading, "subject") else "patient", ids))
    return fields


def join_through(sheet: Sheet, name: str, cells: list[str], samples: list[str]) -> list[Field] | None:
    """As `join_samples`, for a sheet with one row for each value of the samples' annotation `name`."""
    values = list(dict.fromkeys(filter(None, cells)))
    for j, column in enumerate(sheet.columns):
        if not _is_link(name, column[:HEADING_ROWS], first=j == 0):
            continue
        found = _Candidate(j, match(values, column), named_as_ids=True)
        if _can_join(sheet, found):
            direct = _part_candidates(sheet, samples)[0]
            if direct.position != j and direct.matched >= found.matched:
                return None  # its rows are samples, and one may not speak for the patient's others
            _refuse_conflicting_rows(sheet, values, found)
            rows = dict(zip(values, found.rows))
            fields = _columns(sheet, replace(found, rows=[rows.get(cell, []) for cell in cells]))
            return fields[:j] + fields[j + 1 :]
    return None


def _is_link(name: str, headings: list[str], first: bool) -> bool:
    """Whether a column with one of these headings holds the same ids as the annotation `name`."""
    if names_patients(name):
        return any(names_patients(cell) or (first and cell and names.has_role(cell, "id")) for cell in headings)
    if names.has_role(name, "class", "outcome", "time") or names.plain(name) not in map(names.plain, headings):
        return False
    return first or names.has_role(name, "sample") or names.plain(name).endswith("id")


def names_patients(heading: str) -> bool:
    """Also true of 'bcr_patient_barcode' and 'case_submitter_id', but not of 'patient age'."""
    words = names.plain(heading)
    found = _PATIENT_HEADING.search(words)
    ends_as_id = words.endswith(("id", "barcode"))
    return names.has_role(heading, "subject") or bool(found and (found[0] == words or ends_as_id))


def join_genes(sheet: Sheet, genes: list[str]) -> list[Field] | None:
    """As `join_samples`, but a gene with several rows takes its first, and ids that are symbols are kept."""
    candidates = _candidates(sheet, genes)
    best = candidates[0]
    if not _can_join(sheet, best):
        return None
    _refuse_rivals(sheet, candidates, "gene")
    fields = _columns(sheet, best)
    if "symbol" not in names.plain(fields[best.position][0]):
        del fields[best.position]
    return fields


def _is_named(column: list[str]) -> bool:
    return any(cell and names.has_role(cell, *_ID_ROLES) for cell in column[:HEADING_ROWS])


def _candidates(sheet: Sheet, ids: list[str]) -> list[_Candidate]:
    """The columns that were tried as ids: best first, and from the left among equals."""
    columns, wanted = sheet.columns, set(all_unversioned(ids))
    exact = [len(wanted.intersection(all_unversioned(column))) for column in columns]
    # Looser spellings are slow to try, and a long table that has most ids as they stand needs them in no other column.
    settled = len(sheet.rows) > LONG and 2 * max(exact) > len(ids)
    found = []
    for j, column in enumerate(columns):
        if settled and exact[j] < max(exact):
            continue
        found.append(_Candidate(j, match(ids, column), _is_named(column)))
        if found[-1].named_as_ids and all(found[-1].rows):
            break  # no other column can beat this one
    return sorted(found, key=lambda candidate: candidate.merit, reverse=True)


def _part_candidates(sheet: Sheet, samples: list[str]) -> list[_Candidate]:
    found = [
        _Candidate(j, match_parts(samples, column, _holds_patients(column)), _is_named(column), by_part=True)
        for j, column in enumerate(sheet.columns)
    ]
    return sorted(found, key=lambda candidate: candidate.merit, reverse=True)


def _holds_patients(column: list[str]) -> bool:
    return names_patients(column[0]) or bool(_PATIENT_BARCODE.fullmatch(column[-1]))


def _completed(sheet: Sheet, samples: list[str], ids: _Candidate) -> _Candidate:
    """Where only some names are decorated, match those by their parts."""
    column = [row[ids.position] for row in sheet.rows]
    shared = _holds_patients(column)
    taken = set() if shared else {row for rows in ids.rows for row in rows}
    by_part = match_parts(samples, column, shared)
    return replace(ids, rows=[own or [row for row in more if row not in taken] for own, more in zip(ids.rows, by_part)])


def _can_join(sheet: Sheet, best: _Candidate) -> bool:
    return best.matched > 0 and len(sheet.rows[0]) > 1


def _is_sideways(sheet: Sheet, samples: list[str], best: _Candidate) -> bool:
    """Whether the first row names more samples than any column does."""
    matcher = match_parts if best.by_part else match
    return len(sheet.rows) <= MAX_SIDEWAYS_ROWS and sum(map(bool, matcher(samples, sheet.rows[0]))) > best.matched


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


def _columns(sheet: Sheet, ids: _Candidate) -> list[Field]:
    headings = enumerate(_column_names(sheet, ids))
    return [(name, [sheet.rows[rows[0]][j] if rows else "" for rows in ids.rows]) for j, name in headings]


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
    numbers = [row[0] for row in last_rows]
    if len(first) > 1 and _is_count(numbers) and numbers != sorted(numbers, key=int):
        return None  # the sheet was sorted after its rows were numbered
    # An extra first row is a header, unless its label is one that other rows have too.
    if len(rows) == total + 1 and not any(row[-1] == first[-1] for row in rows[1:]):
        header = first
    elif len(rows) == total and not any(names.has_role(cell, "class", "outcome") for cell in first):
        header = [f"column {j + 1}" for j in range(len(first))]
    else:
        return None
    return [
        (name, list(cells))
        for name, cells in zip(header, zip(*last_rows))
        if name or len(header) == 1 or not _is_count(cells)
    ]


def _is_count(cells: Sequence[str]) -> bool:
    """Whether these are row numbers, from 0 or 1, in any order."""
    return any(set(cells) == {str(start + i) for i in range(len(cells))} for start in (0, 1))


def mismatch(sheet: Sheet, ids: list[str], noun: str) -> RtldaError:
    """The error for a sheet that cannot be joined, with examples of the ids on both sides."""
    theirs = [row[0] for row in sheet.rows[1:]] or sheet.rows[0]
    parts = " An id may be a whole part of one name, or of several if its column is named 'patient'."
    return RtldaError(
        f"{sheet.where} names none of the {len(ids):,} {noun}s. Their ids look like {listing(ids, 3)}; its "
        f"first column has {listing(theirs, 3)}. Use the same ids in both, and check {flag('--samples-in')}."
        f"{parts if noun == 'sample' else ''}"
    )


def read_joinable(path: PathLike, encoding: str | None, most_rows: int = MAX_SAMPLE_ROWS) -> Sheet:
    """A sheet that must have ids, which a CLS file has not."""
    sheet = read_sheet(path, encoding, most_rows=most_rows)
    if not isinstance(sheet, Sheet):
        raise RtldaError(f"{os.fspath(path)} is a CLS file, which goes after {flag('--labels')}.")
    return sheet
