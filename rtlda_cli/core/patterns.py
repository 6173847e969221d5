"""Take a part out of each of some names, with the user's regular expression."""

import re

from .errors import RtldaError, shorten
from .spelling import flag

_HUGE_REPEAT = re.compile(r"\{(\d*,)?0*[1-9]\d{4}")  # no name is so long, and the search can fill the memory


def extract(pattern: str, texts: list[str], option: str) -> list[str]:
    """From each text, the first group that matched, or else the whole match, or else "". `option` is the flag."""
    setting = flag(option, shorten(pattern), quoted=True)
    if _HUGE_REPEAT.search(pattern):
        raise RtldaError(f"{setting} has a repeat count past the limit of 9,999. Write + or * instead.")
    try:
        regex = re.compile(pattern, re.IGNORECASE)
    except RecursionError:
        raise RtldaError(f"{setting} has too many brackets inside one another.") from None
    except (re.error, OverflowError, ValueError) as error:
        raise RtldaError(f"{setting} is not a regular expression: {error}.") from None
    matches = map(regex.search, texts)
    return [next(filter(None, found.groups()), found[0]).strip() if found else "" for found in matches]
