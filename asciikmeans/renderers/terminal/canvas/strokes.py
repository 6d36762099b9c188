"""Rasterization of straight lines into ASCII glyphs."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from asciikmeans.arrays import Floats, Integers, Mask

_HORIZONTAL_GLYPHS = np.array(list("'-."), object)  # top, middle and bottom of a cell


class RasterizedLines(NamedTuple):
    """The cells of rasterized lines, with the glyph and the line index of each cell."""

    x: Integers
    y: Integers
    glyphs: NDArray[np.object_]
    line_indices: Integers


def rasterize_lines(
    x: Integers, y: Floats | Integers, to_x: Integers, to_y: Floats | Integers
) -> RasterizedLines:
    """Rasterize the segments from (`x`, `y`) to (`to_x`, `to_y`), in cell coordinates.

    A shallow segment has one glyph per column, and a steep segment has one per row.
    """
    delta_x, delta_y = to_x - x, np.subtract(to_y, y)
    cell_counts = np.where(
        _is_shallow_slope(delta_x, delta_y), np.abs(delta_x), np.rint(np.abs(delta_y))
    ).astype(np.intp)
    line_indices = np.repeat(np.arange(len(x)), cell_counts)
    fractions = (
        np.arange(len(line_indices)) - np.repeat(np.cumsum(cell_counts) - cell_counts, cell_counts)
    ) / cell_counts[line_indices]
    exact_x, exact_y = (
        x[line_indices] + delta_x[line_indices] * fractions,
        y[line_indices] + delta_y[line_indices] * fractions,
    )
    glyphs, _ = select_slope_glyphs(delta_x[line_indices], delta_y[line_indices], exact_y)
    return RasterizedLines(
        np.rint(exact_x).astype(np.intp),
        np.floor(exact_y + 0.5).astype(np.intp),
        glyphs,
        line_indices,
    )


def select_slope_glyphs(
    delta_x: Floats | Integers, delta_y: Floats, y: Floats
) -> tuple[NDArray[np.object_], Mask]:
    """Return a glyph for each tangent (`delta_x`, `delta_y`), and a mask of shallow tangents.

    The fractional part of `y` selects the height of a shallow tangent's glyph within its cell.
    """

    slashes = np.where(np.sign(delta_x) * np.sign(delta_y) > 0, "\\", "/")
    steep_glyphs = np.where(np.abs(delta_x) < 0.4 * np.abs(delta_y), "|", slashes)
    is_shallow = _is_shallow_slope(delta_x, delta_y)
    return np.where(is_shallow, _HORIZONTAL_GLYPHS[compute_row_thirds(y)], steep_glyphs), is_shallow


def compute_row_thirds(y: Floats) -> Integers:
    """Return 0, 1 or 2 for each of `y` in the top, middle or bottom third of its row."""
    return np.floor((y + 0.5) * 3).astype(np.intp) % 3


def _is_shallow_slope(delta_x: Floats | Integers, delta_y: Floats) -> Mask:
    return np.asarray(np.abs(delta_y) <= 0.6 * np.abs(delta_x))
