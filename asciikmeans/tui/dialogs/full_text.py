"""The dialog that shows an explanation without truncation."""

from asciikmeans.explanations.explanation import Explanation
from asciikmeans.renderers.terminal.canvas.frame import Frame, Size
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, DIM, STRONG, TEXT
from asciikmeans.renderers.terminal.canvas.text_layout import Span, wrap_spans
from asciikmeans.renderers.terminal.status import render_title_line
from asciikmeans.tui.dialogs.prompt import Dialog
from asciikmeans.tui.modes.mode import BACK_KEYS, NEXT_KEYS, KeyHints


class FullExplanationDialog(Dialog):
    """A paginated explanation.

    Paging past either end closes the dialog, so that it works with a presentation remote.
    """

    def __init__(self, explanation: Explanation, details: list[str]) -> None:
        self._paragraphs: list[list[Span]] = [
            [(explanation.headline, STRONG), *((text, TEXT) for text in explanation.sentences)],
            *([(" ".join(calculation), TEXT)] for calculation in explanation.calculations),
            [(explanation.note, ACCENT if explanation.headline else TEXT)],
            *([("\n" + text, DIM)] for text in details),
        ]
        self._page_index, self._page_count = 0, 1

    def handle_key(self, key: str) -> bool:
        if key in (*NEXT_KEYS, "down", "tab"):
            self._page_index += 1
        elif key in (*BACK_KEYS, "up"):
            self._page_index -= 1
        if key in (">", "enter") or not 0 <= self._page_index < self._page_count:
            self.close()
        return True

    def get_key_hints(self) -> KeyHints:
        return [("Space", "continue"), ("Esc", "close")]

    def render_frame(self, size: Size) -> Frame:
        lines = [line for spans in self._paragraphs for line in wrap_spans(spans, size[0] - 2)]
        rows_per_page = max(size[1] - 1, 1)
        self._page_count = max(-(-len(lines) // rows_per_page), 1)
        self._page_index = min(self._page_index, self._page_count - 1)
        frame = Frame(size)
        frame.paste_frame(
            0,
            0,
            render_title_line(size[0], "In full", f"{self._page_index + 1} of {self._page_count}"),
        )
        frame.write_lines(1, 1, lines[self._page_index * rows_per_page :][:rows_per_page])
        return frame
