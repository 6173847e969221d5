"""Each format, and files as people save them."""

import csv
import datetime
import gzip
import io

import made
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import GENES, LABELS, ROWS, SAMPLES, SHEET, X, text
from pytest import approx

import rtlda_cli as rtlda

FORMATS = made.formats()


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize("name", FORMATS)
def test_each_format_is_known_by_its_content(put, name, zipped):
    data = rtlda.read(put("file", gzip.compress(FORMATS[name]) if zipped else FORMATS[name]))
    assert np.array_equal(data.values, X) and data.genes == GENES
    assert name == "arff" or data.samples == SAMPLES
    assert data.labels == ([""] * 9 if name in ("tsv", "broad", "gct2", "res") else LABELS)


@pytest.mark.parametrize("name", ["xlsx", "parquet", "series"])
def test_standard_input(put, sh, name):
    put("file", FORMATS[name])
    assert "ALL (5), AML (4)" in sh("gzip -c file | rtlda inspect; cat file | rtlda inspect").stdout


def test_h5ad(tmp_path):
    anndata, sparse = pytest.importorskip("anndata"), pytest.importorskip("scipy.sparse")
    anndata.settings.allow_write_nullable_strings = True
    obs, var = pd.DataFrame({"disease": LABELS}, SAMPLES), pd.DataFrame(index=GENES)
    anndata.AnnData(sparse.csr_matrix(X), obs, var).write_h5ad(tmp_path / "a.h5ad")
    data = rtlda.read(tmp_path / "a.h5ad")
    assert np.array_equal(data.values, X) and (data.genes, data.labels) == (GENES, LABELS)
    (tmp_path / "cut.h5ad").write_bytes((tmp_path / "a.h5ad").read_bytes()[:3000])
    with pytest.raises(rtlda.RtldaError, match="damaged"):
        rtlda.read(tmp_path / "cut.h5ad")


def commas(rows):
    return [[str(cell).replace(".", ",") for cell in row] for row in rows]


def quoted(rows, separator=",", quoting=csv.QUOTE_ALL):
    out = io.StringIO()
    csv.writer(out, delimiter=separator, quoting=quoting).writerows(rows)
    return out.getvalue()


WAYS = {
    "semicolons and decimal commas": lambda rows: text(commas(rows), ";"),
    "tabs and decimal commas": lambda rows: text(commas(rows)),
    "quoted decimal commas": lambda rows: quoted(commas(rows)),
    "all quoted": quoted,
    "title": lambda rows: "Study 12, normalized\n\n" + text(rows, ","),
    "padded title": lambda rows: text([["Study 12"] + [""] * (len(rows[0]) - 1), *rows], ","),
    "comments": lambda rows: "# Exported: today\n# By: a program\n" + text(rows) + "# the end\n",
    "sep line": lambda rows: "sep=;\n" + text(rows, ";"),
    "empty rows": lambda rows: text([[""] * len(rows[0]), *rows[:3], [], [""] * len(rows[0]), *rows[3:], []], ","),
    "byte-order mark": lambda rows: "\ufeff" + text(rows, ","),
    "CRLF": lambda rows: text(rows, ",", "\r\n"),
    "CR": lambda rows: text(rows, ",", "\r"),
    "Unicode text": lambda rows: text(rows, "\t", "\r\n").encode("utf-16"),
    "stray spaces": lambda rows: text(rows, " , ", " \n"),
    "trailing separator": lambda rows: text(rows, ",", ",\n"),
    "offset": lambda rows: text([["", "", *row] for row in rows], ","),
    "upper-case header": lambda rows: text([[str(cell).upper() for cell in rows[0]], *rows[1:]]),
    "aligned with spaces": lambda rows: text([[f"{cell:>8}" for cell in row] for row in rows], " "),
    "R's write.table": lambda rows: quoted([rows[0][1:], *rows[1:]], " ", csv.QUOTE_NONNUMERIC),
    "spaces and decimal commas": lambda rows: text(commas(rows), " "),
    "R's write.csv": lambda rows: quoted([["", *rows[0][1:]], *rows[1:]], ",", csv.QUOTE_NONNUMERIC),
    "row numbers": lambda rows: text([[i or "", *row] for i, row in enumerate(rows)], ","),
    "transposed": lambda rows: text(zip(*rows), ","),
    "workbook": lambda rows: made.workbook(only=[["A title"], [], *rows]),
}


@pytest.mark.parametrize("way", WAYS)
def test_ordinary_ways_to_save_a_matrix_and_a_sheet(put, way):
    data = rtlda.read(put("m", WAYS[way](ROWS)), labels=put("s", WAYS[way]([SHEET[0], *SHEET[:0:-1]])))
    assert np.array_equal(data.values, X)
    assert (data.samples, data.genes, data.labels) == (SAMPLES, GENES, LABELS)


def test_another_encoding_is_named_and_can_be_given(put):
    sheet = put("s", text(SHEET).replace("AML", "aiguë").encode("cp1252"))
    with pytest.raises(rtlda.RtldaError, match="encoding='cp1252'"):
        rtlda.read(put("m", text(ROWS)), labels=sheet)
    assert rtlda.read(put("m", text(ROWS)), labels=sheet, encoding="cp1252").classes == ["ALL", "aiguë"]


@pytest.mark.parametrize(
    ("cells", "want"),
    [
        (["1,234.5", "2,345", "12"], [1234.5, 2345, 12]),
        (["1.234,5", "2.345", "12"], [1234.5, 2345, 12]),
        (["0,125", "2,345", "1e2"], [0.125, 2.345, 100]),
        (["1 234,5", "−2", "+3"], [1234.5, -2, 3]),
        (["-666", "null", " "], [-666, np.nan, np.nan]),
    ],
)
def test_spellings_of_numbers(put, cells, want):
    data = rtlda.read(put("m", text([["gene", "a", "b", "c"], ["g", *cells], ["h", 1, 2, 3]])))
    assert data.values[:, 0] == approx(want, nan_ok=True)


def test_an_ambiguous_number_is_refused_until_the_mark_is_named(put):
    path = put("m", "gene\ta\tb\ng\t1,234\t12\nh\t7\t2,500\n")
    with pytest.raises(rtlda.RtldaError, match="line 2, column 2.*'1,234'.*decimal='point'"):
        rtlda.read(path)
    assert [rtlda.read(path, decimal=mark).values[0, 0] for mark in ("point", "comma")] == [1234, 1.234]


@pytest.mark.parametrize("cell", ["high", "Inf", "-inf", "1e999", "#DIV/0!", "<0.1", "1_0"])
@pytest.mark.parametrize("row", [1, 25])
def test_text_among_the_values_is_located(put, cell, row):
    rows = [list(cells) for cells in ROWS]
    rows[row][3] = cell
    with pytest.raises(rtlda.RtldaError) as error:
        rtlda.read(put("m", text(rows)))
    assert f"line {row + 1}, column 4 (GSM3): {cell!r}" in str(error.value)


def test_awkward_gene_ids_stay_text(put):
    ids = ["NA", "nan", "007", "2-Sep", "#c", "1e3", "a, b"]
    data = rtlda.read(put("m", quoted([ROWS[0], *([name, *row[1:]] for name, row in zip(ids, ROWS[1:]))], ",", 0)))
    assert data.genes == ids and "look like dates" in data.notes[0]
    rows = [ROWS[0], [datetime.datetime(2020, 9, 2), *ROWS[1][1:]], *ROWS[2:]]
    assert rtlda.read(put("x", made.workbook(a=rows))).genes[0] == "2-Sep"


def test_line_breaks_in_a_cell(put):
    for rows in ([[r[0], "two\nlines", *r[1:]] for r in ROWS], [[*r, "two\nlines"] for r in ROWS]):
        rows = [
            [cell.replace("two\nlines", "description") for cell in rows[0]],
            rows[1],
            *([str(c).replace("\n", "") for c in r] for r in rows[2:]),
        ]
        data = rtlda.read(put("m", quoted(rows, ",", csv.QUOTE_MINIMAL)))
        assert np.array_equal(data.values, X) and data.gene_info["description"][0] == "two lines"


@pytest.mark.parametrize("separator", ["\t", ",", ";"])
def test_numbers_and_separators_in_descriptions(put, separator):
    about = "type 1 2 3 4 5 x" if separator == "," else "a, 1 b, 2 c, x"
    rows = [["gene", "description", *SAMPLES[:2]], *([row[0], about, *row[1:3]] for row in ROWS[1:])]
    assert np.array_equal(rtlda.read(put("m", text(rows, separator))).values, X[:2])


def test_samples_and_genes_that_are_named_like_annotations(put):
    content = "gene,Day,Response,Day p-value\n,1.5,2.5,0\nAGE,3.5,4.5,0\ng,5,6,0\nh,7,8,0\n"
    data = rtlda.read(put("m", content))
    assert (data.samples, data.genes) == (["Day", "Response"], ["unnamed 1", "AGE", "g", "h"])


def test_numeric_gene_ids_are_not_a_sample(put):
    for corner in ("", "ID_REF", "Entrez", "clone"):
        data = rtlda.read(put("m", text([[corner, *SAMPLES], *([f"{j:03}", *r[1:]] for j, r in enumerate(ROWS[1:]))])))
        assert data.samples == SAMPLES and data.genes[7] == "007"


def test_repeated_genes_are_averaged_and_repeated_samples_refused(put):
    data = rtlda.read(put("m", "gene,a,b\ng,1,2\nh,0,0\ng,3,\n"))
    assert data.values.tolist() == [[2, 0], [2, 0]] and "1 repeated gene id" in data.notes[0]
    with pytest.raises(rtlda.RtldaError, match=r"repeated \(GSM1\)"):
        rtlda.read(put("m", text(ROWS).replace("GSM2", "GSM1")))
    assert rtlda.read(put("m", text([LABELS, *X.T.tolist()]))).labels == LABELS


def test_a_column_may_start_with_a_thousand_missing_cells(put):
    rows = [["gene", "a", "b", "c"], *([f"g{j}", j if j >= 1000 else "", 1.5, 2] for j in range(2500))]
    data = rtlda.read(put("m", text(rows)))
    assert np.isnan(data.values).sum() == 1000 and data.values[0, -1] == 2499


@pytest.mark.parametrize("name", ["class", "Label", ""])
def test_class_codes_never_become_a_gene(put, name):
    codes = [0] * 5 + [1] * 4
    data = rtlda.read(put("m", text([ROWS[0], [name, *codes], *ROWS[1:]])))
    assert (data.genes, data.class_sizes) == (GENES, {"0": 5, "1": 4})
    data = rtlda.read(put("m", text(zip(*ROWS[1:], [name or "Y", *codes]))), samples_in="rows")
    assert (data.genes, data.class_sizes) == (GENES, {"0": 5, "1": 4})


def test_a_table_of_many_blocks(put):
    values = np.random.default_rng(0).normal(size=(100, 6000))
    content = made.frame(values).T.to_csv()
    assert np.array_equal(rtlda.read(put("m", content)).values, values)
    with pytest.raises(rtlda.RtldaError, match="line 6001, column 101"):
        rtlda.read(put("m", content[:-1] + "x\n"))


def test_files_are_joined_on_gene_id(put):
    first, second = [row[:5] for row in ROWS], [[row[0], *row[5:]] for row in [ROWS[0], *ROWS[:1:-1]]]
    data = rtlda.read(put("a", text(first)), put("b", text(second)))
    assert np.array_equal(data.values, X[:, 1:]) and "29 genes" in data.notes[0]
    with pytest.raises(rtlda.RtldaError, match="share the ids of 0"):
        rtlda.read(put("a", text(first)), put("b", text(second).replace("\ng", "\nh")))


def test_gene_annotations_from_a_platform_table(put):
    rows = [
        ["ID", "GB_ACC", "Gene Title", "Gene Symbol"],
        ["g2", "U1", 'B" subunit', "PP2"],
        ["g1", "U2", "actin", "ACTB"],
    ]
    data = rtlda.read(put("m", text(ROWS)), genes=put("gpl", "#ID = probe\n#GB_ACC = GenBank\n" + text(rows)))
    assert data.describe_genes([0, 2]) == {"symbol": ["ACTB", ""], "description": ["actin", ""]}


def test_other_sheets_are_announced(put):
    path = put("x", made.workbook(first=ROWS, second=ROWS[:4]))
    assert "sheet= picks another: second" in rtlda.read(path).notes[0]
    assert len(rtlda.read(path, sheet="Second").genes) == 3


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "is empty"),
        (bytes(range(256)), "binary"),
        (gzip.compress(FORMATS["tsv"])[:-30], "cut-off or damaged gzip"),
        (FORMATS["tsv"][:-20], "cut off"),
        (FORMATS["gct2"].rsplit(b"g30", 1)[0], "declares 30 genes but has 29"),
        (FORMATS["series"].rsplit(b"!", 1)[0], "cut off"),
        (FORMATS["soft"].rsplit(b"!", 1)[0], "cut off"),
        (FORMATS["series"].split(b'"g1"')[0] + b"!series_matrix_table_end\n", "supplementary"),
        (FORMATS["gct2"].replace(b"30\t9", b"99999999999\t9"), "limit"),
        (text(ROWS[1:]), "header"),
        (text(ROWS[:1]), "no rows"),
        (
            text([[*row[:3], "text" if i else "GSM0", *row[3:]] for i, row in enumerate(ROWS)]),
            "column 4 .* text",
        ),
    ],
    ids=range(12),
)
def test_refusals(put, content, message):
    with pytest.raises(rtlda.RtldaError, match=message):
        rtlda.read(put("m", content))


@pytest.mark.parametrize("name", [*FORMATS, "sheet", "cls"])
@given(
    st.floats(0, 1),
    st.integers(0, 12),
    st.binary(max_size=3) | st.sampled_from([b"\n", b"\t", b'"', b",", None]),
)
def test_damage_gives_a_table_or_a_message(put, name, where, removed, inserted):
    labels = {"sheet": text(SHEET).encode(), "cls": b"9 2 1\n# ALL AML\n0 0 0 0 0 1 1 1 1\n"}
    content = (FORMATS | labels)[name]
    at = int(where**2 * len(content))  # most structure is near the top
    path = put("damaged", content[:at] + (b"" if inserted is None else inserted + content[at + removed :]))
    try:
        data = rtlda.read(put("m", text(ROWS)), labels=path) if name in labels else rtlda.read(path)
    except rtlda.RtldaError as error:
        assert len(str(error)) > 20
    else:
        assert data.values.shape == (len(data.samples), len(data.genes))
        assert {len(cells) for cells in data.sample_info.values()} <= {len(data.samples)}


def test_every_public_file(shared):
    folder = shared / "data/files"
    refusals = {"CCLE": "#numeric", "colu": "cls_order=", "GSE9": "supplementary"}
    for row in (
        pd.read_csv(folder / "MANIFEST.tsv", sep="\t", quoting=csv.QUOTE_NONE)
        .fillna({"sheet": "", "genes": 0, "missing_cells": 0, "sum_nonmissing": 0})
        .itertuples()
    ):
        if row.file[:4] in refusals:
            with pytest.raises(rtlda.RtldaError, match=refusals[row.file[:4]]):
                rtlda.read(folder / row.file)
            continue
        data = rtlda.read(folder / row.file, sheet=row.sheet or None, lenient=True)
        assert (*data.values.shape, np.isnan(data.values).sum()) == (
            row.samples,
            row.genes,
            row.missing_cells,
        ), row.file
        assert np.nansum(data.values) == approx(row.sum_nonmissing, abs=1e-4), row.file
        assert data.classes or row.genes, row.file
        for name, size in data.class_sizes.items():
            assert f"{name}={size}" in row.class_counts, row.file
