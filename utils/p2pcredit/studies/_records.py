"""Results on the downloads, stored with the book so that it builds offline."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from p2pcredit import paths
from p2pcredit.datasets import Table, cache_folder
from p2pcredit.errors import CourseError
from p2pcredit.files import fingerprint, replacing
from p2pcredit.studies._study import Tables, get_study, resumable, study_names

RESULTS = paths.DATA / "results"
COMMAND = "p2pcredit build --data all"


@dataclass(frozen=True, repr=False)
class Record:
    """One study's result on one data set; ``record["verdicts"]`` is a table.

    ``label`` is the Markdown that a notebook shows above anything that it takes from here.
    ``trial`` holds the tables of the study's :class:`Trial`, as the same code made them.
    """

    study: str
    dataset: str
    rows: int
    data_sha256: str
    settings: dict[str, Any]
    tables: Tables
    trial: Tables

    def __getitem__(self, table: str) -> pd.DataFrame:
        return self.tables[table]

    def __repr__(self) -> str:
        return f"<{self.study} recorded on {self.dataset}: {', '.join(self.tables)}>"

    @property
    def label(self) -> str:
        settings = ", ".join(f"`{name}={value}`" for name, value in self.settings.items())
        return (
            f"> **Recorded result** on `{self.dataset}` ({self.rows:,} rows, data hash "
            f"`{self.data_sha256[:8]}`), not computed on this page. `{COMMAND}` makes it again. "
            f"Settings: {settings}."
        )


def data_hash(data: Table) -> str:
    """Hash a table's values and the role of each column."""
    values = pd.util.hash_pandas_object(data.frame, index=False).to_numpy().tobytes()
    return hashlib.sha256(values + data.roles.to_json().encode()).hexdigest()


def plain_settings(settings: Any) -> dict[str, Any]:
    """Give a study's settings as they are stored."""
    return json.loads(json.dumps(asdict(settings)))


def record(
    study: str, dataset: str, *, results: Path = RESULTS, checkpoints: Path | None = None
) -> Record:
    """Run a study with its recording settings, and store its tables under ``results``.

    Finished jobs are kept in ``checkpoints``, by default in the user's cache, and serve again for
    as long as the package's code is the same. The stored result is replaced only on success.
    """
    experiment = get_study(study)
    if dataset not in experiment.recordings:
        raise CourseError(f"{study} is recorded on {', '.join(experiment.recordings)} only.")
    data, settings = experiment.load(dataset), experiment.recordings[dataset]
    code = fingerprint(paths.modelling_code(), root=paths.PACKAGE)
    with resumable((checkpoints or cache_folder() / "checkpoints") / code[:16]):
        tables = experiment.run(data, settings)

    about = {
        "study": study,
        "dataset": dataset,
        "rows": len(data),
        "data_sha256": data_hash(data),
        "settings": plain_settings(settings),
    }
    with replacing(results / study / dataset) as folder:
        (folder / "record.json").write_text(json.dumps(about, indent=2) + "\n", encoding="utf-8")
        _write_tables(tables, folder)
        _write_tables(experiment.run_trial(experiment.trial_for(dataset)), folder / "trial")
    return load_record(study, dataset, results=results)


def load_record(study: str, dataset: str, *, results: Path = RESULTS) -> Record:
    """Read a stored result. This needs no download."""
    folder = results / study / dataset
    if not folder.is_dir():
        raise CourseError(f"{study} has no recorded result on {dataset}. Run `{COMMAND}`.")
    about = json.loads((folder / "record.json").read_text(encoding="utf-8"))
    return Record(**about, tables=_read_tables(folder), trial=_read_tables(folder / "trial"))


def _write_tables(tables: Tables, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for name, table in tables.items():
        table.to_csv(folder / f"{name}.csv", index=False, float_format="%.6g")


def _read_tables(folder: Path) -> Tables:
    return {
        path.stem: pd.read_csv(path, keep_default_na=False, na_values=[""])
        for path in sorted(folder.glob("*.csv"))
    }


def recorded_verdicts() -> pd.DataFrame:
    """Stack the ``"verdicts"`` table of every record that has one, by ``study`` and ``dataset``."""
    records = (
        load_record(study, dataset)
        for study in study_names()
        for dataset in get_study(study).recordings
    )
    tables = {(r.study, r.dataset): r["verdicts"] for r in records if "verdicts" in r.tables}
    keys = ["study", "dataset"]
    return pd.concat(tables, names=keys).reset_index(keys).reset_index(drop=True)
