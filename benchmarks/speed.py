"""Time whole processes beside their peers, and print the tables of docs/benchmarks.md.

speed.py [TEXT] runs the cases whose names contain TEXT. R peers run when RSCRIPT (and RSCRIPT_KLAR) or an
Rscript on PATH has them. The eight studies need RTLDA_REFERENCE_DIR. Inputs stay in benchmarks/work.
"""

# ruff: noqa: E501  (one case on each line)

import os
import re
import shutil
import statistics
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

HERE = Path(__file__).resolve().parent
WORK = HERE / "work"
ENV = os.environ | {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
SKLEARN, KS = f"python {HERE}/peers.py", "500,1000,2000,3000,3571"
LEUKEMIA = "rtlda evaluate --dataset leukemia"
STUDIES = Path(os.environ.get("RTLDA_REFERENCE_DIR", "missing")).resolve() / "data/accuracy"


def r(package: str, arguments: str) -> str | None:
    rscript = os.environ.get("RSCRIPT_KLAR" if package == "klaR" else "RSCRIPT") or shutil.which("Rscript")
    has = rscript and not subprocess.run([rscript, "-e", f"library({package})"], capture_output=True).returncode
    return f"{rscript} {HERE}/peers.R {arguments}" if has else None


def each_study(line: str | None) -> str | None:
    return line and STUDIES.is_dir() and f"for f in {STUDIES}/*.tsv.gz; do s=${{f%.tsv.gz}}; {line}; done" or None


def table(name: str) -> str:
    return f"{name}.tsv --labels {name}.labels.csv"


def pipe(name: str) -> str:
    return f"rtlda preprocess {table(name)} --preset logged | rtlda select --k 500 | rtlda evaluate"


def python(code: str) -> str:
    return f'python -c "{code}"'


def inner_time(setup: str, code: str) -> str:
    """A line that reports the time of `code` alone."""
    return python(f"import time; {setup}; t = time.perf_counter(); {code}; print('only', time.perf_counter() - t)")


def read_csv(file: str, skip: int = 0) -> str:
    return f"pd.read_csv('{file}', sep='\\t', index_col=0, skiprows={skip})"


def against_pandas(file: str, skip: int = 0) -> tuple:
    ours = inner_time("import rtlda_cli.io.reader as r, pyarrow.csv", f"r.read('{file}')")
    return ours, "`pandas.read_csv`", inner_time("import pandas as pd", read_csv(file, skip)), 1


def to_csv(name: str) -> str:
    return inner_time(f"import pandas as pd; d = {read_csv(name + '.tsv')}", "d.to_csv('out.tsv', sep='\\t')")


ONE_RUN = ("one scikit-learn run", f"{SKLEARN} leukemia.npz 500")
BLEND = python(
    "import glob, rtlda_cli as r; from rtlda_cli.io.reader import read_folds; "
    f"stems = [f[:-7] for f in glob.glob('{STUDIES}/*.tsv.gz')]; "
    "[r.evaluate(d, rule='blend', folds=read_folds(s + '.folds.tsv', d.samples, None)).to_dict() "
    "for s in stems for d in [r.read(s + '.tsv.gz', labels=s + '.labels.tsv')]]"
)
FIVE_ROWS, RDA = f"{LEUKEMIA} --k {KS}", f"{LEUKEMIA} --k 500 --rule rda"
# name: our line, the peer, its line, and the ratio of its time to ours that is aimed at
RACES = {
    "Table 5, bundled": (FIVE_ROWS, "scikit-learn", f"{SKLEARN} leukemia.npz {KS}", 10),
    "Table 5, from a table": (f"rtlda evaluate leukemia.tsv --k {KS}", "scikit-learn", f"{SKLEARN} leukemia.npz {KS}", 10),
    **{f"Table 5, beside {name}": (FIVE_ROWS, name, r(name, f"{name} {KS} 72"), 10) for name in ("sda", "pamr", "glmnet")},
    "Large leave-one-out": (f"rtlda evaluate {table('large')} --k 500", "scikit-learn*", f"{SKLEARN} large.tsv 500 --folds 10", 100),
    "Large leave-one-out, 17 digits": (f"rtlda evaluate {table('digits')} --k 500", "scikit-learn*", f"{SKLEARN} digits.tsv 500 --folds 10", 100),
    "Large leave-one-out, peer on 2 jobs": (f"rtlda evaluate {table('large')} --k 500", "scikit-learn*", f"{SKLEARN} large.tsv 500 --folds 40 --jobs 2", 100),
    "Large pipe": (pipe("large"), "`DataFrame.to_csv`", to_csv("large"), 2),
    "Large pipe, 17 digits": (pipe("digits"), "`DataFrame.to_csv`", to_csv("digits"), 2),
    "Read large TSV": against_pandas("large.tsv"),
    "Read large TSV, 17 digits": against_pandas("digits.tsv"),
    "Read large GCT": against_pandas("large.gct", 2),
    "1,000 permutations": (f"{LEUKEMIA} --k 500 --permutations 1000", *ONE_RUN, 0.5),
    "Fixed RDA": (f"{RDA} --lambda 0.5 --nu 0.5", *ONE_RUN, 3),
    "Fixed RDA, beside klaR": (f"{RDA} --lambda 0.5 --nu 0.5", "klaR*", r("klaR", "klaR 500 10"), 50),
    "Tuned RDA, 30 settings": (RDA, "`GridSearchCV`*", f"{SKLEARN} leukemia.npz 500 --grid 30 --folds 6", 20),
    "`--k auto`, 9 settings": (f"{LEUKEMIA} --k auto", "`GridSearchCV`*", f"{SKLEARN} leukemia.npz auto --folds 12", 20),
    "Blend, eight studies": (each_study("rtlda evaluate $f --labels $s.labels.tsv --folds $s.folds.tsv --rule blend"), "sda", each_study(r("sda", "studies $f")), 5),
    "Blend, eight studies, one process each side": (STUDIES.is_dir() and BLEND, "sda", r("sda", f"studies {STUDIES}/*.tsv.gz"), 5),
    "`--help`": ("rtlda --help", "`import numpy`", python("import numpy"), 0.5),
    "`predict`, one sample": ("rtlda predict model.json one.tsv", "`import pandas`", python("import pandas"), 1 / 1.5),
}  # fmt: skip
API = "import numpy as np, rtlda_cli as r; X, y = np.load('{}.npz').values(); "
SOLO = {
    "Floor: start NumPy and read leukemia": python("import numpy; open('leukemia.tsv', 'rb').read()"),
    "Floor: start NumPy and read the large TSV": python("import numpy; open('large.tsv', 'rb').read()"),
    "Floor: start NumPy and read the 17-digit TSV": python("import numpy; open('digits.tsv', 'rb').read()"),
    "Floor: `inspect` the eight studies": each_study("rtlda inspect $f --labels $s.labels.tsv"),
    "Scaling: 200 x 20,000, 5-fold": f"rtlda evaluate {table('base')} --k 500 --cv 5",
    "Scaling: 200 x 200,000, 5-fold": f"rtlda evaluate {table('genes')} --k 500 --cv 5",
    "Scaling: 2,000 x 20,000, 5-fold": f"rtlda evaluate {table('samples')} --k 500 --cv 5",
    "Scaling: 200 x 20,000, 5-fold, all genes": f"rtlda evaluate {table('base')} --cv 5",
    "Scaling: 200 x 200,000, 5-fold, all genes": f"rtlda evaluate {table('genes')} --cv 5",
    "Scaling: 2,000 x 20,000, 5-fold, all genes": f"rtlda evaluate {table('samples')} --cv 5",
    "Leukemia: pipe": "rtlda preprocess leukemia.tsv --preset logged | rtlda select --k 500 | rtlda evaluate",
    "Leukemia: Python `evaluate`": python(API.format("leukemia") + "r.evaluate(X, y, k=500).to_dict()"),
    "Leukemia: `--cv 5 --repeats 20`": f"{LEUKEMIA} --k 500 --cv 5 --repeats 20",
    "Leukemia: `--cutoff equal-error`": f"{LEUKEMIA} --k 500 --cutoff equal-error",
    "Leukemia: blend": f"{LEUKEMIA} --rule blend",
    "Leukemia: HTML report": f"{FIVE_ROWS} -o out.html",
    "Dental: tuned growth curves": "rtlda evaluate --dataset dental --rule growth",
    "Large: `inspect`": "rtlda inspect large.tsv",
    "Large: `preprocess`": f"rtlda preprocess {table('large')} --preset logged -o out.tsv",
    "Large: `select`": f"rtlda select {table('large')} --k 500 -o out.tsv",
    "Large: `fit`": f"rtlda fit {table('large')} --k 500 -o out.json",
    "Large: `predict`": "rtlda predict large.json large.tsv",
    "Large: Python `evaluate`": python(API.format("large") + "r.evaluate(X, y, k=500).to_dict()"),
    "Large: `--k auto --cv 5`": f"rtlda evaluate {table('large')} --k auto --cv 5",
    "Large: tuned RDA, `--cv 5`": f"rtlda evaluate {table('large')} --k 500 --rule rda --cv 5",
    "Large: blend, `--cv 5`": f"rtlda evaluate {table('large')} --rule blend --cv 5",
    "Large: `--cutoff corrected`": f"rtlda evaluate {table('large')} --k 500 --cutoff corrected",
    "Large: 20 permutations": f"rtlda evaluate {table('large')} --k 500 --permutations 20",
    "200 x 50,000: `fit`, fixed RDA": f"rtlda fit {table('wide')} --rule rda --lambda 0.5 --nu 0.5 -o out.json",
    "200 x 50,000: `fit`, tuned RDA": f"rtlda fit {table('wide')} --rule rda -o out.json",
    "40 x 20,000 x 5: `fit`, tuned growth curves": f"rtlda fit {table('course')} --rule growth -o out.json",
    "40 x 20,000 x 5: growth curves, `--k 100 --cv 5`": f"rtlda evaluate {table('course')} --rule growth --k 100 --cv 5",
    "`reproduce table1`": "rtlda reproduce table1",
    "`reproduce table4`": "rtlda reproduce table4",
    "`simulate`": "rtlda simulate",
    "`datasets`": "rtlda datasets",
}  # fmt: skip


def once(line: str) -> tuple[float, float, float]:
    """Seconds to report, seconds spent, and the peak megabytes of the largest process."""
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
    return said.get("only", spent + said.get("extra", 0)), spent, usage.ru_maxrss / 1024


@cache
def measure(line: str) -> tuple[float, float]:
    """The median of 9 runs, or of 3 for a line that takes over 3 seconds."""
    runs = [once(line)]
    runs += [once(line) for _ in range(2 if runs[0][1] > 3 else 8)]
    return statistics.median(run[0] for run in runs), max(run[2] for run in runs)


def main(only: str) -> None:
    WORK.mkdir(exist_ok=True)
    if not (WORK / "ready").exists():
        once(f"python {HERE}/inputs.py")
    print("| Work | rtlda, s | MB | Peer | Peer, s | Ratio | Target |\n|---|--:|--:|---|--:|--:|--:|")
    for name, (ours, peer, theirs, target) in RACES.items():
        if only in name and ours and theirs:
            (seconds, peak), (other, _) = measure(ours), measure(theirs)
            verdict = f"{target:.3g}" + ", missed" * (other / seconds < target)
            print(
                f"| {name} | {seconds:.2f} | {peak:.0f} | {peer} | {other:.2f} | {other / seconds:.3g} | {verdict} |",
                flush=True,
            )
    print("\n| Work | Seconds | MB |\n|---|--:|--:|")
    for name, line in SOLO.items():
        if only in name and line:
            print("| {} | {:.2f} | {:.0f} |".format(name, *measure(line)), flush=True)


if __name__ == "__main__":
    main(" ".join(sys.argv[1:]))
