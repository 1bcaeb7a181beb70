"""How large a run is."""

from dataclasses import dataclass

from p2pcredit.studies._protocol import StudySettings

MIN_PER_CLASS = 10
"""With fewer, some inner or outer fold could be left without a member of the class."""


@dataclass(frozen=True, kw_only=True)
class Settings(StudySettings):
    """The defaults run live; the paper has a population of 50 and 100 generations.

    Attributes
    ----------
    population, generations : int
        The size of each search under the paper's protocol.
    nested_population, nested_generations : int
        The size of the search inside each outer fold, for the hybrid and each single kernel alike.
    long_folds : int
        In this many outer folds the hybrid's search also runs on to ``generations``, which shows
        whether the shorter search held it back.
    scaled_candidates : int
        The size of a random search for the literal hybrid on min-max scaled ratios, where its
        solver is slow. 0 leaves that search out.
    inner_folds : int
        The folds that give a search its fitness and, as published, every model its accuracy.
    """

    population: int = 12
    generations: int = 3
    nested_population: int = 6
    nested_generations: int = 1
    long_folds: int = 0
    scaled_candidates: int = 0
    folds: int = 5
    inner_folds: int = 5
    repeats: int = 1
