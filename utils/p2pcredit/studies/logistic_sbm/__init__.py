"""Logistic-SBM: does a borrower's DEA efficiency help logistic regression to predict default?

Replicates article 5986295 of Wireless Communications and Mobile Computing (2022).
"""

from p2pcredit.studies._study import Study, Trial
from p2pcredit.studies.logistic_sbm._experiment import run
from p2pcredit.studies.logistic_sbm._models import indicators, make_model
from p2pcredit.studies.logistic_sbm._screens import Screens
from p2pcredit.studies.logistic_sbm._settings import Settings

_RECORDED = Settings(sample=None, repeats=3)
STUDY = Study(
    run=run,
    recordings={"bondora-prepared": _RECORDED, "lendingclub-2007-2011": _RECORDED},
    trial=Trial("lendingclub-matured", Settings(sample=1500, folds=2, repeats=1, trees=5)),
    quick=["bondora-prepared"],  # which also checks the linking of borrowers
)

__all__ = ["STUDY", "Screens", "Settings", "indicators", "make_model", "run"]
