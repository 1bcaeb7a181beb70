"""The paper's claim, under each kind of returns to scale."""

from dataclasses import asdict

import pandas as pd

from p2pcredit.studies._protocol import AS_PUBLISHED, FAIR, LOGISTIC, by_split
from p2pcredit.studies._study import Tables
from p2pcredit.studies._verdicts import Claim, Standing, judge
from p2pcredit.validation import Comparison, compare_splits

BASELINE = "no score"
CONSTANT = "constant returns"
VARIABLE = "variable returns"
UNBINNED = "unscreened"
RATIO = "amount / income"
PAPERS_MEASURES = ["precision", "sensitivity", "specificity", "f1", "g_mean"]

_CLAIM = "Efficiency improves logistic regression"
_ARMS: dict[str, tuple[str, Standing]] = {
    CONSTANT: (_CLAIM, "primary"),
    VARIABLE: (_CLAIM, "primary"),
    UNBINNED: ("Efficiency helps as a plain number, without bins", "not the paper's"),
    RATIO: ("Amount over income helps in its place", "not the paper's"),
}


def judge_claims(scores: pd.DataFrame, folds: int) -> Tables:
    """Return the ``verdicts``, each arm's ``gains`` in AUC, and those in the paper's ``measures``.

    A measure is left out if some fold lacks it, as precision does when no loan is refused.
    """
    gains = {arm: _gain(scores, arm, "auc", folds) for arm in _ARMS}
    claims = [
        Claim(
            claim=claim,
            specification={UNBINNED: CONSTANT, RATIO: "no frontier"}.get(arm, arm),
            standing=standing,
            published="Better on five measures" if standing == "primary" else "Not asked",
            as_published=_as_published(scores, arm),
            fair=gains[arm],
            splits=len(by_split(scores, FAIR)),
            pooled=_gain(scores, arm, "pooled_auc", folds).difference,
        )
        for arm, (claim, standing) in _ARMS.items()
    ]
    measures = [
        {"arm": arm, "measure": measure, **asdict(_gain(scores, arm, measure, folds))}
        for arm in (CONSTANT, VARIABLE)
        for measure in PAPERS_MEASURES
        if by_split(scores, FAIR, measure)[[BASELINE, arm]].notna().all(axis=None)
    ]
    return {
        "gains": pd.DataFrame({"arm": arm, **asdict(gain)} for arm, gain in gains.items()),
        "measures": pd.DataFrame(measures),
        "verdicts": judge(claims, fork="returns to scale"),
    }


def _gain(scores: pd.DataFrame, arm: str, measure: str, folds: int) -> Comparison:
    results = by_split(scores, FAIR, measure)
    return compare_splits(
        results[arm, LOGISTIC], results[BASELINE, LOGISTIC], test_fraction=1 / folds
    )


def _as_published(scores: pd.DataFrame, arm: str) -> str:
    once = scores[scores["protocol"] == AS_PUBLISHED].set_index("arm")[PAPERS_MEASURES]
    better = (once.loc[arm] > once.loc[BASELINE]).sum()
    f = once["f1"]
    return f"Better on {better} of the five; F {f[arm]:.3f} against {f[BASELINE]:.3f}"
