"""Photographs and grids of small images."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.kinds import ImageKind
from asciikmeans.figures.images import Photo, Tile, TileGrid, TileRows, to_rgba
from asciikmeans.renderers.matplotlib.canvas import Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_text, truncate_to_width
from asciikmeans.renderers.matplotlib.themes import choose_text_color, format_rgb_color

_MAX_PHOTO_SIZE = 1200  # pixels; a slide cannot show more
_MAX_LEGEND_ITEMS = 8
_MAX_TILES_PER_ROW = 7
_MIN_LABEL_SIZE = 9  # points


def plot_photo(photo: Photo, canvas: Canvas, box: Box) -> Box:
    """Draw `photo` above a row for its palette, which is reserved so that photographs align."""
    pixels, legend_height = photo.compute_pixels(), 1.9 * canvas.font_size
    (height, width), image_area = pixels.shape[:2], box.apply_margins(bottom=legend_height)
    scale = min(image_area.width / width, image_area.height / height)
    image_box = image_area.center_box(width * scale, height * scale)
    stride = -(-max(width, height) // _MAX_PHOTO_SIZE)
    detailed = photo.detailed_pixels
    canvas.add_image(image_box, pixels[::stride, ::stride] if detailed is None else detailed)
    if photo.marked_row is not None:
        assert isinstance(photo.dataset.kind, ImageKind)
        for y, x in np.argwhere(photo.dataset.kind.get_row_indices() == photo.marked_row) + 0.5:
            marker_box = Box(image_box.x + x * scale - 7, image_box.y + y * scale - 7, 14, 14)
            canvas.add_rectangle(marker_box, canvas.theme.band, is_outline=True)
    if photo.palette is not None:
        legend_box = Box(image_box.x, image_box.bottom + 5, image_box.width, legend_height - 5)
        _draw_palette(photo.palette, photo.legend, canvas, legend_box)
    return image_box.apply_margins(bottom=-legend_height)


def _draw_palette(palette: Floats, legend: Sequence[str], canvas: Canvas, box: Box) -> None:
    swatches = box.split_columns([1] * len(palette), 0)
    for cluster, (swatch, channels) in enumerate(zip(swatches, palette, strict=True)):
        color = format_rgb_color(channels)
        canvas.add_rectangle(swatch, color)
        if legend and len(palette) <= _MAX_LEGEND_ITEMS:
            size = min(0.8 * canvas.font_size, 0.9 * swatch.width / measure_text("*0 00%", 1))
            y, text_color = swatch.y + swatch.height / 2, choose_text_color(color)
            canvas.add_text(swatch.center_x, y, legend[cluster], size, text_color, align=0.5)


def plot_tile_grid(panel: TileGrid, canvas: Canvas, box: Box) -> Box:
    """Draw all tiles of `panel` in the grid that makes them largest."""
    (width, height), slot_count = panel.image_size, panel.slot_count
    label_height = 1.7 * min(canvas.font_size, box.height / math.sqrt(slot_count) / 5)

    def compute_scale(column_count: int) -> float:
        row_height = box.height / -(-slot_count // column_count) - label_height
        return min(0.88 * box.width / column_count / width, row_height / height)

    column_count = max(range(1, slot_count + 1), key=compute_scale)
    row_count, scale = -(-slot_count // column_count), max(compute_scale(column_count), 0.01)
    pitch = min(box.width / column_count, 1.6 * width * scale), height * scale + label_height
    grid_box = box.center_box(pitch[0] * column_count, pitch[1] * row_count)
    labels, size = _fit_tile_labels(panel.tiles, pitch[0] - 4, label_height / 1.7)
    for index, (tile, label) in enumerate(zip(panel.tiles, labels, strict=True)):
        row, column = divmod(index, column_count)
        slot = Box(
            grid_box.x + column * pitch[0], grid_box.y + row * pitch[1], pitch[0], height * scale
        )
        canvas.add_image(
            slot.center_box(width * scale, slot.height), to_rgba(panel.compute_gray_colors(tile))
        )
        color = canvas.theme.get_label_color(label)
        canvas.add_text(slot.center_x, slot.bottom + 0.8 * size, label, size, color, align=0.5)
    return grid_box


def plot_tile_rows(panel: TileRows, canvas: Canvas, box: Box) -> Box:
    slot_count = min(max(round(box.width / box.height * 2.6), 3), _MAX_TILES_PER_ROW)
    for row, row_box in zip(panel.rows, box.split_rows((1, 1), 0), strict=False):
        visible_row = replace(row, tiles=row.tiles[:slot_count], slot_count=slot_count)
        plot_tile_grid(visible_row, canvas, row_box)
    return box


def _fit_tile_labels(
    tiles: Sequence[Tile], width: float, max_size: float
) -> tuple[list[str], float]:
    """Return the longest variant of the labels that fits `width` legibly, and its font size."""
    for variant_index in (-3, -2, -1):
        labels = [tile.label_variants[variant_index:][0] for tile in tiles]
        size = min(max_size, width / max((measure_text(label, 1) for label in labels), default=1))
        if size >= 0.8 * max_size:
            break
    size = max(size, min(_MIN_LABEL_SIZE, max_size))
    return [truncate_to_width(label, width, size) for label in labels], size
