import numpy as np
import pandas as pd
import pytest
from mlxtend.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import GroupKFold, KFold, ShuffleSplit, cross_val_score
from sklearn.naive_bayes import CategoricalNB, GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from p2pcredit.preprocessing import WoEEncoder
from p2pcredit.selection import ForwardSelector
from p2pcredit.selection._fast.scores import SCORERS


def logistic(**parameters):
    return LogisticRegression(solver="newton-cholesky", tol=1e-10, **parameters)


def assert_same_path(model, X, y, *, k=3, scoring="roc_auc", cv=2, fast=True, peer=None):
    """`peer` is the matrix and its groups of columns, if mlxtend cannot take `X` itself."""
    matrix, groups = peer or (X, [[j] for j in range(X.shape[1])])
    theirs = SequentialFeatureSelector(model, k, scoring=scoring, cv=cv, feature_groups=groups)
    subsets = theirs.fit(matrix, y).subsets_
    ours = ForwardSelector(model, k=k, scoring=scoring, cv=cv).fit(X, y)
    assert ours.fast_ is fast
    for size, subset in subsets.items():
        columns = sorted(column for j in ours.order_[:size] for column in groups[j])
        assert tuple(columns) == subset["feature_idx"]
        assert ours.cv_scores_[size - 1] == pytest.approx(subset["cv_scores"], abs=1e-7)


@pytest.mark.parametrize("scoring", SCORERS)
@pytest.mark.parametrize("model", [GaussianNB(), logistic()], ids=["bayes", "logistic"])
def test_the_fast_paths_find_mlxtends_path(model, scoring, numbers):
    assert_same_path(model, *numbers, scoring=scoring)


@pytest.mark.parametrize(
    "model",
    [
        GaussianNB(var_smoothing=1e-3, priors=[0.5, 0.5]),
        make_pipeline(StandardScaler(), GaussianNB(var_smoothing=0.1)),
        logistic(C=0.01),
        LogisticRegression(C=np.inf, solver="newton-cg", tol=1e-10),
        logistic(class_weight="balanced"),
        logistic(class_weight={0: 1, 1: 3}),
        make_pipeline(StandardScaler(), logistic(C=0.01)),
    ],
    ids=repr,
)
def test_the_models_parameters_are_obeyed_on_columns_of_unlike_units(model, numbers):
    X, y = numbers
    X = X * [100, 1, 0.01, 10, 30] + [500, 0, 0, 0, -70]
    assert_same_path(model, X, y, scoring="neg_log_loss")


@pytest.mark.parametrize("model", [GaussianNB(), CategoricalNB(), logistic()], ids=repr)
def test_tied_scores_count_half(model, numbers):
    X, y = numbers
    codes = np.minimum(np.digitize(X, [-1, 0, 1]), [1, 3, 2, 2, 3])
    assert_same_path(model, codes, y, cv=ShuffleSplit(2, random_state=0))


@pytest.mark.parametrize(
    ("model", "fast"),
    [
        (make_pipeline(StandardScaler(), GaussianNB()), True),
        (make_pipeline(StandardScaler(), logistic()), True),
        (DecisionTreeClassifier(max_depth=3, random_state=0), False),
    ],
    ids=["bayes", "logistic", "tree"],
)
def test_a_categorys_dummies_enter_together(model, fast, mixed):
    X, y = mixed
    X = X[["home", "income", "grade"]]
    parts = [
        pd.get_dummies(X["home"], dummy_na=True),
        X["income"].fillna(X["income"].median()),
        pd.get_dummies(X["grade"].astype(str)),
    ]
    peer = pd.concat(parts, axis=1).to_numpy(float), [[0, 1, 2], [3], [4, 5, 6, 7]]
    assert_same_path(model, X, y, fast=fast, peer=peer)


def test_heavy_tails_and_near_separation_do_not_derail_newton():
    rng = np.random.default_rng(0)
    X = np.exp(rng.normal(size=(300, 3)) * [3, 1, 2])
    y = np.log(X[:, 0]) + 0.1 * rng.normal(size=300) > 3
    assert_same_path(logistic(max_iter=500), X, y, scoring="neg_brier_score")


def test_a_column_that_gives_the_answer_away_is_chosen_even_without_a_penalty(numbers):
    X, y = numbers
    selector = ForwardSelector(LogisticRegression(C=np.inf)).fit(np.column_stack([X, y, y]), y)
    assert selector.order_[0] == 5
    assert selector.path_["score"].tolist() == [1.0] * 7


@pytest.mark.parametrize(
    ("model", "scoring"),
    [
        (LogisticRegression(solver="liblinear", l1_ratio=1, random_state=0), "roc_auc"),
        (logistic(fit_intercept=False), "roc_auc"),
        (GaussianNB(), "f1"),
    ],
    ids=["lasso", "no intercept", "f1"],
)
def test_anything_else_goes_to_mlxtend(model, scoring, numbers):
    assert_same_path(model, *numbers, k=2, scoring=scoring, fast=False)


def test_three_classes_need_another_score(numbers):
    X, _ = numbers
    y = np.digitize(X[:, 2], [-0.5, 0.5])
    with pytest.raises(ValueError, match="needs two classes"):
        ForwardSelector(GaussianNB()).fit(X, y)
    assert_same_path(GaussianNB(), X, y, k=1, scoring="accuracy", fast=False)


def test_a_pipeline_that_encodes_gets_the_raw_columns_in_each_fold(mixed):
    X, y = mixed
    X = X[["home", "grade"]]
    model = make_pipeline(WoEEncoder(), LogisticRegression())
    selector = ForwardSelector(model, cv=2).fit(X, y)
    assert selector.order_.tolist() == [1, 0]
    expected = cross_val_score(model, X, y, scoring="roc_auc", cv=2)
    assert selector.cv_scores_[1] == pytest.approx(expected)


def test_a_category_that_a_training_fold_lacks_is_no_error(numbers):
    X, y = numbers
    codes = np.digitize(X, [0.0])
    codes[0, 1] = 7
    assert ForwardSelector(CategoricalNB(), k=1).fit(codes, y).order_.tolist() == [1]


def test_a_generator_of_folds_serves_one_fit(numbers):
    X, y = numbers
    expected = ForwardSelector(GaussianNB(), cv=KFold(3)).fit(X, y)
    selector = ForwardSelector(GaussianNB(), cv=KFold(3).split(X)).fit(X, y)
    pd.testing.assert_frame_equal(selector.path_, expected.path_)
    with pytest.raises(ValueError, match="generator serves only once"):
        selector.fit(X, y)


def test_groups_reach_the_splitter(numbers):
    X, y = numbers
    groups = np.arange(len(y)) % 7
    selector = ForwardSelector(GaussianNB(), k=1, cv=GroupKFold(3)).fit(X, y, groups)
    expected = cross_val_score(
        GaussianNB(), X[:, [1]], y, groups=groups, cv=GroupKFold(3), scoring="roc_auc"
    )
    assert selector.cv_scores_[0] == pytest.approx(expected)


def test_folds_with_one_class_are_refused(numbers):
    X, y = numbers
    with pytest.raises(ValueError, match="training fold holds only one class"):
        ForwardSelector(GaussianNB(), cv=KFold(2)).fit(X, np.sort(y))
    with pytest.raises(ValueError, match="validation fold holds only one class"):
        ForwardSelector(GaussianNB(), cv=KFold(10)).fit(X, np.sort(y))


@pytest.mark.parametrize(
    ("model", "message"), [(LogisticRegression(C=-1), "'C'"), (GaussianNB(priors=[1, 1]), "sum")]
)
def test_the_fast_paths_refuse_what_the_model_would(model, message, numbers):
    with pytest.raises(ValueError, match=message):
        ForwardSelector(model).fit(*numbers)


def test_the_batched_auc_agrees_with_scikit_learn():
    rng = np.random.default_rng(0)
    positive = rng.random(200) < 0.3
    scores = rng.normal(size=(4, 200))
    scores[1], scores[2], scores[3] = scores[1].round(), 0.0, np.copysign(0.0, scores[3])
    expected = [roc_auc_score(positive, row) for row in scores]
    assert SCORERS["roc_auc"](scores, positive) == pytest.approx(expected)


@pytest.mark.parametrize("model", [GaussianNB(), logistic()], ids=["bayes", "logistic"])
def test_with_periods_auc_counts_only_pairs_from_one_period(model, numbers):
    X, y = numbers
    periods = np.array(["spring", "summer", "summer"])[np.arange(len(y)) % 3]
    periods[np.flatnonzero(y == 1)[-5:]] = "winter"  # one class only, so no pairs
    train, test = np.array_split(np.arange(len(y)), 2)
    selector = ForwardSelector(model, k=2, cv=[(train, test)]).fit(X, y, periods=periods)
    chosen = X[:, selector.order_]
    p = model.fit(chosen[train], y[train]).predict_proba(chosen[test])[:, 1]
    pairs = (y[test, None] > y[test]) & (periods[test, None] == periods[test])
    assert selector.cv_scores_[-1] == pytest.approx((p[:, None] > p)[pairs].mean(), abs=1e-6)


def test_periods_that_cannot_be_used_are_refused(numbers):
    X, y = numbers
    for model, scoring in [(DecisionTreeClassifier(), "roc_auc"), (GaussianNB(), "accuracy")]:
        with pytest.raises(ValueError, match="periods needs"):
            ForwardSelector(model, scoring=scoring).fit(X, y, periods=np.zeros(len(y)))
    with pytest.raises(ValueError, match="inconsistent numbers"):
        ForwardSelector(GaussianNB()).fit(X, y, periods=[1, 2])
    with pytest.raises(ValueError, match="no period holds both"):
        ForwardSelector(GaussianNB()).fit(X, y, periods=y)
