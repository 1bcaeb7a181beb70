"""The cash of a loan that is repaid in equal monthly instalments."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from scipy.special import logsumexp

from p2pcredit.risk import _inputs as read
from p2pcredit.risk._inputs import PerLoan

_ROUNDING = 0.05  # of an instalment: payments rounded to the cent can add up to a little less
_DRIFT = 0.001  # of all the instalments: paying a few days early each month saves about this much


def _annuity(rate: np.ndarray, months: np.ndarray) -> np.ndarray:
    """What one dollar a month is worth today."""
    monthly = rate / 12
    settled = np.abs(np.expm1(-months * np.log1p(monthly)))
    return np.where(monthly > 0, settled / np.where(monthly > 0, monthly, 1), months)


def share_owed(rate: np.ndarray, term: np.ndarray, paid: np.ndarray) -> np.ndarray:
    """The share of the amount that is owed after ``paid`` instalments."""
    return _annuity(rate, np.maximum(term - paid, 0)) / _annuity(rate, term)


def contract(
    amount: ArrayLike, rate: ArrayLike, term: ArrayLike
) -> dict[str, tuple[read.Reader, ArrayLike]]:
    """Pair a loan's terms with their readers."""
    return {
        "amount": (read.money, amount),
        "rate": (read.yearly_rate, rate),
        "term": (read.months_from_one, term),
    }


def _require_one_unit(paid: np.ndarray, scheduled: np.ndarray) -> None:
    problem = "total_paid cannot be over ten times the sum of the instalments"
    read.require(paid <= 10 * scheduled, paid, problem, "Give it in the same unit as amount.")


def instalment(amount: ArrayLike, rate: ArrayLike, term: ArrayLike) -> PerLoan:
    """The monthly payment, :math:`M = A r / (1 - (1 + r)^{-T})` with ``r = rate / 12``.

    Examples
    --------
    >>> round(instalment(1000, 0.12, 3), 2)
    340.02
    """
    rows, (amount, rate, term) = read.per_loan(**contract(amount, rate, term))
    return rows.wrap(amount / _annuity(rate, term), "instalment")


def balance(amount: ArrayLike, rate: ArrayLike, term: ArrayLike, month: ArrayLike) -> PerLoan:
    """The principal still owed after ``month`` instalments.

    A loan that defaults in month ``m`` has paid ``m - 1``, and that balance is its exposure.

    Examples
    --------
    >>> balance(1000, 0.12, 3, [0, 1, 2, 3]).round(2).tolist()
    [1000.0, 669.98, 336.66, 0.0]
    """
    rows, (amount, rate, term, month) = read.per_loan(
        **contract(amount, rate, term), month=(read.months, month)
    )
    return rows.wrap(amount * share_owed(rate, term, month), "balance")


def derive_endings(
    y: ArrayLike, total_paid: ArrayLike, *, amount: ArrayLike, rate: ArrayLike, term: ArrayLike
) -> pd.DataFrame:
    """Derive when and how each ended loan ended, for a table that has no payment dates.

    A default is dated to the first instalment that its cash does not cover. A repaid loan is dated
    to the month in which paying off the balance would have cost most nearly what it paid.
    Recoveries and late fees count as instalments, so they date a default too late. A loan that
    paid within 0.1% of all its instalments counts as matured, because prepaying in the last two
    months or so saves too little interest to be seen. Use real dates where you have them.

    Parameters
    ----------
    y : array-like
        1 for a default and 0 for a repaid loan. No loan may be still running.
    total_paid : array-like
        All the cash received.
    amount, rate, term : array-like
        The sum lent, the yearly rate and the number of instalments.

    Returns
    -------
    DataFrame
        ``month``, from 1 to the term, and ``ending``: "default", "prepaid" or "matured".

    Examples
    --------
    >>> derive_endings([1, 0, 0], [340.02, 1016.70, 1020.07], amount=1000, rate=0.12, term=3)
       month   ending
    0      2  default
    1      2  prepaid
    2      3  matured
    """
    rows, (defaulted, paid, amount, rate, term) = read.per_loan(
        y=(read.flag, y), total_paid=(read.money, total_paid), **contract(amount, rate, term)
    )
    read.require(amount > 0, amount, "amount must be positive")
    read.require(defaulted | (rate > 0), rate, "To date a repaid loan, rate must be positive")
    read.require(
        defaulted | (paid >= 0.99 * amount),
        paid,
        "A repaid loan's total_paid must cover its amount",
        "Leave out the loans that are still running, and give the sum that was really lent.",
    )
    payment = amount / _annuity(rate, term)
    _require_one_unit(paid, payment * term)
    first_missed = np.floor(paid / payment + _ROUNDING) + 1

    # The cost of paying off rises with the month, so count the midpoints that the cash has passed.
    paid_off, cost = np.ones(len(paid)), amount * (1 + rate / 12)
    for month in range(2, term.max() + 1):
        later = cost + amount * share_owed(rate, term, np.asarray(month - 1)) * rate / 12
        paid_off += paid > (cost + later) / 2
        cost = later

    paid_off = np.where(paid >= (1 - _DRIFT) * payment * term, term, paid_off)

    last = np.minimum(np.where(defaulted, first_missed, paid_off), term).astype(int)
    ending = np.select([defaulted, last < term], ["default", "prepaid"], "matured")
    return pd.DataFrame({"month": last, "ending": ending}, rows.index)


def cash_flows(
    month: ArrayLike, total_paid: ArrayLike, *, amount: ArrayLike, rate: ArrayLike, term: ArrayLike
) -> pd.DataFrame:
    """Spread each ended loan's cash over its life.

    It pays its instalments, as far as the cash goes, and all the rest in its last ``month``.

    Returns
    -------
    DataFrame
        A row for each loan and a column for each month. Month 0 is minus the amount.

    Examples
    --------
    >>> cash_flows([2, 3], [400, 1020.07], amount=1000, rate=0.12, term=3).round(2)
    month       0       1       2       3
    0     -1000.0  340.02   59.98    0.00
    1     -1000.0  340.02  340.02  340.03
    """
    rows, (last, paid, amount, rate, term) = read.per_loan(
        month=(read.months_from_one, month),
        total_paid=(read.money, total_paid),
        **contract(amount, rate, term),
    )
    ages = np.arange(max(last.max(), term.max()) + 1)
    payment = amount / _annuity(rate, term)
    _require_one_unit(paid, payment * term)
    cash, before = np.empty((len(ages), len(paid))), np.zeros(len(paid))
    cash[0] = -amount
    for age in ages[1:]:
        so_far = np.where(age < last, np.minimum(payment * age, paid), paid)
        cash[age], before = so_far - before, so_far
    return pd.DataFrame(cash.T, rows.index, pd.Index(ages, name="month"), copy=False)


def yearly_return(cash: ArrayLike) -> float:
    """Twelve times the monthly internal rate of return, so that it compares with a loan's rate.

    Parameters
    ----------
    cash : array-like
        The cash of months 0, 1, 2 and so on: money lent, as negative numbers, and then money
        received. The rows of a table, such as :func:`cash_flows` gives, are pooled first.

    Examples
    --------
    >>> round(yearly_return([-1000, 340.02, 340.02, 340.02]), 3)
    0.12
    """
    flows = np.atleast_2d(read.by_month(read.number, cash, "cash", first=0)).sum(axis=0)
    lent, received = np.flatnonzero(flows < 0), np.flatnonzero(flows > 0)
    if not (len(lent) and len(received) and lent[-1] < received[0]):
        raise ValueError(
            "cash must hold money lent (negative) and then money received (positive). "
            "Otherwise it has no single rate of return."
        )
    ages = np.arange(len(flows))

    def surplus(growth: float) -> float:  # in logarithms, so that no rate overflows
        inflow, outflow = (logsumexp(-growth * ages[m], b=abs(flows[m])) for m in (received, lent))
        return inflow - outflow

    return float(12 * np.expm1(brentq(surplus, -100, 100, xtol=1e-14)))
