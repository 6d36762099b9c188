"""The numbers panel: a paged table of cluster sizes and centroids, and the objective history."""

from collections.abc import Sequence
from functools import lru_cache

from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.figures.figure import ObjectiveHistory
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, BAR, DIM, HIGHLIGHT, PANEL, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import Line, measure_text_width
from asciikmeans.renderers.terminal.page import format_page_indicator
from asciikmeans.text import format_number, pad_to_equal_decimals
lazy from asciikmeans.figures.tables import ClusterTable
lazy from asciikmeans.renderers.terminal.charts import draw_bar
lazy from asciikmeans.renderers.terminal.paged_table import PagedTable


def compute_numbers_panel_width(column_names: Sequence[str], available_width: int) -> int:
    """Return the panel's width in cells: all of `available_width` if no plot fits beside it."""
    if available_width < 70:
        return available_width
    is_short = len(column_names) <= 2 and sum(map(measure_text_width, column_names)) <= 12
    return 36 if is_short else min(46, available_width // 2)


def render_numbers_panel(
    panel: Panel, history: ObjectiveHistory, size: Size, display: DisplayOptions
) -> Frame:
    """Render the cluster table `panel`, or its placeholder, above the objective's `history`."""
    frame, top = Frame(size, PANEL), int(size[1] >= 14)
    if isinstance(panel, Placeholder):
        frame.write_text(2, top, panel.text, DIM)
    if not isinstance(panel, ClusterTable):
        return frame
    available_size = max(size[0] - 3, 4), max(size[1] - top - 1, 2)
    totals: list[Line] = [[(f"{name} ", DIM), (value, TEXT)] for name, value in panel.totals]
    if available_size[1] < 6:
        totals = []
    elif totals and available_size[0] >= 44:
        totals = [[span for line in totals for span in (*line, ("   ", DIM))][:-1]]
    table = _paginate_cluster_table(panel, (available_size[0], available_size[1] - len(totals)))
    history_top = top + table.height + len(totals) + 1
    history_has_page = size[1] - history_top < 5
    page_count = len(table) + history_has_page
    page_index = (display.page_index or 0) % page_count
    if page_index < len(table):
        frame.paste_frame(2, top, table.render_page(page_index))
        frame.write_lines(2, top + table.height, totals)
    if page_index == len(table) or not history_has_page:
        y = top if history_has_page else history_top
        _draw_objective_history(
            frame,
            Rect(2, y, available_size[0], size[1] - y - 1),
            history,
            display.color_depth,
        )
    frame.write_lines(2, size[1] - 1, [format_page_indicator(page_index, page_count, display)])
    return frame


@lru_cache(maxsize=2)
def _paginate_cluster_table(table: ClusterTable, available_size: Size) -> PagedTable:
    """Return `table` with one row per cluster, or one column per cluster if that is shorter."""
    variants = table.to_transposed(), table
    return min(
        (PagedTable(variant.to_text_rows(), available_size) for variant in variants), key=len
    )


def _draw_objective_history(
    frame: Frame, rect: Rect, history: ObjectiveHistory, color_depth: ColorDepth
) -> None:
    """Draw one bar per step of `history`, sampling steps evenly if `rect` is too short."""
    positions, values = history.sample_values(max(rect.height - 1, 0))
    if not positions:
        return
    # A log-likelihood has no natural zero, so its baseline is just below the minimum.
    baseline = min(values) - (max(values) - min(values)) / 8 if history.is_maximized else 0.0
    texts = pad_to_equal_decimals([format_number(value) for value in values])
    text_width = max(map(len, texts))
    frame.write_text(rect.x, rect.y, f"step  {history.name}", DIM)
    for y, (step_position, value, text) in enumerate(
        zip(positions, values, texts, strict=True), rect.y + 1
    ):
        is_current = step_position == history.position
        x = frame.write_text(rect.x, y, f"{step_position:>4}  ", DIM)
        x = frame.write_text(x, y, f"{text:>{text_width}} ", ACCENT if is_current else TEXT)
        length = round(
            (value - baseline) / (max(values) - baseline or 1) * (rect.x + rect.width - x)
        )
        draw_bar(frame, x, y, length, HIGHLIGHT if is_current else BAR, color_depth)
        frame.hit_regions[f"seek bar {step_position}"] = (
            Rect(rect.x, y, rect.width, 1),
            step_position,
        )
