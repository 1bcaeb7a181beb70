"""Which answers are the same, and what a student is told about those that are not."""

import datetime
import json
from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from p2pcredit.exercises.compare import difference
from p2pcredit.exercises.judge import KnownMistake, QuestionKey, judge
from p2pcredit.exercises.questions import Part, Question
from p2pcredit.exercises.values import checked_record, record, to_plain

RATES = pd.Series({"A": 0.05, "B": 0.1, "C": 0.2})
TABLE = pd.DataFrame({"n": [3, 4], "rate": [0.5, 0.25]}, index=pd.Index(["A", "B"], name="grade"))


def compare(expected, got, tolerance=None):
    plain = json.loads(json.dumps([to_plain(expected), to_plain(got)]))
    assert checked_record({"value": plain[1]}).keys() == {"value"}
    return difference(*plain, tolerance)


@pytest.mark.parametrize(
    ("expected", "got"),
    [
        (0.3, 0.1 + 0.2),
        (0.1, np.float32(0.1)),
        (0.25, Fraction(1, 4)),
        (3, np.array([[3.0]])),
        (True, np.bool_(True)),
        ([0, 1], np.array([False, True])),
        ("Grade B", " grade b"),
        (float("inf"), np.inf),
        ([1.0, np.nan], pd.array([1, None], dtype="Int64")),
        ([1, 2], (n for n in (1, 2))),
        (np.array([1, 2]), pd.Series([1, 2], index=[9, 4])),
        (np.array([1, 2]), np.array([[1], [2]])),
        (["A", "B", "C"], RATES.index),
        (np.eye(2), sparse.csr_array(np.eye(2))),
        ({"b", "a"}, ["a", "b"]),
        ({2, 10}, np.array([10.0, 2.0])),
        ({"a", "b"}, {"b": 1, "a": 2}.keys()),
        (RATES, RATES[::-1]),
        (RATES, RATES[::-1].to_dict()),
        (RATES, RATES.to_numpy()),
        (RATES, RATES[::-1].to_frame()),
        (RATES, RATES[::-1].reset_index()),
        (RATES, RATES.reset_index(drop=True)),
        ({0: 5, 1: 2}, {True: 2, False: 5}),
        ({("A", 36): 1, ("B", 60): 2}, pd.Series({("B", 60): 2, ("A", 36): 1})),
        (TABLE, TABLE.iloc[::-1, ::-1]),
        (TABLE, TABLE[::-1].reset_index()),
        (TABLE, TABLE.to_dict()),
        (TABLE, TABLE.to_numpy()),
        (pd.Timestamp("2014-03-01"), datetime.date(2014, 3, 1)),
        ([pd.Timestamp("2014-03-01")], np.array(["2014-03-01"], dtype="datetime64[ns]")),
    ],
)
def test_a_right_answer_written_another_way_passes(expected, got):
    assert compare(expected, got) is None


@pytest.mark.parametrize(
    ("expected", "got", "message"),
    [
        (0.25, 0.3, "the value is not right"),
        (0.25, 25, "factor of 100"),
        (0.123456, 0.1235, "did you round"),
        (5_000_000, 5_000_001, "the value is not right"),
        (0.25, np.nan, "missing"),
        (0.25, None, "expected a number, got None"),
        (0.25, RATES, "expected a number, got a Series or dict"),
        (0.25, RATES.mean, "got an object of type method"),
        (True, "True", "expected True or False, got text"),
        ([1, 2, 3], [1, 2], "expected 3 values, got 2"),
        ([1, 2, 3], [3, 2, 1], "wrong order"),
        ([1, 2, 3], [1, 2, 4], "1 of the 3 values is wrong"),
        ([1, 2], {1, 2}, "got a set"),
        ({"a", "b"}, ["a", "a"], "1 of the 2"),
        (RATES, RATES.set_axis(["C", "B", "A"]), "under the wrong labels"),
        (RATES, RATES.rename({"C": "D"}), "labels are not those asked for ('D')"),
        (TABLE, TABLE.assign(rate=[0.5, 0.3]), "in column 'rate': 1 of the 2"),
        (TABLE, TABLE.assign(extra=1), "expected 2 columns, got 3"),
        (TABLE, TABLE.T, "column labels"),
        (13, 0.13, "factor of 100"),
        (0.1234, 12.3, "factor of 100"),
        (0.1349, 0.13, "round too much"),
        (0.6, 1, "the value is not right"),
        (1.28, 1.0, "the value is not right"),
        (4650, (4, 650), "without a comma"),
        (-20.8, (-20, 8), "without a comma"),
        (0.25, -0.25, "the sign is wrong"),
        ([0.1349, 0.004, 0.5], [0.13, 0.0, 0.5], "round too much"),
        ([0.1, 0.2], [10, 20], "in each value: out by a factor of 100"),
        ([[1, 2], [3, 4]], [[1, 2, 0], [3, 4, 0]], "in each value: expected 2 values, got 3"),
        ([0.5] * 300, [0.7] * 150 + [0.5] * 150, "at least 100 of the 300 values are wrong"),
        ({1, 2, 3, 4}, {2, 3, 4, 5}, "1 of the 4 values is wrong"),
        (RATES, pd.DataFrame({0: 1 - RATES, 1: RATES}), "got a DataFrame of 3 rows and 2 columns"),
    ],
)
def test_a_wrong_answer_is_told_what_looks_wrong(expected, got, message):
    assert message in compare(expected, got)


def verdicts(parts, right, mistakes, **answers):
    def records(values):
        return [record(part, list(right), dict(values)) for part in parts]

    question = Question("q", "Q", "fixed", len(parts), [Part(part) for part in parts])
    known = [KnownMistake(hint, records(values)) for hint, values in mistakes.items()]
    got = map(checked_record, json.loads(json.dumps(records(answers))))
    return [v.message for v in judge(question, QuestionKey(records(right), known), list(got))]


@pytest.mark.parametrize(
    ("part", "right", "answer", "message"),
    [
        ("set(x)", [4, 7], RATES > 0.07, "in each value: expected a number, got True or False"),
        ("set(x)", [4, 7], [4, 4, 4], "expected 2 values, got 3"),
        ("set(x)", [4, 7], 2, "expected several values, got a number"),
        ("set(x)", ["n", "rate"], TABLE, ""),
        ("set(x)", ["rate"], "rate", ""),
        ("list(x)", [0.5, 0.25], {"A": 0.5, "B": 0.3}, "1 of the 2 values is wrong"),
        ("list(x)", [0.5, 0.25], TABLE[["rate"]], ""),
        ("list(x)", [0.5, 0.25], 0.5, "expected 2 values, got a number"),
        ("list(x)", [0.5, 0.25], TABLE, "expected one value for each row, got a DataFrame"),
        ("[list(x(n)) for n in (1, 2)]", lambda n: (n, n), abs, "in each value: expected 2 values"),
        ("x[:2]", [1, 2, 3], 0.5, "`x` is of type float, and the check cannot work out `x[:2]`"),
    ],
)
def test_a_message_is_about_the_answer_and_not_the_questions_wrapper(part, right, answer, message):
    (said,) = verdicts([part], {"x": right}, {}, x=answer)
    assert said.startswith(message) and bool(said) == bool(message)


@pytest.mark.parametrize(
    ("choices", "answer", "message"),
    [
        (["equalised odds", "calibration"], "Equalized odds", ""),
        (["equalised odds", "calibration"], "equalised_odds", ""),
        (["log_limit", "log_paid"], "log limit", ""),
        (["log_limit", "log_paid"], "log-paid", "the value is not right"),
        (["log_limit", "log_paid"], "limit", "choose from 'log_limit', 'log_paid'"),
        (["s", "z"], "z", "the value is not right"),
        (["AA-", "AA"], "AA", "the value is not right"),
    ],
)
def test_a_choice_may_be_spelt_in_another_way(choices, answer, message):
    question = Question("q", "Q", "fixed", 1, [Part("x", choices=choices)])
    (verdict,) = judge(question, QuestionKey([{"value": choices[0]}], []), [{"value": answer}])
    assert (verdict.message, verdict.points) == (message, not message)


def test_a_hint_is_not_given_for_a_right_step_from_a_wrong_value():
    parts, right = ["payment", "principal"], {"payment": 399, "principal": 279}
    mistakes = {"Take the interest off.": {"principal": 333}}
    assert verdicts(parts, right, mistakes, payment=399, principal=333)[1].startswith("Take")
    assert verdicts(parts, right, mistakes, payment=453, principal=333)[1].startswith("the value")


def test_a_tolerance_is_absolute_and_includes_its_edge():
    assert compare([10.0, 1e6], [10.01, 1e6 - 0.01], 0.01) is None
    assert compare(1e6, 1e6 + 0.02, 0.01)


@pytest.mark.parametrize("huge", ["range(10**12)", "np.zeros((999, 999))", "iter(int, 1)", "loop"])
def test_a_huge_or_endless_answer_is_refused_quickly(huge):
    loop = []
    loop.append(loop)
    assert record(huge, [], {"np": np, "loop": loop})["unread"].startswith("the answer")


words = st.sampled_from(["type", "table", "set", "labelled", "other", "labels", "items", "columns"])
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | words,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=4),
    max_leaves=10,
)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(anything)
def test_no_answer_and_no_forged_record_can_crash_the_comparison(value):
    for got in (checked_record({"value": value}), record("x", [], {"x": value})):
        for expected in (0.5, 2, "a", [1, 2], {1, 2}, RATES, TABLE) if "value" in got else ():
            assert isinstance(difference(to_plain(expected), got["value"]), str | None)
    own = record("x", [], {"x": value})
    assert difference(own["value"], own["value"]) is None
