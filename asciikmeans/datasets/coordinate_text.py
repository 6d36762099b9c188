"""This module formats points and centroids as text, in the dataset's original units."""

from functools import lru_cache

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.text import capitalize_first, format_number


def format_coordinate_values(dataset: Dataset, coordinates: Floats, max_values: int) -> list[str]:
    """Format the first `max_values` of `coordinates`, at a precision that suits each column."""
    values = dataset.to_original_units(coordinates)[:max_values].tolist()
    return [
        format_number(value, column_range or None)
        for value, column_range in zip(values, _estimate_column_ranges(dataset), strict=False)
    ]


def format_coordinates(dataset: Dataset, coordinates: Floats, max_values: int = 4) -> str:
    if dataset.kind.is_text:
        return f"({', '.join(list_top_terms(dataset, coordinates, min(max_values, 3)))})"
    numbers = format_coordinate_values(dataset, coordinates, max_values)
    if len(coordinates) > max_values:
        numbers.append("...")
    return numbers[0] if len(coordinates) == 1 else f"({', '.join(numbers)})"


def find_top_columns(vector: Floats, max_count: int) -> list[int]:
    """Return the indices of the largest positive values of `vector`, largest first."""
    columns = np.argsort(-vector.round(12), kind="stable")[:max_count]
    return [column for column in columns.tolist() if vector[column] > 1e-12]


def list_top_terms(dataset: Dataset, vector: Floats, max_count: int) -> list[str]:
    """Return the terms of a text `dataset` that have the largest weights in `vector`."""
    return [dataset.columns[column] for column in find_top_columns(vector, max_count)]


def describe_point(dataset: Dataset, row: int, begins_sentence: bool = False) -> str:
    """Return a phrase that identifies the point at `row`. A row name is never capitalized."""
    coordinate_text = format_coordinates(dataset, dataset.coordinates[row])
    is_named = dataset.row_names is not None and dataset.row_names[row]
    if len(dataset.columns) == 1:
        text = f"point {coordinate_text}"
    elif len(dataset.columns) <= 3:
        return f"{dataset.get_row_name(row)} {coordinate_text}" if is_named else coordinate_text
    elif is_named:
        return (
            f'"{dataset.get_row_name(row)}"' if dataset.kind.is_text else dataset.get_row_name(row)
        )
    else:
        text = dataset.get_row_name(row)
    return capitalize_first(text) if begins_sentence else text


@lru_cache(maxsize=4)
def _estimate_column_ranges(dataset: Dataset) -> list[float]:
    sample = dataset.points[:: len(dataset) // 2000 + 1]
    if not len(sample):
        return [1.0] * len(dataset.columns)
    # Use the interquartile range, so that an outlier does not reduce the displayed precision.
    sorted_sample = np.sort(sample, axis=0)
    iqr = sorted_sample[3 * len(sample) // 4] - sorted_sample[len(sample) // 4]
    ranges: list[float] = np.where(iqr > 0, 2 * iqr, sorted_sample[-1] - sorted_sample[0]).tolist()
    return ranges
