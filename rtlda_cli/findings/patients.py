"""Which samples come from one patient, going by a column's name, or by the likeness of samples with the same cell."""

import re
import string
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..core import names
from ..core.errors import count
from ..core.spelling import flag
from ..data.arrays import Array, number, spaced
from ..data.dataset import Dataset
from .finding import Finding
from .kinds import names_a_batch, names_a_condition
from .likeness import Likeness, strong_factors, variable_genes
from .partitions import joined, lie_within, members, partition

FALSE_ALARMS = 0.002  # for a table, shared among its columns; and as many among the parts of its ids
LEAST_GROUPS = 4  # and no group holds more than a third of the samples
SMALL = 12  # samples in the usual group; a long time course has so many
SMALL_IF_DOUBTED = 3
BY_CHANCE = float(np.exp(-1))  # the typical rank
# Limits on the typical rank. In a large study, even age passes a test of significance.
ALIKE, ALIKE_IF_DOUBTED = 0.2, 0.05
DRIFT_LEVEL = 0.2  # of the test that neighbouring ids are alike, which has few pairs to go by
MOST_LEVELS = 30  # of a factor that is allowed for
EDGE = 5  # columns at each end of a table, where a numeric id may have been read as a gene
MOST_TOKENS = 12  # from either end of an id
_TOKEN = re.compile(r"\d+|[^\W\d_]+")
_NUMBER = re.compile(r"([^\W\d_]+[\W_]?)?(?P<digits>\d+)")  # with the word before it
_PADDING = re.compile(r"(?<!\d)0+(?=\d)")


@dataclass(frozen=True, eq=False)
class PatientColumn:
    """`groups` numbers each sample's patient. `name` is a column's, unless the groups share a `part`, such as this one.

    `rank` is the share of unrelated pairs that are more alike than a typical pair from one group (a geometric mean).
    It and `p_value` are None for a column that was given, or known by its name. One that `crosses` the earlier ones
    would join them into a few large groups.
    """

    name: str
    groups: Array
    part: str | None = None
    is_given: bool = False
    rank: float | None = None
    p_value: float | None = None
    crosses: bool = False

    @property
    def is_doubted(self) -> bool:
        """Values cannot tell six patients from six batches or six doses, so a name like those raises the bar."""
        return names_a_batch(self.part or self.name) or names_a_condition(self.part or self.name)

    @property
    def could_be_patients(self) -> bool:
        """By the sizes of its groups. An id that says "patient3" may have any number of replicates."""
        if self.part and names.has_role(self.part.rstrip("0123456789"), "subject"):
            return _are_small(self.groups, len(self.groups))
        return _are_small(self.groups, SMALL_IF_DOUBTED if self.is_doubted else SMALL)

    @property
    def shared(self) -> str:
        """What a group's samples have in common."""
        return f"{self.name}, such as {self.part!r}," if self.part else self.name

    @property
    def option(self) -> str:
        return flag("--group-pattern") if self.part else flag("--group", self.name, quoted=True)

    def finding(self, data: Dataset) -> Finding:
        shared = members(self.groups)
        samples = [data.samples[row] for row in np.sort(np.concatenate(shared))]
        why = "Its name says that it is the patient"
        if self.rank is not None:
            why = f"Such samples are more alike than {1 - self.rank:.1%} of unrelated pairs, as one patient's are"
        cure = "if it is the patient" if self.crosses else "as evaluate and fit do by default"
        what = f"a {self.shared}" if self.part else f"their {self.name!r}"
        message = (
            f"{count(len(samples), 'sample')} share {what} with another, in {count(len(shared), 'group')}. {why}. "
            f"Hold them out together with {self.option}, {cure}."
        )
        return Finding("groups", samples, message, None if self.part else self.name)


def find_patients(data: Dataset, given: Sequence[PatientColumn] = ()) -> list[PatientColumn]:
    """Those `given`, and the others whose groups belong together. Each adds to those before it.

    Labels are used if there are any.
    """
    cells = {name: own for name, own in data.sample_info.items() if name not in ("class", names.FILE)}
    cells |= _ids_among_genes(data)
    columns = [PatientColumn(name, partition(own)) for name, own in cells.items()]
    columns = [column for column in columns if members(column.groups)]
    # GEO sometimes stores the class itself under "individual" or "subject".
    found = [one for one in columns if names.has_role(one.name, "subject") and cells[one.name] != data.labels][:1]
    parts, fields = _parts_of_ids(data, columns)
    candidates = [one for one in columns + parts if one not in found and one.could_be_patients]
    if not candidates or not data.genes:
        return [*found, *given]

    order = np.array(names.by_id(data.samples))
    others = [cells[one.name] for one in columns if one not in found + candidates]
    factors = [number([names.same(own[row]) for row in order]) for own in others]
    factors += [number(one.groups[order]) for one in fields if one not in candidates]
    factors = [factor for factor in factors if 0 < factor.max() < MOST_LEVELS]
    values = variable_genes(data)[order]

    @cache
    def allowing_for(strong: tuple[int, ...]) -> Likeness:
        return Likeness.of(values, [number([data.labels[row] for row in order]), *(factors[i] for i in strong)])

    def tested(one: PatientColumn, known: Array) -> PatientColumn:
        """With the likeness of the samples that it links and `known` does not."""
        groups = number(one.groups[order])
        likeness = allowing_for(strong_factors(values, factors, groups))
        ranks = likeness.ranks(*_new_links(groups, known), related=[groups, known])
        if not len(ranks):
            return replace(one, rank=1.0, p_value=1.0)
        if one.part:
            ranks = np.minimum(ranks * _drift(likeness, groups, known), 1)
        return replace(one, rank=_typical(ranks), p_value=fisher(ranks))

    so_far = number(found[0].groups[order]) if found else np.arange(len(order))
    rivals = Counter(bool(one.part) for one in candidates)
    if parts := [one for one in candidates if one.part]:
        # A wrong cut can be right for some of the ids. So only the best cut stays, with those that join its groups.
        best = min(parts, key=lambda one: tested(one, so_far).p_value or 0)
        candidates = [one for one in candidates if not one.part or lie_within(best.groups, one.groups)]
    # A patient's id repeats in more groups than the ages, dates, batches and treatments that go with it.
    for one in sorted([*given, *candidates], key=lambda one: (one.is_doubted, -len(members(one.groups)))):
        together = joined(so_far, members(one.groups[order]))
        if not one.is_given:
            if together.max() == so_far.max():
                continue
            one = tested(one, so_far)
            assert one.rank is not None and one.p_value is not None
            alike = ALIKE_IF_DOUBTED if found or one.is_doubted else ALIKE
            if one.rank > alike or one.p_value > FALSE_ALARMS / rivals[bool(one.part)]:
                continue
            one = replace(one, crosses=together.max() < one.groups.max() and not _are_small(together))
        found.append(one)
        so_far = so_far if one.crosses else together
    return found


def _typical(ranks: Array) -> float:
    return float(np.exp(np.log(ranks).mean()))


def _drift(likeness: Likeness, groups: Array, known: Array) -> float:
    """By what factor samples are more alike just for being next to each other in order of id, as the rows are.

    Ids often follow the order of processing, so any part of them groups samples from one unrecorded plate or day.
    """
    first = np.flatnonzero((groups[:-1] != groups[1:]) & (known[:-1] != known[1:]))
    ranks = likeness.ranks(first, first + 1, related=[groups, known])
    return BY_CHANCE / _typical(ranks) if len(ranks) and fisher(ranks) < DRIFT_LEVEL else 1.0


def _parts_of_ids(data: Dataset, known: list[PatientColumn]) -> tuple[list[PatientColumn], list[PatientColumn]]:
    """The groupings that parts of the ids give and `known` columns do not, and those of them that are one field.

    A column such as a title, in which every sample has a text of its own, is another id.
    """
    ids = {name: cells for name, cells in data.sample_info.items() if len(set(cells)) == len(cells)}
    ids = ({} if data.samples_numbered else {"the id": data.samples}) | ids
    seen = {number(data.labels).tobytes(), *(one.groups.tobytes() for one in known)}
    parts, fields = [], []
    for name, cells in ids.items():
        if name != "the id" and not any(map(str.isalpha, cells[0])):
            continue  # measurements or dates
        for is_field, own in _cuts(cells):
            groups = partition([_PADDING.sub("", part) for part in own])
            if groups.tobytes() not in seen and (shared := members(groups)):
                seen.add(groups.tobytes())
                parts.append(PatientColumn(f"part of {name}", groups, own[shared[0][0]]))
                fields += parts[-1:] if is_field else []
    return parts, fields


def _cuts(ids: list[str]) -> Iterator[tuple[bool, list[str]]]:
    """Ways to take the same part of each id, and whether that is one field. A token is a word or a number.

    Ids need not have equally many, so parts are counted from either end, and by the numbers alone.
    """
    tokens = [list(_TOKEN.finditer(text)) for text in ids]
    numbers = [list(_NUMBER.finditer(text)) for text in ids]
    # These come first, as a number's own word says what it counts: "P3" is no day, though "P3_day" would seem one.
    for n in range(min(*map(len, numbers), MOST_TOKENS)):
        yield True, [own[n][0] for own in numbers]

    def spans(part: slice) -> list[str]:
        return [text[own[part][0].start() : own[part][-1].end()] if own[part] else "" for text, own in zip(ids, tokens)]

    for n in range(1, min(max(map(len, tokens)), MOST_TOKENS) + 1):
        yield True, spans(slice(n - 1, n))
        yield True, spans(slice(-n, 1 - n or None))
        for part in (slice(n), slice(-n), slice(n, None), slice(-n, None)):
            yield False, spans(part)
        yield False, [text[: own[n - 1].end()] if len(own) >= n else "" for text, own in zip(ids, numbers)]
        yield False, [own[n - 1]["digits"] if len(own) >= n else "" for own in numbers]
    # Nothing may set off a replicate's mark, as in 1031 or XAB. But ten different marks are a counter's last digit.
    if len({text[-1:] for text in ids}) < len(string.digits):
        yield False, [text[:-1] for text in ids]


def fisher(ranks: Array) -> float:
    """The chance that so many uniform numbers have a smaller product: the tail of a gamma, as a Poisson sum."""
    total = max(-np.log(ranks).sum(), np.finfo(float).tiny)
    log_terms = np.cumsum([-total, *np.log(total / np.arange(1, len(ranks)))])
    return float(np.exp(np.logaddexp.reduce(log_terms)))


def _are_small(groups: Array, most: int = SMALL) -> bool:
    sizes = np.bincount(groups)
    usual = np.median(sizes[groups][sizes[groups] > 1])
    return bool(len(sizes) >= LEAST_GROUPS and usual <= most and 3 * sizes.max() <= len(groups))


def _new_links(groups: Array, known: Array) -> tuple[Array, Array]:
    """A chain of pairs through each group, less those `known` already. Unlike all pairs, they are near independent."""
    # Neighbours in a file are often alike, so the chain must not follow the file's order.
    order = np.lexsort((np.random.default_rng(0).permutation(len(groups))[known], groups))
    first, second = order[:-1], order[1:]
    new = (groups[first] == groups[second]) & (known[first] != known[second])
    return first[new], second[new]


def _ids_among_genes(data: Dataset) -> dict[str, list[str]]:
    """Columns of whole numbers at either end of a table whose other values are not whole."""
    if data.values.ndim != 2 or data.is_transformed or data.genes_numbered or len(data.genes) <= 2 * EDGE:
        return {}
    usual = data.values[:, spaced(len(data.genes), 10 * EDGE)]
    if np.mean(usual % 1 > 0) < 0.5:
        return {}
    found = {}
    for j in [*range(EDGE), *range(-EDGE, 0)]:
        column = data.values[:, j]
        if not np.any(column % 1 > 0):
            found[data.genes[j]] = ["" if np.isnan(value) else f"{value:.0f}" for value in column]
    return found
