"""This module builds a `Dataset` from a table's features, row names and class labels."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import compress, islice
from typing import Any

import numpy as np

from asciikmeans.arrays import Mask
from asciikmeans.datasets.dataset import (
    ClassLabels,
    Dataset,
    ExclusionReason,
    FileColumn,
    SourceTable,
)
from asciikmeans.datasets.inference import messages
from asciikmeans.datasets.inference.columns import (
    build_unique_column_names,
    find_excluded_columns,
    find_name_index,
    normalize_name,
)
from asciikmeans.datasets.inference.messages import format_name_list
from asciikmeans.datasets.inference.numeric_grid import mask_sentinel_values, parse_table_cells
from asciikmeans.datasets.inference.summary_rows import (
    find_summary_rows,
    find_text_rows,
    has_leading_count_row,
)
from asciikmeans.datasets.readers.cells import NUMBER, WORD, classify_cell
from asciikmeans.datasets.readers.table import ReadOptions, Table
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_VALUES
from asciikmeans.text import sanitize_text


class LazyRowNames(Sequence[str]):
    """This sequence reads a column's text for the used rows on first access."""

    def __init__(self, table: Table, column_index: int, used_rows: Mask) -> None:
        self._table, self._column_index, self._used_rows = table, column_index, used_rows

    @cached_property
    def _cells(self) -> list[str]:
        return list(compress(self._table.iter_column(self._column_index), self._used_rows))

    def __len__(self) -> int:
        return int(np.count_nonzero(self._used_rows))

    def __getitem__(self, row: Any) -> Any:
        cells = self._cells[row]
        return list(map(normalize_name, cells)) if isinstance(row, slice) else normalize_name(cells)


def infer_name_column(table: Table, excluded_columns: set[int | None]) -> int | None:
    """Return the first text column not in `excluded_columns` with mostly distinct values."""
    sample = [row for row in table.sample_rows[:200] if len(row) == table.layout.column_count]
    for column_index, cells in enumerate(zip(*sample, strict=True)):
        if column_index not in excluded_columns:
            names = {cell.strip() for cell in cells if classify_cell(cell) == WORD}
            if len(names) >= 0.8 * len(cells):
                return column_index
    return None


def read_class_labels(table: Table, column_index: int, used_rows: Mask) -> ClassLabels:
    """Return the classes of `used_rows` in `column_index`, in order of first appearance."""
    cells = list(compress(table.iter_column(column_index), used_rows.tolist()))
    names: dict[str, int] = {}
    class_indices = {
        cell: names.setdefault(normalize_name(cell) or "(none)", len(names))
        for cell in dict.fromkeys(cells)
    }
    return ClassLabels(np.fromiter(map(class_indices.__getitem__, cells), np.intp), tuple(names))


def build_dataset_from_table(table: Table, name: str, options: ReadOptions) -> Dataset:
    names = build_unique_column_names(table.layout)
    truth_column = (
        None if options.truth is None else find_name_index(options.truth, names, "--truth")
    )
    is_named = options.names not in (None, "none")
    name_column = find_name_index(options.names or "", names, "--names") if is_named else None
    requested = _resolve_requested_columns(options, names, truth_column)
    # Unrequested columns help to identify summary rows, so parse them if MAX_VALUES allows.
    exceeds_limit = requested and table.max_row_count * len(names) > MAX_VALUES
    grid = parse_table_cells(
        table, requested if exceeds_limit else list(range(len(names))), options.decimal
    )
    sentinels = mask_sentinel_values(grid, options.missing)

    is_count = np.zeros_like(grid.is_malformed)
    is_count[:1] = has_leading_count_row(table, grid)
    is_summary, is_text = (
        find_summary_rows(grid, ~(is_count | grid.is_malformed)),
        find_text_rows(grid),
    )
    rows = ~(is_count | is_summary | grid.is_malformed)

    roles = (name_column, ExclusionReason.NAMES), (truth_column, ExclusionReason.TRUTH)
    declared = {index: role for index, role in roles if index is not None}
    reasons = find_excluded_columns(table, grid, rows & ~is_text, requested, declared)
    file_columns = tuple(FileColumn(title, reasons.get(index)) for index, title in enumerate(names))
    selected = requested or [index for index in grid.column_indices if index not in reasons]
    grid_indices = list(range(len(requested))) if exceeds_limit else selected
    if ambiguous_cell := next(
        (grid.ambiguous_cells[index] for index in grid_indices if index in grid.ambiguous_cells),
        None,
    ):
        raise messages.build_ambiguous_decimal_error(table, ambiguous_cell)
    if not selected:
        raise InputError(
            f"{name} has no column of measurements: "
            f"{messages.format_exclusion_reasons(file_columns)}. "
            "Name one with --columns, or check --delimiter."
        )
    if truth_column is None:  # our CSV export writes its cluster column last
        truth_column = max(
            (index for index in reasons if reasons[index] == ExclusionReason.CLASSES), default=None
        )

    used_rows = rows & (grid.kinds[grid_indices] == NUMBER).all(axis=0)
    skipped_rows = ~(used_rows | is_count | is_summary | is_text)
    if not used_rows.any():
        non_numeric_names = [
            names[grid.column_indices[index]]
            for index in grid_indices
            if NUMBER not in grid.kinds[index]
        ]
        cause = (
            f"no numbers in {format_name_list(non_numeric_names)}"
            if non_numeric_names
            else "a missing value in every row"
        )
        raise InputError(f"{name} has {cause}. Choose other --columns, or check --decimal.")
    points = np.empty((np.count_nonzero(used_rows), len(selected)), order="F")
    for column, index in zip(points.T, grid_indices, strict=True):
        np.compress(used_rows, grid.values[index], out=column)

    def iter_source_rows() -> Iterator[tuple[Sequence[str], bool]]:
        for cells, is_used in islice(
            zip(table.iter_rows(), used_rows, strict=True), int(is_count[0]), None
        ):
            yield [*map(sanitize_text, cells), *[""] * (len(names) - len(cells))], bool(is_used)

    columns = tuple(names[index] for index in selected)
    inferred_column = (
        infer_name_column(table, {*selected, truth_column}) if options.names is None else None
    )
    name_column = name_column if is_named else inferred_column
    notes = (
        messages.describe_used_rows(table, grid, used_rows, columns, options.decimal),
        "" if requested else messages.describe_excluded_columns(file_columns),
        "" if inferred_column is None else messages.describe_inferred_names(names[inferred_column]),
        messages.describe_sentinel_values(table, grid, sentinels, file_columns),
        messages.describe_skipped_rows(table, grid, skipped_rows, grid_indices, names),
        messages.describe_non_data_rows(
            table, grid, {"a count": is_count, "totals": is_summary, "text": is_text & ~used_rows}
        ),
    )
    header = tuple(map(sanitize_text, table.layout.header or names))
    delimiter = table.delimiter if table.delimiter in (",", ";", "|", "\t") else None
    return Dataset(
        name,
        points,
        columns,
        row_names=None if name_column is None else LazyRowNames(table, name_column, used_rows),
        has_inferred_names=inferred_column is not None,
        has_inferred_classes=options.truth is None and truth_column is not None,
        line_numbers=grid.line_numbers[used_rows] if table.row_noun == "line" else None,
        classes=None if truth_column is None else read_class_labels(table, truth_column, used_rows),
        skipped_row_count=int(np.count_nonzero(skipped_rows)),
        notes=tuple(filter(None, notes)),
        source_table=SourceTable(header, iter_source_rows, grid.decimal, delimiter),
        file_columns=file_columns,
    )


def _resolve_requested_columns(
    options: ReadOptions, names: Sequence[str], truth_index: int | None
) -> list[int]:
    requested = [find_name_index(column, names, "--columns") for column in options.columns or ()]
    for index in requested:
        if index == truth_index:
            raise InputError(
                f"'{names[index]}' is the --truth, so it cannot be among the --columns."
            )
        if requested.count(index) > 1:
            raise InputError(f"--columns names '{names[index]}' twice. Give each column once.")
    return requested
