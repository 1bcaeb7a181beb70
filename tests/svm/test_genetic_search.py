from typing import ClassVar

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose
from scipy import stats
from sklearn.base import BaseEstimator
from sklearn.datasets import load_diabetes, make_classification
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GridSearchCV, GroupKFold, KFold, ShuffleSplit, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from p2pcredit.svm import HYBRID_KERNEL_SPACE, GeneticSearchCV, HybridKernelSVC

X, Y = make_classification(90, 5, n_informative=3, n_classes=3, flip_y=0.1, random_state=0)


def search(*arguments, **options):
    small = {"population_size": 6, "n_generations": 2, "cv": 3, "verbose": False}
    return GeneticSearchCV(*arguments, **small | options)


class Hill(BaseEstimator):
    """Scores highest at (3, 7), and notes each fit."""

    fits: ClassVar = []

    def __init__(self, a=0.0, b=0.0):
        self.a, self.b = a, b

    def fit(self, X, y=None):
        self.fits.append((self.a, self.b))
        return self

    def score(self, X, y=None):
        return -np.hypot(self.a - 3, self.b - 7)


@pytest.fixture(scope="module")
def climbed():
    Hill.fits.clear()
    space = {"a": (0.0, 10.0), "b": (0.0, 10.0)}
    options = {"population_size": 20, "n_generations": 30, "cv": [([0], [1])], "refit": False}
    return search(Hill(), space, **options).fit(X), list(Hill.fits)


def test_climbs_and_never_loses_the_best(climbed):
    history = climbed[0].history_
    assert climbed[0].best_params_ == pytest.approx({"a": 3, "b": 7}, abs=0.6)
    assert history["best"].is_monotonic_increasing
    assert history["best"].iloc[-1] == climbed[0].best_score_ > history["best"].iloc[0]
    assert history["mean"].iloc[-1] > history["mean"].iloc[0] + 2


def test_tries_no_candidate_twice(climbed):
    fitted, fits = climbed
    assert len(fits) == len(set(fits)) == fitted.history_["evaluations"].iloc[-1]
    assert len(fits) < fitted.individuals_["new"].sum()


def test_children_replace_all_but_the_fittest_tenth(climbed):
    first, second = (climbed[0].individuals_.query(f"generation == {g}") for g in (0, 1))
    survivors = second.loc[~second["new"], "chromosome"]
    assert survivors.tolist() == first.nlargest(2, "fitness")["chromosome"].tolist()


def test_defaults_are_the_papers():
    paper = {
        "population_size": 50,
        "n_generations": 100,
        "n_bits": 10,
        "generation_gap": 0.9,
        "cv": 5,
    }
    assert paper.items() <= GeneticSearchCV().get_params().items()
    assert search().fit(X, Y).individuals_["chromosome"].str.len().eq(40).all()


@pytest.mark.parametrize(
    ("y", "options"),
    [
        (Y, {}),
        (Y == 1, {}),
        (2 * Y + (X[:, 0] > 0), {}),
        (np.array(list("abc"))[Y], {"scoring": "balanced_accuracy"}),
        (Y == 1, {"scoring": "roc_auc", "cv": ShuffleSplit(3, test_size=0.3, random_state=0)}),
        (Y, {"param_space": {**HYBRID_KERNEL_SPACE, "weight": (0.0, 1.0), "degree": (1, 4)}}),
        (Y, {"param_space": {"kernel": ["literal", "normalised"], "gamma": (0.1, 1.0)}}),
        (Y == 1, {"param_space": {"kernel": ["literal"], "C": (0.1, 9.0)}, "scoring": "roc_auc"}),
        (Y == 1, {"param_space": {"class_weight": ["balanced", {0: 1, 1: 9}], "C": (0.1, 1.0)}}),
        (np.array(list("cab"))[Y], {"param_space": {"class_weight": [{"a": 9}], "C": (0.1, 1.0)}}),
        (Y, {"param_space": {"max_iter": (1, 20)}, "refit": False}),
    ],
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_shared_kernels_give_the_fitness_of_plain_cross_validation(y, options):
    fitted = search(**options).fit(pd.DataFrame(X), pd.Series(y, index=range(500, 590)))
    plain = [
        cross_val_score(HybridKernelSVC(**each), X, y, cv=fitted.cv, scoring=fitted.scoring).mean()
        for each in fitted.cv_results_["params"]
    ]
    assert_allclose(fitted.cv_results_["mean_test_score"], plain)


def test_a_scorer_of_ones_own_sees_the_features():
    fitted = search(scoring=lambda model, rows, y: rows.shape[1]).fit(X, Y)
    assert fitted.best_score_ == 5


def test_the_seed_alone_decides_the_search():
    first = search(random_state=1).fit(X, Y)
    with parallel_config(backend="threading"):
        again = search(random_state=1, n_jobs=2).fit(X, Y)
    pd.testing.assert_frame_equal(first.individuals_, again.individuals_)
    assert first.cv_results_["params"] == again.cv_results_["params"]
    assert first.best_params_ != search(random_state=2).fit(X, Y).best_params_


def test_tunes_a_regressor_as_an_exhaustive_grid_does():
    rows, target = load_diabetes(return_X_y=True)
    space = {"alpha": [0.01, 1, 100]}
    options = {"scoring": "neg_mean_squared_error", "cv": GroupKFold(3)}
    data = {"groups": np.arange(len(target)) % 7}
    ours = search(Ridge(), space, population_size=20, **options).fit(rows, target, **data)
    grid = GridSearchCV(Ridge(), space, **options).fit(rows, target, **data)
    assert ours.best_params_ == grid.best_params_
    assert ours.best_score_ == pytest.approx(grid.best_score_)
    assert ours.score(rows, target) == pytest.approx(grid.score(rows, target))
    assert not hasattr(ours, "predict_proba")


def test_tunes_a_pipeline_without_fitting_the_callers_objects():
    scalers = [StandardScaler(), MinMaxScaler()]
    space = {"standardscaler": scalers, "logisticregression__C": stats.loguniform(0.01, 10)}
    fitted = search(make_pipeline(StandardScaler(), LogisticRegression()), space).fit(X, Y)
    assert fitted.predict_proba(X).shape == (90, 3)
    assert not any(hasattr(scaler, "scale_") for scaler in scalers)


def test_shows_progress(capsys):
    GeneticSearchCV(population_size=3, n_generations=2, cv=2).fit(X, Y)
    lines = capsys.readouterr().out.splitlines()
    assert [line.split(":")[0].split()[1] for line in lines] == ["0", "1", "2"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"estimator": Ridge()}, "Give param_space"),
        ({"param_space": {}}, "at least one parameter"),
        ({"param_space": {"C": (5, 1)}}, "low < high"),
        ({"param_space": {"C": 5}}, "C needs a"),
        ({"param_space": {"C": stats.expon()}}, "finite lower and upper"),
        ({"param_space": {"C": [1, 2, 3]}, "n_bits": 1}, "raise n_bits"),
        ({"param_space": {"colour": [1]}}, "Invalid parameter 'colour'"),
        ({"param_space": {"gamma": [-1]}}, "was trying {'gamma': -1}"),
        ({"population_size": 1}, "population_size"),
        ({"generation_gap": 90}, "generation_gap"),
        ({"selection": "tournament"}, "selection must be"),
        ({"scoring": ["accuracy", "f1"]}, "one metric"),
        ({"scoring": lambda *_: np.nan}, "undefined on some fold"),
    ],
)
def test_refuses_clearly(options, message):
    with pytest.raises(ValueError, match=message):
        search(**options).fit(X, Y)


def test_sample_weights_reach_the_score_as_well_as_the_fit():
    rng = np.random.default_rng(0)
    X, y, weights = rng.normal(size=(80, 2)), np.arange(80) % 2, rng.exponential(size=80)
    tree, folds = DecisionTreeClassifier(max_depth=2, random_state=0), KFold(2)
    expected = [
        tree.fit(X[a], y[a], weights[a]).score(X[b], y[b], weights[b]) for a, b in folds.split(X)
    ]
    search = GeneticSearchCV(tree, {"max_depth": [2]}, n_generations=0, cv=folds, verbose=False)
    assert search.fit(X, y, sample_weight=weights).best_score_ == pytest.approx(np.mean(expected))
    expected = search.best_estimator_.score(X, y, weights)
    assert search.score(X, y, sample_weight=weights) == pytest.approx(expected)
