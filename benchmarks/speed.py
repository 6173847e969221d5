"""Time whole processes beside their peers, and print the tables of docs/benchmarks.md.

speed.py [TEXT] runs the cases whose names contain TEXT. An R peer runs when RSCRIPT, or the Rscript on PATH, has its
package. Inputs stay in benchmarks/work.
"""

import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
WORK = HERE / "work"
ENV = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}

RUNS = {1: 7, 8: 3}  # for a line that takes up to so many seconds; a slower one runs once

SKLEARN = f"python {HERE}/peers.py"
KS = "500,1000,2000,3000,3571"
LEUKEMIA = "rtlda evaluate --dataset leukemia"
FIVE_ROWS = f"{LEUKEMIA} --loo --k {KS}"

Line = str | None  # a shell line, or None if this machine lacks what it needs


class Race(NamedTuple):
    name: str
    ours: Line
    peer: str  # a star marks a time that is extrapolated from some of the folds
    theirs: Line


class Run(NamedTuple):
    reported: float  # seconds
    spent: float  # differs from `reported` if the line times a part of itself, or extrapolates
    megabytes: float  # the peak of the largest process


def r(package: str, arguments: str) -> Line:
    for rscript in filter(None, [os.environ.get("RSCRIPT"), shutil.which("Rscript")]):
        if not subprocess.run([rscript, "-e", f"library({package})"], capture_output=True).returncode:
            return f"{rscript} {HERE}/peers.R {arguments}"
    return None


def table(name: str, labels: str = "labels") -> str:
    return f"{name}.tsv --labels {name}.{labels}.csv"


def python(*lines: str) -> str:
    return shlex.join(["python", "-c", "\n".join(lines)])


VALIDATE = f"rtlda validate blend.json {table('cohort')} --adjust cohort"


def races() -> list[Race]:
    five_rows, papers = f"{SKLEARN} leukemia.npz {KS}", f"{FIVE_ROWS} --cutoff priors"
    large, on_folds = (
        f"rtlda evaluate {table('large')} --loo --k 500",
        f"rtlda evaluate {table('base')} --folds base.folds.csv",
    )
    auto = f"{SKLEARN} leukemia.npz auto --folds 12"
    return [
        Race("Table 5, `--cutoff priors`", papers, "scikit-learn", five_rows),
        *(
            Race("Table 5, `--cutoff priors`", papers, name, r(name, f"{name} {KS} 72"))
            for name in ("glmnet", "pamr", "sda")
        ),
        Race("Table 5, default cutoff", FIVE_ROWS, "scikit-learn", five_rows),
        Race("Leukemia, `--loo --k auto`", f"{LEUKEMIA} --loo --k auto", "`GridSearchCV`*", auto),
        Race("1,000 x 20,000, `--loo --k 500`", large, "scikit-learn*", f"{SKLEARN} large.tsv 500 --folds 10"),
        Race("200 x 20,000, `--rule blend`", f"{on_folds} --rule blend", "tuned glmnet*", r("glmnet", "tuned 3")),
        Race("200 x 20,000, `--rule panel`", f"{on_folds} --rule panel", "tuned glmnet*", r("glmnet", "tuned 3")),
        Race("200 x 20,000, `validate --adjust cohort`", VALIDATE, "ComBat alone", r("sva", "combat")),
        Race(
            "Read an xlsx of 100 x 20,000",
            "rtlda inspect base.xlsx",
            "`pandas.read_excel`",
            python("import pandas", "pandas.read_excel('base.xlsx')"),
        ),
        Race(
            "Read a TSV of 1,000 x 20,000",
            "rtlda inspect large.tsv",
            "`pandas.read_table`",
            python("import pandas", "pandas.read_table('large.tsv')"),
        ),
        Race(
            "Read a long CSV of 5,000,000 rows",
            "rtlda inspect long.csv",
            "`read_csv`, `pivot_table`",
            python("import pandas", "pandas.read_csv('long.csv').pivot_table('value', 'sample', 'gene')"),
        ),
    ]


def beside_reading() -> list[tuple[str, str, str]]:
    """The name of the work, its line, and the table that it reads."""
    medium, evaluate = table("medium"), f"rtlda evaluate {table('medium')}"
    in_python = python(
        "import numpy, rtlda_cli as rtlda", "rtlda.evaluate(*numpy.load('medium.npz').values()).to_dict()"
    )
    piped = f"rtlda preprocess {medium} | rtlda select --k 500 | rtlda evaluate"
    on_medium = {
        "`inspect`": "rtlda inspect medium.tsv",
        "`evaluate`": evaluate,
        "`evaluate` in Python, from an array": in_python,
        "`evaluate --k 500`": f"{evaluate} --k 500",
        "`preprocess`, `select` and `evaluate` in a pipe": piped,
        "`evaluate --permutations 1000`": f"{evaluate} --permutations 1000",
        "The same, without signal": f"rtlda evaluate {table('medium', 'shuffled')} --permutations 1000",
        "`evaluate --k auto`": f"{evaluate} --k auto",
        "`evaluate --rule blend`": f"{evaluate} --rule blend",
        "`evaluate --rule panel`": f"{evaluate} --rule panel",
        "`evaluate --rule rda --k 500`": f"{evaluate} --rule rda --k 500",
        "`check`": f"rtlda check {medium}",
        "`preprocess`": f"rtlda preprocess {medium} -o out.tsv",
        "`fit`": f"rtlda fit {medium} -o out.json",
        "`evaluate --rule portable`": f"{evaluate} --rule portable",
        "`evaluate --rule signature`": f"{evaluate} --rule signature --signature signature.tsv",
        "`evaluate --sensitivity 0.9 --prevalence 0.1`": f"{evaluate} --sensitivity 0.9 --prevalence 0.1",
        "`inspect --genes`, a table of 1,000,000 rows": "rtlda inspect medium.tsv --genes platform.tsv",
    }
    return [
        *((name, line, "medium") for name, line in on_medium.items()),
        ("`evaluate --loo`, four classes", f"rtlda evaluate {table('four')} --loo", "four"),
        ("`validate --adjust cohort`, 200 samples", VALIDATE, "cohort"),
        ("`predict --adjust sample`, 200 samples", "rtlda predict portable.json cohort.tsv --adjust sample", "cohort"),
    ]


ONE_PATIENT = {
    "`inspect`": "rtlda inspect patient.tsv",
    "`predict`, blend": "rtlda predict blend.json patient.tsv",
    "`predict`, blend, from a pipe": "cat patient.tsv | rtlda predict blend.json",
    "`predict`, panel": "rtlda predict panel.json patient.tsv",
    "`predict --adjust sample`, portable": "rtlda predict portable.json patient.tsv --adjust sample",
    "`predict` from a DataFrame, with the blend loaded": python(
        "import pandas, timeit, rtlda_cli as rtlda",
        "model, frame = rtlda.load_model('blend.json'), pandas.read_table('patient.tsv', index_col=0).T",
        "print('only', sorted(timeit.repeat(lambda: rtlda.predict(model, frame), number=1, repeat=9))[4])",
    ),
    "`adapt`, blend, 10 references": "rtlda adapt blend.json references.tsv --labels cohort.labels.csv -o out.json",
    "`export`, blend, to R": "rtlda export blend.json -o out.R",
    "`export`, panel, to a workbook": "rtlda export panel.json -o out.xlsx",
    "`plan`": "rtlda plan --sensitivity 0.9 --at-least 0.8",
}


SCALED = {"200 x 20,000": "base", "10 x genes": "genes", "10 x samples": "samples", "20 classes": "classes"}
SCALED_LINES = {
    "inspect": "rtlda inspect {0}.tsv",
    "preprocess": "rtlda preprocess {0}.tsv -o out.tsv",
    "check": "rtlda check {1}",
    "select": "rtlda select {1} --k 500 -o out.tsv",
    "evaluate": "rtlda evaluate {1}",
    "fit": "rtlda fit {1} -o {0}.json",
    "predict": "rtlda predict {0}.json {0}.tsv",
    "validate": "rtlda validate {0}.json {1} --adjust cohort",
}


SMALL = {
    "`evaluate`": LEUKEMIA,
    "`evaluate` in Python": python("import rtlda_cli as r", "r.evaluate(r.load_dataset('leukemia')).to_dict()"),
    "`select` and `evaluate` in a pipe": "rtlda select --dataset leukemia --k 500 | rtlda evaluate",
    "`evaluate --rule blend`": f"{LEUKEMIA} --rule blend",
    "`evaluate --rule panel`": f"{LEUKEMIA} --rule panel",
    "`evaluate --rule rda --k 500`": f"{LEUKEMIA} --rule rda --k 500",
    "`evaluate -o report.html`": f"{LEUKEMIA} -o report.html",
    "`check`": "rtlda check --dataset leukemia",
}

FLOORS = {
    "Import NumPy, Typer, rich and Arrow": python("import numpy, typer, rich.table, pyarrow.csv"),
    "`inspect --dataset leukemia`": "rtlda inspect --dataset leukemia",
    "Import NumPy, and read the bytes of 1,000 x 20,000": python("import numpy", "open('large.tsv', 'rb').read()"),
}


def once(line: str) -> Run:
    """A line may print "only SECONDS" to replace its time, or "extra SECONDS" for the folds that it skipped."""
    with open(WORK / "log", "w+") as log:
        start = time.perf_counter()
        process = subprocess.Popen(["bash", "-o", "pipefail", "-ec", line], cwd=WORK, env=ENV, stdout=log, stderr=log)
        _, status, usage = os.wait4(process.pid, 0)
        spent = time.perf_counter() - start
        log.seek(0)
        output = log.read()
    if status:
        sys.exit(f"{line}\n{output[-2000:]}")
    said = {word: float(number) for word, number in re.findall(r"(?m)^(extra|only) (\S+)", output)}
    return Run(said.get("only", spent + said.get("extra", 0)), spent, usage.ru_maxrss / 1024)


@cache
def measure(line: str) -> tuple[float, float]:
    """The median seconds and the peak megabytes."""
    runs = [once(line)]
    wanted = next((times for seconds, times in RUNS.items() if runs[0].spent <= seconds), 1)
    runs += [once(line) for _ in range(wanted - 1)]
    return statistics.median(run.reported for run in runs), max(run.megabytes for run in runs)


def print_row(*cells: str) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def main(only: str) -> None:
    WORK.mkdir(exist_ok=True)
    if not (WORK / "ready").exists():
        once(f"python {HERE}/inputs.py")

    print("| Work | rtlda, s | MB | Peer | Peer, s | Ratio |\n|---|--:|--:|---|--:|--:|")
    for race in races():
        if only in race.name and race.ours and race.theirs:
            ours, megabytes = measure(race.ours)
            theirs, _ = measure(race.theirs)
            print_row(race.name, f"{ours:.2f}", f"{megabytes:.0f}", race.peer, f"{theirs:.2f}", f"{theirs / ours:.3g}")

    print("\n| Work on 600 x 20,000 | Seconds | MB | Times reading |\n|---|--:|--:|--:|")
    for name, line, stem in beside_reading():
        if only in f"reading {name}":
            (seconds, megabytes), (reading, _) = measure(line), measure(f"rtlda inspect {stem}.tsv")
            print_row(name, f"{seconds:.2f}", f"{megabytes:.0f}", f"{seconds / reading:.1f}")

    if only in "scaling":
        print("\n| Seconds / MB | " + " | ".join(SCALED) + " |\n|---|--:|--:|--:|--:|")
        for name, line in SCALED_LINES.items():
            runs = [once(line.format(stem, table(stem))) for stem in SCALED.values()]
            print_row(f"`{name}`", *(f"{run.spent:.1f} / {run.megabytes:.0f}" for run in runs))

    for case, heading, lines in [
        ("patient", "Work for one patient", ONE_PATIENT),
        ("small", "Work on leukemia", SMALL),
        ("floors", "Floor", FLOORS),
    ]:
        if only in case:
            print(f"\n| {heading} | Seconds | MB |\n|---|--:|--:|")
            for name, line in lines.items():
                seconds, megabytes = measure(line)
                print_row(name, f"{seconds:.{2 if seconds > 0.1 else 3}f}", f"{megabytes:.0f}")


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
