"""The commands as a shell sees them."""

import json
import os
import pty
import signal
import subprocess
import time

import made
import numpy as np
import pytest
from made import LABELS, ROWS, SHEET, X, text

import rtlda_cli as rtlda

SELECT = "rtlda select m.tsv --labels s.tsv --k 5"


@pytest.fixture(autouse=True)
def inputs(put):
    put("m.tsv", text(ROWS))
    put("s.tsv", text(SHEET))


def test_version_and_completion(sh):
    assert sh("rtlda --version", real=True).stdout == f"rtlda {rtlda.__version__}\n"
    assert sh("COMP_WORDS='rtlda ev' COMP_CWORD=1 _RTLDA_COMPLETE=complete_bash rtlda").stdout.split() == ["evaluate"]


def test_the_main_path_loads_no_heavy_library(sh):
    line = "rtlda preprocess m.tsv --labels s.tsv --preset logged | rtlda select --k 5 | rtlda evaluate"
    imports = sh(f"export PYTHONPROFILEIMPORTTIME=1; {line}").stderr
    assert "numpy" in imports and not any(f" {name}" in imports for name in ("pandas", "scipy", "joblib"))


def test_a_pipe_and_a_file_get_the_same_bytes(sh):
    line = "rtlda select m.tsv --labels s.tsv --class AML --class ALL --k 5"
    done = sh(f"{line} -o a.tsv; {line} | cmp - a.tsv; rtlda inspect a.tsv --format json", real=True)
    found = json.loads(done.stdout)
    assert (found["genes"], found["spare_genes"], list(found["classes"])) == (5, 25, ["AML", "ALL"])


@pytest.mark.parametrize(("name", "labels"), [("out.gct", "out.cls"), ("out.csv.gz", "out.samples.csv")])
def test_plain_exports(sh, tmp_path, name, labels):
    assert "optimistic" in sh(f"rtlda select m.tsv --labels s.tsv --k 5 -o {name}").stderr
    back = rtlda.read(tmp_path / name, labels=tmp_path / labels)
    assert np.array_equal(back.values, X[:, rtlda.select(X, LABELS, k=5).shown]) and back.labels == LABELS


def test_descriptions_reach_rankings_and_reports(sh, put):
    put("genes.csv", text([["gene", "symbol"], *([gene, f"SYM{gene}"] for gene in made.GENES)], ","))
    select = "rtlda select m.tsv --labels s.tsv --genes genes.csv --k 3 --ranking r.tsv"
    done = sh(f"{select} | rtlda evaluate --format markdown; cat r.tsv")
    assert done.stdout.count("SYMg") == 6


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("evaluate nowhere.csv", "Cannot read nowhere.csv"),
        ("evaluate", "standard input is empty"),
        ("evaluate m.tsv", "--labels"),
        ("preprocess m.tsv --preset dudoit", "--preset logged"),
        ("evaluate --dataset srbct --epmc hyodo", "smoothed"),
        ("evaluate --dataset colon --epmc rmt --rule rda", "smoothed"),
        ("evaluate m.tsv --labels s.tsv --rule rda --lambda 0 --nu 0", "--nu"),
        ("fit m.tsv --labels s.tsv --rule rda --lambda 1 --nu 0 --no-calibrate", "--nu"),
        ("fit m.tsv --labels s.tsv --ridge 0", "--ridge"),
        ("fit --dataset dental --rule growth --degree 4", "--degree"),
        ("fit --dataset dental --priors Boy=0.5,Girl=0.5", "--priors names 'Boy'"),
        ("fit --dataset dental --nu 0.5", "--rule rda"),
        ("predict m.tsv m.tsv", "not a model"),
        ("simulate --rho 1", "--rho"),
    ],
)
def test_bad_input_gets_one_line_and_leaves_the_output_alone(sh, put, tmp_path, arguments, message):
    put("out", "precious")
    done = sh(f"rtlda {arguments} -o out", status=1)
    assert message in done.stderr and len(done.stderr.splitlines()) == 1 and not done.stdout
    assert (tmp_path / "out").read_text() == "precious" and len(list(tmp_path.iterdir())) == 3


@pytest.mark.parametrize("arguments", ["--k 0", "--k 1,000", "--loo --cv 5", "--rule svm", "m.tsv"])
def test_bad_usage_exits_2(sh, arguments):
    assert "Error" in sh(f"rtlda evaluate --dataset dental {arguments}", status=2).stderr


def test_a_cut_off_pipe_is_refused(sh):
    sh("rtlda select m.tsv --labels s.tsv --k 5 -o t.tsv")
    assert "cut off" in sh("head -c 900 t.tsv | rtlda evaluate", status=1).stderr


@pytest.mark.parametrize(
    "line",
    [
        "rtlda preprocess m.tsv --preset none -o link.tsv",
        "rtlda preprocess --preset none -o m.tsv < m.tsv",
        "rtlda evaluate m.tsv --labels s.tsv --predictions ./s.tsv",
        "cp s.tsv a.samples.csv; rtlda select m.tsv --labels a.samples.csv --k 2 -o a.csv",
    ],
)
def test_an_input_is_never_overwritten(sh, tmp_path, line):
    assert "also an input" in sh(f"ln -s m.tsv link.tsv; {line}", status=1).stderr
    assert (tmp_path / "m.tsv").read_text() == text(ROWS)


def test_head_ends_quietly(sh):
    done = sh("set +o pipefail; rtlda select --dataset leukemia --k 3000 | head -1", real=True)
    assert (done.stdout, done.stderr) == ("#rtlda 2\n", "select: kept 3,000 of 3,571 genes.\n")


@pytest.mark.parametrize("line", [SELECT, "rtlda datasets", "rtlda --version", "rtlda fit --help"])
@pytest.mark.parametrize("redirection", [">&-", ">/dev/full"])
def test_results_that_cannot_be_written_are_an_error(sh, line, redirection):
    said = sh(f"unset PYTHONUNBUFFERED; {line} {redirection}", status=1).stderr
    assert said.splitlines()[-1].startswith("Error: ") and "Exception" not in said


def test_closed_streams_that_are_not_needed_do_no_harm(sh, tmp_path):
    sh(f"{SELECT} -o a.tsv; {SELECT} -o b.tsv <&- >&- 2>&-; {SELECT} >c.tsv 2>&-; cmp a.tsv b.tsv; cmp a.tsv c.tsv")
    assert "No input" in sh("rtlda evaluate -o a.tsv <&-", status=1).stderr
    assert sh("rtlda evaluate --k 0 2>&-", status=2).stdout == ""
    sh("rtlda simulate --repeats 20 --jobs 2 -o r.json <&- >&- 2>&-")
    assert json.loads((tmp_path / "r.json").read_text())


INTERRUPTER = """
import os, signal, sys
signal.signal(signal.SIGINT, signal.default_int_handler)

class Finder:
    def find_spec(self, name, *_):
        if name == "{module}":
            try:
                os.kill(os.getpid(), signal.SIGINT)
                sum(range(1000))
            except BaseException:
                {reaction}

sys.meta_path.insert(0, Finder())
from rtlda_cli.cli.main import main
main()
"""


@pytest.mark.parametrize(
    ("module", "reaction"),
    [("typer", "raise"), ("numpy", "raise ImportError"), ("pyarrow", "pass"), ("matplotlib", "raise ImportError")],
)
def test_ctrl_c_during_an_import_ends_quietly(sh, put, tmp_path, module, reaction):
    put("run.py", INTERRUPTER.format(module=module, reaction=reaction))
    done = sh("python run.py evaluate m.tsv --labels s.tsv -o r.html", status=130)
    assert done.stderr == "" and not (tmp_path / "r.html").exists()


def on_a_terminal(sh, command, until, **streams):
    """Run with standard error on a terminal until it shows `until`, then press Ctrl-C."""
    ours, theirs = pty.openpty()
    streams, env = dict.fromkeys(("stderr", *streams), theirs), sh.real_env | {"TERM": "xterm"}
    # A background job, as in CI, would hand down its habit of ignoring Ctrl-C.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = subprocess.Popen(command.split(), env=env, start_new_session=True, **streams)
    signal.signal(signal.SIGINT, before)
    os.close(theirs)
    shown, pressed, deadline = "", False, time.monotonic() + 120
    try:
        while time.monotonic() < deadline:
            shown += os.read(ours, 4096).decode(errors="replace")
            if until and until in shown and not pressed:
                pressed = os.killpg(process.pid, signal.SIGINT) is None
    except OSError:  # the other end has closed
        pass
    return process.wait(30), shown


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_terminal_gets_a_progress_bar_and_ctrl_c_ends_quietly(sh, jobs):
    command = f"rtlda evaluate --dataset leukemia --k 500 --permutations 20000 --jobs {jobs}"
    status, shown = on_a_terminal(sh, command, "Permutations")
    assert status == 130 and "Permutations" in shown and "Traceback" not in shown and "Warning" not in shown


def test_a_terminal_gets_a_summary_and_gives_no_input(sh):
    status, shown = on_a_terminal(sh, "rtlda select --dataset srbct --k 5", None, stdout=True)
    assert status == 0 and "This is a summary" in shown and "#spare" not in shown
    status, shown = on_a_terminal(sh, "rtlda evaluate", None, stdin=True)
    assert status == 1 and "No input" in shown
