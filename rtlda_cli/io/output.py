"""Write files safely: whole or not at all, and never over an input."""

import errno
import gzip
import os
import stat
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from ..core.errors import RtldaError
from .inputs import will_replace
from .source import PathLike

Content = bytes | Callable[[IO[bytes]], object]  # the bytes of a file, or a function that writes them
TAB_SUFFIXES = ("tsv", "txt", "tab")
_STANDARD_OUTPUT = ("-", "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1")


def is_standard_output(path: PathLike | None) -> bool:
    return not path or os.fspath(path) in _STANDARD_OUTPUT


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


def check_suffix(path: PathLike | None, known: Sequence[str], what: str) -> None:
    """Refuse a name that promises a format in which `what` is not written. A name without a suffix promises none."""
    if path and suffix(path) not in ("", *known) and _identity(path) is not None:
        endings = ", ".join(f".{ending}" for ending in known)
        raise RtldaError(f"{os.fspath(path)}: rtlda does not write {what} as .{suffix(path)}. Use one of: {endings}.")


def check_paths(
    outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None], never_replaced: PathLike | None = None
) -> None:
    """Refuse, before any work is done, an output that is an input, another output, read-only or out of reach.

    `never_replaced` is one more output, which is written only if it does not exist.
    """
    read = {_identity(0 if path == "-" else path) for path in inputs if path} - {None}
    written = set()
    named = [path for path in (*outputs, never_replaced) if path]
    if sum(map(is_standard_output, named)) > 1:
        raise RtldaError("Two outputs would go to standard output. Give one of them a file name.")
    for path in named:
        if path == "-":
            continue
        identity = _identity(path)
        if identity in read:
            raise RtldaError(f"{os.fspath(path)} is also an input, so it will not be overwritten. Choose another name.")
        if identity in written:
            raise RtldaError(f"Two outputs would go to {os.fspath(path)}. Give each its own name.")
        if os.path.isdir(path) or not os.path.isdir(os.path.dirname(os.path.abspath(path))):
            raise RtldaError(f"Cannot write {os.fspath(path)}: it is a folder, or its folder does not exist.")
        if path != never_replaced and not is_standard_output(path) and os.path.isfile(path):
            _refuse_read_only(path)
            will_replace(os.fspath(path))
        written.add(identity or path)


def _refuse_read_only(path: PathLike) -> None:
    """Replacing a file takes only the right to write its folder, and root may write anything."""
    if not (os.stat(path).st_mode & stat.S_IWUSR and os.access(path, os.W_OK)):
        raise RtldaError(f"{os.fspath(path)} is read-only, so it will not be overwritten. Choose another name.")


def write_together(contents: Mapping[Any, Content]) -> None:
    """Write each path's content. No file appears or changes until all of them are complete."""
    with _drafts() as drafts:
        for path, content in contents.items():
            with _opened(path, drafts) as stream:
                if isinstance(content, bytes):
                    stream.write(content)
                else:
                    content(stream)


@contextmanager
def replacing(path: PathLike | None) -> Iterator[IO[bytes]]:
    """A stream whose content replaces the file once it is complete. No path, or "-", is standard output."""
    with _drafts() as drafts, _opened(path, drafts) as stream:
        yield stream


@contextmanager
def _drafts() -> Iterator[dict[Path, Path]]:
    """Collects a draft for each target, and at the end moves them all into place or removes them all."""
    drafts: dict[Path, Path] = {}
    try:
        yield drafts
        # New files go first, since they can be taken back if a later move fails.
        with ExitStack() as undo:
            for target in sorted(drafts, key=Path.exists):
                if not target.exists():
                    undo.callback(target.unlink, missing_ok=True)
                with _explained(target):
                    os.replace(drafts[target], target)
            undo.pop_all()
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


@contextmanager
def _opened(path: PathLike | None, drafts: dict[Path, Path]) -> Iterator[IO[bytes]]:
    """A stream into a new draft of the file, or straight into a pipe or a device."""
    if path is None or is_standard_output(path):
        with _explained("standard output"), _standard_output() as out:
            yield out
        return
    with _explained(path), ExitStack() as stack:
        stream: Any
        if _identity(path) is None:
            stream = stack.enter_context(open(path, "wb"))
        else:
            target = Path(os.path.realpath(path))
            drafts[target] = target.with_name(f".{target.name[:100]}.{os.urandom(4).hex()}.part")
            stream = stack.enter_context(open(drafts[target], "xb"))
            if target.exists():
                _refuse_read_only(path)
                drafts[target].chmod(stat.S_IMODE(target.stat().st_mode))
        if os.fspath(path).lower().endswith(".gz"):
            stream = stack.enter_context(gzip.GzipFile("", "wb", compresslevel=4, fileobj=stream, mtime=0))
        yield stream


@contextmanager
def _standard_output() -> Iterator[IO[bytes]]:
    # Buffered even under PYTHONUNBUFFERED, where a raw write to a pipe may stop short.
    with open(sys.stdout.fileno(), "wb", closefd=False) as out:
        try:
            yield out
            out.flush()
        finally:
            out.raw.close()  # so that a command that was told to stop does not wait on a full pipe


@contextmanager
def _explained(path: PathLike) -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise
    except OSError as error:
        reason = "it is closed" if error.errno == errno.EBADF else error.strerror or error
        raise RtldaError(f"Cannot write {os.fspath(path)}: {reason}.") from None
