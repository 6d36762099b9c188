"""The Textual application that hosts the presenter screen."""

import os
import signal
import time
from asyncio import get_running_loop

from rich.console import Console
from textual import events
from textual.app import App, ComposeResult
from textual.driver import Driver

from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas.palettes import parse_color_depth
from asciikmeans.runs.file_system import TERMINATION_SIGNALS
from asciikmeans.tui.presenter_screen import PresenterScreen
from asciikmeans.tui.presenter_state import read_presenter_state
from asciikmeans.tui.terminal.app import remove_kitty_requests
from asciikmeans.tui.terminal.canvas import Canvas

_POLL_SECONDS = 0.1
_SCROLLED_LINES_BY_KEY = {"up": -1, "down": 1, "pageup": -10, "pagedown": 10}


class PresenterApp(App[None], inherit_bindings=False):
    """An application that polls the state of a running lesson and paints it on one canvas."""

    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden; }"

    def __init__(self, presenter_screen: PresenterScreen, theme: str) -> None:
        is_color_disabled = bool(os.environ.get("NO_COLOR"))
        super().__init__(ansi_color=is_color_disabled)
        self._presenter_screen, self._canvas, self._canvas_theme = presenter_screen, Canvas(), theme
        self._color_depth = (
            ColorDepth.NONE
            if is_color_disabled
            else parse_color_depth(Console(force_terminal=True).color_system)
        )

    def get_driver_class(self) -> type[Driver]:
        return remove_kitty_requests(super().get_driver_class())

    def compose(self) -> ComposeResult:
        yield self._canvas

    def on_mount(self) -> None:
        loop = get_running_loop()

        def handle_termination_signal(signal_number: int, _frame: object) -> None:
            if not loop.is_closed():  # A normal exit restores the terminal.
                loop.call_soon_threadsafe(lambda: self.exit(return_code=128 + signal_number))

        for signal_number in TERMINATION_SIGNALS:
            signal.signal(signal_number, handle_termination_signal)
        self.set_interval(_POLL_SECONDS, self._repaint_canvas)

    def on_key(self, event: events.Key) -> None:
        if event.key in ("q", "ctrl+c"):
            self.exit()
        elif line_count := _SCROLLED_LINES_BY_KEY.get(event.key):
            self._presenter_screen.scroll_offset += line_count
            self._repaint_canvas()

    def _repaint_canvas(self) -> None:
        screen = self._presenter_screen
        screen.set_state(read_presenter_state(screen.lesson_title))
        frame = screen.render_frame((self.size.width, self.size.height), time.time())
        self._canvas.paint_frame(frame, self._canvas_theme, self._color_depth)
