"""A frame of terminal cells on a canvas, for a PDF in the ASCII style."""

import re

from matplotlib.collections import PolyCollection

from asciikmeans.renderers.matplotlib.canvas import Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_text
from asciikmeans.renderers.matplotlib.themes import THEMES
from asciikmeans.renderers.terminal.canvas.frame import Frame
from asciikmeans.renderers.terminal.canvas.palettes import resolve_cell_style
from asciikmeans.renderers.terminal.canvas.styles import DEFAULT_BACKGROUND
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width

CELL_WIDTH, CELL_HEIGHT = 12, 22.5  # points; 80x24 cells is a 16:9 page


def plot_frame(frame: Frame, theme: str) -> Canvas:
    """Draw `frame` on a new canvas. Call it in `plot_style_context`."""
    canvas = Canvas((frame.width * CELL_WIDTH, frame.height * CELL_HEIGHT), THEMES[theme])
    size = CELL_WIDTH / measure_text("0", 1, is_monospace=True)
    for (x, y, width, height), get_pixels in frame.extract_bitmaps():
        box = Box(x * CELL_WIDTH, y * CELL_HEIGHT, width * CELL_WIDTH, height * CELL_HEIGHT)
        canvas.add_image(box, get_pixels())
    rectangles, colors = [], []
    for row, segments in enumerate(frame.to_segment_rows()):
        column, top = 0, row * CELL_HEIGHT
        for text, foreground, background in segments:
            style, end = (
                resolve_cell_style(foreground, background, theme),
                column + measure_text_width(text),
            )
            if background != DEFAULT_BACKGROUND:
                # Overlap adjacent rectangles by 0.4 points, or viewers show lines between them.
                left, right, bottom = (
                    column * CELL_WIDTH,
                    end * CELL_WIDTH + 0.4,
                    top + CELL_HEIGHT + 0.4,
                )
                rectangles.append([(left, top), (right, top), (right, bottom), (left, bottom)])
                colors.append(style.background)
            # Only ASCII glyphs are always one cell wide, so other words are positioned separately.
            for part in re.finditer(r"\S.*" if text.isascii() else r"\S+", text.rstrip()):
                start_x = (column + measure_text_width(text[: part.start()])) * CELL_WIDTH

                canvas.add_text(
                    start_x,
                    top + CELL_HEIGHT / 2,
                    part[0],
                    size,
                    style.foreground,
                    is_bold=style.bold,
                    is_monospace=True,
                )
            column = end
    canvas.add_artist(PolyCollection(rectangles, facecolors=colors, linewidths=0, zorder=-1))
    return canvas
