from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.pipeline import make_pipeline, make_union

from p2pcredit import datasets
from p2pcredit.dea import SBMEfficiency
from p2pcredit.errors import DataError
from p2pcredit.preprocessing import ChiMergeBinner, WoEEncoder
from p2pcredit.studies import load_record, primary
from p2pcredit.studies.logistic_sbm import (
    Screens,
    Settings,
    indicators,
    make_model,
    run,
)

SMALL = Settings(sample=None, folds=2, repeats=1, trees=5)


@pytest.fixture(scope="module")
def loans():
    return datasets.load_loans("lendingclub-2007-2014").sample(1500)


@pytest.fixture(scope="module")
def tables(loans):
    return run(loans, SMALL)


def test_a_fold_equals_the_pipeline_fitted_on_its_training_loans(loans, tables):
    cv = RepeatedStratifiedKFold(n_splits=2, n_repeats=1, random_state=0)
    train, test = next(cv.split(loans.X, loans.y))
    baseline = make_model(trees=5)
    score = make_pipeline(
        SBMEfficiency(*indicators(loans)), ChiMergeBinner(), WoEEncoder(min_count=0)
    )
    model = make_pipeline(make_union(baseline[:-1], score), baseline[-1])
    model.fit(loans.X.iloc[train], loans.y.iloc[train])
    expected = roc_auc_score(loans.y.iloc[test], model.predict_proba(loans.X.iloc[test])[:, 1])
    folds = tables["scores"].query("protocol == 'fair'").set_index(["split", "arm"])
    assert folds.at[(0, "constant returns"), "auc"] == pytest.approx(expected)


def test_the_verdicts_are_the_paired_gains(tables):
    auc = tables["scores"].query("protocol == 'fair'").groupby("arm")["auc"].mean()
    expected = auc[["constant returns", "variable returns"]] - auc["no score"]
    assert_allclose(primary(tables["verdicts"])["difference"], expected, atol=1e-9)
    assert tables["deciles"]["loans"].tolist() == [150] * 10


def test_the_score_stays_in_the_model_whatever_the_screens_say():
    tables = load_record("logistic-sbm", "lendingclub-2007-2011")
    features = tables["scores"].pivot(index=["protocol", "split"], columns="arm", values="features")
    assert set(tables["survival"]["outcome"]) == {"low IV"}
    assert (features.drop(columns="no score").sub(features["no score"], axis=0) == 1).all(axis=None)


def test_only_the_published_protocol_finds_signal_in_shuffled_outcomes(loans):
    rng = np.random.default_rng(0)
    frame = loans.frame.assign(purpose=rng.integers(0, 300, len(loans)).astype(str))
    noise = replace(loans, frame=frame, y=pd.Series(rng.permutation(loans.y), loans.y.index))
    auc = run(noise, SMALL)["scores"].set_index("protocol")["auc"]
    assert auc["as published"].min() > 0.7
    assert auc["sealed"].max() < 0.6
    assert auc["fair"].mean() == pytest.approx(0.5, abs=0.05)


def test_indicators_fall_back_and_can_be_named(loans):
    assert indicators(loans) == (["open_acc", "int_rate", "annual_inc"], ["loan_amnt", "term"])
    assert indicators(loans, ["total_acc"]) == (["total_acc"], ["loan_amnt", "term"])
    assert indicators(loans, "TOTAL_ACC", ["Term"]) == (["total_acc"], ["term"])
    with pytest.raises(DataError, match="labels, not numbers"):
        indicators(loans, ["grade"])
    with pytest.raises(DataError, match="its role is after-issue"):
        indicators(loans, outputs=["total_pymnt"])
    with pytest.raises(DataError, match="no column for the income"):
        indicators(replace(loans, dictionary=loans.dictionary.drop("annual_inc")))


def test_refuses_too_few_defaults(loans):
    with pytest.raises(DataError, match="at least 25 defaults"):
        run(loans.sample(30), Settings())


def test_each_screen_drops_its_feature():
    rng = np.random.default_rng(0)
    y = rng.random(4000) < 0.5

    def agreeing(share):
        return np.where(rng.random(len(y)) < share, y, ~y).astype(float)

    strong = agreeing(0.98)
    mirror = np.where(rng.random(len(y)) < 0.95, -strong, strong - 1)
    X = pd.DataFrame(
        {"mirror": mirror, "noise": agreeing(0.5), "strong": strong, "faint": agreeing(0.56)}
    )
    screens = Screens(trees=20).fit(X, y)
    assert screens.report_["outcome"].to_dict() == {
        "strong": "kept",
        "mirror": "correlated with strong",
        "faint": "forest's tail",
        "noise": "low IV",
    }
    assert screens.get_feature_names_out().tolist() == ["strong"]
    with pytest.raises(DataError, match="No feature has an information value"):
        Screens().fit(X[["noise"]], y)


def test_the_screens_report_the_encoders_iv_on_a_many_valued_column(loans):
    towns = np.random.default_rng(0).integers(0, 600, len(loans)).astype(str)
    model = make_model(trees=5).fit(loans.X.assign(town=towns), loans.y)
    expected = WoEEncoder(min_count=0).fit(pd.DataFrame({"town": towns}), loans.y).iv_["town"]
    assert model["screens"].report_.at["town", "iv"] == expected == model["woe"].iv_["town"]
