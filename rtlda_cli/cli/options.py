"""Flags that several commands share, each defined once, in groups."""

import os
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple, get_args

import typer

from ..core.names import FILE
from .flags import CLASSES, DECISION, ESTIMATES, FOLDS, INPUT, NEW_SAMPLES, OUTPUT, RUNNING, VISITS, flag

if TYPE_CHECKING:
    from ..data.dataset import Dataset

Format = Literal["text", "tsv", "csv", "json", "markdown", "latex", "html"]
Text = str | None
Texts = list[str] | None
MOST_DIGITS = 100  # of k; Python refuses to convert a very long number

Seed = Annotated[int, flag(RUNNING, "N", "Seed for everything that is random.", min=0)]
Subject = Annotated[Text, flag(VISITS, "COLUMN", "Which subject each sample is from.")]
Time = Annotated[Text, flag(VISITS, "COLUMN", "When each sample was taken.")]
GroupPattern = Annotated[
    Text, flag(FOLDS, "REGEX", "The patient is what this, or its first group, matches in --group or the ids.")
]
Positive = Annotated[
    Text, flag(ESTIMATES, "CLASS", "The class that sensitivity refers to. By default, not the controls.")
]
Prevalence = Annotated[
    float | None, flag(ESTIMATES, "P", "Give predictive values where this share of patients is positive.")
]
By = Annotated[Text, flag(ESTIMATES, "COLUMN", "Also give the measures within these subgroups.")]
ModelFile = Annotated[str, typer.Argument(help="A file written by rtlda fit.")]
MinProbability = Annotated[
    float | None, flag(DECISION, "P", "Give no call unless some class has this probability.", min=0, max=1)
]
ImputeMissing = Annotated[
    bool, flag(NEW_SAMPLES, "", "Fill genes that the samples lack from the training set.", "--impute-missing")
]
Output = Annotated[
    Text,
    flag(OUTPUT, "FILE", "Write here: .gct and .csv are plain exports, and .tsv is rtlda's table.", "-o", "--output"),
]


class Input(NamedTuple):
    files: Annotated[Texts, typer.Argument(help="Tables, joined on gene id. Standard input by default.")] = None
    dataset: Annotated[Text, flag(INPUT, "NAME", "Bundled data instead of files; see rtlda datasets.")] = None
    samples_in: Annotated[Literal["rows", "columns"] | None, flag(INPUT, None, "Which way round the table is.")] = None
    sheet: Annotated[Text, flag(INPUT, "NAME", "The sheet of a workbook. The first visible one by default.")] = None
    measure: Annotated[
        Text, flag(INPUT, "NAME", "Which column to take when each sample has several. The usual one by default.")
    ] = None
    long: Annotated[
        Text, flag(INPUT, "SAMPLE,GENE", "The columns of a long table that name these, if their headings do not say.")
    ] = None
    ct: Annotated[bool, flag(INPUT, "", "The values are qPCR cycles (Ct or delta Ct).", "--ct")] = False
    genes: Annotated[
        Texts,
        flag(INPUT, "FILE", "Symbols or descriptions by gene id, such as a GEO platform table. Repeatable."),
    ] = None
    collapse: Annotated[
        Literal["symbol"] | None, flag(INPUT, None, "Keep one row for each gene symbol: that with the highest mean.")
    ] = None
    shared_with: Annotated[Text, flag(INPUT, "FILE", "Keep only the genes of this list or other table.")] = None
    annotations: Annotated[
        Texts,
        flag(INPUT, "NAME", "A numeric column that is not a gene. Repeatable.", "--annotation"),
    ] = None
    decimal: Annotated[
        Literal["point", "comma"] | None,
        flag(INPUT, None, "The decimal mark, where 1,234 is ambiguous."),
    ] = None
    encoding: Annotated[Text, flag(INPUT, "NAME", "For text that is not UTF-8 or UTF-16, such as cp1252.")] = None
    where: Annotated[Texts, flag(INPUT, "COLUMN=VALUE", "Keep only the samples with this value. Repeatable.")] = None
    drop_samples: Annotated[Texts, flag(INPUT, "ID", "Leave a sample out. Repeatable.", "--drop-sample")] = None

    labels: Annotated[Texts, flag(CLASSES, "FILE", "A sample sheet, CLS file or GEO series matrix. Repeatable.")] = None
    label_column: Annotated[Text, flag(CLASSES, "NAME", "The column or annotation that holds the class.")] = None
    label_pattern: Annotated[
        Text,
        flag(CLASSES, "REGEX", "Take the class from sample titles or ids, as in 'tumor|normal'."),
    ] = None
    cls_order: Annotated[
        Literal["index", "appearance"] | None,
        flag(CLASSES, None, "What the codes of a CLS file mean."),
    ] = None
    classes: Annotated[Texts, flag(CLASSES, "NAME", "Keep these classes, in this order. Repeatable.", "--class")] = None
    drop_classes: Annotated[Texts, flag(CLASSES, "NAME", "Leave a class out. Repeatable.", "--drop-class")] = None
    merge: Annotated[Texts, flag(CLASSES, "NEW=A,B", "Join classes. Repeatable.")] = None
    drop_unlabelled: Annotated[
        bool,
        flag(CLASSES, "", "Leave out samples that have no class.", "--drop-unlabelled"),
    ] = False

    @property
    def paths(self) -> list[str | None]:
        """Every file that is read, so that none is overwritten."""
        tables = self.files or []
        if not tables and not self.dataset:
            tables = ["-"]
        return [*tables, *(self.labels or []), *(self.genes or []), self.shared_with]

    def read(self, *columns: str | None, **more: Any) -> "Dataset":
        """`columns` are those that other flags name."""
        from ..io.bundled import path_of
        from ..io.reader import read

        settings = {name: value for name, value in self._asdict().items() if value is not None}
        files, dataset = settings.pop("files", []), settings.pop("dataset", None)
        if files and dataset:
            raise typer.BadParameter("Give files or --dataset, not both.")
        if dataset:
            files = [path_of(dataset)]
        named = [name for name in columns if name and name != "none"]
        settings["annotations"] = [*(self.annotations or []), *named]
        return _without_folders(read(*files, **settings, **more), [*files, *self.paths])


def _without_folders(data: "Dataset", paths: list[Any]) -> "Dataset":
    """Notes and annotations reach reports and saved files, where a folder's name could give away a patient's."""
    bare = {path: os.path.basename(path) for path in map(str, paths) if os.path.dirname(path)}
    notes = data.notes
    for path in sorted(bare, key=len, reverse=True):
        notes = [note.replace(path, bare[path]) for note in notes]
    # The annotation of each sample's file has whole paths only where the bare names would repeat.
    files = dict.fromkeys(data.sample_info.get(FILE, []))
    told_apart = {path: f"{bare[path]} ({i})" for i, path in enumerate(files, 1) if path in bare}
    info = {name: [told_apart.get(cell, cell) for cell in cells] for name, cells in data.sample_info.items()}
    return replace(data, notes=notes, sample_info=info, classes=[told_apart.get(one, one) for one in data.classes])


class Report(NamedTuple):
    form: Annotated[
        Format | None,
        flag(OUTPUT, "FORMAT", f"One of {', '.join(get_args(Format))}. By default, from the suffix of -o.", "--format"),
    ] = None
    output: Annotated[Text, flag(OUTPUT, "FILE", "Write here instead of standard output.", "-o", "--output")] = None


class Parallel(NamedTuple):
    jobs: Annotated[
        int | None, flag(RUNNING, "N", "Processes to use. By default all cores, once a job is long enough.")
    ] = None
    scheduler: Annotated[Text, flag(RUNNING, "ADDRESS", "Send the work to this Dask cluster.")] = None


def numbers(text: str, kind: type, name: str) -> list:
    try:
        return [kind(part) for part in text.split(",")]
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a list of numbers, such as 5,10.", param_hint=name) from None


def gene_counts(text: str) -> str:
    """Check --k before any data is read."""
    parts = text.lower().replace(" ", "").split(",")
    if not all(
        part in ("all", "auto") or (part.isdecimal() and len(part) < MOST_DIGITS and int(part) > 0) for part in parts
    ):
        raise typer.BadParameter(f"{text!r}: give a whole number of 1 or more, all, or auto. Write 1000, not 1,000.")
    if any(part.startswith("0") for part in parts):
        raise typer.BadParameter(f"{text!r}: commas separate values of k. Write 1050, not 1,050.")
    return ",".join(parts)
