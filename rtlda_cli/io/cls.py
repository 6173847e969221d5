"""CLS files: one label for each column of a GCT or RES file."""

import re

from .. import names
from ..errors import listing
from .source import Lines


def is_cls(head: list[str]) -> bool:
    counts = re.fullmatch(r"\s*\d+\s+\d+\s+1\s*", head[0])
    return head[0].lower().startswith("#numeric") or bool(counts and (len(head) < 2 or head[1].lstrip()[0] == "#"))


def read(lines: Lines, order: str | None) -> list[str]:
    """`order` settles what codes mean where GenePattern ("index") and GSEA ("appearance") disagree."""
    texts = [text.strip() for _, text in lines]
    if texts[0].startswith("#"):
        raise lines.error(
            "is a #numeric CLS file: it holds a continuous phenotype, not classes. Cut it into classes first."
        )
    total, classes = (int(count[:30]) for count in texts[0].split()[:2])
    named = texts[1][1:].split() if len(texts) > 1 else []
    if len(named) != classes and len(texts) > 1:
        named = [name.strip() for name in texts[1][1:].split("\t") if name.strip()]
    labels = " ".join(texts[2:]).split()
    if len(labels) != total or len(named) != classes:
        raise lines.error(
            f"declares {total:,} samples in {classes} classes, but has {len(labels):,} labels and "
            f"{len(named)} class names. It may be cut off; a class name cannot hold a space."
        )
    seen = list(dict.fromkeys(labels))
    index = {str(code): name for code, name in enumerate(named)}
    are_codes = set(seen) <= set(index)
    if not are_codes and all(names.find(label, named) for label in seen):
        return [names.find(label, named) or label for label in labels]
    if len(seen) > classes or (len(seen) < classes and not are_codes):
        raise lines.error(f"declares {classes} classes, but its labels are {listing(seen)}.")
    readings = {"appearance": dict(zip(seen, named))} | ({"index": {c: index[c] for c in seen}} if are_codes else {})
    if are_codes and readings["index"] != readings["appearance"] and order is None:
        shown = {
            name: ", ".join(f"{label}={labels.count(code)}" for code, label in reading.items())
            for name, reading in readings.items()
        }
        raise lines.error(
            f"its codes do not first appear in rising order, so programs disagree. GenePattern takes a code as an "
            f"index into the names ({shown['index']}); GSEA goes by order of appearance ({shown['appearance']}). "
            "Choose with --cls-order index or --cls-order appearance."
        )
    reading = readings.get(order or "index", readings["appearance"])
    return [reading[label] for label in labels]
