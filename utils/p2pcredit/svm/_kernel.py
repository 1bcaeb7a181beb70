"""The two halves of the hybrid kernel, and the weight that joins them."""

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.metrics.pairwise import euclidean_distances
from sklearn.utils.extmath import row_norms

_WIDE = 20
_LONGEST = 1_000  # between rows this long, the product's rounding error is near 1e-10


def polynomial_half(
    X: np.ndarray, Z: np.ndarray, scale: float, coef0: float, degree: int, *, out: np.ndarray
) -> None:
    """Write ``(scale x.z + coef0) ** degree``, normalised so that ``K(x, x) = 1``, into ``out``.

    The normalised kernel is a power of the cosine between ``(sqrt(scale) x, sqrt(coef0))`` and
    the same for ``z``, which no size of input can overflow.
    """
    cosine = _directions(X, scale, coef0) @ _directions(Z, scale, coef0).T.copy()
    out[:] = cosine
    for _ in range(degree - 1):  # several times faster than numpy.power
        out *= cosine


def _directions(X: np.ndarray, scale: float, coef0: float) -> np.ndarray:
    points = np.column_stack([X, np.full(len(X), np.sqrt(coef0 / scale))])
    tiny = np.finfo(float).tiny
    points /= np.abs(points).max(axis=1, keepdims=True).clip(min=tiny)
    return points / np.linalg.norm(points, axis=1, keepdims=True).clip(min=tiny)


def polynomial_lengths(X: np.ndarray, scale: float, coef0: float, degree: int) -> np.ndarray:
    """Give ``sqrt(P(x, x))`` for each row: the length in feature space that normalising removes."""
    with np.errstate(over="ignore"):
        return (scale * row_norms(X, squared=True) + coef0) ** (degree / 2)


def squared_distances(X: np.ndarray, Z: np.ndarray) -> np.ndarray:
    """Give ``|x - z| ** 2`` for each pair of rows."""
    # A matrix product is far quicker on wide rows, but would cancel the digits of a large sum of
    # money. Differences taken before squaring lose none.
    if X.shape[1] >= _WIDE and all(row_norms(rows).max() <= _LONGEST for rows in (X, Z)):
        return euclidean_distances(X, Z, squared=True)
    return cdist(X, Z, "sqeuclidean")


def rbf_half(distances: np.ndarray, gamma: float) -> np.ndarray:
    """Compute ``exp(-gamma |x - z| ** 2)`` from squared distances."""
    exponent = -gamma * distances
    return np.exp(exponent, out=exponent)


def class_contrasts(y: np.ndarray) -> np.ndarray:
    """Give a matrix ``G`` such that ``trace(G' K G)`` is the separation of the classes under K.

    The separation is the squared distance between two class means in feature space, averaged over
    pairs of classes. That is twice the sample variance of the class means.
    """
    members = y[:, np.newaxis] == np.unique(y)
    n_classes = members.shape[1]
    if n_classes < 2:
        raise ValueError("The training rows have only one class; at least two are needed.")
    means = members / members.sum(axis=0)
    return (means - means.mean(axis=1, keepdims=True)) * np.sqrt(2 / (n_classes - 1))


def distance_weights(halves: np.ndarray, contrasts: list[np.ndarray]) -> np.ndarray:
    """For each training set, give the polynomial's share of the two halves' separations.

    If neither half separates the classes at all, the share is a half.
    """
    columns = np.hstack(contrasts)
    starts = np.cumsum([0, *(each.shape[1] for each in contrasts[:-1])])
    by_column = ((halves @ columns) * columns).sum(axis=1)
    polynomial, rbf = np.add.reduceat(by_column, starts, axis=1).clip(min=0)
    total = polynomial + rbf
    return np.divide(polynomial, total, out=np.full(len(total), 0.5), where=total > 1e-14)


def mix(halves: np.ndarray, weight: float, *, out: np.ndarray | None = None) -> np.ndarray:
    """Compute ``weight * halves[0] + (1 - weight) * halves[1]`` in one pass."""
    flat = None if out is None else out.reshape(-1)
    return np.matmul([weight, 1 - weight], halves.reshape(2, -1), out=flat).reshape(
        halves.shape[1:]
    )
