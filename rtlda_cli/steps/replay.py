"""Bring new samples into the form that a model's steps learned on, or say why that cannot be done."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..core.errors import OtherLaboratory, count, listing
from ..core.spelling import flag
from ..data import missing
from ..data.arrays import Array, flat, moved_to_front, picked, positions
from ..data.dataset import Dataset
from . import level, scale

MOSTLY_MISSING = "most of the model's genes have no value"
OTHER_SCALE = "on another scale"


@dataclass
class Replay:
    """The options of one `predict`, the warnings that it has gathered, and the samples that it cannot score."""

    impute_missing: bool = False
    any_scale: bool = False
    subject: str | None = None
    time: str | None = None
    warnings: list[str] = field(default_factory=list)
    unscored: dict[str, str] = field(default_factory=dict)  # with the reason

    def aligned(self, data: Dataset, wanted: list[str], in_place: bool = False) -> Dataset:
        """A copy with exactly the wanted genes. Absent ones, where those are allowed, are missing."""
        found = positions(wanted, data.genes)
        if absent := picked(wanted, np.flatnonzero(found < 0)):
            self._allow_absent(absent, wanted, data)
        if in_place and not absent:
            return replace(data, values=moved_to_front(data.values, found), genes=wanted, gene_info={})
        taken = replace(data, gene_info={}).take_genes(found)
        taken.values[:, found < 0] = np.nan
        return replace(taken, genes=wanted)

    def _allow_absent(self, absent: list[str], wanted: list[str], data: Dataset) -> None:
        lack = f"The new samples lack {len(absent):,} of the {count(len(wanted), 'gene')} that the model needs"
        impute = flag("--impute-missing", True)
        renamed = f"If genes have been renamed, give HGNC's table as {flag('--genes')}."
        if 2 * len(absent) > len(wanted):
            raise OtherLaboratory(
                f"{lack}. Its ids look like {listing(absent, 3)}; theirs like {listing(data.genes, 3)}. They may be "
                "from another platform, use another kind of id, or have been filtered. Give the raw samples, "
                f"with all genes. {impute} fills in up to half. {renamed}"
            )
        if not self.impute_missing:
            raise OtherLaboratory(
                f"{lack} ({listing(absent)}), probably because the table was filtered or is from another platform. "
                f"Give the raw samples, with all genes, or fill these from the training samples with {impute}. "
                f"{renamed}"
            )
        self.warnings.append(f"{lack} ({listing(absent)}). They were imputed.")

    def completed(
        self, data: Dataset, wanted: list[str], fill: Array, at_own_level: bool = False, in_place: bool = False
    ) -> Dataset:
        """`aligned`, with each missing cell taken from `fill`, unless such cells are most of its sample."""
        warned = len(self.warnings)
        data = self.aligned(data, wanted, in_place)
        is_empty = np.isnan(flat(data.values)).mean(axis=1) > 0.5
        self.withhold(data, is_empty | np.isin(data.samples, list(self.unscored)), MOSTLY_MISSING, fill)
        if at_own_level:
            fill = fill + level.of(data.values, fill)
        filled = missing.fill_in(data.values, fill)
        if filled and len(self.warnings) == warned:  # a warning about absent genes has said it already
            return data.noting(f"Filled {count(filled, 'missing value')} from the training samples.")
        return data

    def withhold(self, data: Dataset, bad: Array, reason: str, fill: Array) -> None:
        """The `bad` samples will get no call. They take the typical values, so that later steps can run."""
        data.values[bad] = fill
        self.unscored = {data.samples[row]: reason for row in np.flatnonzero(bad)} | self.unscored

    def check_scale(self, data: Dataset, trained: list[list[float]], factor: float, fill: Array) -> None:
        """For samples whose level or spread is `factor` times outside the `trained` range."""
        off = scale.off_scale(data.values, trained, factor) & (not self.any_scale)
        if off.all() and len(off) > 1:
            seen = scale.levels(data.values)[0].mean()
            raise scale.refusal(
                data.samples,
                f"their mean absolute value is about {seen:.3g}, against {trained[0][0]:.3g} to {trained[1][0]:.3g} "
                "in training, or their spread differs as much",
            )
        self.withhold(data, off, OTHER_SCALE, fill)
