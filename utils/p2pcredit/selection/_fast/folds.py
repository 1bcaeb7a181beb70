"""Cross-validated scores of every candidate at once, for the models that allow a short cut."""

from collections.abc import Callable
from functools import partial
from typing import Any, Protocol

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler

from p2pcredit.selection._base import Folds
from p2pcredit.selection._design import Design
from p2pcredit.selection._fast.bayes import SATURATION, CategoricalBayesFold, GaussianBayesFold
from p2pcredit.selection._fast.logistic import LogisticFold, centred, is_smooth
from p2pcredit.selection._fast.scores import SCORERS, auc_by_period


class Fold(Protocol):
    """A model on one fold that grows by a feature at a time."""

    def log_odds(self, candidates: np.ndarray) -> np.ndarray:
        """The validation loans' log-odds with each candidate added, one row per candidate."""

    def add(self, feature: int) -> None:
        """Keep one of the candidates."""


class FastFolds:
    """The model so far on every fold, which scores each candidate without fitting it afresh."""

    def __init__(
        self,
        make_fold: Callable[..., Fold],
        y: np.ndarray,
        folds: Folds,
        scoring: str,
        periods: np.ndarray | None,
    ) -> None:
        self.folds = [(make_fold(train, test), y[test] == 1) for train, test in folds]
        self.scorers = [
            SCORERS[scoring] if periods is None else partial(auc_by_period, periods=periods[test])
            for _, test in folds
        ]
        self.scoring = scoring

    def scores(self, candidates: np.ndarray) -> np.ndarray:
        """The score with each candidate added: one row per candidate, one column per fold."""
        columns = []
        for (fold, positive), scorer in zip(self.folds, self.scorers, strict=True):
            log_odds = fold.log_odds(candidates)
            if self.scoring == "roc_auc" and not isinstance(fold, LogisticFold):
                log_odds.clip(*SATURATION, out=log_odds)
            columns.append(scorer(log_odds, positive))
        return np.column_stack(columns)

    def add(self, feature: int) -> None:
        """Keep one of the candidates."""
        for fold, _ in self.folds:
            fold.add(feature)


def fast_path(
    model: BaseEstimator, design: Design, y: np.ndarray, classes: np.ndarray, scoring: Any, k: int
) -> Callable[[np.ndarray, np.ndarray], Fold] | None:
    """Return what makes a :class:`Fold` from training and validation rows, if anything can."""
    if len(classes) != 2 or not isinstance(scoring, str) or scoring not in SCORERS:
        return None
    standardise = False
    if isinstance(model, Pipeline) and len(model) == 2 and type(model[0]) is StandardScaler:
        model, standardise = model[1], model[0].with_std
        if type(model) is CategoricalNB:
            return None
    # Exact types, since a subclass may fit differently.
    if type(model) is CategoricalNB and np.ndim(model.min_categories) == 0:
        return partial(CategoricalBayesFold, model, design, y)
    if type(model) is GaussianNB:
        _check_parameters(model, classes)
        return partial(GaussianBayesFold, model, design, y, standardise=standardise)
    if (
        type(model) is LogisticRegression
        and is_smooth(model)
        and design.loans_that_fit(k) >= len(y)
    ):
        _check_parameters(model, classes)
        return partial(
            LogisticFold, model, centred(design), y, standardise=standardise, classes=classes
        )
    return None


def _check_parameters(model: BaseEstimator, classes: np.ndarray) -> None:
    """Let scikit-learn refuse bad parameters, which it does only when fitting."""
    clone(model).fit(np.zeros((2, 1)) if type(model) is LogisticRegression else [[0], [1]], classes)
