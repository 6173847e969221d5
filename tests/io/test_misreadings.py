"""Ordinary files whose headings mislead, so that the values must decide."""

import made
import numpy as np
import pandas as pd
import pytest
from made import text

import rtlda_cli as rtlda
from rtlda_cli.core.errors import RtldaError

N, P = 12, 60
SAMPLES = [f"S{i}" for i in range(N)]
GENES = [f"{'ABCDEFG'[j % 7]}KR{j}" for j in range(P)]
LABELS = ["ill", "well"] * (N // 2)
KINDS = ["coding", "coding", "other"] * (P // 3)
ENTREZ = [str(7000 + j * 37 % 101) for j in range(P)]
NOISE = np.random.default_rng(0).normal(size=(N, P)).round(2)
LOGS = (NOISE / 2 + np.random.default_rng(1).normal(9, 2, P)).round(2)
COUNTS = np.round(2**LOGS)


def table(before, after=(), values=LOGS):
    """CSV text with genes in rows, and these named columns around the samples."""
    samples = dict(zip(SAMPLES, values.astype(int) if values is COUNTS else values))
    return pd.DataFrame(before | samples | dict(after)).to_csv(index=False)


def assert_whole(data, values=LOGS, genes=GENES):
    assert (data.samples, data.genes, data.classes) == (SAMPLES, genes, [])
    assert np.array_equal(data.values, values)


@pytest.mark.parametrize("values", [LOGS, COUNTS, NOISE], ids=["logs", "counts", "noise"])
@pytest.mark.parametrize(
    "before",
    [
        {"Category": KINDS, "Name": GENES},
        {"": KINDS, "whatever": GENES},
        {"Class": KINDS, "Gene": GENES},
        {"Panel": ["one"] * P, "Kind": KINDS, "Name": GENES},
        {"": range(P), "Kind": KINDS, "Name": GENES},
        {"Family": [f"f{j % 40}" for j in range(P)], "Name": GENES},
        {"Feature": KINDS, "Symbol": GENES},
        {"Kind": KINDS, "Description": GENES},
        {"Cluster": [1, 1, 2] * (P // 3), "Name": GENES},
    ],
    ids=" ".join,
)
def test_categories_before_the_ids(put, before, values):
    assert_whole(rtlda.read(put("t", table(before, values=values))), values)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ({"Class": KINDS, "Name": GENES}, {}),
        ({"Group": KINDS, "Name": GENES}, {}),
        ({"Name": GENES, "Category": KINDS}, {}),
        ({"Category": KINDS}, {"Name": GENES}),
    ],
)
def test_categories_of_rows_that_lie_at_their_own_levels_are_no_classes(put, before, after):
    assert_whole(rtlda.read(put("t", table(before, after))))


def test_categories_before_numeric_ids(put):
    assert_whole(rtlda.read(put("t", table({"Category": KINDS, "Locus": ENTREZ}))), genes=ENTREZ)


@pytest.mark.parametrize("shift", [0, 9])
@pytest.mark.parametrize("order", [1, -1])
def test_a_class_under_any_name_beside_the_ids_of_samples(put, order, shift):
    values = NOISE + shift * (np.arange(N) % 2)[:, None]
    rows = zip(*[["Name", *SAMPLES], ["Tissue", *LABELS]][::order], *([g, *v] for g, v in zip(GENES, values.T)))
    data = rtlda.read(put("t", text(rows)))
    assert (data.samples, data.genes, data.labels) == (SAMPLES, GENES, LABELS)


def test_most_of_a_table_is_not_averaged_away_but_replicate_spots_are(put):
    with pytest.raises(RtldaError, match=r"60 genes have only 2 different ids \(coding, other\)"):
        rtlda.read(put("t", table({"Category": KINDS})))
    data = rtlda.read(put("t", table({"gene": GENES[:20] * 3})))
    assert data.values == pytest.approx(LOGS.reshape(N, 3, 20).mean(axis=1))


@pytest.mark.parametrize("heading", ["Target", "Label"])
@pytest.mark.parametrize("genes", [4, P])
def test_gene_names_under_the_heading_of_a_class(put, heading, genes):
    values, ids = NOISE[:, :genes], GENES[:genes]
    assert_whole(rtlda.read(put("t", table({heading: ids}, values=values))), values, ids)
    assays = [f"Hs{j}_m1" for j in range(genes)]
    assert_whole(rtlda.read(put("t", table({"Assay": assays, heading: ids}, values=values))), values, assays)


def test_one_samples_file_may_head_its_genes_target(put):
    paths = [
        put(f"{s}.txt", text([["Target", "count", "TPM"], *zip(GENES, x, x / 7)])) for s, x in zip(SAMPLES, COUNTS)
    ]
    assert_whole(rtlda.read(*paths), COUNTS)


@pytest.mark.parametrize("values", [LOGS, COUNTS], ids=["logs", "counts"])
@pytest.mark.parametrize("cell", ["7039|3", "7039 /// 3", "7039;3", "7039, 3"])
@pytest.mark.parametrize("heading", ["LocalId", "LocusLink"])
@pytest.mark.parametrize("row", [2, 50])
def test_several_numeric_ids_in_a_cell(put, heading, cell, row, values):
    ids = [*ENTREZ[:row], cell, *ENTREZ[row + 1 :]]
    assert_whole(rtlda.read(put("t", table({"gene": GENES, heading: ids}, values=values))), values)
    assert_whole(rtlda.read(put("t", table({"gene": GENES}, {heading: ids}, values))), values)
    assert_whole(rtlda.read(put("t", table({heading: ids}, values=values))), values, ids)


def test_several_numeric_ids_in_a_cell_of_parquet(put):
    frame = pd.DataFrame({"gene": GENES, "LocusLink": ["7039|3", *ENTREZ[1:]]} | dict(zip(SAMPLES, LOGS)))
    assert_whole(rtlda.read(put("t", frame.to_parquet())))


def test_several_ids_far_down_a_table(put):
    def read(heading, values):
        rows = [[f"g{j}", 7000 + j * 37 % 1009, *values[:, j % P]] for j in range(900)]
        rows[-1][1] = "7039|3"
        return rtlda.read(put("t", text([["gene", heading, *SAMPLES], *rows])))

    assert read("LocalId", COUNTS.astype(int)).samples == read("LocusLink", LOGS).samples == SAMPLES
    with pytest.raises(RtldaError, match="line 901.*is several numbers.*ids"):
        read("LocusLink", COUNTS.astype(int))


def test_a_slip_in_a_samples_counts_does_not_make_them_ids(put):
    content = table({"gene": GENES}, values=COUNTS).replace("AKR49,", "AKR49,1|")
    with pytest.raises(RtldaError, match=r"column 2 \(S0\)"):
        rtlda.read(put("t", content))


RSEM = ["TPM", "FPKM", "posterior_standard_deviation_of_count", "IsoPct_from_pme_TPM"] + [
    f"{unit}_{part}"
    for unit in ("TPM", "FPKM")
    for part in ("ci_lower_bound", "ci_upper_bound", "coefficient_of_quartile_variation")
]


@pytest.mark.parametrize(("measure", "others"), [("expected_count", RSEM), ("TPM", ["TPM_lower", "upper95_TPM"])])
def test_intervals_beside_a_samples_values(put, measure, others):
    def columns(x, prefix=""):
        return {prefix + name: x / (1 + i) for i, name in enumerate([measure, *others])}

    files = [pd.DataFrame(columns(x), pd.Index(GENES, name="gene_id")).to_csv(sep="\t") for x in COUNTS]
    assert_whole(rtlda.read(*(put(f"{s}.genes.results", file) for s, file in zip(SAMPLES, files))), COUNTS)


def test_intervals_beside_each_of_several_samples(put):
    columns = {f"{s}_TPM{end}": x + len(end) for s, x in zip(SAMPLES, COUNTS) for end in ("", "_lower", "_upper")}
    assert_whole(rtlda.read(put("t", pd.DataFrame({"gene": GENES} | columns).to_csv(index=False))), COUNTS)


@pytest.mark.parametrize("first", ["sep={}", '"sep={}"', "\ufeffSEP={}", "sep={0}{0}"])
@pytest.mark.parametrize("separator", ",;\t|")
@pytest.mark.parametrize("with_ids", [True, False])
def test_excels_line_that_names_the_separator(put, first, separator, with_ids):
    first = first.format(separator).replace("||", "|") + "\r\n"
    sheet = [["name", "kind"], *zip(SAMPLES, LABELS)] if with_ids else [["kind"], *zip(LABELS)]
    matrix = put("t", first + table({"gene": GENES}).replace(",", separator))
    data = rtlda.read(matrix, labels=put("s", first + text(sheet, separator)), label_column="kind")
    assert data.labels == LABELS and np.array_equal(data.values, LOGS)


@pytest.mark.parametrize("place", [0, 30, P])
@pytest.mark.parametrize("codes", [[0, 1, np.nan, 1], [1, 2, 3]])
@pytest.mark.parametrize("in_rows", [False, True])
def test_codes_among_fractions_are_no_gene(put, place, codes, in_rows):
    frame = pd.DataFrame(NOISE, pd.Index(SAMPLES, name="sample"), GENES)
    frame.insert(place, "ER1", np.resize(codes, N))
    data = rtlda.read(put("t", (frame if in_rows else frame.T).to_csv()))
    assert data.genes == GENES and data.sample_info["ER1"][:2] == [str(code) for code in codes[:2]]


def test_several_rows_of_codes(put):
    rows = [[name, *np.roll(np.arange(N) % 3 // 2, i)] for i, name in enumerate(["T1", "N1", "M1", "ER1", "PR1"])]
    assert rtlda.read(put("t", text([["", *SAMPLES], *rows, *zip(GENES, *NOISE)]))).genes == GENES


def test_tumour_size_above_the_pam50_genes(shared):
    data = rtlda.read(shared / "data/assays/pam50_200subjects.txt")
    assert data.values.shape == (200, 50) and (data.genes[0], data.values[0, 0]) == ("ACTR3B", -0.835)


def test_nanostring_names_come_after_the_class_of_probe(shared):
    data = rtlda.read(shared / "data/assays/GSE117751_expression_matrix.csv")
    assert (len(data.samples), data.genes[0], data.values[0, 0]) == (42, "ABCB1", 96)


@pytest.mark.parametrize("genes", [8, P])
@pytest.mark.parametrize("form", ["TC0{}0000{:04}.hg.1", "PSR{}{:07}", "AX-{}{:07}"])
def test_a_platform_without_symbols_gives_none(put, form, genes):
    probes = [form.format(j % 9, j) for j in range(genes)]
    rows = [[probe, probe, f"chr{j % 9}", "main", f"x{probe}"] for j, probe in enumerate(probes)]
    platform = put("gpl", text([["ID", "probeset_id", "seqname", "category", "SPOT_ID"], *rows]))
    matrix = put("t", table({"ID_REF": probes}, values=LOGS[:, :genes]))
    assert "symbol" not in rtlda.read(matrix, genes=platform).gene_info
    with pytest.raises(RtldaError, match="holds gene symbols"):
        rtlda.read(matrix, genes=platform, collapse="symbol")


@pytest.mark.parametrize("heading", ["feature_name", "hgnc", "name"])
def test_symbols_under_any_heading(put, tmp_path, heading):
    anndata = pytest.importorskip("anndata")
    anndata.settings.allow_write_nullable_strings = True
    ids = [f"ENSG{j:011}" for j in range(P)]
    var = pd.DataFrame({"feature_biotype": "gene", "feature_length": range(P), heading: GENES}, ids)
    anndata.AnnData(LOGS, pd.DataFrame(index=SAMPLES), var).write_h5ad(tmp_path / "a.h5ad")
    model = made.fit(pd.DataFrame(LOGS, SAMPLES, GENES), LABELS, k=5)
    for path in (tmp_path / "a.h5ad", put("t", table({"gene_id": ids, heading: GENES}))):
        assert_whole(rtlda.read(path, collapse="symbol"))
        want = made.probabilities(model, pd.DataFrame(LOGS, SAMPLES, GENES))
        assert made.probabilities(model, rtlda.read(path)) == pytest.approx(want)
