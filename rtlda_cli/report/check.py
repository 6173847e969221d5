"""The report of `check`."""

from ..core.errors import count
from ..validation.check import HEADINGS, Check
from .document import Block, Document, Text

MOST_OF_A_KIND = 12  # in prose; JSON, TSV and CSV have them all


def document(check: Check, with_figures: bool = False) -> Document:
    blocks: list[Block] = []
    for kind, heading in HEADINGS.items():
        if own := [one for one in check.findings if one.kind == kind]:
            blocks += [Text(heading, "heading"), *(Text(one.message) for one in own[:MOST_OF_A_KIND])]
        if len(own) > MOST_OF_A_KIND:
            blocks.append(Text(f"JSON, TSV and CSV list {len(own) - MOST_OF_A_KIND:,} more."))
    reported = {one.kind for one in check.findings} | check.skipped.keys()
    if clear := [heading.lower() for kind, heading in HEADINGS.items() if kind not in reported]:
        blocks += [Text("Nothing found", "heading"), Text(f"{'; '.join(clear).capitalize()}.")]
    if check.skipped:
        blocks.append(Text("Not checked", "heading"))
        blocks += [Text(f"{HEADINGS[kind]}. {why}") for kind, why in check.skipped.items()]
    if check.notes:
        blocks += [Text("Notes", "heading"), *(Text(note, "note") for note in check.notes)]
    if with_figures:
        from .check_figures import figures

        blocks += figures(check)

    columns: dict[str, list] = {
        "kind": [one.kind for one in check.findings],
        "samples": ["; ".join(one.samples) for one in check.findings],
        "message": [one.message for one in check.findings],
        "column": [one.column for one in check.findings],
    }
    size = f"{count(len(check.data.samples), 'sample')} and {count(len(check.data.genes), 'gene')}"
    return Document(f"Check of {size}: {count(len(check.findings), 'finding')}", blocks, check.to_dict(), columns)
