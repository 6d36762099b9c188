"""The layout of a whole figure as a slide: a header, the panels, a sidebar and a caption."""

from asciikmeans.figures.charts import LineChart
from asciikmeans.figures.display import DisplayOptions, TextLineMode
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.panel import Panel, TextPanel
from asciikmeans.figures.scatter import Scatter
from asciikmeans.figures.tables import ClusterTable
from asciikmeans.renderers.matplotlib.canvas import Box, Canvas, measure_badge
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width
from asciikmeans.renderers.matplotlib.formulas import plot_formula
from asciikmeans.renderers.matplotlib.panels import plot_figure_panels, plot_panel
from asciikmeans.renderers.matplotlib.text import plot_caption
from asciikmeans.renderers.matplotlib.themes import THEMES

_MARGIN = 26  # points
_TITLE_SIZE, _STATUS_SIZE, _HEADER_HEIGHT = 26, 14, 52
_SIDEBAR_WIDTH, _MIN_WIDTH_FOR_SIDEBAR = 215, 700
_MAX_HISTORY_VALUES = 60


def plot_figure(
    figure: Figure, size: tuple[float, float], theme: str, display: DisplayOptions
) -> Canvas:
    """Draw `figure` on a new canvas of `size` points. Call it in `plot_style_context`."""
    canvas = Canvas(size, THEMES[theme])
    canvas.page_index = figure.page_index or 0
    box = canvas.box.apply_margins(_MARGIN + 6, _MARGIN - 6, _MARGIN + 6, _MARGIN - 10)
    is_text = any(isinstance(panel, TextPanel) for panel in figure.panels)
    if is_text or display.text_line_mode is not TextLineMode.NONE:
        if is_text or not display.present:
            _draw_header(figure, canvas, box)
            box = box.apply_margins(top=_HEADER_HEIGHT)
        if not is_text:
            box = _draw_sidebar(
                figure, canvas, plot_caption(figure.explanation, canvas, box), display
            )
    plot_figure_panels(figure, canvas, box)
    return canvas


def format_status(figure: Figure) -> str:
    """Return the position, the objective and the main setting of `figure` as one line."""
    iteration = figure.algorithm.iteration if figure.algorithm else 0
    parts = (
        figure.position_label,
        f"iteration {iteration}" if iteration else "",
        figure.objective.format_current_value() if figure.objective else "",
        *figure.settings[:1],
    )
    return ", ".join(filter(None, parts))


def has_sidebar(figure: Figure, display: DisplayOptions) -> bool:
    """Return whether numbers accompany `figure`. By default, only a main scatter plot has them."""
    if display.show_numbers_panel is not None:
        return display.show_numbers_panel and figure.objective is not None
    is_main_plot = figure.is_main and isinstance(figure.panels[0], Scatter)
    return is_main_plot and not (display.present or figure.has_side_panel)


def build_history_chart(figure: Figure, display: DisplayOptions) -> LineChart | None:
    if figure.objective is None or not has_sidebar(figure, display):
        return None
    return figure.objective.to_line_chart(_MAX_HISTORY_VALUES)


def build_requested_table(figure: Figure, display: DisplayOptions) -> Panel | None:
    """Return the table of clusters if `display` asks for it, in its narrower orientation."""
    if not (display.show_numbers_panel and figure.build_cluster_table):
        return None
    table = figure.build_cluster_table()
    if isinstance(table, ClusterTable) and len(table.headings[0]) > len(list(table.rows)) + 1:
        return table.to_transposed()
    return table


def _draw_header(figure: Figure, canvas: Canvas, box: Box) -> None:
    """Draw the title and, to its right, the algorithm's phases above the status."""
    theme, x, y = canvas.theme, box.right, box.y + 0.6 * _STATUS_SIZE
    if status := figure.algorithm:
        for name, is_active in reversed(status.list_phases()):
            width = measure_badge(name, _STATUS_SIZE)[0]
            if is_active:
                canvas.add_badge((x - width / 2, y), name, _STATUS_SIZE, theme.accent)
            else:
                canvas.add_text(x - width / 2, y, name, _STATUS_SIZE, theme.dim, align=0.5)
            x -= width
    else:
        x -= canvas.add_text(x, y, figure.subtitle, _STATUS_SIZE, theme.dim, align=1)
    status_y = y + 1.5 * _STATUS_SIZE
    width = canvas.add_text(
        box.right, status_y, format_status(figure), _STATUS_SIZE, theme.dim, align=1
    )
    title_width = max(min(x, box.right - width) - box.x - 16, 40)
    size = min(max(title_width / (measure_text(figure.title, 1, True) or 1), 17), _TITLE_SIZE)
    title = truncate_to_width(figure.title, title_width, size, is_bold=True)
    canvas.add_text(box.x, box.y + 18, title, size, is_bold=True)


def _draw_sidebar(figure: Figure, canvas: Canvas, box: Box, display: DisplayOptions) -> Box:
    """Draw the step's formula or table above the objective's history, and return the rest."""
    table = build_requested_table(figure, display)
    if not has_sidebar(figure, display) or (table is None and box.width < _MIN_WIDTH_FOR_SIDEBAR):
        return box
    width = 0.4 * box.width if table else _SIDEBAR_WIDTH
    upper, lower = box.apply_margins(left=box.width - width).split_rows((1, 1 if table else 3), 10)
    if table:
        plot_panel(table, canvas, upper)
    elif figure.formula:
        plot_formula(figure.formula, canvas, upper)
    if chart := build_history_chart(figure, display):
        plot_panel(chart, canvas, lower)
    return box.apply_margins(right=width + 24)
