"""How large a run is."""

from dataclasses import dataclass

from p2pcredit.studies._protocol import StudySettings


@dataclass(frozen=True, kw_only=True)
class Settings(StudySettings):
    """The defaults are small enough to run live.

    Attributes
    ----------
    trees : int
        Trees in each base model. The libraries' own default is 100.
    inner_folds : int
        The folds within the fair protocol's training rows. The first is the hold-out for tuning,
        voting weights and blending. The run as published has the article's five.
    month, horizon : int
        For loans with a payment history: the month of the review, and how far ahead it looks.
    """

    sample: int | None = 4_000
    trees: int = 10
    inner_folds: int = 3
    folds: int = 5
    repeats: int = 1
    month: int = 12
    horizon: int = 12
