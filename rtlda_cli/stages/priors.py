"""Prior probabilities of the classes: reading what the user gave, and turning that into numbers."""

import math
from collections.abc import Mapping, Sequence

import numpy as np

from ..core import names
from ..core.errors import RtldaError
from ..core.spelling import flag
from ..data.arrays import Array

Priors = str | Mapping[str, float] | Sequence[float]


def parse_priors(priors: Priors, classes: list[str]) -> str | tuple[float, ...]:
    """The word "equal" or "sample", or else a probability for each class.

    Those come from a mapping, a list in the order of the classes, or text such as 'ALL=0.9,AML=0.1'.
    """
    if isinstance(priors, str) and priors.lower() in ("equal", "sample"):
        return priors.lower()
    example = ",".join(f"{name}={1 / len(classes):.2g}" for name in classes)
    option = flag("--priors")
    usage = f"Give {flag('--priors', 'equal')}, sample, or a number above 0 for each class, as in {example}."
    pairs: list[tuple[str, object]] | None
    if isinstance(priors, str):
        pairs = _pairs(priors)
    elif isinstance(priors, Mapping) or hasattr(priors, "items"):
        pairs = [(str(name), value) for name, value in priors.items()]
    else:
        pairs = list(zip(classes, priors)) if np.shape(priors) == (len(classes),) else None
    if pairs is None:
        raise RtldaError(f"{flag('--priors', priors)} cannot be read. {usage}")

    weights = {}
    for name, value in pairs:
        if (found := names.find(name, classes)) is None:
            raise RtldaError(f"{option} names {name!r}, which is not a class. {usage}")
        try:
            weights[found] = float(str(value))
        except ValueError:
            raise RtldaError(f"{option}: {value!r} is not a number. {usage}") from None
    if len(weights) < len(classes) or not all(0 < weight < math.inf for weight in weights.values()):
        raise RtldaError(f"{option} needs every class. {usage}")
    total = sum(weights.values())
    return "equal" if len(set(weights.values())) == 1 else tuple(weights[name] / total for name in classes)


def _pairs(text: str) -> list[tuple[str, object]] | None:
    """Class names may hold commas, so the text is cut at each '=' and then after the number that follows it."""
    name, *parts = text.split("=")
    pairs: list[tuple[str, object]] = []
    for part in parts:
        number, _, following = part.partition(",")
        pairs.append((name, number))
        name = following
    return pairs if pairs and not name.strip() else None


def log_priors(priors: str | tuple[float, ...], codes: Array) -> Array:
    """For each class, less the largest, so that equal priors add exactly nothing. `codes` are the training set's."""
    sizes = np.bincount(codes)
    if priors == "equal":
        return np.zeros(len(sizes))
    weights = sizes if priors == "sample" else np.array(priors)
    return np.log(weights / weights.max())
