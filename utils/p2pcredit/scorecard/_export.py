"""Tables for people: CSV for a spreadsheet, and HTML for a notebook."""

import re
from functools import cache
from html import escape
from os import PathLike
from pathlib import Path
from textwrap import shorten

import numpy as np
import pandas as pd

from p2pcredit.files import write_whole

# What a spreadsheet would run as a formula, or turn into a number, a date or a truth value.
_FORMULA = r"[=+\-@\uff1d\uff0b\uff0d\uff20]"  # also in their full-width forms
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
_REINTERPRETED = re.compile(
    rf"[\t\r]|\s*('|{_FORMULA}|[$€£(.]?\d[\d\s.,:/%)e+\-]*$|(true|false)$"
    rf"|(\d+[-/ ])?{_MONTH}[-/ ]?\d+$|\d+[-/ ]{_MONTH}$)",
    re.IGNORECASE,
)
_SAME_AS_A_NUMBER = re.compile(r"0|[1-9]\d{0,10}")  # a longer one is shown as 1E+11
# A spreadsheet that splits at semicolons starts a new cell there, or at a line break.
_INNER_FORMULA = re.compile(rf"(?<=[;\n])(?=[ \"]*{_FORMULA})")
_WIDEST_BIN = 120


def write_csv(table: pd.DataFrame, path: str | PathLike[str]) -> None:
    """Write a table, without its index, so that a spreadsheet keeps its text as text.

    Text such as ``=A1``, ``007`` or ``1-2`` gets an apostrophe in front. Numbers stay numbers,
    and text such as ``101``, which looks the same as a number, is left as it is.
    The file is UTF-8 with a byte-order mark, which Excel needs to show accents.
    """
    as_text = cache(_as_text)  # a column of decisions repeats a few texts

    def keep(cell: object) -> object:
        return as_text(cell) if isinstance(cell, str) else cell

    cells = np.frompyfunc(keep, 1, 1)(table.astype(object).to_numpy())
    safe = pd.DataFrame(cells, columns=table.columns.map(keep), dtype=object)
    write_whole(Path(path).expanduser(), safe.to_csv(index=False).encode("utf-8-sig"))


def _as_text(cell: str) -> str:
    if _SAME_AS_A_NUMBER.fullmatch(cell):
        return cell
    return "'" * bool(_REINTERPRETED.match(cell)) + _INNER_FORMULA.sub("'", cell)


def to_html(summary: str, table: pd.DataFrame) -> str:
    """Show a card's table under one line about it."""
    shown = table.rename(lambda label: shorten(label, _WIDEST_BIN, placeholder=" …"), level="bin")
    formats = {"loans": "{:,}", "default_rate": "{:.1%}", "woe": "{:.2f}", "points": "{:+d}"}
    formatters = {name: form.format for name, form in formats.items()}
    with pd.option_context("display.max_colwidth", None):
        rows = shown.to_html(formatters=formatters, na_rep="", border=0)
    # The classes keep MathJax from reading a label's dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore"><p>{escape(summary)}</p>{rows}</div>'
