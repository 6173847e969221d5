"""A table as it was laid out, and the decision whether its samples are in rows or in columns."""

from collections import Counter
from dataclasses import dataclass, field, replace

import numpy as np

from .. import names
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..errors import RtldaError, listing
from .options import Options
from .sheet import key

NUMBERED = "The samples have no ids, so they are numbered in order."
_NOT_IDS = ("description", "class", "outcome", "time", "nuisance", "position")


def numbered(total: int) -> list[str]:
    return [str(i) for i in range(1, total + 1)]


def annotations(columns: list[tuple[str, list[str]]]) -> dict[str, list[str]]:
    """Annotations by name. A name that repeats gets a number."""
    out: dict[str, list[str]] = {}
    for name, cells in columns:
        unique = next(option for i in range(len(out) + 1) if (option := f"{name} {i + 1}" if i else name) not in out)
        out[unique] = [names.cell(cell) for cell in cells]
    return out


@dataclass
class Grid:
    where: str
    header: list[str]
    text: dict[int, list[str]]  # text columns, by position
    numeric: list[int]  # positions of the columns of `values`
    values: Array
    above: list[tuple[str, list[str]]] = field(default_factory=list)  # annotation rows under the header

    def to_dataset(self, options: Options) -> Dataset:
        self.text = {j: cells for j, cells in self.text.items() if self.header[j] or any(cells)}
        notes = self._drop_empty_last_column()
        id_column = self._id_column()
        if options.samples_in:
            in_rows = options.samples_in == "rows"
        elif in_rows := self._samples_in_rows(id_column, options):
            notes += ["Read with samples in rows. --samples-in columns reads it the other way."] * bool(self.numeric)
        data = self._by_rows(id_column, options) if in_rows else self._by_columns(id_column, options)
        return data.noting(*notes)

    @property
    def columns(self) -> list[str]:
        return [self.header[j] for j in self.numeric]

    def _drop_empty_last_column(self) -> list[str]:
        if len(self.numeric) < 2 or not np.isnan(self.values[:, -1]).all():
            return []
        self.values = self.values[:, :-1]
        self.above = [(name, cells[:-1]) for name, cells in self.above]
        return [f"Ignored the last column, {self.header[self.numeric.pop()]!r}, which is empty."]

    def _id_column(self) -> int | None:
        first_number = self.numeric[0] if self.numeric else len(self.header)
        leading = [j for j in self.text if j < first_number]
        usable = [j for j in leading if not names.has_role(self.header[j], *_NOT_IDS)]
        for roles in [("sample",), ("gene",)]:
            named = [j for j in self.text if names.has_role(self.header[j], *roles)]
            # A column that says that it holds ids beats row numbers, and a sample id beats a patient's.
            if named and (not usable or roles == ("sample",) or self._is_counter(usable[0])):
                return named[0]
        described = [j for j in leading if names.has_role(self.header[j], "description")]
        return next(iter(usable + described), None)

    def _is_counter(self, j: int) -> bool:
        return not self.header[j] and all(cell.isdecimal() for cell in self.text[j][:50])

    def _samples_in_rows(self, id_column: int | None, options: Options) -> bool:
        """The evidence, strongest first."""
        rows, columns = [] if id_column is None else self.text[id_column], self.columns
        corner = "" if id_column is None else self.header[id_column]
        if not columns:
            return True
        if options.gene_ids:
            in_rows, in_header = (len(options.gene_ids.intersection(ids)) for ids in (rows, columns))
            if in_rows != in_header:
                return in_header > in_rows
        if options.sample_ids:
            down, across = (_share(ids, options.sample_ids) for ids in (rows, columns))
            numbered_genes = names.has_role(corner, "gene") and rows[0].isdecimal()
            if max(down, across) > 0.5 and down != across and not numbered_genes:
                return down > across
        fields = [self.header[j] for j in self.text if j != id_column]
        if any(names.same(name) in options.named for name in [corner, *fields]):
            return True
        if self.above:
            return False
        if any(names.has_role(name, "class", "subject") for name in fields):
            return True
        if names.has_role(corner, "gene", "symbol"):
            return False
        n_rows = len(self.values)
        if options.label_count in (n_rows, len(columns)) and n_rows != len(columns):
            return options.label_count == n_rows
        if names.has_role(corner, "sample", "subject"):
            return n_rows <= max(50, len(columns)) or bool(fields)
        if id_column is None and fields and not any(names.has_role(f, "symbol", "description") for f in fields):
            return True
        if any(names.has_role(name, "outcome", "nuisance", "time") for name in fields):
            return True
        others = [cells for name, cells in self._fields(id_column) if not names.has_role(name, *names.GENE_FIELDS)]
        if n_rows <= 200 and any(1 < len(set(cells)) <= min(10, n_rows // 3) for cells in others):
            return True
        return len(columns) > max(500, 5 * n_rows) and len(set(columns)) > len(columns) / 2

    def _fields(self, id_column: int | None) -> list[tuple[str, list[str]]]:
        # PAM's layout leaves the column of descriptions, after the ids, without a name.
        blank = {j: "description" if self.above and j - 1 == id_column else f"column {j + 1}" for j in self.text}
        return [(self.header[j] or blank[j], cells) for j, cells in self.text.items() if j != id_column]

    def _by_rows(self, id_column: int | None, options: Options) -> Dataset:
        fields, ids = self._fields(id_column), None if id_column is None else self.text[id_column]
        if id_column is not None and ids is not None:
            corner = self.header[id_column]
            # In a long table the first column names the subject, once for each visit.
            timed = any(names.has_role(name, "time") for name, _ in fields) and len(set(ids)) < len(ids)
            if timed or names.has_role(corner, "subject") or names.same(corner) in options.named:
                fields.insert(0, (corner or "subject", ids))
                ids = ids if len(set(ids)) == len(ids) else None
        samples = ids or numbered(len(self.values))
        gene_info = annotations([(name or "description", cells) for name, cells in self.above])
        data = Dataset(self.values, samples, self.columns, annotations(fields), gene_info)
        # R's usual name for the response. Left among the genes, it would give the classes away.
        response: list[str] = [name for name in ("y", "Y") if name in data.genes and "x" not in data.genes]
        response += [name for name in data.genes[:5] + data.genes[-5:] if names.has_role(name, *names.ANNOTATIONS)]
        return data.lift(*response).noting(*[NUMBERED] * (ids is None))

    def _by_columns(self, id_column: int | None, options: Options) -> Dataset:
        self._refuse_text_samples(id_column, options)
        genes = numbered(len(self.values)) if id_column is None else self.text[id_column]
        above = [
            (name or ("class" if i == 0 and len(set(cells)) > 1 else f"row {i + 2}"), cells)
            for i, (name, cells) in enumerate(self.above)
        ]
        samples, notes = self.columns, []
        sizes = Counter(map(names.same, samples))
        if len(sizes) <= max(2, len(samples) // 3) and 1 < len(sizes) < len(samples) - 1 and min(sizes.values()) > 1:
            above.insert(0, ("class", samples))
            samples, notes = numbered(len(samples)), ["The header holds class names.", NUMBERED]
        if id_column is None:
            notes.append("The genes have no ids, so they are numbered in order.")
        if other := [name for name, _ in self._fields(id_column) if not names.has_role(name, "symbol", "description")]:
            notes.append(f"Read as gene annotations, not as samples: {listing(other)}.")
        data = Dataset(self.values.T, samples, genes, annotations(above), annotations(self._fields(id_column)))
        if genes and names.plain(genes[-1]) in ("total", "sum", "grand total", "mean", "average"):
            data = data.take_genes(range(len(genes) - 1)).noting(f"Ignored the last row, {genes[-1]!r}.")
        # A row of class codes, left among the genes, would give the classes away.
        ends = data.genes[:5] + data.genes[-5:]
        return replace(data, notes=notes + data.notes).lift(*(name for name in ends if names.has_role(name, "class")))

    def _refuse_text_samples(self, id_column: int | None, options: Options) -> None:
        for j, cells in self.text.items():
            name = self.header[j]
            inside = bool(self.numeric) and self.numeric[0] < j < self.numeric[-1]
            known = names.has_role(name, *names.GENE_FIELDS)
            if j != id_column and not known and (inside or key(name) in options.sample_ids):
                raise RtldaError(
                    f"{self.where}, column {j + 1} ({name}) holds text such as {next(filter(None, cells), '')!r} among "
                    "the values. Correct or remove it. If each row is a sample, give --samples-in rows."
                )


def _share(ids: list[str], known: set[str]) -> float:
    some = ids[:: 1 + len(ids) // 200]
    return sum(key(name) in known for name in some) / max(1, len(some))
