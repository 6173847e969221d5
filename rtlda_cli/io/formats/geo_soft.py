"""GEO's GDS SOFT files: ^SUBSET blocks that each give one level of a factor, and then the table."""

import re
from dataclasses import dataclass, field

from ...data.dataset import Dataset, check_size
from .. import body
from ..annotations import Field, annotations
from ..lines import Lines
from ..options import Options
from .geo import cells_of, rows_until, take_entries, whole_rows

ID_COLUMNS = 2  # ID_REF and IDENTIFIER


@dataclass
class _Header:
    """What the lines up to the first row of values say."""

    columns: list[str] = field(default_factory=list)
    subsets: list[dict[str, str]] = field(default_factory=list)  # each has a type, a description and sample_id
    declared_genes: str = ""
    has_markers: bool = False  # old files have none around their table


def matches(head: list[str]) -> bool:
    return bool(re.match(r"(?i)\^(database|dataset|series|platform|sample)\b", head[0]))


def read(lines: Lines, options: Options) -> Dataset:
    header = _take_header(lines)
    text, numeric = [], []
    for j, name in enumerate(header.columns):
        if name.upper().startswith("GSM"):
            numeric.append(j)
        elif j < ID_COLUMNS or name.lower() in ("gene title", "gene symbol"):
            text.append(j)
    if text[:1] != [0] or not numeric:
        raise lines.error("has no GSM columns in its table. Download the series matrix file, or a GDS file.")
    check_size(len(numeric), 1, lines.name)
    rows = rows_until(lines, "!dataset_table_end", required=header.has_markers)
    if len(header.columns) > ID_COLUMNS + len(numeric):  # a full SOFT file, whose gene annotations are free text
        rows = whole_rows(rows, len(header.columns))
    (ids, *texts), values = body.read(rows, body.Columns(lines.name, header.columns, text, numeric))
    samples = [header.columns[j] for j in numeric]
    gene_fields = [(header.columns[j], cells) for j, cells in zip(text[1:], texts)]
    data = Dataset(values.T, samples, ids, annotations(_factors(header.subsets, samples)), annotations(gene_fields))
    if header.declared_genes.isdecimal() and header.declared_genes != str(len(ids)):
        return data.noting(f"{lines.name} declares {header.declared_genes} genes but has {len(ids):,}.")
    return data


def _take_header(lines: Lines) -> _Header:
    header = _Header()
    for line in take_entries(lines, "id_ref\t"):
        if line.upper().startswith("ID_REF"):
            header.columns = cells_of(line.rstrip())
            return header
        name, _, value = (part.strip() for part in line.partition("="))
        name = name.lower()
        if name in ("^series", "^platform", "^sample"):
            raise lines.error("is a family or platform SOFT file. Download the series matrix file, or a GDS file.")
        if name == "^subset":
            header.subsets.append({})
        elif name.startswith("!subset_") and header.subsets:
            subset, key = header.subsets[-1], name.removeprefix("!subset_")
            subset[key] = ",".join(filter(None, [subset.get(key), value]))  # a list may go on over several lines
        elif name == "!dataset_feature_count":
            header.declared_genes = value
        elif name == "!dataset_table_begin":
            header.has_markers = True
    raise lines.error("is cut off: it has no table that starts with ID_REF. Download it again.")


def _factors(subsets: list[dict[str, str]], samples: list[str]) -> list[Field]:
    """For each factor, the level of each sample."""
    factors: dict[str, dict[str, str]] = {}
    for subset in subsets:
        levels = factors.setdefault(subset.get("type", "subset"), {})
        for sample in re.findall(r"\w+", subset.get("sample_id", "")):
            levels[sample] = subset.get("description", "")
    return [(factor, [levels.get(sample, "") for sample in samples]) for factor, levels in factors.items()]
