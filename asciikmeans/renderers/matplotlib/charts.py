"""Line charts, cost curves and silhouette plots."""

import numpy as np
from matplotlib.lines import Line2D
from matplotlib.patches import Polygon, Rectangle

from asciikmeans.arrays import Floats
from asciikmeans.figures.charts import CostCurve, LineChart, SeriesChart, SilhouetteChart
from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.renderers.matplotlib.axes import (
    AxisScale,
    LabelPositioner,
    add_labeled_axes,
    compute_axes_box,
)
from asciikmeans.renderers.matplotlib.canvas import LINE_HEIGHT, Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width
from asciikmeans.renderers.matplotlib.themes import MARKER_SHAPES
from asciikmeans.text import format_centroid_label, format_compact

_MIN_X_SPAN = 4  # so that the first few steps of a history do not fill its width
_MAX_SILHOUETTE_BARS = 600  # the outline of more bars looks the same


def plot_line_chart(chart: LineChart, canvas: Canvas, box: Box) -> Box:
    """Draw `chart`, above its secondary series if it has one."""
    font_size, x_values = min(canvas.font_size, max(box.width / 16, 12)), np.array(chart.x_values)
    x_span = max(np.ptp(x_values), _MIN_X_SPAN)
    padding = max(x_span * 0.06, 0.55)
    x_scale = AxisScale(x_values[0] - padding, x_values[0] + x_span + padding, chart.x_label, True)
    y_values = np.array(chart.y_values)
    series = [(y_values, _fit_scale(np.array(chart.y_range), chart.y_label, chart.starts_at_zero))]
    secondary_values = np.array(chart.secondary_values, float)  # None becomes NaN
    if not np.isnan(secondary_values).all():
        series.append(
            (
                secondary_values,
                _fit_scale(
                    secondary_values, chart.secondary_label, np.nanmin(secondary_values) >= 0
                ),
            )
        )
    inner_boxes = (compute_axes_box(box, x_scale, scale, font_size) for _, scale in series)
    rows = max(inner_boxes).split_rows((2.3, 1)[: len(series)], font_size)
    for (values, y_scale), row in zip(series, rows, strict=True):
        row_scale = x_scale if row is rows[-1] else x_scale._replace(label="", has_ticks=False)
        axes = add_labeled_axes(canvas, row, row_scale, y_scale, font_size)
        half_width, theme = padding * 0.55, canvas.theme
        band = Rectangle(
            (x_values[chart.selected_index] - half_width, y_scale.low),
            2 * half_width,
            y_scale.high - y_scale.low,
            color=theme.band,
            lw=0,
        )
        axes.add_artist(band)
        marker_size = 7 if len(values) <= 20 else 3.5
        axes.add_line(Line2D(x_values, values, lw=2, color=theme.text, marker="o", ms=marker_size))
        for x, value, error in zip(x_values, values, chart.errors, strict=False):
            bar = Line2D([x, x], [value - error, value + error], color=theme.dim, marker="_", ms=9)
            axes.add_line(bar)
        _draw_value_labels(
            chart, values, values is y_values, canvas, LabelPositioner(axes, row), font_size
        )
    return box


def _fit_scale(values: Floats, label: str, starts_at_zero: bool) -> AxisScale:
    """Return a scale for `values`, with room for a label above the highest."""
    low, high = 0 if starts_at_zero else float(np.nanmin(values)), float(np.nanmax(values))
    span = high - low or abs(high) or 1
    if starts_at_zero:
        return AxisScale(0, high + 0.2 * span, label)
    return AxisScale(low - 0.12 * span, high + 0.4 * span, label)


def _draw_value_labels(
    chart: LineChart,
    values: Floats,
    is_primary: bool,
    canvas: Canvas,
    positioner: LabelPositioner,
    font_size: float,
) -> None:
    """Label the selected value and, in a chart over k, each other value that has room."""
    x_values, theme = np.array(chart.x_values), canvas.theme
    curve_x = np.linspace(x_values[0], x_values[-1], 150)
    positioner.add_obstacles(
        positioner.to_canvas(curve_x, np.interp(curve_x, x_values, values)), 2, 2
    )
    anchors, shows_all = (
        positioner.to_canvas(x_values, values),
        is_primary and (chart.secondary_label or chart.annotation),
    )
    for index in chart.label_order if shows_all else [chart.selected_index]:
        if np.isnan(values[index]):
            continue
        is_selected, size = index == chart.selected_index, 0.9 * font_size
        text = format_compact(values[index]) if is_primary else f"{values[index]:z.2f}"
        label_size = measure_text(text, size, is_selected) + 2, size
        sides = (0, -1), (0.7, -1), (1, -0.6), (-0.7, -1), (0, 1), (-1, 1)
        center = positioner.position_label(anchors[index], label_size, sides, 7, is_selected)
        if center is not None:
            canvas.add_text(center[0], center[1], text, size, align=0.5, is_bold=is_selected)
    if chart.annotation and is_primary:
        index, text = chart.annotation
        label_size = measure_text(text, font_size, is_bold=True), font_size
        start = anchors[index] - (0, 3.4 * font_size)
        center = positioner.position_label(
            start, label_size, [(0, -1), (0.8, -1), (1, -1)], 2, True
        )
        assert center is not None
        canvas.add_text(
            center[0], center[1], text, font_size, theme.accent, align=0.5, is_bold=True
        )
        heights = [center[1] + 0.7 * font_size, anchors[index, 1] - 1.9 * font_size]
        arrow = Line2D(
            [anchors[index, 0]] * 2, heights, color=theme.accent, marker="v", markevery=[1]
        )
        canvas.add_artist(arrow)


def plot_series_chart(chart: SeriesChart, canvas: Canvas, box: Box) -> Box:
    (max_x, low, high), font_size = chart.compute_limits(), canvas.font_size
    x_scale = AxisScale(0, 1.04 * max_x, chart.x_label, True)
    y_scale = AxisScale(low - 0.08 * (high - low), high + 0.08 * (high - low), chart.y_label)
    plot_box = box.apply_margins(top=font_size * LINE_HEIGHT)  # below the legend
    inner_box = compute_axes_box(plot_box, x_scale, y_scale, font_size)
    axes, x = add_labeled_axes(canvas, inner_box, x_scale, y_scale, font_size), inner_box.x
    for index, (label, x_values, y_values, count) in enumerate(chart.series):
        color, marker = canvas.theme.hues[index], MARKER_SHAPES[index]
        line = Line2D(x_values[:count], y_values[:count], lw=2, color=color, marker=marker, ms=6)
        axes.add_line(line)
        text = truncate_to_width(label, 0.47 * inner_box.width, font_size, is_bold=True)
        x += canvas.add_text(x, box.y + font_size / 2, text, font_size, color, is_bold=True)
        x += 1.5 * font_size
    return box


def plot_cost_curve(curve: CostCurve, canvas: Canvas, box: Box) -> Box:
    (low, high), theme, font_size = curve.y_limits, canvas.theme, canvas.font_size
    span, color = high - low or 1, theme.hues[get_hue_offset(curve.cluster)]
    x_label = f"{curve.x_label} of centroid {format_centroid_label(curve.cluster)}"
    x_scale = AxisScale(curve.x_values[0], curve.x_values[-1], x_label)
    y_scale = AxisScale(low - 0.22 * span, high + 0.08 * span, curve.y_label)
    inner_box = compute_axes_box(box, x_scale, y_scale, font_size)
    axes = add_labeled_axes(canvas, inner_box, x_scale, y_scale, font_size)
    axes.add_line(Line2D(curve.x_values, curve.y_values, lw=2.5, color=theme.text))
    drop_line = [curve.centroid_x] * 2, [y_scale.low, curve.centroid_y]
    axes.add_line(Line2D(*drop_line, lw=1.5, ls="--", color=color))
    member_y = np.full(len(curve.member_x), y_scale.low + 0.06 * span)
    members = Line2D(curve.member_x, member_y, ls="none", marker="o", ms=8, mew=0, color=color)
    members.set(alpha=0.7, rasterized=len(member_y) > 1000)
    axes.add_line(members)
    positioner = LabelPositioner(axes, inner_box)
    anchor = positioner.to_canvas([curve.centroid_x], [curve.centroid_y])[0]
    canvas.add_badge(anchor.tolist(), format_centroid_label(curve.cluster), font_size, color)
    positioner.add_obstacles(positioner.to_canvas(curve.x_values, curve.y_values), 2, 2)
    label_size = measure_text(curve.centroid_label, font_size, is_bold=True), font_size
    center = positioner.position_label(
        anchor, label_size, [(0, -1), (1, -1), (-1, -1)], font_size, True
    )
    assert center is not None
    canvas.add_text(center[0], center[1], curve.centroid_label, font_size, align=0.5, is_bold=True)
    return box


def plot_silhouette_chart(chart: SilhouetteChart, canvas: Canvas, box: Box) -> Box:
    theme, font_size, groups = canvas.theme, canvas.font_size, chart.values_by_cluster
    point_count = sum(map(len, groups.values()))
    gap, label_size = (
        point_count * 0.12 / len(groups),
        min(font_size, box.height / len(groups) / 1.7),
    )
    labels = {cluster: chart.format_cluster_label(cluster) for cluster in groups}
    label_width = max(measure_text(text, label_size, is_bold=True) for text in labels.values()) + 8
    x_scale = AxisScale(chart.lower_limit * 1.05, 1, "silhouette")
    y_scale = AxisScale(-point_count - gap * len(groups), 0, has_ticks=False)
    plot_box = box.apply_margins(left=label_width, top=font_size * LINE_HEIGHT)
    plot_box = compute_axes_box(plot_box, x_scale, y_scale, font_size)
    axes = add_labeled_axes(canvas, plot_box, x_scale, y_scale, font_size)
    positioner, top = LabelPositioner(axes, plot_box), 0.0
    for cluster, values in groups.items():
        color = theme.hues[get_hue_offset(cluster)]
        ranks = np.arange(0, len(values), point_count // _MAX_SILHOUETTE_BARS + 1)
        x, y = np.r_[0, values[ranks].repeat(2), 0], top - np.r_[ranks, len(values)].repeat(2)
        axes.add_artist(Polygon(np.column_stack([x, y]), color=color, lw=0))
        label_y = positioner.to_canvas([0], [top - len(values) / 2])[0, 1]
        canvas.add_text(box.x, label_y, labels[cluster], label_size, color, is_bold=True)
        top -= len(values) + gap
    axes.add_line(Line2D([chart.mean] * 2, y_scale[:2], lw=2, ls="--", color=theme.text))
    half_width = measure_text(chart.mean_label, font_size, is_bold=True) / 2
    mean_x = min(positioner.to_canvas([chart.mean], [0])[0, 0], box.right - half_width)
    canvas.add_text(
        mean_x, box.y + font_size / 2, chart.mean_label, font_size, align=0.5, is_bold=True
    )
    return box
