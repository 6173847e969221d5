"""What a name says among the other names of its table. Names are only ever part of the evidence."""

import re
import string
from collections import Counter

from ...data.arrays import picked, spaced

COMPARED = 400  # names, evenly spread, that show how a table writes its ids
RARE = 0.05  # share of the names below which a way of writing is not the table's own

_HUMP = re.compile(r"([a-z])(?=[A-Z])")
_DIGIT, _JOINT, _LETTER = re.compile(r"\d"), re.compile(r"[ _.]"), re.compile(r"[^\W\d_]")
_SPACES = str.maketrans(dict.fromkeys(string.punctuation, " "))


def _spaced_out(text: str) -> str:
    return _HUMP.sub(r"\1 ", text).translate(_SPACES).lower()


def words(name: str) -> list[str]:
    """'survivalTime_days' has three words, and 'OS9' has one."""
    return _spaced_out(name).split()


def vocabulary(text: str) -> frozenset[str]:
    return frozenset(text.split())


ID_WORDS = vocabulary("id ids idx index row unnamed no nr number mrn barcode serial record order")
CLASS_WORDS = vocabulary(
    "class classes label labels group outcome status response responder target diagnosis subtype phenotype "
    "condition code coded encoded is case"
)
CLINICAL_WORDS = vocabulary(
    "time days weeks months years year date survival os pfs dfs rfs dmfs followup follow event censored dead death "
    "relapse recurrence age sex gender stage grade score size weight height bmi dose treatment smoking smoker batch "
    "plate site centre center patient subject donor sample rin purity percent pct count reads depth total"
)
SAMPLE_WORDS = ID_WORDS | CLASS_WORDS | CLINICAL_WORDS  # words that describe a sample


def having(among: list[str], wanted: frozenset[str]) -> list[int]:
    """The positions of the names that hold one of these words."""
    text = _spaced_out("\0 ".join(among))  # all at once, since there may be a million
    if wanted.isdisjoint(text.replace("\0", "").split()):
        return []
    return [j for j, name in enumerate(text.split("\0")[: len(among)]) if not wanted.isdisjoint(name.split())]


def _style(name: str) -> tuple[bool, ...]:
    return name.isupper(), name.islower(), bool(_DIGIT.search(name)), bool(_JOINT.search(name))


class GeneIds:
    """How a table writes its gene ids: in which case, and whether with digits and in several parts."""

    def __init__(self, genes: list[str]) -> None:
        some = picked(genes, spaced(len(genes), COMPARED))
        worded = set(having(some, SAMPLE_WORDS))
        self.styles = Counter(_style(name) for j, name in enumerate(some) if j not in worded)

    def unlike(self, name: str) -> bool:
        """Whether a name is made of words, and is written as hardly any of the ids are."""
        if self.styles[_style(name)] >= RARE * max(1, self.styles.total()):
            return False
        is_wordy = name.islower() or not _DIGIT.search(name) or not SAMPLE_WORDS.isdisjoint(words(name))
        return is_wordy and bool(_LETTER.search(name))


def in_a_series(among: list[str]) -> list[bool]:
    """For each name, whether another differs from it only in its numbers, as SD_1 does from SD_2."""
    stems = [re.sub(r"\d+", "0", name) for name in among]
    sizes = Counter(stems)
    return [sizes[stem] > 1 for stem in stems]
