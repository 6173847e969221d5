import os
from typing import TYPE_CHECKING, Annotated, Literal, NamedTuple, get_args

import typer

from ..metrics.epmc import EpmcMethod
from .flags import ESTIMATES, FOLDS, GENES, OUTPUT, flag
from .options import By, Input, Parallel, Positive, Prevalence, Report, Text, gene_counts
from .rule_options import RuleOptions, RuleSettings, named_columns

if TYPE_CHECKING:
    from ..validation.evaluation import Evaluation
    from .emit import Files

ImageFormat = Literal["svg", "pdf", "png"]


class Extras(NamedTuple):
    """Files to write besides the report."""

    predictions: Annotated[Text, flag(OUTPUT, "FILE", "Also write every held-out call, score and probability.")] = None
    stability: Annotated[Text, flag(OUTPUT, "FILE", "Also write each gene's stability, weight and fold change.")] = None
    figures: Annotated[Text, flag(OUTPUT, "FOLDER", "Also write each figure as a file.")] = None
    figure_format: Annotated[ImageFormat, flag(OUTPUT, None, "For --figures.")] = "svg"


def command(
    *,
    source: Input,
    k: Annotated[
        Text,
        flag(
            GENES,
            "LIST|auto",
            "Genes to use, as in 50,500,all. Select's k by default.",
            "--k",
            "-k",
            parser=gene_counts,
        ),
    ] = None,
    rule: RuleOptions,
    settings: RuleSettings,
    loo: Annotated[bool, flag(FOLDS, "", "Leave-one-out, in place of repeated folds.", "--loo")] = False,
    cv: Annotated[int | None, flag(FOLDS, "N", "Stratified N-fold cross-validation.")] = None,
    repeats: Annotated[int | None, flag(FOLDS, "R", "Repeat with new folds. 1 by default with --cv.")] = None,
    folds: Annotated[
        Text, flag(FOLDS, "FILE", "Your own folds: a sample column, then one column for each repeat.")
    ] = None,
    epmc: Annotated[EpmcMethod, flag(ESTIMATES, None, "How to estimate each class's error.")] = "smoothed",
    permutations: Annotated[int, flag(ESTIMATES, "B", "Add a p-value from B shuffles of the labels.")] = 0,
    positive: Positive = None,
    prevalence: Prevalence = None,
    by: By = None,
    learning_curve: Annotated[
        bool, flag(ESTIMATES, "", "Add the error with smaller training sets.", "--learning-curve")
    ] = False,
    report: Report,
    extras: Extras,
    parallel: Parallel,
) -> None:
    """Estimate how often the rule will be wrong.

    Everything that sees labels is done again in every fold.
    -o report.html adds figures and a methods paragraph.
    -o with .svg, .pdf or .png writes the figures on one sheet.

    Example:
      rtlda evaluate --dataset leukemia --loo --k 500,1000,2000,3000,all
    """
    from .. import api
    from ..core import progress
    from ..io.output import check_paths
    from ..io.reader import read_folds
    from . import emit
    from .terminal import say

    if [loo, cv is not None, bool(folds)].count(True) > 1:
        raise typer.BadParameter("Choose one of --loo, --cv and --folds.")
    inputs, lists = [*source.paths, folds, settings.signature], [extras.predictions, extras.stability]
    emit.check_report(report, inputs, lists, images=get_args(ImageFormat))
    emit.check_figures(report, extras.figures or _sheet_format(report))

    data = source.read(by, *named_columns(rule, settings))
    with progress.task("Evaluating"):
        evaluation = api.evaluate(
            data,
            k=k,
            loo=loo,
            cv=cv,
            repeats=repeats,
            folds=(lambda ids: read_folds(folds, ids, source.encoding)) if folds else None,
            epmc=epmc,
            permutations=permutations,
            learning_curve=learning_curve,
            positive=positive,
            prevalence=prevalence,
            by=by,
            **parallel._asdict(),
            **rule._asdict(),
            **settings._asdict(),
        )

    say(*evaluation.data.notes)
    emit.notes(report, *evaluation.notes)
    also = _table_files(evaluation, extras)
    if extras.figures:
        figures = _figure_files(evaluation, extras.figures, extras.figure_format)
        os.makedirs(extras.figures, exist_ok=True)
        check_paths([report.output, *lists, *figures], inputs)  # which figures there are is known only now
        also |= figures
    _write(evaluation, report, also)


def _sheet_format(report: Report) -> str | None:
    """The image format, if -o asks for all the figures on one sheet."""
    from ..io.output import suffix

    ending = suffix(report.output)
    return ending if not report.form and ending in get_args(ImageFormat) else None


def _table_files(evaluation: "Evaluation", extras: Extras) -> "Files":
    from ..steps.fold_changes import legend
    from . import emit
    from .terminal import say

    files: Files = {}
    if extras.predictions:
        files |= emit.columns_file(extras.predictions, evaluation.prediction_columns())
    if extras.stability:
        files |= emit.columns_file(extras.stability, evaluation.gene_columns())
        scales = dict.fromkeys(result.gene_scale for result in evaluation.gene_results)
        say(*(f"--stability: {legend(scale, evaluation.data.classes)}" for scale in scales))
    return files


def _figure_files(evaluation: "Evaluation", folder: str, form: str) -> "Files":
    from ..report.evaluation_figures import drawings
    from ..report.figures import image

    return {
        os.path.join(folder, f"{draw.__name__}.{form}"): image(evaluation, [draw], form)[0]
        for draw in drawings(evaluation)
    }


def _write(evaluation: "Evaluation", report: Report, also: "Files") -> None:
    """Write the report together with the other files."""
    from ..report.evaluation import document
    from . import emit

    if form := _sheet_format(report):
        from ..report.evaluation_figures import drawings
        from ..report.figures import image

        also = also | {report.output: image(evaluation, drawings(evaluation), form)[0]}
        report = Report()  # the text goes to standard output
    emit.report_unless_displaced(document(evaluation, emit.command_line(report)), report, also)
