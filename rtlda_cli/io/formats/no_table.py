"""Text that is no table of values: a list of genes, and files that would be misread if they were taken for one."""

import re

import numpy as np

from ...data.dataset import Dataset
from ..lines import Lines
from ..numbers import is_number

HEAD_LINES = 12
RCC_LINES = 10_000  # a panel has up to 800 probes, for up to eight samples
LINE_START = 200  # characters
_BETWEEN = re.compile(r"[\t,;]")

# What the first lines look like, and what is wrong with such a file.
_REFUSED = {
    r'(?im)^"?Olink ?ID"?[\t,;]"?OID\d': "is Olink's wide layout, which has rows of limits and columns of quality "
    "among the values. Export the long layout, with a row for each sample and assay.",
    r"(?i)Export Type\W+Heat ?Map": "is Fluidigm's heat map, which is several tables. Export the table results.",
    r"(?m)^\D*0?1\W0?2\W0?3\W.*\W12\b.*\n\W*A\W(.*\n)+?\W*B\W(.*\n)+?\W*C\W": "is laid out as a plate, so its wells "
    "have no names of samples or genes. Export the table of results, which has a row for each well.",
}


def refuse_unsupported(lines: Lines) -> None:
    texts = lines.peek(HEAD_LINES)
    if _are_gene_sets(texts):
        raise lines.error("is a GMT file, which lists sets of genes and has no values.")
    if texts[0].startswith("<Header>") and not any(text.startswith("</Code_S") for text in lines.peek(RCC_LINES)):
        raise lines.error("is an RCC file that is cut off before the end of its counts.")
    head = "".join(line[:LINE_START] + "\n" for line in texts)
    for pattern, problem in _REFUSED.items():
        if re.search(pattern, head):
            raise lines.error(problem)


def _are_gene_sets(texts: list[str]) -> bool:
    """Whether each line is a name, a description and genes. Entrez ids would pass for counts, but for the header."""
    rows = [text[:LINE_START].split("\t") for text in texts]
    if any(len(row) < 3 or is_number(row[1]) for row in rows):
        return False
    is_ragged = len({text.count("\t") for text in texts}) > 1
    has_numbers = any(is_number(cell) for row in rows for cell in row)
    is_described = all(row[1].startswith("http") or (row[1].lower() == "na" and is_ragged) for row in rows)
    return is_described or (is_ragged and not has_numbers)


def gene_list(lines: Lines) -> Dataset | None:
    """Genes on one line, or each at the start of its own, as a sample of zeros. None if the lines have values."""
    head = [_BETWEEN.split(line[:LINE_START]) for line in lines.peek(HEAD_LINES**2)]
    if any(is_number(word.strip('"')) for row in head for word in " ".join(row).split()[1:]):
        return None
    cells = [_BETWEEN.split(text)[: None if len(head) == 1 else 1] for _, text in lines if not text.startswith("#")]
    genes = list(dict.fromkeys(cell.strip('" ') for row in cells for cell in row))
    return Dataset(np.zeros((1, len(genes))), ["list"], genes)
