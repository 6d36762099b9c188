"""This module builds tables from typed data: rows of Python values, and numpy arrays."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asciikmeans.datasets.inference.header_detection import SAMPLE_ROWS, infer_layout
from asciikmeans.datasets.inference.text_layout import infer_text_layout
from asciikmeans.datasets.readers.cells import find_valid_decimal_marks, infer_decimal_mark
from asciikmeans.datasets.readers.table import (
    Row,
    RowBlock,
    Table,
    TableLayout,
    fit_row_to_width,
    is_blank_row,
)
from asciikmeans.text import format_exact

BLOCK_CELLS = 100_000


def build_table_from_records(
    records: Sequence[Sequence[object]],
    decimal: str | None,
    header: tuple[str, ...] | None = None,
    first_line: int = 1,
    text_column: str | None = None,
) -> Table | None:
    """Return a table of `records`, or None if the first rows contain no numbers."""
    # Infer the decimal mark from numbers stored as text, then format the floats with it.
    decimal_cells = [
        cell
        for row in records
        for cell in row
        if isinstance(cell, str) and find_valid_decimal_marks(cell)
    ]
    decimal = infer_decimal_mark(decimal_cells, decimal) if decimal_cells else decimal or "."

    def format_rows(start: int, stop: int) -> list[Row]:
        texts = ([_format_cell(cell, decimal) for cell in record] for record in records[start:stop])
        text_rows = map(Row, range(first_line + start, first_line + stop), texts, strict=False)
        return [row for row in text_rows if header or not is_blank_row(row.cells)]

    sample = format_rows(0, SAMPLE_ROWS)
    layout = TableLayout(len(header), header) if header else None
    if layout is None:
        layout = (
            infer_layout(sample) if text_column is None else infer_text_layout(sample, text_column)
        )
    if layout is None:
        return None

    def iter_blocks(_parse_numbers: bool) -> Iterator[RowBlock]:
        block_size = BLOCK_CELLS // layout.column_count + 1
        for start in range(layout.first_line - first_line, len(records), block_size):
            text_rows = format_rows(start, start + block_size)
            cells = [
                fit_row_to_width(row.cells, layout.column_count, pad=True) for row in text_rows
            ]
            yield RowBlock([row.line_number for row in text_rows], cells)

    row_count = len(records) - (layout.first_line - first_line)
    sample_rows = [cells for line, cells in sample if line >= layout.first_line]
    return Table(layout, iter_blocks, row_count, sample_rows, decimal)


def build_table_from_array(array: NDArray[Any], header: tuple[str, ...] | None = None) -> Table:
    """Return a table of the numeric `array`, which has shape (n, d)."""
    row_count, width = array.shape

    def iter_blocks(parse_numbers: bool) -> Iterator[RowBlock]:
        block_size = BLOCK_CELLS // width + 1
        for start in range(0, row_count, block_size):
            with np.errstate(all="ignore"):  # values that overflow float64 become missing
                block = array[start : start + block_size].astype(np.float64)
            line_numbers = np.arange(start + 1, start + 1 + len(block))
            if parse_numbers:
                yield RowBlock(line_numbers, numbers=block)
            else:
                yield RowBlock(
                    line_numbers,
                    [[_format_cell(cell, ".") for cell in row] for row in block.tolist()],
                )

    return Table(TableLayout(width, header), iter_blocks, row_count, decimal=".", row_noun="row")


def _format_cell(cell: object, decimal: str | None) -> str:
    if isinstance(cell, float):
        return format_exact(cell).replace(".", decimal or ".")
    return "" if cell is None else str(cell)
