import os
import shlex
import sys
from typing import Annotated, Literal

import typer

from ..method import EpmcMethod
from .options import Input, Parallel, Report, RuleOptions, Text, flag, gene_counts

ImageFormat = Literal["svg", "pdf", "png"]


def command(
    *,
    k: Annotated[
        Text,
        typer.Option(
            "--k",
            "-k",
            metavar="LIST|auto",
            parser=gene_counts,
            help="Genes to use, as in 50,500,all. Select's k by default.",
        ),
    ] = None,
    loo: Annotated[bool, typer.Option("--loo", help="Leave-one-out, the default.")] = False,
    cv: Annotated[int | None, flag("N", "Stratified N-fold cross-validation.")] = None,
    repeats: Annotated[int, flag("R", "Repeat --cv with new folds.")] = 1,
    folds: Annotated[Text, flag("FILE", "Your own folds: a sample column, then one column for each repeat.")] = None,
    epmc: Annotated[EpmcMethod, typer.Option(help="How to estimate each class's error.")] = "smoothed",
    permutations: Annotated[int, flag("B", "Add a p-value from B shuffles of the labels.")] = 0,
    rule: RuleOptions,
    predictions: Annotated[Text, flag("FILE", "Also write every held-out call and score.")] = None,
    stability: Annotated[Text, flag("FILE", "Also write how often each gene was chosen, and its weight.")] = None,
    figures: Annotated[Text, flag("FOLDER", "Also write each figure as a file.")] = None,
    figure_format: Annotated[ImageFormat, typer.Option(help="For --figures.")] = "svg",
    report: Report,
    parallel: Parallel,
    source: Input,
) -> None:
    """Estimate how often the rule will be wrong.

    Everything that sees labels is done again in every fold. -o report.html adds figures and a methods paragraph;
    -o with .svg, .pdf or .png writes the figures on one sheet.

    \b
    Example:
      rtlda evaluate --dataset leukemia --loo --k 500,1000,2000,3000,all
    """
    from .. import api, progress
    from ..errors import require
    from ..io.output import check_paths, suffix
    from ..io.reader import read_folds
    from ..report.evaluation import document
    from . import emit
    from .terminal import say

    if loo + (cv is not None) + bool(folds) > 1:
        raise typer.BadParameter("Choose one of --loo, --cv and --folds.")
    inputs, outputs = [*source.paths, folds], [report.output, predictions, stability]
    check_paths(outputs, inputs)
    full, sheet = (
        emit.format_of(report) == "html",
        not report.form and suffix(report.output) in ("svg", "pdf", "png"),
    )
    if full or sheet or figures:
        require("matplotlib", "plot", "Drawing figures")
    data = source.read(*rule.columns)
    with progress.task("Evaluating"):
        evaluation = api.evaluate(
            data,
            k=k,
            cv=cv,
            repeats=repeats,
            folds=(lambda ids: read_folds(folds, ids, source.encoding)) if folds else None,
            epmc=epmc,
            permutations=permutations,
            **parallel._asdict(),
            **rule.settings,
        )
    say(
        *evaluation.problem.data.notes,
        *(evaluation.notes if emit.format_of(report) in ("tsv", "csv") else []),
    )
    also = emit.columns_file(predictions, evaluation.prediction_columns()) if predictions else {}
    also |= emit.columns_file(stability, evaluation.gene_columns()) if stability else {}
    if figures or sheet:
        from ..report.figures import drawings, image

        if figures:
            os.makedirs(figures, exist_ok=True)
            paths = {os.path.join(figures, f"{draw.__name__}.{figure_format}"): draw for draw in drawings(evaluation)}
            check_paths([*outputs, *paths], inputs)
            also |= {path: image(evaluation, [draw], figure_format)[0] for path, draw in paths.items()}
        if sheet:
            also[report.output], report = (
                image(evaluation, drawings(evaluation), suffix(report.output))[0],
                Report(),
            )
    page = document(evaluation, shlex.join(["rtlda", *sys.argv[1:]]) if full else None)
    if "-" in also and not report.output:  # that table takes the report's place
        say(*(f"Warning: {warning}" for warning in page.warnings))
        return emit.files(also)
    emit.report(page, report, also=also)
