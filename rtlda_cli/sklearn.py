"""scikit-learn estimators and transformers, over the same core as the commands."""

import warnings
from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin, OneToOneFeatureMixin, TransformerMixin
from sklearn.feature_selection import SelectorMixin
from sklearn.utils import check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_consistent_length, check_is_fitted, validate_data

from .core.errors import RtldaError
from .data.arrays import Array
from .data.dataset import Dataset, numbered
from .data.ranking import best
from .findings.whole_table import looks_preselected
from .prediction.model import as_saved
from .stages.base import Scores
from .stages.cutoffs import CutoffName
from .stages.priors import Priors
from .steps import scale
from .steps.preprocess import Preprocess
from .steps.select import GeneCount, parse_k
from .training import classifier
from .training.prepare import Request, runs_for
from .training.study import Study

__all__ = ["RDA", "RTLDA", "BWSelector", "BlendedLDA", "Preprocessor", "PreselectedGenesWarning"]


class PreselectedGenesWarning(UserWarning):
    """A classifier's genes seem to have been chosen with the labels that it is fitted on."""


def _study(estimator: Any, X: Any, y: Any, groups: Any = None) -> tuple[Study, Array]:
    X, y = validate_data(estimator, X, y, dtype=np.float64)
    check_classification_targets(y)
    check_consistent_length(X, groups)
    classes, codes = np.unique(y, return_inverse=True)
    if len(classes) < 2:
        raise RtldaError("y has only one class, and at least two are needed.")
    data = replace(_dataset(X).with_labels([str(classes[code]) for code in codes]), classes=list(map(str, classes)))
    return Study.of(data, None if groups is None else np.asarray(groups)), classes


def _dataset(X: Array) -> Dataset:
    return Dataset(X, numbered(len(X)), numbered(X.shape[1]), samples_numbered=True)


class _Classifier(ClassifierMixin, BaseEstimator):
    _rule: str

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """`groups` keeps related samples together in the inner folds that tune and calibrate."""
        study, self.classes_ = _study(self, X, y, groups)
        settings = self.get_params()
        k = settings.pop("k")
        if settings["seed"] is None:  # as in scikit-learn, NumPy's global generator then decides
            settings["seed"] = int(check_random_state(None).randint(np.iinfo(np.int32).max))
        if looks_preselected(study.sums, study.ratios):
            warnings.warn(
                "Almost every gene differs between the classes. If they were selected with these labels, the inner "
                "folds are optimistic, and so are the cutoff, the tuning and the probabilities. Give the classifier "
                "all genes and k, in place of a selector.",
                PreselectedGenesWarning,
                stacklevel=2,
            )
        ((study, (pipeline,)),) = runs_for(study, Request.from_keywords("fit", {"rule": self._rule, **settings}), [k])
        self.classifier_ = as_saved(classifier.fit(study, pipeline)[0], study.data)
        self.genes_ = self.classifier_.genes
        return self

    def _scores(self, X: Any) -> Scores:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return self.classifier_.scores(X[:, self.genes_])

    def decision_function(self, X: Any) -> Array:
        """For two classes, positive means classes_[1], as in scikit-learn: the commands' score, negated."""
        scores = self._scores(X).printed
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def predict(self, X: Any) -> Array:
        scores = self._scores(X)
        return self.classes_[self.classifier_.decision.calls(scores)]

    def predict_proba(self, X: Any) -> Array:
        return self._scores(X).probabilities


class RTLDA(_Classifier):
    """Hyodo's ridge-type LDA on the best `k` genes: a number, "auto", or None for all."""

    _rule = "rtlda"

    def __init__(
        self,
        k: GeneCount = None,
        ridge: float | None = None,
        priors: Priors = "equal",
        cutoff: CutoffName = "corrected",
        calibrate: bool = True,
        seed: int | None = 0,
    ) -> None:
        self.k, self.ridge = k, ridge
        self.priors, self.cutoff, self.calibrate, self.seed = priors, cutoff, calibrate, seed


class RDA(_Classifier):
    """Friedman's regularized QDA. A `lam` or `nu` of None is tuned by an inner cross-validation."""

    _rule = "rda"

    def __init__(
        self,
        k: GeneCount = None,
        lam: float | None = None,
        nu: float | None = None,
        priors: Priors = "equal",
        cutoff: CutoffName = "corrected",
        calibrate: bool = True,
        seed: int | None = 0,
    ) -> None:
        self.k, self.lam, self.nu = k, lam, nu
        self.priors, self.cutoff, self.calibrate, self.seed = priors, cutoff, calibrate, seed


class BlendedLDA(_Classifier):
    """The blend of ridge-type fits. `k` is the most genes that it may use."""

    _rule = "blend"

    def __init__(
        self,
        k: GeneCount = None,
        priors: Priors = "equal",
        cutoff: CutoffName = "corrected",
        calibrate: bool = True,
        seed: int | None = 0,
    ) -> None:
        self.k = k
        self.priors, self.cutoff, self.calibrate, self.seed = priors, cutoff, calibrate, seed


class BWSelector(SelectorMixin, BaseEstimator):
    """Keep the `k` genes with the largest BW ratio. `scores_` has every gene's."""

    def __init__(self, k: int | str = 500) -> None:
        self.k = k

    def fit(self, X: Any, y: Any) -> Self:
        study, _ = _study(self, X, y)
        if (k := parse_k(self.k, study.genes)) is None:
            raise RtldaError('k="auto" belongs to the classifiers.')
        self.scores_ = study.ratios
        self.genes_ = best(self.scores_, min(k, study.genes))
        return self

    def _get_support_mask(self) -> Array:
        check_is_fitted(self)
        return np.isin(np.arange(len(self.scores_)), self.genes_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        return tags


class Preprocessor(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):
    """`rtlda preprocess` as a transformer. It never drops a sample, since y would not follow.

    The preset "auto" picks as the command does, but only imputes a table of very few columns.
    """

    def __init__(
        self,
        preset: str = "auto",
        floor: float | str | None = None,
        ceiling: float | str | None = None,
        min_fold: float | str | None = None,
        min_range: float | str | None = None,
        log: int | str | None = None,
        standardize: str | None = None,
    ) -> None:
        self.preset, self.floor, self.ceiling = preset, floor, ceiling
        self.min_fold, self.min_range, self.log, self.standardize = min_fold, min_range, log, standardize

    def fit(self, X: Any, y: Any = None) -> Self:
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan")
        settings = self.get_params()
        if self.preset == "auto" and X.shape[1] < scale.FEW_GENES:  # scikit-learn's own small tables are not arrays
            settings["preset"] = "none"
        self.step_ = Preprocess(**settings).run(_dataset(X)).steps[-1]
        self.preset_ = self.step_.saved()["preset"]
        self.genes_ = np.array(self.step_.genes, dtype=int) - 1  # an array's genes are named 1, 2, ...
        return self

    def transform(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        return self.step_.transform(_dataset(X)).values

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        check_is_fitted(self)
        return super().get_feature_names_out(input_features)[self.genes_]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
