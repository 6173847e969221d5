"""What `check` returns."""

from dataclasses import asdict, dataclass, field
from typing import Any, Literal

from .. import __version__
from ..data.arrays import Array
from ..data.dataset import Dataset
from ..findings.associations import Components, Variable
from ..findings.profiles import Profiles
from ..findings.sex import SexCheck

Kind = Literal["outlier", "mislabelled", "twins", "groups", "confounded", "sex"]


@dataclass(frozen=True)
class Finding:
    """`message` has the evidence and the cure. `column` is the annotation that it is about, if any."""

    kind: Kind
    samples: list[str]
    message: str
    column: str | None = None


@dataclass(eq=False)
class Check:
    """`skipped` says why a kind of finding was not looked for. The fields after `notes` are for figures."""

    data: Dataset
    profiles: Profiles
    findings: list[Finding] = field(default_factory=list)
    skipped: dict[Kind, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    components: Components | None = None
    shown: list[tuple[Variable, int]] = field(default_factory=list)  # each with the component that shows it best
    label_positions: Array | None = None  # for each sample: 0 is typical of its class, 1 of another, NaN is unscored
    sex: SexCheck | None = None

    def __repr__(self) -> str:
        return "\n".join(f"{one.kind}: {one.message}" for one in self.findings) or "No findings."

    def samples_of(self, *kinds: Kind) -> list[str]:
        """The samples in findings of these kinds."""
        return list(dict.fromkeys(sample for one in self.findings if one.kind in kinds for sample in one.samples))

    def to_dict(self) -> dict[str, Any]:
        return {
            "rtlda": __version__,
            "samples": len(self.data.samples),
            "genes": len(self.data.genes),
            "classes": self.data.classes,
            "left_out": self.data.left_out,
            "findings": [asdict(one) for one in self.findings],
            "skipped": self.skipped,
            "notes": self.notes,
        }
