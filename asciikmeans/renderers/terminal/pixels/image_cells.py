"""Conversion of pixels to cells: background colors, or luminance glyphs if color is limited."""

import numpy as np
from numpy.typing import NDArray

from asciikmeans.arrays import Floats, Integers, Mask
from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas.frame import Frame, Size
from asciikmeans.renderers.terminal.canvas.palettes import (
    compute_luminance,
    quantize_to_xterm_colors,
)
from asciikmeans.renderers.terminal.canvas.styles import (
    DEFAULT_BACKGROUND,
    PIXEL_LOW_CONTRAST,
    RGB_COLOR_FLAG,
    TEXT,
)

_LUMINANCE_GLYPHS = np.array(list(" .:-=+x#%@"), object)


def fit_image_size(image_size: tuple[int, int], available_size: Size) -> Size:
    """Return the largest size in cells that keeps the aspect ratio of `image_size`.

    A cell is twice as tall as it is wide.
    """
    width, height = image_size
    scale = min(available_size[0] / (2 * width), available_size[1] / height)
    return max(round(2 * width * scale), 1), max(round(height * scale), 1)


def compute_sample_indices(pixel_count: int, cell_count: int, samples_per_cell: int) -> Integers:
    """Return the pixel indices to sample along one axis, shape (cell_count, samples_per_cell)."""
    pixel_offsets = (
        (np.arange(cell_count * samples_per_cell) + 0.5)
        * pixel_count
        / (cell_count * samples_per_cell)
    )
    return pixel_offsets.astype(np.intp).reshape(cell_count, samples_per_cell)


def encode_background_colors(colors: Floats, color_depth: ColorDepth) -> NDArray[np.uint32]:
    """Return the background role for each RGB triple in `colors`, shape (..., 3)."""
    colors = colors.clip(0, 255)
    channels = np.rint(
        quantize_to_xterm_colors(colors) if color_depth is ColorDepth.EIGHT_BIT else colors
    ).astype(np.uint32)
    return np.asarray(
        RGB_COLOR_FLAG + (channels[..., 0] << 16) + (channels[..., 1] << 8) + channels[..., 2],
        np.uint32,
    )


def render_pixels(colors: Floats, color_depth: ColorDepth, is_opaque: Mask | bool = True) -> Frame:
    """Render `colors`, shape (height, width, 3), with one cell per RGB triple."""
    frame = Frame((colors.shape[1], colors.shape[0]))
    if color_depth.has_tints:
        frame.background[:], frame.foreground[:] = (
            np.where(is_opaque, encode_background_colors(colors, color_depth), DEFAULT_BACKGROUND),
            PIXEL_LOW_CONTRAST,
        )
    else:
        levels = (compute_pixel_luminance(colors) * is_opaque * len(_LUMINANCE_GLYPHS)).astype(
            np.intp
        )
        frame.glyphs[:], frame.foreground[:] = (
            _LUMINANCE_GLYPHS[levels.clip(0, len(_LUMINANCE_GLYPHS) - 1)],
            TEXT,
        )
    return frame


def compute_pixel_luminance(colors: Floats) -> Floats:
    return compute_luminance(colors[..., 0], colors[..., 1], colors[..., 2])
