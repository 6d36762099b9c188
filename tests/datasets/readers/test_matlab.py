"""Tests for reading MATLAB and Octave files."""

import io
import random
import struct
import zlib

import numpy as np
import pytest
import scipy.io
from scipy.sparse import csc_array

from asciikmeans import limits
from asciikmeans.datasets.kinds import TABLE
from asciikmeans.errors import InputError
from tests.datasets.readers.helpers import read_test_dataset

X = np.array([[9, 2.5], [3, 0], [5, 6], [0, 8], [4, 1], [2, 7]])
LABELS = np.array([1, 1, 2, 2, 1, 2])
IMAGE = np.random.default_rng(0).integers(0, 256, (4, 5, 3), np.uint8)
OCTAVE_TEXT = b"""# Created by Octave 10.3.0
# name: k
# type: scalar
3

# name: X
# type: matrix
# rows: 3
# columns: 2
 9 2.5
 NA 4
 5 6

# name: I
# type: int32 matrix
# ndims: 2
 2 2
  7
  3
  5
  1

# name: S
# type: sparse matrix
# nnz: 2
# rows: 3
# columns: 2
3 1 3
2 2 8
"""


def make_mat_file(variables, **options):
    """Return the bytes of a MAT file that contains `variables`."""
    file = io.BytesIO()
    scipy.io.savemat(file, variables, **options)
    return file.getvalue()


def make_cell_array(*members):
    """Return an object array of `members`, which `savemat` writes as a cell array."""
    array = np.empty(len(members), object)
    for index, member in enumerate(members):
        array[index] = member
    return array


@pytest.mark.parametrize("options", [{}, {"do_compression": True}, {"format": "4"}])
@pytest.mark.parametrize("points", [X, csc_array(X)])
def test_matrix_is_selected_among_other_variables(points, options):
    content = make_mat_file(
        {"k": 3, "title": "a" * 99, "t": np.arange(50.0), "P": points}, **options
    )
    data = read_test_dataset(content)
    assert data.points.tolist() == X.tolist()
    assert "from variable 'P', 6x2 (--sheet opens t)" in data.notes[0]


def test_variable_x_is_default_and_sheet_option_overrides_it():
    content = make_mat_file({"Xval": np.vstack([X, X]), "X": X})
    assert len(read_test_dataset(content).points) == 6
    assert len(read_test_dataset(content, sheet="xval").points) == 12
    with pytest.raises(InputError, match="one of: Xval, X"):
        read_test_dataset(content, sheet="Z")


def test_label_vector_is_excluded_and_selectable_as_truth():
    content = make_mat_file({"X": X, "y": LABELS, "weights": X[:, 1]})
    assert read_test_dataset(content).points.tolist() == X.tolist()
    assert read_test_dataset(content, truth="y").classes is not None
    with pytest.raises(InputError, match="no 'weights'"):
        read_test_dataset(content, truth="weights")


def test_equal_length_vectors_become_columns():
    data = read_test_dataset(make_mat_file({"x": X[:, 0], "y": X[:, 1:], "range": [0, 9]}))
    assert (data.columns, data.points.tolist()) == (("x", "y"), X.tolist())


def test_wide_matrix_can_be_transposed():
    content = make_mat_file({"X": X.T})
    assert '--sheet "X\'"' in read_test_dataset(content).notes[0]
    assert read_test_dataset(content, sheet="X'").points.tolist() == X.tolist()


def test_image_has_one_point_per_pixel():
    data = read_test_dataset(make_mat_file({"A": IMAGE}))
    assert data.columns == ("red", "green", "blue")
    assert data.points.tolist() == IMAGE.reshape(-1, 3).tolist()
    assert data.kind.size == (5, 4)
    assert read_test_dataset(make_mat_file({"A": IMAGE}), columns=("red", "blue")).kind is TABLE


@pytest.mark.parametrize(
    ("value", "path"),
    [
        ({"name": "iris", "z": X * 1j, "points": X}, "v.points"),
        (make_cell_array("a", X), "v{2}"),
        ({"sets": make_cell_array({"P": X})}, "v.sets{1}.P"),
        (np.array([(1,), (X,)], [("P", object)]), "v(2).P"),
    ],
)
def test_structs_and_cells_are_searched(value, path):
    data = read_test_dataset(make_mat_file({"v": value}))
    assert data.points.tolist() == X.tolist()
    assert f"'{path}'" in data.notes[0]


@pytest.mark.parametrize("value", [3, "text", X * 1j, make_cell_array(1, 2), np.zeros((0, 3))])
def test_file_without_real_matrix_is_rejected(value):
    with pytest.raises(InputError, match="no matrix of real numbers"):
        read_test_dataset(make_mat_file({"v": value}))


def test_complex_matrix_in_version_4_is_rejected():
    with pytest.raises(InputError, match="complex"):
        read_test_dataset(make_mat_file({"v": X * 1j}, format="4"))


def test_octave_text_format_is_read():
    assert read_test_dataset(OCTAVE_TEXT).points.tolist() == [[9, 2.5], [5, 6]]
    assert read_test_dataset(OCTAVE_TEXT, sheet="I").points.tolist() == [[7, 5], [3, 1]]
    assert read_test_dataset(OCTAVE_TEXT, sheet="S").points.tolist() == [[0, 0], [0, 8], [3, 0]]


def test_overstated_octave_text_size_is_tolerated():
    content = bytearray(make_mat_file({"u": ["ab", "cd"], "X": X}))
    content[132] += 4
    assert read_test_dataset(bytes(content)).points.tolist() == X.tolist()


@pytest.mark.parametrize(
    ("content", "kind"),
    [
        (b"MATLAB 7.3 MAT-file".ljust(124) + b"\0\2IM", r"7\.3 file \(HDF5\)"),
        (b"\x89HDF\r\n\x1a\n", "HDF5"),
        (b"Octave-1-L\0", "Octave's own"),
    ],
)
def test_unsupported_format_error_suggests_v7(content, kind):
    with pytest.raises(InputError, match=f"{kind}.*-v7"):
        read_test_dataset(content)


def test_size_limits_are_checked_before_loading(monkeypatch):
    monkeypatch.setattr(scipy.io, "loadmat", None)
    with pytest.raises(InputError, match="values exceed the limit"):
        read_test_dataset(make_mat_file({"s": {"X": csc_array((1_000_000, 1000))}}))
    monkeypatch.setattr(limits, "MAX_FILE_BYTES", 100_000)
    with pytest.raises(InputError, match="uncompressed"):
        read_test_dataset(
            make_mat_file(dict.fromkeys("AB", np.zeros((100, 100))), do_compression=True)
        )


def test_out_of_range_sparse_index_is_rejected():
    content = make_mat_file({"S": csc_array(([1.0, 2], ([77, 5], [0, 1])))})
    with pytest.raises(InputError, match="damaged"):
        read_test_dataset(content.replace(struct.pack("<2i", 77, 5), struct.pack("<2i", 78, 5)))


def compress_mat_file(content):
    """Return `content` with the data after its 128-byte header in one compressed element."""
    compressed_data = zlib.compress(content[128:])
    return content[:128] + struct.pack("<II", 15, len(compressed_data)) + compressed_data


@pytest.mark.parametrize(
    ("content", "wrap"),
    [
        (make_mat_file({"X": X, "y": LABELS}), bytes),
        (make_mat_file({"S": csc_array(X)}), bytes),
        (make_mat_file({"s": {"c": make_cell_array("a", X), "A": IMAGE}}), compress_mat_file),
        (make_mat_file({"X": X}, do_compression=True), bytes),
        (make_mat_file({"X": csc_array(X), "y": LABELS}, format="4"), bytes),
        (OCTAVE_TEXT, bytes),
    ],
    ids=["plain", "sparse", "nested", "compressed", "version 4", "text"],
)
def test_corrupted_file_is_parsed_or_raises_input_error(content, wrap):
    rng = random.Random(0)
    header_size = 128 if content.startswith(b"MATLAB") else 24
    error_messages = []
    for _ in range(300):
        damaged = bytearray(content)
        for _ in range(rng.randint(1, 3)):
            damaged[rng.randrange(header_size, len(damaged))] = rng.choice(
                [0, 1, 5, 8, 14, 57, 255]
            )
        if rng.random() < 0.2:
            del damaged[rng.randrange(header_size, len(damaged)) :]
        try:
            read_test_dataset(wrap(bytes(damaged)))
        except InputError as error:
            error_messages.append(str(error))
    assert any("damaged" in message for message in error_messages)
    assert not any("\n" in message for message in error_messages)


def test_compressed_data_without_checksum_is_rejected():
    content = make_mat_file({"X": X})
    compressed_data = zlib.compress(content[128:])[:-4]
    with pytest.raises(InputError, match="damaged"):
        read_test_dataset(
            content[:128] + struct.pack("<II", 15, len(compressed_data)) + compressed_data
        )


def test_unordered_sparse_column_pointers_are_rejected():
    content = make_mat_file({"S": csc_array(X)})
    with pytest.raises(InputError, match="damaged"):
        read_test_dataset(
            content.replace(struct.pack("<3i", 0, 5, 10), struct.pack("<3i", 0, 5, 0))
        )
