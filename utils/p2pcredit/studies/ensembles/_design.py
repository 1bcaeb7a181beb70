"""Which arms are fitted on which splits, under which specification."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from p2pcredit import metrics
from p2pcredit.datasets import Loans
from p2pcredit.studies._protocol import (
    AS_PUBLISHED,
    FAIR,
    Split,
    borrowers,
    class_sizes,
    copy_groups,
    draw_loans,
    fold_splits,
    holdout_split,
    outcome_names,
    quarters,
)
from p2pcredit.studies.ensembles._cards import card_arms, has_statements, up_to_date
from p2pcredit.studies.ensembles._fitting import Job
from p2pcredit.studies.ensembles._monitoring import as_of, feature_arms, has_instalments
from p2pcredit.studies.ensembles._settings import Settings
from p2pcredit.validation import OutOfTimeSplit

OUT_OF_TIME, EARLY_WARNING = "out of time", "early warning"
PAPERS, TUNED = SPECIFICATIONS = ("untuned", "tuned")
TEST_FRACTION = 0.2
ARTICLES_FOLDS = 5
HINDSIGHT_SPLITS = 3  # the effect is so large that a few show it


class Key(NamedTuple):
    """A job's place in the tables."""

    protocol: str
    split: int
    arm: str
    specification: str


def plan(loans: Loans, settings: Settings) -> dict[Key, Job]:
    """List the jobs. Cards serve only the claim about early warning, which is their fair test."""
    if has_statements(loans):
        review = draw_loans(loans.subset(up_to_date(loans)))
        warning = _early_warning(review, card_arms(review), FAIR, settings)
        return _as_published(loans, card_arms(loans), settings) | warning

    arms = feature_arms(loans)
    jobs = _as_published(loans, arms, settings) | _fair(loans, arms, settings)
    if has_instalments(loans):
        review = draw_loans(as_of(loans, settings.month, horizon=settings.horizon))
        jobs |= _early_warning(review, feature_arms(review), EARLY_WARNING, settings)
    return jobs


def _job(loans: Loans, X: pd.DataFrame, split: Split, settings: Settings, tuned: bool) -> Job:
    return Job(
        X=X,
        y=loans.y.to_numpy(),
        borrowers=borrowers(loans),
        quarters=quarters(loans),
        split=split,
        tuned=tuned,
        stacking=False,
        prepare_all=False,
        inner_folds=settings.inner_folds,
        trees=settings.trees,
        seed=settings.seed,
    )


def _as_published(
    loans: Loans, arms: dict[str, pd.DataFrame], settings: Settings
) -> dict[Key, Job]:
    """One random split. The article ranks its ensembles in the fullest arm, so that is stacked."""
    fullest = list(arms.values())[-1]
    split = holdout_split(_identity(loans, fullest), loans.y, TEST_FRACTION, seed=settings.seed)
    return {
        Key(AS_PUBLISHED, 0, arm, PAPERS): _job(loans, X, split, settings, False)._replace(
            borrowers=copy_groups(_identity(loans, fullest)),
            quarters=np.zeros(len(X), dtype=int),
            stacking=X is fullest,
            prepare_all=True,
            inner_folds=ARTICLES_FOLDS,
        )
        for arm, X in arms.items()
    }


def _identity(loans: Loans, fullest: pd.DataFrame) -> pd.DataFrame:
    """Give the columns that tell one row from another. Many card holders share an application."""
    return fullest if has_statements(loans) else loans.X


def _fair(loans: Loans, arms: dict[str, pd.DataFrame], settings: Settings) -> dict[Key, Job]:
    """Give the application every split. Costly exploration has only the first few."""
    folds = _folds(borrowers(loans), loans, settings)
    jobs = {}
    for protocol, splits in {OUT_OF_TIME: by_time(loans), FAIR: folds}.items():
        for number, split in enumerate(splits):
            for name in SPECIFICATIONS:
                job = _job(loans, loans.X, split, settings, name == TUNED)
                stacking = (protocol, name) == (FAIR, PAPERS) and number < settings.folds
                jobs[Key(protocol, number, "application", name)] = job._replace(stacking=stacking)
    for arm, X in list(arms.items())[1:]:
        for number, split in enumerate(folds[:HINDSIGHT_SPLITS]):
            jobs[Key(FAIR, number, arm, PAPERS)] = _job(loans, X, split, settings, False)
    return jobs


def _early_warning(
    review: Loans, arms: dict[str, pd.DataFrame], protocol: str, settings: Settings
) -> dict[Key, Job]:
    groups = copy_groups(_identity(review, arms["monitoring"]))
    return {
        Key(protocol, number, arm, name): _job(review, X, split, settings, name == TUNED)._replace(
            borrowers=groups
        )
        for number, split in enumerate(_folds(groups, review, settings))
        for arm, X in arms.items()
        for name in SPECIFICATIONS
    }


def _folds(groups: np.ndarray, loans: Loans, settings: Settings) -> list[Split]:
    repeats, seed = settings.repeats, settings.seed
    return fold_splits(groups, loans.y, settings.folds, repeats=repeats, seed=seed)


def by_time(loans: Loans) -> list[Split]:
    """Test on the latest loans' new borrowers; or not at all, if too few have either outcome."""
    if "issue_date" not in loans.common_names:
        return []
    issued = loans.common("issue_date")["issue_date"]
    dated = np.flatnonzero(issued.notna())
    splitter = OutOfTimeSplit(1, test_fraction=TEST_FRACTION)
    try:
        train, test = (
            dated[rows] for rows in next(splitter.split(dated, groups=issued.iloc[dated]))
        )
    except ValueError:  # too few distinct dates
        return []
    groups = borrowers(loans)
    split = Split(train, test[~np.isin(groups[test], groups[train])])
    sizes = [class_sizes(groups[rows], outcome_names(loans.y.iloc[rows])) for rows in split]
    return [split] if np.min(sizes) >= metrics.MIN_PER_CLASS else []
