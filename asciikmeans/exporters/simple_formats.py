"""This module writes a run as JSON, as a plain-text transcript or as an asciicast recording."""

import json
from dataclasses import replace
from typing import BinaryIO

from asciikmeans.exporters.deck import ExportRequest, SlideDeck
from asciikmeans.exporters.transcript import generate_transcript
from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas.ansi import to_ansi_lines
from asciikmeans.runs.run import Run
from asciikmeans.runs.serialization.writer import write_run
from asciikmeans.work import Progress, Work


def write_json(run: Run, request: ExportRequest, file: BinaryIO) -> Work[None]:
    yield from write_run(run, file)


def write_transcript(run: Run, request: ExportRequest, file: BinaryIO) -> Work[None]:
    for text in generate_transcript(
        run, replace(request.display, overlays=request.text_overlays, color_depth=ColorDepth.NONE)
    ):
        if isinstance(text, str):
            file.write(text.encode())
        yield Progress("writing steps")


def write_asciicast(deck: SlideDeck, file: BinaryIO) -> Work[None]:
    """Write `deck` to `file` in asciicast v2 format, with one marker per slide."""

    def write_record(record: object) -> None:
        file.write(json.dumps(record).encode() + b"\n")

    write_record({"version": 2, "width": deck.size[0], "height": deck.size[1], "title": deck.title})
    elapsed_seconds = 0.0
    for index, slide in enumerate(deck.slides):
        yield deck.get_progress(index)
        rows = to_ansi_lines(
            slide.render_frame(deck.size),
            deck.theme,
            ColorDepth.TRUECOLOR,
            use_theme_background=True,
        )
        screen = "".join(f"\x1b[{y};1H{row}" for y, row in enumerate(rows, 1))
        # The marker follows the output event, so a player paused on it shows that slide.
        write_record([elapsed_seconds, "o", "\x1b[?25l" + screen])
        write_record([elapsed_seconds, "m", slide.label])
        elapsed_seconds = round(elapsed_seconds + slide.duration_seconds, 1)
    write_record([elapsed_seconds, "o", "\x1b[?25h"])
