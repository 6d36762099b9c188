"""Labeled axes, and the positioning of labels so that they do not overlap."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.ticker import MaxNLocator
from numpy.typing import ArrayLike

from asciikmeans.arrays import Floats
from asciikmeans.figures.ticks import compute_ticks
from asciikmeans.renderers.matplotlib.canvas import LINE_HEIGHT, Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width
from asciikmeans.text import format_compact, format_number

_TICK_LENGTH, _TICK_PADDING = 4, 3  # points


class AxisScale(NamedTuple):
    """The range and the label of one axis."""

    low: float
    high: float
    label: str = ""
    has_integer_ticks: bool = False
    has_ticks: bool = True

    def compute_tick_labels(self, max_count: float) -> dict[float, str]:
        """Return the text of each tick, by value."""
        if not self.has_ticks:
            return {}
        count = max(int(max_count), 2)
        values, interval = compute_ticks(self.low, self.high, count, self.has_integer_ticks)
        if len(values) < 2:  # a single tick does not show the scale
            values, interval = compute_ticks(self.low, self.high, 2 * count, self.has_integer_ticks)
        if interval >= 1e5 and interval * 100 >= max(map(abs, values)):  # fewer zeros to count
            return {value: format_compact(value) for value in values}
        return {value: format_number(value, interval) for value in values}


def compute_axes_box(box: Box, x_scale: AxisScale, y_scale: AxisScale, font_size: float) -> Box:
    """Return the part of `box` that remains inside the tick labels and the axis labels."""
    line_height, tick_space = font_size * LINE_HEIGHT, _TICK_LENGTH + _TICK_PADDING
    tick_texts = y_scale.compute_tick_labels(box.height / (2.6 * font_size)).values()
    tick_width = max((measure_text(text, font_size) + tick_space for text in tick_texts), default=0)
    return box.apply_margins(
        left=tick_width + bool(y_scale.label) * (line_height + 2),
        top=font_size / 3 * y_scale.has_ticks,
        right=font_size / 2 * x_scale.has_ticks,
        bottom=x_scale.has_ticks * (font_size + tick_space) + bool(x_scale.label) * line_height,
    )


def add_labeled_axes(
    canvas: Canvas, box: Box, x_scale: AxisScale, y_scale: AxisScale, font_size: float
) -> Axes:
    """Add axes whose plot area is `box`, with the ticks and the labels outside it."""
    labels = [scale.label if scale.has_ticks else None for scale in (x_scale, y_scale)]
    if user_axes := canvas.claim_user_axes(box, (*x_scale[:2], *y_scale[:2]), labels):
        for axis, scale in (user_axes.xaxis, x_scale), (user_axes.yaxis, y_scale):
            if scale.has_integer_ticks and scale.has_ticks:
                axis.set_major_locator(MaxNLocator("auto", integer=True))
        return user_axes

    axes, theme = canvas.add_axes(box), canvas.theme
    axes.set_axis_off()  # matplotlib's ticks would take most of the time of a page
    axes.set_xlim(x_scale.low, x_scale.high)
    axes.set_ylim(y_scale.low, y_scale.high)
    segments, tick_space, left = [], _TICK_LENGTH + _TICK_PADDING, box.x
    widest_text = max(x_scale.compute_tick_labels(5).values(), key=len, default="")
    x_spacing = measure_text(widest_text, font_size) + 1.4 * font_size
    for value, text in x_scale.compute_tick_labels(min(box.width / x_spacing, 12)).items():
        x = box.x + (value - x_scale.low) / (x_scale.high - x_scale.low) * box.width
        segments.append([(x, box.bottom), (x, box.bottom + _TICK_LENGTH)])
        canvas.add_text(
            x, box.bottom + tick_space + font_size / 2, text, font_size, theme.dim, align=0.5
        )
    for value, text in y_scale.compute_tick_labels(box.height / (2.6 * font_size)).items():
        y = box.bottom - (value - y_scale.low) / (y_scale.high - y_scale.low) * box.height
        segments.append([(box.x, y), (box.x - _TICK_LENGTH, y)])
        width = canvas.add_text(box.x - tick_space, y, text, font_size, theme.dim, align=1)
        left = min(left, box.x - tick_space - width)
    segments.append([(box.x, box.bottom), (box.right, box.bottom)])
    if y_scale.has_ticks:
        segments.append([(box.x, box.y), (box.x, box.bottom)])
    canvas.add_artist(LineCollection(segments, colors=theme.dim, linewidths=0.8, zorder=1))
    label_y = box.bottom + tick_space + font_size * (1 + LINE_HEIGHT / 2)
    x_label = truncate_to_width(x_scale.label, box.width + 2 * (box.x - left), font_size)
    canvas.add_text(box.center_x, label_y, x_label, font_size, align=0.5)
    if y_scale.label:
        y_label = truncate_to_width(y_scale.label, box.height + 3 * font_size, font_size)
        canvas.add_text(
            left - font_size * 0.8,
            box.y + box.height / 2,
            y_label,
            font_size,
            align=0.5,
            is_vertical=True,
        )
    return axes


class LabelPositioner:
    """Finds positions in the plot area `box` of `axes` that cover no points and no other labels."""

    def __init__(self, axes: Axes, box: Box) -> None:
        self._box, self._limits = box, (*axes.get_xlim(), *axes.get_ylim())
        self._obstacles = np.empty((0, 4))  # center x, center y, half width, half height

    def to_canvas(self, x: ArrayLike, y: ArrayLike) -> Floats:
        """Convert data coordinates to points, shape (n, 2)."""
        (left, right, bottom, top), box = self._limits, self._box
        return np.column_stack(
            [
                box.x + (np.asarray(x) - left) / (right - left) * box.width,
                box.bottom - (np.asarray(y) - bottom) / (top - bottom) * box.height,
            ]
        )

    def add_obstacles(self, centers: Floats, width: float, height: float) -> None:
        sizes = np.broadcast_to([width / 2, height / 2], centers.shape)
        self._obstacles = np.vstack([self._obstacles, np.hstack([centers, sizes])])

    def position_label(
        self,
        anchor: Floats,
        size: tuple[float, float],
        directions: Sequence[tuple[float, float]],
        gap: float,
        is_required: bool = False,
    ) -> Floats | None:
        """Return the center of a label of `size`, `gap` points from `anchor` in a free direction.

        If no direction is free, return the least obstructed one if `is_required`, or else None.
        """
        half_size, box = np.array(size) / 2, self._box
        centers = anchor + np.array(directions) * (half_size + gap)
        centers = np.maximum(
            np.minimum(centers, (box.right, box.bottom) - half_size), box[:2] + half_size
        )
        offsets = np.abs(centers[:, None] - self._obstacles[:, :2])
        counts = (offsets < half_size + self._obstacles[:, 2:]).all(axis=2).sum(axis=1)
        if counts.min() and not is_required:
            return None
        center: Floats = centers[counts.argmin()]
        self.add_obstacles(center[None], *size)
        return center
