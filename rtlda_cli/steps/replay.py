"""Bring new samples into the form that a model's steps learned on, or say why that cannot be done."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..core.errors import OtherLaboratory, RtldaError, count, listing
from ..core.spelling import flag
from ..data import missing
from ..data.arrays import Array, flat, positions
from ..data.dataset import Dataset
from . import level, scale


@dataclass
class Replay:
    """The options of one `predict`, and the warnings that it has gathered."""

    impute_missing: bool = False
    any_scale: bool = False
    subject: str | None = None
    time: str | None = None
    ct: bool = False
    warnings: list[str] = field(default_factory=list)

    def aligned(self, data: Dataset, wanted: list[str]) -> Dataset:
        """A copy with exactly the wanted genes. Absent ones, where those are allowed, are missing."""
        found = positions(wanted, data.genes)
        if absent := [gene for gene, j in zip(wanted, found) if j < 0]:
            self._allow_absent(absent, wanted, data)
        taken = replace(data, gene_info={}).take_genes(found)
        taken.values[:, found < 0] = np.nan
        return replace(taken, genes=wanted)

    def _allow_absent(self, absent: list[str], wanted: list[str], data: Dataset) -> None:
        lack = f"The new samples lack {len(absent):,} of the {count(len(wanted), 'gene')} that the model needs"
        impute = flag("--impute-missing", True)
        if 2 * len(absent) > len(wanted):
            raise OtherLaboratory(
                f"{lack}. Its ids look like {listing(absent, 3)}; theirs like {listing(data.genes, 3)}. They may be "
                "from another platform, use another kind of id, or have been filtered. Give the raw samples, "
                f"with all genes. {impute} fills in up to half, and {flag('--adjust', 'cohort')} works with fewer."
            )
        if not self.impute_missing:
            raise OtherLaboratory(
                f"{lack} ({listing(absent)}), probably because the table was filtered or is from another platform. "
                f"Give the raw samples, with all genes, or fill these from the training samples with {impute}. "
                f"For another laboratory or platform, use {flag('--adjust', 'cohort')}."
            )
        self.warnings.append(f"{lack} ({listing(absent)}). They were imputed.")

    def completed(self, data: Dataset, wanted: list[str], fill: Array, at_own_level: bool = False) -> Dataset:
        """`aligned`, with each missing cell taken from `fill`, unless such cells are most of a sample."""
        warned = len(self.warnings)
        data = self.aligned(data, wanted)
        mostly_missing = np.isnan(flat(data.values)).mean(axis=1) > 0.5
        if mostly_missing.any():
            named = listing(np.array(data.samples)[mostly_missing])
            raise RtldaError(
                f"Most of the model's genes have no value in sample {named}. Leave it out with {flag('--drop-sample')}."
            )
        if at_own_level:
            fill = fill + level.of(data.values, fill)
        filled = missing.fill_in(data.values, fill)
        if filled and len(self.warnings) == warned:  # a warning about absent genes has said it already
            return data.noting(f"Filled {count(filled, 'missing value')} from the training samples.")
        return data

    def check_scale(
        self, values: Array, trained: list[list[float]], samples: list[str], factor: float = scale.OTHER_SCALE
    ) -> None:
        """Refuse samples whose level or spread is `factor` times outside the `trained` range."""
        off = scale.off_scale(values, trained, factor)
        if self.any_scale or not off.any():
            return
        low, high, seen = trained[0][0], trained[1][0], scale.levels(values[off])[0].mean()
        evidence = (
            f"their mean absolute value is about {seen:.3g}, against {low:.3g} to {high:.3g} in training, or their "
            "spread differs as much. The likely cause is that one set was logged or normalized and the other was not."
        )
        raise scale.refusal(off, samples, evidence)
