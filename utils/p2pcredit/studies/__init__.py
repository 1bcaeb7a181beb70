"""The five papers' experiments, one module each: a data set goes in and tidy tables come out."""

from p2pcredit.studies._protocol import (
    Split,
    StudySettings,
    auc_within,
    borrowers,
    draw_loans,
    fold_splits,
    holdout_split,
    quarters,
)
from p2pcredit.studies._records import Record, load_record, record, recorded_verdicts
from p2pcredit.studies._study import Study, Trial, get_study, study_names
from p2pcredit.studies._summary import describe_loans, listed
from p2pcredit.studies._verdicts import Claim, judge, primary, verdict_summary

__all__ = [
    "Claim",
    "Record",
    "Split",
    "Study",
    "StudySettings",
    "Trial",
    "auc_within",
    "borrowers",
    "describe_loans",
    "draw_loans",
    "fold_splits",
    "get_study",
    "holdout_split",
    "judge",
    "listed",
    "load_record",
    "primary",
    "quarters",
    "record",
    "recorded_verdicts",
    "study_names",
    "verdict_summary",
]
