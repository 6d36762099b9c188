"""The widget that paints frames."""

from functools import lru_cache
from itertools import takewhile

from rich.segment import Segment
from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget

from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas.ansi import get_terminal_style
from asciikmeans.renderers.terminal.canvas.frame import Frame, StyledSegment
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width as text_width


class Canvas(Widget):
    """A widget that displays frames and refreshes only the changed parts of each row."""

    ALLOW_SELECT = False
    DEFAULT_CSS = "Canvas { width: 100%; height: 100%; }"

    def __init__(self) -> None:
        super().__init__()
        self._rows: list[list[StyledSegment]] = []
        self._strips: list[Strip] = []
        self._theme: str | None = None

    def paint_frame(self, frame: Frame, theme: str, depth: ColorDepth) -> None:
        rows = frame.to_segment_rows()
        if theme != self._theme or len(rows) != len(self._rows):
            self._rows, self._strips = [[] for _ in rows], [Strip.blank(frame.width)] * len(rows)
        dirty_rows = [y for y, row in enumerate(rows) if row != self._rows[y]]
        regions = [_find_changed_region(rows[y], self._rows[y], y, frame.width) for y in dirty_rows]
        self._rows, self._theme = rows, theme
        for y in dirty_rows:
            self._strips[y] = Strip(
                [_create_segment(segment, theme, depth) for segment in rows[y]], frame.width
            )
        if dirty_rows:
            self.refresh(*regions)

    def render_lines(self, crop: Region) -> list[Strip]:
        """Return the rows in `crop`.

        They are fully styled, so Textual's styling pass is skipped.
        """
        return [self.render_line(y).crop(crop.x, crop.right) for y in crop.line_range]

    def render_line(self, y: int) -> Strip:
        return self._strips[y] if y < len(self._strips) else Strip.blank(self.size.width)


def _find_changed_region(
    row: list[StyledSegment], previous_row: list[StyledSegment], y: int, width: int
) -> Region:
    """Return the region from the first changed segment of `row` to the right edge.

    This avoids resending the original image on the left of the screen.
    """
    common_prefix = takewhile(lambda pair: pair[0] == pair[1], zip(row, previous_row, strict=False))
    x = text_width("".join(segment[0] for segment, _ in common_prefix))
    x = x if x < width else 0
    return Region(x, y, width - x, 1)


@lru_cache(maxsize=20_000)
def _create_segment(segment: StyledSegment, theme: str, depth: ColorDepth) -> Segment:
    return Segment(segment[0], get_terminal_style(segment[1], segment[2], theme, depth))
