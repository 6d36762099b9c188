"""The points of a scatter plot: digits while they are legible, and otherwise shaped markers."""

import math
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.path import Path as MarkerPath
from matplotlib.textpath import TextPath

from asciikmeans.arrays import Floats, Integers
from asciikmeans.figures.hues import NO_CLUSTER
from asciikmeans.figures.scatter import Scatter
from asciikmeans.renderers.matplotlib.canvas import Box
from asciikmeans.renderers.matplotlib.fonts import get_font
from asciikmeans.renderers.matplotlib.themes import MARKER_SHAPES, Theme, format_rgb_color
from asciikmeans.text import format_cluster_name

_MAX_DIGIT_POINTS = 300
_MAX_OVERLAPPING_FRACTION = 0.15  # of digits
_MAX_VECTOR_POINTS = 1500  # more are rasterized, which keeps files small and quick to open
_CONFIDENCE_OPACITIES = 0.35, 0.65, 1.0


class PointStyle(NamedTuple):
    """The points to draw, and how. Of several points at one spot, a large plot draws only one."""

    rows: Integers
    size: float  # in points
    uses_digits: bool


def choose_point_style(
    scatter: Scatter, positions: Floats, box: Box, font_size: float
) -> PointStyle:
    """Return the style for points at `positions`, shape (n, 2), in a plot area of `box`."""
    rows = np.arange(len(positions))
    if len(rows) <= _MAX_DIGIT_POINTS and scatter.labels is not None and scatter.shows_digits:
        distinct = np.unique(
            positions[scatter.labels != NO_CLUSTER] if scatter.is_partial else positions, axis=0
        )
        offsets = np.abs(distinct[:, None] - distinct) / (0.62, 0.8)
        spacings = np.sort(offsets.max(axis=2), axis=1)[:, 1:2]
        for size in (font_size * 1.15, font_size * 0.85):
            if (spacings < size).sum() <= _MAX_OVERLAPPING_FRACTION * len(distinct):
                return PointStyle(rows, size, uses_digits=True)
    size = np.clip(0.25 * math.sqrt(box.width * box.height / max(len(rows), 1)), 2.4, font_size / 2)
    if len(rows) > 10 * _MAX_VECTOR_POINTS:
        cells = ((positions - box[:2]) / (size / 2)).astype(np.intp)
        row_by_cell = np.full(cells.max(axis=0) + 1, -1)
        row_by_cell[cells[:, 0], cells[:, 1]] = rows
        rows = row_by_cell[row_by_cell >= 0]
        if scatter.is_partial:
            rows = np.union1d(rows, scatter.highlighted_rows)
    return PointStyle(rows, float(size), uses_digits=False)


def plot_points(
    axes: Axes, scatter: Scatter, x: Floats, y: Floats, style: PointStyle, theme: Theme
) -> None:
    """Plot the points (`x`, `y`) of `scatter`, as one line artist per cluster and confidence."""
    rows, is_rasterized = style.rows, len(style.rows) > _MAX_VECTOR_POINTS
    if scatter.compute_selection_weights:
        diameters = style.size * (0.35 + 1.65 * np.sqrt(scatter.compute_selection_weights(rows)))
        axes.scatter(
            x[rows],
            y[rows],
            diameters**2,
            theme.hues[-1],
            lw=0,
            alpha=0.75,
            rasterized=is_rasterized,
        )
        return
    labels = np.full(len(rows), NO_CLUSTER)
    confidence = np.full(len(rows), len(_CONFIDENCE_OPACITIES) - 1)
    if scatter.labels is not None:
        labels = scatter.labels[rows].astype(np.intp)
        confidence = scatter.compute_confidence(rows, labels)
    for label, level in np.unique(np.column_stack([labels, confidence]), axis=0).tolist():
        members = rows[(labels == label) & (confidence == level)]
        marker, size = _choose_marker(scatter, label, style)
        line = Line2D(
            x[members],
            y[members],
            linestyle="none",
            marker=marker,
            markersize=size,
            markeredgewidth=0,
            color=get_cluster_color(scatter, label, theme),
            alpha=_CONFIDENCE_OPACITIES[level],
            rasterized=is_rasterized,
            zorder=3,
            label=f"cluster {label}" if label >= 0 and _CONFIDENCE_OPACITIES[level] == 1 else "_",
        )
        axes.add_line(line)


def get_cluster_color(scatter: Scatter, cluster: int, theme: Theme) -> str:
    if scatter.palette is not None and cluster != NO_CLUSTER:
        return format_rgb_color(scatter.palette[cluster])
    return theme.hues[int(scatter.hues[cluster])]


def _choose_marker(scatter: Scatter, label: int, style: PointStyle) -> tuple[Any, float]:
    """Return the marker for points with `label`, and its size."""
    if label == NO_CLUSTER:  # unassigned, or noise if other points have labels
        return "o", style.size if scatter.labels is None else min(style.size * 0.55, 4)
    if style.uses_digits:
        path = _build_text_marker(format_cluster_name(int(scatter.display_numbers[label])))
        return path, style.size * 2 * float(np.abs(np.asarray(path.vertices)).max())
    shape = "o" if scatter.palette is not None else MARKER_SHAPES[scatter.hues[label]]
    return shape, style.size * {"o": 1, "s": 0.9, "D": 0.82}.get(shape, 1.15)  # for equal areas


@cache
def _build_text_marker(text: str) -> MarkerPath:
    """Return the outline of `text` at a font size of 1, centered on the origin."""
    path = TextPath((0, 0), text, prop=get_font(text, 1, is_bold=True))
    vertices = np.asarray(path.vertices)
    return MarkerPath(vertices - (vertices.min(axis=0) + vertices.max(axis=0)) / 2, path.codes)
