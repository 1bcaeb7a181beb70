"""Base models fitted to the same rows, behind one fitted preprocessor."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, clone
from sklearn.utils import _safe_indexing


@dataclass(frozen=True)
class Bases:
    """Fitted two-class models, and the preprocessor whose output they were fitted to."""

    preprocessor: BaseEstimator | None
    models: dict[str, BaseEstimator]

    def predict(self, X: ArrayLike) -> np.ndarray:
        """Give the positive class's probability, in one column for each model."""
        features = X if self.preprocessor is None else self.preprocessor.transform(X)
        features = _without_arrow(features)
        columns = [model.predict_proba(features)[:, 1] for model in self.models.values()]
        return np.column_stack(columns).astype(float)

    def importance_shares(self, input_names: np.ndarray | None) -> pd.DataFrame:
        """Tabulate each model's feature importances, scaled to sum to 1."""
        shares = {}
        for name, model in self.models.items():
            if not hasattr(model, "feature_importances_"):
                raise ValueError(f"The base model {name!r} has no feature_importances_.")
            importance = np.asarray(model.feature_importances_, dtype=float)
            shares[name] = importance / (importance.sum() or 1)  # a model may never have split
        if self.preprocessor is None:
            return pd.DataFrame(shares, index=input_names)
        return pd.DataFrame(shares, index=self.preprocessor.get_feature_names_out())


def fit_bases(
    estimators: list[tuple[str, BaseEstimator]],
    preprocessor: BaseEstimator | None,
    X: ArrayLike,
    y: np.ndarray,
) -> Bases:
    """Fit a copy of the preprocessor, then a copy of each estimator to its output."""
    if preprocessor is not None:
        preprocessor = clone(preprocessor)
        X = preprocessor.fit_transform(X, y)
    X = _without_arrow(X)
    return Bases(preprocessor, {name: clone(model).fit(X, y) for name, model in estimators})


def fit_fold(
    estimators: list[tuple[str, BaseEstimator]],
    preprocessor: BaseEstimator | None,
    X: ArrayLike,
    y: np.ndarray,
    train: np.ndarray,
    held_out: np.ndarray,
    *,
    keep: bool,
) -> tuple[Bases | None, np.ndarray]:
    """Predict the held-out rows from the rest. Forests are large, so return them only if asked."""
    bases = fit_bases(estimators, preprocessor, _safe_indexing(X, train), y[train])
    return bases if keep else None, bases.predict(_safe_indexing(X, held_out))


def _without_arrow(X: ArrayLike) -> ArrayLike:
    """Turn a frame's Arrow numbers into NumPy's floats, since LightGBM refuses them."""
    if not isinstance(X, pd.DataFrame):
        return X
    arrow = [name for name, kind in X.dtypes.items() if isinstance(kind, pd.ArrowDtype)]
    return X.astype({name: float for name in arrow if X[name].dtype.kind in "biuf"})
