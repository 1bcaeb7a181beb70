"""A support vector machine whose kernel mixes a global and a local one."""

from collections.abc import Callable
from typing import Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.svm import SVC
from sklearn.utils import gen_batches
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from p2pcredit.inputs import check_choice, check_number, check_whole, read_matrix
from p2pcredit.svm._kernel import (
    class_contrasts,
    distance_weights,
    mix,
    polynomial_half,
    polynomial_lengths,
    rbf_half,
    squared_distances,
)

MAX_ROWS = 7_000
_BATCH_ROWS = 256  # so that the steps of the kernel work within the processor's cache
_LARGEST_ENTRY = float(np.finfo(np.float32).max)  # the solver keeps the kernel in single precision


class HybridKernelSVC(ClassifierMixin, BaseEstimator):
    r"""Support vector classifier with a weighted sum of a polynomial and an RBF kernel.

    .. math::

        K(x, z) &= \lambda P(x, z) + (1 - \lambda) e^{-g \|x - z\|^2}, \\
        P(x, z) &= (a \, x \cdot z + c)^q

    That is the paper's kernel, which ``kernel="literal"`` gives. The default is our variant,
    which divides :math:`P(x, z)` by :math:`\sqrt{P(x, x) P(z, z)}`. Several classes are handled
    one against one. The kernel matrix is held in memory, so ``fit`` takes at most 7,000 rows.

    Parameters
    ----------
    kernel : {"normalised", "literal"}, default="normalised"
        Normalised, both halves lie between -1 and 1 whatever the units of the input, and only the
        ratio of :math:`c` to :math:`a` matters. But the polynomial then sees little of a row's
        length, unless that ratio is large. The literal polynomial keeps the length, and outweighs
        the RBF on long rows.
    weight : float or "distance", default="distance"
        :math:`\lambda`, from 0 (RBF alone) to 1 (polynomial alone). ``"distance"`` learns
        :math:`L_P / (L_P + L_R)`, where :math:`L` is the squared distance between class means under
        each kernel, averaged over pairs of classes. Distances are comparable only between
        normalised kernels, so the weight is the same for either ``kernel``. This
        formula is our reconstruction of the paper's feature-distance method.
    poly_scale, coef0, degree : float, float and int, default=1, 1 and 3
        The polynomial's :math:`a`, :math:`c` and :math:`q`.
    gamma : float, default=10
        The RBF's :math:`g`. The paper's value suits features scaled to run from 0 to 1.
    C : float, default=1
        The penalty on margin violations.
    class_weight : dict or "balanced", optional
        Multiplies ``C`` for each class, as in :class:`sklearn.svm.SVC`.
    max_iter : int, default=500_000
        The solver stops here with a ``ConvergenceWarning``.

    Attributes
    ----------
    weight_ : float
        The :math:`\lambda` in use.
    svc_ : SVC
        The solver, fitted on the kernel matrix, with its ``support_`` and ``dual_coef_``.
    classes_ : ndarray
        The class labels.
    n_iter_ : ndarray
        The solver's iterations for each pair of classes.

    References
    ----------
    Pan, Wei and Pan (2020), *Scientific Programming*, doi:10.1155/2020/4561834.

    Examples
    --------
    No straight line separates the middle from both ends.

    >>> X = [[0.0], [0.1], [0.45], [0.55], [0.9], [1.0]]
    >>> y = ["end", "end", "mid", "mid", "end", "end"]
    >>> model = HybridKernelSVC(C=10).fit(X, y)
    >>> model.predict([[0.05], [0.5], [0.95]]).tolist()
    ['end', 'mid', 'end']
    >>> model.weight_ < 0.1  # the local kernel separates these classes far better
    True

    The literal kernel between 1 and itself is 0.5 (1 + 1) ** 3 + 0.5.

    >>> literal = HybridKernelSVC(kernel="literal", weight=0.5).fit(X, y)
    >>> print(literal.kernel_matrix([[1.0]])[0, -1].round(6))
    4.5
    """

    def __init__(
        self,
        *,
        kernel: Literal["normalised", "literal"] = "normalised",
        weight: float | Literal["distance"] = "distance",
        poly_scale: float = 1.0,
        coef0: float = 1.0,
        degree: int = 3,
        gamma: float = 10.0,
        C: float = 1.0,
        class_weight: dict | str | None = None,
        max_iter: int = 500_000,
    ) -> None:
        self.kernel = kernel
        self.weight = weight
        self.poly_scale = poly_scale
        self.coef0 = coef0
        self.degree = degree
        self.gamma = gamma
        self.C = C
        self.class_weight = class_weight
        self.max_iter = max_iter

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Find the weight, if it is to be learned, and then the support vectors."""
        self._check_parameters()
        rows, labels = read_matrix(self, X, y, reset=True, copy=True)
        check_classification_targets(labels)
        if len(rows) > MAX_ROWS:
            raise ValueError(
                f"HybridKernelSVC takes at most {MAX_ROWS:,} rows, because it holds their kernel "
                f"matrix in memory; got {len(rows):,}. Fit it on a sample."
            )
        contrasts = class_contrasts(labels)
        halves = np.empty((2, len(rows), len(rows)))
        for batch in gen_batches(len(rows), _BATCH_ROWS):
            halves[:, batch] = self._halves(rows[batch], rows)
        self.weight_ = float(self._weights(halves, [contrasts])[0])
        self._restore_lengths(halves, rows, rows)
        self.svc_ = self._solver().fit(mix(halves, self.weight_), labels)
        self.X_fit_ = rows
        self.classes_ = self.svc_.classes_
        self.n_iter_ = self.svc_.n_iter_
        return self

    def kernel_matrix(self, X: ArrayLike) -> np.ndarray:
        """Give the hybrid kernel between each row of ``X`` and each training row."""
        return self._from_kernel(X, np.asarray)

    def decision_function(self, X: ArrayLike) -> np.ndarray:
        """Score the second of two classes; or, with more, each class in a column of its own."""
        check_is_fitted(self)
        return self._from_kernel(X, self.svc_.decision_function)

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Predict each row's class."""
        check_is_fitted(self)
        return self._from_kernel(X, self.svc_.predict)

    def _from_kernel(self, X: ArrayLike, use: Callable[[np.ndarray], np.ndarray]) -> np.ndarray:
        check_is_fitted(self)
        rows = read_matrix(self, X, reset=False)
        results = []
        for batch in gen_batches(len(rows), _BATCH_ROWS):
            halves = self._halves(rows[batch], self.X_fit_)
            self._restore_lengths(halves, rows[batch], self.X_fit_)
            results.append(use(mix(halves, self.weight_)))
        return np.concatenate(results)

    def _halves(
        self,
        X: np.ndarray,
        Z: np.ndarray,
        rbf: np.ndarray | None = None,
        out: np.ndarray | None = None,
    ) -> np.ndarray:
        halves = np.empty((2, len(X), len(Z))) if out is None else out
        polynomial_half(X, Z, self.poly_scale, self.coef0, self.degree, out=halves[0])
        halves[1] = rbf_half(squared_distances(X, Z), self.gamma) if rbf is None else rbf
        return halves

    def _weights(self, halves: np.ndarray, contrasts: list[np.ndarray]) -> np.ndarray:
        if isinstance(self.weight, str):
            return distance_weights(halves, contrasts)
        return np.full(len(contrasts), float(self.weight))

    def _restore_lengths(self, halves: np.ndarray, X: np.ndarray, Z: np.ndarray) -> None:
        """Turn the normalised polynomial, which gives the weight, into the literal one if asked."""
        if self.kernel == "literal":
            halves[0] *= self._lengths(X)[:, np.newaxis]
            halves[0] *= self._lengths(Z)

    def _lengths(self, X: np.ndarray) -> np.ndarray:
        lengths = polynomial_lengths(X, self.poly_scale, self.coef0, self.degree)
        if lengths.max() > np.sqrt(_LARGEST_ENTRY):
            raise ValueError(
                f"The literal polynomial kernel overflows: with features as large as "
                f"{np.abs(X).max():.3g}, it passes the solver's limit of {_LARGEST_ENTRY:.1e}. "
                "Scale the features, lower poly_scale or degree, or use the normalised kernel."
            )
        return lengths

    def _solver(self) -> SVC:
        return SVC(
            kernel="precomputed", C=self.C, class_weight=self.class_weight, max_iter=self.max_iter
        )

    def _check_parameters(self) -> None:
        check_choice("kernel", self.kernel, ["normalised", "literal"])
        check_number("weight", self.weight, at_least=0, at_most=1, also=["distance"])
        for name in ("poly_scale", "gamma", "C"):
            check_number(name, getattr(self, name), above=0)
        check_number("coef0", self.coef0, at_least=0)
        check_whole("degree", self.degree, at_least=1, at_most=100)
        check_whole("max_iter", self.max_iter, at_least=1)
