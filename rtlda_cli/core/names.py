"""What the name of a column says about its role. Letter case and punctuation never matter."""

import re
import unicodedata
from functools import cache

_ID_SUFFIX = r"( ?(id|ids|no|nr|num|number|code|name|identifier))?"
_ROLES = {
    "subject": rf"(subject|patient|individual|donor){_ID_SUFFIX}",
    "sample": rf"(samples?|arrays?|specimen|geo accession){_ID_SUFFIX}",
    "time": r"(time( ?points?)?|visit|days?|weeks?|months?|hours?)( (h|hr|hrs|hours|min|d|days|weeks))?",
    "class": r"class(es)?|labels?|class ?labels?",
    "outcome": r"group|diagnosis|phenotype|outcome|status|target|response|condition|subtype|disease state",
    "nuisance": r"sex|gender|age|batch|plate|replicate|fold",
    "gene": rf"((ensembl|entrez|hgnc) ?)?(genes?|probes?( ?set)?|features?|transcript){_ID_SUFFIX}"
    r"|id ref|(gene )?accession( number)?|entrez( ?id)?",
    "id": r"|ids?|names?|x|index|row( ?names?)?|unnamed 0",
    "counter": r"|x( \d)?|v1|index|idx|n[or]?|num(ber)?|s ?no|row( ?(names?|id|no|num|number))?|(unnamed|level)( \d+)+",
    "symbol": r"(pr )?(gene ?|hgnc |hugo |mgi )?symbols?|identifier",
    "description": r"(pr )?(gene ?)?(description|title|annotation)|desc",
    "total": r"(grand )?totals?|sum|mean|average",
    "position": r"chr|chrom(osome)?|start|end|strand|(gene )?length|gweight",
}
ANNOTATIONS = ("subject", "sample", "time", "class", "outcome", "nuisance")  # roles that describe samples
GENE_FIELDS = ("gene", "symbol", "description", "position")
UNNAMED = "unnamed "  # and its position: the id of a gene that has none
FILE = "file"  # the annotation that holds each sample's input file, which is never taken for a class or a patient
NO_VALUE = frozenset({"", "na", "n/a", "#n/a", "nan", "null", "?", "<na>"})


def plain(name: str) -> str:
    """Lower-case words with single spaces: 'Sample_ID' is 'sample id'."""
    return re.sub(r"[\W_]+", " ", name).strip().casefold()


@cache
def _pattern(roles: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(_ROLES[role] for role in roles))


def has_role(name: str, *roles: str) -> bool:
    """Whether the whole name is a usual one for any of these keys of `_ROLES`."""
    return bool(_pattern(roles).fullmatch(plain(name)))


def cell(text: str) -> str:
    """An annotation as it is kept: trimmed, and empty when it says that there is no value."""
    return "" if text.strip().lower() in NO_VALUE else text.strip()


def same(text: str) -> str:
    """A key under which 'ALL', 'all' and 'ALL ' are equal, but 'ER+' and 'ER-' are not."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def find(name: str, among: list[str]) -> str | None:
    """The entry that the user means by `name`: itself, or its only other spelling."""
    if name in among:
        return name
    matches = [entry for entry in among if same(entry) == same(name)]
    return matches[0] if len(matches) == 1 else None


def are_positions(ids: list[str]) -> bool:
    """Whether these are 0, 1, 2, ... or 1, 2, 3, ..., whoever wrote them."""
    return bool(ids) and ids[0] in ("0", "1") and all(name == str(i) for i, name in enumerate(ids, int(ids[0])))


def in_order(names: set[str]) -> list[str]:
    """Sorted, by value when all are whole numbers."""
    if all(re.fullmatch(r"[-+]?[0-9]{1,18}", name) for name in names):
        return sorted(names, key=lambda name: (int(name), name))
    return sorted(names)


def by_id(ids: list[str]) -> list[int]:
    """The positions of the ids in sorted order, with s2 before s10."""
    keys = [(re.sub(r"[0-9]+", lambda digits: digits[0].zfill(20), name), name) for name in ids]
    return sorted(range(len(keys)), key=keys.__getitem__)
