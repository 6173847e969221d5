"""Steps learn on training data and apply to any sample. CONTRIBUTING.md shows how to add one."""

from ..core.settings import registry
from .base import Step

_ALL = [
    "collapse.Collapse",
    "cycles.Cycles",
    "preprocess.Preprocess",
    "select.Select",
    "visits.ArrangeVisits",
]
STEPS: dict[str, type[Step]] = registry(__name__, _ALL)
