"""Cells from a text file, whatever separates them."""

import csv
import io
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from p2pcredit.datasets.reading.cells import TOP_ROWS, Cells, find_header
from p2pcredit.datasets.reading.csv_blocks import Parser
from p2pcredit.errors import DataError


def text_cells(name: str, path: Path, keys: set[str], encoding: str) -> Cells:
    with path.open(encoding=encoding, newline="") as file:
        top = file.read(2**17).removeprefix("\ufeff")
    candidates = []
    for delimiter in ",;\t|":
        rows = csv.reader(io.StringIO(top, newline=""), delimiter=delimiter)
        candidates += [(row, delimiter, rows.line_num) for row in islice(rows, TOP_ROWS)]
    if not top.strip():
        raise DataError(f"{name} is empty.")
    position, _ = find_header([row for row, _, _ in candidates], keys)
    header, delimiter, header_line = candidates[position]
    remarks: list[str] = []

    def batches(wanted: list[int]) -> Iterator[pa.RecordBatch]:
        parser = Parser(name=name, delimiter=delimiter, width=len(header), wanted=wanted)
        for block in parser.blocks(path, encoding, skip=header_line):
            remarks.extend(block.remarks)
            for batch in block.batches:
                _refuse_swallowed_rows(name, batch, delimiter, len(header))
                yield batch

    return Cells(name, header, batches, remarks)


def _refuse_swallowed_rows(name: str, batch: pa.RecordBatch, delimiter: str, width: int) -> None:
    """An unclosed quote can take whole rows into one cell and still leave the count right."""
    for column in batch.columns:
        characters = np.frombuffer(column.buffers()[2], np.uint8)
        if characters.min(initial=255) > ord("\r"):
            continue
        for cell in column.filter(pc.match_substring_regex(column, r"[\r\n]")).tolist():
            breaks = len([line for line in cell.splitlines() if line]) - 1
            if breaks > 0 and cell.count(delimiter) == breaks * (width - 1):
                raise DataError(
                    f"In {name}, one cell holds whole rows: {cell[:60]!r}. "
                    "Look for an unclosed quote."
                )
