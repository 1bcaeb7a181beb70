"""One search for every model: two settings each, moved a step at a time while the AUC rises."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sklearn.base import BaseEstimator, clone
from sklearn.tree import DecisionTreeClassifier

from p2pcredit.studies._binned import BINNED, BinnedLogistic
from p2pcredit.studies.ensembles._models import base_models


class Ladder(NamedTuple):
    """The values that a setting may take, in order, and the one that the search starts from."""

    values: tuple[float, ...]
    start: float


_FOREST = {
    "min_samples_leaf": Ladder((1, 2, 5, 12, 30, 75, 200, 500, 1250, 3000), 30),
    "max_features": Ladder((0.01, 0.1, 0.2, 0.4, 0.7, 1.0), 0.2),  # from one feature to all
}
_DEPTH = Ladder((1, 2, 3, 4, 6, 8, 11, 15, 20), 3)
_RATES = (0.003, 0.006, 0.012, 0.025, 0.05, 0.1, 0.2, 0.4, 0.8, 1.6, 3.2)
_RATE = Ladder(_RATES, 0.1)
LADDERS = {
    "random forest": _FOREST,
    "extra trees": _FOREST,
    "AdaBoost": {"estimator__max_depth": _DEPTH, "learning_rate": Ladder(_RATES, 0.2)},
    "gradient boosting": {"max_depth": _DEPTH, "learning_rate": _RATE},
    "XGBoost": {"max_depth": _DEPTH, "learning_rate": _RATE},
    "LightGBM": {
        "num_leaves": Ladder((2, 4, 8, 16, 32, 64, 128, 256, 512), 8),
        "learning_rate": _RATE,
    },
    BINNED: {
        "bins": Ladder((1, 2, 5, 10, 20, 40, 80, 160, 320, 640, 1280), 20),
        "C": Ladder((0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 100), 0.03),
    },
}


def models_to_tune(trees: int, *, seed: int) -> dict[str, BaseEstimator]:
    """Make the six base models and their rival, ready for the settings in ``LADDERS``."""
    models = dict(base_models(trees, seed=seed))
    models["AdaBoost"].set_params(estimator=DecisionTreeClassifier(max_features="sqrt"))
    models["LightGBM"].set_params(max_depth=-1)
    return {**models, BINNED: BinnedLogistic()}


def for_search(name: str, model: BaseEstimator) -> BaseEstimator:
    """Halve a forest while its settings are chosen. Unlike a booster's, they suit any size."""
    if LADDERS[name] is not _FOREST:
        return model
    return clone(model).set_params(n_estimators=max(model.n_estimators // 2, 1))


def climb(ladders: dict[str, Ladder], auc_of: Callable[..., float]) -> dict[str, Any]:
    """Take each setting in turn, and step up its ladder, or else down, while the AUC rises.

    Examples
    --------
    >>> climb({"depth": Ladder((1, 2, 4, 8, 16), 2)}, lambda depth: -abs(depth - 7))
    {'depth': 8}
    """
    chosen = {name: ladder.start for name, ladder in ladders.items()}
    best = auc_of(**chosen)
    for name, (values, start) in ladders.items():
        place = values.index(start)
        for steps in (values[place + 1 :], values[:place][::-1]):
            for value in steps:
                auc = auc_of(**{**chosen, name: value})
                if auc <= best:
                    break
                best, chosen[name] = auc, value
            if chosen[name] != start:
                break
    return chosen
