"""Write the benchmarks' inputs into the current folder. All are seeded, and nothing was tuned to them."""

from pathlib import Path

import numpy as np
import pandas as pd

import rtlda_cli as rtlda


def simulated(name: str, samples: int, genes: int, decimals: int | None = 4) -> rtlda.Dataset:
    """Logged expression with ten shared factors, and a hundred genes that differ between two classes."""
    rng = np.random.default_rng([samples, genes])
    y = rng.random(samples) < 0.45
    X = rng.normal(size=(samples, genes)) + 0.2 * rng.normal(size=(samples, 10)) @ rng.normal(size=(10, genes))
    X[:, :100] += 0.35 * y[:, None]
    X = X * np.exp(rng.normal(-0.5, 0.3, genes)) + rng.normal(8, 1.5, genes)
    ids = [f"s{i}" for i in range(samples)]
    labels = np.where(y, "case", "control").tolist()
    data = rtlda.Dataset(X if decimals is None else X.round(decimals), ids, [f"g{j}" for j in range(genes)])
    pd.DataFrame({"sample": ids, "class": labels}).to_csv(f"{name}.labels.csv", index=False)
    plain(data, name)
    return data.with_labels(labels)


def plain(data: rtlda.Dataset, name: str) -> None:
    rtlda.write(rtlda.Dataset(data.values, data.samples, data.genes), "plain.csv")
    Path(f"{name}.tsv").write_bytes(Path("plain.csv").read_bytes().replace(b",", b"\t"))
    Path("plain.csv").unlink()


leukemia = rtlda.load_dataset("leukemia")
np.savez("leukemia.npz", X=np.ascontiguousarray(leukemia.values), y=np.array(leukemia.labels) == "AML")
leukemia.values.T.tofile("leukemia.bin")
Path("leukemia.labels").write_text("\n".join(leukemia.labels) + "\n")
rtlda.write(rtlda.preprocess(leukemia, preset="none"), "leukemia.tsv")
plain(leukemia.take_samples([0]), "one")
rtlda.save_model(rtlda.fit(rtlda.preprocess(leukemia.take_samples(range(1, 72)), preset="logged"), k=500), "model.json")

large = simulated("large", 1000, 20_000)
rtlda.write(large, "large.gct")
np.savez("large.npz", X=large.values, y=np.array(large.labels) == "case")
rtlda.save_model(rtlda.fit(rtlda.preprocess(large, preset="logged"), k=500), "large.json")
simulated("digits", 1000, 20_000, decimals=None)
simulated("base", 200, 20_000)
simulated("genes", 200, 200_000)
simulated("samples", 2000, 20_000)
simulated("wide", 200, 50_000)
simulated("course", 200, 20_000)
visits = np.arange(200)
sheet = {
    "sample": [f"s{i}" for i in visits],
    "subject": visits // 5,
    "time": visits % 5,
    "class": visits // 100,
}
pd.DataFrame(sheet).to_csv("course.labels.csv", index=False)
Path("ready").touch()
