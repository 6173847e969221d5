"""R's own files, .RData and .rds. They hold objects of any kind, so rtlda says how to export the table."""

import bz2
import lzma
import re

from ...core.errors import RtldaError
from ..source import Source

_WORKSPACE = re.compile(rb"RD[ABX][23]\n")
_OBJECT = re.compile(rb"X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n")
_START = 16  # bytes that hold either mark


def refuse(source: Source) -> None:
    start, packer = _unpacked_start(source)
    if _WORKSPACE.match(start):
        line = 'x <- get(load("FILE")[1]); write.csv(x, "data.csv")'
    elif _OBJECT.match(start):
        line = 'x <- readRDS("FILE"); write.csv(x, "data.csv")'
    elif packer:
        raise RtldaError(f"{source.name} is compressed with {packer}. Unpack it, or pipe it in with {packer} -dc.")
    else:
        return
    path = source.name.replace("\\", "/").replace('"', '\\"')
    raise RtldaError(
        f"{source.name} is in R's own format. Export the table in R: {line.replace('FILE', path)} "
        "If x is not the matrix itself, write the part that is, such as x$x, exprs(x) or assay(x)."
    )


def _unpacked_start(source: Source) -> tuple[bytes, str | None]:
    """The first bytes, and which of R's compressors other than gzip had packed them."""
    packer = None
    try:
        if source.start.startswith(b"\xfd7zXZ\0"):
            packer = "xz"
            return lzma.LZMAFile(source.stream).read(_START), packer
        if re.match(rb"BZh[1-9]1AY&SY", source.start):
            packer = "bzip2"
            return bz2.BZ2File(source.stream).read(_START), packer
        if source.start.startswith(b"\x28\xb5\x2f\xfd"):
            import pyarrow as pa

            packer = "zstd"
            return pa.CompressedInputStream(source.stream, packer).read(_START), packer
    except (lzma.LZMAError, OSError, EOFError):
        raise RtldaError(f"{source.name} is a cut-off or damaged {packer} file. Download or copy it again.") from None
    return source.start, None
