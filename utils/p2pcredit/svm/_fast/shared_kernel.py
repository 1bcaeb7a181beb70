"""The hybrid kernel's cross-validated scores, without the work that candidates share."""

from copy import copy
from functools import cached_property
from itertools import combinations, pairwise
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.metrics import get_scorer
from sklearn.svm import SVC
from sklearn.utils.multiclass import check_classification_targets

from p2pcredit.svm._hybrid_svc import HybridKernelSVC
from p2pcredit.svm._kernel import class_contrasts, mix, rbf_half, squared_distances

Splits = list[tuple[np.ndarray, np.ndarray]]

# Above this the solver takes nearly all the time, and shared matrices would only cost memory.
MAX_SHARED_ROWS = 3_000
_RBF_CACHE_BYTES = 2**27


class SharedKernelScores:
    """The same scores, from distances computed once and kernels once for all folds.

    A kernel entry depends on its two rows alone, so sharing it leaks nothing. The weight does
    depend on labels, and is learned from each fold's training rows.
    """

    def __init__(
        self, model: HybridKernelSVC, X: np.ndarray, y: np.ndarray, splits: Splits, scoring: Any
    ) -> None:
        check_classification_targets(y)
        self.model, self.X, self.y = model, X, y
        self.scorer = _accuracy if scoring in (None, "accuracy") else get_scorer(scoring)
        self.distances = squared_distances(X, X)
        self.rbf_by_gamma: dict[float, np.ndarray] = {}
        positions = np.arange(len(y))
        self.splits = [(positions[train], positions[test]) for train, test in splits]
        self.contrasts = []
        for train, _ in self.splits:
            on_train = class_contrasts(y[train])
            self.contrasts.append(np.zeros((len(y), on_train.shape[1])))
            np.add.at(self.contrasts[-1], train, on_train)

    def __call__(self, parameters: dict[str, Any]) -> np.ndarray:
        model = copy(self.model).set_params(**parameters)
        model._check_parameters()
        halves = model._halves(self.X, self.X, self._rbf(model.gamma), out=self._scratch[:2])
        weights = model._weights(halves, self.contrasts)
        model._restore_lengths(halves, self.X, self.X)
        scores = []
        with config_context(assume_finite=True, skip_parameter_validation=True):
            for (train, test), weight in zip(self.splits, weights, strict=True):
                to_train = mix(halves, weight, out=self._scratch[2]).take(train, axis=1)
                solver = model._solver().fit(to_train.take(train, axis=0), self.y[train])
                scores.append(self.scorer(solver, to_train.take(test, axis=0), self.y[test]))
        return np.array(scores)

    @cached_property
    def _scratch(self) -> np.ndarray:
        """Reused, because each new matrix of this size costs page faults."""
        return np.empty((3, *self.distances.shape))

    def _rbf(self, gamma: float) -> np.ndarray:
        """Most children inherit a parent's gamma whole, and its exponentials with it."""
        rbf = self.rbf_by_gamma.get(gamma)
        if rbf is None:
            if (len(self.rbf_by_gamma) + 1) * self.distances.nbytes > _RBF_CACHE_BYTES:
                self.rbf_by_gamma.clear()
            rbf = self.rbf_by_gamma[gamma] = rbf_half(self.distances, gamma)
        return rbf


def _accuracy(solver: SVC, kernel: np.ndarray, y: np.ndarray) -> float:
    """Count the one-against-one votes, which takes less time than ``score`` spends on checks."""
    classes, ends = solver.classes_, np.cumsum(solver.n_support_)
    # SVC lists support vectors class by class, with a row of coefficients for each rival class.
    pulls = [
        kernel[:, solver.support_[start:end]] @ solver.dual_coef_[:, start:end].T
        for start, end in pairwise([0, *ends])
    ]
    sign = -1 if len(classes) == 2 else 1  # with two classes, SVC's positive side is the second
    votes = np.zeros((len(classes), len(y)))
    for (i, j), intercept in zip(
        combinations(range(len(classes)), 2), solver.intercept_, strict=True
    ):
        first_wins = sign * (pulls[i][:, j - 1] + pulls[j][:, i] + intercept) > 0
        votes[i] += first_wins
        votes[j] += ~first_wins
    return float(np.mean(classes[votes.argmax(axis=0)] == y))
