"""Text slides, placeholders and captions."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.panel import Placeholder, TextPanel
from asciikmeans.renderers.matplotlib.canvas import BASELINE_OFFSET, LINE_HEIGHT, Box, Canvas
from asciikmeans.renderers.matplotlib.fonts import measure_kerned_text, measure_text, wrap_to_width
from asciikmeans.renderers.matplotlib.formulas import draw_formula, typeset_formula
from asciikmeans.rich_text import TextSpan, parse_text_lines

_MAX_SLIDE_FONT_SIZE, _CAPTION_FONT_SIZE, _MIN_CAPTION_FONT_SIZE = 26, 19, 14  # points
_RESERVED_CAPTION_LINES = 3  # so that the plot does not move between steps


class _StyledLine(NamedTuple):
    """One wrapped line of text."""

    spans: Sequence[TextSpan]
    indent: float = 0  # in points
    is_centered: bool = False


def plot_placeholder_panel(panel: Placeholder, canvas: Canvas, box: Box) -> Box:
    y = box.y + box.height / 2
    canvas.add_text(box.center_x, y, panel.text, canvas.font_size, canvas.theme.dim, align=0.5)
    return box


def plot_text_panel(panel: TextPanel, canvas: Canvas, box: Box) -> Box:
    """Draw the text of `panel` at the largest size that fits `box`."""
    size: float = _MAX_SLIDE_FONT_SIZE
    code_lines = [line for line in parse_text_lines(panel.text) if line.is_code]
    if code_lines:  # code wraps only as a last resort
        longest = max(line.indent + len(line.text) for line in code_lines)
        size = min(
            size, max(box.width / longest / measure_text("0", 1, is_monospace=True) - 0.1, 14)
        )
    while True:
        lines = _wrap_lines(panel.text, box.width, size)
        width = _measure_width(lines, size)
        if _measure_height(lines, size) <= box.height and (width <= box.width + size or size < 8):
            break
        size *= 0.94
    used_box = box.center_box(width, _measure_height(lines, size))
    _draw_lines(canvas, used_box, lines, size)
    return used_box


def plot_caption(explanation: Explanation, canvas: Canvas, box: Box) -> Box:
    """Draw all of `explanation` at the bottom of `box`, and return the part above it."""
    reserved_height = _RESERVED_CAPTION_LINES * _CAPTION_FONT_SIZE * LINE_HEIGHT
    size: float = _CAPTION_FONT_SIZE
    paragraphs = replace(explanation, headline="", note="").to_text(), explanation.note
    while True:
        headlines = wrap_to_width(explanation.headline, box.width, size, is_bold=True)
        lines = [_StyledLine([TextSpan(text, is_bold=True)]) for text in headlines if text]
        lines += [
            line for text in paragraphs if text for line in _wrap_lines(text, box.width, size)
        ]
        height = _measure_height(lines, size)
        if height <= (reserved_height + 0.1 if size > _MIN_CAPTION_FONT_SIZE else box.height / 2):
            break
        size *= 0.94
    height = max(height, reserved_height)
    _draw_lines(canvas, box.apply_margins(top=box.height - height), lines, size)
    return box.apply_margins(bottom=height + 10)


def _measure_span(span: TextSpan, size: float) -> float:
    if span.tex:
        return typeset_formula(span.tex).width * size
    return measure_text(span.text, size, span.is_bold, span.is_code)


def _wrap_lines(text: str, width: float, size: float) -> list[_StyledLine]:
    """Wrap `text` to `width`, with hanging indents for list items and code."""
    lines = []
    for line in parse_text_lines(text):
        spans = [span._replace(is_code=span.is_code or line.is_code) for span in line.spans]
        indent = min(line.indent * measure_text(" ", size, is_monospace=line.is_code), width / 2)
        marker = line.list_marker
        if line.is_item:
            spans[0], marker = spans[0]._replace(text=f"•{spans[0].text[1:]}"), "• "
        hanging_indent = measure_text(marker, size) + 2 * size * line.is_code
        rows = [spans]
        if indent + sum(_measure_span(span, size) for span in spans) > width:
            rows = _wrap_spans(spans, width - indent - hanging_indent, size)
        lines += [
            _StyledLine(row, indent + hanging_indent * bool(index), line.is_formula)
            for index, row in enumerate(rows)
        ]
    return lines


def _wrap_spans(spans: Sequence[TextSpan], width: float, size: float) -> list[list[TextSpan]]:
    rows: list[list[TextSpan]] = [[]]
    for span in spans:
        used_width = sum(_measure_span(item, size) for item in rows[-1])
        if span.tex:
            # The margin leaves room for punctuation.
            if rows[-1] and used_width + _measure_span(span, size) > width - size / 2:
                rows.append([])
            rows[-1].append(span)
            continue
        first, *others = wrap_to_width(
            span.text, width, size, span.is_bold, span.is_code, used_width
        )
        rows[-1].append(span._replace(text=first))
        rows += [[span._replace(text=text)] for text in others]
        if span.text.endswith(" "):
            rows[-1].append(TextSpan(" "))
    return rows


def _measure_extent(line: _StyledLine) -> tuple[float, float]:
    """Return the height of `line` above and below its baseline, in font sizes."""
    if not any(span.text for span in line.spans):
        return 0, 0.6 * LINE_HEIGHT
    formulas = [typeset_formula(span.tex) for span in line.spans if span.tex]
    ascent, margin = LINE_HEIGHT / 2 + BASELINE_OFFSET, 0.15 * line.is_centered
    return (
        max([ascent, *(item.ascent + margin for item in formulas)]),
        max([LINE_HEIGHT - ascent, *(item.descent + margin for item in formulas)]),
    )


def _measure_width(lines: Sequence[_StyledLine], size: float) -> float:
    widths = (line.indent + sum(_measure_span(span, size) for span in line.spans) for line in lines)
    return max(widths, default=0)


def _measure_height(lines: Sequence[_StyledLine], size: float) -> float:
    return sum(sum(_measure_extent(line)) for line in lines) * size


def _draw_lines(canvas: Canvas, box: Box, lines: Sequence[_StyledLine], size: float) -> None:
    y = box.y
    for line in lines:
        ascent, descent = _measure_extent(line)
        x, y = box.x + line.indent, y + ascent * size
        if line.is_centered:
            x = box.center_x - _measure_span(line.spans[0], size) / 2
        for span in line.spans:
            if span.tex:
                draw_formula(typeset_formula(span.tex), canvas, (x, y), size)
                x += _measure_span(span, size)
            else:
                # SVG drops a leading space.
                text = span.text.lstrip()
                offset = _measure_span(span._replace(text=span.text.removesuffix(text)), size)
                canvas.add_text(
                    x + offset,
                    y - BASELINE_OFFSET * size,
                    text,
                    size,
                    canvas.theme.accent if span.is_code or span.is_italic else canvas.theme.text,
                    is_bold=span.is_bold,
                    is_monospace=span.is_code,
                )
                if span is not line.spans[-1]:
                    x += measure_kerned_text(span.text, size, span.is_bold, span.is_code)
        y += descent * size
