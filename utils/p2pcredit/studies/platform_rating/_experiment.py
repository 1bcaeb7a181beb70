"""Rate the platforms, learn the rating under both protocols, and ask whether it warned."""

import numpy as np
import pandas as pd

from p2pcredit.datasets import Platforms
from p2pcredit.errors import DataError
from p2pcredit.studies._protocol import check_classes
from p2pcredit.studies._study import Tables
from p2pcredit.studies.platform_rating._claims import judge_claims
from p2pcredit.studies.platform_rating._classifiers import as_published, nested
from p2pcredit.studies.platform_rating._failures import failure_tables
from p2pcredit.studies.platform_rating._limits import limit_tables
from p2pcredit.studies.platform_rating._models import MAX_LENGTH
from p2pcredit.studies.platform_rating._ratings import index_table, paper_rating, rating_table
from p2pcredit.studies.platform_rating._settings import MIN_PER_CLASS, Settings


def run(platforms: Platforms, settings: Settings) -> Tables:
    """Learn the binary and the ternary rating, from the ratios as they are and min-max scaled.

    Returns
    -------
    dict of DataFrame
        ``scores`` has a row per protocol, split, arm, model, ``specification`` and ``task``; as
        published, its one row is the mean over the search's own folds. Its ``stopped`` counts the
        fits that reached the bound on iterations, and ``bound_used`` is the share of it they took.
        ``indexes`` and ``ratings`` describe the labels, ``history`` and ``genes`` the published
        searches, and ``choices`` and ``roc`` the fair folds. ``ranges`` and ``search_length`` show
        whether the searches' limits bind.
        ``failure_scores`` and ``failure_roc`` are there if at least 20 platforms failed and 20
        did not. ``verdicts`` judges the paper's claims, and ``questions`` some that it does not
        make.
    """
    rating = paper_rating(platforms).fit(platforms.X)
    ratios, rated = rating.transform(platforms.X), rating.rate(platforms.X)
    classes = rated["rating"].cat.rename_categories("platforms rated {}".format)
    check_classes(platforms.name, ratios, classes, MIN_PER_CLASS)
    _check_lengths(platforms, ratios)
    published, fair = as_published(ratios, rated, settings), nested(ratios, rated, settings)
    tables = {
        **published,
        **fair,
        "scores": pd.concat([published["scores"], fair["scores"]], ignore_index=True),
        "indexes": index_table(platforms, rating, settings),
        "ratings": rating_table(rated["rating"], platforms.y),
        **failure_tables(platforms, settings),
    }
    tables |= limit_tables(tables, settings.folds)
    return tables | judge_claims(tables, rated, platforms.y, settings.folds)


def _check_lengths(platforms: Platforms, ratios: np.ndarray) -> None:
    if np.linalg.norm(ratios, axis=1).max() > MAX_LENGTH:
        largest = pd.Series(np.abs(ratios).max(axis=0), platforms.X.columns)
        raise DataError(
            f"In {platforms.name}, {largest.idxmax()!r} gives one platform a ratio of "
            f"{largest.max():,.0f}, which is too large for the paper's polynomial kernel. Check "
            "the extreme values of that column: where less is better, a tiny one is the cause."
        )
