"""The part of a sample that no mix of the other samples explains. Noise adds to it, even in a rescaled array."""

import numpy as np

from ..data.arrays import Array

RIDGE = 1e-3  # of a sample's variance, so that copies leave the correlations invertible


def unshared(profiles: Array, reference: Array, set_aside: int) -> tuple[Array, Array]:
    """Residual standard deviations of `profiles` (samples x genes, rows of variance 1) on the `reference` rows.

    The first result has every sample, regressed on all of those but itself. The second has the reference samples,
    each regressed without its `set_aside` nearest too: what is usual for a sample that has no replicate.
    """
    correlations = profiles @ profiles[reference].T / profiles.shape[1]
    among = correlations[reference]
    precision = np.linalg.inv(among + RIDGE * np.eye(len(reference)))
    variances = 1 + RIDGE - np.einsum("ij,ij->i", correlations @ precision, correlations)
    variances[reference] = 1 / np.diag(precision)

    # The inverse of a block of the precision is the covariance of those samples, given all the others.
    nearest = np.argsort(-(among + np.eye(len(reference))), axis=1)[:, : set_aside + 1]  # itself first
    alone = np.linalg.inv(precision[nearest[:, :, None], nearest[:, None, :]])[:, 0, 0]
    return np.sqrt(variances.clip(RIDGE)), np.sqrt(alone)
