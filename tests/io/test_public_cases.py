"""Real exports, and small files that once went wrong, against their known answers."""

import csv
import io
import json
import subprocess

import pandas as pd
import pytest
from pytest import approx


def rows(path):
    return pd.read_csv(path, sep="\t", quoting=csv.QUOTE_NONE, dtype=str, keep_default_na=False).itertuples()


def run(sh, line, folder):
    command = ["bash", "-o", "pipefail", "-c", line]
    done = subprocess.run(command, cwd=folder, env=sh.env, input="", capture_output=True, text=True, timeout=120)
    assert "Traceback" not in done.stderr, done.stderr
    return done


def gist(output):
    """What must agree: the counts and the sum of `inspect`, or the calls and scores of a table."""
    if output.startswith("{"):
        found = json.loads(output)
        return [found[key] for key in ("samples", "genes", "classes", "missing")], [found["sum"]]
    table = pd.read_csv(io.StringIO(output), sep="\t")
    return list(table.predicted), list(table.score)


def test_each_awkward_file_gives_what_its_clean_twin_gives(sh, shared, tmp_path):
    wrong = []
    for case in rows(shared / "data/cases/CASES.tsv"):
        folder = tmp_path / case.folder
        folder.mkdir()
        for path in (shared / "data/cases" / case.folder).iterdir():
            (folder / path.name).write_bytes(path.read_bytes())
        done = run(sh, case.command, folder)
        if done.returncode:
            right = case.or_is_refused_naming and case.or_is_refused_naming in done.stderr
        else:
            found, want = gist(done.stdout), gist(run(sh, case.gives_the_same_as, folder).stdout)
            right = found[0] == want[0] and found[1] == approx(want[1], rel=1e-6)
        if not right:
            wrong.append((case.folder, done.stderr))
    assert wrong == []


@pytest.mark.parametrize("index", range(13))
def test_each_export(sh, shared, index):
    row = list(rows(shared / "data/exports/MANIFEST.tsv"))[index]
    done = run(sh, f"rtlda inspect {row.arguments} --format json", shared / "data/exports")
    if row.refusal:
        assert done.returncode == 1 and row.refusal in done.stderr
        return
    assert done.returncode == 0, done.stderr
    found = json.loads(done.stdout)
    assert (found["samples"], found["genes"]) == (int(row.samples), int(row.genes))
    assert found["sum"] == approx(float(row.sum_nonmissing), abs=1e-3)
    assert not row.preset or found["preset"] == row.preset
    if row.class_counts:
        assert {f"{name}={size}" for name, size in found["classes"].items()} == set(row.class_counts.split("; "))
