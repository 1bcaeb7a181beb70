from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_wine
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

from p2pcredit.svm import HybridKernelSVC

RAW, Y = load_wine(return_X_y=True)
X = minmax_scale(RAW)


def normalised_polynomial(A, B, a=2.0, c=0.5, d=3):
    lengths = [np.sqrt((a * (rows**2).sum(axis=1) + c) ** d) for rows in (A, B)]
    return polynomial_kernel(A, B, degree=d, gamma=a, coef0=c) / np.outer(*lengths)


def test_kernel_by_hand():
    # P = (1 + 1)^3 / sqrt(2^3 * 3^3), and the squared distance is 1.
    model = HybridKernelSVC(weight=0.25, gamma=2).fit([[1, 0], [1, 1]], [0, 1])
    expected = 0.25 * 8 / np.sqrt(8 * 27) + 0.75 * np.exp(-2)
    assert_allclose(model.kernel_matrix([[1, 0]]), [[1, expected]])


def test_literal_kernel_by_hand():
    model = HybridKernelSVC(kernel="literal", weight=0.25, gamma=2).fit([[1, 0], [1, 1]], [0, 1])
    assert_allclose(model.kernel_matrix([[1, 0]]), [[2 + 0.75, 2 + 0.75 * np.exp(-2)]])


@pytest.mark.parametrize(("degree", "coef0"), [(3, 0.5), (1, 0)])
def test_the_literal_polynomial_alone_is_scikit_learns(degree, coef0):
    rows, shared = np.vstack([X - 0.5, np.zeros(13)]), {"degree": degree, "coef0": coef0}
    ours = HybridKernelSVC(kernel="literal", weight=1, poly_scale=2, **shared).fit(rows, [*Y, 0])
    theirs = SVC(kernel="poly", gamma=2, **shared).fit(rows, [*Y, 0])
    assert_allclose(ours.decision_function(X), theirs.decision_function(X), atol=1e-6)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1e6, 1e150, 1e300])
def test_a_literal_kernel_that_overflows_is_refused(unit):
    with pytest.raises(ValueError, match=r"overflows.*Scale the features"):
        HybridKernelSVC(kernel="literal").fit(RAW * unit, Y)


@pytest.mark.parametrize("kernel", ["normalised", "literal"])
@pytest.mark.parametrize("y", [Y, np.where(Y == 1, "yes", "no")], ids=["ternary", "binary"])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_agrees_with_a_callable_kernel(y, class_weight, kernel):
    def by_formula(A, B):
        literal = (2 * A @ B.T + 0.5) ** 3
        polynomial = literal if kernel == "literal" else normalised_polynomial(A, B)
        return 0.3 * polynomial + 0.7 * rbf_kernel(A, B, gamma=4)

    ours = HybridKernelSVC(weight=0.3, poly_scale=2, coef0=0.5, gamma=4, class_weight=class_weight)
    ours.set_params(kernel=kernel).fit(X[::2], y[::2])
    theirs = SVC(kernel=by_formula, class_weight=class_weight).fit(X[::2], y[::2])
    many = np.random.default_rng(0).random((2_100, X.shape[1]))
    assert_allclose(ours.decision_function(many), theirs.decision_function(many), atol=1e-6)
    assert (ours.predict(many) == theirs.predict(many)).all()


@pytest.mark.parametrize("kernel", ["normalised", "literal"])
def test_weight_is_the_polynomials_share_of_the_distance_between_class_means(kernel):
    def separation(kernel):
        pairs = combinations([X[label == Y] for label in range(3)], 2)
        return sum(
            kernel(A, A).mean() + kernel(B, B).mean() - 2 * kernel(A, B).mean() for A, B in pairs
        )

    far, near = (
        separation(normalised_polynomial),
        separation(lambda A, B: rbf_kernel(A, B, gamma=4)),
    )
    model = HybridKernelSVC(kernel=kernel, poly_scale=2, coef0=0.5, gamma=4).fit(X, Y)
    assert model.weight_ == pytest.approx(far / (far + near))


def test_classes_that_coincide_get_an_even_weight():
    assert HybridKernelSVC().fit([[0], [1], [0], [1]], [0, 0, 1, 1]).weight_ == 0.5


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("unit", [1, 1e9, 1e150])
def test_unscaled_input_converges_with_a_bounded_kernel(unit):
    model = HybridKernelSVC(C=1000).fit(RAW * unit, Y)
    kernel = model.kernel_matrix(RAW * unit)
    assert model.n_iter_.max() < 10_000
    assert_allclose(np.diag(kernel), 1)
    assert np.linalg.eigvalsh(kernel).min() > -1e-9


@pytest.mark.parametrize("offset", [0, 100, 1e9])
def test_wide_rows_keep_their_distances_however_far_from_zero(offset):
    wide = np.hstack([X, X]) + offset
    model = HybridKernelSVC(weight=0, gamma=1).fit(wide, Y)
    expected = np.exp(-((wide[:, None] - wide) ** 2).sum(axis=2))
    assert_allclose(model.kernel_matrix(wide), expected, rtol=1e-8)


def test_a_solver_that_cannot_finish_stops_and_says_so():
    noise = np.random.default_rng(0).integers(2, size=len(Y))
    with pytest.warns(ConvergenceWarning):
        model = HybridKernelSVC(weight=1, C=1e12, max_iter=2_000).fit(RAW, noise)
    assert model.n_iter_.tolist() == [2_000]


def test_keeps_its_own_copy_of_the_training_rows():
    rows = X.copy()
    model = HybridKernelSVC().fit(rows, Y)
    before = model.decision_function(X)
    rows[:] = 0
    assert_allclose(model.decision_function(X), before)


def test_refuses_more_rows_than_it_can_hold():
    with pytest.raises(ValueError, match="at most 7,000 rows"):
        HybridKernelSVC().fit(np.zeros((7_002, 1)), [0, 1] * 3_501)


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("kernel", "rbf"),
        ("weight", 1.5),
        ("weight", "auto"),
        ("gamma", "scale"),
        ("gamma", np.nan),
        ("poly_scale", 0),
        ("coef0", -1),
        ("degree", 0),
        ("C", np.inf),
        ("max_iter", -1),
    ],
)
def test_names_a_bad_parameter(name, value):
    with pytest.raises(ValueError, match=name):
        HybridKernelSVC(**{name: value}).fit(X, Y)
