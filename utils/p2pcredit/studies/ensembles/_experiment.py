"""Fit the ensembles to every arm and split, and tabulate how they did."""

import numpy as np
import pandas as pd
from sklearn.metrics import roc_curve

from p2pcredit import metrics
from p2pcredit.datasets import Loans
from p2pcredit.studies._protocol import (
    AS_PUBLISHED,
    FAIR,
    KEYS,
    LOGISTIC,
    draw_loans,
    measure,
    roc_on_grid,
    stack,
)
from p2pcredit.studies._study import Tables, run_jobs
from p2pcredit.studies.ensembles._cards import has_statements
from p2pcredit.studies.ensembles._claims import RIVALS, judge_claims
from p2pcredit.studies.ensembles._combining import VOTING, combine, cv_table, voting_weights
from p2pcredit.studies.ensembles._design import OUT_OF_TIME, Key, plan
from p2pcredit.studies.ensembles._fitting import Fit, Job, fit_split
from p2pcredit.studies.ensembles._monitoring import feature_arms
from p2pcredit.studies.ensembles._settings import Settings

_MEASURES = [
    *("tn", "fp", "fn", "tp"),
    *("accuracy", "precision", "sensitivity", "f1", "auc", "pooled_auc", "gini", "ks"),
]
_ARTICLES_MODELS = [LOGISTIC, "stacking", "blending", VOTING]
_SHARES_OF_LOANS = np.linspace(0, 1, 51)


def run(loans: Loans, settings: Settings) -> Tables:
    """Compare stacking, blending and voting with logistic regression, in up to three arms.

    ==================  ==========================================================================
    Protocol            Test loans
    ==================  ==========================================================================
    ``as published``    a random 20%, after the data has been prepared as a whole
    ``fair``            each of ``folds`` folds; from here on, only training rows are learned from.
                        Of card holders, only those who are :func:`up_to_date`
    ``out of time``     the new borrowers in the latest 20% by issue date, if the dates allow
    ``early warning``   each of ``folds`` folds of :func:`as_of`, if the loans have instalments
    ==================  ==========================================================================

    ``untuned``, the paper's specification, has :func:`default_models` and a plain logistic model.
    In ``tuned``, the same six and a binned logistic model each have two settings chosen on a
    hold-out from the training rows.

    Returns
    -------
    dict of DataFrame
        ``scores`` has a row per protocol, split, arm, model and specification, with labels cut at
        0.5. ``cv``, ``importance``, ``roc`` and ``cap`` describe the run as published. ``chosen``
        has the tuned settings, and ``weights`` the fair protocol's mean voting weights.
        ``single_features`` has the AUC of each after-issue feature alone, ``out_of_time`` has
        DeLong's test of the vote against its rival, and ``verdicts`` judges the claims. A table
        or a claim that the data cannot fill is left out.
    """
    loans = draw_loans(loans, settings.sample, seed=settings.seed)
    jobs = plan(loans, settings)
    fits = run_jobs(fit_split, [(job,) for job in jobs.values()], "Fitting ensembles")
    done = {key: (job, fit) for (key, job), fit in zip(jobs.items(), fits, strict=True)}
    pds = {key: combine(*done[key]) for key in done}

    scores = stack({key: _scores(jobs[key], pds[key]) for key in done}, *Key._fields)
    scores = scores[[*KEYS, "specification", *_MEASURES]]
    published = [key for key in done if key.protocol == AS_PUBLISHED]
    curves = {
        (key.arm, model): (jobs[key].y[p.index], p)
        for key in published
        for model, p in pds[key].filter(_ARTICLES_MODELS).items()
    }
    tables = {
        "scores": scores,
        "cv": stack({key.arm: _cv(*done[key]) for key in published}, "arm"),
        "importance": stack({key.arm: _importance(*done[key]) for key in published}, "arm"),
        "roc": stack({key: roc_on_grid(*pair) for key, pair in curves.items()}, "arm", "model"),
        "cap": stack({key: cap_on_grid(*pair) for key, pair in curves.items()}, "arm", "model"),
        "chosen": _chosen(done),
        "weights": _mean_weights(done),
        "single_features": _single_features(feature_arms(loans), loans.y),
        "out_of_time": _out_of_time(pds, loans.y),
        "verdicts": judge_claims(scores, settings.folds, cards=has_statements(loans)),
    }
    return {name: table for name, table in tables.items() if not table.empty}


def cap_on_grid(y: np.ndarray, score: pd.Series) -> pd.DataFrame:
    """Read the cumulative accuracy profile: the share of defaults among the riskiest loans."""
    repaid, defaults, _ = roc_curve(y, score)
    refused = y.mean() * defaults + (1 - y.mean()) * repaid
    caught = np.interp(_SHARES_OF_LOANS, refused, defaults)
    return pd.DataFrame({"share_of_loans": _SHARES_OF_LOANS, "share_of_defaults": caught})


def _scores(job: Job, pds: pd.DataFrame) -> pd.DataFrame:
    y, periods = job.y[pds.index], job.quarters[pds.index]
    return pd.DataFrame(
        {"model": model, **measure(y, p.to_numpy(), periods=periods)} for model, p in pds.items()
    )


def _cv(job: Job, fit: Fit) -> pd.DataFrame:
    return cv_table(job, fit).assign(weight=voting_weights(job, fit)[VOTING]).reset_index()


def _importance(job: Job, fit: Fit) -> pd.DataFrame:
    shares = (fit.importance / fit.importance.sum()).fillna(0)  # a model may never have split
    weighted = (shares @ voting_weights(job, fit)[VOTING]).sort_values(ascending=False)
    return weighted.rename_axis("feature").reset_index(name="importance")


def _chosen(done: dict[Key, tuple[Job, Fit]]) -> pd.DataFrame:
    return pd.DataFrame(
        [
            (key.protocol, key.split, key.arm, model, setting, value)
            for key, (_, fit) in done.items()
            for model, settings in fit.chosen.items()
            for setting, value in settings.items()
        ],
        columns=[*KEYS, "setting", "value"],
    )


def _mean_weights(done: dict[Key, tuple[Job, Fit]]) -> pd.DataFrame:
    weights = {key: voting_weights(*done[key]) for key in done if key.protocol == FAIR}
    table = pd.concat(weights, names=[*Key._fields, "model"])
    return table.groupby(["arm", "specification", "model"], sort=False).mean().reset_index()


def _single_features(arms: dict[str, pd.DataFrame], y: pd.Series) -> pd.DataFrame:
    """Score each after-issue feature alone; an AUC under 0.5 means that high values are safe."""
    first_arm = {column: arm for arm, X in reversed(arms.items()) for column in X}
    return pd.DataFrame(
        {"feature": name, "arm": first_arm[name], "auc": metrics.auc(y, x.fillna(x.median()))}
        for name, x in list(arms.values())[-1].items()
        if first_arm[name] != "application" and x.notna().any()
    )


def _out_of_time(pds: dict[Key, pd.DataFrame], y: pd.Series) -> pd.DataFrame:
    return pd.DataFrame(
        {
            "model": VOTING,
            "specification": key.specification,
            **vars(metrics.delong_test(y[p.index], p[VOTING], p[RIVALS[key.specification]])),
        }
        for key, p in pds.items()
        if key.protocol == OUT_OF_TIME
    )
