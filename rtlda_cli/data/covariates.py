"""Subject covariates: Shim & Yim's F, held here with one subject in each row."""

import numpy as np

from ..core.errors import RtldaError, listing
from ..core.spelling import flag
from .arrays import Array
from .dataset import Dataset

Levels = dict[str, list[str] | None]  # for each covariate, its categories, or None when it is a number


def learn(data: Dataset, covariates: list[str]) -> Levels:
    columns = {name: _column(data, name) for name in covariates}
    return {name: None if _numbers(cells) is not None else sorted(set(cells)) for name, cells in columns.items()}


def terms(levels: Levels) -> list[str]:
    """Names of the columns of `design`."""
    found = ["intercept"]
    for name, categories in levels.items():
        found += [name] if categories is None else [f"{name}={category}" for category in categories[1:]]
    return found


def design(data: Dataset, levels: Levels) -> Array:
    """A column of ones, each number, and an indicator for each category but the first."""
    columns = [np.ones(len(data.samples))]
    for name, categories in levels.items():
        cells = _column(data, name)
        if categories is None:
            if (numbers := _numbers(cells)) is None:
                raise RtldaError(f"{flag('--covariate', name)} held numbers in training, but holds text here.")
            columns.append(numbers)
        elif unknown := sorted(set(cells) - set(categories)):
            raise RtldaError(f"{flag('--covariate', name)}: training had no {listing(unknown)}.")
        else:
            columns += [np.array(cells) == category for category in categories[1:]]
    return np.column_stack(columns)


def _column(data: Dataset, name: str) -> list[str]:
    try:
        cells = data.annotation(name, "--covariate")
    except RtldaError as error:
        raise RtldaError(f"{error} A covariate must be the same at all of a subject's visits.") from None
    if "" in cells:
        raise RtldaError(f"{flag('--covariate', name)} is missing for subject {data.samples[cells.index('')]}.")
    return cells


def _numbers(cells: list[str]) -> Array | None:
    try:
        numbers = np.array([float(cell.replace(",", ".")) for cell in cells])
    except ValueError:
        return None
    return numbers if np.isfinite(numbers).all() else None
