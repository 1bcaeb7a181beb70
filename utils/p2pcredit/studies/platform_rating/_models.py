"""The models that are compared, untuned and as genetic searches."""

from typing import Any, Literal

from scipy.stats import loguniform, uniform
from sklearn.base import BaseEstimator
from sklearn.dummy import DummyClassifier
from sklearn.svm import SVC

from p2pcredit.studies._protocol import Split
from p2pcredit.svm import GeneticSearchCV, HybridKernelSVC

Kernel = Literal["literal", "normalised"]

SPECIFICATIONS: dict[Kernel, str] = {
    "literal": "the paper's literal kernel",
    "normalised": "our normalised kernel",
}
SINGLE_KERNELS = ("linear", "polynomial", "RBF", "sigmoid")

MAX_ITER = 20_000_000
"""The bound on the solver's iterations in each model that is reported."""

MAX_LENGTH = 800_000
"""With a longer vector of ratios, the literal polynomial overflows at the top of its range."""

# The paper's ranges are lost. Ours are wide because ratios run into the thousands: a curved kernel
# must be free to become almost flat, which takes a tiny scale and a large C.
_POLYNOMIAL = {"poly_scale": loguniform(1e-8, 10), "coef0": loguniform(0.01, 100)}
_RBF = {"gamma": loguniform(1e-8, 100)}
_PENALTY = {"C": loguniform(0.01, 1e8)}
SPACES: dict[str, dict[str, Any]] = {
    "linear": _PENALTY,
    "polynomial": _POLYNOMIAL | _PENALTY,
    "RBF": _RBF | _PENALTY,
    "sigmoid": {"coef0": uniform(loc=-3.0, scale=6.0)} | _RBF | _PENALTY,
    "hybrid": _POLYNOMIAL | _RBF | _PENALTY,
}
"""The genes of each model's search, and their ranges."""


def untuned_models(kernel: Kernel = "normalised") -> dict[str, BaseEstimator]:
    """Give the majority baseline and the paper's five kernels at a = c = 1, g = 10 and C = 1.

    The polynomial, alone and in the hybrid, is the paper's if ``kernel`` is ``"literal"``.
    """
    return {
        "majority": DummyClassifier(),
        "linear": SVC(kernel="linear", max_iter=MAX_ITER),
        "polynomial": HybridKernelSVC(kernel=kernel, weight=1, max_iter=MAX_ITER),
        "RBF": HybridKernelSVC(weight=0, max_iter=MAX_ITER),
        "sigmoid": SVC(kernel="sigmoid", gamma=1, coef0=1, max_iter=MAX_ITER),
        "untuned hybrid": HybridKernelSVC(kernel=kernel, weight=0.5, max_iter=MAX_ITER),
    }


def genetic_search(
    name: str, kernel: Kernel, population: int, generations: int, folds: list[Split], seed: int
) -> GeneticSearchCV:
    """Set up the paper's search, by accuracy, for the hybrid or for a single kernel."""
    models = {
        # x.z as a polynomial of degree 1, whose search is quicker than that of SVC.
        "linear": HybridKernelSVC(kernel="literal", weight=1, degree=1, coef0=0),
        "polynomial": HybridKernelSVC(kernel=kernel, weight=1),
        "RBF": HybridKernelSVC(weight=0),
        "sigmoid": SVC(kernel="sigmoid", max_iter=HybridKernelSVC().max_iter),
        "hybrid": HybridKernelSVC(kernel=kernel),
    }
    return GeneticSearchCV(
        models[name],
        SPACES[name],
        population_size=population,
        n_generations=generations,
        cv=folds,
        refit=False,
        random_state=seed,
        verbose=False,
    )
