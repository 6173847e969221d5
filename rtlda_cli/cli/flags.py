"""How a flag is declared, and how a group of flags reaches a command as one argument."""

import inspect
from collections import namedtuple
from collections.abc import Callable
from functools import wraps
from inspect import Parameter
from typing import Annotated, Any, get_args, get_origin

import typer
from rich.markup import escape

from ..core.errors import shorten
from ..core.settings import declared, flag_name

# The headings of --help.
INPUT = "Input"
CLASSES = "Classes"
PREPROCESSING = "Preprocessing"
GENES = "Genes"
RULE = "Rule"
DECISION = "Priors and cutoff"
VISITS = "Repeated visits"
FOLDS = "Folds"
ESTIMATES = "Estimates"
NEW_SAMPLES = "New samples"
SIMULATION = "Simulation"
OUTPUT = "Output"
RUNNING = "Running"


def flag(heading: str, metavar: str | None, text: str, *names: str, **settings: Any) -> Any:
    """A flag listed under `heading`. `text` is plain text, and the `settings` are those of `typer.Option`.

    With no `names`, the flag is named after its parameter. The `metavar` of a switch is "", and None lists choices.
    """
    return typer.Option(*names, metavar=metavar, help=escape(text), rich_help_panel=heading, **settings)


def plain_problem(error: typer.BadParameter) -> str:
    """What is wrong with a flag's value. Typer checks values with pydantic, whose own words are for programmers."""
    if not hasattr(cause := error.__cause__, "errors"):
        return error.message
    found = cause.errors()[0]  # type: ignore[union-attr]
    value, details = shorten(repr(found["input"])), found.get("ctx", {})
    if "ge" in details:
        return f"{value} is too small. Give {details['ge']} or more."
    if "le" in details:
        return f"{value} is too large. Give {details['le']} or less."
    if found["type"].startswith("int_"):
        return f"{value} is not a whole number, such as 10."
    if found["type"].startswith("float_"):
        return f"{value} is not a number, such as 0.5."
    return error.message.removeprefix("Value error, ")


def setting_flag(heading: str, owner: Any, keyword: str, prefix: str = "") -> Any:
    """The annotated type of the flag for one setting of a rule or a step. Left out, the flag gives None."""
    setting, kind = declared(owner)[keyword], owner.__dataclass_fields__[keyword].type
    if setting.file:
        kind = str
    elif get_origin(kind) is tuple:  # a flag that may be repeated
        kind = list[get_args(kind)[0]]  # type: ignore[misc]
    return Annotated[kind | None, flag(heading, setting.metavar, prefix + setting.help, flag_name(owner, keyword))]


def group_of(name: str, flags: dict[str, Any]) -> Any:
    """A group of flags whose fields are not known until the program runs."""
    group = namedtuple(name, flags, defaults=[None for _ in flags])  # type: ignore[misc]
    group.__annotations__ = flags
    return group


def flattened(command: Callable[..., None]) -> Callable[..., None]:
    """Let a command take a group of flags, which is a NamedTuple, as one parameter.

    Typer knows only single flags. So it is shown a function with one parameter for each field of each group, and
    that function packs the values into their groups again before it calls the command.
    """
    groups: dict[str, Any] = {}
    parameters: list[Parameter] = []
    for name, parameter in inspect.signature(command).parameters.items():
        if hasattr(parameter.annotation, "_fields"):
            groups[name] = parameter.annotation
            parameters += _parameters_of(parameter.annotation)
        else:
            parameters.append(parameter.replace(kind=Parameter.KEYWORD_ONLY))

    @wraps(command)
    def run(**values: Any) -> None:
        packed = {}
        for name, group in groups.items():
            packed[name] = group(**{field: values.pop(field) for field in group._fields})
        command(**packed, **values)

    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run


def _parameters_of(group: Any) -> list[Parameter]:
    return [
        Parameter(field, Parameter.KEYWORD_ONLY, default=group._field_defaults[field], annotation=annotation)
        for field, annotation in group.__annotations__.items()
    ]
