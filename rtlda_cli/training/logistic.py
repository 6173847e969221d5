"""Multinomial logistic regression with normal priors, for a few terms.

A design is samples x classes x parameters: its product with the parameters is each sample's score for each class.
"""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array
from .calibration import softmax

GRADIENT_TOLERANCE = 1e-6


def for_each_class(terms: Array, classes: int) -> Array:
    """The design in which each class has its own coefficient of each of `terms` (samples x terms)."""
    return np.einsum("ab,it->iabt", np.eye(classes), terms).reshape(len(terms), classes, -1)


@dataclass(frozen=True, eq=False)
class Regression:
    """`weights` are the samples', and `variances` the priors' of the parameters. `fixed` is added to the scores."""

    design: Array
    codes: Array
    weights: Array
    variances: Array
    fixed: Array | float = 0.0

    def solve(self) -> Array:
        """The most probable parameters. The priors keep them finite when the classes are separated."""
        from scipy.optimize import minimize

        start = np.zeros(len(self.variances))
        return minimize(self._loss, start, jac=True, hess=self._hessian, method="trust-exact", tol=GRADIENT_TOLERANCE).x

    def log_evidence(self, solution: Array) -> float:
        """Laplace's approximation, by which priors are compared."""
        return -self._loss(solution)[0] - np.linalg.slogdet(self._hessian(solution) * self.variances)[1] / 2

    def without_each(self, solution: Array) -> Array:
        """samples x parameters: the solution if that sample were left out, to first order."""
        gradients = np.einsum("ic,icp->ip", self._residuals(solution), self.design)
        return solution + np.linalg.solve(self._hessian(solution), gradients.T).T

    def _residuals(self, parameters: Array) -> Array:
        residuals = softmax(self.design @ parameters + self.fixed)
        residuals[np.arange(len(self.codes)), self.codes] -= 1
        return residuals * self.weights[:, None]

    def _loss(self, parameters: Array) -> tuple[float, Array]:
        """Minus the log posterior, and its gradient."""
        scores, pull = self.design @ parameters + self.fixed, parameters / self.variances
        surprise = np.logaddexp.reduce(scores, axis=1) - scores[np.arange(len(scores)), self.codes]
        gradient = np.einsum("ic,icp->p", self._residuals(parameters), self.design) + pull
        return float(self.weights @ surprise + parameters @ pull / 2), gradient

    def _hessian(self, parameters: Array) -> Array:
        p = softmax(self.design @ parameters + self.fixed)
        centred = self.design - np.einsum("ic,icp->ip", p, self.design)[:, None]
        root = (centred * np.sqrt(p * self.weights[:, None])[:, :, None]).reshape(-1, len(parameters))
        return root.T @ root + np.diag(1 / self.variances)
