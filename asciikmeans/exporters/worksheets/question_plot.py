"""This module plots the points and initial centroids of a question on a grid, in black."""

from collections.abc import Sequence
from itertools import product

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator

from asciikmeans.arrays import Floats
from asciikmeans.exporters.worksheets.document import draw_segments
from asciikmeans.renderers.matplotlib.canvas import Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width

_LABEL_FONT_SIZE, _TICK_FONT_SIZE = 9, 7.5
_MAX_LABEL_WIDTH = 70
_MAX_TICK_INTERVALS = 12
_MAX_EQUAL_SCALE_RATIO = 4  # of the column ranges; above it, equal scales would flatten the plot
_GRID_COLOR = "#cccccc"


def draw_question_plot(
    canvas: Canvas,
    box: Box,
    points: Floats,
    point_names: Sequence[str],
    centroids: Floats,
    columns: Sequence[str],
    ticks: Sequence[Floats] | None = None,
) -> None:
    """Draw `points` of one or two columns in `box`, with a circle at each of `centroids`."""
    coordinates = np.vstack([points, centroids])
    ticks = ticks or _compute_ticks(coordinates)
    tick_labels = [[f"{tick + 0:.12g}" for tick in axis_ticks] for axis_ticks in ticks]
    if len(columns) == 1:
        area = box.apply_margins(left=10, right=10, bottom=26)
    else:
        left_margin = 18 + max(measure_text(label, _TICK_FONT_SIZE) for label in tick_labels[1])
        area = box.apply_margins(left=left_margin, bottom=26)
        x_count, y_count = (len(axis_ticks) - 1 for axis_ticks in ticks)
        cell_size = min(area.width / x_count, area.height / y_count)
        area = area._replace(width=cell_size * x_count, height=cell_size * y_count)
    _draw_axes(canvas, area, tick_labels, columns)
    x = np.interp(coordinates[:, 0], ticks[0][[0, -1]], (area.x, area.right))
    y = np.full(len(x), area.y + area.height / 2)
    if len(columns) == 2:
        y = np.interp(coordinates[:, 1], ticks[1][[0, -1]], (area.bottom, area.y))
    for rows, size, fill in (slice(len(points)), 4.4, "k"), (slice(len(points), None), 11, "none"):
        canvas.add_artist(
            Line2D(x[rows], y[rows], ls="none", marker="o", ms=size, mfc=fill, mec="k", zorder=3)
        )
    names = [*point_names, *(f"c{cluster}" for cluster in range(len(centroids)))]
    positions = list(zip(x.tolist(), y.tolist(), strict=True))
    _draw_point_labels(canvas, box, positions, names, is_centered=len(columns) == 1)


def _compute_ticks(coordinates: Floats) -> list[Floats]:
    """Return the ticks of each column, with equal intervals if the columns have similar ranges."""
    low, high = coordinates.min(axis=0), coordinates.max(axis=0)
    spans = high - low
    if spans.max() <= _MAX_EQUAL_SCALE_RATIO * spans.min():
        spans[:] = spans.max()
    locator = MaxNLocator(_MAX_TICK_INTERVALS, steps=[1, 2, 5, 10])
    ticks = []
    for column, span in enumerate(spans):
        scale = span or abs(high[column]) or 1
        # The locator treats very small ranges as empty, so it receives a normalized range.
        magnitude = 10 ** np.floor(np.log10(scale))
        interval = np.diff(locator.tick_values(0, scale / magnitude))[0] * magnitude
        if not (coordinates % 1).any():
            interval = max(interval, 1)
        first, last = np.ceil(low[column] / interval) - 1, np.floor(high[column] / interval) + 1
        ticks.append((first + np.arange(max(last - first, 2) + 1)) * interval)
    return ticks


def _draw_axes(
    canvas: Canvas, area: Box, tick_labels: Sequence[Sequence[str]], columns: Sequence[str]
) -> None:
    x_edges = np.linspace(area.x, area.right, len(tick_labels[0])).tolist()
    y_edges = [area.y + area.height / 2]
    label_width = max(measure_text(label, _TICK_FONT_SIZE) for label in tick_labels[0])
    stride = int((label_width + 3) // (x_edges[1] - x_edges[0])) + 1
    for x, label in list(zip(x_edges, tick_labels[0], strict=True))[::stride]:
        canvas.add_text(x, area.bottom + 8, label, _TICK_FONT_SIZE, "k", align=0.5)
    title = truncate_to_width(columns[0], area.width, _LABEL_FONT_SIZE)
    canvas.add_text(area.center_x, area.bottom + 20, title, _LABEL_FONT_SIZE, "k", align=0.5)
    if len(columns) == 2:
        y_edges = np.linspace(area.bottom, area.y, len(tick_labels[1])).tolist()
        label_width = max(
            canvas.add_text(area.x - 4, y, label, _TICK_FONT_SIZE, "k", align=1)
            for y, label in zip(y_edges, tick_labels[1], strict=True)
        )
        title = truncate_to_width(columns[1], area.height, _LABEL_FONT_SIZE)
        x, y = area.x - label_width - 13, area.y + area.height / 2
        canvas.add_text(x, y, title, _LABEL_FONT_SIZE, "k", align=0.5, is_vertical=True)
    vertical_lines = [((x, area.y), (x, area.bottom)) for x in x_edges]
    horizontal_lines = [((area.x, y), (area.right, y)) for y in y_edges]
    draw_segments(canvas, vertical_lines + horizontal_lines, _GRID_COLOR)


def _draw_point_labels(
    canvas: Canvas,
    bounds: Box,
    positions: Sequence[tuple[float, float]],
    names: Sequence[str],
    is_centered: bool,
) -> None:
    """Draw each name on the side of its position where it overlaps the least."""
    names_by_position: dict[tuple[float, float], list[str]] = {}
    for position, name in zip(positions, names, strict=True):
        text = truncate_to_width(name, _MAX_LABEL_WIDTH, _LABEL_FONT_SIZE)
        names_by_position.setdefault(position, []).append(text)
    occupied_boxes = [Box(x - 4, y - 4, 8, 8) for x, y in names_by_position]
    for (x, y), texts in names_by_position.items():
        text = truncate_to_width(", ".join(texts), 1.5 * _MAX_LABEL_WIDTH, _LABEL_FONT_SIZE)
        width, height = measure_text(text, _LABEL_FONT_SIZE), _LABEL_FONT_SIZE
        lefts = [x - width / 2] * is_centered + [x + 5, x - 5 - width]
        offset = 7 if is_centered else 4
        candidates = [
            Box(left, top, width, height)
            for top, left in product((y - offset - height, y + offset), lefts)
        ]
        box = min(
            candidates,
            key=lambda candidate: round(
                sum(_measure_overlap(candidate, other) for other in occupied_boxes)
                - _measure_overlap(candidate, bounds)
            ),
        )
        occupied_boxes.append(box)
        canvas.add_text(box.x, box.y + height / 2, text, _LABEL_FONT_SIZE, "k")


def _measure_overlap(first: Box, second: Box) -> float:
    width = min(first.right, second.right) - max(first.x, second.x)
    height = min(first.bottom, second.bottom) - max(first.y, second.y)
    return max(width, 0) * max(height, 0)
