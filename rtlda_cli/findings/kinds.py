"""What kind of thing an annotation records, going by any word of its name."""

import re

from ..core import names

_BATCH = re.compile(
    r"\w*batch\w*|plates?|runs?|lanes?|flow ?cell|chips?|slides?|sentrix|lots?|kits?"
    r"|cent(re|er)s?|sites?|hospitals?|clinics?|institut\w+|labs?|laboratory|cohort|study|series|data ?set"
    r"|\w*(scan|run|hyb|seq)date|dates?|scan(ner|ned)?|instrument|machine|sequencer|platform|protocol"
    r"|operator|technician|extraction|processing|hybridi[sz]ation|files?|filename"
)
# "Tumour site" and "date of relapse" describe the patient, not how the sample was handled.
_CLINICAL = re.compile(r"tumou?r|primary|biopsy|anatomic\w*|body|metasta\w+|disease|birth|death|relapse|recurrence")
_CONDITION = re.compile(
    r"age|sex|gender|time|timepoint|days?|weeks?|months?|years?|hours?|visit|dose|drug|treatment|condition"
    r"|class|(sub|geno|pheno)?type|diagnosis|stage|grade|tissue"
)


def _has_word(text: str, words: re.Pattern[str]) -> bool:
    """'ScanDate', 'scan_date' and 'date2' all have the word 'date'."""
    spaced = names.plain(re.sub(r"(?<=[a-z])(?=[A-Z])|\d+", " ", text))
    return bool(re.search(rf"\b({words.pattern})\b", spaced))


def names_a_batch(text: str) -> bool:
    """Whether this speaks of where, when or with what the samples were processed."""
    return _has_word(text, _BATCH) and not _has_word(text, _CLINICAL)


def names_a_condition(text: str) -> bool:
    """Whether this speaks of something that unrelated patients share, such as an age or a treatment."""
    return _has_word(text, _CONDITION)
