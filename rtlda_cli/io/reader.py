"""Read the user's files, and attach labels and gene annotations."""

import codecs
import os
from collections.abc import Sequence

from ..core import names
from ..core.errors import RtldaError
from ..core.settings import check_choice
from ..core.spelling import flag
from ..data.dataset import Dataset
from ..steps.collapse import collapse_of
from . import platforms
from .files import read_table, read_tables
from .layout import not_genes
from .options import Options
from .sheets import attach, join, renamed, subset
from .sheets.genes import GeneTables
from .sheets.labels import choose
from .sheets.matching import key
from .sheets.sheet import Sheet, read_sheet
from .source import PathLike


def read_folds(path: PathLike, samples: list[str], encoding: str | None) -> list[dict[str, str]]:
    """For each repeat, the fold of each sample."""
    sheet = join.read_joinable(path, encoding)
    if (fields := join.join_samples(sheet, samples)) is None:
        raise join.mismatch(sheet, samples, "sample")
    repeats = [cells for name, cells in fields if not names.has_role(name, "class", "outcome", "subject")]
    if not repeats:
        raise RtldaError(f"{os.fspath(path)} has no column of fold numbers.")
    return [dict(zip(samples, map(key, cells))) for cells in repeats]


def _as_list(value: PathLike | Sequence[PathLike] | None) -> list:
    if value is None:
        return []
    return [value] if isinstance(value, str | os.PathLike) else list(value)


def _check_encoding(encoding: str | None) -> None:
    try:
        "".encode(codecs.lookup(encoding or "utf-8").name)  # also refuses codecs that are not for text, such as hex
    except LookupError:
        raise RtldaError(f"{flag('--encoding', encoding)}: no such encoding. Try cp1252 or mac-roman.") from None


def _read_label_files(
    paths: list[PathLike], encoding: str | None, cls_order: str | None
) -> tuple[list[Sheet], list[str]]:
    """The sheets, and the labels of all CLS files end to end."""
    sheets, cls_labels = [], []
    for path in paths:
        found = read_sheet(path, encoding, cls_order)
        if isinstance(found, Sheet):
            sheets.append(found)
        else:
            cls_labels += found
    return sheets, cls_labels


def read(
    *files: PathLike,
    labels: PathLike | Sequence[PathLike] | None = None,
    label_column: str | None = None,
    label_pattern: str | None = None,
    cls_order: str | None = None,
    classes: Sequence[str] = (),
    drop_classes: Sequence[str] = (),
    merge: Sequence[str] = (),
    drop_unlabelled: bool = False,
    where: str | Sequence[str] = (),
    drop_samples: str | Sequence[str] = (),
    samples_in: str | None = None,
    sheet: str | None = None,
    measure: str | None = None,
    long: str | None = None,
    ct: bool = False,
    genes: PathLike | Sequence[PathLike] | None = None,
    collapse: str | None = None,
    shared_with: PathLike | None = None,
    annotations: Sequence[str] = (),
    decimal: str | None = None,
    encoding: str | None = None,
    expect_genes: Sequence[str] = (),
    lenient: bool = False,
) -> Dataset:
    """Read and join files ("-" is standard input). The settings are those of the flags with these names.

    `expect_genes` are a model's ids. They help to tell which way round a table is, and are looked up in `genes` too.
    `collapse` is then left to the model, which has its own choice of probes. `lenient` accepts a file of labels alone,
    and a sheet with several possible label columns.
    """
    check_choice("--samples-in", samples_in, (None, "rows", "columns"))
    check_choice("--decimal", decimal, (None, "point", "comma"))
    check_choice("--cls-order", cls_order, (None, "index", "appearance"))
    check_choice("--collapse", collapse, (None, "symbol"))
    _check_encoding(encoding)
    # Labels first: they are evidence on which way round the tables are.
    sheets, cls_labels = _read_label_files(_as_list(labels), encoding, cls_order)
    conditions = subset.conditions(_as_list(where))
    named = [name for name in (label_column, *_as_list(annotations), *dict(conditions)) if name]
    options = Options(
        samples_in=samples_in,
        sheet=sheet,
        measure=measure,
        long=long,
        ct=ct,
        encoding=encoding,
        decimal=decimal,
        annotations=named,
        sample_ids={key(cell) for one in sheets for row in one.rows for cell in row if cell},
        label_count=len(cls_labels),
        gene_ids=set(expect_genes),
    )
    tables = GeneTables(_as_list(genes or None), encoding)

    def to_symbols(one: Dataset) -> Dataset:
        return platforms.collapsed(tables.annotate(one.lift(*named)), collapse)

    data = read_tables(files, options, cls_order, lenient, to_symbols if collapse else None)
    if not (collapse and len(files) > 1 and collapse_of(data.steps)):  # or else each file has had its own table
        data = tables.annotate(data)
    data = platforms.for_model(data, tables, options.gene_ids)
    other = None
    if shared_with:
        other = read_table(shared_with, Options(encoding=encoding, gene_ids=set(data.genes), may_be_list=True))
        other = renamed.as_expected(tables.annotate(other), tables.current, data.genes)
    tables.refuse_unused(data.genes)
    data, added = attach.sample_sheets(data, sheets)
    if cls_labels:
        data, added = attach.cls_labels(data, cls_labels), ["class"]
    data = subset.subset(data.lift(*named), conditions, _as_list(drop_samples))
    merge, classes, drop_classes = _as_list(merge), _as_list(classes), _as_list(drop_classes)
    meant = subset.named_classes(merge, classes, drop_classes)
    data = choose(data, added, _as_list(annotations), label_column, label_pattern, lenient, meant)
    data = not_genes.without_class_copies(subset.edit_classes(data, merge, classes, drop_classes, drop_unlabelled))
    if not expect_genes:
        data = platforms.collapsed(data, collapse)
    return platforms.limited_to(data, other, shared_with) if other and shared_with else data
