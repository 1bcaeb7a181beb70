"""Logistic regression that can follow a curve: a fairer rival for trees than a straight line."""

from typing import Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import OneHotEncoder

BINNED = "binned logistic"


class BinnedLogistic(BaseEstimator):
    """Logistic regression on the features, and on a dummy for each of their quantile bins."""

    def __init__(self, C: float = 1.0, bins: int = 20) -> None:
        self.C = C
        self.bins = bins

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray | None = None) -> Self:
        """Cut each column that is not a dummy already, and fit the regression."""
        shares = np.arange(1, self.bins) / self.bins
        self.cuts_ = {
            column: np.unique(np.quantile(values, shares))
            for column, values in enumerate(X.T)
            if len(np.unique(values)) > 2
        }
        self.dummies_ = OneHotEncoder(handle_unknown="ignore").fit(self._bins(X))
        self.model_ = LogisticRegression(C=self.C, max_iter=1000)
        self.model_.fit(self._features(X), y, sample_weight)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Give each loan's log odds of default."""
        return self.model_.decision_function(self._features(X))

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        """Give both classes' probabilities."""
        return self.model_.predict_proba(self._features(X))

    def _bins(self, X: np.ndarray) -> np.ndarray:
        bins = [cuts.searchsorted(X[:, column]) for column, cuts in self.cuts_.items()]
        return np.column_stack(bins or [np.zeros(len(X), dtype=int)])

    def _features(self, X: np.ndarray) -> sparse.csr_array:
        return sparse.hstack([sparse.csr_array(X), self.dummies_.transform(self._bins(X))], "csr")
