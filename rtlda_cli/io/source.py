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

from ..errors import RtldaError

Line = tuple[int, str]
PathLike = str | os.PathLike[str]
MAX_LINE = 1 << 28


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
        return RtldaError(f"{self.name}{f', line {number}' if number else ''}: {problem}")


class Source:
    def __init__(self, stream: Any, name: str, encoding: str | None, closing: ExitStack) -> None:
        self.stream, self.name, self.encoding, self._closing = stream, name, encoding, closing
        self.start: bytes = stream.peek(8)[:512]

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
        text._CHUNK_SIZE = 1 << 18  # type: ignore[attr-defined]

        def numbered() -> Iterator[Line]:
            for number, line in enumerate(iter(lambda: text.readline(MAX_LINE), ""), 1):
                if "\0" in line:
                    raise RtldaError(f"{self.name} is binary, not a table that rtlda reads. Save it as CSV or TSV.")
                if len(line) == MAX_LINE:
                    raise RtldaError(f"{self.name}, line {number} is past the limit of {MAX_LINE:,} characters.")
                if line.lstrip("\t\n ,;"):
                    yield number, line.removesuffix("\n")

        lines = Lines(numbered(), self.name)
        if not lines.peek(1):
            hint = " If it comes from a pipe, the command before this one failed." * (self.name == "standard input")
            raise RtldaError(f"{self.name} is empty.{hint}")
        return lines


@contextmanager
def opened(path: PathLike, encoding: str | None = None) -> Iterator[Source]:
    """ "-" is standard input. Whatever goes wrong with the bytes becomes one plain message."""
    name = "standard input" if path == "-" else os.fspath(path)
    try:
        with ExitStack() as stack:
            if path == "-" and (sys.stdin is None or sys.stdin.isatty()):
                raise RtldaError("No input. Name a file, pipe a table in, or use --dataset NAME.")
            file = sys.stdin.fileno() if path == "-" else path
            stream: Any = stack.enter_context(open(file, "rb", buffering=1 << 20, closefd=path != "-"))
            if stream.peek(2)[:2] == b"\x1f\x8b":
                stream = stack.enter_context(gzip.GzipFile(fileobj=stream))
            yield Source(stream, name, encoding, stack)
    except UnicodeError:
        raise RtldaError(
            f"{name} is binary, or text in another encoding than {encoding or 'UTF-8 or UTF-16'}. Save it as "
            "'CSV UTF-8', or name its encoding: Excel on Windows often writes --encoding cp1252."
        ) from None
    except (EOFError, gzip.BadGzipFile, zlib.error):
        raise RtldaError(f"{name} is a cut-off or damaged gzip file. Download or copy it again.") from None
    except OSError as error:
        raise RtldaError(f"Cannot read {name}: {error.strerror or error}. Check the path.") from None
