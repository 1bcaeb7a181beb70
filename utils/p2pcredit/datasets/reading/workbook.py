"""Cells from an Excel workbook."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pyarrow as pa
from python_calamine import CalamineWorkbook, CellError

from p2pcredit.datasets.options import refuse_unknown
from p2pcredit.datasets.reading import limits
from p2pcredit.datasets.reading.cells import TOP_ROWS, Cells, as_text, find_header, typed
from p2pcredit.datasets.reading.values import listing
from p2pcredit.errors import DataError


def workbook_cells(name: str, path: Path, keys: set[str], sheet: str | None) -> Cells:
    limits.check_workbook(path)
    tables = {}
    with CalamineWorkbook.from_path(path) as book:
        refuse_unknown("sheet", [sheet] if sheet else [], book.sheet_names)
        for title in [sheet] if sheet else book.sheet_names:
            if rows := _read_sheet(book, title):
                position, rank = find_header(rows[:TOP_ROWS], keys)
                tables[title] = (rank, rows[position:])
    if not tables:
        raise DataError(f"{name} is empty.")
    (_, width), rows = max(tables.values(), key=lambda table: table[0])
    # A sheet that only lists the columns, with a description of each, is far narrower.
    rivals = [title for title, ((fits, n), _) in tables.items() if fits and 2 * n > width]
    if len(rivals) > 1:
        raise DataError(f"{name} has tables on {listing(rivals)}. Choose one with sheet=...")

    def batches(wanted: list[int]) -> Iterator[pa.RecordBatch]:
        columns = [typed([row[position] for row in rows[1:]]) for position in wanted]
        yield pa.record_batch(columns, names=list(map(str, wanted)))

    return Cells(name, list(map(as_text, rows[0])), batches)


def _read_sheet(book: CalamineWorkbook, title: str) -> list[list[Any]]:
    """Read a sheet, giving a cell that is merged down a column to every row that it covers."""
    sheet = book.get_sheet_by_name(title, load_merged_cells=True)
    rows = [
        [cell.value if isinstance(cell, CellError) else cell for cell in row]
        for row in sheet.to_python(skip_empty_area=False, preserve_errors=True)
    ]
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or []:
        for row in rows[top + 1 : bottom + 1]:
            row[left : left + 1] = rows[top][left : left + 1]
    return [row[sheet.start[1] :] for row in rows[sheet.start[0] :]] if sheet.start else []
