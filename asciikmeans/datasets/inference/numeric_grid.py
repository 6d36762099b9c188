"""This module parses a table's cells with one decimal mark, and masks sentinel values."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain, count

import numpy as np
from numpy.typing import NDArray

from asciikmeans.arrays import Floats, Integers, Mask
from asciikmeans.datasets.readers.cells import (
    MISSING,
    NUMBER,
    TOTAL,
    WORD,
    find_ambiguous_dot_cell,
    find_plain_words,
    find_valid_decimal_marks,
    infer_decimal_mark,
    parse_cell,
)
from asciikmeans.datasets.readers.table import Table
from asciikmeans.limits import check_table_size

CellKinds = NDArray[np.uint8]


@dataclass
class ParsedCells:
    """This grid holds the value and kind of every cell in the selected columns of a table."""

    column_indices: list[int]  # indices into the table's columns
    decimal: str
    line_numbers: Integers
    values: Floats  # shape (columns, rows)
    kinds: CellKinds  # shape (columns, rows)
    is_malformed: Mask  # rows with the wrong number of cells
    ambiguous_cells: dict[int, str]  # per column, a cell whose value depends on the decimal mark


def parse_table_cells(
    table: Table, column_indices: list[int], requested_decimal: str | None
) -> ParsedCells:
    """Parse `column_indices` of `table`. Cells stay ambiguous only if no mark can be inferred."""
    check_table_size(table.max_row_count, len(column_indices))
    decimal = table.decimal or infer_decimal_mark(
        chain.from_iterable(table.sample_rows[:200]), requested_decimal
    )
    grid = _parse_columns(table, column_indices, decimal or ".")
    if decimal is None:
        grid.ambiguous_cells = _find_ambiguous_dot_cells(table, grid) | grid.ambiguous_cells
        decimal = (
            infer_decimal_mark(chain.from_iterable(table.iter_rows()))
            if grid.ambiguous_cells
            else None
        )
    if decimal and decimal != grid.decimal:
        grid = _parse_columns(table, column_indices, decimal)
    return replace(grid, ambiguous_cells={}) if decimal else grid


def _find_ambiguous_dot_cells(table: Table, grid: ParsedCells) -> dict[int, str]:
    ambiguous_cells = {}
    for grid_index, column_index in enumerate(grid.column_indices):
        # Real-valued data is rarely integral, so only a mixed column needs a full scan.
        fraction_count = np.count_nonzero(
            grid.values[grid_index] > np.floor(grid.values[grid_index])
        )
        is_mixed = 0 < fraction_count < 0.99 * np.count_nonzero(grid.kinds[grid_index] == NUMBER)
        sample_cells = (row[column_index] for row in table.sample_rows if column_index < len(row))
        if cell := find_ambiguous_dot_cell(
            table.iter_column(column_index) if is_mixed else sample_cells
        ):
            ambiguous_cells[grid_index] = cell
    return ambiguous_cells


def _parse_columns(table: Table, column_indices: list[int], decimal: str) -> ParsedCells:
    line_numbers, is_malformed = (
        np.empty(table.max_row_count, np.intp),
        np.zeros(table.max_row_count, bool),
    )
    values = np.empty((len(column_indices), table.max_row_count))
    kinds = np.full(values.shape, NUMBER, np.uint8)
    ambiguous_cells: dict[int, str] = {}
    width, end = table.layout.column_count, 0
    for block_lines, rows, columns, numbers in table.iter_blocks(decimal == "."):
        span = slice(end, end := end + len(block_lines))
        line_numbers[span] = block_lines
        if numbers is not None:
            values[:, span] = numbers.T[column_indices]
        elif rows:
            is_malformed[span] = [len(row) != width for row in rows]
            fitted_rows = (
                row if len(row) == width else (row + [""] * width)[:width] for row in rows
            )
            columns = list(map(list, zip(*fitted_rows, strict=True)))
        for grid_index, column_index in enumerate(column_indices if columns else ()):
            if not columns[column_index]:
                continue
            irregular_cells = _parse_cells_into(
                columns[column_index], decimal, values[grid_index, span], kinds[grid_index, span]
            )
            if grid_index not in ambiguous_cells and (
                cell := _find_ambiguous_comma_cell(irregular_cells)
            ):
                ambiguous_cells[grid_index] = cell
    values, kinds = values[:, :end], kinds[:, :end]
    kinds[(kinds == NUMBER) & ~np.isfinite(values)] = MISSING
    return ParsedCells(
        column_indices,
        decimal,
        line_numbers[:end],
        values,
        kinds,
        is_malformed[:end],
        ambiguous_cells,
    )


def _parse_cells_into(
    cells: Sequence[str], decimal: str, values: Floats, kinds: CellKinds
) -> list[str]:
    """Parse `cells` into `values` and `kinds`, and return those that needed `parse_cell`."""
    floats = _parse_plain_floats(cells, decimal)
    values[: len(floats)], values[len(floats) :] = floats, np.nan
    pending = np.flatnonzero(np.isnan(values))
    if len(floats) < len(cells):
        kinds[pending] = WORD
        pending = pending[~find_plain_words(cells)[pending]]
    texts = [cells[index] for index in pending.tolist()]
    parsed = [parse_cell(text, decimal) for text in texts]
    kinds[pending], values[pending] = [kind for kind, _ in parsed], [value for _, value in parsed]
    return texts


def _find_ambiguous_comma_cell(cells: Sequence[str]) -> str | None:
    candidates = (cell for cell in cells if "," in cell or ("." in cell and cell.count(".") > 1))
    return next((cell for cell in candidates if "," in find_valid_decimal_marks(cell)), None)


def _parse_plain_floats(cells: Sequence[str], decimal: str) -> list[float]:
    """Return `cells` as floats, with NaN for failures. Stop early if most cells fail."""
    text = "\n".join(cells)
    values: list[float] = []
    if "_" not in text and not (decimal == "," and "." in text):  # float() parses 1_2 as 12
        if decimal == "," and text.count("\n") == len(cells) - 1:
            cells = text.replace(",", ".").split("\n")
        remaining = iter(cells)
        for failures in count():
            try:
                values.extend(map(float, remaining))
                break
            except ValueError:
                values.append(np.nan)
            if failures > len(values) / 2 + 5:
                break
    return values


_ALL_NINES_VALUES = [
    float("9" * digits + end) for digits in range(2, 10) for end in ("", ".9", ".99")
]
_SENTINEL_VALUES = {*_ALL_NINES_VALUES, *(-code for code in _ALL_NINES_VALUES)}
SentinelMatch = tuple[int, float, Integers]  # column index, sentinel value, line numbers


def mask_sentinel_values(
    grid: ParsedCells, requested_sentinels: tuple[float, ...] | None
) -> list[SentinelMatch]:
    """Mark `requested_sentinels`, or else outliers such as 999, as missing in `grid`."""
    matches: list[SentinelMatch] = []
    if requested_sentinels is None and _is_pixel_data(grid):
        return matches
    is_data_row = (grid.kinds < TOTAL).all(axis=0) & ~grid.is_malformed
    for column_index, values, kinds in zip(
        grid.column_indices, grid.values, grid.kinds, strict=True
    ):
        is_plain = is_data_row & (kinds == NUMBER)
        numbers = values if is_plain.all() else values[is_plain]  # avoid a copy if possible
        for sentinel in (
            _find_outlying_sentinels(numbers)
            if requested_sentinels is None
            else requested_sentinels
        ):
            if (rows := values == sentinel).any():
                values[rows], kinds[rows] = np.nan, MISSING
                matches.append((column_index, float(sentinel), grid.line_numbers[rows]))
    return matches


def _is_pixel_data(grid: ParsedCells) -> bool:
    """Return whether `grid` looks like 8-bit pixels, in which 99 is an ordinary gray level."""
    if len(grid.column_indices) < 36 or not grid.values.size:
        return False
    column_maxima = np.fmax.reduce(grid.values, axis=1)
    return bool(
        np.mean(column_maxima > 99) > 0.25
        and not (column_maxima > 255).any()
        and not (grid.values < 0).any()
    )


def _find_outlying_sentinels(values: Floats) -> list[float]:
    if not len(values) or not {values.min(), values.max()} & _SENTINEL_VALUES:
        return []
    is_sentinel = np.isin(values, list(_SENTINEL_VALUES))
    other_values = values[~is_sentinel]
    if len(other_values) < 3 or not other_values.any():  # too few values to identify outliers
        return []
    low, high = float(other_values.min()), float(other_values.max())
    are_prices = np.mean(np.floor(other_values) % 10 == 9) > 0.5  # 19, 49 and then 999

    def is_outlier(sentinel: float) -> bool:
        # an unexpected sign is also evidence, so a smaller distance suffices
        if sentinel < 0 <= low:
            return low - sentinel > (high - low) / 2 or sentinel <= -999
        return abs(sentinel) > 8 * max(-low, high) and not are_prices

    return list(filter(is_outlier, np.unique(values[is_sentinel]).tolist()))
