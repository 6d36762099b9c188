"""A figure that consists of text, in which code is highlighted."""

from itertools import groupby

from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.panel import TextPanel
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, STRONG, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import (
    Line,
    measure_text_width,
    to_plain_text,
    wrap_text,
)
from asciikmeans.rich_text import TextLine, TextSpan, parse_text_lines

_MAX_TEXT_WIDTH = 78
_UNBREAKABLE_SPACE = "\u2423"  # one cell wide, and not whitespace to `wrap_text`


def draw_text_panel(panel: TextPanel, frame: Frame, rect: Rect, display: DisplayOptions) -> None:
    lines = _wrap_slide_text(panel.text, min(rect.width - 2, _MAX_TEXT_WIDTH))
    if len(lines) > rect.height:
        lines = [line for line in lines if to_plain_text(line)]
    text_width = max((measure_text_width(to_plain_text(line)) for line in lines), default=0)
    x, y = rect.get_centered_origin((text_width, len(lines)))
    frame.write_lines(x, y, lines[: rect.height - (len(lines) > rect.height)])
    frame.hit_regions["story"] = (
        Rect(x, y, text_width, len(lines)),
        Explanation("", note=panel.text),
    )
    if len(lines) > rect.height:
        marker, last_y = display.truncation_marker, rect.y + rect.height - 1
        frame.write_text(x, last_y, marker, ACCENT)
        frame.hit_regions["more"] = Rect(x, last_y, len(marker), 1), None


def _wrap_slide_text(text: str, available_width: int) -> list[Line]:
    """Wrap `text` to `available_width`, with hanging indents for list items and code."""
    lines: list[Line] = []
    for line in parse_text_lines(text):
        indent = min(line.indent, available_width // 2)
        hanging_indent = len(line.list_marker) or 4 * (line.is_code or line.is_formula)
        rows = [[(span.text, _choose_style(span, line)) for span in line.spans]]
        if line.indent + measure_text_width(line.text) > available_width:
            rows = _wrap_line(line, available_width - indent - hanging_indent)
        lines += [
            [(" " * (indent + hanging_indent * bool(index)), TEXT), *row]
            for index, row in enumerate(rows)
        ]
    return lines


def _wrap_line(line: TextLine, width: int) -> list[Line]:
    """Wrap `line` to `width`, keeping each character's style. Short formulas are not broken."""
    texts = [
        span.text.replace(" ", _UNBREAKABLE_SPACE)
        if span.tex and len(span.text) < width // 2
        else span.text
        for span in line.spans
    ]
    styles = (
        _choose_style(span, line)
        for span, text in zip(line.spans, texts, strict=True)
        for character in text
        if not character.isspace()
    )
    rows = []
    for row_text in wrap_text("".join(texts), width):
        cells = [
            (character, TEXT if character.isspace() else next(styles, TEXT))
            for character in row_text
        ]
        rows.append(
            [
                ("".join(cell[0] for cell in group).replace(_UNBREAKABLE_SPACE, " "), style)
                for style, group in groupby(cells, lambda cell: cell[1])
            ]
        )
    return rows


def _choose_style(span: TextSpan, line: TextLine) -> int:
    if line.is_code or span.is_code or span.tex:
        return ACCENT
    return STRONG if span.is_bold or span.is_italic else TEXT
