"""What the full report holds: the flow of samples, figures that say something, and a methods paragraph."""

import re
import shutil

import made
import numpy as np
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.metrics.held_out import HeldOut
from rtlda_cli.report import figures
from rtlda_cli.report.evaluation_figures import drawings, heat_map
from rtlda_cli.report.methods import paragraph

pytest.importorskip("matplotlib")
X, Y = made.study((15, 15), 60, shift=2)
FRAME = made.frame(X).assign(age=np.arange(30) % 7, site=list("xyz") * 10)


def drawn(*data, **settings):
    return [draw.__name__ for draw in drawings(rtlda.evaluate(*data, cv=3, **settings))]


def test_only_figures_that_say_something_are_drawn():
    assert drawn(X, Y, k=10) == ["held_out_scores", "roc", "calibration_plot", "decision_curve", "heat_map"]
    assert drawn(X, Y, k=[5, 10], learning_curve=True)[:2] == ["error_by_k", "learning_curve"]
    assert "heat_map" not in drawn(X, Y, k=1) + drawn(*made.noise(0), k=10)
    assert "calibration_plot" not in drawn(*made.study((6, 6)))


def test_figures_use_symbols_and_keep_long_names_apart():
    symbols = {"symbol": [f"SYM{j}" for j in range(60)]}
    data = rtlda.Dataset(X, list(map(str, range(30))), [f"p{j}" for j in range(60)], gene_info=symbols)
    assert ">SYM" in figures.inline(rtlda.evaluate(data.with_labels(list(map(str, Y))), k=5, cv=3), heat_map).svg
    assert figures.labels([f"a_long_project_{i}_and_its_plate" for i in (101, 102)], 12) == ["…101…", "…102…"]


@pytest.mark.parametrize("repeats", [1, 4])
def test_calibration_bins_show_the_observed_share_and_repeats_do_not_narrow_them(repeats):
    from matplotlib.figure import Figure
    from scipy.stats import binomtest

    stated, codes = np.repeat([0.2, 0.9], 10), np.repeat([0, 1, 0, 1], [3, 7, 8, 2])
    held = HeldOut(np.zeros((repeats, 20, 2)), codes, np.arange(20), np.zeros((repeats, 20), dtype=int))
    axes = Figure().add_subplot()
    figures.calibration_bins(axes, held, np.tile(np.c_[stated, 1 - stated], (repeats, 1)), ["a", "b"], 0)
    assert np.vstack([line.get_xydata() for line in axes.lines[:2]]) == approx(np.array([[0.2, 0.3], [0.9, 0.8]]))
    assert axes.collections[0].get_segments()[0][:, 1] == approx(binomtest(3, 10).proportion_ci(), abs=1e-3)


def test_the_flow_of_samples_crosses_a_pipe(sh):
    line = "rtlda preprocess --dataset srbct --drop-class BL | rtlda select --k 9 --drop-sample 1 | rtlda evaluate"
    page = re.sub("<[^>]*>", " ", sh(f"{line} --cv 2 --format html").stdout)
    assert re.search(r"Read +83\s+Left out +11 +in class BL: .*Left out +1 +dropped by name: 1\s+Used +71", page, re.S)
    assert "We had excluded 12 other samples: 11 of class BL and 1 by our own decision." in page


@pytest.mark.parametrize(
    ("settings", "said"),
    [
        ({"k": [5, 10]}, "the top 5 and 10 of the 60 genes"),
        ({"k": "auto", "rule": "panel", "cv": 2}, "within one standard error"),
        (
            {"rule": "rda", "lam": 0.5, "cutoff": "balanced", "cv": 2},
            "lambda parameter to 0.5. The nu parameter was chosen",
        ),
        ({"rule": "blend,rtlda", "ridge": 2.0, "cv": 2}, "ridge parameter to 2"),
        ({"loo": True, "epmc": "hyodo", "k": 5}, "optimistic after gene selection"),
        ({"priors": [0.9, 0.1], "calibrate": False}, "0.9 for 0 and 0.1 for 1"),
        ({"priors": "sample", "cutoff": "equal-error", "cv": 2}, "equal error rates"),
        ({"folds": np.arange(30) % 2, "permutations": 3}, "3 random permutations"),
        ({"clinical": "age", "cv": 2}, "logistic regression on age"),
        ({"batch": "site"}, "each of the 3 batches defined by site"),
        ({"group": "site", "cv": 3, "learning_curve": True}, "same site were held out together (3 groups)"),
    ],
)
def test_the_methods_are_prose_and_follow_the_settings(settings, said):
    text = paragraph(rtlda.evaluate(FRAME, Y, **settings))
    assert said in text and not re.search(r"--|;|\w=|None|\.\.|  ", text), text


@pytest.mark.parametrize(
    ("preset", "said"),
    [
        ("dudoit", "floor of 100 and a ceiling of 16,000. Of 2,000 genes, we kept the 1,224 with a ratio"),
        ("genepattern", "of at least 3 and a range of at least 100. The values were log2-transformed and standardized"),
        ("counts", "converted to counts per million, log2-transformed after adding 1 and standardized"),
    ],
)
def test_the_methods_describe_the_preprocessing(preset, said):
    assert said in paragraph(rtlda.evaluate(rtlda.preprocess(rtlda.load_dataset("colon"), preset=preset), cv=2))


OVERLAPS = """() => [...document.querySelectorAll('figure svg')].flatMap(svg => {
    const frame = svg.getBoundingClientRect(), texts = [...svg.querySelectorAll('text')];
    const level = texts.filter(text => Math.abs(text.getCTM().b) < 0.01).map(e => [e, e.getBoundingClientRect()]);
    const meet = (a, b) => Math.min(a.right, b.right) - Math.max(a.left, b.left) > 0
                        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 2;
    return level.filter(([text, box]) => box.left < frame.left - 1 || box.right > frame.right + 1
        || level.some(([other, its]) => other !== text && meet(box, its))).map(([text]) => text.textContent);
})"""


@pytest.mark.parametrize("sizes", [(10, 10), (4,) * 5, (300, 100), (200, 120, 60, 10, 10)])
def test_long_names_neither_overlap_nor_leave_the_page(sizes, sh, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on PATH")
    values, y = made.study(sizes, 80, shift=0.8)
    samples = [f"STUDY_2019_HiSeq_plate07_PATIENT_{i:04}_01A_11R" for i in range(len(y))]
    genes = [f"ENSG{j:011}.12_protein_coding_transcript" for j in range(80)]
    labels = [f"Invasive_ductal_carcinoma of the breast, subtype {code}" for code in y]
    rtlda.write(rtlda.Dataset(values, samples, genes).with_labels(labels), tmp_path / "t.tsv")
    sh("rtlda evaluate t.tsv --k 20,40 --cv 2 -o e.html")
    sh("rtlda fit t.tsv --k 5 -o m.json; rtlda validate m.json t.tsv -o v.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(offline=True)
        for name in ("e.html", "v.html"):
            page.goto((tmp_path / name).as_uri())
            assert page.evaluate(OVERLAPS) == []
            assert page.evaluate("[...document.querySelectorAll('section')].every(e => e.scrollWidth <= e.clientWidth)")
