"""Sequential forward selection."""

from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.utils import check_consistent_length, column_or_1d

from p2pcredit.inputs import MIN_LOANS
from p2pcredit.selection._base import OrderedSelector, Path, list_folds
from p2pcredit.selection._design import Design
from p2pcredit.selection._fast.folds import FastFolds, fast_path
from p2pcredit.selection._raw import RawColumns, prepares_itself
from p2pcredit.selection._refitting import search_by_refitting


def choose_greedily(model: FastFolds, constant: np.ndarray, k: int) -> Path:
    """Try every feature that is left, keep the best, and repeat until there are ``k``."""
    remaining = np.ones(len(constant), dtype=bool)
    order, history = [], []
    for _ in range(k):
        varying = remaining & ~constant
        candidates = np.flatnonzero(varying) if varying.any() else np.flatnonzero(remaining)[:1]
        scores = model.scores(candidates)
        best = scores.mean(axis=1).argmax()
        order.append(int(candidates[best]))
        history.append(scores[best])
        remaining[order[-1]] = False
        model.add(order[-1])
    return order, history


class ForwardSelector(MetaEstimatorMixin, OrderedSelector):
    r"""Add, one at a time, the feature that most improves a classifier's cross-validated score.

    With :math:`S` the features chosen so far, the next is

    .. math:: \arg\max_{f \notin S} \frac{1}{K} \sum_{\text{folds}} \text{score}(S \cup \{f\}).

    A categorical column is one feature: its dummies enter together. Gaps in numbers take the
    median. Nothing is scaled unless ``estimator`` is a pipeline that does so. A pipeline that
    starts with anything but a scaler is given the raw columns, and prepares them itself;
    its ``ColumnTransformer`` may name them, and passes over those not yet chosen.

    Parameters
    ----------
    estimator : classifier
        The model to be served. It is cloned, never fitted itself.
    k : int, optional
        How many features to keep. By default all are kept, and only ordered.
    scoring : str or callable, default="roc_auc"
        As in scikit-learn. Accuracy is a poor guide when defaults are rare.
    cv : int, splitter or iterable of (train, test), default=5
        As in scikit-learn; a number means stratified folds without shuffling. A generator is used
        up by one fit, and cannot be cloned: make it a list.
    min_loans : int, default=50
        Categories with fewer loans than this, and under 1% of them all, are pooled as in
        :func:`~p2pcredit.preprocessing.make_preprocessor`. 1 leaves each category to itself.
    n_jobs : int, optional
        Processes for mlxtend.

    Attributes
    ----------
    order_ : ndarray of shape (k,)
        The columns' positions, as chosen. Constant columns come last; a duplicate is chosen only
        if adding it scores best.
    path_ : DataFrame
        The chosen features in order, with the mean ``score`` once each was added and its
        standard deviation over the folds, ``std``. These scores won a contest, so they flatter:
        measure the chosen model on other loans.
    cv_scores_ : ndarray of shape (k, n_folds)
        Each step's score on each fold.
    fast_ : bool
        Whether a fast path did the search.

    Notes
    -----
    The search is mlxtend's, except for two classes, a score among ``"roc_auc"``, ``"accuracy"``,
    ``"balanced_accuracy"``, ``"neg_log_loss"`` and ``"neg_brier_score"``, and one of these models:

    - ``GaussianNB`` or ``CategoricalNB``. Log-likelihoods add up, so nothing is refitted.
    - ``LogisticRegression`` with an intercept and a squared penalty or none. Every candidate
      takes a few Newton steps from the model so far.

    ``GaussianNB`` and ``LogisticRegression`` may follow a ``StandardScaler`` in a pipeline. The
    fast paths score every candidate on every loan, and find the path that mlxtend finds. They
    solve logistic regression to about six decimals of the log-odds, whatever its ``tol`` and
    ``max_iter``, so where scikit-learn's solver stops short the two can settle a near tie
    differently.

    Where the dummies would pass 40 million cells, naive Bayes keeps its fast path. Any other model
    gets a sparse matrix or, if it cannot take one, a fixed random sample of as many loans as fit.

    References
    ----------
    A. W. Whitney (1971), A direct method of nonparametric measurement selection, *IEEE
    Transactions on Computers* C-20, 1100-1103.

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(1000, 6))
    >>> y = 2 * X[:, 4] - X[:, 1] + rng.normal(size=1000) > 0
    >>> ForwardSelector(GaussianNB(), k=2).fit(X, y).order_.tolist()
    [4, 1]
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        k: int | None = None,
        *,
        scoring: Any = "roc_auc",
        cv: Any = 5,
        min_loans: int = MIN_LOANS,
        n_jobs: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.k = k
        self.scoring = scoring
        self.cv = cv
        self.min_loans = min_loans
        self.n_jobs = n_jobs

    def fit(
        self,
        X: ArrayLike,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        *,
        periods: ArrayLike | None = None,
    ) -> Self:
        """Search the columns of ``X``. ``groups`` is passed to the splitter.

        Given each loan's period, ``"roc_auc"`` compares only loans of the same period, so that no
        feature gains by telling a loan's date. This needs one of the fast paths.
        """
        frame, target, k = self._read(X, y)
        folds = list_folds(self.cv, frame, target, groups, self.scoring)
        model, make_fold = clone(self.estimator), None
        table: Design | RawColumns
        if prepares_itself(model):
            table = RawColumns.from_frame(frame, model)
        else:
            table = Design.from_frame(frame, model, self.min_loans)
            make_fold = fast_path(model, table, target, self.classes_, self.scoring, k)
        codes = None
        if periods is not None:
            if not make_fold or self.scoring != "roc_auc":
                raise ValueError("periods needs scoring='roc_auc' and a model with a fast path.")
            check_consistent_length(target, periods)
            codes = pd.factorize(column_or_1d(periods), use_na_sentinel=False)[0]
        if make_fold:
            fast = FastFolds(make_fold, target, folds, self.scoring, codes)
            order, scores = choose_greedily(fast, table.constant, k)
        else:
            order, scores = search_by_refitting(
                model, table, self.classes_[target], folds, self.scoring, k, self.n_jobs
            )
        if np.isnan(scores).any():
            raise ValueError(
                f"The estimator could not be scored by {self.scoring!r} on every fold."
            )
        self.fast_, self.cv_scores_ = make_fold is not None, np.array(scores)
        self._keep(frame, order, score=np.mean(scores, axis=1), std=np.std(scores, axis=1))
        return self
