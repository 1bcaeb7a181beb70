"""The three arms for credit cards, which have monthly statements in place of instalments."""

import pandas as pd

from p2pcredit.datasets import Loans
from p2pcredit.errors import DataError

_STATEMENT = ("status", "bill", "paid")


def has_statements(loans: Loans) -> bool:
    """Tell whether there is a history of card statements, as in ``taiwan-cards``."""
    return loans.history is not None and set(_STATEMENT) <= set(loans.history)


def up_to_date(cards: Loans) -> pd.Series:
    """Mark the holders who are not late on their last statement, when the review is held."""
    status, _, _ = _statements(cards)
    return status.iloc[:, -1] <= 0


def card_arms(cards: Loans) -> dict[str, pd.DataFrame]:
    """Give the arms of :func:`feature_arms` for card holders, as known on their last statement.

    ``"payments"`` adds the total paid to the application, and ``"monitoring"`` adds five features.
    Their names and formulas are ours.

    ========================  ===========================================================
    ``months_since_payment``  since anything was paid; all the months if nothing was
    ``months_late``           months in which the account was behind
    ``share_repaid``          payments / the bills of the months before them
    ``utilisation``           the last bill / the credit limit
    ``utilisation_change``    how far that has risen since the first bill
    ========================  ===========================================================

    Examples
    --------
    >>> from p2pcredit.datasets import load_loans
    >>> {arm: X.shape[1] for arm, X in card_arms(load_loans("taiwan-cards")).items()}
    {'application': 3, 'payments': 4, 'monitoring': 9}
    """
    status, bill, paid = _statements(cards)
    first, last = paid.columns[[0, -1]]
    limit = cards.frame["credit_limit"]
    billed = bill.drop(columns=last).clip(lower=0).sum(axis="columns")  # below 0 is a credit
    payments = cards.X.assign(total_paid=paid.sum(axis="columns"))
    monitoring = payments.assign(
        months_since_payment=last - ((paid > 0) * paid.columns).max(axis="columns"),
        months_late=(status > 0).sum(axis="columns"),
        share_repaid=paid.drop(columns=first).sum(axis="columns") / billed.where(billed > 0),
        utilisation=bill[last] / limit,
        utilisation_change=(bill[last] - bill[first]) / limit,
    )
    return {"application": cards.X, "payments": payments, "monitoring": monitoring}


def _statements(cards: Loans) -> list[pd.DataFrame]:
    """Lay out the status, bills and payments with a row for a holder and a column for a month."""
    if cards.history is None or not has_statements(cards):
        raise DataError(f"{cards.name} has no monthly card statements.")
    wide = cards.history.pivot(index="loan_id", columns="month", values=list(_STATEMENT))
    wide = wide.loc[cards.frame["loan_id"]].set_axis(cards.frame.index)
    return [wide[column] for column in _STATEMENT]
