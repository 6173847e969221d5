"""The one error that users see, and the wording that messages share."""

from collections.abc import Iterable
from importlib import import_module
from types import ModuleType


class RtldaError(ValueError):
    """Bad data or settings. The message names the cause and the cure.

    `lines` are the message and then the `choices`, one to a line, so that a terminal can escape each on its own.
    """

    def __init__(self, message: str = "", choices: Iterable[str] = ()) -> None:
        self.lines = [message, *(f"  {choice}" for choice in choices)]
        super().__init__("\n".join(self.lines))


class OtherLaboratory(RtldaError):
    """New samples that a model cannot take as they are, but might once it is adjusted to them."""


def listing(items: Iterable[object], most: int = 6) -> str:
    """'a, b, c and 4 more'."""
    names = [shorten(str(item)) for item in items]
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more


def as_choices(items: Iterable[object], most: int = 20) -> list[str]:
    """The `choices` of an error."""
    names = [shorten(str(item)) for item in items]
    return names if len(names) <= most else [*names[:most], f"and {len(names) - most:,} more"]


def shorten(text: str, most: int = 80) -> str:
    return text if len(text) <= most else text[: most - 3] + "..."


def count(number: int, noun: str) -> str:
    """'1 gene', '3,571 genes'."""
    plural = "es" if noun.endswith("s") else "s"
    return f"{number:,} {noun}{'' if number == 1 else plural}"


def require(module: str, extra: str, purpose: str) -> ModuleType:
    """Import an optional dependency, or say how to install it."""
    try:
        return import_module(module)
    except ImportError:
        raise RtldaError(
            f"{purpose} needs the '{extra}' extra. In rtlda's source folder, run: pip install '.[{extra}]'"
        ) from None
