"""Input past a limit is refused before it fills the memory, and input below it is not."""

import gzip
import io
import sys
import zipfile

import made
import numpy as np
import orjson
import pytest
import xlwt
from made import LABELS, ROWS, X, text

import rtlda_cli as rtlda
from rtlda_cli.io import body
from rtlda_cli.rules import RULES

CAPPED = "ulimit -v 4000000; "
capped = pytest.mark.skipif(sys.platform != "linux", reason="the cap on memory is Linux's")


def repeated(start, piece, times):
    """A gzip file may have many members, so a huge one is quick to make."""
    return gzip.compress(start.encode()) + gzip.compress(piece.encode()) * times


def workbook_ending_in(*pieces):
    out = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(made.workbook(a=ROWS))) as before,
        zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as after,
    ):
        for name in before.namelist():
            after.writestr(name, before.read(name).replace(b"</sheetData>", b"".join(pieces) + b"</sheetData>"))
    return out.getvalue()


def xls_reaching(column):
    """No program that follows the format writes past column 256, so the last cell is moved there."""
    book, out = xlwt.Workbook(), io.BytesIO()
    book.add_sheet("a").write(0, 0, "gene")
    book.get_sheet(0).write(65535, 255, 1.23456789)
    book.save(out)
    return out.getvalue().replace(b"\x0e\0\xff\xff\xff\0", b"\x0e\0\xff\xff" + column.to_bytes(2, "little"))


HUGE = {
    "a far corner of an xls": lambda: xls_reaching(1000),
    "70,000 samples": lambda: repeated(
        text([["gene", *map("s{}".format, range(70_000))]]), "g" + "\t1" * 70_000 + "\n", 20_000
    ),
    "50 million columns": lambda: repeated("gene", "\ts1" * 1_000_000, 50),
    "50 million columns between spaces": lambda: repeated("gene", " s1" * 1_000_000, 50),
    "blank lines": lambda: repeated("gene\ta\n", "\n" * 1_000_000, 1000),
    "an enormous row": lambda: workbook_ending_in(b"<row>", b"<c><v>1</v></c>" * 2_000_000, b"</row>"),
    "a long row": lambda: workbook_ending_in(b"<row>", b"<c><v>1</v></c>" * 50_000, b"</row>"),
    "row 2e9": lambda: workbook_ending_in(b'<row r="2000000000"><c><v>1</v></c></row>'),
    "a far corner": lambda: workbook_ending_in(b'<row><c t="n" r="XFD1048576"><v>1</v></c></row>'),
}


@capped
@pytest.mark.parametrize("name", HUGE)
def test_huge_input_is_refused_under_a_memory_cap(put, sh, name):
    put("m", HUGE[name]())
    assert "limit" in sh(CAPPED + "rtlda inspect m", status=1).stderr


@capped
def test_ordinary_files_are_read_under_the_same_cap(put, sh):
    for name in ("series", "xlsx", "parquet"):
        put("m", made.formats()[name])
        assert "ALL (5), AML (4)" in sh(CAPPED + "rtlda inspect m").stdout


def test_too_many_samples_are_refused_at_the_header_but_as_many_genes_are_read(put):
    rows = [["gene", *map("s{}".format, range(50_001))], *([f"g{j}", *[j + 0.5] * 50_001] for j in range(3))]
    with pytest.raises(rtlda.RtldaError, match="header names 50,001 samples.*limit of 50,000"):
        rtlda.read(put("m", text(rows)))
    rows[0][0] = "sample"
    assert len(rtlda.read(put("m", text(rows))).genes) == 50_001


def test_cells_that_are_only_formatted_do_not_count(put):
    content = workbook_ending_in(b'<row r="32"><c r="XFD32" s="0"/></row><row r="1048576" s="0"/>')
    assert np.array_equal(rtlda.read(put("m", content)).values, X)


def test_an_xls_workbook_is_read_up_to_its_last_column(put):
    values, book, out = np.random.default_rng(0).normal(size=(260, 255)), xlwt.Workbook(), io.BytesIO()
    page, table = book.add_sheet("a"), made.frame(values.T).T.rename_axis("gene").reset_index()
    for i, row in enumerate([list(table.columns), *table.to_numpy().tolist()]):
        for j, cell in enumerate(row):
            page.write(i, j, cell)
    book.save(out)
    assert np.array_equal(rtlda.read(put("m", out.getvalue())).values, values.T)


def test_a_gzip_file_is_read_up_to_the_limit(put, monkeypatch):
    path = put("m", gzip.compress(text(ROWS).encode()))
    monkeypatch.setattr(body, "MAX_CELLS", X.size)
    assert np.array_equal(rtlda.read(path).values, X)
    monkeypatch.setattr(body, "MAX_CELLS", X.size - 1)
    with pytest.raises(rtlda.RtldaError, match="limit"):
        rtlda.read(path)


def without_each_key(part):
    """Copies of a JSON value, each with one key of one of its objects left out."""
    if isinstance(part, dict):
        for key, value in part.items():
            yield {other: part[other] for other in part if other != key}
            yield from (part | {key: less} for less in without_each_key(value))
    elif isinstance(part, list):
        for i, value in enumerate(part):
            yield from ([*part[:i], less, *part[i + 1 :]] for less in without_each_key(value))


@pytest.mark.parametrize("rule", sorted(RULES.keys() - {"growth"}))
def test_a_model_with_a_missing_key_is_refused_or_gives_the_same_calls(put, tmp_path, rule):
    data = rtlda.read(put("m", text([ROWS[0], ["class", *LABELS], *([g, *(2**v for v in x)] for g, *x in ROWS[1:])])))
    genes = {"signature": {"g1": 1, "g2": -2}} if RULES[rule].is_given else {"k": 5}
    model = made.fit(rtlda.preprocess(data, preset="counts"), rule=rule, **genes)
    rtlda.save_model(model, tmp_path / "m.json")
    want, refused = made.probabilities(model, data), 0
    for document in without_each_key(orjson.loads((tmp_path / "m.json").read_bytes())):
        try:
            found = made.probabilities(rtlda.load_model(put("less.json", orjson.dumps(document))), data)
        except rtlda.RtldaError:
            refused += 1
        else:
            assert np.allclose(found, want)
    assert refused > 20
