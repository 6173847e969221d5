"""Checks on the JSON inside saved tables and models, so that damage gives one message."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..data.arrays import Array
from ..data.dataset import Step
from ..errors import RtldaError
from ..steps.preprocess import Recipe, summary


@contextmanager
def damage(message: str) -> Iterator[None]:
    try:
        yield
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        raise RtldaError(message) from None


def expect(condition: object) -> None:
    if not condition:
        raise ValueError


def texts(value: Any) -> list[str]:
    expect(isinstance(value, list) and all(isinstance(item, str) for item in value))
    return list(value)


def array(value: Any, *shape: int) -> Array:
    """Finite numbers of this shape, where -1 is any length."""
    found = np.array(value, dtype=float)
    expect(found.ndim == len(shape) and all(want in (-1, has) for want, has in zip(shape, found.shape)))
    expect(np.isfinite(found).all())
    return found


def steps(value: Any) -> list[Step]:
    for step in value:
        if step["step"] == "select":
            k = step["k"]
            expect(k == len(set(step["positions"])) == len([float(bw) for bw in step["bw"]]) > 0)
            expect(isinstance(k, int) and all(isinstance(j, int) and j >= 0 for j in step["positions"]))
            continue
        recipe, genes = Recipe(**step["recipe"]), len(texts(step["genes"]))
        expect(step["step"] == "preprocess" and isinstance(step["changes_values"], bool) and summary(step))
        expect(recipe.log in ("10", "2", "none") and recipe.standardize in ("arrays", "genes", "none"))
        array(step["levels"], 2, 2)
        for name in ["fill", *["centre", "spread"] * (recipe.standardize == "genes")]:
            array(step[name], genes)
    return list(value)
