"""Cells as each format's own rules write them."""

import csv
import datetime
import decimal
import io
import re
import zipfile

import made
import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import GENES, LABELS, ROWS, SAMPLES, SHEET, X, text

import rtlda_cli as rtlda
from rtlda_cli.io.formats import xlsx
from rtlda_cli.io.source import opened


def as_csv(rows, separator=",", **how):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, **how).writerows(rows)
    return out.getvalue()


def described(about, last=False):
    cells = zip(ROWS, ["description", *about])
    return [[*row, cell] if last else [row[0], cell, *row[1:]] for row, cell in cells]


@given(
    st.lists(st.text('ab ,;"\n\r\\', max_size=8), min_size=30, max_size=30),
    st.sampled_from(",;\t"),
    st.booleans(),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_NONNUMERIC]),
)
def test_whatever_a_csv_writer_quotes_is_one_cell(put, about, separator, last, quoting):
    about = [f"x{cell}y" for cell in about]
    data = rtlda.read(put("m", as_csv(described(about, last), separator, quoting=quoting)))
    assert np.array_equal(data.values, X) and data.genes == GENES
    assert [re.findall('[ab"]', cell) for cell in data.gene_info["description"]] == [
        re.findall('[ab"]', cell) for cell in about
    ]


def test_line_breaks_in_the_header_the_ids_and_a_sheet(put):
    rows = described(["a\n\n" * 50 + "z"] * 30)
    rows[0][2], rows[1][0] = "GSM\r\n1", "g\n1"
    sheet = [[*row, "a\n\nnote"] for row in SHEET]
    sheet[1][0] = "GSM\n1"
    data = rtlda.read(put("m", as_csv(rows)), labels=put("s", as_csv(sheet)))
    assert np.array_equal(data.values, X) and data.labels == LABELS
    assert (data.samples[0], data.genes[0], data.gene_info["description"][-1]) == ("GSM 1", "g 1", "a " * 50 + "z")


@pytest.mark.parametrize("separator", [" ", "\t", ","])
@pytest.mark.parametrize("about", ['5" end', 'the "long" form', 'ends in 3"', 'a", b', 'two\n"lines'])
def test_r_escapes_quotes_with_a_backslash(put, separator, about):
    rows = [[f'"{c}"' if isinstance(c, str) else c for c in row] for row in described([about.replace('"', '\\"')] * 30)]
    data = rtlda.read(put("m", text(rows, separator)))
    assert np.array_equal(data.values, X) and set(data.gene_info["description"]) == {about.replace("\n", " ")}


@pytest.mark.parametrize("separator", ["\t", ","])
def test_two_stray_quotes_do_not_swallow_the_rows_between(put, separator):
    about = ["plain"] * 30
    about[20], about[24] = '"odd', 'size 5"'
    assert np.array_equal(rtlda.read(put("m", text(described(about), separator))).values, X)


@pytest.mark.parametrize("cell", ['"note: a\rb"', '"note: a\nb"', "note: a\rb", '"note: a"b"', '"note: "a\r"b""'])
def test_geo_cells_end_only_at_a_tab(put, cell):
    line = "\t".join(["!Sample_characteristics_ch1", cell, *['"note: c"'] * 8])
    content = made.formats()["series"].replace(b"!series_matrix_table_b", line.encode() + b"\n!series_matrix_table_b")
    data = rtlda.read(put("m", content), label_column="disease")
    assert np.array_equal(data.values, X) and data.labels == LABELS
    assert data.sample_info["note"] == [" ".join(cell.removeprefix('"').removesuffix('"').split())[6:], *"c" * 8]


def test_a_full_soft_table_has_free_text(put):
    rows = [["ID_REF", "IDENTIFIER", *SAMPLES, "Gene title", "GO"]]
    rows += [[gene, gene, *values, '"5 prime\rend', "x"] for gene, *values in ROWS[1:]]
    assert np.array_equal(rtlda.read(put("m", "^DATASET = GDS1\n" + text(rows))).values, X)


@pytest.mark.parametrize("separator", [",", ", ", " ", "\t"])
@pytest.mark.parametrize("end", ["", " % it's, checked", ", {2}", ' {0.5} % "x'])
def test_weka_syntax(put, separator, end):
    spelled = {"ALL": ["'Crohn\\'s, 5%'", '"Crohn\'s, 5\\%"'], "AML": ['"a \\"b\\""', "'a \"b\"'"]}
    head = ["% by hand", "@RELATION 'a b'", "@attribute id string", *(f"@attribute '{g}' REAL % x" for g in GENES)]
    head += ["@attribute \"the state\" {'Crohn\\'s, 5%','a \"b\"'}", "@data % rows", "% here"]
    rows = [[SAMPLES[i], *X[i], spelled[LABELS[i]][i % 2]] for i in range(9)]
    data = rtlda.read(put("m", "\n".join(head) + "\n" + text(rows, separator, end + "\n")))
    assert np.array_equal(data.values, X) and (data.samples, data.genes) == (SAMPLES, GENES)
    assert data.labels == ["Crohn's, 5%"] * 5 + ['a "b"'] * 4
    assert [entry.name for entry in data.set_aside] == (["{weight}"] if "{" in end else [])


def edited(content, edit):
    book, out = openpyxl.load_workbook(io.BytesIO(content)), io.BytesIO()
    edit(book)
    book.save(out)
    return out.getvalue()


def with_xml(content, old, new):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as before, zipfile.ZipFile(out, "w") as after:
        for name in before.namelist():
            after.writestr(name, re.sub(old, new, before.read(name)))
    return out.getvalue()


def test_merged_cells_fill_what_they_cover_but_for_a_title(put):
    def merge(book):
        for cells in ("B2:C2", "C4:C8", "C9:C12"):
            book["a"].merge_cells(cells)

    rows = [[], [None, "Study 12"], *([None, *row] for row in SHEET)]
    assert rtlda.read(put("m", text(ROWS)), labels=put("s", edited(made.workbook(a=rows), merge))).labels == LABELS


def test_a_hidden_sheet_is_read_only_by_name(put):
    content = edited(made.workbook(old=ROWS[:4], new=ROWS), lambda book: setattr(book["old"], "sheet_state", "hidden"))
    assert rtlda.read(put("m", content)).genes == GENES
    assert rtlda.read(put("m", content), sheet="old").genes == GENES[:3]


def test_dates_keep_their_year(put):
    dates = ["scanned", *(datetime.date(2019 + i % 2, 3, 1) for i in range(9))]
    sheet = made.workbook(a=[[*row, date] for row, date in zip(SHEET, dates)])
    data = rtlda.read(put("m", text(ROWS)), labels=put("s", sheet))
    assert data.sample_info["scanned"][:2] == ["2019-03-01", "2020-03-01"]


def test_formulas_need_their_values_and_errors_are_not_missing(put):
    def book(cell):
        return made.workbook(a=[*ROWS[:-1], [*ROWS[-1][:-1], cell]])

    def with_value(value):
        return with_xml(book("=3+4"), rb"</f><v ?(/>|></v>)", b"</f><v>%d</v>" % value)

    for content in (book("=3+4"), with_value(0)):
        with pytest.raises(rtlda.RtldaError, match="J31 holds a formula"):
            rtlda.read(put("m", content))
    assert rtlda.read(put("m", with_value(7))).values[-1, -1] == 7
    assert rtlda.read(put("m", with_xml(with_value(0), rb'fullCalcOnLoad="1"', b""))).values[-1, -1] == 0
    with pytest.raises(rtlda.RtldaError, match="line 31, column 10.*#DIV/0!"):
        rtlda.read(put("m", book("#DIV/0!")))


def test_the_decimal_mark_applies_only_to_a_workbooks_text(put):
    rows = [["gene", "a", "b", "c"], ["g", 1.255, 12, 300], ["h", 7, 2.125, 5]]
    for mark in (None, "point", "comma"):
        assert rtlda.read(put("m", made.workbook(a=rows)), decimal=mark).values[0].tolist() == [1.255, 7]
    rows[2][1] = "1.255"
    assert rtlda.read(put("m", made.workbook(a=rows)), decimal="comma").values[0].tolist() == [1.255, 1255]


def test_dots_in_a_workbooks_text_among_whole_numbers_need_the_mark_named(put):
    rows = [["gene", "a", "b", "c"], ["g", 3, 12, 300], ["h", "1.255", 980, 5]]
    with pytest.raises(rtlda.RtldaError, match="'1.255'.*decimal="):
        rtlda.read(put("m", made.workbook(a=rows)))


def test_a_workbook_in_sections_ends_with_its_first_table(put):
    rows = [["[Header]"], ["Version", 1], ["[Sample Probe Profile]"], *ROWS, ["[Control Probe Profile]"], ["x", 3]]
    assert np.array_equal(rtlda.read(put("m", made.workbook(a=rows))).values, X)


def test_an_xls_workbook_gives_the_same_lines(put):
    book, out = pytest.importorskip("xlwt").Workbook(), io.BytesIO()
    page = book.add_sheet("a")
    for i, row in enumerate(ROWS):
        for j, cell in enumerate(row):
            page.write(i, j, cell)
    page.write_merge(31, 32, 0, 0, "x")
    page.write(32, 1, 1)
    book.save(out)
    with opened(put("m", out.getvalue())) as source:
        lines = [line.split("\t") for _, line in xlsx.lines_of(source, None)[0]]
    assert [line[0] for line in lines[1:]] == [*GENES, "x", "x"]
    assert np.array_equal(np.array([line[1:] for line in lines[1:31]], dtype=float).T, X)


def read_parquet(put, frame, **options):
    return rtlda.read(put("m", frame.to_parquet()), **options)


def test_parquet_indexes(put):
    frame = pd.DataFrame(X, pd.RangeIndex(9, name="sample"), GENES)
    assert read_parquet(put, frame).samples == list("012345678")
    frame.index = pd.MultiIndex.from_arrays([LABELS, SAMPLES, [1, 2, 3] * 3], names=["class", "sample", "run"])
    for table in (frame, frame.T):
        data = read_parquet(put, table)
        assert np.array_equal(data.values, X) and (data.samples, data.genes, data.labels) == (SAMPLES, GENES, LABELS)
        assert data.sample_info["run"] == list("123123123")


def test_parquet_decimals(put):
    frame = pd.DataFrame(X, SAMPLES, GENES).map(lambda value: decimal.Decimal(str(value))).assign(label=LABELS)
    assert np.array_equal(read_parquet(put, frame).values, X)


def test_h5ad_layers(tmp_path):
    anndata = pytest.importorskip("anndata")
    anndata.settings.allow_write_nullable_strings = True

    def read(matrix, layers, **options):
        frames = pd.DataFrame(index=SAMPLES), pd.DataFrame(index=GENES)
        anndata.AnnData(matrix, *frames, layers=layers).write_h5ad(tmp_path / "a")
        return rtlda.read(tmp_path / "a", **options)

    data = read(X, {"counts": 2 * X})
    assert np.array_equal(data.values, X) and [entry.name for entry in data.set_aside] == ["counts"]
    assert np.array_equal(read(X, {"counts": 2 * X}, measure="Counts").values, 2 * X)
    assert np.array_equal(read(None, {"counts": 2 * X}).values, 2 * X)
    with pytest.raises(rtlda.RtldaError, match="measure= takes one of:\n  a\n  b"):
        read(None, {"a": X, "b": X})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "utf-32"])
def test_a_model_is_text_like_any_other(put, tmp_path, encoding):
    model = made.fit(X, LABELS, k=5)
    rtlda.save_model(model, tmp_path / "m.json")
    again = rtlda.load_model(put("w.json", (tmp_path / "m.json").read_text().replace("\n", "\r\n").encode(encoding)))
    assert np.array_equal(made.probabilities(again, X), made.probabilities(model, X))


@pytest.mark.parametrize("small_rows", [0, 5, 400])
def test_dots_among_whole_numbers_need_the_mark_named(put, monkeypatch, small_rows):
    monkeypatch.setattr("rtlda_cli.io.body.BLOCK", 500)
    rows = [["gene", "a", "b", "c"], *([f"g{j}", 3, 40, 500] for j in range(small_rows)), ["h", "1.255", 980, "12.000"]]
    with pytest.raises(rtlda.RtldaError, match="'1.255'.*decimal="):
        rtlda.read(put("m", text(rows)))
    assert rtlda.read(put("m", text(rows)), decimal="comma").values[:, -1].tolist() == [1255, 980, 12000]
    for fraction in ("0.255", "1.25", "1234.567", ".125"):
        assert rtlda.read(put("m", text([*rows, ["i", fraction, 1, 2]]))).values[0, -2] == 1.255


def test_three_decimals_throughout_are_decimals(put):
    rows = [ROWS[0], ["zero", *[0] * 9], *([gene, *(f"{v:.3f}" for v in values)] for gene, *values in ROWS[1:])]
    assert np.array_equal(rtlda.read(put("m", text(rows))).values[:, 1:], X)
