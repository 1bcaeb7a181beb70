"""What every replication has in common.

Each public module of this package is one study. It has a frozen dataclass ``Settings``, whose
defaults are small enough to run live in a notebook; a function ``run(data, settings)`` in
``_experiment.py``, which returns tidy tables by name; and a ``STUDY`` that says what to record.
A replication's tables include ``"scores"`` and the ``"verdicts"`` that ``_claims.py`` draws from
them. Long work goes through :func:`run_jobs`.
"""

import importlib
import pkgutil
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar

import joblib
import pandas as pd
from rich.progress import track

from p2pcredit.datasets import load_loans
from p2pcredit.errors import CourseError

Tables = dict[str, pd.DataFrame]
Result = TypeVar("Result")

_checkpoints: ContextVar[Path | None] = ContextVar("checkpoints", default=None)


@dataclass(frozen=True)
class Trial:
    """A run of a few seconds on data that needs no download.

    Its tables are stored with each record, and the tests repeat it. If they come out differently,
    the code is no longer that which made the record.
    """

    dataset: str
    settings: Any


@dataclass(frozen=True, kw_only=True)
class Study:
    """One paper's experiment, and the downloads on which the book records it.

    Attributes
    ----------
    run : callable
        Takes a data set and settings, and returns tables. They are stored as CSV without their
        index, so they hold plain columns of numbers and text, and no timings.
    recordings : mapping
        The settings for each data set's name.
    trial : Trial
        The tiny run that shows whether a record is stale.
    own_trials : mapping
        A trial in its place, for each recording that runs code which ``trial`` does not reach.
    quick : sequence of str
        The recordings that take a minute or so, which the tests make again and compare.
    load : callable
        Turns a data set's name into the data set.
    """

    run: Callable[[Any, Any], Tables]
    recordings: Mapping[str, Any]
    trial: Trial
    own_trials: Mapping[str, Trial] = field(default_factory=dict)
    quick: Sequence[str] = ()
    load: Callable[[str], Any] = load_loans

    def trial_for(self, recording: str) -> Trial:
        """Give the trial that is stored with a recording."""
        return self.own_trials.get(recording, self.trial)

    def run_trial(self, trial: Trial) -> Tables:
        """Run a trial on today's code."""
        return self.run(self.load(trial.dataset), trial.settings)


def study_names() -> list[str]:
    """List the studies: each is its module's name, with hyphens."""
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    return [module.name.replace("_", "-") for module in modules if module.name[0] != "_"]


def get_study(name: str) -> Study:
    """Import a study by name."""
    if name not in study_names():
        raise CourseError(f"There is no study {name!r}. There are: {', '.join(study_names())}.")
    return importlib.import_module(f"p2pcredit.studies.{name.replace('-', '_')}").STUDY


@contextmanager
def resumable(folder: Path) -> Iterator[None]:
    """Within the block, keep the result of each job of :func:`run_jobs` in ``folder``."""
    token = _checkpoints.set(folder)
    try:
        yield
    finally:
        _checkpoints.reset(token)


def run_jobs(
    function: Callable[..., Result], jobs: Sequence[tuple[Any, ...]], description: str
) -> list[Result]:
    """Call a module-level ``function(*job)`` for each job, on all cores, and keep their order.

    While a study is being recorded this shows progress, and a job that finished before an
    interruption is not run again. One split or one model makes a good job.
    """
    folder = _checkpoints.get()
    call = joblib.delayed(joblib.Memory(folder, verbose=0).cache(function) if folder else function)
    results = joblib.Parallel(n_jobs=-1, return_as="generator")(call(*job) for job in jobs)
    return list(track(results, description, total=len(jobs)) if folder else results)
