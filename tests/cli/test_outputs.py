"""What is written is whole, goes only where it was asked to, and loses nothing."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import GENES, LABELS, ROWS, SHEET, text

import rtlda_cli as rtlda
from rtlda_cli.io.formulas import guard, unguard
from rtlda_cli.io.output import write_together

SELECT = "rtlda select m.tsv --labels s.tsv --k 5"
PAIRS = [("out.gct", "out.cls"), ("out.csv", "out.samples.csv")]


@pytest.fixture(autouse=True)
def data(put):
    return rtlda.read(put("m.tsv", text(ROWS)), labels=put("s.tsv", text(SHEET)))


def written(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.name not in ("m.tsv", "s.tsv")}


@given(st.text("'=+-@ a1.", max_size=5))
def test_the_guard_can_always_be_undone(cell):
    assert unguard(guard(cell)) == cell
    assert not guard(cell).lstrip().startswith(("=", "@", "+a", "-a"))


@pytest.mark.parametrize(("name", "labels"), PAIRS)
def test_an_export_keeps_annotations_and_spaces(data, tmp_path, name, labels):
    classes = [f"{label} type  2" for label in LABELS]
    info = {"patient": [f"P{i // 2}" for i in range(9)], "age": ["", *map(str, range(50, 58))]}
    data = replace(data, sample_info=info).with_labels(classes)
    rtlda.write(data, tmp_path / name)
    back = rtlda.read(tmp_path / name, labels=tmp_path / labels)
    assert (back.samples, back.genes, back.sample_info) == (data.samples, data.genes, data.sample_info)
    assert (back.values == data.values).all()


def test_gct_is_version_1_2_unless_that_would_lose_annotations(data, tmp_path):
    data = replace(data, sample_info={"class": LABELS}, gene_info={"description": ['5" end, #2'] * 30})
    for version, more in [("#1.2", {}), ("#1.3", {"symbol": [f"S{j}" for j in range(30)]})]:
        rtlda.write(replace(data, gene_info=data.gene_info | more), tmp_path / "out.gct")
        assert (tmp_path / "out.gct").read_text().startswith(version)
        assert rtlda.read(tmp_path / "out.gct").gene_info == data.gene_info | more


@pytest.mark.parametrize(("name", "labels"), PAIRS)
def test_a_companion_is_never_replaced_or_left_stale(data, tmp_path, name, labels):
    rtlda.write(data, tmp_path / name)
    rtlda.write(data, tmp_path / name)  # the same again is fine
    before = written(tmp_path)
    assert set(before) == {name, labels}
    for other in (data.with_labels(LABELS[::-1]), replace(data, sample_info={}, classes=[])):
        with pytest.raises(rtlda.RtldaError, match=f"{labels} is where"):
            rtlda.write(other.take_genes([0, 1]), tmp_path / name)
        assert written(tmp_path) == before


@pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")
def test_all_files_are_written_or_none(sh, tmp_path):
    sh(f"{SELECT} -o out.gct --ranking /dev/full", 1)
    sh(f"{SELECT} -o /dev/full --ranking genes.tsv", 1)
    sh("rtlda evaluate m.tsv --labels s.tsv --predictions /dev/full -o r.json", 1)
    assert not written(tmp_path)


def test_a_failed_move_takes_back_the_new_files(tmp_path):
    with pytest.raises(rtlda.RtldaError, match="Cannot write"):
        write_together({tmp_path / "a": lambda _: (tmp_path / "a").mkdir(), tmp_path / "b": b"new"})
    assert sorted(os.listdir(tmp_path)) == ["a", "m.tsv", "s.tsv"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("preprocess absent -o a.rds", "tables as .rds"),
        ("select absent --k 5 -o a.tsv.zip", "tables as .zip"),
        ("select absent --k 5 --ranking a.xlsx", "as .xlsx"),
        ("evaluate absent -o a.docx", "reports as .docx"),
        ("evaluate absent --predictions a.json", "as .json"),
        ("inspect absent -o a.pdf", "reports as .pdf"),
        ("fit absent -o a.csv", "models as .csv"),
        ("evaluate absent --predictions - --stability -", "Two outputs"),
        ("select absent --k 5 --ranking - -o /dev/stdout", "Two outputs"),
    ],
)
def test_bad_outputs_are_refused_before_the_input_is_opened(sh, line, message):
    assert message in sh(f"rtlda {line}", 1).stderr


FIRST = "rtlda preprocess m.tsv --labels s.tsv --genes g.tsv --preset none"


@pytest.mark.parametrize(
    "line",
    [
        f"{FIRST} | rtlda select --k 5 -o m.tsv",
        f"{FIRST} | rtlda select --k 5 --ranking s.tsv",
        f"{FIRST} | rtlda preprocess --preset none | rtlda select --k 5 | rtlda evaluate --predictions g.tsv",
        f"{FIRST} | rtlda evaluate --stability m.tsv",
        f"{FIRST} | rtlda inspect -o s.tsv",
        f"{FIRST} | rtlda check -o s.tsv",
        f"ln -s m.tsv link; {FIRST} | rtlda fit -o link",
        f"mkdir f; ln -s ../m.tsv f/roc.svg; {FIRST} | rtlda evaluate --figures f",
        f"{FIRST} -o p.tsv; rtlda select p.tsv --k 5 -o m.tsv",
        f"{FIRST} -o p.tsv; rtlda select p.tsv --k 5 | rtlda evaluate -o p.tsv",
        f"{FIRST} -o p.tsv; {FIRST} | rtlda fit | rtlda predict - p.tsv -o s.tsv",
        "rtlda preprocess --preset none < m.tsv | rtlda inspect -o m.tsv",
        "cat m.tsv | rtlda preprocess --preset none -o m.tsv",
        "rtlda select m.tsv --labels <(cat s.tsv) --k 5 | rtlda evaluate -o s.tsv",
        "gzip -k m.tsv; rtlda preprocess m.tsv.gz --preset none | rtlda inspect -o m.tsv.gz",
    ],
)
def test_no_stage_replaces_the_input_of_an_earlier_one(sh, put, tmp_path, line):
    files = {"m.tsv": text(ROWS), "s.tsv": text(SHEET), "g.tsv": "gene\tsymbol\n" + f"{GENES[0]}\tTP53\n"}
    put("g.tsv", files["g.tsv"])
    assert "also an input" in sh(line, 1).stderr
    assert {name: (tmp_path / name).read_text() for name in files} == files


def test_a_large_piped_input_is_known_too(sh, tmp_path):
    sh("rtlda preprocess --dataset colon --preset none -o big.csv")
    assert "also an input" in sh("cat big.csv | rtlda preprocess | rtlda inspect -o big.csv", 1).stderr


def test_a_pipe_may_run_again_and_its_files_name_no_input(sh, tmp_path):
    first = "rtlda preprocess m.tsv --labels s.tsv --preset none"
    sh(f"{first} -o a.csv; cp a.samples.csv s.tsv")  # the labels are now what the export writes
    for _ in range(2):
        sh(f"{first} | rtlda select --k 5 -o t.tsv; {first} | rtlda select --k 5 -o a.csv; {first} | rtlda fit -o m")
    files = written(tmp_path)
    assert b"m.tsv" not in files["t.tsv"] and b"s.tsv" not in files["t.tsv"] and "inputs" not in json.loads(files["m"])


@pytest.mark.parametrize(
    "line", [f"{SELECT} -o kept", f"{SELECT} --ranking kept", "rtlda fit absent -o kept", "rtlda datasets -o link"]
)
def test_a_read_only_file_stays(sh, put, line):
    (kept := put("kept", "precious")).chmod(0o444)
    assert "is read-only" in sh(f"ln -s kept link; {line}", 1).stderr
    assert kept.read_text() == "precious"


def test_python_leaves_a_read_only_file_too(data, tmp_path):
    (tmp_path / "m.tsv").chmod(0o444)
    with pytest.raises(rtlda.RtldaError, match="is read-only"):
        rtlda.write(data, tmp_path / "m.tsv")
    assert not written(tmp_path)


def test_no_report_holds_a_folder(sh, put, tmp_path):
    put("g.tsv", f"gene\tsymbol\n{GENES[0]}\tTP53\n")
    sh("mkdir -p Smith/a=1 Smith/Jones; cp ?.tsv Smith/a=1; rtlda fit m.tsv --labels s.tsv -o Smith/m.json")
    sh("cut -f 1-5 m.tsv > Smith/m.tsv; cut -f 1,6- m.tsv > Smith/Jones/m.tsv")
    read = "$PWD/Smith/a=1/m.tsv --labels=$PWD/Smith/a=1/s.tsv --genes Smith/a=1/g.tsv --shared-with Smith/m.tsv"
    sh(f"rtlda evaluate {read} --cv 3 --merge A/B=AML --figures Smith/Jones -o$PWD/Smith/1.html")
    sh(f"rtlda validate Smith/m.json {read} --predictions Smith/p.tsv --output=Smith/2.html")
    sh(f"rtlda check {read} -o Smith/3.html; rtlda inspect {read} -o Smith/4.json")
    sh("rtlda inspect Smith/m.tsv Smith/Jones/m.tsv -o Smith/5.md")
    reports = [path.read_text() for path in sorted(tmp_path.glob("Smith/[1-5].*"))]
    assert len(reports) == 5 and not re.search(f"Smith|Jones|{tmp_path.name}", "".join(reports))
    assert "m.tsv --labels=s.tsv --genes g.tsv" in reports[0] and "A/B=AML --figures FOLDER -o1.html" in reports[0]


def test_names_that_promise_no_other_format(sh, tmp_path):
    sh(f"{SELECT} -o plain; echo first > log; {SELECT} -o /dev/stdout >> log")
    sh("rtlda inspect plain --format json -o a.out")
    files = written(tmp_path)
    assert files["log"] == b"first\n" + files["plain"] and json.loads(files["a.out"])["genes"] == 5


@pytest.mark.parametrize("command", ["evaluate m.tsv --labels s.tsv --format json", "fit m.tsv --labels s.tsv"])
def test_the_largest_seed(sh, command):
    assert str(2**64 - 1) in sh(f"rtlda {command} --seed {2**64 - 1}").stdout
    assert "--seed must be" in sh(f"rtlda {command} --seed {2**64}", 1).stderr


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"seed": 10**22}, "seed= must be"),
        ({"repeats": 10**7}, "1,000,000"),
        ({"repeats": 10**6, "p": 10**5}, "values in all"),
        (dict.fromkeys(["p", "n1", "n2", "c"], range(2, 1000)), "combinations"),
    ],
)
def test_limits_of_simulate(settings, message):
    with pytest.raises(rtlda.RtldaError, match=message):
        rtlda.simulate(**settings)


def wait_until(condition):
    for _ in range(1200):
        if condition():
            return
        time.sleep(0.05)
    pytest.fail("It never happened.")


@pytest.mark.parametrize(("name", "send"), [("SIGTERM", os.kill), ("SIGTERM", os.killpg), ("SIGHUP", os.killpg)])
def test_a_signal_leaves_no_child(sh, tmp_path, name, send):
    psutil = pytest.importorskip("psutil")

    def is_alive(child):
        try:
            return child.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    line = ["rtlda", "simulate", "--repeats", "1000000", "--jobs", "2", "-o", "r.json"]
    before = signal.signal(signal.SIGHUP, signal.SIG_DFL)  # under nohup the command would ignore it, and run on
    process = psutil.Popen(line, cwd=tmp_path, env=sh.real_env, stderr=subprocess.PIPE, start_new_session=True)
    signal.signal(signal.SIGHUP, before)
    with process:
        wait_until(lambda: sum(child.cpu_times().user > 0.5 for child in process.children()) >= 2)
        children = process.children(recursive=True)
        send(process.pid, signal.Signals[name])
        assert process.wait(60) == 128 + signal.Signals[name]
        wait_until(lambda: not any(map(is_alive, children)))
        assert process.stderr.read() == b"" and not written(tmp_path)


def test_a_signal_leaves_no_partial_file(sh, tmp_path):
    os.mkfifo(tmp_path / "unread")  # holds the command up once the pair has been drafted
    with subprocess.Popen(f"{SELECT} -o out.gct --ranking unread".split(), cwd=tmp_path, env=sh.real_env) as process:
        wait_until(lambda: len(list(tmp_path.glob(".*.part"))) == 2)
        process.terminate()
    assert sorted(os.listdir(tmp_path)) == ["m.tsv", "s.tsv", "unread"]


@pytest.mark.parametrize(("name", "labels"), PAIRS)
@pytest.mark.parametrize("classes", [("+ve", "-ve"), ("=not one", "+ve")])
def test_text_like_a_formula_comes_back(sh, data, tmp_path, name, labels, classes):
    samples, genes = ["+a", "'=b", "@c", *data.samples[3:]], ["-x", "'y", *data.genes[2:]]
    data = replace(data, samples=samples, genes=genes, sample_info={"+note": ["=1+1"] * 9})
    data = data.with_labels([classes[label == "AML"] for label in LABELS])
    rtlda.write(data, tmp_path / name)
    back = rtlda.read(tmp_path / name, labels=tmp_path / labels)
    assert (back.samples, back.genes, back.sample_info) == (samples, genes, data.sample_info)
    sh(f"rtlda evaluate {name} --labels {labels} --loo --predictions p.csv")
    assert rtlda.read(tmp_path / name, labels=tmp_path / "p.csv", label_column="class").labels == data.labels
