"""rtlda's own table, which goes over a pipe. docs/saved-files.md describes it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import IO

import numpy as np
import orjson

from ..core import progress, saved
from ..data.arrays import Array, blocks
from ..data.dataset import Dataset, check_size
from ..data.kinds import KINDS
from ..steps.base import kind_before
from . import body, inputs, saved_steps
from .lines import Line, Lines

VERSION = 2
# On lines that R and pandas will read, nothing may look like a comment, a quote or a spreadsheet formula.
_IN_IDS = re.compile(r"""[%#"'\x00-\x1f\x7f]|^[-=+@\s]|\s$""")
_IN_COMMENTS = re.compile(r"""[%"\x00-\x1f\x7f]|^[-=+@]""")
_ESCAPED = re.compile(r"(?:%[0-9A-F]{2})+")


def _escape(text: str, special: re.Pattern[str] = _IN_COMMENTS) -> str:
    return special.sub(lambda found: "".join(f"%{byte:02X}" for byte in found[0].encode()), text)


def _unescape(text: str) -> str:
    return _ESCAPED.sub(lambda found: bytes.fromhex(found[0].replace("%", "")).decode(), text) if "%" in text else text


def write_rows(stream: IO[bytes], starts: list[str], values: Array, columns: Array, separator: bytes = b"\t") -> None:
    """One line for each of `columns`: its start, and then its values in their shortest exact form."""
    with progress.task("Writing", len(columns)) as task:
        for block in blocks(len(columns), len(values), 1 << 15):
            parts: list[bytes | memoryview] = []
            rows = np.ascontiguousarray(values.T[columns[block]], dtype=float)
            missing = np.isnan(rows.sum())
            for start, row in zip(starts[block], rows):
                text = orjson.dumps(row, option=orjson.OPT_SERIALIZE_NUMPY).replace(b",", separator)
                text = text.replace(b"null", b"NA") if missing else text
                parts += [start.encode(), separator, memoryview(text)[1:-1], b"\n"]
            stream.write(b"".join(parts))
            task.done = block.stop


def write(data: Dataset, stream: IO[bytes]) -> None:
    def comment(name: str, cells: list[str]) -> None:
        stream.write(("\t".join([f"#{_escape(name)}", *map(_escape, cells)]) + "\n").encode())

    stream.write(f"#rtlda {VERSION}\n".encode())
    stream.write(("\t".join(["gene", *(_escape(name, _IN_IDS) for name in data.samples)]) + "\n").encode())
    for name, cells in data.sample_info.items():
        comment(f"sample:{name}", cells)
    order = _row_order(data.shown, len(data.genes))
    shown = len(data.shown)
    starts = ["#spare\t" * (i >= shown) + _escape(data.genes[j], _IN_IDS) for i, j in enumerate(order.tolist())]
    write_rows(stream, starts, data.values, order)
    for name, cells in data.gene_info.items():
        comment(f"gene:{name}", [cells[j] for j in order.tolist()])
    history: saved.Saved = {
        "classes": data.classes,
        "kind": data.known_kind,
        "steps": saved_steps.of_table(data),
        "left_out": data.left_out,
        "samples_numbered": data.samples_numbered,
        "genes_numbered": data.genes_numbered,
        **inputs.passed_on(),
    }
    if scales := {name: data.array_scales[name] for name in data.samples if name in data.array_scales}:
        history["array_scales"] = scales
    stream.write(b"#steps\t" + saved.encode(history) + b"\n#end\n")


def _row_order(chosen: Array, genes: int) -> Array:
    return np.concatenate([chosen, np.delete(np.arange(genes), chosen)])


def is_table(head: list[str]) -> bool:
    return head[0].startswith("#rtlda")


def read(lines: Lines) -> Dataset:
    top = [text for _, text in lines.take(2)]
    cut_off = lines.error("the table is cut off before its #end line. The command that wrote it may have failed.")
    if len(top) < 2:
        raise cut_off
    if top[0].split() not in (["#rtlda", "1"], ["#rtlda", str(VERSION)]):
        raise lines.error(f"this rtlda reads its tables up to version {VERSION}, not {top[0][:20]!r}. Upgrade rtlda.")
    header, comments = top[1].split("\t"), {}

    def rows() -> Iterator[Line]:
        last = None
        # One line behind, so that a line that was cut in two is reported as a cut.
        for number, line in lines:
            if last:
                yield last
            if "end" in comments:
                raise lines.error("there is more after #end. To join tables, give each as a file.", number)
            last = (number, line.removeprefix("#spare\t"))
            if last[1].startswith("#"):
                name, _, rest = line[1:].partition("\t")
                comments[_unescape(name)], last = rest, None
        if "end" not in comments:
            raise cut_off

    (ids,), values = body.read(rows(), body.Columns(lines.name, header, [0], list(range(1, len(header)))))
    check_size(len(header) - 1, len(ids), lines.name)
    with saved.damage(lines.name, "is a damaged or edited rtlda table. Write it again from the original files."):
        history = orjson.loads(comments["steps"])
        samples, genes = [_unescape(name) for name in header[1:]], [_unescape(name) for name in ids]
        info: dict[str, dict[str, list[str]]] = {"sample": {}, "gene": {}}
        for name, cells in comments.items():
            kind, _, name = name.partition(":")
            if kind in info:
                info[kind][name] = [_unescape(cell) for cell in cells.split("\t")]
                saved.expect(len(info[kind][name]) == len(samples if kind == "sample" else genes))
        classes = saved.texts(history["classes"])
        saved.expect(genes and samples and len(set(genes)) == len(genes) and len(set(samples)) == len(samples))
        saved.expect(not classes or set(classes) == set(info["sample"]["class"]) - {""})
        left_out = history.get("left_out", {})
        saved.texts(list(left_out.values()))
        data = Dataset(
            values.T,
            samples,
            genes,
            info["sample"],
            info["gene"],
            classes,
            samples_numbered=bool(history.get("samples_numbered")),
            genes_numbered=bool(history.get("genes_numbered")),
            left_out=left_out,
            array_scales={name: saved.array(one, 3).tolist() for name, one in history.get("array_scales", {}).items()},
        )
        made_from = saved.texts(history.get("inputs", []))
        data, chosen = saved_steps.into_table(data, history["steps"])
        saved.expect(history.get("kind") in (None, *KINDS))
        data = replace(data, known_kind=history.get("kind") or kind_before(data.steps))
        if chosen is not None:
            # Back to the original order: ties in a fold must not be settled by the all-sample ranking.
            data = data.take_genes(np.argsort(_row_order(chosen, len(genes))))
        earlier = inputs.history_in(history)
    inputs.inherit(made_from, earlier)
    return data
