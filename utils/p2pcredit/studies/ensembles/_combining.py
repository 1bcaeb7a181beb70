"""Join the base models' PDs into the article's ensembles. No tree is fitted again."""

import numpy as np
import pandas as pd
from scipy.optimize import minimize
from sklearn.linear_model import LogisticRegression

from p2pcredit.studies._binned import BINNED
from p2pcredit.studies._protocol import CUT_OFF, LOGISTIC, auc_within
from p2pcredit.studies.ensembles._fitting import Fit, Job

VOTING, EQUAL, OPTIMISED = "voting", "voting, equal weights", "voting, optimised weights"


def combine(job: Job, fit: Fit) -> pd.DataFrame:
    """Add a column to the test loans' PDs for each ensemble that the job supports.

    ``"stacking"``, ``"blending"`` and ``"voting"`` are those of ``SharedFoldEnsemble``. Only the
    vote is formed from tuned models.
    """
    weights = voting_weights(job, fit)
    bases = weights.index

    def meta_learner(known: pd.DataFrame, new: pd.DataFrame) -> np.ndarray:
        model = LogisticRegression().fit(known[bases], job.y[known.index])
        return model.predict_proba(new[bases])[:, 1]

    pds = fit.test.copy()
    if job.stacking:
        pds["stacking"] = meta_learner(pd.concat(fit.inner), fit.test)
    if not job.tuned:
        pds["blending"] = meta_learner(fit.inner[0], fit.test_without_holdout)
    return pds.join(fit.test[bases] @ weights)


def cv_table(job: Job, fit: Fit) -> pd.DataFrame:
    """Give each model's mean accuracy and AUC over the inner folds, and their spread."""
    by_fold = pd.DataFrame(
        {
            "model": model,
            "accuracy": np.mean((pds > CUT_OFF) == job.y[fold.index]),
            "auc": auc_within(job.y[fold.index], pds, job.quarters[fold.index]),
        }
        for fold in fit.inner
        for model, pds in fold.items()
    ).groupby("model", sort=False)
    return by_fold.mean().join(by_fold.std().add_suffix("_sd")).sort_index(axis="columns")


def voting_weights(job: Job, fit: Fit) -> pd.DataFrame:
    """Weigh the base models in three ways, one to a column, since the article's weights are lost.

    The weights follow the inner folds' AUC above 0.5, or are equal, or give the inner folds' PDs
    the least squared error.
    """
    known = pd.concat(fit.inner).drop(columns=[LOGISTIC, BINNED], errors="ignore")
    skill = (cv_table(job, fit).loc[known.columns, "auc"] - 0.5).clip(lower=0)
    weights = pd.DataFrame({VOTING: skill if skill.any() else skill + 1, EQUAL: 1.0})
    weights[OPTIMISED] = least_squares_weights(known.to_numpy(), job.y[known.index])
    return weights / weights.sum()


def least_squares_weights(pds: np.ndarray, y: np.ndarray) -> np.ndarray:
    """Find the non-negative weights, with a sum of 1, whose vote has the least squared error."""
    errors = pds - y[:, None]
    products = errors.T @ errors / len(y)
    count = len(products)
    best = minimize(
        lambda weights: weights @ products @ weights,
        np.full(count, 1 / count),
        jac=lambda weights: 2 * products @ weights,
        bounds=[(0, 1)] * count,
        constraints={"type": "eq", "fun": lambda weights: weights.sum() - 1},
        method="SLSQP",
        tol=1e-12,
    ).x
    # The solver leaves weights such as 1e-17, which would break ties between loans at random.
    return best.round(9)
