"""This module writes a slide deck as a PDF with selectable text. 80x24 cells is a 16:9 page."""

from collections.abc import Iterator
from itertools import batched
from typing import BinaryIO

from asciikmeans.explanations.explanation import Explanation
from asciikmeans.exporters.deck import Slide, SlideDeck
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.renderers.matplotlib.canvas import plot_style_context
from asciikmeans.renderers.matplotlib.output import PdfWriter
from asciikmeans.renderers.terminal.canvas.frame import Size
from asciikmeans.renderers.terminal.canvas.text_layout import wrap_text
from asciikmeans.views.text_slide import TextView
from asciikmeans.work import Work


def write_pdf(deck: SlideDeck, file: BinaryIO) -> Work[None]:
    """Write `deck` to `file`, with one page per slide followed by its speaker notes."""
    writer = PdfWriter(file, deck.title)
    for index, slide in enumerate(deck.slides):
        yield deck.get_progress(index)
        with plot_style_context():
            for page in (slide, *_build_note_slides(slide, deck.size)):
                writer.add_page(deck.plot_slide(page), bookmark=slide.label)
    with plot_style_context():
        writer.close()


def _build_note_slides(slide: Slide, size: Size) -> Iterator[Slide]:
    """Yield the text slides with the speaker notes of `slide`, if it has any."""
    for lines in batched(wrap_text(slide.notes, min(size[0] - 2, 78)), size[1] - 2, strict=False):
        explanation = Explanation("", note="\n".join(lines))
        display = DisplayOptions(title=f"Notes: {slide.label}", explanation=explanation)
        yield slide._replace(view=TextView(slide.view.context), display=display)
