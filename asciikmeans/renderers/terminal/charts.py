"""Line charts, cost curves and silhouette bars."""

import math
from itertools import batched

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.figures.charts import CostCurve, LineChart, SilhouetteChart
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.figures.ticks import compute_ticks
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.strokes import compute_row_thirds, rasterize_lines
from asciikmeans.renderers.terminal.canvas.styles import (
    ACCENT,
    CURSOR,
    DENSE,
    DIM,
    FAINT,
    HIGHLIGHT,
    INVERSE,
    SELECTION_BAND,
    SOLID,
    STRONG,
    TEXT,
)
from asciikmeans.renderers.terminal.page import (
    draw_placeholder,
    format_page_indicator,
    reserve_half_for_plot,
)
from asciikmeans.text import (
    format_centroid_label,
    format_cluster_name,
    format_compact,
    format_number,
)

_MARKER_GLYPHS = np.array(list('"+_'), object)  # top, middle and bottom of a cell


def draw_bar(
    frame: Frame, x: int, y: int, length: int, background: int, color_depth: ColorDepth
) -> None:
    """Draw a horizontal bar of `length` cells, with colored spaces so that it stays ASCII."""
    if color_depth is ColorDepth.NONE:
        frame.write_text(
            x, y, "#" * min(length, frame.width - x), STRONG if background == HIGHLIGHT else TEXT
        )
    else:
        frame.fill_rect(Rect(x, y, length, 1), background)


def draw_line_chart(chart: LineChart, frame: Frame, rect: Rect, display: DisplayOptions) -> Rect:
    """Draw `chart` in `rect`, and return the free rectangle above the tail of its curve."""
    point_count, is_wide = len(chart.y_values), rect.width >= 56
    left = 15 if is_wide else 7
    spacing = (rect.width - 5 - left) / max(point_count - 1, 1)
    pitch = max(int(spacing), 1)
    x = (left + np.arange(point_count) * (pitch if pitch >= 4 else spacing)).astype(np.intp)
    band_width = min(pitch, 7) | 1
    band_x = int(x[chart.selected_index]) - band_width // 2
    frame.fill_rect(Rect(band_x, rect.y, band_width, rect.height), SELECTION_BAND)
    plot_rect = rect._replace(height=max(rect.height - 2 - (rect.height > 12), 2))
    rows = _draw_curve(chart, frame, plot_rect, x)
    if chart.annotation:
        index, text = chart.annotation
        column, y = int(x[index]), int(rows[index])
        if y - 2 >= rect.y:
            draw_label_if_free(frame, column, y - 2, f"v {text}", ACCENT)
        else:
            draw_label_if_free(frame, column + 5, y - 1, f"< {text}", ACCENT)
    label_y = rect.y + rect.height - 2
    frame.write_text(1, label_y, chart.x_label, DIM)
    # Labels fit beside a falling curve only, so other curves have their values in the last row.
    row_label = chart.secondary_label or chart.y_label
    row_values = chart.secondary_values or chart.y_values
    if len(row_label) > left - 4:
        row_label = f"{row_label[: left - 5]}."
    frame.write_text(1, label_y + 1, row_label, DIM)
    for index in chart.label_order:
        column, text = int(x[index]), str(chart.x_values[index])
        foreground = ACCENT if index == chart.selected_index else TEXT
        draw_label_if_free(frame, column - len(text) // 2, label_y, text, foreground)
        if (value := row_values[index]) is not None and not math.isnan(value):
            text = f"{value:z.2f}" if abs(value) < 10 else format_compact(value)
            draw_label_if_free(frame, column - len(text) // 2, label_y + 1, text, foreground)
        choice_rect = Rect(column - pitch // 2, rect.y, pitch, rect.height)
        frame.hit_regions[f"choice {index}"] = choice_rect, index
    if chart.secondary_values:
        draw_label_if_free(frame, 1, rect.y + 1, chart.y_label, DIM)
    start = rect.width * 11 // 20
    tail_top = int(rows[max(int(np.searchsorted(x, start)) - 1, 0) :].min())
    return Rect(start, rect.y + 1, rect.width - start - 1, tail_top - rect.y - 4)


def _draw_curve(chart: LineChart, frame: Frame, rect: Rect, x: Integers) -> Integers:
    """Plot the labeled values of `chart` at columns `x`, and return the row of each.

    The line and its markers resolve thirds of a row, since whole rows would show false bends.
    """
    values = np.array(chart.y_values)
    is_defined, (low, high) = ~np.isnan(values), chart.y_range
    baseline = 0 if chart.starts_at_zero else low
    scale = max(rect.height - 2, 0) / (high - baseline or 1)
    y = rect.y + rect.height - 1 - np.where(is_defined, values - baseline, 0) * scale
    rows = np.floor(y + 0.5).astype(np.intp)
    for column, row, error in zip(x, rows, np.nan_to_num(chart.errors) * scale, strict=False):
        frame.set_cells(column, np.arange(row - round(error), row + round(error) + 1), "|", DIM)
    line_x, line_y = x[is_defined], y[is_defined]
    line = rasterize_lines(line_x[:-1], line_y[:-1], line_x[1:], line_y[1:])
    frame.set_cells(line.x, line.y, line.glyphs, TEXT)
    frame.set_cells(line_x, rows[is_defined], _MARKER_GLYPHS[compute_row_thirds(line_y)], ACCENT)
    if is_defined[index := chart.selected_index]:
        frame.set_cells(x[index], rows[index], None, INVERSE, HIGHLIGHT)
    labeled_indices = chart.label_order if chart.secondary_values else []
    for index in filter(is_defined.__getitem__, labeled_indices):
        text, is_selected = format_compact(values[index]), index == chart.selected_index
        column, row, foreground = int(x[index]), int(rows[index]), ACCENT if is_selected else STRONG
        # Try above the marker, then above and to the right, which a decreasing curve leaves free.
        lefts = column - len(text) // 2, column, column + 2
        is_drawn = any(draw_label_if_free(frame, left, row - 1, text, foreground) for left in lefts)
        if is_selected and not is_drawn:
            frame.write_text(column, row - 1, text, foreground)
    return np.asarray(rows)


def draw_cost_curve(curve: CostCurve, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    if rect.width < 12 or rect.height < 5:
        draw_placeholder(frame, rect, "no curve")
        return
    (low, high), (min_cost, max_cost) = curve.x_values[[0, -1]], curve.y_limits
    bottom = rect.y + rect.height - 3

    def to_columns(values: Floats | float) -> Integers:
        fractions = np.subtract(values, low) / (high - low)
        return np.asarray(np.rint(fractions * (rect.width - 3)) + rect.x + 1, np.intp)

    def to_rows(costs: Floats | float) -> Floats:
        fractions = np.subtract(costs, min_cost) / (max_cost - min_cost or 1)
        return np.asarray(bottom - 1 - fractions * (rect.height - 4))

    x_values = np.linspace(low, high, rect.width - 2)
    x = to_columns(x_values)
    y = to_rows(np.interp(x_values, curve.x_values, curve.y_values)).clip(rect.y - 1)
    line = rasterize_lines(x[:-1], y[:-1], x[1:], y[1:])
    is_inside = line.y >= rect.y
    frame.set_cells(line.x[is_inside], line.y[is_inside], line.glyphs[is_inside], STRONG)
    centroid_x = int(to_columns(curve.centroid_x))
    centroid_y = max(round(float(to_rows(curve.centroid_y))), rect.y)
    frame.set_cells(centroid_x, np.arange(centroid_y + 1, bottom + 1), ":", ACCENT)
    frame.write_labeled_text(centroid_x, centroid_y, format_centroid_label(curve.cluster))
    frame.write_text(
        centroid_x + 1, max(centroid_y - 1, rect.y), f" {curve.centroid_label} ", ACCENT
    )
    frame.write_text(rect.x + 1, bottom + 1, "-" * (rect.width - 2), FAINT)
    glyph, foreground = format_cluster_name(curve.cluster)[0], DENSE + get_hue_offset(curve.cluster)
    frame.set_cells(to_columns(curve.member_x), bottom + 1, glyph, foreground)
    ticks, tick_interval = compute_ticks(low, high, rect.width // 6, integers_only=False)
    for tick in ticks:
        text = format_number(tick, tick_interval)
        draw_label_if_free(frame, int(to_columns(tick)) - len(text) // 2, bottom + 2, text, DIM)


def draw_silhouette_chart(
    chart: SilhouetteChart, frame: Frame, rect: Rect, display: DisplayOptions
) -> Rect | None:
    """Draw `chart` in `rect`, and return the half that remains for a plot if both fit."""
    free_rect, rect = reserve_half_for_plot(rect)
    frame.paste_frame(rect.x, rect.y, _render_silhouette_bars(chart, rect.size, display))
    return free_rect


def _render_silhouette_bars(chart: SilhouetteChart, size: Size, display: DisplayOptions) -> Frame:
    frame, row_count, page_index = Frame(size), max(size[1] - 2, 1), display.page_index or 0
    pages = list(batched(chart.values_by_cluster.items(), row_count, strict=False))
    groups = dict(pages[page_index % len(pages)])
    point_counts = [len(values) for values in groups.values()]
    extra_rows = min(row_count, sum(point_counts)) - len(groups)  # after one row per cluster
    ends = np.rint(np.cumsum([0, *point_counts]) / sum(point_counts) * extra_rows).astype(int)
    left = max(len(format_centroid_label(cluster)) for cluster in groups) + 7
    scale = (size[0] - left - 2) / (1 - chart.lower_limit)
    zero_x = left + round(-chart.lower_limit * scale)
    y = top = 1 + (row_count - extra_rows - len(groups)) // 2
    for (cluster, values), bar_count in zip(groups.items(), np.diff(ends) + 1, strict=True):
        frame.write_labeled_text(0, y, chart.format_cluster_label(cluster), TEXT)
        background = SOLID + get_hue_offset(cluster)
        for value in values[((np.arange(bar_count) + 0.5) * len(values) / bar_count).astype(int)]:
            length = round(value * scale)
            x = min(zero_x, zero_x + length)
            draw_bar(frame, x, y, abs(length), background, display.color_depth)
            y += 1
    mean_x, text = zero_x + round(chart.mean * scale), chart.mean_label
    if 0 <= mean_x < size[0]:
        bar_rows = np.arange(top, min(y, size[1]))
        foregrounds = np.where(frame.background[bar_rows, mean_x] >= SOLID, INVERSE, STRONG)
        frame.set_cells(mean_x, bar_rows, "|", foregrounds)
    frame.write_text(min(mean_x - len(text) // 2, size[0] - len(text) - 1), top - 1, text, ACCENT)
    frame.write_lines(0, y, [format_page_indicator(page_index, len(pages), display)])
    for tick in (0, 0.5, 1):
        x = zero_x + round(tick * scale) - len(f"{tick:g}") // 2
        draw_label_if_free(frame, x, y, f"{tick:g}", DIM)
    return frame


def draw_label_if_free(frame: Frame, x: int, y: int, text: str, foreground: int) -> bool:
    """Write `text` if its cells and one on each side are free, and return whether it was."""
    if x < 0 or x + len(text) > frame.width or not 0 <= y < frame.height:
        return False
    padded_span = np.s_[y, max(x - 1, 0) : x + len(text) + 1]
    if (frame.glyphs[padded_span] != " ").any() or np.isin(
        frame.background[padded_span], (HIGHLIGHT, CURSOR)
    ).any():
        return False
    frame.write_text(x, y, text, foreground)
    return True
