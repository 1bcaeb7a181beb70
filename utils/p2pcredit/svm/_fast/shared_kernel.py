"""The hybrid kernel's cross-validated scores, without the work that candidates share."""

from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from sklearn import config_context
from sklearn.metrics import get_scorer
from sklearn.utils.multiclass import check_classification_targets

from p2pcredit.svm._fast.bare_solver import BareSolver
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
        self.scorer = None if scoring in (None, "accuracy") else get_scorer(scoring)
        self.distances = squared_distances(X, X)
        self.rbf_by_gamma: dict[float, np.ndarray] = {}
        positions = np.arange(len(y))
        self.splits = [(positions[train], positions[test]) for train, test in splits]
        self.solvers = [BareSolver(y[train]) for train, _ in self.splits]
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
        for (train, test), solver, weight in zip(self.splits, self.solvers, weights, strict=True):
            to_train = mix(halves, weight, out=self._scratch[2]).take(train, axis=1)
            known, new = to_train.take(train, axis=0), to_train.take(test, axis=0)
            if self.scorer is None:
                scores.append(np.mean(solver.fit_predict(model, known, new) == self.y[test]))
            else:
                with config_context(assume_finite=True, skip_parameter_validation=True):
                    fitted = model._solver().fit(known, self.y[train])
                    scores.append(self.scorer(fitted, new, self.y[test]))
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
