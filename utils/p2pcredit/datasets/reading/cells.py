"""A table as its file holds it, before any cell is interpreted."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from numbers import Number

import numpy as np
import pandas as pd
import pyarrow as pa

from p2pcredit.datasets.reading.values import MISSING, fold

TOP_ROWS = 50  # the header is looked for among these


@dataclass
class Cells:
    """A table whose header is known and whose rows are still to be read.

    ``batches`` takes the positions of the columns wanted. ``remarks`` gathers the lines of text,
    such as footers, that are met among the rows. ``frame`` is the source, if that is a DataFrame.
    """

    name: str
    header: list[str]
    batches: Callable[[list[int]], Iterator[pa.RecordBatch]]
    remarks: list[str] = field(default_factory=list)
    frame: pd.DataFrame | None = None


def find_header(rows: Sequence[Sequence[object]], keys: set[str]) -> tuple[int, tuple[bool, int]]:
    """Give the header's position and its rank: whether it holds a key, and how many cells it fills.

    A title or a remark has fewer cells than the header, and none that is an expected name.
    """
    position, best = 0, (False, 0)
    for number, row in enumerate(rows):
        if (True, len(row)) > best:  # or it cannot win, whatever it holds
            filled = [cell for cell in map(fold, row) if cell]
            if (rank := (len(filled) > 1 and not keys.isdisjoint(filled), len(filled))) > best:
                position, best = number, rank
    return position, best


def as_text(cell: object) -> str:
    if not isinstance(cell, float):
        return str(cell)
    # Among text, 1.234 becomes 1.2340 so that it cannot be taken for 1234.
    return str(int(cell)) if cell.is_integer() else re.sub(r"\.\d{3}$", r"\g<0>0", repr(cell))


def typed(cells: list[object]) -> pa.Array:
    """Make a column of Python objects numbers if they all are, and otherwise text."""
    cells = [None if cell in MISSING else cell for cell in cells]
    if all(cell is None or isinstance(cell, Number | np.bool_) for cell in cells):
        return pa.array(pd.Series(cells, dtype=float))
    return pa.array([cell if cell is None else as_text(cell) for cell in cells], pa.string())
