"""Getting each sample the right class."""

import numpy as np
import pandas as pd
import pytest
from made import LABELS, ROWS, SAMPLES, SHEET, X, formats, frame, text

import rtlda_cli as rtlda
from rtlda_cli.data.arrays import number
from rtlda_cli.io.frames import as_dataset


@pytest.fixture
def read(put):
    return lambda sheet, rows=ROWS, **settings: rtlda.read(put("m", text(rows)), labels=put("s", sheet), **settings)


def test_a_sheet_is_joined_by_id(read):
    rows = [SHEET[0], ["other", "CLL"], *([sample.lower(), label] for sample, label in SHEET[:0:-1])]
    assert read(text(rows)).labels == read(text(row[::-1] for row in rows)).labels == LABELS
    assert read(text(SHEET[:0:-1])).labels == LABELS  # no header


def test_ids_that_r_or_a_spreadsheet_changed(read):
    sheet = text([["patient", "cancer"], *([f"{i}.0", label] for i, label in enumerate(LABELS, 1))])
    assert read(sheet, [["gene", *(f"X{i}" for i in range(1, 10))], *ROWS[1:]]).labels == LABELS


def test_unlabelled_samples_are_named(read):
    with pytest.raises(rtlda.RtldaError, match="GSM9.*drop_unlabelled"):
        rtlda.evaluate(read(text(SHEET[:-1])))
    assert read(text(SHEET[:-1]), drop_unlabelled=True).samples == SAMPLES[:-1]


def test_matching_by_position_is_announced_and_never_overrides_ids(read):
    for sheet in ("\n".join(LABELS), "\n".join(["class", *LABELS]), ",".join(LABELS)):
        data = read(sheet)
        assert data.labels == LABELS and "by position" in data.notes[0]
    with pytest.raises(rtlda.RtldaError, match="names none of the 9 samples"):
        read(text(SHEET).replace("GSM", "P"))


def test_codes_are_not_mistaken_for_numeric_sample_ids(read):
    numbered = [["gene", *range(1, 10)], *ROWS[1:]]
    assert read("class\n" + "2\n" * 5 + "1\n" * 4, numbered).labels == ["2"] * 5 + ["1"] * 4
    shuffled = [["", "sample", "class"], *([i, 10 - i, LABELS[9 - i]] for i in range(1, 10))]
    assert read(text(shuffled), numbered).labels == LABELS


def test_conflicting_rows_are_refused(read):
    with pytest.raises(rtlda.RtldaError, match="GSM1 more than once"):
        read(text([*SHEET, ["GSM1", "AML"]]))


def test_several_candidates_are_listed(read):
    sheet = text([["id", "disease", "sex"], *([s, label, "FM"[i % 2]] for i, (s, label) in enumerate(SHEET[1:]))])
    with pytest.raises(rtlda.RtldaError, match=r"label_column='disease' for ALL \(5\), AML \(4\)\n .*'sex' for F"):
        read(sheet)
    assert read(sheet, label_column="Disease").labels == LABELS


def test_a_column_with_another_use_is_not_the_class(read):
    sheet = text([["id", "disease", "site"], *([s, label, "xy"[i % 2]] for i, (s, label) in enumerate(SHEET[1:]))])
    assert read(sheet, annotations=["site"]).labels == LABELS
    batches = text([["id", "batch"], *zip(SAMPLES, "xyxyxyxyx")])
    assert read(batches, [ROWS[0], ["class", *LABELS], *ROWS[1:]]).labels == LABELS


def test_spellings_of_one_class(read):
    data = read(text(SHEET).replace("GSM1\tALL", "GSM1\tall").replace("GSM2\tALL", "GSM2\tALL "))
    assert data.labels == LABELS and "one class" in data.notes[0]
    assert read(text(SHEET).replace("ALL", "ER+").replace("AML", "ER-")).classes == ["ER+", "ER-"]


def test_keep_drop_merge_and_pattern(read):
    sheet = text([SHEET[0], *zip(SAMPLES, "aaabbbccc")])
    assert read(sheet, classes=["c", "A"]).class_sizes == {"c": 3, "a": 3}
    assert read(sheet, drop_classes=["b"]).samples == SAMPLES[:3] + SAMPLES[6:]
    assert read(sheet, merge=["rest=b,c"]).class_sizes == {"a": 3, "rest": 6}
    titles = text([["id", "title"], *([s, f"{label} rep {s}"] for s, label in SHEET[1:])])
    assert read(titles, label_pattern="all|aml").labels == read(titles, label_pattern=r"^(\w+) rep").labels == LABELS


@pytest.mark.parametrize(
    ("names", "codes", "want"),
    [
        ("ALL AML", "0 0 0 0 0 1 1 1 1", LABELS),
        ("AML ALL", " ".join(LABELS), LABELS),
        ("ALL AML", "7 7 7 7 7 3 3 3 3", LABELS),
        ("1 2", "0 0 0 0 0 1 1 1 1", ["1"] * 5 + ["2"] * 4),
    ],
)
def test_cls(read, names, codes, want):
    assert read(f"9 2 1\n# {names}\n{codes}\n").labels == want


def test_cls_that_programs_read_differently(read):
    content = "9 2 1\n# ALL AML\n1 1 1 1 1 0 0 0 0\n"
    with pytest.raises(rtlda.RtldaError, match="AML=5, ALL=4.*ALL=5, AML=4.*cls_order='index'"):
        read(content)
    assert read(content, cls_order="appearance").labels == LABELS
    assert read(content, cls_order="index").class_sizes == {"ALL": 4, "AML": 5}
    with pytest.raises(rtlda.RtldaError, match="2 labels.*9 samples"):
        read("2 2 1\n# a b\n0 1\n")


def test_a_class_too_small_for_the_folds():
    with pytest.raises(rtlda.RtldaError, match="'c' has 1 sample.*drop_class.*'c'"):
        rtlda.evaluate(X, list("aaaabbbbc"))
    with pytest.raises(rtlda.RtldaError, match="'AML' has 4 samples.*cv=5.*drop_class"):
        rtlda.evaluate(X, LABELS, cv=5)
    with pytest.raises(rtlda.RtldaError, match="one class"):
        rtlda.evaluate(X, ["a"] * 9)


def test_a_series_is_aligned_on_its_index():
    table = frame(X)
    assert rtlda.select(table, pd.Series(LABELS, table.index)[::-1], k=1).labels == LABELS
    assert rtlda.select(table.reset_index(drop=True), pd.Series(LABELS)[::-1], k=1).labels == LABELS
    assert rtlda.select(X, np.array(LABELS), k=1).labels == LABELS
    with pytest.raises(rtlda.RtldaError, match="names none"):
        rtlda.select(table, pd.Series(LABELS, SAMPLES), k=1)


def test_groups_given_as_values_do_not_replace_a_label_column_named_group():
    evaluation = rtlda.evaluate(frame(X).assign(group=LABELS), "group", loo=True, group=[0, 1, 2, 3, 3, 0, 1, 2, 3])
    assert evaluation.data.labels == LABELS
    assert list(number(evaluation.scheme.folds[0])) == [0, 1, 2, 3, 3, 0, 1, 2, 3]


def test_invented_ids_are_marked(put):
    def marks(data):
        return data.samples_numbered, data.genes_numbered

    classes_in_header = put("bare", text([LABELS, *X.T.tolist()]))
    arff = put("arff", formats()["arff"])
    assert marks(rtlda.read(classes_in_header)) == (True, True)
    assert marks(rtlda.read(arff)) == marks(rtlda.read(arff, arff)) == (True, False)
    assert marks(rtlda.read(put("m", text([["gene", *range(1, 10)], *ROWS[1:]])))) == (False, False)
    assert marks(as_dataset(X)) == (True, True)
    assert marks(as_dataset(pd.DataFrame(X))) == (False, False)


def test_a_message_names_a_setting_as_its_reader_types_it(put, sh, read):
    with pytest.raises(rtlda.RtldaError, match="classes=, drop_classes= and drop_unlabelled=True"):
        read(text(SHEET), drop_classes=["ALL", "AML"])
    done = sh("rtlda inspect m --labels s --drop-class ALL --drop-class AML", status=1)
    assert "--class, --drop-class and --drop-unlabelled." in " ".join(done.stderr.split())
