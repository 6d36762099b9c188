"""A heat map with one aligned number per cell, and a description of each cluster."""

from functools import lru_cache
from itertools import count, product

from asciikmeans.figures.display import DisplayOptions
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.styles import DIM, SHADE, STRONG, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import (
    Line,
    measure_text_width,
    truncate_text,
    wrap_spans,
)
from asciikmeans.renderers.terminal.page import format_page_indicator
lazy from asciikmeans.figures.tables import MAX_SHADE, HeatMap

_MAX_CELL_WIDTH, _MIN_NAME_WIDTH = 16, 20
_CELL_PADDING = MAX_SHADE + 2  # the signs, and a space on each side of the number


def draw_heat_map(heat_map: HeatMap, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    """Draw one page of `heat_map`. Pages split the clusters first, and then the rows."""
    rows, k = list(heat_map.rows), len(heat_map.descriptions)
    width = min(
        rect.width, max(_measure_columns(heat_map, rect.width)[0] + k * _MAX_CELL_WIDTH, 80)
    )
    rect = rect._replace(x=rect.x + (rect.width - width) // 2, width=width)
    groups = group_clusters_by_page(heat_map, rect.width, max(rect.height // 3, 1))
    descriptions = [_wrap_descriptions(heat_map, group, rect) for group in groups]
    rows_per_page = max(rect.height - max(map(len, descriptions)) - 3, 1)
    pages = list(product(range(len(groups)), range(0, len(rows), rows_per_page)))
    page_index = display.page_index or 0
    group_index, first_row = pages[page_index % len(pages)]
    row_height = 3 if 3 * len(rows) <= rows_per_page else 1
    table = render_heat_map(
        heat_map,
        groups[group_index],
        slice(first_row, first_row + rows_per_page),
        rect.width,
        row_height,
    )
    top = rect.y + max(rect.height - table.height - 1 - len(descriptions[group_index]), 0) // 2
    frame.paste_frame(rect.x, top, table)
    indicator = format_page_indicator(page_index, len(pages), display)
    frame.write_lines(rect.x + 1, top + table.height, [indicator, *descriptions[group_index]])


def group_clusters_by_page(heat_map: HeatMap, width: int, max_cluster_count: int) -> list[range]:
    """Return ranges of about equal length, each with the clusters that fit in `width` cells."""
    name_width, number_width = _measure_columns(heat_map, width)
    k, fitting_count = (
        len(heat_map.descriptions),
        (width - name_width) // (number_width + _CELL_PADDING),
    )
    page_count = -(-k // max(min(fitting_count, max_cluster_count), 1))
    page_size = -(-k // page_count)
    return [range(k)[first : first + page_size] for first in range(0, k, page_size)]


def render_heat_map(
    heat_map: HeatMap, clusters: range, row_slice: slice, width: int, row_height: int = 1
) -> Frame:
    """Render the headings and the rows in `row_slice`, for `clusters`."""
    name_width, number_width = _measure_columns(heat_map, width)
    cell_width = min(
        (width - name_width) // len(clusters), max(_MAX_CELL_WIDTH, number_width + _CELL_PADDING)
    )
    number_end = (cell_width + number_width - MAX_SHADE) // 2
    rows, heading_count = list(heat_map.rows)[row_slice], len(heat_map.headings)
    frame = Frame((width, heading_count + len(rows) * row_height))
    for y, (name, *texts) in enumerate(heat_map.headings):
        frame.write_text(1, y, name, DIM)
        for index, cluster in enumerate(clusters):
            x = name_width + index * cell_width + number_end - len(texts[cluster])
            frame.write_labeled_text(x, y, texts[cluster], DIM)
    for top, (name_cell, *cells) in zip(count(heading_count, row_height), rows, strict=False):
        y = top + row_height // 2
        frame.write_text(1, y, truncate_text(name_cell.text, name_width - 2), TEXT)
        for index, cluster in enumerate(clusters):
            x, cell = name_width + index * cell_width, cells[cluster]
            if cell.shade:
                frame.fill_rect(Rect(x, top, cell_width, row_height), SHADE + cell.shade)
            foreground = STRONG if abs(cell.shade) > 1 else TEXT
            frame.write_text(x + number_end - len(cell.text), y, cell.text, foreground)
            frame.write_text(x + number_end + 1, y, cell.suffix, TEXT)
    return frame


@lru_cache(maxsize=2)
def _measure_columns(heat_map: HeatMap, width: int) -> tuple[int, int]:
    """Return the width of the column of names, and the width of the longest number."""
    rows = heat_map.to_text_rows()
    number_width = max(len(text) for row in rows for text in row[1:])
    # Shorten the names further if that lets all clusters fit.
    spare_width = width - len(heat_map.descriptions) * (number_width + _CELL_PADDING)
    max_name_width = spare_width if spare_width >= _MIN_NAME_WIDTH else max(width // 2 - 2, 6)
    return min(max(measure_text_width(row[0]) for row in rows) + 2, max_name_width), number_width


def _wrap_descriptions(heat_map: HeatMap, clusters: range, rect: Rect) -> list[Line]:
    """Describe `clusters` with the longest examples that fit in a third of `rect`."""
    descriptions = [heat_map.descriptions[cluster] for cluster in clusters]
    spare_height = max(rect.height // 3, rect.height - len(list(heat_map.rows)) - 3)
    for variant in range(len(descriptions[0][1])):
        lines = [
            line
            for summary, examples in descriptions
            for line in wrap_spans([(summary, STRONG), (examples[variant], DIM)], rect.width - 2)
        ]
        if len(lines) <= spare_height:
            break
    return lines
