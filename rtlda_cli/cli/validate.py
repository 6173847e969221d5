from typing import Annotated, Literal

from .flags import ESTIMATES, NEW_SAMPLES, OUTPUT, flag
from .options import (
    By,
    ImputeMissing,
    Input,
    MinProbability,
    ModelFile,
    Positive,
    Prevalence,
    Report,
    Subject,
    Text,
    Time,
)


def command(
    *,
    model: ModelFile,
    source: Input,
    adjust: Annotated[
        Literal["none", "cohort", "sample"] | None,
        flag(NEW_SAMPLES, None, "Show the model only as it is, or only moved. By default both, if there is a shift."),
    ] = None,
    min_probability: MinProbability = None,
    impute_missing: ImputeMissing = False,
    any_scale: Annotated[
        bool, flag(NEW_SAMPLES, "", "Use the model as it is even on another scale.", "--any-scale")
    ] = False,
    group: Annotated[Text, flag(ESTIMATES, "COLUMN|none", "Samples that count as one patient.")] = None,
    group_pattern: Annotated[
        Text, flag(ESTIMATES, "REGEX", "The patient is what this matches in --group's column, or in the ids.")
    ] = None,
    positive: Positive = None,
    prevalence: Prevalence = None,
    by: By = None,
    subject: Subject = None,
    time: Time = None,
    report: Report,
    predictions: Annotated[Text, flag(OUTPUT, "FILE", "Also write every call, score and probability.")] = None,
) -> None:
    """Test a saved model on an independent, labelled cohort.

    Samples from another laboratory are scored with the model as it is, and
    adjusted to them without their labels.
    -o report.html adds figures and a methods paragraph.

    Example:
      rtlda validate model.json cohort.tsv --labels sheet.csv -o report.html
    """
    from .. import api
    from ..core import progress
    from ..io.model_file import load_model
    from ..report.validation import document
    from . import emit

    emit.check_report(report, [model, *source.paths], [predictions])
    emit.check_figures(report)
    fitted = load_model(model)
    data = source.read(by, group, subject, time, *fitted.columns, expect_genes=fitted.expected_genes)
    with progress.task("Validating"):
        validation = api.validate(
            fitted,
            data,
            adjust=adjust,
            group=group,
            group_pattern=group_pattern,
            positive=positive,
            prevalence=prevalence,
            by=by,
            impute_missing=impute_missing,
            any_scale=any_scale,
            min_probability=min_probability,
            subject=subject,
            time=time,
        )
    emit.notes(report, *validation.notes, in_text=False)
    page = document(validation, emit.command_line(report))
    also = emit.columns_file(predictions, validation.prediction_columns()) if predictions else {}
    emit.report_unless_displaced(page, report, also)
