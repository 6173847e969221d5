"""Show a `Document` as one self-contained page, with no scripts and nothing to fetch."""

from html import escape
from itertools import groupby

from .document import Block, Document, Figure, Table, Text, printable

STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1c2430; max-width: 62rem; margin: 2rem auto; padding: 0 1.2rem;
       overflow-wrap: break-word; }
h1 { font-size: 1.45rem; line-height: 1.25; }
h2 { font-size: 1.1rem; margin: 1.8rem 0 .5rem; break-after: avoid; }
section { overflow-x: auto; break-inside: avoid; }
table { border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: .25rem .55rem; text-align: left; border-bottom: 1px solid #dde2e8; vertical-align: top; }
th { border-bottom: 2px solid #1c2430; vertical-align: bottom; }
.number { text-align: right; }
td.short { white-space: nowrap; }
.long { overflow-wrap: anywhere; min-width: 6.5em; }
.wide { font-size: .87em; }
.wide th, .wide td { padding-inline: .4rem; }
.answer { font-size: 1.15rem; }
.warning, .note { padding: .5rem .9rem; border-left: 4px solid #0072b2; background: #eef5fa; }
.warning { border-color: #d55e00; background: #fdf1e7; font-weight: 600; }
.code { font: 13px/1.5 ui-monospace, monospace; background: #f3f5f7; padding: .5rem .9rem; }
.figures { display: flex; flex-wrap: wrap; gap: 1.2rem 4%; margin-top: 1.5rem; }
figure { margin: 0; width: 48%; break-inside: avoid; }
figure svg { width: 100%; height: auto; }
figcaption { font-size: .87rem; color: #4a5565; }
@media screen and (max-width: 44rem) { figure { width: 100%; } }
@media print { body { font-size: 10pt; margin: 0; max-width: none; } th, td { padding: .15rem .4rem; }
               table { font-size: 9pt; } .wide { font-size: 8pt; } .wide th, .wide td { padding-inline: .25rem; }
               th { overflow-wrap: anywhere; } }
"""
SHORT_NUMBER = 26  # characters: an estimate with its interval stays on one line, and a list of numbered samples wraps
WIDE = 8  # so many columns get smaller type
LONG_WORD = 14  # a longer one may be broken, or a few long names would push a table off the page


def _text(text: str) -> str:
    return escape(printable(text))


def _block(block: Block) -> str:
    if isinstance(block, Figure):
        return f"<figure>{block.svg}<figcaption>{_text(block.caption)}</figcaption></figure>"
    if isinstance(block, Text):
        tag = "h2" if block.kind == "heading" else "p"
        return f'<{tag} class="{block.kind}">{_text(block.text)}</{tag}>'
    return _table(block)


def _cell(tag: str, text: str, numeric: bool) -> str:
    kinds = {
        "number": numeric,
        "short": len(text) <= (SHORT_NUMBER if numeric else LONG_WORD),
        "long": any(len(word) > LONG_WORD for word in text.split()),
    }
    classes = " ".join(kind for kind, holds in kinds.items() if holds)
    attribute = f' class="{classes}"' if classes else ""
    return f"<{tag}{attribute}>{_text(text)}</{tag}>"


def _table(block: Table) -> str:
    numeric = block.numeric

    def row(tag: str, cells: list[str]) -> str:
        return "<tr>" + "".join(_cell(tag, *one) for one in zip(cells, numeric)) + "</tr>"

    title = f"<h2>{_text(block.title)}</h2>" if block.title else ""
    rows = "\n".join(row("td", cells) for cells in block.rows)
    table = '<table class="wide">' if len(block.header) >= WIDE else "<table>"
    return f"<section>{title}{table}<thead>{row('th', block.header)}</thead><tbody>{rows}</tbody></table></section>"


def page(document: Document) -> str:
    parts = []
    for figures, blocks in groupby(document.body, key=lambda block: isinstance(block, Figure)):
        html = "\n".join(map(_block, blocks))
        parts.append(f'<div class="figures">{html}</div>' if figures else html)
    title, body = _text(document.title), "\n".join(parts)
    return f"""<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title><style>{STYLE}</style></head>
<body><h1>{title}</h1>
{body}
</body></html>
"""
