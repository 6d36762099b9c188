"""This module lays out paragraphs and tables on printable pages, and writes them as a PDF."""

import re
from collections.abc import Iterable, Sequence
from itertools import accumulate
from typing import BinaryIO, NamedTuple

from matplotlib.collections import LineCollection

from asciikmeans.renderers.matplotlib.canvas import LINE_HEIGHT, Box, Canvas, plot_style_context
from asciikmeans.renderers.matplotlib.fonts import measure_text, wrap_to_width
from asciikmeans.renderers.matplotlib.output import PdfWriter
from asciikmeans.renderers.matplotlib.themes import THEMES
from asciikmeans.work import Progress, Work

type Segment = tuple[tuple[float, float], tuple[float, float]]

_A4_PAGE_SIZE = 595, 842  # in points
CONTENT_BOX = Box(45, 50, 505, 722)  # with the footer, it also fits US Letter paper
BODY_FONT_SIZE = 10
_TABLE_FONT_SIZE, _MIN_TABLE_FONT_SIZE, _CELL_PADDING = 9, 5.5, 4
_PARAGRAPH_SPACING = 5
_MIN_SPLIT_BLOCK_HEIGHT = 150  # so that a heading and a few rows stay together
_SHADING_COLOR = "#ececec"


class Cell(NamedTuple):
    """A table cell that is `column_span` columns wide. A highlighted cell is bold and shaded."""

    text: str = ""
    is_highlighted: bool = False
    column_span: int = 1


class CellLayout(NamedTuple):
    """The wrapped text of a cell."""

    lines: list[str]
    font_size: float


def _layout_cell(cell: Cell, width: float) -> CellLayout:
    """Wrap `cell` at spaces. The font shrinks first, because a split number would be misread."""
    words, is_bold = cell.text.split(), cell.is_highlighted
    unit_width = max((measure_text(word, 1, is_bold) for word in words), default=0)
    size = min(max((width - 0.1) / (unit_width or 1), _MIN_TABLE_FONT_SIZE), _TABLE_FONT_SIZE)
    lines: list[str] = []
    for word in words:
        if lines and measure_text(f"{lines[-1]} {word}", size, is_bold) <= width:
            lines[-1] += f" {word}"
        else:
            lines += wrap_to_width(word, width, size, is_bold)
    return CellLayout(lines, size)


class Table(NamedTuple):
    """Rows of cells that wrap to `column_widths`. The first row is the header."""

    rows: Sequence[Sequence[Cell]]
    column_widths: Sequence[float]
    min_row_height: float = 16

    def layout_row(self, row: Sequence[Cell]) -> tuple[list[float], list[CellLayout], float]:
        """Return the x offsets of the cell edges, the layout of each cell and the row's height."""
        column_edges = [0.0, *accumulate(self.column_widths)]
        edges = [column_edges[i] for i in accumulate((c.column_span for c in row), initial=0)]
        layouts = [
            _layout_cell(cell, right - left - 2 * _CELL_PADDING)
            for cell, left, right in zip(row, edges, edges[1:], strict=False)
        ]
        text_height = max(len(lines) * size for lines, size in layouts) * LINE_HEIGHT
        return edges, layouts, max(text_height + _CELL_PADDING, self.min_row_height)

    def measure_height(self) -> float:
        return sum(self.layout_row(row)[2] for row in self.rows)


def measure_column_width(texts: Iterable[str], max_width: float) -> float:
    """Return the width, up to `max_width`, of a column in which none of `texts` wraps."""
    text_width = max(measure_text(text, _TABLE_FONT_SIZE, is_bold=True) for text in texts)
    return min(text_width + 2 * _CELL_PADDING + 2, max_width)


class Document:
    """Pages that fill from the top down. Build it in `plot_style_context`."""

    def __init__(self) -> None:
        self.pages: list[Canvas] = []
        self.y = CONTENT_BOX.y  # the top of the next block
        self.add_page()

    @property
    def canvas(self) -> Canvas:
        return self.pages[-1]

    def add_page(self) -> None:
        self.pages.append(Canvas(_A4_PAGE_SIZE, THEMES["light"]))
        self.y = CONTENT_BOX.y

    def reserve_height(self, height: float) -> None:
        """Start a new page if the current one is in use and has less than `height` left."""
        if height > CONTENT_BOX.height:  # the block spans pages in any case
            height = _MIN_SPLIT_BLOCK_HEIGHT
        if self.y + height > CONTENT_BOX.bottom and self.y > CONTENT_BOX.y:
            self.add_page()

    def add_title(self, text: str, has_name_field: bool = False) -> None:
        self.canvas.add_text(CONTENT_BOX.x, self.y + 8, text, 15, "k", is_bold=True)
        if has_name_field:
            self.canvas.add_text(335, self.y + 10, "Name", BODY_FONT_SIZE, "k")
            draw_segments(self.canvas, [((370, self.y + 15), (CONTENT_BOX.right, self.y + 15))])
        self.y += 32

    def add_paragraph(self, text: str, is_bold: bool = False, left: float = CONTENT_BOX.x) -> None:
        """Add `text` between `left` and the right margin. A list number gets a hanging indent."""
        number = match[0] if (match := re.match(r"\d\. ", text)) else ""
        text_left = left + measure_text(number, BODY_FONT_SIZE)
        # No-break spaces keep a centroid's name on the line of its coordinates.
        text = re.sub(r"(c\d) = \(", "\\1\xa0=\xa0(", text)
        lines = wrap_to_width(
            text.removeprefix(number), CONTENT_BOX.right - text_left, BODY_FONT_SIZE, is_bold
        )
        line_height = BODY_FONT_SIZE * LINE_HEIGHT
        self.reserve_height(len(lines) * line_height)
        self.canvas.add_text(left, self.y + line_height / 2, number, BODY_FONT_SIZE, "k")
        for wrapped_line in lines:
            y, line = self.y + line_height / 2, wrapped_line.replace("\xa0", " ")
            self.canvas.add_text(text_left, y, line, BODY_FONT_SIZE, "k", is_bold=is_bold)
            self.y += line_height
        self.y += _PARAGRAPH_SPACING

    def add_table(self, table: Table) -> None:
        """Add `table`, and repeat its header if it continues on another page."""
        segments: list[Segment] = []
        for row in table.rows:
            if self.y + table.layout_row(row)[2] > CONTENT_BOX.bottom:
                draw_segments(self.canvas, segments)
                self.add_page()
                segments = [] if row is table.rows[0] else self._add_row(table, table.rows[0])
            segments += self._add_row(table, row)
        draw_segments(self.canvas, segments)
        self.y += 2 * _PARAGRAPH_SPACING

    def _add_row(self, table: Table, row: Sequence[Cell]) -> list[Segment]:
        """Draw the cells of `row`, and return their borders, which are faster to draw together."""
        offsets, layouts, height = table.layout_row(row)
        edges, top = [CONTENT_BOX.x + offset for offset in offsets], self.y
        for index, (cell, (lines, size)) in enumerate(zip(row, layouts, strict=True)):
            box = Box(edges[index], top, edges[index + 1] - edges[index], height)
            if cell.is_highlighted:
                self.canvas.add_rectangle(box, _SHADING_COLOR)
            x, align = (box.center_x, 0.5) if index else (box.x + _CELL_PADDING, 0)
            for line_index, line in enumerate(lines):
                y = top + height / 2 + (line_index - (len(lines) - 1) / 2) * size * LINE_HEIGHT
                self.canvas.add_text(
                    x, y, line, size, "k", align=align, is_bold=cell.is_highlighted
                )
        self.y += height
        return [
            *(((x, top), (x, self.y)) for x in edges),
            *(((edges[0], y), (edges[-1], y)) for y in (top, self.y)),
        ]

    def add_footers(self, text: str = "") -> None:
        """Add `text` to every page, and a page number if there are several."""
        y = CONTENT_BOX.bottom + 12
        for number, page in enumerate(self.pages, 1):
            page.add_text(CONTENT_BOX.x, y, text, 8, "k")
            if len(self.pages) > 1:
                label = f"Page {number} of {len(self.pages)}"
                page.add_text(CONTENT_BOX.right, y, label, 8, "k", align=1)


def draw_segments(canvas: Canvas, segments: Sequence[Segment], color: str = "k") -> None:
    canvas.add_artist(LineCollection(segments, linewidths=0.5, colors=color))


def write_documents(
    documents: Iterable[Document], document_count: int, title: str, file: BinaryIO
) -> Work[None]:
    """Write `documents` to `file` as one PDF. A generator keeps only one of them in memory."""
    writer = PdfWriter(file, title)
    for index, document in enumerate(documents):
        for page in document.pages:
            yield Progress(f"drawing {index + 1} of {document_count}", index / document_count)
            with plot_style_context():
                writer.add_page(page)
    with plot_style_context():
        writer.close()
