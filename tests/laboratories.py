"""One biology, measured in several laboratories."""

import made
import numpy as np

GENES = 1200
_RNG = np.random.default_rng(0)
LEVELS, FACTORS = _RNG.normal(8, 1.5, GENES), _RNG.normal(0, 0.2, (4, GENES))
EFFECTS = _RNG.normal(0, 0.6, (4, GENES)) * (_RNG.random((4, GENES)) < 0.1)


def cohort(sizes, laboratory=0, seed=0, signal=1.0, leaning=0.5):
    """Log2 values and labels. Laboratory 0 is the training one; each other shifts and stretches every gene."""
    rng, own = np.random.default_rng([seed, laboratory, 1]), np.random.default_rng([laboratory, 2])
    y = np.repeat(np.arange(len(sizes)), sizes)
    X = 0.6 * (signal * EFFECTS[y] + rng.normal(size=(len(y), GENES)) + rng.normal(size=(len(y), 4)) @ FACTORS)
    if laboratory:
        lean = leaning * (EFFECTS[0] - EFFECTS[1]) * (-1) ** laboratory
        X = X * np.exp(own.normal(0, 0.3, GENES)) + own.normal(0, 1, GENES) + lean
    return made.frame(X + LEVELS), y


def balanced_error(prediction, y):
    wrong = np.array(prediction.columns["predicted"], dtype=int) != y
    return np.mean([wrong[y == code].mean() for code in np.unique(y)])
