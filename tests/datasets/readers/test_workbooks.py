"""Tests for reading XLS, XLSX and ODS workbooks."""

import io
import re
import struct
import zipfile

import openpyxl
import pytest
import xlwt

from asciikmeans.datasets.readers import workbook as workbook_module
from asciikmeans.datasets.readers.dispatch import read_dataset
from asciikmeans.datasets.readers.table import ReadOptions
from asciikmeans.errors import InputError
from tests.datasets.readers.helpers import read_test_dataset

SHEETS = {
    "Cover": [["Prepared for the seminar"]],
    "Heights": [["name", "cm", "kg"], *([f"P{n}", 150 + n * n, 50.5 + n] for n in range(6))],
    "Other": [["a", "b"], [1, 2], [7, 4]],
}


def make_xls(extra_cell=None, extra_value=1):
    """Return `SHEETS` as XLS bytes, with `extra_value` at the (row, column) `extra_cell`."""
    book, file = xlwt.Workbook(), io.BytesIO()
    for title, rows in SHEETS.items():
        sheet = book.add_sheet(title)
        for y, row in enumerate(rows):
            for x, value in enumerate(row):
                sheet.write(y, x, value)
    if extra_cell:
        book.get_sheet(1).write(*extra_cell, extra_value, xlwt.easyxf("font: bold on"))
    book.save(file)
    return file.getvalue()


def make_ods(extra_xml=""):
    """Return `SHEETS` as ODS bytes, with `extra_xml` after the rows of the second sheet."""

    def format_cell(value):
        value_type = '"string"' if isinstance(value, str) else f'"float" office:value="{value}"'
        text = f"<text:p>{value}</text:p>"
        return f"<table:table-cell office:value-type={value_type}>{text}</table:table-cell>"

    def format_sheet(title, rows):
        body = "".join(
            f"<table:table-row>{''.join(map(format_cell, r))}</table:table-row>" for r in rows
        )
        body += extra_xml if title == "Heights" else ""
        return f'<table:table table:name="{title}">{body}</table:table>'

    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest:manifest/>")
        sheets = "".join(format_sheet(*item) for item in SHEETS.items())
        archive.writestr("content.xml", f"<office:spreadsheet>{sheets}</office:spreadsheet>")
    return file.getvalue()


@pytest.mark.parametrize("workbook", [make_xls, make_ods])
def test_data_sheet_is_detected_or_selected_by_option(workbook):
    dataset = read_dataset(workbook(), "book", ReadOptions())
    assert dataset.columns == ("cm", "kg")
    assert dataset.get_row_name(5) == "P5"
    assert dataset.points.tolist() == [row[1:] for row in SHEETS["Heights"][1:]]
    other = read_dataset(workbook(), "book", ReadOptions(sheet="other"))
    assert other.points.tolist() == [[1, 2], [7, 4]]
    with pytest.raises(InputError, match="Did you mean 'Heights'"):
        read_dataset(workbook(), "book", ReadOptions(sheet="Hieghts"))


def make_ods_rows(repeat_count, *cells):
    """Return the XML of a row of `cells` that is repeated `repeat_count` times."""
    return (
        f'<table:table-row table:number-rows-repeated="{repeat_count}">'
        f"{''.join(cells)}</table:table-row>"
    )


def make_ods_cells(repeat_count, value=None):
    """Return the XML of a cell holding `value` that is repeated `repeat_count` times."""
    kind = "" if value is None else f' office:value-type="float" office:value="{value}"'
    return f'<table:table-cell table:number-columns-repeated="{repeat_count}"{kind}/>'


def make_xlsx(extra_xml=""):
    """Return `SHEETS` as XLSX bytes, with `extra_xml` after the rows of the second sheet."""
    book, original, file = openpyxl.Workbook(), io.BytesIO(), io.BytesIO()
    book.remove(book.active)
    for title, rows in SHEETS.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(original)
    with zipfile.ZipFile(original) as source, zipfile.ZipFile(file, "w") as archive:
        for member in source.namelist():
            suffix = extra_xml.encode() if member.endswith("sheet2.xml") else b""
            xml = source.read(member).replace(b"</sheetData>", suffix + b"</sheetData>")
            archive.writestr(member, xml)
    return file.getvalue()


DISTANT_CELL_WORKBOOKS = {
    "AT1048576": lambda: make_xlsx('<row r="1048576"><c r="AT1048576"><v>1</v></c></row>'),
    "A1048576": lambda: make_xlsx("<row><c t='str' r='A1048576'>\n<v>end</v></c></row>"),
    "B900000": lambda: make_xlsx('<row r="900000"><c/><c><v>1</v></c></row>'),
    "XFD99": lambda: make_xlsx(
        '<row><c r="XFD99"><v>1</v></c></row><row><c r="A100"><v>1</v></c></row>'
    ),
    "A1000008": lambda: make_ods(
        make_ods_rows(10**6, make_ods_cells(9)) + make_ods_rows(1, make_ods_cells(1, 5))
    ),
    "XFD108": lambda: make_ods(
        make_ods_rows(100) + make_ods_rows(1, make_ods_cells(16383), make_ods_cells(1, 5))
    ),
    "IV65536": lambda: make_xls((65535, 255)),
    "Z60000": lambda: make_xls((59999, 25), "end"),
    "Z50000": lambda: make_xls((49999, 25), xlwt.Formula("1+1")),
}


@pytest.mark.parametrize("address", DISTANT_CELL_WORKBOOKS)
def test_distant_cell_error_gives_address(address):
    with pytest.raises(InputError, match=rf"(?s)stray cell at {address} on sheet 2.*Delete it"):
        read_test_dataset(DISTANT_CELL_WORKBOOKS[address]())


@pytest.mark.parametrize(
    "workbook",
    [
        lambda: make_ods(make_ods_rows(1048569, make_ods_cells(16384))),
        lambda: make_xlsx('<row r="1048576"><c r="AT1048576" s="0"/><c r="AU1048576"></c></row>'),
        lambda: make_xls((65535, 255), None),
        lambda: make_xls((300, 40), "a remark"),
    ],
)
def test_empty_distant_cells_and_nearby_text_are_ignored(workbook):
    assert read_test_dataset(workbook()).points.tolist() == [
        row[1:] for row in SHEETS["Heights"][1:]
    ]


def test_dense_sheet_is_read_with_zero_empty_cell_allowance(monkeypatch):
    monkeypatch.setattr(workbook_module, "EMPTY_CELL_ALLOWANCE", 0)
    assert (
        len(
            read_test_dataset(
                make_ods(make_ods_rows(500, make_ods_cells(1), make_ods_cells(2, 7)))
            ).points
        )
        == 506
    )


def test_repeated_cells_over_limit_are_rejected():
    with pytest.raises(InputError, match="limit of 8,000,000 cells"):
        read_test_dataset(make_ods(make_ods_rows(10**6, make_ods_cells(1000, 7))))


@pytest.mark.parametrize("workbook", [make_xls, make_ods, make_xlsx])
def test_cell_limit_applies_across_sheets(workbook, monkeypatch):
    monkeypatch.setattr(workbook_module, "MAX_WORKBOOK_CELLS", 28)
    assert len(read_test_dataset(workbook()).points) == 6
    monkeypatch.setattr(workbook_module, "MAX_WORKBOOK_CELLS", 27)
    with pytest.raises(InputError, match=re.escape("27 cells for a workbook. Save the sheet as")):
        read_test_dataset(workbook())


def test_distant_mulrk_record_in_xls_mini_stream_is_reported():
    """LibreOffice stores a small workbook in OLE2 mini sectors, which xlwt never writes."""
    end_of_chain = 0xFFFFFFFE

    def pack_directory_entry(name, kind, child, start, length):
        fields = 2 * len(name) + 2, kind, -1, -1, child, start, length
        return name.encode("utf-16-le").ljust(64, b"\0") + struct.pack("<HBx3i36xII4x", *fields)

    start = struct.pack("<HH16x", 0x809, 16)
    records = start + start + struct.pack("<4H18xH", 0xBD, 24, 59999, 23, 25)
    sectors = [
        bytes.fromhex("d0cf11e0a1b11ae1")
        + struct.pack("<16x5H10x2I4x4I4xI", 62, 3, 0xFFFE, 9, 6, 1, 1, 4096, 2, 1, end_of_chain, 0)
        + b"\xff" * 432,
        struct.pack("<4I", end_of_chain, end_of_chain, end_of_chain, end_of_chain),
        pack_directory_entry("Root Entry", 5, 1, 3, 192)
        + pack_directory_entry("Workbook", 2, -1, 1, len(records)),
        struct.pack("<3I", end_of_chain, 2, end_of_chain),
        bytes(64) + records,
    ]
    with pytest.raises(InputError, match="stray cell at Z60000 on sheet 1"):
        read_test_dataset(b"".join(sector.ljust(512, b"\0") for sector in sectors))
