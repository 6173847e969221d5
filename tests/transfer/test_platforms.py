"""The same genes under other ids."""

import io
import json

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from laboratories import GENES, cohort
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.core.errors import RtldaError
from rtlda_cli.data.gene_ids import spelled_alike
from rtlda_cli.io import table

SYMBOLS = [f"{'ABCDEFG'[j % 7]}KR{j}" for j in range(GENES)]
PROBES = [f"{j}_at" for j in range(GENES)]
ILLUMINA = [f"ILMN_{j}" for j in range(GENES)]
ENSEMBL = [f"ENSG{j:011}" for j in range(GENES)]
TRAIN, LABELS = cohort((15, 15))
NEW = cohort((10, 10), seed=1)[0]


def named(frame, ids):
    return frame.set_axis(ids, axis=1)


def scores(model, data, **settings):
    return rtlda.predict(model, data, **settings).columns["score"]


def fitted(data, labels=LABELS):
    return rtlda.fit(rtlda.preprocess(data, labels), k=50)


@pytest.fixture
def values(put):
    return lambda name, frame: put(name, frame.T.rename_axis("gene").to_csv(sep="\t"))


@pytest.fixture
def symbols(put):
    def write(name, ids, cells=SYMBOLS):
        return put(name, pd.DataFrame({"ID": ids, "Gene Symbol": cells}).to_csv(sep="\t", index=False))

    return write


def with_second_probes(frame, ids, offset):
    """Each gene gets a second probe, of noise, whose mean is `offset` above the first's."""
    noise = np.random.default_rng(0).normal(frame.mean() + offset, 0.5, frame.shape)
    second = pd.DataFrame(noise, frame.index, [f"9999{one}" for one in ids])
    return pd.concat([second, named(frame, ids)], axis=1)


def test_collapse_keeps_the_highest_mean_of_each_single_symbol(put):
    rows = ["a_at\tTP53\t1\t9", "b_at\tTP53\t6\t6", "c_at\tMYC /// MYCN\t9\t9", "d_at\t---\t9\t9", "e_at\tEGFR\t1\t2"]
    data = rtlda.read(put("x.tsv", "\n".join(["probe\tGene Symbol\ts1\ts2", *rows])), collapse="symbol")
    assert data.genes == ["TP53", "EGFR"]
    assert data.values.tolist() == [[6, 1], [6, 2]]


@pytest.mark.parametrize(
    "cells", [None, ENSEMBL, [f"kinase number {j}" for j in range(GENES)], ["protein_coding"] * GENES]
)
@pytest.mark.parametrize("ids", [PROBES, [f"probe{j}" for j in range(GENES)]])
def test_collapse_guesses_no_column(put, cells, ids):
    frame = named(TRAIN, ids).T.rename_axis("ID_REF")
    if cells:
        frame.insert(0, "gene name", cells)
    with pytest.raises(RtldaError, match="holds gene symbols"):
        rtlda.read(put("x.tsv", frame.to_csv(sep="\t")), collapse="symbol")


@pytest.mark.parametrize("adjust", ["none", "cohort"])
def test_a_model_repeats_its_probes_and_chooses_among_others(values, symbols, tmp_path, adjust):
    train, new = with_second_probes(TRAIN, PROBES, -2), with_second_probes(NEW, PROBES, 2)
    chip = symbols("chip.tsv", train.columns, SYMBOLS * 2)
    data = rtlda.read(values("train.tsv", train), genes=chip, collapse="symbol")
    with open(tmp_path / "table.tsv", "wb") as stream:
        table.write(data, stream)
    rtlda.save_model(fitted(rtlda.read(tmp_path / "table.tsv")), tmp_path / "model.json")
    model = rtlda.load_model(tmp_path / "model.json")
    right = approx(scores(fitted(named(TRAIN, SYMBOLS)), named(NEW, SYMBOLS), adjust=adjust))

    assert set(model.genes) <= set(SYMBOLS)
    assert scores(model, new, adjust=adjust) == right
    same_flags = rtlda.read(values("new.tsv", new), genes=chip, collapse="symbol", expect_genes=model.raw_genes)
    assert scores(model, same_flags, adjust=adjust) == right
    other = with_second_probes(NEW, ILLUMINA, -20 if adjust == "none" else -2)
    assert scores(model, other, genes=symbols("other.tsv", other.columns, SYMBOLS * 2), adjust=adjust) == right
    assert scores(model, named(NEW, SYMBOLS), adjust=adjust) == right
    assert scores(model, rtlda.preprocess(data), adjust=adjust) == approx(scores(model, train, adjust=adjust))


def test_a_collapsed_model_tells_which_way_round_a_table_of_symbols_is(values, symbols, put):
    model = fitted(rtlda.read(values("a.tsv", named(TRAIN, PROBES)), genes=symbols("c.tsv", PROBES), collapse="symbol"))
    in_rows = put("new.tsv", named(NEW, SYMBOLS).iloc[:, :300].to_csv(sep="\t"))
    assert rtlda.read(in_rows, expect_genes=model.expected_genes).genes == SYMBOLS[:300]


def test_another_probe_does_not_stand_in_on_the_same_platform(values, symbols):
    train = with_second_probes(TRAIN, PROBES, -2)
    chip = symbols("chip.tsv", train.columns, SYMBOLS * 2)
    model = fitted(rtlda.read(values("train.tsv", train), genes=chip, collapse="symbol"))
    with pytest.raises(RtldaError, match="lack 1 of"):
        rtlda.predict(model, with_second_probes(NEW, PROBES, -2).drop(columns=PROBES[5]), genes=chip)


@pytest.mark.parametrize("adjust", ["none", "cohort"])
@pytest.mark.parametrize("symbols_at_fit", [False, True])
def test_a_model_of_probes_takes_symbols_and_other_probes(values, symbols, tmp_path, adjust, symbols_at_fit):
    chip, other = symbols("chip.tsv", PROBES), symbols("other.tsv", ILLUMINA)
    data = rtlda.read(values("train.tsv", named(TRAIN, PROBES)), genes=chip if symbols_at_fit else None)
    rtlda.save_model(fitted(data), tmp_path / "model.json")
    model, tables = rtlda.load_model(tmp_path / "model.json"), [] if symbols_at_fit else [chip]
    right = approx(scores(model, named(NEW, PROBES), adjust=adjust))
    assert scores(model, named(NEW, SYMBOLS), genes=tables, adjust=adjust) == right
    new = rtlda.read(values("new.tsv", named(NEW, ILLUMINA)), genes=[other, *tables], expect_genes=model.raw_genes)
    prediction = rtlda.predict(model, new, adjust=adjust)
    assert prediction.columns["score"] == right
    assert any("by symbol" in note for note in prediction.notes)


@pytest.mark.parametrize(
    "one, other",
    [
        (ENSEMBL, [f"{gene}.7" for gene in ENSEMBL]),
        ([f"{gene}.3" for gene in ENSEMBL], [f"{gene}.12" for gene in ENSEMBL]),
        (SYMBOLS, [f"{gene}|{3 * j}" for j, gene in enumerate(SYMBOLS)]),
        (SYMBOLS, [gene.title() for gene in SYMBOLS]),
    ],
)
def test_spellings_are_forgiven_on_either_side(one, other):
    for trained, new in [(one, other), (other, one)]:
        model = fitted(named(TRAIN, trained))
        assert scores(model, named(NEW, new).iloc[:, ::-1]) == approx(scores(model, named(NEW, trained)))


@given(*[st.lists(st.text("aA|1", min_size=1, max_size=3), unique=True, max_size=8)] * 2)
def test_a_spelling_never_takes_a_row_twice_or_displaces_an_exact_id(wanted, genes):
    found = spelled_alike(wanted, genes)
    assert len(set(found[found >= 0])) == (found >= 0).sum()
    assert all(genes[j] == gene for gene, j in zip(wanted, found) if gene in genes)


def test_ambiguous_letter_case_matches_nothing():
    assert spelled_alike(["Abc", "Myc"], ["ABC", "abc", "MYC"]).tolist() == [-1, 2]


def test_platforms_that_both_number_their_probes_match_by_symbol(values, symbols):
    ids = [str(j + 1) for j in range(GENES)]
    model = fitted(rtlda.read(values("train.tsv", named(TRAIN, ids)), genes=symbols("a.tsv", ids)))
    turned = named(NEW.iloc[:, ::-1], ids)
    assert scores(model, turned, genes=symbols("b.tsv", ids, SYMBOLS[::-1])) == approx(scores(model, named(NEW, ids)))


def test_counts_per_million_are_of_the_whole_library(symbols):
    rng = np.random.default_rng(0)
    counts = pd.DataFrame(rng.poisson(rng.lognormal(2, 3, 2 * GENES), (20, 2 * GENES)))
    counts = named(counts, ENSEMBL + [f"ENSG9{j:010}" for j in range(GENES)])
    logs = np.log2(1 + 1e6 * counts.div(counts.sum(axis=1), axis=0))
    model, genes = rtlda.fit(named(TRAIN, SYMBOLS), LABELS, k=50), symbols("ensembl.tsv", ENSEMBL)
    done = rtlda.preprocess(counts, preset="none")
    assert scores(model, done, genes=genes, adjust="cohort") == approx(
        scores(model, rtlda.preprocess(2**logs, preset="none", log=2), genes=genes, adjust="cohort")
    )


def test_shared_with_a_table_of_other_ids(values, symbols):
    train, other = values("a.tsv", named(TRAIN, PROBES)), values("b.tsv", named(NEW, ILLUMINA).iloc[:, 100:400])
    tables = [symbols("chip.tsv", PROBES), symbols("other.tsv", ILLUMINA)]
    assert rtlda.read(train, genes=tables, shared_with=other).genes == PROBES[100:400]
    data = rtlda.read(train, genes=tables, collapse="symbol", shared_with=other)
    assert data.genes == SYMBOLS[100:400]
    assert len(scores(fitted(data), named(NEW, SYMBOLS).iloc[:, 100:400])) == len(NEW)
    with pytest.raises(RtldaError, match="no gene is in both"):
        rtlda.read(train, genes=tables[0], shared_with=other)


def test_files_of_two_platforms_are_collapsed_and_then_joined(values, symbols):
    new = with_second_probes(NEW, ILLUMINA, -2).rename(index="new {}".format)
    files = values("a.tsv", named(TRAIN, PROBES)), values("b.tsv", new)
    tables = [symbols("other.tsv", new.columns, SYMBOLS * 2), symbols("chip.tsv", PROBES)]
    data = rtlda.read(*files, genes=tables, collapse="symbol")
    assert data.genes == SYMBOLS
    assert data.values == approx(np.vstack([TRAIN, NEW]))
    with pytest.raises(RtldaError, match="share the ids of 0"):
        rtlda.read(*files)


def test_a_model_says_whether_its_ids_were_positions(tmp_path):
    def saved(data):
        rtlda.save_model(rtlda.fit(data, LABELS, k=20), tmp_path / "model.json")
        return json.loads((tmp_path / "model.json").read_text())["numbering"]

    assert saved(named(TRAIN, SYMBOLS)) is None
    assert saved(TRAIN.to_numpy()) == {"first": 1, "width": GENES}
    with pytest.raises(RtldaError, match="equally wide"):
        rtlda.predict(rtlda.load_model(tmp_path / "model.json"), NEW.to_numpy()[:, 1:], adjust="cohort")


def balanced_error(text):
    calls = pd.read_csv(io.StringIO(text), sep="\t")
    return (calls["predicted"] != calls["class"]).groupby(calls["class"]).mean().mean()


def test_golub_to_armstrong(shared, sh):
    done = sh(
        f"""G='{shared}/data/golub'; P='{shared}/data/platforms'
        rtlda preprocess "$G"/data_set_*.csv --labels "$G/actual.csv" --genes "$P/hu6800.tsv.gz" --collapse symbol |
            rtlda fit --rule blend -o model.json
        rtlda predict model.json "$P/armstrong.gct.gz" --labels "$P/armstrong.cls" --genes "$P/hgu95av2.chip.gz" \\
            --adjust cohort"""
    )
    assert balanced_error(done.stdout) <= 0.10


def test_sequencing_to_bead_arrays(shared, sh):
    done = sh(
        f"""P='{shared}/data/platforms'
        rtlda preprocess "$P/GSE107992.tsv.gz" --labels "$P/GSE107992.sheet.tsv.gz" --label-column TBStatus \\
            --genes "$P/ensembl.tsv.gz" --collapse symbol | rtlda fit --rule blend -o model.json
        rtlda predict model.json "$P/GSE69581.tsv.gz" --labels "$P/GSE69581.sheet.tsv.gz" --label-column TBStatus \\
            --class PTB --class LTBI --genes "$P/GPL10558.tsv.gz" --adjust cohort"""
    )
    assert balanced_error(done.stdout) <= 0.32


@pytest.mark.parametrize("task", ["breast_er", "prostate_tumour"])
def test_cohorts_join_on_the_genes_that_all_have(shared, task):
    folder = shared / "data" / "cohorts" / task
    files = sorted(folder.glob("*.tsv.gz"))
    data = rtlda.read(*files, labels=sorted(folder.glob("*.labels.tsv")))
    assert set(data.sample_info["file"]) == {file.name for file in files}
    assert set(data.genes) == set.intersection(*(set(rtlda.read(file).genes) for file in files))
