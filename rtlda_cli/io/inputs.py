"""What a pipe has read and done so far: so that a referee can repeat it, and no later stage writes over an input.

A table passes this on. It knows files by their checksums, and never by their names, which may name patients.
"""

import hashlib
import io
import os
import platform
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from .. import __version__
from ..core.errors import RtldaError
from ..core.saved import Saved, texts

END = 1 << 16  # a quick checksum covers the size and this many bytes at each end, so that a check can come first
OWN_TABLE = b"#rtlda"  # down a pipe, its history says all that a checksum would
DIGITS, BLOCK = 16, 1 << 22


@dataclass
class _Command:
    name: str
    settings: dict[str, Any]
    digests: dict[str, Callable[[], str]] = field(default_factory=dict)  # each input's SHA-256, by its path
    history: list[Saved] = field(default_factory=list)  # the earlier commands
    named: set[str] = field(default_factory=set)  # files that it opened itself, and can tell from their copies
    earlier: set[str] = field(default_factory=set)  # what came down a pipe, and all that this was made from
    replaced: dict[str, str] = field(default_factory=dict)  # the outputs that exist already, by checksum

    def check(self) -> None:
        for checksum in self.earlier & self.replaced.keys():
            raise RtldaError(
                f"{self.replaced[checksum]} is also an input of an earlier command, or a copy of one, so it will not "
                "be overwritten. Choose another name, or remove that file first."
            )


_running: list[_Command] = []  # empty in a Python session, which has no stages


@contextmanager
def watched(command: str, settings: dict[str, Any]) -> Iterator[None]:
    """Within this, which is one command, inputs and outputs are held against each other."""
    _running.append(_Command(command, settings))
    try:
        yield
    finally:
        _running.pop()


def provenance() -> list[Saved]:
    """Each command so far: its settings, the versions, and the checksums of its inputs, which stand for their names."""
    if not _running:
        return []
    command = _running[-1]
    digests = {path: f"sha256:{digest()}" for path, digest in command.digests.items()}

    def shown(value: Any) -> Any:
        if isinstance(value, list):
            return list(map(shown, value))
        return digests.get(value, value) if isinstance(value, str) else value

    versions = {"rtlda": __version__, "python": platform.python_version(), "numpy": np.__version__}
    settings = {name: shown(value) for name, value in command.settings.items()}
    own = {"command": command.name, "settings": settings, "inputs": list(digests.values()), "versions": versions}
    return [*command.history, own]


def passed_on() -> Saved:
    """The entries for a file's JSON that tell the next stage of every input so far."""
    if not _running:
        return {}
    return {"inputs": sorted(_running[-1].named | _running[-1].earlier), "provenance": provenance()}


def inherit(checksums: list[str], history: Sequence[Saved] = ()) -> None:
    """Take over what an earlier stage has `passed_on`."""
    for command in _running:
        command.history += [stage for stage in history if stage not in command.history]
        command.earlier.update(checksums)
        command.check()


def history_in(document: Saved) -> list[Saved]:
    """The `provenance` in a file's JSON. Any exception is reported as a damaged file."""
    history = list(document.get("provenance", []))
    for stage in history:
        texts([stage["command"], *stage["inputs"], *stage["versions"].values(), *stage["settings"].keys()])
    return history


def will_replace(path: str) -> None:
    """Refuse this existing file as an output, now or as soon as it turns out to be an earlier input."""
    for command in _running:
        with suppress(OSError), open(path, "rb") as file:  # no stage has read what cannot be read
            command.replaced[_of_file(file)] = path
        command.check()


@contextmanager
def recorded(file: Any, path: str) -> Iterator[Any]:
    """An unbuffered binary `file`, which counts as an input from now on."""
    if not _running:
        yield file
    elif file.seekable() and not path.startswith(("/dev/", "/proc/")) and path != "-":
        _running[-1].named.add(_of_file(file))
        if path not in _running[-1].digests:  # in a thread of its own, beside the reading
            _running[-1].digests[path] = ThreadPoolExecutor(1).submit(_whole_digest, path).result
        yield file
    else:
        pipe = _Pipe(file)
        yield pipe
        inherit([pipe.checksum()])
        if not pipe.head.startswith(OWN_TABLE):
            _running[-1].digests[path] = pipe.digest.hexdigest


def _whole_digest(path: str) -> str:
    digest = hashlib.sha256()
    with open(path, "rb") as file:
        while _running and (block := file.read(BLOCK)):  # a command that has failed does not wait for it
            digest.update(block)
    return digest.hexdigest()


def _checksum(size: int, head: bytes, tail: bytes) -> str:
    return hashlib.sha256(b"%d %b%b" % (size, head, tail)).hexdigest()[:DIGITS]


def _of_file(file: Any) -> str:
    position, size = file.tell(), file.seek(0, os.SEEK_END)
    file.seek(0)
    head = file.read(END)
    file.seek(max(0, size - END))
    tail = file.read(END)
    file.seek(position)
    return _checksum(size, head, tail)


class _Pipe(io.RawIOBase):
    """Keeps the ends of what passes through, since `cat data.csv` is a stage too."""

    def __init__(self, file: Any) -> None:
        self.file, self.size, self.head, self.tail = file, 0, b"", b""
        self.digest = hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.file.readinto(buffer)
        passed = memoryview(buffer)[:size]
        self.size += size
        self.head += passed[: END - len(self.head)]
        self.tail = (self.tail + passed[-END:])[-END:]
        if not self.head.startswith(OWN_TABLE):
            self.digest.update(passed)
        return size

    def checksum(self) -> str:
        while self.readinto(bytearray(END)):  # a reader may stop before the end
            pass
        return _checksum(self.size, self.head, self.tail)
