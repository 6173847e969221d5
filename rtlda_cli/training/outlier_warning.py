"""How an outlier is described, and the warning that `evaluate` and `fit` give of a gross one."""

from ..core.errors import listing, shorten
from ..core.spelling import command, flag
from ..data.dataset import Dataset
from ..findings.outliers import Outlier, find_outliers
from ..findings.profiles import Profiles

GLANCE = 400  # genes; a gross outlier shows in any of them
MOST_NAMED = 3
DROPPED_ANYWAY = 0.5  # a sample with more of its cells missing is left out, with a note of its own


def evidence(outlier: Outlier) -> str:
    """What the sample has."""
    value, usual = outlier.value, outlier.usual
    return {
        "depth": f"a total count of {value:,.0f}, against a median of {usual:,.0f}",
        "missing": f"about {value:.0%} of its values missing, against a median of {usual:.0%}",
        "level": f"a mean log value of {value:.2f}, against a median of {usual:.2f}",
        "spread": f"a spread of {value:.3g}, against a median of {usual:.3g}",
        "distance": f"a distance of {value:.3g} from the nearest sample, where {usual:.3g} is usual",
        "unshared": f"{min(value**2, 1):.0%} of its variance unlike any other sample, where {usual**2:.0%} is usual",
    }[outlier.measure]


def outlier_warnings(data: Dataset) -> list[str]:
    if data.values.ndim != 2 or not data.genes:
        return []
    profiles = Profiles.of(data, GLANCE)
    gross: dict[str, Outlier] = {}
    for outlier in find_outliers(data, profiles):
        if outlier.gross and profiles.missing[outlier.row] <= DROPPED_ANYWAY:
            gross.setdefault(data.samples[outlier.row], outlier)
    if not gross:
        return []
    samples = list(gross)
    described = [f"{shorten(sample)} is a gross outlier, with {evidence(gross[sample])}." for sample in samples]
    more = [f"Others are {listing(samples[MOST_NAMED:])}."] if len(samples) > MOST_NAMED else []
    cure = f"{command('check')} shows more, and {flag('--drop-sample', samples[0], quoted=True)} leaves a sample out."
    # A model keeps only what precedes the colon, since it must name no sample.
    return [" ".join(["An outlier may distort the rule:", *described[:MOST_NAMED], *more, cure])]
