"""Layout of the presenter screen: the current stop, its speaker notes and the next stop."""

from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, BAR, DIM, STRONG, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import Line, truncate_text, wrap_spans
from asciikmeans.text import sanitize_multiline_text, sanitize_text
from asciikmeans.tui.presenter_state import PresenterState

_WAITING_MESSAGE = "The lesson is not running. Start it in another terminal, without --presenter."
_MAX_NEXT_LINE_COUNT = 4


class PresenterScreen:
    """The state of a lesson, or None while it is not running, and the scroll offset."""

    def __init__(self, lesson_title: str | None) -> None:
        self.lesson_title = lesson_title
        self.scroll_offset = 0  # in lines
        self._state: PresenterState | None = None

    def set_state(self, state: PresenterState | None) -> None:
        if not (state and self._state and state.location == self._state.location):
            self.scroll_offset = 0
        self._state = state

    def render_frame(self, size: Size, now: float) -> Frame:
        """Return the screen at the time `now`, and clamp `scroll_offset` to its content."""
        frame, state, (width, height) = Frame(size), self._state, size
        title = state.lesson_title if state else self.lesson_title or "Presenter"
        clock = f"elapsed {_format_duration(now - state.start_time)}" if state else ""
        frame.fill_rect(Rect(0, 0, width, 1), BAR)
        frame.write_text(1, 0, truncate_text(sanitize_text(title), width - len(clock) - 4), STRONG)
        frame.write_text(max(width - len(clock) - 1, 0), 0, clock, STRONG)
        lines = _format_current_stop(state, width - 2)
        next_lines = _format_next_stop(state, width - 2) if state else []
        next_lines = next_lines[: min(_MAX_NEXT_LINE_COUNT, height // 4)]
        visible_count = max(height - len(next_lines) - 5, 1)
        self.scroll_offset = max(min(self.scroll_offset, len(lines) - visible_count), 0)
        frame.write_lines(1, 2, lines[self.scroll_offset :][:visible_count])
        frame.write_lines(1, height - len(next_lines) - 2, next_lines)
        hints = [("q", ACCENT), (" quit", DIM)]
        if len(lines) > visible_count:
            hints = [("Up Down", ACCENT), (" scroll the notes   ", DIM), *hints]
        frame.write_lines(1, height - 1, [hints])
        return frame

    def format_text(self, width: int, now: float) -> str:
        """Return the content of the screen as plain text, without truncating the notes."""
        height = len(_format_current_stop(self._state, width - 2)) + _MAX_NEXT_LINE_COUNT + 5
        lines = self.render_frame((width, max(height, 16)), now).to_text().rstrip().split("\n")
        return "\n".join(lines[:-1]).rstrip()  # The last line has the key hints.


def _format_current_stop(state: PresenterState | None, width: int) -> list[Line]:
    if state is None:
        return _wrap_paragraphs(_WAITING_MESSAGE, TEXT, width)
    return [
        *_wrap_paragraphs(f"Now: {state.scene_title} ({state.location})", ACCENT, width),
        *_wrap_paragraphs(state.caption, TEXT, width),
        [],
        [("Notes", ACCENT)],
        *(
            _wrap_paragraphs(state.notes, STRONG, width)
            or [[("This stop has no speaker notes.", DIM)]]
        ),
    ]


def _format_next_stop(state: PresenterState, width: int) -> list[Line]:
    heading = f"Next: {state.next_location or 'the end of the lesson'}"
    return [
        *_wrap_paragraphs(heading, ACCENT, width),
        *_wrap_paragraphs(state.next_caption, DIM, width),
    ]


def _wrap_paragraphs(text: str, foreground: int, width: int) -> list[Line]:
    """Wrap each line of `text` to `width` cells, and keep its indent."""
    lines: list[Line] = []
    for paragraph in sanitize_multiline_text(text).splitlines():
        indent = min(len(paragraph) - len(paragraph.lstrip()), width // 2)
        wrapped_lines = wrap_spans([(paragraph, foreground)], width - indent) or [[]]
        lines += [[(" " * indent, foreground), *line] for line in wrapped_lines]
    return lines


def _format_duration(seconds: float) -> str:
    minutes, seconds = divmod(max(int(seconds), 0), 60)
    hours, minutes = divmod(minutes, 60)
    return f"{hours}:{minutes:02}:{seconds:02}" if hours else f"{minutes}:{seconds:02}"
