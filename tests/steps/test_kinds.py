"""A table and a model know what their values measured."""

import json
from dataclasses import replace

import made
import numpy as np
import pytest

import rtlda_cli as rtlda
from rtlda_cli.steps.base import kind_before

X, Y = made.study((8, 8), 300, shift=2, marked=30)
COUNTS = np.random.default_rng(0).poisson(np.exp(X + np.linspace(-2, 7, 300))).astype(float)


@pytest.mark.parametrize(("values", "kind"), [(COUNTS, "counts"), (X, "logged or ratios")])
def test_the_kind_outlasts_the_steps_and_the_files(values, kind, tmp_path):
    data = rtlda.preprocess(rtlda.preprocess(values, Y), preset="none")
    assert (data.kind, data.present_kind) == (kind, "standardized")
    rtlda.write(rtlda.select(data, k=5), tmp_path / "t.tsv")
    rtlda.save_model(rtlda.fit(data, k=5), tmp_path / "m.json")
    assert rtlda.read(tmp_path / "t.tsv").kind == kind_before(rtlda.load_model(tmp_path / "m.json").steps) == kind


def test_a_stated_kind_is_not_guessed_again(tmp_path):
    flat = rtlda.Dataset(np.round(X + 50), [f"s{i}" for i in range(16)], [f"g{j}" for j in range(300)])
    assert flat.kind == "logged or ratios"
    rtlda.write(replace(flat, known_kind="counts"), tmp_path / "t.tsv")
    assert rtlda.preprocess(rtlda.read(tmp_path / "t.tsv")).steps[0].preset == "counts"


def test_a_table_without_a_kind_takes_it_from_its_preset_and_still_suits_a_new_model(tmp_path):
    data, path = rtlda.preprocess(COUNTS, Y), tmp_path / "t.tsv"
    rtlda.write(data, path)
    top, history = path.read_text().removesuffix("#end\n").split("#steps\t")
    history = json.loads(history)
    del history["kind"], history["steps"][0]["kind"]
    path.write_text(f"{top}#steps\t{json.dumps(history)}\n#end\n")
    assert rtlda.read(path).kind == "counts"
    rtlda.predict(rtlda.fit(data, k=5), rtlda.read(path))
