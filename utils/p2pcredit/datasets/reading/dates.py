"""Read dates to the day, and refuse those that can be read in two ways."""

import numpy as np
import pandas as pd

from p2pcredit.datasets.reading.values import listing
from p2pcredit.errors import DataError

_MONTH = (
    r"(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_TIME = r"[t, ]+\d{1,2}:\d\d.*$"
_DATE = (
    r"\d{4}[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.] ?\d\d?[-/.] ?(?:\d\d){1,2}|\d{4}-\d\d|\d\d?/\d{4}"
    rf"|(?:{_DAY}[-/. ]*)?{_MONTH}[-/., ]*(?:{_DAY}[-/., ]+)?\d{{2,4}}"
)
_CLEAR = ["%Y %m %d", "%Y %m", "%m %Y", "%b %Y", "%d %b %Y", "%b %d %Y", "%Y"]
DAY_NUMBER = r"[1-6]\d{4}(?:[.,]\d+)?"  # a spreadsheet's, from 1927 to 2091
_DAY_ZERO = np.datetime64("1899-12-30")


def look_like_dates(texts: pd.Series) -> pd.Series:
    """Mark the texts that have the shape of a date."""
    if not (has_digits := texts.str.contains(r"\d")).any():  # the long pattern is slow to compile
        return has_digits
    return texts.str.lower().str.replace(_TIME, "", regex=True).str.fullmatch(_DATE)


def read_dates(name: str, texts: pd.Series, date_format: str | None) -> np.ndarray:
    """Read texts as days, with ``date_format`` where it fits and otherwise as they must be meant.

    >>> read_dates("issued", pd.Series(["Dec-2011", "13/01/2012", "02/03/2012"]), None).astype(str)
    array(['2011-12-01', '2012-01-13', '2012-03-02'], dtype=...)
    >>> read_dates("issued", pd.Series(["43831", "20200102"]), None).astype(str)
    array(['2020-01-01', '2020-01-02'], dtype=...)
    """
    days = texts.str.lower().str.replace(_TIME, "", regex=True)
    spaced = (
        days.str.replace(r"^(\d{4})(\d\d)(\d\d)?$", r"\1 \2 \3", regex=True)
        .str.replace(r"(\d)(?:st|nd|rd|th)", r"\1", regex=True)
        .str.replace(r"([a-z]{3})[a-z]*", r" \1 ", regex=True)
        .str.replace(r"[-/., ]+", " ", regex=True)
        .str.strip()
    )
    dates = np.full(len(texts), np.datetime64("NaT", "D"))
    numbered = texts.str.fullmatch(DAY_NUMBER).to_numpy(bool)
    dates[numbered] = _DAY_ZERO + texts[numbered].str[:5].to_numpy().astype(int)
    attempts = [(texts, date_format), (days, date_format)] if date_format else []
    if date_format == "%b-%y":  # Excel takes May-03 for a day, and writes it back as 3-May
        attempts.append((days.str.replace(r"^(\d-)", r"0\1", regex=True), "%y-%b"))
    for spelling, pattern in [*attempts, *((spaced, pattern) for pattern in _CLEAR)]:
        left = np.isnat(dates) & texts.notna().to_numpy()
        if not left.any():
            return dates
        dates[left] = _parse(spelling[left], pattern)

    left = np.isnat(dates) & texts.notna().to_numpy()
    # What the user's format does not fit is never read the other way round.
    orders = [] if date_format and "%m" in date_format else ["%d %m %Y", "%m %d %Y"]
    if days[left].str.contains(".", regex=False).any():
        orders = orders[:1]  # nobody who writes dots puts the month first
    readings = [_parse(spaced[left], order) for order in orders]
    whole = [reading for reading in readings if not np.isnat(reading).any()]
    if len(whole) == 2 and (differ := whole[0] != whole[1]).any():
        raise DataError(
            f"Column {name!r} holds {texts[left][differ].iloc[0]!r}, and nothing shows whether "
            "the day or the month comes first. Pass date_format='%d/%m/%Y' or '%m/%d/%Y'."
        )
    if left.any() and not whole:
        worst = min(map(np.isnat, readings), key=np.sum, default=np.ones(left.sum(), bool))
        raise DataError(
            f"Column {name!r} holds dates, but {listing(texts[left][worst], 3)} cannot be read for "
            "certain. Write the dates as 2011-12-31, or pass their date_format, such as '%d/%m/%y'."
            " A code for unknown belongs in missing_values, and a column of labels in categorical."
        )
    if whole:
        dates[left] = whole[0]
    return dates


def _parse(texts: pd.Series, pattern: str) -> np.ndarray:
    try:
        dates = pd.to_datetime(texts.to_numpy(), format=pattern, errors="coerce", cache=False)
    except ValueError as error:
        raise DataError(f"Cannot use date_format={pattern!r}: {error}") from error
    return dates.tz_localize(None).to_numpy().astype("datetime64[D]")
