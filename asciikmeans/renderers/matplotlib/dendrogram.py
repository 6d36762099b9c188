"""The dendrogram, with each current cluster in its color."""

from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from asciikmeans.figures.dendrogram import Dendrogram
from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.renderers.matplotlib.axes import (
    AxisScale,
    LabelPositioner,
    add_labeled_axes,
    compute_axes_box,
)
from asciikmeans.renderers.matplotlib.canvas import LINE_HEIGHT, Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width
from asciikmeans.text import format_cluster_name


def plot_dendrogram(tree: Dendrogram, canvas: Canvas, box: Box) -> Box:
    theme, font_size, leaf_count = canvas.theme, canvas.font_size, len(tree.parents)
    x_scale = AxisScale(-0.7, leaf_count - 0.3, has_ticks=False)
    y_scale = AxisScale(0, 1.06 * tree.max_height, "height")
    pitch = compute_axes_box(box, x_scale, y_scale, font_size).width / (leaf_count + 0.4)
    digit_size, label_size = min(font_size, 1.2 * pitch), min(0.8 * font_size, 0.9 * pitch)
    labels = [truncate_to_width(text, box.height / 4, label_size) for text in tree.leaf_labels]
    label_width = max(measure_text(text, label_size) for text in labels)
    is_vertical = label_width > 0.9 * pitch
    label_height = label_width + 4 if is_vertical else label_size * LINE_HEIGHT
    plot_box = box.apply_margins(bottom=digit_size * LINE_HEIGHT + label_height)
    plot_box = compute_axes_box(plot_box, x_scale, y_scale, font_size)
    axes = add_labeled_axes(canvas, plot_box, x_scale, y_scale, font_size)

    junctions = tree.list_junctions()
    lines = LineCollection(
        [
            [(left, left_height), (left, height), (right, height), (right, right_height)]
            for (left, right), (left_height, right_height), height, *_ in junctions
        ],
        colors=[
            theme.faint if item.cluster is None else theme.hues[get_hue_offset(item.cluster)]
            for item in junctions
        ],
        linewidths=[4 if item.is_latest else 1.8 for item in junctions],
    )
    axes.add_collection(lines, autolim=False)
    positioner = LabelPositioner(axes, plot_box)
    if (cut_height := tree.cut_height) is not None:
        axes.add_line(Line2D(x_scale[:2], [cut_height] * 2, lw=1.6, ls="--", color=theme.accent))
        x, y = positioner.to_canvas([x_scale.high], [cut_height])[0]
        label = f"k={tree.cluster_count}"
        canvas.add_text(x, y - 0.7 * font_size, label, font_size, theme.accent, align=1)

    digit_y = plot_box.bottom + digit_size * LINE_HEIGHT / 2
    label_y = plot_box.bottom + digit_size * LINE_HEIGHT + (0 if is_vertical else label_size / 2)
    for index, leaf in enumerate(tree.leaf_order):
        x, cluster = positioner.to_canvas([index], [0])[0, 0], tree.get_cluster(leaf)
        name, color = format_cluster_name(cluster), theme.hues[get_hue_offset(cluster)]
        canvas.add_text(x, digit_y, name, digit_size, color, align=0.5, is_bold=True)
        canvas.add_text(
            x,
            label_y,
            labels[leaf],
            label_size,
            theme.dim,
            align=1 if is_vertical else 0.5,
            is_vertical=is_vertical,
        )
    title_y = label_y + is_vertical * label_size / 2
    canvas.add_text(plot_box.x - 4, title_y, tree.leaf_title, label_size, theme.dim, align=1)
    return box
