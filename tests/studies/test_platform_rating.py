from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.metrics import roc_auc_score
from sklearn.model_selection import cross_val_score
from sklearn.svm import SVC
from statsmodels.stats.proportion import proportion_confint

from p2pcredit import datasets, studies
from p2pcredit.errors import DataError
from p2pcredit.studies import platform_rating
from p2pcredit.studies._protocol import by_split
from p2pcredit.studies.platform_rating import SPECIFICATIONS, Settings, paper_rating, rating_table
from p2pcredit.studies.platform_rating._claims import judge_claims
from p2pcredit.studies.platform_rating._failures import failure_tables
from p2pcredit.studies.platform_rating._fitting import fit_and_measure, winner
from p2pcredit.studies.platform_rating._limits import limit_tables
from p2pcredit.studies.platform_rating._models import genetic_search
from p2pcredit.studies.platform_rating._ratings import index_table
from p2pcredit.svm import GeneticSearchCV

TINY = Settings(
    population=3,
    generations=2,
    nested_population=2,
    nested_generations=0,
    long_folds=2,
    folds=2,
    inner_folds=2,
)
LITERAL, NORMALISED = SPECIFICATIONS.values()
TUNED_SINGLES = ["tuned linear", "tuned polynomial", "tuned RBF", "tuned sigmoid"]


@pytest.fixture(scope="module")
def platforms():
    return datasets.simulate_platforms(250)


@pytest.fixture(scope="module")
def rated(platforms):
    return paper_rating(platforms).fit(platforms.X).rate(platforms.X)


@pytest.fixture(scope="module")
def experiment(platforms):
    """The tables, and how many platforms each search was shown."""
    shown, fit = [], GeneticSearchCV.fit

    def watched(search, X, y):
        shown.append(len(X))
        return fit(search, X, y)

    with pytest.MonkeyPatch.context() as patch, parallel_config(backend="sequential"):
        patch.setattr(GeneticSearchCV, "fit", watched)
        return platform_rating.run(platforms, TINY), shown


@pytest.fixture(scope="module")
def tables(experiment):
    return experiment[0]


def test_only_the_papers_four_searches_see_every_platform(experiment):
    # In each fold and task: five single kernels, two hybrids and a random search.
    assert sorted(experiment[1]) == [125] * (2 * 2 * 8) + [250] * 4


def test_the_published_accuracy_is_the_searchs_own_fitness(tables):
    reported = (
        tables["scores"]
        .query("protocol == 'as published' and model == 'tuned hybrid'")
        .set_index(["specification", "task"])
    )
    fitness = tables["history"].groupby(["specification", "task"])["best"].last()
    assert reported["accuracy"].to_dict() == pytest.approx(fitness.to_dict())


def test_the_majority_baseline_scores_the_largest_share(tables, rated):
    majority = (
        tables["scores"]
        .query("protocol == 'fair' and model == 'majority'")
        .groupby("task")
        .mean(numeric_only=True)
    )
    assert majority.loc["binary", "accuracy"] == pytest.approx(1 - rated["alert"].mean())
    assert majority["balanced_accuracy"].tolist() == pytest.approx([1 / 2, 1 / 3])


def fair(tables, column, specification, task="ternary"):
    rows = tables["scores"].query("arm == 'ratios' and specification == @specification")
    return by_split(rows[rows["task"] == task], "fair", column)["ratios"]


def test_the_papers_kernel_is_the_literal_one(tables, platforms, rated):
    def kernel(A, B):
        return 0.5 * (A @ B.T + 1) ** 3 + 0.5 * np.exp(-10 * ((A[:, None] - B) ** 2).sum(axis=2))

    X, y = paper_rating(platforms).fit_transform(platforms.X), rated["rating"].cat.codes
    expected = cross_val_score(SVC(kernel=kernel), X, y, cv=studies.fold_splits(X, y, 2))
    assert fair(tables, "accuracy", LITERAL)["untuned hybrid"].tolist() == pytest.approx(expected)
    assert fair(tables, "accuracy", NORMALISED)["untuned hybrid"].mean() < expected.mean() - 0.1


@pytest.mark.parametrize("specification", [LITERAL, NORMALISED])
def test_the_rival_is_the_single_kernel_that_was_fittest_in_training(tables, specification):
    results = fair(tables, "balanced_accuracy", specification)
    fittest = fair(tables, "fitness", specification)[TUNED_SINGLES].idxmax(axis=1)
    rival = [results.at[split, name] for split, name in fittest.items()]
    judged = tables["verdicts"].set_index(["claim", "specification"])["difference"]
    claim = "The tuned hybrid beats the best single kernel (ternary)"
    assert judged[claim, specification] == pytest.approx((results["tuned hybrid"] - rival).mean())


def test_single_kernels_get_the_hybrids_budget(tables):
    tuned = tables["choices"][tables["choices"]["model"].isin([*TUNED_SINGLES, "tuned hybrid"])]
    assert tuned["model"].nunique() == 5
    assert set(tuned["candidates"]) == {TINY.nested_population}


def test_two_claims_are_primary_on_each_task_under_both_kernels(tables):
    primary = studies.primary(tables["verdicts"])
    assert primary["claim"].nunique() == 4
    assert primary["specification"].tolist() == [LITERAL, NORMALISED] * 4


def test_a_long_search_holds_the_short_one(platforms, rated):
    X, y = paper_rating(platforms).fit_transform(platforms.X), rated["rating"].cat.codes
    folds = studies.fold_splits(X, y, 2)
    short, long = (genetic_search("RBF", "literal", 2, n, folds, 1).fit(X, y) for n in (1, 40))
    model, choice = winner(long, 1)
    assert choice["fitness"] == short.best_score_ < long.best_score_
    assert short.best_params_.items() <= model.get_params().items()


def test_the_long_search_is_measured_against_the_short_one(tables):
    results = fair(tables, "balanced_accuracy", NORMALISED)
    gain = (results["long-search hybrid"] - results["tuned hybrid"]).mean()
    measured = tables["search_length"].set_index(["specification", "task"])["difference"]
    assert measured[NORMALISED, "ternary"] == pytest.approx(gain)


def test_a_value_at_the_end_of_its_range_is_counted(tables):
    choices = tables["choices"].copy()
    choices.loc[choices["model"] == "tuned linear", "C"] = 9e7
    ranges = limit_tables(tables | {"choices": choices}, 2)["ranges"].set_index("model")
    assert ranges.loc["linear", ["searches", "at_low_edge", "at_high_edge"]].tolist() == [4, 0, 4]


@pytest.mark.parametrize(("bound", "stopped"), [(3, 1), (10_000, 0)])
def test_a_solver_that_reaches_its_bound_is_counted(bound, stopped):
    X, y = np.random.default_rng(0).random((60, 2)), np.arange(60) % 2
    split = studies.fold_splits(X, y, 2)[0]
    assert fit_and_measure(SVC(max_iter=bound), X, y, split)["stopped"] == stopped


def test_the_warning_is_measured_against_chance(tables, platforms, rated):
    judged = pd.concat([tables["verdicts"], tables["questions"]]).set_index("claim")["difference"]
    flag, score = (roc_auc_score(platforms.y, risk) for risk in (rated["alert"], -rated["score"]))
    assert judged["ALERT warns of failure"] == pytest.approx(flag - 0.5)
    assert judged["A low score warns of failure"] == pytest.approx(score - 0.5)


def test_a_score_that_decides_failure_is_found(platforms, rated):
    doomed = replace(platforms, y=(rated["score"] < rated["score"].median()).astype(int))
    aucs = failure_tables(doomed, TINY)["failure_scores"].groupby("model")["auc"].mean()
    # Short of 1, because the weights move when the rating is refitted in each fold.
    assert aucs["composite score"] > 0.7


def test_without_outcomes_the_warning_is_not_testable(tables, platforms, rated):
    unknown = replace(platforms, y=None)
    assert failure_tables(unknown, TINY) == {}
    assert "failure_auc" not in index_table(unknown, paper_rating(unknown).fit(unknown.X), TINY)
    assert rating_table(rated["rating"], None).columns.tolist() == ["rating", "platforms"]
    judged = judge_claims(tables, rated, None, TINY.folds)
    assert judged["verdicts"]["verdict"].iloc[-1] == "not testable"
    assert len(judged["questions"]) == 2


def test_too_few_failures_for_delongs_test_are_not_tested(platforms):
    few = replace(platforms, y=pd.Series(np.arange(250) < 15, platforms.frame.index, dtype=int))
    assert failure_tables(few, TINY) == {}


def test_failure_rates_carry_wilsons_interval():
    ratings = pd.Series(pd.Categorical(["ALERT"] * 10, ["ALERT", "GENERAL"]))
    table = rating_table(ratings, pd.Series([1] * 3 + [0] * 7))
    expected = [10, 3, 0.3, *proportion_confint(3, 10, method="wilson")]
    assert table.iloc[0, 1:].tolist() == pytest.approx(expected)
    assert np.isnan(table.loc[1, "failure_rate"])


def test_too_few_platforms_are_refused():
    with pytest.raises(DataError, match="at least 10 platforms rated"):
        platform_rating.run(datasets.simulate_platforms(25), TINY)


def test_a_ratio_too_large_for_the_literal_kernel_is_refused_by_name():
    platforms = datasets.simulate_platforms()
    platforms.frame.loc[platforms.frame.index[0], "mean_term"] = 1e-6
    with pytest.raises(DataError, match="'mean_term' gives one platform a ratio of"):
        platform_rating.run(platforms, TINY)


def test_the_recording_holds_no_row_for_a_platform():
    recorded = studies.load_record("platform-rating", "wdzj-2017")
    assert recorded["ratings"]["platforms"].sum() == recorded.rows
    assert all(len(table) != recorded.rows for table in recorded.tables.values())
    assert not any("platform" in table for table in recorded.tables.values())


def test_no_model_behind_a_primary_verdict_reached_the_bound_on_iterations():
    scores = studies.load_record("platform-rating", "wdzj-2017")["scores"]
    assert scores.loc[scores["arm"] == "ratios", "stopped"].sum() == 0
