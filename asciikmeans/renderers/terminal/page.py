"""The layout shared by all screens: a status line, a content area and an explanation."""

from dataclasses import replace

from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions, TextLineMode
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, DIM, PANEL, STRONG, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import (
    Line,
    measure_text_width,
    to_plain_text,
    truncate_text,
    wrap_spans,
)

_MIN_PLOT_HEIGHT = 4  # rows
_MIN_HEIGHT_FOR_OBJECTIVE_LINE = 13  # shorter screens merge it with the explanation


class PageLayout:
    """The layout of one screen.

    Draw in `content_rect` on `frame`, then call `compose_frame`, which draws the explanation last
    so that it is on top.
    """

    def __init__(
        self,
        size: Size,
        explanation: Explanation,
        display: DisplayOptions,
        explanation_rows: int = 2,
        has_objective: bool = False,
    ) -> None:
        self.frame, self._explanation, self._display = Frame(size), explanation, display
        if size[0] < 56 and size[1] >= 20:
            explanation_rows += 1
        if display.present or size[1] < _MIN_HEIGHT_FOR_OBJECTIVE_LINE:
            explanation_rows = 1
        self._top = 0 if display.present else 1
        self._explanation_rows = max(
            min(
                max(explanation_rows, self._compute_required_rows(size)),
                size[1] - _MIN_PLOT_HEIGHT - 2,
            ),
            1,
        )
        has_objective_row = size[1] >= _MIN_HEIGHT_FOR_OBJECTIVE_LINE or self._explanation_rows > 1
        self._bottom = size[1] - 1 if has_objective and has_objective_row and self._top else size[1]
        if display.text_line_mode is not TextLineMode.ALL:
            self._top = int(self._top and display.text_line_mode is TextLineMode.NO_EXPLANATION)
            self._explanation_rows, self._bottom = 0, size[1] - (has_objective and self._top)
        self.content_rect = Rect(
            0, self._top, size[0], max(self._bottom - self._explanation_rows - self._top, 1)
        )
        self._is_content_expanded = False

    @property
    def can_expand_content(self) -> bool:
        """Whether the explanation usually needs only one of its two rows."""
        return self._explanation_rows == 2 and self.frame.width >= 76

    def expand_content(self) -> None:
        """Extend `content_rect` by one row. A two-row explanation then covers the x axis."""
        self.content_rect, self._is_content_expanded = (
            self.content_rect._replace(height=self.content_rect.height + 1),
            True,
        )

    def compose_frame(
        self, status_line: Frame, objective_line: Frame | None = None, objective_text: str = ""
    ) -> Frame:
        """Add `status_line`, the explanation and `objective_line`, and return the frame.

        `objective_text` replaces `objective_line` if the screen is too short for that line.
        """
        frame, display = self.frame, self._display
        explanation = display.mode_explanation or self._explanation
        if self._top:
            frame.paste_frame(0, 0, status_line)
        if objective_line and self._bottom < frame.height:
            frame.paste_frame(0, self._bottom, objective_line)
        if not self._explanation_rows:
            frame.hit_regions["story"] = Rect(0, 0, 0, 0), explanation
            return frame
        if not self._top or self._bottom < frame.height:
            objective_text = ""
        x = len(objective_text) + 3 if objective_text else 1
        lines, is_truncated = fit_explanation(
            explanation, (frame.width - x - 1, self._explanation_rows), display.truncation_marker
        )

        rows = max(len(lines), 1) if self._is_content_expanded else self._explanation_rows
        panel_rect = Rect(0, self._bottom - rows, frame.width, rows)
        frame.hit_regions["story"] = panel_rect, explanation
        frame.fill_rect(panel_rect, PANEL)
        if not (
            is_truncated
            and display.mode_explanation
            and self._draw_explanation_overlay(explanation)
        ):
            self._draw_explanation_lines(panel_rect, x, lines, is_truncated)
            frame.write_text(1, panel_rect.y, objective_text, ACCENT)
        return frame

    def _compute_required_rows(self, size: Size) -> int:
        """Return the row count that captions, notes and high-priority explanations need."""
        explanation, available_width = self._explanation, size[0] - 2
        rows = len(wrap_spans([(self._display.reserved_caption, TEXT)], available_width))
        if explanation.note:
            rows = max(
                rows, len(_wrap_explanation(replace(explanation, sentences=()), available_width))
            )
        if explanation.is_high_priority and not self._display.present:
            rows = max(
                rows, min(len(_wrap_explanation(explanation, available_width)), size[1] // 4)
            )
        return rows

    def _draw_explanation_overlay(self, explanation: Explanation) -> bool:
        """Draw `explanation` over the bottom of the plot, and return whether it was drawn.

        It is drawn at the top instead if it would cover the cursor or the selected point.
        """
        display, hit_regions = self._display, self.frame.hit_regions
        if not (hit_region := hit_regions.get("picture") or hit_regions.get("pixels")):
            return False
        plot_rect, layout = hit_region
        cell = (
            display.cursor
            if display.marked_row is None
            else layout.get_point_cell(display.marked_row)
        )
        available_size = self.content_rect.width - 2, (self._bottom - self._top) // 2
        if cell is None or available_size[1] <= self._explanation_rows:
            return False
        lines, is_truncated = fit_explanation(
            explanation, available_size, display.truncation_marker
        )
        y = self._bottom - len(lines)
        panel_rect = Rect(
            0, y if plot_rect.y + cell[1] < y else self._top, self.content_rect.width, len(lines)
        )
        self._draw_explanation_lines(panel_rect, 1, lines, is_truncated)
        return True

    def _draw_explanation_lines(
        self, rect: Rect, x: int, lines: list[Line], is_truncated: bool
    ) -> None:
        frame, marker = self.frame, self._display.truncation_marker
        frame.fill_rect(rect, PANEL)
        frame.write_lines(x, rect.y, lines)
        if is_truncated:
            marker_rect = Rect(
                rect.width - len(marker) - 1, rect.y + rect.height - 1, len(marker), 1
            )
            frame.write_text(marker_rect.x, marker_rect.y, marker, ACCENT)
            frame.hit_regions["more"] = marker_rect, None


def fit_explanation(
    explanation: Explanation, available_size: Size, truncation_marker: str
) -> tuple[list[Line], bool]:
    """Return the lines of `explanation` that fit `available_size`, and whether it is truncated.

    If it is truncated, the last line leaves space for `truncation_marker`.
    """
    if len(lines := _wrap_explanation(explanation, *available_size)) <= available_size[1]:
        return lines, False
    for sentence_count in range(len(explanation.sentences) - 1, -1, -1):
        lines = _wrap_explanation(
            replace(explanation, sentences=explanation.sentences[:sentence_count]), *available_size
        )
        if len(lines) < available_size[1] or (
            len(lines) == available_size[1]
            and _has_space_for_marker(lines[-1], truncation_marker, available_size[0])
        ):
            return lines, True
    *lines, last = lines[: available_size[1]]
    while len(last) > 1 and not _has_space_for_marker(last, truncation_marker, available_size[0]):
        last = last[:-1]
    if not _has_space_for_marker(last, truncation_marker, available_size[0]):
        last = [
            (truncate_text(last[0][0], available_size[0] - len(truncation_marker) - 1), last[0][1])
        ]
    return [*lines, last], True


def render_text_panel(size: Size, lines: list[Line]) -> Frame:
    frame = Frame(size, PANEL)
    frame.write_lines(1, 0, lines)
    return frame


def draw_placeholder(frame: Frame, rect: Rect, text: str) -> None:
    """Draw `text` in the center of an otherwise empty `rect`."""
    frame.write_text(*rect.get_centered_origin((len(text), 1)), text, DIM)


def format_page_indicator(page_index: int, page_count: int, display: DisplayOptions) -> Line:
    """Return a "page i of n" line, or an empty line if `page_count` is less than 2."""
    if page_count < 2:
        return []
    return [
        ("Tab " if display.show_key_hints else "", ACCENT),
        (f"page {page_index % page_count + 1} of {page_count}", DIM),
    ]


def is_portrait(rect: Rect) -> bool:
    """Return whether `rect` is narrow and tall enough to stack two panes vertically."""
    return rect.width < 56 and rect.height >= 24


def split_in_half(rect: Rect) -> tuple[Rect, Rect]:
    """Split `rect` into two panes: stacked if it is portrait, otherwise side by side."""
    if is_portrait(rect):
        half = rect.height // 2
        return rect._replace(height=half), rect._replace(y=rect.y + rect.height - half, height=half)
    half = (rect.width - 2) // 2
    return rect._replace(width=half), rect._replace(x=rect.x + rect.width - half, width=half)


def reserve_half_for_plot(rect: Rect) -> tuple[Rect | None, Rect]:
    """Return the halves of `rect` for a plot and a panel, or None and `rect` if it is too small."""
    return split_in_half(rect) if rect.width >= 58 or is_portrait(rect) else (None, rect)


def _wrap_explanation(
    explanation: Explanation, available_width: int, available_height: int = 0
) -> list[Line]:
    lines = wrap_spans(
        [(explanation.headline, STRONG), *((text, TEXT) for text in explanation.sentences)],
        available_width,
    )
    note = wrap_spans(
        [(explanation.note, ACCENT if explanation.headline else TEXT)], available_width
    )
    calculation_texts = [
        " ".join(filter(None, calculation)) for calculation in explanation.calculations
    ]
    if any(len(text) > available_width for text in calculation_texts):
        calculation_texts = [
            f"{calculation.label} {calculation.result}" for calculation in explanation.calculations
        ]
    column_width = max(map(len, calculation_texts), default=0) + 3
    column_count = (
        max((available_width + 3) // column_width, 1)
        if len(lines) + len(calculation_texts) > available_height
        else 1
    )
    for first in range(0, len(calculation_texts), column_count):
        *texts, last = calculation_texts[first : first + column_count]
        spans = enumerate([*(text.ljust(column_width) for text in texts), last], first)
        lines.append([(text, TEXT if index else ACCENT) for index, text in spans])
    return lines + note


def _has_space_for_marker(line: Line, truncation_marker: str, available_width: int) -> bool:
    return measure_text_width(to_plain_text(line)) + 1 + len(truncation_marker) <= available_width
