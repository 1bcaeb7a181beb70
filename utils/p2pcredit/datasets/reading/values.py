"""Small steps that give a column the same type whatever file it came from."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Sequence
from typing import TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from p2pcredit.errors import DataError

# NA is not here, since it is also a region and a country.
MISSING = ["", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NaT", "NULL", "null", "\\N"]
# Among numbers or dates, these too mean that there is no value.
BLANKS = ["-", "--", "–", "—", ".", "..", "?", "na", "n.a.", "n/a", "nan", "none", "null"]
TRUTHS = {"true": "1", "false": "0"}
ANSWERS = TRUTHS | {"yes": "1", "no": "0", "y": "1", "n": "0", "t": "1", "f": "0"}
WHOLE_NUMBER = r"^(-?\d+)[.,]0{1,2}$"

Distinct: TypeAlias = tuple[pd.Series, np.ndarray]


def fold(label: object) -> str:
    """Reduce a label to what counts in a comparison: not its case, spaces or underscores.

    >>> fold(" Loan  Status") == fold("loan_status"), fold(1.0) == fold("1") == fold(True)
    (True, True)
    """
    text = re.sub(r"[\s_\ufeff\u200b]+", "", unicodedata.normalize("NFKC", str(label)).casefold())
    text = re.sub(r"(?<=[^\W\d])-(?=\w)", "", text)
    return TRUTHS.get(text) or re.sub(WHOLE_NUMBER, r"\1", text)


def listing(labels: Iterable[object], most: int = 8) -> str:
    """Quote the first few labels for a message."""
    quoted = [repr(str(label)[:60]) for label in labels]
    more = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + more


def find_column(table: str, names: Collection[str], label: str) -> str:
    """Find a column whatever the case and spacing of its label."""
    for name in names:
        if fold(name) == fold(label):
            return name
    raise DataError(f"{table} has no column {label!r}. Its columns are: {listing(names, 30)}.")


def narrow(numbers: pd.Series) -> pd.Series:
    """Store whole numbers without gaps as int64, and any others as float64."""
    if numbers.dtype == np.int64:
        return numbers
    values = numbers.astype(float).to_numpy()
    whole = all((part == np.trunc(part)).all() for part in (values[:500], values))
    whole = whole and np.abs(values).max(initial=0) < 2**53
    return pd.Series(values.astype(int) if whole else values, numbers.index, copy=False)


def ordered(column: pd.Series, order: Sequence[object]) -> pd.Series:
    """Make an ordered category, refusing a label that has no place in the order."""
    labels = column.astype("category").cat
    place = {fold(label): position for position, label in enumerate(order)}
    if unknown := [label for label in labels.categories if fold(label) not in place]:
        raise DataError(
            f"Column {column.name!r} holds {listing(unknown)}; expected one of {listing(order)}."
        )
    codes = np.array([*(place[fold(label)] for label in labels.categories), -1])[labels.codes]
    return pd.Series(pd.Categorical.from_codes(codes, list(order), ordered=True), column.index)


def without(column: pd.Series, unwanted: Collection[object]) -> pd.Series:
    """Empty the cells that hold one of these numbers or labels."""
    keys = set(map(fold, unwanted))
    if column.dtype == "category":
        labels = column.cat.categories
        found = [label for label in labels if fold(label) in keys]
        return column.cat.remove_categories(found) if found else column
    if pd.api.types.is_bool_dtype(column):
        return column
    if pd.api.types.is_numeric_dtype(column):
        codes = pd.to_numeric(list(keys), errors="coerce")
        # As float32, -99.9 is another number.
        return column.mask(column.isin(codes.astype("f4") if column.dtype == "f4" else codes))
    return column.mask(column.isin([str(value) for value in unwanted]))


def per_cent(fractions: pd.Series) -> pd.Series:
    """Write 0.1065 as 10.65, and not as 10.649999999999999."""
    return narrow((100 * fractions.astype(float)).round(5 if fractions.dtype == "float32" else 10))


def counted(n: int, noun: str) -> str:
    """Write 1 row, and 2,000 rows."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def is_text(column: pa.Array | pa.ChunkedArray | pa.Field) -> bool:
    """Say whether an Arrow column holds strings."""
    return column.type in (pa.string(), pa.large_string())


def is_time(column: pd.Series) -> bool:
    """Say whether a column's type is that of dates, periods or durations."""
    return column.dtype.kind in "mM" or isinstance(column.dtype, pd.PeriodDtype)


def trim(texts: pa.Array | pa.ChunkedArray) -> pa.Array | pa.ChunkedArray:
    """Strip spaces, quotes that follow a space, and a spreadsheet's marks for text."""
    wrapped = r"""^=?"\s*([^"]*?)\s*"$|^'([-+]?\d.*)$"""
    return pc.replace_substring_regex(pc.utf8_trim_whitespace(texts), wrapped, r"\1\2")


def among(texts: pd.Series, words: list[str]) -> np.ndarray:
    """Do what ``isin`` does, without its cost for each of the words."""
    return np.array(pc.is_in(pa.array(texts, pa.string()), pa.array(words)))


def distinct(column: pa.ChunkedArray, missing: Collection[object] = ()) -> Distinct:
    """Return a column's distinct texts, trimmed, and each row's position among them or -1.

    Reading each text once, however often it occurs, is what makes a long file quick.
    """
    encoded = pc.dictionary_encode(column.cast(pa.string())).combine_chunks()
    texts = trim(encoded.dictionary).to_pandas()
    unknown = among(texts, MISSING)
    if missing:
        unknown |= among(texts.str.lower(), [str(value).strip().lower() for value in missing])
    return texts.mask(unknown), encoded.indices.fill_null(-1).to_numpy()


def as_category(labels: pd.Series, rows: np.ndarray) -> pd.Series:
    """Make a category from the distinct labels and each row's position among them."""
    codes, categories = pd.factorize(labels, sort=True)
    return pd.Series(pd.Categorical.from_codes(np.append(codes, -1)[rows], categories))


def occurrences(rows: np.ndarray, n_texts: int) -> np.ndarray:
    """Count the rows that hold each distinct text."""
    return np.bincount(rows + 1, minlength=n_texts + 1)[1:]


def mostly(fits: pd.Series, texts: pd.Series, rows: np.ndarray) -> bool:
    """Say whether at least half of the filled cells hold a text that fits."""
    if not fits.any():
        return False
    counts = occurrences(rows, len(texts)) * texts.notna().to_numpy()
    return bool(2 * counts[fits.to_numpy(bool)].sum() >= counts.sum() > 0)


def refuse_fractions(percentages: pd.Series) -> None:
    """Refuse a column that should be in per cent and holds nothing above 1."""
    if 0 < (largest := percentages.max()) <= 1:
        raise DataError(
            f"Column {percentages.name!r} must be in per cent, but its largest value is "
            f"{largest:g}. If 0.12 stands for 12%, pass fractions=[{percentages.name!r}]."
        )
