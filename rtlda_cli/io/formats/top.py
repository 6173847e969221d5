"""The top of a delimited file, past its preamble, as the readers of instruments' and counters' exports see it."""

import re
from dataclasses import dataclass
from itertools import takewhile

from ...core import names
from ...data.dataset import MAX_SAMPLES, Dataset
from .. import body
from ..layout import ids, summary_rows
from ..numbers import Decimal, is_missing, is_number
from ..options import Options
from ..source import Lines
from . import delimited

LINES = 40  # enough to be past any preamble
ROWS = 12  # under the header, that show which columns hold numbers
MAX_COLUMNS = 2 * MAX_SAMPLES  # a wider table has its genes in columns
_SECTION = re.compile(r"\[[\w ]+\][\t,; ]*")  # Illumina's [Header], [Sample Probe Profile], ...
_HEADING = re.compile(r"(.* )?(ids?|names?|symbols?|ref|genes?|probes?)|v1")


@dataclass(frozen=True)
class Top:
    skipped: int  # lines of preamble
    separator: str
    header: list[str]  # the first row, which may turn out to hold values
    lines: list[str]  # the next few

    def rows(self) -> list[list[str]]:
        rows = (body.split(line, self.separator) for line in self.lines)
        return [row for row in rows if len(row) >= len(self.header)]

    def numeric(self) -> list[int]:
        """The columns whose filled cells are mostly numbers."""
        columns = ([cell for cell in column if not is_missing(cell)] for column in zip(self.header, *self.rows()))
        return [j for j, cells in enumerate(columns) if sum(map(is_number, cells)) >= max(1, len(cells) / 2)]

    def decimal(self, options: Options, columns: list[int]) -> Decimal | None:
        return options.decimal_for([row[j] for row in self.rows() for j in columns], self.separator)

    def starts_with_heading(self) -> bool:
        """Whether the first cell names a column of ids, and is not an id itself."""
        first = self.header[0]
        return names.has_role(first, "id", *names.GENE_FIELDS) or bool(_HEADING.fullmatch(names.plain(first)))

    def was_a_gene(self, data: Dataset) -> bool:
        """Whether the row that `data` took for its header is a gene's counts, as from HTSeq on several samples."""
        if self.starts_with_heading() or is_number(self.header[0]) or not all(map(str.isdecimal, self.header[1:])):
            return False
        shapes = {re.sub(r"\d+", "0", row[0]) for row in [self.header, *self.rows()]}
        last_rows = [*data.genes[-1:], *(one.name for one in data.set_aside)]
        return len(self.header) > 1 and (len(shapes) == 1 or any(map(summary_rows.is_summary, last_rows)))

    def describes_samples(self, options: Options) -> bool:
        """Whether a column is one that only a table with samples in rows would have."""
        for name, *cells in zip(self.header, *self.rows()):
            if names.has_role(name, "sample", "subject") or names.same(name) in options.named:
                return True
            if names.has_role(name, "class", "outcome") and not ids.are_names(cells):
                return True
        return False


def first_table(lines: Lines) -> Lines:
    """The first table of an Illumina report, which is in sections. Other files are whole."""
    if not lines.peek(1)[0].startswith("[Header]"):
        return lines
    lines.take(1)
    if not any(_SECTION.fullmatch(text) for _, text in lines) or not lines.peek(1):
        raise lines.error("has no table after its [Header] section. It may be cut off.")
    return Lines(takewhile(lambda line: not _SECTION.fullmatch(line[1]), lines), lines.name)


def find(lines: Lines, separator: str | None) -> Top | None:
    if max(map(lines.peek(1)[0].count, "\t,; ")) > MAX_COLUMNS:
        return None
    head = lines.peek(LINES)
    separator = separator or delimited.separator_of(head)
    if head[-1].count(separator) > MAX_COLUMNS:
        return None
    last = body.split(head[-1], separator)
    for i, line in enumerate(head[:-1]):
        cells = body.split(line, separator)
        is_comment = line.startswith("#") and len(cells) != len(last)
        is_title = sum(map(bool, cells)) <= sum(map(bool, last)) / 2 and bool(cells and cells[0])
        if is_comment or is_title or not any(cells):
            continue
        if len(cells) == len(last) - 1 and last[-1]:
            cells.insert(0, "")  # R leaves out the name of the id column
        while len(cells) > 1 and not cells[-1] and not any(last[len(cells) - 1 :]):
            cells.pop()
        return Top(i, separator, cells, head[i + 1 : i + 1 + ROWS])
    return None
