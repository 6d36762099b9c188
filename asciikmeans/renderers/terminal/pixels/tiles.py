"""Rendering of points and centroids that are small grayscale images."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from asciikmeans.arrays import Floats
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.figures.images import Tile, TileGrid, TileRows, to_rgba
from asciikmeans.renderers.terminal.canvas.frame import Bitmap, Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width as text_width
from asciikmeans.renderers.terminal.page import format_page_indicator
from asciikmeans.renderers.terminal.pixels.image_cells import (
    compute_sample_indices,
    fit_image_size,
    render_pixels,
)

_MIN_TILE_HEIGHT = 4  # rows; smaller tiles are unrecognizable, so the grid is paged instead
_SIDE_LABEL_HEIGHT_THRESHOLD = 8
_TILE_SPACING = _CENTROID_LABEL_WIDTH = 2


class TileLayout(NamedTuple):
    """The dimensions of a grid of labeled tiles."""

    column_count: int
    row_count: int
    tile_size: Size
    has_side_labels: bool = False


def draw_tile_grid(panel: TileGrid, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    size = max(rect.width, 1), max(rect.height, 1)
    frame.paste_frame(rect.x, rect.y, _render_tiles(panel, size, display))


def draw_tile_rows(panel: TileRows, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    size, display = (rect.width, max(rect.height // 2, 1)), replace(display, page_index=None)
    for index, row in enumerate(panel.rows):
        max_tile_width = _compute_tile_layout(row.image_size, 1, size).tile_size[0]
        slot_count = max(rect.width // max(max_tile_width, 12), 2)
        visible_row = replace(row, tiles=row.tiles[:slot_count], slot_count=slot_count)
        frame.paste_frame(
            rect.x, rect.y + index * size[1], _render_tiles(visible_row, size, display)
        )


def _render_tiles(panel: TileGrid, available_size: Size, display: DisplayOptions) -> Frame:
    """Render one page of tiles, or only the first if `display.page_index` is None."""
    tiles, slot_count = panel.tiles, panel.slot_count
    page_index, color_depth = display.page_index, display.color_depth
    frame, grid = (
        Frame(available_size),
        _compute_tile_layout(panel.image_size, slot_count, available_size),
    )
    if grid.column_count * grid.row_count < slot_count and page_index is not None:
        available_size = available_size[0], available_size[1] - 1
        grid = _compute_tile_layout(panel.image_size, slot_count, available_size)
    tiles_per_page = grid.column_count * grid.row_count
    page_count = -(-len(tiles) // tiles_per_page)
    frame.write_lines(
        1, available_size[1], [format_page_indicator(page_index or 0, page_count, display)]
    )
    (width, height), side_label_width = grid.tile_size, _CENTROID_LABEL_WIDTH * grid.has_side_labels
    slot_size = width + side_label_width, height + (not side_label_width)
    pitch_x = min(available_size[0] // grid.column_count, slot_size[0] + 6)
    pitch_y = min(max((available_size[1] + 1) // grid.row_count, slot_size[1]), slot_size[1] + 1)
    grid_size = (
        pitch_x * (grid.column_count - 1) + slot_size[0],
        pitch_y * (grid.row_count - 1) + slot_size[1],
    )
    left, top = Rect(0, 0, *available_size).get_centered_origin(grid_size)
    variant_index = _select_label_variant(tiles, side_label_width or pitch_x - 1)
    for index, tile in enumerate(
        tiles[(page_index or 0) % page_count * tiles_per_page :][:tiles_per_page]
    ):
        row, column = divmod(index, grid.column_count)
        slot_rect = Rect(left + column * pitch_x, top + row * pitch_y, *slot_size)
        frame.paste_frame(
            slot_rect.x + side_label_width,
            slot_rect.y,
            _render_tile(panel.compute_gray_colors(tile), grid.tile_size, color_depth),
        )
        label = (
            tile.label_variants[max(variant_index, -len(tile.label_variants))]
            if variant_index
            else ""
        )
        frame.write_labeled_text(
            slot_rect.x, slot_rect.y if side_label_width else slot_rect.y + height, label, TEXT
        )
        if tile.cluster is not None:
            frame.hit_regions[f"open {tile.cluster}"] = slot_rect, tile.cluster
    return frame


@lru_cache(maxsize=16)
def _compute_tile_layout(
    image_size: tuple[int, int], slot_count: int, available_size: Size
) -> TileLayout:
    """Return the grid with the largest tile size at which `slot_count` tiles fit.

    If that size is too small, return the largest grid of minimum-size tiles.
    """

    def compute_tile_size(column_count: int, label_rows: int = 1) -> Size:
        row_count = -(-slot_count // column_count)
        return _fit_integer_scale(
            image_size,
            (
                available_size[0] // column_count - _TILE_SPACING,
                available_size[1] // row_count - label_rows,
            ),
        )

    column_count = max(
        range(1, slot_count + 1), key=lambda column_count: compute_tile_size(column_count)[::-1]
    )
    row_count, size = -(-slot_count // column_count), compute_tile_size(column_count)
    # If the image is downsampled vertically, side labels free a row for more resolution.
    has_side_labels = (
        row_count > 1
        and size[1] < min(compute_tile_size(column_count, 0)[1], image_size[1])
        and size[1] < _SIDE_LABEL_HEIGHT_THRESHOLD
    )
    size = compute_tile_size(column_count, 0) if has_side_labels else size
    if size[1] >= min(_MIN_TILE_HEIGHT, image_size[1]) and size[0] > 1:
        return TileLayout(-(-slot_count // row_count), row_count, size, has_side_labels)
    size = fit_image_size(
        image_size, (available_size[0], min(_MIN_TILE_HEIGHT, available_size[1] - 1))
    )
    return TileLayout(
        max(available_size[0] // (size[0] + _TILE_SPACING), 1),
        max(available_size[1] // (size[1] + 1), 1),
        size,
    )


def _select_label_variant(tiles: Sequence[Tile], available_width: int) -> int:
    """Return the negative index of the longest label variant that fits all `tiles`, or 0."""
    for variant_index in (-3, -2, -1):
        if all(
            text_width(tile.label_variants[variant_index:][0]) <= available_width for tile in tiles
        ):
            return variant_index
    return 0


def _fit_integer_scale(image_size: tuple[int, int], available_size: Size) -> Size:
    """Return a tile size with an integer number of rows per pixel, if one fits.

    Up to one cell may be cropped from the left and right edges.
    """
    width, height = fit_image_size(
        image_size, (available_size[0] + _TILE_SPACING, available_size[1])
    )
    if scale := height // image_size[1]:
        return min(2 * scale * image_size[0], available_size[0]), scale * image_size[1]
    return min(width, max(available_size[0], 1)), height


def _render_tile(gray: Floats, size: Size, color_depth: ColorDepth) -> Frame:
    height, width = gray.shape[:2]
    uncropped_width = max(
        fit_image_size((width, height), (size[0] + _TILE_SPACING, size[1]))[0], size[0]
    )
    x_indices = compute_sample_indices(width, uncropped_width, 4 if uncropped_width < width else 1)[
        (uncropped_width - size[0]) // 2 :
    ][: size[0]]
    colors = (
        gray[compute_sample_indices(height, size[1], 6)].mean(axis=1)[:, x_indices].mean(axis=2)
    )
    frame = render_pixels(colors, color_depth)
    frame.bitmaps.append(Bitmap(Rect(0, 0, *size), lambda: to_rgba(gray)))
    return frame
