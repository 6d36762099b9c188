"""`load_data`, and the conversion of a caller's points to a dataset."""

import os
from collections.abc import Iterable
from dataclasses import replace
from numbers import Real
from pathlib import Path
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

from asciikmeans.api.options import DataOptions, expand_options
from asciikmeans.datasets.dataset import Dataset, generate_column_names
from asciikmeans.datasets.inference.columns import find_name_index
from asciikmeans.datasets.kinds import TABLE
from asciikmeans.engine import validation
from asciikmeans.errors import UsageError
from asciikmeans.runs.data_sources import generate_seed, open_data
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import OPTIONS, Settings
from asciikmeans.text import format_count, join_with_and, sanitize_text
from asciikmeans.work import run_to_completion


class Data:
    """Points with their names and classes. It converts to a numpy array, and is indexed like one.

    A column's name is also an index.

    Attributes
    ----------
    points : ndarray of shape (n, d)
    columns : tuple of str
    names : list of str or None
        The name of each row.
    truth : ndarray of shape (n,) or None
        The name of each row's true class.
    notes : tuple of str
        What the reader used and left out.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.points, self.columns, self.notes = dataset.points, dataset.columns, dataset.notes
        self.shape = self.points.shape

    @property
    def names(self) -> list[str] | None:
        return None if self.dataset.row_names is None else list(self.dataset.row_names[:])

    @property
    def truth(self) -> NDArray[np.str_] | None:
        classes = self.dataset.classes
        return np.array(classes.names)[classes.indices] if classes else None

    def __len__(self) -> int:
        return len(self.points)

    def __array__(self, dtype: DTypeLike | None = None, copy: bool | None = None) -> NDArray[Any]:
        return np.array(self.points, dtype, copy=copy)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, str):
            return self.points[:, find_name_index(index, self.columns, "The column")]
        if isinstance(index, list) and index and isinstance(index[0], str):
            return np.column_stack([self[name] for name in index])
        return self.points[index]

    def __repr__(self) -> str:
        dataset = self.dataset
        summary = f"{format_count(len(self), dataset.kind.point_noun)} of "
        columns = join_with_and(list(self.columns), 6)
        return "\n".join([f"<Data {dataset.name}: {summary}{columns}>", *self.notes])


@expand_options(DataOptions)
def load_data(name_or_path: str | os.PathLike[str], **options: Unpack[DataOptions]) -> Data:
    """Load a built-in dataset, a table, an image, or the points of a saved run.

    Parameters
    ----------
    name_or_path : str or path-like
        Whatever the command line accepts as DATA. A path object is never a built-in name.
    seed, k, size, density, points
        For generated data, as on the command line. Without `seed`, the data is random.
    columns, text, truth, names, encoding, delimiter, decimal, sheet, missing, pixels
        For a file, as on the command line. A list or a tuple may replace the text form.

    Returns
    -------
    Data
        The points, in a form that `record`, `best`, `elbow` and scikit-learn accept.

    Raises
    ------
    InputError
        If the data cannot be read, or an option does not apply to it.
    """
    source = name_or_path if isinstance(name_or_path, str) else str(Path(name_or_path).absolute())
    values = {
        name: _parse_value(name, value) for name, value in options.items() if value is not None
    }
    settings = Settings.from_options(os.path.expanduser(source), **values)  # noqa: PTH111 - it never raises
    opened = run_to_completion(open_data(settings, False, generate_seed(), False))
    if isinstance(opened, Run):
        return Data(opened.get_dataset_at(opened.last_position).with_standardization(False))
    return Data(opened[0])


def _parse_value(name: str, value: Any) -> Any:
    """Return the setting for the option `name`, given as text or as a Python value."""
    option = OPTIONS[name]
    try:
        return option.parse(
            str(value) if isinstance(value, str | Real) else option.serialize(value)
        )
    except (ValueError, TypeError, LookupError) as error:
        raise UsageError(f"{name}={value!r} is not valid: {error}") from None


def build_dataset(points: ArrayLike, columns: Iterable[object] | None) -> Dataset:
    """Return `points` as a dataset.

    `columns` names all of its columns, or selects some of a table's by name.
    """
    table: Any = points
    own_names = validation.get_dataframe_columns(points)
    names = own_names if columns is None else tuple(sanitize_text(str(name)) for name in columns)
    if own_names and names and set(names) < set(own_names):
        table = table[[table.columns[own_names.index(name)] for name in names]]
    point_array = validation.validate_points(table)
    names = names or generate_column_names(point_array.shape[1])
    if len(names) != point_array.shape[1]:
        raise UsageError(f"There are {len(names)} column names for {point_array.shape[1]} columns.")
    if not isinstance(points, Data):
        return Dataset("points", point_array, names, _get_dataframe_row_names(points))
    dataset = points.dataset
    if table is not points:
        dataset = replace(
            dataset,
            points=point_array,
            kind=TABLE,
            grid_size=None,
            initial_centroids=None,
            with_columns=None,
            notes=(),
        )
    return replace(dataset, columns=names, defaults_to_best=False)


def _get_dataframe_row_names(points: object) -> list[str] | None:
    """Return the index of `points` if it is a DataFrame indexed by strings, otherwise None."""
    index = getattr(points, "index", ()) if hasattr(points, "columns") else ()
    has_string_index = len(index) and all(isinstance(name, str) for name in index)
    return [sanitize_text(name) for name in index] if has_string_index else None
