"""Rows at the top and the bottom of a table that are neither genes nor samples, and sheets as people keep them."""

import shlex

import numpy as np
import pandas as pd
import pytest

import rtlda_cli as rtlda
from rtlda_cli.core import spelling

N, P = 12, 30
LABELS = ["ill", "well"] * (N // 2)
SAMPLES, GENES = [f"s{i}" for i in range(N)], [f"G{j}" for j in range(P)]
VALUES = np.random.default_rng(0).normal(8, 1.5, (N, P)).round(3)


def by_samples():
    frame = pd.DataFrame(VALUES, pd.Index(SAMPLES, name="sample"), GENES)
    frame.insert(0, "class", LABELS)
    return frame


def by_genes():
    return pd.DataFrame(VALUES.T, pd.Index(GENES, name="gene"), SAMPLES)


def under_header(frame, cells):
    header, rest = frame.to_csv().split("\n", 1)
    return f"{header}\n{','.join(cells)}\n{rest}"


def assert_whole(data):
    assert (data.samples, data.genes) == (SAMPLES, GENES)
    assert np.array_equal(data.values, VALUES)


@pytest.mark.parametrize("corner", ["", "-", "Units"])
@pytest.mark.parametrize("units", [["log2"], ["TPM"], ["-"], ["ng/mL", "(kg)", "%"], ["[a.u.]", ""]])
def test_a_row_of_units_is_set_aside_either_way_round(put, corner, units):
    data = rtlda.read(put("rows.csv", under_header(by_samples(), [corner, "", *(units * P)[:P]])))
    assert_whole(data)
    assert data.labels == LABELS
    data = rtlda.read(put("columns.csv", under_header(by_genes(), [corner, *(units * N)[:N]])))
    assert_whole(data)
    assert not data.sample_info
    assert [one.name for one in data.set_aside] == ["row 2"]


@pytest.mark.parametrize("classes", [["M", "F"], ["MM", "NL"], ["m", "d"], ["(+)", "(-)"], ["24 h", "48 h"]])
def test_short_class_names_are_not_units(put, classes):
    assert rtlda.read(put("t.csv", under_header(by_genes(), ["", *classes * (N // 2)]))).labels == classes * (N // 2)


def test_a_row_of_symbols_does_not_turn_a_table_with_a_class_column(put):
    symbols = [f"SYM{letter}" for letter in "abcdefghijklmnopqrstuvwxyzABCD"]
    data = rtlda.read(put("t.csv", under_header(by_samples(), ["symbol", "", *symbols])))
    assert_whole(data)
    assert (data.labels, data.gene_info["symbol"]) == (LABELS, symbols)


def test_the_line_on_which_pandas_names_the_index_is_no_gene(put):
    frame = by_genes()
    frame.columns = pd.MultiIndex.from_arrays([LABELS, SAMPLES], names=["class", "sample"])
    data = rtlda.read(put("t.csv", frame.to_csv()))
    assert_whole(data)
    assert data.labels == LABELS


@pytest.mark.parametrize("on_top", [False, True])
@pytest.mark.parametrize("layout", [by_genes, by_samples])
@pytest.mark.parametrize(
    "rows", [{"colSums": "sum"}, {"Mean": "mean", "SD": "std"}, {"Min": "min", "Median": "median", "Max": "max"}]
)
def test_rows_that_summarize_the_others_are_set_aside(put, layout, rows, on_top):
    frame = layout()
    summaries = frame.select_dtypes("number").agg(list(rows.values())).round(2).set_axis(list(rows))
    both = pd.concat([summaries, frame] if on_top else [frame, summaries])[frame.columns]
    data = rtlda.read(put("t.csv", both.rename_axis(frame.index.name).to_csv()))
    assert_whole(data)
    assert [one.name for one in data.set_aside] == list(rows)


def test_a_sum_under_any_name_and_a_footnote_are_set_aside_but_the_gene_max_is_not(put):
    frame = by_genes().rename({GENES[-1]: "MAX"})
    for name in ("Gesamt", "Sum of counts"):
        text = pd.concat([frame, frame.sum().to_frame(name).T]).to_csv() + "Values are log2 intensities" + "," * N
        data = rtlda.read(put("t.csv", text))
        assert data.genes == [*GENES[:-1], "MAX"]
        assert np.array_equal(data.values, VALUES)


def test_a_full_stop_does_not_make_another_class(put):
    frame = by_samples()
    frame.loc["s0", "class"] = "ill."
    assert rtlda.read(put("t.csv", frame.to_csv())).labels == LABELS


def test_a_sheet_of_ages_alone_gives_no_classes(put):
    sheet = pd.DataFrame({"sample": SAMPLES, "years": [40, *range(40, 40 + N - 1)]})
    data = rtlda.read(put("t.csv", by_genes().to_csv()), labels=put("sheet.csv", sheet.to_csv(index=False)))
    assert data.classes == []
    assert data.sample_info["years"][:3] == ["40", "40", "41"]


@pytest.mark.parametrize("indexed", [False, True])
def test_a_sheet_may_be_parquet(put, indexed):
    sheet = by_samples()[["class"]].iloc[::-1]
    content = (sheet if indexed else sheet.reset_index()).to_parquet()
    assert rtlda.read(put("t.csv", by_genes().to_csv()), labels=put("sheet.parquet", content)).labels == LABELS


@pytest.mark.parametrize("name", ["s 1", "O'Brien $HOME", "C:\\arrays\\s1.CEL", "a\"b'c"])
def test_a_suggested_flag_can_be_pasted_into_a_shell(monkeypatch, name):
    monkeypatch.setattr(spelling, "on_command_line", True)
    suggested = spelling.flag("--drop-sample", name, quoted=True)
    assert shlex.split(suggested) == ["--drop-sample", name]
    assert suggested.startswith("--drop-sample '")  # within double quotes, a shell would expand $HOME


def test_a_last_gene_that_is_only_near_the_sum_of_the_others_stays(put):
    frame = by_genes().iloc[:, :1] - 8
    frame.iloc[-1] = frame.iloc[:-1].sum() + 0.002
    assert rtlda.read(put("t.csv", frame.to_csv())).genes == GENES
