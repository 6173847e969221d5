"""GEO series matrix files: !Sample_ lines with one cell for each sample, and then the table."""

from dataclasses import dataclass

from ...core.errors import RtldaError, listing
from ...core.spelling import flag
from ...data.dataset import Dataset, check_size
from .. import body
from ..annotations import Field, annotations
from ..lines import Lines
from ..options import Options
from .geo import cells_of, rows_until, take_entries

# The lines that become annotations, besides the characteristics.
_KEPT = {
    "!sample_title": "title",
    "!sample_source_name_ch1": "source",
    "!sample_source_name_ch2": "source ch2",
    "!sample_description": "description",
}
_Cells = dict[str, dict[int, str]]  # for each annotation, the cells of the samples that have one


@dataclass(frozen=True)
class Series:
    """What the lines before the table say."""

    accessions: list[str]
    fields: list[Field]  # in the order of `accessions`
    supplementary_files: list[str]


def matches(head: list[str]) -> bool:
    return head[0].lstrip('"').lower().startswith(("!series_", "!sample_"))


def read(lines: Lines, options: Options) -> Dataset:
    series = take_header(lines)
    rows = rows_until(lines, "!series_matrix_table_end", required=True)
    _, line = next(rows, (0, ""))
    header = [name for name in cells_of(line) if name]
    samples = header[1:]
    if not samples or not set(samples) <= set(series.accessions):
        raise lines.error("the columns of its table are not the samples in its !Sample_geo_accession line.")
    (ids,), values = body.read(rows, body.Columns(lines.name, header, [0], list(range(1, len(header)))))
    if not ids:
        raise _empty_table(series, lines)
    places = {name: i for i, name in enumerate(series.accessions)}
    order = [places[name] for name in samples]
    fields = [(name, [cells[i] for i in order]) for name, cells in series.fields]
    return Dataset(values.T, samples, ids, annotations(fields))


def take_header(lines: Lines) -> Series:
    """Read up to the table."""
    found: _Cells = {}
    accessions, files = [], []
    for line in take_entries(lines, "!series_matrix_table_begin"):
        name, *cells = cells_of(line)
        name = name.lower()
        if name == "!series_matrix_table_begin":
            break
        if name == "!series_supplementary_file":
            files += [cell.rsplit("/", 1)[-1] for cell in cells if cell]
        elif name == "!sample_geo_accession":
            accessions = [cell for cell in cells if cell]
            check_size(len(accessions), 1, lines.name)
        elif name.startswith("!sample_characteristics"):
            _add_characteristics(found, cells, second_channel=name.endswith("ch2"))
        elif name in _KEPT:
            for sample, cell in enumerate(cells):
                _add(found, _KEPT[name], sample, cell)
    else:
        raise lines.error("is cut off: it has no !series_matrix_table_begin line. Download it again.")
    if not accessions:
        raise lines.error("has no !Sample_geo_accession line, so its annotations cannot be matched to samples.")
    fields = [(key, [own.get(i, "") for i in range(len(accessions))]) for key, own in found.items()]
    return Series(accessions, fields, files)


def _add_characteristics(found: _Cells, cells: list[str], second_channel: bool) -> None:
    """Rows of characteristics are ragged, so each cell carries its own key: "tissue: liver"."""
    for sample, cell in enumerate(cells):
        key, colon, value = (part.strip() for part in cell.partition(":"))
        if not colon:
            key, value = "characteristics", key
        if second_channel:
            key += " ch2"
        first_spelling = next((known for known in found if known.lower() == key.lower()), key)
        _add(found, first_spelling, sample, value)


def _add(found: _Cells, key: str, sample: int, value: str) -> None:
    if key and value:
        cells = found.setdefault(key, {})
        cells[sample] = f"{cells[sample]}; {value}" if sample in cells else value


def _empty_table(series: Series, lines: Lines) -> RtldaError:
    files = f" ({listing(series.supplementary_files, 3)})" if series.supplementary_files else ""
    return lines.error(
        f"describes {len(series.accessions)} samples, but its table is empty, as is usual for sequencing. The values "
        f"are in the series' supplementary files{files}. Read one of those, and give this file as {flag('--labels')}."
    )
