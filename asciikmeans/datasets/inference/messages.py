"""This module formats the notes and errors that describe how a table was read."""

from collections.abc import Sequence
from itertools import islice

import numpy as np

from asciikmeans.arrays import Integers, Mask
from asciikmeans.datasets.dataset import ExclusionReason, FileColumn
from asciikmeans.datasets.inference.numeric_grid import ParsedCells, SentinelMatch
from asciikmeans.datasets.readers.cells import NUMBER, TOTAL, WORD
from asciikmeans.datasets.readers.table import Table
from asciikmeans.errors import AmbiguousDecimalSeparatorError, InputError
from asciikmeans.text import format_count, format_exact, sanitize_text


def truncate_name(text: str, max_length: int = 40) -> str:
    text = sanitize_text(text)
    return text if len(text) <= max_length else f"{text[: max_length - 3]}..."


def format_name_list(items: Sequence[str], max_items: int = 6) -> str:
    """Format up to `max_items` of `items`, as in 'a, b, c' or 'a, b and 9 more'."""
    if len(items) <= max_items:
        return ", ".join(map(truncate_name, items))
    return (
        f"{format_name_list(items[: max_items - 1], max_items)} "
        f"and {len(items) - max_items + 1:,} more"
    )


def format_line_ranges(unit: str, line_numbers: Sequence[int] | Integers) -> str:
    """Format `line_numbers` as in 'line 4', 'lines 1-3, 7' or 'lines 2, 4, ... and 31 more'."""
    ranges: list[list[int]] = []
    shown_count = 0
    for line in line_numbers:
        if ranges and line == ranges[-1][1] + 1:
            ranges[-1][1] = line
        elif len(ranges) == 5:
            break
        else:
            ranges.append([line, line])
        shown_count += 1
    text = ", ".join(f"{first}" if first == last else f"{first}-{last}" for first, last in ranges)
    suffix = (
        f" and {len(line_numbers) - shown_count:,} more" if shown_count < len(line_numbers) else ""
    )
    return f"{unit}{'' if len(line_numbers) == 1 else 's'} {text}{suffix}"


def build_ambiguous_decimal_error(table: Table, cell: str) -> InputError:
    rows = (
        row
        for block in table.iter_blocks(False)
        for row in zip(block.line_numbers, block.iter_rows(), strict=True)
    )
    line = next(line for line, cells in rows if cell in cells)
    mark, other_mark = ("comma", "dot") if "," in cell else ("dot", "comma")
    error_type = AmbiguousDecimalSeparatorError if mark == "dot" else InputError
    return error_type(
        f"The {mark} in '{truncate_name(cell)}' ({table.row_noun} {line}) "
        "may mark decimals or thousands."
        f"\nGive --decimal {mark} for decimals, or --decimal {other_mark} for thousands."
    )


def describe_used_rows(
    table: Table,
    grid: ParsedCells,
    rows: Mask,
    columns: Sequence[str],
    requested_decimal: str | None,
) -> str:
    note = (
        f"Using {format_count(int(rows.sum()), 'row')} "
        f"of {format_name_list(columns)}{table.source_description}"
    )
    note += ", with decimal commas." if grid.decimal == "," else "."
    if table.sample_rows and requested_decimal not in (None, grid.decimal):
        note += f" The file's decimal mark is '{grid.decimal}', so it was not read by --decimal."
    if line := table.layout.numeric_header_line:
        note += f" The numbers in {table.row_noun} {line} were read as column names."
    if len(lines := grid.line_numbers[rows & (grid.kinds == TOTAL).any(axis=0)]):
        note += (
            f" Kept {format_line_ranges(table.row_noun, lines)}: "
            "labelled a total, but not the others' sum."
        )
    return note


def format_exclusion_reasons(columns: Sequence[FileColumn]) -> str:
    names: dict[ExclusionReason, list[str]] = {}
    for name, exclusion_reason in columns:
        if exclusion_reason:
            names.setdefault(exclusion_reason, []).append(name)
    return "; ".join(f"{format_name_list(names[reason], 4)} ({reason.value})" for reason in names)


def describe_excluded_columns(columns: Sequence[FileColumn]) -> str:
    text = format_exclusion_reasons(columns)
    return text and f"Left out {text}; --columns chooses others."


def describe_inferred_names(column: str) -> str:
    return (
        f"Rows are named by {truncate_name(column)}; exports number them unless --names chooses it."
    )


def describe_sentinel_values(
    table: Table, grid: ParsedCells, matches: Sequence[SentinelMatch], columns: Sequence[FileColumn]
) -> str:
    descriptions = [
        f"{format_exact(value)} in {truncate_name(column.name)} "
        f"({format_line_ranges(table.row_noun, lines)})"
        for column_index, value, lines in matches
        if (column := columns[column_index]).exclusion_reason
        in (None, ExclusionReason.MISSING_VALUES, ExclusionReason.EMPTY)
    ]
    suffix = f" and {len(descriptions) - 3:,} more" if len(descriptions) > 3 else ""
    text = "; ".join(descriptions[:3]) + suffix
    return text and f"Treated {text} as a missing value; --missing none keeps it."


def describe_skipped_rows(
    table: Table, grid: ParsedCells, rows: Mask, selected_indices: list[int], names: Sequence[str]
) -> str:
    if not rows.any():
        return ""
    causes = {f"not {format_count(len(names), 'cell')}": rows & grid.is_malformed}
    is_text = (grid.kinds[selected_indices] >= WORD) & rows & ~grid.is_malformed
    if (has_text := np.asarray(is_text.any(axis=0))).any():
        row = int(has_text.argmax())
        column_index = grid.column_indices[selected_indices[int(is_text[:, row].argmax())]]
        cell = truncate_name(next(islice(table.iter_column(column_index), row, None)), 20)
        causes[f"text such as '{cell}' in {truncate_name(names[column_index])}"] = has_text
    has_missing = rows & ~has_text & ~grid.is_malformed
    missing_columns = [
        names[grid.column_indices[index]]
        for index in selected_indices
        if (grid.kinds[index, has_missing] != NUMBER).any()
    ]
    causes[f"a missing value in {format_name_list(missing_columns, 3)}"] = has_missing
    return (
        f"Skipped {format_count(int(rows.sum()), 'row')}: "
        f"{'; '.join(_format_row_causes(table, grid, causes))}."
    )


def describe_non_data_rows(table: Table, grid: ParsedCells, causes: dict[str, Mask]) -> str:
    descriptions = _format_row_causes(table, grid, causes)
    if table.layout.preamble_lines:
        descriptions.insert(
            0, f"{format_line_ranges(table.row_noun, table.layout.preamble_lines)} (above the data)"
        )
    return f"Ignored {'; '.join(descriptions)}." if descriptions else ""


def _format_row_causes(table: Table, grid: ParsedCells, causes: dict[str, Mask]) -> list[str]:
    lines = {cause: grid.line_numbers[rows] for cause, rows in causes.items() if rows.any()}
    return [f"{format_line_ranges(table.row_noun, lines[cause])} ({cause})" for cause in lines]
