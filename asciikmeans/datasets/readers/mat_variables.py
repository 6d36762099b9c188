"""This module lists the real-valued arrays in a MATLAB or Octave file without loading them.

SciPy allocates any size that a file declares, and a corrupt file can crash the process. It
therefore receives one array at a time, after that array's elements have been validated.
"""

import io
import math
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
lazy from scipy.io import loadmat, whosmat
lazy from scipy.sparse import issparse

from asciikmeans.datasets.readers.byte_input import check_byte_limit

_MAT_HEADER_BYTES = 128
_MATRIX_ELEMENT, _COMPRESSED_ELEMENT = 14, 15  # element types
_NUMERIC_ELEMENT_TYPES = {1, 2, 3, 4, 5, 6, 7, 9, 12, 13}
_CELL_CLASS, _STRUCT_CLASS, _SPARSE_CLASS, _NUMERIC_CLASSES = 1, 2, 5, range(6, 16)
_COMPLEX_FLAG = 0x800
_MAX_MAT_MEMBERS = 1000  # a cell or struct with more is a list of records, not of matrices

_OCTAVE_MATRIX_PATTERN = re.compile(
    rb"^# name: (\S+)\s+# type: (?:global |float |sparse |bool |u?int\d+ )*matrix\s+"
    rb"(# nnz: \d+\s+)?"
    rb"(?:# rows: (\d+)\s+# columns: (\d+)|# ndims: \d+\s+([\d ]+))([^#]*)",
    re.MULTILINE,
)


class MatVariable(NamedTuple):
    """A variable has a name and a shape, and loads its values on demand."""

    name: str  # a MATLAB expression: X, data.X or sets{2}
    shape: tuple[int, ...]
    load_array: Callable[[], NDArray[Any]]


class _MatElement(NamedTuple):
    """An element is one tagged block of a version 5 file."""

    type: int
    data: memoryview


def iter_mat_v5_variables(content: bytes, name: str) -> Iterator[MatVariable]:
    """Yield the variables in `content`, a MATLAB 5 to 7 file of nested tagged elements."""
    header = content[:_MAT_HEADER_BYTES]
    byte_order = "<" if header.endswith(b"IM") else ">"
    decompressed_size = 0
    for element in _iter_mat_elements(memoryview(content)[_MAT_HEADER_BYTES:], byte_order):
        data = element.data
        if element.type == _COMPRESSED_ELEMENT:
            decompressor, decompressed = zlib.decompressobj(), bytearray()
            for offset in range(0, len(data), chunk_size := 1 << 14):  # may expand 1000x
                decompressed += decompressor.decompress(data[offset : offset + chunk_size])
                check_byte_limit(decompressed_size + len(decompressed), name)
            if not decompressor.eof:
                raise ValueError("the checksum is missing")
            decompressed_size += len(decompressed)
            data = memoryview(decompressed)[8:]
        yield from _iter_numeric_arrays(data, "", header, byte_order)


def _iter_mat_elements(data: memoryview, byte_order: str) -> Iterator[_MatElement]:
    offset = 0
    while offset < len(data):
        element_type, size = struct.unpack_from(f"{byte_order}II", data, offset)
        if element_type >> 16:  # small element format: up to four data bytes are stored in the tag
            yield _MatElement(
                element_type & 0xFFFF, data[offset + 4 : offset + 8][: element_type >> 16]
            )
            offset += 8
            continue
        if element_type == _MATRIX_ELEMENT:
            size -= size % 8  # Octave overstates the size of some short strings by four bytes
        elif offset + 8 + size > len(data):
            raise ValueError("an element is truncated")
        yield _MatElement(element_type, data[offset + 8 : offset + 8 + size])
        offset += 8 + size + (0 if element_type == _COMPRESSED_ELEMENT else -size % 8)


def _iter_numeric_arrays(
    data: memoryview, path: str, header: bytes, byte_order: str
) -> Iterator[MatVariable]:
    """Yield the array in `data` if it is real-valued, or else such arrays nested in it."""
    if not data:
        return
    (flags,) = struct.unpack_from(f"{byte_order}I", data, 8)
    array_class = flags & 0xFF
    if flags & _COMPLEX_FLAG or array_class not in (
        _CELL_CLASS,
        _STRUCT_CLASS,
        _SPARSE_CLASS,
        *_NUMERIC_CLASSES,
    ):
        return
    dimensions, name_element, *parts = islice(
        _iter_mat_elements(data[16:], byte_order), _MAX_MAT_MEMBERS
    )
    shape = tuple(np.frombuffer(dimensions.data, f"{byte_order}u4").tolist())
    path = path or _decode_mat_name(name_element.data)
    if not path:  # MATLAB's internal storage for objects
        return
    if array_class in (_CELL_CLASS, _STRUCT_CLASS):
        if math.prod(shape) < _MAX_MAT_MEMBERS:
            for suffix, member in _iter_mat_members(
                array_class, math.prod(shape), parts, byte_order
            ):
                yield from _iter_numeric_arrays(member.data, path + suffix, header, byte_order)
        return
    # row indices, column pointers, values
    expected_count = 3 if array_class == _SPARSE_CLASS else 1
    if sum(part.type in _NUMERIC_ELEMENT_TYPES for part in parts[:expected_count]) < expected_count:
        raise ValueError("an array's numbers are missing")
    tag = struct.pack(f"{byte_order}II", _MATRIX_ELEMENT, len(data))
    yield MatVariable(path, shape, lambda: _load_mat_array(header + tag + data))


def _iter_mat_members(
    array_class: int, element_count: int, parts: list[_MatElement], byte_order: str
) -> Iterator[tuple[str, _MatElement]]:
    if array_class == _CELL_CLASS:
        return ((f"{{{number}}}", part) for number, part in enumerate(parts, 1))
    (name_length,), names = struct.unpack(f"{byte_order}I", parts[0].data), parts[1].data
    fields = [
        _decode_mat_name(names[offset : offset + name_length])
        for offset in range(0, len(names), name_length or 1)
    ]
    subscripts = (
        [f"({number})" for number in range(1, element_count + 1)] if element_count > 1 else [""]
    )
    return zip(
        (f"{subscript}.{field}" for subscript in subscripts for field in fields),
        parts[2:],
        strict=False,
    )


def _decode_mat_name(data: memoryview) -> str:
    return bytes(data).split(b"\0")[0].decode(errors="replace")


def iter_mat_v4_variables(content: bytes) -> Iterator[MatVariable]:

    for name, shape, kind in whosmat(io.BytesIO(content)):
        if kind != "char":
            yield MatVariable(
                name, tuple(map(int, shape)), partial(_load_mat_array, content, [name])
            )


def _load_mat_array(content: bytes, names: list[str] | None = None) -> NDArray[Any]:

    *_, array = loadmat(io.BytesIO(content), variable_names=names).values()
    if not issparse(array):
        return np.asarray(array)
    array = array.tocsc()
    array.check_format()  # toarray() would write out of bounds for an invalid index
    if (np.diff(array.indptr) < 0).any():
        raise ValueError("the columns are out of order")
    return np.asarray(array.toarray())


def iter_octave_text_variables(content: bytes) -> Iterator[MatVariable]:
    """Yield the matrices in `content`, which is in Octave's default text format."""
    for number, match in enumerate(_OCTAVE_MATRIX_PATTERN.finditer(content), 1):
        name, sparse, rows, columns, dimensions, numbers = match.groups()
        shape = tuple(map(int, dimensions.split() if dimensions else (rows, columns)))
        variable_name = (
            f"cell{number}" if name == b"<cell-element>" else name.decode(errors="replace")
        )
        parse = (
            _parse_sparse_matrix
            if sparse
            else partial(_parse_dense_matrix, is_row_major=not dimensions)
        )
        yield MatVariable(
            variable_name, shape, partial(parse, numbers.replace(b"NA", b"NaN"), shape)
        )


def _parse_dense_matrix(
    numbers: bytes, shape: tuple[int, ...], *, is_row_major: bool
) -> NDArray[Any]:
    return np.fromstring(numbers, sep=" ").reshape(shape, order="C" if is_row_major else "F")


def _parse_sparse_matrix(numbers: bytes, shape: tuple[int, ...]) -> NDArray[Any]:
    rows, columns, values = np.fromstring(numbers.strip(), sep=" ").reshape(-1, 3).T
    array = np.zeros(shape)
    array[rows.astype(int) - 1, columns.astype(int) - 1] = values
    return array
