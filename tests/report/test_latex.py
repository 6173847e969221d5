"""The LaTeX fragment, as pdflatex sees it."""

import shutil
import subprocess

import made
import pytest

import rtlda_cli as rtlda
from rtlda_cli.report import evaluation, simulation
from rtlda_cli.report.document import Document, Table, Text
from rtlda_cli.report.latex import escape, fragment

NAMES = [
    "TNF-α high",
    "Ωμέγα ≥ 5 µg",
    "Müller Łódź ß",
    "中文🙂",
    "Ca²⁺ IL₂",
    "TCGA-" + "W0M_" * 25,
    '[x]*\\{$`"',
    "\u0301a",
]  # noqa: RUF001


def test_characters():
    assert escape("β é ² 中") == r"$\beta$ \'{e} \textsuperscript{2} {[}U+4E2D{]}"


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_it_compiles_and_fits_the_page(tmp_path):
    X, y = made.study((10, 10), 40, shift=0.5)
    samples = [f"{NAMES[i % len(NAMES)]}{i}" for i in range(20)]
    data = rtlda.Dataset(X, samples, [f"g{j}" for j in range(40)]).with_labels([NAMES[code] for code in y])
    every_character = [chr(code) for code in [*range(0x500), *range(0x1E00, 0x2300)]]
    blocks = [
        Text(" ".join(every_character)),
        Table("Wide", [f"column {j}" for j in range(16)], [NAMES * 2] * 3),
        Table("Long", ["sample", "score"], [[NAMES[i % len(NAMES)], f"{i}.5"] for i in range(150)]),
    ]
    documents = [
        evaluation.document(made.cross_validate(data, k=[5, 10], cv=2)),
        simulation.document(rtlda.simulate(p=[10, 20], repeats=5), 5, 0),
        Document(NAMES[1], blocks, None, {}),
    ]
    (tmp_path / "report.tex").write_text("".join(map(fragment, documents)), encoding="ascii")
    (tmp_path / "main.tex").write_text(r"\documentclass{article}\begin{document}\input{report}\end{document}")
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "main.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120)
    log = (tmp_path / "main.log").read_text(errors="replace")
    assert done.returncode == 0, log[-2000:]
    assert not [line for line in log.splitlines() if line.startswith(("Overfull", "Missing character"))]
