"""Tell which of Bondora's loans went to the same person, although the tables have no key for it.

Most of Bondora's loans go to returning customers. A model that is tested on the people it was
trained on can recognise them, and then looks better than it is for a new applicant.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from p2pcredit.datasets import Loans, Role

BORROWER = "linked_borrower"
_DAYS_IN_YEAR = 365.25
_MOST_ABSENT = 2


class _Clues(NamedTuple):
    age: str
    sex: str
    education: str
    income: str
    job_length: str
    housing: str
    earlier_loans: str
    earlier_amount: str

    def found_in(self, frame: pd.DataFrame) -> bool:
        """A user may have dropped a column or two, and the loader drops any that is empty."""
        return self.earlier_loans in frame and len(set(self) - set(frame)) <= _MOST_ABSENT


_HEADINGS = [
    _Clues(
        *("age", "female", "education", "annual_income", "employment_length", "home_ownership"),
        *("previous_loans", "previous_loan_amount"),
    ),
    _Clues(
        *("Age", "Gender", "Education", "IncomeTotal", "EmploymentDurationCurrentEmployer"),
        *("HomeOwnershipType", "NoOfPreviousLoansBeforeLoan", "AmountOfPreviousLoansBeforeLoan"),
    ),
]


def link_borrowers(loans: Loans) -> Loans:
    """Give a table of Bondora's a column that numbers its borrowers; leave any other as it is.

    Two loans are linked if the sex and education are the same, the ages fit one date of birth, and

    - the income, length of employment and housing are the same too; or
    - the later loan's count and sum of earlier loans continue the earlier loan's, and those of no
      other loan.

    This misses some links and makes some false ones. A false link leaks nothing, so an unknown age
    or date does not prevent a link of the first kind.
    """
    clues = next((names for names in _HEADINGS if names.found_in(loans.frame)), None)
    if not clues or BORROWER in loans.frame or {"issue_date", "amount"} - set(loans.common_names):
        return loans
    table = loans.frame.reindex(columns=clues).set_axis(_Clues._fields, axis=1)
    table = table.reset_index(drop=True).join(
        loans.common("issue_date", "amount").reset_index(drop=True)
    )
    years = (table["issue_date"] - table["issue_date"].min()).dt.days / _DAYS_IN_YEAR
    table = table.assign(born=years - table["age"].astype(float), row=table.index)
    links = np.vstack([_same_details(table), _continued_histories(table)])
    graph = coo_array((np.ones(len(links)), links.T), shape=(len(table), len(table)))
    entry = {"role": Role.IDENTIFIER.value, "common_name": BORROWER}
    entry["description"] = "The borrower, inferred from personal details and earlier loans"
    return replace(
        loans,
        frame=loans.frame.assign(**{BORROWER: connected_components(graph)[1]}),
        dictionary=pd.concat([loans.dictionary, pd.DataFrame(entry, index=[BORROWER])]).fillna(""),
    )


def _same_details(table: pd.DataFrame) -> np.ndarray:
    """An age is in whole years, so one person's inferred dates of birth are under a year apart."""
    details = ["sex", "education", "income", "job_length", "housing"]
    by_birth = table.sort_values("born")
    before = by_birth.groupby(details, dropna=False, observed=True)[["born", "row"]].shift()
    near = ~(by_birth["born"] - before["born"] >= 1) & before["row"].notna()
    return np.column_stack([by_birth.loc[near, "row"], before.loc[near, "row"].astype(int)])


def _continued_histories(table: pd.DataFrame) -> np.ndarray:
    keys = ["sex", "education", "earlier_loans", "earlier_amount"]
    dated = table.dropna(subset=keys[2:])[[*keys, "born", "issue_date", "row"]]
    before = dated.assign(earlier_amount=dated["earlier_amount"].round())
    after = dated.assign(
        earlier_loans=dated["earlier_loans"] + 1,
        earlier_amount=(dated["earlier_amount"] + table["amount"]).round(),
    )
    # Joining on the year of birth, and on each neighbour, keeps the pairs few in a large export.
    pairs = pd.concat(
        before.assign(year=before["born"] // 1).merge(
            after.assign(year=after["born"] // 1 + step), on=[*keys, "year"], suffixes=("", "_then")
        )
        for step in (-1, 0, 1)
    )
    same_age = (pairs["born"] - pairs["born_then"]).abs() < 1
    pairs = pairs[same_age & (pairs["issue_date_then"] <= pairs["issue_date"])]
    return pairs.drop_duplicates("row", keep=False)[["row", "row_then"]].to_numpy()
