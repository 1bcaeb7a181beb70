"""Splitting loans by time, and deciding whether one model is really better than another."""

from p2pcredit.validation._comparison import (
    BARS,
    NEGLIGIBLE,
    Comparison,
    Hypothesis,
    Verdict,
    verdict,
)
from p2pcredit.validation._holm import holm
from p2pcredit.validation._out_of_time import OutOfTimeSplit
from p2pcredit.validation._splits import compare_splits

__all__ = [
    "BARS",
    "NEGLIGIBLE",
    "Comparison",
    "Hypothesis",
    "OutOfTimeSplit",
    "Verdict",
    "compare_splits",
    "holm",
    "verdict",
]
