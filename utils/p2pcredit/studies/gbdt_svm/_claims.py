"""The paper's claims, and which scores bear on each."""

from typing import NamedTuple

import pandas as pd

from p2pcredit.studies._protocol import AS_PUBLISHED, FAIR, by_split
from p2pcredit.studies._verdicts import Claim, Standing, judge
from p2pcredit.studies.gbdt_svm._models import (
    BEST_RIVAL,
    DEFAULTS,
    OUR_RIVALS,
    PAPERS_MODEL,
    RIVALS,
    TUNED,
)
from p2pcredit.studies.gbdt_svm._settings import TEST_FRACTION
from p2pcredit.validation import compare_splits


class _Contrast(NamedTuple):
    """A claim that GBDT-SVM, with every feature, beats ``model`` with the features of ``arm``."""

    claim: str
    standing: Standing
    model: str
    arm: str = "all"


_OURS = "all", PAPERS_MODEL
_CONTRASTS = [
    _Contrast("GBDT-SVM beats the best of its rivals", "primary", BEST_RIVAL),
    _Contrast("Audit fields help GBDT-SVM", "primary", PAPERS_MODEL, "no audit"),
    *(_Contrast(f"GBDT-SVM beats {name}", "exploration", name) for name in RIVALS),
    *(_Contrast(f"GBDT-SVM beats {name}", "not the paper's", name) for name in OUR_RIVALS),
    _Contrast("GBDT-SVM beats GBDT alone", "not the paper's", "GBDT"),
]


def judge_claims(scores: pd.DataFrame) -> pd.DataFrame:
    """Judge the claims from the ``scores`` table: by accuracy as published, and fairly by AUC."""
    claims = [
        _claim(scores, contrast, specification)
        for contrast in _CONTRASTS
        for specification in ([TUNED] if contrast.model in OUR_RIVALS else [DEFAULTS, TUNED])
    ]
    return judge(claims, fork="the tuning and the rivals")


def _claim(scores: pd.DataFrame, contrast: _Contrast, specification: str) -> Claim:
    own = scores[scores["specification"] == specification]
    auc, pooled = by_split(own, FAIR), by_split(own, FAIR, "pooled_auc")
    other = contrast.arm, contrast.model
    testable = other in auc
    return Claim(
        claim=contrast.claim,
        specification=specification,
        standing=contrast.standing,
        published="not tested" if contrast.standing == "not the paper's" else "higher accuracy",
        as_published=_accuracies(scores, other) if testable else "no audit fields to remove",
        fair=compare_splits(auc[_OURS], auc[other], test_fraction=TEST_FRACTION)
        if testable
        else None,
        splits=len(auc),
        pooled=(pooled[_OURS] - pooled[other]).mean() if testable else float("nan"),
    )


def _accuracies(scores: pd.DataFrame, other: tuple[str, str]) -> str:
    """As in the paper's table, the best rival is the one with the best accuracy on the tests."""
    mean = by_split(scores, AS_PUBLISHED, "accuracy").mean()
    mean["all", BEST_RIVAL] = max(mean["all", rival] for rival in RIVALS)
    return f"accuracy {mean[_OURS]:.1%} against {mean[other]:.1%}" if other in mean else "not run"
