"""What every experiment does alike: draw the loans, split them, and measure a model.

Each study returns a ``scores`` table with one row for each value of these columns:

============  ===================================================================================
``protocol``  ``"as published"``, ``"fair"``, or one of the study's own
``split``     the number of the division into training and test rows, from 0
``arm``       which features the model was given
``model``     its name
============  ===================================================================================
"""

from dataclasses import asdict, dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.metrics import roc_curve
from sklearn.model_selection import (
    BaseCrossValidator,
    RepeatedStratifiedKFold,
    StratifiedShuffleSplit,
)

from p2pcredit import metrics
from p2pcredit.datasets import Loans
from p2pcredit.errors import DataError
from p2pcredit.inputs import check_whole
from p2pcredit.preprocessing import WoEEncoder
from p2pcredit.studies._borrowers import BORROWER, link_borrowers

AS_PUBLISHED = "as published"
FAIR = "fair"
KEYS = ["protocol", "split", "arm", "model"]
LOGISTIC = "logistic regression"

CUT_OFF = 0.5
"""A loan is called a default when its PD is above this, as by a classifier's ``predict``."""

MIN_PER_CLASS = 25
"""With fewer, a fold within a fold could be left without a default."""

_FALSE_POSITIVE_RATES = np.linspace(0, 1, 51)
_LEAST = {"folds": 2, "inner_folds": 2, "splits": 2, "repeats": 1, "trees": 1}


@dataclass(frozen=True, kw_only=True)
class StudySettings:
    """The base of each study's ``Settings``, in which a name always means the same.

    ===============  ==============================================================
    ``sample``       the most loans to use; all of them if None
    ``folds``        the fair protocol's test folds
    ``repeats``      how many times those folds are drawn
    ``splits``       random hold-out splits, where a paper uses those and not folds
    ``inner_folds``  folds within the training rows
    ``trees``        trees in a forest or a booster
    ``seed``         for the sample, the splits and the models
    ===============  ==============================================================
    """

    seed: int = 0

    def __post_init__(self) -> None:
        for name, value in asdict(self).items():
            if name in _LEAST:
                check_whole(name, value, at_least=_LEAST[name])


class Split(NamedTuple):
    """The positions of the training rows and of the test rows."""

    train: np.ndarray
    test: np.ndarray


def draw_loans(loans: Loans, sample: int | None = None, *, seed: int = 0) -> Loans:
    """Give the loans on which a replication runs: at most ``sample``, numbered from 0.

    The papers' models read borrowers' personal details, so ``X`` gains the protected columns for
    sex and marital status. Any other protected column stays out. Bondora's loans also gain the
    identifier that :func:`borrowers` reads.

    Raises
    ------
    DataError
        If there is no feature, or under 25 distinct loans of either outcome.

    Examples
    --------
    >>> from p2pcredit.datasets import load_loans
    >>> list(draw_loans(load_loans("taiwan-cards"), 1000).X)
    ['credit_limit', 'sex', 'education', 'marriage', 'age']
    """
    check_whole("sample", sample, at_least=1, also=[None])
    loans = link_borrowers(loans.including(personal_columns(loans)))
    if sample is not None and sample < len(loans):
        loans = loans.sample(sample, seed=seed)
    if loans.X.columns.empty:
        raise DataError(f"{loans.name} has no feature for a model. {' '.join(loans.notes)}")
    check_classes(loans.name, loans.X, outcome_names(loans.y), MIN_PER_CLASS)
    return replace(
        loans, frame=loans.frame.reset_index(drop=True), y=loans.y.reset_index(drop=True)
    )


def borrowers(loans: Loans) -> np.ndarray:
    """Number the borrowers of drawn loans. Pass these to :func:`fold_splits` in place of ``X``.

    Bondora's are inferred from personal details and earlier loans. In any other table, only rows
    with identical features are taken for one borrower.
    """
    linked = BORROWER in loans.frame
    return copy_groups(loans.frame[[BORROWER]] if linked else loans.X)


def quarters(loans: Loans) -> np.ndarray:
    """Number the periods within which the fair protocol compares drawn loans.

    On Bondora these are the quarters of issue. Its recent loans have had less time to default, and
    its questions changed over the years, so a model can gain AUC merely by telling a loan's date.
    Loans without a date form a period of their own. Any other table is one period.
    """
    if BORROWER not in loans.frame:
        return np.zeros(len(loans), dtype=int)
    issued = loans.common("issue_date")["issue_date"].dt.to_period("Q")
    return pd.factorize(issued, sort=True, use_na_sentinel=False)[0]


def auc_within(y: ArrayLike, score: ArrayLike, periods: ArrayLike) -> float:
    """Give the AUC over the pairs of a default and a repaid loan that are from the same period.

    Examples
    --------
    Across all pairs the score has an AUC of 0.67, but within a period it ranks the wrong way.

    >>> auc_within([0, 0, 1, 0, 1, 1], [2, 3, 1, 6, 4, 5], [0, 0, 0, 1, 1, 1])
    0.0
    """
    defaulted, periods = np.asarray(y) == 1, np.asarray(periods)
    risk = np.asarray(score, dtype=float)
    won = pairs = 0.0
    for period in np.unique(periods):
        inside = periods == period
        defaults, repaid = np.sort(risk[inside & defaulted]), np.sort(risk[inside & ~defaulted])
        won += sum(repaid.searchsorted(defaults, side).sum() for side in ("left", "right")) / 2
        pairs += len(defaults) * len(repaid)
    if not pairs:
        raise DataError("No quarter has both a default and a repaid loan to compare.")
    return float(won / pairs)


def personal_columns(loans: Loans) -> list[str]:
    """List the protected columns that a replication asks for."""
    named = [loans.common_names.get(name) for name in ("sex", "marital_status")]
    return [column for column in loans.columns("protected") if column in named]


def outcome_names(y: ArrayLike) -> pd.Categorical:
    """Name the two outcomes, for :func:`check_classes`."""
    return pd.Categorical.from_codes(np.asarray(y, dtype=int), ["repaid loans", "defaults"])


def class_sizes(X: ArrayLike, classes: ArrayLike) -> pd.Series:
    """Count the rows of each class, taking identical rows as one."""
    return pd.Series(classes).iloc[_originals(copy_groups(X))].value_counts(sort=False)


def check_classes(name: str, X: ArrayLike, classes: ArrayLike, least: int) -> None:
    """Refuse a table that has under ``least`` distinct rows of one of the named ``classes``."""
    sizes = class_sizes(X, classes)
    if sizes.min() < least:
        copies = ", counting identical rows once" if sizes.sum() < np.shape(X)[0] else ""
        raise DataError(
            f"This study needs at least {least} {sizes.idxmin()}, but {name} gives {sizes.min()} "
            f"among {sizes.sum():,} rows{copies}."
        )


def copy_groups(X: ArrayLike) -> np.ndarray:
    """Number the rows from 0, in order, giving rows with identical features the same number."""
    return pd.factorize(pd.util.hash_pandas_object(pd.DataFrame(X), index=False))[0]


def fold_splits(
    X: ArrayLike, y: ArrayLike, folds: int, *, repeats: int = 1, seed: int = 0
) -> list[Split]:
    """Draw shuffled, stratified folds, keeping rows with identical features in one fold.

    Without such rows, these are the folds of scikit-learn's ``RepeatedStratifiedKFold``.

    Examples
    --------
    >>> [test.tolist() for _, test in fold_splits([[1], [2], [3], [4], [1]], [1, 1, 0, 0, 1], 2)]
    [[1, 2], [0, 4, 3]]
    """
    splitter = RepeatedStratifiedKFold(n_splits=folds, n_repeats=repeats, random_state=seed)
    return _keeping_copies_together(splitter, X, y)


def holdout_split(X: ArrayLike, y: ArrayLike, test_fraction: float, *, seed: int = 0) -> Split:
    """Hold out a stratified share of the rows, keeping rows with identical features on one side.

    Without such rows, this is the split of scikit-learn's ``train_test_split``.
    """
    splitter = StratifiedShuffleSplit(1, test_size=test_fraction, random_state=seed)
    return _keeping_copies_together(splitter, X, y)[0]


def _keeping_copies_together(
    splitter: BaseCrossValidator, X: ArrayLike, y: ArrayLike
) -> list[Split]:
    """Split the first row of each group, and let the others follow it."""
    groups = copy_groups(X)
    originals = _originals(groups)

    def rows_of(chosen: np.ndarray) -> np.ndarray:
        place = pd.Index(chosen).get_indexer(groups)
        rows = np.flatnonzero(place >= 0)
        return rows[np.argsort(place[rows], kind="stable")]

    splits = splitter.split(originals, np.asarray(y)[originals])
    return [Split(rows_of(train), rows_of(test)) for train, test in splits]


def _originals(groups: np.ndarray) -> np.ndarray:
    return np.unique(groups, return_index=True)[1]


def plain_woe() -> WoEEncoder:
    """Make an encoder with the papers' own formula, which takes a thin bin at face value."""
    return WoEEncoder(min_count=0)


def measure(
    y: ArrayLike, score: ArrayLike, *, cut_off: float = CUT_OFF, periods: ArrayLike | None = None
) -> dict[str, float]:
    """Measure a score's decisions at the cut-off, and its ranking, under ``metrics``' names.

    Given ``periods``, ``auc`` is :func:`auc_within`. ``pooled_auc`` is always over all pairs.
    """
    pooled = metrics.auc(y, score)
    refused = np.asarray(score) > cut_off
    return {
        **metrics.confusion_counts(y, refused)._asdict(),
        **metrics.threshold_metrics(y, refused),
        "auc": pooled if periods is None else auc_within(y, score, periods),
        "pooled_auc": pooled,
        "gini": metrics.gini(y, score),
        "ks": metrics.ks_statistic(y, score),
    }


def roc_on_grid(y: ArrayLike, score: ArrayLike) -> pd.DataFrame:
    """Read a ROC curve at 51 false positive rates, so that it can be averaged and shows no row."""
    reached = np.interp(_FALSE_POSITIVE_RATES, *roc_curve(y, score)[:2])
    return pd.DataFrame(
        {"false_positive_rate": _FALSE_POSITIVE_RATES, "true_positive_rate": reached}
    )


def mean_curves(rows: pd.DataFrame) -> pd.DataFrame:
    """Average, for each ``model``, the curves that ``rows`` holds in its column ``roc``."""
    models = rows.groupby("model", sort=False)["roc"]
    return stack({model: sum(curves) / len(curves) for model, curves in models}, "model")


def by_split(scores: pd.DataFrame, protocol: str, metric: str = "auc") -> pd.DataFrame:
    """Lay out one protocol's results with a row for each split and a column for (arm, model)."""
    rows = scores[scores["protocol"] == protocol]
    return rows.pivot(index="split", columns=["arm", "model"], values=metric)


def stack(parts: dict, *keys: str) -> pd.DataFrame:
    """Join tables, with each one's key in the leading columns."""
    return pd.concat(parts, names=[*keys, None]).reset_index(list(keys)).reset_index(drop=True)
