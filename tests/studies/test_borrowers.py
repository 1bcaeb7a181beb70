import os
from itertools import product

import numpy as np
import pandas as pd
import pytest

from p2pcredit import datasets, studies
from p2pcredit.errors import DataError
from p2pcredit.studies._borrowers import link_borrowers

FIRST_LOAN = {
    "LoanDate": "2018-03-01",
    "Amount": 1000,
    "Age": 30,
    "Gender": 0,
    "Education": 4,
    "IncomeTotal": 900,
    "EmploymentDurationCurrentEmployer": "UpTo1Year",
    "HomeOwnershipType": 1,
    "NoOfPreviousLoansBeforeLoan": 0,
    "AmountOfPreviousLoansBeforeLoan": 0,
}
A_YEAR_ON = {"LoanDate": "2019-03-01", "Age": 31}
RICHER = {**A_YEAR_ON, "IncomeTotal": 1200}
CONTINUED = {"NoOfPreviousLoansBeforeLoan": 1, "AmountOfPreviousLoansBeforeLoan": 1000}


def linked(*changes, without=(), types=None):
    frame = pd.DataFrame([FIRST_LOAN | change for change in ({}, *changes)])
    frame = frame.astype({"LoanDate": "datetime64[ns]", **(types or {})})
    frame = frame.drop(columns=list(without)).set_axis([7] * len(frame))  # a repeated index
    dictionary = pd.DataFrame({"role": "application", "common_name": ""}, index=frame.columns)
    dictionary.loc[["LoanDate", "Amount"], "common_name"] = ["issue_date", "amount"]
    y = pd.Series(0, frame.index)
    loans = link_borrowers(datasets.Loans(name="toy", frame=frame, dictionary=dictionary, y=y))
    assert list(loans.X) == list(frame)
    return studies.borrowers(loans).tolist()


@pytest.mark.parametrize("change", [{}, A_YEAR_ON, RICHER | CONTINUED])
def test_a_returning_borrower_is_linked_after_a_birthday_or_a_pay_rise(change):
    assert linked(change) == [0, 0]


@pytest.mark.parametrize(
    "change",
    [
        {"Age": 32},
        {"Gender": 1},
        RICHER,
        RICHER | CONTINUED | {"Age": 40},
        RICHER | CONTINUED | {"AmountOfPreviousLoansBeforeLoan": 500},
        CONTINUED | {"LoanDate": "2018-01-01", "IncomeTotal": 1200},
    ],
)
def test_another_person_is_not_linked(change):
    assert linked(change) == [0, 1]


def test_a_history_that_could_continue_two_people_links_neither():
    assert linked({"IncomeTotal": 700}, RICHER | CONTINUED) == [0, 1, 2]


@pytest.mark.parametrize("column", ["Age", "Gender", "AmountOfPreviousLoansBeforeLoan"])
def test_an_export_that_lacks_a_clue_is_still_linked(column):
    assert linked(A_YEAR_ON, {"Education": 5}, without=[column]) == [0, 0, 1]


@pytest.mark.parametrize("dtype", ["float64", "Int64"])
@pytest.mark.parametrize("unknown", ["Age", "LoanDate"])
def test_an_unknown_age_or_date_does_not_prevent_a_link(unknown, dtype):
    assert linked(A_YEAR_ON | {unknown: None}, types={"Age": dtype}) == [0, 0]


def test_other_tables_are_one_period_with_a_borrower_for_each_distinct_row():
    loans = studies.draw_loans(datasets.simulate_loans(600))
    assert studies.borrowers(loans).tolist() == list(range(600))
    assert not studies.quarters(loans).any()


@pytest.mark.skipif("P2PCREDIT_DOWNLOADS" not in os.environ, reason="needs the downloads")
def test_most_of_bondoras_returning_borrowers_are_found_and_stay_in_one_fold():
    loans = studies.draw_loans(datasets.load_loans("bondora-prepared"))
    people, earlier = studies.borrowers(loans), loans.frame["previous_loans"]
    found = earlier.groupby(people).transform("min") < earlier
    assert found[earlier > 0].mean() > 2 / 3
    assert np.bincount(people).max() < len(loans) / 100
    for train, test in studies.fold_splits(people, loans.y, 5):
        assert not set(people[train]) & set(people[test])
    assert studies.quarters(loans).max() + 1 == 34  # from 2014 to mid-2022


def test_auc_within_counts_the_pairs_of_one_period():
    y, score, period = np.random.default_rng(0).integers(0, [[2], [5], [4]], (3, 60))
    wins = [
        (np.sign(score[i] - score[j]) + 1) / 2
        for i, j in product(np.flatnonzero(y), np.flatnonzero(1 - y))
        if period[i] == period[j]
    ]
    assert studies.auc_within(y, score, period) == pytest.approx(np.mean(wins))
    with pytest.raises(DataError, match="No quarter has both"):
        studies.auc_within(y, score, y)
