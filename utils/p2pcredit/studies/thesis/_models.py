"""The thesis's four classifiers, each set up once on a split and then fitted to many subsets."""

from collections.abc import Callable
from typing import Protocol

import lightgbm
import numpy as np
import pandas as pd
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB

from p2pcredit.studies._protocol import Split

Predictor = Callable[[np.ndarray], np.ndarray]

_LIGHTGBM = {
    "objective": "l2",
    "learning_rate": 1,
    "max_bin": 31,
    "feature_pre_filter": False,
    "enable_bundle": False,
    "is_enable_sparse": False,
    "force_row_wise": True,
    "deterministic": True,
    "num_threads": 1,
    "verbosity": -1,
}
_IN_BAG = 0.632


class Model(Protocol):
    """A classifier on one split. ``held`` has the test rows, with the columns of every feature."""

    held: np.ndarray

    def fit(self, features: list[int], leaf: int, trees: int) -> Predictor:
        """Learn from these features, and return what turns rows like ``held`` into PDs."""


class NaiveBayes:
    """Each feature adds its own term to the log-odds, so one fit serves every subset."""

    def __init__(self, frame: pd.DataFrame, y: np.ndarray, split: Split) -> None:
        codes = frame.to_numpy(int)
        model = CategoricalNB(min_categories=codes.max(axis=0) + 1)
        model.fit(codes[split.train], y[split.train])
        self.prior = np.diff(model.class_log_prior_)
        self.terms = [default - repaid for repaid, default in model.feature_log_prob_]
        self.held = np.asfortranarray(codes[split.test])

    def fit(self, features: list[int], leaf: int, trees: int) -> Predictor:
        return lambda rows: expit(self.prior + sum(self.terms[j][rows[:, j]] for j in features))


class Logistic:
    """Logistic regression, in which a category's dummies come and go together."""

    def __init__(self, frame: pd.DataFrame, y: np.ndarray, split: Split) -> None:
        blocks = [pd.get_dummies(frame[[feature]]).to_numpy(float) for feature in frame]
        self.owners = np.repeat(np.arange(len(blocks)), [block.shape[1] for block in blocks])
        self.rows, self.held = (np.asfortranarray(np.hstack(blocks)[rows]) for rows in split)
        self.y = y[split.train]

    def fit(self, features: list[int], leaf: int, trees: int) -> Predictor:
        columns = np.isin(self.owners, features)
        model = LogisticRegression(solver="newton-cholesky").fit(self.rows[:, columns], self.y)
        return lambda rows: model.predict_proba(rows[:, columns])[:, 1]


class Trees:
    """A tree, or with more ``trees`` a random forest, grown by LightGBM on columns binned once.

    A category becomes its default rate among the training rows, so one split can part its levels
    into any safer and riskier group. On outcomes of 0 and 1, squared error picks the same splits
    as Gini impurity, and a leaf's mean is its default rate. In a forest each tree sees 63.2% of the
    loans, the share that a bootstrap sample holds, and each split a third of the features.
    """

    def __init__(self, frame: pd.DataFrame, y: np.ndarray, split: Split, *, seed: int) -> None:
        outcomes = pd.Series(y[split.train])
        rates = {}
        for name, column in frame.select_dtypes("category").items():
            codes = column.cat.codes.to_numpy()
            by_level = outcomes.groupby(codes[split.train]).mean()
            rates[name] = by_level.reindex(codes, fill_value=outcomes.mean()).to_numpy()
        matrix = np.column_stack([rates.get(name, column) for name, column in frame.items()])
        self.held, self.seed = matrix[split.test], seed
        self.data = lightgbm.Dataset(matrix[split.train], y[split.train], params=_LIGHTGBM)
        self.data.construct()

    def grow(self, features: list[int], leaf: int, trees: int) -> lightgbm.Booster:
        """Fit with leaves of at least ``leaf`` loans. The constraint hides the other features."""
        parameters = _LIGHTGBM | {
            "interaction_constraints": [features],
            "min_data_in_leaf": leaf,
            "num_leaves": min(self.data.num_data() // leaf + 2, 2**17),
        }
        if trees > 1:
            parameters |= {
                "boosting": "rf",
                "bagging_fraction": _IN_BAG,
                "bagging_freq": 1,
                "bagging_seed": self.seed,
                "feature_fraction_bynode": len(features) / 3 / self.held.shape[1],
                "feature_fraction_seed": self.seed,
            }
        booster = lightgbm.Booster(parameters, self.data)
        for _ in range(trees):
            booster.update()
        return booster

    def fit(self, features: list[int], leaf: int, trees: int) -> Predictor:
        booster = self.grow(features, leaf, trees)
        return lambda rows: np.asarray(booster.predict(rows, num_threads=1))
