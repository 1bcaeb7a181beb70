"""One pass of the thesis: choose features and leaf sizes on training loans, then test."""

from functools import cache
from typing import NamedTuple

import numpy as np
import pandas as pd

from p2pcredit.selection import ChiSquareSelector, MRMRSelector
from p2pcredit.studies._protocol import CUT_OFF, Split, fold_splits, measure, stack
from p2pcredit.studies._study import Tables
from p2pcredit.studies.thesis._classifiers import classifiers
from p2pcredit.studies.thesis._search import Search
from p2pcredit.studies.thesis._settings import Settings, subset_sizes

METHODS = ["none", "chi-square", "MRMR", "forward", "ranking"]
THE_PAPERS, BY_AUC = "the paper's", "by AUC"
CHOSEN_BY = {THE_PAPERS: "accuracy", BY_AUC: "auc"}
_MEASURES = ("auc", "pooled_auc", "accuracy", "sensitivity", "specificity")


class Data(NamedTuple):
    """The loans, the ``groups`` that no fold may part, and the ``periods`` for AUC."""

    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray
    periods: np.ndarray


def run_split(
    data: Data, split: Split, name: str, specifications: list[str], settings: Settings
) -> Tables:
    """Run one classifier in the five arms. Only the final measurement sees the test outcomes.

    Of subset sizes that tie, the smallest wins, since the thesis seeks simple models. Of features
    that tie, the one that chi-square ranks higher wins, so the table's own order decides nothing.
    """
    (X, y, groups, periods), (train, test) = data, split
    X = X.iloc[:, ChiSquareSelector(min_loans=1).fit(X.iloc[train], y[train]).order_]
    classifier, sizes = classifiers(settings, len(train))[name], subset_sizes(X.shape[1], settings)
    frame = classifier.prepare(X, train)
    inner = fold_splits(groups[train], y[train], settings.inner_folds, seed=settings.seed)
    search = Search(classifier, frame.iloc[train], y[train], periods[train], inner, settings.seed)
    mrmr = MRMRSelector(sizes[-1], min_loans=1).fit(X.iloc[train], y[train]).order_.tolist()
    final = classifier.model(frame, y, split)

    @cache
    def predict(features: frozenset[int], leaf: int) -> np.ndarray:
        return final.fit(sorted(features), leaf, classifier.trees)(final.held)

    scores, curves, chosen = {}, {}, {}
    for specification in specifications:
        by, everything = CHOSEN_BY[specification], search.features
        orders = [everything, everything, mrmr, search.forward(by, sizes[-1]), search.ranking(by)]
        right = {}
        for method, order in zip(METHODS, orders, strict=True):
            tried = [len(order)] if method == "none" else sizes
            curve = pd.DataFrame(search.validate(order[:size], classifier.tuning) for size in tried)
            kept = order[: tried[curve[by].argmax()]]
            leaf = search.best_leaf(kept, by)
            p = predict(frozenset(kept), leaf)
            measured = measure(y[test], p, periods=periods[test])
            right[method] = (p > CUT_OFF) == y[test]
            row = {
                "features": len(kept),
                "leaf_size": leaf or np.nan,
                **{metric: measured[metric] for metric in _MEASURES},
                "majority_accuracy": np.mean(y[test] == (y[train].mean() > CUT_OFF)),
                "put_right": np.sum(right[method] & ~right["none"]),
                "put_wrong": np.sum(~right[method] & right["none"]),
            }
            key = specification, method
            scores[key], curves[key] = pd.DataFrame([row]), curve.assign(features=tried)
            chosen[key] = pd.DataFrame(
                {"rank": np.arange(len(kept)) + 1, "feature": X.columns[kept]}
            )
    parts = {"scores": scores, "curves": curves, "chosen": chosen}
    return {table: stack(part, "specification", "arm") for table, part in parts.items()}
