"""The article's preparation of the data, and its six base models."""

from typing import Any

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.base import BaseEstimator
from sklearn.compose import ColumnTransformer
from sklearn.ensemble import (
    AdaBoostClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import StandardScaler
from xgboost import XGBClassifier

from p2pcredit.errors import DataError
from p2pcredit.preprocessing import make_preprocessor
from p2pcredit.studies._protocol import plain_woe

MAX_MISSING = 0.4


def preparation() -> Pipeline:
    """Drop columns over 40% missing, fill gaps, code categories by WOE and take z-scores.

    Examples
    --------
    >>> X = pd.DataFrame({"income": [1, None, 5], "rare": [1, None, None], "home": list("aab")})
    >>> preparation().fit(X, [0, 1, 1]).get_feature_names_out().tolist()
    ['income', 'home']
    """
    drop_sparse = ColumnTransformer(
        [("keep", "passthrough", _mostly_present)], verbose_feature_names_out=False
    )
    by_woe = make_pipeline(plain_woe(), StandardScaler())
    return make_pipeline(
        drop_sparse.set_output(transform="pandas"),
        make_preprocessor().set_params(categories=by_woe),
    )


def default_models(trees: int = 100, *, seed: int = 0) -> list[tuple[str, BaseEstimator]]:
    """Make the article's six base models with their libraries' defaults: it states no settings.

    By default each has 100 trees, and AdaBoost half as many. Fewer ``trees`` make a quick run.

    Examples
    --------
    >>> dict(default_models())["gradient boosting"]
    GradientBoostingClassifier(random_state=0)
    """
    size: dict[str, Any] = {"n_estimators": trees, "random_state": seed}
    return [
        ("random forest", RandomForestClassifier(**size)),
        ("extra trees", ExtraTreesClassifier(**size)),
        ("AdaBoost", AdaBoostClassifier(n_estimators=max(trees // 2, 1), random_state=seed)),
        ("gradient boosting", GradientBoostingClassifier(**size)),
        ("XGBoost", XGBClassifier(**size, n_jobs=1, importance_type="total_gain")),
        ("LightGBM", LGBMClassifier(**size, n_jobs=1, importance_type="gain", verbose=-1)),
    ]


def base_models(trees: int = 100, *, seed: int = 0) -> list[tuple[str, BaseEstimator]]:
    """Make the six base models, unfitted, each with ``trees`` trees and one thread.

    These settings are ours: modest ones for noisy outcomes, where the study's tuning starts.
    The three gradient boosters take longer steps when they have fewer trees, so that a quick run
    does not leave them half trained.

    Examples
    --------
    >>> [name for name, _ in base_models()]
    ['random forest', 'extra trees', 'AdaBoost', 'gradient boosting', 'XGBoost', 'LightGBM']
    """
    size = {"n_estimators": trees, "random_state": seed}
    forest = {**size, "min_samples_leaf": 20}
    booster: dict[str, Any] = {**size, "learning_rate": min(5 / trees, 0.3), "max_depth": 3}
    return [
        ("random forest", RandomForestClassifier(**forest, max_samples=0.5)),
        ("extra trees", ExtraTreesClassifier(**forest)),
        ("AdaBoost", AdaBoostClassifier(**size)),
        ("gradient boosting", GradientBoostingClassifier(**booster, max_features="sqrt")),
        ("XGBoost", XGBClassifier(**booster, n_jobs=1, importance_type="total_gain")),
        ("LightGBM", LGBMClassifier(**booster, n_jobs=1, importance_type="gain", verbose=-1)),
    ]


def _mostly_present(X: pd.DataFrame) -> list[str]:
    present = X.columns[X.isna().mean() <= MAX_MISSING].tolist()
    if not present:
        raise DataError(f"Every feature is over {MAX_MISSING:.0%} missing, so none would be kept.")
    return present
