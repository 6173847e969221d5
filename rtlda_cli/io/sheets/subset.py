"""Keep only the samples and the classes that the user asks for, and merge classes."""

from collections.abc import Sequence
from dataclasses import replace

from ...core import names
from ...core.errors import RtldaError, as_choices, count, listing
from ...core.spelling import flag
from ...data.dataset import Dataset
from .matching import key, match, parts_of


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
    return _leave_out(data, {sample: reasons[sample] for sample in data.samples if sample in reasons})


def _leave_out(data: Dataset, reasons: dict[str, str]) -> Dataset:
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


def edit_classes(
    data: Dataset, merge: Sequence[str], keep: Sequence[str], drop: Sequence[str], drop_unlabelled: bool
) -> Dataset:
    """Merge first, so that `keep` and `drop` can name the result. `keep` also sets the order of the classes."""
    for rule in merge:
        data = _merged(data, rule)
    dropped = {_known_class(data, name, "--drop-class") for name in drop}
    kept = [_known_class(data, name, "--class") for name in keep] or data.classes
    order = [name for name in dict.fromkeys(kept) if name not in dropped]
    wanted = set(order)
    if not keep and not drop_unlabelled:
        wanted.add("")
    return replace(_with_labels_in(data, wanted), classes=order)


def named_classes(merge: Sequence[str], keep: Sequence[str], drop: Sequence[str]) -> set[str]:
    """The labels that the user calls classes, as `names.same` spells them."""
    merged = [name for rule in merge for name in rule.partition("=")[2].split(",")]
    return set(map(names.same, [*merged, *keep, *drop]))


def _known_class(data: Dataset, name: str, setting: str) -> str:
    if (found := names.find(name, data.classes)) is not None:
        return found
    advice = "The classes are:" if data.classes else f"Give {flag('--labels')}."
    raise RtldaError(f"{flag(setting)}: there is no class {name!r}. {advice}", as_choices(map(repr, data.classes)))


def _merged(data: Dataset, rule: str) -> Dataset:
    """`rule` is NEW=OLD1,OLD2."""
    new, _, old = rule.partition("=")
    if not new.strip() or not old:
        raise RtldaError(f"{flag('--merge', rule)}: write it as NEW=OLD1,OLD2.")
    listed = [old] if names.find(old, data.classes) else old.split(",")  # a class's name may hold a comma
    members = {_known_class(data, name, "--merge") for name in listed}
    return data.with_labels([new.strip() if label in members else label for label in data.labels])


def _with_labels_in(data: Dataset, wanted: set[str]) -> Dataset:
    rows = [i for i, label in enumerate(data.labels) if label in wanted]
    if not rows:
        raise RtldaError(
            f"No sample is left. Check {flag('--class')}, {flag('--drop-class')} and {flag('--drop-unlabelled', True)}."
        )
    unwanted = [(sample, label) for sample, label in zip(data.samples, data.labels) if label not in wanted]
    gone = {sample: f"in class {label}" if label else "no label" for sample, label in unwanted}
    return _leave_out(data, gone)
