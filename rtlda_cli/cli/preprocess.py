from typing import Annotated, Any, Literal

from .flags import PREPROCESSING, flag
from .options import Input, Output, Text


def _number_or_none(text: str) -> str:
    try:
        return text if text == "none" else str(float(text))
    except ValueError:
        raise ValueError(f"{text!r} is not a number, or none.") from None


def _limit(text: str) -> Any:
    return flag(PREPROCESSING, "X|none", text, parser=_number_or_none)


def command(
    *,
    source: Input,
    preset: Annotated[
        Literal["auto", "dudoit", "genepattern", "logged", "counts", "none"],
        flag(
            PREPROCESSING,
            "NAME",
            "auto picks from the values: dudoit or genepattern for raw intensities, logged, counts or none. "
            "Each flag below overrides it.",
        ),
    ] = "auto",
    floor: Annotated[Text, _limit("Raise lower values to this.")] = None,
    ceiling: Annotated[Text, _limit("Lower higher values to this.")] = None,
    min_fold: Annotated[Text, _limit("Keep genes whose max/min is above this.")] = None,
    min_range: Annotated[Text, _limit("Keep genes whose max - min is above this.")] = None,
    log: Annotated[Literal["10", "2", "none"] | None, flag(PREPROCESSING, None, "Base of the log.")] = None,
    standardize: Annotated[
        Literal["arrays", "genes", "none"] | None, flag(PREPROCESSING, None, "What gets mean 0 and variance 1.")
    ] = None,
    output: Output = None,
) -> None:
    """Impute, threshold, filter, log and standardize, without looking at labels.

    Example:
      rtlda preprocess --dataset colon -o colon.tsv
    """
    from .. import api
    from ..core import progress
    from ..data.labels import require_every_label
    from . import emit
    from .terminal import say

    limits: dict[str, Any] = {"floor": floor, "ceiling": ceiling, "min_fold": min_fold, "min_range": min_range}
    emit.check_table(output, source.paths)
    data = source.read()
    if source.labels and data.classes:
        require_every_label(data)
    with progress.task("Preprocessing"):
        data = api.preprocess(data, preset=preset, log=log, standardize=standardize, **limits)
    done = "to be learned in every fold" if data.deferred else data.steps[-1].describe()
    say(*data.notes, f"preprocess: {len(data.samples):,} samples; {done}.")
    emit.table(data, output)
