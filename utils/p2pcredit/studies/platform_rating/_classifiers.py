"""Learning the rating from the ratios, as published and with the search nested."""

from itertools import product

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.preprocessing import MinMaxScaler

from p2pcredit.studies._protocol import (
    AS_PUBLISHED,
    FAIR,
    KEYS,
    Split,
    fold_splits,
    mean_curves,
    stack,
)
from p2pcredit.studies._study import Tables, run_jobs
from p2pcredit.studies.platform_rating._fitting import Row, fit_and_measure, winner
from p2pcredit.studies.platform_rating._models import (
    MAX_ITER,
    SINGLE_KERNELS,
    SPACES,
    SPECIFICATIONS,
    Kernel,
    genetic_search,
    untuned_models,
)
from p2pcredit.studies.platform_rating._settings import Settings

TASKS = ("binary", "ternary")
# The paper mentions no scaling, yet its untuned accuracies resemble those after min-max scaling.
ARMS = ("ratios", "min-max")
BEST_SINGLE = "best single kernel"
LONG_SEARCH = "long-search hybrid"
RANDOM_SEARCH = "random-search hybrid"

_MEASURES = ["accuracy", "balanced_accuracy", "auc"]


def as_published(ratios: np.ndarray, rated: pd.DataFrame, settings: Settings) -> Tables:
    """Scale and search on all platforms, and report each model on the search's own folds."""
    cases = list(product(SPECIFICATIONS, TASKS))
    size = settings.population, settings.generations, settings.inner_folds, settings.seed
    jobs = [(ratios, _labels(rated, task), kernel, *size) for kernel, task in cases]
    results = run_jobs(_search_and_report, jobs, "The paper's protocol")
    parts = {
        (SPECIFICATIONS[kernel], task): part
        for (kernel, task), part in zip(cases, results, strict=True)
    }
    tables = {
        name: stack({case: part[name] for case, part in parts.items()}, "specification", "task")
        for name in ("scores", "history", "genes")
    }
    return {
        "scores": _scores(tables["scores"].assign(protocol=AS_PUBLISHED, split=0)),
        "history": tables["history"].assign(arm="ratios"),
        "genes": tables["genes"].assign(arm="ratios"),
    }


def nested(ratios: np.ndarray, rated: pd.DataFrame, settings: Settings) -> Tables:
    """Test every model on outer folds that neither the scaler nor any search has seen."""
    jobs = {}
    for task in TASKS:
        y = _labels(rated, task)
        splits = fold_splits(
            ratios, y, settings.folds, repeats=settings.repeats, seed=settings.seed
        )
        for fold, split in enumerate(splits):
            short = settings.nested_generations
            long = max(settings.generations, short) if fold < settings.long_folds else None
            size = settings.nested_population, short, long, settings.scaled_candidates
            seed = 2 * (1000 * settings.seed + fold)
            jobs[fold, task] = (ratios, y, split, *size, settings.inner_folds, seed)
    jobs = dict(sorted(jobs.items()))
    results = run_jobs(_outer_fold, list(jobs.values()), "Nested folds")
    folds = stack(dict(zip(jobs, results, strict=True)), "split", "task")
    folds = folds.assign(protocol=FAIR, specification=folds["kernel"].map(SPECIFICATIONS))
    drawn = folds.query("task == 'binary' and arm == 'ratios'").groupby("specification", sort=False)
    chosen = ["split", "arm", "model", "specification", "task", "chosen", "candidates"]
    return {
        "scores": _scores(folds).assign(fitness=folds["fitness"]),
        "choices": folds.dropna(subset="fitness")[[*chosen, *SPACES["hybrid"]]],
        "roc": stack({name: mean_curves(rows) for name, rows in drawn}, "specification"),
    }


def _scores(rows: pd.DataFrame) -> pd.DataFrame:
    table = rows[[*KEYS, "specification", "task", *_MEASURES, "stopped"]]
    return table.assign(bound_used=rows["iterations"] / MAX_ITER)


def _labels(rated: pd.DataFrame, task: str) -> np.ndarray:
    """In the binary task ALERT is the positive class, as a default is elsewhere."""
    labels = rated["alert"] if task == "binary" else rated["rating"].cat.codes
    return labels.to_numpy(dtype=int)


def _search_and_report(
    ratios: np.ndarray,
    y: np.ndarray,
    kernel: Kernel,
    population: int,
    generations: int,
    n_folds: int,
    seed: int,
) -> Tables:
    folds = fold_splits(ratios, y, n_folds, seed=seed)
    search = genetic_search("hybrid", kernel, population, generations, folds, seed).fit(ratios, y)
    tuned, _ = winner(search, generations)
    inputs = {"ratios": ratios, "min-max": MinMaxScaler().fit_transform(ratios)}
    models = {(arm, name): model for arm in ARMS for name, model in untuned_models(kernel).items()}
    rows = pd.DataFrame(
        {"arm": arm, "model": name, **fit_and_measure(model, inputs[arm], y, split)}
        for (arm, name), model in (models | {("ratios", "tuned hybrid"): tuned}).items()
        for split in folds
    )
    summary = dict.fromkeys(_MEASURES, "mean") | {"iterations": "max", "stopped": "sum"}
    weight = clone(tuned).fit(ratios, y).weight_
    return {
        "scores": rows.groupby(["arm", "model"], sort=False).agg(summary).reset_index(),
        "history": search.history_.reset_index(),
        "genes": pd.DataFrame([search.best_params_ | {"weight": weight}]),
    }


def _outer_fold(
    ratios: np.ndarray,
    y: np.ndarray,
    split: Split,
    population: int,
    generations: int,
    long_generations: int | None,
    scaled_candidates: int,
    inner_folds: int,
    seed: int,
) -> pd.DataFrame:
    train = split.train
    inputs = {"ratios": ratios, "min-max": MinMaxScaler().fit(ratios[train]).transform(ratios)}
    inner = fold_splits(ratios[train], y[train], inner_folds, seed=seed)

    def tune(name: str, kernel: Kernel, *lengths: int) -> list[Row]:
        search = genetic_search(name, kernel, population, max(lengths), inner, seed)
        search.fit(ratios[train], y[train])
        winners = (winner(search, length) for length in lengths)
        return [
            {"chosen": name, **choice, **fit_and_measure(model, ratios, y, split)}
            for model, choice in winners
        ]

    def draw(arm: str, kernel: Kernel, candidates: int) -> Row:
        search = genetic_search("hybrid", kernel, candidates, 0, inner, seed + 1)
        model, choice = winner(search.fit(inputs[arm][train], y[train]), 0)
        return {"chosen": "hybrid", **choice, **fit_and_measure(model, inputs[arm], y, split)}

    rows: dict[tuple[Kernel, str, str], Row] = {}
    # Only the polynomial differs between the specifications.
    singles = {name: tune(name, "literal", generations)[0] for name in SINGLE_KERNELS}
    for kernel in SPECIFICATIONS:
        if kernel != "literal":
            singles["polynomial"] = tune("polynomial", kernel, generations)[0]
        for arm, (name, model) in product(ARMS, untuned_models(kernel).items()):
            rows[kernel, arm, name] = fit_and_measure(model, inputs[arm], y, split)
        rows |= {(kernel, "ratios", f"tuned {name}"): row for name, row in singles.items()}
        # The inner folds choose the rival. A tie goes to the first, which is the simplest.
        rows[kernel, "ratios", BEST_SINGLE] = max(singles.values(), key=lambda row: row["fitness"])
        lengths = [generations] if long_generations is None else [generations, long_generations]
        hybrids = tune("hybrid", kernel, *lengths)
        for name, row in zip(["tuned hybrid", LONG_SEARCH], hybrids, strict=False):
            rows[kernel, "ratios", name] = row

    tried = rows["normalised", "ratios", "tuned hybrid"]["candidates"]
    rows["normalised", "ratios", RANDOM_SEARCH] = draw("ratios", "normalised", tried)
    if scaled_candidates:
        rows["literal", "min-max", RANDOM_SEARCH] = draw("min-max", "literal", scaled_candidates)
    return pd.DataFrame(
        {"kernel": kernel, "arm": arm, "model": name, **row}
        for (kernel, arm, name), row in rows.items()
    )
