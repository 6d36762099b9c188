"""The dialog base class, text prompts and the confirmation dialog."""

import os
import re
import shlex
from collections.abc import Callable
from contextlib import suppress
from itertools import takewhile
from pathlib import Path

from asciikmeans.lessons.marks import Mark
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, DIM, STRONG
from asciikmeans.renderers.terminal.canvas.text_layout import wrap_spans
from asciikmeans.renderers.terminal.page import render_text_panel
from asciikmeans.text import sanitize_text
from asciikmeans.tui.modes.mode import Mode


class Dialog(Mode):
    """A mode that captures all keys. Unhandled keys go to its text field, if it has one."""

    is_dialog = True
    text = ""  # The content of the "field" hit region.
    selects_initial_text = False  # If True, typing replaces the initial text.

    def should_stay_open(self, same_data: bool) -> bool:
        return True

    def set_text(self, text: str) -> None:
        self.text = text


class Prompt(Dialog):
    """A dialog with a question and a single-line text field."""

    accepts_text = True

    def __init__(self, question: str, text: str, on_submit: Callable[[str], None]) -> None:
        self.question, self.text, self._on_submit = question, text, on_submit

    def get_answer(self) -> str:
        return sanitize_text(self.text)

    def handle_key(self, key: str) -> bool:
        if key == "enter":
            self.close()
            self._on_submit(self.get_answer())
        return key == "enter"

    def render_footer(self, width: int) -> Frame:
        lines = wrap_spans([(self.question, ACCENT), ("(Enter; Esc cancels)", DIM)], width - 2)
        frame = render_text_panel((width, len(lines) + 1), [*lines, [(">", STRONG)]])
        frame.hit_regions["field"] = Rect(3, len(lines), width - 4, 1), None
        return frame


class NotePrompt(Prompt):
    """A prompt for the caption of `mark`."""

    def __init__(
        self, question: str, text: str, on_submit: Callable[[str], None], mark: Mark
    ) -> None:
        super().__init__(question, text, on_submit)
        self._mark, self._initial_text = mark, text

    def get_draft_mark(self) -> Mark | None:
        is_changed = self.get_answer() not in ("", self._initial_text)
        return self._mark._replace(caption=self.get_answer()) if is_changed else None


class PathPrompt(Prompt):
    """A path prompt with Tab completion. It also accepts the quoting of a drag-and-dropped path."""

    selects_initial_text = True

    def get_answer(self) -> str:
        path = super().get_answer()
        # On Windows, a backslash is not an escape character.
        if len(path) > 1 and path[0] == path[-1] == '"':
            path = path[1:-1]
        elif (path.startswith("'") or "\\" in path) and os.sep == "/" and not os.path.lexists(path):
            with suppress(ValueError):
                path = " ".join(shlex.split(path))
        return os.path.expanduser(path)  # noqa: PTH111 - unlike Path's, it never raises

    def handle_key(self, key: str) -> bool:
        if key == "tab":
            self.text = _find_common_prefix(_list_path_completions(self.text)) or self.text
        return key == "tab" or super().handle_key(key)


class ConfirmDialog(Dialog):
    """A yes/no dialog: `y` confirms, `n` and Enter decline, and other keys are ignored."""

    def __init__(self, question: str, on_submit: Callable[[bool], None]) -> None:
        self._question, self._on_submit = question, on_submit

    def handle_key(self, key: str) -> bool:
        if key.lower() in ("y", "n", "enter"):
            self.close()
            self._on_submit(key.lower() == "y")
        return True

    def render_footer(self, width: int) -> Frame:
        lines = wrap_spans([(self._question, ACCENT), ("y / n", STRONG)], width - 2)
        return render_text_panel((width, len(lines)), lines)


def _list_path_completions(text: str) -> list[str]:
    separators = re.escape(os.sep + (os.altsep or ""))
    prefix = re.split(f"[{separators}]", text)[-1]
    directory = text.removesuffix(prefix)
    try:
        paths = Path(os.path.expanduser(directory)).iterdir()  # noqa: PTH111 - it never raises
        names = [path.name + (directory[-1:] or os.sep) * path.is_dir() for path in paths]
    except OSError, ValueError:
        return []
    matches = (
        name for name in names if os.path.normcase(name).startswith(os.path.normcase(prefix))
    )
    return [directory + sanitize_text(name) for name in matches]


def _find_common_prefix(paths: list[str]) -> str:
    columns = takewhile(lambda characters: len(set(characters)) == 1, zip(*paths, strict=False))
    return "".join(characters[0] for characters in columns)
