"""Hyperparameter search by a genetic algorithm."""

from collections.abc import Callable, Mapping
from copy import deepcopy
from typing import Any, Literal, Self

import numpy as np
from joblib import effective_n_jobs
from numpy.random import RandomState
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone, is_classifier
from sklearn.metrics import check_scoring
from sklearn.model_selection import check_cv
from sklearn.utils import Tags, check_random_state, get_tags, indexable
from sklearn.utils.metaestimators import available_if
from sklearn.utils.validation import check_is_fitted

from p2pcredit.inputs import check_choice, check_number, check_same_order, check_whole
from p2pcredit.svm._breeding import cross, mutate, selection_chances
from p2pcredit.svm._fitness import fold_scorer
from p2pcredit.svm._genome import HYBRID_KERNEL_SPACE, Genome
from p2pcredit.svm._hybrid_svc import HybridKernelSVC
from p2pcredit.svm._logbook import Logbook


def _delegated(name: str) -> Any:
    """Make a method that calls the refitted best model's, and exists only if that one does."""

    def method(self: "GeneticSearchCV", X: Any) -> Any:
        check_is_fitted(self)
        return getattr(self.best_estimator_, name)(X)

    def exists(self: "GeneticSearchCV") -> bool:
        return self.refit and hasattr(getattr(self, "best_estimator_", self._model()), name)

    method.__name__, method.__doc__ = name, f"Call ``{name}`` on the best model."
    return available_if(exists)(method)


class GeneticSearchCV(MetaEstimatorMixin, BaseEstimator):
    r"""Tune any estimator by breeding strings of bits, with cross-validated score as fitness.

    A gene of :math:`l` bits that spells the integer :math:`M` stands for the quantile
    :math:`M / (2^l - 1)` of its parameter's range. Each generation draws parents with chances
    :math:`f_i / \sum_j f_j`, crosses them at two points and mutates the children, who then replace
    the least fit. No candidate is cross-validated twice.

    The search's defaults are those of Pan, Wei and Pan (2020). The ranges and the two probabilities
    are our own, the probabilities after Chipperfield's genetic algorithm toolbox for MATLAB.

    Parameters
    ----------
    estimator : estimator, default=HybridKernelSVC()
        The default has our normalised kernel; ``HybridKernelSVC(kernel="literal")`` is the paper's.
    param_space : dict, optional
        For each parameter, a ``(low, high)`` tuple (of integers, for an integer parameter), a list
        of choices, or a bounded SciPy distribution such as ``loguniform(0.1, 1000)``. For a
        :class:`HybridKernelSVC` it defaults to ``HYBRID_KERNEL_SPACE``: ``C`` from 0.1 to 1,000,
        and ``poly_scale``, ``coef0`` and ``gamma`` from 0.01 to 100, on log scales. Add
        ``"weight": (0., 1.)`` to make the kernel's weight a gene too.
    population_size, n_generations : int, default=50 and 100
        The first, random population is generation 0, so ``n_generations=0`` is a random search.
    n_bits : int, default=10
        Bits to a gene, at most 20.
    generation_gap : float, default=0.9
        The share of the population that children replace. The fittest always survives.
    crossover_probability : float, default=0.7
        For each pair of parents.
    mutation_probability : float, optional
        For each bit. By default 0.7 divided by the chromosome's length.
    selection : {"roulette", "rank"}, default="roulette"
        Chances in proportion to fitness (less the lowest, if that is negative), or to its rank.
    scoring, cv, refit, n_jobs
        As in ``GridSearchCV``, with one metric.
    random_state : int, RandomState or None, default=0
    verbose : bool, default=True
        Print a line of progress after each tenth of the generations.

    Attributes
    ----------
    best_params_, best_estimator_, best_index_, cv_results_
        As in ``GridSearchCV``, with one entry for each distinct candidate in the order tried.
    best_score_ : float
        The best fitness. As the largest of many noisy scores it is optimistic: to estimate
        performance, cross-validate the whole search.
    history_ : DataFrame
        For each generation: ``best``, ``mean`` and ``worst`` fitness, ``diversity`` (the share of
        bits on which two individuals differ) and ``evaluations`` (distinct candidates so far).
    individuals_ : DataFrame
        Every member of every generation: its chromosome, fitness, parameters and whether it is new.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> tree, space = DecisionTreeClassifier(random_state=0), {"max_depth": (1, 3)}
    >>> search = GeneticSearchCV(tree, space, population_size=8, n_generations=3, verbose=False)
    >>> search.fit(*load_iris(return_X_y=True)).best_params_
    {'max_depth': 3}
    >>> len(search.individuals_), len(search.cv_results_["params"])  # 32 individuals, 3 trees
    (32, 3)
    """

    def __init__(
        self,
        estimator: BaseEstimator | None = None,
        param_space: Mapping[str, Any] | None = None,
        *,
        population_size: int = 50,
        n_generations: int = 100,
        n_bits: int = 10,
        generation_gap: float = 0.9,
        crossover_probability: float = 0.7,
        mutation_probability: float | None = None,
        selection: Literal["roulette", "rank"] = "roulette",
        scoring: str | Callable | None = None,
        cv: Any = 5,
        refit: bool = True,
        n_jobs: int | None = None,
        random_state: int | RandomState | None = 0,
        verbose: bool = True,
    ) -> None:
        self.estimator = estimator
        self.param_space = param_space
        self.population_size = population_size
        self.n_generations = n_generations
        self.n_bits = n_bits
        self.generation_gap = generation_gap
        self.crossover_probability = crossover_probability
        self.mutation_probability = mutation_probability
        self.selection = selection
        self.scoring = scoring
        self.cv = cv
        self.refit = refit
        self.n_jobs = n_jobs
        self.random_state = random_state
        self.verbose = verbose

    def fit(self, X: Any, y: Any = None, *, groups: Any = None, **fit_params: Any) -> Self:
        """Evolve the population on one fixed set of folds, and refit the fittest on all rows.

        As in ``GridSearchCV``, a ``sample_weight`` weights both the fits and their scores.
        """
        self._check_parameters()
        model, rng = self._model(), check_random_state(self.random_state)
        if y is None and get_tags(model).target_tags.required:
            raise ValueError("This estimator requires y to be passed, but the target y is None.")
        space = HYBRID_KERNEL_SPACE if self.param_space is None else self.param_space
        genome = Genome(space, self.n_bits)
        self.scorer_ = check_scoring(model, self.scoring)
        check_same_order(X=X, y=y, groups=groups, **fit_params)
        X, y, groups = indexable(X, y, groups)
        splits = list(check_cv(self.cv, y, classifier=is_classifier(model)).split(X, y, groups))
        scorer = fold_scorer(model, X, y, splits, self.scoring, fit_params)
        log = Logbook(genome, scorer, effective_n_jobs(self.n_jobs))

        population = rng.random_sample((self.population_size, genome.length)) < 0.5
        n_new = self.population_size
        for generation in range(self.n_generations + 1):
            fitness = log.enter(population, n_new)
            last = generation == self.n_generations
            if self.verbose and (last or generation % max(self.n_generations // 10, 1) == 0):
                print(log.progress(self.n_generations), flush=True)
            if not last:
                children = self._breed(population, fitness, rng)
                n_new = len(children)
                survivors = np.argsort(-fitness, kind="stable")[: len(population) - n_new]
                population = np.vstack([population[survivors], children])

        self.history_, self.individuals_ = log.history(), log.individuals()
        self.cv_results_, self.n_splits_ = log.cv_results(), len(splits)
        self.best_index_ = int(np.argmax(self.cv_results_["mean_test_score"]))
        self.best_score_ = float(self.cv_results_["mean_test_score"][self.best_index_])
        self.best_params_ = self.cv_results_["params"][self.best_index_]
        if self.refit:
            best = clone(model).set_params(**clone(self.best_params_, safe=False))
            self.best_estimator_ = best.fit(X, y, **fit_params)
        return self

    def _breed(self, population: np.ndarray, fitness: np.ndarray, rng: RandomState) -> np.ndarray:
        size, length = population.shape
        n_children = min(max(round(self.generation_gap * size), 1), size - 1)
        parents = rng.choice(size, n_children, p=selection_chances(fitness, self.selection))
        children = cross(population[parents], self.crossover_probability, rng)
        per_bit = 0.7 / length if self.mutation_probability is None else self.mutation_probability
        return mutate(children, per_bit, rng)

    predict = _delegated("predict")
    predict_proba = _delegated("predict_proba")
    decision_function = _delegated("decision_function")

    @available_if(lambda self: self.refit)
    def score(self, X: Any, y: Any = None, **score_params: Any) -> float:
        """Score the best model by the search's own metric, with any ``sample_weight``."""
        check_is_fitted(self)
        return self.scorer_(self.best_estimator_, X, y, **score_params)

    @property
    def classes_(self) -> np.ndarray:
        """The best model's class labels."""
        return self.best_estimator_.classes_

    @property
    def n_features_in_(self) -> int:
        """The number of features that the best model saw."""
        return self.best_estimator_.n_features_in_

    @property
    def feature_names_in_(self) -> np.ndarray:
        """The names of the features that the best model saw."""
        return self.best_estimator_.feature_names_in_

    def _model(self) -> BaseEstimator:
        return HybridKernelSVC() if self.estimator is None else self.estimator

    def _check_parameters(self) -> None:
        check_whole("population_size", self.population_size, at_least=2)
        check_whole("n_generations", self.n_generations, at_least=0)
        check_whole("n_bits", self.n_bits, at_least=1, at_most=20)
        for name in ("generation_gap", "crossover_probability"):
            check_number(name, getattr(self, name), at_least=0, at_most=1)
        mutation = self.mutation_probability
        check_number("mutation_probability", mutation, at_least=0, at_most=1, also=[None])
        check_choice("selection", self.selection, ["roulette", "rank"])
        if isinstance(self.scoring, list | tuple | set | dict):
            raise ValueError("Fitness is one number, so scoring must be one metric.")
        if self.param_space is None and not isinstance(self._model(), HybridKernelSVC):
            raise ValueError("Give param_space: only HybridKernelSVC has a default one.")

    def __sklearn_tags__(self) -> Tags:
        tags, inner = super().__sklearn_tags__(), deepcopy(get_tags(self._model()))
        tags.estimator_type, tags.input_tags = inner.estimator_type, inner.input_tags
        tags.classifier_tags, tags.regressor_tags = inner.classifier_tags, inner.regressor_tags
        tags.target_tags = inner.target_tags
        return tags
