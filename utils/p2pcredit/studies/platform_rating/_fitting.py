"""Fitting one model on the training platforms, and measuring it on the others."""

import warnings
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.dummy import DummyClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import balanced_accuracy_score

from p2pcredit.metrics import auc
from p2pcredit.studies._protocol import Split, roc_on_grid
from p2pcredit.studies.platform_rating._models import MAX_ITER
from p2pcredit.svm import GeneticSearchCV

Row = dict[str, Any]


def fit_and_measure(model: BaseEstimator, X: np.ndarray, y: np.ndarray, split: Split) -> Row:
    """Measure a model on one split. ``stopped`` is 1 if the solver reached its bound."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        model = clone(model).fit(X[split.train], y[split.train])
    new, truth = X[split.test], y[split.test]
    predicted, iterations = model.predict(new), np.max(getattr(model, "n_iter_", 0))
    measures = {
        "accuracy": np.mean(predicted == truth),
        "balanced_accuracy": balanced_accuracy_score(truth, predicted),
        "auc": np.nan,
        "iterations": iterations,
        "stopped": int(iterations >= getattr(model, "max_iter", np.inf)),
    }
    if len(model.classes_) > 2:
        return measures
    score = predicted if isinstance(model, DummyClassifier) else model.decision_function(new)
    return measures | {"auc": auc(truth, score), "roc": roc_on_grid(truth, score)}


def winner(search: GeneticSearchCV, generation: int) -> tuple[BaseEstimator, Row]:
    """Give the model that a search would have chosen at a generation, and the facts of the choice.

    Later generations do not alter earlier ones, so a long search holds every shorter one.
    """
    tried = search.history_.at[generation, "evaluations"]
    fitness = search.cv_results_["mean_test_score"][:tried]
    genes = search.cv_results_["params"][fitness.argmax()]
    model = clone(search.estimator).set_params(**genes, max_iter=MAX_ITER)
    return model, {"fitness": fitness.max(), "candidates": tried, **genes}
