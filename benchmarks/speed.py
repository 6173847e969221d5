"""Time whole processes beside their peers, and print the tables of docs/benchmarks.md.

speed.py [TEXT] runs the cases whose names contain TEXT. R peers run when RSCRIPT (and RSCRIPT_KLAR) or an
Rscript on PATH has them. The eight studies need RTLDA_REFERENCE_DIR. Inputs stay in benchmarks/work.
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
STUDIES = Path(os.environ.get("RTLDA_REFERENCE_DIR", "missing")).resolve() / "data/accuracy"

RUNS = 9
RUNS_IF_SLOW = 3
SLOW_SECONDS = 3

SKLEARN = f"python {HERE}/peers.py"
KS = "500,1000,2000,3000,3571"
LEUKEMIA = "rtlda evaluate --dataset leukemia"
FIVE_ROWS = f"{LEUKEMIA} --loo --k {KS}"
RDA = f"{LEUKEMIA} --loo --k 500 --rule rda"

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
    rscript = os.environ.get("RSCRIPT_KLAR" if package == "klaR" else "RSCRIPT") or shutil.which("Rscript")
    if not rscript or subprocess.run([rscript, "-e", f"library({package})"], capture_output=True).returncode:
        return None
    return f"{rscript} {HERE}/peers.R {arguments}"


def each_study(line: Line) -> Line:
    """Run the line with $f as each study's table, and $s as the stem of its files."""
    if not line or not STUDIES.is_dir():
        return None
    return f"for f in {STUDIES}/*.tsv.gz; do s=${{f%.tsv.gz}}; {line}; done"


def table(name: str) -> str:
    return f"{name}.tsv --labels {name}.labels.csv"


def pipe(source: str) -> str:
    return f"rtlda preprocess {source} --preset logged | rtlda select --k 500 | rtlda evaluate --loo"


def python(*lines: str) -> str:
    return shlex.join(["python", "-c", "\n".join(lines)])


def inner_time(setup: str, code: str) -> str:
    """A line that reports the time of `code` alone."""
    return python("import time", setup, "t = time.perf_counter()", code, "print('only', time.perf_counter() - t)")


def read_csv(file: str, skip: int = 0) -> str:
    return f"pd.read_csv('{file}', sep='\\t', index_col=0, skiprows={skip})"


def reading_race(name: str, file: str, skip: int = 0) -> Race:
    ours = inner_time("import rtlda_cli.io.reader as r, pyarrow.csv", f"r.read('{file}')")
    return Race(name, ours, "`pandas.read_csv`", inner_time("import pandas as pd", read_csv(file, skip)))


def pipe_race(name: str, stem: str) -> Race:
    theirs = inner_time(f"import pandas as pd; d = {read_csv(stem + '.tsv')}", "d.to_csv('out.tsv', sep='\\t')")
    return Race(name, pipe(table(stem)), "`DataFrame.to_csv`", theirs)


def leave_one_out_race(name: str, stem: str, peer_flags: str) -> Race:
    ours = f"rtlda evaluate {table(stem)} --loo --k 500"
    return Race(name, ours, "scikit-learn*", f"{SKLEARN} {stem}.tsv 500 {peer_flags}")


def blend_in_one_process() -> Line:
    if not STUDIES.is_dir():
        return None
    return python(
        "import glob, rtlda_cli as rtlda",
        "from rtlda_cli.io.reader import read_folds",
        f"for path in glob.glob('{STUDIES}/*.tsv.gz'):",
        "    stem = path.removesuffix('.tsv.gz')",
        "    data = rtlda.read(path, labels=stem + '.labels.tsv')",
        "    folds = read_folds(stem + '.folds.tsv', data.samples, None)",
        "    rtlda.evaluate(data, rule='blend', folds=folds).to_dict()",
    )


def evaluate_in_python(stem: str) -> str:
    return python(
        "import numpy as np, rtlda_cli as rtlda",
        f"X, y = np.load('{stem}.npz').values()",
        "rtlda.evaluate(X, y, k=500).to_dict()",
    )


def read_bytes(file: str) -> str:
    return python("import numpy", f"open('{file}', 'rb').read()")


def races() -> list[Race]:
    five_rows = f"{SKLEARN} leukemia.npz {KS}"
    one_run = f"{SKLEARN} leukemia.npz 500"
    fixed_rda = f"{RDA} --lambda 0.5 --nu 0.5"
    blend = "rtlda evaluate $f --labels $s.labels.tsv --folds $s.folds.tsv --rule blend"
    return [
        Race("Table 5, bundled", FIVE_ROWS, "scikit-learn", five_rows),
        Race("Table 5, from a table", f"rtlda evaluate leukemia.tsv --loo --k {KS}", "scikit-learn", five_rows),
        Race("Table 5, beside sda", FIVE_ROWS, "sda", r("sda", f"sda {KS} 72")),
        Race("Table 5, beside pamr", FIVE_ROWS, "pamr", r("pamr", f"pamr {KS} 72")),
        Race("Table 5, beside glmnet", FIVE_ROWS, "glmnet", r("glmnet", f"glmnet {KS} 72")),
        leave_one_out_race("Large leave-one-out", "large", "--folds 10"),
        leave_one_out_race("Large leave-one-out, 17 digits", "digits", "--folds 10"),
        leave_one_out_race("Large leave-one-out, peer on 2 jobs", "large", "--folds 40 --jobs 2"),
        pipe_race("Large pipe", "large"),
        pipe_race("Large pipe, 17 digits", "digits"),
        reading_race("Read large TSV", "large.tsv"),
        reading_race("Read large TSV, 17 digits", "digits.tsv"),
        reading_race("Read large GCT", "large.gct", skip=2),
        Race("1,000 permutations", f"{LEUKEMIA} --loo --k 500 --permutations 1000", "one scikit-learn run", one_run),
        Race("Fixed RDA", fixed_rda, "one scikit-learn run", one_run),
        Race("Fixed RDA, beside klaR", fixed_rda, "klaR*", r("klaR", "klaR 500 10")),
        Race("Tuned RDA, 30 settings", RDA, "`GridSearchCV`*", f"{one_run} --grid 30 --folds 6"),
        Race(
            "`--k auto`, 9 settings",
            f"{LEUKEMIA} --loo --k auto",
            "`GridSearchCV`*",
            f"{SKLEARN} leukemia.npz auto --folds 12",
        ),
        Race("Blend, eight studies", each_study(blend), "sda", each_study(r("sda", "studies $f"))),
        Race(
            "Blend, eight studies, one process each side",
            blend_in_one_process(),
            "sda",
            r("sda", f"studies {STUDIES}/*.tsv.gz"),
        ),
    ]


TIMINGS: dict[str, Line] = {
    "Floor: start NumPy and read leukemia": read_bytes("leukemia.tsv"),
    "Floor: start NumPy and read the large TSV": read_bytes("large.tsv"),
    "Floor: start NumPy and read the 17-digit TSV": read_bytes("digits.tsv"),
    "Floor: `inspect` the eight studies": each_study("rtlda inspect $f --labels $s.labels.tsv"),
    "Scaling: 200 x 20,000, 5-fold": f"rtlda evaluate {table('base')} --k 500 --cv 5",
    "Scaling: 200 x 200,000, 5-fold": f"rtlda evaluate {table('genes')} --k 500 --cv 5",
    "Scaling: 2,000 x 20,000, 5-fold": f"rtlda evaluate {table('samples')} --k 500 --cv 5",
    "Scaling: 200 x 20,000, 5-fold, all genes": f"rtlda evaluate {table('base')} --cv 5",
    "Scaling: 200 x 200,000, 5-fold, all genes": f"rtlda evaluate {table('genes')} --cv 5",
    "Scaling: 2,000 x 20,000, 5-fold, all genes": f"rtlda evaluate {table('samples')} --cv 5",
    "Leukemia: pipe": pipe("leukemia.tsv"),
    "Leukemia: Python `evaluate`": evaluate_in_python("leukemia"),
    "Leukemia: `--cv 5 --repeats 20`": f"{LEUKEMIA} --k 500 --cv 5 --repeats 20",
    "Leukemia: `--cutoff equal-error`": f"{LEUKEMIA} --loo --k 500 --cutoff equal-error",
    "Leukemia: blend": f"{LEUKEMIA} --loo --rule blend",
    "Leukemia: HTML report": f"{FIVE_ROWS} -o out.html",
    "Leukemia: `predict`, one sample": "rtlda predict model.json one.tsv",
    "Dental: tuned growth curves": "rtlda evaluate --dataset dental --loo --rule growth",
    "Large: `inspect`": "rtlda inspect large.tsv",
    "Large: `preprocess`": f"rtlda preprocess {table('large')} --preset logged -o out.tsv",
    "Large: `select`": f"rtlda select {table('large')} --k 500 -o out.tsv",
    "Large: `fit`": f"rtlda fit {table('large')} --k 500 -o out.json",
    "Large: `predict`": "rtlda predict large.json large.tsv",
    "Large: Python `evaluate`": evaluate_in_python("large"),
    "Large: `--k auto --cv 5`": f"rtlda evaluate {table('large')} --k auto --cv 5",
    "Large: tuned RDA, `--cv 5`": f"rtlda evaluate {table('large')} --k 500 --rule rda --cv 5",
    "Large: blend, `--cv 5`": f"rtlda evaluate {table('large')} --rule blend --cv 5",
    "Large: `--cutoff corrected`": f"rtlda evaluate {table('large')} --loo --k 500 --cutoff corrected",
    "Large: 20 permutations": f"rtlda evaluate {table('large')} --loo --k 500 --permutations 20",
    "200 x 50,000: `fit`, fixed RDA": f"rtlda fit {table('wide')} --rule rda --lambda 0.5 --nu 0.5 -o out.json",
    "200 x 50,000: `fit`, tuned RDA": f"rtlda fit {table('wide')} --rule rda -o out.json",
    "40 x 20,000 x 5: `fit`, tuned growth curves": f"rtlda fit {table('course')} --rule growth -o out.json",
    "40 x 20,000 x 5: growth curves, `--k 100 --cv 5`": (
        f"rtlda evaluate {table('course')} --rule growth --k 100 --cv 5"
    ),
    "`reproduce table1`": "rtlda reproduce table1",
    "`reproduce table4`": "rtlda reproduce table4",
    "`simulate`": "rtlda simulate",
    "`datasets`": "rtlda datasets",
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
    wanted = RUNS_IF_SLOW if runs[0].spent > SLOW_SECONDS else RUNS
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

    print("\n| Work | Seconds | MB |\n|---|--:|--:|")
    for name, line in TIMINGS.items():
        if only in name and line:
            seconds, megabytes = measure(line)
            print_row(name, f"{seconds:.2f}", f"{megabytes:.0f}")


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
