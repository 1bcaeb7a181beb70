from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.model_selection import RepeatedStratifiedKFold, train_test_split

from p2pcredit import datasets, studies
from p2pcredit.errors import DataError
from p2pcredit.studies import _protocol

LOAN_STUDIES = ["ensembles", "gbdt-svm", "logistic-sbm", "thesis"]


@pytest.fixture(scope="module")
def loans():
    return datasets.load_loans("lendingclub-matured").sample(500)


def rows_of(table, rows):
    """The index repeats, as it does in a frame that was joined from parts."""
    return replace(table, frame=table.frame.iloc[rows], y=table.y.iloc[rows])


@pytest.fixture(scope="module")
def copied(loans):
    """Outcomes are noise, and each default is there six times."""
    y = np.random.default_rng(0).permutation(loans.y)
    noise = replace(loans, y=pd.Series(y, loans.y.index))
    return rows_of(noise, np.repeat(np.arange(len(y)), 1 + 5 * y))


def test_without_copies_the_splits_are_scikit_learns(loans):
    X, y = loans.X, loans.y
    folds = RepeatedStratifiedKFold(n_splits=3, n_repeats=2, random_state=4).split(X, y)
    once = train_test_split(np.arange(len(y)), test_size=0.3, stratify=y, random_state=4)
    ours = studies.fold_splits(X, y, 3, repeats=2, seed=4)
    ours.append(studies.holdout_split(X, y, 0.3, seed=4))
    for split, expected in zip(ours, [*folds, once], strict=True):
        assert [list(rows) for rows in split] == [list(rows) for rows in expected]


def test_copies_stay_together_even_with_gaps_or_another_outcome():
    rng = np.random.default_rng(0)
    X = pd.DataFrame({"a": rng.integers(0, 40, 400), "b": rng.choice(["x", None], 400)})
    y = rng.integers(0, 2, 400)
    folds = studies.fold_splits(X, y, 4)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(400))
    for train, test in [*folds, studies.holdout_split(X, y, 0.3)]:
        assert len(train) + len(test) == 400
        assert X.iloc[train].merge(X.iloc[test]).empty


@pytest.mark.parametrize("name", LOAN_STUDIES)
def test_copied_defaults_give_no_signal_to_noise(name, copied):
    study = studies.get_study(name)
    tables = study.run(copied, replace(study.trial.settings, sample=None))
    assert tables["scores"].query("protocol == 'fair'")["auc"].max() < 0.65
    if name == "thesis":  # the inner folds
        assert tables["curves"].query("arm == 'none'")["auc"].max() < 0.65
    if name == "ensembles":  # the inner folds, in which a deep forest would recognise a copy
        forest = tables["cv"].query("arm == 'application' and model == 'random forest'")
        assert forest["auc"].item() < 0.7


def test_copied_platforms_stay_together_in_every_split(monkeypatch):
    checked, split = [], _protocol._keeping_copies_together

    def watched(splitter, X, y):
        splits = split(splitter, X, y)
        rows = pd.DataFrame(X)
        checked.extend(rows.iloc[train].merge(rows.iloc[test]).empty for train, test in splits)
        return splits

    monkeypatch.setattr(_protocol, "_keeping_copies_together", watched)
    study = studies.get_study("platform-rating")
    twice = rows_of(datasets.simulate_platforms(250), np.tile(np.arange(250), 2))
    with parallel_config(backend="sequential"):
        study.run(twice, study.trial.settings)
    # Two folds each for: four published searches, two tasks, four inner searches, two side tables.
    assert checked == [True] * 2 * (4 + 2 + 4 + 2)


def test_the_guard_counts_copies_once(loans):
    few = rows_of(loans.sample(100), np.tile(np.arange(100), 9))
    with pytest.raises(DataError, match=r"25 defaults.*11 among 100 rows, counting identical"):
        studies.draw_loans(few)


def test_only_sex_and_marital_status_are_asked_for_and_the_reader_is_told(loans):
    headings = {"emp_length": "Gender", "home_ownership": "Race"}
    dictionary = loans.dictionary.rename(headings)
    dictionary.loc[["Gender", "Race"], "role"] = "protected"
    dictionary.loc["Gender", "common_name"] = "sex"
    own = replace(loans, frame=loans.frame.rename(columns=headings), dictionary=dictionary)
    drawn = studies.draw_loans(own)
    assert set(drawn.X) - set(own.X) == {"Gender"}
    assert "we have asked for `Gender`." in studies.describe_loans(drawn, own)


def test_a_pd_at_the_cut_off_is_no_default():
    measured = _protocol.measure([0, 0, 1, 1], [0.1, 0.5, 0.5, 0.9])
    assert (measured["sensitivity"], measured["specificity"], measured["auc"]) == (0.5, 1, 0.875)


def test_a_heading_stays_text():
    assert studies.listed(["a`<b>\n\n# c"]) == "`a'<b> # c`"
