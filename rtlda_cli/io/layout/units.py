"""Rows under the header that only finish it: the columns' units, or the name of the ids on a line of its own."""

import re

from ...core import names
from ..numbers import is_missing, is_number
from ..options import Options

UNITS, EMPTY = "the units of the columns", "part of the header, with no values"

_UNIT = (
    r"[kmµμunpf]?(g|l|m|mol)|[dc][lm]|i?u|[°º][cf]|%|‰|s|sec|min|hr?s?|d|(hour|day|week|month|year|yr)s?|mmhg|kda|bp"
    r"|a\.? ?u\.?|(arbitrary )?units?|(log ?(2|10)?|ln)|ratio|intensity|signal|counts?|reads|copies|cells|cycles"
    r"|[ctr]pm|[fr]pkm|rma|c[tq]|[mr]f[iu]|npx|od|ppm|z.?scores?"
)
_UNITS = re.compile(rf"(?i)(1/)?({_UNIT})[23²³]?([ /*·_-]+({_UNIT})[23²³]?)*")
_IN_BRACKETS = re.compile(r"[(\[].*([^\W\d]|%).*[)\]]")
_LIKE_A_CODE = re.compile(r"[A-Z]{1,2}|[a-z]")  # M and F, or MM and NL, are groups of samples


def reason_to_skip(row: list[str], text: list[int], numeric: list[int], options: Options) -> str | None:
    """Why a row under the header is neither values nor an annotation, if it is neither."""
    cells = {row[j] for j in numeric if not is_missing(row[j])}
    if not numeric or any(map(is_number, cells)):
        return None
    has_ids = bool(text) and text[0] < numeric[0]
    name = row[text[0]] if has_ids else ""
    if names.same(name) in options.named:
        return None
    if names.plain(name) in ("unit", "units"):
        return UNITS
    if not cells:
        # Without ids, an empty row keeps the place of a gene or a sample.
        return EMPTY if has_ids and (not names.plain(name) or names.has_role(name, "gene", "symbol")) else None
    if names.has_role(name, *names.ANNOTATIONS) or all(map(_LIKE_A_CODE.fullmatch, cells)):
        return None
    return UNITS if all(_IN_BRACKETS.fullmatch(cell) or _UNITS.fullmatch(cell) for cell in cells) else None
