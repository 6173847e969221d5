"""Open a file or standard input, gzipped or not, and hand out its lines with their numbers."""

import gzip
import io
import json
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain, islice
from typing import Any

from .. import spelling
from ..errors import RtldaError
from ..spelling import flag

Line = tuple[int, str]
PathLike = str | os.PathLike[str]
STANDARD_INPUT = "standard input"  # its name in messages
MAX_LINE = 1 << 28  # characters: over a hundred for each gene of the widest table allowed
BUFFER = 1 << 20  # bytes read at a time, so that a large file takes few system calls
PIECE = 1 << 18  # characters decoded at a time
START = 512  # bytes that are kept to tell the format and the encoding
_GZIP = b"\x1f\x8b"


class Lines:
    """Numbered lines, without their endings, that can be looked at before they are taken."""

    def __init__(self, lines: Iterator[Line], name: str) -> None:
        self._lines, self.name = lines, name

    def __iter__(self) -> Iterator[Line]:
        return self._lines

    def take(self, most: int) -> list[Line]:
        return list(islice(self._lines, most))

    def put_back(self, lines: list[Line]) -> None:
        self._lines = chain(lines, self._lines)

    def peek(self, most: int) -> list[str]:
        lines = self.take(most)
        self.put_back(lines)
        return [text for _, text in lines]

    def error(self, problem: str, number: int | None = None) -> RtldaError:
        where = f"{self.name}, line {number}" if number else self.name
        return RtldaError(f"{where}: {problem}")


def _split_lines(text: io.TextIOWrapper) -> Iterator[str]:
    """Lines without their endings. Decoding a large piece at a time is quicker than asking for each line."""
    while piece := text.read(PIECE):
        *whole, last = piece.split("\n")
        yield from whole
        yield (last + text.readline(MAX_LINE)).removesuffix("\n")


class Source:
    """An open stream of bytes, already unzipped. `start` is its first few, which are not used up."""

    def __init__(self, stream: Any, name: str, encoding: str | None, closing: ExitStack, piped: bool) -> None:
        self.piped = piped
        self.stream, self.name, self.encoding, self._closing = stream, name, encoding, closing
        self.start: bytes = stream.peek(8)[:START]

    @property
    def is_json(self) -> bool:
        return self.start.lstrip().startswith(b"{")

    def seekable(self) -> Any:
        """The bytes, for libraries that jump about in a file."""
        plain_file = isinstance(self.stream, io.BufferedReader) and self.stream.seekable()
        return self.stream if plain_file else io.BytesIO(self.stream.read())

    def lines(self) -> Lines:
        """The lines that are not blank."""
        text = io.TextIOWrapper(self.stream, self.encoding or json.detect_encoding(self.start))
        self._closing.enter_context(text)

        def numbered() -> Iterator[Line]:
            for number, line in enumerate(_split_lines(text), 1):
                if "\0" in line:
                    raise RtldaError(f"{self.name} is binary, not a table that rtlda reads. Save it as CSV or TSV.")
                if len(line) >= MAX_LINE:
                    raise RtldaError(f"{self.name}, line {number} is past the limit of {MAX_LINE:,} characters.")
                if line.lstrip("\t ,;"):
                    yield number, line

        lines = Lines(numbered(), self.name)
        if not lines.peek(1):
            message = f"{self.name} is empty."
            if self.piped:
                message += " If it comes from a pipe, the command before this one failed."
            raise RtldaError(message)
        return lines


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
            stream: Any = stack.enter_context(open(file, "rb", buffering=BUFFER, closefd=path != "-"))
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
    except OSError as error:
        raise RtldaError(f"Cannot read {name}: {error.strerror or error}. Check the path.") from None
