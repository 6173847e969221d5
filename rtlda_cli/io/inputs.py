"""Know the inputs of a pipe's earlier stages by their checksums, so that no later stage writes over one.

A table passes the checksums on. It cannot pass on the names of files, which may name patients.
"""

import hashlib
import io
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any

from ..core.errors import RtldaError

END = 1 << 16  # a checksum covers the size and this many bytes at each end, so a large file costs no more time
DIGITS = 16


@dataclass
class _Command:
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
def watched() -> Iterator[None]:
    """Within this, which is one command, inputs and outputs are held against each other."""
    _running.append(_Command())
    try:
        yield
    finally:
        _running.pop()


def passed_on() -> dict[str, list[str]]:
    """The entry for a file's JSON that tells the next stage of every input so far."""
    return {"inputs": sorted(_running[-1].named | _running[-1].earlier)} if _running else {}


def inherit(checksums: list[str]) -> None:
    """Take over what an earlier stage has `passed_on`."""
    for command in _running:
        command.earlier.update(checksums)
        command.check()


def will_replace(path: str) -> None:
    """Refuse this existing file as an output, now or as soon as it turns out to be an earlier input."""
    for command in _running:
        with suppress(OSError), open(path, "rb") as file:  # no stage has read what cannot be read
            command.replaced[_of_file(file)] = path
        command.check()


@contextmanager
def recorded(file: Any) -> Iterator[Any]:
    """An unbuffered binary `file`, which counts as an input from now on."""
    if not _running:
        yield file
    elif file.seekable():
        _running[-1].named.add(_of_file(file))
        yield file
    else:
        pipe = _Pipe(file)
        yield pipe
        inherit([pipe.checksum()])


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

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self.file.readinto(buffer)
        passed = memoryview(buffer)[:size]
        self.size += size
        self.head += passed[: END - len(self.head)]
        self.tail = (self.tail + passed[-END:])[-END:]
        return size

    def checksum(self) -> str:
        while self.readinto(bytearray(END)):  # a reader may stop before the end
            pass
        return _checksum(self.size, self.head, self.tail)
