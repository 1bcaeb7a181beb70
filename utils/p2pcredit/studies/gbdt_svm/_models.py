"""The models under each specification. The paper gives no settings for any of them."""

from typing import Any

import numpy as np
from lightgbm import LGBMClassifier
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.compose import ColumnTransformer
from sklearn.kernel_approximation import Nystroem
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC

from p2pcredit.ensemble import GBDTSVMClassifier
from p2pcredit.preprocessing import make_preprocessor
from p2pcredit.studies._binned import BINNED, BinnedLogistic
from p2pcredit.studies._protocol import CUT_OFF, LOGISTIC
from p2pcredit.studies.gbdt_svm._rivals import ClusterRateClassifier, KernelSVM

PAPERS_MODEL = "GBDT-SVM"
HELD_OUT = "GBDT-SVM, held out"
RIVALS = (LOGISTIC, "neural network", "SVM", "clustering")
OUR_RIVALS = ("linear SVM", BINNED)
BEST_RIVAL = "best rival"

DEFAULTS = "the paper's"
TUNED = "all tuned"


def preparation() -> ColumnTransformer:
    """Fill gaps, scale numbers to 0 to 1, and give every category a dummy, however rare."""
    return make_preprocessor(scale="min-max", min_loans=1)


def make_models(trees: int = 100, *, seed: int = 0) -> dict[str, Any]:
    """Make quick versions of the models, for features scaled to 0 to 1 and balanced classes.

    The plain SVM has an RBF kernel, approximated from 300 of the training loans (Nystroem's
    method) so that it can learn from all of them in seconds. The replication changes these
    settings: to the libraries' defaults in one specification, and by tuning in the other.
    """
    booster = LGBMClassifier(
        n_estimators=trees, max_depth=3, num_leaves=8, random_state=seed, verbose=-1
    )
    return {
        LOGISTIC: LogisticRegression(max_iter=1000),
        "neural network": MLPClassifier([16], max_iter=20, random_state=seed),
        "SVM": make_pipeline(
            Nystroem(gamma=0.05, n_components=300, random_state=seed),
            LinearSVC(loss="hinge", tol=0.1, max_iter=100_000, random_state=seed),
        ),
        "clustering": ClusterRateClassifier(min_loans=1, random_state=seed),
        "GBDT": booster,
        PAPERS_MODEL: GBDTSVMClassifier(booster, holdout=0, random_state=seed),
        HELD_OUT: GBDTSVMClassifier(booster, holdout=0.5, random_state=seed),
    }


def default_models(trees: int, epochs: int, seed: int) -> dict[str, Any]:
    """Make the models with scikit-learn's defaults, which for boosting are trees of depth 3."""
    models = make_models(trees, seed=seed)
    for name in (PAPERS_MODEL, HELD_OUT):
        models[name].set_params(C=1.0)
    return models | {
        "neural network": MLPClassifier(max_iter=epochs, random_state=seed),
        "SVM": KernelSVM(random_state=seed),
        "clustering": ClusterRateClassifier(8, min_loans=1, random_state=seed),
    }


def tunable_models(trees: int, seed: int) -> dict[str, Any]:
    """Make the models with the settings from which tuning starts."""
    quick = make_models(trees, seed=seed)
    booster = quick["GBDT"].set_params(max_depth=-1)
    return {
        LOGISTIC: quick[LOGISTIC],
        "neural network": MLPClassifier(alpha=0.01, max_iter=20, random_state=seed),
        "SVM": KernelSVM(gamma=0.02, landmarks=500, random_state=seed),
        "clustering": quick["clustering"].set_params(n_clusters=100),
        "linear SVM": LinearSVC(C=0.1, dual=False),
        BINNED: BinnedLogistic(C=0.03),
        "GBDT": booster,
        PAPERS_MODEL: quick[PAPERS_MODEL].set_params(estimator=clone(booster), C=0.1),
    }


def risk_scores(model: Any, X: ArrayLike) -> np.ndarray:
    """Score loans with a fitted model, so that it predicts a default where the score is above 0."""
    if hasattr(model, "predict_proba"):
        return model.predict_proba(X)[:, 1] - CUT_OFF
    return model.decision_function(X)
