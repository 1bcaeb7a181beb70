"""A paired difference between two models, and the rule that turns it into a verdict."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
from scipy import special

from p2pcredit.inputs import check_choice

NEGLIGIBLE = 0.005
"""The smallest difference in AUC, or in balanced accuracy, that the course treats as mattering."""

Hypothesis = Literal["beats", "no worse"]
BARS: dict[Hypothesis, float] = {"beats": 0.0, "no worse": -NEGLIGIBLE}
"""The difference that each kind of claim must exceed."""

Verdict = Literal["holds", "holds, negligible", "reversed", "no material gain", "not detected"]


@dataclass(frozen=True)
class Comparison:
    """How far model A is ahead of model B, and how sure that is.

    Attributes
    ----------
    difference : float
        A's result minus B's.
    low, high : float
        The ends of the 95% confidence interval for the difference.
    pvalue : float
        Two-sided, against the hypothesis that the true difference is zero.
    """

    difference: float
    low: float
    high: float
    pvalue: float

    @classmethod
    def from_standard_error(cls, difference: float, error: float, *, df: float = np.inf) -> Self:
        """Apply Student's t with ``df`` degrees of freedom; the default is the normal law.

        With no error at all the interval is one point, and the p-value is 1 if that point is
        zero and 0 if it is not.

        Examples
        --------
        >>> result = Comparison.from_standard_error(0.02, 0.01)
        >>> print(f"{result.low:.4f} {result.high:.4f} {result.pvalue:.4f}")
        0.0004 0.0396 0.0455
        """
        difference = float(difference)
        if error == 0:
            return cls(difference, difference, difference, float(difference == 0))
        reach = float(special.stdtrit(df, 0.975) * error)
        pvalue = float(2 * special.stdtr(df, -abs(difference) / error))
        return cls(difference, difference - reach, difference + reach, pvalue)


def verdict(
    comparison: Comparison, claim: Hypothesis = "beats", *, significant: bool = True
) -> Verdict:
    """Judge a claim about model A against model B by the 95% interval of A minus B.

    ============  ===========================================  =======================
    Claim         Evidence                                     Verdict
    ============  ===========================================  =======================
    "beats"       interval above 0, difference 0.005 or more   ``"holds"``
    "beats"       interval above 0, difference under 0.005     ``"holds, negligible"``
    "beats"       interval below 0                             ``"reversed"``
    "beats"       interval includes 0, and ends below 0.005    ``"no material gain"``
    "no worse"    interval above -0.005                        ``"holds"``
    "no worse"    interval below -0.005                        ``"reversed"``
    either        anything else                                ``"not detected"``
    ============  ===========================================  =======================

    "No worse" is thus reversed only when A is shown to lose more than the margin. An interval
    that contains -0.005 settles nothing, even if all of it is below zero.

    Pass ``significant=False`` for a test that did not survive :func:`holm`. The claim can then
    neither hold nor be reversed.

    Examples
    --------
    >>> close = Comparison(difference=-0.001, low=-0.004, high=0.002, pvalue=0.51)
    >>> verdict(close, claim="beats"), verdict(close, claim="no worse")
    ('no material gain', 'holds')
    """
    check_choice("claim", claim, BARS)
    if not comparison.low <= comparison.high:
        raise ValueError(f"{comparison.low} to {comparison.high} is not an interval.")
    if significant and comparison.low > BARS[claim]:
        negligible = claim == "beats" and comparison.difference < NEGLIGIBLE
        return "holds, negligible" if negligible else "holds"
    if significant and comparison.high < BARS[claim]:
        return "reversed"
    ruled_out = claim == "beats" and comparison.high < NEGLIGIBLE
    return "no material gain" if ruled_out else "not detected"
