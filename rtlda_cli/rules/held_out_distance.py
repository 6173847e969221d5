"""How far a training sample would lie from its class, had it not helped to estimate the covariance."""

import numpy as np

from ..data.arrays import Array
from .covariance import Covariance

LEAST_LEFT = 1e-9  # of a direction's variance, once a group is taken out; without a ridge it can be exactly 0


def held_out_distances(
    C: Covariance, residuals: Array, on_axes: Array, weights: Array, codes: Array, groups: Array
) -> Array:
    """For each sample, r' C^-1 r with its group taken out of C.

    C is a ridge plus `C.scale` times the sum of weight r r' over the `residuals` (samples x variables) from the
    class means, and perhaps more. `on_axes` has the residuals on the axes of its scatter.
    Taking out a group with residuals R moves the class means too. It removes R'GR from a scatter, where G is I plus
    1/(N_c - n_c) for each pair from class c, of which the group has n_c. Woodbury's identity does the rest.
    """
    groups, class_sizes = np.unique(groups, return_inverse=True)[1], np.bincount(codes)
    order, sizes = np.argsort(groups, kind="stable"), np.bincount(groups)
    distances = np.zeros(len(codes))
    for size in set(sizes.tolist()):
        members = order[sizes[groups[order]] == size].reshape(-1, size)  # the groups of this size, one in each row
        same_class = codes[members][:, :, None] == codes[members][:, None, :]
        others = class_sizes[codes[members]] - same_class.sum(axis=2)
        G = np.eye(size) + same_class / np.maximum(others, 1)[:, :, None]
        H = C.products(residuals[members], on_axes[members])
        removed = (1 - LEAST_LEFT) * C.scale * (weights[members] * (others > 0))[:, :, None] * G
        without = np.linalg.solve(np.eye(size) - H @ removed, H)
        # Residuals from a class's own mean are too short, and those from the others' mean as much too long.
        distances[members] = np.einsum("gij,gji->gi", G, without)
    return distances
