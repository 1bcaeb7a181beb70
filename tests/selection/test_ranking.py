import numpy as np
import pandas as pd
import pytest
from sklearn.inspection import permutation_importance
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from p2pcredit.preprocessing import make_preprocessor
from p2pcredit.selection import RankingSelector


def test_coefficients_are_standardised(numbers):
    X, y = numbers
    expected = np.abs(LogisticRegression().fit(StandardScaler().fit_transform(X), y).coef_[0])
    selector = RankingSelector(LogisticRegression()).fit(X * [1, 1000, 0.001, 5, 1], y)
    assert selector.importance_ == "coefficient"
    assert selector.scores_ == pytest.approx(expected)


def test_coefficients_behind_another_scaler_are_standardised_too(numbers):
    model = LogisticRegression(C=np.inf, tol=1e-10)
    behind = RankingSelector(make_pipeline(MinMaxScaler(), model)).fit(*numbers)
    assert behind.scores_ == pytest.approx(RankingSelector(model).fit(*numbers).scores_, abs=1e-5)


def test_a_categorys_score_is_the_spread_of_its_log_odds():
    X = pd.DataFrame({"grade": np.repeat(["A", "B", "C"], 10)})
    y = np.concatenate([np.arange(10) < defaults for defaults in (1, 5, 8)])
    model = LogisticRegression(C=np.inf, tol=1e-10)
    selector = RankingSelector(model, importance="coefficient").fit(X, y)
    assert selector.scores_[0] == pytest.approx(np.log([1 / 9, 1, 4]).std(), abs=1e-5)


def test_impurity_is_summed_over_dummies(mixed):
    X, y = mixed
    X = X[["verified", "grade"]].astype({"grade": str})
    tree = DecisionTreeClassifier(random_state=0)
    per_dummy = tree.fit(pd.get_dummies(X), y).feature_importances_
    selector = RankingSelector(tree, importance="impurity").fit(X, y)
    assert selector.scores_ == pytest.approx([per_dummy[0], per_dummy[1:].sum()])


def test_permutation_agrees_with_scikit_learn_on_held_out_rows(numbers):
    X, y = numbers
    train, test = np.arange(200), np.arange(200, 400)
    model = GaussianNB().fit(X[train], y[train])
    theirs = permutation_importance(model, X[test], y[test], n_repeats=30, random_state=0)
    ours = RankingSelector(GaussianNB(), scoring="accuracy", cv=[(train, test)], n_repeats=30)
    assert ours.fit(X, y).scores_ == pytest.approx(theirs.importances_mean, abs=0.015)
    assert ours.importance_ == "permutation"


def test_permutation_is_not_fooled_by_a_tree_that_memorises(numbers):
    X, y = numbers
    tree = DecisionTreeClassifier(random_state=0)
    selector = RankingSelector(tree, importance="permutation", n_repeats=3)
    assert np.abs(selector.fit(X, np.random.default_rng(0).permutation(y)).scores_).max() < 0.06


@pytest.mark.parametrize(
    ("model", "biased"),
    [(DecisionTreeClassifier(random_state=0), "impurity"), (LogisticRegression(), "coefficient")],
)
def test_by_default_noise_with_many_values_does_not_beat_a_true_flag(model, biased):
    rng, n = np.random.default_rng(0), 2000
    X = pd.DataFrame({"flag": rng.integers(2, size=n), "noise": rng.integers(200, size=n)})
    y = rng.logistic(size=n) < 0.7 * X["flag"] - 1
    X = X.astype({"noise": str}) if biased == "coefficient" else X
    assert RankingSelector(model, min_loans=1).fit(X, y).order_.tolist() == [0, 1]
    assert RankingSelector(model, min_loans=1, importance=biased).fit(X, y).order_[0] == 1


def test_a_pipeline_that_encodes_is_ranked_by_permutation(mixed):
    model = make_pipeline(make_preprocessor(), LogisticRegression())
    assert RankingSelector(model, k=2, cv=2).fit(*mixed).order_.tolist() == [3, 1]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"importance": "impurity"}, "offers no feature_importances_"),
        ({"importance": "shap"}, "importance must be"),
        ({"n_repeats": 0}, "n_repeats"),
    ],
)
def test_an_impossible_request_is_refused(numbers, parameters, message):
    with pytest.raises(ValueError, match=message):
        RankingSelector(GaussianNB(), **parameters).fit(*numbers)
