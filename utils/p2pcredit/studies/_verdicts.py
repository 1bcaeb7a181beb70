"""The table in which every study passes judgement on its paper's claims."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from scipy import special

from p2pcredit.validation import BARS, Comparison, Hypothesis, holm, verdict

NOT_TESTABLE = "not testable"
POWER = 0.8
LEVEL = 0.05
_IN_FULL = {"the paper's": "the paper's specification"}

Standing = Literal["primary", "exploration", "not the paper's"]


@dataclass(frozen=True, kw_only=True)
class Claim:
    """One claim under one specification, and the evidence on it.

    Attributes
    ----------
    claim : str
        In a few words, such as "Soft voting beats logistic regression".
    specification : str
        The choices under which it was tested. The paper's own come first in a list of claims.
    standing : {"primary", "exploration", "not the paper's"}
        One of the paper's main claims, a lesser claim of the paper's, or a question of ours.
    published : str
        The paper's own figure or statement.
    as_published : str
        Our figure under the paper's protocol and metric; or why the data cannot address the claim.
    fair : Comparison or None
        The paired difference under the fair protocol, signed so that positive supports the claim.
        ``None`` if the claim is not testable.
    splits : int or None
        The number of splits behind ``fair``. ``None`` for a test on one sample, such as DeLong's.
    pooled : float
        Where ``fair`` compares loans of the same quarter, the difference over all pairs of loans.
    kind : {"beats", "no worse"}
        Which half of the verdict rule applies.
    metric : str
        What ``fair`` is a difference in.
    """

    claim: str
    specification: str = "the paper's"
    standing: Standing = "primary"
    published: str
    as_published: str
    fair: Comparison | None
    splits: int | None = None
    pooled: float = np.nan
    kind: Hypothesis = "beats"
    metric: str = "AUC"


def judge(claims: Sequence[Claim], *, fork: str = "the specification") -> pd.DataFrame:
    """Apply the verdict rule to one paper's claims on one data set.

    Parameters
    ----------
    claims : sequence of Claim
    fork : str
        What the specifications differ in, such as "the kernel".

    Returns
    -------
    DataFrame
        A row for each claim and specification. ``pvalue`` is against the claim's own bar: 0, or
        -0.005 for "no worse". ``p_holm`` corrects it over the primary rows, none of which holds or
        is reversed unless that is under 0.05. ``detectable`` is how far beyond its bar the true
        difference must be for the test, before that correction, to find it four times in five.
        ``answer`` is the ``verdict`` on which a claim's specifications agree, or else says that
        it depends on the ``fork``.
    """
    table = pd.DataFrame(map(_evidence, claims)).assign(p_holm=np.nan)
    family = (table["standing"] == "primary") & table["pvalue"].notna()
    table.loc[family, "p_holm"] = holm(table.loc[family, "pvalue"].to_numpy())
    table["verdict"] = [
        verdict(claim.fair, claim.kind, significant=not p >= LEVEL) if claim.fair else NOT_TESTABLE
        for claim, p in zip(claims, table["p_holm"], strict=True)
    ]
    agreed = table.groupby("claim")["verdict"].transform("nunique") == 1
    return table.assign(answer=table["verdict"].where(agreed, f"depends on {fork}"))


def _evidence(claim: Claim) -> dict[str, Any]:
    words = ("claim", "specification", "standing", "kind", "published", "as_published", "metric")
    fair = claim.fair or Comparison(np.nan, np.nan, np.nan, np.nan)
    df = claim.splits - 1 if claim.splits else np.inf
    critical = special.stdtrit(df, 1 - LEVEL / 2)
    error = (fair.high - fair.low) / 2 / critical
    bar = BARS[claim.kind]
    against_bar = Comparison.from_standard_error(fair.difference - bar, error, df=df)
    return {
        **{name: getattr(claim, name) for name in words},
        "difference": fair.difference,
        "low": fair.low,
        "high": fair.high,
        "pooled": claim.pooled,
        "detectable": (critical + special.stdtrit(df, POWER)) * error,
        "pvalue": against_bar.pvalue if bar else fair.pvalue,
    }


def primary(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Keep the rows on the papers' main claims."""
    return verdicts[verdicts["standing"] == "primary"]


def verdict_summary(verdicts: pd.DataFrame) -> pd.DataFrame:
    """Narrow the table from :func:`judge` to what fits a page.

    The verdict comes first, so that a phone shows it without scrolling. A column with nothing to
    say is left out. A row that is not primary is marked with its standing.
    """
    varied = verdicts["specification"].nunique() > 1
    labels = [
        row.claim
        + (f": {_IN_FULL.get(row.specification, row.specification)}" if varied else "")
        + ("" if row.standing == "primary" else f" [{row.standing}]")
        for row in verdicts.itertuples()
    ]
    interval = [
        "" if pd.isna(row.low) else f"{row.difference:+.4f} ({row.low:+.4f} to {row.high:+.4f})"
        for row in verdicts.itertuples()
    ]
    pooled = verdicts["pooled"].where((verdicts["pooled"] - verdicts["difference"]).abs() > 1e-6)
    columns = {
        "Verdict": verdicts["verdict"],
        f"Gain in {' or '.join(verdicts['metric'].unique())} (95% interval)": interval,
        "Holm p": verdicts["p_holm"].map(_p_value, na_action="ignore"),
        "Could detect": verdicts["detectable"].map("{:.4f}".format, na_action="ignore"),
        "Gain, quarters pooled": pooled.map("{:+.4f}".format, na_action="ignore"),
        "Ours, as published": verdicts["as_published"],
        "In the paper": verdicts["published"],
    }
    summary = pd.DataFrame(columns).set_axis(labels).astype(object).fillna("")
    return summary.loc[:, (summary != "").any()]


def _p_value(p: float) -> str:
    return "<0.001" if p < 0.001 else f"{p:.3f}"
