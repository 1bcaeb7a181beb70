"""Run the models on repeated 70:30 splits under each protocol, and tabulate how they did."""

import numpy as np
import pandas as pd

from p2pcredit.datasets import Loans
from p2pcredit.errors import DataError
from p2pcredit.studies._protocol import (
    AS_PUBLISHED,
    FAIR,
    KEYS,
    borrowers,
    copy_groups,
    draw_loans,
    quarters,
)
from p2pcredit.studies._study import Tables, run_jobs
from p2pcredit.studies.gbdt_svm._claims import judge_claims
from p2pcredit.studies.gbdt_svm._indicators import audit_table, indicator_groups
from p2pcredit.studies.gbdt_svm._models import (
    DEFAULTS,
    TUNED,
    default_models,
    tunable_models,
)
from p2pcredit.studies.gbdt_svm._one_split import (
    OVERSAMPLED_FIRST,
    Row,
    Sample,
    fair_split,
    more_trees,
    published_split,
)
from p2pcredit.studies.gbdt_svm._settings import PAPERS_LOANS, Settings
from p2pcredit.studies.gbdt_svm._shortcuts import shortcut_table
from p2pcredit.studies.gbdt_svm._stability import stability_table
from p2pcredit.studies.gbdt_svm._tuning import TREES, Choice, with_choices

MIN_LOANS = 500


def run(loans: Loans, settings: Settings) -> Tables:
    """Compare GBDT-SVM with its rivals, and with itself without the audit fields.

    ======================  ======================================================================
    Protocol                Order of the steps
    ======================  ======================================================================
    ``as published``        scale at most 17,092 loans, split, oversample the training loans
    ``fair``                split by borrower, learn the scaling from the training loans,
                            oversample them; the AUC is within quarters
    ``oversampled first``   scale, oversample, split: a common mistake, which the paper avoids
    ======================  ======================================================================

    The fair protocol has two specifications: ``the paper's`` gives every model its library's
    defaults, and ``all tuned`` gives each the same search, inside the training loans.

    Returns
    -------
    dict of DataFrame
        ``scores`` has a row per protocol, split, arm, model and specification. The model
        ``best rival`` repeats the row of the rival that was ``chosen`` inside the training loans.
        ``tuning`` lists the settings found, ``verdicts`` judges the claims on AUC, and
        ``stability`` those on the spread of the error rates. ``groups`` places each feature in a
        group, and ``audit`` is :func:`audit_table` if there are audit fields. ``shortcuts``
        shows what the choices made for speed do to the AUC.
    """
    loans = draw_loans(loans, settings.sample, seed=settings.seed)
    if len(loans) < MIN_LOANS:
        raise DataError(f"This study needs {MIN_LOANS} loans, but {loans.name} gives {len(loans)}.")
    whole = Sample(_arms(loans), loans.y.to_numpy(), borrowers(loans), quarters(loans))
    fair, choices = _fair(whole, settings)
    scores = pd.DataFrame(_as_published(loans, settings) + fair)
    tables = {
        "scores": scores[[*KEYS, *scores.columns.drop(KEYS)]],
        "tuning": _tuning_table(choices),
        "verdicts": judge_claims(scores),
        "stability": stability_table(scores),
        "groups": indicator_groups(loans).astype(str).reset_index(),
    }
    if "no audit" in whole.arms and len(levels := audit_table(loans, seed=settings.seed)):
        tables["audit"] = levels
    if settings.side_splits:
        tables["shortcuts"] = shortcut_table(whole, choices[: settings.side_splits], settings)
    return tables


def _arms(loans: Loans) -> dict[str, pd.DataFrame]:
    audit = loans.columns("audit")
    if 0 < len(audit) < loans.X.shape[1]:
        return {"all": loans.X, "no audit": loans.X.drop(columns=audit)}
    return {"all": loans.X}


def _as_published(loans: Loans, settings: Settings) -> list[Row]:
    loans = draw_loans(loans, PAPERS_LOANS, seed=settings.seed)
    sample = Sample(_arms(loans), loans.y.to_numpy(), copy_groups(loans.X), np.zeros(len(loans)))
    designs = [(AS_PUBLISHED, number) for number in range(settings.splits)]
    designs += [(OVERSAMPLED_FIRST, number) for _, number in designs[: settings.side_splits]]
    jobs = []
    for protocol, number in designs:
        seed = settings.seed + number
        jobs.append((sample, default_models(settings.trees, settings.epochs, seed), protocol, seed))
    results = run_jobs(published_split, jobs, "Splits as published")
    return [
        {"protocol": protocol, "split": number, "specification": DEFAULTS, **row}
        for (protocol, number), rows in zip(designs, results, strict=True)
        for row in rows
    ]


def _fair(sample: Sample, settings: Settings) -> tuple[list[Row], list[dict[str, Choice]]]:
    """Give the rows of ``scores``, and what tuning chose on each split."""
    seeds = range(settings.seed, settings.seed + settings.fair_splits)
    trees, epochs = settings.trees, settings.epochs
    jobs = [(sample, default_models(trees, epochs, seed), 0, seed) for seed in seeds]
    untuned = run_jobs(fair_split, jobs, "Fair splits, with default settings")
    jobs = [(sample, tunable_models(trees, seed), settings.budget, seed) for seed in seeds]
    tuned = run_jobs(fair_split, jobs, "Fair splits, all tuned")
    choices = [chosen for _, chosen in tuned]
    boosters = [
        (sample, with_choices(tunable_models(trees, seed), {n: chosen[n] for n in TREES}), seed)
        for seed, chosen in zip(seeds, choices, strict=True)
    ]
    grown = run_jobs(more_trees, boosters, "Fair splits, with more trees")
    for chosen, (_, last) in zip(choices, grown, strict=True):
        for name, step in last.items():
            before = chosen[name]
            chosen[name] = Choice(before.settings | step.settings, step.score, before.tried + 1)
    # A booster's last row replaces its earlier one.
    scores = {
        (number, specification, row["arm"], row["model"]): row
        | {"protocol": FAIR, "split": number, "specification": specification}
        for specification, results in [(DEFAULTS, untuned), (TUNED, tuned), (TUNED, grown)]
        for number, (rows, _) in enumerate(results)
        for row in rows
    }
    return list(scores.values()), choices


def _tuning_table(choices: list[dict[str, Choice]]) -> pd.DataFrame:
    rows = [
        (number, model, name.removeprefix("estimator__"), value, choice.tried)
        for number, chosen in enumerate(choices)
        for model, choice in chosen.items()
        for name, value in choice.settings.items()
    ]
    return pd.DataFrame(rows, columns=["split", "model", "setting", "value", "tried"])
