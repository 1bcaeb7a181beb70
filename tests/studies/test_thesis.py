from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.naive_bayes import CategoricalNB
from sklearn.tree import DecisionTreeClassifier

from p2pcredit import datasets, studies
from p2pcredit.errors import DataError
from p2pcredit.metrics import auc
from p2pcredit.studies import thesis
from p2pcredit.studies.thesis._claims import judge_claims
from p2pcredit.studies.thesis._classifiers import Effort, classifiers
from p2pcredit.studies.thesis._columns import binned, for_trees, scaled
from p2pcredit.studies.thesis._experiment import mcnemar_mid_p
from p2pcredit.studies.thesis._models import NaiveBayes, Trees
from p2pcredit.studies.thesis._one_split import Data, run_split
from p2pcredit.studies.thesis._search import Search

TINY = thesis.Settings(folds=2, inner_folds=2, search_trees=2, tuning_trees=3, trees=5)
SPECIFICATIONS = ["the paper's", "by AUC"]
HALVES = studies.Split(np.arange(0, 3000, 2), np.arange(1, 3000, 2))
CLASSIFIERS = ["naive Bayes", "logistic regression", "tree", "forest"]


@pytest.fixture(scope="module")
def loans():
    """Only the rate matters."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "age": np.where(rng.random(1500) < 0.2, np.nan, rng.normal(40, 9, 1500)),
            "home": rng.choice(["own", "rent", None], 1500),
            "rate": rng.normal(12, 3, 1500),
            "policy": 1,
        }
    )
    y = pd.Series(frame["rate"] + rng.normal(0, 2, 1500) > 13).astype(int)
    about = {"role": "application", "common_name": "", "description": ""}
    return datasets.Loans(
        name="made up", frame=frame, dictionary=pd.DataFrame(about, index=frame.columns), y=y
    )


def one_split(X, y, name, specifications=SPECIFICATIONS):
    data = Data(X, np.asarray(y), np.arange(len(y)), np.zeros(len(y)))
    split = studies.Split(np.arange(1000), np.arange(1000, len(y)))
    return run_split(data, split, name, specifications, TINY)


def test_the_whole_grid_runs_and_finds_the_one_true_feature(loans):
    tables = thesis.run(loans, replace(TINY, checked_splits=1))
    counts = tables["scores"].groupby("protocol").size().to_dict()
    assert counts == {"as published": 20, "fair": 80, "thorough": 10}
    assert (len(studies.primary(tables["verdicts"])), len(tables["before_after"])) == (40, 32)
    assert tables["determinants"].iloc[0].tolist() == ["rate", 1.0, 1.0]
    assert tables["curves"].query("arm == 'forward'")["features"].max() == 4
    assert tables["scores"]["auc"].min() > 0.8


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_no_choice_depends_on_the_test_outcomes(loans, name):
    flipped = np.append(loans.y[:1000], 1 - loans.y[1000:])
    a, b = (one_split(loans.X, y, name) for y in (loans.y, flipped))
    pd.testing.assert_frame_equal(a["curves"], b["curves"])
    pd.testing.assert_frame_equal(a["chosen"], b["chosen"])
    assert b["scores"]["auc"].tolist() == pytest.approx((1 - a["scores"]["auc"]).tolist())


@pytest.mark.parametrize("name", ["logistic regression", "tree"])
def test_when_accuracy_ties_the_one_feature_that_chi_square_prefers_is_kept(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.integers(0, 2, (1500, 3)), columns=["noise", "signal", "more noise"])
    y = (rng.random(1500) < 0.03 + 0.1 * X["signal"]).astype(int)
    chosen = one_split(X, y, name, ["the paper's"])["chosen"]
    assert chosen.query("arm == 'forward'")["feature"].tolist() == ["signal"]


def search_of(name, X, y, periods):
    classifier, rows = classifiers(TINY, len(y))[name], np.arange(len(y))
    return Search(classifier, classifier.prepare(X, rows), y, periods, [HALVES], seed=0)


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_feature_that_only_tells_the_period_is_not_chosen_first(name):
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"late": rng.integers(0, 2, 3000), "risk": rng.normal(size=3000)})
    y = (3 * X["late"] + X["risk"] + rng.logistic(size=3000) > 1.5).to_numpy(int)
    assert search_of(name, X, y, np.zeros(3000)).forward("auc", 1) == [0]
    assert search_of(name, X, y, X["late"].to_numpy()).forward("auc", 1) == [1]


@pytest.mark.parametrize("best", [1, 32, 1024])
def test_the_search_for_a_leaf_size_has_no_edge(best):
    X, y = pd.DataFrame({"x": np.arange(3000)}), np.arange(3000) // 2 % 2
    search = search_of("tree", X, y, np.zeros(3000))
    assert search.classifier.tuning == Effort(leaf=32)
    search.validate = lambda _, effort: {"auc": -abs(np.log(effort.leaf / best))}
    assert search.best_leaf([0], "auc") == best


def test_the_mid_p_value_by_hand():
    # One against five: 2 x (1 + 6 / 2) / 64.
    p = mcnemar_mid_p(pd.Series([1, 5, 3, 0]), pd.Series([5, 1, 3, 0]))
    assert p == pytest.approx([0.125, 0.125, 1, 1])


@pytest.mark.parametrize("prepare", [scaled, binned, for_trees])
def test_the_test_loans_do_not_shape_the_preparation(loans, prepare):
    train, changed = np.arange(1000), loans.X.copy()
    changed.loc[1000:, ["age", "rate"]] = 1e6
    before, after = (prepare(X, train).iloc[train] for X in (loans.X, changed))
    pd.testing.assert_frame_equal(before, after)


def test_rare_and_unseen_categories_are_pooled():
    X = pd.DataFrame({"home": ["own"] * 100 + ["rent"] * 99 + ["boat", "tent"]})
    home = scaled(X, np.arange(200))["home"]
    assert home.nunique() == 3
    assert home[199] == home[200]


def test_trees_get_a_category_as_its_rank_or_its_training_default_rate():
    X = pd.DataFrame(
        {"grade": pd.Categorical(list("cabcab"), ordered=True), "home": list("xxyyxz")}
    )
    split = studies.Split(np.arange(4), np.arange(4, 6))
    trees = Trees(for_trees(X, split.train), np.array([1, 0, 0, 0, 1, 1]), split, seed=0)
    assert trees.held.tolist() == [[0, 0.5], [1, 0.25]]


@pytest.fixture(scope="module")
def book():
    """Deciles of simulated loans, which LightGBM's bins leave as they are."""
    loans = datasets.simulate_loans(3000, history=False)
    return binned(loans.X.select_dtypes("number"), HALVES.train), loans.y.to_numpy()


def ours_and_theirs(book, model, peer, trees):
    (X, y), subset = book, [0, 2, 3, 4, 5, 6]
    assert X.shape[1] > len(subset)
    columns = X.iloc[:, subset].to_numpy()
    peer.fit(columns[HALVES.train], y[HALVES.train])
    return model.fit(subset, 60, trees)(model.held), peer.predict_proba(columns[HALVES.test])[:, 1]


def test_naive_bayes_on_a_subset_is_scikit_learns(book):
    ours, theirs = ours_and_theirs(book, NaiveBayes(*book, HALVES), CategoricalNB(), 1)
    assert ours == pytest.approx(theirs)


def test_the_tree_on_a_subset_is_scikit_learns(book):
    peer = DecisionTreeClassifier(min_samples_leaf=60, random_state=0)
    ours, theirs = ours_and_theirs(book, Trees(*book, HALVES, seed=0), peer, 1)
    assert ours == pytest.approx(theirs, abs=1e-6)


def test_the_forest_on_a_subset_predicts_like_scikit_learns(book):
    peer = RandomForestClassifier(60, min_samples_leaf=60, max_features=1 / 3, random_state=0)
    ours, theirs = ours_and_theirs(book, Trees(*book, HALVES, seed=0), peer, 60)
    y = book[1][HALVES.test]
    assert np.corrcoef(ours, theirs)[0, 1] > 0.9
    assert ours.mean() == pytest.approx(theirs.mean(), abs=0.01)
    assert auc(y, ours) == pytest.approx(auc(y, theirs), abs=0.02)


def test_a_forests_split_draws_a_third_of_the_subset_and_not_of_the_table():
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(3000, 18)))
    trees = Trees(X, (X[0] > 0).to_numpy(int), HALVES, seed=0)
    grown = trees.grow(list(range(6)), leaf=400, trees=300).dump_model()["tree_info"]
    roots = np.array([tree["tree_structure"].get("split_feature", 1) for tree in grown])
    assert roots.max() < 6
    assert np.mean(roots == 0) == pytest.approx(1 / 3, abs=0.08)


def test_claims_are_signed_and_judged_as_by_hand():
    grid = pd.MultiIndex.from_product(
        [SPECIFICATIONS, range(10), CLASSIFIERS, thesis.METHODS],
        names=["specification", "split", "model", "arm"],
    ).to_frame(index=False)
    forward = grid["arm"] == "forward"
    harmed = grid.eval("arm == 'MRMR' and model == 'tree' and specification != 'by AUC'")
    gain = np.where(forward, 0.02 + 0.001 * (grid["split"] % 5 - 2), 0)
    aucs = 0.7 + gain - 0.03 * harmed - 0.01 * (grid["model"] == "forest")
    fair = grid.assign(
        protocol="fair", auc=aucs, pooled_auc=2 * aucs, accuracy=aucs, features=8 - 5 * forward
    )
    published = fair.head(20).assign(protocol="as published", mcnemar_p=0.5)
    tables = judge_claims(pd.concat([published, fair]), folds=5)
    verdicts = tables["verdicts"].set_index(["claim", "specification"])
    answers = studies.primary(tables["verdicts"]).groupby("claim")["answer"].first()
    assert answers[answers != "holds"].to_dict() == {
        "MRMR does no harm to the tree": "depends on the score that chooses"
    }
    reach = stats.t.ppf(0.975, 9) * np.sqrt((1 / 10 + 1 / 4) * 20e-6 / 9)
    improves = verdicts.loc[("Forward selection improves the tree", "by AUC")]
    assert improves[["low", "high", "pooled"]].tolist() == pytest.approx(
        [0.02 - reach, 0.02 + reach, 0.04]
    )
    assert verdicts.iloc[-1][["as_published", "verdict"]].tolist() == [
        "place 4 of 20 by accuracy",
        "reversed",
    ]
    assert tables["parsimony"].loc[0, ["difference", "verdict"]].tolist() == [5, "holds"]


def test_a_method_may_keep_every_feature_unless_a_cap_is_asked_for():
    assert thesis.subset_sizes(38, thesis.Settings())[-2:] == [36, 38]
    assert thesis.subset_sizes(38, thesis.Settings(size_step=1)) == list(range(1, 39))
    assert thesis.subset_sizes(38, thesis.Settings(max_features=5)) == [1, 2, 3, 5]


def test_too_few_defaults_are_refused(loans):
    with pytest.raises(DataError, match="at least 25"):
        thesis.run(loans.sample(50), TINY)


def test_the_study_is_found_by_name():
    assert studies.get_study("thesis").run is thesis.run
