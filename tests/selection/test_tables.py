"""Selectors on rare categories, on many dummies, and around models that prepare their columns."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler

from p2pcredit.preprocessing import make_preprocessor
from p2pcredit.selection import (
    ChiSquareSelector,
    ForwardSelector,
    MRMRSelector,
    RankingSelector,
    _design,
)

LOGISTIC = LogisticRegression(solver="newton-cholesky", tol=1e-10)


@pytest.fixture
def loans():
    """Simulated: the rate matters most, then the region. The branch is noise."""
    rng = np.random.default_rng(0)
    region, branch = rng.integers(12, size=(2, 1500))
    rate = rng.normal(size=1500)
    X = pd.DataFrame({"branch": branch.astype(str), "rate": rate, "region": region.astype(str)})
    return X, (rng.logistic(size=1500) < 1.5 * rate + 1.5 * (region % 2) - 3).astype(int)


@pytest.mark.parametrize(
    "selector",
    [ChiSquareSelector(), MRMRSelector(), RankingSelector(LOGISTIC), ForwardSelector(GaussianNB())],
    ids=lambda selector: type(selector).__name__,
)
def test_a_label_for_each_loan_or_for_a_handful_of_defaults_ranks_last(selector, loans):
    X, y = loans
    X = X.assign(name=X.index.astype(str), state=np.where(y * y.cumsum() % 100 == 1, "ME", "NY"))
    assert set(selector.fit(X, y).order_[-2:]) == {3, 4}


@pytest.mark.parametrize(
    "selector",
    [
        ForwardSelector(LOGISTIC, cv=2),
        ForwardSelector(GaussianNB(), cv=2),
        RankingSelector(LOGISTIC, importance="coefficient"),
        RankingSelector(LOGISTIC, importance="permutation", cv=2),
    ],
    ids=["forward logistic", "forward Bayes", "coefficient", "permutation"],
)
def test_too_many_dummies_for_the_memory_give_the_same_path(selector, loans, monkeypatch):
    expected = selector.fit(*loans).path_
    monkeypatch.setattr(_design, "MAX_CELLS", 1000)
    pd.testing.assert_frame_equal(selector.fit(*loans).path_, expected, atol=1e-6)


@pytest.mark.parametrize("kind", [ForwardSelector, RankingSelector])
def test_a_model_that_needs_a_dense_matrix_is_given_a_sample(kind, loans, monkeypatch):
    sizes = []

    class Watched(GaussianNB):
        def fit(self, X, y):
            sizes.append(X.size)
            return super().fit(X, y)

    monkeypatch.setattr(_design, "MAX_CELLS", 20_000)
    assert 0 not in kind(Watched(), k=2).fit(*loans).order_[:1]
    assert 10_000 < max(sizes) <= 20_000


@pytest.mark.parametrize(
    ("numbers", "labels"),
    [
        (["rate"], ["branch", "region"]),
        ([1], [0, -1]),
        (slice(1, 2), np.array([True, False, True])),
        (slice("rate", "rate"), pd.Index(["region", "branch"])),
    ],
    ids=["names", "positions", "masks", "slices"],
)
def test_a_column_transformer_may_name_its_columns(numbers, labels, loans):
    steps = make_column_transformer((StandardScaler(), numbers), (OneHotEncoder(), labels))
    selector = ForwardSelector(make_pipeline(steps, LOGISTIC), cv=2).fit(*loans)
    expected = ForwardSelector(make_pipeline(make_preprocessor(), LOGISTIC), cv=2).fit(*loans)
    assert selector.order_.tolist() == [1, 2, 0]
    assert selector.cv_scores_ == pytest.approx(expected.cv_scores_)
    whole = cross_val_score(selector.estimator, *loans, scoring="roc_auc", cv=2)
    assert selector.cv_scores_[-1] == pytest.approx(whole)


@pytest.mark.parametrize("kind", [ForwardSelector, RankingSelector])
def test_columns_that_the_transformer_drops_come_last(kind, loans):
    model = make_pipeline(make_column_transformer((SimpleImputer(), ["rate"])), LOGISTIC)
    assert kind(model, cv=2).fit(*loans).order_.tolist() == [1, 0, 2]


def test_a_misspelt_column_is_named(loans):
    model = make_pipeline(make_column_transformer((SimpleImputer(), ["rat"])), LOGISTIC)
    with pytest.raises(ValueError, match="names 'rat'"):
        ForwardSelector(model).fit(*loans)
