"""The paper's claims, and further questions, put to the verdict rule."""

import warnings
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from p2pcredit.metrics import HardLabelsWarning, auc, delong_test
from p2pcredit.studies._protocol import AS_PUBLISHED, FAIR, LOGISTIC, by_split
from p2pcredit.studies._study import Tables
from p2pcredit.studies._verdicts import Claim, Standing, judge
from p2pcredit.studies.platform_rating._classifiers import (
    BEST_SINGLE,
    RANDOM_SEARCH,
    TASKS,
)
from p2pcredit.studies.platform_rating._models import SINGLE_KERNELS, SPECIFICATIONS
from p2pcredit.validation import compare_splits

METRICS = {"binary": ("auc", "AUC"), "ternary": ("balanced_accuracy", "balanced accuracy")}
"""For each task, the column of ``scores`` that decides a verdict, and its name in words."""

_OURS: Standing = "not the paper's"
_NO_OUTCOMES = "Too few outcomes are known"
_NOT_ASKED = "Not asked"


class _Contest(NamedTuple):
    """A model, the rivals that it must beat, and the paper's binary and ternary figures."""

    claim: str
    standing: Standing
    model: str
    rivals: Sequence[str]
    figures: tuple[str, str]
    arm: str = "ratios"


_OVER_SINGLES = ("98.92%, AUC 0.9817", "96.76% against at most 75.59%")
_BY_TUNING = ("98.92% tuned", "96.76% against 76.89%")
_UNTUNED = ("Slightly better", "76.89% against at most 75.59%")
_TUNED, _PLAIN = "tuned hybrid", "untuned hybrid"
_CONTESTS = [
    _Contest(
        "The tuned hybrid beats the best single kernel",
        "primary",
        _TUNED,
        [BEST_SINGLE],
        _OVER_SINGLES,
    ),
    _Contest("Tuning improves the hybrid", "primary", _TUNED, [_PLAIN], _BY_TUNING),
    _Contest(
        "The tuned hybrid beats untuned single kernels",
        "exploration",
        _TUNED,
        SINGLE_KERNELS,
        _OVER_SINGLES,
    ),
    _Contest(
        "The untuned hybrid beats untuned single kernels",
        "exploration",
        _PLAIN,
        SINGLE_KERNELS,
        _UNTUNED,
    ),
    _Contest(
        "After min-max scaling, the untuned hybrid beats untuned single kernels",
        "exploration",
        _PLAIN,
        SINGLE_KERNELS,
        _UNTUNED,
        "min-max",
    ),
    _Contest(
        "After min-max scaling, a short search improves the hybrid",
        "exploration",
        RANDOM_SEARCH,
        [_PLAIN],
        _BY_TUNING,
        "min-max",
    ),
]
_BREEDING = _Contest(
    "Genetic search beats random search", _OURS, _TUNED, [RANDOM_SEARCH], (_NOT_ASKED, _NOT_ASKED)
)


def judge_claims(
    tables: Tables, rated: pd.DataFrame, failed: pd.Series | None, folds: int
) -> Tables:
    """Return the ``verdicts`` on the paper's claims and its flag, and on further ``questions``."""
    known = failed if "failure_scores" in tables else None
    claims = [claim for each in _CONTESTS for claim in _claims(each, tables["scores"], folds)]
    questions = _claims(_BREEDING, tables["scores"], folds)
    if known is not None:
        questions += _score_warns(tables["failure_scores"], rated, known, folds)
    return {
        "verdicts": judge([*claims, _alert_warns(rated, known)], fork="the kernel"),
        "questions": judge(questions),
    }


def _claims(contest: _Contest, scores: pd.DataFrame, folds: int) -> list[Claim]:
    """Test a contest on each task, under each specification in which its models were run."""
    claims = []
    for task, figure in zip(TASKS, contest.figures, strict=True):
        column, metric = METRICS[task]
        for specification in SPECIFICATIONS.values():
            own = scores[(scores["task"] == task) & (scores["specification"] == specification)]
            results = by_split(own, FAIR, column)[contest.arm]
            if not {contest.model, *contest.rivals} <= set(results):
                continue
            # To beat several rivals is to beat the strongest of them.
            rival = results[list(contest.rivals)].mean().idxmax()
            fair = compare_splits(results[contest.model], results[rival], test_fraction=1 / folds)
            claims.append(
                Claim(
                    claim=f"{contest.claim} ({task})",
                    specification=specification,
                    standing=contest.standing,
                    published=figure,
                    as_published=_as_published(contest, own),
                    fair=fair,
                    splits=len(results),
                    metric=metric,
                )
            )
    return claims


def _as_published(contest: _Contest, scores: pd.DataFrame) -> str:
    accuracy = by_split(scores, AS_PUBLISHED, "accuracy")[contest.arm].iloc[0]
    # The paper tunes no single kernel.
    rivals = list(SINGLE_KERNELS if BEST_SINGLE in contest.rivals else contest.rivals)
    if not {contest.model, *rivals} <= set(accuracy.index):
        return ""
    best = accuracy[rivals].idxmax()
    return f"{accuracy[contest.model]:.1%} against {accuracy[best]:.1%} ({best})"


def _alert_warns(rated: pd.DataFrame, failed: pd.Series | None) -> Claim:
    ours, fair = _NO_OUTCOMES, None
    if failed is not None:
        rates = failed.groupby(rated["alert"]).mean()
        ours = f"{rates[True]:.1%} of ALERT failed, {rates[False]:.1%} of the rest"
        with warnings.catch_warnings(action="ignore", category=HardLabelsWarning):
            fair = delong_test(failed, rated["alert"].astype(int), np.zeros(len(failed)))
    return Claim(
        claim="ALERT warns of failure",
        specification="without an SVM",
        standing=_OURS,
        published="Implied, not tested",
        as_published=ours,
        fair=fair,
    )


def _score_warns(
    failure_scores: pd.DataFrame, rated: pd.DataFrame, failed: pd.Series, folds: int
) -> list[Claim]:
    aucs = failure_scores.pivot(index="split", columns="model", values="auc")
    logistic, composite = aucs[LOGISTIC], aucs["composite score"]
    return [
        Claim(
            claim="A low score warns of failure",
            specification="without an SVM",
            standing=_OURS,
            published=_NOT_ASKED,
            as_published=f"AUC {auc(failed, -rated['score']):.3f}",
            fair=delong_test(failed, -rated["score"], np.zeros(len(failed))),
        ),
        Claim(
            claim="Learning from outcomes beats the score",
            specification="without an SVM",
            standing=_OURS,
            published=_NOT_ASKED,
            as_published=f"AUC {logistic.mean():.3f} against {composite.mean():.3f}",
            fair=compare_splits(logistic, composite, test_fraction=1 / folds),
            splits=len(aucs),
        ),
    ]
