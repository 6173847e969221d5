"""Small tables of text that are joined by id: sample sheets, gene annotations and folds."""

import csv
import re
from collections import Counter
from dataclasses import dataclass

from .. import names
from ..errors import RtldaError, listing
from .source import Lines


def key(name: str) -> str:
    """An id without what spreadsheets and R do to it: '7.0' and '007' are 7, and 'X7' may be too."""
    name = names.same(name)
    whole = re.fullmatch(r"0*(\d+)([.,]0+)?", name)
    return whole[1] if whole else name


def _mangled(name: str) -> str:
    return key(re.sub(r"^x(?=\d)", "", re.sub(r"\W", ".", names.same(name))))


def match(ids: list[str], cells: list[str]) -> list[list[int]]:
    """For each id, the rows that name it: exactly if any do, or else in a looser spelling."""
    found: list[list[int]] = [[] for _ in ids]
    for spelling in (str, key, _mangled):
        taken = {row for rows in found for row in rows}
        waiting = [i for i, rows in enumerate(found) if not rows]
        index: dict[str, list[int]] = {}
        for row, cell in enumerate(cells if waiting else []):
            if cell and row not in taken:
                index.setdefault(spelling(cell), []).append(row)
        spelled = [spelling(ids[i]) for i in waiting]
        uses = Counter(spelled)
        for i, name in zip(waiting, spelled):
            found[i] = index.get(name, []) if uses[name] == 1 else []
    return found


@dataclass
class Sheet:
    where: str
    rows: list[list[str]]

    def __post_init__(self) -> None:
        rows = [[cell.strip() for cell in row] for row in self.rows]
        width = max(map(len, rows), default=0)
        rows = [row for row in rows if any(row) and not (len(row) < width and row[0][:1] in tuple("#!^"))]
        if not rows:
            raise RtldaError(f"{self.where} is empty.")
        usual = Counter(map(len, rows)).most_common(1)[0][0]
        # R leaves out the name of the id column.
        if len(rows[0]) == usual - 1 and (usual > 2 or names.has_role(rows[0][0], "class", "outcome", "id")):
            rows[0] = ["", *rows[0]] if any(row[-1] for row in rows[1:]) else rows[0]
        used = [j for j in range(width) if any(j < len(row) and row[j] for row in rows)]
        self.rows = [[row[j] if j < len(row) else "" for j in used] for row in rows]

    @classmethod
    def parse(cls, lines: Lines, separator: str) -> "Sheet":
        # GEO platform tables are not quoted, so a quote in a tab-separated line is text unless it pairs up.
        texts = [text.replace('"', "'") if separator == "\t" and text.count('"') % 2 else text for _, text in lines]
        try:
            return cls(lines.name, list(csv.reader(texts, delimiter=separator, skipinitialspace=True)))
        except csv.Error as error:
            raise lines.error(f"cannot be read as a table ({error}). Look for an unpaired quote.") from None

    def join(self, ids: list[str], noun: str = "sample") -> list[tuple[str, list[str]]] | None:
        """The other columns, in the order of `ids`, with "" where there is no row. None if no id matches."""
        columns = [list(column) for column in zip(*self.rows)]
        found = []
        for j, column in enumerate(columns):
            rows = match(ids, column)
            found.append((sum(map(bool, rows)), self._says_ids(column), -j, rows))
            if found[-1][:2] == (len(ids), True):
                break
        matched, says_ids, j, rows = max(found)
        j, distinct = -j, len(set(columns[-j]))
        if noun == "sample" and len(self.rows) <= 20 and matched < sum(map(bool, match(ids, self.rows[0]))):
            return Sheet(self.where, columns).join(ids)  # one sample in each column
        # Class codes 1 and 2 also match the samples named 1 and 2.
        if (
            not matched
            or len(columns) < 2
            or (noun == "sample" and matched < len(ids) and 3 * distinct < len(self.rows))
        ):
            return None
        rivals = [other for n, named, _, other in found if (n, named) == (matched, says_ids) and other != rows]
        if rivals:
            raise RtldaError(
                f"{self.where} has two columns that could hold the {noun} ids. Name the right one '{noun}'."
            )
        header = self._header(min(row for own in rows for row in own), j)
        for name, own in zip(ids, rows):
            if (
                noun == "sample"
                and len({tuple(map(names.same, self.rows[r][:j] + self.rows[r][j + 1 :])) for r in own}) > 1
            ):
                raise RtldaError(
                    f"{self.where} lists sample {name} more than once, with different values. Keep one row."
                )
        joined = [[column[own[0]] if own else "" for own in rows] for column in columns]
        return [(name, cells) for i, (name, cells) in enumerate(zip(header, joined)) if i != j]

    def _says_ids(self, column: list[str]) -> bool:
        return any(cell and names.has_role(cell, "sample", "gene", "subject", "id") for cell in column[:5])

    def _header(self, first: int, id_column: int) -> list[str]:
        """The column names: the first full row above the matched ones, unless it is just another row."""
        width = len(self.rows[0])
        full = [
            row for row in self.rows[:first] if sum(map(bool, row)) >= max(width // 2 + 1, 2) - (not row[id_column])
        ]
        roles = ("sample", "gene", "subject", "id")
        header = next((row for row in full if names.has_role(row[id_column], *roles)), full[0] if full else None)
        return [(header[j] if header else "") or f"column {j + 1}" for j in range(width)]

    def by_position(self, total: int, ids_unknown: bool) -> list[tuple[str, list[str]]] | None:
        """The columns as they stand, if there is one row for each sample and no ids that say otherwise."""
        rows = self.rows
        if len(rows) <= 2 and len(rows[-1]) == total:
            rows = [[cell] for cell in rows[-1]]
        if len(rows[0]) > 1 and not ids_unknown and any(len(set(c[-total:])) == total for c in zip(*rows)):
            return None
        first = rows[0]
        has_header = len(rows) == total + 1 and not any(row[-1] == first[-1] for row in rows[1:])
        named = any(names.has_role(cell, "class", "outcome") for cell in first)
        if not has_header and (len(rows) != total or named):
            return None
        header = first if has_header else [f"column {j + 1}" for j in range(len(first))]
        return list(zip(header, map(list, zip(*rows[-total:]))))

    def mismatch(self, ids: list[str], noun: str) -> RtldaError:
        theirs = [row[0] for row in self.rows[1:]] or self.rows[0]
        return RtldaError(
            f"{self.where} names none of the {len(ids):,} {noun}s. Their ids look like {listing(ids, 3)}; its "
            f"first column has {listing(theirs, 3)}. Use the same ids in both, and check --samples-in."
        )
