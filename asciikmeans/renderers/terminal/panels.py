"""The terminal function for each kind of panel, and the layouts of several panels."""

from collections.abc import Callable
from typing import Any

from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, HIGHLIGHT, INVERSE, PANEL, STRONG
from asciikmeans.renderers.terminal.canvas.text_layout import (
    measure_text_width,
    pad_text,
    truncate_text,
)
from asciikmeans.renderers.terminal.page import (
    draw_placeholder,
    reserve_half_for_plot,
    split_in_half,
)
from asciikmeans.renderers.terminal.plot.scatter_plot import draw_scatter
lazy from asciikmeans.renderers.terminal.charts import (
    draw_cost_curve,
    draw_line_chart,
    draw_silhouette_chart,
)
lazy from asciikmeans.renderers.terminal.dendrogram import draw_dendrogram
lazy from asciikmeans.renderers.terminal.distance_table import draw_distance_table
lazy from asciikmeans.renderers.terminal.heat_map import draw_heat_map
lazy from asciikmeans.renderers.terminal.pixels.image_comparison import draw_photo_comparison
lazy from asciikmeans.renderers.terminal.pixels.photo import draw_photo
lazy from asciikmeans.renderers.terminal.pixels.tiles import draw_tile_grid, draw_tile_rows
lazy from asciikmeans.renderers.terminal.series_chart import draw_series_chart
lazy from asciikmeans.renderers.terminal.text_slide import draw_text_panel

_MIN_COMPANION_HEIGHT = 6  # rows
# A function may return the part of its rectangle that remains for the figure's companion.
type PanelDrawer = Callable[[Any, Frame, Rect, DisplayOptions], Rect | None]


def _draw_placeholder_panel(
    panel: Placeholder, frame: Frame, rect: Rect, display: DisplayOptions
) -> None:
    draw_placeholder(frame, rect, panel.text)


# By class name. The indirection defers each lazy import, so that the player starts sooner.
PANEL_DRAWERS: dict[str, Callable[[], PanelDrawer]] = {
    "CostCurve": lambda: draw_cost_curve,
    "Dendrogram": lambda: draw_dendrogram,
    "DistanceTable": lambda: draw_distance_table,
    "HeatMap": lambda: draw_heat_map,
    "LineChart": lambda: draw_line_chart,
    "Photo": lambda: draw_photo,
    "PhotoComparison": lambda: draw_photo_comparison,
    "Placeholder": lambda: _draw_placeholder_panel,
    "Scatter": lambda: draw_scatter,
    "SeriesChart": lambda: draw_series_chart,
    "SilhouetteChart": lambda: draw_silhouette_chart,
    "TextPanel": lambda: draw_text_panel,
    "TileGrid": lambda: draw_tile_grid,
    "TileRows": lambda: draw_tile_rows,
}


def draw_panel(panel: Panel, frame: Frame, rect: Rect, display: DisplayOptions) -> Rect | None:
    """Draw `panel` in `rect`, and return the part that remains for a companion plot, if any."""
    return PANEL_DRAWERS[type(panel).__name__]()(panel, frame, rect, display)


def draw_figure_panels(figure: Figure, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    """Draw the panels of `figure` in `rect`: a gallery, a comparison, or one with its companion."""
    if figure.selected_index is not None:
        _draw_gallery(figure, frame, rect, display)
    elif len(figure.panels) > 1:
        for panel, half in zip(figure.panels, split_in_half(rect), strict=True):
            _draw_titled_panel(panel, frame, half, display)
    else:
        free_rect = None
        if figure.companion and isinstance(figure.panels[0], Placeholder):
            free_rect, rect = reserve_half_for_plot(rect)
        free_rect = draw_panel(figure.panels[0], frame, rect, display) or free_rect
        if figure.companion and free_rect and free_rect.height >= _MIN_COMPANION_HEIGHT:
            draw_panel(figure.companion, frame, free_rect, display)
    if not figure.is_main:
        frame.hit_regions.pop("picture", None)


def compute_gallery_column_count(card_count: int, width: int) -> int:
    return max(min(width // 28, 3 if width >= 140 and card_count > 4 else 2, card_count), 1)


def _draw_titled_panel(panel: Panel, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    """Draw `panel` below a bar with its title and score, on two rows if `rect` is narrow."""
    title, score = panel.title, panel.score
    title_height = 1 if rect.width >= 56 or rect.height < 10 else 2
    frame.fill_rect(rect._replace(height=title_height), PANEL)
    frame.write_text(rect.x + 1, rect.y, truncate_text(title, rect.width - 1), ACCENT)
    if title_height > 1 or measure_text_width(title) + len(score) + 4 <= rect.width:
        x = rect.x + 1 if title_height > 1 else rect.x + rect.width - len(score) - 1
        frame.write_text(x, rect.y + title_height - 1, truncate_text(score, rect.width - 1), STRONG)
    plot_rect = Rect(rect.x, rect.y + title_height, rect.width, max(rect.height - title_height, 1))
    draw_panel(panel, frame, plot_rect, display)


def _draw_gallery(figure: Figure, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    panels, selected_index = figure.panels, figure.selected_index
    column_count = compute_gallery_column_count(len(panels), rect.width)
    row_count = 2 if rect.height >= 20 and len(panels) > column_count else 1

    pitch, height = (rect.width + 2) // column_count, rect.height // row_count
    for slot, index in enumerate(figure.get_gallery_page(column_count * row_count)):
        panel, (row, column) = panels[index], divmod(slot, column_count)
        card = Rect(column * pitch, rect.y + row * height, pitch - 2, height)
        mark, roles = (
            (">", (INVERSE, HIGHLIGHT)) if index == selected_index else (" ", (STRONG, PANEL))
        )
        title = f"{mark} {panel.title}"
        if len(title) + len(panel.score) + 1 < card.width:
            title += f"{panel.score} ".rjust(card.width - len(title))
        frame.write_text(card.x, card.y, pad_text(title, card.width), *roles)
        draw_panel(panel, frame, card._replace(y=card.y + 1, height=max(height - 1, 1)), display)
        frame.hit_regions[f"choice {index}"] = card, index
