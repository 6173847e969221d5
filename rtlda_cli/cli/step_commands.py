"""A command for each registered step that has no module of its own here."""

from collections.abc import Callable
from typing import Any

from ..core.settings import declared
from ..steps import STEPS
from ..steps.base import Step
from .flags import PREPROCESSING, group_of, setting_flag
from .options import Input, Output


def commands(taken: list[str]) -> dict[str, Callable[..., None]]:
    return {name: _command(step) for name, step in STEPS.items() if step.is_command and name not in taken}


def _command(step: type[Step]) -> Callable[..., None]:
    Settings: Any = group_of("Settings", {name: setting_flag(PREPROCESSING, step, name) for name in declared(step)})

    def command(*, source: Input, settings: Settings, output: Output = None) -> None:
        from . import emit
        from .terminal import say

        emit.check_table(output, source.paths)
        given = {name: value for name, value in settings._asdict().items() if value is not None}
        data = step(**given).run(source.read())
        say(*data.notes)
        emit.table(data, output)

    command.__doc__ = step.__doc__
    return command
