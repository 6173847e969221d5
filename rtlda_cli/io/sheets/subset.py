"""Keep only the samples that the user asks for."""

from collections.abc import Sequence

from ...core import names
from ...core.errors import RtldaError, as_choices, count, listing
from ...core.spelling import flag
from ...data.dataset import Dataset
from .matching import key, match
from .parts import parts_of


def conditions(rules: Sequence[str]) -> list[tuple[str, str]]:
    """The column and the value of each COLUMN=VALUE."""
    found = []
    for rule in rules:
        column, equals, value = str(rule).partition("=")
        if not equals or not column.strip():
            raise RtldaError(f"{flag('--where', rule, quoted=True)}: write it as COLUMN=VALUE.")
        found.append((column.strip(), value.strip()))
    return found


def subset(data: Dataset, where: list[tuple[str, str]], drop: Sequence[str]) -> Dataset:
    """Several values for one column mean any of them. Several columns must all hold."""
    reasons = _failing(data, where) | dict.fromkeys(_named(data, list(map(str, drop))), "dropped by name")
    if len(reasons) == len(data.samples):
        raise RtldaError(f"No sample is left. Check {flag('--where')} and {flag('--drop-sample')}.")
    return leave_out(data, {sample: reasons[sample] for sample in data.samples if sample in reasons})


def leave_out(data: Dataset, reasons: dict[str, str]) -> Dataset:
    if not reasons:
        return data
    if data.selection:
        data = data.noting("The genes were ranked before these samples were left out.")
    return data.without_samples(reasons).noting(f"Left out {count(len(reasons), 'sample')}: {listing(reasons)}.")


def _failing(data: Dataset, where: list[tuple[str, str]]) -> dict[str, str]:
    wanted: dict[str, set[str]] = {}
    for column, value in where:
        cells = data.annotation(column, "--where")
        spelling = key(names.cell(value))
        if spelling not in map(key, cells):
            raise RtldaError(
                f"{flag('--where', f'{column}={value}', quoted=True)} matches no sample. The values are:",
                as_choices(map(repr, dict.fromkeys(cells))),
            )
        wanted.setdefault(names.find(column, list(data.sample_info)) or column, set()).add(spelling)
    reasons: dict[str, str] = {}
    for column, values in wanted.items():
        for sample, cell in zip(data.samples, data.sample_info[column]):
            if key(cell) not in values:
                reasons.setdefault(sample, f"{column} is {cell or 'not given'}")
    return reasons


def _named(data: Dataset, ids: list[str]) -> list[str]:
    """The samples that the user means by `ids`, which may be spelled as a sheet's may."""
    if not (ids := list(dict.fromkeys(ids))):
        return []
    holding = {part: whole for whole, part in parts_of(data.samples, ids).items() if not part.isdecimal()}
    found = []
    for name, rows in zip(ids, match(ids, data.samples)):
        if len(rows) != 1 and name not in holding:
            raise RtldaError(
                f"{flag('--drop-sample', name, quoted=True)} does not name one sample. "
                f"Their ids look like {listing(data.samples, 3)}."
            )
        found.append(data.samples[rows[0]] if len(rows) == 1 else holding[name])
    return found
