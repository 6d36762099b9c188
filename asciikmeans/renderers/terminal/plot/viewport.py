"""The mapping between projected coordinates and screen cells."""

import math
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.renderers.terminal.canvas.frame import Size

_MIN_INTEGER_SCALE_RATIO = 0.85  # a grid shrinks to at most this ratio for even spacing


class Axis(NamedTuple):
    """One axis of a plot. Cell indices increase from the left or from the bottom."""

    min_value: float
    scale: float  # cells per unit
    cell_count: int
    margin: int = 0  # cells before the one that contains `min_value`

    def to_cell_indices(self, values: Floats) -> Integers:
        """Return the nearest cell index to each of `values`, rounded half up and clipped."""
        cells = (values - self.min_value) * self.scale
        cells += self.margin + 0.5 + 1e-9
        return np.clip(cells, 0, self.cell_count - 1, out=cells).astype(np.intp)

    def to_fractional_cells(self, values: Floats) -> Floats:
        """Convert `values` to cell coordinates without rounding or clipping."""
        return np.asarray((values - self.min_value) * self.scale + self.margin)

    def to_values(self, cells: Floats | Integers) -> Floats:
        return np.asarray(self.min_value + (cells - self.margin) / self.scale, np.float64)

    @property
    def value_range(self) -> tuple[float, float]:
        """The values at the first and last cells."""
        minimum, maximum = self.to_values(np.array([0, self.cell_count - 1])).tolist()
        return minimum, maximum

    def with_cell_count(self, cell_count: int) -> Axis:
        """Return a copy that is padded equally on both sides to `cell_count` cells."""
        return self._replace(
            cell_count=cell_count, margin=self.margin + (cell_count - self.cell_count) // 2
        )


class Viewport(NamedTuple):
    """The two axes of a plot."""

    x_axis: Axis
    y_axis: Axis
    is_stretched: bool = False
    has_integer_scale: bool = False  # consecutive integers are an integer number of cells apart

    @property
    def size(self) -> Size:
        return self.x_axis.cell_count, self.y_axis.cell_count


def build_unit_scale_viewport(low: Floats, high: Floats) -> Viewport:
    x_axis, y_axis = (
        Axis(float(minimum), 1, int(maximum - minimum) + 1)
        for minimum, maximum in zip(low, high, strict=True)
    )
    return Viewport(x_axis, y_axis, has_integer_scale=True)


def build_full_size_viewport(
    low: Floats, high: Floats, available_size: Size, is_grid: bool
) -> Viewport:
    """Return a viewport of `available_size` with the bounds `low` and `high` centered in it."""
    margins = min(available_size[0] // 30, 3), int(available_size[1] >= 26)
    viewport = fit_viewport(low, high, available_size, margins)
    if is_grid and (
        integer_viewport := _build_integer_scale_viewport(
            low, high, available_size, viewport.y_axis.scale
        )
    ):
        viewport = integer_viewport
    return viewport._replace(
        x_axis=viewport.x_axis.with_cell_count(available_size[0]),
        y_axis=viewport.y_axis.with_cell_count(available_size[1]),
    )


def _build_integer_scale_viewport(
    low: Floats, high: Floats, available_size: Size, best_scale: float
) -> Viewport | None:
    """Return a viewport with an integer scale, or None if that is far below `best_scale`."""
    spans = np.maximum(high - low, 1).tolist()
    integer_scale = int(
        min((available_size[0] - 1) / spans[0] / 2, (available_size[1] - 1) / spans[1])
    )
    if integer_scale < max(_MIN_INTEGER_SCALE_RATIO * best_scale, 1):
        return None
    x_axis, y_axis = (
        Axis(float(minimum), scale, round((maximum - minimum) * scale) + 1)
        for minimum, maximum, scale in zip(
            low, high, (2 * integer_scale, integer_scale), strict=True
        )
    )
    return Viewport(x_axis, y_axis, has_integer_scale=True)


def fit_viewport(
    low: Floats, high: Floats, available_size: Size, margins: tuple[int, int]
) -> Viewport:
    """Fit the bounds `low` and `high` into `available_size`, preserving the aspect ratio.

    A cell is twice as tall as it is wide. The axes are scaled independently if the plot would
    otherwise be too narrow or too short.
    """
    spans = (high - low).tolist()
    usable_cells = [
        max(cells - 2 * margin - 1, 1)
        for cells, margin in zip(available_size, margins, strict=True)
    ]
    max_scales = [
        cells / span if span else math.inf for cells, span in zip(usable_cells, spans, strict=True)
    ]
    rows_per_unit = min(max_scales[0] / 2, max_scales[1])
    if math.isinf(rows_per_unit):
        rows_per_unit = 1.0
    scales = [2 * rows_per_unit, rows_per_unit]
    is_too_short = spans[1] * scales[1] < min(usable_cells[1] / 3, 6) and spans[0] > 4 * spans[1]
    is_too_narrow = spans[0] * scales[0] < min(usable_cells[0] / 3, 12) and spans[1] > 3 * spans[0]
    is_stretched = all(spans) and (is_too_short or is_too_narrow)
    x_axis, y_axis = (
        Axis(
            float(minimum), scale, min(round(span * scale) + 1 + 2 * margin, max(cells, 1)), margin
        )
        for minimum, span, scale, cells, margin in zip(
            low, spans, max_scales if is_stretched else scales, available_size, margins, strict=True
        )
    )
    return Viewport(x_axis, y_axis, is_stretched)
