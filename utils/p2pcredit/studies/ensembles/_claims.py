"""The article's claims, and which scores bear on each."""

from dataclasses import dataclass

import pandas as pd

from p2pcredit.studies._binned import BINNED
from p2pcredit.studies._protocol import AS_PUBLISHED, FAIR, LOGISTIC, by_split
from p2pcredit.studies._verdicts import Claim, Standing, judge
from p2pcredit.studies.ensembles._combining import EQUAL, OPTIMISED, VOTING
from p2pcredit.studies.ensembles._design import EARLY_WARNING, PAPERS, SPECIFICATIONS, TUNED
from p2pcredit.validation import compare_splits

RIVALS = {PAPERS: LOGISTIC, TUNED: BINNED}
_RIVAL = "the specification's rival"
_VOTES = {VOTING: "Soft voting", EQUAL: "An equal vote", OPTIMISED: "An optimised vote"}
_PLAIN = ("application", VOTING)
_NINE_POINTS = "about +9 points of accuracy"

Side = tuple[str, str]
"""An arm and a model."""


@dataclass(frozen=True)
class _Contest:
    """A claim that side ``a`` beats side ``b``."""

    claim: str
    a: Side
    b: Side
    published: str
    standing: Standing = "exploration"
    protocol: str = FAIR


def judge_claims(scores: pd.DataFrame, folds: int, *, cards: bool = False) -> pd.DataFrame:
    """Judge each claim under every specification that has scores for both of its sides."""
    if cards:
        contests = _in_advance(FAIR)
    else:
        contests = [*_at_listing(), *_in_hindsight(), *_in_advance(EARLY_WARNING)]
    contests.sort(key=lambda contest: contest.standing != "primary")
    claims = [
        _claim(contest, name, scores, folds) for contest in contests for name in SPECIFICATIONS
    ]
    return judge([claim for claim in claims if claim], fork="the tuning and the rival")


def _at_listing() -> list[_Contest]:
    def contest(claim: str, a: str, b: str, published: str, standing: Standing) -> _Contest:
        return _Contest(claim, ("application", a), ("application", b), published, standing)

    others = {"stacking": "higher AUC, lower KS", "blending": "higher AUC"}
    return [
        *(
            contest(
                f"{name} beats logistic regression",
                model,
                _RIVAL,
                "AUC 0.911, the highest" if model in _VOTES else "stated",
                "primary" if model == VOTING else "exploration",
            )
            for model, name in (_VOTES | {other: other.capitalize() for other in others}).items()
        ),
        *(
            contest(f"{name} beats {other}", vote, other, published, "exploration")
            for other, published in others.items()
            for vote, name in _VOTES.items()
        ),
        contest("Soft voting beats one LightGBM", VOTING, "LightGBM", "", "not the paper's"),
    ]


def _in_hindsight() -> list[_Contest]:
    claim, added = "Monitoring features help, in hindsight", ("monitoring", VOTING)
    return [
        _Contest(claim, added, ("payments", VOTING), _NINE_POINTS),
        _Contest("With payments, they beat the application, in hindsight", added, _PLAIN, ""),
    ]


def _in_advance(protocol: str) -> list[_Contest]:
    """The baseline is the payments arm: the article's model has payments even without the five."""
    claims = {
        VOTING: "Monitoring features warn in advance",
        EQUAL: "They warn in an equal vote",
        OPTIMISED: "They warn in an optimised vote",
        _RIVAL: "They warn in logistic regression",
    }
    both = "With payments, they beat the application, in advance"
    return [
        *(
            _Contest(
                claim,
                ("monitoring", model),
                ("payments", model),
                f"{_NINE_POINTS}, in hindsight",
                "primary" if model == VOTING else "exploration",
                protocol,
            )
            for model, claim in claims.items()
        ),
        _Contest(both, ("monitoring", VOTING), _PLAIN, "", protocol=protocol),
    ]


def _claim(contest: _Contest, specification: str, scores: pd.DataFrame, folds: int) -> Claim | None:
    rows = scores[scores["specification"] == specification]
    a, b = (
        (arm, RIVALS[specification] if model == _RIVAL else model)
        for arm, model in (contest.a, contest.b)
    )
    auc, pooled = (by_split(rows, contest.protocol, metric) for metric in ("auc", "pooled_auc"))
    if a not in auc or b not in auc:
        return None
    auc = auc[[a, b]].dropna()
    return Claim(
        claim=contest.claim,
        specification=specification,
        standing=contest.standing,
        published=contest.published or "not tested",
        as_published=_as_published(rows, a, b),
        fair=compare_splits(auc[a], auc[b], test_fraction=1 / folds),
        splits=len(auc),
        pooled=(pooled[a] - pooled[b]).mean(),
    )


def _as_published(scores: pd.DataFrame, a: Side, b: Side) -> str:
    """Compare as the article does: arms by accuracy, and models by AUC in the fullest arm."""
    rows = scores[scores["protocol"] == AS_PUBLISHED].set_index(["arm", "model"])
    if rows.empty:
        return "not in the protocol"
    if a[0] != b[0]:
        points = 100 * (rows.at[a, "accuracy"] - rows.at[b, "accuracy"])
        return f"{points:+.1f} points of accuracy"
    auc = rows.loc[rows.index[-1][0], "auc"]
    return f"AUC {auc[a[1]]:.4f} against {auc[b[1]]:.4f}"
