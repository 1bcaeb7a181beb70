"""What a replication notebook tells its reader about the loans that it runs on."""

from collections.abc import Iterable

from p2pcredit.datasets import Loans
from p2pcredit.studies._borrowers import BORROWER
from p2pcredit.studies._protocol import copy_groups, personal_columns


def listed(names: Iterable[object]) -> str:
    """Write a user's headings as Markdown code, in which they stay text."""
    plain = (" ".join(str(name).replace("`", "'").split()) for name in names)
    return ", ".join(f"`{name}`" for name in plain) or "none"


def describe_loans(loans: Loans, whole: Loans) -> str:
    """Describe, in Markdown, the ``loans`` that :func:`draw_loans` took from ``whole``."""
    sentences = [
        f"This run uses {len(loans):,} of the {len(whole):,} "
        f"{'**simulated** ' if loans.simulated else ''}loans in {listed([loans.name])}, "
        f"{loans.y.sum():,} of them defaults. Its {loans.X.shape[1]} features are "
        f"{listed(loans.X)}. The results hold for a lender only if all of them were known at "
        "listing, so read the list if the table is your own."
    ]
    if personal := personal_columns(whole):
        sentences.append(
            f"The paper's models read borrowers' personal details, so we have asked for "
            f"{listed(personal)}. They are protected: a lender's own model must leave them out."
        )
    if BORROWER in loans.frame:
        sentences.append(
            "In the fair test, loans that seem to have gone to one borrower stay in one fold, and "
            "AUC compares loans of the same quarter."
        )
    elif copies := len(loans) - copy_groups(loans.X).max() - 1:
        sentences.append(
            f"Rows that repeat another's features ({copies:,} here) stay with it in every split."
        )
    return " ".join(sentences)
