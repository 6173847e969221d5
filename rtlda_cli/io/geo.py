"""GEO downloads: series matrix files and GDS SOFT files."""

import re
from collections.abc import Iterator

from ..data.dataset import Dataset
from ..errors import listing
from . import body
from .grid import annotations
from .options import Options
from .source import Line, Lines

_KEPT = {
    "title": "title",
    "source_name_ch1": "source",
    "source_name_ch2": "source ch2",
    "description": "description",
}


def is_series(head: list[str]) -> bool:
    return head[0].lstrip('"').lower().startswith(("!series_", "!sample_"))


def is_soft(head: list[str]) -> bool:
    return bool(re.match(r"(?i)\^(database|dataset|series|platform|sample)\b", head[0]))


def _until(lines: Lines, marker: str, required: bool) -> Iterator[Line]:
    for number, line in lines:
        if line[:40].lstrip('"').lower().startswith(marker):
            for _ in lines:  # to the end, where gzip checks its sum
                pass
            return
        yield number, line
    if required:
        raise lines.error(f"is cut off: its table has no {marker} line. Download it again.")


def series_header(lines: Lines) -> tuple[list[str], list[tuple[str, list[str]]], list[str]]:
    """Read up to the table: sample accessions, sample annotations and supplementary files."""
    fields: dict[str, dict[int, str]] = {}
    accessions, files = [], []
    for _, line in lines:
        name, *cells = body.split(line, "\t")
        name = name.lower()
        if name == "!series_matrix_table_begin":
            break
        if name == "!series_supplementary_file":
            files += [cell.rsplit("/", 1)[-1] for cell in cells if cell]
        elif name == "!sample_geo_accession":
            accessions = [cell for cell in cells if cell]
        for i, cell in enumerate(cells if name.startswith("!sample_") else []):
            if name.startswith("!sample_characteristics"):
                # Rows are ragged, so each cell carries its own key.
                key, colon, value = (part.strip() for part in cell.partition(":"))
                key, value = (key, value) if colon else ("characteristics", key)
                key += " ch2" * name.endswith("ch2")
                key = next((known for known in fields if known.lower() == key.lower()), key)
            else:
                key, value = _KEPT.get(name.removeprefix("!sample_"), ""), cell
            if key and value:
                known = fields.setdefault(key, {})
                known[i] = f"{known[i]}; {value}" if i in known else value
    else:
        raise lines.error("is cut off: it has no !series_matrix_table_begin line. Download it again.")
    if not accessions:
        raise lines.error("has no !Sample_geo_accession line, so its annotations cannot be matched to samples.")
    return (
        accessions,
        [(key, [own.get(i, "") for i in range(len(accessions))]) for key, own in fields.items()],
        files,
    )


def read_series(lines: Lines, options: Options) -> Dataset:
    accessions, fields, files = series_header(lines)
    table = _until(lines, "!series_matrix_table_end", required=True)
    header = [name for name in body.split(next(table, (0, ""))[1], "\t") if name]
    if not header[1:] or not set(header[1:]) <= set(accessions):
        raise lines.error("the columns of its table are not the samples in its !Sample_geo_accession line.")
    (ids,), values = body.read(table, body.Columns(lines.name, header, [0], list(range(1, len(header)))))
    if not ids:
        raise lines.error(
            f"describes {len(accessions)} samples, but its table is empty, as is usual for sequencing. The values "
            f"are in the series' supplementary files{f' ({listing(files, 3)})' if files else ''}. Read one of "
            "those, and give this file as --labels."
        )
    order = [accessions.index(name) for name in header[1:]]
    return Dataset(values.T, header[1:], ids, annotations([(k, [cells[i] for i in order]) for k, cells in fields]))


def read_soft(lines: Lines, options: Options) -> Dataset:
    subsets: list[dict[str, str]] = []
    declared, marked = "", False
    for _, line in lines:
        if line.upper().startswith("ID_REF"):
            break
        name, _, value = (part.strip() for part in line.partition("="))
        name = name.lower()
        if name in ("^series", "^platform", "^sample"):
            raise lines.error("is a family or platform SOFT file. Download the series matrix file, or a GDS file.")
        if name == "^subset":
            subsets.append({})
        elif name.startswith("!subset_") and subsets:
            subsets[-1][name[8:]] = ",".join(filter(None, [subsets[-1].get(name[8:]), value]))
        elif name == "!dataset_feature_count":
            declared = value
        marked |= name == "!dataset_table_begin"
    else:
        raise lines.error("is cut off: it has no table that starts with ID_REF. Download it again.")
    header = body.split(line.rstrip(), "\t")
    numeric = [j for j, name in enumerate(header) if name.upper().startswith("GSM")]
    text = [j for j, name in enumerate(header) if j < 2 or name.lower() in ("gene title", "gene symbol")]
    text = [j for j in text if j not in numeric]
    rows = _until(lines, "!dataset_table_end", required=marked)
    (ids, *texts), values = body.read(rows, body.Columns(lines.name, header, text, numeric))
    samples = [header[j] for j in numeric]
    factors: dict[str, dict[str, str]] = {}
    for subset in subsets:
        members = dict.fromkeys(re.findall(r"\w+", subset.get("sample_id", "")), subset.get("description", ""))
        factors.setdefault(subset.get("type", "subset"), {}).update(members)
    info = [(factor, [levels.get(sample, "") for sample in samples]) for factor, levels in factors.items()]
    data = Dataset(
        values.T,
        samples,
        ids,
        annotations(info),
        annotations([(header[j], t) for j, t in zip(text[1:], texts)]),
    )
    short = declared.isdecimal() and declared != str(len(ids))
    return data.noting(*[f"{lines.name} declares {declared} genes but has {len(ids):,}."] * short)
