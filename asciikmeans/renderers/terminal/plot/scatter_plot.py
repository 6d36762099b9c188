"""Composition of a scatter plot from overlays, markers and axes."""

from functools import lru_cache

import numpy as np

from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.hues import NO_CLUSTER
from asciikmeans.figures.scatter import Scatter
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import DIM, INVERSE, SOLID
from asciikmeans.renderers.terminal.plot import markers
from asciikmeans.renderers.terminal.plot.ellipses import draw_ellipses
from asciikmeans.renderers.terminal.plot.layout import PlotLayout, get_plot_layout
from asciikmeans.renderers.terminal.plot.overlays import (
    OVERWRITABLE_GLYPHS,
    add_region_grid,
    draw_assignment_lines,
    draw_point_links,
    draw_regions,
    draw_trails,
)
from asciikmeans.text import CLUSTER_GLYPHS


def render_scatter_plot(
    scatter: Scatter, available_size: Size | None, display: DisplayOptions
) -> Frame:
    """Render `scatter` at the largest size that fits `available_size`, or for `print` if None."""
    layout = get_plot_layout(scatter.domain, available_size, scatter.is_thumbnail)
    scatter, is_print = add_region_grid(scatter, layout), available_size is None
    is_plain = is_print or not display.color_depth.has_tints
    plot = _render_plot_area(scatter, layout, display, is_print)
    x, y = markers.highlight_points(plot, layout, scatter, always_brackets=is_plain)
    left, width = layout.gutter_width, layout.size[0]
    if is_print:  # a printed grid has no margins, so it gains a column where a bracket needs one
        left = left or int((x == 0).any())
        width = max(width, left + plot.width, left + int(x.max(initial=-2)) + 2)
    frame = Frame((width, layout.size[1]))
    rect = Rect(left, len(layout.caption_lines), plot.width, plot.height)
    frame.paste_frame(0, 0, _render_axes_and_caption(layout, has_axis_lines=is_plain))
    frame.paste_frame(rect.x, rect.y, plot)
    markers.draw_brackets(frame, rect.x + x, rect.y + y)
    if not is_print:
        markers.draw_point_names(frame, rect, layout, scatter.point_names)
    if not scatter.is_thumbnail:
        _draw_selection_and_cursor(frame, rect, layout, scatter.marked_row, display.cursor)
    frame.hit_regions["picture"] = rect, layout
    if layout.gutter_width and layout.plane.is_one_dimensional:
        axis_x, axis_y = left + np.arange(plot.width), rect.y + plot.height - 1
        frame.set_cells(axis_x, axis_y, "-", styles.FAINT, overwritable_glyphs=" ")
    draw_point_links(frame, rect, layout, scatter)
    return frame


def draw_scatter(scatter: Scatter, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    frame.paste_centered(rect, render_scatter_plot(scatter, rect.size, display))
    for y, (cluster, _, label) in enumerate(scatter.links, rect.y):
        x = rect.x + (rect.width - len(label) - 2) // 2
        frame.write_text(x, y, f" {label} ", INVERSE, SOLID + scatter.hues[cluster])
    x = rect.x + (rect.width - len(scatter.note)) // 2
    frame.write_text(x, rect.y + len(scatter.links), scatter.note, styles.ACCENT)


def get_plot_warnings(scatter: Scatter, layout: PlotLayout) -> list[str]:
    """Return warnings about repeated cluster glyphs and centroids outside the viewport."""
    if scatter.centroids is None:
        return []
    warnings = []
    if len(scatter.centroids) > len(CLUSTER_GLYPHS):
        warnings.append(f"Letters repeat past {len(CLUSTER_GLYPHS)} clusters.")
    projected = layout.plane.project_points(scatter.centroids)
    for axis, values in zip(
        (layout.viewport.x_axis, layout.viewport.y_axis), projected, strict=True
    ):
        low, high = axis.to_values(np.array([-1, axis.cell_count]))
        if values.min() < low or values.max() > high:
            return [*warnings, "A centroid at the edge lies outside the plot."]
    return warnings


def _render_plot_area(
    scatter: Scatter, layout: PlotLayout, display: DisplayOptions, is_print: bool
) -> Frame:
    plot, color_depth = Frame(layout.viewport.size), display.color_depth
    labels, cluster_count = np.full(len(layout.x), NO_CLUSTER), len(scatter.display_numbers)
    if scatter.labels is not None and scatter.is_partial:
        rows = scatter.highlighted_rows
        labels[layout.point_cell_indices[rows]] = scatter.labels[rows]
    elif scatter.labels is not None and scatter.labels.dtype != np.uint8:
        labels = layout.compute_majority_labels(scatter.labels + 1, cluster_count + 1) - 1
    elif scatter.labels is not None:
        labels = layout.compute_majority_labels(scatter.labels, cluster_count)
    if scatter.regions:
        draw_regions(plot, layout, scatter.regions, scatter.hues, color_depth)
    if not is_print:
        draw_ellipses(plot, layout, scatter, scatter.fills_ellipses and color_depth.has_tints)
    if scatter.shows_assignment_lines and scatter.centroids is not None:
        draw_assignment_lines(plot, layout, scatter.centroids, labels, scatter.hues[labels])
    if scatter.trail:
        draw_trails(plot, layout, scatter.trail, scatter.hues[:-1])
    if scatter.compute_selection_weights:
        weights = scatter.compute_selection_weights(layout.sample_rows)
        markers.draw_selection_weights(plot, layout, weights)
    else:
        markers.draw_points(plot, layout, scatter, labels, color_depth)
    markers.draw_centroids(plot, layout, scatter, is_print, display.always_label_centroids)
    return plot


def _draw_selection_and_cursor(
    frame: Frame,
    rect: Rect,
    layout: PlotLayout,
    marked_row: int | None,
    cursor: tuple[int, int] | None,
) -> None:
    if marked_row is not None and marked_row < len(layout.point_cell_indices):
        x, y = np.add(layout.get_point_cell(marked_row), rect[:2])
        frame.set_cells([x - 1, x + 1], y, [">", "<"], INVERSE, styles.HIGHLIGHT)
        frame.set_cells(x, y, None, INVERSE, styles.HIGHLIGHT)
    if cursor and Rect(0, 0, *rect.size).contains_cell(*cursor):
        x, y = np.add(cursor, rect[:2])
        glyph = str(frame.glyphs[y, x])
        frame.set_cells(
            x, y, "+" if glyph in OVERWRITABLE_GLYPHS else glyph, INVERSE, styles.CURSOR
        )


@lru_cache(maxsize=4)
def _render_axes_and_caption(layout: PlotLayout, has_axis_lines: bool) -> Frame:
    """Render the caption and the tick labels, with axis lines if `has_axis_lines` is true.

    Without tinted backgrounds, the lines separate the tick labels from the points.
    """
    frame, left, top = Frame(layout.size), layout.gutter_width, len(layout.caption_lines)
    for y, line in enumerate(layout.caption_lines):
        frame.write_text(int(bool(left)), y, line, DIM)
    if not left:
        return frame
    bottom = frame.height - 1
    if not layout.plane.is_one_dimensional:
        if has_axis_lines:
            frame.set_cells(left - 1, np.arange(top, bottom), "|", styles.FAINT)
            frame.write_text(
                left - 1, bottom, "+" + "-" * layout.viewport.x_axis.cell_count, styles.FAINT
            )
        labels = layout.compute_tick_labels(1)
        end = max(left - 2, min(max(len(text) for _, text in labels), left))
        for cell, text in labels:
            frame.write_text(end - len(text), bottom - 1 - cell, text, DIM)
    next_free_x = 0
    for cell, text in layout.compute_tick_labels(0):
        x = min(left + cell - (len(text) - 1) // 2, frame.width - len(text))
        if x >= next_free_x:
            frame.set_cells([x - 1, x + len(text)], bottom, " ", DIM, overwritable_glyphs="-")
            next_free_x = frame.write_text(x, bottom, text, DIM) + 2
    return frame
