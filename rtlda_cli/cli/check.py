from typing import Annotated

from .flags import FOLDS, flag
from .options import GroupPattern, Input, Parallel, Report, Seed, Text


def command(
    *,
    source: Input,
    group: Annotated[
        Text, flag(FOLDS, "COLUMN", "Hold these samples out together. A patient id by default; or none.")
    ] = None,
    group_pattern: GroupPattern = None,
    seed: Seed = 0,
    report: Report,
    parallel: Parallel,
) -> None:
    """Look for failed samples, wrong labels and batch effects.

    The input may be raw or preprocessed, with labels or without.
    Nothing is removed. -o check.html adds figures.

    Example:
      rtlda check --dataset colon
    """
    from .. import api
    from ..core import progress
    from ..report.check import document
    from . import emit
    from .terminal import say

    emit.check_report(report, source.paths)
    emit.check_figures(report)
    data = source.read(group, lenient=True)
    say(*data.notes)
    with progress.task("Checking"):
        result = api.check(data, group=group, group_pattern=group_pattern, seed=seed, **parallel._asdict())
        page = document(result, with_figures=emit.format_of(report) == "html")
    emit.notes(report, *(f"Not checked, {kind}: {why}" for kind, why in result.skipped.items()), *result.notes)
    emit.report(page, report)
