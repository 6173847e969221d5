"""One temperature that turns held-out scores into probabilities."""

import numpy as np

from ..data.arrays import Array

# Limits on 1/T, for scores of about 1. On noise the best is 0, and without Platt's targets it could be infinite.
LEAST_SHARPNESS, MOST_SHARPNESS = 1e-6, 1e6
NEWTON_STEPS, PRECISION = 100, 1e-9
LEAST_CURVATURE = 1e-100


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def temperature(scores: Array, codes: Array) -> float:
    """The T that minimizes the log loss of softmax(scores / T), with classes weighted equally.

    `scores` is samples x classes. Platt's softened targets keep T above 0 when no held-out sample is wrong.
    """
    scores = scores - scores.max(axis=1, keepdims=True)
    unit = -float(scores.mean()) if scores.size else 0.0
    if not unit:
        return 1.0
    scores /= unit
    classes = scores.shape[1]
    sizes = np.bincount(codes)[codes]
    doubt = 1 / (sizes + 2.0)[:, None]
    targets = np.where(np.arange(classes) == codes[:, None], 1 - doubt, doubt / (classes - 1))
    weights, aimed = 1 / sizes, (targets * scores).sum(axis=1)
    # The loss is convex in b = 1/T: Newton's method, kept inside a bracket. On noise b ends at its floor.
    low, high, b = LEAST_SHARPNESS, MOST_SHARPNESS, 1.0
    for _ in range(NEWTON_STEPS):
        p = softmax(b * scores)
        mean = (p * scores).sum(axis=1)
        slope, curve = weights @ (mean - aimed), weights @ (p * (scores - mean[:, None]) ** 2).sum(axis=1)
        low, high = (low, b) if slope > 0 else (b, high)
        newton = b - slope / max(curve, LEAST_CURVATURE)
        last, b = b, newton if low <= newton <= high else np.sqrt(low * high)
        if abs(b - last) < PRECISION * b:
            break
    return float(unit / b)
