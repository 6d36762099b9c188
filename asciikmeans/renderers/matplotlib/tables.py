"""Tables and heat maps, split into pages if they do not fit at a legible size."""

from collections.abc import Sequence
from itertools import product

from asciikmeans.figures.tables import HeatMap, Table, TableCell
from asciikmeans.renderers.matplotlib.canvas import LINE_HEIGHT, Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width

_MIN_FONT_SIZE = 11  # points
_ROW_HEIGHT, _COLUMN_PADDING = 1.35, 1.1  # in font sizes
_MAX_NAME_WIDTH = 17  # in font sizes


def plot_table(table: Table, canvas: Canvas, box: Box) -> Box:
    """Draw the page `canvas.page_index` of `table`, at the largest font size that fits `box`."""
    headings = [[TableCell(text) for text in row] for row in table.headings]
    rows, widths = list(table.rows), _measure_columns(table)
    footnotes = table.format_footnotes()
    line_count = (len(headings) + len(rows)) * _ROW_HEIGHT + (len(footnotes) + 1) * LINE_HEIGHT
    footnote_size = min(max(box.height / line_count, _MIN_FONT_SIZE), canvas.font_size)
    if len(footnotes) * footnote_size * LINE_HEIGHT > box.height / 2:
        footnotes = []
    table_box = box.apply_margins(
        bottom=(len(footnotes) + 0.4) * footnote_size * LINE_HEIGHT * bool(footnotes)
    )
    size = min(
        1.25 * canvas.font_size,
        table_box.width / sum(widths),
        table_box.height / (len(headings) + len(rows)) / _ROW_HEIGHT,
    )
    columns, page_label = range(1, len(widths)), ""
    if size < _MIN_FONT_SIZE:
        size = _MIN_FONT_SIZE
        row_count = max(int(table_box.height / size / _ROW_HEIGHT) - len(headings) - 1, 1)
        column_count = len(columns)
        if sum(widths) * size > box.width:
            column_count = max(int((box.width / size - widths[0]) / max(widths[1:])), 1)
        pages = list(product(range(0, len(columns), column_count), range(0, len(rows), row_count)))
        first_column, first_row = pages[canvas.page_index % len(pages)]
        columns, rows = columns[first_column:][:column_count], rows[first_row:][:row_count]
        page_label = f"page {canvas.page_index % len(pages) + 1} of {len(pages)}"
    # A heat map's cells widen to fill the space, so that their shades are easy to compare.
    spare_width = box.width / size - widths[0] - sum(widths[column] for column in columns)
    extra_width = min(spare_width / len(columns), 4) if isinstance(table, HeatMap) else 0
    column_widths = {0: widths[0] * size} | {c: (widths[c] + extra_width) * size for c in columns}
    height = (len(headings) + len(rows) + bool(page_label)) * _ROW_HEIGHT * size
    used_box = table_box.center_box(sum(column_widths.values()), height)
    _draw_cells(canvas, used_box, headings, rows, column_widths, size)
    canvas.add_text(used_box.x, used_box.bottom - 0.7 * size, page_label, size, canvas.theme.dim)
    footnote_width = min(
        max((measure_text(t, footnote_size) for t in footnotes), default=0), box.width
    )
    footnote_box = Box(
        min(used_box.x, box.right - footnote_width),
        used_box.bottom + 0.5 * footnote_size,
        box.width,
        0,
    )
    for footnote in footnotes:
        text, color = (
            truncate_to_width(footnote, box.width, footnote_size),
            canvas.theme.get_label_color(footnote),
        )
        footnote_box = canvas.add_lines(footnote_box, [text], footnote_size, color=color)
    return used_box


def compute_table_width(table: Table, canvas: Canvas, height: float) -> float:
    """Return the width in points that `table` needs at the font size that `height` allows."""
    size = height / (len(table.headings) + len(list(table.rows))) / _ROW_HEIGHT
    return sum(_measure_columns(table)) * min(max(size, _MIN_FONT_SIZE), 1.25 * canvas.font_size)


def _measure_columns(table: Table) -> list[float]:
    """Return the width of each column, in font sizes."""
    rows = [*table.headings, *([cell.text + cell.suffix for cell in row] for row in table.rows)]
    return [
        min(max(measure_text(text, 1, is_bold=True) for text in column), _MAX_NAME_WIDTH)
        + _COLUMN_PADDING
        for column in zip(*rows, strict=True)
    ]


def _draw_cells(
    canvas: Canvas,
    box: Box,
    headings: Sequence[Sequence[TableCell]],
    rows: Sequence[Sequence[TableCell]],
    column_widths: dict[int, float],
    size: float,
) -> None:
    """Draw the columns in `column_widths`: names to the left, and numbers aligned to the right."""
    theme, row_height, x = canvas.theme, _ROW_HEIGHT * size, box.x
    for column, width in column_widths.items():
        suffix_width = max((measure_text(row[column].suffix, size) for row in rows), default=0)
        text_width = max(measure_text(row[column].text, size, True) for row in (*headings, *rows))
        right = x + min((width + text_width - suffix_width) / 2, width - suffix_width)
        for index, row in enumerate((*headings, *rows)):
            cell, cell_box = row[column], Box(x, box.y + index * row_height, width, row_height)
            if cell.shade or cell.is_highlighted:
                color = theme.get_shade_color(cell.shade) if cell.shade else theme.band
                canvas.add_rectangle(cell_box.apply_margins(0.5, 0.5, 0.5, 0.5), color)
            y, color = cell_box.y + row_height / 2, theme.get_label_color(cell.text)
            is_bold = cell.is_highlighted or color != theme.text
            if index < len(headings) and not is_bold:
                color = theme.dim
            text = truncate_to_width(
                cell.text + cell.suffix * (not column), width - size / 2, size, is_bold
            )
            if column:
                canvas.add_text(right, y, text, size, color, align=1, is_bold=is_bold)
                canvas.add_text(right + 0.15 * size, y, cell.suffix, size, theme.dim)
            else:
                canvas.add_text(x + size / 4, y, text, size, color, is_bold=is_bold)
        x += width
    for row_index in (0, len(headings), len(headings) + len(rows)):
        canvas.add_rectangle(
            Box(box.x, box.y + row_index * row_height - 0.5, box.width, 1), theme.dim
        )
