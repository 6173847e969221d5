"""What counters and instruments export: a file for each sample, summary rows, and several measures of a sample."""

import bz2
import gzip
import lzma

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import xlwt

import rtlda_cli as rtlda
from rtlda_cli.core.errors import RtldaError

GENES = [f"ENSG{i:05}" for i in range(60)]
SAMPLES = ["a1", "a2", "b1", "b2"]
X = np.random.default_rng(0).integers(10, 900, (4, 60))
STAR_TALLIES = ["N_unmapped", "N_multimapping", "N_noFeature", "N_ambiguous"]
GDC = "gene_id\tgene_name\tunstranded\tstranded_first\tstranded_second\ttpm_unstranded\tfpkm_unstranded\n"

# The lines before the genes, the line of a gene g with the count x, and the lines after the genes.
COUNTERS = {
    "htseq": ("", "{g}\t{x}", "__no_feature\t9000\n__too_low_aQual\t0\n"),
    "htseq with names": ("", "{g}\tn{g}\t{x}", "no_feature\t\t9000\nambiguous\t\t3\n"),
    "star": ("".join(f"{name}\t7\t8\t9\n" for name in STAR_TALLIES), "{g}\t{x}\t1\t{x}", ""),
    "gdc": (f"# gene-model: v36\n{GDC}N_unmapped\t\t7\t7\t7\t\t\n", "{g}\tn{g}\t{x}\t1\t2\t0.5\t0.25", ""),
    "salmon": ("Name\tLength\tEffectiveLength\tTPM\tNumReads\n", "{g}\t900\t700.5\t1.5\t{x}", ""),
    "kallisto": ("target_id\tlength\teff_length\test_counts\ttpm\n", "{g}\t900\t700.5\t{x}\t1.5", ""),
    "rsem": ("gene_id\ttranscript_id(s)\tlength\texpected_count\tTPM\tFPKM\n", "{g}\tt1,t2\t9\t{x}\t1.5\t2.5", ""),
    "mirna": ("miRNA_ID\tread_count\treads_per_million_miRNA_mapped\tcross-mapped\n", "{g}\t{x}\t1.5\tN", ""),
    "quoted csv": ('"","count"\n', '"{g}",{x}', ""),
    "any heading": ("gene\tlevel\n", "{g}\t{x}", ""),
    "spaces": ("", "{g} {x}", ""),
}


def counter_files(folder, kind, name="{}.counts.txt"):
    before, line, after = COUNTERS[kind]
    paths = [folder / name.format(sample) for sample in SAMPLES]
    for path, counts in zip(paths, X):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(before + "".join(line.format(g=g, x=x) + "\n" for g, x in zip(GENES, counts)) + after)
    return paths


def wide(header, columns, before=""):
    rows = [header, *zip(GENES, *columns)]
    return before + "".join("\t".join(map(str, row)) + "\n" for row in rows)


def assert_whole(data, samples=SAMPLES):
    assert data.samples == samples and data.genes == GENES and np.array_equal(data.values, X)


@pytest.mark.parametrize("kind", COUNTERS)
def test_one_file_for_each_sample(tmp_path, kind):
    data = rtlda.read(*counter_files(tmp_path, kind))
    assert_whole(data)
    assert data.sample_info == {"file": [f"{sample}.counts.txt" for sample in SAMPLES]} and not data.classes


@pytest.mark.parametrize("kind", ["htseq", "star", "salmon"])
def test_a_comment_at_the_end_of_a_short_file(tmp_path, kind):
    (path, *_) = counter_files(tmp_path, kind)
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:20]) + "# the end\n")
    data = rtlda.read(path)
    assert data.samples == ["a1"] and np.array_equal(data.values[0, :15], X[0, :15])


@pytest.mark.parametrize("name", ["{}/quant.sf", "{}/out/mine.dat", "{}ReadsPerGene.out.tab"])
def test_the_file_or_its_folder_names_the_sample(tmp_path, name):
    assert_whole(rtlda.read(*counter_files(tmp_path, "salmon", name)))


def test_a_lone_sample_keeps_the_name_in_its_header(put):
    assert rtlda.read(put("new.tsv", wide(["gene", "101"], X[:1]))).samples == ["101"]


def test_a_bad_count_is_refused_with_its_line(put):
    with pytest.raises(RtldaError, match="line 3"):
        rtlda.read(put("s.txt", "g1\t1\ng2\t2\ng3\tx\ng4\t4\ng5\t5\n"))


def test_a_stranded_library_is_pointed_out(tmp_path):
    paths = counter_files(tmp_path, "star")
    assert any("stranded library" in note and "stranded_second" in note for note in rtlda.read(*paths).notes)
    assert not any("library" in note for note in rtlda.read(*paths, measure="stranded_second").notes)
    assert (rtlda.read(*paths, measure="stranded_first").values == 1).all()


@pytest.mark.parametrize("tally", ["__no_feature", "X__ambiguous", "N_noFeature", "Unassigned_Secondary", "N_lost"])
@pytest.mark.parametrize("container", ["to_csv", "to_parquet"])
def test_summary_rows(tmp_path, tally, container):
    frame = pd.DataFrame(X.T, pd.Index(GENES, name="gene"), SAMPLES)
    frame.loc[tally] = [5000, 6000, 7000, 8000]
    getattr(frame, container)(tmp_path / "table")
    data = rtlda.read(tmp_path / "table")
    assert_whole(data)
    assert [one.name for one in data.set_aside] == [tally]


def test_an_abundant_gene_is_no_summary(put):
    assert rtlda.read(put("s.txt", wide(["g", 5], X[:1]) + "HBB\t900000\n")).genes[-1] == "HBB"


def test_files_of_several_samples_are_an_annotation_when_asked_for(put):
    paths = [put(name, wide(["gene", *SAMPLES[i : i + 2]], X[i : i + 2])) for name, i in (("a", 0), ("b", 2))]
    assert not rtlda.read(*paths).classes
    data = rtlda.read(*paths, annotations=["file"])
    assert data.sample_info["file"] == ["a", "a", "b", "b"] and not data.classes


def two_measures(first, second):
    header = ["gene", *(form.format(sample) for sample in SAMPLES for form in (first, second))]
    return header, [column for counts in X for column in (counts / 8, counts)]


@pytest.mark.parametrize(
    "forms",
    [
        ("{}_FPKM", "{}_count"),
        ("{}_norm_count", "{}_raw_count"),
        ("{}_other", "{}_counts"),
        ("{}_TPM", "{}"),
        ("{}FPKM", "{}Count"),
        ("{} (TPM)", "{} (count)"),
        ("MIN_Signal-{}", "AVG_Signal-{}"),
        ("{}.Detection Pval", "{}.AVG_Signal"),
    ],
)
def test_the_usual_measure_is_taken(put, forms):
    data = rtlda.read(put("t", wide(*two_measures(*forms))))
    assert_whole(data)
    assert len(data.set_aside) == 1 and any("measure" in note for note in data.notes)


def test_a_row_of_classes_under_measures(put):
    header, columns = two_measures("{}_FPKM", "{}_count")
    assert rtlda.read(put("t", wide(["class", *"xxxxyyyy"], columns, "\t".join(header) + "\n"))).labels == [*"xxyy"]


@pytest.mark.parametrize(("first", "after"), [("ENSG99", ""), ("A1BG", "__no_feature\t9\t8\t7\t6\n")])
def test_counts_of_several_samples_need_a_header(put, first, after):
    with pytest.raises(RtldaError, match="Add a header"):
        rtlda.read(put("t", wide([first, 31, 45, 12, 77], X) + after))


def test_measures_in_parquet(tmp_path):
    header, columns = two_measures("{}_FPKM", "{}_count")
    pd.DataFrame(dict(zip(header, [GENES, *columns]))).to_parquet(tmp_path / "t")
    assert_whole(rtlda.read(tmp_path / "t"))


def test_without_a_usual_measure_the_user_chooses(put):
    path = put("t", wide(*two_measures("{}_FPKM", "{}_TPM")))
    for measure in (None, "count"):
        with pytest.raises(RtldaError, match="measure"):
            rtlda.read(path, measure=measure)
    assert_whole(rtlda.read(path, measure="tpm"))


def test_a_sample_without_the_measure_is_refused(put):
    with pytest.raises(RtldaError, match="count for b2"):
        header, columns = two_measures("{}_FPKM", "{}_count")
        rtlda.read(put("t", wide(header[:-1], columns[:-1])))


@pytest.mark.parametrize(
    "samples",
    [
        "tumor_1 tumor_2 normal_1 normal_2",
        "p1_pre p1_post p2_pre p2_post",
        "p1_norm p1_tumor p2_norm p2_tumor",
        "p1_norm_count p1_tumor_count p2_norm_count p2_tumor_count",
        "alpha_1 alpha_2 beta_1 beta_2",
        "s_5_min s_10_min t_5_min t_10_min",
    ],
)
def test_samples_are_not_measures(put, samples):
    assert_whole(rtlda.read(put("t", wide(["gene", *samples.split()], X))), samples.split())


def test_illumina_report_in_sections(put):
    header, columns = two_measures("{}.Detection Pval", "{}.AVG_Signal")
    before = "[Header]\nGSGX Version\t1.9.0\nNormalization\tnone\n[Sample Probe Profile]\n"
    table = wide([*header, "GI"], [*columns, range(500, 560)], before)
    assert_whole(rtlda.read(put("t", table + "[Control Probe Profile]\nTargetID\tx\nbiotin\t3\n")))


@pytest.mark.parametrize("corner", ["Hybridization REF", ""])
def test_measures_in_a_second_row(put, corner):
    _, columns = two_measures("", "")
    before = "\t".join([corner, *np.repeat(SAMPLES, 2)]) + "\n"
    assert_whole(rtlda.read(put("t", wide(["Reporter REF", *["Detection", "Signal"] * 4], columns, before))))


@pytest.mark.parametrize("kinds", [("continuous", "discrete", "string"), ("c", "d", "s")])
def test_orange(put, kinds):
    number, nominal, string = kinds
    rows = [
        [*GENES, "junk", "tissue", "who"],
        [*[number] * 61, nominal, string],
        [*[""] * 60, "ignore", "class", "meta"],
        *([*counts, 1, sample[0], sample] for sample, counts in zip(SAMPLES, X)),
    ]
    data = rtlda.read(put("t", "".join("\t".join(map(str, row)) + "\n" for row in rows)))
    assert_whole(data)
    assert data.labels == ["a", "a", "b", "b"]


def test_xls(tmp_path):
    book = xlwt.Workbook()
    page = book.add_sheet("counts")
    for i, row in enumerate([["gene", *SAMPLES], *zip(GENES, *X.tolist())]):
        for j, cell in enumerate(row):
            page.write(i, j, cell)
    book.save(tmp_path / "t")
    assert_whole(rtlda.read(tmp_path / "t"))


@pytest.mark.parametrize("pack", [gzip.compress, lzma.compress])
@pytest.mark.parametrize(("name", "function"), [("t.RData", "load"), ("t.rda", "load"), ("t.RDS", "readRDS")])
def test_files_of_r_are_refused_with_the_way_out(put, pack, name, function):
    with pytest.raises(RtldaError, match=rf'{function}\(".*{name}"\).*write\.csv'):
        rtlda.read(put(name, pack(b"X\n" + bytes(50))))


@pytest.mark.parametrize(
    ("packer", "pack"), [("bzip2", bz2.compress), ("xz", lzma.compress), ("zstd", pa.Codec("zstd").compress)]
)
def test_other_compression_is_named(put, packer, pack):
    with pytest.raises(RtldaError, match=f"{packer} -dc"):
        rtlda.read(put("t", bytes(pack(b"gene,a\n"))))
