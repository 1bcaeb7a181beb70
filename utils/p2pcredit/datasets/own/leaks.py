"""Find columns that, alone or beside others, come close to giving the outcome away.

All of it is NumPy on a sample: importing a booster would take longer than loading most tables.
"""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from p2pcredit.datasets.reading.values import listing

# No single fact on an application comes near this; most whole credit models reach 0.7 to 0.8.
LEAK_AUC = 0.9
HONEST_AUC = 0.965  # what a whole table can reach, with boosting, and still be honest
_PER_CLASS = 10_000
_PER_CLASS_TOGETHER = 2_000
_MOST_COLUMNS_TOGETHER = 150
_CELL_BINS = 12


@dataclass(frozen=True)
class _Finding:
    """Columns that give the outcome away together, with the weight of each in doing so."""

    weights: pd.Series
    auc: float
    evidence: str


def find_leaks(
    frame: pd.DataFrame, y: pd.Series, *, trusted: Collection[str] = ()
) -> dict[str, str]:
    """Say, for each column that looks as if it was written after the outcome, why it does.

    Where columns give the outcome away together, the blame goes to the one that differs most
    between the classes, and to a ``trusted`` one last. The rest are then checked again.

    >>> y = pd.Series([0, 1] * 200)
    >>> find_leaks(pd.DataFrame({"age": range(400), "days_late": 90 * y}), y)
    {'days_late': 'alone it has an AUC of 1.00'}
    >>> amount = pd.Series(range(1000, 41_000, 100))
    >>> find_leaks(pd.DataFrame({"amount": amount, "repaid": amount * (1 - 0.3 * y)}), y)
    {'repaid': "beside 'amount' it has an AUC of 1.00"}
    """
    rng = np.random.default_rng(0)
    classes = [rng.permutation(np.flatnonzero(y == value))[:_PER_CLASS] for value in (0, 1)]
    if min(map(len, classes)) < 2:
        return {}
    sample, defaulted = _take(frame, classes)
    leaks, alone = {}, {}
    for name, column in sample.items():
        codes = _codes(column)
        groups = _binned(codes, 20) if is_numeric_dtype(column) else codes
        auc = _auc_of_groups(groups, defaulted)
        if is_numeric_dtype(column):
            auc = max(auc, 0.5 + abs(_auc_of_codes(codes, defaulted) - 0.5))
        if auc >= max(LEAK_AUC, _by_chance(defaulted)):
            leaks[name] = f"alone {_has_auc(auc)}"
        elif share := _share_marked(codes != np.bincount(codes[~defaulted]).argmax(), defaulted):
            leaks[name] = _marks(share)
        else:
            alone[name] = max(auc - 0.5, 0.01) * (0.01 if name in trusted else 1)

    suspicion = pd.Series(alone, dtype=float).nlargest(_MOST_COLUMNS_TOGETHER)
    names = [name for name in alone if name in suspicion or name in trusted]
    sample, defaulted = _take(frame[names], [rows[:_PER_CLASS_TOGETHER] for rows in classes])
    for search in (_telling_ratio, _broken_relation, _telling_pair):
        while sample.shape[1] > 1 and (found := search(sample, defaulted)):
            involved = found.weights[found.weights >= found.weights.max() / 4].nlargest(6)
            name = (involved * involved.index.map(alone)).idxmax()
            partners = found.weights.drop(name).nlargest(max(1, len(involved) - 1)).index
            leaks[name] = f"beside {listing(partners, 3)} {found.evidence}"
            sample = sample.drop(columns=name)
    return leaks


def _has_auc(auc: float) -> str:
    return f"it has an AUC of {auc:.2f}"


def _marks(share: float) -> str:
    return f"it marks {share:.0%} of the defaults and hardly any repaid loan"


def _take(frame: pd.DataFrame, classes: list[np.ndarray]) -> tuple[pd.DataFrame, np.ndarray]:
    defaulted = np.repeat([False, True], [len(rows) for rows in classes])
    return frame.iloc[np.concatenate(classes)].reset_index(drop=True), defaulted


def _numbers(sample: pd.DataFrame) -> pd.DataFrame:
    numbers = sample[[name for name in sample if is_numeric_dtype(sample[name])]].astype(float)
    return numbers.mask(numbers.abs() > 1e100)  # whose squares would overflow


def _rank_correlations(numbers: pd.DataFrame) -> np.ndarray:
    """Correlate each two columns over the rows where both are filled; 0 for a column and itself."""
    ranks = numbers.rank(pct=True).sub(0.5).fillna(0).to_numpy()
    spread = (ranks**2).T @ numbers.notna().to_numpy(float)
    return ranks.T @ ranks / np.sqrt(spread * spread.T).clip(1e-9) * (1 - np.eye(len(spread)))


def _telling_ratio(sample: pd.DataFrame, defaulted: np.ndarray) -> _Finding | None:
    """Find two sums that go together in repaid loans, and whose ratio tells the defaults.

    Nothing is fitted, so this holds in a small table, and in spite of gaps and outliers.
    """
    numbers = _numbers(sample)
    findings = []
    for pair in np.argwhere(np.triu(_rank_correlations(numbers[~defaulted]) > 0.85)):
        a, b = numbers.iloc[:, pair].to_numpy().T
        known = np.abs(a) + np.abs(b) > 0
        share, truth = a[known] / (np.abs(a) + np.abs(b))[known], defaulted[known]
        if min(truth.sum(), (~truth).sum()) >= 5 and (sign := _breaks(share.round(9), truth)):
            findings.append(_Finding(pd.Series(1.0, numbers.columns[pair]), *sign))
    return max(findings, key=lambda found: found.auc, default=None)


def _breaks(relation: np.ndarray, defaulted: np.ndarray) -> tuple[float, str] | None:
    """Give an AUC and the evidence, if defaults break a relation that repaid loans keep.

    An honest ratio, such as debt to income, is higher among defaults but no more scattered.
    """
    distance = np.abs(relation - np.median(relation[~defaulted]))
    auc = max(_auc_either_way(relation, defaulted), _auc(distance, defaulted))
    repaid, lost = (np.ptp(np.quantile(relation[c], [0.1, 0.9])) for c in (~defaulted, defaulted))
    if auc >= max(LEAK_AUC if lost > 1.5 * repaid else HONEST_AUC, _by_chance(defaulted)):
        return auc, _has_auc(auc)
    # The margin lets rounding pass, where the repaid loans keep the relation exactly.
    far = distance > 3 * np.quantile(distance[~defaulted], 0.99) + 0.1 * relation.std()
    share = _share_marked(far, defaulted, of_repaid=0.01)
    return (auc, _marks(share)) if share else None


def _without_gaps(numbers: pd.DataFrame, defaulted: np.ndarray) -> pd.DataFrame:
    """Keep whole rows, and as many columns as leave a quarter of each class.

    Columns that are related to no other give way first.
    """
    filled = numbers.notna().to_numpy()
    if filled.all():
        return numbers
    related = np.abs(_rank_correlations(numbers[~defaulted])).max(axis=0)
    rows, kept = np.ones(len(numbers), bool), []
    for position in np.argsort(-related * filled.mean(axis=0), kind="stable"):
        whole = rows & filled[:, position]
        if min(whole[defaulted].mean(), whole[~defaulted].mean()) >= 0.25:
            rows = whole
            kept.append(position)
    return numbers.iloc[rows, sorted(kept)]


def _broken_relation(sample: pd.DataFrame, defaulted: np.ndarray) -> _Finding | None:
    """Find bookkeeping that repaid loans obey and defaults break, such as paid = instalment x term.

    A sum is linear in the columns, and a product in their logarithms. Of all linear combinations,
    the generalised eigenvectors vary most among the defaults for how little they vary among the
    repaid. Honest strength looks different: it adds up columns, and does not cancel them.
    """
    numbers = _without_gaps(_numbers(sample), defaulted)
    if (width := numbers.shape[1]) < 2:
        return None
    values, defaulted = numbers.to_numpy(), defaulted[numbers.index]
    learn = np.arange(len(values)) % 2 == 0
    if min((defaulted & ~learn).sum(), (defaulted & learn).sum(), (~defaulted).sum() // 4) < 5:
        return None
    floor = np.where(values > 0, values, values.max(axis=0).clip(1)).min(axis=0) / 2
    logs = np.where(values.min(axis=0) >= 0, np.log(np.maximum(values, floor)), values)

    findings = []
    for space in (logs, values):
        z = space - space[learn & ~defaulted].mean(axis=0)
        z /= np.where(np.ptp(z, axis=0) > 0, z.std(axis=0), 1)
        repaid, lost = (
            part.T @ part / len(part) for part in (z[learn & ~defaulted], z[learn & defaulted])
        )
        whiten = np.linalg.inv(np.linalg.cholesky(repaid + 1e-3 * np.eye(width)))
        ratios, directions = np.linalg.eigh(whiten @ lost @ whiten.T)
        for weights in (whiten.T @ directions).T[ratios > 5][-6:]:
            score, truth = z[~learn] @ weights, defaulted[~learn]
            involved = pd.Series(np.abs(weights), numbers.columns)
            cancels = score[~truth].var() < 0.05 * weights**2 @ np.diag(repaid)
            if cancels and (sign := _breaks(score, truth)):
                findings.append(_Finding(involved, *sign))
            elif _beyond(0.985, auc := _auc_either_way(score, truth), truth):
                findings.append(_Finding(involved, auc, _has_auc(auc)))
    return max(findings, key=lambda found: found.auc, default=None)


def _telling_pair(sample: pd.DataFrame, defaulted: np.ndarray) -> _Finding | None:
    """Find two columns of any kind whose cross-table alone beats a whole honest model."""
    bins = np.array([_binned(_codes(column), _CELL_BINS) for _, column in sample.items()])
    size = (_CELL_BINS + 1) ** 2
    slot = _slots(defaulted)
    best, pair = 0.0, (0, 0)
    for first in range(len(bins) - 1):
        cells = 4 * bins[first + 1 :] + (4 * (_CELL_BINS + 1) * bins[first] + slot)
        counts = np.array([np.bincount(row, minlength=4 * size) for row in cells])
        good, bad, test_good, test_bad = counts.reshape(-1, size, 4).transpose(2, 0, 1)
        order = np.argsort((bad + defaulted.mean()) / (good + bad + 1), axis=1, kind="stable")
        aucs = _auc_of_counts(*(np.take_along_axis(n, order, 1) for n in (test_good, test_bad)))
        if aucs.max() > best:
            best, pair = aucs.max(), (first, first + 1 + int(aucs.argmax()))
    if not _beyond(HONEST_AUC, best, defaulted[1::2]):
        return None
    return _Finding(pd.Series(1.0, sample.columns[list(pair)]), best, _has_auc(best))


def _codes(column: pd.Series) -> np.ndarray:
    """Number the values in sorted order, since the rows' order tells the class. A gap is 0."""
    if not is_numeric_dtype(column):
        return pd.factorize(column, sort=True)[0] + 1
    values = column.to_numpy(float, na_value=np.nan)
    return np.where(np.isnan(values), 0, np.unique(values, return_inverse=True)[1] + 1)


def _binned(codes: np.ndarray, n_bins: int) -> np.ndarray:
    """Join neighbouring codes into bins of about equal size. The gaps keep a bin of their own."""
    if codes.max() <= n_bins:
        return codes
    sizes = np.bincount(codes)[1:]
    middles = (sizes.cumsum() - sizes / 2) / sizes.sum()
    return np.append(0, 1 + (n_bins * middles).astype(int))[codes]


def _auc(score: np.ndarray, defaulted: np.ndarray) -> float:
    return _auc_of_codes(np.unique(score, return_inverse=True)[1], defaulted)


def _auc_either_way(score: np.ndarray, defaulted: np.ndarray) -> float:
    return 0.5 + abs(_auc(score, defaulted) - 0.5)


def _auc_of_codes(codes: np.ndarray, defaulted: np.ndarray) -> float:
    counts = (np.bincount(codes, weights) for weights in (~defaulted, defaulted))
    return float(_auc_of_counts(*counts))


def _auc_of_counts(good: np.ndarray, bad: np.ndarray) -> np.ndarray:
    """Mann and Whitney's form, from the loans of each class at each score, lowest first."""
    return (bad * (good.cumsum(-1) - good / 2)).sum(-1) / (good.sum(-1) * bad.sum(-1))


def _by_chance(defaulted: np.ndarray) -> float:
    """In a handful of loans, chance alone gives a high AUC: three of its standard errors."""
    return 0.5 + 3 * np.sqrt((len(defaulted) + 1) / (12 * defaulted.sum() * (~defaulted).sum()))


def _beyond(limit: float, auc: float, defaulted: np.ndarray) -> bool:
    """Say whether an AUC passes a limit by more than the size of the smaller class explains."""
    n = min(defaulted.sum(), (~defaulted).sum())
    return bool(auc > limit + np.sqrt(limit * (1 - limit) / n))


def _auc_of_groups(groups: np.ndarray, defaulted: np.ndarray) -> float:
    """Score each loan by its group's default rate, learned without it, so that no ID scores."""
    counts = np.bincount(4 * groups + _slots(defaulted), minlength=4 * groups.max() + 4)
    good, bad = counts.reshape(-1, 2, 2).T  # each has a row for either half
    in_other_half = ((bad + defaulted.mean()) / (good + bad + 1))[::-1]
    ranks = np.unique(in_other_half.ravel(), return_inverse=True)[1]
    return float(_auc_of_counts(np.bincount(ranks, good.ravel()), np.bincount(ranks, bad.ravel())))


def _slots(defaulted: np.ndarray) -> np.ndarray:
    """Say in which of four counts each loan belongs: repaid or defaulted, in either half."""
    return 2 * (np.arange(len(defaulted)) & 1) + defaulted


def _share_marked(marked: np.ndarray, defaulted: np.ndarray, of_repaid: float = 0.002) -> float:
    """Catch a column like recoveries: one value for repaid loans, another for many defaults."""
    share = marked[defaulted].mean()
    enough = min(marked[defaulted].sum(), (~defaulted).sum()) >= 20
    return share if enough and share >= 0.3 and marked[~defaulted].mean() <= of_repaid else 0
