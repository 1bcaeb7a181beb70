"""One search for every model's settings."""

from collections.abc import Callable
from typing import Any, NamedTuple

from sklearn.base import clone

from p2pcredit.studies._binned import BINNED
from p2pcredit.studies._protocol import LOGISTIC
from p2pcredit.studies.gbdt_svm._models import PAPERS_MODEL

# The settings that are tuned, and the factor by which one step changes each.
STEPS: dict[str, dict[str, int]] = {
    LOGISTIC: {"C": 4},
    "neural network": {"max_iter": 2, "alpha": 4},
    "SVM": {"gamma": 4, "C": 4},
    "clustering": {"n_clusters": 2},
    "linear SVM": {"C": 4},
    BINNED: {"C": 4, "bins": 2},
    "GBDT": {"num_leaves": 2, "learning_rate": 2},
    PAPERS_MODEL: {"estimator__num_leaves": 2, "C": 4, "estimator__learning_rate": 2},
}
# Trees cost the most, so their number is chosen last, in one step.
TREES = {"GBDT": "n_estimators", PAPERS_MODEL: "estimator__n_estimators"}
TREES_STEP = 4
LEAST_GAIN = 0.0005  # a tenth of a material gain in AUC


class Choice(NamedTuple):
    """The best settings found, their score, and how many settings were tried."""

    settings: dict[str, float]
    score: float
    tried: int


def with_choices(models: dict[str, Any], choices: dict[str, Choice]) -> dict[str, Any]:
    """Copy each chosen model, with its chosen settings."""
    return {name: clone(models[name]).set_params(**c.settings) for name, c in choices.items()}


def climb(model: Any, steps: dict[str, int], score: Callable[[Any], float], budget: int) -> Choice:
    """Step one setting at a time, up or down, for as long as a step raises the score.

    There is no grid, and so no edge of one. The search ends when no step gains ``LEAST_GAIN``, or
    when ``budget`` settings have been tried. A count never goes below 2.
    """
    best = {name: model.get_params()[name] for name in steps}
    tried, top = [best], score(clone(model))
    moves = [(name, factor) for name, step in steps.items() for factor in (step, 1 / step)]
    turn = failures = 0
    while failures < len(moves) and len(tried) < budget:
        name, factor = moves[turn % len(moves)]
        value = best[name] * factor
        candidate = best | {name: max(2, round(value)) if isinstance(best[name], int) else value}
        if candidate not in tried:
            tried.append(candidate)
            result = score(clone(model).set_params(**candidate))
            if result >= top + LEAST_GAIN:
                best, top, failures = candidate, result, 0
                continue
        turn, failures = turn + 1, failures + 1
    return Choice(best, top, len(tried))
