"""Pan, Wei and Pan (2020): rate platforms by principal components, then learn the rating by SVM.

As published, each model's accuracy comes from one five-fold split, and the tuned model's is the
search's own best fitness. The fair protocol nests the search, gives each single kernel the same,
and asks whether the rating foretold failure. Both run with the paper's literal kernel and with our
normalised one. Every table is an aggregate: none has a row for a platform.
"""

from p2pcredit.datasets import load_platforms
from p2pcredit.studies._study import Study, Trial
from p2pcredit.studies.platform_rating._experiment import run
from p2pcredit.studies.platform_rating._models import SPACES, SPECIFICATIONS, untuned_models
from p2pcredit.studies.platform_rating._ratings import paper_rating, rating_table
from p2pcredit.studies.platform_rating._settings import Settings

_RECORDED = Settings(
    population=50,
    generations=100,
    nested_population=50,
    nested_generations=10,
    long_folds=5,
    scaled_candidates=20,
    repeats=2,
)
_TINY = Settings(
    population=3,
    generations=2,
    nested_population=2,
    nested_generations=1,
    long_folds=2,
    scaled_candidates=2,
    folds=2,
    inner_folds=2,
    repeats=1,
)
STUDY = Study(
    run=run,
    load=load_platforms,
    recordings={"wdzj-2017": _RECORDED},
    trial=Trial("simulated", _TINY),
)

__all__ = [
    "SPACES",
    "SPECIFICATIONS",
    "STUDY",
    "Settings",
    "paper_rating",
    "rating_table",
    "run",
    "untuned_models",
]
