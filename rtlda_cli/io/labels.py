"""Decide each sample's class: attach sheets, pick a column, and keep, drop or merge classes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from .. import names
from ..data.dataset import Dataset
from ..errors import RtldaError, count, listing
from .grid import NUMBERED, annotations
from .sheet import Sheet

_FREE_TEXT = ("title", "source", "source ch2", "description")  # GEO's; they rarely name the class cleanly


def attach_sheets(data: Dataset, sheets: list[Sheet]) -> tuple[Dataset, list[str]]:
    """Add the sheets' columns as annotations, and name those that were added."""
    added: dict[str, list[str]] = {}
    for sheet in sheets:
        columns = sheet.join(data.samples)
        if columns is None and len(set(data.sample_info.get("title", ()))) == len(data.samples):
            columns = sheet.join(data.sample_info["title"])
        if columns is None:
            if (columns := sheet.by_position(len(data.samples), NUMBERED in data.notes)) is None:
                raise sheet.mismatch(data.samples, "sample")
            data = data.noting(f"{sheet.where} has no ids to join on, so its rows are matched by position.")
        for name, cells in annotations(columns).items():
            earlier = added.get(name, cells)
            if clash := [
                s for s, a, b in zip(data.samples, earlier, cells) if a and b and names.same(a) != names.same(b)
            ]:
                raise RtldaError(f"The label files disagree on {name} for {listing(clash)}. Keep one of them.")
            added[name] = [a or b for a, b in zip(earlier, cells)]
    return replace(data, sample_info={**data.sample_info, **added}), list(added)


def attach_list(data: Dataset, labels: list[str]) -> Dataset:
    if len(labels) != len(data.samples):
        raise RtldaError(
            f"The CLS file has {count(len(labels), 'label')}, but the table has {count(len(data.samples), 'sample')}. "
            "It needs one label for each column; for several tables, repeat --labels in the same order."
        )
    note = "CLS labels are matched to the samples by position."
    return replace(data, sample_info={**data.sample_info, "class": labels}).noting(note)


def choose(
    data: Dataset,
    added: list[str],
    spoken_for: list[str],
    column: str | None,
    pattern: str | None,
    lenient: bool,
) -> Dataset:
    """Set the classes. `added` annotations came from label files; those `spoken_for` have another use."""
    if pattern:
        return _from_pattern(data, pattern, column)
    if column:
        return from_column(data, column)
    taken = set(map(names.same, spoken_for)) - {"class"}
    free = [name for name in data.sample_info if names.same(name) not in taken]
    # A sheet's columns come before the table's own, unless it only has subjects, times and the like.
    offered = [name for name in free if name in added and not names.has_role(name, "subject", "time")]
    if "class" in free and "class" not in added and all(names.has_role(name, "nuisance") for name in offered):
        offered = []
    if data.classes and not offered:
        return data
    if column := _obvious(data, offered or free, from_sheet=bool(offered)):
        plain = names.has_role(column, "class") or len(added) == 1
        return from_column(data, column).noting(*[f"Classes come from {column!r}."] * (not plain))
    if not (possible := _candidates(data, offered or free)):
        return data
    message = f"Say which annotation is the class: {_choices(data, possible)}."
    if offered and not lenient:
        raise RtldaError(message)
    return replace(data, classes=[]).noting(message)


def _candidates(data: Dataset, among: Sequence[str]) -> list[str]:
    """The annotations that could be the class: two or more values, some of which repeat."""
    found = []
    for name in among:
        sizes = Counter(names.same(cell) for cell in data.sample_info[name] if cell)
        repeats = len(sizes) <= min(30, max(2, sizes.total() * 2 // 3))
        if len(sizes) > 1 and repeats and not names.has_role(name, "subject", "time"):
            found.append(name)
    return found


def _choices(data: Dataset, among: Sequence[str]) -> str:
    def values(name: str) -> str:
        sizes = Counter(filter(None, data.sample_info[name]))
        return listing((f"{value} ({size})" for value, size in sizes.most_common()), 5)

    return "; ".join(f"--label-column {name!r} for {values(name)}" for name in among)


def _obvious(data: Dataset, among: Sequence[str], from_sheet: bool) -> str | None:
    """The label column, when there can be no doubt."""
    named = [name for name in among if names.has_role(name, "class")]
    if "class" in named or len(named) == 1 or (from_sheet and len(among) == 1):
        return "class" if "class" in named else (named or among)[0]
    possible = _candidates(data, among)
    if "title" in among:  # GEO: sex or batch may be all that varies, with the class only in the titles
        possible = [name for name in possible if name not in _FREE_TEXT]
        if len(possible) == 1 and names.has_role(possible[0], "nuisance"):
            return None
    return possible[0] if len(possible) == 1 else None


def from_column(data: Dataset, column: str) -> Dataset:
    return _labelled(data, data.annotation(column, "--label-column"))


def _from_pattern(data: Dataset, pattern: str, column: str | None) -> Dataset:
    """The class is what `pattern`, or its first group, matches in a column, the titles or the sample ids."""
    try:
        regex = re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise RtldaError(f"--label-pattern {pattern!r} is not a regular expression: {error}.") from None
    name = column or names.find("title", list(data.sample_info))
    sources = [data.annotation(name, "--label-column")] if name else []
    for texts in sources + [data.samples] * (not column):
        matches = [regex.search(text) for text in texts]
        if any(matches):
            return _labelled(data, [next(filter(None, m.groups()), m[0]).strip() if m else "" for m in matches])
    raise RtldaError(f"--label-pattern {pattern!r} matches none of: {listing((sources or [data.samples])[0], 4)}.")


def _labelled(data: Dataset, labels: list[str]) -> Dataset:
    """Spellings that differ only in case or spacing become the commonest one."""
    spellings: dict[str, list[str]] = {}
    for label, _ in sorted(Counter(labels).items(), key=lambda item: (-item[1], item[0])):
        spellings.setdefault(re.sub(r"^(-?\d+)[.,]0+$", r"\1", names.same(label)), []).append(label)
    usual = {label: group[0].strip() for group in spellings.values() for label in group}
    for group in spellings.values():
        if len(group) > 1:
            data = data.noting(f"The labels {listing(map(repr, group))} are taken as one class, {usual[group[0]]!r}.")
    labels = [usual[label] for label in labels]
    earlier = data.sample_info.get("class", labels)
    if list(map(names.same, earlier)) != list(map(names.same, labels)):
        data = replace(data, sample_info={**data.sample_info, "earlier class": earlier})
    return data.with_labels(labels)


def edit_classes(
    data: Dataset, merge: Sequence[str], keep: Sequence[str], drop: Sequence[str], drop_unlabelled: bool
) -> Dataset:
    """Merge first, so that --class and --drop-class can name the result."""

    def known(name: str, flag: str) -> str:
        if (found := names.find(name, data.classes)) is None:
            there = f"The classes are {listing(map(repr, data.classes), 20)}." if data.classes else "Give --labels."
            raise RtldaError(f"{flag}: there is no class {name!r}. {there}")
        return found

    for rule in merge:
        new, _, old = rule.partition("=")
        if not new.strip() or not old:
            raise RtldaError(f"--merge {rule}: write it as NEW=OLD1,OLD2.")
        members = {known(name, "--merge") for name in ([old] if names.find(old, data.classes) else old.split(","))}
        data = data.with_labels([new.strip() if label in members else label for label in data.labels])
    dropped = {known(name, "--drop-class") for name in drop}
    order = [
        name for name in dict.fromkeys([known(name, "--class") for name in keep] or data.classes) if name not in dropped
    ]
    wanted = {*order, *[""] * (not keep and not drop_unlabelled)}
    rows = [i for i, label in enumerate(data.labels) if label in wanted]
    if not rows:
        raise RtldaError("No sample is left. Check --class, --drop-class and --drop-unlabelled.")
    if len(rows) < len(data.samples):
        if data.selection:
            data = data.noting("The genes were ranked before these classes were chosen.")
        gone = [sample for sample, label in zip(data.samples, data.labels) if label not in wanted]
        data = data.take_samples(rows).noting(f"Left out {count(len(gone), 'sample')}: {listing(gone)}.")
    return replace(data, classes=order)
