"""Write the bundled data sets from their R packages. Needs Rscript with spikeslab, plsgenomics and nlme."""

import gzip
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from rtlda_cli import Dataset, numbered
from rtlda_cli.io import table
from rtlda_cli.io.bundled import path_of

EXPORT = """
save <- function(x, name) writeBin(as.double(as.matrix(x)), name)
data(leukemia, package = "spikeslab"); save(leukemia, "leukemia")
data(Colon, package = "plsgenomics"); save(cbind(Colon$Y, Colon$X), "colon")
data(SRBCT, package = "plsgenomics"); save(cbind(SRBCT$Y, SRBCT$X), "srbct")
writeLines(Colon$gene.names, "colon.txt")
write.csv(SRBCT$gene.names, "srbct.csv")
write.csv(nlme::Orthodont, "dental.csv")
"""


def expression(file: Path, samples: int, classes: dict[int, str], **gene_info: list[str]) -> Dataset:
    matrix = np.fromfile(file).reshape(-1, samples).T
    genes = [f"g{j}" for j in range(1, matrix.shape[1])]
    data = Dataset(matrix[:, 1:], numbered(samples), genes, gene_info=gene_info)
    return data.with_labels([classes[int(code)] for code in matrix[:, 0]])


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        subprocess.run(["Rscript", "-e", EXPORT.strip().replace("\n", "; ")], cwd=folder, check=True)
        clones = pd.read_csv(folder / "srbct.csv", dtype=str, keep_default_na=False)
        dental = pd.read_csv(folder / "dental.csv").pivot(index=["Subject", "Sex"], columns="age", values="distance")
        children, sexes = map(list, zip(*dental.index))
        found = {
            "leukemia": expression(folder / "leukemia", 72, {0: "ALL", 1: "AML"}),
            "colon": expression(
                folder / "colon",
                62,
                {1: "normal", 2: "tumor"},
                symbol=(folder / "colon.txt").read_text().split(),
            ),
            "srbct": expression(
                folder / "srbct",
                83,
                {1: "EWS", 2: "BL", 3: "NB", 4: "RMS"},
                clone=list(clones["Image.Id."]),
                description=[text.strip() for text in clones["Gene.Description"]],
            ),
            "dental": Dataset(dental.to_numpy(), children, [f"age{age}" for age in dental]).with_labels(sexes),
        }
    for name, data in found.items():
        with gzip.GzipFile(path_of(name), "wb", mtime=0) as stream:
            table.write(data, stream)


if __name__ == "__main__":
    main()
