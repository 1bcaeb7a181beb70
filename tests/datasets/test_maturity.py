import warnings

import pandas as pd
import pytest

from p2pcredit import datasets, risk
from p2pcredit.errors import DataError
from p2pcredit.selection import ChiSquareSelector

FULL = 12 * risk.instalment(1000, 0.12, 12)
TABLE = pd.DataFrame(
    {
        "issue_date": ["2018-01-15", "2018-01-20", "2018-06-10", "2018-09-30", "2019-01-05"],
        "term": [12, 36, 12, 12, 12],
        "amount": 1000,
        "rate": 12.0,
        "total_paid": [200, 100, FULL, 1010, 90],
        "last_payment_date": ["2018-03-15", "2018-02-20", "2019-06-10", "2018-10-30", "2019-09-05"],
        "status": ["bad", "bad", "good", "good", "bad"],
    }
)


def load(*without, **columns):
    table = TABLE.drop(columns=list(without)).assign(**columns)
    with warnings.catch_warnings(action="ignore", category=datasets.DataWarning):
        return datasets.load_loans(table, target="status", default_values=["bad"])


@pytest.mark.parametrize(
    ("without", "kept", "month"),
    [
        ([], [0, 2, 3], "September 2019"),
        (["last_payment_date"], [0, 2], "June 2019"),
        (["last_payment_date", "total_paid"], [0], "January 2019"),
    ],
)
def test_the_table_is_as_old_as_the_latest_date_that_it_shows(without, kept, month):
    matured = datasets.keep_matured(load(*without))
    assert matured.y.index.tolist() == kept
    assert f"Set aside {5 - len(kept)} loans that had not matured by {month}" in matured.notes[-1]


def test_a_given_date_decides():
    assert datasets.keep_matured(load(), "2020-01-31").y.index.tolist() == [0, 2, 3, 4]
    whole = load()
    assert datasets.keep_matured(whole, "2021-01-31") is whole


def test_a_loan_with_no_term_is_set_aside():
    matured = datasets.keep_matured(load(term=[None, 36, 12, 12, 12]), "2030-01-01")
    assert len(matured) == 4 and "lack a date or a term" in matured.notes[-1]


@pytest.mark.parametrize("column", ["issue_date", "term"])
def test_a_table_that_cannot_tell_is_kept_whole(column):
    matured = datasets.keep_matured(load(column))
    assert len(matured) == 5 and "cannot tell" in matured.notes[-1]


@pytest.mark.parametrize(
    ("as_of", "message"), [("2018-12-31", "No loan in .* December 2018"), ("soon", "as_of must be")]
)
def test_refusals_name_the_cause(as_of, message):
    with pytest.raises(DataError, match=message):
        datasets.keep_matured(load(), as_of)


def test_the_last_month_comes_from_dates_or_else_from_the_cash():
    assert datasets.loan_timeline(load())["last_month"].tolist() == [2, 1, 12, 1, 8]
    # Instalments are 88.85, or 33.21 over 36 months. A default is dated to the first one missed.
    derived = datasets.loan_timeline(load("last_payment_date"))
    assert derived["last_month"].tolist() == [3, 4, 12, 1, 2]


def test_one_overpaid_loan_does_not_show_that_its_month_has_come():
    prepaid = TABLE.iloc[[3] * 5].assign(total_paid=[FULL, 1010, 1010, 1020, 1020])
    table = pd.concat([TABLE.iloc[:3], prepaid], ignore_index=True)
    with warnings.catch_warnings(action="ignore", category=datasets.DataWarning):
        loans = datasets.load_loans(
            table.drop(columns="last_payment_date"), target="status", default_values=["bad"]
        )
    assert datasets.keep_matured(loans).y.index.tolist() == [0, 2]


@pytest.mark.skipif(not datasets.is_available("lendingclub-2007-2011"), reason="not downloaded")
def test_the_term_ranks_fourth_on_matured_loans_too_as_the_lesson_on_filters_says():
    loans = datasets.load_loans("lendingclub-2007-2011")
    shared = loans.X[datasets.load_loans("lendingclub-2007-2014").X.columns]
    assert len(datasets.keep_matured(loans)) == len(loans)
    assert ChiSquareSelector(k=4).fit(shared, loans.y).path_.index[-1] == "term"
