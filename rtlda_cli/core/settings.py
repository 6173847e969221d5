"""Declare a setting of a rule or a step once. Its flag, its keyword, its check and its grid all follow from that."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from importlib import import_module
from typing import Any

from .errors import RtldaError, as_choices
from .spelling import flag


class UnknownKeyword(RtldaError, TypeError):
    """Python code gave a setting that does not exist."""


@dataclass(frozen=True)
class Setting:
    help: str
    metavar: str = "X"
    name: str | None = None  # as users see it, where that is not the field's name
    bounds: tuple[float, float] | None = None  # inclusive
    grid: tuple[float, ...] = ()  # tried when the setting is left out; ties go to the earliest
    column: bool = False  # the value names sample annotations, which must not be read as genes
    file: bool = False  # users give a path, and the field holds what was read from it
    reported: bool = True  # whether reports list it among the settings


def setting(help: str, default: Any = None, **details: Any) -> Any:
    """A dataclass field that users can set. `details` are those of `Setting`."""
    return field(default=default, metadata={"setting": Setting(help, **details)})


def registry(package: str, entries: list[str]) -> dict[str, Any]:
    """The classes that entries of the form "module.Class" name in `package`, each under its `name`."""
    places = [entry.split(".") for entry in entries]
    classes = [getattr(import_module(f"{package}.{module}"), name) for module, name in places]
    return {one.name: one for one in classes}


def declared(owner: Any) -> dict[str, Setting]:
    """The settings of a rule or a step, by field name."""
    return {one.name: one.metadata["setting"] for one in fields(owner) if "setting" in one.metadata}


def public_name(owner: Any, keyword: str) -> str:
    return declared(owner)[keyword].name or keyword


def flag_name(owner: Any, keyword: str) -> str:
    return "--" + public_name(owner, keyword).replace("_", "-")


def values_of(owner: Any) -> dict[str, Any]:
    return {keyword: getattr(owner, keyword) for keyword in declared(owner)}


def reported(owner: Any) -> dict[str, Any]:
    """The settings that have a value, under the names that users see."""
    return {
        public_name(owner, keyword): value
        for keyword, value in values_of(owner).items()
        if value is not None and declared(owner)[keyword].reported
    }


def check_bounds(owner: Any) -> None:
    for keyword, value in values_of(owner).items():
        bounds = declared(owner)[keyword].bounds
        if bounds is None or value is None:
            continue
        low, high = bounds
        if not (low <= value <= high and math.isfinite(value)):
            allowed = f"{low:g} or more" if high == math.inf else f"between {low:g} and {high:g}"
            raise RtldaError(f"{flag(flag_name(owner, keyword))} must be {allowed}.")


def check_choice(name: str, value: object, choices: tuple[object, ...]) -> None:
    if value not in choices:
        raise RtldaError(f"{flag(name, value)} is not known. Choose from:", as_choices(choices))


def check_keywords(function: str, given: Iterable[str], known: list[str]) -> None:
    """Report a typo against the function that the user called."""
    for keyword in given:
        if keyword not in known:
            near = get_close_matches(keyword, known, 1)
            hint = f" Did you mean {near[0]}=?" if near else ""
            raise UnknownKeyword(f"{function}() has no setting {keyword!r}.{hint}")


def named_columns(owner: Any) -> list[str]:
    """The sample annotations that its settings name."""
    named = [value for keyword, value in values_of(owner).items() if value and declared(owner)[keyword].column]
    return [name for value in named for name in ([value] if isinstance(value, str) else value)]
