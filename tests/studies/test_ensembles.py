from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from p2pcredit import metrics, studies
from p2pcredit.datasets import Loans, load_loans, simulate_loans
from p2pcredit.ensemble import SharedFoldEnsemble
from p2pcredit.errors import DataError
from p2pcredit.studies import ensembles
from p2pcredit.studies._protocol import KEYS
from p2pcredit.studies.ensembles._claims import judge_claims
from p2pcredit.studies.ensembles._combining import combine, least_squares_weights
from p2pcredit.studies.ensembles._design import by_time, plan
from p2pcredit.studies.ensembles._experiment import cap_on_grid
from p2pcredit.studies.ensembles._fitting import fit_split
from p2pcredit.studies.ensembles._tuning import LADDERS, Ladder, climb

TINY = ensembles.Settings(sample=None, trees=2, inner_folds=2, folds=2, month=6, horizon=24)
BEATS, WARN = "Soft voting beats logistic regression", "Monitoring features warn in advance"


@pytest.fixture(scope="module")
def tables():
    return ensembles.run(simulate_loans(900, seed=1), TINY)


@pytest.fixture(scope="module")
def noise_tables():
    """Outcomes are coin tosses, and one feature has about two loans to a category."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"street: [a]": rng.integers(0, 500, 1000).astype(str)})
    frame["age"] = rng.random(1000)
    dictionary = pd.DataFrame({"role": "application", "common_name": ""}, frame.columns)
    y = pd.Series(rng.integers(0, 2, 1000))
    return ensembles.run(Loans(name="noise", frame=frame, dictionary=dictionary, y=y), TINY)


def test_a_book_with_histories_gets_every_protocol_and_both_primary_claims(tables):
    protocols = {"as published", "fair", "out of time", "early warning"}
    assert set(tables["scores"]["protocol"]) == protocols
    assert studies.primary(tables["verdicts"])[["claim", "specification"]].to_numpy().tolist() == [
        [claim, name] for claim in (BEATS, WARN) for name in ("untuned", "tuned")
    ]
    assert tables["single_features"]["arm"].tolist() == ["payments"] * 3 + ["monitoring"] * 5
    assert_allclose(tables["importance"].groupby("arm")["importance"].sum(), 1)


def test_fair_folds_test_each_loan_once(tables):
    rows = tables["scores"].query("protocol == 'fair' and arm == 'payments' and model == 'voting'")
    assert rows[["tn", "fp", "fn", "tp"]].sum(axis=None) == 900
    assert rows[["fn", "tp"]].sum(axis=None) == simulate_loans(900, seed=1).y.sum()


def test_hindsight_is_nearly_perfect_and_early_warning_is_not(tables):
    rows = tables["scores"].query("arm == 'monitoring' and model == 'voting'")
    auc = rows.groupby("protocol")["auc"].mean()
    assert auc["fair"] > 0.97
    assert auc["early warning"] < 0.85


def test_only_the_published_protocol_learns_from_test_outcomes(noise_tables):
    auc = noise_tables["scores"].groupby(["protocol", "model"])["auc"].mean()
    assert auc["as published"].min() > 0.7
    assert auc["fair"].max() < 0.57


def test_claims_and_tables_without_data_are_left_out(noise_tables):
    assert not noise_tables["verdicts"]["claim"].str.contains("warn|hindsight").any()
    assert {"single_features", "out_of_time"}.isdisjoint(noise_tables)


@pytest.fixture(scope="module")
def jobs():
    return plan(studies.draw_loans(load_loans("lendingclub-matured"), 600), TINY)


def test_the_ensembles_are_those_of_shared_fold_ensemble(jobs):
    job = jobs["fair", 0, "application", "untuned"]
    train, test = job.split
    peer = SharedFoldEnsemble(
        ensembles.default_models(TINY.trees),
        preprocessor=ensembles.preparation(),
        cv=studies.fold_splits(job.borrowers[train], job.y[train], 2),
    ).fit(job.X.iloc[train], job.y[train])
    expected = peer.predict_all(job.X.iloc[test])
    assert_allclose(combine(job, fit_split(job))[list(expected)], expected, atol=1e-6)


def test_tuning_and_weights_never_read_a_test_outcome(jobs):
    job = jobs["fair", 0, "application", "tuned"]
    y = job.y.copy()
    y[job.split.test] = 1 - y[job.split.test]
    flipped = job._replace(y=y)
    assert combine(job, fit_split(job)).equals(combine(flipped, fit_split(flipped)))


def test_the_papers_models_have_their_libraries_defaults():
    not_the_model = {"random_state", "n_jobs", "importance_type", "verbose"}
    for name, model in ensembles.default_models():
        defaults = type(model)().get_params()
        if name == "XGBoost":
            defaults["n_estimators"] = type(model)().get_num_boosting_rounds()
        changed = {
            k for k, value in model.get_params().items() if str(value) != str(defaults.get(k))
        }
        assert changed <= not_the_model


@pytest.mark.parametrize("peak", [1, 2, 4, 16])
def test_the_search_climbs_to_the_peak_on_either_side(peak):
    ladders = {"a": Ladder((1, 2, 4, 8, 16), 4), "b": Ladder((0, 1, 2), 0)}
    assert climb(ladders, lambda a, b: -abs(a - peak) - abs(b - 1)) == {"a": peak, "b": 1}


def test_optimised_weights_by_hand():
    """Errors of +0.1 and -0.3 cancel at three to one; the third model only adds noise."""
    y = np.array([0, 0, 1, 1])
    pds = y[:, None] + np.array([[0.1, -0.3, 0.4], [0.1, -0.3, -0.4]] * 2)
    assert_allclose(least_squares_weights(pds, y), [0.75, 0.25, 0], atol=1e-4)


def test_the_area_of_the_cap_curve_gives_gini():
    rng = np.random.default_rng(0)
    y = (rng.random(2000) < 0.3).astype(int)
    score = y + rng.normal(size=2000)
    cap = cap_on_grid(y, score)
    area = np.trapezoid(cap["share_of_defaults"], cap["share_of_loans"])
    assert (area - 0.5) / ((1 - y.mean()) / 2) == pytest.approx(metrics.gini(y, score), abs=0.003)


def test_each_claim_compares_the_right_pair():
    shared = {"voting": 0.62, "LightGBM": 0.615}
    models = {
        "untuned": {"logistic regression": 0.60, "stacking": 0.65, **shared},
        "tuned": {"binned logistic": 0.61, **shared},
    }
    lifts = {
        "as published": [0, 0.1, 0.19],
        "fair": [0, 0.2, 0.3],
        "early warning": [0, 0.01, 0.04],
    }
    scores = pd.DataFrame(
        [protocol, split, arm, model, specification, *[auc + lift] * 3]
        for protocol in lifts
        for split in range(1 if protocol == "as published" else 2)
        for arm, lift in zip(
            ["application", "payments", "monitoring"], lifts[protocol], strict=True
        )
        for specification in list(models)[: 1 if protocol == "as published" else 2]
        for model, auc in models[specification].items()
    )
    scores.columns = [*KEYS, "specification", "auc", "pooled_auc", "accuracy"]
    verdicts = judge_claims(scores, 2).set_index(["claim", "specification"])
    assert_allclose(studies.primary(verdicts)["difference"], [0.02, 0.01, 0.03, 0.03])
    papers = verdicts.xs("untuned", level=1)
    expected = {
        "Stacking beats logistic regression": 0.05,
        "Soft voting beats stacking": -0.03,
        "Soft voting beats one LightGBM": 0.005,
        "Monitoring features help, in hindsight": 0.1,
        "With payments, they beat the application, in advance": 0.04,
    }
    assert papers.loc[list(expected), "difference"].to_dict() == pytest.approx(expected)
    assert papers.at[BEATS, "as_published"] == "AUC 0.8100 against 0.7900"
    assert papers.at[WARN, "as_published"] == "+9.0 points of accuracy"


def test_too_few_defaults_are_refused():
    with pytest.raises(DataError, match="at least 25 defaults"):
        ensembles.run(simulate_loans(600), replace(TINY, sample=60))


def test_cards_are_tested_fairly_only_on_holders_who_are_not_late():
    cards = studies.draw_loans(load_loans("taiwan-cards"), 600)
    september = cards.history.query("month == 6 and loan_id in @cards.frame['loan_id']")
    sizes = {key.protocol: len(job.y) for key, job in plan(cards, TINY).items()}
    assert sizes == {"as published": 600, "fair": (september["status"] <= 0).sum()}


def test_a_card_holders_features_by_hand():
    cards = load_loans("taiwan-cards")
    holder = cards.subset(cards.frame["loan_id"] == 17)
    statements = {
        "status": [0, 2, 1, 0, 0, 0],
        "bill": [2000, -100, 1000, 500, 500, 10_000],
        "paid": [300, 600, 0, 400, 0, 0],
    }
    history = pd.DataFrame({"loan_id": 17, "month": range(1, 7), **statements})
    holder = replace(holder, frame=holder.frame.assign(credit_limit=20_000), history=history)
    assert ensembles.card_arms(holder)["monitoring"].iloc[0, 3:].to_dict() == {
        "total_paid": 1300,
        "months_since_payment": 2,
        "months_late": 2,
        "share_repaid": 0.25,
        "utilisation": 0.5,
        "utilisation_change": 0.4,
    }


def test_loans_have_no_card_arms():
    with pytest.raises(DataError, match="no monthly card statements"):
        ensembles.card_arms(simulate_loans(50))


@pytest.mark.parametrize("dataset", ensembles.STUDY.recordings)
def test_no_recorded_search_ended_at_the_edge_of_its_ladder(dataset):
    natural = {"min_samples_leaf": [1], "max_features": [0.01, 1], "num_leaves": [2], "bins": [1]}
    natural |= {"max_depth": [1], "estimator__max_depth": [1]}
    for row in studies.load_record("ensembles", dataset)["chosen"].itertuples():
        values = LADDERS[row.model][row.setting].values
        assert row.value in [*values[1:-1], *natural.get(row.setting, [])]


@pytest.mark.parametrize("dates", ["one day", "defaults first"])
def test_dates_that_allow_no_test_out_of_time_leave_it_out(dates):
    loans = simulate_loans(1000, history=False)
    days = 0 if dates == "one day" else loans.frame.index + 1000 * (1 - loans.y)
    issued = {
        loans.common_names["issue_date"]: pd.Timestamp(2020, 1, 1) + pd.to_timedelta(days, "D")
    }
    assert by_time(loans) and not by_time(replace(loans, frame=loans.frame.assign(**issued)))


def test_a_later_copy_of_a_training_loan_is_not_tested_out_of_time():
    loans = simulate_loans(1000, history=False)
    ((train, test),) = by_time(loans)
    frame = loans.frame.copy()
    for column in loans.X:
        frame.loc[test[0], column] = frame.loc[train[0], column]
    assert by_time(replace(loans, frame=frame))[0].test.tolist() == test[1:].tolist()
