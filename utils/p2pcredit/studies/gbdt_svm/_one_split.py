"""Fit and score the models on one split, as published or fairly."""

import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from imblearn.over_sampling import RandomOverSampler
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.utils.validation import has_fit_parameter

from p2pcredit.studies._protocol import (
    AS_PUBLISHED,
    FAIR,
    LOGISTIC,
    Split,
    auc_within,
    holdout_split,
    measure,
)
from p2pcredit.studies.gbdt_svm._models import (
    BEST_RIVAL,
    OUR_RIVALS,
    PAPERS_MODEL,
    RIVALS,
    preparation,
    risk_scores,
)
from p2pcredit.studies.gbdt_svm._settings import TEST_FRACTION
from p2pcredit.studies.gbdt_svm._tuning import STEPS, TREES, TREES_STEP, Choice, climb

OVERSAMPLED_FIRST = "oversampled first"
_MEASURES = ["accuracy", "precision", "sensitivity", "f1", "type_1_error", "type_2_error"]

Row = dict[str, Any]


class Sample(NamedTuple):
    """The loans of one protocol: each arm's features, and what splits and scores them."""

    arms: dict[str, pd.DataFrame]
    y: np.ndarray
    borrowers: np.ndarray
    quarters: np.ndarray

    def split(self, seed: int, rows: np.ndarray | None = None) -> Split:
        """Divide the loans, or those at ``rows``, 70:30, keeping each borrower on one side."""
        rows = np.arange(len(self.y)) if rows is None else rows
        train, test = holdout_split(self.borrowers[rows], self.y[rows], TEST_FRACTION, seed=seed)
        return Split(rows[train], rows[test])


@dataclass(frozen=True)
class Prepared:
    """A scaled split. ``copies`` says how often each training loan is there after oversampling."""

    X_train: np.ndarray
    y_train: np.ndarray
    copies: np.ndarray
    X_test: np.ndarray
    y_test: np.ndarray
    quarters: np.ndarray

    def scores(self, model: Any) -> np.ndarray:
        """Fit a model and score the test loans. Weights give the copies' loss in less time."""
        with warnings.catch_warnings():
            # A network's number of epochs is one of its settings, whether or not it has converged.
            warnings.filterwarnings("ignore", "Stochastic Optimizer", ConvergenceWarning)
            if has_fit_parameter(model, "sample_weight"):
                model.fit(self.X_train, self.y_train, sample_weight=self.copies)
            else:
                model.fit(self.X_train.repeat(self.copies, 0), self.y_train.repeat(self.copies))
        return risk_scores(model, self.X_test)

    def auc(self, model: Any) -> float:
        return auc_within(self.y_test, self.scores(model), self.quarters)

    def measures(self, model: Any) -> Row:
        measured = measure(self.y_test, self.scores(clone(model)), cut_off=0, periods=self.quarters)
        return {name: measured[name] for name in [*_MEASURES, "auc", "pooled_auc"]}


def prepare_split(sample: Sample, arm: str, split: Split, protocol: str, seed: int) -> Prepared:
    """Scale and oversample, in the protocol's order."""
    X, y, (train, test) = sample.arms[arm], sample.y, split
    if protocol == OVERSAMPLED_FIRST:  # the mistake is to let copies fall on both sides
        rows = _oversampled(y, seed)
        train, test = train_test_split(
            rows, test_size=TEST_FRACTION, stratify=y[rows], random_state=seed
        )
    scaler = preparation().fit(X.iloc[train] if protocol == FAIR else X)
    scaled = scaler.transform(X).astype(np.float32)
    copies = np.bincount(_oversampled(y[train], seed))
    return Prepared(scaled[train], y[train], copies, scaled[test], y[test], sample.quarters[test])


def _oversampled(y: np.ndarray, seed: int) -> np.ndarray:
    positions = np.arange(len(y))[:, None]
    return RandomOverSampler(random_state=seed).fit_resample(positions, y)[0].ravel()


def published_split(sample: Sample, models: dict[str, Any], protocol: str, seed: int) -> list[Row]:
    """Score the paper's models and GBDT alone; or, if oversampling comes first, three of them."""
    entrants = {"all": [LOGISTIC, "GBDT", PAPERS_MODEL]}
    if protocol == AS_PUBLISHED:
        entrants = {arm: [PAPERS_MODEL] for arm in sample.arms}
        entrants["all"] = [*RIVALS, "GBDT", PAPERS_MODEL]
    rows = []
    for arm, names in entrants.items():
        prepared = prepare_split(sample, arm, sample.split(seed), protocol, seed)
        rows += [{"arm": arm, "model": name, **prepared.measures(models[name])} for name in names]
    return rows


def fair_split(
    sample: Sample, models: dict[str, Any], budget: int, seed: int
) -> tuple[list[Row], dict[str, Choice]]:
    """Tune the models and choose the best rival inside the training loans, and then test them.

    With a ``budget`` of 0 nothing is tuned. GBDT-SVM keeps its settings when the audit fields go,
    so that only they differ. Also gives the choice for each model.
    """
    split = sample.split(seed)
    inner = prepare_split(sample, "all", sample.split(seed, split.train), FAIR, seed)
    rivals = [name for name in models if name in RIVALS + OUR_RIVALS]
    choices = {
        name: climb(models[name], STEPS[name] if budget else {}, inner.auc, budget)
        for name in (models if budget else rivals)
    }
    tuned = {name: clone(models[name]).set_params(**c.settings) for name, c in choices.items()}
    results = {}
    for arm in sample.arms:
        outer = prepare_split(sample, arm, split, FAIR, seed)
        for name in models if arm == "all" else [PAPERS_MODEL]:
            results[arm, name] = outer.measures((models | tuned)[name])
    best = max(rivals, key=lambda name: choices[name].score)
    results["all", BEST_RIVAL] = results["all", best] | {"chosen": best}
    return [{"arm": arm, "model": name, **row} for (arm, name), row in results.items()], choices


def more_trees(
    sample: Sample, boosters: dict[str, Any], seed: int
) -> tuple[list[Row], dict[str, Choice]]:
    """End the boosters' tuning by choosing their number of trees, and test them again."""
    split = sample.split(seed)
    inner = prepare_split(sample, "all", sample.split(seed, split.train), FAIR, seed)
    rows, choices = [], {}
    for name, model in boosters.items():
        choices[name] = climb(model, {TREES[name]: TREES_STEP}, inner.auc, budget=2)
        grown = clone(model).set_params(**choices[name].settings)
        for arm in sample.arms if name == PAPERS_MODEL else ["all"]:
            outer = prepare_split(sample, arm, split, FAIR, seed)
            rows.append({"arm": arm, "model": name, **outer.measures(grown)})
    return rows, choices
