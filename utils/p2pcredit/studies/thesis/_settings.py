"""How large a run is."""

from dataclasses import dataclass, replace
from typing import Self

from p2pcredit.inputs import check_whole
from p2pcredit.studies._protocol import StudySettings


@dataclass(frozen=True, kw_only=True)
class Settings(StudySettings):
    """The defaults are small enough to run live on about 12,000 loans.

    Attributes
    ----------
    inner_folds : int
        They make every choice under the fair protocol. As published there are five.
    size_step : int
        The subset sizes tried are those up to this, its multiples, and all the features.
    max_features : int, optional
        A cap on the subset size, for a table too wide to search to the end. By default none.
    search_folds, search_trees : int
        The forest's forward search orders the features on this many of the inner folds, with this
        many trees. The other classifiers search on all the inner folds.
    tuning_trees, trees : int
        The size of the forest that chooses the subset size and the leaf size, and of the final one.
    checked_splits : int
        On how many of the fair splits the forest is run again, as :meth:`thorough` says.
    """

    sample: int | None = None
    folds: int = 5
    repeats: int = 1
    inner_folds: int = 3
    size_step: int = 3
    max_features: int | None = None
    search_folds: int = 1
    search_trees: int = 5
    tuning_trees: int = 10
    trees: int = 40
    checked_splits: int = 0

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("size_step", "search_folds", "search_trees", "tuning_trees"):
            check_whole(name, getattr(self, name), at_least=1)
        check_whole("max_features", self.max_features, at_least=1, also=[None])
        splits = self.folds * self.repeats
        check_whole("checked_splits", self.checked_splits, at_least=0, at_most=splits)

    def thorough(self) -> Self:
        """Triple the effort with which the forest orders features and chooses its sizes."""
        return replace(self, search_folds=3 * self.search_folds, tuning_trees=3 * self.tuning_trees)


def subset_sizes(n_features: int, settings: Settings) -> list[int]:
    """List the sizes among which every method chooses.

    Examples
    --------
    >>> subset_sizes(11, Settings())
    [1, 2, 3, 6, 9, 11]
    """
    largest, step = min(settings.max_features or n_features, n_features), settings.size_step
    return [size for size in range(1, largest) if size < step or size % step == 0] + [largest]
