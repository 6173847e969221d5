"""What the names of files say about their samples."""

import os
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import PurePath

from ..core.names import FILE
from ..data.dataset import Dataset
from .formats.one_sample import UNNAMED

# What programs add to a sample's name.
_ENDING = re.compile(
    r"(?i)([._-](gz|txt|[tc]sv|tab|out|xlsx?|sf|htseq|star|rsem|genes|isoforms|results)"
    r"|(^|[._-])(quant|abundance|counts?)|[._-]?ReadsPerGene)$"
)


def named(tables: list[Dataset], paths: Sequence[str]) -> list[Dataset]:
    """Name each lone sample that its file's content does not name, or that every file names alike."""
    alike = len(tables) > 1 and all(len(one.samples) == 1 and one.samples == tables[0].samples for one in tables)
    alike = alike and not any(one.samples_numbered or one.is_transformed for one in tables)
    places = [i for i, one in enumerate(tables) if alike or one.samples == [UNNAMED]]
    tables = list(tables)
    for i, name in zip(places, _sample_names([paths[i] for i in places])):
        if paths[i] == "-":
            tables[i] = replace(tables[i], samples=["1"], samples_numbered=True)
        else:
            tables[i] = replace(tables[i], samples=[name])
    return tables


def _stem(name: str) -> str:
    while ending := _ENDING.search(name):
        name = name[: ending.start()]
    return name


def _sample_names(paths: list[str]) -> list[str]:
    """The files' names without their endings, or else the nearest folders that tell the files apart."""
    parts = [PurePath(os.path.abspath(path)).parts for path in paths]
    choices = [[_stem(part[-1]) for part in parts]]
    choices += [list(folders) for folders in zip(*(part[-2:0:-1] for part in parts))]
    distinct = (names for names in choices if all(names) and len(set(names)) == len(names))
    return next(distinct, _short(paths))


def _short(paths: Sequence[str]) -> list[str]:
    """The files' names, with their folders if names repeat."""
    bare = [os.path.basename(path) for path in paths]
    return bare if len(set(bare)) == len(bare) else list(paths)


def with_files(tables: list[Dataset], paths: Sequence[str]) -> list[Dataset]:
    """Annotate each sample of several files with its file, unless its table has such an annotation."""
    if len(tables) == 1:
        return tables
    return [
        replace(one, sample_info={FILE: [name] * len(one.samples)} | one.sample_info)
        for one, name in zip(tables, _short(paths))
    ]
