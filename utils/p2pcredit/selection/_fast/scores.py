"""scikit-learn's usual scores, for many candidate models at once.

Each function takes log-odds with one row per candidate and one column per validation loan, and
whether each loan is in the positive class. It may overwrite the log-odds.
"""

from collections.abc import Callable

import numpy as np
from scipy.special import expit

from p2pcredit.metrics import auc

Scorer = Callable[[np.ndarray, np.ndarray], np.ndarray]


def _count(flags: np.ndarray) -> np.ndarray:
    return np.array([np.count_nonzero(row) for row in flags])  # faster than along an axis


def _accuracy(log_odds: np.ndarray, positive: np.ndarray) -> np.ndarray:
    return _count((log_odds > 0) == positive) / len(positive)


def _balanced_accuracy(log_odds: np.ndarray, positive: np.ndarray) -> np.ndarray:
    flagged = log_odds > 0
    specificity = _count(~flagged & ~positive) / np.count_nonzero(~positive)
    return (specificity + _count(flagged & positive) / np.count_nonzero(positive)) / 2


def _neg_log_loss(log_odds: np.ndarray, positive: np.ndarray) -> np.ndarray:
    tiny = np.finfo(float).eps
    likelihood = expit(np.where(positive, log_odds, -log_odds))
    return np.log(likelihood.clip(tiny, 1 - tiny)).mean(axis=1)


def _neg_brier_score(log_odds: np.ndarray, positive: np.ndarray) -> np.ndarray:
    return -((expit(log_odds) - positive) ** 2).mean(axis=1)


def _auc(log_odds: np.ndarray, positive: np.ndarray) -> np.ndarray:
    """The Mann-Whitney rank sum, from one sort of each row.

    Sorting values is several times faster than sorting positions, so each loan's class rides in
    the last bit of its score. The last eight bits are cleared first: they hold only rounding,
    which would otherwise part loans that tie.
    """
    n_positive = np.count_nonzero(positive)
    log_odds += 0.0  # minus zero becomes zero
    bits = log_odds.view(np.int64)
    bits &= ~0xFF
    bits |= positive
    log_odds.sort(axis=1)
    classes = bits & 1
    won = classes @ np.arange(len(positive)) - n_positive * (n_positive - 1) / 2
    aucs = won / (n_positive * (len(positive) - n_positive))
    for row in np.flatnonzero((bits[:, 1:] ^ bits[:, :-1] == 1).any(axis=1)):
        aucs[row] = auc(classes[row], (bits[row] & ~1).view(float))
    return aucs


def auc_by_period(log_odds: np.ndarray, positive: np.ndarray, periods: np.ndarray) -> np.ndarray:
    """The AUC over pairs from the same period: each period's own, weighted by its pairs."""
    won, pairs = np.zeros(len(log_odds)), 0.0
    for period in np.intersect1d(periods[positive], periods[~positive]):
        inside = periods == period
        own = np.count_nonzero(inside & positive) * np.count_nonzero(inside & ~positive)
        won += own * _auc(log_odds.compress(inside, axis=1), positive[inside])
        pairs += own
    if not pairs:
        raise ValueError("In one validation fold, no period holds both classes.")
    return won / pairs


SCORERS: dict[str, Scorer] = {
    "accuracy": _accuracy,
    "balanced_accuracy": _balanced_accuracy,
    "neg_brier_score": _neg_brier_score,
    "neg_log_loss": _neg_log_loss,
    "roc_auc": _auc,
}
