"""The conversion of a whole figure to a frame, and queries about the resulting layout."""

from dataclasses import replace

import numpy as np

from asciikmeans.figures.charts import LineChart
from asciikmeans.figures.display import ColorDepth, DisplayOptions, TextLineMode
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.hues import HUE_COUNT
from asciikmeans.figures.panel import Panel, TextPanel
from asciikmeans.figures.projection import get_projection_plane
from asciikmeans.figures.scatter import Scatter
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import (
    INVERSE,
    PIXEL_HIGH_CONTRAST,
    RGB_COLOR_FLAG,
    SOLID,
)
from asciikmeans.renderers.terminal.numbers_panel import (
    compute_numbers_panel_width,
    render_numbers_panel,
)
from asciikmeans.renderers.terminal.page import PageLayout, split_in_half
from asciikmeans.renderers.terminal.panels import draw_figure_panels, draw_panel
from asciikmeans.renderers.terminal.plot.layout import PlotLayout, get_plot_layout
from asciikmeans.renderers.terminal.plot.overlays import add_region_grid
from asciikmeans.renderers.terminal.plot.scatter_plot import get_plot_warnings
from asciikmeans.renderers.terminal.status import (
    render_algorithm_line,
    render_objective_line,
    render_title_line,
)
from asciikmeans.text import format_cluster_name
lazy from asciikmeans.renderers.terminal.pixels.image_cells import encode_background_colors


def render_figure(figure: Figure, size: Size, display: DisplayOptions) -> Frame:
    """Render `figure` at `size` cells."""
    display, panel = replace(display, page_index=figure.page_index), next(iter(figure.panels), None)
    if isinstance(panel, TextPanel):
        frame = Frame(size)
        frame.paste_frame(0, 0, render_title_line(size[0], figure.title, ""))
        draw_figure_panels(figure, frame, Rect(0, 1, size[0], max(size[1] - 1, 1)), display)
        return frame
    if figure.is_main and isinstance(panel, Scatter) and figure.explanation.headline:
        warnings = get_plot_warnings(panel, compute_plot_region(figure, size, display)[1])
        sentences = (*figure.explanation.sentences, *warnings)
        figure = replace(figure, explanation=replace(figure.explanation, sentences=sentences))
    page, rect = _compute_page_layout(figure, size, display)
    if rect.width:
        draw_figure_panels(figure, page.frame, rect, display)
    if figure.companion and _shows_side_panel(figure, size, display):
        draw_panel(figure.companion, page.frame, split_in_half(page.content_rect)[1], display)
    elif rect.width < size[0] and figure.build_cluster_table and figure.objective:
        numbers_size = size[0] - rect.width, page.content_rect.height
        numbers = render_numbers_panel(
            figure.build_cluster_table(), figure.objective, numbers_size, display
        )
        page.frame.paste_frame(rect.width, rect.y, numbers)
    frame = _add_status_lines(figure, page)
    if panel and len(figure.panels) == 1:
        _recolor_centroid_labels(frame, panel, display.color_depth)
    return frame


def compute_plot_region(
    figure: Figure, size: Size, display: DisplayOptions
) -> tuple[Rect, PlotLayout]:
    """Return the rectangle and layout of the scatter plot of `figure`, without rendering it."""
    (scatter,), (page, rect) = figure.panels, _compute_page_layout(figure, size, display)
    assert isinstance(scatter, Scatter)
    layout = get_plot_layout(
        scatter.domain, (rect if rect.width else page.content_rect).size, False
    )
    x, y = rect.get_centered_origin(layout.size)
    return Rect(
        x + layout.gutter_width, y + len(layout.caption_lines), *layout.viewport.size
    ), layout


def is_numbers_panel_visible(figure: Figure, size: Size, display: DisplayOptions) -> bool:
    """Return whether `figure` shows its numbers. By default, they fill only unused width."""
    if (dataset := figure.dataset) is None:
        return False
    if display.show_numbers_panel is not None or not figure.is_main:
        return bool(display.show_numbers_panel)
    if figure.has_side_panel:
        return False
    if display.present or size[0] < 100 or len(dataset.columns) > 12 or dataset.kind.is_pictorial:
        return False
    if dataset.points.size > 500_000:  # computing per-cluster SSE would delay key handling
        return False
    plane = get_projection_plane(dataset, display.axes)
    x_span, y_span = (plane.upper_bounds - plane.lower_bounds).tolist()
    plot_width = size[0] - compute_numbers_panel_width(dataset.columns, size[0]) - 10
    return bool(y_span > 0 and 2 * (size[1] - 6) * x_span / y_span <= plot_width)


def _shows_side_panel(figure: Figure, size: Size, display: DisplayOptions) -> bool:
    return figure.has_side_panel and not is_numbers_panel_visible(figure, size, display)


def _compute_page_layout(
    figure: Figure, size: Size, display: DisplayOptions
) -> tuple[PageLayout, Rect]:
    """Return the page layout, and the part of its content area outside the numbers panel."""
    panel, row_count = next(iter(figure.panels), None), figure.explanation_rows
    if isinstance(panel, LineChart) and size[0] < 76:  # its explanation is long
        row_count += 1
    page = PageLayout(size, figure.explanation, display, row_count, figure.objective is not None)
    rect, has_text = page.content_rect, display.text_line_mode is not TextLineMode.NONE
    if has_text and figure.dataset is not None and is_numbers_panel_visible(figure, size, display):
        numbers_width = compute_numbers_panel_width(figure.dataset.columns, size[0])
        rect = rect._replace(width=size[0] - numbers_width)
    if _shows_side_panel(figure, size, display):
        return page, split_in_half(rect)[0]
    if not (figure.is_main and isinstance(panel, Scatter)):
        return page, rect
    if page.can_expand_content and panel.domain.plane.is_grid:
        layout, taller_layout = (
            get_plot_layout(panel.domain, (rect.width, rect.height + extra_rows), False)
            for extra_rows in (0, 1)
        )
        # One extra row may be enough to give a grid an integer scale.
        if (
            taller_layout.viewport.has_integer_scale
            and taller_layout.gutter_width
            and not layout.viewport.has_integer_scale
        ):
            page.expand_content()
            rect = rect._replace(height=rect.height + 1)
    return page, rect


def _add_status_lines(figure: Figure, page: PageLayout) -> Frame:
    width, label = page.frame.width, figure.position_label
    if figure.algorithm:
        status_line = render_algorithm_line(width, figure.title, figure.algorithm, label)
    else:
        status_line = render_title_line(width, figure.title, label, figure.subtitle)
    if figure.objective is None:
        return page.compose_frame(status_line)
    objective_line = render_objective_line(width, figure.objective, figure.settings)
    return page.compose_frame(status_line, objective_line, figure.objective.format_current_value())


def _recolor_centroid_labels(frame: Frame, panel: Panel, color_depth: ColorDepth) -> None:
    """Give each label such as `*2` on `frame` the color that its cluster has in `panel`."""
    if panel.centroid_colors is not None and color_depth.has_tints:
        backgrounds = encode_background_colors(panel.centroid_colors, color_depth).tolist()
        foreground = PIXEL_HIGH_CONTRAST
    elif isinstance(panel, Scatter) and len(panel.display_numbers) > HUE_COUNT:
        if "picture" in frame.hit_regions:
            panel = add_region_grid(panel, frame.hit_regions["picture"][1])
        backgrounds, foreground = (SOLID + panel.hues[:-1]).tolist(), INVERSE
    else:
        return
    by_name = {format_cluster_name(cluster): role for cluster, role in enumerate(backgrounds)}
    is_label = (frame.background >= SOLID) & (frame.background < RGB_COLOR_FLAG)
    if isinstance(panel, Scatter) and "picture" in frame.hit_regions:  # already in these colors
        x, y, width, height = frame.hit_regions["picture"][0]
        is_label[y : y + height, x : x + width] = False
    for y, x in np.argwhere(is_label & (frame.glyphs == "*")).tolist():
        ends = np.flatnonzero(frame.background[y, x:] != frame.background[y, x])
        end = x + int(ends[0]) if len(ends) else frame.width
        start = x - int(x > 0 and frame.background[y, x - 1] == frame.background[y, x])
        if (name := "".join(frame.glyphs[y, x + 1 : end]).partition(" ")[0]) in by_name:
            frame.background[y, start:end] = by_name[name]
            frame.foreground[y, start:end] = foreground
