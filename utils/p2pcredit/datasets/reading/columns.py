"""Turn columns of cells into numbers, dates and categories, and say what was reinterpreted."""

import warnings
from collections import defaultdict
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field, replace
from functools import cache

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from p2pcredit.datasets.reading.cleaning import Cleaning
from p2pcredit.datasets.reading.dates import DAY_NUMBER, look_like_dates, read_dates
from p2pcredit.datasets.reading.numbers import AmbiguousNumberError, Numbers, read_numbers
from p2pcredit.datasets.reading.values import (
    BLANKS,
    WHOLE_NUMBER,
    among,
    as_category,
    distinct,
    is_text,
    listing,
    mostly,
    narrow,
    occurrences,
    trim,
)
from p2pcredit.errors import DataError

_NONE_IS_ZERO = "Read 'none' as 0"


@dataclass(frozen=True)
class Column:
    """A column's values, what was done to reach them, and what its spelling showed."""

    values: pd.Series
    changes: list[str] = field(default_factory=list)
    decimal: str | None = None
    has_per_cent_sign: bool = False


@dataclass(frozen=True)
class Typed:
    """A table whose columns have their types."""

    frame: pd.DataFrame
    notes: list[str]
    cleaning: Cleaning
    writes_na: bool  # whether NA stands among its numbers or dates


def read_columns(
    columns: dict[str, pa.ChunkedArray],
    n_rows: int,
    kinds: Mapping[str, str],
    cleaning: Cleaning,
    decimal: str | None,
) -> Typed:
    """Give each column its type, emptying ``columns`` on the way so that memory is held once.

    A kind is ``number``, ``flag`` (a number that may be written as yes or no), ``date``, ``text``,
    ``code`` (text in which 1.0 is 1), ``label`` (a code whose spellings stay apart) or ``key``. A
    column without one is read as what most of its cells are. ``decimal`` is the user's word.
    """
    order = list(columns)
    # Most of a large table is floats. They go straight into one block, which pandas then adopts.
    block = np.empty((len(order), n_rows))
    floats: list[str] = []
    others: dict[str, pd.Series] = {}
    marks: set[str] = set()
    changed: dict[str, list[str]] = defaultdict(list)
    signed = []

    def read(name: str, mark: str | None) -> Column:
        return _read_column(name, columns[name], kinds.get(name), mark, cleaning)

    def read_if_clear(name: str) -> Column | None:
        try:
            return read(name, decimal)
        except AmbiguousNumberError:
            return None

    def keep(name: str, column: Column) -> None:
        del columns[name]
        marks.update(column.decimal or "")
        signed.extend([name] * column.has_per_cent_sign)
        for change in column.changes:
            changed[change].append(name)
        if column.values.dtype == float:
            block[len(floats)] = column.values
            floats.append(name)
        else:
            others[name] = column.values

    # Arrow frees the GIL. pandas edits the warning filters, which threads can leave changed.
    with warnings.catch_warnings(), ThreadPoolExecutor(2) as pool:
        for name, column in zip(order, pool.map(read_if_clear, order), strict=True):
            if column is not None:
                keep(name, column)
    # A file has one decimal mark, which other columns may have shown.
    decimal = decimal or (None if len(marks) > 1 else next(iter(marks), cleaning.decimal))
    for name in list(columns):
        keep(name, read(name, decimal))
    numbers = pd.DataFrame(block[: len(floats)].T, columns=floats, copy=False)
    rest = pd.DataFrame(others, numbers.index, copy=False)
    counts = tuple(changed.get(_NONE_IS_ZERO, ()))
    return Typed(
        pd.concat([numbers, rest], axis="columns")[order],
        [f"{change} in: {listing(names, 30)}." for change, names in changed.items()],
        replace(cleaning, decimal=decimal, counts=counts, signed=tuple(signed)),
        _as_missing("NA") in changed,
    )


def _as_missing(word: str) -> str:
    return f"Read {word!r} as missing"


def _read_column(
    name: str, column: pa.ChunkedArray, kind: str | None, decimal: str | None, cleaning: Cleaning
) -> Column:
    if pa.types.is_dictionary(column.type):
        of_numbers = not is_text(column.chunk(0).dictionary)
        if (column.type.ordered or of_numbers) and kind in (None, "text"):
            values = column.to_pandas()
            return Column(
                values if column.type.ordered else values.astype(object).astype("category")
            )
        column = column.cast(column.type.value_type)
    if pa.types.is_nested(column.type):
        raise DataError(f"Column {name!r} holds lists or records. Drop it, or flatten it.")
    if pa.types.is_timestamp(column.type) and column.type.tz:
        column = pc.local_timestamp(column)
    distinct_texts = cache(lambda: distinct(column, cleaning.missing.get(name, ())))

    required = kind in ("number", "flag")
    if (required or not kind) and not pa.types.is_temporal(column.type):
        if not is_text(column):
            return Column(narrow(pd.Series(column.cast(pa.float64(), safe=False).to_numpy())))
        if numbers := read_numbers(
            name, column, decimal, distinct_texts, required=required, flag=kind == "flag"
        ):
            return _number_column(name, column, numbers, cleaning)
    if required:
        raise DataError(f"Column {name!r} must hold numbers, and holds dates or times.")

    if kind == "key":
        if not (is_text(column) and pc.all(pc.ascii_is_decimal(column)).as_py()):
            column = pc.replace_substring_regex(trim(column.cast(pa.string())), WHOLE_NUMBER, r"\1")
        keys = column.to_pandas()
        return Column(keys.mask(keys == ""))
    texts, rows = distinct_texts()
    if kind in ("code", "label"):
        texts = texts.str.replace(WHOLE_NUMBER, r"\1", regex=True)
    filled = texts.mask(among(texts.str.lower(), BLANKS))
    if kind == "date" or (kind is None and mostly(look_like_dates(filled), filled, rows)):
        days = np.append(read_dates(name, filled, cleaning.date_format), np.datetime64("NaT", "D"))
        changes = [_as_missing(word) for word in texts[filled.isna()].dropna()]
        changes += ["Read a spreadsheet's day numbers as dates"] * bool(
            filled.str.fullmatch(DAY_NUMBER).any()
        )
        return Column(pd.Series(days.astype("datetime64[s]")[rows]), changes)
    labels = texts if kind == "label" else _one_spelling(texts, rows)
    merged = ["Merged labels that differ only in case or spacing"]
    return Column(as_category(labels, rows), merged * (labels.nunique() < texts.nunique()))


def _number_column(
    name: str, cells: pa.ChunkedArray, numbers: Numbers, cleaning: Cleaning
) -> Column:
    values, changes = numbers.values, [_as_missing(word) for word in numbers.blanks]
    if nones := [word for word in numbers.blanks if word.lower() == "none"]:
        # Counts that start at 1 have no other way to say 0. Elsewhere it is Python's None.
        is_count = np.nanmin(values, initial=2) == 1 and not np.nansum(values % 1)
        if is_count if cleaning.counts is None else name in cleaning.counts:
            values = np.where(pc.is_in(trim(cells), pa.array(nones)), 0, values)
            changes = [_as_missing(word) for word in numbers.blanks if word not in nones]
            changes.append(_NONE_IS_ZERO)
    if pc.any(pc.match_substring_regex(cells[:500], r"^0\d+$")).as_py():
        changes.append("Dropped the leading zeros, which categorical=[...] would keep,")
    series = narrow(pd.Series(values, copy=False))
    return Column(series, changes, numbers.decimal, numbers.has_per_cent_sign)


def _one_spelling(labels: pd.Series, rows: np.ndarray) -> pd.Series:
    """Write Rent and RENT as whichever is commoner. In a short code, case may matter."""
    keys = labels.str.normalize("NFKC").str.replace(r"\s+", " ", regex=True)
    keys = keys.str.lower().where(keys.str.len() > 2, keys)
    if keys.is_unique:
        return labels
    commonest_first = np.argsort(-occurrences(rows, len(labels)), kind="stable")
    return labels.iloc[commonest_first].groupby(keys).transform("first").sort_index()
