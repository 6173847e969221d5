"""CLS files: one label for each column of a GCT or RES file."""

import re

from ...core import names
from ...core.errors import listing
from ...core.spelling import flag
from ..formulas import unguard
from ..lines import Lines
from .gct import MAX_DIGITS


def matches(head: list[str]) -> bool:
    if head[0].lower().startswith("#numeric"):
        return True
    has_counts = bool(re.fullmatch(r"\s*\d+\s+\d+\s+1\s*", head[0]))
    return has_counts and (len(head) < 2 or head[1].lstrip().startswith("#"))


def read(lines: Lines, order: str | None) -> list[str]:
    """Each sample's class. `order` settles codes that GenePattern ("index") and GSEA ("appearance") read apart."""
    classes, labels = _classes_and_labels(lines)
    seen = list(dict.fromkeys(labels))
    by_index = {str(code): name for code, name in enumerate(classes)}
    by_appearance = dict(zip(seen, classes))
    if set(seen) <= set(by_index):
        by_index = {code: by_index[code] for code in seen}
        if order is None and by_index != by_appearance:
            raise lines.error(
                "its codes do not first appear in rising order, so programs disagree. GenePattern takes a code as "
                f"an index into the names ({_sizes(by_index, labels)}); GSEA goes by order of appearance "
                f"({_sizes(by_appearance, labels)}). "
                f"Choose with {flag('--cls-order', 'index')} or {flag('--cls-order', 'appearance')}."
            )
        reading = by_appearance if order == "appearance" else by_index
        return [reading[label] for label in labels]
    if all(names.find(label, classes) for label in seen):
        return [names.find(label, classes) or label for label in labels]
    if len(seen) != len(classes):
        raise lines.error(f"declares {len(classes)} classes, but its labels are {listing(seen)}.")
    return [by_appearance[label] for label in labels]


def _classes_and_labels(lines: Lines) -> tuple[list[str], list[str]]:
    """The class names of line 2 and the labels after it, checked against the counts of line 1."""
    counts, *rest = [text.strip() for _, text in lines]
    if counts.startswith("#"):
        raise lines.error(
            "is a #numeric CLS file: it holds a continuous phenotype, not classes. Cut it into classes first."
        )
    n_samples, n_classes = (int(count[:MAX_DIGITS]) for count in counts.split()[:2])
    named = rest[0].removeprefix("#") if rest else ""
    classes = named.split()
    if len(classes) != n_classes:  # between tabs, names may hold spaces
        classes = [unguard(name.strip()) for name in named.split("\t") if name.strip()]
    labels = " ".join(rest[1:]).split()
    if len(labels) != n_samples or len(classes) != n_classes:
        raise lines.error(
            f"declares {n_samples:,} samples in {n_classes} classes, but has {len(labels):,} labels and "
            f"{len(classes)} class names. It may be cut off; a class name cannot hold a space."
        )
    return classes, labels


def _sizes(reading: dict[str, str], labels: list[str]) -> str:
    return ", ".join(f"{name}={labels.count(code)}" for code, name in reading.items())
