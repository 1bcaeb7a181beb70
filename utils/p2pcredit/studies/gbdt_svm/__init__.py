"""An SVM on the leaves of gradient-boosted trees, and audit information (chapter 8).

Replicates Z. Li (2018), GBDT-SVM credit risk assessment model and empirical analysis of
peer-to-peer borrowers under consideration of audit information, *Open Journal of Business and
Management* 6, 362-372.
"""

from p2pcredit.studies._study import Study, Trial
from p2pcredit.studies.gbdt_svm._experiment import run
from p2pcredit.studies.gbdt_svm._indicators import audit_table, indicator_groups
from p2pcredit.studies.gbdt_svm._models import (
    make_models,
    preparation,
    risk_scores,
)
from p2pcredit.studies.gbdt_svm._rivals import ClusterRateClassifier
from p2pcredit.studies.gbdt_svm._settings import Settings
from p2pcredit.studies.gbdt_svm._stability import stability_power

_RECORDED = Settings(sample=None, splits=20, fair_splits=8, side_splits=1, budget=20)

STUDY = Study(
    run=run,
    recordings={"bondora-prepared": _RECORDED, "lendingclub-2007-2011": _RECORDED},
    trial=Trial(
        "lendingclub-matured",
        Settings(sample=1000, splits=3, fair_splits=2, trees=10, epochs=5, budget=1),
    ),
)

__all__ = [
    "STUDY",
    "ClusterRateClassifier",
    "Settings",
    "audit_table",
    "indicator_groups",
    "make_models",
    "preparation",
    "risk_scores",
    "run",
    "stability_power",
]
