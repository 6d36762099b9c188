"""This module selects the variable of a MATLAB or Octave file that holds the points."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.images import is_image_array, read_image_array
from asciikmeans.datasets.inference.columns import find_name_index, normalize_name
from asciikmeans.datasets.inference.messages import format_name_list, truncate_name
from asciikmeans.datasets.readers.byte_input import report_parser_errors
from asciikmeans.datasets.readers.mat_variables import (
    MatVariable,
    iter_mat_v4_variables,
    iter_mat_v5_variables,
    iter_octave_text_variables,
)
from asciikmeans.datasets.readers.table import ReadOptions, Table
from asciikmeans.datasets.readers.typed_cells import build_table_from_array
from asciikmeans.errors import InputError
from asciikmeans.limits import check_table_size

# Version 4 has no signature: it starts with five small integers and a variable's name.
_MAT_V4_SIGNATURE = re.compile(
    rb"(?s)(?:.\0{3}.{8}[\0\x01]\0{3}.\0{3}"  # little-endian
    rb"|\0\0[\x03\x04].{9}\0{3}[\0\x01]\0{3}.)[A-Za-z]\w*\0"
)
_MAT_V5_SIGNATURE = re.compile(rb"(?s)MATLAB 5\.0 MAT-file|.{124}(?:\0\x01IM|\x01\0MI)")
_OCTAVE_TEXT_SIGNATURE = re.compile(rb"(?:# Created by Octave.*\n)?# name: \S+\s+# type: ")
_UNSUPPORTED_MAT_FORMATS = {
    re.compile(rb"(?s)MATLAB 7\.3 MAT|MATLAB.{118}\0\x02IM"): "a MATLAB 7.3 file (HDF5)",
    re.compile(rb"\x89HDF\r\n"): "an HDF5 file",
    re.compile(rb"Octave-1-[LB]"): "in Octave's own binary format",
}
_CORRUPT_MAT_MESSAGE = "{} is a damaged .mat file. Download or save it again."
_MAT_SAVE_COMMAND = "save('data.mat', 'X', '-v7')"


def is_matlab(content: bytes) -> bool:
    return any(
        signature.match(content)
        for signature in (
            _MAT_V4_SIGNATURE,
            _MAT_V5_SIGNATURE,
            _OCTAVE_TEXT_SIGNATURE,
            *_UNSUPPORTED_MAT_FORMATS,
        )
    )


def read_matlab_table(content: bytes, name: str, options: ReadOptions) -> Table | Dataset:
    """Read the variable named by `options.sheet`, or else the highest-ranked variable."""
    with report_parser_errors(_CORRUPT_MAT_MESSAGE.format(name)):
        variables = [
            variable
            for variable in _iter_mat_variables(content, name)
            if math.prod(variable.shape) > 1
        ]
    if not variables:
        raise InputError(
            f"{name} has no matrix of real numbers, only such things as scalars, text, tables or "
            f"complex numbers. Put the points in a matrix X, and {_MAT_SAVE_COMMAND}."
        )
    if options.sheet is not None:
        variable_names = [normalize_name(variable.name) for variable in variables]
        selected = variables[
            find_name_index(options.sheet.removesuffix("'"), variable_names, "--sheet")
        ]
    else:
        selected = max(variables, key=_rank_variable)
    is_transposed = (options.sheet or "").endswith("'")
    if is_image_array(selected.shape) and not (is_transposed or options.columns or options.truth):
        check_table_size(*_get_flattened_shape(selected))
        return read_image_array(
            _load_matrix(selected, name).reshape(selected.shape, order="F"), name
        )
    row_count, column_count = _get_flattened_shape(selected)
    vectors = _find_vectors(variables, row_count)
    if options.sheet is None and column_count == 1 and len(vectors) > 1:  # separate x and y
        check_table_size(row_count, len(vectors))
        variable_names = [variable.name for variable in vectors]
        table = build_table_from_array(
            np.hstack([_load_matrix(variable, name) for variable in vectors]), tuple(variable_names)
        )
        hint = _format_variable_hint(
            [variable for variable in variables if variable not in vectors]
        )
        return replace(table, source_description=f" from variables of those names{hint}")
    return _build_matrix_table(selected, variables, name, is_transposed=is_transposed)


def _build_matrix_table(
    selected: MatVariable, variables: list[MatVariable], name: str, *, is_transposed: bool
) -> Table:
    row_count, column_count = (
        _get_flattened_shape(selected)[::-1] if is_transposed else _get_flattened_shape(selected)
    )
    other_variables = [variable for variable in variables if variable is not selected]
    vectors = _find_vectors(other_variables, row_count)
    check_table_size(row_count, column_count + len(vectors))
    points = _load_matrix(selected, name).T if is_transposed else _load_matrix(selected, name)
    labels = {
        variable.name: values
        for variable in vectors
        if _is_label_vector(values := _load_matrix(variable, name))
    }

    source_description = (
        f" from variable '{truncate_name(selected.name)}', {'x'.join(map(str, selected.shape))}"
    )
    is_stack = len(selected.shape) > 2
    if is_transposed:
        source_description += f", transposed{_format_variable_hint(other_variables)}"
    else:
        source_description += ", a row for each pixel" if is_stack else ""
        looks_transposed = column_count > row_count or (is_stack and column_count > 4)
        source_description += _format_variable_hint(
            other_variables, selected if looks_transposed else None
        )
    return replace(
        _build_labeled_table(points, selected, labels), source_description=source_description
    )


def _iter_mat_variables(content: bytes, name: str) -> Iterator[MatVariable]:
    for signature, format_description in _UNSUPPORTED_MAT_FORMATS.items():
        if signature.match(content):
            raise InputError(
                f"{name} is {format_description}, which is not read. "
                f"Use {_MAT_SAVE_COMMAND}, or CSV."
            )
    if _OCTAVE_TEXT_SIGNATURE.match(content):
        return iter_octave_text_variables(content)
    if _MAT_V4_SIGNATURE.match(content):
        return iter_mat_v4_variables(content)
    return iter_mat_v5_variables(content, name)


def _rank_variable(variable: MatVariable) -> tuple[bool, bool, int]:
    """Return a sort key that prefers matrices, then the names X and data, then larger sizes."""
    has_conventional_name = variable.name.rpartition(".")[2].lower() in ("x", "data")
    return _get_flattened_shape(variable)[1] > 1, has_conventional_name, math.prod(variable.shape)


def _get_flattened_shape(variable: MatVariable) -> tuple[int, int]:
    """Return (n, d) for `variable`. A vector has one column, and an image one per channel."""
    size = math.prod(variable.shape)
    column_count = 1 if size in variable.shape else variable.shape[-1]
    return size // column_count, column_count


def _find_vectors(variables: list[MatVariable], row_count: int) -> list[MatVariable]:
    return [variable for variable in variables if _get_flattened_shape(variable) == (row_count, 1)]


def _load_matrix(variable: MatVariable, name: str) -> NDArray[Any]:
    with report_parser_errors(_CORRUPT_MAT_MESSAGE.format(name)):
        # MATLAB arrays are column-major.
        array = variable.load_array().reshape(_get_flattened_shape(variable), order="F")
    if array.dtype.kind == "c":  # not detectable before loading in version 4
        raise InputError(f"{name} holds complex numbers. Save [real(X) imag(X)] instead.")
    return array


def _is_label_vector(values: NDArray[Any]) -> bool:
    """Return whether `values` are integers that each occur at least twice on average."""
    labels = np.unique(values)
    return 2 * len(labels) <= len(values) and all(float(label).is_integer() for label in labels)


def _build_labeled_table(
    points: NDArray[Any], variable: MatVariable, labels: dict[str, NDArray[Any]]
) -> Table:
    """Append `labels` to `points` as categorical columns, so that --truth can select one."""
    column_count = points.shape[1]
    is_rgb = variable.shape[2:] == (3,) and column_count == 3
    if not labels:
        return build_table_from_array(points, ("red", "green", "blue") if is_rgb else None)
    header = (*(f"{variable.name}{number}" for number in range(1, column_count + 1)), *labels)
    table = build_table_from_array(np.hstack([points, *labels.values()]), header)
    return replace(table, categorical_columns=frozenset(range(column_count, len(header))))


def _format_variable_hint(
    other_variables: list[MatVariable], transposable_variable: MatVariable | None = None
) -> str:
    hints = (
        [f"--sheet opens {format_name_list([variable.name for variable in other_variables], 4)}"]
        if other_variables
        else []
    )
    if transposable_variable:
        hints.append(
            f'--sheet "{truncate_name(transposable_variable.name)}\'" '
            "takes its columns as the points"
        )
    return f" ({'; '.join(hints)})" if hints else ""
