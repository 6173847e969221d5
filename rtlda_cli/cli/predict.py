from typing import Annotated, Literal

from .flags import NEW_SAMPLES, flag
from .options import ImputeMissing, Input, ModelFile, Report, Subject, Text, Time


def command(
    *,
    model: ModelFile,
    source: Input,
    adjust: Annotated[
        Literal["none", "cohort"],
        flag(NEW_SAMPLES, None, "Use the model as it is, or move it to the laboratory that these samples came from."),
    ] = "none",
    together: Annotated[
        Text, flag(NEW_SAMPLES, "COLUMN", "Classify as one the subjects that are known to share a class.")
    ] = None,
    impute_missing: ImputeMissing = False,
    any_scale: Annotated[
        bool, flag(NEW_SAMPLES, "", "Accept samples that seem to be on another scale, or shifted.", "--any-scale")
    ] = False,
    subject: Subject = None,
    time: Time = None,
    report: Report,
) -> None:
    """Classify new, raw samples with a saved model.

    The model repeats its own preprocessing, and matches genes by id, or else by
    symbol. Labelled samples are scored. A terminal gets text, and a pipe or a
    file gets TSV.

    Example:
      rtlda predict model.json new_patients.gct
    """
    from .. import api
    from ..core import progress
    from ..io.model_file import load_model
    from ..report.prediction import document, verdict
    from . import emit
    from .terminal import say

    emit.check_report(report, [model, *source.paths])
    fitted = load_model(model)
    lenient = bool(fitted.clinical)  # the sheet is then there for its variables, and may have no class
    data = source.read(together, subject, time, *fitted.columns, expect_genes=fitted.expected_genes, lenient=lenient)
    guards = {"impute_missing": impute_missing, "any_scale": any_scale, "ct": source.ct}
    with progress.task("Predicting"):
        prediction = api.predict(fitted, data, adjust=adjust, together=together, subject=subject, time=time, **guards)
    default = "text" if emit.to_terminal(report.output) else "tsv"
    say(*prediction.notes)
    if emit.format_of(report, default) != "text":  # the text holds the verdict itself
        say(*verdict(prediction))
    emit.report(document(prediction), report, default)
