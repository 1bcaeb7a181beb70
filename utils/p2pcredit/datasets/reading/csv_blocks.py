"""Parse a delimited file on two cores, a block at a time, without holding all of it.

Arrow's ``read_csv`` holds the whole file. Its ``open_csv`` parses on one core, which is two fifths
of the work of loading, and lets an unclosed quote swallow the last rows without a word. Here the
file is cut at line breaks, and the blocks are parsed side by side. A cut may fall inside a quoted
cell, so Arrow is asked: each block is given a closing line, which comes back as an odd row together
with any row that was left unfinished.
"""

import io
from collections import deque
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.csv

from p2pcredit.datasets.reading.values import MISSING
from p2pcredit.errors import DataError

BLOCK_BYTES = 2**23
_THREADS = 2


@dataclass
class Block:
    """The whole rows in a stretch of a file, and what else was there."""

    batches: list[pa.RecordBatch] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    n_lines: int = 0
    unfinished: bytes = b""
    fault: pyarrow.csv.InvalidRow | None = None


@dataclass(frozen=True, kw_only=True)
class Parser:
    """Reads the ``wanted`` columns of a file that has ``width`` of them, as text."""

    name: str
    delimiter: str
    width: int
    wanted: list[int]

    def blocks(self, path: Path, encoding: str, skip: int) -> Iterator[Block]:
        """Give the blocks in order, leaving out the first ``skip`` lines."""
        n_lines, unfinished = 0, b""
        for text, guess in self._parsed_ahead(path, encoding, skip):
            block = self._parse(unfinished + text) if unfinished else guess.result()
            if row := block.fault:
                raise DataError(
                    f"{self.name} has {self.width} columns, but near line {n_lines + row.number:,} "
                    f"a row has {row.actual_columns}: {row.text[:60]!r}. Look for a stray "
                    f"{self.delimiter!r}, an unclosed quote or a file cut short."
                )
            yield block
            n_lines, unfinished = n_lines + block.n_lines, block.unfinished
            if len(unfinished) > BLOCK_BYTES:
                break
        if unfinished:
            raise DataError(
                f"In {self.name}, the row near line {n_lines + 1:,} never ends: "
                f"{unfinished.decode()[:60]!r}. Look for an unclosed quote or a file cut short."
            )

    def _parsed_ahead(
        self, path: Path, encoding: str, skip: int
    ) -> Iterator[tuple[bytes, Future[Block]]]:
        """Start on each stretch of lines as if it began a row, which nearly all do."""
        coming: deque[tuple[bytes, Future[Block]]] = deque()
        stream = pa.transcoding_input_stream(pa.input_stream(path), encoding, "utf-8")
        with io.BufferedReader(stream) as file, ThreadPoolExecutor(_THREADS) as pool:
            while text := file.read(BLOCK_BYTES) + file.readline():
                coming.append((text, pool.submit(self._parse, text, skip)))
                skip = 0
                if len(coming) > _THREADS:
                    yield coming.popleft()
            yield from coming

    def _parse(self, text: bytes, skip: int = 0) -> Block:
        block = Block()
        # Its quote closes an open cell and is plain text otherwise. Either way the row is too long.
        closing = 'p2pcredit: end of block"' + self.delimiter * self.width

        def on_odd_row(row: pyarrow.csv.InvalidRow) -> str:
            if row.text.endswith(closing):
                block.unfinished = row.text.removesuffix(closing).encode()
                block.n_lines = row.number - 1
                return "skip"
            filled = [cell for cell in row.text.split(self.delimiter) if cell.strip(' "\t\x1a')]
            if len(filled) > 1:
                block.fault = row
                return "error"
            block.remarks += filled
            return "skip"

        positions = [str(position) for position in range(self.width)]
        reading = pyarrow.csv.ReadOptions(
            column_names=positions, skip_rows=skip, block_size=2**25, use_threads=False
        )
        parsing = pyarrow.csv.ParseOptions(
            delimiter=self.delimiter, newlines_in_values=True, invalid_row_handler=on_odd_row
        )
        converting = pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(positions, pa.string()),
            include_columns=[positions[position] for position in self.wanted],
            null_values=MISSING,
            strings_can_be_null=True,
            check_utf8=not text.isascii(),  # one look at the block saves one at each cell
        )
        last_line = closing if text.endswith(b"\n") else "\n" + closing
        source = pa.BufferReader(text + last_line.encode())
        try:
            block.batches = pyarrow.csv.read_csv(source, reading, parsing, converting).to_batches()
        except pa.ArrowInvalid:
            if block.fault is None:
                raise
        return block
