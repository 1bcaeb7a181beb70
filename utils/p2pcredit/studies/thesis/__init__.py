"""Five feature-selection settings by four classifiers.

J. Hautakangas (2020), *Supervised feature selection methods for default prediction in P2P
lending*, master's thesis, LUT University.

As published, accuracy makes every choice and one held-out set gives the result. The fair protocol
repeats the whole procedure with each fold held out, under two specifications: the paper's, in
which accuracy chooses, and ours, in which AUC does. A method may keep any number of features.
"""

from dataclasses import replace

from p2pcredit.studies._study import Study, Trial
from p2pcredit.studies.thesis._experiment import run
from p2pcredit.studies.thesis._one_split import METHODS
from p2pcredit.studies.thesis._settings import Settings, subset_sizes

_RECORDED = Settings(repeats=2, size_step=4, search_trees=8, tuning_trees=25, trees=200)
_TINY = Settings(
    sample=1500, folds=2, inner_folds=2, max_features=2, search_trees=2, tuning_trees=3, trees=5
)
STUDY = Study(
    run=run,
    recordings={
        "bondora-prepared": replace(_RECORDED, checked_splits=1),
        "lendingclub-2007-2011": _RECORDED,
    },
    trial=Trial("lendingclub-matured", _TINY),
)

__all__ = ["METHODS", "STUDY", "Settings", "run", "subset_sizes"]
