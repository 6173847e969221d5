"""Whether stated probabilities come true: Cox's (1958) logistic recalibration, for any number of classes."""

import numpy as np

from ..data.arrays import Array

NEWTON_STEPS, HALVINGS, PRECISION = 100, 40, 1e-9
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
    slope, intercepts = _fit(codes, logs / spread)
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


def _fit(codes: Array, logs: Array) -> tuple[float, Array]:
    """By Newton's method. The parameters are the slope, and then each class's intercept."""
    truth = np.arange(logs.shape[1]) == codes[:, None]

    def log_p(parameters: Array) -> Array:
        scores = parameters[0] * logs + parameters[1:]
        scores -= scores.max(axis=1, keepdims=True)
        return scores - np.log(np.exp(scores).sum(axis=1, keepdims=True))

    parameters = np.r_[0.0, np.log(truth.mean(axis=0))]
    fitted = log_p(parameters)
    for _ in range(NEWTON_STEPS):
        p = np.exp(fitted)
        centred = logs - (p * logs).sum(axis=1, keepdims=True)
        gradient = np.r_[centred[truth].sum(), (truth - p).sum(axis=0)]
        cross = (p * centred).sum(axis=0)
        information = np.block([[(p * centred**2).sum(), cross], [cross[:, None], np.diag(p.sum(axis=0)) - p.T @ p]])
        step = np.r_[np.linalg.lstsq(information[:-1, :-1], gradient[:-1], rcond=None)[0], 0.0]  # the last stays put
        if gradient @ step < PRECISION**2:
            break
        for _ in range(HALVINGS):
            tried = log_p(parameters + step)
            if tried[truth].sum() >= fitted[truth].sum() - PRECISION:
                break
            step /= 2
        parameters, fitted = parameters + step, tried
    return parameters[0], parameters[1:]
