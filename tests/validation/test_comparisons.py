from dataclasses import astuple

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats
from sklearn.datasets import make_moons
from sklearn.model_selection import RepeatedStratifiedKFold
from sklearn.svm import SVC
from statsmodels.stats.multitest import multipletests

from p2pcredit.metrics import auc
from p2pcredit.validation import Comparison, compare_splits, holm, verdict


def test_reproduces_the_corrected_test_in_scikit_learns_gallery():
    """'Statistical comparison of models using grid search' prints a one-sided p of 0.227."""
    X, y = make_moons(noise=0.352, random_state=1, n_samples=100)
    splits = list(RepeatedStratifiedKFold(n_splits=10, n_repeats=10, random_state=0).split(X, y))
    rbf, linear = (
        [auc(y[b], SVC(kernel=kernel).fit(X[a], y[a]).decision_function(X[b])) for a, b in splits]
        for kernel in ("rbf", "linear")
    )
    result = compare_splits(rbf, linear, test_fraction=0.1)
    assert result.pvalue / 2 == pytest.approx(0.227, abs=5e-4)


def test_without_overlap_it_is_the_paired_t_test():
    a, b = np.random.default_rng(0).random((2, 8))
    plain = stats.ttest_rel(a, b)
    expected = (np.mean(a - b), *plain.confidence_interval(), plain.pvalue)
    assert astuple(compare_splits(a, b, test_fraction=1e-12)) == pytest.approx(expected)


def test_five_folds_widen_the_plain_interval_by_half():
    """sqrt((1/5 + 1/4) / (1/5)) = 1.5."""
    a, b = np.random.default_rng(1).random((2, 5))
    result, plain = compare_splits(a, b, test_fraction=0.2), stats.ttest_rel(a, b)
    assert result.high - result.low == pytest.approx(1.5 * np.ptp(plain.confidence_interval()))


def test_equal_differences_give_a_point():
    a = np.array([0.7, 0.6, 0.8])
    assert compare_splits(a, a, test_fraction=0.2) == Comparison(0, 0, 0, 1)
    assert compare_splits([0.1 + 0.2] * 3, [0.3] * 3, test_fraction=0.2) == Comparison(0, 0, 0, 1)
    shifted = compare_splits(a + 0.1, a, test_fraction=0.2)
    assert astuple(shifted) == pytest.approx((0.1, 0.1, 0.1, 0))


@pytest.mark.parametrize(
    ("a", "b", "fraction", "message"),
    [
        ([1, 2], [1, 2, 3], 0.2, "shapes"),
        ([1], [2], 0.2, "two splits"),
        ([1, np.nan], [1, 2], 0.2, "missing"),
        ([1, 2], [2, 1], 5, "above 0 and below 1"),
    ],
)
def test_bad_splits_are_refused(a, b, fraction, message):
    with pytest.raises(ValueError, match=message):
        compare_splits(a, b, test_fraction=fraction)


@settings(derandomize=True, deadline=None, max_examples=12)
@given(st.lists(st.sampled_from([0, 0.01, 1]) | st.floats(0, 0.2), min_size=3, max_size=12))
def test_holm_agrees_with_statsmodels(pvalues):
    assert holm(pvalues) == pytest.approx(multipletests(pvalues, method="holm")[1])


@pytest.mark.parametrize("pvalues", [[0.1, np.nan], [1.2], [-0.1], [[0.1]]])
def test_holm_refuses_what_is_not_a_list_of_pvalues(pvalues):
    with pytest.raises(ValueError, match="p-value"):
        holm(pvalues)


@pytest.mark.parametrize(
    ("difference", "low", "high", "beats", "no_worse"),
    [
        (0.02, 0.01, 0.03, "holds", "holds"),
        (0.005, 0.001, 0.009, "holds", "holds"),
        (0.003, 0.001, 0.006, "holds, negligible", "holds"),
        (0.01, 0, 0.02, "not detected", "holds"),
        (0, 0, 0, "no material gain", "holds"),
        (-0.01, -0.03, 0.004, "no material gain", "not detected"),
        (0, -0.005, 0.005, "not detected", "not detected"),
        (-0.002, -0.003, -0.001, "reversed", "holds"),
        (-0.006, -0.01, -0.002, "reversed", "not detected"),
        (-0.02, -0.03, -0.01, "reversed", "reversed"),
    ],
)
def test_the_verdict_rule(difference, low, high, beats, no_worse):
    comparison = Comparison(difference, low, high, pvalue=0.5)
    assert verdict(comparison) == beats
    assert verdict(comparison, claim="no worse") == no_worse


@pytest.mark.parametrize(
    ("low", "high", "beats"),
    [
        (0.01, 0.03, "not detected"),
        (0.001, 0.003, "no material gain"),
        (-3, -1, "no material gain"),
    ],
)
def test_a_test_that_fails_the_correction_neither_holds_nor_reverses(low, high, beats):
    comparison = Comparison((low + high) / 2, low, high, pvalue=0.03)
    assert verdict(comparison, significant=False) == beats
    assert verdict(comparison, "no worse", significant=False) == "not detected"


def test_no_verdict_on_an_unknown_claim_or_a_missing_interval():
    with pytest.raises(ValueError, match="'beats' or 'no worse'"):
        verdict(Comparison(0, 0, 0, 1), claim="better")
    with pytest.raises(ValueError, match="not an interval"):
        verdict(Comparison(0, np.nan, np.nan, 1))


def test_splits_in_different_units_are_refused():
    with pytest.raises(ValueError, match="percentages"):
        compare_splits([71, 69, 72], [0.70, 0.69, 0.70], test_fraction=1 / 3)
