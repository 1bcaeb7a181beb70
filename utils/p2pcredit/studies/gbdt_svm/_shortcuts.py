"""What the shortcuts change: an approximate SVM, the shared-leaf kernel, and few trees."""

from typing import Any

import pandas as pd
from sklearn.base import clone

from p2pcredit.studies._protocol import FAIR, stack
from p2pcredit.studies._study import run_jobs
from p2pcredit.studies.gbdt_svm._models import (
    DEFAULTS,
    PAPERS_MODEL,
    TUNED,
    default_models,
    tunable_models,
)
from p2pcredit.studies.gbdt_svm._one_split import Sample, prepare_split
from p2pcredit.studies.gbdt_svm._rivals import EXACT_ROWS
from p2pcredit.studies.gbdt_svm._settings import Settings
from p2pcredit.studies.gbdt_svm._tuning import TREES, TREES_STEP, Choice, with_choices

# With eight leaves in a tree, this is what SVC's default, gamma="scale", comes to.
SCALE_GAMMA = 8 / 7


def shortcut_table(
    sample: Sample, choices: list[dict[str, Choice]], settings: Settings
) -> pd.DataFrame:
    """Give the fair AUC ``as_run``, and ``without`` each shortcut. ``choices`` is by split.

    The kernels are compared on as many loans as an exact SVM can take.
    """
    jobs: dict[tuple[str, str, int], tuple] = {}
    for number, chosen in enumerate(choices):
        seed = settings.seed + number
        defaults = default_models(settings.trees, settings.epochs, seed)
        tuned = with_choices(tunable_models(settings.trees, seed), chosen)
        trees = TREES[PAPERS_MODEL]
        longer = {trees: TREES_STEP * chosen[PAPERS_MODEL].settings[trees]}
        jobs["few trees", TUNED, number] = sample, tuned[PAPERS_MODEL], longer, None, seed
        for specification, models in {DEFAULTS: defaults, TUNED: tuned}.items():
            rough, exact = models["SVM"].set_params(exact_rows=0), {"exact_rows": EXACT_ROWS}
            jobs["approximate SVM", specification, number] = sample, rough, exact, EXACT_ROWS, seed
        rbf = {"form": "kernel", "kernel": "rbf", "gamma": SCALE_GAMMA}
        linear = defaults[PAPERS_MODEL]
        jobs["shared-leaf kernel", DEFAULTS, number] = sample, linear, rbf, EXACT_ROWS, seed
    results = run_jobs(_with_and_without, list(jobs.values()), "Shortcuts")
    return stack(dict(zip(jobs, results, strict=True)), "shortcut", "specification", "split")


def _with_and_without(
    sample: Sample, model: Any, change: dict[str, Any], rows: int | None, seed: int
) -> pd.DataFrame:
    split = sample.split(seed)
    prepared = prepare_split(sample, "all", split._replace(train=split.train[:rows]), FAIR, seed)
    changed = clone(model).set_params(**change)
    return pd.DataFrame([{"as_run": prepared.auc(clone(model)), "without": prepared.auc(changed)}])
