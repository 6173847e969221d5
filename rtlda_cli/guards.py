"""What a model remembers in order to notice new samples that it should not simply classify."""

from dataclasses import dataclass

import numpy as np

from .data.arrays import Array, positions
from .data.dataset import Dataset, gene_columns
from .errors import RtldaError, count, listing
from .evaluation.leaks import close_pairs
from .steps import scale

WATCHED_GENES = 256
FINGERPRINT = 16


def align(data: Dataset, wanted: list[str], allow_absent: bool, width: int = 1) -> tuple[Array, list[str]]:
    """A copy of the columns of the wanted genes, with NaN for the absent ones, and warnings."""
    found = positions(wanted, data.genes)
    absent = [gene for gene, j in zip(wanted, found) if j < 0]
    lack = f"The new samples lack {len(absent):,} of the {count(len(wanted), 'gene')} that the model needs"
    if 2 * len(absent) > len(wanted):
        raise RtldaError(
            f"{lack}. Its ids look like {listing(absent, 3)}; theirs like {listing(data.genes, 3)}. They may be "
            "from another platform, use another kind of id, or have been filtered. Give predict the raw samples, "
            "with all genes. --impute-missing fills in up to half."
        )
    if absent and not allow_absent:
        raise RtldaError(
            f"{lack} ({listing(absent)}), probably because the table was filtered. Give predict the raw samples, "
            "with all genes, or fill these from the training samples with --impute-missing."
        )
    values = data.values.T[gene_columns(found, width)].T
    values[:, (found < 0).repeat(width)] = np.nan
    return values, [f"{lack} ({listing(absent)}). They were imputed."] if absent else []


def check_scale(values: Array, trained: list[list[float]], samples: list[str], counts: bool = False) -> None:
    # Sequencing depth varies widely, and counts per million remove it.
    off = scale.off_scale(values, trained, 25 if counts else 2.5)
    if off.any():
        low, high, seen = trained[0][0], trained[1][0], scale.levels(values[off])[0].mean()
        raise RtldaError(
            f"{count(int(off.sum()), 'new sample')} of {len(off)} ({listing(np.array(samples)[off])}) "
            f"seem to be on another scale: their mean absolute value is about {seen:.3g}, "
            f"against {low:.3g} to {high:.3g} in training, or their spread differs as much. The likely cause is "
            "that one set was logged or normalized and the other was not. Give predict the values as training "
            "received them, or insist with --any-scale."
        )


@dataclass(frozen=True, eq=False)
class Fingerprints:
    """A few sums for each training sample: enough to recognize it, far too few to recover its values."""

    samples: list[str]
    genes: list[str]
    centre: Array
    spread: Array
    sums: Array
    levels: list[list[float]]

    @classmethod
    def of(cls, data: Dataset, width: int) -> "Fingerprints":
        genes = [data.genes[j] for j in scale.spaced(len(data.genes), WATCHED_GENES)]
        values, _ = align(data, genes, False, width)
        centre, spread = values.mean(axis=0), np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), 1.0)
        enough = values.shape[1] >= 3 * FINGERPRINT
        sums = _sums((values - centre) / spread) if enough else np.empty((len(values), 0))
        return cls(data.samples, genes, centre, spread, sums, scale.level_range(values))

    def watched(self, data: Dataset, width: int) -> Array | None:
        """The new samples' values for these genes, if they have them all."""
        if positions(self.genes, data.genes).min() < 0:
            return None
        values, _ = align(data, self.genes, False, width)
        return np.where(np.isnan(values), self.centre, values)

    def repeats(self, values: Array, samples: list[str]) -> list[str]:
        pairs = close_pairs(_sums((values - self.centre) / self.spread), self.sums) if self.sums.size else []
        if not pairs:
            return []
        named = listing(f"{samples[i]} (as {self.samples[j]})" for i, j in pairs)
        return [f"Some new samples repeat a training sample, so they do not test the model: {named}."]


def _sums(values: Array) -> Array:
    return np.column_stack([values[:, start::FINGERPRINT].sum(axis=1) for start in range(FINGERPRINT)])
