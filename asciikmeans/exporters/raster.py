"""This module rasterizes slides and encodes them as PNG or GIF."""

import re
from base64 import b64encode
from functools import cache
from importlib.util import find_spec
from io import BytesIO
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy.typing import NDArray
from PIL import GifImagePlugin, Image, ImageChops, ImageDraw, ImageFont

from asciikmeans.exporters.deck import PLOT_STYLE, SECONDS_PER_STEP, Slide, SlideDeck
from asciikmeans.renderers.terminal.canvas.frame import Frame
from asciikmeans.renderers.terminal.canvas.palettes import resolve_cell_style
from asciikmeans.work import Work
lazy from asciikmeans.renderers.matplotlib.canvas import Canvas, plot_style_context
lazy from asciikmeans.renderers.matplotlib.fonts import (
    find_font_for_character,
    find_missing_characters,
    measure_text,
)
lazy from asciikmeans.renderers.matplotlib.output import rasterize_canvas
lazy from asciikmeans.renderers.matplotlib.themes import THEMES


def convert_pixels_to_image(pixels: NDArray[np.uint8]) -> Image.Image:
    """Return RGBA `pixels` (height, width, 4) as an image, in RGB mode if no alpha value is 0."""
    image = Image.fromarray(pixels)
    return image.convert("RGB") if image.getchannel("A").getextrema()[0] else image


def encode_data_uri(pixels: NDArray[np.uint8]) -> str:
    """Return RGBA `pixels` (height, width, 4) as a base64 PNG data URI."""
    image, file = convert_pixels_to_image(pixels), BytesIO()
    if image.mode == "RGB" and image.getcolors(256):  # a palette PNG is a third of the size
        image = convert_to_palette(image)
    image.save(file, "PNG")
    return f"data:image/png;base64,{b64encode(file.getvalue()).decode()}"


def convert_to_palette(image: Image.Image) -> Image.Image:
    """Return the RGB `image` as a palette image with at most 256 colors.

    All colors are preserved exactly if they fit, and otherwise the 128 most frequent are.
    `Image.quantize` alone would merge similar colors even when all of them fit.
    """
    color_counts = sorted(image.getcolors(image.width * image.height) or (), reverse=True)
    exact_count = len(color_counts) if len(color_counts) <= 256 else 128
    palette = np.array([color for _, color in color_counts[:exact_count]], np.uint8)
    indices = np.zeros(image.size[::-1], np.uint8)
    index_by_color = np.zeros(1 << 24, np.uint16)  # 1 + the palette index of each exact color
    index_by_color[palette @ np.array([1, 1 << 8, 1 << 16])] = np.arange(1, exact_count + 1)
    matches = index_by_color[np.frombuffer(image.tobytes("raw", "RGBX"), "<u4") & 0xFFFFFF]
    palette_bytes = palette.tobytes()
    if exact_count < len(color_counts):
        approximation = image.quantize(128, Image.Quantize.FASTOCTREE, dither=Image.Dither.NONE)
        indices, palette_bytes = (
            np.asarray(approximation) + 128,
            palette_bytes + bytes(approximation.getpalette() or ())[:384],
        )
    matches = matches.reshape(indices.shape)
    result = Image.fromarray(np.where(matches, matches - 1, indices).astype(np.uint8))
    result.putpalette(palette_bytes)
    return result


_RASTER_CELL_WIDTH, _RASTER_CELL_HEIGHT = 16, 30  # pixels
_RIGHT_TO_LEFT_PATTERN = re.compile(r"[\u0590-\u08ff]+(?: [\u0590-\u08ff]+)*")
_RASTER_FONT_SIZE = 26  # pixels
_LAST_MONOSPACE_CHARACTER = "\u04ff"  # the font covers Latin, Greek and Cyrillic
_ANTIALIAS_LEVELS = 8  # blend levels from the background color to the foreground color


def rasterize_frame(frame: Frame, theme: str) -> Image.Image:
    """Return `frame` in `theme` as a palette image, or as an RGB image if it has bitmaps."""
    bitmaps = frame.extract_bitmaps()
    image = (
        _rasterize_cells(frame, theme).convert("RGB") if bitmaps else _rasterize_cells(frame, theme)
    )
    for bitmap in bitmaps:
        rect, pixels = bitmap.rect, convert_pixels_to_image(bitmap.get_pixels())
        size = rect.width * _RASTER_CELL_WIDTH, rect.height * _RASTER_CELL_HEIGHT
        # Box resampling would add colors to an image that has only its centroids' colors.
        use_nearest = size[0] >= pixels.width or pixels.getcolors(257)
        pixels = pixels.resize(
            size, Image.Resampling.NEAREST if use_nearest else Image.Resampling.BOX
        )
        image.paste(
            pixels,
            (rect.x * _RASTER_CELL_WIDTH, rect.y * _RASTER_CELL_HEIGHT),
            pixels if pixels.mode == "RGBA" else None,
        )
    return image


def _rasterize_cells(frame: Frame, theme: str) -> Image.Image:
    """Return the cells of `frame` as an undithered palette image in the colors of `theme`."""
    style_codes, style_indices = np.unique(
        frame.background.astype(np.int64) * 256 + frame.foreground, return_inverse=True
    )
    styles = [resolve_cell_style(code % 256, code // 256, theme) for code in style_codes.tolist()]
    foregrounds = np.array([list(bytes.fromhex(style.foreground[1:])) for style in styles])[:, None]
    backgrounds = np.array([list(bytes.fromhex(style.background[1:])) for style in styles])[:, None]
    blends = (
        backgrounds + (foregrounds - backgrounds) * np.linspace(0, 1, _ANTIALIAS_LEVELS)[:, None]
    )
    palette, palette_indices = _build_antialias_palette(np.rint(blends).astype(np.uint8))

    blend_levels = np.zeros(
        (frame.height, _RASTER_CELL_HEIGHT, frame.width, _RASTER_CELL_WIDTH), np.uint8
    )
    for y, x in np.argwhere(frame.glyphs != " ").tolist():
        glyph = frame.glyphs[y, x]
        coverage = _rasterize_glyph(
            glyph or frame.glyphs[y, x - 1], styles[style_indices[y, x]].bold
        )
        blend_levels[y, :, x] = (
            coverage[:, :_RASTER_CELL_WIDTH] if glyph else coverage[:, _RASTER_CELL_WIDTH:]
        )
    for y, glyphs in enumerate(frame.glyphs.tolist()):
        for match in _RIGHT_TO_LEFT_PATTERN.finditer("".join(glyph[:1] or " " for glyph in glyphs)):
            cells = slice(*match.span())
            blend_levels[y, :, cells] = _rasterize_phrase("".join(glyphs[cells]), len(match[0]))
    pixel_indices = palette_indices[
        style_indices.reshape(frame.height, 1, frame.width, 1), blend_levels
    ]
    image = Image.fromarray(
        pixel_indices.reshape(frame.height * _RASTER_CELL_HEIGHT, frame.width * _RASTER_CELL_WIDTH)
    )
    image.putpalette(palette.tobytes())
    return image


def _build_antialias_palette(
    blends: NDArray[np.uint8],
) -> tuple[NDArray[np.uint8], NDArray[np.uint8]]:
    """Return a palette of at most 256 colors and the palette index of each color in `blends`.

    `blends` has shape (style_count, _ANTIALIAS_LEVELS, 3). Background and foreground colors have
    priority, so only the antialiased edges of glyphs are approximated by the nearest color.
    """
    colors_by_priority = np.concatenate(
        [blends[:, 0], blends[:, -1], *blends[:, 1:-1].swapaxes(0, 1)]
    )
    _, first_indices = np.unique(colors_by_priority, axis=0, return_index=True)
    palette = colors_by_priority[np.sort(first_indices)[:256]]
    squared_errors = np.square(blends[:, :, None].astype(np.int32) - palette).sum(axis=3)
    return palette, squared_errors.argmin(axis=2).astype(np.uint8)


@cache
def _rasterize_glyph(text: str, bold: bool) -> NDArray[np.uint8]:
    """Return the blend level of each pixel of `text`, two cells wide to fit a wide glyph."""
    mask = Image.new("L", (2 * _RASTER_CELL_WIDTH, _RASTER_CELL_HEIGHT))
    ImageDraw.Draw(mask).text(
        (0, _RASTER_CELL_HEIGHT - 7),
        text,
        fill=255,
        font=_load_raster_font(text, bold),
        anchor="ls",
    )
    return np.asarray(np.rint(np.asarray(mask) / 255 * (_ANTIALIAS_LEVELS - 1)).astype(np.uint8))


def _rasterize_phrase(text: str, cell_count: int) -> NDArray[np.uint8]:
    """Return the blend levels of right-to-left `text`, whose letters join and so share cells."""
    width = cell_count * _RASTER_CELL_WIDTH
    with plot_style_context():
        canvas = Canvas((width, _RASTER_CELL_HEIGHT), THEMES["light"])
        size = min(_RASTER_FONT_SIZE, width / measure_text(text, 1))
        canvas.add_text(width, _RASTER_CELL_HEIGHT * 0.4, text, size, "#000000", align=1)
        image = rasterize_canvas(canvas, width).resize((width, _RASTER_CELL_HEIGHT)).convert("L")
    levels = np.rint((1 - np.asarray(image) / 255) * (_ANTIALIAS_LEVELS - 1)).astype(np.uint8)
    return np.reshape(levels, (_RASTER_CELL_HEIGHT, cell_count, _RASTER_CELL_WIDTH))


def _load_raster_font(text: str, bold: bool) -> ImageFont.FreeTypeFont:
    """Return the monospace font that ships with matplotlib, or an installed one for `text`."""
    if text > _LAST_MONOSPACE_CHARACTER and (font := find_font_for_character(text[0])):
        return ImageFont.truetype(str(font.fname), _RASTER_FONT_SIZE)
    # Importing matplotlib only to ask for this path would double the time of an export.
    spec = find_spec("matplotlib")
    assert spec is not None
    name = "DejaVuSansMono-Bold.ttf" if bold else "DejaVuSansMono.ttf"
    return ImageFont.truetype(
        Path(str(spec.origin)).parent / "mpl-data/fonts/ttf" / name, _RASTER_FONT_SIZE
    )


def rasterize_slide(deck: SlideDeck, slide: Slide) -> Image.Image:
    """Return `slide` in the style of `deck`, as an RGB or palette image."""
    if deck.style == PLOT_STYLE:
        with plot_style_context():
            return rasterize_canvas(deck.plot_slide(slide), deck.size[0] * _RASTER_CELL_WIDTH)
    frame = slide.render_frame(deck.size)
    if not (text := frame.to_text()).isascii():
        deck.missing_characters.update(find_missing_characters(text))
    return rasterize_frame(frame, deck.theme)


def write_png(deck: SlideDeck, file: BinaryIO) -> Work[None]:
    yield deck.get_progress(0)
    rasterize_slide(deck, deck.slides[0]).convert("RGB").save(file, "PNG")


def write_gif(deck: SlideDeck, file: BinaryIO) -> Work[None]:
    """Write `deck` to `file` frame by frame, because `Image.save` keeps all frames in memory."""
    previous_rgb = None
    for index, slide in enumerate(deck.slides):
        yield deck.get_progress(index)
        image = rasterize_slide(deck, slide)
        current_rgb = image.convert("RGB")
        # Store only the bounding box of the pixels that differ from the previous frame.
        changed_box = (
            previous_rgb and ImageChops.difference(previous_rgb, current_rgb).getbbox()
        ) or (0, 0, *current_rgb.size)
        image, previous_rgb = image.crop(changed_box), current_rgb
        if image.mode == "RGB":
            image = convert_to_palette(image)
        if index == 0:
            file.writelines(GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0])
        seconds = slide.duration_seconds + (
            2 * SECONDS_PER_STEP if index == len(deck.slides) - 1 else 0
        )
        file.writelines(
            GifImagePlugin.getdata(
                image, changed_box[:2], duration=seconds * 1000, include_color_table=True
            )
        )
    file.write(b";")
