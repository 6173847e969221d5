"""Flags that several commands share, each defined once, in groups."""

import inspect
from collections.abc import Callable
from functools import wraps
from typing import TYPE_CHECKING, Annotated, Any, Literal, NamedTuple

import typer
from typer import Option

from ..method import Cutoff, RuleName

if TYPE_CHECKING:
    from ..data.dataset import Dataset

Format = Literal["text", "tsv", "csv", "json", "markdown", "latex", "html"]
Text = str | None
Texts = list[str] | None


def flag(metavar: str, text: str, *names: str) -> Any:
    return Option(*names, metavar=metavar, help=text, show_default=False)


Seed = Annotated[int, Option(min=0, metavar="N", help="Seed for everything that is random.")]
Subject = Annotated[Text, flag("COLUMN", "Which subject each sample is from.")]
Time = Annotated[Text, flag("COLUMN", "When each sample was taken.")]
Output = Annotated[
    Text,
    flag("FILE", "Write here: .gct and .csv are plain exports, anything else rtlda's table.", "-o", "--output"),
]


class Input(NamedTuple):
    files: Annotated[
        Texts,
        typer.Argument(help="Tables, joined on gene id. Standard input by default.", show_default=False),
    ] = None
    dataset: Annotated[Text, flag("NAME", "Bundled data instead of files; see rtlda datasets.")] = None
    labels: Annotated[Texts, flag("FILE", "A sample sheet, CLS file or GEO series matrix. Repeatable.")] = None
    label_column: Annotated[Text, flag("NAME", "The column or annotation that holds the class.")] = None
    label_pattern: Annotated[Text, flag("REGEX", "Take the class from sample titles or ids, as in 'tumor|normal'.")] = (
        None
    )
    cls_order: Annotated[Literal["index", "appearance"] | None, Option(help="What the codes of a CLS file mean.")] = (
        None
    )
    classes: Annotated[Texts, flag("NAME", "Keep these classes, in this order. Repeatable.", "--class")] = None
    drop_classes: Annotated[Texts, flag("NAME", "Leave a class out. Repeatable.", "--drop-class")] = None
    merge: Annotated[Texts, flag("NEW=A,B", "Join classes. Repeatable.")] = None
    drop_unlabelled: Annotated[bool, Option("--drop-unlabelled", help="Leave out samples that have no class.")] = False
    samples_in: Annotated[Literal["rows", "columns"] | None, Option(help="Which way round the table is.")] = None
    sheet: Annotated[Text, flag("NAME", "The sheet of a workbook. The first by default.")] = None
    genes: Annotated[Text, flag("FILE", "Symbols or descriptions by gene id, such as a GEO platform table.")] = None
    annotations: Annotated[Texts, flag("NAME", "A numeric column that is not a gene. Repeatable.", "--annotation")] = (
        None
    )
    decimal: Annotated[Literal["point", "comma"] | None, Option(help="The decimal mark, where 1,234 is ambiguous.")] = (
        None
    )
    encoding: Annotated[Text, flag("NAME", "For text that is not UTF-8 or UTF-16, such as cp1252.")] = None

    @property
    def paths(self) -> list[str | None]:
        return [*(self.files or ([] if self.dataset else ["-"])), *(self.labels or []), self.genes]

    def read(self, *columns: str | None, **more: Any) -> "Dataset":
        """`columns` are those that other flags name."""
        from ..io.bundled import path_of
        from ..io.reader import read

        settings = {name: value for name, value in self._asdict().items() if value is not None}
        files, dataset = settings.pop("files", []), settings.pop("dataset", None)
        if files and dataset:
            raise typer.BadParameter("Give files or --dataset, not both.")
        settings["annotations"] = [
            *(self.annotations or []),
            *(name for name in columns if name and name != "none"),
        ]
        return read(*([path_of(dataset)] if dataset else files), **settings, **more)


class RuleOptions(NamedTuple):
    rule: Annotated[RuleName, Option(help="Ridge-type LDA, regularized QDA, growth curves, or the blend.")] = "rtlda"
    ridge: Annotated[float | None, flag("X", "rtlda: the ridge. Hyodo's by default.")] = None
    lam: Annotated[
        float | None, flag("0..1", "rda, growth: pooling of the classes. Tuned if left out.", "--lambda")
    ] = None
    nu: Annotated[float | None, flag("0..1", "rda, growth: shrinkage toward a sphere. Tuned if left out.")] = None
    degree: Annotated[int | None, flag("N", "growth: degree of the curves. 1 by default.")] = None
    subject: Subject = None
    time: Time = None
    covariates: Annotated[Texts, flag("COLUMN", "growth: a subject covariate. Repeatable.", "--covariate")] = None
    priors: Annotated[str, Option(metavar="WHICH", help="equal, sample, or as in ALL=0.9,AML=0.1.")] = "equal"
    cutoff: Annotated[Cutoff, Option(help="Where to draw the boundary.")] = "priors"
    calibrate: Annotated[bool, Option(help="Calibrate scores before priors act on them.")] = True
    group: Annotated[Text, flag("COLUMN", "Keep these samples in one fold. A patient id by default; or none.")] = None
    seed: Seed = 0

    @property
    def columns(self) -> list[str | None]:
        return [self.subject, self.time, self.group, *(self.covariates or [])]

    @property
    def settings(self) -> dict[str, Any]:
        return self._asdict() | {"covariates": self.covariates or []}


class Report(NamedTuple):
    form: Annotated[Format | None, Option("--format", help="By default, from the suffix of -o.")] = None
    output: Annotated[Text, flag("FILE", "Write here instead of standard output.", "-o", "--output")] = None


class Parallel(NamedTuple):
    jobs: Annotated[int | None, flag("N", "Processes to use. By default all cores, once a job is long enough.")] = None
    scheduler: Annotated[Text, flag("ADDRESS", "Send the work to this Dask cluster.")] = None


GROUPS = (Input, RuleOptions, Report, Parallel)


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer each field of a group of flags as a parameter, and hand the command the group."""
    parameters, groups = [], {}
    for name, parameter in inspect.signature(command).parameters.items():
        if (group := parameter.annotation) in GROUPS:
            groups[name] = group
            for field, kind in group.__annotations__.items():
                default = group._field_defaults[field]
                parameters.append(inspect.Parameter(field, parameter.KEYWORD_ONLY, default=default, annotation=kind))
        else:
            parameters.append(parameter.replace(kind=parameter.KEYWORD_ONLY))

    @wraps(command)
    def run(**values: Any) -> None:
        from .terminal import progress_bars

        packed = {name: group(*(values.pop(field) for field in group._fields)) for name, group in groups.items()}
        try:
            with progress_bars():
                command(**packed, **values)
        except BrokenPipeError:  # as after "| head"
            raise typer.Exit(141) from None

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def numbers(text: str, kind: type, name: str) -> list:
    try:
        return [kind(part) for part in text.split(",")]
    except ValueError:
        raise typer.BadParameter(f"{text!r} is not a list of numbers, such as 5,10.", param_hint=name) from None


def gene_counts(text: str) -> str:
    """Check --k before any data is read."""
    parts = text.lower().replace(" ", "").split(",")
    if not all(part in ("all", "auto") or (part.isdecimal() and int(part) > 0) for part in parts):
        raise typer.BadParameter(f"{text!r}: give a whole number of 1 or more, all, or auto. Write 1000, not 1,000.")
    if any(part.startswith("0") for part in parts):
        raise typer.BadParameter(f"{text!r}: commas separate values of k. Write 1050, not 1,050.")
    return ",".join(parts)
