"""This module writes a dataset as CSV, with an additional column for the final cluster labels."""

import codecs
import csv
import io
import re
import shutil
from collections.abc import Iterator, Sequence
from itertools import count, islice
from tempfile import SpooledTemporaryFile
from typing import BinaryIO

from asciikmeans.arrays import iter_row_blocks
from asciikmeans.datasets.dataset import Dataset, SourceTable
from asciikmeans.datasets.readers.cells import NUMBER, parse_cell
from asciikmeans.errors import InputError
from asciikmeans.exporters.deck import ExportRequest
from asciikmeans.runs.run import Run
from asciikmeans.text import format_exact
from asciikmeans.work import Progress, Work

# Spreadsheets evaluate a cell that starts with =, +, - or @, unless it is a signed number.
_FORMULA_PATTERN = re.compile(r"\s*(?:[=@]|[-+](?![-\d.,' \xa0$€£¥%]*(?:[eE][-+]?\d+)?$))")
_DECIMAL_MARK_SWAP = str.maketrans(".,", ",.")


def write_labeled_rows_csv(run: Run, request: ExportRequest, file: BinaryIO) -> Work[None]:
    yield from run.compute_steps()
    state, dataset = run.get_state(run.last_position), run.get_dataset_at(run.last_position)
    if state is None or state.labels is None:
        raise InputError("The points have no clusters yet, so there is nothing to add.")
    table = dataset.source_table or SourceTable(dataset.columns, lambda: _iter_point_rows(dataset))
    delimiter = _choose_csv_delimiter(table, request.decimal)
    rows = _iter_labeled_rows(table, iter(state.labels.tolist()), request.decimal or table.decimal)

    # Excel needs a byte-order mark to detect UTF-8, but other programs may misread it.
    # Buffer the rows, because the mark is written only if some row contains non-ASCII text.
    is_ascii, written_row_count = True, 0
    with SpooledTemporaryFile(2**26) as body:
        while batch := list(islice(rows, 20_000)):
            text = io.StringIO()
            csv.writer(text, delimiter=delimiter).writerows(batch)
            is_ascii = is_ascii and text.getvalue().isascii()
            body.write(text.getvalue().encode(errors="replace"))
            written_row_count += len(batch)
            yield Progress("writing rows", min(written_row_count / len(dataset), 1))
        if not is_ascii:
            file.write(codecs.BOM_UTF8)
        body.seek(0)
        shutil.copyfileobj(body, file)


def _choose_csv_delimiter(table: SourceTable, decimal: str | None) -> str:
    """Return the delimiter of `table`, unless the `decimal` separator requires another.

    Spreadsheets expect ";" with a decimal comma and "," with a decimal point.
    """
    conventional_delimiter = ";" if (decimal or table.decimal) == "," else ","
    changes_convention = decimal not in (None, table.decimal) and table.delimiter in (",", ";")
    return (
        conventional_delimiter
        if changes_convention or table.delimiter in (None, decimal)
        else str(table.delimiter)
    )


def _iter_labeled_rows(
    table: SourceTable, labels: Iterator[int], decimal: str
) -> Iterator[list[str | int]]:
    """Yield the header and rows of `table`, appending one of `labels` to each clustered row."""
    candidate_names = (f"cluster {number}" if number > 1 else "cluster" for number in count(1))
    yield [
        *map(escape_formula, table.header),
        next(name for name in candidate_names if name not in table.header),
    ]
    last_column = len(table.header) - 1
    for cells, is_clustered in table.iter_rows():
        # Merge extra cells into the last column, so that the label stays in the cluster column.
        if len(cells) > len(table.header):
            cells = [*cells[:last_column], f"{table.delimiter or ''} ".join(cells[last_column:])]
        if decimal != table.decimal:
            cells = [_swap_decimal_mark(cell, table.decimal) for cell in cells]
        yield [*map(escape_formula, cells), next(labels) if is_clustered else ""]


def _swap_decimal_mark(cell: str, decimal: str) -> str:
    return cell.translate(_DECIMAL_MARK_SWAP) if parse_cell(cell, decimal)[0] == NUMBER else cell


def escape_formula(cell: str) -> str:
    """Prefix `cell` with an apostrophe if a spreadsheet would evaluate it as a formula."""
    return "'" + cell if _FORMULA_PATTERN.match(cell) else cell


def _iter_point_rows(dataset: Dataset) -> Iterator[tuple[Sequence[str], bool]]:
    for block in iter_row_blocks(*dataset.points.shape):
        for point in dataset.points[block].tolist():
            yield [format_exact(value) for value in point], True
