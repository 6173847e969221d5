"""Every example in the docs runs, and the layout is the documented one."""

import re
from pathlib import Path

import pandas as pd
import pytest
import typer

import rtlda_cli as rtlda
from rtlda_cli.cli.app import COMMANDS, build

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *sorted((ROOT / "docs").glob("*.md"))]


def examples(page):
    """Blocks marked `bash` or `python` run, and a `text` block after one is part of its output.

    Blocks marked `sh` set up the project itself, which CI does.
    """
    return re.findall(r"```(bash|python)\n(.*?)```\n(?:\n```text\n(.*?)```)?", page.read_text(), re.S)


def write_a_users_files(folder):
    """Golub's training and test patients, under the names that the README uses."""
    leukemia = rtlda.load_dataset("leukemia")
    values = pd.DataFrame(leukemia.values, leukemia.samples, leukemia.genes).add_prefix("P", axis=0)
    labels = pd.DataFrame({"class": leukemia.labels}, values.index)
    references = [*labels[38:].groupby("class").head(3).index]
    patient, *cohort = values.index[38:].drop(references)
    tables = {"data": values.index[:38], "references": references, "cohort": cohort, "patient": [patient]}
    for name, samples in tables.items():
        values.loc[samples].T.to_csv(folder / f"{name}.csv", index_label="gene")
    labels[:38].to_csv(folder / "labels.csv", index_label="sample")
    labels[38:].to_csv(folder / "sheet.csv", index_label="sample")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("page", [page for page in PAGES if examples(page)], ids=lambda page: page.name)
def test_examples(page, sh, tmp_path, request, monkeypatch, capsys):
    if page.name == "README.md":
        write_a_users_files(tmp_path)
    if page.name == "study.md":
        for name in ("GSE14520-GPL571_series_matrix.txt.gz",):
            (tmp_path / name).symlink_to(request.getfixturevalue("shared") / "data/files" / name)
    if page.name == "one-patient.md":
        data = request.getfixturevalue("shared") / "data"
        for path in [*data.glob("platforms/*"), *data.glob("files/all_aml_train.*")]:
            (tmp_path / path.name).symlink_to(path)
    monkeypatch.chdir(tmp_path)
    session = {}  # later blocks build on earlier ones
    for language, code, output in examples(page):
        if language == "python":
            exec(code, session)
            shown = "".join(capsys.readouterr())
        else:
            done = sh(code)
            shown = done.stdout + done.stderr
        shown = " ".join(shown.split())
        assert all(" ".join(line.split()) in shown for line in output.splitlines()), shown


def anchors(page):
    headings = re.findall(r"^#+ (.+)", page.read_text().lower(), re.M)
    return {re.sub(r"[^\w -]", "", heading).replace(" ", "-") for heading in headings}


def test_the_manual_stays_short():
    pages = [page.read_text() for page in ROOT.glob("docs/*.md")]
    assert len(pages) <= 13
    assert sum(len(page.split()) for page in pages) <= 19_000


def test_links_and_flags():
    for page in [*PAGES, ROOT / "CHANGELOG.md", ROOT / "benchmarks/README.md"]:
        for name, anchor in re.findall(r"\]\(([^)#:]*)(?:#([^)]+))?\)", page.read_text()):
            target = page.parent / name if name else page
            assert target.exists() and (not anchor or anchor in anchors(target)), (page, name, anchor)
    for source in [*ROOT.glob("rtlda_cli/**/*.py"), *ROOT.glob("benchmarks/*.py")]:
        for name in re.findall(r"(?:docs|benchmarks)/[\w-]+\.md", source.read_text()):
            assert (ROOT / name).exists(), (source, name)
    manual = (ROOT / "docs/commands.md").read_text()
    for name in COMMANDS:
        command = typer.main.get_command(build([name])).commands[name]
        flags = [flag for parameter in command.params for flag in parameter.opts if flag.startswith("--")]
        assert flags
        for flag in flags:
            assert flag in manual, flag


def test_nothing_outside_rules_asks_which_rule_it_has():
    asks = re.compile(r"\b(Rtlda|Rda|Growth|Blend|Linear|Quadratic)\b(?![ -][a-zA-Z])|\.rule(\.name)? (==|!=|in) ")
    for path in (ROOT / "rtlda_cli").rglob("*.py"):
        assert "rules" in path.parts or not asks.search(path.read_text()), path
