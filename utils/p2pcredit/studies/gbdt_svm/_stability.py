"""Whether GBDT-SVM's error rates vary less from split to split, and how well a test can tell."""

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy import special

from p2pcredit.studies._protocol import AS_PUBLISHED, by_split
from p2pcredit.studies._verdicts import LEVEL, NOT_TESTABLE
from p2pcredit.studies.gbdt_svm._models import PAPERS_MODEL, RIVALS
from p2pcredit.studies.gbdt_svm._settings import TEST_FRACTION
from p2pcredit.validation import holm

ERRORS = {"type_1_error": "Type I", "type_2_error": "Type II"}
LEAST_SPLITS = 15  # with fewer, the test too often misses an SD that is half the rival's
PAPERS_DEFAULTS = 2_205


def sd_ratio(a: ArrayLike, b: ArrayLike) -> dict[str, float]:
    """Give the SD of ``a`` over that of its partner ``b``, its 95% interval and its p-value.

    This is the test of Pitman (1939) and Morgan (1939): two paired results have the same variance
    just when their sum and their difference are uncorrelated.
    """
    (var_a, both), (_, var_b) = np.cov(np.array([a, b], dtype=float))
    df = np.size(a) - 2
    with np.errstate(divide="ignore", invalid="ignore"):
        error = 2 * np.sqrt(max(var_a * var_b - both**2, 0) / df)
        t = (var_a - var_b) / error if var_a != var_b else 0.0
        # The variance ratios that the test would not reject solve a quadratic equation.
        middle = var_a * var_b + (special.stdtrit(df, 1 - LEVEL / 2) * error) ** 2 / 2
        reach = np.sqrt(middle**2 - (var_a * var_b) ** 2)
        return {
            "ratio": np.sqrt(var_a / var_b),
            "low": np.sqrt(middle - reach) / var_b,
            "high": np.sqrt(middle + reach) / var_b,
            "pvalue": 2 * special.stdtr(df, -abs(t)),
        }


def stability_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Compare the SD of each error rate, over the splits as published, with each rival's."""
    rows = []
    for metric, error in ERRORS.items():
        rates = by_split(scores, AS_PUBLISHED, metric)["all"]
        ours = rates[PAPERS_MODEL]
        rows += [
            {"error": error, "rival": rival, "sd": ours.std(), "rival_sd": rates[rival].std()}
            | (sd_ratio(ours, rates[rival]) if len(rates) >= LEAST_SPLITS else {})
            for rival in RIVALS
        ]
    table = pd.DataFrame(rows)
    if "pvalue" not in table:
        return table.assign(verdict=NOT_TESTABLE)
    table["p_holm"] = holm(table["pvalue"].to_numpy())
    direction = np.where(table["sd"] < table["rival_sd"], "holds", "reversed")
    return table.assign(verdict=np.where(table["p_holm"] < LEVEL, direction, "not detected"))


def stability_power(
    ratio: float, *, splits: int = 20, heavy_tails: bool = False, tables: int = 400, seed: int = 0
) -> float:
    """Simulate how often the stability test gives p < 0.05 when the true SD ratio is ``ratio``.

    Each simulated table has the paper's 2,205 defaults, and its splits overlap as real ones do. A
    model's Type II error on a split has three parts, of equal variance: its mean loss on the test
    loans, a mean over the training loans, and the luck of the fit. The two models' values for a
    loan have a correlation of 0.5. With ``heavy_tails`` the luck follows Laplace's distribution.

    Examples
    --------
    >>> stability_power(0.0, tables=10)
    1.0
    """
    random = np.random.default_rng(seed)
    n, rejected = PAPERS_DEFAULTS, 0
    tested = np.tile(np.arange(n) < TEST_FRACTION * n, (splits, 1))
    for _ in range(tables):
        # Axes: the part, the model, and the loan or the split.
        values = (random.normal(size=(2, 1, n)) + random.normal(size=(2, 2, n))) / np.sqrt(2)
        test = random.permuted(tested, axis=1).T
        parts = [
            own @ rows / np.sqrt(rows[:, 0].sum())
            for own, rows in zip(values, [test, ~test], strict=True)
        ]
        size = (2, splits)
        luck = random.laplace(0, 0.5**0.5, size) if heavy_tails else random.normal(size=size)
        ours, rivals = sum(parts) + luck
        rejected += int(sd_ratio(ratio * ours, rivals)["pvalue"] < LEVEL)
    return rejected / tables
