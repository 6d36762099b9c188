"""A table of text that is split into pages."""

from collections.abc import Sequence

from asciikmeans.renderers.terminal.canvas.frame import Frame, Size
from asciikmeans.renderers.terminal.canvas.styles import DIM, PANEL, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width, wrap_text

_COLUMN_SPACING = 2


class PagedTable:
    """A table split into pages that repeat the first row and column.

    Long names are wrapped, never truncated.
    """

    def __init__(self, rows: Sequence[Sequence[str]], available_size: Size) -> None:
        self._rows, self._available_size = rows, available_size
        first_column_width = min(
            max(measure_text_width(row[0]) for row in rows), available_size[0] // 2
        )
        self._column_widths = [first_column_width]
        for heading, *values in list(zip(*rows, strict=True))[1:]:
            heading_width = min(
                measure_text_width(heading),
                available_size[0] - first_column_width - _COLUMN_SPACING,
            )
            self._column_widths.append(max([heading_width, *map(measure_text_width, values)]))
        self._row_heights = [max(len(wrap_text(row[0], first_column_width)), 1) for row in rows]
        headings = zip(rows[0], self._column_widths, strict=True)
        self._row_heights[0] = max(1, *(len(wrap_text(*heading)) for heading in headings))
        column_groups = _group_indices_by_page(
            [width + _COLUMN_SPACING for width in self._column_widths],
            available_size[0] - first_column_width,
        )
        row_groups = _group_indices_by_page(
            self._row_heights, available_size[1] - self._row_heights[0]
        )
        self._pages = [
            (page_rows, columns) for page_rows in row_groups for columns in column_groups
        ]

    def __len__(self) -> int:
        return len(self._pages)

    @property
    def height(self) -> int:
        return min(sum(self._row_heights), self._available_size[1])

    def render_page(self, page_index: int) -> Frame:
        frame, y = Frame((self._available_size[0], self.height), PANEL), 0
        rows, columns = self._pages[page_index % len(self)]
        for row in [0, *rows]:
            end = 0
            for column in [0, *columns]:
                column_width = self._column_widths[column]
                end += column_width + _COLUMN_SPACING if column else column_width
                for line_index, text in enumerate(wrap_text(self._rows[row][column], column_width)):
                    x = end - measure_text_width(text) if column else 0
                    frame.write_labeled_text(
                        x, y + line_index, text, TEXT if row and column else DIM
                    )
            y += self._row_heights[row]
        return frame


def _group_indices_by_page(sizes: list[int], available_length: int) -> list[list[int]]:
    """Group the indices of `sizes`, except 0, into pages that fit `available_length`."""
    groups: list[list[int]] = [[]]
    used_length = 0
    for index, size in enumerate(sizes[1:], 1):
        if groups[-1] and used_length + size > available_length:
            groups.append([])
            used_length = 0
        groups[-1].append(index)
        used_length += size
    return groups
