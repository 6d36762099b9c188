"""This module finds text, count and summary rows. A summary's values must match its label."""

from collections.abc import Callable, Iterator

import numpy as np

from asciikmeans.arrays import Floats, Mask
from asciikmeans.datasets.inference.numeric_grid import ParsedCells
from asciikmeans.datasets.readers import cells
from asciikmeans.datasets.readers.cells import COMMENT_CELL, MISSING, NUMBER, TOTAL, WORD
from asciikmeans.datasets.readers.table import Table, is_space_delimiter

MAX_SUBTOTALS = 1000  # each takes a pass over the rows
_STATISTIC_FUNCTIONS: dict[int, Callable[[Floats], list[float]]] = {
    cells.MEAN: lambda values: [values.mean()],
    cells.MEDIAN: lambda values: [float(np.median(values))],
    cells.MINIMUM: lambda values: [values.min()],
    cells.MAXIMUM: lambda values: [values.max()],
    cells.STANDARD_DEVIATION: lambda values: [values.std(), values.std(ddof=1)],
    cells.COUNT: lambda values: [len(values)],
}


def find_text_rows(grid: ParsedCells) -> Mask:
    """Return a mask of comments and captions (text with no number or missing-value marker)."""
    is_caption = (grid.kinds >= WORD).any(axis=0) & (len(grid.kinds) > 1)
    is_caption &= ((grid.kinds != NUMBER) & (grid.kinds != MISSING)).all(axis=0)
    return np.asarray(is_caption | (grid.kinds[0] == COMMENT_CELL))


def has_leading_count_row(table: Table, grid: ParsedCells) -> bool:
    """Return whether the first row of `table` is a point count, optionally with dimensions."""
    is_data = (grid.kinds[:, 1:] == NUMBER).any(axis=0)
    first_row, data_row_count = (
        table.sample_rows[0] if table.sample_rows else [],
        int(np.count_nonzero(is_data)),
    )
    if data_row_count < 3 or not all(
        cell.strip().isdecimal() and len(cell) < 20 for cell in first_row
    ):
        return False
    counts = list(map(int, first_row))
    is_headerless = table.layout.header is None
    has_fractions = is_headerless and bool((grid.values > np.floor(grid.values)).any())
    is_text_column = ((grid.kinds[:, 1:] >= WORD) | ~is_data).all(axis=1)
    if is_text_column.any():
        return data_row_count in (*counts, sum(counts)) or has_fractions
    if not (is_headerless and is_space_delimiter(table.delimiter)):
        return False
    # In a single column, the first value may equal the count by coincidence.
    return (
        has_fractions if counts == [data_row_count] else counts[:2] == [data_row_count, len(counts)]
    )


@np.errstate(all="ignore")
def find_summary_rows(grid: ParsedCells, rows: Mask) -> Mask:
    """Return a mask of the `rows` whose values are totals or other statistics of other rows."""
    is_data = rows & (grid.kinds == NUMBER).any(axis=0)
    labels = grid.kinds.max(axis=0)
    is_unlabeled = is_data & (labels < TOTAL)
    is_summary = np.zeros_like(rows)
    if np.count_nonzero(is_unlabeled) < 2:
        return is_summary
    # A statistic label that repeats or lies between data rows is a class or a name, such as Max.
    first, last = _find_first_and_last_row(is_unlabeled)
    labeled_rows = np.flatnonzero(is_data & ~is_unlabeled)
    is_unique = np.bincount(labels[labeled_rows])[labels[labeled_rows]] == 1
    candidate_rows = labeled_rows[
        (labels[labeled_rows] == TOTAL)
        | (((labeled_rows < first) | (labeled_rows > last)) & is_unique)
    ]
    group_start = 0  # first row that the next subtotal would cover
    for row in candidate_rows[-MAX_SUBTOTALS:].tolist():
        other_rows = (
            is_unlabeled if row < first else _restrict_mask_to_range(is_data & ~is_summary, 0, row)
        )
        if labels[row] == TOTAL:
            # The summands may be rounded.
            groups = _restrict_mask_to_range(other_rows, group_start, len(rows)), other_rows
            is_summary[row] = any(_count_matching_sums(grid, row, group, 0.005) for group in groups)
        else:
            is_summary[row] = _is_statistic_row(
                grid, row, other_rows, is_only_labeled_row=len(candidate_rows) == 1
            )
        group_start = row if is_summary[row] else group_start

    for end in (-1, 0):  # a total under any label, or none
        other_rows = is_data & ~is_summary
        row = _find_first_and_last_row(other_rows)[end]
        other_rows[row] = False
        # In a short table without labels, a row may equal the sum of the others by coincidence.
        if np.count_nonzero(other_rows) >= (8 if labels[row] == NUMBER else 4):
            column_count = len(list(_iter_column_comparisons(grid, row, other_rows)))
            min_matches = min(column_count // 2 + 1, max(2, column_count / 2))
            is_summary[row] = _count_matching_sums(grid, row, other_rows, 0.0001) >= min_matches
    return is_summary


def _find_first_and_last_row(rows: Mask) -> tuple[int, int]:
    return int(rows.argmax()), len(rows) - 1 - int(rows[::-1].argmax())


def _restrict_mask_to_range(rows: Mask, start: int, stop: int) -> Mask:
    restricted = np.zeros_like(rows)
    restricted[start:stop] = rows[start:stop]
    return restricted


def _iter_column_comparisons(
    grid: ParsedCells, row: int, other_rows: Mask
) -> Iterator[tuple[float, Floats]]:
    """Yield each number in `row` with its column's values in `other_rows`, unless all are 0."""
    for column_index in np.flatnonzero(grid.kinds[:, row] == NUMBER):
        values = grid.values[column_index][other_rows & (grid.kinds[column_index] == NUMBER)]
        if values.any():
            yield float(grid.values[column_index, row]), values


def _count_matching_sums(grid: ParsedCells, row: int, other_rows: Mask, tolerance: float) -> int:
    """Count the column sums in `row`, or return 0 unless nearly all columns suit a totals row."""
    columns = list(_iter_column_comparisons(grid, row, other_rows))
    if np.count_nonzero(other_rows) == 1:  # A subtotal of one row repeats all of it.
        return len(columns) * all(total == values[0] for total, values in columns)
    summed_columns = [
        summands
        for row_value, summands in columns
        if np.count_nonzero(summands) > 1 and abs(summands.sum() / row_value - 1) < tolerance
    ]
    consistent_count = len(summed_columns)
    for total, values in (
        column
        for column in columns
        if not any(column[1] is summands for summands in summed_columns)
    ):
        # A rate is averaged, possibly with a summed column as weights. A row counter continues.
        weights = [summands for summands in summed_columns[:20] if len(summands) == len(values)]
        means = [values.mean(), *(values @ summands / summands.sum() for summands in weights)]
        is_rate = (
            len(summed_columns) >= max(2, len(columns) / 2)
            and values.min() <= total <= values.max()
        )
        is_counter = (np.diff(values, append=total) == 1).all()
        consistent_count += bool(is_rate or is_counter or _equals_rounded(total, means))
    return len(summed_columns) if consistent_count >= 0.75 * len(columns) else 0


def _equals_rounded(value: float, candidates: list[float]) -> bool:
    """Return whether any of `candidates` equals `value` when rounded to its precision."""
    decimals = next((digits for digits in range(9) if round(value, digits) == value), 9)
    return bool(np.abs(np.subtract(candidates, value)).min() <= 0.51 / 10**decimals)


def _is_statistic_row(
    grid: ParsedCells, row: int, other_rows: Mask, *, is_only_labeled_row: bool
) -> bool:
    """Return whether most values in `row` equal its label's statistic over `other_rows`."""
    label, columns = int(grid.kinds[:, row].max()), _iter_column_comparisons(grid, row, other_rows)
    matches = [
        _equals_rounded(value, _STATISTIC_FUNCTIONS[label](values)) for value, values in columns
    ]
    # One match is weak evidence: a person named Max may tie for the maximum age.
    min_matches = 2 if label in (cells.MINIMUM, cells.MAXIMUM) and is_only_labeled_row else 1
    return sum(matches) >= max(min_matches, 0.7 * len(matches))
