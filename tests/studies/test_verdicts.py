from dataclasses import replace

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
from scipy import stats

from p2pcredit import plots, studies
from p2pcredit.validation import Comparison


@pytest.fixture
def verdicts():
    evidence = {
        "clear": (Comparison(0.02, 0.01, 0.03, 0.001), "beats"),
        "worse": (Comparison(-0.02, -0.03, -0.01, 0.002), "beats"),
        "level": (Comparison(0.0, -0.004, 0.004, 0.9), "no worse"),
        "no data": (None, "beats"),
    }
    return studies.judge(
        [
            studies.Claim(claim=claim, published="", as_published="", fair=fair, kind=kind)
            for claim, (fair, kind) in evidence.items()
        ]
    )


def test_each_claim_gets_the_verdict_of_its_own_kind(verdicts):
    assert verdicts["verdict"].tolist() == ["holds", "reversed", "holds", "not testable"]


def claim(difference, error, *, splits=10, **fields):
    fair = Comparison.from_standard_error(difference, error, df=splits - 1)
    words = {"claim": "A beats B", "published": "", "as_published": ""} | fields
    return studies.Claim(**words, fair=fair, splits=splits)


def test_no_worse_takes_its_p_value_against_the_margin():
    gains = np.random.default_rng(0).normal(0, 0.006, 10)
    judged = studies.judge([claim(gains.mean(), stats.sem(gains), kind="no worse")])
    assert judged.at[0, "pvalue"] == pytest.approx(stats.ttest_1samp(gains, -0.005).pvalue)


def test_holm_runs_over_the_primary_tests_and_can_undo_a_verdict():
    borderline = claim(0.024, 0.01)  # p = 0.04
    assert studies.judge([borderline]).at[0, "verdict"] == "holds"
    judged = studies.judge(
        [
            borderline,
            claim(0, 0.01, claim="another"),
            replace(borderline, claim="aside", standing="exploration"),
            replace(borderline, claim="untested", fair=None),
        ]
    )
    assert judged["verdict"].tolist() == ["not detected", "not detected", "holds", "not testable"]
    assert judged["p_holm"].dropna().tolist() == pytest.approx([2 * borderline.fair.pvalue, 1])
    assert studies.primary(judged)["claim"].tolist() == ["A beats B", "another", "untested"]


def test_specifications_that_disagree_give_no_single_answer():
    gains = [("firm", 0.05), ("firm", 0.04), ("fragile", 0.05), ("fragile", 0.0)]
    judged = studies.judge([claim(gain, 0.001, claim=name) for name, gain in gains], fork="tuning")
    assert judged["answer"].tolist() == ["holds"] * 2 + ["depends on tuning"] * 2


@pytest.mark.parametrize("splits", [5, 10, 20])
def test_an_effect_of_the_detectable_size_is_found_four_times_in_five(splits):
    size = studies.judge([claim(0, 1 / np.sqrt(splits), splits=splits)]).at[0, "detectable"]
    samples = np.random.default_rng(0).normal(size, 1, (20_000, splits))
    found = stats.ttest_1samp(samples, 0, axis=1).pvalue < 0.05
    assert found.mean() == pytest.approx(0.8, abs=0.015)


def test_the_summary_leads_with_the_verdict_and_marks_what_is_not_primary():
    judged = studies.judge([claim(0.02, 0.001), claim(0, 1, claim="C", standing="not the paper's")])
    summary = studies.verdict_summary(judged)
    assert summary.iloc[0].tolist()[:2] == ["holds", "+0.0200 (+0.0177 to +0.0223)"]
    assert list(summary.index) == ["A beats B", "C [not the paper's]"]


def test_the_plot_draws_every_specification_on_every_data_set():
    judged = studies.judge([claim(0.02, 0.001), claim(-0.01, 0.001, specification="tuned")])
    ax = plots.plot_verdicts(pd.concat(judged.assign(dataset=name) for name in ("one", "two")))
    marks = [line for line in ax.lines if line.get_marker() in "oD" and len(line.get_xdata())]
    drawn = [(line.get_marker(), line.get_xdata()[0]) for line in marks]
    assert drawn == [("o", 0.02), ("D", -0.01)] * 2
    assert len({line.get_ydata()[0] for line in marks}) == 4
    assert len({line.get_color() for line in marks}) == 2
    plt.close(ax.figure)
