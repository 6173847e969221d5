"""What GEO's series matrix and SOFT files share: a table that ends at a marker."""

from collections.abc import Iterator

from ..source import Line, Lines

MARKER_LENGTH = 40  # longer than any marker, so that whole rows of values need not be put in lower case


def rows_until(lines: Lines, marker: str, required: bool) -> Iterator[Line]:
    """The lines before `marker`. If it is `required`, a file without it is cut off."""
    for number, line in lines:
        if line[:MARKER_LENGTH].lstrip('"').lower().startswith(marker):
            for _ in lines:  # to the end, where gzip checks its sum
                pass
            return
        yield number, line
    if required:
        raise lines.error(f"is cut off: its table has no {marker} line. Download it again.")
