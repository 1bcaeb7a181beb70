"""How each of the four classifiers is given its features, ranks them, and is tuned."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import CategoricalNB

from p2pcredit.studies._protocol import LOGISTIC, Split
from p2pcredit.studies.thesis._columns import binned, for_trees, scaled
from p2pcredit.studies.thesis._models import Logistic, Model, NaiveBayes, Trees
from p2pcredit.studies.thesis._settings import Settings


class Effort(NamedTuple):
    """The least loans in a leaf (0 without leaves), the trees, and the inner folds (None: all)."""

    leaf: int = 0
    trees: int = 1
    folds: int | None = None


_ONE_FIT = Effort()


@dataclass(frozen=True)
class Classifier:
    """One classifier's part in the experiment.

    The forward search uses the ``estimator``'s fast path if there is one, and otherwise refits with
    the effort of ``ordering``. ``tuning`` chooses the subset size, and is where the search for a
    leaf size starts. The final model has ``trees`` trees.
    """

    model: Callable[[pd.DataFrame, np.ndarray, Split], Model]
    prepare: Callable[[pd.DataFrame, np.ndarray], pd.DataFrame]
    importance: Literal["coefficient", "impurity", "permutation"]
    estimator: BaseEstimator | None = None
    ordering: Effort = _ONE_FIT
    tuning: Effort = _ONE_FIT
    trees: int = 1


def classifiers(settings: Settings, n_loans: int) -> dict[str, Classifier]:
    """Describe the four classifiers for a training set of this size."""
    # A tree starts with about 1% of the loans in a leaf, and a forest with a quarter of that.
    leaf = 2 ** max(round(np.log2(n_loans / 100)), 4)
    trees, logistic = (
        partial(Trees, seed=settings.seed),
        LogisticRegression(solver="newton-cholesky"),
    )
    return {
        "naive Bayes": Classifier(NaiveBayes, binned, "permutation", CategoricalNB()),
        LOGISTIC: Classifier(Logistic, scaled, "coefficient", logistic),
        "tree": Classifier(
            trees, for_trees, "impurity", ordering=Effort(leaf), tuning=Effort(leaf)
        ),
        "forest": Classifier(
            trees,
            for_trees,
            "permutation",
            ordering=Effort(leaf // 2, settings.search_trees, settings.search_folds),
            tuning=Effort(leaf // 4, settings.tuning_trees),
            trees=settings.trees,
        ),
    }
