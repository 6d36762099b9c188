"""A page on which text, shapes and axes are positioned in points, from the top left corner."""

import logging
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import matplotlib.figure
import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.font_manager import FontProperties
from matplotlib.patches import BoxStyle, FancyBboxPatch, Rectangle
from matplotlib.transforms import Affine2D
from numpy.typing import NDArray
from PIL import Image

from asciikmeans.renderers.matplotlib.fonts import find_missing_characters, get_font, measure_text
from asciikmeans.renderers.matplotlib.themes import Theme, choose_text_color

POINTS_PER_INCH = 72
LINE_HEIGHT = 1.3  # in font sizes
BASELINE_OFFSET = 0.36  # in font sizes, below the center of a line
_MIN_IMAGE_SIZE = 64  # pixels
_RC_PARAMETERS = {
    "text.parse_math": False,  # a $ in a user's text is a dollar sign
    "svg.fonttype": "none",  # keep text as text
    "svg.hashsalt": "asciikmeans",  # reproducible ids
    # Type 42 would be invalid for fonts with CFF outlines, such as Noto Sans CJK.
    "pdf.fonttype": 3,
    "text.hinting": "no_hinting",  # so that text has its measured width at any resolution
    "image.composite_image": False,
}


@contextmanager
def plot_style_context() -> Iterator[None]:
    """Apply this renderer's settings in place of the user's matplotlibrc."""
    # A fallback font may lack a bold face, and `Canvas` reports missing glyphs itself.
    logger = logging.getLogger("matplotlib.font_manager")
    level = logger.level
    logger.setLevel(logging.ERROR)
    try:
        with matplotlib.style.context(["default", _RC_PARAMETERS]), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing from font")
            yield
    finally:
        logger.setLevel(level)


class Box(NamedTuple):
    """A rectangle in points, with its top left corner at (`x`, `y`)."""

    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def center_x(self) -> float:
        return self.x + self.width / 2

    def apply_margins(
        self, left: float = 0, top: float = 0, right: float = 0, bottom: float = 0
    ) -> Box:
        width, height = self.width - left - right, self.height - top - bottom
        return Box(self.x + left, self.y + top, max(width, 1), max(height, 1))

    def center_box(self, width: float, height: float) -> Box:
        """Return a box of `width` and `height` with the same center."""
        return Box(self.center_x - width / 2, self.y + (self.height - height) / 2, width, height)

    def split_columns(self, weights: Sequence[float], gap: float) -> list[Box]:
        """Return columns whose widths are proportional to `weights`, `gap` points apart."""
        unit, x, columns = (self.width - gap * (len(weights) - 1)) / sum(weights), self.x, []
        for weight in weights:
            columns.append(Box(x, self.y, weight * unit, self.height))
            x += weight * unit + gap
        return columns

    def split_rows(self, weights: Sequence[float], gap: float) -> list[Box]:
        columns = Box(self.y, self.x, self.height, self.width).split_columns(weights, gap)
        return [Box(x, y, width, height) for y, x, height, width in columns]


def measure_badge(text: str, size: float) -> tuple[float, float]:
    """Return the width and height of `Canvas.add_badge`."""
    return measure_text(text, size, is_bold=True) + 0.5 * size, 1.3 * size


class _TextLayer(Artist):
    """Left-aligned strings at known positions. It is ten times faster than `Text` artists."""

    zorder = 5

    def __init__(self) -> None:
        super().__init__()
        self.items: list[tuple[tuple[float, float], str, FontProperties, str, int]] = []

    def draw(self, renderer: RendererBase) -> None:
        context, height = renderer.new_gc(), renderer.get_canvas_width_height()[1]
        for start, text, font, color, angle in self.items:
            x, y = self.get_transform().transform(start)
            context.set_foreground(color)
            renderer.draw_text(context, x, height - y if renderer.flipy() else y, text, font, angle)
        context.restore()


class Canvas:
    """A matplotlib figure of `size` points. Create and save it in `plot_style_context`."""

    def __init__(self, size: tuple[float, float], theme: Theme, font_size: float = 16) -> None:
        self.box, self.theme, self.font_size = Box(0, 0, *size), theme, font_size
        self.missing_characters: set[str] = set()
        self.page_index = 0  # of a table that is too large for one page
        self.figure = matplotlib.figure.Figure(
            (size[0] / POINTS_PER_INCH, size[1] / POINTS_PER_INCH),
            POINTS_PER_INCH,
            facecolor=theme.background,
        )
        to_fractions = Affine2D().scale(1 / size[0], -1 / size[1]).translate(0, 1)
        self.transform = to_fractions + self.figure.transFigure
        self._text_layer = _TextLayer()
        self.add_artist(self._text_layer)

    def add_artist(self, artist: Artist) -> None:
        """Add `artist`, whose coordinates are in points."""
        artist.set_transform(self.transform)
        self.figure.add_artist(artist)

    def get_font(
        self, text: str, size: float, is_bold: bool = False, is_monospace: bool = False
    ) -> FontProperties:
        """Return the font for `text`, and record its characters that no font has."""
        self.missing_characters |= find_missing_characters(text)
        return get_font(text, size, is_bold, is_monospace)

    def add_text(
        self,
        x: float,
        y: float,
        text: str,
        size: float,
        color: str = "",
        *,
        align: float = 0,
        is_bold: bool = False,
        is_monospace: bool = False,
        is_vertical: bool = False,
    ) -> float:
        """Add one line that is vertically centered on `y`, and return its width.

        `align` is the fraction of the width that lies to the left of `x`.
        """
        width = measure_text(text, size, is_bold, is_monospace)
        if text.strip():
            font = self.get_font(text, size, is_bold, is_monospace)
            along, across = -align * width, BASELINE_OFFSET * size  # to the start of the baseline
            start = (x + across, y - along) if is_vertical else (x + along, y + across)
            self._text_layer.items.append(
                (start, text, font, color or self.theme.text, 90 * is_vertical)
            )
        return width

    def add_lines(self, box: Box, lines: Sequence[str], size: float, **options: Any) -> Box:
        """Add `lines` at the top of `box`, and return the part of `box` below them."""
        for index, line in enumerate(lines):
            self.add_text(box.x, box.y + (index + 0.5) * size * LINE_HEIGHT, line, size, **options)
        return box.apply_margins(top=len(lines) * size * LINE_HEIGHT)

    def add_rectangle(self, box: Box, color: str, is_outline: bool = False) -> None:
        line_width = 2.5 if is_outline else 0
        self.add_artist(
            Rectangle(
                box[:2],
                *box[2:],
                color=color,
                fill=not is_outline,
                lw=line_width,
                zorder=3 if is_outline else -1,
            )
        )

    def add_badge(self, center: Sequence[float], text: str, size: float, color: str) -> None:
        """Add `text` on a rounded box of `color`, as the terminal shows a centroid label."""
        (x, y), (width, height), radius = center, measure_badge(text, size), size / 5
        corner = x - width / 2 + radius, y - height / 2 + radius
        self.add_artist(
            FancyBboxPatch(
                corner,
                width - 2 * radius,
                height - 2 * radius,
                boxstyle=BoxStyle.Round(radius),
                facecolor=color,
                edgecolor=self.theme.background,
                linewidth=0.8,
                zorder=4,
            )
        )
        self.add_text(x, y, text, size, choose_text_color(color), align=0.5, is_bold=True)

    def add_axes(self, box: Box) -> Axes:
        width, height = self.box[2:]
        return self.figure.add_axes(
            (box.x / width, 1 - box.bottom / height, box.width / width, box.height / height),
            facecolor="none",
        )

    def claim_user_axes(
        self, box: Box, limits: Sequence[float], labels: Sequence[str | None]
    ) -> Axes | None:
        """Return the user's own axes, if this canvas draws on one, set up as the plot area `box`.

        `limits` are left, right, bottom and top. An axis whose label is None has no ticks.
        """
        return None

    def add_image(self, box: Box, pixels: NDArray[np.uint8]) -> None:
        """Fill `box` with RGBA `pixels`, which vector formats embed without resampling."""
        self.add_artist(_PixelImage(box, pixels))


class _PixelImage(Artist):
    """An image without axes, which are slow to create. Each pixel stays a sharp square."""

    def __init__(self, box: Box, pixels: NDArray[np.uint8]) -> None:
        super().__init__()
        self._box, self._pixels = box, pixels[::-1]  # renderers expect the bottom row first

    def draw(self, renderer: RendererBase) -> None:
        box, context = self._box, renderer.new_gc()
        (x, y), (right, top) = self.get_transform().transform(
            [(box.x, box.bottom), (box.right, box.y)]
        )
        width, height = right - x, top - y
        if renderer.option_scale_image():
            # Enlarge small images, because some viewers interpolate between pixels.
            factor = max(_MIN_IMAGE_SIZE // max(self._pixels.shape[:2]), 1)
            pixels = self._pixels.repeat(factor, axis=0).repeat(factor, axis=1)
            renderer.draw_image(context, x, y, pixels, Affine2D().scale(width, height))
        else:
            size = max(round(width), 1), max(round(height), 1)
            is_reduced = size[0] < self._pixels.shape[1]
            method = Image.Resampling.BOX if is_reduced else Image.Resampling.NEAREST
            image = Image.fromarray(self._pixels).resize(size, method)
            renderer.draw_image(context, round(x), round(y), np.array(image))
        context.restore()
