"""Each report format, and users' text staying text in it."""

import json
import shutil

import made
import pandas as pd
import pytest

import rtlda_cli as rtlda
from rtlda_cli.report.evaluation import document
from rtlda_cli.report.formats import render

NASTY = ["<b>x</b>", "[red]a|b_1&$%#", "=1+1", "\x1b[2J"]


@pytest.fixture(autouse=True)
def table(tmp_path):
    X, y = made.study((10, 10), 40, shift=4)
    X[:4] = X[10:14] + made.study((4,), 40, shift=0, seed=1)[0]  # these four are misclassified, and so named
    samples, genes = NASTY + [f"s{i}" for i in range(16)], NASTY + [f"g{j}" for j in range(36)]
    data = rtlda.Dataset(X, samples, genes).with_labels([NASTY[code] for code in y])
    rtlda.write(data, tmp_path / "t.tsv")


def test_text(sh):
    shown = sh("rtlda evaluate t.tsv --k 5; rtlda inspect t.tsv").stdout
    assert all(name in shown for name in NASTY[:3]) and "\x1b" not in shown and r"\x1b[2J" in shown


def test_the_suffix_chooses_the_format(sh, tmp_path):
    sh("for s in md tex json csv; do rtlda evaluate t.tsv --k 5,all -o r.$s --predictions p.csv; done")
    markdown, latex = (tmp_path / "r.md").read_text(), (tmp_path / "r.tex").read_text()
    assert "<b>" not in markdown and r"\[red\]a\|b\_1&amp;\$%\#" in markdown
    assert r"{[}red{]}a\textbar{}b\_1\&\$\%\#" in latex and r"\begin{tabular}" in latex
    report = json.loads((tmp_path / "r.json").read_text())
    assert report["classes"] == NASTY[:2] and "--k auto" in report["notes"][0]
    assert list(pd.read_csv(tmp_path / "r.csv").error) == pytest.approx([row["error"] for row in report["results"]])
    assert pd.read_csv(tmp_path / "p.csv")["sample"][2] == "'=1+1"


@pytest.mark.parametrize("form", ["text", "json", "markdown", "latex", "html", "tsv", "csv"])
def test_every_format_names_the_samples_that_were_left_out(form):
    data = rtlda.load_dataset("leukemia").without_samples({"17": "poor hybridization"})
    shown = render(document(made.cross_validate(data, k=5, cv=2)), form).decode()
    assert "poor hybridization): 17." in shown or '"17": "poor hybridization"' in shown


def test_counts_are_samples_however_many_repeats_there_are(sh):
    assert "/10)" in sh("rtlda evaluate t.tsv --k 5 --cv 2 --repeats 3 --format markdown").stdout


def test_figures_as_files(sh, tmp_path):
    pytest.importorskip("matplotlib")
    sh("rtlda evaluate t.tsv --figures f --figure-format pdf -o all.png")
    sh("rtlda evaluate --dataset dental --rule growth --lambda 1 --nu 0 --figures g")
    assert (tmp_path / "all.png").read_bytes().startswith(b"\x89PNG")
    assert (tmp_path / "f/roc.pdf").read_bytes().startswith(b"%PDF")
    assert "Female" in (tmp_path / "g/growth_curves.svg").read_text()


def test_the_page_in_a_browser(sh, tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("google-chrome")):
        pytest.skip("no Chromium on PATH")
    sh("rtlda evaluate t.tsv --k 5,10,all -o r.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page(offline=True)
        requests = []
        page.on("request", lambda request: requests.append(request.url))
        page.goto((tmp_path / "r.html").as_uri())
        assert requests == [(tmp_path / "r.html").as_uri()]
        assert page.locator("figure svg").count() == 5 and page.locator("b, script").count() == 0
        assert page.locator("svg text", has_text="<b>x</b>").count() > 0
        assert page.locator("table", has_text="<b>x</b>").count() > 0
        assert "rtlda evaluate t.tsv --k 5,10,all" in page.inner_text("body")
        for media, width in [("screen", 1280), ("print", 700)]:
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 800})
            assert page.evaluate(
                "[...document.querySelectorAll('html, section')].every(e => e.scrollWidth <= e.clientWidth)"
            )


def test_many_pairs_are_cut_to_those_with_the_first_row_and_those_that_differ():
    from itertools import combinations

    from rtlda_cli.report.comparison import differences

    def entry(second, first):
        bounds = [0.1, 0.3] if (first, second) == (4, 2) else [-0.1, 0.3]
        measures = {"balanced_error": 0.2, "auc": None, "intervals": {"balanced_error": bounds}}
        return {"first": first, "second": second, "verdict": f"{first} against {second}.", **measures}

    entries = [entry(*pair) for pair in combinations(range(5), 2)]
    table, text = differences(entries, [entry(2, 4)], [{"name": name} for name in "abcde"])
    assert [row[0] + row[1] for row in table.rows] == ["ba", "ca", "da", "ea", "ec"]
    assert text.text.startswith("4 against 2. These data cannot tell which is better in any other pair.")


def test_a_long_class_name_keeps_its_size():
    from rtlda_cli.report.wording import sizes_text

    assert sizes_text({"x" * 200: 1400, "y": 3}).endswith("... (1,400), y (3)")
