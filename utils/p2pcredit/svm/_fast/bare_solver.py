"""The libsvm calls inside ``SVC``, without the checks that a search would repeat for each fit."""

import numpy as np
from sklearn.svm import _libsvm
from sklearn.utils.class_weight import compute_class_weight

from p2pcredit.svm._hybrid_svc import HybridKernelSVC


class BareSolver:
    """Predicts as ``SVC(kernel="precomputed")`` does, from training labels that are encoded once.

    ``_libsvm`` is private to scikit-learn, whose minor version we pin. The tests compare the two.
    """

    def __init__(self, y: np.ndarray) -> None:
        self.y = y
        self.classes, codes = np.unique(y, return_inverse=True)
        self.codes = codes.astype(float)

    def fit_predict(self, model: HybridKernelSVC, known: np.ndarray, new: np.ndarray) -> np.ndarray:
        """Fit on the kernel among the training rows, and predict from that of new rows to them."""
        weights = np.ones(len(self.classes))
        if model.class_weight is not None:
            weights = compute_class_weight(model.class_weight, classes=self.classes, y=self.y)
        _libsvm.set_verbosity_wrap(0)
        support, vectors, counts, coefficients, intercepts, *_ = _libsvm.fit(
            known,
            self.codes,
            kernel="precomputed",
            C=model.C,
            class_weight=weights,
            max_iter=model.max_iter,
        )
        if not (np.isfinite(coefficients).all() and np.isfinite(intercepts).all()):
            raise ValueError("The solver's coefficients are not finite. Scale the features.")
        codes = _libsvm.predict(
            new, support, vectors, counts, coefficients, intercepts, kernel="precomputed"
        )
        return self.classes[codes.astype(int)]
