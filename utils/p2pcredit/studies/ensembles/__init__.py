"""Ensembles and credit-monitoring features (chapter 6).

Replicates *Credit Risk Modeling Using Machine Learning Ensemble Approach: Evidence from
Peer-to-Peer Lending*, an article on wisdomml.in.
"""

from p2pcredit.studies._study import Study, Trial
from p2pcredit.studies.ensembles._cards import card_arms, has_statements, up_to_date
from p2pcredit.studies.ensembles._experiment import run
from p2pcredit.studies.ensembles._models import base_models, default_models, preparation
from p2pcredit.studies.ensembles._monitoring import (
    MONITORING_NEEDS,
    as_of,
    feature_arms,
    monitoring_features,
)
from p2pcredit.studies.ensembles._settings import Settings

_RECORDED = Settings(sample=None, trees=100, repeats=2)
_TINY = Settings(sample=1000, trees=3, inner_folds=2, folds=2)
STUDY = Study(
    run=run,
    recordings={
        "bondora-prepared": _RECORDED,
        "lendingclub-2007-2011": _RECORDED,
        "taiwan-cards": _RECORDED,
    },
    trial=Trial("lendingclub-matured", _TINY),
    own_trials={"taiwan-cards": Trial("taiwan-cards", _TINY)},
)

__all__ = [
    "MONITORING_NEEDS",
    "STUDY",
    "Settings",
    "as_of",
    "base_models",
    "card_arms",
    "default_models",
    "feature_arms",
    "has_statements",
    "monitoring_features",
    "preparation",
    "run",
    "up_to_date",
]
