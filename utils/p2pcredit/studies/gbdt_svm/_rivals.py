"""The rivals that scikit-learn lacks, or cannot fit fast enough."""

from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.cluster import KMeans
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVC, LinearSVC
from sklearn.utils import gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from p2pcredit.inputs import MIN_LOANS, check_whole, enough_loans, read_matrix
from p2pcredit.studies._protocol import copy_groups

EXACT_ROWS = 12_000  # their kernel matrix takes 1.2 GB; the paper trains on 11,964
_BATCH = 256


class ClusterRateClassifier(ClassifierMixin, BaseEstimator):
    """Group the loans by k-means, and give each its cluster's training default rate.

    Parameters
    ----------
    n_clusters : int
        There are fewer if the training rows have fewer distinct values.
    min_loans : int, default=50
        A cluster with fewer loans than this, and under 1% of them all, gets the overall rate.
    random_state : int or None

    Attributes
    ----------
    kmeans_ : KMeans
    rates_ : ndarray of shape (n_clusters, n_classes)
        The share of each of ``classes_`` in each cluster.

    Examples
    --------
    >>> model = ClusterRateClassifier(2, random_state=0).fit([[0], [1], [9], [10]], [0, 0, 0, 1])
    >>> model.predict_proba([[2], [8]])[:, 1]
    array([0. , 0.5])
    """

    def __init__(
        self, n_clusters: int = 20, *, min_loans: int = MIN_LOANS, random_state: int | None = 0
    ) -> None:
        self.n_clusters = n_clusters
        self.min_loans = min_loans
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the clusters without ``y``, and then count its classes in each."""
        check_whole("n_clusters", self.n_clusters, at_least=1)
        check_whole("min_loans", self.min_loans, at_least=1)
        rows, labels = read_matrix(self, X, y, reset=True)
        check_classification_targets(labels)
        self.classes_, classes = np.unique(labels, return_inverse=True)
        # To k-means, k copies of a row are one row with k times the weight.
        groups = copy_groups(rows)
        _, distinct, copies = np.unique(groups, return_index=True, return_counts=True)
        n_clusters = min(self.n_clusters, len(distinct))
        self.kmeans_ = KMeans(n_clusters, random_state=self.random_state)
        self.kmeans_.fit(rows[distinct], sample_weight=copies)
        counts = np.zeros((n_clusters, len(self.classes_)))
        np.add.at(counts, (self.kmeans_.labels_[groups], classes), 1)
        counts[counts.sum(axis=1) < enough_loans(len(rows), self.min_loans)] = counts.sum(axis=0)
        self.rates_ = counts / counts.sum(axis=1, keepdims=True)
        return self

    def predict_proba(self, X: ArrayLike) -> np.ndarray:
        """Give the share of each class in the nearest cluster."""
        check_is_fitted(self)
        return self.rates_[self.kmeans_.predict(read_matrix(self, X, reset=False))]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give the nearest cluster's commonest class."""
        commonest = self.predict_proba(X).argmax(axis=1)
        return self.classes_[commonest]


class KernelSVM(BaseEstimator):
    """An SVM with the RBF kernel, for weighted loans.

    Up to ``exact_rows`` loans it is scikit-learn's ``SVC``, given its kernel matrix all at once,
    which is several times faster. Beyond that, the kernel is approximated from ``landmarks`` of
    the loans (Nystroem's method).
    """

    def __init__(
        self,
        C: float = 1.0,
        gamma: float | Literal["scale"] = "scale",
        *,
        landmarks: int = 1000,
        exact_rows: int = EXACT_ROWS,
        random_state: int = 0,
    ) -> None:
        self.C = C
        self.gamma = gamma
        self.landmarks = landmarks
        self.exact_rows = exact_rows
        self.random_state = random_state

    def fit(self, X: np.ndarray, y: np.ndarray, sample_weight: np.ndarray) -> Self:
        """Fit as if each loan were there ``sample_weight`` times."""
        spread = X.shape[1] * X.repeat(sample_weight, axis=0).var()
        self.gamma_ = float(1 / (spread or 1) if self.gamma == "scale" else self.gamma)
        if len(X) <= self.exact_rows:
            self._loans, self._features = X, self._kernel
            self.svm_ = SVC(kernel="precomputed", C=self.C)
        else:
            seed, landmarks = self.random_state, min(self.landmarks, len(X))
            nystroem = Nystroem(gamma=self.gamma_, n_components=landmarks, random_state=seed)
            self._features = nystroem.fit(X).transform
            self.svm_ = LinearSVC(
                loss="hinge", C=self.C, tol=0.1, max_iter=100_000, random_state=seed
            )
        self.svm_.fit(self._features(X), y, sample_weight)
        return self

    def decision_function(self, X: np.ndarray) -> np.ndarray:
        """Score each loan; a positive score means a default."""
        batches = gen_batches(len(X), _BATCH)
        return np.concatenate([self.svm_.decision_function(self._features(X[b])) for b in batches])

    def _kernel(self, X: np.ndarray) -> np.ndarray:
        kernel, loans = np.empty((len(X), len(self._loans))), self._loans.astype(float)
        for batch in gen_batches(len(X), _BATCH):
            kernel[batch] = rbf_kernel(X[batch], loans, gamma=self.gamma_)
        return kernel
