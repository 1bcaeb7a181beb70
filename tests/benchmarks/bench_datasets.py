"""Loading Lending Club's whole history and an analyst's own table, against plain pandas."""

import inspect
import json
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from p2pcredit.datasets import load_loans
from p2pcredit.datasets.own.lendingclub import DERIVED
from p2pcredit.paths import DATA

ROWS = 2_200_000
DISTINCT_ROWS = 20_000
STATUSES = {  # three loans in five have ended
    "Fully Paid": 0.475,
    "Charged Off": 0.12,
    "Current": 0.39,
    "Late (31-120 days)": 0.01,
    "In Grace Period": 0.005,
}
NOT_IN_THE_FILE = ["credit_history_months", "original_maturity_d", "open_il_6m", "member_id"]
NOT_IN_THE_FILE += ["emp_name", "is_inc_v", "addr_city"]

# Each reader runs in a process of its own, so that the peak memory is its alone.
SCRIPT = """
import json, resource, sys, warnings
warnings.simplefilter("ignore")
{read}
usage = resource.getrusage(resource.RUSAGE_SELF)
peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
answer = [len(y), int(y.sum()), int(amounts.sum())]
print(json.dumps([answer, peak, usage.ru_utime + usage.ru_stime]))
"""
OURS = """
from p2pcredit.datasets import load_loans
loans = load_loans(sys.argv[1])
y, amounts = loans.y, loans.frame["loan_amnt"]
"""
BARE_READ = """
import pandas as pd
frame = pd.read_csv(sys.argv[1], skiprows=1)
ended = frame["loan_status"].isin(["Fully Paid", "Charged Off"])
y, amounts = frame["loan_status"][ended] == "Charged Off", frame["loan_amnt"][ended]
"""
DICTIONARY = DATA / "dictionaries" / "lendingclub-export.csv"


def read_filter_and_type(path, dictionary):
    """The quickest way that we found in pandas, which is told each column's kind and format.

    `usecols` and `parse_dates` stop it reading in parallel, and `dtype="category"` and the Arrow
    engine are slower. It checks nothing, and derives no column.
    """
    frame = pd.read_csv(path, skiprows=1)
    known = pd.read_csv(dictionary, index_col=0).loc[frame.columns].query("role != 'personal'")
    ended = frame["loan_status"].isin(["Fully Paid", "Charged Off"])
    frame = frame.loc[ended, known.index].reset_index(drop=True)
    for name, kind in known["kind"].items():
        if kind == "text":
            frame[name] = frame[name].astype("category")
        elif kind != "key" and frame[name].dtype == "str":
            codes, texts = frame[name].factorize()
            if kind == "date":
                values = pd.to_datetime(texts, format="%b-%Y").as_unit("s")
            else:
                values = texts.str.strip(" %months").astype(float)
            frame[name] = values.take(codes, fill_value=np.nan)
    return frame


SAME_JOB = f"""
import numpy as np, pandas as pd
{inspect.getsource(read_filter_and_type)}
frame = read_filter_and_type(sys.argv[1], {str(DICTIONARY)!r})
y, amounts = frame["loan_status"] == "Charged Off", frame["loan_amnt"]
"""


def draw_column(name, kind, rng, n=DISTINCT_ROWS):
    def pick(values, p=None):
        return rng.choice(np.array(values, dtype=object), n, p=p)

    def written(pattern, numbers):
        return np.array([pattern % number for number in numbers], dtype=object)

    labels = {
        "term": [" 36 months", " 60 months"],
        "grade": list("ABCDEFG"),
        "sub_grade": [f"{grade}{step}" for grade in "ABCDEFG" for step in range(1, 6)],
        "emp_length": ["< 1 year", "1 year", "5 years", "10+ years", "n/a"],
        "desc": [""] * 17 + ["A borrower's account of the loan, at some length. " * 5],
    }
    if name == "loan_status":
        return pick(list(STATUSES), list(STATUSES.values()))
    if name in labels:
        return pick(labels[name])
    if name in ("int_rate", "revol_util"):
        return written("%6.2f%%", rng.uniform(5, 30, n))
    if name in ("url", "emp_title", "title"):
        return written("x" * (55 if name == "url" else 10) + "%d", rng.integers(0, 10**5, n))
    if kind == "date":
        span = ("1970-01", "2007-05") if name == "earliest_cr_line" else ("2007-06", "2018-12")
        values = pick(pd.date_range(*span, freq="MS").strftime("%b-%Y"))
    elif kind == "text":
        values = pick([f"label {letter}" for letter in "abcdef"])
    elif any(part in name for part in ("pymnt", "rec", "prncp", "dti", "util", "installment")):
        values = written("%.2f", rng.lognormal(6, 2, n))
    elif any(part in name for part in ("amnt", "bal", "lim", "inc")):
        values = written("%d", rng.lognormal(9.5, 1, n))
    else:
        values = written("%d", rng.poisson(8, n))
    rare = any(part in name for part in ("sec_app", "joint", "hardship", "settlement", "plan_"))
    empty = 0.97 if rare else 0.5 if name.startswith(("mths", "open_", "next")) else 0.02
    return (
        values if name in ("loan_amnt", "issue_d") else np.where(rng.random(n) < empty, "", values)
    )


def write_loanstats(path, rows, footer=True):
    """Write 150 quoted columns; the rows repeat after DISTINCT_ROWS, each with a new ID."""
    kinds = pd.read_csv(DICTIONARY, index_col=0)["kind"]
    kinds = kinds.drop(NOT_IN_THE_FILE)
    assert len(kinds) == 150
    rng = np.random.default_rng(0)
    columns = [draw_column(name, kind, rng) for name, kind in kinds.iloc[1:].items()]
    lines = ['","'.join(row) for row in zip(*columns, strict=True)]
    with path.open("w") as file:
        file.write('Notes offered by Prospectus\n"' + '","'.join(kinds.index) + '"\n')
        file.writelines(f'"{10**7 + n}","{lines[n % len(lines)]}"\n' for n in range(rows))
        file.write("\n\nTotal amount funded in policy code 1: 0\n" if footer else "")


def run(read, path):
    command = [sys.executable, "-c", SCRIPT.format(read=read), str(path)]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


@pytest.fixture
def loanstats():
    with tempfile.TemporaryDirectory() as folder:  # pytest's own would keep the gigabytes
        yield Path(folder) / "LoanStats.csv"


@pytest.mark.filterwarnings("ignore::p2pcredit.datasets.DataWarning")
def test_the_peer_makes_the_same_loanstats_table(loanstats):
    write_loanstats(loanstats, 20_000, footer=False)
    ours = load_loans(loanstats).frame.drop(columns=list(DERIVED)).astype({"id": int})
    theirs = read_filter_and_type(loanstats, DICTIONARY).astype({"term": int})
    labels = dict.fromkeys(theirs.select_dtypes("category"), object)  # ours put grades in order
    pd.testing.assert_frame_equal(ours.astype(labels), theirs.astype(labels), check_names=False)


@pytest.mark.parametrize(
    ("rows", "footer"),
    [(20_000, True), (ROWS, True), (ROWS, False)],
    ids=["small", "with_footer", "no_footer"],
)
def test_loading_loanstats(loanstats, timed, report, rows, footer):
    """The footer puts text among the IDs, which makes pandas give up reading in parallel."""
    write_loanstats(loanstats, rows, footer)
    job = f"Load LoanStats, {rows:,} x 150{'' if footer else ', without its footer'}"
    seconds, (answer, peak, cpu) = timed(lambda: run(OURS, loanstats))
    report(f"{job}, peak memory", peak / 1e9, " GB", at_most=4)
    for peer, read, target in [
        ("pandas reading, filtering and typing it", SAME_JOB, 2 if rows == ROWS else None),
        ("pandas.read_csv alone", BARE_READ, 2 if rows == ROWS and footer else None),
    ]:
        their_seconds, (their_answer, their_peak, their_cpu) = timed(partial(run, read, loanstats))
        detail = (
            f"{seconds:.3g} s against {their_seconds:.3g} s; {their_cpu / cpu:.2f}x in CPU time; "
            f"pandas peaks at {their_peak / 1e9:.1f} GB"
        )
        speed_up = their_seconds / seconds
        report(f"{job}, against {peer}", speed_up, "x", at_least=target, detail=detail)
        assert answer == their_answer


def write_own_table(path, rows):
    """Write 34 columns: a key, a date, 24 of numbers, 7 of labels and the outcome."""
    rng = np.random.default_rng(0)
    days = pd.date_range("2015-01-01", "2020-12-31").strftime("%Y-%m-%d")
    columns = {"loan_id": np.arange(rows), "issue_date": rng.choice(days, rows)}
    for n in range(12):
        sums = rng.lognormal(8, 1, rows).round(2)
        columns[f"sum_{n}"] = np.where(rng.random(rows) < 0.02, np.nan, sums)
        columns[f"count_{n}"] = rng.poisson(2 + n, rows)
    for n in range(7):
        columns[f"kind_{n}"] = rng.choice([f"type {c}" for c in "abcdefghij"[: 3 + n]], rows)
    risk = columns["count_0"] - columns["count_1"] + 2 * rng.logistic(size=rows)
    pd.DataFrame(columns).assign(status=np.where(risk > 3, "bad", "good")).to_csv(path, index=False)


def read_and_type(path):
    frame = pd.read_csv(path)  # parse_dates would stop it reading in parallel
    frame["issue_date"] = pd.to_datetime(frame["issue_date"], format="%Y-%m-%d")
    return frame.astype(dict.fromkeys(frame.select_dtypes("str"), "category"))


@pytest.mark.filterwarnings("ignore::p2pcredit.datasets.DataWarning")
@pytest.mark.parametrize("rows", [30_000, 600_000])
def test_loading_an_own_table(tmp_path, timed, report, rows):
    write_own_table(path := tmp_path / "loans.csv", rows)
    job = f"Load an own table, {rows:,} x 34, with every check"

    def load():
        return load_loans(path, target="status", default_values=["bad"])

    if rows == 30_000:
        report(job, timed(load)[0], " s", at_most=1)
    (seconds, ours), (their_seconds, theirs) = timed(load, 3), timed(lambda: read_and_type(path), 3)
    report(
        f"{job}, against pandas reading and typing it",
        their_seconds / seconds,
        "x",
        at_least=1 if rows == 600_000 else None,
        detail=f"{seconds:.3g} s against {their_seconds:.3g} s",
    )
    pd.testing.assert_frame_equal(ours.X, theirs.drop(columns=["loan_id", "issue_date", "status"]))
