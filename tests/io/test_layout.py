"""What is a gene, a sample and an id, whatever holds the table."""

import made
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import rtlda_cli as rtlda
from rtlda_cli.core.errors import RtldaError
from rtlda_cli.io.frames import as_dataset
from rtlda_cli.io.layout import columns
from rtlda_cli.io.layout.not_genes import without_class_copies
from rtlda_cli.io.options import Options

N, P = 16, 40
Y = np.repeat([0, 1], N // 2)
LABELS = [["ill", "well"][y] for y in Y]


def table(seed=0, scale="log"):
    rng = np.random.default_rng(seed)
    logs = rng.normal(7, 1.5, P) + rng.normal(0, 0.5, (N, P))
    values = {"log": logs.round(2), "counts": rng.poisson(2**logs).astype(float), "linear": (2**logs).round(2)}
    return made.frame(values[scale])


# Each kind has several names, and gives one number for each sample...
ABOUT_SAMPLES = [
    (["Unnamed: 0.1", "X.1", "k", "g999"], lambda rng: np.arange(N) + rng.integers(2)),
    (["record_id", "MRN", "Study No"], lambda rng: rng.choice(9000, N, replace=False) + 1000),
    (["survival_time", "OS_MONTHS", "followUpDays", "Tumour size"], lambda rng: rng.integers(30, 900, N) + 400 * Y),
    (["class_code", "is_ill", "sick", "g998"], lambda rng: 3 * Y + 1),
]
# ...or for each gene.
ABOUT_GENES = [
    (["log2FoldChange", "logFC.ill_vs_well", "t.stat"], lambda rng, X: rng.normal(size=P).round(3)),
    (["padj", "FDR", "q-value", "P.Value"], lambda rng, X: rng.random(P).round(3)),
    (["Length", "eff_length", "width"], lambda rng, X: rng.integers(5000, 90_000, P)),
    (["Total", "rowSums", "all"], lambda rng, X: X.sum(axis=0).round(2)),
    (["baseMean", "Average", "mean_all"], lambda rng, X: X.mean(axis=0).round(2)),
]


def add(frame, kinds, draw, *arguments):
    added = []
    for spellings, numbers in kinds:
        if draw(st.booleans()):
            added.append(draw(st.sampled_from(spellings)))
            frame.insert(draw(st.integers(0, frame.shape[1])), added[-1], numbers(*arguments))
    return added


def written(frame, container):
    if container == "parquet":
        return frame.to_parquet()
    if container == "xlsx":
        return made.workbook(data=[list(frame.columns), *frame.to_numpy().tolist()])
    if container == "arff":
        kinds = {name: "numeric" if frame[name].dtype.kind in "fi" else "string" for name in frame}
        head = "".join(f"@attribute '{name}' {kind}\n" for name, kind in kinds.items())
        return f"@relation r\n{head}@data\n{frame.to_csv(index=False, header=False)}"
    return frame.to_csv(index=False, sep={"csv": ",", "tsv": "\t"}[container])


@given(st.data(), made.seeds, st.sampled_from(["log", "counts", "linear"]))
def test_one_table_in_every_container_and_layout(tmp_path_factory, drawn, seed, scale):
    clean, rng, draw = table(seed, scale), np.random.default_rng(seed), drawn.draw
    container = draw(st.sampled_from(["csv", "tsv", "xlsx", "parquet", "arff", "frame"]))
    frame = clean.copy()
    about_samples = add(frame, ABOUT_SAMPLES, draw, rng)
    extras = list(about_samples)
    if container in ("arff", "frame") or draw(st.booleans()):
        frame = frame.rename_axis("sample").reset_index()
    else:
        genes = clean.T.copy()
        extras += add(genes, ABOUT_GENES, draw, rng, clean.to_numpy())
        frame = frame.T.reindex(columns=genes.columns).fillna(genes)
        frame = frame.rename_axis(draw(st.sampled_from(["gene", "Symbol", "probe_id"]))).reset_index()
    if draw(st.booleans()):
        frame.insert(0, draw(st.sampled_from(["Unnamed: 0", "No.", "index"])), np.arange(len(frame)) + 1)

    if container == "frame":
        data = as_dataset(frame, LABELS)
    else:
        folder, content = tmp_path_factory.mktemp("layout"), written(frame, container)
        (folder / "data").write_bytes(content.encode() if isinstance(content, str) else content)
        (folder / "labels").write_text(made.text([["sample", "class"], *zip(clean.index, LABELS)]))
        data = rtlda.read(folder / "data", labels=folder / "labels")
    assert (data.samples, data.genes, data.labels) == (list(clean.index), list(clean.columns), LABELS)
    assert np.array_equal(data.values, clean)
    assert set(extras) <= {one.name for one in data.set_aside} | set(data.sample_info)
    assert set(about_samples) <= set(data.sample_info)


def read(put, frame, **settings):
    return rtlda.read(put("table.csv", frame.to_csv()), **settings)


@pytest.mark.parametrize(
    "values",
    [
        np.where(Y, 2.0, np.linspace(9, 11, N)),  # floored in one class
        np.where(Y, 2.0, 12.0),  # at the floor in one, and at the ceiling in the other
        np.linspace(5.1, 9.3, N),  # rises with time
    ],
)
def test_a_gene_that_separates_the_classes_is_a_gene(values):
    frame = table().clip(2, 12).assign(g7=values)
    frame.iloc[0, :2] = 2, 12
    assert as_dataset(frame, LABELS).genes == list(frame.columns)


def test_a_number_far_off_the_scale_is_no_gene_though_named_like_one():
    assert "g7" in as_dataset(table().assign(g7=np.linspace(40.5, 90, N))).sample_info


def test_a_marker_among_genotypes_is_a_gene():
    frame = made.frame(np.random.default_rng(0).integers(2, size=(N, P))).assign(g7=Y)
    assert "g7" in as_dataset(frame, LABELS).genes


def test_low_counts_match_a_few_samples_classes_by_chance():
    frame = made.frame(np.random.default_rng(0).poisson(0.5, (6, 500))).assign(Y_RNA=[0, 0, 0, 1, 1, 1])
    assert len(as_dataset(frame, list("aaabbb")).genes) == 501


def test_a_small_table_keeps_its_measurements():
    rng = np.random.default_rng(0)
    sizes = {"Sepal.Length": rng.normal(5, 1, N), "weight": rng.integers(900, 5000, N), "petals": 4 + Y}
    data = as_dataset(pd.DataFrame({"Id": np.arange(N) + 1, **sizes, "class_code": Y}), LABELS)
    assert data.genes == list(sizes)


def test_a_class_copy_that_went_through_a_step_is_refused():
    data = rtlda.preprocess(as_dataset(table(scale="linear").assign(g99=1.5 + Y)), preset="none", log=2)
    with pytest.raises(RtldaError, match=r"'g99' is a copy of the class.*annotation"):
        without_class_copies(data.with_labels(LABELS))


def test_a_table_of_test_results_is_refused(put):
    results = pd.DataFrame(table().T.to_numpy()[:, :5], table().columns, ["logFC", "logCPM", "LR", "PValue", "FDR"])
    with pytest.raises(RtldaError, match=r"test results \(logFC"):
        read(put, results)


@pytest.mark.parametrize("samples", ["A B C D E F", "SD_1 SD_2 PD_1 PD_2 FDR1 FDR2", "Max Rex Bo Min Spot Fido"])
def test_samples_that_are_named_like_statistics(put, samples):
    assert read(put, table()[:6].set_axis(samples.split()).T).samples == samples.split()


@pytest.mark.parametrize("name", ["Total", "Gesamt"])
def test_a_total_under_the_samples_is_no_sample(put, name):
    frame = table().rename_axis("sample")
    frame.loc[name] = frame.sum()
    assert np.array_equal(read(put, frame).values, table())


def test_a_column_in_doubt_names_the_flag(put):
    frame = table().T.assign(conservation=np.random.default_rng(0).random(P))
    with pytest.raises(RtldaError, match=r"'conservation' is unlike the samples.*samples_in"):
        read(put, frame)
    assert read(put, frame, samples_in="columns").samples[-1] == "conservation"


@pytest.mark.parametrize("none", ["---", "-", "NA", "unknown", "no_symbol", ""])
def test_rows_without_an_id_are_not_one_gene(put, none):
    data = read(put, table().T.set_axis([none] * 5 + list(table().columns[5:])))
    assert np.array_equal(data.values, table()) and data.genes[4:6] == ["unnamed 5", "g6"]


@pytest.mark.parametrize("heading", ["Symbol", "name", "whatever"])
def test_row_numbers_before_ids(put, heading):
    frame = table().T.rename_axis(heading).reset_index()
    assert read(put, frame[::-2]).genes == list(table().columns[::-2])


def test_symbols_beside_entrez_ids(put):
    frame = table().T.rename_axis("Hugo_Symbol")
    frame.insert(0, "Entrez_Gene_Id", np.arange(P) * 37 % 101)
    data = read(put, frame)
    assert (data.genes, data.samples) == (list(table().columns), list(table().index))


def calls(model, data):
    return made.probabilities(model, data).tolist()


@pytest.mark.parametrize("width", [P, 700])
@pytest.mark.parametrize("filtered", [False, True])
def test_positions_match_only_in_tables_that_are_equally_wide(width, filtered):
    X = 2 ** (made.study((8, 8), width)[0] + 9)
    data = rtlda.preprocess(X, preset="dudoit") if filtered else X
    model = made.fit(data, Y, k=3)
    assert len(calls(model, X)) == N
    for wider_or_narrower in (np.hstack([X[:, :1], X]), X[:, :-1]):
        with pytest.raises(RtldaError, match="equally wide"):
            calls(model, wider_or_narrower)
    with pytest.raises(RtldaError, match="only positions"):
        calls(model, pd.DataFrame(np.hstack([X, X]), columns=np.arange(2 * width)[::-1] + 1))


def test_positions_from_zero_and_from_one_are_the_same():
    X = table().to_numpy()
    model = made.fit(X, Y, k=3)
    assert calls(model, pd.DataFrame(X)) == calls(model, X) == calls(made.fit(pd.DataFrame(X), Y, k=3), X)


def test_positions_are_not_entrez_ids():
    frame = table().set_axis(np.arange(P) * 2 + 1, axis=1)
    with pytest.raises(RtldaError, match="no gene ids"):
        calls(made.fit(frame, Y, k=3), np.tile(frame, 2))


def test_unnamed_genes_match_only_in_the_same_order():
    frame = table().assign(g1=table().g1 + 9 * Y).rename(columns={"g1": "---", "g40": "---"})
    model = made.fit(frame, Y, k=1)
    assert model.genes == ["unnamed 1"] and len(calls(model, frame)) == N
    with pytest.raises(RtldaError, match="lack"):
        calls(model, frame.iloc[:, ::-1])


def test_a_models_gene_is_a_gene_whatever_it_looks_like_in_new_samples():
    frame = table(scale="counts").assign(g1=100 + 5000 * Y + np.arange(N) % 3)
    model, new = made.fit(frame, Y, k=1), frame.assign(g1=np.arange(N) + 100)
    assert "g1" not in as_dataset(new).genes
    assert (made.probabilities(model, new)[:, 0] > 0.5).all()


@pytest.mark.parametrize("name", ["Age", "Sample_ID", "time (h)", "dose 2", "s3 p-Value", "ABS_CALL", "", "TP53"])
def test_a_column_amid_a_wide_table_is_judged_as_one_at_its_edge(name, monkeypatch):
    header = ["id", *(f"g{j}" for j in range(P)), name, *(f"h{j}" for j in range(P))]
    rows = [[f"s{i}", *("P" if "CALL" in name == own else f"{i}.5" for own in header[1:])] for i in range(N)]
    options = Options(annotations=["Dose 2"])
    quick = columns.of_text(header, rows, options)
    assert (P + 1 in quick[1]) == (name in ("", "TP53"))
    monkeypatch.setattr(columns, "EDGE", len(header))
    assert columns.of_text(header, rows, options) == quick
