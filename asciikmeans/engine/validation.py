"""Validation of caller arguments and their conversion to the engine's types."""

from collections.abc import Collection, Sized
from math import inf, prod
from numbers import Integral, Number
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from asciikmeans.arrays import Floats, Labels, iter_row_blocks, make_read_only
from asciikmeans.engine.centers import CENTERS
from asciikmeans.engine.empty_clusters import EMPTY_POLICIES
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.metrics.builtin import METRICS
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.engine.metrics.custom import CustomMetric, DistanceFunction
from asciikmeans.engine.parameters import Parameters, build_parameters
from asciikmeans.errors import InputError, UsageError, suggest_close_match
from asciikmeans.limits import MAX_CLUSTERS, check_table_size
from asciikmeans.text import format_count, join_with_and, sanitize_text

# Within these bounds, squared differences and sums of 50,000,000 of them fit in a float64.
_MAX_MAGNITUDE, _MIN_MAGNITUDE = 1e149, 1e-140


def validate_points(points: ArrayLike, input_name: str = "points") -> Floats:
    """Return `points` as a read-only (n, d) float64 array that the caller cannot mutate.

    `input_name` identifies the argument in error messages.
    """
    if to_dense := getattr(points, "toarray", None):  # a scipy sparse matrix
        row_count, *trailing_shape = getattr(points, "shape", (0,))
        check_table_size(row_count, prod(trailing_shape))
        points = to_dense()
    if isinstance(points, Sized) and getattr(points, "shape", None) != ():
        check_table_size(len(points), 1)
    _check_numeric_columns(points)
    try:
        input_array = np.asarray(points)
    except ValueError:
        raise InputError(f"The {input_name} are ragged: every row needs the same length.") from None
    if input_array.ndim not in (1, 2):
        raise InputError(
            f"The {input_name} must be a list of rows, or a flat list for one dimension."
        )
    if input_array.size == 0:
        raise InputError(f"There are no {input_name}.")
    point_array = input_array.reshape(len(input_array), -1)
    check_table_size(*point_array.shape)
    if np.ndim(getattr(points, "mask", False)) and np.ma.is_masked(points):
        raise InputError(f"The {input_name} have masked values. Remove or fill those rows.")
    point_array = _to_read_only_floats(point_array, input_name)
    check_value_range(point_array, input_name)
    return point_array


def get_dataframe_columns(points: object) -> tuple[str, ...] | None:
    """Return the sanitized column names of `points`, or None if it is not a DataFrame."""
    names = getattr(points, "columns", None)
    return None if names is None else tuple(sanitize_text(str(name)) for name in names)


def validate_new_points(points: ArrayLike, columns: tuple[str, ...]) -> Floats:
    """Return `points` as an (n, d) array that matches the training data's `columns`.

    A DataFrame that has all of `columns` is indexed by name.
    """
    column_names = get_dataframe_columns(points)
    if column_names and set(column_names) >= set(columns):
        frame: Any = points
        points = frame[[frame.columns[column_names.index(name)] for name in columns]]
    elif column_names and set(column_names) & set(columns):
        missing_columns = join_with_and([name for name in columns if name not in column_names])
        raise InputError(f"The new points lack {missing_columns}.")
    point_array = validate_points(points, "new points")
    # a flat list of d values is one point
    if np.ndim(points) == 1 and len(point_array) == len(columns):
        point_array = point_array.T
    if point_array.shape[1] != len(columns):
        raise InputError(
            f"The new points have {format_count(point_array.shape[1], 'column')}, "
            f"not {len(columns)}."
        )
    return point_array


def _check_numeric_columns(points: Any) -> None:
    for name in getattr(points, "columns", ()):
        column = np.asarray(points[name])
        if column.dtype.kind not in "biuf" and not all(
            isinstance(value, Number) for value in column.flat
        ):
            has_text = column.dtype.kind != "O" or any(
                isinstance(value, str) for value in column.flat
            )
            problem, fix = (
                ("is not numeric", "Exclude it")
                if has_text
                else ("has missing values", "Fill or drop them")
            )
            raise InputError(f"Column '{sanitize_text(str(name))}' {problem}. {fix}.")


def check_value_range(table: Floats, input_name: str = "points") -> None:
    """Raise `InputError` if `table` is not finite or its squares would overflow or underflow."""
    max_magnitude = max(-table.min(), table.max())
    if not np.isfinite(max_magnitude):
        row = np.flatnonzero(~np.isfinite(table).all(axis=1))[0]
        raise InputError(
            f"Row {row + 1} of the {input_name} holds NaN or infinity. Remove or fill it."
        )
    if max_magnitude > _MAX_MAGNITUDE:
        raise InputError(
            f"The {input_name} reach {max_magnitude:.3g}, where squares overflow. "
            f"Rescale below {_MAX_MAGNITUDE:g}."
        )
    if 0 < max_magnitude < _MIN_MAGNITUDE and input_name == "points":
        raise InputError(
            f"max(abs(points)) is {max_magnitude:.3g}, below {_MIN_MAGNITUDE:g}, "
            "so squared distances would underflow. Rescale the data."
        )


def validate_k(k: int, points: Floats) -> int:
    """Return `k` if it is from 1 to `MAX_CLUSTERS` and `points` has that many distinct rows."""
    k = validate_integer("k", k, 1)
    if k > MAX_CLUSTERS:
        raise UsageError(f"k={k} exceeds the limit of {MAX_CLUSTERS} clusters.")
    if (distinct_count := count_distinct_points(points, k)) < k:
        raise InputError(
            f"k={k} is more than the data's {format_count(distinct_count, 'distinct point')}. "
            f"Set k to {distinct_count} or less."
        )
    return k


def check_direction_count(points: Floats, k: int) -> None:
    """Raise `InputError` if `points` lie in fewer than `k` directions from the origin."""
    for sample in points[: 4 * k], points:
        if (count := count_distinct_points(normalize_vectors(sample).round(12), k)) == k:
            return
    raise InputError(
        f"k={k} is more than the data's {format_count(count, 'direction')} from the origin, "
        f"which is all that the cosine metric compares. Set k to {count} or less."
    )


def count_distinct_points(points: Floats, max_count: int) -> int:
    """Return the number of distinct rows in `points`, capped at `max_count`."""
    if len({tuple(point) for point in points[: 4 * max_count].tolist()}) >= max_count:
        return max_count
    sorted_points = points[np.lexsort(points.T)]
    differs_from_previous = (sorted_points[1:] != sorted_points[:-1]).any(axis=1)
    return min(int(differs_from_previous.sum()) + 1, len(points), max_count)


def validate_initial_centroids(initial_centroids: ArrayLike, k: int, dimensions: int) -> Floats:
    centroids = validate_points(initial_centroids, "initial centroids")
    if centroids.shape != (k, dimensions):
        raise UsageError(
            f"Wrong initialization shape: {format_count(len(centroids), 'centroid')} of "
            f"{format_count(centroids.shape[1], 'number')}, where k={k} on this data needs "
            f"{k} of {dimensions}."
        )
    return centroids


def validate_initial_labels(start_labels: ArrayLike, k: int, point_count: int) -> Labels:
    labels = validate_points(start_labels, "initial labels")
    if labels.shape != (point_count, 1):
        raise UsageError(
            f"Wrong initialization shape: {format_count(labels.size, 'label')} "
            f"for {format_count(point_count, 'point')}. Give one label per point."
        )
    if not np.array_equal(np.unique(labels), np.arange(k)):
        raise UsageError(
            f"The initial labels must use each integer from 0 to {k - 1}, and no other."
        )
    return make_read_only(labels[:, 0].astype(np.uint8))


def validate_metric(metric: str | DistanceFunction) -> Metric:
    return (
        CustomMetric(metric)
        if callable(metric)
        else METRICS[validate_choice("metric", metric, METRICS)]
    )


def validate_parameters(
    metric: str | DistanceFunction, center: str | None, empty: str, max_iter: int
) -> Parameters:
    resolved_metric = validate_metric(metric)
    return build_parameters(
        resolved_metric,
        CENTERS[
            validate_choice(
                "center", resolved_metric.default_center if center is None else center, CENTERS
            )
        ],
        validate_choice("empty", empty, EMPTY_POLICIES),
        validate_integer("max_iter", max_iter, 1),
    )


def validate_choice(option_name: str, value: object, choices: Collection[str]) -> str:
    if isinstance(value, str) and value in choices:
        return value
    suggestion = suggest_close_match(str(value), choices) or f" Choose from {', '.join(choices)}."
    raise UsageError(f"There is no {option_name} {value!r}.{suggestion}")


def validate_integer(
    parameter_name: str, value: object, min_value: int, max_value: float = inf
) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < min_value:
        raise UsageError(
            f"{parameter_name} must be an integer of at least {min_value}, not {value!r}."
        )
    if int(value) > max_value:
        raise UsageError(f"{parameter_name} exceeds the limit of {max_value:,}.")
    return int(value)


def _to_read_only_floats(table: np.ndarray, input_name: str) -> Floats:
    """Return `table` as read-only column-major float64, copying it unless it is immutable."""
    owner = table if table.base is None else table.base
    is_immutable = (
        isinstance(owner, np.ndarray) and owner.base is None and not owner.flags.writeable
    )
    if is_immutable and table.dtype == np.float64 and table.flags.f_contiguous:
        return table
    if table.dtype.kind not in "biufO":
        raise InputError(f"The {input_name} must be real numbers, not {table.dtype.name} values.")
    copy = np.empty(table.shape, order="F")
    try:
        # Copy in blocks so that the transposition stays in the CPU cache.
        for block in iter_row_blocks(len(table), table.shape[1], 16_384):
            copy[block] = table[block]
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"The {input_name} must be real numbers: {error}.") from None
    return make_read_only(copy)
