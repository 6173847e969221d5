from typing import Annotated

from .flags import ESTIMATES, flag
from .options import Report, numbers


def command(
    *,
    sensitivity: Annotated[float | None, flag(ESTIMATES, "S", "The sensitivity that you expect.")] = None,
    specificity: Annotated[float | None, flag(ESTIMATES, "S", "The specificity that you expect.")] = None,
    at_least: Annotated[str, flag(ESTIMATES, "LIST", "What the lower 95% bound must clear: one, or one for each.")],
    prevalence: Annotated[float | None, flag(ESTIMATES, "P", "The share of cases among those enrolled.")] = None,
    power: Annotated[float, flag(ESTIMATES, "P", "The chance of clearing it, for each rate.")] = 0.8,
    report: Report,
) -> None:
    """Say how many patients a validation needs.

    Example:
      rtlda plan --sensitivity 0.9 --specificity 0.8 --at-least 0.8,0.7
    """
    from ..report.planning import document
    from ..validation.planning import plan
    from . import emit

    emit.check_report(report)
    bounds = numbers(at_least, float, "--at-least")
    found = plan(sensitivity=sensitivity, specificity=specificity, at_least=bounds, prevalence=prevalence, power=power)
    emit.report(document(found), report)
