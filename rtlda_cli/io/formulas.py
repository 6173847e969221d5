"""Keep a spreadsheet from running text as a formula, in a way that reading can undo."""

import re
from dataclasses import replace

from ..data.dataset import Dataset

# Text that already starts with the guard gets another, so that taking one off always restores it.
_FORMULA = re.compile(r"'*\s*[-=+@]")
_SIGNED_NUMBER = re.compile(r"[-+][\d.]*")


def _needs_guard(text: str) -> bool:
    return bool(_FORMULA.match(text)) and not _SIGNED_NUMBER.fullmatch(text)


def guard(text: str) -> str:
    """The text on one line, with a leading ' if a spreadsheet would run it."""
    text = re.sub(r"[\x00-\x1f\x7f-\x9f]", " ", text)
    return "'" + text if _needs_guard(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _needs_guard(text[1:]) else text


def unguarded(data: Dataset) -> Dataset:
    """A table that was just read, with the guard taken off its ids and annotations."""

    def texts(cells: list[str]) -> list[str]:
        return list(map(unguard, cells)) if "'" in "".join(cells) else cells  # quick for a million plain ids

    def fields(info: dict[str, list[str]]) -> dict[str, list[str]]:
        return {unguard(name): texts(cells) for name, cells in info.items()}

    return replace(
        data,
        samples=texts(data.samples),
        genes=texts(data.genes),
        classes=texts(data.classes),
        sample_info=fields(data.sample_info),
        gene_info=fields(data.gene_info),
    )


def spreadsheet_cell(text: str, separator: str) -> str:
    """Guarded text, quoted if the separator needs it."""
    text = guard(text)
    return in_quotes(text) if separator in text or '"' in text else text


def in_quotes(text: str) -> str:
    """The text as a quoted cell, with its own quotes doubled."""
    return '"' + text.replace('"', '""') + '"'
