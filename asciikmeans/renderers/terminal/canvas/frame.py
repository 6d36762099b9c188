"""A rectangular buffer of glyphs and style roles."""

from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.renderers.terminal.canvas.styles import (
    DEFAULT_BACKGROUND,
    INVERSE,
    PANEL,
    SOLID,
    TEXT,
)
from asciikmeans.renderers.terminal.canvas.text_layout import (
    Line,
    measure_text_width,
    split_into_cells,
    truncate_text,
)
from asciikmeans.text import find_centroid_labels

Size = tuple[int, int]
StyledSegment = tuple[str, int, int]  # text, foreground, background


class Rect(NamedTuple):
    """A rectangle measured in cells, with its top left corner at (`x`, `y`)."""

    x: int
    y: int
    width: int
    height: int

    @property
    def size(self) -> Size:
        return self.width, self.height

    def get_centered_origin(self, size: Size) -> tuple[int, int]:
        """Return the top left corner that centers an area of `size` in this rectangle."""
        free_width, free_height = max(self.width - size[0], 0), max(self.height - size[1], 0)
        return self.x + free_width // 2, self.y + free_height // 2

    def contains_cell(self, x: int, y: int) -> bool:
        return 0 <= x - self.x < self.width and 0 <= y - self.y < self.height


class Bitmap(NamedTuple):
    """A raster image that replaces the cells of `rect` in output formats that support images."""

    rect: Rect
    get_pixels: Callable[[], NDArray[np.uint8]]  # shape (height, width, 4), RGBA


class Frame:
    """A grid of cells, each with a glyph, a foreground role and a background role.

    Drawing is clipped to the grid, so it cannot fail at any screen size.
    """

    def __init__(self, size: Size, background: int = DEFAULT_BACKGROUND) -> None:
        self.width, self.height = max(size[0], 0), max(size[1], 0)
        self.glyphs = np.empty((self.height, self.width), object)
        self.glyphs.fill(" ")
        self.foreground = np.full(self.glyphs.shape, TEXT, np.uint8)
        self.background = np.full(self.glyphs.shape, background, np.uint32)
        self.hit_regions: dict[str, tuple[Rect, Any]] = {}  # name -> (click target, payload)
        self.bitmaps: list[Bitmap] = []

    def write_text(
        self, x: int, y: int, text: str, foreground: int = TEXT, background: int | None = None
    ) -> int:
        """Write one line of `text` at cell (`x`, `y`) and return the column after it."""
        cells = split_into_cells(truncate_text(text, self.width - x))
        if cells and x >= 0 and 0 <= y < self.height:
            self.glyphs[y, x : x + len(cells)] = cells
            self.foreground[y, x : x + len(cells)] = foreground
            if background is not None:
                self.background[y, x : x + len(cells)] = background
        return x + len(cells)

    def write_lines(self, x: int, y: int, lines: Iterable[Line]) -> None:
        for row, line in enumerate(lines, y):
            column = x
            for text, foreground in line:
                column = self.write_labeled_text(column, row, text, foreground)

    def write_labeled_text(self, x: int, y: int, text: str, foreground: int = TEXT) -> int:
        """Write `text` like `write_text`, styling each centroid label (`*2`) in its color."""
        end = self.write_text(x, y, text, foreground)
        for match, cluster in find_centroid_labels(text):
            if (label_x := x + measure_text_width(text[: match.start()])) + len(match[0]) <= end:
                self.write_text(label_x, y, match[0], INVERSE, SOLID + get_hue_offset(cluster))
        return end

    def fill_rect(self, rect: Rect, background: int, glyph: str = " ") -> None:
        """Fill `rect` with `background` and `glyph`."""
        x, y = max(rect.x, 0), max(rect.y, 0)
        cell_index = np.s_[y : max(rect.y + rect.height, 0), x : max(rect.x + rect.width, 0)]
        self.glyphs[cell_index], self.background[cell_index] = glyph, background

    def set_cells(
        self,
        x: Any,
        y: Any,
        glyphs: Any,
        foreground: Any,
        background: Any = None,
        overwritable_glyphs: str | None = None,
    ) -> None:
        """Set the cells at (`x`, `y`) in order, broadcasting the array arguments.

        If `glyphs` or `background` is None, that layer is unchanged. If `overwritable_glyphs` is
        given, only cells that contain one of those glyphs are set.
        """
        keeps_glyphs = glyphs is None
        x, y, glyphs, foreground, backgrounds = np.broadcast_arrays(
            np.atleast_1d(x),
            y,
            np.asarray(glyphs, object),
            foreground,
            DEFAULT_BACKGROUND if background is None else background,
        )
        is_selected = (x >= 0) & (x < self.width) & (y >= 0) & (y < self.height)
        if overwritable_glyphs is not None:
            current_glyphs = self.glyphs[y[is_selected], x[is_selected]].tolist()
            is_selected[is_selected] = [glyph in overwritable_glyphs for glyph in current_glyphs]
        cell_index = y[is_selected], x[is_selected]
        self.foreground[cell_index] = foreground[is_selected]
        if not keeps_glyphs:
            self.glyphs[cell_index] = glyphs[is_selected]
        if background is not None:
            self.background[cell_index] = backgrounds[is_selected]

    def paste_frame(self, x: int, y: int, source_frame: Frame) -> None:
        """Copy the cells, bitmaps and hit regions of `source_frame` to (`x`, `y`)."""
        x, y = max(x, 0), max(y, 0)
        width, height = (
            min(source_frame.width, self.width - x),
            min(source_frame.height, self.height - y),
        )
        if width <= 0 or height <= 0:
            return
        target, source = np.s_[y : y + height, x : x + width], np.s_[:height, :width]
        self.glyphs[target] = source_frame.glyphs[source]
        self.foreground[target], self.background[target] = (
            source_frame.foreground[source],
            source_frame.background[source],
        )
        for rect, get_pixels in source_frame.bitmaps:
            self.bitmaps.append(Bitmap(rect._replace(x=rect.x + x, y=rect.y + y), get_pixels))
        for name, (rect, payload) in source_frame.hit_regions.items():
            self.hit_regions[name] = rect._replace(x=rect.x + x, y=rect.y + y), payload

    def extract_bitmaps(self) -> list[Bitmap]:
        """Return the fully visible bitmaps and clear the cells that they replace.

        A bitmap that is clipped or covered by a panel remains drawn as cells.
        """
        visible_bitmaps = [bitmap for bitmap in self.bitmaps if self._is_fully_visible(bitmap.rect)]
        for rect, _ in visible_bitmaps:
            self.fill_rect(rect, DEFAULT_BACKGROUND)
        return visible_bitmaps

    def paste_centered(self, rect: Rect, source_frame: Frame) -> None:
        self.paste_frame(
            *rect.get_centered_origin((source_frame.width, source_frame.height)), source_frame
        )

    def to_segment_rows(self) -> list[list[StyledSegment]]:
        """Return each row as the fewest single-style segments, which makes painting fast."""
        if not self.width:
            return [[] for _ in range(self.height)]
        # A space has no visible foreground, so it inherits that of the preceding glyph.
        has_own_style = self.glyphs != " "
        has_own_style[:, 0] = True
        has_own_style[:, 1:] |= self.background[:, 1:] != self.background[:, :-1]
        foreground = np.take_along_axis(
            self.foreground,
            np.maximum.accumulate(has_own_style * np.arange(self.width), axis=1),
            axis=1,
        )
        is_segment_start = np.ones(foreground.shape, bool)
        is_segment_start[:, 1:] = (foreground[:, 1:] != foreground[:, :-1]) | (
            self.background[:, 1:] != self.background[:, :-1]
        )
        starts = np.flatnonzero(is_segment_start).tolist()
        glyphs = self.glyphs.ravel().tolist()
        spans = map(slice, starts, [*starts[1:], None], strict=False)
        if (joined_text := "".join(glyphs)).isascii():  # each character occupies one cell
            texts = list(map(joined_text.__getitem__, spans))
        else:
            texts = ["".join(glyphs[span]) for span in spans]
        segments = list(
            zip(
                texts,
                foreground[is_segment_start].tolist(),
                self.background[is_segment_start].tolist(),
                strict=True,
            )
        )
        row_ends = np.cumsum(is_segment_start.sum(axis=1)).tolist()
        return [segments[start:end] for start, end in zip([0, *row_ends], row_ends, strict=False)]

    def _is_fully_visible(self, rect: Rect) -> bool:
        backgrounds = self.background[rect.y : rect.y + rect.height, rect.x : rect.x + rect.width]
        return backgrounds.shape == rect.size[::-1] and not (backgrounds == PANEL).any()

    def to_text(self) -> str:
        return "\n".join("".join(row).rstrip() for row in self.glyphs.tolist())
