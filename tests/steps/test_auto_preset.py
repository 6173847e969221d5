"""The preset that fits each kind of values."""

import json

import numpy as np
import pytest

import rtlda_cli as rtlda
from rtlda_cli.steps.presets import auto_preset

RNG = np.random.default_rng(0)
LOG2 = RNG.normal(7.5, 1.8, 4000) + RNG.normal(0, 0.7, (20, 4000))
COUNTS = RNG.poisson(np.exp(RNG.normal(3.5, 2.6, 4000) + RNG.normal(0, 0.5, (20, 4000))) * RNG.uniform(1, 4, (20, 1)))
CPM = 1e6 * COUNTS / COUNTS.sum(axis=1, keepdims=True)
EXPRESSED = COUNTS.min(axis=0) > 10
KINDS = {
    "intensities": (2**LOG2, "dudoit"),
    "whole intensities": (np.round(2**LOG2), "dudoit"),
    "intensities less their background": (2**LOG2 - 120, "dudoit"),
    "dim intensities": (2**LOG2 / 9 - 8, "genepattern"),
    "counts": (COUNTS, "counts"),
    "shallow counts": (RNG.binomial(COUNTS, 0.001), "counts"),
    "filtered counts": (COUNTS[:, EXPRESSED], "counts"),
    "fractional counts": (COUNTS * RNG.uniform(0.9, 1.1, COUNTS.shape), "counts"),
    "CPM": (CPM, "counts"),
    "filtered CPM": (CPM[:, EXPRESSED], "counts"),
    "FPKM": (CPM / RNG.uniform(1, 8, 4000), "counts"),
    "filtered FPKM": ((CPM / RNG.uniform(1, 8, 4000))[:, EXPRESSED], "counts"),
    "log2": (LOG2, "logged"),
    "log10": (LOG2 * np.log10(2), "logged"),
    "log2, shifted": (LOG2 + 1e6, "logged"),
    "logged counts": (np.log2(1 + COUNTS), "logged"),
    "logged CPM": (np.log2(1 + CPM), "logged"),
    "logged, filtered FPKM": (np.log2(1 + CPM / 20)[:, EXPRESSED], "logged"),
    "log ratios": (LOG2 - LOG2.mean(axis=0), "logged"),
    "ratios": (2 ** (LOG2 - LOG2.mean(axis=0)), "none"),
}


@pytest.mark.parametrize("kind", KINDS)
def test_auto_picks_the_preset_and_says_so(kind):
    values, preset = KINDS[kind]
    data = rtlda.preprocess(values)
    assert data.notes == [f"Picked preset='{preset}' from the values."]
    assert len(data.genes) > 0.05 * values.shape[1]
    if kind == "ratios":
        assert np.allclose(data.values, np.log2(values))


@pytest.mark.parametrize(
    ("kind", "preset", "cure"),
    [
        *[(kind, "dudoit", "counts") for kind in ("CPM", "filtered counts", "fractional counts", "filtered FPKM")],
        ("logged CPM", "counts", "logged"),
        ("log2", "counts", "logged"),
        ("counts", "logged", "counts"),
        ("intensities", "logged", "auto"),
    ],
)
def test_a_named_preset_refuses_what_it_would_ruin(kind, preset, cure):
    with pytest.raises(rtlda.RtldaError, match=f"Use preset='{cure}'"):
        rtlda.preprocess(KINDS[kind][0], preset=preset)


def test_auto_refuses_when_it_cannot_tell():
    with pytest.raises(rtlda.RtldaError, match="not plainly .* Name a preset="):
        rtlda.preprocess(2**LOG2 / 60 - 3)


def test_inspect_shows_the_choice(sh):
    assert json.loads(sh("rtlda inspect --dataset colon --format json").stdout)["preset"] == "dudoit"


@pytest.mark.parametrize(
    ("name", "preset"),
    [
        ("files/GDS507.soft.gz", "dudoit"),
        ("files/CNS.arff", "dudoit"),
        ("files/SRBCT.arff", "none"),
        ("files/GSE42872_series_matrix.txt.gz", "logged"),
        ("accuracy/pomeroy.tsv.gz", "logged"),
        ("cohorts/prostate_tumour/Singh.tsv.gz", "logged"),
        ("platforms/GSE107992.tsv.gz", "counts"),
        ("exports/tb_counts.txt.gz", "counts"),
    ],
)
def test_public_files(shared, name, preset):
    assert auto_preset(rtlda.read(shared / "data" / name).values) == preset
