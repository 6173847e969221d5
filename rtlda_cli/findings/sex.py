"""Recorded sex against XIST, which women express, and the genes of the Y chromosome."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..core import names
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..data.gene_ids import SEVERAL, bare
from .finding import Finding, drop
from .profiles import Profiles, measured, nonzero_sd, robust_z

# Broadly expressed, with their older and their mouse symbols, and their human Ensembl ids.
Y_GENES = {
    *("RPS4Y1", "DDX3Y", "KDM5D", "EIF1AY", "USP9Y", "UTY", "RPS4Y", "DBY", "JARID1D", "SMCY", "EIF2S3Y"),
    *("ENSG00000129824", "ENSG00000067048", "ENSG00000012817", "ENSG00000198692"),
}
XIST = {"XIST", "ENSG00000229807"}
WORDS = {
    **dict.fromkeys(["m", "male", "males", "man", "men", "boy", "xy"], "male"),
    **dict.fromkeys(["f", "female", "females", "woman", "women", "w", "girl", "xx"], "female"),
}
UNKNOWN = {"", "u", "unknown", "unk", "other", "not reported", "not available", "not recorded", "missing", "nd"}
_NAME = re.compile(r"\b(sex[eo]?|gender|geschlecht)\b|^(is )?(fe)?male$")

LEAST_OF_A_SEX = 3
LEAST_SEPARATION = 2.0  # between the sexes' medians, in standard deviations, for a probe that works
OTHER_SIDE = 0.6  # of the way from the median of a sample's recorded sex to that of the other
LEAST_Z = 2.5
# With one sex, the other's level is unknown. A marker must then move by this z, and by this share of an array's spread.
LEAST_Z_ALONE, LEAST_SHIFT_ALONE = 4.0, 0.75


@dataclass(frozen=True, eq=False)
class SexCheck:
    """`recorded` is "male", "female" or "" for each sample, and `rows` are those whose genes say otherwise.

    `markers` has "XIST" and "Y genes", as far as they are usable: a log value for each sample, or NaN.
    """

    column: str
    recorded: Array
    markers: dict[str, Array]
    rows: Array


def sex_column(data: Dataset) -> str | None:
    """The annotation whose values are sexes, or else one that is named so and has two codes."""
    by_name = [name for name in data.sample_info if _NAME.search(names.plain(name))]
    for name in [*by_name, *data.sample_info]:
        words = set(map(_word, data.sample_info[name])) - UNKNOWN
        # Under another name, a lone M or a W may be anything.
        is_plain = name in by_name or words in ({"m", "f"}, {"xy", "xx"}) or all(len(word) > 2 for word in words)
        if words and words <= WORDS.keys() and is_plain:
            return name
    return next((name for name in by_name if len(set(map(_word, data.sample_info[name])) - UNKNOWN) == 2), None)


def _word(cell: str) -> str:
    return names.plain(cell.rpartition(":")[2])


def marker_columns(data: Dataset) -> dict[str, Array]:
    """The columns of XIST and of the Y genes, by id, symbol or description. A marker with none is left out."""
    holders = [data.genes, *(data.gene_info[name] for name in ("symbol", "description") if name in data.gene_info)]
    symbols = [[bare(cell.partition(SEVERAL)[0].strip()).upper() for cell in cells] for cells in holders]
    found = {
        marker: np.unique([j for cells in symbols for j, symbol in enumerate(cells) if symbol in wanted])
        for marker, wanted in [("XIST", XIST), ("Y genes", Y_GENES)]
    }
    return {marker: columns for marker, columns in found.items() if len(columns)}


def check_sex(data: Dataset, profiles: Profiles, column: str, probes: dict[str, Array], usable: Array) -> SexCheck:
    """`probes` are the `marker_columns`. Only the samples in the mask `usable` are judged, or judged by."""
    logs = {
        marker: profiles.scale.logs(measured(data, columns)) - (profiles.level - np.median(profiles.level))[:, None]
        for marker, columns in probes.items()
    }
    words = np.where(usable, [_word(cell) for cell in data.sample_info[column]], "")
    recorded = _decoded(words, logs)
    male, female = recorded == "male", recorded == "female"
    both = min(male.sum(), female.sum()) >= LEAST_OF_A_SEX
    least_shift = LEAST_SHIFT_ALONE * float(np.median(profiles.spread))

    markers, against = {}, {}
    for marker, values in logs.items():
        on, off = (female, male) if marker == "XIST" else (male, female)
        if both:
            values = values[:, [_separation(probe, on, off) >= LEAST_SEPARATION for probe in values.T]]
        level = _mean(values)
        known = ~np.isnan(level)
        if max((on & known).sum(), (off & known).sum()) < LEAST_OF_A_SEX:
            continue
        markers[marker] = level
        against[marker] = (
            _between(level, on & known, off & known) if both else _alone(level, on & known, off & known, least_shift)
        )

    wrong = np.zeros(len(recorded), dtype=bool)
    if len(against) == 2:
        # Tumours lose XIST or the Y chromosome, so a silent marker proves nothing while the other is silent too.
        wrong = (female & against["Y genes"]) | (male & against["XIST"] & (both | against["Y genes"]))
        if both:
            wrong |= _together(markers["XIST"], markers["Y genes"], male, female)
    elif against:
        (wrong,) = against.values()
    return SexCheck(column, recorded, markers, np.flatnonzero(wrong))


def _decoded(words: Array, logs: dict[str, Array]) -> Array:
    """Words as sexes. Of two codes such as 1 and 2, the one with more of the Y genes and less XIST is male."""
    codes = sorted(set(words.tolist()) - UNKNOWN)
    meaning = WORDS
    if len(codes) == 2 and not set(codes) <= WORDS.keys():
        maleness = _mean(np.column_stack([-one if marker == "XIST" else one for marker, one in logs.items()]))
        is_first_male = _separation(maleness, words == codes[0], words == codes[1]) > 0
        meaning = dict(zip(codes, ["male", "female"] if is_first_male else ["female", "male"]))
    return np.array([meaning.get(word, "") for word in words.tolist()])


def _mean(values: Array) -> Array:
    """Of each row's known cells, or NaN."""
    known = (~np.isnan(values)).sum(axis=1)
    return np.where(known > 0, np.nansum(values, axis=1) / known.clip(1), np.nan)


def _separation(values: Array, on: Array, off: Array) -> float:
    high, low = (values[rows & ~np.isnan(values)] for rows in (on, off))
    if not len(high) or not len(low):
        return 0.0
    return float(np.median(high) - np.median(low)) / ((nonzero_sd(high) + nonzero_sd(low)) / 2)


def _between(level: Array, on: Array, off: Array) -> Array:
    """Which samples lie with the other sex. `on` are those that should express the marker."""
    against = np.zeros(len(level), dtype=bool)
    for own, other in [(on, off), (off, on)]:
        start, gap = np.median(level[own]), np.median(level[other]) - np.median(level[own])
        far = np.abs(robust_z(level, level[own])) > LEAST_Z
        against |= own & far & ((level - start) * gap > OTHER_SIDE * gap**2)
    return against


def _together(xist: Array, y_genes: Array, male: Array, female: Array) -> Array:
    """Samples that lie with the other sex on both markers at once, and express the one that they should lack."""
    contrast = y_genes - xist
    male, female = male & ~np.isnan(contrast), female & ~np.isnan(contrast)
    if min(male.sum(), female.sum()) < LEAST_OF_A_SEX:
        return np.zeros(len(contrast), dtype=bool)
    expressed = np.where(male, robust_z(xist, xist[male]), robust_z(y_genes, y_genes[female])) > LEAST_Z
    return expressed & _between(contrast, male, female)


def _alone(level: Array, on: Array, off: Array, least_shift: float) -> Array:
    """The same, when nearly all are of one sex. Only they are judged, as the few have nobody to be compared with."""
    most, side = (on, -1) if on.sum() > off.sum() else (off, 1)
    shift, z = side * (level - np.median(level[most])), side * robust_z(level, level[most])
    return most & (z > LEAST_Z_ALONE) & (shift > least_shift)


def sex_findings(data: Dataset, checked: SexCheck) -> Iterator[Finding]:
    for row in checked.rows:
        sample, recorded = data.samples[row], checked.recorded[row]
        seen = "; ".join(
            f"{marker} at {level[row]:.1f}, against a median of {np.nanmedian(level[checked.recorded == recorded]):.1f}"
            for marker, level in checked.markers.items()
            if not np.isnan(level[row])
        )
        other = "female" if recorded == "male" else "male"
        yield Finding(
            "sex",
            [sample],
            f"{sample} is recorded as {recorded} in {checked.column!r}, but looks {other}: {seen}. It may be another "
            f"patient's sample, or a mixture. Correct the record, or leave it out with {drop(sample)}.",
            checked.column,
        )
