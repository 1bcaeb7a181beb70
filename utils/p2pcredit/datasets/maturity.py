"""When loans began and ended, and which of them have had time to reach their term."""

from contextlib import suppress
from dataclasses import replace
from datetime import date

import numpy as np
import pandas as pd

from p2pcredit import risk
from p2pcredit.datasets.reading.values import counted
from p2pcredit.datasets.tables import Loans
from p2pcredit.errors import DataError

_MONTH = pd.Timedelta(days=365.25 / 12)
_PAID_IN_FULL = 0.25  # of the repaid loans due in a month: this many show that the month has come


def loan_timeline(loans: Loans) -> pd.DataFrame:
    """When each loan was issued, and how long it ran.

    Returns
    -------
    DataFrame
        ``issued`` is the date of issue, or the last day of the year if the table has only years.
        ``term`` is in months. ``last_month`` is the loan's age in months when its payments
        stopped, from ``last_payment_date`` or else by :func:`~p2pcredit.risk.derive_endings`.
        What the table cannot tell is missing.

    Examples
    --------
    >>> from p2pcredit.datasets import load_loans
    >>> print(loan_timeline(load_loans("lendingclub-matured"))["issued"].max().date())
    2011-12-31
    """
    facts = loans.common(*loans.common_names)
    issued = pd.Series(pd.NaT, facts.index, "datetime64[s]")
    if "issue_date" in facts:
        issued = facts["issue_date"]
    elif "issue_year" in facts:
        years = pd.to_datetime(facts["issue_year"].astype("Int64").astype("str"), format="%Y")
        issued = years + pd.offsets.YearEnd()
    if "last_payment_date" in facts:
        last_month = ((facts["last_payment_date"] - issued) / _MONTH).round()
    else:
        last_month = _derive_last_month(facts, loans.y)
    term = facts["term"].astype(float) if "term" in facts else np.nan
    return pd.DataFrame({"issued": issued, "term": term, "last_month": last_month})


def _derive_last_month(facts: pd.DataFrame, y: pd.Series) -> pd.Series:
    lent = "funded_amount" if "funded_amount" in facts else "amount"
    money = facts.reindex(columns=[lent, "rate", "term", "total_paid"]).astype(float)
    amount, rate, term, paid = (money[name] for name in money)
    datable = (amount > 0) & (rate > 0) & (term >= 1) & (paid >= amount * (1 - y))
    month = pd.Series(np.nan, facts.index)
    with suppress(ValueError):  # these are not loans with equal monthly instalments
        month[datable] = risk.derive_endings(
            y[datable],
            paid[datable],
            amount=amount[datable],
            rate=rate[datable] / 100,
            term=term[datable],
        )["month"].to_numpy()
    return month


def keep_matured(loans: Loans, as_of: str | date | None = None) -> Loans:
    """Keep the loans whose term was over by the month in which the table was made.

    A younger loan has an outcome only if it defaulted or was repaid early, so such loans give a
    biased default rate and return. If any loan is set aside, the last of the ``notes`` says how
    many. A table that lacks the date of issue or the term is returned whole, with a note.

    Parameters
    ----------
    loans : Loans
    as_of : str or date, optional
        When the table was made, such as ``"2019-06-30"``. By default it is the latest date that
        the table shows: that of an issue, of a payment, or of the end of loans that paid all their
        instalments.

    Raises
    ------
    DataError
        If no loan had reached its term.

    Examples
    --------
    >>> from p2pcredit.datasets import load_loans
    >>> loans = load_loans("lendingclub-matured")
    >>> len(keep_matured(loans)), len(keep_matured(loans, as_of="2014-06-30"))
    (29096, 15000)
    """
    timeline = loan_timeline(loans)
    issued = _month_number(timeline["issued"])
    due = issued + timeline["term"]
    if due.isna().all():
        note = (
            "Without a date of issue and a term, we cannot tell which loans have matured. If the "
            "table leaves out loans that were still running, its default rate is biased."
        )
        return replace(loans, notes=(*loans.notes, note))

    if as_of is not None:
        now = _month_number(pd.Series([_read_date(as_of)])).max()
    else:
        ended = issued + timeline["last_month"]
        if "last_payment_date" not in loans.common_names:
            # Fees make a few prepaid loans look fully paid, so one loan is not enough evidence.
            in_full = (ended == due)[loans.y == 0].groupby(due).mean()
            ended = in_full.index[in_full >= _PAID_IN_FULL].to_series()
        now = pd.concat([issued, ended]).max()
    when = f"{date(int(now // 12), int(now % 12) + 1, 1):%B %Y}"
    if as_of is None:
        when += ", the latest month that the table shows"
    advice = " If the table was made later, give that date as `as_of`." * (as_of is None)

    matured = due <= now
    if not matured.any():
        raise DataError(
            f"No loan in {loans.name} had reached its term by {when}. The outcomes of loans that "
            f"ended early are biased.{advice}"
        )
    if matured.all():
        return loans
    lacking = " or lack a date or a term," * bool(due.hasnans)
    note = (
        f"Set aside {counted((~matured).sum(), 'loan')} that had not matured by {when},{lacking} "
        f"and kept {matured.sum():,}.{advice}"
    )
    return replace(loans.subset(matured), notes=(*loans.notes, note))


def _month_number(dates: pd.Series) -> pd.Series:
    return 12 * dates.dt.year + dates.dt.month - 1


def _read_date(as_of: str | date) -> pd.Timestamp:
    day = pd.to_datetime(str(as_of), format="ISO8601", errors="coerce")
    if pd.isna(day):
        raise DataError(f"as_of must be a date such as 2019-06-30, and not {as_of!r}.")
    return day
