"""Write files safely: whole or not at all, and never over an input."""

import gzip
import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ..errors import RtldaError
from .source import PathLike


def suffix(path: PathLike | None) -> str:
    """'csv' for 'a.CSV' and 'a.csv.gz'."""
    return Path(os.fspath(path or "").lower().removesuffix(".gz")).suffix[1:]


def _identity(file: PathLike | int) -> object:
    """What is equal for two names of one file. None for a pipe or a device."""
    try:
        status = os.stat(file)
    except OSError:
        return None if isinstance(file, int) else os.path.realpath(file)
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None


def check_paths(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse, before any work is done, an output that is an input, another output, or out of reach."""
    read = {_identity(0 if path == "-" else path) for path in inputs if path} - {None}
    written = set()
    for path in outputs:
        if not path or path == "-":
            continue
        identity = _identity(path)
        if identity in read:
            raise RtldaError(f"{os.fspath(path)} is also an input, so it will not be overwritten. Choose another name.")
        if identity in written:
            raise RtldaError(f"Two outputs would go to {os.fspath(path)}. Give each its own name.")
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(os.path.abspath(path))):
            raise RtldaError(f"Cannot write {os.fspath(path)}: it is a folder, or its folder does not exist.")
        written.add(identity or path)


@contextmanager
def replacing(path: PathLike | None) -> Iterator[IO[bytes]]:
    """A stream whose content replaces the file once it is complete. No path, or "-", is standard output."""
    if path is None or path == "-":
        # Buffered even under PYTHONUNBUFFERED, where a raw write to a pipe may stop short.
        with open(sys.stdout.fileno(), "wb", closefd=False) as out:
            yield out
        return
    special = _identity(path) is None
    target = Path(path if special else os.path.realpath(path))
    draft = target if special else target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
    try:
        with open(draft, "wb" if special else "xb") as file:
            if not special and target.exists():
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            stream: Any = file
            if os.fspath(path).lower().endswith(".gz"):
                stream = gzip.GzipFile("", "wb", compresslevel=4, fileobj=file, mtime=0)
            with stream:
                yield stream
        if not special:
            os.replace(draft, target)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise RtldaError(f"Cannot write {os.fspath(path)}: {error.strerror or error}.") from None
    finally:
        if not special:
            with suppress(OSError):
                draft.unlink()
