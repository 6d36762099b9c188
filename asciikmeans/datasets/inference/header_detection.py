"""This module finds the header and the first data row among a file's first rows."""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from asciikmeans.datasets.readers.cells import (
    COMMENT_PATTERN,
    NUMBER,
    WORD,
    classify_cell,
    parse_cell,
)
from asciikmeans.datasets.readers.table import Row, TableLayout, fit_row_to_width, is_blank_row

SAMPLE_ROWS = 1000


def infer_layout(sample: Sequence[Row], *, is_space_delimited: bool = False) -> TableLayout | None:
    """Return the layout of the `sample` rows, or None if they contain no numbers.

    If `is_space_delimited` is true, rows cannot have empty cells.
    """
    width = _infer_column_count(sample, is_space_delimited)
    rows = [
        Row(line, fit_row_to_width(cells, width, pad=not is_space_delimited))
        for line, cells in sample
    ]
    full_rows = [row for row in rows if len(row.cells) == width and _has_number(row.cells)]
    numeric_columns = [
        column_index
        for column_index, column in enumerate(
            zip(*(row.cells for row in full_rows[-200:]), strict=True)
        )
        if (kinds := Counter(map(classify_cell, column)))[NUMBER] >= max(kinds[WORD], 1)
    ]
    if not numeric_columns:
        return None

    def is_data(row: Row) -> bool:
        if len(row.cells) != width or row.cells[0].rstrip().endswith(":"):
            return False
        kinds = [classify_cell(row.cells[column_index]) for column_index in numeric_columns]
        return WORD not in kinds and 2 * kinds.count(NUMBER) > len(kinds)

    def get_header_names(index: int) -> list[str] | None:
        names = _parse_header_names(sample[index].cells, width, full_rows, is_space_delimited)
        if names is None:
            return None
        kinds = [classify_cell(names[column_index]) for column_index in numeric_columns]
        return names if kinds.count(WORD) >= max(kinds.count(NUMBER), 1) else None

    data_indices = [index for index, row in enumerate(rows) if is_data(row)] or [
        rows.index(full_rows[0])
    ]
    start = data_indices[0]
    for index in range(start + 1, min(start + 30, len(rows) // 2 + 1)):
        # Metadata such as "Rows,200" looks like data, unless a blank line and a header follow it.
        names = (
            get_header_names(index)
            if rows[index].line_number > rows[index - 1].line_number + 1
            else None
        )
        if (
            width > 1
            and names
            and all(names[1:])
            and names not in map(get_header_names, range(start))
        ):
            start = next((data_index for data_index in data_indices if data_index > index), start)
            break

    headers = {index: names for index in range(start) if (names := get_header_names(index))}
    header_index = _select_header_row(headers, rows, prefer_last=is_space_delimited or width == 1)
    for index in range(0 if header_index is None else header_index + 1, start + 1):
        # Look for a numeric header, unless a complete text header was already found.
        if (header_index is None or not all(headers[header_index][1:])) and _is_numeric_header(
            rows[index], full_rows
        ):
            preamble_lines = tuple(row.line_number for row in rows[:index])
            header = tuple(cell.strip() for cell in rows[index].cells)
            return TableLayout(
                width, header, rows[index].line_number + 1, preamble_lines, rows[index].line_number
            )

    # Rows just before the first complete one are data with missing values.
    while start - 1 > (-1 if header_index is None else header_index) and start - 1 not in headers:
        line, cells = rows[start - 1]
        is_adjacent = line + 1 == rows[start].line_number and len(sample[start - 1].cells) == width
        if header_index is None and not (is_adjacent and _has_number(cells)):
            break
        start -= 1
    preamble_lines = tuple(
        row.line_number for index, row in enumerate(rows[:start]) if index != header_index
    )
    return TableLayout(
        width,
        None if header_index is None else tuple(headers[header_index]),
        rows[start].line_number,
        preamble_lines,
    )


def _has_number(cells: Sequence[str]) -> bool:
    return NUMBER in map(classify_cell, cells)


def _infer_column_count(sample: Sequence[Row], is_space_delimited: bool) -> int:
    """Return the modal length of numeric rows, or the header's if some rows are that long."""
    rows = [cells for _, cells in sample if _has_number(cells)]
    rows = [cells for cells in rows if not COMMENT_PATTERN.match(cells[0])] or rows
    lengths = Counter(map(len, reversed(rows)))  # a tie goes to the later rows
    modal_length = max(lengths, key=lengths.__getitem__, default=0)
    headers = (
        cells for _, cells in sample[:5] if not is_space_delimited and not _has_number(cells)
    )
    return max([modal_length, *(len(cells) for cells in headers if len(cells) in lengths)])


def _parse_header_names(
    cells: list[str], width: int, data: Sequence[Row], is_space_delimited: bool
) -> list[str] | None:
    """Return `cells` as `width` column names, or None if they cannot be a header."""
    names = [cell.strip() for cell in cells]
    if comment_match := COMMENT_PATTERN.match(names[0]):
        # A header may be written as a comment, but "#" and "% fat" are also names.
        if is_space_delimited and not names[0][comment_match.end() :]:
            return names[1:] if len(names) == width + 1 else None
        if comment_match[1] != "%" and not names[0].startswith("# of"):
            names[0] = names[0][comment_match.end() :] or names[0]
    if len(names) == width - 1 and (len(names) > 1 or " " not in names[0]):
        if is_blank_row([row.cells[-1] for row in data]):
            return [*names, ""]
        if _are_row_names([row.cells[0] for row in data]):
            return ["", *names]  # R omits the header of its row name column
    names = fit_row_to_width(names, width, pad=False)
    is_title = width > 2 and is_blank_row(names[1:]) and not is_blank_row(data[-1].cells[1:])
    return names if len(names) == width and not is_title else None


def _are_row_names(cells: Sequence[str]) -> bool:
    numbers = [cell.strip() for cell in cells if classify_cell(cell) == NUMBER]
    if len(numbers) < len(cells) / 2:
        return len(set(cells)) == len(cells)
    integers = [int(cell) for cell in numbers if cell.isdecimal() and len(cell) < 10]
    in_order = integers == sorted(integers) or len(integers) > 20
    return len(set(integers)) == len(numbers) and in_order


def _select_header_row(
    headers: dict[int, list[str]], rows: Sequence[Row], *, prefer_last: bool
) -> int | None:
    """Return the index of the column names, not groups or units, in the last run of `headers`."""
    adjacent_indices = sorted(headers)[-1:]
    while adjacent_indices and (index := adjacent_indices[0]) - 1 in headers:
        if rows[index - 1].line_number + 1 < rows[index].line_number:
            break
        adjacent_indices.insert(0, index - 1)

    def score_header(index: int) -> tuple[int, bool, int]:
        names = {
            name for name in headers[index] if classify_cell(name) == WORD and name[0] not in "(["
        }
        return (
            len(names),
            not COMMENT_PATTERN.match(rows[index].cells[0]),
            index if prefer_last else -index,
        )

    return max(adjacent_indices, key=score_header, default=None)


def _is_numeric_header(row: Row, data: Sequence[Row]) -> bool:
    """Return whether `row` holds years or column numbers, unlike the `data` rows below it."""
    rows_below = [other.cells for other in data if other.line_number > row.line_number][:50]
    if not rows_below or len(row.cells) != len(rows_below[0]):
        return False
    numeric_indices = [
        index for index, cell in enumerate(row.cells) if classify_cell(cell) == NUMBER
    ]
    if not numeric_indices or not all(
        row.cells[index].strip().isdecimal() for index in numeric_indices
    ):
        return False
    has_label = len(numeric_indices) < len(row.cells)
    header_values, *data_values = (
        [parse_cell(cells[index], ".")[1] for index in numeric_indices]
        for cells in [row.cells, *rows_below]
    )

    def are_years(values: list[float]) -> bool:
        are_close = all(0 < abs(b - a) <= 25 for a, b in pairwise(values))
        return are_close and all(1900 <= value <= 2100 and value % 1 == 0 for value in values)

    def is_arithmetic_sequence(values: list[float]) -> bool:
        steps = {b - a for a, b in pairwise(values)}
        return len(steps) == 1 and min(steps) > 0

    if are_years(header_values):
        year_like_rows = [
            values for values in data_values if all(1500 <= value <= 2500 for value in values)
        ]
        return (
            len(year_like_rows) <= len(data_values) / 10
            if len(numeric_indices) > 1
            else has_label and not year_like_rows
        )
    if not is_arithmetic_sequence(header_values) or (
        len(numeric_indices) > 2 and any(map(is_arithmetic_sequence, data_values))
    ):
        return False
    # pandas calls unnamed columns 0, 1, 2, and gives its index no name.
    has_fractions = len(data_values) >= 5 and all(
        any(value % 1 for value in values) for values in data_values
    )
    has_unnamed_index = not row.cells[0].strip() and all(cells[0].strip() for cells in rows_below)
    return (header_values[:2] == [0, 1] and (has_fractions or has_unnamed_index)) or (
        len(numeric_indices) >= 4 and (has_fractions or (has_label and len(data_values) >= 5))
    )
