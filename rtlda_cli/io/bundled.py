"""The data sets inside the package. data/README.md gives their origin and terms."""

from pathlib import Path

from ..core.errors import RtldaError
from ..data.dataset import Dataset
from . import table
from .source import dataset_setting, opened

DESCRIPTIONS = {
    "leukemia": "Golub et al. (1999): acute leukemias, after Dudoit preprocessing",
    "colon": "Alon et al. (1999): colon tumours and normal tissue, raw intensities",
    "srbct": "Khan et al. (2001): four childhood tumours, unlogged ratios",
    "dental": "Potthoff & Roy (1964): one skull measurement of children at four ages",
}


def path_of(name: str) -> Path:
    if name.lower() not in DESCRIPTIONS:
        raise RtldaError(f"{dataset_setting(name)} is not known. Choose from:", DESCRIPTIONS)
    return Path(__file__).parent.parent / "data" / "bundled" / f"{name.lower()}.tsv.gz"


def load_dataset(name: str) -> Dataset:
    with opened(path_of(name)) as source:
        return table.read(source.lines())
