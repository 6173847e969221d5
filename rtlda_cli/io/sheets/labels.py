"""Decide which annotation is the class, and label each sample from it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

from ... import names
from ...data.dataset import Dataset
from ...errors import RtldaError, listing
from ...spelling import flag

MAX_CLASSES = 30  # an annotation with more values is a measurement or an id
_FREE_TEXT = ("title", "source", "source ch2", "description")  # GEO's; they rarely name the class cleanly


def choose(
    data: Dataset, added: list[str], spoken_for: list[str], column: str | None, pattern: str | None, lenient: bool
) -> Dataset:
    """Set the classes. `added` annotations came from label files; those `spoken_for` have another use.

    A label file with several possible columns is refused, unless `lenient`.
    """
    if pattern:
        return _from_pattern(data, pattern, column)
    if column:
        return from_column(data, column)
    taken = set(map(names.same, spoken_for)) - {"class"}
    free = [name for name in data.sample_info if names.same(name) not in taken]
    offered = _offered_by_sheets(free, added)
    if data.classes and not offered:
        return data
    if column := _obvious(data, offered or free, from_sheet=bool(offered)):
        data = from_column(data, column)
        goes_without_saying = names.has_role(column, "class") or len(added) == 1
        return data if goes_without_saying else data.noting(f"Classes come from {column!r}.")
    if not (possible := _candidates(data, offered or free)):
        return data
    message = f"Say which annotation is the class: {_choices(data, possible)}."
    if offered and not lenient:
        raise RtldaError(message)
    return replace(data, classes=[]).noting(message)


def _offered_by_sheets(free: list[str], added: list[str]) -> list[str]:
    """A sheet's columns come before the table's own, unless it only has subjects, times, batches and the like."""
    offered = [name for name in free if name in added and not names.has_role(name, "subject", "time")]
    table_has_class = "class" in free and "class" not in added
    if table_has_class and all(names.has_role(name, "nuisance") for name in offered):
        return []
    return offered


def _candidates(data: Dataset, among: Sequence[str]) -> list[str]:
    """The annotations that could be the class: two or more values, some of which repeat."""
    found = []
    for name in among:
        sizes = Counter(names.same(cell) for cell in data.sample_info[name] if cell)
        most = min(MAX_CLASSES, max(2, sizes.total() * 2 // 3))  # a third of the cells or more must be repeats
        if 1 < len(sizes) <= most and not names.has_role(name, "subject", "time"):
            found.append(name)
    return found


def _choices(data: Dataset, among: Sequence[str]) -> str:
    def values(name: str) -> str:
        sizes = Counter(filter(None, data.sample_info[name]))
        return listing((f"{value} ({size})" for value, size in sizes.most_common()), 5)

    return "; ".join(f"{flag('--label-column', name, quoted=True)} for {values(name)}" for name in among)


def _obvious(data: Dataset, among: Sequence[str], from_sheet: bool) -> str | None:
    """The label column, when there can be no doubt."""
    if "class" in among:
        return "class"
    named = [name for name in among if names.has_role(name, "class")]
    if len(named) == 1:
        return named[0]
    if from_sheet and len(among) == 1:
        return among[0]
    possible = _candidates(data, among)
    if "title" in among:  # GEO: sex or batch may be all that varies, with the class only in the titles
        possible = [name for name in possible if name not in _FREE_TEXT]
        if len(possible) == 1 and names.has_role(possible[0], "nuisance"):
            return None
    return possible[0] if len(possible) == 1 else None


def from_column(data: Dataset, column: str) -> Dataset:
    return _labelled(data, data.annotation(column, "--label-column"))


def _from_pattern(data: Dataset, pattern: str, column: str | None) -> Dataset:
    """The class is what `pattern` matches in a column, or else in the titles or the sample ids."""
    setting = flag("--label-pattern", pattern, quoted=True)
    try:
        regex = re.compile(pattern, re.IGNORECASE)
    except re.error as error:
        raise RtldaError(f"{setting} is not a regular expression: {error}.") from None
    if column:
        sources = [data.annotation(column, "--label-column")]
    elif title := names.find("title", list(data.sample_info)):
        sources = [data.sample_info[title], data.samples]
    else:
        sources = [data.samples]
    for texts in sources:
        matches = [regex.search(text) for text in texts]
        if any(matches):
            return _labelled(data, [_matched_text(found) for found in matches])
    raise RtldaError(f"{setting} matches none of: {listing(sources[0], 4)}.")


def _matched_text(found: re.Match[str] | None) -> str:
    """The first group that matched, or else the whole match."""
    if found is None:
        return ""
    return next(filter(None, found.groups()), found[0]).strip()


def _spellings(labels: list[str]) -> list[list[str]]:
    """Groups of labels that differ only in case, spacing or a final ".0", each with its commonest first."""
    sizes = Counter(labels)
    groups: dict[str, list[str]] = {}
    for label in sorted(sizes, key=lambda label: (-sizes[label], label)):
        groups.setdefault(re.sub(r"^(-?\d+)[.,]0+$", r"\1", names.same(label)), []).append(label)
    return list(groups.values())


def _labelled(data: Dataset, labels: list[str]) -> Dataset:
    """Set the labels, each in its commonest spelling. Other classes that the table had stay as an annotation."""
    usual: dict[str, str] = {}
    for group in _spellings(labels):
        name = group[0].strip()
        usual.update(dict.fromkeys(group, name))
        if len(group) > 1:
            data = data.noting(f"The labels {listing(map(repr, group))} are taken as one class, {name!r}.")
    labels = [usual[label] for label in labels]
    earlier = data.sample_info.get("class", labels)
    if list(map(names.same, earlier)) != list(map(names.same, labels)):
        data = replace(data, sample_info={**data.sample_info, "earlier class": earlier})
    return data.with_labels(labels)
