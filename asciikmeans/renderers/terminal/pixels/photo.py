"""Rendering of a photograph in its original colors or quantized to its centroids."""

from functools import lru_cache

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.kinds import ImageKind
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.figures.images import Photo
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.renderers.terminal.canvas.frame import Bitmap, Frame, Rect, Size
from asciikmeans.renderers.terminal.pixels.image_cells import (
    compute_pixel_luminance,
    compute_sample_indices,
    fit_image_size,
    render_pixels,
)
from asciikmeans.text import CLUSTER_GLYPHS

_CLUSTER_GLYPH_ARRAY = np.array(list(CLUSTER_GLYPHS), object)
_SAMPLES_PER_CELL = 3, 5  # horizontal, vertical
_LUMINANCE_STYLES = np.array([styles.FAINT, styles.TEXT, styles.STRONG])


class ImageLayout:
    """The mapping from cells to sampled pixels for a photograph drawn at one size."""

    def __init__(self, dataset: Dataset, available_size: Size) -> None:
        assert isinstance(dataset.kind, ImageKind)
        self.dataset, self.pixel_rows = dataset, dataset.kind.get_row_indices()
        self.size = width, height = fit_image_size(dataset.kind.size, available_size)
        x_indices = compute_sample_indices(self.pixel_rows.shape[1], width, _SAMPLES_PER_CELL[0])
        y_indices = compute_sample_indices(self.pixel_rows.shape[0], height, _SAMPLES_PER_CELL[1])
        sampled_rows = self.pixel_rows[y_indices[:, None, :, None], x_indices[None, :, None, :]]
        self.sample_rows = sampled_rows.reshape(height, width, -1)  # dataset row indices, or -1
        self._is_valid_sample = self.sample_rows >= 0
        self.is_opaque = self._is_valid_sample.mean(axis=2) > 0.5

    def compute_cell_colors(self) -> Floats:
        """Return the mean color of each cell's samples, shape (height, width, 3)."""
        sums = (self.dataset.points[self.sample_rows] * self._is_valid_sample[..., None]).sum(
            axis=2
        )
        return np.asarray(sums / np.maximum(self._is_valid_sample.sum(axis=2), 1)[..., None])

    def compute_majority_labels(self, labels: Labels, k: int) -> Integers:
        """Return the most frequent of `labels` in each cell, shape (height, width)."""
        cell_count = self.size[0] * self.size[1]
        bin_indices = labels[self.sample_rows] + np.arange(0, cell_count * k, k).reshape(
            *self.size[::-1], 1
        )
        votes = np.bincount(bin_indices[self._is_valid_sample], minlength=cell_count * k)
        return np.asarray(votes.reshape(*self.size[::-1], k).argmax(axis=2))

    def get_point_cell(self, row: int) -> tuple[int, int]:
        ((y, x),) = np.argwhere(self.pixel_rows == row).tolist()
        height, width = self.pixel_rows.shape
        return int((x + 0.5) * self.size[0] / width), int((y + 0.5) * self.size[1] / height)

    def find_pixel_row(self, x: int, y: int, labels: Labels | None) -> int | None:
        """Return the row index of a pixel from the majority cluster of cell (`x`, `y`)."""
        rows = self.sample_rows[y, x][self._is_valid_sample[y, x]]
        if labels is not None and len(rows):
            rows = rows[labels[rows] == np.bincount(labels[rows]).argmax()]
        return int(rows[len(rows) // 2]) if len(rows) else None


get_image_layout = lru_cache(maxsize=6)(ImageLayout)


@lru_cache(maxsize=4)
def render_original_image(image_layout: ImageLayout, color_depth: ColorDepth) -> Frame:
    """Render the original image. The frame is cached, so callers must not modify it."""
    frame = render_pixels(image_layout.compute_cell_colors(), color_depth, image_layout.is_opaque)
    frame.bitmaps.append(
        Bitmap(Rect(0, 0, *image_layout.size), Photo(image_layout.dataset).compute_pixels)
    )
    return frame


def render_photo(photo: Photo, image_layout: ImageLayout, color_depth: ColorDepth) -> Frame:
    """Render each cell in the centroid color of its majority cluster."""
    labels, palette, display_numbers = photo.labels, photo.palette, photo.display_numbers
    if labels is None or palette is None or display_numbers is None:
        return render_original_image(image_layout, color_depth)
    clusters = image_layout.compute_majority_labels(labels, len(palette))
    frame = render_pixels(palette[clusters], color_depth, image_layout.is_opaque)
    if photo.shows_digits or not color_depth.has_tints:
        digits = _CLUSTER_GLYPH_ARRAY[display_numbers[clusters] % len(_CLUSTER_GLYPH_ARRAY)]
        frame.glyphs[:] = np.where(image_layout.is_opaque, digits, " ")
    if color_depth is ColorDepth.SIXTEEN:
        frame.foreground[:] = styles.DENSE + get_hue_offset(display_numbers[clusters])
    elif color_depth is ColorDepth.NONE:
        luminance_levels = np.searchsorted([0.3, 0.6], compute_pixel_luminance(palette))
        frame.foreground[:] = _LUMINANCE_STYLES[luminance_levels][clusters]
    if not photo.shows_digits:
        frame.bitmaps.append(Bitmap(Rect(0, 0, *image_layout.size), photo.compute_pixels))
    return frame


def draw_photo(photo: Photo, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    image_layout = get_image_layout(photo.dataset, (max(rect.width, 1), max(rect.height, 1)))
    frame.paste_centered(rect, render_photo(photo, image_layout, display.color_depth))
