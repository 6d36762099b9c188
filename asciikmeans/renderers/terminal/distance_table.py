"""The table of distances from every point to every centroid, as lines of text."""

from collections.abc import Iterator
from itertools import chain, islice

from asciikmeans.figures.display import DisplayOptions
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, DIM, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import (
    Line,
    measure_text_width,
    pad_text,
    truncate_text,
)
from asciikmeans.renderers.terminal.page import format_page_indicator, is_portrait
lazy from asciikmeans.figures.tables import DistanceTable, TableCell

_LABEL_WIDTH_SAMPLE_SIZE = 200
_MAX_NAME_WIDTH = 16
_MIN_PLOT_WIDTH = 18


def format_distance_table(table: DistanceTable, is_narrow: bool = False) -> Iterator[Line]:
    """Yield the heading lines, then one line per point. Each line has one span per column."""
    rows = iter(table.rows)
    first_rows = list(islice(rows, _LABEL_WIDTH_SAMPLE_SIZE + 1))
    (corner, *names, _), (point_heading, *coordinates, cluster_heading) = table.headings
    label_width = max(
        len(corner),
        len(point_heading),
        *(measure_text_width(_format_point_label(row[0])) for row in first_rows),
    )
    label_width += 4 * (len(first_rows) > _LABEL_WIDTH_SAMPLE_SIZE)
    if is_narrow:
        coordinates, cluster_heading = [""] * len(names), "in"
    # Use a fixed width where possible, so that the columns do not move between steps.
    column_width = max(11 if "," in coordinates[0] else 7, *map(len, coordinates))

    def build_line(start: str, middle: Line, end: str, foreground: int) -> Line:
        return [
            (pad_text(start, max(label_width, measure_text_width(start))), foreground),
            *((f" {text:>{column_width}}", role) for text, role in middle),
            (f"  {end}", foreground),
        ]

    yield build_line(corner, [(f"{name} ", DIM) for name in names], "", DIM)
    yield build_line(point_heading, [(text, DIM) for text in coordinates], cluster_heading, DIM)
    for point, *cells, cluster in chain(first_rows, rows):
        spans = [
            (cell.text + (cell.suffix or " "), ACCENT if cell.is_highlighted else TEXT)
            for cell in cells
        ]
        yield build_line(_format_point_label(point), spans, cluster.text, TEXT)


def draw_distance_table(
    table: DistanceTable, frame: Frame, rect: Rect, display: DisplayOptions
) -> Rect | None:
    """Draw one page of `table` in `rect`, and return the space that remains for a plot."""
    lines, free_rect = list(format_distance_table(table, is_narrow=rect.width < 56)), None
    if is_portrait(rect) and (plot_height := rect.height - len(lines) - 1) >= 8:
        free_rect = rect._replace(height=plot_height)
        rect = rect._replace(y=rect.y + plot_height, height=rect.height - plot_height)
    parts, page_index = _paginate_distance_table(lines, rect.size), display.page_index or 0
    part_width = 2 + max(
        sum(measure_text_width(text) for text, _ in line) for part in parts for line in part
    )
    parts_per_page = max(rect.width // part_width, 1)
    page_count = -(-len(parts) // parts_per_page)
    visible_parts = parts[page_index % page_count * parts_per_page :][:parts_per_page]
    free_width = rect.width - len(visible_parts) * part_width
    x = max(free_width // 2, 0)
    if free_width >= _MIN_PLOT_WIDTH and free_rect is None:
        x, free_rect = free_width, rect._replace(width=free_width - 1)
    top = rect.y + max(rect.height - len(parts[0]), 0) // 2
    for index, part in enumerate(visible_parts):
        frame.write_lines(x + index * part_width + 1, top, part)
    indicator = format_page_indicator(page_index, page_count, display)
    frame.write_lines(x + 1, rect.y + rect.height - 1, [indicator])
    return free_rect


def _format_point_label(cell: TableCell) -> str:
    return truncate_text(cell.text, _MAX_NAME_WIDTH) + cell.suffix


def _paginate_distance_table(lines: list[Line], available_size: Size) -> list[list[Line]]:
    """Split `lines` into parts that fit `available_size`, repeating headings and point names."""
    fixed_width = (
        max(measure_text_width(line[0][0]) + measure_text_width(line[-1][0]) for line in lines) + 2
    )
    column_width = max(measure_text_width(text) for line in lines for text, _ in line[1:-1])
    k, clusters_per_part = (
        len(lines[0]) - 2,
        max((available_size[0] - fixed_width) // column_width, 1),
    )
    fits_one_part = clusters_per_part >= k and len(lines) <= available_size[1]
    rows_per_part = len(lines) if fits_one_part else max(available_size[1] - 3, 1)
    return [
        [
            [line[0], *line[1:-1][cluster : cluster + clusters_per_part], line[-1]]
            for line in [*lines[:2], *lines[row : row + rows_per_part]]
        ]
        for row in range(2, len(lines), rows_per_part)
        for cluster in range(0, k, clusters_per_part)
    ]
