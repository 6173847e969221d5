"""Which class sensitivity refers to."""

import re

from ..core import names
from ..core.errors import RtldaError, as_choices
from ..core.spelling import flag

# Words for the state that a disease or a treatment is compared with.
_REFERENCE = re.compile(
    r"\b(normals?|norm|healthy|controls?|ctrl|ctl|ctr|cont?|hc|benign|adjacent|wild ?type|wt|parental|reference"
    r"|baseline|placebo|vehicle|dmso|mock|sham|naive|un(treated|affected|infected|exposed|stimulated|involved))\b"
)
# Words that say that something is not there, whatever it is, and the code 0, as in "0:LIVING".
_ABSENCE = re.compile(r"\b(non\w*|not?|never|without|absent|free|neg|negative|false)\b|^n$|^0\b")
# Words for a course of disease in which the event that is watched for has happened, and for one in which it has not.
_EVENT = re.compile(
    r"\b(dead|deaths?|died|deceased|expired|fatal|dod|event|(relaps|recur|progress|metasta|fail)\w*"
    r"|poor|bad|adverse|unfavou?rable|high risk)\b"
)
_NO_EVENT = re.compile(
    r"\b(alive|living|lived?|surviv\w+|censored|remission|cured|ned|stable|good|favou?rable|low risk)\b"
)
_MINUS = re.compile(r"[-\u2212]\)?$|^-1$")  # ER-, HPV(-), -1
_NEGATING_PREFIXES = ("un", "in", "a", "no")  # unmutated, inactive, asymptomatic, norelapse


def positive_class(classes: list[str], given: object = None) -> int:
    """The position of the class that the user named, or else of the first that is least like a control."""
    if given is None:
        likeness = [_like_a_control(name, classes) for name in classes]
        return likeness.index(min(likeness))
    found = names.find(str(given), classes)
    if found is None:
        raise RtldaError(f"{flag('--positive', str(given))}: there is no such class. There are:", as_choices(classes))
    return classes.index(found)


def _like_a_control(name: str, classes: list[str]) -> int:
    """A rank, since both names may qualify: 'normal' is more like a control than 'triple negative' is."""
    words = _words(name)
    if any(prefix + _words(other) == words for other in classes if other != name for prefix in _NEGATING_PREFIXES):
        return 1
    if reference := _REFERENCE.search(words) or _NO_EVENT.search(words):
        negated = words[: reference.start()].endswith(("not ", "non ", "poor ", "short "))
        return 0 if negated else 2
    if _ABSENCE.search(words) or _MINUS.search(name.strip()):
        return 1
    return -1 if _EVENT.search(words) else 0


def _words(name: str) -> str:
    """'HealthyDonor2' is 'healthy donor 2'."""
    return names.plain(re.sub(r"(?<=[a-z])(?=[A-Z0-9])", " ", name))
