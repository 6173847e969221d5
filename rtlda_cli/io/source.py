"""Open a file or standard input, gzipped or not, and hand out its lines with their numbers."""

import gzip
import io
import json
import os
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from ..core import spelling
from ..core.errors import RtldaError
from ..core.spelling import flag
from ..data.dataset import MAX_GENES
from .inputs import recorded
from .lines import Line, Lines

PathLike = str | os.PathLike[str]
STANDARD_INPUT = "standard input"  # its name in messages
BUFFER = 1 << 20  # bytes read at a time, so that a large file takes few system calls
PIECE = 1 << 18  # characters decoded at a time
MAX_LINE = 1 << 28  # characters: over a hundred for each gene of the widest table allowed
MAX_LINES = 10_000_000  # blank ones too: several for each gene of the longest table allowed
MAX_COLUMNS = 2 * MAX_GENES  # room for annotations, and for commas that do not separate
START = 512  # bytes that are kept to tell the format and the encoding
_DECLARED = re.compile(r'(?i)"?sep=([\t,;| ]?)"?[\s,;]*')  # Excel's first line, which names the separator
_GZIP = b"\x1f\x8b"


class Source:
    """An open stream of bytes, already unzipped. `start` is its first few, which are not used up."""

    def __init__(self, stream: Any, name: str, encoding: str | None, closing: ExitStack, piped: bool) -> None:
        self.piped = piped
        self.stream, self.name, self.encoding, self._closing = stream, name, encoding, closing
        self.start: bytes = stream.peek(8)[:START]

    @property
    def _codec(self) -> str:
        return self.encoding or json.detect_encoding(self.start)

    @property
    def is_json(self) -> bool:
        return self.start.decode(self._codec, "ignore").lstrip().startswith("{")

    def text(self) -> io.TextIOWrapper:
        return self._closing.enter_context(io.TextIOWrapper(self.stream, self._codec))

    def seekable(self) -> Any:
        """The bytes, for libraries that jump about in a file."""
        plain_file = isinstance(self.stream, io.BufferedReader) and self.stream.seekable()
        return self.stream if plain_file else io.BytesIO(self.stream.read())

    @contextmanager
    def unless_damaged(self, problem: str) -> Iterator[None]:
        """Around a library's reader. Each raises its own kinds of error, and Rust's is no Exception."""
        try:
            yield
        except (RtldaError, MemoryError, KeyboardInterrupt, SystemExit, GeneratorExit):
            raise
        except BaseException:
            raise RtldaError(f"{self.name} {problem}") from None

    def _numbered(self) -> Iterator[Line]:
        """Decoding a large piece at a time is quicker than asking for each line."""
        text, count = self.text(), 0
        while piece := text.read(PIECE):
            lines = piece.split("\n")
            rest = text.readline(MAX_LINE)
            if "\0" in piece or "\0" in rest:
                raise RtldaError(f"{self.name} is binary, not a table that rtlda reads. Save it as CSV or TSV.")
            lines[-1] += rest.removesuffix("\n")  # only this line can be longer than a piece
            _check_line(lines[-1], count + len(lines), self.name)
            for number, line in enumerate(lines, count + 1):
                if line.lstrip("\t ,;"):
                    yield number, line
            count += len(lines)

    def lines(self) -> Lines:
        """The lines that are not blank."""
        lines = Lines(self._numbered(), self.name)
        if declared := _DECLARED.fullmatch("".join(lines.peek(1))):
            lines.take(1)
            if declared[1] in "".join(lines.peek(1)):  # or else the file has been saved again with another
                lines.separator = declared[1] or None
        if not lines.peek(1):
            message = f"{self.name} is empty."
            if self.piped:
                message += " If it comes from a pipe, the command before this one failed."
            raise RtldaError(message)
        return lines


def _check_line(line: str, number: int, where: str) -> None:
    """Refuse text that is past the limits before it has filled the memory."""
    if number > MAX_LINES:
        raise RtldaError(f"{where} is past rtlda's limit of {MAX_LINES:,} lines.")
    if len(line) <= MAX_COLUMNS:
        return
    columns = max(map(line.count, "\t,;|")) or len(line.split(maxsplit=MAX_COLUMNS))
    if columns > MAX_COLUMNS:
        raise RtldaError(f"{where}, line {number} has over {MAX_COLUMNS:,} columns, which is past rtlda's limit.")
    if len(line) >= MAX_LINE:
        raise RtldaError(f"{where}, line {number} is past rtlda's limit of {MAX_LINE:,} characters.")


def dataset_setting(name: str) -> str:
    """How the reader asks for a bundled data set, which in Python is a function and not a keyword."""
    return flag("--dataset", name) if spelling.on_command_line else f"load_dataset({name!r})"


@contextmanager
def opened(path: PathLike, encoding: str | None = None) -> Iterator[Source]:
    """ "-" is standard input. Whatever goes wrong with the bytes becomes one plain message."""
    name = STANDARD_INPUT if path == "-" else os.fspath(path)
    try:
        with ExitStack() as stack:
            if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
                raise RtldaError(f"No input. Name a file, pipe a table in, or use {dataset_setting('NAME')}.")
            file = sys.stdin.fileno() if path == "-" else path
            raw = stack.enter_context(open(file, "rb", buffering=0, closefd=path != "-"))
            stream: Any = stack.enter_context(
                io.BufferedReader(stack.enter_context(recorded(raw, os.fspath(path))), BUFFER)
            )
            if stream.peek(2)[:2] == _GZIP:
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield Source(stream, name, encoding, stack, piped=path == "-")
    except UnicodeError:
        raise RtldaError(
            f"{name} is binary, or text in another encoding than {encoding or 'UTF-8 or UTF-16'}. Save it as "
            f"'CSV UTF-8', or name its encoding: Excel on Windows often writes {flag('--encoding', 'cp1252')}."
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise RtldaError(f"{name} is a cut-off or damaged gzip file. Download or copy it again.") from None
    except MemoryError:
        raise RtldaError(f"{name} does not fit in this computer's free memory. A value takes 8 bytes.") from None
    except OSError as error:
        raise RtldaError(f"Cannot read {name}: {error.strerror or error}. Check the path.") from None
