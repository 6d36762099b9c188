"""This module checks the size of an .xlsx, .xls or .ods workbook and reads one sheet.

Calamine allocates each sheet's full bounding rectangle, so one distant cell could exhaust memory,
and it aborts the process when allocation fails.
"""

import io
import re
import struct
import zipfile
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cache, reduce

from olefile import OleFileIO
lazy from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from asciikmeans.datasets.inference.columns import find_name_index, normalize_name
from asciikmeans.datasets.inference.messages import format_name_list, truncate_name
from asciikmeans.datasets.readers.byte_input import check_byte_limit, report_parser_errors
from asciikmeans.datasets.readers.table import ReadOptions, Table
from asciikmeans.datasets.readers.typed_cells import build_table_from_records
from asciikmeans.errors import InputError
from asciikmeans.limits import check_table_size

MAX_WORKBOOK_CELLS = 8_000_000  # fits in 2 GB of memory
EMPTY_CELL_ALLOWANCE = 500_000  # a rectangle this small loads quickly, however sparse

# A non-empty range: its last row and column (1-based), its height and its width.
CellRange = tuple[int, int, int, int]

_XLSX_TAG = re.compile(
    rb"<(?:\w+:)?(row|c)(?=[\s/>])"
    rb"""(?:[^>]*?\sr=["']([A-Za-z]*)(\d+))?[^>]*>"""  # the optional cell reference
    rb"(\s*<(?:\w+:)?(?:v|f|is)\b)?"  # a value, a formula or text
)
_ODS_TAG = re.compile(rb"<table:(table-row|table-cell|covered-table-cell)(?=[\s/>])([^>]*)>")
_ODS_REPEATS = re.compile(rb"""-repeated=["'](\d+)""")
_ODS_VALUE = re.compile(rb"office:[\w-]*value|table:formula")
_XLS_BOF_RECORD, _XLS_MULRK_RECORD = 0x809, 0xBD
# Record types for formulas, text, numbers and booleans.
_XLS_CELL_RECORDS = {0x06, 0xD6, 0xFD, 0x203, 0x204, 0x205, 0x27E}


def check_sheet_sizes(content: bytes, name: str) -> None:
    """Raise `InputError` if `content` has too many cells, or one far from all the others."""
    sheets = (
        _scan_zipped_sheets(content, name)
        if content.startswith(b"PK")
        else _scan_xls_sheets(content)
    )
    allocated_cells = used_cells = 0  # totals over all sheets, since .ods and .xls load them all
    for sheet_number, ranges in enumerate(sheets, 1):
        rows: dict[int, int] = {}
        columns: dict[int, int] = {}
        height = width = 0
        bottom_cell = rightmost_cell = (0, 0)
        for row, column, row_span, column_span in ranges:
            rows[row], columns[column] = row_span, column_span
            if row >= height:
                height, bottom_cell = row, (row, column)
            if column >= width:
                width, rightmost_cell = column, (row, column)
        filled_rows, filled_columns = sum(rows.values()), min(width, sum(columns.values()))
        allocated_cells += height * width
        used_cells += filled_rows * filled_columns
        _check_cell_limit(used_cells, name)
        if allocated_cells > min(MAX_WORKBOOK_CELLS, EMPTY_CELL_ALLOWANCE + 2 * used_cells):
            is_below = height / filled_rows >= width / filled_columns
            row, column = bottom_cell if is_below else rightmost_cell
            raise InputError(
                f"{name} has a stray cell at {_format_column_letters(column)}{row} "
                f"on sheet {sheet_number}, which exceeds the limit on empty cells."
                "\nDelete it, or copy the table to a new workbook."
            )


def _check_cell_limit(cell_count: int, name: str) -> None:
    if cell_count > MAX_WORKBOOK_CELLS:
        raise InputError(
            f"{name} exceeds the limit of {MAX_WORKBOOK_CELLS:,} cells for a workbook. "
            "Save the sheet as CSV."
        )


def _scan_zipped_sheets(content: bytes, name: str) -> Iterator[Iterable[CellRange]]:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        check_byte_limit(sum(member.file_size for member in archive.infolist()), name)
        # Shorter names come first, so that sheet2 is before sheet10.
        for member in sorted(archive.namelist(), key=lambda member: (len(member), member)):
            xml = archive.read(member) if member.lower().endswith(".xml") else b""
            if member == "content.xml":
                yield from map(_iter_ods_ranges, re.split(rb"<table:table[\s>]", xml)[1:])
            elif b"sheetData>" in xml:
                # Counting tags is much faster than parsing each cell reference.
                _check_cell_limit(xml.count(b"</v>") + xml.count(b"</is>"), name)
                yield _iter_xlsx_ranges(xml)


def _iter_xlsx_ranges(xml: bytes) -> Iterator[CellRange]:
    row = column = 0
    for match in _XLSX_TAG.finditer(xml):
        tag, letters, digits, content_tag = match.groups()
        if tag == b"row":
            row, column = int(digits or row + 1), 0
            continue
        column = _parse_column_letters(letters) if letters else column + 1
        if content_tag:
            yield int(digits or row), column, 1, 1


def _iter_ods_ranges(xml: bytes) -> Iterator[CellRange]:
    row = column = row_span = 0
    for match in _ODS_TAG.finditer(xml):
        tag, attributes = match.groups()
        repeat_match = _ODS_REPEATS.search(attributes)
        repeat_count = int(repeat_match[1]) if repeat_match else 1
        if tag == b"table-row":
            row, column, row_span = row + repeat_count, 0, repeat_count
            continue
        column += repeat_count
        if _ODS_VALUE.search(attributes):
            yield row, column, row_span, repeat_count


def _scan_xls_sheets(content: bytes) -> list[list[CellRange]]:
    with OleFileIO(io.BytesIO(content)) as container:
        stream_name = "workbook" if container.exists("workbook") else "book"
        records, offset = container.openstream(stream_name).read(), 0
    sheets: list[list[CellRange]] = []
    while offset + 10 <= len(records):
        record_type, size, row, column = struct.unpack_from("<4H", records, offset)
        if record_type == _XLS_BOF_RECORD:
            sheets.append([])
        elif record_type in _XLS_CELL_RECORDS or record_type == _XLS_MULRK_RECORD:
            column_span = size // 6 - 1 if record_type == _XLS_MULRK_RECORD else 1
            sheets[-1].append((row + 1, column + column_span, 1, column_span))
        offset += 4 + size
    return sheets[1:]  # the first substream holds the workbook globals


@cache
def _parse_column_letters(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters.upper(), 0)


def _format_column_letters(number: int) -> str:
    quotient, remainder = divmod(number - 1, 26)
    return _format_column_letters(quotient) + chr(ord("A") + remainder) if number else ""


_CORRUPT_WORKBOOK_MESSAGE = (
    "{} is an archive, or a workbook that is damaged or locked. "
    "Unpack it, or save it again as .xlsx or CSV."
)


def read_workbook_table(content: bytes, name: str, options: ReadOptions) -> Table | None:
    """Read the sheet named by `options.sheet`, or else the first visible sheet with a table."""

    with report_parser_errors(_CORRUPT_WORKBOOK_MESSAGE.format(name)):
        check_sheet_sizes(content, name)
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(content))
    titles = [normalize_name(title) for title in workbook.sheet_names]
    visible_indices = [
        index
        for index, sheet in enumerate(workbook.sheets_metadata)
        if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
    ]
    tables = {}
    for index in (
        visible_indices
        if options.sheet is None
        else [find_name_index(options.sheet, titles, "--sheet")]
    ):
        with report_parser_errors(_CORRUPT_WORKBOOK_MESSAGE.format(name)):
            sheet = workbook.get_sheet_by_index(index)
            check_table_size(sheet.height - 1, sheet.width)
            first_line = sheet.start[0] + 1 if sheet.start else 1
            records = sheet.to_python()
        if table := build_table_from_records(
            records, options.decimal, first_line=first_line, text_column=options.text
        ):
            tables[index] = table
            if table.max_row_count >= 5:  # anything shorter may be a cover sheet
                break
    if not tables:
        return None
    best_index = max(tables, key=lambda index: tables[index].max_row_count)
    other_titles = format_name_list(
        [titles[index] for index in visible_indices if index != best_index], 4
    )
    source_description = (
        f" from sheet '{truncate_name(titles[best_index])}' (--sheet opens {other_titles})"
        if other_titles
        else ""
    )
    return replace(tables[best_index], source_description=source_description)
