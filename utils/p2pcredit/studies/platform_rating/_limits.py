"""Evidence on whether our limits bind: the length of the nested search, and the genes' ranges."""

import numpy as np
import pandas as pd

from p2pcredit.studies._protocol import FAIR, by_split
from p2pcredit.studies._study import Tables
from p2pcredit.studies.platform_rating._claims import METRICS
from p2pcredit.studies.platform_rating._classifiers import LONG_SEARCH
from p2pcredit.studies.platform_rating._models import SPACES
from p2pcredit.validation import compare_splits

EDGE = 0.05
"""A value is at an edge if it lies within this share of the range from either end."""


def limit_tables(tables: Tables, folds: int) -> Tables:
    """Return ``ranges``, and ``search_length`` if at least two folds ran the long search."""
    limits = {"ranges": _ranges(tables["choices"])}
    scores = tables["scores"]
    longer = scores.loc[scores["model"] == LONG_SEARCH, "split"].unique()
    if len(longer) > 1:
        limits["search_length"] = _search_length(scores[scores["split"].isin(longer)], folds)
    return limits


def _search_length(scores: pd.DataFrame, folds: int) -> pd.DataFrame:
    """Measure what the long search adds to the short one, on the same outer folds."""
    rows = []
    for (specification, task), own in scores.groupby(["specification", "task"], sort=False):
        column, metric = METRICS[task]
        fitness, results = (by_split(own, FAIR, name)["ratios"] for name in ("fitness", column))
        fitter = fitness[LONG_SEARCH] - fitness["tuned hybrid"]
        gain = compare_splits(
            results[LONG_SEARCH], results["tuned hybrid"], test_fraction=1 / folds
        )
        rows.append(
            {
                "specification": specification,
                "task": task,
                "folds": len(results),
                "new_winners": (fitter > 0).sum(),
                "fitness_gain": fitter.mean(),
                "metric": metric,
                "difference": gain.difference,
                "low": gain.low,
                "high": gain.high,
            }
        )
    return pd.DataFrame(rows)


def _ranges(choices: pd.DataFrame) -> pd.DataFrame:
    """Set the values that the nested searches chose beside the ends of each gene's range."""
    rows = []
    for name, space in SPACES.items():
        # A search that both specifications share is counted once.
        winners = choices[choices["model"] == f"tuned {name}"]
        winners = winners.drop_duplicates(["split", "task", *space])
        for gene, allowed in space.items():
            values = winners[gene]
            low, high = allowed.support()
            rows.append(
                {
                    "model": name,
                    "gene": gene,
                    "searches": len(values),
                    "at_low_edge": np.sum(allowed.cdf(values) < EDGE),
                    "at_high_edge": np.sum(allowed.cdf(values) > 1 - EDGE),
                    "low": low,
                    "median": values.median(),
                    "high": high,
                }
            )
    return pd.DataFrame(rows)
