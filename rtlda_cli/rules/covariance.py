"""Matrices of the form ridge I + scale L'L, handled through the smaller of LL' and L'L."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from ..data.arrays import Array, inner_products
from ..data.folds import renumbered

SINGULAR = 1e-13  # an eigenvalue or a ridge this small beside the matrix is rounding noise
LEAST_DF_LEFT = 1e-12  # keeps theta finite when the fit uses every degree of freedom
LEAST_LEFT = 1e-9  # of a direction's variance, once a group is taken out; without a ridge it can be exactly 0


class Scatter:
    """L'L, where `rows` is L (n x p). `solve` and `eigenvalues` also take a stack of such matrices."""

    def __init__(self, rows: Array, gram: Array | None = None) -> None:
        """`gram` is LL', if the caller has it already."""
        self.rows = rows
        self.wide = rows.shape[-1] > rows.shape[-2]
        if self.wide:
            self.small = rows @ rows.mT if gram is None else gram
        else:
            self.small = rows.mT @ rows
        self.trace = np.trace(self.small, axis1=-2, axis2=-1)

    @cached_property
    def eigenvalues(self) -> Array:
        return np.linalg.eigvalsh(self.small).clip(0)

    @cached_property
    def spectrum(self) -> tuple[Array, Array]:
        values, vectors = np.linalg.eigh(self.small)
        return values.clip(0), vectors

    @property
    def has_full_rank(self) -> bool:
        return bool(not self.wide and self.eigenvalues[0] > SINGULAR * self.eigenvalues[-1])

    def on_axes(self, z: Array) -> Array:
        """The rows of z along the principal axes. When p > n, each axis is as long as its singular value."""
        return (z @ self.rows.T if self.wide else z) @ self.spectrum[1]

    def rotated(self, z: Array) -> "Rotated":
        return Rotated(z, self.on_axes(z))

    def solve(self, vectors: Array, ridge: float | Array) -> Array:
        """(L'L + ridge I)^-1 applied to each row of `vectors`; by Woodbury's identity when p > n."""
        ridge = np.asarray(ridge)[..., None, None]
        system = self.small + ridge * np.eye(self.small.shape[-1])
        if not self.wide:
            return np.linalg.solve(system, vectors.mT).mT
        return (vectors - np.linalg.solve(system, inner_products(self.rows, vectors)).mT @ self.rows) / ridge


class Rotated:
    """`rows` and, in `on_axes`, the same along a scatter's principal axes. It serves every ridge and scale."""

    def __init__(self, rows: Array, on_axes: Array) -> None:
        self.rows, self.on_axes = rows, on_axes
        self.lengths, self.squares = np.einsum("ij,ij->i", rows, rows), on_axes**2


@dataclass(frozen=True, eq=False)
class Covariance:
    """C = ridge I + scale L'L in `dimension` dimensions. One eigendecomposition serves every ridge.

    L may have fewer columns than that, when `compress` has dropped directions that hold no data.
    """

    scatter: Scatter
    scale: float
    ridge: float
    dimension: int

    @cached_property
    def variances(self) -> Array:
        """C's eigenvalues, but for those that equal the ridge."""
        return self.ridge + self.scale * self.scatter.spectrum[0]

    @property
    def log_det(self) -> float:
        rest = self.dimension - len(self.variances)
        return float(np.log(self.variances).sum() + (rest * np.log(self.ridge) if rest else 0))

    def distances(self, rows: Array | Rotated) -> Array:
        """z' C^-1 z for each row z."""
        z = rows if isinstance(rows, Rotated) else self.scatter.rotated(rows)
        if not self.scatter.wide:
            return z.squares @ (1 / self.variances)
        return (z.lengths - z.squares @ (self.scale / self.variances)) / self.ridge

    def solve(self, z: Array) -> Array:
        """C^-1 applied to each row of z."""
        scatter = self.scatter
        solved = scatter.on_axes(z) / self.variances @ scatter.spectrum[1].T
        return (z - self.scale * solved @ scatter.rows) / self.ridge if scatter.wide else solved

    def products(self, rotated: Rotated, members: Array) -> Array:
        """z C^-1 z' for each of a stack of matrices z. Each row of `members` has the rows of one."""
        if members.shape[1] == 1:
            return self.distances(rotated)[members, None]
        z, on_axes = rotated.rows[members], rotated.on_axes[members]
        if not self.scatter.wide:
            return on_axes / self.variances @ on_axes.mT
        return (z @ z.mT - on_axes * (self.scale / self.variances) @ on_axes.mT) / self.ridge

    def trace_against(self, other: "Covariance") -> float:
        """tr(C^-1 other)."""
        rest = self.dimension - len(self.variances)
        inverse = (1 / self.variances).sum() + (rest / self.ridge if rest else 0)
        return float(other.ridge * inverse + other.scale * self.distances(other.scatter.rows).sum())


def held_out_distances(C: Covariance, residuals: Rotated, weights: Array, codes: Array, groups: Array) -> Array:
    """For each sample, r' C^-1 r with its group taken out of C: as if it had not helped to estimate C.

    C is a ridge plus `C.scale` times the sum of weight r r' over the `residuals` (samples x variables) from the
    class means, and perhaps more.
    Taking out a group with residuals R moves the class means too. It removes R'GR from a scatter, where G is I plus
    1/(N_c - n_c) for each pair from class c, of which the group has n_c. Woodbury's identity does the rest.
    """
    groups, class_sizes = renumbered(groups), np.bincount(codes)
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    distances = np.zeros(len(codes))
    for size in set(sizes.tolist()):
        members = order[sizes[groups[order]] == size].reshape(-1, size)  # the groups of this size, one in each row
        same_class = codes[members][:, :, None] == codes[members][:, None, :]
        others = class_sizes[codes[members]] - same_class.sum(axis=2)
        G = np.eye(size) + same_class / np.maximum(others, 1)[:, :, None]
        H = C.products(residuals, members)
        removed = (1 - LEAST_LEFT) * C.scale * (weights[members] * (others > 0))[:, :, None] * G
        without = np.linalg.solve(np.eye(size) - H @ removed, H)
        # Residuals from a class's own mean are too short, and those from the others' mean as much too long.
        distances[members] = np.einsum("gij,gji->gi", G, without)
    return distances


def default_ridge(trace: Any, n: int, p: int) -> Any:
    """Hyodo's tr(S) / (n sqrt(p)), from `trace` = tr(R'R)."""
    return trace / n / (n * np.sqrt(p))


def theta(scatter: Scatter, n: int, ridge: Any) -> Any:
    """The mean squared distance that estimating a class mean from one sample would add."""
    s = scatter.eigenvalues / n
    df = (s / (s + np.asarray(ridge)[..., None])).sum(axis=-1)
    return df / np.maximum(1 - df / n, LEAST_DF_LEFT)


def scatters(residuals: Array, ks: list[int]) -> Iterator[Scatter]:
    """R'R over the first k columns, for each k. RR' grows with k instead of starting again."""
    gram: Any = 0.0
    used = 0
    for k in ks:
        if k <= len(residuals):
            yield Scatter(residuals[:, :k])
            continue
        if k < used:
            gram, used = 0.0, 0
        added = residuals[:, used:k]
        gram, used = gram + added @ added.T, k
        yield Scatter(residuals[:, :k], gram)


def compress(train: Array, new: Array) -> tuple[Array, Array]:
    """Both sets of rows, in as few columns as keep every inner product between them."""
    if train.shape[1] <= 2 * (len(train) + len(new)):  # too little to gain
        return train, new
    cross = new @ train.T
    values, vectors = np.linalg.eigh(np.block([[train @ train.T, cross.T], [cross, new @ new.T]]))
    both = vectors * np.sqrt(values.clip(0))
    return both[: len(train)], both[len(train) :]
