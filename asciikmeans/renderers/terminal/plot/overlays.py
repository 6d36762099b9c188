"""Overlays drawn behind the points: Voronoi regions, assignment lines and centroid trails."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.figures.display import ColorDepth
from asciikmeans.figures.hues import HUE_COUNT
from asciikmeans.figures.regions import Regions
from asciikmeans.figures.scatter import MAX_ASSIGNMENT_LINES, Scatter
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.strokes import rasterize_lines
from asciikmeans.renderers.terminal.canvas.styles import DENSE, FAINT, TINT, TRACE
from asciikmeans.renderers.terminal.plot.layout import PlotLayout

OVERWRITABLE_GLYPHS = " .:-|/\\+'"  # glyphs that a marker may overwrite


def draw_regions(
    plot: Frame, layout: PlotLayout, regions: Regions, hues: Integers, color_depth: ColorDepth
) -> None:
    """Tint each of `regions` in one of `hues`, or draw borders if tints are unavailable."""
    region_labels = _compute_region_labels(layout, regions)
    if color_depth.has_tints:
        plot.background[:] = TINT + hues[region_labels]
        return
    is_border = np.zeros(region_labels.shape, bool)
    is_border[1:] = region_labels[1:] != region_labels[:-1]
    is_border[:, 1::2] = False
    is_border[:, 1:] |= region_labels[:, 1:] != region_labels[:, :-1]
    plot.glyphs[is_border], plot.foreground[is_border] = ":", FAINT


def add_region_grid(scatter: Scatter, layout: PlotLayout) -> Scatter:
    """Return `scatter` with the region of each cell, so that touching regions get other hues."""
    if scatter.regions is None or len(scatter.display_numbers) <= HUE_COUNT:
        return scatter
    return replace(scatter, region_grid=_compute_region_labels(layout, scatter.regions))


def draw_assignment_lines(
    plot: Frame, layout: PlotLayout, centroids: Floats, labels: Integers, hues: Integers
) -> None:
    """Draw lines from occupied cells to `centroids`. `labels` and `hues` are per occupied cell."""
    sample_slice = slice(None, None, len(labels) // MAX_ASSIGNMENT_LINES + 1)
    to_x, to_y = (cells[labels[sample_slice]] for cells in layout.to_cells(centroids))
    lines = rasterize_lines(layout.x[sample_slice], layout.y[sample_slice], to_x, to_y)
    plot.set_cells(lines.x, lines.y, lines.glyphs, TRACE + hues[sample_slice][lines.line_indices])


def draw_trails(
    plot: Frame, layout: PlotLayout, centroid_history: Sequence[Floats], hues: Integers
) -> None:
    """Draw each centroid's path as dots, with a `+` at each of its earlier coordinates."""
    k, (x, y) = len(hues), layout.to_cells(np.vstack(centroid_history))
    foregrounds = DENSE + np.tile(hues, len(centroid_history) - 1)
    lines = rasterize_lines(x[:-k], y[:-k], x[k:], y[k:])
    plot.set_cells(lines.x, lines.y, ".", foregrounds[lines.line_indices])
    plot.set_cells(x[:-k], y[:-k], "+", foregrounds)


def draw_point_links(frame: Frame, rect: Rect, layout: PlotLayout, scatter: Scatter) -> None:
    """Draw the segments from the marked point of `scatter`, whose plot area is `rect`."""
    for cluster, rows, _ in scatter.links:
        x, y = layout.get_point_cell(scatter.marked_row or 0)
        to_x, to_y = (cells[layout.point_cell_indices[rows]] for cells in (layout.x, layout.y))
        lines = rasterize_lines(np.full_like(to_x, x), np.full_like(to_y, y), to_x, to_y)
        frame.set_cells(
            rect.x + lines.x,
            rect.y + lines.y,
            lines.glyphs,
            DENSE + scatter.hues[cluster],
            overwritable_glyphs=OVERWRITABLE_GLYPHS,
        )


@lru_cache(maxsize=8)  # an assign step reuses the regions of the preceding step
def _compute_region_labels(layout: PlotLayout, regions: Regions) -> Integers:
    """Return the index of the nearest centroid to each cell's center, shape (height, width)."""
    return regions.find_labels(_compute_cell_centers(layout)).reshape(layout.viewport.size[::-1])


@lru_cache(maxsize=4)
def _compute_cell_centers(layout: PlotLayout) -> Floats:
    y, x = np.indices(layout.viewport.size[::-1]).reshape(2, -1)
    return np.asfortranarray(layout.to_coordinates(x, y))
