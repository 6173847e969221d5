"""How often calls are wrong, and by how much. A confusion table has true classes in rows."""

import numpy as np

from ..data.arrays import Array


def error(confusion: Array) -> float:
    return float((confusion.sum() - confusion.trace()) / confusion.sum())


def class_errors(confusion: Array) -> Array:
    sizes = confusion.sum(axis=1)
    return (sizes - confusion.diagonal()) / sizes


def sensitivities(confusion: Array) -> Array:
    """For each class, the share of its samples that are called so."""
    return confusion.diagonal() / confusion.sum(axis=1)


def specificities(confusion: Array) -> Array:
    """For each class, the share of the other samples that are not called so."""
    false_calls = confusion.sum(axis=0) - confusion.diagonal()
    return 1 - false_calls / (confusion.sum() - confusion.sum(axis=1))


def balanced_error(codes: Array, calls: Array) -> float:
    """The mean error of the classes that are present."""
    sizes = np.bincount(codes)
    return float((np.bincount(codes, calls != codes)[sizes > 0] / sizes[sizes > 0]).mean())


def brier(codes: Array, probabilities: Array) -> float:
    return float(brier_losses(codes, probabilities).mean())


def brier_losses(codes: Array, probabilities: Array) -> Array:
    """Each sample's squared distance from the truth, from 0 to 2. For two classes it is halved, to (p - y)^2."""
    truth = np.arange(probabilities.shape[1]) == codes[:, None]
    return ((probabilities - truth) ** 2).sum(axis=1) * worst_brier(probabilities.shape[1]) / 2


def worst_brier(classes: int) -> int:
    return 1 if classes == 2 else 2


def margins(scores: Array, codes: Array) -> Array:
    """Each sample's own-class score less the best other class's: positive when the call is right."""
    own = np.arange(scores.shape[1]) == codes[:, None]
    return scores[own] - np.where(own, -np.inf, scores).max(axis=1)


def without_calls(uncalled: Array, wrong: Array) -> dict[str, float | None]:
    """The share without a call, and the error among the others. Every other measure is of all samples."""
    return {
        "no_call": float(uncalled.mean()),
        "error_of_calls": None if uncalled.all() else float(wrong[~uncalled].mean()),
    }
