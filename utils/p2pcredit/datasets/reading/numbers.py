"""Read numbers as people write them, and refuse those that can be read in two ways."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from p2pcredit.datasets.reading.values import (
    ANSWERS,
    BLANKS,
    TRUTHS,
    Distinct,
    among,
    listing,
    mostly,
)
from p2pcredit.errors import DataError

_UNIT = r"%|[$€£¥￥₹]|us\$|usd|eur|gbp|cny|rmb|chf|months?"
_DRESSED = (
    rf"^(?P<before>[-+(]? ?(?:{_UNIT})? ?[-+(]?)"
    r"(?P<digits>[.,]?\d(?:[\d.,' ]*[\d.,])?(?:e[-+]?\d+)?)"
    rf"(?P<after>\)? ?(?:{_UNIT})? ?[-)]?)$"
)
# The thousands marks that go with each decimal mark.
_GROUPING = {".": "[,' ]", ",": "[.' ]"}
_SHOWS_POINT = r"^[-+]?(0?|\d{4,})\.|\.(\d{0,2}|\d{4,})$|\.\d*[eE]"


class AmbiguousNumberError(DataError):
    """A column such as 1,234 and 5,678, which only the rest of the file can settle."""


@dataclass(frozen=True)
class Numbers:
    """A column's numbers, and what their spelling showed."""

    values: np.ndarray
    decimal: str | None = None
    blanks: tuple[str, ...] = ()  # the words and signs that were read as missing
    has_per_cent_sign: bool = False


def read_numbers(
    name: str,
    column: pa.ChunkedArray,
    decimal: str | None,
    distinct_texts: Callable[[], Distinct],
    *,
    required: bool,
    flag: bool = False,
) -> Numbers | None:
    """Read a text column. One that is not ``required`` to be numbers, and mostly is not, is None.

    ``distinct_texts`` is called only if the numbers are not plain. In a ``flag``, yes and no are 1
    and 0.

    >>> from p2pcredit.datasets.reading.values import distinct
    >>> cells = pa.chunked_array([["11,5 %", "1.200,25%"]])
    >>> read_numbers("rate", cells, None, lambda: distinct(cells), required=True)
    Numbers(values=array([  11.5 , 1200.25]), decimal=',', blanks=(), has_per_cent_sign=True)
    """
    # Arrow is slow to fail, so the first cells are asked before the rest.
    head = pa.chunked_array([column.chunk(0)[:2000].drop_null()[:100]])
    with suppress(pa.ArrowInvalid):
        _cast(head, pa.int64())
        values, blanks = _cast(column, pa.int64())
        return Numbers(values, None, blanks)
    if decimal != ",":
        with suppress(pa.ArrowInvalid):
            _cast(head, pa.float64())
            values, blanks = _cast(column, pa.float64())
            shows = (pc.match_substring_regex(cells, _SHOWS_POINT) for cells in (head, column))
            if any(pc.any(found).as_py() for found in shows):
                return Numbers(values, ".", blanks)
    return _read_dressed(name, *distinct_texts(), decimal, required, flag)


def _cast(column: pa.ChunkedArray, dtype: pa.DataType) -> tuple[np.ndarray, tuple[str, ...]]:
    """Read plain numbers, among which R writes NA."""
    try:
        return column.cast(dtype).to_numpy(), ()
    except pa.ArrowInvalid:
        return pc.if_else(pc.equal(column, "NA"), None, column).cast(dtype).to_numpy(), ("NA",)


def _read_dressed(
    name: str, written: pd.Series, rows: np.ndarray, decimal: str | None, required: bool, flag: bool
) -> Numbers | None:
    texts = written.str.lower().replace(ANSWERS if flag else TRUTHS)
    is_blank = among(texts, BLANKS)
    texts = texts.mask(is_blank)
    if not required and not _are_numbers(texts.str.contains(r"\d"), texts, rows):
        return None
    for odd, plain in {"[\u00a0\u202f\u2009]": " ", "[−–]": "-", "’": "'", "％": "%"}.items():  # noqa: RUF001
        texts = texts.str.replace(odd, plain, regex=True)
    found = pc.extract_regex(pa.array(texts, pa.string()), _DRESSED)
    before, digits, after = (part.to_pandas() for part in found.flatten())
    fits = {mark: digits.str.fullmatch(_number_with(mark)) for mark in _GROUPING}
    is_number = fits["."] | fits[","]
    if not required and not _are_numbers(is_number, texts, rows):
        return None
    if (strays := texts.notna() & ~is_number).any():
        words = [word[:60] for word in written[strays][:3]]
        fix = "" if required else f", or read the column as labels with categorical=[{name!r}]"
        raise DataError(
            f"Column {name!r} holds numbers, but also {listing(written[strays], 3)}. If that means "
            f"unknown, pass missing_values={words}. Otherwise correct those cells{fix}."
        )

    shown = {mark: written[is_number & ~fits[other]] for mark, other in (".,", ",.")}
    marks = [mark for mark in shown if len(shown[mark])]
    if len(marks) > 1:
        raise DataError(
            f"Column {name!r} mixes decimal points ({shown['.'].iloc[0]!r}) with decimal commas "
            f"({shown[','].iloc[0]!r}). Write them all one way."
        )
    if decimal and marks and marks != [decimal]:
        raise DataError(
            f"Column {name!r} holds {shown[marks[0]].iloc[0]!r}, which decimal={decimal!r} "
            "cannot read."
        )
    if not decimal and not marks and (unclear := digits.str.contains("[.,]")).any():
        raise AmbiguousNumberError(
            f"Column {name!r} holds {written[unclear].iloc[0]!r}, and the file does not show "
            "whether that mark sets off decimals or thousands. Pass decimal='.' or decimal=','."
        )
    mark = decimal or (marks[0] if marks else ".")
    plain_digits = digits.str.replace(_GROUPING[mark], "", regex=True).str.replace(",", ".")
    numbers = pa.array(plain_digits).cast(pa.float64()).to_numpy(zero_copy_only=False)
    dress = before + after
    _check_units(name, written[numbers != 0], dress[numbers != 0])
    signed = np.where(dress.str.contains(r"-|\(.*\)"), -numbers, numbers)
    return Numbers(
        np.append(signed, np.nan)[rows],
        marks[0] if marks else None,
        tuple(written[is_blank]),
        bool(dress.str.contains("%").any()),
    )


def _are_numbers(fits: pd.Series, texts: pd.Series, rows: np.ndarray) -> bool:
    """Many different numbers beside a word or two are numbers, however common the words are."""
    return mostly(fits, texts, rows) or bool(fits.sum() > 10 and texts.count() - fits.sum() <= 2)


def _number_with(mark: str) -> str:
    grouped = rf"[1-9]\d{{0,2}}(?:{_GROUPING[mark]}\d{{3}})+"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if mark == "." else ""
    return rf"(?:{grouped}{lakhs})(?:[{mark}]\d*)?|\d*(?:[{mark}]\d*)?(?:e[-+]?\d+)?"


def _check_units(name: str, written: pd.Series, dress: pd.Series) -> None:
    """Refuse 12% beside 0.12, and dollars beside euros."""
    units = dress.str.replace(r"[-+() ]|s$", "", regex=True).dropna().drop_duplicates()
    if "%" not in units.tolist():
        units = units[units != ""]
    if len(units) > 1:
        raise DataError(
            f"Column {name!r} mixes units: {listing(written[units.index])}. Write them all one way."
        )
