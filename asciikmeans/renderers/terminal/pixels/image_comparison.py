"""The main screen for a photograph: the original, its `k`-color quantization and the palette."""

from collections.abc import Sequence

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.figures.images import PhotoComparison
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import (
    CURSOR,
    DIM,
    INVERSE,
    PIXEL_LOW_CONTRAST,
    SOLID,
    STRONG,
)
from asciikmeans.renderers.terminal.canvas.text_layout import truncate_text
from asciikmeans.renderers.terminal.page import draw_placeholder
from asciikmeans.renderers.terminal.pixels.image_cells import encode_background_colors
from asciikmeans.renderers.terminal.pixels.photo import (
    get_image_layout,
    render_original_image,
    render_photo,
)
from asciikmeans.text import CLUSTER_GLYPHS

_MIN_SWATCH_WIDTH = 8
_IMAGE_SPACING = 2


def draw_photo_comparison(
    comparison: PhotoComparison, frame: Frame, rect: Rect, display: DisplayOptions
) -> None:
    frame.paste_frame(rect.x, rect.y, _render_photo_comparison(comparison, rect.size, display))


def _render_photo_comparison(
    comparison: PhotoComparison, available_size: Size, display: DisplayOptions
) -> Frame:
    frame, photo, k = Frame(available_size), comparison.quantized, comparison.k
    swatches_per_row = max(available_size[0] // _MIN_SWATCH_WIDTH, 1)
    swatch_rows = (
        -(-k // swatches_per_row) if k <= swatches_per_row * max(available_size[1] // 9, 1) else 0
    )
    image_height = max(available_size[1] - 1 - max(swatch_rows, 1), 1)
    image_layout = get_image_layout(
        photo.dataset, (max((available_size[0] - _IMAGE_SPACING) // 2, 1), image_height)
    )
    (width, height), top = image_layout.size, (image_height - image_layout.size[1]) // 2
    left = Rect(max(available_size[0] - _IMAGE_SPACING, 0) // 2 - width, top + 1, width, height)
    right = left._replace(x=left.x + width + _IMAGE_SPACING)
    frame.paste_frame(left.x, left.y, render_original_image(image_layout, display.color_depth))
    _draw_image_title(frame, left.x, top, comparison.ORIGINAL_TITLES, right.x - 1, DIM)
    if photo.labels is None:
        draw_placeholder(frame, right, truncate_text(comparison.NO_CLUSTERS_TEXT, width))
    else:
        frame.paste_frame(right.x, right.y, render_photo(photo, image_layout, display.color_depth))
        _draw_image_title(
            frame,
            right.x,
            top,
            comparison.quantized_titles,
            available_size[0],
            STRONG,
        )
    cursor = (
        display.cursor
        if photo.marked_row is None
        else image_layout.get_point_cell(photo.marked_row)
    )
    for name, image_rect in (("pixels", left), ("pixels again", right)):
        frame.hit_regions[name] = image_rect, image_layout
        if cursor and Rect(0, 0, width, height).contains_cell(*cursor):
            x, y = image_rect.x + cursor[0], image_rect.y + cursor[1]
            frame.set_cells([x - 1, x + 1], y, [">", "<"], INVERSE, CURSOR)
    if photo.palette is not None:
        palette_rect = Rect(0, left.y + height, available_size[0], swatch_rows)
        if swatch_rows:
            _draw_palette_swatches(frame, palette_rect, photo.legend, k)
        else:
            _draw_palette_strip(
                frame, palette_rect, comparison.sizes, photo.palette, display.color_depth
            )
    return frame


def _draw_image_title(
    frame: Frame, x: int, y: int, title_variants: Sequence[str], end_x: int, foreground: int
) -> None:
    """Draw the first of `title_variants` that fits before `end_x`, or truncate the last."""
    text = next((title for title in title_variants if x + len(title) <= end_x), title_variants[-1])
    frame.write_text(x, y, truncate_text(text, end_x - x), foreground)


def _draw_palette_swatches(frame: Frame, rect: Rect, legend: Sequence[str], k: int) -> None:
    swatches_per_row = -(-k // rect.height)
    swatch_width = min((rect.width + 1) // swatches_per_row, 24)
    left = (rect.width + 1 - swatch_width * swatches_per_row) // 2
    for cluster, text in enumerate(legend):
        row, column = divmod(cluster, swatches_per_row)
        text = f" {text}" if len(text) < swatch_width - 1 else text
        background = SOLID + get_hue_offset(cluster)
        frame.write_text(
            left + column * swatch_width,
            rect.y + row,
            text.ljust(swatch_width - 1),
            INVERSE,
            background,
        )


def _draw_palette_strip(
    frame: Frame, rect: Rect, pixel_counts: Integers | None, colors: Floats, color_depth: ColorDepth
) -> None:
    """Draw an unlabeled strip in which each color's width is proportional to its cluster size."""
    sizes = np.ones(len(colors)) if pixel_counts is None else pixel_counts
    cell_centers = (np.arange(rect.width) + 0.5) / rect.width * sizes.sum()
    clusters = np.searchsorted(np.cumsum(sizes), cell_centers)
    glyphs = [CLUSTER_GLYPHS[cluster % len(CLUSTER_GLYPHS)] for cluster in clusters.tolist()]
    foreground, background = (
        (PIXEL_LOW_CONTRAST, encode_background_colors(colors, color_depth)[clusters])
        if color_depth.has_tints
        else (DIM, None)
    )
    frame.set_cells(np.arange(rect.width), rect.y, glyphs, foreground, background)
