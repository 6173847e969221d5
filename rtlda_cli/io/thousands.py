"""Tell 1.255 in a table of whole numbers, where it may be 1255, from 1.255 in a table of fractions."""

import re

import numpy as np

from .lines import Line

MIN_WHOLE_SHARE = 0.25  # of the cells; whole rows or columns that make up less may be codes and ages

# No number with dots for thousands is like 1.25, 1.2555, 1.255e3, 0.255, .255 or 1255.255.
_FRACTION = re.compile(r"\.(?=\d)(?:(?!\d{3}(?![\deE]))|(?<!\d\.)|(?<=(?<![\d.])0\.)|(?<=\d{4}\.))")
_WHOLE = re.compile(r"\s*[-+]?[1-9]\d*\s*")  # 0 is written without decimals in tables of fractions too


class DotWatch:
    """Sees a table's numbers block by block. In the end, `suspect` is a cell that could be either, with its line."""

    def __init__(self, separator: str, width: int) -> None:
        self.separator, self.width = separator, width
        self.suspect: Line | None = None
        self._settled = self._saw_whole_block = False

    def see(self, block: list[Line]) -> None:
        if self._settled:
            return
        dotted = [line for line in block if "." in line[1]]
        if not dotted:
            self._saw_whole_block = True
            return
        saw_whole = self.suspect or self._saw_whole_block
        all_dotted = sum(text.count(".") for _, text in dotted) == len(block) * self.width
        if (all_dotted and not saw_whole) or any(_FRACTION.search(text) for _, text in dotted):
            self.suspect, self._settled = None, True
        elif not self.suspect:
            self._judge(block)

    def _judge(self, block: list[Line]) -> None:
        rows = [text.split(self.separator) for _, text in block]
        dotted = np.array([["." in cell and len(cell) > 1 for cell in row] for row in rows])
        if not dotted.any():
            return
        whole = np.array([[bool(_WHOLE.fullmatch(cell)) for cell in row] for row in rows])
        among_dotted = whole & dotted.any(axis=0) & dotted.any(axis=1, keepdims=True)
        if self._saw_whole_block or among_dotted.any() or whole.mean() > MIN_WHOLE_SHARE:
            i, j = np.argwhere(dotted)[0]
            self.suspect = block[i][0], rows[i][j].strip()
        else:
            self._settled = True
