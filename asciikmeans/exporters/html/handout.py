"""A slide deck as one HTML page that steps through its slides."""

from collections.abc import Iterator
from dataclasses import replace
from html import escape
from io import BytesIO
from itertools import groupby
from pathlib import Path
from string import Template
from typing import BinaryIO

import numpy as np

from asciikmeans.exporters.deck import PLOT_STYLE, ExportRequest, Slide, SlideDeck, build_slide_deck
from asciikmeans.exporters.html.ascii_panels import AsciiPanelRenderer
from asciikmeans.exporters.html.markup import render_html_text
from asciikmeans.exporters.raster import encode_data_uri, rasterize_slide
from asciikmeans.figures.display import TextLineMode
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.hues import HUE_COUNT
from asciikmeans.figures.tables import MAX_SHADE
from asciikmeans.renderers.terminal.canvas.palettes import resolve_cell_style
from asciikmeans.renderers.terminal.canvas.styles import (
    ACCENT,
    DEFAULT_BACKGROUND,
    DENSE,
    DIM,
    PANEL,
    SELECTION_BAND,
    SHADE,
    STRONG,
    TEXT,
)
from asciikmeans.runs.run import Run
from asciikmeans.work import Work, run_to_completion
lazy from asciikmeans.exporters.html.plot_panels import PlotPanelRenderer
lazy from asciikmeans.renderers.matplotlib.figure_renderer import format_status

_ASSET_DIRECTORY = Path(__file__).parent
# A notebook file stores its outputs, so a longer run is sampled at evenly spaced steps.
_MAX_NOTEBOOK_STEPS = 40
_NOTEBOOK_FRAME_STYLE = "border: 0; width: 100%; max-width: 800px; height: 600px"
_NOTEBOOK_IMAGE_SIZE = 64, 20  # cells


def write_html(deck: SlideDeck, file: BinaryIO) -> Work[None]:
    renderer = PlotPanelRenderer(deck) if deck.style == PLOT_STYLE else AsciiPanelRenderer(deck)
    sections = []
    for index, slide in enumerate(deck.slides):
        yield deck.get_progress(index)
        figure = slide.build_figure()
        panels = "" if slide.view.is_text else renderer.render_panels(slide, figure)
        sections.append(_render_section(deck, slide, figure, panels))
    text = Template(_read_asset("page.html")).substitute(
        title=escape(deck.title),
        style_name=deck.style,
        style=_read_asset("page.css"),
        screen_colors=_render_theme_css(deck.theme),
        print_colors=_render_theme_css("light"),
        resources=renderer.render_resources(),
        contents="\n".join(_render_table_of_contents(deck.slides)),
        sections="\n".join(sections),
        script=_read_asset("page.js"),
    )
    file.write(text.encode())


def render_notebook_html(run: Run) -> str:
    """Return a sandboxed iframe that steps through `run`, and an image of its last step.

    An untrusted notebook removes the iframe and the style element, which reveals the image.
    """
    run_to_completion(run.compute_steps())
    deck = run_to_completion(build_slide_deck(run, ExportRequest(Path()), is_single_step=False))
    indices = np.linspace(0, len(deck.slides) - 1, min(len(deck.slides), _MAX_NOTEBOOK_STEPS))
    slides, buffer = [deck.slides[round(index)] for index in indices], BytesIO()
    deck = replace(deck.with_style(PLOT_STYLE, None), slides=slides)
    run_to_completion(write_html(deck, buffer))
    return (
        "<style>iframe.asciikmeans + img {display: none}</style>"
        f'<iframe class="asciikmeans" title="{escape(deck.title)}" style="{_NOTEBOOK_FRAME_STYLE}" '
        f'sandbox="allow-scripts" srcdoc="{escape(buffer.getvalue().decode())}"></iframe>'
        f"{render_image_html(slides[-1])}"
    )


def render_image_html(slide: Slide) -> str:
    """Return `slide` as an image element, which even an untrusted notebook shows."""
    image = rasterize_slide(
        SlideDeck("", [slide], "light", _NOTEBOOK_IMAGE_SIZE, PLOT_STYLE), slide
    )
    alt_text = escape(slide.view.format_alt_text(slide.position))
    uri = encode_data_uri(np.asarray(image.convert("RGBA")))
    return f'<img width="768" alt="{alt_text}" src="{uri}">'


def _read_asset(name: str) -> str:
    return (_ASSET_DIRECTORY / name).read_text(encoding="utf-8")


def _render_theme_css(theme: str) -> str:
    def get_foreground(role: int) -> str:
        return resolve_cell_style(role, DEFAULT_BACKGROUND, theme).foreground

    def get_background(role: int) -> str:
        return resolve_cell_style(TEXT, role, theme).background

    foregrounds = {"text": TEXT, "dim": DIM, "strong": STRONG, "accent": ACCENT}
    colors = {name: get_foreground(role) for name, role in foregrounds.items()}
    colors |= {"base": get_background(DEFAULT_BACKGROUND), "panel": get_background(PANEL)}
    declarations = "".join(f"--{name}:{color};" for name, color in colors.items())
    rules = [f":root{{color-scheme:{theme};{declarations}}}"]
    rules += [f".hue{hue}{{color:{get_foreground(DENSE + hue)}}}" for hue in range(HUE_COUNT)]
    for shade in range(-MAX_SHADE, MAX_SHADE + 1):
        role = SHADE + shade if shade else SELECTION_BAND
        rules.append(f".shade{shade}{{background:{get_background(role)}}}")
    return "\n".join(rules)


def _render_table_of_contents(slides: list[Slide]) -> Iterator[str]:
    """Yield one link per scene, numbered by its first slide as the page's counter is."""
    for section, section_slides in groupby(slides, lambda slide: slide.section):
        yield f"<h2>{escape(section)}</h2><ol>" if section else "<ol>"
        for label, (first_slide, *_) in groupby(section_slides, lambda slide: slide.label):
            number = first_slide.number
            yield f'<li value="{number}"><a href="#{number}">{escape(label)}</a>'
        yield "</ol>"


def _render_section(deck: SlideDeck, slide: Slide, figure: Figure, panels: str) -> str:
    explanation, has_text = (
        figure.explanation,
        slide.display.text_line_mode is not TextLineMode.NONE,
    )
    # In the ASCII style, the frame has its own status line.
    status = format_status(figure) if deck.style == PLOT_STYLE and has_text else ""
    parts = [
        f'<section id="{slide.number}" data-seconds="{explanation.estimate_reading_seconds()}">',
        f'<h2 data-number="{slide.number}">{escape(slide.label)}',
        f"<small>{escape(status)}</small></h2>",
    ]
    if panels:
        parts.append(f'<div class="panels">{panels}</div>')
    if has_text:
        parts += [
            '<div class="words">',
            *render_html_text(replace(explanation, note="").to_text(), explanation.headline),
            *render_html_text(explanation.note),
        ]
        if slide.notes:
            parts += ["<aside><h3>Notes</h3>", *render_html_text(slide.notes), "</aside>"]
        parts.append("</div>")
    return "\n".join([*parts, "</section>"])
