"""Steps learn on training data and apply to any sample. CONTRIBUTING.md shows how to add one."""

from .base import Step
from .preprocess import Preprocess
from .select import Select
from .visits import ArrangeVisits

_ALL: list[type[Step]] = [
    Preprocess,
    Select,
    ArrangeVisits,
]
STEPS = {step.name: step for step in _ALL}
