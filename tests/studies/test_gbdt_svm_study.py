from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.svm import SVC

from p2pcredit import datasets, metrics, studies
from p2pcredit.errors import DataError
from p2pcredit.studies import gbdt_svm
from p2pcredit.studies.gbdt_svm import _shortcuts
from p2pcredit.studies.gbdt_svm._claims import judge_claims
from p2pcredit.studies.gbdt_svm._models import RIVALS, tunable_models
from p2pcredit.studies.gbdt_svm._one_split import Sample, fair_split, prepare_split
from p2pcredit.studies.gbdt_svm._rivals import KernelSVM
from p2pcredit.studies.gbdt_svm._stability import sd_ratio, stability_table
from p2pcredit.studies.gbdt_svm._tuning import climb

SMALL = gbdt_svm.Settings(sample=600, splits=2, fair_splits=2, trees=10, epochs=5, budget=2)
BEST, AUDIT = "GBDT-SVM beats the best of its rivals", "Audit fields help GBDT-SVM"


@pytest.fixture(scope="module")
def loans():
    return datasets.load_loans("lendingclub-2007-2014").sample(600)


@pytest.fixture(scope="module")
def tables(loans):
    return gbdt_svm.run(loans, SMALL)


def plain_sample(X, y, borrowers=None):
    rows = np.arange(len(y))
    return Sample({"all": X}, np.asarray(y), rows if borrowers is None else borrowers, 0 * rows)


def test_every_protocol_is_scored(tables):
    scores = tables["scores"]
    assert scores.groupby(["protocol", "specification"]).size().to_dict() == {
        ("as published", "the paper's"): 2 * 7,
        ("fair", "the paper's"): 2 * 9,
        ("fair", "all tuned"): 2 * 10,
        ("oversampled first", "the paper's"): 3,
    }
    assert np.allclose(scores["sensitivity"] + scores["type_2_error"], 1)
    assert tables["verdicts"]["difference"].notna().all()
    assert studies.primary(tables["verdicts"])["claim"].tolist() == [BEST, BEST, AUDIT, AUDIT]
    assert set(tables["tuning"]["tried"]) == {SMALL.budget, SMALL.budget + 1}
    assert set(tables["stability"]["verdict"]) == {"not testable"}
    assert (tables["shortcuts"]["as_run"] != tables["shortcuts"]["without"]).sum() >= 3


@pytest.mark.parametrize(
    ("protocol", "scaled_on_test", "copies_in_test"),
    [("fair", False, False), ("as published", True, False), ("oversampled first", True, True)],
)
def test_what_each_protocol_lets_through(protocol, scaled_on_test, copies_in_test):
    sample = plain_sample(pd.DataFrame({"id": np.arange(100.0)}), 1 * (np.arange(100) % 5 == 0))
    beyond_training_range = False
    for seed in range(6):
        split = prepare_split(sample, "all", sample.split(seed), protocol, seed)
        assert np.average(split.y_train, weights=split.copies) == 0.5
        assert split.y_test.mean() == (0.5 if copies_in_test else 0.2)
        assert np.isin(split.X_test, split.X_train).any() == copies_in_test
        beyond_training_range |= split.X_test.min() < 0 or split.X_test.max() > 1.001
    assert beyond_training_range != scaled_on_test


def test_a_borrower_stays_on_one_side_of_the_outer_and_the_inner_split(loans):
    borrower = np.arange(len(loans)) // 3
    sample = plain_sample(loans.X, loans.y, borrower)
    outer = sample.split(0)
    parts = [set(borrower[rows]) for rows in (*sample.split(0, outer.train), outer.test)]
    assert sum(map(len, parts)) == len(set.union(*parts)) == 200


def test_the_test_loans_choose_neither_a_setting_nor_the_rival(loans):
    models = tunable_models(5, 0)
    models = {name: models[name] for name in ("logistic regression", "linear SVM", "GBDT-SVM")}
    sample = plain_sample(loans.X, loans.y)
    test = sample.split(0).test
    shuffled = np.arange(len(loans))
    shuffled[test] = test[::-1]
    rows, choices = fair_split(sample, models, 3, 0)
    other_rows, other_choices = fair_split(
        plain_sample(loans.X.iloc[shuffled], loans.y), models, 3, 0
    )
    assert choices == other_choices and rows[0]["auc"] != other_rows[0]["auc"]
    inside = [choices[row["model"]].score for row in rows[:2]]
    best = rows[np.argmax(inside)]
    assert (rows[-1]["chosen"], rows[-1]["auc"]) == (best["model"], best["auc"])


def test_the_search_reaches_a_far_peak_and_keeps_to_its_budget():
    def height(model):
        return -(np.log2(model.C / 64) ** 2) - model.degree

    steps = {"C": 4, "degree": 2}
    assert climb(SVC(degree=16), steps, height, 50).settings == {"C": 64, "degree": 2}
    assert climb(SVC(degree=16), steps, height, 2) == ({"C": 4, "degree": 16}, -32, 2)


def test_the_svm_with_weights_is_scikit_learns_on_the_copies(loans):
    sample = plain_sample(loans.X, loans.y)
    split = prepare_split(sample, "all", sample.split(0), "fair", 0)
    copied = split.X_train.repeat(split.copies, axis=0), split.y_train.repeat(split.copies)
    expected = SVC().fit(*copied).decision_function(split.X_test)
    assert np.allclose(split.scores(KernelSVM()), expected, atol=0.005)
    every_loan_a_landmark = split.auc(KernelSVM(exact_rows=0))
    assert every_loan_a_landmark == pytest.approx(metrics.auc(split.y_test, expected), abs=0.01)


def test_the_rbf_kernel_on_leaves_has_scikit_learns_default_width():
    leaves = np.tile(np.eye(8), 100)
    assert pytest.approx(100 / (leaves.shape[1] * leaves.var())) == _shortcuts.SCALE_GAMMA


def test_claims_are_signed_to_favour_the_paper():
    wobble = np.array([1, -1, 1.1, -1.1, 0.9, -0.9])
    others = ["GBDT", "linear SVM", "binned logistic", *RIVALS]
    shared = {("all", name): 0.60 + 0.002 * wobble for name in others}
    shared["all", "GBDT-SVM"] = 0.70 + 0.001 * wobble
    shared["no audit", "GBDT-SVM"] = 0.68 + 0.002 * wobble
    designs = {
        ("as published", "the paper's"): 0.6,
        ("fair", "the paper's"): 0.65,
        ("fair", "all tuned"): 0.75,
    }
    scores = pd.DataFrame(
        [
            (*design, *entrant, split, auc, auc, 0.5)
            for design, best in designs.items()
            for entrant, values in (shared | {("all", "best rival"): best + 0.002 * wobble}).items()
            for split, auc in enumerate(values)
        ],
        columns=[
            "protocol",
            "specification",
            "arm",
            "model",
            "split",
            "auc",
            "pooled_auc",
            "accuracy",
        ],
    )
    verdicts = studies.primary(judge_claims(scores))
    assert np.allclose(verdicts["difference"], [0.05, -0.05, 0.02, 0.02])
    assert verdicts["verdict"].tolist() == ["holds", "reversed", "holds", "holds"]
    assert verdicts["answer"].tolist() == 2 * ["depends on the tuning and the rivals"] + 2 * [
        "holds"
    ]


def test_the_sd_ratio_is_a_test_of_correlation_and_its_interval_inverts_it():
    shared, a, b = np.random.default_rng(0).normal(size=(3, 20))
    a, b = shared + a, shared + 2 * b
    result = sd_ratio(a, b)
    assert result["pvalue"] == pytest.approx(stats.pearsonr(a + b, a - b).pvalue)
    assert result["low"] < result["ratio"] < result["high"]
    for end in (result["low"], result["high"]):
        assert stats.pearsonr(a + end * b, a - end * b).pvalue == pytest.approx(0.05)


def test_the_stability_tests_size_and_power_on_overlapping_splits():
    assert 0.02 < gbdt_svm.stability_power(1) < 0.08
    assert 0.05 < gbdt_svm.stability_power(1, heavy_tails=True) < 0.13
    assert gbdt_svm.stability_power(0.5, tables=100) > 0.75


def test_stability_is_signed_to_favour_the_paper():
    noise = np.random.default_rng(0).normal(size=(5, 20))
    spreads = dict(zip(["GBDT-SVM", *RIVALS], [1, 5, 1, 0.2, 0], strict=True))
    scores = pd.DataFrame(
        [
            ("as published", "all", model, split, sd * value, sd * value)
            for (model, sd), values in zip(spreads.items(), noise, strict=True)
            for split, value in enumerate(values)
        ],
        columns=["protocol", "arm", "model", "split", "type_1_error", "type_2_error"],
    )
    expected = ["holds", "not detected", "reversed", "reversed"]
    assert stability_table(scores)["verdict"].tolist() == 2 * expected


def test_without_audit_fields_that_claim_is_not_testable(loans):
    dictionary = loans.dictionary.replace({"role": {"audit": "identifier"}})
    quick = replace(SMALL, side_splits=0, budget=1)
    tables = gbdt_svm.run(replace(loans, dictionary=dictionary), quick)
    assert tables["verdicts"].set_index("claim").loc[AUDIT, "answer"].eq("not testable").all()
    assert "audit" not in tables


def test_audit_table_explains_a_check_that_follows_risk():
    """The simulator checks the incomes of risky loans, and lets only the identity check matter."""
    table = gbdt_svm.audit_table(datasets.simulate_loans(20_000, history=False))
    rates = table.set_index(["field", "level"])
    gap = rates.xs("1", level="level") - rates.xs("0", level="level")
    unexplained = gap["default_rate"] - gap["expected"]
    assert gap.loc["income_verified", "default_rate"] > 0.03
    assert abs(unexplained["income_verified"]) < 0.015
    assert unexplained["identity_verified"] < -0.02


def test_groups(tables):
    groups = tables["groups"].groupby("group")["feature"].agg(set)
    assert groups["audit"] == {"verification_status"}
    assert groups["asset"] == {"home_ownership"}
    assert groups["credit"] == {"grade", "sub_grade", "open_acc", "total_acc"}
    assert "ungrouped" not in groups


def test_refuses_too_little(loans):
    with pytest.raises(DataError, match="needs 500 loans"):
        gbdt_svm.run(loans, replace(SMALL, sample=300))
    with pytest.raises(ValueError, match="splits must be a whole number"):
        replace(SMALL, splits=1)
    with pytest.raises(ValueError, match="fair_splits must be a whole number"):
        replace(SMALL, fair_splits=1)


@pytest.mark.parametrize("labels", [(1, 2), ("bad", "good")])
def test_clusters_give_shares_whatever_the_labels(labels):
    model = gbdt_svm.ClusterRateClassifier(2)
    model.fit([[0], [1], [8], [9], [10], [11]], np.take(labels, [0, 0, 0, 1, 1, 1]))
    assert model.predict_proba([[0], [9]]).tolist() == [[1, 0], [0.25, 0.75]]
    assert tuple(model.predict([[0], [9]])) == labels


def test_two_outlying_loans_do_not_set_a_clusters_rate():
    X, y = [[0]] * 998 + [[50]] * 2, [0] * 900 + [1] * 100
    assert gbdt_svm.ClusterRateClassifier(2).fit(X, y).predict_proba([[50]])[0, 1] == 0.1
    plain = gbdt_svm.ClusterRateClassifier(2, min_loans=1).fit(X, y)
    assert plain.predict_proba([[50]])[0, 1] == 1
