"""These fast paths parse regular lines with numpy, which is many times faster than Python.

Each returns None unless its result is certain to match `split_lines` and `parse_cell`.
"""

import csv
from collections.abc import Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asciikmeans.datasets.readers.cells import WORD, classify_cell
from asciikmeans.datasets.readers.table import RowBlock, is_blank_row, is_space_delimiter


def detect_text_columns(sample: Sequence[list[str]], width: int) -> list[bool]:
    """Return whether each of `width` columns has text in the first rows of `sample`."""
    rows = [row for row in sample[:3] if len(row) == width]
    return [any(classify_cell(row[index]) == WORD for row in rows) for index in range(width)]


def parse_numeric_block(
    lines: list[str], first_line: int, delimiter: str, is_text_column: list[bool]
) -> RowBlock | None:
    """Parse `lines` whose cells outside `is_text_column` are plain numbers or missing values."""
    if all(is_text_column):
        return None
    block = _load_block(lines, first_line, delimiter, is_text_column)
    if block is None and not is_space_delimiter(delimiter):
        block = _load_block(
            _replace_missing_with_nan(lines, delimiter), first_line, delimiter, is_text_column
        )
    if block is None or block.numbers is None:
        return None
    all_nan_rows = np.flatnonzero(np.isnan(block.numbers).all(axis=1)).tolist()
    blank_rows = [row for row in all_nan_rows if is_blank_row(lines[row].split(delimiter))]
    # A caption has empty cells and a data row has NA, but both were parsed as NaN.
    if any(is_text_column) and blank_rows != all_nan_rows:
        return None
    return _drop_block_rows(block, blank_rows)


def parse_text_block(
    lines: list[str], first_line: int, delimiter: str, width: int
) -> RowBlock | None:
    """Split `lines` of exactly `width` cells into text columns."""
    block = _load_block(lines, first_line, delimiter, [True] * width)
    if block is None:
        return None
    candidate_rows = [row for row, cell in enumerate(block.columns[0]) if not cell.strip()]
    blank_rows = [
        row for row in candidate_rows if is_blank_row([cells[row] for cells in block.columns])
    ]
    return _drop_block_rows(block, blank_rows)


def _load_block(
    lines: list[str], first_line: int, delimiter: str, is_text_column: list[bool]
) -> RowBlock | None:
    records = _load_structured_array(lines, delimiter, is_text_column)
    if records is None:
        return None
    numbers = np.full((len(is_text_column), len(lines)), np.nan)
    columns: list[list[str]] = []
    for run in (records[name].T for name in records.dtype.names or ()):
        if run.dtype == object:
            columns += run.tolist()
        else:
            numbers[len(columns) : len(columns) + len(run)] = run
            columns += [[]] * len(run)
    line_numbers = np.arange(first_line, first_line + len(lines))
    return RowBlock(
        line_numbers, columns=columns, numbers=None if all(is_text_column) else numbers.T
    )


def _load_structured_array(
    lines: list[str], delimiter: str, is_text_column: list[bool]
) -> NDArray[Any] | None:
    """Return one record per line, with one field per run of columns of the same type."""
    separator, quote = (None, None) if is_space_delimiter(delimiter) else (delimiter, '"')
    # numpy warns if every line is blank.
    if not lines[0].strip() or (any(is_text_column) and not separator):
        return None
    fields = [
        ("", object if is_text else float, (len([*run]),))
        for is_text, run in groupby(is_text_column)
    ]
    with suppress(ValueError, TypeError, csv.Error):
        if not (separator and _has_irregular_quotes(lines, separator)):
            records = np.loadtxt(lines, fields, None, separator, ndmin=1, quotechar=quote)
            return records if len(records) == len(lines) else None
    return None


def _has_irregular_quotes(lines: list[str], delimiter: str) -> bool:
    """Detect quotes that numpy misreads: after a space, or unclosed at the end of `lines`."""
    if '"' not in (text := "".join(lines)):
        return False
    reader = csv.reader([lines[-1], "\n"], delimiter=delimiter)
    next(reader)
    return ' "' in text or reader.line_num > 1


def _replace_missing_with_nan(lines: list[str], delimiter: str) -> list[str]:
    """Replace empty and NA cells in `lines` with "nan", which numpy can parse."""
    text = "\n" + "".join(lines).removesuffix("\n") + "\n"
    code_points = np.array([text]).view(np.uint32)
    boundaries = np.flatnonzero((code_points == ord(delimiter)) | (code_points == ord("\n")))
    starts, ends = boundaries[:-1] + 1, boundaries[1:]
    is_na = (
        (ends == starts + 2)
        & (code_points[starts] == ord("N"))
        & (code_points[ends - 1] == ord("A"))
    )
    is_missing = is_na | (ends == starts)
    kept_ranges = zip(
        [1, *ends[is_missing].tolist()], [*starts[is_missing].tolist(), -1], strict=True
    )
    return "nan".join(text[start:end] for start, end in kept_ranges).split("\n")


def _drop_block_rows(block: RowBlock, rows: list[int]) -> RowBlock:
    if not rows:
        return block
    for cells in filter(None, block.columns):
        for row in reversed(rows):
            del cells[row]
    numbers = None if block.numbers is None else np.delete(block.numbers, rows, axis=0)
    return block._replace(line_numbers=np.delete(block.line_numbers, rows), numbers=numbers)
