"""Write the benchmarks' inputs into the current folder. All are seeded."""

from pathlib import Path

import numpy as np
import pandas as pd

import rtlda_cli as rtlda


def simulated(name: str, samples: int, genes: int, shares=(0.65, 0.35), laboratory: int = 0) -> rtlda.Dataset:
    """Logged expression with ten shared factors. Each class but the first has a hundred genes of its own."""
    biology, rng = np.random.default_rng(genes), np.random.default_rng([samples, genes, len(shares), laboratory])
    y = rng.permutation(np.searchsorted(np.cumsum(shares), (np.arange(samples) + 0.5) / samples))
    X = rng.normal(size=(samples, genes)) + 0.2 * rng.normal(size=(samples, 10)) @ biology.normal(size=(10, genes))
    for code in range(1, len(shares)):
        X[y == code, 100 * code : 100 * (code + 1)] += 0.35
    X = X * np.exp(biology.normal(-0.5, 0.3, genes)) + biology.normal(8, 1.5, genes)
    if laboratory:
        X += rng.normal(0, 0.8, genes)
    ids = [f"s{i}" for i in range(samples)]
    data = rtlda.Dataset(X.round(4), ids, [f"g{j}" for j in range(genes)])
    plain(data, name)
    for suffix, codes in {"labels": y, "shuffled": rng.permutation(y)}.items():
        pd.DataFrame({"sample": ids, "class": [f"c{code}" for code in codes]}).to_csv(
            f"{name}.{suffix}.csv", index=False
        )
    return data.with_labels([f"c{code}" for code in y])


def plain(data: rtlda.Dataset, name: str) -> None:
    rtlda.write(rtlda.Dataset(data.values, data.samples, data.genes), "plain.csv")
    Path(f"{name}.tsv").write_bytes(Path("plain.csv").read_bytes().replace(b",", b"\t"))
    Path("plain.csv").unlink()


def for_r(data: rtlda.Dataset, name: str) -> None:
    data.values.T.tofile(f"{name}.bin")
    Path(f"{name}.labels").write_text("\n".join(data.labels) + "\n")


leukemia = rtlda.load_dataset("leukemia")
np.savez("leukemia.npz", X=np.ascontiguousarray(leukemia.values), y=np.array(leukemia.labels) == "AML")
for_r(leukemia, "leukemia")

large = simulated("large", 1000, 20_000)
wide = pd.DataFrame(large.values[:250], large.samples[:250], large.genes)
wide.stack().rename_axis(["sample", "gene"]).rename("value").to_csv("long.csv")
simulated("four", 600, 20_000, (0.4, 0.25, 0.2, 0.15))
medium = simulated("medium", 600, 20_000)
np.savez("medium.npz", X=medium.values, y=np.array(medium.labels) == "c1")

base = simulated("base", 200, 20_000)
for_r(base, "base")
cohort = simulated("cohort", 200, 20_000, laboratory=1)
for_r(cohort, "cohort")
plain(cohort.take_samples(range(10)), "references")
plain(simulated("patient", 1, 20_000), "patient")
for rule in ("blend", "panel", "portable"):
    rtlda.save_model(rtlda.fit(rtlda.preprocess(base), rule=rule), f"{rule}.json")
Path("signature.tsv").write_text("".join(f"g{j}\t{'up' if j < 200 else 'down'}\n" for j in range(190, 210)))
Path("platform.tsv").write_text("ID\tGene Symbol\n" + "".join(f"g{j}\tSYM{j // 3}\n" for j in range(1_000_000)))
folds = rtlda.evaluate(base, k=10).predictions().pivot(index="sample", columns="repeat", values="fold")
folds.loc[base.samples].to_csv("base.folds.csv")
pd.DataFrame(base.values[:100].T, base.genes, base.samples[:100]).to_excel("base.xlsx", index_label="gene")

simulated("genes", 200, 200_000)
simulated("samples", 2000, 20_000)
simulated("classes", 200, 20_000, np.full(20, 0.05))
Path("ready").touch()
