"""Logistic regression with and without the efficiency score, as published and fairly."""

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, clone

from p2pcredit.datasets import Loans
from p2pcredit.dea import SBMEfficiency
from p2pcredit.errors import DataError
from p2pcredit.studies._protocol import (
    AS_PUBLISHED,
    FAIR,
    LOGISTIC,
    Split,
    borrowers,
    draw_loans,
    fold_splits,
    holdout_split,
    measure,
    quarters,
    stack,
)
from p2pcredit.studies._study import Tables, run_jobs
from p2pcredit.studies.logistic_sbm._claims import (
    BASELINE,
    CONSTANT,
    PAPERS_MEASURES,
    RATIO,
    UNBINNED,
    VARIABLE,
    judge_claims,
)
from p2pcredit.studies.logistic_sbm._models import bin_and_weigh, indicators, make_model
from p2pcredit.studies.logistic_sbm._settings import Settings

SEALED = "sealed"
EXTRA = "efficiency"
TEST_FRACTION = 0.3
_MEASURES = ["auc", "pooled_auc", "ks", "accuracy", *PAPERS_MEASURES]


def run(loans: Loans, settings: Settings) -> Tables:
    """Test whether the efficiency score improves logistic regression.

    The paper's final model has the score, so ours keeps it whatever the screens would say: binned
    and coded by WOE, beside the features that pass them. The paper's text does not name its returns
    to scale, so both are tried. Two further arms are ours. One takes the constant-returns score
    without bins. The other has the plain ratio of the first output to the last input (amount to
    income) in the score's place.

    ================  ============================================================================
    Protocol          Splits
    ================  ============================================================================
    ``as published``  one 70:30, with the frontier, bins, screens and WOE learned from all loans
    ``sealed``        the same one, with every step learned from the training loans
    ``fair``          repeated folds, sealed likewise
    ================  ============================================================================

    Returns
    -------
    dict of DataFrame
        ``scores``: a row per protocol, split and arm. ``screens``: what the screens would do, as
        published, with the constant-returns score among the features; ``survival``: what they
        would do to that score on each split. ``gains`` and ``measures``: the fair gains over the
        baseline, in AUC and in the paper's measures. ``deciles``: the default rate by tenth of
        efficiency. ``verdicts``.
    """
    loans = draw_loans(loans, settings.sample, seed=settings.seed)
    inputs, outputs = indicators(loans, settings.inputs, settings.outputs)
    X, y = loans.X, loans.y
    if EXTRA in X:
        raise DataError(f"{loans.name} already has a column {EXTRA!r}. Rename it.")

    train, test = holdout_split(X, y, TEST_FRACTION, seed=settings.seed)
    once = Split(np.sort(train), test)
    folds = fold_splits(
        borrowers(loans), y, settings.folds, repeats=settings.repeats, seed=settings.seed
    )
    jobs = {
        (protocol, number): (loans, inputs, outputs, split, protocol, settings)
        for protocol, splits in {AS_PUBLISHED: [once], SEALED: [once], FAIR: folds}.items()
        for number, split in enumerate(splits)
    }
    parts = dict(zip(jobs, run_jobs(_try_arms, list(jobs.values()), "Splits"), strict=True))
    scores = stack({key: part["scores"] for key, part in parts.items()}, "protocol", "split")
    return {
        "scores": scores,
        "screens": parts[AS_PUBLISHED, 0]["screens"],
        "survival": _survival(parts),
        "deciles": _deciles(SBMEfficiency(inputs, outputs).fit_transform(X), y),
        **judge_claims(scores, settings.folds),
    }


def _try_arms(
    loans: Loans,
    inputs: list[str],
    outputs: list[str],
    split: Split,
    protocol: str,
    settings: Settings,
) -> Tables:
    """Score each arm on one split. All share the baseline's features, and add at most one."""
    X, y, (train, test) = loans.X, loans.y, split
    seen = np.arange(len(y)) if protocol == AS_PUBLISHED else np.sort(train)
    baseline = make_model(trees=settings.trees, seed=settings.seed)

    def learned(steps: BaseEstimator, features: pd.DataFrame) -> pd.DataFrame:
        return (
            steps.set_output(transform="pandas")
            .fit(features.iloc[seen], y.iloc[seen])
            .transform(features)
        )

    extras = {
        arm: learned(SBMEfficiency(inputs, outputs, returns_to_scale=scale, progress=False), X)
        for arm, scale in [(CONSTANT, "constant"), (VARIABLE, "variable")]
    }
    extras[RATIO] = (X[outputs[0]] / X[inputs[-1]].where(X[inputs[-1]] > 0)).to_frame(EXTRA)
    coded = {arm: learned(bin_and_weigh(), extra) for arm, extra in extras.items()}
    added = {BASELINE: X[[]], **coded, UNBINNED: extras[CONSTANT]}
    shared = learned(baseline[:-1], X)
    periods = None if protocol in (AS_PUBLISHED, SEALED) else quarters(loans)[test]
    results = []
    for arm, extra in added.items():
        features = shared.join(extra)
        regression = clone(baseline[-1]).fit(features.iloc[train], y.iloc[train])
        score = regression.predict_proba(features.iloc[test])[:, 1]
        measured = measure(y.iloc[test], score, periods=periods)
        results.append(
            {
                "arm": arm,
                "model": LOGISTIC,
                **{metric: measured[metric] for metric in _MEASURES},
                "majority_accuracy": np.mean(y.iloc[test] == y.iloc[train].mode()[0]),
                "features": features.shape[1],
            }
        )
    with_score = clone(baseline[:2]).fit(X.join(extras[CONSTANT]).iloc[seen], y.iloc[seen])
    return {"scores": pd.DataFrame(results), "screens": with_score["screens"].report_.reset_index()}


def _survival(parts: dict[tuple[str, int], Tables]) -> pd.DataFrame:
    screens = stack({key: part["screens"] for key, part in parts.items()}, "protocol", "split")
    return screens.loc[screens["feature"] == EXTRA, ["protocol", "split", "iv", "outcome"]]


def _deciles(efficiency: np.ndarray, y: pd.Series) -> pd.DataFrame:
    table = pd.DataFrame({"efficiency": np.ravel(efficiency), "default": y.to_numpy()})
    tenth = pd.qcut(table["efficiency"].rank(method="first"), 10, labels=False) + 1
    by_tenth = table.groupby(tenth.rename("tenth")).agg(
        loans=("default", "size"),
        efficiency=("efficiency", "median"),
        default_rate=("default", "mean"),
    )
    return by_tenth.reset_index()
