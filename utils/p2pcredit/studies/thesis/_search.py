"""The choices that one classifier makes by cross-validation within its training loans."""

from collections.abc import Iterable
from statistics import fmean

import numpy as np
import pandas as pd

from p2pcredit.selection import ForwardSelector, RankingSelector
from p2pcredit.studies._protocol import CUT_OFF, Split, auc_within
from p2pcredit.studies.thesis._classifiers import Classifier, Effort
from p2pcredit.studies.thesis._models import Trees


class Search:
    """Cross-validation of any subset of the features, ``by`` ``"accuracy"`` or ``"auc"``.

    ``frame``, ``y`` and ``periods`` hold the training loans only. Each fit is scored both ways and
    remembered, so the methods and the specifications share their work. Of features that tie, the
    one further left in ``frame`` wins.
    """

    def __init__(
        self,
        classifier: Classifier,
        frame: pd.DataFrame,
        y: np.ndarray,
        periods: np.ndarray,
        folds: list[Split],
        seed: int,
    ) -> None:
        self.classifier, self.frame, self.y, self.periods = classifier, frame, y, periods
        self.folds, self.seed = folds, seed
        self.features = list(range(frame.shape[1]))
        self.models = [classifier.model(frame, y, fold) for fold in folds]
        self._scores: dict[tuple[Effort, frozenset[int]], dict[str, float]] = {}

    def validate(self, features: Iterable[int], effort: Effort) -> dict[str, float]:
        """Give a subset's mean scores over the folds."""
        subset = sorted(features)
        key = (effort, frozenset(subset))
        if key not in self._scores:
            scores = [
                self._measure(held, model.fit(subset, effort.leaf, effort.trees)(model.held))
                for model, (_, held) in zip(self.models[: effort.folds], self.folds, strict=False)
            ]
            # Rounding keeps equal accuracies equal, whatever order their folds were added in.
            means = {by: round(fmean(each[by] for each in scores), 12) for by in scores[0]}
            self._scores[key] = means
        return self._scores[key]

    def forward(self, by: str, k: int) -> list[int]:
        """Order ``k`` features by forward selection."""
        if estimator := self.classifier.estimator:
            scoring, periods = ("roc_auc", self.periods) if by == "auc" else (by, None)
            selector = ForwardSelector(estimator, k, scoring=scoring, cv=self.folds, min_loans=1)
            return selector.fit(self.frame, self.y, periods=periods).order_.tolist()
        order: list[int] = []
        for _ in range(k):
            left = [j for j in self.features if j not in order]
            scores = [self.validate([*order, j], self.classifier.ordering)[by] for j in left]
            order.append(left[np.argmax(scores)])
        return order

    def ranking(self, by: str) -> list[int]:
        """Order the features by their importance to a model that has them all."""
        if self.classifier.importance == "coefficient":
            selector = RankingSelector(
                self.classifier.estimator, importance="coefficient", min_loans=1
            )
            scores = selector.fit(self.frame, self.y).scores_
        elif self.classifier.importance == "impurity":
            rows = np.arange(len(self.y))
            tree = Trees(self.frame, self.y, Split(rows, rows), seed=self.seed)
            grown = tree.grow(self.features, self.classifier.tuning.leaf, trees=1)
            scores = grown.feature_importance("gain")
        else:
            scores = self._falls_when_shuffled(by)
        return np.argsort(-scores, kind="stable").tolist()

    def best_leaf(self, features: list[int], by: str) -> int:
        """Halve or double the leaf size for as long as that helps, so that no grid has an edge."""
        tuning = self.classifier.tuning
        leaf, previous = tuning.leaf, 0
        while leaf != previous:
            nearby = (leaf, max(leaf // 2, 1), 2 * leaf)
            scores = [self.validate(features, tuning._replace(leaf=size))[by] for size in nearby]
            leaf, previous = nearby[np.argmax(scores)], leaf
        return leaf

    def _falls_when_shuffled(self, by: str) -> np.ndarray:
        rng, tuning = np.random.default_rng(self.seed), self.classifier.tuning
        falls = np.zeros(len(self.features))
        for model, (_, held) in zip(self.models, self.folds, strict=True):
            predict = model.fit(self.features, tuning.leaf, tuning.trees)
            falls += self._measure(held, predict(model.held))[by]
            for j in self.features:
                shuffled = model.held.copy("K")
                shuffled[:, j] = rng.permutation(shuffled[:, j])
                falls[j] -= self._measure(held, predict(shuffled))[by]
        return falls.round(12)

    def _measure(self, rows: np.ndarray, p: np.ndarray) -> dict[str, float]:
        y = self.y[rows]
        return {
            "auc": auc_within(y, p, self.periods[rows]),
            "accuracy": np.mean((p > CUT_OFF) == y),
        }
