"""Joining sheets of samples and genes, and choosing samples."""

import gzip
import pickle

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from made import GENES, LABELS, ROWS, SAMPLES, SHEET, X, patients, text

import rtlda_cli as rtlda
from rtlda_cli.findings.patients import find_patients
from rtlda_cli.io.sheets import matching
from rtlda_cli.io.sheets.genes import GeneTables
from rtlda_cli.io.sheets.matching import match_parts

IDS = ["s1", "s10", "s11", "s1_b", "s2", "s20", "s3", "s4", "s5"]


@pytest.fixture
def read(put):
    def read(*sheets, samples=SAMPLES, **settings):
        paths = [put(f"sheet{i}", text(rows)) for i, rows in enumerate(sheets)]
        return rtlda.read(put("m", text([["gene", *samples], *ROWS[1:]])), labels=paths, **settings)

    return read


def labelled(labels, ids=SAMPLES, heading="sample"):
    return [[heading, "class"], *reversed(list(zip(ids, labels)))]


def groups(data):
    (found,) = find_patients(data)
    return list(found.groups)


@pytest.mark.parametrize(
    "word",
    ["[Not Available]", "[Discrepancy]", "[Completed]", "Unknown", "not reported", "NOT_APPLICABLE", "--", "'--", "-"]
    + [".", "N.D.", "ND", "n.a.", "missing", "#VALUE!", "no data", "undetermined"],
)
def test_a_word_for_no_value_is_no_class(read, word):
    data = read(labelled([word, *LABELS[1:]]))
    assert data.labels == ["", *LABELS[1:]] and list(data.sample_info) == ["class"]


@pytest.mark.parametrize("word", ["none", "no", "normal", "not treated", "NR", "NK", "ND", "-", "0", "[0,10]", "Na+"])
def test_words_that_are_classes(read, word):
    assert read(labelled([word] * 5 + ["+"] * 4)).class_sizes == {word: 5, "+": 4}


def test_a_class_that_the_user_names_is_one(read):
    sheet = labelled(["unknown"] * 3 + LABELS[3:])
    assert read(sheet, classes=["unknown", "AML"]).class_sizes == {"unknown": 3, "AML": 4}
    assert read(sheet, drop_classes=["unknown"]).samples == SAMPLES[3:]


def test_the_source_of_the_classes_is_said(read):
    assert read(SHEET).notes == ["Classes come from 'class' in the labels."]
    assert "in the sample ids" in read(label_pattern="gsm").notes[-1]


@pytest.mark.parametrize("form", ["{}.bam", "/data/s2/{}.sorted.bam", "GSM7_{}.CEL.gz", r"C:\runs\{}\quant.sf"])
def test_ids_that_are_parts_of_names(read, form):
    long = [form.format(name) for name in IDS]
    assert read(labelled(LABELS, IDS), samples=long).labels == LABELS
    assert read(labelled(LABELS, long), samples=IDS).labels == LABELS
    assert read(labelled(LABELS, IDS), samples=IDS[:4] + long[4:]).labels == LABELS


def test_parts_that_say_too_little():
    assert match_parts(["s10.bam", "s2.bam"], ["s1", "s2"]) == [[], [1]]
    assert match_parts(["s1_a", "s1_b", "s2_a"], ["s1", "s2"]) == [[], [], [1]]
    assert match_parts(["s1_vs_s2"], ["s1", "s2"]) == [[]]
    assert match_parts(["a_1", "a_2", "a_3"], ["0", "1", "2"]) == [[], [], []]


def test_a_patient_covers_and_groups_several_samples(read):
    people = [f"TCGA-A1-A0S{letter}" for letter in "ABC"]
    samples = [f"{person}-{kind}" for person in people for kind in ("01A", "06A", "11B")]
    data = read(labelled("xyx", people, "barcode"), samples=samples)
    assert data.labels == list("xxxyyyxxx") and groups(data) == [0, 0, 0, 1, 1, 1, 2, 2, 2]
    samples = [f"p{i}_{visit}" for i in range(3) for visit in "abc"]
    assert read(labelled("xyx", ["p0", "p1", "p2"], "donor"), samples=samples).labels == list("xxxyyyxxx")
    with pytest.raises(rtlda.RtldaError, match="named 'patient'"):
        read(labelled("xyx", ["p0", "p1", "p2"]), samples=samples)


@pytest.mark.parametrize("link", ["PATIENT_ID", "PATID"])
def test_a_sheet_joins_through_another(read, link):
    def comments(*headings):
        return [[f"#{row[0]}", row[1]] for row in (headings, headings, ["STRING"] * 2, [1, 1])]

    samples = [*comments("Patient Identifier", "Sample"), [link, "SAMPLE_ID"], *zip("aabbccdde", SAMPLES)]
    people = [*comments("Patient Identifier", "Status"), [link, "DFS"], *zip("edcba", "yxyxx")]
    for sheets in ((samples, people), (people, samples)):
        data = read(*sheets, label_column="DFS")
        assert data.labels == list("xxxxyyxxy") and groups(data) == [0, 0, 1, 1, 2, 2, 3, 3, 4]


def test_an_sdrf_with_two_channels(read):
    rows = [["Source Name", "Protocol REF", "Label", "Protocol REF", "Hybridization Name", "Factor Value[disease]"]]
    for i, (sample, label) in enumerate(SHEET[1:]):
        dyes = ["Cy3", "Cy5"] if i % 2 else ["Cy5", "Cy3"]
        rows += [["mix", "P1", dyes[0], "P2", sample, "control"], [f"t{i}", "P1", dyes[1], "P2", sample, label]]
    assert read(rows).labels == LABELS
    assert read([row[:-1] + ["Characteristics[Organism]"] for row in rows]).classes == []


def test_invented_ids_are_not_joined(put):
    def read(numbers):
        table = put("m", text([GENES, *X.tolist()]))
        return rtlda.read(table, samples_in="rows", labels=put("s", text([["", "class"], *zip(numbers, LABELS)])))

    assert read(range(9)).labels == read(range(1, 10)).labels == LABELS
    for numbers in (range(9, 0, -1), range(1, 8)):
        with pytest.raises(rtlda.RtldaError, match="position"):
            read(numbers)


def test_where_and_drop_sample(read):
    sheet = [["sample", "disease", "site"], *zip(SAMPLES, LABELS, "abcabcabc")]
    data = read(sheet, where=["Site=A", "site=b"], drop_samples="gsm1", label_column="disease")
    assert data.samples == ["GSM2", "GSM4", "GSM5", "GSM7", "GSM8"]
    assert data.left_out == {"GSM1": "dropped by name"} | dict.fromkeys(["GSM3", "GSM6", "GSM9"], "site is c")
    assert read(sheet, where="site=a").class_sizes == {"ALL": 2, "AML": 1}  # site no longer varies
    assert read(sheet, where=["site=a", "disease=ALL"]).samples == ["GSM1", "GSM4"]
    for settings in ({"where": "site=d"}, {"where": "site"}, {"where": "place=a"}, {"drop_samples": ["GSM"]}):
        with pytest.raises(rtlda.RtldaError, match=f"{next(iter(settings))}="):
            read(sheet, **settings)


def test_choices_are_lines_and_leave_out_patients(put):
    table = patients(0).rename(columns={"Patient ID": "PATID", "class": "arm"})
    sheet = table[["PATID", "arm"]].assign(site=list("ab") * 18)
    with pytest.raises(rtlda.RtldaError) as caught:
        rtlda.read(put("m", table.iloc[:, :200].T.to_csv()), labels=put("s", sheet.to_csv()))
    lines = pickle.loads(pickle.dumps(caught.value)).lines
    assert lines[1:] == ["  label_column='arm' for 0 (18), 1 (18)", "  label_column='site' for a (18), b (18)"]


def test_limits(put):
    table = put("m", text(ROWS))
    for content in (b"s,a\n" * 600_000, b"a," * 100_000 + b"\n" + b"s,a\n" * 300):
        with pytest.raises(rtlda.RtldaError, match="limit.*500,000 rows"):
            rtlda.read(table, labels=put("s", gzip.compress(content)))
    with pytest.raises(rtlda.RtldaError, match="2,000 classes.*limit of 200"):
        rtlda.fit(np.random.default_rng(0).normal(size=(4000, 3)), np.arange(4000) // 2)


@pytest.mark.parametrize(
    "pattern", ["a{99999999999999999999}", "(a?){999999999}", "(" * 5000 + ")" * 5000, "(?L)a", "("], ids=len
)
def test_impossible_patterns(read, pattern):
    with pytest.raises(rtlda.RtldaError, match="label_pattern="):
        read(label_pattern=pattern)
    with pytest.raises(rtlda.RtldaError, match="group_pattern="):
        rtlda.evaluate(read(SHEET), group_pattern=pattern)


PROBES, SYMBOLS = ["1_at", "2_at", "3_at", "4_at"], ["TP53", "HBA1 /// HBA2", "---", "C1orf112"]
OTHERS = {
    "accessions": ["NM_000546", "U48705", "AF000001", "ENSG00000000003"],
    "numbers": ["7157", "3039 /// 3040", "1", "2"],
    "phrases": ["tumor protein p53", "hemoglobin alpha", "a protein", "open reading frame"],
    "biotypes": ["protein_coding", "lincRNA", "miRNA", "processed_pseudogene"],
}


def symbols_of(genes, path):
    """The symbol of each gene, or "" where the table has none. The table must join."""
    tables = GeneTables([path])
    symbols = tables.symbols(genes)
    tables.refuse_unused(genes)
    return symbols or [""] * len(genes)


@pytest.mark.parametrize(
    "top",
    [
        [],
        [["Probe Set ID", "Gene Title", "Gene Symbol", "Acc"]],
        [["^Annotation"], *[["!Annotation_note = a, b"]] * 300, ["#ID = id"], ["ID", "Symbol", "Gene", "GB_ACC"]],
    ],
)
def test_symbols(put, top):
    table = put("g", text([*top, *zip(PROBES, OTHERS["phrases"], SYMBOLS, OTHERS["accessions"])]))
    assert symbols_of([*PROBES[::-1], "5_at"], table) == ["C1orf112", "", "HBA1 /// HBA2", "TP53", ""]


@pytest.mark.parametrize("kind", OTHERS)
def test_other_values_are_never_symbols(put, kind):
    assert symbols_of(PROBES, put("g", text([["ID", "symbol"], *zip(PROBES, OTHERS[kind])]))) == [""] * 4


def test_genes_join_on_any_column(put):
    rows = [["ensgene", "entrez", "symbol"], ["ENSG00000000003", 7105, "TSPAN6"], ["ENSG00000000005.6", 64102, "TNMD"]]
    for ids in (["ENSG00000000003.14", "ENSG00000000005"], ["7105", "64102"], ["TSPAN6", "TNMD"]):
        assert symbols_of(ids, put("g", text(rows))) == ["TSPAN6", "TNMD"]


def test_a_row_for_one_sample_does_not_label_the_patients_others(read):
    people = [["id", "patient"], *zip(SAMPLES, "aabbccdde")]
    tumors = [["id", "patient", "class"], *zip(SAMPLES[::2], "abcde", "xyxyx")]
    assert read(people, tumors, samples=[f"{name}.bam" for name in SAMPLES]).labels[:4] == ["x", "", "y", ""]


PIECES = ["", " ", "\0", "\n", "0", "7", "X", "x", "a", "A", "-", ".", ",", "_", ".0", "é", "É", "ß", "SS", "７", "K"]
SPELLED = st.lists(st.sampled_from([*PIECES, "ENSG000007", "NM_7", "XR_7"]), max_size=3).map("".join)


@given(st.lists(SPELLED, max_size=20), st.lists(SPELLED, max_size=40))
def test_passing_over_cells_loses_no_match(ids, cells):
    quick = matching.match(ids, cells)
    assert matching.all_unversioned(cells) == list(map(matching.unversioned, cells))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(matching, "_outlines", lambda cells: [b""] * len(cells))
        assert matching.match(ids, cells) == quick
