"""The form in which each classifier takes the features. Nothing here looks at an outcome."""

import numpy as np
import pandas as pd

from p2pcredit.inputs import as_numbers, factorize, holds_numbers
from p2pcredit.preprocessing import make_preprocessor

RARE = 0.01


def scaled(X: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    """Fill and standardise numbers, and pool rare categories, as the ``train`` rows dictate."""
    columns = {}
    for name, column in X.items():
        columns[name] = as_numbers(column) if holds_numbers(column) else _pooled(column, train)
    frame = pd.DataFrame(columns)
    numbers = frame.select_dtypes("number")
    if numbers.shape[1]:
        frame[numbers.columns] = make_preprocessor().fit(numbers.iloc[train]).transform(numbers)
    return frame


def for_trees(X: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    """Leave numbers as they are, rank ordered categories, and pool the other rare categories."""
    columns = {}
    for name, column in X.items():
        if holds_numbers(column):
            columns[name] = as_numbers(column)
        elif column.dtype == "category" and column.cat.ordered:
            columns[name] = column.cat.codes.where(column.notna()).to_numpy(float)
        else:
            columns[name] = _pooled(column, train)
    return pd.DataFrame(columns)


def binned(X: pd.DataFrame, train: np.ndarray) -> pd.DataFrame:
    """Code numbers by the ``train`` rows' deciles, and categories as in :func:`scaled`."""
    columns = {}
    for name, column in X.items():
        if holds_numbers(column):
            columns[name] = _deciles(as_numbers(column), train)
        else:
            columns[name] = _pooled(column, train).codes
    return pd.DataFrame(columns)


def _deciles(values: np.ndarray, train: np.ndarray) -> np.ndarray:
    """Ten values or fewer get a code each. So do the gaps, and a crowd at the largest value."""
    known = pd.Series(values[train]).dropna().sort_values().to_numpy()
    cuts = np.unique(known)[:-1]
    if len(cuts) >= 10:
        cuts = np.unique(known[np.arange(1, 10) * (len(known) - 1) // 10].clip(max=cuts[-1]))
    return np.searchsorted(cuts, values) + np.isnan(values)


def _pooled(column: pd.Series, train: np.ndarray) -> pd.Categorical:
    """Categories that are rare or absent in training become one."""
    codes, levels = factorize(column)
    codes = np.where(codes < 0, len(levels), codes)  # missing is a category too
    common = np.bincount(codes[train], minlength=codes.max() + 1) >= RARE * len(train)
    return pd.Categorical(np.where(common[codes], codes, -1))
