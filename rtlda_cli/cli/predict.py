from typing import Annotated, Literal

from .flags import NEW_SAMPLES, flag
from .options import ImputeMissing, Input, MinProbability, ModelFile, Report, Subject, Text, Time


def command(
    *,
    model: ModelFile,
    source: Input,
    adjust: Annotated[
        Literal["none", "cohort", "sample"],
        flag(NEW_SAMPLES, None, "For another laboratory: move the model to this cohort, or judge each sample alone."),
    ] = "none",
    together: Annotated[
        Text, flag(NEW_SAMPLES, "COLUMN", "Classify as one the subjects that are known to share a class.")
    ] = None,
    min_probability: MinProbability = None,
    impute_missing: ImputeMissing = False,
    any_scale: Annotated[
        bool, flag(NEW_SAMPLES, "", "Call samples that are unlike the training samples, too.", "--any-scale")
    ] = False,
    subject: Subject = None,
    time: Time = None,
    report: Report,
) -> None:
    """Classify new, raw samples with a saved model.

    The model repeats its own preprocessing, and matches genes by id, or else by
    symbol. A sample that is unlike the training samples gets no call. Labelled
    samples are scored. A terminal gets text, and a pipe or a file gets TSV.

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
    lenient = bool(fitted.stage_columns)  # the sheet is then there for its variables, and may have no class
    data = source.read(together, subject, time, *fitted.columns, expect_genes=fitted.expected_genes, lenient=lenient)
    guards = {"impute_missing": impute_missing, "any_scale": any_scale}
    with progress.task("Predicting"):
        prediction = api.predict(
            fitted,
            data,
            adjust=adjust,
            together=together,
            subject=subject,
            time=time,
            min_probability=min_probability,
            **guards,
        )
    default = "text" if emit.to_terminal(report.output) else "tsv"
    say(*prediction.notes)
    if emit.format_of(report, default) != "text":  # the text holds the verdict itself
        say(*verdict(prediction))
    emit.report(document(prediction), report, default)
