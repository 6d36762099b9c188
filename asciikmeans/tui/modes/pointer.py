"""The plot cursor and hit testing of points and centroids."""

import math
from typing import Literal, NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.figures.display import RequiredExtent
from asciikmeans.renderers.terminal.plot.layout import PlotLayout
from asciikmeans.renderers.terminal.plot.viewport import Axis
from asciikmeans.tui.modes.mode import Cell, PlayerProtocol
from asciikmeans.views.plot_content import build_plot_content

TargetKind = Literal["point", "centroid"]

_MAX_CURSOR_COORDINATE = 1e12
ARROW_DIRECTIONS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}


class SelectionTarget(NamedTuple):
    """A point, identified by its row index, or a centroid, identified by its cluster index."""

    kind: TargetKind
    number: int


class PlotCursor:
    """A cursor stored in plot coordinates, not cells, so that it stays valid after a resize."""

    def __init__(self, player: PlayerProtocol) -> None:
        self._player = player
        self._plane_coordinates: Floats | None = None  # (x, y)
        self.extra_bounds: RequiredExtent = ()  # Added when the cursor moves past a plot edge.

    @property
    def layout(self) -> PlotLayout:
        return self._player.get_plot_region()[1]

    @property
    def cell(self) -> Cell:
        x_axis, y_axis = self._axes
        x, y = (
            x_axis.to_cell_indices(self.plane_coordinates[:1]),
            y_axis.to_cell_indices(self.plane_coordinates[1:]),
        )
        return int(x[0]), y_axis.cell_count - 1 - int(y[0])

    @property
    def plane_coordinates(self) -> Floats:
        if self._plane_coordinates is not None:
            return self._plane_coordinates
        center = (self.layout.lower_bounds + self.layout.upper_bounds) / 2
        return np.asarray(np.ceil(center) if self.layout.plane.is_grid else center)

    @property
    def _axes(self) -> tuple[Axis, Axis]:
        return self.layout.viewport.x_axis, self.layout.viewport.y_axis

    def move_to_cell(self, cell: Cell) -> None:
        x_axis, y_axis = self._axes
        x, y = np.clip(cell, 0, (x_axis.cell_count - 1, y_axis.cell_count - 1)).tolist()
        self._plane_coordinates = np.array(
            [
                self._cell_to_axis_value(x_axis, x),
                self._cell_to_axis_value(y_axis, y_axis.cell_count - 1 - y),
            ]
        )

    def handle_arrow_key(
        self, key: str, ignore_grid: bool, can_extend_bounds: bool = False
    ) -> bool:
        """Move the cursor if `key` is an arrow key, and return whether it is one.

        On a grid the cursor snaps to integers, unless `ignore_grid` is set. If `can_extend_bounds`
        is set, moving past an edge extends the plot's bounds.
        """
        if (direction := ARROW_DIRECTIONS.get(key.removeprefix("shift+"))) is None:
            return False
        offset = np.multiply(direction, 5 if key.startswith("shift+") else 1)
        scales = np.array([axis.scale for axis in self._axes])
        if self.layout.plane.is_one_dimensional:
            offset[1] = 0
        snaps_to_grid = self.layout.plane.is_grid and not ignore_grid
        strides = np.ceil(1 / scales) if snaps_to_grid else 1 / scales
        target = (
            np.rint(self.plane_coordinates) if snaps_to_grid else self.plane_coordinates
        ) + offset * (1, -1) * strides

        low, high = np.transpose([axis.value_range for axis in self._axes])
        is_outside = ((target < low - 0.5 / scales) | (target > high + 0.5 / scales)).any()
        if is_outside and can_extend_bounds and np.abs(target).max() < _MAX_CURSOR_COORDINATE:
            bound_x, bound_y = (target + np.sign(offset) * (1, -1) * (high - low) / 4).tolist()
            self._plane_coordinates, self.extra_bounds = (
                target,
                (*self.extra_bounds, (bound_x, bound_y)),
            )
        elif snaps_to_grid:
            self._plane_coordinates = target.clip(np.ceil(low), np.floor(high))
        else:
            x, y = np.add(self.cell, offset).tolist()
            self.move_to_cell((x, y))
        return True

    def get_target_cell(self, target: SelectionTarget) -> Cell:
        if target.kind == "point":
            return self.layout.get_point_cell(target.number)
        x, y = self.layout.to_cells(self.get_centroids()[[target.number]])
        return int(x[0]), int(y[0])

    def get_centroids(self) -> Floats:
        """Return the centroids as plotted, of shape (k, d), or (0, d) if none are."""
        content = build_plot_content(self._player.run, self._player.position)
        if content.state is None or not content.shows_centroids:
            return np.empty((0, self.layout.plane.dimension_count))
        return content.state.centroids

    def find_nearest_targets(self, radius: int = 0) -> list[SelectionTarget]:
        """Return the nearest targets within `radius` columns of the cursor, centroids first."""
        layout, (x, y) = self.layout, self.cell
        centroid_x, centroid_y = layout.to_cells(self.get_centroids())
        centroid_distances = np.abs(centroid_x - x) + 2 * np.abs(centroid_y - y)
        cell_distances = np.abs(layout.x - x) + 2 * np.abs(layout.y - y)
        min_distance = min(
            centroid_distances.min(initial=radius + 1),
            cell_distances.min(initial=radius + 1),
            radius,
        )
        rows_by_cell = [
            np.flatnonzero(layout.point_cell_indices == cell_index)[:50]
            for cell_index in np.flatnonzero(cell_distances == min_distance)
        ]
        return [
            SelectionTarget("centroid", cluster)
            for cluster in np.flatnonzero(centroid_distances == min_distance).tolist()
        ] + [
            SelectionTarget("point", row)
            for cell_rows in rows_by_cell
            for row in cell_rows.tolist()
        ]

    def get_data_coordinates(
        self, kind: TargetKind, reference_point: Floats | None = None
    ) -> Floats:
        """Return the cursor's coordinates, of shape (d,), in the dataset's original units.

        Values are rounded to the resolution of a cell. `reference_point` supplies the components
        that the plot does not show.
        """
        plane, dataset = self.layout.plane, self._player.run.get_dataset_at(self._player.position)
        x_values, y_values = np.transpose(
            [
                self.plane_coordinates,
                self.plane_coordinates + [1 / axis.scale for axis in self._axes],
            ]
        )
        coordinates, neighbor_coordinates = dataset.to_original_units(
            plane.unproject_points(x_values, y_values, reference_point)
        )
        rounds_to_integer = kind == "point" and (plane.is_grid or dataset.grid_size)
        values = coordinates.tolist()
        for column in np.flatnonzero(neighbor_coordinates != coordinates):
            digits = 1 - math.floor(
                math.log10(abs(neighbor_coordinates[column] - coordinates[column]))
            )
            # Adding 0.0 turns -0.0 into 0.0.
            values[column] = round(values[column], 0 if rounds_to_integer else digits) + 0.0
        return np.array(values)

    def _cell_to_axis_value(self, axis: Axis, cell: int) -> float:
        """Return the value of `cell` on `axis`.

        On a grid, prefer an integer or half-integer in it.
        """
        exact = axis.to_values(np.array([cell]))
        rounded = [np.rint(exact * denominator) / denominator for denominator in (1, 2)]
        for value in rounded if self.layout.plane.is_grid else ():
            if (
                abs(value[0] - exact[0]) * axis.scale <= 0.5 + 1e-9
                and axis.to_cell_indices(value)[0] == cell
            ):
                return float(value[0])
        return float(exact[0])
