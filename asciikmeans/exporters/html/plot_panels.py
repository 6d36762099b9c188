"""Figures as one inline SVG or HTML table per panel, so that the panels can reflow."""

import re
from html import escape

import numpy as np

from asciikmeans.exporters.deck import DEFAULT_FRAME_SIZE, Slide, SlideDeck
from asciikmeans.exporters.html.markup import render_html_table
from asciikmeans.figures.charts import LineChart
from asciikmeans.figures.display import TextLineMode
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.panel import Panel
from asciikmeans.figures.tables import Table
from asciikmeans.renderers.matplotlib.canvas import Canvas, plot_style_context
from asciikmeans.renderers.matplotlib.figure_renderer import (
    build_history_chart,
    build_requested_table,
    has_sidebar,
)
from asciikmeans.renderers.matplotlib.output import encode_svg
from asciikmeans.renderers.matplotlib.panels import (
    is_selected_panel,
    list_visible_panels,
    plot_panel,
)
from asciikmeans.renderers.matplotlib.themes import THEMES
from asciikmeans.text import format_number

_PANEL_SIZE, _WIDE_PANEL_SIZE, _SIDEBAR_SIZE = (420, 330), (520, 340), (210, 230)  # points
_CARD_SIZE = 300, 200
_FONT_SIZE = 15
_CROP_MARGIN = 6


class PlotPanelRenderer:
    """This renderer draws panels with matplotlib, and stores each distinct image once."""

    def __init__(self, deck: SlideDeck) -> None:
        self._theme = THEMES[deck.theme]
        self._image_indices: dict[str, int] = {}
        self._svg_count = 0
        # A larger frame gives finer plots, with smaller text.
        self._scales = np.maximum(np.divide(deck.size, DEFAULT_FRAME_SIZE), 0.6)

    def render_panels(self, slide: Slide, figure: Figure) -> str:
        panels, display = list_visible_panels(figure), slide.display
        alt_text = slide.view.format_alt_text(slide.position)
        descriptions = dict(zip(figure.panels, figure.describe_sides(), strict=False))
        elements = []
        for panel in panels:
            classes = "selected" * is_selected_panel(figure, panel) + "companion" * (
                panel is figure.companion
            )
            size = (
                _WIDE_PANEL_SIZE
                if len(panels) == 1 or isinstance(panel, LineChart)
                else _PANEL_SIZE
            )
            size = size if figure.selected_index is None else _CARD_SIZE
            label = f"{alt_text} {descriptions.get(panel, panel.title)}".strip()
            elements.append(
                self._render_panel(panel, size, label or panel.describe_content(), classes)
            )
            alt_text = ""
        if display.text_line_mode is not TextLineMode.NONE:
            if table := build_requested_table(figure, display):
                elements.append(self._render_panel(table, _SIDEBAR_SIZE, "", ""))
            if chart := build_history_chart(figure, display):
                label = (
                    f"The {chart.y_label} by step: {', '.join(map(format_number, chart.y_values))}."
                )
                elements.append(self._render_panel(chart, _SIDEBAR_SIZE, label, "history"))
            elif has_sidebar(figure, display):  # reserve its space, so that the plot does not move
                elements.append('<div class="history"></div>')
        return "".join(elements)

    def render_resources(self) -> str:
        """Return the images that the rendered panels refer to."""
        images = (
            f'<image id="image{index}"{attributes}'
            for attributes, index in self._image_indices.items()
        )
        return f'<svg class="unseen" aria-hidden="true"><defs>{"".join(images)}</defs></svg>'

    def _render_panel(self, panel: Panel, size: tuple[int, int], label: str, classes: str) -> str:
        if isinstance(panel, Table):
            return f'<div class="table">{render_html_table(panel)}</div>'
        with plot_style_context():
            canvas = Canvas(tuple(self._scales * size), self._theme, _FONT_SIZE)
            used_box = plot_panel(panel, canvas, canvas.box.apply_margins(*[_CROP_MARGIN] * 4))
            svg = encode_svg(canvas, crop_box=used_box.apply_margins(*[-_CROP_MARGIN] * 4))
        # Ids must be unique in the page: a browser ignores a definition in a hidden section.
        self._svg_count += 1
        svg = re.sub(
            r'( id="|href="#|url\(#)(\w{7})\w*(?=[")][^<]*>)', rf"\1\2-{self._svg_count}", svg
        )
        svg = re.sub(r"<image([^>]*>)", self._replace_image, svg)
        svg = svg.replace(' xmlns="http://www.w3.org/2000/svg"', "", 1)
        caption = ", ".join(
            filter(None, [panel.title and f"<b>{escape(panel.title)}</b>", escape(panel.score)])
        )
        return (
            f'<figure role="img" aria-label="{escape(label or "A plot")}" class="{classes}" '
            f'style="--width:{used_box.width:.0f}">'
            f"{caption and f'<figcaption>{caption}</figcaption>'}{svg}</figure>"
        )

    def _replace_image(self, match: re.Match[str]) -> str:
        index = self._image_indices.setdefault(match[1], len(self._image_indices))
        return f'<use href="#image{index}"/>'
