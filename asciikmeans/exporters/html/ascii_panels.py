"""Figures as preformatted text. Colors and images are CSS classes, so each is stored once."""

import json
from dataclasses import replace
from hashlib import sha1
from html import escape

import numpy as np
from numpy.typing import NDArray

from asciikmeans.exporters.deck import Slide, SlideDeck
from asciikmeans.exporters.html.markup import render_html_table
from asciikmeans.exporters.raster import encode_data_uri
from asciikmeans.figures.display import TextLineMode
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.tables import Table
from asciikmeans.renderers.terminal.canvas.frame import Frame, StyledSegment
from asciikmeans.renderers.terminal.canvas.palettes import resolve_cell_style
from asciikmeans.renderers.terminal.canvas.styles import DEFAULT_BACKGROUND
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width
from asciikmeans.renderers.terminal.figure_renderer import render_figure

# Portrait and landscape sizes in cells, which leave room for the narration on a small phone.
_PHONE_SIZES = (42, 27), (46, 14)
_LINE_HEIGHT_EM = 1.2


class _FrameRenderer:
    """This renderer converts frames to HTML and collects the styles and images for their CSS."""

    def __init__(self) -> None:
        self._style_indices: dict[tuple[int, int], int] = {}
        self._images: dict[tuple[object, ...], tuple[int, str]] = {}

    def render_rows(self, frame: Frame) -> list[str]:
        """Return the HTML of each row of `frame`, followed by one item that holds its images."""
        images = []
        for bitmap in frame.extract_bitmaps():
            image_index, rect = self._register_image(bitmap.get_pixels()), bitmap.rect
            position_css = f"left:{rect.x}ch;top:{rect.y * _LINE_HEIGHT_EM:g}em"
            size_css = f"width:{rect.width}ch;height:{rect.height * _LINE_HEIGHT_EM:g}em"
            images.append(f'<u class="i{image_index}" style="{position_css};{size_css}"></u>')
        return ["".join(map(self._render_span, row)) + "\n" for row in frame.to_segment_rows()] + [
            "".join(images)
        ]

    def render_color_css(self, theme: str) -> str:
        """Return one CSS rule per style rendered so far, in the colors of `theme`."""
        css_rules = []
        for (foreground, background), style_index in self._style_indices.items():
            style = resolve_cell_style(foreground, background, theme)
            background_css = (
                "" if background == DEFAULT_BACKGROUND else f";background:{style.background}"
            )
            weight_css = ";font-weight:700" if style.bold else ""
            css_rules.append(
                f".c{style_index}{{color:{style.foreground}{background_css}{weight_css}}}"
            )
        return "\n".join(css_rules)

    def render_image_css(self) -> str:
        return "\n".join(
            f".i{image_index}{{background-image:url({uri})}}"
            for image_index, uri in self._images.values()
        )

    def _register_image(self, pixels: NDArray[np.uint8]) -> int:
        """Return the CSS class index of the RGBA image `pixels`, encoding it on first use.

        Most images repeat, and hashing is much faster than PNG encoding.
        """
        key = pixels.shape, sha1(pixels.tobytes(), usedforsecurity=False).digest()
        if key not in self._images:
            self._images[key] = len(self._images), encode_data_uri(pixels)
        return self._images[key][0]

    def _render_span(self, segment: StyledSegment) -> str:
        text, foreground, background = segment
        if background == DEFAULT_BACKGROUND and text.isspace():
            return text
        style_index = self._style_indices.setdefault(
            (foreground, background), len(self._style_indices)
        )
        # Fix the width of non-ASCII text, because a fallback font may have other glyph widths.
        width_attribute = "" if text.isascii() else f' style="width:{measure_text_width(text)}ch"'
        return f'<i class="c{style_index}"{width_attribute}>{escape(text, quote=False)}</i>'


class AsciiPanelRenderer:
    """This renderer draws each slide at the deck's size, and at two sizes for phones."""

    def __init__(self, deck: SlideDeck) -> None:
        self._theme, self._frames = deck.theme, _FrameRenderer()
        self._sizes = [(deck.size[0], deck.size[1] - 2), *_PHONE_SIZES]
        # Most rows repeat between slides, so the phone layouts refer to unique rows by index.
        self._row_indices: dict[str, int] = {}
        self._phone_layouts: dict[int, list[list[int]]] = {}

    def render_panels(self, slide: Slide, figure: Figure) -> str:
        """Return `figure` as text that screen readers skip, followed by its table for them."""
        display = slide.display
        if display.text_line_mode is TextLineMode.ALL:
            display = replace(display, text_line_mode=TextLineMode.NO_EXPLANATION)
        rows, *phone_frames = (
            self._frames.render_rows(render_figure(figure, size, display)) for size in self._sizes
        )
        self._phone_layouts[slide.number] = [
            [self._row_indices.setdefault(row, len(self._row_indices)) for row in phone_rows]
            for phone_rows in phone_frames
        ]
        label = " ".join([slide.view.format_alt_text(slide.position), *figure.describe_sides()])
        tables = (render_html_table(panel) for panel in figure.panels if isinstance(panel, Table))
        return (
            f'<figure role="img" aria-label="{escape(label)}">'
            f'<pre aria-hidden="true">{"".join(rows)}</pre></figure>'
            + "".join(f'<div class="unseen">{table}</div>' for table in tables)
        )

    def render_resources(self) -> str:
        """Return the styles and the phone layouts that the rendered panels need."""
        layouts = {
            "sizes": self._sizes,
            "rows": list(self._row_indices),
            "forPhones": self._phone_layouts,
        }
        data = (
            json.dumps(layouts, separators=(",", ":"))
            .replace("</", "<\\/")
            .replace("<!", "\\u003c!")
        )
        return (
            f"<style>:root{{--columns:{self._sizes[0][0]};--lines:{self._sizes[0][1]}}}\n"
            f"{self._frames.render_image_css()}\n"
            f"@media screen{{{self._frames.render_color_css(self._theme)}}}\n"
            f"@media print{{{self._frames.render_color_css('light')}}}</style>\n"
            f'<script id="layouts" type="application/json">{data}</script>'
        )
