"""Tests for reading gzip, NPY and XLSX input."""

import gzip
import io

import numpy as np
import openpyxl
import pytest

from asciikmeans import limits
from asciikmeans.datasets.readers.byte_input import read_input_bytes
from asciikmeans.errors import InputError
from tests.datasets.readers.helpers import read_test_dataset


def capture_bytes(save):
    """Return the bytes that `save` writes to the stream it is given."""
    stream = io.BytesIO()
    save(stream)
    return stream.getvalue()


def test_gzip_is_decompressed_within_size_limit(tmp_path, monkeypatch):
    path = tmp_path / "data"
    path.write_bytes(gzip.compress(b"1,2\n" * 1000))
    assert read_input_bytes(str(path)) == b"1,2\n" * 1000
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 3999)
    with pytest.raises(InputError, match=r"^(?!Cannot).* exceeds the limit"):
        read_input_bytes(str(path))


@pytest.mark.parametrize(
    ("name", "message"),
    [("absent", "no file"), (".", "directory"), ("void", "empty"), ("cut", "damaged gzip")],
)
def test_unusable_file_error_states_cause(tmp_path, name, message):
    (tmp_path / "void").touch()
    (tmp_path / "cut").write_bytes(gzip.compress(b"1,2\n")[:-5])
    with pytest.raises(InputError, match=message):
        read_input_bytes(str(tmp_path / name))


@pytest.mark.parametrize("order", "CF")
def test_npy_skips_nan_rows_in_either_memory_order(order):
    array = np.array([[1, 2], [np.nan, 4], [5, 7]], order=order)
    assert read_test_dataset(
        capture_bytes(lambda stream: np.save(stream, array))
    ).points.tolist() == [
        [1, 2],
        [5, 7],
    ]


@pytest.mark.parametrize("names", [("Größe", "体重"), ("é", "\\😀'")])
def test_npy_field_names_in_utf_8(names):
    array = np.array([(1.5, 2), (7, 4)], [(names[0], "<f8"), (names[1], ">i2")])
    data = read_test_dataset(
        capture_bytes(lambda stream: np.lib.format.write_array(stream, array, version=(3, 0)))
    )
    assert (data.columns, data.points.tolist()) == (names, [[1.5, 2], [7, 4]])


@pytest.mark.parametrize("dtype", ["?", [("a", "?"), ("b", "?")], [("a", "?"), ("b", "f4")]])
def test_npy_booleans_are_ones_and_zeros(dtype):
    rows = [(1, 0), (0, 0), (1, 1)]
    data = read_test_dataset(capture_bytes(lambda stream: np.save(stream, np.array(rows, dtype))))
    assert list(map(tuple, data.points.tolist())) == rows


def test_npy_pickles_and_oversized_shapes_are_rejected():
    with pytest.raises(InputError, match="objects"):
        read_test_dataset(capture_bytes(lambda stream: np.save(stream, np.array([{}]))))
    header = {"descr": "<f8", "fortran_order": False, "shape": (10**12, 2)}
    with pytest.raises(InputError, match=r"exceeds? the limit"):
        read_test_dataset(
            capture_bytes(lambda stream: np.lib.format.write_array_header_1_0(stream, header))
        )


def test_workbook_skips_cover_sheet_and_enforces_cell_limit():
    workbook = openpyxl.Workbook()
    workbook.active["A1"] = "About"
    sheet = workbook.create_sheet("Data")
    for row in [["Title"], [], ["a", "b"], [1.234, "2,5"], [3, 4]]:
        sheet.append(row)
    data = read_test_dataset(capture_bytes(workbook.save))
    assert (data.points.tolist(), data.line_numbers.tolist()) == ([[1.234, 2.5], [3, 4]], [4, 5])
    sheet["XFD1000000"] = 1
    with pytest.raises(InputError, match=r"exceeds? the limit"):
        read_test_dataset(capture_bytes(workbook.save))
