"""The paper's pipeline, and the columns that it takes as inputs and outputs."""

from collections.abc import Mapping, Sequence

from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import FeatureUnion, Pipeline, make_pipeline

from p2pcredit.datasets import Loans
from p2pcredit.dea import SBMEfficiency
from p2pcredit.errors import DataError
from p2pcredit.inputs import holds_numbers
from p2pcredit.preprocessing import ChiMergeBinner
from p2pcredit.studies._protocol import plain_woe
from p2pcredit.studies.logistic_sbm._screens import Screens

# The paper's indicators, each with the common names (or columns) that may stand for it, best first.
INPUTS = {
    "liabilities": ("liabilities", "debt_to_income", "open_acc"),
    "risk score": ("rate",),
    "income": ("income",),
}
OUTPUTS = {"amount": ("amount",), "term": ("term",)}


def indicators(
    loans: Loans, inputs: Sequence[str] = (), outputs: Sequence[str] = ()
) -> tuple[list[str], list[str]]:
    """Name the columns for the paper's inputs and outputs, unless they are given.

    The inputs are liabilities, a risk score (for us, the interest rate) and income; the outputs
    are the amount and the term. Given headings may be in any case, and one needs no list.

    Raises
    ------
    DataError
        If the table lacks one of them, or a given column is not a number in ``X``.

    Examples
    --------
    >>> from p2pcredit.datasets import load_loans
    >>> indicators(load_loans("lendingclub-2016q1"))
    (['total_bal_il', 'int_rate', 'annual_inc'], ['funded_amnt', 'term'])
    """
    return _given(loans, inputs) or _find(loans, INPUTS), _given(loans, outputs) or _find(
        loans, OUTPUTS
    )


def _given(loans: Loans, headings: Sequence[str]) -> list[str]:
    columns = loans.find(headings if isinstance(headings, str) else list(headings))
    for column in columns:
        if column not in loans.X:
            role = loans.roles[column]
            raise DataError(f"{column!r} cannot be an indicator: its role is {role}, outside X.")
        if not holds_numbers(loans.X[column]):
            raise DataError(f"{column!r} cannot be an indicator: it holds labels, not numbers.")
    return columns


def _find(loans: Loans, wanted: Mapping[str, Sequence[str]]) -> list[str]:
    columns = []
    for indicator, names in wanted.items():
        candidates = [loans.common_names.get(name, name) for name in names]
        present = [column for column in candidates if column in loans.X]
        if not present:
            raise DataError(
                f"{loans.name} has no column for the {indicator}. "
                "Name the columns to use as `inputs` and `outputs`."
            )
        columns.append(present[0])
    return columns


def make_model(
    efficiency: SBMEfficiency | None = None, *, trees: int = 100, seed: int = 0
) -> Pipeline:
    """Make the pipeline: efficiency if given, ChiMerge, the screens, WOE, logistic regression."""
    steps = [
        ("bins", ChiMergeBinner()),
        ("screens", Screens(trees=trees, random_state=seed)),
        ("woe", plain_woe()),
        ("logistic", LogisticRegression(max_iter=1000)),
    ]
    if efficiency is not None:
        both = [("original", "passthrough"), ("sbm", efficiency)]
        steps.insert(0, ("efficiency", FeatureUnion(both, verbose_feature_names_out=False)))
    return Pipeline(steps).set_output(transform="pandas")


def bin_and_weigh() -> Pipeline:
    """Make the steps for a feature that is kept without being screened: ChiMerge, then WOE."""
    return make_pipeline(ChiMergeBinner(), plain_woe())
