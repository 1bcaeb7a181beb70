import os
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from p2pcredit import datasets, studies
from p2pcredit.cli import app
from p2pcredit.course import build
from p2pcredit.errors import CourseError
from p2pcredit.paths import COURSE_ROOT
from p2pcredit.studies import _records
from p2pcredit.studies._study import run_jobs

RECORDINGS = [
    (name, dataset)
    for name in studies.study_names()
    for dataset in studies.get_study(name).recordings
]
QUICK = [
    (name, dataset) for name, dataset in RECORDINGS if dataset in studies.get_study(name).quick
]

needs_downloads = pytest.mark.skipif(
    "P2PCREDIT_DOWNLOADS" not in os.environ, reason="P2PCREDIT_DOWNLOADS names no downloads"
)


@pytest.fixture(scope="module", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("P2PCREDIT_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


def test_the_readme_gives_each_primary_gain_as_recorded():
    readme = (COURSE_ROOT / "README.md").read_text(encoding="utf-8").replace("\N{MINUS SIGN}", "-")
    names = {"bondora-prepared": "Bondora", "taiwan-cards": "Cards", "wdzj-2017": "Platforms"}
    gains = studies.primary(studies.recorded_verdicts()).query("kind == 'beats'")
    pairs = gains[gains["dataset"].isin(names)].groupby(["claim", "dataset"])
    assert len(pairs) == gains["claim"].nunique()
    for (claim, dataset), pair in pairs:
        cells = [
            f"{row.verdict}: {row.difference:+z.3f} ({row.low:+z.3f} to {row.high:+z.3f})"
            for row in pair.itertuples()
        ]
        assert f"| {' | '.join([claim, names[dataset], *cells])} |" in readme


@pytest.mark.parametrize(("name", "dataset"), RECORDINGS)
def test_each_record_was_made_with_the_current_settings(name, dataset):
    stored = studies.load_record(name, dataset)
    assert stored.settings == _records.plain_settings(studies.get_study(name).recordings[dataset])
    assert min(map(len, stored.tables.values())) > 0


def changed_columns(fresh, stored):
    """Another processor rounds differently, which breaks a few ties and moves an AUC by 0.001.

    So a column counts as changed when over one in twenty of its numbers move by 0.003. P-values
    magnify such dust, and follow from the other columns.
    """
    assert fresh.keys() == stored.keys()
    for name, table in stored.items():
        assert (list(fresh[name]), len(fresh[name])) == (list(table), len(table)), name
    return [
        (name, column)
        for name, table in stored.items()
        for column, values in table.select_dtypes("number").dropna(axis=1, how="all").items()
        if column not in ("pvalue", "p_holm", "mcnemar_p")
        and np.isclose(fresh[name][column].astype(float), values, 1e-4, 0.003, True).mean() < 0.95
    ]


@pytest.mark.parametrize("name", studies.study_names())
def test_todays_code_repeats_the_trial_stored_with_each_record(name):
    study = studies.get_study(name)
    run = cache(study.run_trial)
    for dataset in study.recordings:
        fresh = run(study.trial_for(dataset))
        changed = changed_columns(fresh, studies.load_record(name, dataset).trial)
        assert not changed, f"The results have changed: record {name} on {dataset} again."


def test_a_trial_notices_a_changed_model():
    study = studies.get_study("gbdt-svm")
    longer = replace(study.trial, settings=replace(study.trial.settings, trees=12))
    stored = studies.load_record("gbdt-svm", "bondora-prepared").trial
    assert ("scores", "auc") in changed_columns(study.run_trial(longer), stored)


@pytest.mark.parametrize(("name", "dataset"), RECORDINGS)
def test_every_replication_lays_out_its_scores_alike(name, dataset):
    stored = studies.load_record(name, dataset)
    if "verdicts" not in stored.tables:
        pytest.skip("a descriptive study")
    assert list(stored["scores"])[:4] == ["protocol", "split", "arm", "model"]
    assert {"as published", "fair"} <= set(stored["scores"]["protocol"])


@needs_downloads
@pytest.mark.parametrize(("name", "dataset"), RECORDINGS)
def test_each_record_was_made_from_the_current_data(name, dataset):
    data = studies.get_study(name).load(dataset)
    assert studies.load_record(name, dataset).data_sha256 == _records.data_hash(data)


@needs_downloads
@pytest.mark.parametrize(("name", "dataset"), QUICK)
def test_the_quick_records_come_out_the_same_again(name, dataset, tmp_path):
    stored = studies.load_record(name, dataset)
    fresh = studies.record(name, dataset, results=tmp_path, checkpoints=tmp_path / "jobs")
    assert fresh.tables.keys() == stored.tables.keys()
    for table in stored.tables:
        pd.testing.assert_frame_equal(fresh[table], stored[table], atol=1e-4, rtol=1e-3, obj=table)


@needs_downloads
def test_build_with_all_data_records_every_study_before_it_builds(monkeypatch, tmp_path):
    steps = []
    monkeypatch.setattr(studies, "record", lambda *recording: steps.append(recording))
    monkeypatch.setattr(
        build, "build_book", lambda *_, only: steps.append("build") or build.Build(tmp_path, 0, 0)
    )
    assert CliRunner().invoke(app, ["build", "--data", "all"]).exit_code == 0
    assert steps == [*RECORDINGS, "build"]


def test_build_with_all_data_names_a_missing_download(monkeypatch, tmp_path):
    monkeypatch.delenv("P2PCREDIT_DOWNLOADS", raising=False)
    monkeypatch.setenv("P2PCREDIT_CACHE", str(tmp_path))
    assert "p2pcredit fetch" in str(CliRunner().invoke(app, ["build", "--data", "all"]).exception)


@dataclass(frozen=True)
class Settings:
    numbers: tuple = (1, 2, 3)


def square(number, folder):
    if (folder / f"fail-{number}").exists():
        raise RuntimeError("cut short")
    with (folder / "calls").open("a") as calls:
        calls.write(str(number))
    return number**2


@pytest.fixture
def record_squares(tmp_path, monkeypatch):
    def run(data, settings):
        squares = run_jobs(square, [(number, tmp_path) for number in settings.numbers], "Squares")
        return {"squares": pd.DataFrame({"name": ["None", "NA", "c"], "square": squares})}

    study = studies.Study(
        run=run,
        recordings={"few": Settings()},
        trial=studies.Trial("few", Settings((4, 5, 6))),
        load=lambda _: datasets.simulate_loans(50),
    )
    monkeypatch.setattr(_records, "get_study", lambda _: study)
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    return lambda checkpoints="jobs": studies.record(
        "toy", "few", results=tmp_path / "results", checkpoints=tmp_path / checkpoints
    )


def test_a_record_keeps_its_tables_and_says_that_it_is_recorded(record_squares):
    made = record_squares()
    assert made["squares"].to_dict("list") == {"name": ["None", "NA", "c"], "square": [1, 4, 9]}
    assert made.trial["squares"]["square"].tolist() == [16, 25, 36]
    for expected in ["Recorded", "50 rows", "p2pcredit build --data all", "numbers=[1, 2, 3]"]:
        assert expected in made.label


def test_an_interrupted_recording_resumes(record_squares, tmp_path):
    (tmp_path / "fail-3").touch()
    with pytest.raises(RuntimeError):
        record_squares()
    (tmp_path / "fail-3").unlink()
    record_squares()
    assert (tmp_path / "calls").read_text() == "123" + "456"


def test_a_failed_recording_leaves_the_stored_one(record_squares, tmp_path):
    record_squares()
    (tmp_path / "fail-2").touch()
    with pytest.raises(RuntimeError):
        record_squares("other jobs")
    assert len(studies.load_record("toy", "few", results=tmp_path / "results")["squares"]) == 3


def test_a_missing_record_names_the_command(tmp_path):
    with pytest.raises(CourseError, match="--data all"):
        studies.load_record("toy", "few", results=tmp_path)


def test_the_data_hash_sees_one_changed_value():
    loans = datasets.simulate_loans(50)
    before = _records.data_hash(loans)
    assert _records.data_hash(datasets.simulate_loans(50)) == before
    loans.frame.loc[7, "dti"] += 0.1
    assert _records.data_hash(loans) != before
