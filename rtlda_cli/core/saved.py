"""The JSON inside saved tables and models: writing it, and checking it so that damage gives one message."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any, TypeVar

import numpy as np
import orjson

from .errors import RtldaError, listing, shorten

Saved = dict[str, Any]  # anything that JSON can hold, and NumPy arrays
Part = TypeVar("Part")


class UnknownPart(RtldaError):
    """The file is sound, but names a step or a rule that this release lacks."""


def encode(document: Any) -> bytes:
    return orjson.dumps(document, default=np.ascontiguousarray, option=orjson.OPT_SERIALIZE_NUMPY)


@contextmanager
def damage(where: str, problem: str) -> Iterator[None]:
    """Whatever goes wrong while a file's JSON is taken apart becomes `problem`."""
    try:
        yield
    except UnknownPart as error:
        raise RtldaError(f"{where} {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise RtldaError(f"{where} {problem}") from None


def registered(registry: Mapping[str, Part], name: str, noun: str) -> Part:
    if name not in registry:
        raise UnknownPart(
            f"uses the {noun} {shorten(name)!r}, which this rtlda does not have. It has {listing(registry, 20)}. "
            "Upgrade rtlda, or use the copy that wrote the file."
        )
    return registry[name]


def expect(condition: object) -> None:
    if not condition:
        raise ValueError


def texts(value: Any) -> list[str]:
    expect(isinstance(value, list) and all(isinstance(item, str) for item in value))
    return list(value)


def array(value: Any, *shape: int) -> Any:
    """An array of finite numbers with this shape, where -1 is any length."""
    found = np.array(value, dtype=float)
    expect(found.ndim == len(shape) and all(want in (-1, has) for want, has in zip(shape, found.shape)))
    expect(np.isfinite(found).all())
    return found
