"""How large a run is."""

from dataclasses import dataclass

from p2pcredit.inputs import check_whole
from p2pcredit.studies._protocol import StudySettings

PAPERS_LOANS = 17_092
TEST_FRACTION = 0.3


@dataclass(frozen=True, kw_only=True)
class Settings(StudySettings):
    """The defaults are small enough to run live.

    Attributes
    ----------
    sample : int or None
        The most loans to use. The run as published takes at most the paper's 17,092 of them.
    splits : int
        Random 70:30 splits as published; the paper has 20. Number j uses ``seed + j`` throughout.
    fair_splits : int
        70:30 splits under the fair protocol. Both specifications run on each.
    side_splits : int
        How many splits also serve the side experiments, on which no verdict rests.
    epochs : int
        The most passes that the default network makes through the loans, as in scikit-learn.
    budget : int
        The most settings that tuning may try for one model on one split. The boosters then
        try four times ``trees``.
    """

    sample: int | None = 2_000
    splits: int = 6
    fair_splits: int = 3
    side_splits: int = 1
    trees: int = 100
    epochs: int = 200
    budget: int = 3

    def __post_init__(self) -> None:
        super().__post_init__()
        check_whole("fair_splits", self.fair_splits, at_least=2)
        check_whole("budget", self.budget, at_least=1)
