"""Decide which annotation is the class, and label each sample from it."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import replace

from ...core import names
from ...core.errors import RtldaError, listing
from ...core.patterns import extract
from ...core.spelling import flag
from ...data.dataset import Dataset
from ...data.labels import label_choices
from ...findings.patients import find_patients
from ..numbers import is_number
from . import no_class, sdrf

MOST_VALUES = 30  # an annotation with more values is a measurement or an id
MOST_CODES = 10  # numbers that stand for classes
_FREE_TEXT = ("title", "source", "source ch2", "description")  # GEO's; they rarely name the class cleanly


def choose(
    data: Dataset,
    added: list[str],
    spoken_for: list[str],
    column: str | None,
    pattern: str | None,
    lenient: bool,
    meant: Collection[str] = (),
) -> Dataset:
    """Set the classes. `added` annotations came from label files; those `spoken_for` have another use.

    A label file with several possible columns is refused, unless `lenient`. Labels that are `meant` stay classes
    even if they read as "no value".
    """
    if pattern:
        labels, source = _from_pattern(data, pattern, column)
        return _labelled(data, labels, meant).noting(f"Classes come from the pattern {pattern!r} in {source}.")
    if not column:
        taken = set(map(names.same, spoken_for)) - {"class"} | {names.FILE}
        free = [
            name
            for name, cells in data.sample_info.items()
            if names.same(name) not in taken and not sdrf.are_dyes(cells)
        ]
        offered = _offered_by_sheets(free, added)
        if data.classes and not offered:
            return data
        among = _factors(data, offered) or offered or free
        if not (column := _obvious(data, among, from_sheet=bool(offered))):
            return _undecided(data, among, refuse=bool(offered) and not lenient)
    data = _labelled(data, data.annotation(column, "--label-column"), meant)
    source = "the labels" if names.find(column, added) else "the table"
    return data.noting(f"Classes come from {column!r} in {source}.")


def _undecided(data: Dataset, among: list[str], refuse: bool) -> Dataset:
    """List the annotations that could be the class, if there are any."""
    if not (possible := _candidates(data, among)):
        return data
    data = replace(data, classes=[])
    patients = {found.name for found in find_patients(data) if not found.crosses}
    possible = [name for name in possible if name not in patients]
    error = RtldaError(
        f"Say which annotation is the class, with {flag('--label-column')}:", label_choices(data, possible)
    )
    if refuse:
        raise error
    return data.noting(*error.lines)


def _factors(data: Dataset, among: list[str]) -> list[str]:
    """An SDRF's Factor Values, which are what the experiment varied."""
    return [name for name in among if sdrf.is_factor(name) and len(set(no_class.known(data.sample_info[name]))) > 1]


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
        sizes = Counter(map(names.same, no_class.known(data.sample_info[name])))
        most = min(MOST_VALUES, max(2, sizes.total() * 2 // 3))  # a third of the cells or more must be repeats
        if 1 < len(sizes) <= most and not names.has_role(name, "subject", "time") and not _is_measured(sizes):
            found.append(name)
    return found


def _is_measured(sizes: Counter[str]) -> bool:
    """Whether a column is many different numbers, some of which only one sample has, as ages are."""
    return len(sizes) > MOST_CODES and min(sizes.values()) == 1 and all(map(is_number, sizes))


def _obvious(data: Dataset, among: Sequence[str], from_sheet: bool) -> str | None:
    """The label column, when there can be no doubt."""
    if "class" in among:
        return "class"
    named = [name for name in among if names.has_role(name, "class")]
    # A "label" that differs for every sample is its name.
    if len(named) == 1 and (len(set(data.sample_info[named[0]])) < len(data.samples) or not _candidates(data, among)):
        return named[0]
    if from_sheet and len(among) == 1 and not _is_measured(Counter(no_class.known(data.sample_info[among[0]]))):
        return among[0]
    possible = _candidates(data, among)
    if "title" in among:  # GEO: sex or batch may be all that varies, with the class only in the titles
        possible = [name for name in possible if name not in _FREE_TEXT]
        if len(possible) == 1 and names.has_role(possible[0], "nuisance"):
            return None
    return possible[0] if len(possible) == 1 else None


def from_column(data: Dataset, column: str) -> Dataset:
    return _labelled(data, data.annotation(column, "--label-column"))


def _from_pattern(data: Dataset, pattern: str, column: str | None) -> tuple[list[str], str]:
    """What `pattern` matches in a column, or else in the titles or the sample ids, and which of them it was."""
    if column:
        sources = {repr(column): data.annotation(column, "--label-column")}
    elif title := names.find("title", list(data.sample_info)):
        sources = {"the titles": data.sample_info[title], "the sample ids": data.samples}
    else:
        sources = {"the sample ids": data.samples}
    for source, texts in sources.items():
        if any(labels := extract(pattern, texts, "--label-pattern")):
            return labels, source
    examples = listing(next(iter(sources.values())), 4)
    raise RtldaError(f"{flag('--label-pattern', pattern, quoted=True)} matches none of: {examples}.")


def _spellings(labels: list[str]) -> list[list[str]]:
    """Groups of labels that differ only in case, spacing, or a final "." or ".0", each with its commonest first."""
    sizes = Counter(labels)
    groups: dict[str, list[str]] = {}
    for label in sorted(sizes, key=lambda label: (-sizes[label], label)):
        spelling = re.sub(r"(?<=\w)[.,;]$", "", names.same(label))
        groups.setdefault(re.sub(r"^(-?\d+)[.,]0+$", r"\1", spelling), []).append(label)
    return list(groups.values())


def _labelled(data: Dataset, labels: list[str], meant: Collection[str] = ()) -> Dataset:
    """Set the labels, each in its commonest spelling. Other classes that the table had stay as an annotation."""
    earlier = data.sample_info.get("class", labels)
    is_new = list(map(names.same, earlier)) != list(map(names.same, labels))
    none = {label for label in no_class.words_for_none(labels) if names.same(label) not in meant}
    usual = dict.fromkeys(none, "")
    for group in _spellings([label for label in labels if label not in none]):
        name = group[0].strip()
        usual.update(dict.fromkeys(group, name))
        if len(group) > 1:
            data = data.noting(f"The labels {listing(map(repr, group))} are taken as one class, {name!r}.")
    labels = [usual[label] for label in labels]
    if is_new and list(map(names.same, earlier)) != list(map(names.same, labels)):
        data = replace(data, sample_info={**data.sample_info, "earlier class": earlier})
    return data.with_labels(labels)
