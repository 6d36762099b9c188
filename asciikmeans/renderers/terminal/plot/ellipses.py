"""Covariance ellipses, drawn with slope glyphs."""

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.figures.scatter import Scatter
from asciikmeans.renderers.terminal.canvas.frame import Frame
from asciikmeans.renderers.terminal.canvas.strokes import select_slope_glyphs
from asciikmeans.renderers.terminal.canvas.styles import (
    DENSE,
    TINT,
    TRACE,
)
from asciikmeans.renderers.terminal.plot.layout import PlotLayout


def draw_ellipses(plot: Frame, layout: PlotLayout, scatter: Scatter, is_tinted: bool) -> None:
    x_axis, y_axis = layout.viewport.x_axis, layout.viewport.y_axis
    for ellipse in scatter.compute_ellipses():
        angles = np.linspace(0, 2 * np.pi, 4 * (plot.width + plot.height), endpoint=False)
        (x, y), hue = ellipse.compute_outline(angles), int(scatter.hues[ellipse.cluster])
        columns = x_axis.to_fractional_cells(x).clip(-1, plot.width)
        if layout.plane.is_one_dimensional:
            ends = np.rint([columns.min(), columns.max()]).astype(np.intp)
            plot.set_cells(ends, plot.height - 1, ["(", ")"], DENSE + hue)
            continue
        rows = (y_axis.cell_count - 1 - y_axis.to_fractional_cells(y)).clip(-1, plot.height)
        if is_tinted:
            _fill_ellipse(plot, columns, rows, TINT + hue)
        delta_x, delta_y = ellipse.semi_axes @ np.array([-np.sin(angles), np.cos(angles)])
        _draw_ellipse_outline(
            plot, columns, rows, delta_x * x_axis.scale, -delta_y * y_axis.scale, TRACE + hue
        )


def _fill_ellipse(plot: Frame, x: Floats, y: Floats, background: int) -> None:
    """Fill each row between the leftmost and rightmost outline samples (`x`, `y`)."""
    left, right = np.full(plot.height + 2, np.inf), np.full(plot.height + 2, -np.inf)
    rows = np.rint(y).astype(np.intp) + 1
    np.minimum.at(left, rows, x)
    np.maximum.at(right, rows, x)
    columns = np.arange(plot.width)
    plot.background[(columns >= left[1:-1, None] - 0.5) & (columns <= right[1:-1, None] + 0.5)] = (
        background
    )


def _draw_ellipse_outline(
    plot: Frame, x: Floats, y: Floats, delta_x: Floats, delta_y: Floats, foreground: int
) -> None:
    """Draw the outline with one glyph per column where it is shallow, else one per row."""
    glyphs, is_shallow = select_slope_glyphs(delta_x, delta_y, y)
    major_coordinates = np.where(is_shallow, x, y)
    offsets = np.abs(major_coordinates - np.rint(major_coordinates))
    is_nearest = (
        (offsets <= np.roll(offsets, 1)) & (offsets < np.roll(offsets, -1)) & (offsets < 0.3)
    )
    columns, rows = (np.rint(coordinates[is_nearest]).astype(np.intp) for coordinates in (x, y))
    plot.set_cells(columns, rows, glyphs[is_nearest], foreground)
