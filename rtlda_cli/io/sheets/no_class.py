"""Words that stand where a class is not known. "none", "no", "normal" and "not treated" are classes."""

import re
from collections import Counter

from ...core import names

_FOUND = (
    "avail(able)?|applicable|reported|determined|done|known|specified|evaluated|evaluable|assessed|assessable|tested"
    "|recorded|provided|collected|given|stated|measured|assigned|defined|labell?ed|performed|documented|disclosed|sure"
)
_NO_VALUE = re.compile(
    rf"((data|value|status) )?((not( yet)? ?|un)({_FOUND})|missing( (data|values?))?)"
    r"|no ?(data|value|label|info|information|result|answer)( available)?"
    r"|n a|n d|n k|na|nan|null|unk|unkown|tbd|pending|blank|empty|discrepancy|(do not|don t) know"
    r"|cannot be (assessed|determined)"
)
_MARKS = re.compile(r"[-–—_.?]+|#[A-Z/0]+[!?]")  # dashes, dots, and a spreadsheet's errors
_BRACKETED = re.compile(r"\[[A-Za-z ]+\]")  # TCGA's way to say why there is no value
_DOUBTFUL = ("nd", "-")  # also "non-diabetic" and "negative"


def words_for_none(labels: list[str]) -> set[str]:
    """Those of the labels that say that there is no class."""
    sizes = Counter(filter(None, labels))
    doubtful = {label for label in sizes if names.same(label) in _DOUBTFUL}
    found = {label for label in sizes.keys() - doubtful if _says_none(label)}
    bracketed = set(filter(_BRACKETED.fullmatch, sizes))
    if sizes.keys() - found - bracketed:
        found |= bracketed
    others = sizes.keys() - found - doubtful
    if len(others) >= 2:
        signed = any(label.startswith("+") for label in others)
        smallest = min(sizes[label] for label in others)
        found |= {label for label in doubtful - {"-"} if sizes[label] < smallest}
        if not signed:
            found |= doubtful & {"-"}
    return found


def _says_none(label: str) -> bool:
    if label.endswith(("+", "-")) and any(map(str.isalpha, label)):  # a marker, such as Na+
        return False
    plain = names.plain(label)
    return bool(_MARKS.fullmatch(label.strip("'\" ")) or _NO_VALUE.fullmatch(plain))


def known(labels: list[str]) -> list[str]:
    """The labels that name a class."""
    none = words_for_none(labels)
    return [label for label in labels if label and label not in none]
