"""How many patients a validation needs, for the lower 95% bound of a rate to clear a given value."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from ..core.errors import RtldaError
from ..core.spelling import flag
from ..data.arrays import Array
from ..data.dataset import MAX_SAMPLES
from ..metrics.interval import TAIL

WHO = {"sensitivity": "cases", "specificity": "controls"}
FIRST_SEARCH, MOST_ENROLLED = 200, 10**9  # patients


def plan(
    *,
    sensitivity: float | None = None,
    specificity: float | None = None,
    at_least: float | Sequence[float],
    prevalence: float | None = None,
    power: float = 0.8,
) -> dict[str, Any]:
    """The `cases`, `controls` and `patients` for a test with these true rates. `rates` has the details of each.

    `at_least` is one bound for both rates, or one for each. With a `prevalence`, `patients` is how many consecutive
    ones are expected to include those cases and controls.
    """
    rates = {name: rate for name, rate in zip(WHO, (sensitivity, specificity)) if rate is not None}
    bounds = np.atleast_1d(at_least).tolist()
    if not rates:
        raise RtldaError(f"Give the {flag('--sensitivity')} or the {flag('--specificity')} that you expect, or both.")
    if len(bounds) not in (1, len(rates)):
        raise RtldaError(f"{flag('--at-least')} takes one bound, or one for each rate, with the sensitivity's first.")
    shares = [*rates.items(), *(("at-least", bound) for bound in bounds), ("prevalence", prevalence), ("power", power)]
    for name, share in shares:
        if share is not None and not 0 < share < 1:
            raise RtldaError(f"{flag('--' + name)} must be above 0 and below 1, as in 0.8.")

    rows = [_row(name, rate, bound, power) for (name, rate), bound in zip(rates.items(), bounds * len(rates))]
    needed = {WHO[row["rate"]]: row["needed"] for row in rows}
    cases, controls = (needed.get(who, 0) for who in WHO.values())
    patients = max(cases / prevalence, controls / (1 - prevalence)) if prevalence else cases + controls
    if patients > MOST_ENROLLED:
        raise RtldaError(f"At {flag('--prevalence', prevalence)}, that takes over {MOST_ENROLLED:,} patients.")
    return {
        "cases": cases or None,
        "controls": controls or None,
        "patients": math.ceil(round(patients, 6)),
        "prevalence": prevalence,
        "rates": rows,
    }


def exact_power(sizes: Array, rate: float, bound: float) -> tuple[Array, Array]:
    """For each number of patients: the fewest right calls that clear the `bound`, and the chance of that many.

    The interval of `validate` lies above a bound exactly when, at that rate, so many calls have a chance under TAIL.
    """
    from scipy.stats import binom

    fewest = binom.isf(TAIL, sizes, bound) + 1
    return fewest, binom.sf(fewest - 1, sizes, rate)


def _row(name: str, rate: float, bound: float, power: float) -> dict[str, Any]:
    """Power is saw-toothed in the number of patients, so this takes the first from which it stays high enough."""
    if bound >= rate:
        raise RtldaError(f"No study can show that a {name} of {rate:g} is above {bound:g}. Lower {flag('--at-least')}.")
    searched = FIRST_SEARCH
    while True:
        fewest, powers = exact_power(np.arange(searched + 1), rate, bound)
        needed = int(np.flatnonzero(powers < power)[-1]) + 1
        if needed > MAX_SAMPLES:
            raise RtldaError(
                f"To show that a {name} of {rate:g} is above {bound:g} takes over {MAX_SAMPLES:,} {WHO[name]}. "
                f"Lower {flag('--at-least')} or {flag('--power')}."
            )
        if 2 * needed <= searched:  # no tooth is as long as that
            found = {"needed": needed, "right": int(fewest[needed]), "power": float(powers[needed])}
            return {"rate": name, "expected": rate, "at_least": bound, **found}
        searched = 3 * needed
