"""qPCR and NanoString as instruments and people write them: long tables, wells, control probes and renamed genes."""

import csv
import io
import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import rtlda_cli as rtlda
from rtlda_cli.core.errors import RtldaError
from rtlda_cli.data import wells
from rtlda_cli.io import files
from rtlda_cli.io.frames import as_dataset

ASSAYS = Path(os.environ.get("RTLDA_REFERENCE_DIR", "absent")) / "data" / "assays"
SAMPLES, GENES = ["P1", "P2", "P3", "P4"], ["TP53", "MYC", "ACTB"]
X = np.random.default_rng(0).uniform(18, 33, (4, 3)).round(2)

# The lines above the rows, the row of well w for sample s and gene g with the cycle x, and the lines below.
LAYOUTS = {
    "tidy": ("sample,gene,Ct", "{s},{g},{x}", ""),
    "r": ("sample,gene,Ct", "{w},{s},{g},{x}", ""),
    "quoted": ('"","Sample.Name","Target.Name","CT"', '"{w}","{s}","{g}",{x}', ""),
    "unusual sample heading": ("Probe,Gen,Ct", "{s},{g},{x}", ""),
    "unusual gene heading": ("sample,amplicon,Cq value", "{s},{g},{x}", ""),
    "means": ("Sample Name,Target Name,Ct Mean,Ct SD", "{s},{g},{x},0.{w}", "\nAnalysis Type,Singleplex\n"),
    "quantstudio": (
        "Setting = one of many\n" * 45 + "\nWell,Omit,Sample Name,Target Name,Task,RQ,CT,Ct Mean,Delta Ct,Ct Threshold",
        "{w},false,{s},{g},UNKNOWN,1.{w},{x},20.{w},3.{w},0.2",
        "97,true,P1,MYC,UNKNOWN,,11.5,,,0.2\n98,false,mix,MYC,NTC,,Undetermined,,,0.2\n99,false,,,,,,,,\n"
        "\nAnalysis Type,Singleplex\nEndogenous Control,ACTB\n",
    ),
    "sections": (
        "* Block Type = 96\n\n[Sample Setup]\nWell,Sample Name,Target Name,Quantity\n1,P1,MYC,\n\n[Results]\n"
        "Well,Sample Name,Target Name,CT",
        "{w},{s},{g},{x}",
        "\n[Melt Curve]\nWell,Reading,Temperature\n1,1,60.5\n",
    ),
    "stepone": ("Block Type,96well\n\nWell,Sample Name,Target Name,Cт,Cт Mean", "A{w},{s},{g},{x},2{w}", ""),
    "sds": (
        "SDS 2.3 RQ Results,1.2\nFilename,run.sdm\n\n#  ,Plate,Pos,Flag,Sample,Detector,Task,Ct,Delta Ct,Omit,HMD,FOS",
        "{w},Control,A{w},Passed,{s},{g},Endogenous Control,{x},,FALSE",
        "",
    ),
    "cfx": (
        ",Well,Fluor,Target,Content,Sample,Biological Set Name,Cq,Cq Mean,Starting Quantity (SQ)",
        ",A{w},SYBR,{g},Unkn-{w},{s},,{x},2{w},NaN",
        ",H1,SYBR,MYC,Std-01,,,12.5,12.5,1000\n,H2,SYBR,MYC,Neg Ctrl,,,NaN,0,NaN\n",
    ),
    "fluidigm": (
        "Chip Run Filename,run.bml\nQuality Threshold,0.65\n\nChamber,Sample,Sample,EvaGreen,EvaGreen,Ct,Ct,Ct\n"
        "ID,Name,Type,Name,Type,Value,Quality,Call",
        "S{w}-A01,{s},Unknown,{g},Test,{x},0.{w},Pass",
        "S48-A01,P1,Unknown,MYC,Test,999,0,Fail\n",
    ),
    "openarray": (
        "Assay.Assay ID,Assay.Assay Name,ThroughHole.Ct,ThroughHole.Tm,ThroughHole.Address,SampleInfo.SampleID",
        "00_{g},{g},{x},10{w}.5,A{w},{s}",
        "",
    ),
    "lightcycler": (
        "Color,Position,Sample Name,Gene Name,Cq,Concentration,Call,Excluded,Sample Type",
        "255,A{w},{s},{g},{x},-,Positive,Unchecked,Unknown",
        "255,H1,P1,MYC,-,-,Negative,Unchecked,Unknown\n",
    ),
    "ariamx": (
        "Well,Well Type,Well Name,Dye,Target,Cq (∆Rn)",
        "A{w},Unknown,{s},FAM,{g},{x}",
        "H1,NTC,-,FAM,MYC,No Cq",
    ),
    "name for the sample": ("Pos,Name,Target,Cp,Status", "A{w},{s},{g},{x},", ""),
    "two plates": ("Well,Sample,Target,Cq", "{w},{s},{g},{x}", "Well,Sample,Target,Cq\n1,P1,MYC,No Ct\n"),
}
SPELLINGS = {
    "commas": str,
    "tabs": lambda text: text.replace(",", "\t"),
    "decimal commas": lambda text: "".join(
        line.replace(",", ";").replace(".", "," if any(s in line for s in [*GENES, "0.65"]) else ".")
        for line in text.splitlines(keepends=True)
    ),
    "upper case": str.upper,
}


def export(name):
    above, row, below = LAYOUTS[name]
    cells = [(s, g, x + step) for s, own in zip(SAMPLES, X) for g, x in zip(GENES, own) for step in (-0.1, 0.1)]
    rows = [row.format(w=w, s=s, g=g, x=f"{x:.2f}") for w, (s, g, x) in enumerate(cells, 1)]
    return "\n".join([above, *rows, below])


def tidy(value="value", **more):
    rows = [{"sample": s, "gene": g, value: x} for s, own in zip(SAMPLES, X) for g, x in zip(GENES, own)]
    return pd.DataFrame(rows).assign(**more)


def assert_whole(data, kind="cycles"):
    assert (data.samples, data.genes, data.known_kind) == (SAMPLES, GENES, kind) and data.values == approx(X)


def manifest():
    path = ASSAYS / "MANIFEST.tsv"
    lines = list(csv.DictReader(io.StringIO(path.read_text()), delimiter="\t")) if path.exists() else []
    return [pytest.param(line, id=line["arguments"]) for line in lines]


@pytest.mark.parametrize("line", manifest())
def test_real_exports(line):
    words = line["arguments"].split()
    data = rtlda.read(*(ASSAYS / word for word in words if word != "--ct"), ct="--ct" in words)
    assert data.values.shape == (int(line["samples"]), int(line["genes"]))
    row = next(i for i, sample in enumerate(data.samples) if sample.startswith(line["sample"]))
    assert data.values[row, data.genes.index(line["gene"])] == approx(float(line["value"]), abs=1e-4)


@pytest.mark.parametrize("spelling", SPELLINGS)
@pytest.mark.parametrize("layout", LAYOUTS)
def test_an_instruments_export(put, layout, spelling):
    data = rtlda.read(put("plate.txt", SPELLINGS[spelling](export(layout))))
    assert_whole(data)
    assert not data.classes


@pytest.mark.parametrize("layout", ["quantstudio", "fluidigm", "cfx", "sections"])
def test_an_export_as_a_workbook(tmp_path, layout):
    def stored(cell):
        return float(cell) if cell.replace(".", "", 1).isdecimal() else cell

    rows = [list(map(stored, line.split(","))) for line in export(layout).splitlines()]
    pd.DataFrame(rows).to_excel(tmp_path / "plate.xlsx", header=False, index=False)
    assert_whole(rtlda.read(tmp_path / "plate.xlsx"))


@pytest.mark.parametrize("value", ["value", "TPM", "NPX", "level", "-dCt", "2^-ddCt"])
def test_tidy_data_is_the_same_in_text_parquet_and_python(tmp_path, value):
    frame = tidy(value, weight=np.repeat([61.5, 70, 82, 75], 3), **{"class": np.repeat(list("abab"), 3)})
    frame.to_csv(tmp_path / "long.csv")
    frame.set_index(["sample", "gene"]).to_parquet(tmp_path / "long.parquet")
    for data in (rtlda.read(tmp_path / "long.csv"), rtlda.read(tmp_path / "long.parquet"), as_dataset(frame)):
        assert_whole(data, kind=None)
        assert data.labels == list("abab") and data.sample_info["weight"][0] == "61.5"


def test_a_frame_of_cycles_may_hold_words():
    frame = tidy().astype({"value": object})
    frame.loc[0, "value"] = "Undetermined"
    data = as_dataset(frame.drop(index=1))
    assert data.kind == "cycles" and data.values[0, 0] == 40 and np.isnan(data.values[0, data.genes.index("MYC")])


def test_a_patients_visits_are_not_averaged(put):
    frame = pd.concat([tidy(time=0), tidy(time=7)]).rename(columns={"sample": "patient"})
    data = rtlda.read(put("long.csv", frame.to_csv(index=False)))
    assert data.samples[::4] == ["P1 0", "P1 7"] and data.sample_info["patient"] == SAMPLES * 2


def test_flags_settle_the_columns(put):
    path = put("two.csv", tidy("TPM", FPKM=np.arange(12.5, 24)).to_csv(index=False))
    with pytest.raises(RtldaError, match=r"measure=.*\n  TPM\n  FPKM"):
        rtlda.read(path)
    assert_whole(rtlda.read(path, measure="tpm"), kind=None)
    path = put("melt.csv", tidy().set_axis(["Var1", "Var2", "value"], axis=1).to_csv(index=False))
    with pytest.raises(RtldaError, match=r"long=.*\n  Var1\n  Var2"):
        rtlda.read(path)
    assert_whole(rtlda.read(path, long="Var1,Var2"), kind=None)


@pytest.mark.parametrize("header", ["sample,CP,TP53,MYC,KRAS,target", "sample,EGFR,TP53,MYC,KRAS,gene"])
def test_a_wide_table_stays_wide(put, header):
    rows = [f"s{i},{i}.5,2.{i},3.{i},1.{i},{'ab'[i % 2]}" for i in range(8)]
    data = rtlda.read(put("wide.csv", "\n".join([header, *rows])))
    assert data.values.shape == (8, 4) and data.known_kind is None


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("Include\tPos\tName\tCp\tStatus\nTrue\tA1\tS1\t16.1\t\nTrue\tA2\tS2\t17.2\t\n", "name the genes"),
        (
            "No.,Color,Name,Type,Ct\n1,255,a,Unknown,20.1\n2,255,a,Unknown,20.3\n3,255,b,Unknown,21.3\n",
            "name the genes",
        ),
        ("Group,Gene,Ct\na,MYC,20.1\na,TP53,22.3\nb,MYC,21.1\nb,TP53,23.5\n", "name the samples"),
        ("Well,Sample Name,Target Name,Quantity\n1,P1,MYC,\n2,P1,TP53,\n", "has no values"),
        ("<Header>\nFileVersion,1.7\n<Code_Summary>\nCodeClass,Name,Count\nEndogenous,MYC,7\n", "RCC.*cut off"),
        ("Well,Target,Sample,Cq\nA1,,S1,20.5\nA2,,S2,21.5\n", "name the genes"),
        ("Well,Target,Sample,Cq\nA1,MYC,,20.5\nA2,MYC,,21.5\n", "name the samples"),
        ("Well,Target,Sample,Cq\nA1,MYC,NTC,38.5\nA2,MYC,water,37.5\n", "other than controls"),
        ("Sample,Target,Cq\nS1,MYC,20.5\nS1,TP53,21.5\nS2,MYC,2x.5\n", "line 4, column 3"),
        ("Sample,Target,Cq\nS1,MYC,20.5\nS1,TP53,21.5\nS2,MYC,20.5\nS2,TP", "line 5.*cut off"),
        ("Sample,Target,Cq\nS1,MYC,20.5\nS1,TP53,21.5\nS2,MYC,20,5\n", "line 4.*stray separator"),
        ("Project,NPX Manager\nNPX data\nAssay,IL8,IL6\nOlinkID,OID00471,OID00482\nA1,1.5,2.5\n", "Olink"),
        ("APOPTOSIS\thttp://example.org\tTP53\tBAX\nGROWTH\thttp://example.org\tMYC\n", "GMT"),
        ("APOPTOSIS\tna\t7157\t581\t596\nGROWTH\tna\t4609\n", "GMT"),
        ("APOPTOSIS\tcell death\tTP53\tBAX\nGROWTH\t\tMYC\tKRAS\tEGFR\n", "GMT"),
        ("".join(f"{row}," + ",".join(map(str, range(1, 13))) + "\n" for row in ["", *"ABCDEFGH"]), "as a plate"),
    ],
)
def test_a_refusal_names_the_real_cause(put, text, cause):
    with pytest.raises(RtldaError, match=cause):
        rtlda.read(put("file.txt", text))


def test_too_many_lines_are_refused_before_they_are_read(put, monkeypatch):
    monkeypatch.setattr(files, "MAX_LINES", 10)
    with pytest.raises(RtldaError, match="limit of 10 lines"):
        rtlda.read(put("long.csv", export("tidy")))


@pytest.mark.parametrize("failed", ["Undetermined", "", "0", "-1", "99", "999", "40"])
def test_wells_without_a_cycle(put, failed):
    text = f"sample,TP53,MYC\nP1,{failed},{failed}\nP1,25.5,{failed}\nP2,24.5,30.5\nP2,26.5,30.7\nNTC,38.5,37.5\n"
    path = put("wide.csv", text)
    for data in (rtlda.read(path, ct=True), as_dataset(pd.read_csv(path), ct=True)):
        assert data.values == approx(np.array([[25.5, 40], [25.5, 30.6]])) and list(data.left_out) == ["NTC"]
        assert "Replicate wells are more than 1 cycle apart in 1 cell: TP53 of P2." in data.notes


@pytest.mark.parametrize("header", ["Ct,P1,P1,P2,P2", "gene,P1 Ct,P1 Ct,P2 Ct,P2 Ct", "gene,Cq_P1,Cq_P1,Cq_P2,Cq_P2"])
def test_a_wide_header_may_say_that_values_are_cycles(put, header):
    data = rtlda.read(put("wide.csv", f"{header}\nTP53,24.5,24.7,0,26.5\nMYC,30.1,30.3,28.5,28.7\n"))
    assert (data.samples, data.kind) == (["P1", "P2"], "cycles")
    assert data.values == approx(np.array([[24.6, 30.2], [26.5, 28.6]]))


@pytest.mark.parametrize(
    ("cycles", "filled"),
    [
        ([25, 42.5, np.nan], [25, 42.5, 45]),
        ([25.5, 35, 35, 0], [25.5, 35, 35, 35]),
        ([7.5, 9.5, 26.5, 999], [7.5, 9.5, 26.5, 40]),  # after preamplification
        ([0, -1, 6.5, 2.5, 999], [0, -1, 6.5, 2.5, 6.5]),  # delta Ct
    ],
)
def test_the_limit_of_detection(cycles, filled):
    cycles = np.array(cycles)
    assert np.where(wells.have_risen(cycles), cycles, wells.limit_of_detection(cycles)).tolist() == filled


def test_cycles_are_saved_with_the_table(put, tmp_path):
    rtlda.write(rtlda.read(put("long.csv", tidy("Ct").drop(index=11).to_csv(index=False))), tmp_path / "saved.tsv")
    for ct in (False, True):
        data = rtlda.read(tmp_path / "saved.tsv", ct=ct)
        assert data.kind == "cycles" and np.isnan(data.values[-1, -1])


def test_intensities_are_not_cycles(put):
    with pytest.raises(RtldaError, match="not qPCR cycles"):
        rtlda.read(put("wide.csv", "gene,P1,P2\nTP53,250,310\nMYC,1200,870\n"), ct=True)


PROBES = [("Endogenous", "TP53"), ("Positive", "POS_A(128)"), ("Endogenous", "MYC"), ("Housekeeping", "ACTB")]
PROBES += [("Negative", "NEG_A(0)")]
COUNTS = np.random.default_rng(0).integers(100, 900, (4, 5))


def probe_rows(counts):
    return "".join(f"{kind},{name},NM_1,{','.join(map(str, own))}\n" for (kind, name), own in zip(PROBES, counts.T))


@pytest.mark.parametrize("form", ["rcc", "table", "collector", "names alone"])
def test_nanostring(put, form):
    heading, samples = "CodeClass,Name,Accession", ",".join(SAMPLES)
    rcc = f"<Header>\nFileVersion,1.7\n</Header>\n\n<Code_Summary>\n{heading},Count\n{{}}</Code_Summary>\n"
    texts = {
        "rcc": [rcc.format(probe_rows(own[None])) for own in COUNTS],
        "table": [f"{heading},{samples}\n{probe_rows(COUNTS)}"],
        "collector": [f"File name,,,{samples}\nLane ID,,,1,2,3,4\n{heading},,,,\n{probe_rows(COUNTS)}"],
        "names alone": [pd.DataFrame(COUNTS, SAMPLES, [name for _, name in PROBES]).to_csv(index_label="sample")],
    }
    data = rtlda.read(*(put(f"{sample}.RCC", text) for sample, text in zip(SAMPLES, texts[form])))
    assert (data.samples, data.genes, data.kind) == (SAMPLES, GENES, "counts")
    assert np.array_equal(data.values, COUNTS[:, [0, 2, 3]])


@pytest.mark.parametrize(
    "text", ["MYC\nTP53\nKRAS\n", "gene\ntp53\nMYC", "TP53, MYC", "TP53\ttumor protein\nMYC\tmyc\n"]
)
def test_shared_with_a_list_of_genes(put, text):
    assert rtlda.read(put("long.csv", export("tidy")), shared_with=put("list.txt", text)).genes == ["TP53", "MYC"]


HGNC = """hgnc_id\tsymbol\talias_symbol\tprev_symbol
HGNC:1\tNDC80\tHEC1|SHARED\tKNTC2
HGNC:2\tNUF2\tSHARED\t"CDCA1, OLD"
HGNC:3\tORC6\tMYC\tORC6L|OLD
HGNC:4\tMYC\t\t
"""


@pytest.mark.parametrize(
    ("theirs", "ours", "found"),
    [
        ("NDC80,NUF2,MYC", "KNTC2,CDCA1,MYC", "KNTC2,CDCA1,MYC"),
        ("KNTC2,cdca1,ORC6L", "NDC80,NUF2,ORC6", "NDC80,NUF2,ORC6"),
        ("SHARED,OLD,MYC", "NDC80,NUF2,ORC6", "SHARED,OLD,MYC"),
        ("NDC80,NUF2,ORC6", "SHARED,OLD,MYC", "NDC80,NUF2,ORC6"),
    ],
)
def test_renamed_genes(put, theirs, ours, found):
    path = put("new.csv", f"sample,{theirs}\nP1,1.5,2.5,3.5\n")
    data = rtlda.read(path, genes=put("hgnc.tsv", HGNC), expect_genes=ours.split(","))
    assert data.genes == found.split(",")


def test_a_long_table_keeps_its_order_of_samples_or_gets_one(put):
    rows = [f"{sample},{gene},25.5" for gene in GENES for sample in ("P10", "P9", "P2")]
    assert rtlda.read(put("a.csv", "\n".join(["sample,gene,Ct", *rows]))).samples == ["P10", "P9", "P2"]
    shuffled = [rows[i] for i in (0, 4, 8, 2, 1, 3, 5, 6, 7)]
    assert rtlda.read(put("b.csv", "\n".join(["sample,gene,Ct", *shuffled]))).samples == ["P2", "P9", "P10"]
