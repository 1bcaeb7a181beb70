"""The chapter's last notebook, run as its text says on a table of a user's own."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

from p2pcredit.paths import CHAPTERS
from p2pcredit.scorecard import Scorecard

NOTEBOOK = CHAPTERS / "11-scorecards" / "4-your-own-card.ipynb"
DESCRIPTION = """
file = "loans.csv"
target = "Status"
default_values = ["bad"]
missing_values = [-999]
common_names = { issue_date = "Paid out", income = "Salary" }
"""
LISTINGS = """This week's applications

REGION;Agent;bureau score;SALARY;Application no
 north ;web;750;"90.000,00";LN-31
South;shop;-999;"20.000,50";=7
Moon;web;560;;1042
"""


@pytest.fixture
def desk(tmp_path):
    rng, n = np.random.default_rng(0), 4000
    table = pd.DataFrame(
        {
            "Paid out": pd.Timestamp("2019") + pd.to_timedelta(rng.integers(1095, size=n), "D"),
            "Salary": rng.lognormal(10.6, 0.5, n).round(),
            "Bureau score": rng.integers(550, 800, n),
            "Region": rng.choice(["North", "South", "=East"], n),
        }
    )
    risk = (675 - table["Bureau score"]) / 70 - np.log(table["Salary"] / 4e4)
    risk += (table["Region"] == "South") - 2.2
    table["Status"] = np.where(rng.logistic(size=n) < risk, "bad", "good")
    table.loc[::50, "Bureau score"] = -999
    table.to_csv(tmp_path / "loans.csv", index=False)
    (tmp_path / "loans.toml").write_text(DESCRIPTION)
    (tmp_path / "new.csv").write_text(LISTINGS)
    return tmp_path


def run(desk, **parameters):
    options = [part for pair in parameters.items() for part in ("-p", *pair)]
    command = [sys.executable, "-m", "papermill", NOTEBOOK, "report.ipynb", *options]
    return subprocess.run(command, cwd=desk, capture_output=True, text=True)


def test_scores_a_messy_file_and_overwrites_nothing(desk):
    (desk / "cards/card-1").mkdir(parents=True)
    (desk / "cards/card-1/card.json").write_text("last year's")
    chapter = set(NOTEBOOK.parent.iterdir())
    done = run(desk, dataset="loans.toml", listings="new.csv", folder="cards")
    assert done.returncode == 0, done.stderr

    out = desk / "cards/card-2"
    decisions = pd.read_csv(out / "results/decisions.csv")
    clean = pd.DataFrame(
        {
            "salary": [90_000, 20_000.5, None],
            "bureau_score": [750, None, 560],
            "region": ["North", "South", "Moon"],
        }
    )
    assert decisions["points"].tolist() == Scorecard.load(out / "card.json").total(clean).tolist()
    assert decisions["listing"].tolist() == ["LN-31", "'=7", "1042"]
    assert decisions["approved"].tolist() == [True, False, False]
    # The new process knows from the card alone that -999 stands for unknown.
    assert "Bureau score was not given" in decisions.loc[1].tolist()
    assert "Yearly income was not given" in decisions.loc[2].tolist()
    assert len(pd.read_csv(out / "results/stability.csv")) == 4
    assert "from 1 January 2021" in (desk / "report.ipynb").read_text("utf-8")
    assert (desk / "cards/card-1/card.json").read_text() == "last year's"
    assert set(NOTEBOOK.parent.iterdir()) == chapter


def test_sets_aside_the_loans_that_have_not_matured(desk):
    table = pd.read_csv(desk / "loans.csv").assign(Term=12)
    table.to_csv(desk / "loans.csv", index=False)
    done = run(desk, dataset="loans.toml")
    assert done.returncode == 0, done.stderr
    young = (table["Paid out"] >= "2021").sum()
    report = (desk / "report.ipynb").read_text("utf-8")
    assert f"Set aside {young:,} loans that had not matured by December 2021" in report
    assert "from 1 January 2020" in report


def test_says_what_the_loans_lack(desk):
    done = run(desk, dataset="loans.toml", validate_from="2021-12-28")
    assert "too few loans: the validation sample" in done.stderr


def test_says_what_the_listings_lack(desk):
    (desk / "new.csv").write_text("Region,Salary\nNorth,50000\n")
    done = run(desk, dataset="loans.toml", listings="new.csv")
    assert (
        "not scored" in done.stderr and "'bureau_score'" in done.stderr.rpartition("DataError")[2]
    )
    assert {path.name for path in desk.iterdir()} == {
        "loans.csv",
        "loans.toml",
        "new.csv",
        "report.ipynb",
    }
