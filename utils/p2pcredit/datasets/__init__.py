"""Loans and platforms, real and simulated, with the role of every column."""

from p2pcredit.datasets.downloads.cache import cache_folder, fetch, find_download, is_available
from p2pcredit.datasets.downloads.catalogue import DOWNLOADS
from p2pcredit.datasets.load import DataWarning, load_listings, load_loans, load_platforms
from p2pcredit.datasets.maturity import keep_matured, loan_timeline
from p2pcredit.datasets.own.leaks import find_leaks
from p2pcredit.datasets.simulators.loans import simulate_loans
from p2pcredit.datasets.simulators.platforms import simulate_platforms
from p2pcredit.datasets.tables import Loans, Platforms, Role, Table

__all__ = [
    "DOWNLOADS",
    "DataWarning",
    "Loans",
    "Platforms",
    "Role",
    "Table",
    "cache_folder",
    "fetch",
    "find_download",
    "find_leaks",
    "is_available",
    "keep_matured",
    "load_listings",
    "load_loans",
    "load_platforms",
    "loan_timeline",
    "simulate_loans",
    "simulate_platforms",
]
