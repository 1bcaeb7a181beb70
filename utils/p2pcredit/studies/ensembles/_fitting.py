"""Fit the base models and their rival to one split, and keep what every ensemble needs."""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LogisticRegression

from p2pcredit.studies._protocol import LOGISTIC, Split, auc_within, fold_splits
from p2pcredit.studies.ensembles._models import default_models, preparation
from p2pcredit.studies.ensembles._tuning import LADDERS, climb, for_search, models_to_tune


class Job(NamedTuple):
    """One arm's features on one split.

    The training rows are cut into ``inner_folds``. The first is the hold-out that serves tuning,
    the voting weights and blending. The others are fitted only for ``stacking``.
    """

    X: pd.DataFrame
    y: np.ndarray
    borrowers: np.ndarray
    quarters: np.ndarray
    split: Split
    tuned: bool
    stacking: bool
    prepare_all: bool
    inner_folds: int
    trees: int
    seed: int


class Fit(NamedTuple):
    """PDs, with a column for each model and the loans' positions as the index."""

    test: pd.DataFrame
    inner: list[pd.DataFrame]
    """For each inner fold, from the models that were fitted without it."""
    test_without_holdout: pd.DataFrame
    chosen: dict[str, dict[str, Any]]
    importance: pd.DataFrame


class _Fold:
    """Rows to learn from, prepared once for all the models."""

    def __init__(self, job: Job, rows: np.ndarray, prepare: BaseEstimator) -> None:
        self.job, self.y, self.prepare = job, job.y[rows], clone(prepare)
        self.X = self.prepare.fit(job.X.iloc[rows], self.y).transform(job.X.iloc[rows])

    def fit(self, models: dict[str, BaseEstimator]) -> dict[str, BaseEstimator]:
        return {name: clone(model).fit(self.X, self.y) for name, model in models.items()}

    def predict(self, fitted: dict[str, BaseEstimator], rows: np.ndarray) -> pd.DataFrame:
        X = self.prepare.transform(self.job.X.iloc[rows])
        pds = {name: model.predict_proba(X)[:, 1] for name, model in fitted.items()}
        return pd.DataFrame(pds, index=rows, dtype=float)

    def tune(
        self, name: str, model: BaseEstimator, held_out: np.ndarray
    ) -> tuple[dict[str, Any], BaseEstimator]:
        """Give the settings that rank the held-out loans best, and the model fitted with them."""
        X = self.prepare.transform(self.job.X.iloc[held_out])

        @cache
        def fitted(**settings: Any) -> BaseEstimator:
            return clone(model).set_params(**settings).fit(self.X, self.y)

        def auc_of(**settings: Any) -> float:
            pds = fitted(**settings).predict_proba(X)[:, 1]
            return auc_within(self.job.y[held_out], pds, self.job.quarters[held_out])

        chosen = climb(LADDERS[name], auc_of)
        return chosen, fitted(**chosen)


def fit_split(job: Job) -> Fit:
    """Fit each model without the hold-out, tuning it there if asked, and then to all the rows."""
    train, test = job.split
    prepare = preparation()
    if job.prepare_all:
        prepare = FrozenEstimator(prepare.fit(job.X, job.y))  # it has seen the test loans
    inner = fold_splits(job.borrowers[train], job.y[train], job.inner_folds, seed=job.seed)
    (rest, holdout), *others = [(train[a], train[b]) for a, b in inner]

    first = _Fold(job, rest, prepare)
    chosen, early = {}, {}
    if job.tuned:
        models = models_to_tune(job.trees, seed=job.seed)
        for name, model in models.items():
            chosen[name], early[name] = first.tune(name, for_search(name, model), holdout)
            model.set_params(**chosen[name])
    else:
        models = dict(default_models(job.trees, seed=job.seed))
        models[LOGISTIC] = LogisticRegression(max_iter=1000)
        early = first.fit(models)

    out_of_fold = [first.predict(early, holdout)]
    for rows, held_out in others if job.stacking else []:
        fold = _Fold(job, rows, prepare)
        out_of_fold.append(fold.predict(fold.fit(models), held_out))

    whole = _Fold(job, train, prepare)
    final = whole.fit(models)
    importance = {
        name: model.feature_importances_
        for name, model in final.items()
        if hasattr(model, "feature_importances_")
    }
    return Fit(
        test=whole.predict(final, test),
        inner=out_of_fold,
        test_without_holdout=first.predict(early, test),
        chosen=chosen,
        importance=pd.DataFrame(importance, whole.prepare.get_feature_names_out(), dtype=float),
    )
