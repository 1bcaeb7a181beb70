"""The thesis's claims, each with the comparison that tests it."""

from dataclasses import asdict, dataclass
from itertools import product
from typing import Any

import pandas as pd

from p2pcredit.studies._protocol import AS_PUBLISHED, FAIR, by_split
from p2pcredit.studies._study import Tables
from p2pcredit.studies._verdicts import Claim, judge
from p2pcredit.studies.thesis._one_split import CHOSEN_BY, METHODS
from p2pcredit.validation import Comparison, compare_splits

FORK = "the score that chooses"
_SELECTORS = METHODS[1:]
_RIVALS = [method for method in _SELECTORS if method != "forward"]
_NAMES = {
    "chi-square": "Chi-square",
    "forward": "Forward selection",
    "ranking": "Model ranking",
    "tree": "the tree",
    "forest": "the forest",
}


@dataclass(frozen=True)
class _Evidence:
    """The results as published, by (arm, model), and one specification's on the fair splits."""

    once: pd.DataFrame
    scores: pd.DataFrame
    specification: str
    folds: int

    def table(self, metric: str = "auc") -> pd.DataFrame:
        own = self.scores[self.scores["specification"] == self.specification]
        return by_split(own, FAIR, metric)

    def gains(self, method: str, model: str, metric: str = "auc") -> pd.Series:
        table = self.table(metric)
        return table[method, model] - table["none", model]

    def test(self, gains: pd.Series) -> Comparison:
        return compare_splits(gains, 0 * gains, test_fraction=1 / self.folds)

    def claim(self, gains: pd.Series, **words: Any) -> Claim:
        fair = self.test(gains)
        return Claim(specification=self.specification, fair=fair, splits=len(gains), **words)


def judge_claims(scores: pd.DataFrame, folds: int) -> Tables:
    """Return the ``verdicts`` on AUC, those on ``parsimony``, and every ``before_after`` test."""
    once = scores[scores["protocol"] == AS_PUBLISHED].set_index(["arm", "model"])
    both = [_Evidence(once, scores, specification, folds) for specification in CHOSEN_BY]
    models = once.index.unique("model")
    claims = [
        *(
            _no_harm(each, method, model)
            for model, method, each in product(models, _SELECTORS, both)
        ),
        *(_improves(each, model) for model, each in product(models, both)),
        *map(_beats_the_rest, both),
        *map(_best_of_all, both),
    ]
    changes = [
        _before_after(each, method, model)
        for each, model, method in product(both, models, _SELECTORS)
    ]
    return {
        "verdicts": judge(claims, fork=FORK),
        "parsimony": judge([_keeps_fewest(each) for each in both], fork=FORK),
        "before_after": pd.DataFrame(changes),
    }


def _points(change: float) -> str:
    return f"accuracy {100 * change:+.2f} points"


def _against_all_features(evidence: _Evidence, method: str, model: str, **words: Any) -> Claim:
    accuracy, p = evidence.once["accuracy"], evidence.once["mcnemar_p"][method, model]
    change = accuracy[method, model] - accuracy["none", model]
    return evidence.claim(
        evidence.gains(method, model),
        pooled=evidence.gains(method, model, "pooled_auc").mean(),
        as_published=f"{_points(change)}, p {'< 0.001' if p < 0.001 else f'= {p:.3f}'}",
        **words,
    )


def _no_harm(evidence: _Evidence, method: str, model: str) -> Claim:
    claim = f"{_NAMES.get(method, method)} does no harm to {_NAMES.get(model, model)}"
    return _against_all_features(
        evidence, method, model, claim=claim, published="at least competitive", kind="no worse"
    )


def _improves(evidence: _Evidence, model: str) -> Claim:
    claim = f"Forward selection improves {_NAMES.get(model, model)}"
    return _against_all_features(
        evidence, "forward", model, claim=claim, published="significant for almost all classifiers"
    )


def _lead_of_forward(table: pd.DataFrame) -> pd.Series:
    return table["forward"].mean(axis=1) - table[_RIVALS].mean(axis=1)


def _beats_the_rest(evidence: _Evidence) -> Claim:
    accuracy = evidence.once["accuracy"]
    return evidence.claim(
        _lead_of_forward(evidence.table()),
        pooled=_lead_of_forward(evidence.table("pooled_auc")).mean(),
        claim="Forward selection beats the other three methods",
        standing="exploration",
        published="the best method overall",
        as_published=_points(accuracy["forward"].mean() - accuracy[_RIVALS].mean()),
    )


def _best_of_all(evidence: _Evidence) -> Claim:
    """Each split's rival is the best on the other splits, so that its own luck cannot pick it."""
    champion, aucs = ("forward", "forest"), evidence.table()
    others = aucs.loc[:, [pair != champion for pair in aucs]]
    rivals = {split: others.drop(index=split).mean().idxmax() for split in aucs.index}

    def lead(table: pd.DataFrame) -> pd.Series:
        return table[champion] - [table.loc[split, rival] for split, rival in rivals.items()]

    place = int(evidence.once["accuracy"].rank(ascending=False, method="min")[champion])
    return evidence.claim(
        lead(aucs),
        pooled=lead(evidence.table("pooled_auc")).mean(),
        claim="Forward selection with the forest is best of all",
        standing="exploration",
        published="first of 20",
        as_published=f"place {place} of {len(evidence.once)} by accuracy",
    )


def _keeps_fewest(evidence: _Evidence) -> Claim:
    kept = evidence.once["features"]
    return evidence.claim(
        -_lead_of_forward(evidence.table("features")),
        claim="Forward selection keeps fewer features than the other three methods",
        standing="exploration",
        published="keeps the fewest",
        as_published=f"{kept['forward'].mean():.1f} against {kept[_RIVALS].mean():.1f}",
        metric="features saved",
    )


def _before_after(evidence: _Evidence, method: str, model: str) -> dict[str, Any]:
    accuracy = evidence.test(evidence.gains(method, model, "accuracy"))
    return {
        "specification": evidence.specification,
        "model": model,
        "arm": method,
        "features": evidence.table("features")[method, model].mean(),
        **asdict(evidence.test(evidence.gains(method, model))),
        "accuracy": accuracy.difference,
        "accuracy_low": accuracy.low,
        "accuracy_high": accuracy.high,
    }
