"""The matplotlib function for each kind of panel, and the layouts of several panels."""

from collections.abc import Callable, Sequence
from typing import Any

from asciikmeans.figures.charts import CostCurve, LineChart, SeriesChart, SilhouetteChart
from asciikmeans.figures.dendrogram import Dendrogram
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.images import Photo, TileGrid, TileRows
from asciikmeans.figures.panel import Panel, Placeholder, TextPanel
from asciikmeans.figures.scatter import Scatter
from asciikmeans.figures.tables import ClusterTable, DistanceTable, HeatMap, Table
from asciikmeans.renderers.matplotlib.canvas import LINE_HEIGHT, Box, Canvas
from asciikmeans.renderers.matplotlib.charts import (
    plot_cost_curve,
    plot_line_chart,
    plot_series_chart,
    plot_silhouette_chart,
)
from asciikmeans.renderers.matplotlib.dendrogram import plot_dendrogram
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width
from asciikmeans.renderers.matplotlib.images import plot_photo, plot_tile_grid, plot_tile_rows
from asciikmeans.renderers.matplotlib.scatter import plot_scatter
from asciikmeans.renderers.matplotlib.tables import compute_table_width, plot_table
from asciikmeans.renderers.matplotlib.text import plot_placeholder_panel, plot_text_panel

GALLERY_PAGE_SIZE = 6
_GAP = 22  # points between panels
# Each function returns the part of its box that it has used.
PANEL_PLOTTERS: dict[type[Panel], Callable[[Any, Canvas, Box], Box]] = {
    ClusterTable: plot_table,
    CostCurve: plot_cost_curve,
    Dendrogram: plot_dendrogram,
    DistanceTable: plot_table,
    HeatMap: plot_table,
    LineChart: plot_line_chart,
    Photo: plot_photo,
    Placeholder: plot_placeholder_panel,
    Scatter: plot_scatter,
    SeriesChart: plot_series_chart,
    SilhouetteChart: plot_silhouette_chart,
    TextPanel: plot_text_panel,
    TileGrid: plot_tile_grid,
    TileRows: plot_tile_rows,
}


def list_visible_panels(figure: Figure) -> list[Panel]:
    """Return the panels to draw, in reading order, including the companion."""
    if figure.selected_index is not None:
        return [figure.panels[index] for index in figure.get_gallery_page(GALLERY_PAGE_SIZE)]
    panels = [part for panel in figure.panels for part in panel.split_into_parts()]
    if figure.companion is None:
        return panels
    # As in the terminal, a plot precedes the details of its step.
    is_detail = isinstance(panels[0], Table | SilhouetteChart | Placeholder)
    return [figure.companion, *panels] if is_detail else [*panels, figure.companion]


def is_selected_panel(figure: Figure, panel: Panel) -> bool:
    return figure.selected_index is not None and panel is figure.panels[figure.selected_index]


def plot_panel(panel: Panel, canvas: Canvas, box: Box) -> Box:
    """Draw `panel` without its title, and return the part of `box` that it has used."""
    return PANEL_PLOTTERS[type(panel)](panel, canvas, box)


def plot_figure_panels(figure: Figure, canvas: Canvas, box: Box) -> None:
    """Draw the visible panels of `figure` in `box`, each below its title."""
    panels, size = list_visible_panels(figure), canvas.font_size
    boxes, is_gallery = _divide_box(figure, panels, canvas, box), figure.selected_index is not None
    line_count = max((bool(panel.title) + bool(panel.score) for panel in panels), default=0)
    title_height = min(line_count, 1 if is_gallery else 2) * size * LINE_HEIGHT + 4 * bool(
        line_count
    )
    used_boxes = [
        plot_panel(panel, canvas, panel_box.apply_margins(top=title_height))
        for panel, panel_box in zip(panels, boxes, strict=False)
    ]
    for panel, panel_box, used_box in zip(panels, boxes, used_boxes, strict=False):
        # Titles in one row share a baseline.
        top = min(
            other.y
            for other_panel, other, other_box in zip(panels, used_boxes, boxes, strict=False)
            if other_box.y == panel_box.y and (other_panel.title or other_panel is panel)
        )
        lines = [f"{panel.title}, {panel.score}"] if is_gallery else [panel.title, panel.score]
        for index, text in enumerate(lines):
            line_size = max(
                min(size, panel_box.width / (measure_text(text, 1, not index) or 1)), 0.7 * size
            )
            y = top - title_height + (index + 0.5) * size * LINE_HEIGHT
            text = truncate_to_width(text, panel_box.width, line_size, not index)
            canvas.add_text(panel_box.center_x, y, text, line_size, align=0.5, is_bold=not index)
        if is_selected_panel(figure, panel):
            outline = Box(
                panel_box.x,
                top - title_height,
                panel_box.width,
                used_box.bottom - top + title_height,
            )
            canvas.add_rectangle(
                outline.apply_margins(-6, -6, -6, -6), canvas.theme.accent, is_outline=True
            )


def _divide_box(figure: Figure, panels: Sequence[Panel], canvas: Canvas, box: Box) -> list[Box]:
    """Return a part of `box` for each of `panels`."""
    if figure.selected_index is not None:
        slot_count = min(max(len(figure.panels), 1), GALLERY_PAGE_SIZE)
        row_count = 1 if slot_count <= 3 else 2
        rows = box.apply_margins(6, 6, 6, 6).split_rows([1] * row_count, _GAP)
        weights = [1.0] * -(-slot_count // row_count)
        return [column for row in rows for column in row.split_columns(weights, _GAP)]
    weights = [1.7 if isinstance(panel, LineChart) else 1.0 for panel in panels]
    if box.height > box.width:
        return box.split_rows(weights, _GAP)
    if len(panels) == 2 and isinstance(table := panels[1], Table):
        fraction = min(
            max(compute_table_width(table, canvas, box.height) / (box.width - _GAP), 0.56), 0.64
        )
        weights = [1 - fraction, fraction]
    return box.split_columns(weights, _GAP)
