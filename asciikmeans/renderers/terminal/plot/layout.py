"""The mapping from a dataset's points to the cells of a plot, which is constant during a run."""

from functools import lru_cache

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels, iter_row_blocks
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.figures.plot_domain import PlotDomain, compute_stack_ranks
from asciikmeans.figures.projection import MAX_INTEGER_GRID_SPAN
from asciikmeans.figures.ticks import compute_ticks
from asciikmeans.renderers.terminal.canvas.frame import Size
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width as text_width
from asciikmeans.renderers.terminal.canvas.text_layout import truncate_text, wrap_text
from asciikmeans.renderers.terminal.plot.viewport import (
    Axis,
    Viewport,
    build_full_size_viewport,
    build_unit_scale_viewport,
    fit_viewport,
)
from asciikmeans.text import format_number

PRINTED_SIZE = (78, 23)
_MAX_PRINTED_GRID_CELLS = 1_000_000  # cells


class PlotLayout:
    """The viewport, caption and occupied cells of a plot at one size.

    `available_size` includes the axes; None selects the layout for `print`. If `is_thumbnail` is
    true, the plot has no axes or caption.
    """

    def __init__(self, domain: PlotDomain, available_size: Size | None, is_thumbnail: bool) -> None:
        if available_size is not None:  # half of a very small window may have a size of 0
            available_size = max(available_size[0], 1), max(available_size[1], 1)
        self.plane = plane = domain.plane
        self.lower_bounds, self.upper_bounds = domain.compute_bounds(available_size is None)
        dataset, projected = domain.dataset, domain.project_dataset()
        self.gutter_width = 0  # the width of the y labels; 0 where there are no axes
        self.caption_lines: list[str] = []
        self._is_print, self._is_small_dataset = available_size is None, len(dataset) <= 26

        if available_size is None and self._can_print_at_unit_scale():
            self.viewport = build_unit_scale_viewport(self.lower_bounds, self.upper_bounds)
            self.caption_lines = wrap_text(
                plane.format_caption(dataset, PRINTED_SIZE[0]), PRINTED_SIZE[0]
            )
        else:
            self._fit_plot(dataset, available_size or PRINTED_SIZE, is_thumbnail)
        self._bin_points(
            projected, (available_size or PRINTED_SIZE)[1] - len(self.caption_lines) - 1
        )

    @property
    def size(self) -> Size:
        """The size in cells of the plot, including its caption and axes."""
        width, height = self.viewport.size
        total_width = max(
            [
                self.gutter_width + width,
                *(text_width(line) + bool(self.gutter_width) for line in self.caption_lines),
            ]
        )
        return total_width, len(self.caption_lines) + height + bool(self.gutter_width)

    def to_cells(self, coordinates: Floats) -> tuple[Integers, Integers]:
        """Return the column and the row (from the top) of `coordinates`, shape (n, d)."""
        x_values, y_values = self.plane.project_points(coordinates)
        last_row = self.viewport.y_axis.cell_count - 1
        rows = (
            np.zeros(len(coordinates), np.intp)
            if self.plane.is_one_dimensional
            else self.viewport.y_axis.to_cell_indices(y_values)
        )
        return self.viewport.x_axis.to_cell_indices(x_values), last_row - rows

    def to_coordinates(
        self, x: Integers, y: Integers, reference_point: Floats | None = None
    ) -> Floats:
        """Return the coordinates, shape (n, d), of the centers of the cells (`x`, `y`)."""
        x_axis, y_axis = self.viewport.x_axis, self.viewport.y_axis
        return self.plane.unproject_points(
            x_axis.to_values(x), y_axis.to_values(y_axis.cell_count - 1 - y), reference_point
        )

    def get_point_cell(self, row: int) -> tuple[int, int]:
        cell_index = self.point_cell_indices[row]
        return int(self.x[cell_index]), int(self.y[cell_index])

    def compute_majority_labels(self, labels: Labels | Integers, k: int) -> Integers:
        """Return the most frequent of `labels` in each occupied cell."""
        if len(self.x) == len(labels):
            return labels[self.sample_rows].astype(np.intp)
        votes = np.zeros(len(self.x) * k, np.intp)
        for block in iter_row_blocks(len(labels), 1, max(len(votes), 131_072)):
            votes += np.bincount(
                self.point_cell_indices[block] * k + labels[block], minlength=len(votes)
            )
        return np.asarray(votes.reshape(-1, k).argmax(axis=1))

    def compute_tick_labels(self, axis: int) -> list[tuple[int, str]]:
        """Return the cell index and the text of each tick on `axis` (0 for x, 1 for y)."""
        plot_axis, (factor, offset) = (
            (self.viewport.x_axis, self.viewport.y_axis)[axis],
            self.plane.get_scale_and_offset(axis),
        )
        limits = (
            (self.lower_bounds[axis], self.upper_bounds[axis])
            if self._is_print
            else plot_axis.value_range
        )
        low, high = (limit * factor + offset for limit in limits)
        max_tick_count = int(plot_axis.cell_count / self._get_tick_spacing(axis))
        values, tick_interval = compute_ticks(low, high, max_tick_count, self.plane.is_grid)
        if len(values) < 2 and not self._is_print:  # a single tick does not show the scale
            values, tick_interval = compute_ticks(
                low, high, 2 * max_tick_count + 2, self.plane.is_grid
            )
        cells = plot_axis.to_cell_indices((np.array(values) - offset) / factor).tolist()
        return [
            (cell, format_number(value, tick_interval))
            for cell, value in zip(cells, values, strict=True)
        ]

    def _get_tick_spacing(self, axis: int) -> float:
        """Return the tick spacing in cells, smaller where coordinates are read off the plot."""
        if self._is_print:
            return ((7, 2) if self.plane.is_grid else (8, 2.5))[axis]
        return ((7, 2) if self._is_small_dataset and self.plane.is_grid else (12, 5))[axis]

    def _can_print_at_unit_scale(self) -> bool:
        if not self.plane.is_grid or self.plane.is_one_dimensional:
            return False
        spans, data_spans = (
            self.upper_bounds - self.lower_bounds,
            np.maximum(self.plane.upper_bounds - self.plane.lower_bounds, MAX_INTEGER_GRID_SPAN),
        )
        return bool(
            (spans <= 3 * data_spans).all() and np.prod(spans + 1) <= _MAX_PRINTED_GRID_CELLS
        )

    def _fit_plot(self, dataset: Dataset, available_size: Size, is_thumbnail: bool) -> None:
        self._fit_below_caption(
            "" if is_thumbnail else self.plane.format_caption(dataset, available_size[0]),
            available_size,
            is_thumbnail,
        )
        if self.viewport.is_stretched and not is_thumbnail:
            self._fit_below_caption(
                self.plane.format_caption(dataset, available_size[0], is_stretched=True),
                available_size,
                is_thumbnail,
            )

    def _fit_below_caption(self, caption: str, available_size: Size, is_thumbnail: bool) -> None:
        self.caption_lines = wrap_text(caption, available_size[0] - 1)
        if len(self.caption_lines) > (2 if available_size[1] > 10 else 1):
            self.caption_lines = [truncate_text(caption, available_size[0])]
        plot_size = available_size[0], max(available_size[1] - len(self.caption_lines), 1)
        self.gutter_width, self.viewport = 0, self._build_viewport(plot_size)
        if is_thumbnail or (plot_size[1] < 9 and not self.plane.is_one_dimensional):
            return
        gutter_width = 1
        if not self.plane.is_one_dimensional:
            gutter_width = max(len(text) for _, text in self.compute_tick_labels(1)) + (
                3 if self._is_print else 1
            )
        if plot_size[0] >= 3 * gutter_width + 10:
            inner_viewport = self._build_viewport(
                (plot_size[0] - gutter_width, max(plot_size[1] - 1, 1))
            )
            # Omit the axes if they would make two integer coordinates share a cell.
            if (
                not (
                    self.plane.is_grid
                    and inner_viewport.y_axis.scale < 1 <= self.viewport.y_axis.scale
                )
                or self.plane.is_one_dimensional
            ):
                self.gutter_width, self.viewport = gutter_width, inner_viewport

    def _build_viewport(self, available_size: Size) -> Viewport:
        if self._is_print:
            return fit_viewport(
                self.lower_bounds, self.upper_bounds, available_size, margins=(1, 0)
            )
        return build_full_size_viewport(
            self.lower_bounds,
            self.upper_bounds,
            available_size,
            self.plane.is_grid and not self.plane.is_one_dimensional,
        )

    def _bin_points(self, projected_points: tuple[Floats, Floats], available_height: int) -> None:
        (x_values, y_values), width, point_count = (
            projected_points,
            self.viewport.x_axis.cell_count,
            len(projected_points[0]),
        )
        if self.plane.is_one_dimensional:
            cells = self._stack_dot_plot(
                self.viewport.x_axis.to_cell_indices(x_values), available_height
            )
        else:
            cells = np.empty(point_count, np.intp)
            for block in iter_row_blocks(point_count, 2):
                cells[block] = self.viewport.y_axis.to_cell_indices(y_values[block]) * width
                cells[block] += self.viewport.x_axis.to_cell_indices(x_values[block])
        counts = np.bincount(cells)
        occupied = np.flatnonzero(counts)
        self.cell_point_counts = counts[occupied]
        self.x, self.y = occupied % width, self.viewport.y_axis.cell_count - 1 - occupied // width
        # For each point, the index of its cell among the occupied cells.
        self.point_cell_indices = (np.cumsum(counts > 0, dtype=np.int32) - 1)[cells]
        self.sample_rows = np.empty(len(occupied), np.intp)  # one row index per occupied cell
        self.sample_rows[self.point_cell_indices] = np.arange(point_count)

    def _stack_dot_plot(self, columns: Integers, available_height: int) -> Integers:
        """Stack points in `columns` as a dot plot and return their flat cell indices.

        The bottom row is reserved for centroids. The y axis is resized to fit the stacks.
        """
        heights, ranks = np.bincount(columns), compute_stack_ranks(columns)
        spacing = 2 if 2 * heights.max() + 8 <= available_height else 1
        levels = (ranks // -(-heights.max() // max(available_height - 1, 1)) + 1) * spacing
        top_margin = (
            spacing - 1
            if self._is_print
            else max(min(available_height - int(levels.max()) - 1, 4), 0)
        )
        y_axis = Axis(0.0, 1.0, int(levels.max()) + 1 + top_margin)
        self.viewport = self.viewport._replace(y_axis=y_axis)
        return np.asarray(levels * self.viewport.x_axis.cell_count + columns)


get_plot_layout = lru_cache(maxsize=8)(PlotLayout)
