"""Whether stated probabilities come true: Cox's (1958) logistic recalibration, for any number of classes."""

import numpy as np

from ..data.arrays import Array
from .logistic import Regression, for_each_class

TIED = 1e-9  # log odds that differ by less differ only by rounding


def calibration(codes: Array, probabilities: Array, positive: int) -> dict[str, float | None]:
    """The slope b and the intercept of the fit P(class c) ~ exp(a_c + b log p_c), among the classes present.

    The intercept is the positive class's a_c less the mean of the others'. For two classes this is the logistic
    regression of the class on the stated log odds. Both are None where the likelihood has no maximum.
    """
    present, codes = np.unique(codes, return_inverse=True)
    logs = np.log(probabilities[:, present].clip(np.finfo(float).tiny))
    logs -= logs.mean(axis=1, keepdims=True)
    if len(present) < 2 or _separated(codes, logs) or _separated(codes, -logs):
        return {"slope": None, "intercept": None}
    spread = logs.std()
    design = np.dstack([logs / spread, for_each_class(np.ones((len(codes), 1)), len(present))[:, :, :-1]])
    slope, *free = Regression(design, codes, np.ones(len(codes)), np.full(len(present), np.inf)).solve()
    intercepts = np.append(free, 0.0)  # only their differences matter
    own = present == positive
    intercept = float(intercepts[own][0] - intercepts[~own].mean()) if own.any() else None
    return {"slope": float(slope / spread), "intercept": intercept}


def _separated(codes: Array, logs: Array) -> bool:
    """Whether some intercepts would leave no sample wrong, so that a steeper slope always fits better.

    They exist unless the worst leads round some cycle of classes add up to less than 0 (Floyd and Warshall).
    """
    classes = range(logs.shape[1])
    lead = np.array([(logs[codes == c, c, None] - logs[codes == c]).min(axis=0) for c in classes])
    for via in classes:
        lead = np.minimum(lead, lead[:, via, None] + lead[via])
        if lead.diagonal().min() < -TIED:
            return False
    return True
