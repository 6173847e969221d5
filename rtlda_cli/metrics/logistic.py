"""Multinomial logistic regression with normal priors, for a few terms.

A design is samples x classes x parameters: its product with the parameters is each sample's score for each class.
"""

from dataclasses import dataclass

import numpy as np

from ..data.arrays import Array

NEWTON_STEPS, HALVINGS, PRECISION = 100, 40, 1e-9


def softmax(scores: Array) -> Array:
    odds = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return odds / odds.sum(axis=-1, keepdims=True)


def for_each_class(terms: Array, classes: int) -> Array:
    """The design in which each class has its own coefficient of each of `terms` (samples x terms)."""
    return np.einsum("ab,it->iabt", np.eye(classes), terms).reshape(len(terms), classes, -1)


@dataclass(frozen=True, eq=False)
class Regression:
    """`weights` are the samples', and `variances` the priors' of the parameters: infinite for none.

    `fixed` is added to the scores.
    """

    design: Array
    codes: Array
    weights: Array
    variances: Array
    fixed: Array | float = 0.0

    def solve(self) -> Array:
        """The most probable parameters, by Newton's method: SciPy's import would take longer than most commands."""
        parameters = np.zeros(len(self.variances))
        loss, gradient = self._loss(parameters)
        for _ in range(NEWTON_STEPS):
            step = -np.linalg.lstsq(self._hessian(parameters), gradient, rcond=None)[0]
            if -gradient @ step < PRECISION**2:
                break
            for _ in range(HALVINGS):
                if (tried := self._loss(parameters + step))[0] <= loss + PRECISION:
                    break
                step /= 2
            parameters, (loss, gradient) = parameters + step, tried
        return parameters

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
