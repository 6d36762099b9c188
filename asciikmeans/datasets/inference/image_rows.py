"""This module detects tables in which each row is a small grayscale image."""

import re
from dataclasses import replace
from math import isqrt

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.dataset import ClassLabels, Dataset, ExclusionReason
from asciikmeans.datasets.kinds import TABLE, ImageRowsKind
from asciikmeans.errors import UsageError

NO_TILE = (0, 0)
_MIN_TILE_SIDE = 6
_MAX_TILE_CLASSES = 64
_TIME_COLUMN_PATTERN = re.compile(r"(?i)(day|week|month|hour|year|[dwt])[ _]?\d+$|\d{4}-\d\d")


def with_tile_size(dataset: Dataset, requested_size: tuple[int, int] | None) -> Dataset:
    """Mark rows as images of `requested_size`, or an inferred square, plus an optional class."""
    if dataset.kind is not TABLE:
        return dataset
    column_count = len(dataset.columns)
    size = requested_size or (isqrt(column_count),) * 2
    extra_column_count = column_count - size[0] * size[1]
    if requested_size == NO_TILE or not (
        requested_size or (size[0] >= _MIN_TILE_SIDE and extra_column_count <= 1)
    ):
        return dataset
    if not requested_size and all(
        _TIME_COLUMN_PATTERN.match(name) for name in dataset.columns[1:-1]
    ):
        return dataset
    if extra_column_count == 0 and (
        requested_size or _has_image_smoothness(dataset.points, size[0])
    ):
        return _apply_tile_size(dataset, size, "")
    if extra_column_count == 1 and (column := _find_class_column(dataset.points)) is not None:
        pixel_dataset = _extract_class_column(dataset, column)
        if requested_size or _has_image_smoothness(pixel_dataset.points, size[0]):
            return _apply_tile_size(
                pixel_dataset, size, f", and {dataset.columns[column]} its class"
            )
    if requested_size:
        raise UsageError(
            f"--pixels {size[0]}x{size[1]} needs {size[0] * size[1]} columns, "
            f"but {column_count} are clustered. Choose them with --columns or --truth."
        )
    return dataset


def _apply_tile_size(dataset: Dataset, size: tuple[int, int], note_suffix: str) -> Dataset:
    note = (
        f"Each row is an image of {size[0]}x{size[1]} pixels{note_suffix} (--pixels changes that)."
    )
    return replace(dataset, kind=ImageRowsKind(size), notes=(*dataset.notes, note))


def _has_image_smoothness(points: Floats, side: int) -> bool:
    """Return whether the rows of `points` vary like images of `side` x `side` pixels.

    A pixel resembles the one below it more than others of that row, which rules out a smooth time
    series. It also resembles it more than those further down, which rules out a series whose
    period is `side`, such as daily sales by week.
    """
    sample = points[:: len(points) // 500 + 1]
    tiles = (sample - sample.mean(axis=0)).reshape(-1, side, side)
    tiles = tiles / (np.abs(tiles).max() or 1)

    above, below = tiles[:, :-1, 2:], tiles[:, 1:]
    vertical = np.square(above - below[:, :, 2:]).mean()
    diagonal = np.square(above - below[:, :, :-2]).mean()
    distant = max(np.square(tiles[:, n:, 2:] - tiles[:, :-n, 2:]).mean() for n in (2, side // 2))
    return bool(vertical < 0.8 * min(diagonal, distant))


def _find_class_column(points: Floats) -> int | None:
    """Return the first or last column, whichever has a few integer values most evenly spread."""
    evenness = {}
    for column in (0, points.shape[1] - 1):
        values, counts = np.unique(points[:, column], return_counts=True)
        if 1 < len(values) <= _MAX_TILE_CLASSES and not (values % 1).any():
            evenness[column] = -counts.max()
    return max(evenness, key=lambda column: evenness[column], default=None)


def _extract_class_column(dataset: Dataset, column: int) -> Dataset:
    name = dataset.columns[column]
    values, class_indices = np.unique(dataset.points[:, column], return_inverse=True)
    return replace(
        dataset,
        points=np.delete(dataset.points, column, axis=1),
        columns=tuple(entry for entry in dataset.columns if entry != name),
        classes=dataset.classes
        or ClassLabels(class_indices, tuple(f"{value:.0f}" for value in values)),
        has_inferred_classes=dataset.has_inferred_classes or dataset.classes is None,
        file_columns=tuple(
            entry._replace(exclusion_reason=ExclusionReason.CLASSES)
            if entry.name == name
            else entry
            for entry in dataset.file_columns
        ),
    )
