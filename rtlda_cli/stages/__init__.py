"""What follows a rule's scores, on the one scale of log-likelihood ratios:

    steps -> rule -> calibration -> site -> the stages that were asked for -> decision

Every fold, `predict` and `validate` run this chain. CONTRIBUTING.md shows how to add a stage.
"""

from typing import Any

from ..core.settings import declared, registry
from .base import FittedStage, Stage
from .calibration import Calibration
from .decision import Decision
from .site import Site

# Those that a setting asks for, in the order in which they run.
_ALL = [
    "clinical.Combine",
    "target.Target",
]
STAGES: dict[str, type[Stage]] = registry(__name__, _ALL)
_KINDS: list[type[FittedStage]] = [Calibration, Site, *(stage.fitted for stage in STAGES.values()), Decision]
FITTED = {kind.name: kind for kind in _KINDS}


def stage_settings() -> dict[str, type[Stage]]:
    """For the keyword of each setting, the stage that has it."""
    return {keyword: stage for stage in STAGES.values() for keyword in declared(stage)}


def make_stages(settings: dict[str, Any]) -> tuple[Stage, ...]:
    """The stages for which some setting is given."""
    given = {keyword: value for keyword, value in settings.items() if value not in (None, (), [])}
    asked = ({keyword: given[keyword] for keyword in declared(stage) if keyword in given} for stage in STAGES.values())
    return tuple(stage(**own) for stage, own in zip(STAGES.values(), asked) if own)
