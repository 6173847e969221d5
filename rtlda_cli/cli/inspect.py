import os
from typing import Annotated

import typer

from .flags import OUTPUT, flag
from .options import Input, Report, Text


def command(
    source: Input,
    report: Report,
    weights: Annotated[Text, flag(OUTPUT, "FILE", "Also write a linear model's weights and fold changes.")] = None,
) -> None:
    """Say what was read from a table, a label file or a model.

    A linear model is shown as an equation.

    Example:
      rtlda inspect --dataset srbct
    """
    from ..io.source import opened
    from ..report import inspection
    from . import emit
    from .terminal import say

    emit.check_report(report, source.paths, [weights])
    # Only a real file can be opened twice.
    if source.files and len(source.files) == 1 and os.path.isfile(source.files[0]):
        with opened(source.files[0]) as file:
            is_model = file.is_json
        if is_model:
            return _model(source.files[0], report, weights)
    if weights:
        raise typer.BadParameter("--weights is for a model, and this is a table.")
    data = source.read(lenient=True)
    say(*data.notes)
    emit.report(inspection.of_dataset(data), report)


def _model(path: str, report: Report, weights: Text) -> None:
    from ..io.model_file import load_model
    from ..io.output import is_standard_output
    from ..report.equation import Equation
    from ..report.model import of_model
    from ..steps.fold_changes import legend
    from . import emit
    from .terminal import say

    model, also = load_model(path), {}
    if weights:
        if not (equation := Equation.of(model)):
            raise typer.BadParameter("--weights is for linear models, and this one is not linear in its genes.")
        also = emit.columns_file(weights, equation.columns())
        if model.class_means and (is_standard_output(weights) or emit.format_of(report) in ("tsv", "csv", "json")):
            say(legend(model.class_means.scale, model.classes))
    emit.report_unless_displaced(of_model(model), report, also)
