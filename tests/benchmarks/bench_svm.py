"""The paper's genetic search against cross-validating each individual with a callable kernel."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics.pairwise import polynomial_kernel, rbf_kernel
from sklearn.model_selection import StratifiedKFold
from sklearn.svm import SVC

from p2pcredit.datasets import load_platforms
from p2pcredit.studies.platform_rating import paper_rating
from p2pcredit.svm import GeneticSearchCV, HybridKernelSVC

# Fifty founders and 45 children in each of 100 generations; the peer need not score survivors.
N_INDIVIDUALS = 50 + 45 * 100
N_SAMPLED = 455
FOLDS = StratifiedKFold(5, shuffle=True, random_state=0)


def peer_fitness(X, y, literal, *, poly_scale, coef0, gamma, C):
    def halves(A, B):
        lengths = [((poly_scale * (rows**2).sum(axis=1) + coef0) ** 3) ** 0.5 for rows in (A, B)]
        polynomial = polynomial_kernel(A, B, degree=3, gamma=poly_scale, coef0=coef0)
        return polynomial, polynomial / np.outer(*lengths), rbf_kernel(A, B, gamma=gamma)

    def accuracy(train, test):
        means = [(y[train] == label) / np.sum(y[train] == label) for label in np.unique(y)]
        gaps = [a - b for a, b in combinations(means, 2)]
        on_train = halves(X[train], X[train])
        far, near = (sum(gap @ half @ gap for gap in gaps) for half in on_train[1:])
        weight = far / (far + near)

        def kernel(A, B):
            # The matrices that gave the weight serve for the fit too, so none is computed twice.
            plain, normalised, rbf = on_train if len(A) == len(train) else halves(A, B)
            return weight * (plain if literal else normalised) + (1 - weight) * rbf

        return SVC(kernel=kernel, C=C).fit(X[train], y[train]).score(X[test], y[test])

    return np.mean([accuracy(train, test) for train, test in FOLDS.split(X, y)])


@pytest.mark.parametrize("kernel", ["normalised", "literal"])
def test_genetic_search(compare, kernel):
    platforms = load_platforms("simulated")
    rating = paper_rating(platforms).fit(platforms.X)
    X, y = rating.transform(platforms.X), rating.predict(platforms.X)
    assert X.shape == (463, 10)
    search = GeneticSearchCV(HybridKernelSVC(kernel=kernel), cv=FOLDS, verbose=False)

    def sample():
        return search.individuals_.query("new").iloc[:: N_INDIVIDUALS // N_SAMPLED]

    def peer():
        genes = sample().filter(like="param_").rename(columns=lambda name: name[len("param_") :])
        return [
            peer_fitness(X, y, kernel == "literal", **each) for each in genes.to_dict("records")
        ]

    _, fitness = compare(
        f"Genetic search, {kernel} kernel, 463 x 10, three classes, 50 x 100, five folds",
        lambda: search.fit(X, y),
        peer,
        target=4,
        peer_share=N_SAMPLED / N_INDIVIDUALS,
    )
    assert len(fitness) == N_SAMPLED
    np.testing.assert_allclose(sample()["fitness"], fitness)
