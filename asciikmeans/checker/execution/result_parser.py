"""Extract labels and centroids from arbitrary return values, and encode labels as arguments."""

from collections import defaultdict
from collections.abc import Iterator
from enum import Enum, auto
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers

_MAX_RESULT_PARTS, _MAX_VARIABLES = 40, 200
_COLLECTION_TYPES = list, tuple, dict, np.ndarray


class LabelLayout(Enum):
    """The data structure that represents cluster assignments."""

    FLAT = auto()
    COLUMN = auto()
    ONE_HOT = auto()
    POINT_LISTS = auto()
    POINT_DICT = auto()
    CENTROID_DICT = auto()  # Lists of points, keyed by centroid tuple.
    INDEX_LISTS = auto()
    INDEX_DICT = auto()


class LabelFormat(NamedTuple):
    """The layout and numbering of a submission's labels."""

    layout: LabelLayout = LabelLayout.FLAT
    first_label: int = 0


class VariableIndex:
    """The variables that a call on `points` left, which are searched for tables only once."""

    def __init__(self, variables: dict[str, Any] | None, points: Floats) -> None:
        self._points = points
        # Centroids may be spread over several variables, so their dict is a value too.
        self.values = [variables, *filter(_get_length, variables.values())] if variables else []

    @cached_property
    def tables(self) -> list[Floats]:
        """The distinct tables that have the columns of the points."""
        tables = (table for value in self.values for table in iterate_tables(value, self._points))
        return list({table.tobytes(): table for table in tables}.values())


def iterate_result_parts(value: Any, depth: int = 0) -> Iterator[Any]:
    """Yield `value`, then the items of its small containers, up to a `depth` of 2."""
    yield value
    if _has_result_parts(value, depth):
        for item in value.values() if isinstance(value, dict) else value:
            yield from iterate_result_parts(item, depth + 1)


def _iterate_collections(value: Any, depth: int = 0) -> Iterator[Any]:
    """Yield the parts of `value` that are not scalars."""
    if not _get_length(value):
        return
    yield value
    if _has_result_parts(value, depth):
        for item in value.values() if isinstance(value, dict) else value:
            if isinstance(item, _COLLECTION_TYPES):
                yield from _iterate_collections(item, depth + 1)


def _has_result_parts(value: Any, depth: int) -> bool:
    is_container = isinstance(value, (tuple, dict)) or (isinstance(value, list) and depth == 0)
    return is_container and len(value) <= _MAX_RESULT_PARTS and depth < 2


def _get_length(value: Any) -> int | None:
    """Return the length of `value`, or None if it is a scalar."""
    return (
        len(value)
        if isinstance(value, _COLLECTION_TYPES) and getattr(value, "ndim", 1) > 0
        else None
    )


def to_float_array(value: Any) -> Floats | None:
    """Return `value` as a float array, or None. A dict with numeric keys is read in key order."""
    if isinstance(value, dict) and all(isinstance(key, int | float) for key in value):
        value = [value[key] for key in sorted(value)]
    try:
        return None if value is None or isinstance(value, str) else np.array(value, float)
    except TypeError, ValueError, OverflowError:
        return None


def extract_labels(
    value: Any, points: Floats, max_label: int, centroids: Floats | None = None
) -> tuple[Integers, LabelLayout] | None:
    """Return the (n,) labels in `value`, from 0 to `max_label`, and their layout, or None."""
    return next(iter(list_label_candidates(value, points, max_label, centroids)), None)


def list_label_candidates(
    value: Any, points: Floats, max_label: int, centroids: Floats | None = None
) -> list[tuple[Integers, LabelLayout]]:
    """Return each part of `value` that can be labels, the most likely first."""
    candidates = []
    for part in _iterate_collections(value):
        parsed = _parse_cluster_groups(part, points, centroids)
        if not parsed and isinstance(part, np.ndarray) and part.size == len(points) > len(part) > 1:
            part = part.ravel()  # a label for each pixel
        if not parsed and len(part) in (1, len(points)):
            parsed = _parse_label_array(to_float_array(part), points, max_label)
        if parsed and 0 <= parsed[0].min() <= parsed[0].max() <= max_label:
            # Prefer integer dtypes: returned distances may also have integer values.
            has_floats = parsed[1] is LabelLayout.FLAT and np.asarray(part).dtype.kind == "f"
            candidates.append((has_floats, parsed))
    return [parsed for _, parsed in sorted(candidates, key=lambda candidate: candidate[0])]


def extract_centroids(value: Any, points: Floats, k: int) -> Floats | None:
    """Return the centroids in `value`, preferring shape (`k`, d). Missing rows become NaN."""
    candidates = (
        table
        for table in iterate_tables(value, points)
        if len(table) != len(points) or k == len(points)
    )
    return min(candidates, key=lambda array: len(array) != k, default=None)


def iterate_tables(value: Any, points: Floats) -> Iterator[Floats]:
    """Yield each part of `value` that has the columns of `points`, except a cluster's members."""
    column_count = points.shape[1]
    parts = list(_iterate_collections(value))
    groupings = (part for part in parts if _parse_cluster_groups(part, points))
    group_ids = {id(group) for grouping in groupings for group in iterate_result_parts(grouping)}
    for part in parts:
        array = to_float_array(_fill_missing_rows(part, column_count))
        if array is None or id(part) in group_ids or not array.size:
            continue
        if array.ndim == 3:  # Either (1, d) row matrices or the centroids of every iteration.
            array = array[:, 0] if array.shape[1] == 1 else array[-1]
        if array.ndim == column_count == 1:
            array = array[:, None]
        if array.ndim == 2 and array.shape[1] == column_count:
            yield array


def iterate_unusual_tables(value: Any, shape: tuple[int, int]) -> Iterator[Floats]:
    """Yield tables of `shape` that `value` holds transposed, with extra columns, or as vectors."""
    row_count, column_count = shape
    for part in _iterate_collections(value):
        items = [*part.values(), list(part)] if isinstance(part, dict) else part
        if len(part) > _MAX_RESULT_PARTS and not isinstance(part, dict):  # a row per point
            continue
        collections = (item for item in items[:_MAX_VARIABLES] if _get_length(item) or 1 in shape)
        arrays = [array for array in map(to_float_array, collections) if array is not None]
        for length, count, are_columns in (*shape, True), (*shape[::-1], False):
            vectors = [array.ravel() for array in arrays if array.size == length]
            for start in range(len(vectors) - count + 1):
                table = np.array(vectors[start : start + count])
                yield table.T if are_columns else table
        for array in (to_float_array(part), *arrays):
            if array is not None and array.ndim == 2 and len(array) == row_count:
                for start in range(min(array.shape[1] - column_count + 1, 3)):
                    yield array[:, start : start + column_count]


def encode_labels(
    label_format: LabelFormat, labels: Integers, points: Floats, centroids: Floats
) -> Any:
    """Return the zero-based `labels` encoded in `label_format`."""
    k = len(centroids)
    if label_format.layout is LabelLayout.FLAT:
        return labels + label_format.first_label
    if label_format.layout is LabelLayout.COLUMN:
        return labels[:, None] + label_format.first_label
    if label_format.layout is LabelLayout.ONE_HOT:
        return np.eye(k)[labels]
    groups: list[Any] = [np.flatnonzero(labels == cluster).tolist() for cluster in range(k)]
    if label_format.layout not in (LabelLayout.INDEX_LISTS, LabelLayout.INDEX_DICT):
        groups = [list(points[rows]) for rows in groups]
    if label_format.layout is LabelLayout.CENTROID_DICT:
        return dict(zip(map(tuple, centroids.tolist()), groups, strict=True))
    is_dict = label_format.layout in (LabelLayout.POINT_DICT, LabelLayout.INDEX_DICT)
    return dict(enumerate(groups, label_format.first_label)) if is_dict else groups


def _fill_missing_rows(value: Any, column_count: int) -> Any:
    """Replace the missing rows of `value` with `column_count` NaNs.

    The mean of an empty cluster may be returned as None, a scalar NaN or an empty list.
    """
    rows = [value[key] for key in sorted(value, key=str)] if isinstance(value, dict) else value
    if not isinstance(rows, list):
        return value
    missing_mask = list(map(_is_missing_row, rows))
    if not any(missing_mask) or all(missing_mask):
        return value
    return [
        [np.nan] * column_count if is_missing else row
        for row, is_missing in zip(rows, missing_mask, strict=True)
    ]


def _is_missing_row(row: Any) -> bool:
    if (length := _get_length(row)) is not None:
        return length == 0
    return row is None or bool(row != row)


def _parse_label_array(
    table: Floats | None, points: Floats, max_label: int
) -> tuple[Integers, LabelLayout] | None:
    point_count = len(points)
    if table is None or not np.isfinite(table).all():
        return None
    is_binary = (
        table.shape == (point_count, max_label) and max_label > 1 and np.isin(table, (0, 1)).all()
    )
    if is_binary and (table.sum(axis=1) == 1).all():
        return table.argmax(axis=1), LabelLayout.ONE_HOT
    layout = LabelLayout.COLUMN if table.shape == (point_count, 1) else LabelLayout.FLAT
    if table.shape == (point_count, 2) and not np.array_equal(
        table, points
    ):  # (label, distance) pairs.
        table = table[:, 0]
    elif table.ndim == 2 and len(table) == point_count and table.shape[1] > points.shape[1]:
        has_points = np.array_equal(table[:, : points.shape[1]], points)
        table = table[:, -1] if has_points else table  # The labels are an appended column.
    if table.shape not in ((point_count,), (point_count, 1), (1, point_count)) or (table % 1).any():
        return None
    return table.ravel().clip(-1, max_label + 1).astype(np.intp), layout


def _parse_cluster_groups(
    value: Any, points: Floats, centroids: Floats | None = None
) -> tuple[Integers, LabelLayout] | None:
    """Parse labels from `value`, a list or dict of each cluster's points or row indices."""
    is_dict = isinstance(value, dict)
    is_stacked = getattr(value, "ndim", 0) == 3  # clusters of equal size
    if not (is_dict or is_stacked or isinstance(value, list | tuple)):
        return None
    groups, member_count = value.values() if is_dict else value, 0
    for length in map(_get_length, groups):  # most values are rejected before any conversion
        if length is None or (member_count := member_count + length) > len(points):
            return None
    if member_count < len(points):
        return None
    arrays = [array for array in map(to_float_array, groups) if array is not None]
    if len(arrays) < len(groups):
        return None
    is_numbered = is_dict and all(isinstance(key, int) and abs(key) < 1e6 for key in value)
    cluster_labels = list(value) if is_numbered else range(len(arrays))
    centroid_keys = [] if centroids is None else list(map(tuple, centroids.tolist()))
    is_by_centroid = is_dict and all(key in centroid_keys for key in value)
    if is_by_centroid:
        cluster_labels = [centroid_keys.index(key) for key in value]
    are_indices = all(array.ndim == 1 for array in arrays) and (
        points.shape[1] > 1 or set(np.concatenate(arrays).tolist()) == set(range(len(points)))
    )
    rows_by_member = defaultdict(list)
    for row, point in enumerate(points.tolist()):
        rows_by_member[(row,) if are_indices else tuple(point)].append(row)
    labels = np.empty(len(points), np.intp)
    for label, array in zip(cluster_labels, arrays, strict=True):
        for member in array:
            if not (rows := rows_by_member[tuple(member.ravel().tolist())]):
                return None
            labels[rows.pop()] = label
    if is_by_centroid:
        return labels, LabelLayout.CENTROID_DICT
    if is_dict:
        return labels, LabelLayout.INDEX_DICT if are_indices else LabelLayout.POINT_DICT
    return labels, LabelLayout.INDEX_LISTS if are_indices else LabelLayout.POINT_LISTS
