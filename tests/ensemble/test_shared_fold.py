import numpy as np
import pandas as pd
import pytest
from lightgbm import LGBMClassifier
from mlxtend.classifier import StackingCVClassifier
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier, StackingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import (
    GridSearchCV,
    GroupKFold,
    KFold,
    ShuffleSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_predict,
    cross_validate,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from p2pcredit.ensemble import SharedFoldEnsemble

_values, _outcomes = make_classification(360, 6, weights=[0.75], flip_y=0.1, random_state=0)
_frame = pd.DataFrame(_values, columns=list("abcdef"), index=np.arange(360)[::-1])
X, X_NEW, Y = _frame.iloc[:300], _frame.iloc[300:], _outcomes[:300]
FOLDS = StratifiedKFold(3, shuffle=True, random_state=0)
TREES = [
    ("forest", RandomForestClassifier(5, random_state=0)),
    ("xgboost", XGBClassifier(n_estimators=5, n_jobs=1)),
    ("lightgbm", LGBMClassifier(n_estimators=5, n_jobs=1, verbose=-1)),
]
QUICK = [("bayes", GaussianNB()), ("tree", DecisionTreeClassifier(max_depth=3, random_state=0))]


@pytest.fixture(scope="module")
def fitted():
    return SharedFoldEnsemble(TREES, cv=FOLDS).fit(X, Y)


def test_arrow_columns_give_the_same_as_numpy_columns():
    plain = X.assign(count=np.arange(300) % 7, flag=X["a"] > 0, gaps=X["b"].where(X["c"] > 0))
    arrow = plain.convert_dtypes(dtype_backend="pyarrow")
    expected = SharedFoldEnsemble(TREES, cv=FOLDS).fit(plain, Y).predict_all(plain)
    assert_allclose(SharedFoldEnsemble(TREES, cv=FOLDS).fit(arrow, Y).predict_all(arrow), expected)


def test_stacking_equals_scikit_learn(fitted):
    peer = StackingClassifier(TREES, cv=FOLDS).fit(X, Y)
    assert_allclose(fitted.predict_proba(X_NEW), peer.predict_proba(X_NEW), atol=1e-12)


def test_voting_equals_scikit_learn(fitted):
    peer = VotingClassifier(TREES, voting="soft", weights=fitted.weights_).fit(X, Y)
    assert_allclose(fitted.predict_all(X_NEW)["voting"], peer.predict_proba(X_NEW)[:, 1])


def test_stacking_equals_mlxtend():
    models = [model for _, model in QUICK]
    peer = StackingCVClassifier(
        models, LogisticRegression(), use_probas=True, drop_proba_col="first", cv=FOLDS
    ).fit(X.to_numpy(), Y)
    ours = SharedFoldEnsemble(QUICK, cv=FOLDS).fit(X, Y)
    assert_allclose(ours.predict_proba(X_NEW), peer.predict_proba(X_NEW.to_numpy()), atol=1e-8)


def test_blending_equals_prefitted_stacking_on_the_first_fold(fitted):
    train, holdout = next(FOLDS.split(X, Y))
    bases = [(name, clone(model).fit(X.iloc[train], Y[train])) for name, model in TREES]
    peer = StackingClassifier(bases, cv="prefit").fit(X.iloc[holdout], Y[holdout])
    assert_allclose(fitted.predict_all(X_NEW)["blending"], peer.predict_proba(X_NEW)[:, 1])


@pytest.mark.parametrize(("name", "model"), TREES)
def test_cv_table_equals_cross_validate(fitted, name, model):
    scores = cross_validate(model, X, Y, cv=FOLDS, scoring=["accuracy", "roc_auc"])
    accuracy, auc = scores["test_accuracy"], scores["test_roc_auc"]
    expected = [accuracy.mean(), accuracy.std(ddof=1), auc.mean(), auc.std(ddof=1)]
    assert_allclose(fitted.cv_table_.loc[name].iloc[:4], expected)


def test_fits_each_base_once_per_fold_and_once_in_full():
    sizes = {"model": [], "preprocessor": []}

    class CountedBayes(GaussianNB):
        def fit(self, X, y):
            sizes["model"].append(len(X))
            return super().fit(X, y)

    class CountedScaler(StandardScaler):
        def fit(self, X, y=None):
            sizes["preprocessor"].append(len(X))
            return super().fit(X, y)

    bases = [("one", CountedBayes()), ("two", CountedBayes())]
    SharedFoldEnsemble(bases, preprocessor=CountedScaler()).fit(X, Y).predict_all(X_NEW)
    assert sorted(sizes["model"]) == [240] * 10 + [300] * 2
    assert sorted(sizes["preprocessor"]) == [240] * 5 + [300]


def test_shared_preprocessor_equals_a_pipeline_for_each_base():
    binner = KBinsDiscretizer(4, encode="ordinal", strategy="uniform")
    pipelines = [(name, make_pipeline(binner, model)) for name, model in QUICK]
    peer = StackingClassifier(pipelines, cv=FOLDS).fit(X, Y)
    ours = SharedFoldEnsemble(QUICK, preprocessor=binner, cv=FOLDS).fit(X, Y)
    assert_allclose(ours.predict_proba(X_NEW), peer.predict_proba(X_NEW))


def test_groups_reach_the_splitter_and_rows_keep_their_labels():
    groups = np.arange(300) % 7
    ours = SharedFoldEnsemble(QUICK, cv=GroupKFold(3)).fit(X, Y, groups)
    peer = cross_val_predict(
        GaussianNB(), X, Y, groups=groups, cv=GroupKFold(3), method="predict_proba"
    )
    assert_allclose(ours.out_of_fold_["bayes"], peer[:, 1])
    assert ours.out_of_fold_.index.equals(X.index)
    assert ours.predict_all(X_NEW).index.equals(X_NEW.index)


def test_weights_follow_the_auc_above_chance():
    ensemble = SharedFoldEnsemble([*QUICK, ("coin", DummyClassifier())]).fit(X, Y)
    bayes, tree, coin = ensemble.weights_
    auc = ensemble.cv_table_["auc"]
    assert coin == 0
    assert bayes + tree == pytest.approx(1)
    assert bayes / tree == pytest.approx((auc["bayes"] - 0.5) / (auc["tree"] - 0.5))


def test_weights_are_equal_when_no_model_beats_chance():
    coins = [("one", DummyClassifier()), ("two", DummyClassifier())]
    assert SharedFoldEnsemble(coins).fit(X, Y).weights_.tolist() == [0.5, 0.5]


def test_method_can_change_without_refitting():
    ensemble = SharedFoldEnsemble(QUICK).fit(X, Y)
    expected = ensemble.predict_all(X_NEW)
    for method in ["blending", "voting", "stacking"]:
        ensemble.set_params(method=method)
        assert_allclose(ensemble.predict_proba(X_NEW)[:, 1], expected[method])
    with pytest.raises(ValueError, match="method must be"):
        ensemble.set_params(method="vote").predict(X_NEW)


def test_text_labels_work_with_xgboost(fitted):
    labels = np.array(["good", "late"])
    ensemble = SharedFoldEnsemble(TREES, cv=FOLDS).fit(X, labels[Y])
    assert ensemble.predict(X_NEW).tolist() == labels[fitted.predict(X_NEW)].tolist()


def test_grid_search_reaches_a_base_model():
    search = GridSearchCV(SharedFoldEnsemble(QUICK, cv=2), {"tree__max_depth": [1]}, cv=2)
    assert search.fit(X, Y).best_estimator_.named_estimators_["tree"].get_depth() == 1


def test_importances_are_scaled_before_they_are_weighted():
    ensemble = SharedFoldEnsemble([TREES[0], TREES[2]], weights=[3, 1], cv=2).fit(X, Y)
    forest, split_counts = (m.feature_importances_ for m in ensemble.named_estimators_.values())
    weighted = ensemble.importance_table()["weighted"]
    assert split_counts.sum() > 1
    assert_allclose(weighted[X.columns], 0.75 * forest + 0.25 * split_counts / split_counts.sum())
    assert weighted.is_monotonic_decreasing


def test_importances_name_the_model_that_has_none():
    with pytest.raises(ValueError, match="'bayes' has no feature_importances_"):
        SharedFoldEnsemble(QUICK).fit(X, Y).importance_table()


def test_columns_in_another_order_are_refused():
    ensemble = SharedFoldEnsemble([TREES[2]], cv=2).fit(X, Y)
    with pytest.raises(ValueError, match="same order"):
        ensemble.predict_proba(X_NEW[list("fedcba")])


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"estimators": []}, "non-empty list"),
        ({"estimators": [GaussianNB()]}, "pairs"),
        ({"estimators": QUICK * 2}, "not unique"),
        ({"estimators": [("voting", GaussianNB())]}, "rename"),
        ({"estimators": [("svm", LinearSVC())]}, "'svm' has no predict_proba"),
        ({"final_estimator": LinearSVC()}, "final_estimator has no predict_proba"),
        ({"method": "bagging"}, "method must be"),
        ({"weights": [1]}, "one weight for each"),
        ({"weights": [2, -1]}, "non-negative"),
        ({"weights": [0, 0]}, "not all zero"),
        ({"weights": [1, np.nan]}, "finite"),
        ({"cv": ShuffleSplit(3, random_state=0)}, "exactly once"),
        ({"cv": TimeSeriesSplit(3)}, "exactly once"),
        ({"cv": KFold(150)}, "only one class"),
    ],
)
def test_bad_parameters_are_refused(parameters, message):
    with pytest.raises(ValueError, match=message):
        SharedFoldEnsemble(**{"estimators": QUICK} | parameters).fit(X, Y)
