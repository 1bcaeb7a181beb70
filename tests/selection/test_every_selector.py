import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from p2pcredit.preprocessing import make_preprocessor
from p2pcredit.selection import ChiSquareSelector, ForwardSelector, MRMRSelector, RankingSelector

TREE = DecisionTreeClassifier(min_samples_leaf=30, random_state=0)
SELECTORS = {
    "chi-square": ChiSquareSelector,
    "mrmr": MRMRSelector,
    "forward bayes": lambda k: ForwardSelector(GaussianNB(var_smoothing=0), k=k, cv=2),
    "forward logistic": lambda k: ForwardSelector(LogisticRegression(), k=k, cv=2),
    "forward tree": lambda k: ForwardSelector(TREE, k=k, cv=2),
    "coefficient": lambda k: RankingSelector(LogisticRegression(), k=k, importance="coefficient"),
    "impurity": lambda k: RankingSelector(TREE, k=k, importance="impurity"),
    "permutation": lambda k: RankingSelector(GaussianNB(), k=k, cv=2),
}


@pytest.fixture(params=SELECTORS)
def make(request):
    return SELECTORS[request.param]


def test_finds_the_true_features_and_returns_them_untouched(make, mixed):
    X, y = mixed
    before = X.copy()
    selector = make(2).fit(X, y)
    assert selector.order_.tolist() == [3, 1]
    assert selector.path_.index.tolist() == ["grade", "income"]
    pd.testing.assert_frame_equal(selector.transform(X), X[["income", "grade"]])
    pd.testing.assert_frame_equal(X, before)


def test_an_object_array_and_named_classes_give_the_same_choice(make, mixed):
    X, y = mixed
    selector = make(2).fit(X.to_numpy(), y.map({0: "good", 1: "bad"}))
    assert selector.order_.tolist() == [3, 1]


def test_constant_and_empty_columns_come_last(make, numbers):
    X, y = numbers
    X = pd.DataFrame({"same": 0.1, "empty": np.nan, "word": "a", "b": X[:, 1], "noise": X[:, 2]})
    assert make(None).fit(X, y).order_.tolist() == [3, 4, 0, 1, 2]


def test_duplicates_are_ordered_without_fuss(make, numbers):
    X, y = numbers
    selector = make(None).fit(X[:, [1, 1, 3]], y)
    assert sorted(selector.order_) == [0, 1, 2]
    assert np.isfinite(selector.path_["score"]).all()


@pytest.mark.parametrize(
    ("k", "message"), [(6, "only 5 feature"), (0, "at least 1"), (2.5, "whole"), (True, "whole")]
)
def test_a_bad_k_is_refused(make, numbers, k, message):
    with pytest.raises(ValueError, match=message):
        make(k).fit(*numbers)


def test_bad_data_is_refused(make, numbers):
    X, y = numbers
    with pytest.raises(ValueError, match="one class"):
        make(1).fit(X, np.zeros_like(y))
    with pytest.raises(ValueError, match="'ratio' holds an infinity"):
        make(1).fit(pd.DataFrame({"ratio": np.append(X[1:, 0], np.inf)}), y)


def test_dates_count_as_numbers(numbers):
    X, y = numbers
    days = pd.Timestamp("2015-01-01") + pd.to_timedelta((100 * X[:, 1]).round(), unit="D")
    selector = ChiSquareSelector().fit(pd.DataFrame({"day": days, "n": (100 * X[:, 1]).round()}), y)
    assert selector.scores_[0] == selector.scores_[1] > 5


def test_k_can_be_searched_in_a_pipeline(mixed):
    steps = make_pipeline(MRMRSelector(), make_preprocessor(), LogisticRegression())
    steps.set_output(transform="pandas")
    search = GridSearchCV(steps, {"mrmrselector__k": [1, 2]}, scoring="roc_auc", cv=2).fit(*mixed)
    assert search.best_estimator_[0].get_feature_names_out().tolist() == ["income", "grade"]
