"""Merge, keep and drop classes, as the user asks."""

from collections.abc import Sequence
from dataclasses import replace

from ...core import names
from ...core.errors import RtldaError, as_choices
from ...core.spelling import flag
from ...data.dataset import Dataset
from .subset import leave_out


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
    return leave_out(data, gone)
