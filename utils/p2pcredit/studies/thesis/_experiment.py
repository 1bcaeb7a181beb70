"""Run every classifier and selection method under both protocols and both specifications."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import stats

from p2pcredit.datasets import Loans
from p2pcredit.errors import DataError
from p2pcredit.studies._protocol import (
    AS_PUBLISHED,
    FAIR,
    KEYS,
    borrowers,
    copy_groups,
    draw_loans,
    fold_splits,
    holdout_split,
    quarters,
    stack,
)
from p2pcredit.studies._study import Tables, run_jobs
from p2pcredit.studies.thesis._claims import judge_claims
from p2pcredit.studies.thesis._classifiers import classifiers
from p2pcredit.studies.thesis._one_split import BY_AUC, CHOSEN_BY, THE_PAPERS, Data, run_split
from p2pcredit.studies.thesis._settings import Settings

TEST_FRACTION = 0.3
THESIS_FOLDS = 5
THOROUGH = "thorough"


def run(loans: Loans, settings: Settings) -> Tables:
    """Compare four classifiers in five arms, one for each of ``METHODS``.

    Returns
    -------
    dict of DataFrame
        ``scores``: the test results. As published, they have McNemar's mid-p against all features.
        The protocol ``"thorough"`` repeats the forest on the first ``checked_splits`` fair splits.
        ``curves``: cross-validated AUC and accuracy against the number of features, as published
        and, under the fair protocol, where AUC chooses.
        ``determinants``: how often AUC kept each feature, and had it among the first three.
        ``before_after``: each selection's change in AUC and in accuracy against all features.
        ``verdicts`` and ``parsimony``: the claims.
    """
    loans = draw_loans(loans, settings.sample, seed=settings.seed)
    if loans.X.shape[1] < 2:
        raise DataError(f"Selection needs at least two features, but {loans.name} has one.")
    jobs = _jobs(loans, settings)
    parts = dict(zip(jobs, run_jobs(run_split, list(jobs.values()), "Selecting"), strict=True))
    scores, curves, chosen = (
        stack({key: part[table] for key, part in parts.items()}, "protocol", "split", "model")
        for table in ("scores", "curves", "chosen")
    )
    scores = scores.set_index(KEYS).reset_index()
    mid_p = mcnemar_mid_p(scores.pop("put_right"), scores.pop("put_wrong"))
    scores["mcnemar_p"] = np.where(scores["protocol"] == AS_PUBLISHED, mid_p, np.nan)
    shown = pd.concat([curves[curves["protocol"] == AS_PUBLISHED], _fair_by_auc(curves)])
    by_size = shown.groupby(["protocol", "model", "arm", "features"], sort=False)
    return {
        "scores": scores,
        "curves": by_size[["auc", "accuracy"]].mean().reset_index(),
        "determinants": _determinants(_fair_by_auc(chosen), loans.X.columns),
        **judge_claims(scores, settings.folds),
    }


def _jobs(loans: Loans, settings: Settings) -> dict[tuple[str, int, str], tuple]:
    X, y, seed = loans.X, loans.y.to_numpy(), settings.seed
    plain = Data(X, y, copy_groups(X), np.zeros(len(y), dtype=int))
    fair = Data(X, y, borrowers(loans), quarters(loans))
    once = [holdout_split(X, y, TEST_FRACTION, seed=seed)]
    folds = fold_splits(fair.groups, y, settings.folds, repeats=settings.repeats, seed=seed)
    effort = replace(settings, repeats=1, checked_splits=0)  # so that finished jobs serve again
    protocols = {
        AS_PUBLISHED: (plain, once, [THE_PAPERS], replace(effort, inner_folds=THESIS_FOLDS)),
        FAIR: (fair, folds, list(CHOSEN_BY), effort),
        THOROUGH: (fair, folds[: settings.checked_splits], list(CHOSEN_BY), effort.thorough()),
    }
    return {
        (protocol, number, model): (data, split, model, specifications, own)
        for protocol, (data, splits, specifications, own) in protocols.items()
        for number, split in enumerate(splits)
        for model in classifiers(own, len(split.train))
        if protocol != THOROUGH or model == "forest"
    }


def mcnemar_mid_p(put_right: pd.Series, put_wrong: pd.Series) -> np.ndarray:
    """The thesis's test: the exact two-sided p-value, with the observed count at half weight."""
    fewer, changed = np.minimum(put_right, put_wrong), put_right + put_wrong
    return 2 * stats.binom.cdf(fewer, changed, 0.5) - stats.binom.pmf(fewer, changed, 0.5)


def _fair_by_auc(table: pd.DataFrame) -> pd.DataFrame:
    return table[(table["protocol"] == FAIR) & (table["specification"] == BY_AUC)]


def _determinants(chosen: pd.DataFrame, features: pd.Index) -> pd.DataFrame:
    chosen = chosen[chosen["arm"] != "none"]
    subsets = (chosen["rank"] == 1).sum()
    counts = {
        "kept": chosen["feature"].value_counts(),
        "in_first_three": chosen.loc[chosen["rank"] <= 3, "feature"].value_counts(),
    }
    shares = pd.DataFrame(counts).reindex(features).fillna(0) / subsets
    return shares.sort_values(list(counts), ascending=False).reset_index(names="feature")
