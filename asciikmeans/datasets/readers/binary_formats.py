"""This module reads NumPy .npy and Parquet files. Pickled data is never loaded."""

import io
import math
from dataclasses import replace

import numpy as np
from numpy.lib import format as npy
from numpy.lib.recfunctions import structured_to_unstructured
lazy from arro3.core import Table as ArrowTable
lazy from arro3.io import read_parquet

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.images import is_image_array, read_image_array
from asciikmeans.datasets.readers.byte_input import check_byte_limit, report_parser_errors
from asciikmeans.datasets.readers.table import Table
from asciikmeans.datasets.readers.typed_cells import (
    build_table_from_array,
    build_table_from_records,
)
from asciikmeans.errors import InputError
from asciikmeans.limits import check_table_size


def read_npy_table(content: bytes, name: str) -> Table | Dataset:
    stream = io.BytesIO(content)
    with report_parser_errors(f"{name} is a damaged .npy file. Save it again."):
        _check_npy_header(stream, name)
        stream.seek(0)
        array = npy.read_array(stream, allow_pickle=False)
    if array.dtype.names:
        return build_table_from_array(structured_to_unstructured(array), array.dtype.names)
    if is_image_array(array.shape):
        return read_image_array(array, name)
    return build_table_from_array(array.reshape(len(array), -1))


def _check_npy_header(stream: io.BytesIO, name: str) -> None:
    """Reject an unsupported dtype or shape in `stream` before any memory is allocated."""
    # Version 3 is version 2 in UTF-8, which affects only field names.
    is_version_1 = npy.read_magic(stream) == (1, 0)
    read_header = npy.read_array_header_1_0 if is_version_1 else npy.read_array_header_2_0
    shape, _, dtype = read_header(stream)
    fields = [dtype[field] for field in dtype.names or ()]
    if any(field.kind not in "biuf" for field in fields or [dtype]):
        raise InputError(f"{name} holds objects or text, not real numbers. Save a float array.")
    if not 1 <= len(shape) <= (1 if fields else 2 + is_image_array(shape)) or min(shape) < 1:
        raise InputError(f"{name} has the shape {shape}. Save an array of points by columns.")
    check_table_size(shape[0], len(fields) or math.prod(shape[1:]))


def read_parquet_table(content: bytes, name: str, decimal: str | None) -> Table | None:
    """Read `content` in batches, so that an oversized file fails before it is fully decoded."""
    with report_parser_errors(f"{name} is a damaged Parquet file. Download or save it again."):
        reader = read_parquet(io.BytesIO(content))
        schema, batches, row_count, byte_count = reader.schema, [], 0, 0
        for batch in reader:
            check_table_size(row_count := row_count + batch.num_rows, batch.num_columns)
            check_byte_limit(byte_count := byte_count + batch.nbytes, name)
            batches.append(batch)
        columns = ArrowTable.from_batches(batches, schema=schema).columns
        # pandas stores an unnamed index under this name.
        header = tuple(title.replace("__index_level_0__", "index") for title in schema.names)
        if all(c.type.is_numeric(c.type) and not c.null_count for c in columns):
            return build_table_from_array(np.column_stack([c.to_numpy() for c in columns]), header)
        rows = list(zip(*(column.to_pylist() for column in columns), strict=True))
    table = build_table_from_records(rows, decimal, header)
    return table and replace(table, row_noun="row")
