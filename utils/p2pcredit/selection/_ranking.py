"""Rank features by how much one fitted model relies on them."""

from typing import Any, Literal, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, MetaEstimatorMixin, clone
from sklearn.metrics import check_scoring
from sklearn.pipeline import Pipeline
from sklearn.utils import check_random_state, get_tags

from p2pcredit.inputs import MIN_LOANS, check_choice, check_whole
from p2pcredit.selection._base import Folds, OrderedSelector, best_first, list_folds
from p2pcredit.selection._design import Design, at_most, told_the_categories
from p2pcredit.selection._raw import RawColumns, prepares_itself

Importance = Literal["auto", "coefficient", "impurity", "permutation"]
_ATTRIBUTES = {"coefficient": "coef_", "impurity": "feature_importances_"}


class RankingSelector(MetaEstimatorMixin, OrderedSelector):
    r"""Fit a classifier on all the features, and keep those that it finds most important.

    A categorical column is one feature, however many dummies it has, and gaps in numbers take the
    median. A pipeline that starts with anything but a scaler is given the raw columns instead, and
    can be ranked by permutation only. There are three measures:

    ``"coefficient"``
        The standard deviation of the feature's share of the linear score, from a fit on
        standardised columns. For a number that is :math:`|\beta_j|\,\sigma_j`, the size of the
        standardised coefficient. A category with many levels scores higher by chance.
    ``"impurity"``
        The model's ``feature_importances_``, summed over the feature's dummies. In scikit-learn's
        trees that is the mean decrease in impurity, which favours features with many values.
    ``"permutation"``
        The fall in the validation folds' score when the feature is shuffled (Breiman 2001).

    Duplicates share their importance, so both can rank lower than either would alone.

    Where the dummies would pass 40 million cells, the model is given them as a sparse matrix. One
    that cannot take that is given a fixed random sample of as many loans as fit.

    Parameters
    ----------
    estimator : classifier
        It is cloned, never fitted itself.
    k : int, optional
        How many features to keep. By default all are kept, and only ranked.
    importance : {"auto", "coefficient", "impurity", "permutation"}, default="auto"
        ``"auto"`` avoids both biases. It takes coefficients if the model has them and no category
        has more than two levels, and otherwise permutation.
    scoring, cv, n_repeats, random_state
        For permutation: the score, the folds, the shuffles of each feature in each fold, and
        their seed.
    min_loans : int, default=50
        Categories with fewer loans than this, and under 1% of them all, are pooled as in
        :func:`~p2pcredit.preprocessing.make_preprocessor`. 1 leaves each category to itself.

    Attributes
    ----------
    order_ : ndarray of shape (k,)
        The chosen columns' positions, best first. Constant columns come last.
    scores_ : ndarray of shape (n_features_in,)
        Every column's importance.
    importance_ : str
        The measure that was used.
    path_ : DataFrame
        The chosen features in order, with their ``score``.

    References
    ----------
    Breiman, L. (2001), Random forests, *Machine Learning* 45, 5-32.

    Examples
    --------
    Column 2 matters most, although its units make its raw coefficient the smallest.

    >>> from sklearn.linear_model import LogisticRegression
    >>> rng = np.random.default_rng(0)
    >>> X = rng.normal(size=(1000, 3)) * [1, 1, 10_000]
    >>> y = X[:, 0] + X[:, 2] / 5_000 + rng.normal(size=1000) > 0
    >>> RankingSelector(LogisticRegression(), k=2).fit(X, y).order_.tolist()
    [2, 0]
    """

    def __init__(
        self,
        estimator: BaseEstimator,
        k: int | None = None,
        *,
        importance: Importance = "auto",
        scoring: Any = "roc_auc",
        cv: Any = 5,
        n_repeats: int = 1,
        min_loans: int = MIN_LOANS,
        random_state: Any = 0,
    ) -> None:
        self.estimator = estimator
        self.k = k
        self.importance = importance
        self.scoring = scoring
        self.cv = cv
        self.n_repeats = n_repeats
        self.min_loans = min_loans
        self.random_state = random_state

    def fit(self, X: ArrayLike, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Rank the columns of ``X``. ``groups`` is passed to the splitter."""
        check_choice("importance", self.importance, ["auto", *_ATTRIBUTES, "permutation"])
        check_whole("n_repeats", self.n_repeats, at_least=1)
        frame, target, k = self._read(X, y)
        labels = self.classes_[target]
        table: Design | RawColumns
        offered = {}
        if prepares_itself(self.estimator):
            model, limit = self.estimator, len(frame)
            table = RawColumns.from_frame(frame, model)
        else:
            table = Design.from_frame(frame, self.estimator, self.min_loans)
            model = told_the_categories(self.estimator, table)
            if _needs_scaling(model):
                table = table.standardised()
            table, limit = table.within_memory(model, frame.shape[1])
            few_dummies = table.widths.max() <= 2
            if self.importance in _ATTRIBUTES or (self.importance == "auto" and few_dummies):
                rows = at_most(limit, np.arange(len(frame)))
                offered = _built_in_importances(model, table, labels, rows)
        self.importance_: str = self.importance
        if self.importance == "auto":
            self.importance_ = "coefficient" if "coefficient" in offered else "permutation"
        if self.importance_ == "permutation":
            folds = list_folds(self.cv, frame, target, groups, self.scoring)
            folds = [(at_most(limit, train), at_most(limit, test)) for train, test in folds]
            self.scores_ = self._permute(model, table, labels, folds)
        elif self.importance_ in offered:
            self.scores_ = offered[self.importance_]
        else:
            raise ValueError(
                f"{type(self.estimator).__name__} offers no {_ATTRIBUTES[self.importance_]} for "
                "the table's own columns. Use importance='permutation'."
            )
        order = best_first(self.scores_, table.constant)[:k]
        self._keep(frame, order, score=self.scores_[order])
        return self

    def _permute(
        self, model: BaseEstimator, table: Design | RawColumns, labels: np.ndarray, folds: Folds
    ) -> np.ndarray:
        # scikit-learn's permutation_importance would shuffle a category's dummies apart.
        scorer, rng = check_scoring(model, self.scoring), check_random_state(self.random_state)
        features = list(range(self.n_features_in_))
        falls = np.zeros(len(features))
        for train, test in folds:
            fitted = clone(model).fit(table.read(features, [train] * len(features)), labels[train])
            intact = scorer(fitted, table.read(features, [test] * len(features)), labels[test])
            for feature in np.repeat(features, self.n_repeats):
                rows = [rng.permutation(test) if j == feature else test for j in features]
                falls[feature] += intact - scorer(fitted, table.read(features, rows), labels[test])
        return falls / (len(folds) * self.n_repeats)


def _needs_scaling(model: BaseEstimator) -> bool:
    """Trees ignore units, and models of counts or codes must not be given negative numbers."""
    has_trees = hasattr(type(model), "feature_importances_")
    return not (has_trees or get_tags(model).input_tags.positive_only)


def _built_in_importances(
    model: BaseEstimator, design: Design, labels: np.ndarray, rows: np.ndarray
) -> dict[str, np.ndarray]:
    features = list(range(len(design.widths)))
    matrix = design.read(features, [rows] * len(features))
    fitted = clone(model).fit(matrix, labels[rows])
    if isinstance(fitted, Pipeline):
        if len(fitted) > 2:  # a step after the scaler may have mixed the columns
            return {}
        matrix, fitted = fitted[0].set_output(transform="default").transform(matrix), fitted[-1]
    offered = {}
    if hasattr(fitted, "coef_"):
        coefficients = np.atleast_2d(
            fitted.coef_.toarray() if issparse(fitted.coef_) else fitted.coef_
        )
        blocks = map(slice, design.starts, design.starts + design.widths)
        shares = (matrix[:, block] @ coefficients[:, block].T for block in blocks)
        offered["coefficient"] = np.sqrt([share.var(axis=0).sum() for share in shares])
    if hasattr(fitted, "feature_importances_"):
        by_column = np.asarray(fitted.feature_importances_, dtype=float)
        offered["impurity"] = np.add.reduceat(by_column, design.starts)
    return offered
