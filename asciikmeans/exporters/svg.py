"""This module writes one slide as SVG, whose text uses a font of the viewer's system."""

import re
from html import escape
from typing import BinaryIO

from asciikmeans.exporters.deck import PLOT_STYLE, SlideDeck
from asciikmeans.exporters.raster import encode_data_uri
from asciikmeans.renderers.terminal.canvas.frame import Bitmap, Frame
from asciikmeans.renderers.terminal.canvas.palettes import resolve_cell_style
from asciikmeans.renderers.terminal.canvas.styles import DEFAULT_BACKGROUND, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width
from asciikmeans.work import Work
lazy from asciikmeans.renderers.matplotlib.canvas import plot_style_context
lazy from asciikmeans.renderers.matplotlib.output import encode_svg

# In pixels. The width of a monospace glyph is 0.6 times the font size.
_SVG_CELL_WIDTH, _SVG_CELL_HEIGHT, _SVG_FONT_SIZE = 12, 24, 20


def write_svg(deck: SlideDeck, file: BinaryIO) -> Work[None]:
    """Write the first slide of `deck` to `file` as SVG."""
    yield deck.get_progress(0)
    title = f"{deck.title}, {deck.slides[0].label}"
    if deck.style == PLOT_STYLE:
        with plot_style_context():
            file.write(encode_svg(deck.plot_slide(deck.slides[0]), title).encode())
    else:
        file.write(
            _encode_frame(deck.slides[0].render_frame(deck.size), title, deck.theme).encode()
        )


def _encode_frame(frame: Frame, title: str, theme: str) -> str:
    background_elements, text_elements, image_elements = (
        [],
        [],
        list(map(_render_svg_image, frame.extract_bitmaps())),
    )
    for row, segments in enumerate(frame.to_segment_rows()):
        column, y = 0, row * _SVG_CELL_HEIGHT
        for text, foreground, background in segments:
            style = resolve_cell_style(foreground, background, theme)
            if background != DEFAULT_BACKGROUND:
                geometry = (
                    f'x="{column * _SVG_CELL_WIDTH}" y="{y}" '
                    f'width="{measure_text_width(text) * _SVG_CELL_WIDTH}"'
                )
                background_elements.append(
                    f'<rect {geometry} height="{_SVG_CELL_HEIGHT}" fill="{style.background}"/>'
                )
            # Position each word separately, so that columns stay aligned in any font.
            for word in re.finditer(r"[^ ]+", text):
                x = (column + measure_text_width(text[: word.start()])) * _SVG_CELL_WIDTH
                attributes = f'fill="{style.foreground}"'
                if style.bold:
                    attributes += ' font-weight="bold"'
                text_elements.append(
                    f'<text x="{x}" y="{y + 19}" {attributes}>{escape(word[0])}</text>'
                )
            column += measure_text_width(text)
    width, height = frame.width * _SVG_CELL_WIDTH, frame.height * _SVG_CELL_HEIGHT
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" font-size="{_SVG_FONT_SIZE}" shape-rendering="crispEdges" '
        'font-family="DejaVu Sans Mono, Menlo, Consolas, monospace">',
        f"<title>{escape(title)}</title>",
        f'<rect width="{width}" height="{height}" '
        f'fill="{resolve_cell_style(TEXT, DEFAULT_BACKGROUND, theme).background}"/>',
        *background_elements,
        *image_elements,
        *text_elements,
        "</svg>\n",
    ]
    return "\n".join(lines)


def _render_svg_image(bitmap: Bitmap) -> str:
    (x, y, width, height), uri = bitmap.rect, encode_data_uri(bitmap.get_pixels())
    return (
        f'<image x="{x * _SVG_CELL_WIDTH}" y="{y * _SVG_CELL_HEIGHT}" '
        f'width="{width * _SVG_CELL_WIDTH}" height="{height * _SVG_CELL_HEIGHT}" '
        f'preserveAspectRatio="none" style="image-rendering: pixelated" href="{uri}"/>'
    )
