"""The Textual application that hosts the player."""

import asyncio
import os
import re
import signal
import time
from dataclasses import replace

from rich.color import Color
from rich.console import Console
from textual import events
from textual.app import App, ComposeResult
from textual.driver import Driver
from textual.timer import Timer

from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.renderers.terminal.canvas.palettes import parse_color_depth, resolve_cell_style
from asciikmeans.runs.file_system import TERMINATION_SIGNALS
from asciikmeans.text import sanitize_text
from asciikmeans.tui.actions import demo
from asciikmeans.tui.autosave import Autosaver
from asciikmeans.tui.dialogs.prompt import Dialog
from asciikmeans.tui.keyboard import dispatch_key
from asciikmeans.tui.mouse import MouseHandler
from asciikmeans.tui.player import Player
from asciikmeans.tui.screen import render_screen
from asciikmeans.tui.terminal.canvas import Canvas
lazy from asciikmeans.tui.terminal.dialog_screen import DialogScreen

_AUTOSAVE_DELAY_SECONDS = 0.4
_KITTY_REQUEST = re.compile(r"\x1b\[[<>]\d*u")
_KEYPAD_KEYS = {"add": "+", "subtract": "-"}
_WIDGET_STYLES = {
    "base": (styles.TEXT, styles.DEFAULT_BACKGROUND),
    "panel": (styles.STRONG, styles.PANEL),
    "lit": (styles.INVERSE, styles.HIGHLIGHT),
}


def remove_kitty_requests(driver_class: type[Driver]) -> type[Driver]:
    """Return a subclass that never switches kitty's keyboard protocol on or off.

    Textual's Windows driver requests it even when `DISABLE_KITTY_KEY` has turned its parser off.
    """

    def write(driver: Driver, data: str) -> None:
        if not _KITTY_REQUEST.fullmatch(data):
            driver_class.write(driver, data)

    return type(driver_class.__name__, (driver_class,), {"write": write})


class PlayerApp(App[None], inherit_bindings=False):
    """An application with one canvas, covered by a modal screen while a dialog is open."""

    ENABLE_COMMAND_PALETTE = False
    CSS = "Screen { overflow: hidden; }"

    def __init__(self, player: Player, autosaver: Autosaver) -> None:
        self._player, is_color_disabled = player, bool(os.environ.get("NO_COLOR"))
        color_depth = (
            ColorDepth.NONE
            if is_color_disabled
            else parse_color_depth(Console(force_terminal=True).color_system)
        )
        player.display = replace(player.display, color_depth=color_depth)
        super().__init__(ansi_color=is_color_disabled)
        self._canvas, self._mouse = Canvas(), MouseHandler(player)
        self._dialog_screen: DialogScreen | None = None
        self._dialog_theme = player.display.theme
        self._refresh_timer: Timer | None = None
        self._is_repaint_scheduled = False
        self._autosaver, self._is_autosave_scheduled = autosaver, False

    def get_driver_class(self) -> type[Driver]:
        return remove_kitty_requests(super().get_driver_class())

    def compose(self) -> ComposeResult:
        yield self._canvas

    def get_theme_variable_defaults(self) -> dict[str, str]:
        """Return the CSS color variables for the dialog widgets."""
        display, variables = self._player.display, {}
        for name, roles in _WIDGET_STYLES.items():
            color_pair = ["ansi_default"] * 2
            if display.color_depth is not ColorDepth.NONE:
                foreground, background, _ = resolve_cell_style(
                    *roles, display.theme, display.color_depth
                )
                color_pair = [
                    Color.parse(color).get_truecolor().hex for color in (foreground, background)
                ]
            variables[f"{name}-ink"], variables[f"{name}-paper"] = color_pair
        return variables

    def on_mount(self) -> None:
        loop = asyncio.get_running_loop()

        def handle_termination_signal(signal_number: int, _frame: object) -> None:
            """Exit the app.

            The handler stays installed afterwards, so that no signal can interrupt the autosave.
            """
            if signal_number == getattr(signal, "SIGHUP", None):  # The terminal is disconnected.
                for descriptor in (1, 2):
                    os.dup2(os.open(os.devnull, os.O_WRONLY), descriptor)
            if not loop.is_closed():
                loop.call_soon_threadsafe(lambda: self.exit(return_code=128 + signal_number))

        for signal_number in TERMINATION_SIGNALS:
            signal.signal(signal_number, handle_termination_signal)
        # The screen content is lost during a suspend (Ctrl+Z), so redraw it on resume.
        self.app_resume_signal.subscribe(self, lambda _: self.screen.refresh(layout=True))

    async def on_event(self, event: events.Event) -> None:
        """Handle `event` immediately, so that each key sees the effect of the previous one."""
        if isinstance(event, events.Key):
            await self._handle_key_event(event)
        elif isinstance(event, events.Paste):
            if self._dialog_screen:  # Outside a dialog, pasted text must not run as key presses.
                self._dialog_screen.insert_text(sanitize_text(event.text))
        elif isinstance(event, events.MouseEvent) and not self._dialog_screen:
            if not self._handle_mouse_event(event):
                return
        else:
            await super().on_event(event)
            if not isinstance(event, events.Resize):
                return
            self._player.size = event.size.width, event.size.height
        await self._handle_state_change()

    async def _handle_key_event(self, event: events.Key) -> None:
        is_text = event.is_printable and event.key != "space"
        key = event.character or "" if is_text else _KEYPAD_KEYS.get(event.key, event.key)
        if key == "ctrl+z":
            self.action_suspend_process()
        elif not dispatch_key(self._player, key) and self._dialog_screen:
            await self._dialog_screen.handle_editing_key(event)

    def _handle_mouse_event(self, event: events.MouseEvent) -> bool:
        if isinstance(event, events.MouseDown):
            self._mouse.press_button(event.x, event.y, is_right_button=event.button == 3)
        elif isinstance(event, events.MouseUp):
            self._mouse.release_button(event.x, event.y)
        elif isinstance(event, events.MouseMove) and event.button:
            self._mouse.move_pointer(event.x, event.y)
        elif isinstance(event, events.MouseScrollDown | events.MouseScrollUp):
            self._mouse.scroll_wheel(1 if isinstance(event, events.MouseScrollDown) else -1)
        else:
            return False
        return True

    def _select_dialog_item(self, index: int) -> None:
        with self._player.input_context():
            if mode := self._player.modes.top:
                mode.select_item(index)
        self.call_later(self._handle_state_change)

    async def _handle_state_change(self) -> None:
        """Update the dialog screen, and schedule an autosave and a repaint after queued input."""
        if self._player.has_quit:
            self.exit()
            return
        await self._sync_dialog_screen()
        self._schedule_autosave()
        if not self._is_repaint_scheduled:
            self._is_repaint_scheduled = True
            self.call_later(self._repaint_canvas)

    def _schedule_autosave(self) -> None:
        if not self._is_autosave_scheduled:
            self._is_autosave_scheduled = True
            self.set_timer(_AUTOSAVE_DELAY_SECONDS, self._poll_autosave)

    def _poll_autosave(self) -> None:
        self._is_autosave_scheduled, message = False, self._player.message
        if self._autosaver.save_if_changed(self._player):
            self._schedule_autosave()
        if self._player.message != message:
            self._repaint_canvas()

    async def _sync_dialog_screen(self) -> None:
        top_mode = self._player.modes.top
        dialog = top_mode if isinstance(top_mode, Dialog) else None
        if dialog is (self._dialog_screen and self._dialog_screen.dialog):
            return
        with self.batch_update():
            if self._dialog_screen:
                self._dialog_screen = None
                await self.pop_screen()
            if dialog:
                if self._dialog_theme != self._player.display.theme:
                    self._dialog_theme = self._player.display.theme
                    self.refresh_css(animate=False)
                self._dialog_screen = DialogScreen(dialog, self._select_dialog_item)
                await self.push_screen(self._dialog_screen)
                self._dialog_screen.focus_text_input()
            self._repaint_canvas()

    def _repaint_canvas(self) -> None:
        self._is_repaint_scheduled = False
        self._player.update_state()
        with self._player.report_input_errors():
            demo.advance_demo(self._player, time.monotonic())
        frame, canvas = render_screen(self._player), self._canvas
        if self._dialog_screen:
            self._dialog_screen.sync_widgets(frame)
            canvas = self._dialog_screen.canvas
        canvas.paint_frame(frame, self._player.display.theme, self._player.display.color_depth)
        # No timer is set while nothing is due, so a paused player uses no CPU.
        if self._refresh_timer:
            self._refresh_timer.stop()
        delay = self._player.schedule_background_work()
        self._refresh_timer = (
            None if delay is None else self.set_timer(delay, self._handle_state_change)
        )
