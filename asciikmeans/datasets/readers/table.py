"""This module defines the read options and the `Table` type that the readers return."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from asciikmeans.arrays import Floats, Integers
from asciikmeans.errors import UsageError
from asciikmeans.text import sanitize_text


@dataclass(frozen=True)
class ReadOptions:
    """These options control how a file is read. A value of None is inferred."""

    columns: tuple[str, ...] | None = None  # names, or 1-based positions
    text: str | None = None  # the column of documents, which replaces `columns`
    truth: str | None = None
    names: str | None = None  # the column that names the rows, or "none"
    encoding: str | None = None
    delimiter: str | None = None
    decimal: str | None = None
    sheet: str | None = None
    missing: tuple[float, ...] | None = None  # sentinel values that mean a missing value

    def validate_values(self) -> None:
        """Raise `UsageError` for option values that are invalid for any file."""
        if self.decimal not in (None, ".", ","):
            raise UsageError(f"--decimal must be dot or comma, not {self.decimal!r}.")
        if self.delimiter is not None and (len(self.delimiter) != 1 or self.delimiter in '"\r\n'):
            raise UsageError(
                "--delimiter must be one character other than a quote, or 'tab' or 'space', "
                f"not {self.delimiter!r}."
            )
        if self.columns is not None and not (self.columns and all(map(str.strip, self.columns))):
            raise UsageError("--columns needs names or positions, such as --columns 2,3.")
        if self.text is not None and (self.columns, self.missing) != (None, None):
            raise UsageError("--text clusters one column's words. Omit --columns and --missing.")
        if self.encoding is not None:
            try:
                "a".encode(self.encoding)
            except LookupError, ValueError:
                raise UsageError(
                    f"--encoding '{sanitize_text(self.encoding)}' is unknown. Try utf-8 or cp1252."
                ) from None


# SPACES splits at any whitespace. WIDE_SPACES needs two or more, so a name may contain a space.
SPACES, WIDE_SPACES = " ", "  "


class Row(NamedTuple):
    """A row holds its cells and the number of the line on which it starts."""

    line_number: int
    cells: list[str]


class RowBlock(NamedTuple):
    """A block holds consecutive rows, so that a large file is never fully split in memory."""

    line_numbers: Sequence[int] | Integers
    rows: Sequence[list[str]] = ()
    columns: Sequence[list[str]] = ()  # replaces `rows` if all have the table's width
    numbers: Floats | None = None  # shape (rows, columns); replaces the empty lists in `columns`

    def iter_rows(self) -> Iterable[list[str]]:
        return map(list, zip(*self.columns, strict=True)) if self.columns else self.rows

    def get_column(self, column_index: int) -> list[str]:
        if self.columns:
            return self.columns[column_index]
        return [row[column_index] if column_index < len(row) else "" for row in self.rows]


class TableLayout(NamedTuple):
    """A layout records a table's column count, header and first data line."""

    column_count: int
    header: tuple[str, ...] | None
    first_line: int = 1
    preamble_lines: tuple[int, ...] = ()  # the lines before the data, other than the header
    numeric_header_line: int | None = None  # the header's line number, if the header is numeric


@dataclass(frozen=True)
class Table:
    """A table provides repeatable iteration over a file's rows, plus format metadata."""

    layout: TableLayout
    # If passed True, it may yield numeric blocks. Blank rows are omitted. A row's length differs
    # from `layout.column_count` only if its cells cannot be assigned to columns.
    iter_blocks: Callable[[bool], Iterator[RowBlock]]
    max_row_count: int  # an upper bound on the row count
    sample_rows: Sequence[list[str]] = ()  # the first rows
    decimal: str | None = None  # set if the format determines the decimal mark
    categorical_columns: frozenset[int] = frozenset()  # columns declared not to be measurements
    row_noun: str = "line"  # the word for a row in messages
    source_description: str = ""  # the table's location in the file, such as its sheet
    delimiter: str | None = None  # None unless the table is delimited text

    def iter_rows(self) -> Iterator[list[str]]:
        for block in self.iter_blocks(False):
            yield from block.iter_rows()

    def iter_column(self, column_index: int) -> Iterator[str]:
        return chain.from_iterable(
            block.get_column(column_index) for block in self.iter_blocks(False)
        )


def is_space_delimiter(delimiter: str | None) -> bool:
    return delimiter in (SPACES, WIDE_SPACES)


def is_blank_row(cells: Sequence[str]) -> bool:
    return not "".join(cells).strip()


def fit_row_to_width(cells: list[str], width: int, *, pad: bool) -> list[str]:
    """Return `cells` at length `width` if dropping or (with `pad`) adding empty cells allows."""
    if len(cells) <= width:
        return cells + [""] * (width - len(cells)) if pad else cells
    non_empty_cells = [cell for cell in cells if cell.strip()]
    if len(non_empty_cells) == width:  # separators doubled to align the columns
        return non_empty_cells
    return cells[:width] if is_blank_row(cells[width:]) else cells
