"""The lifecycle of a player session: process setup, the application, and the final autosave."""

import codecs
import gc
import os
import sys
from contextlib import suppress
from functools import partial
from typing import TextIO

from textual import constants

from asciikmeans.tui.autosave import Autosaver, autosave_on_exit
from asciikmeans.tui.player import Player
from asciikmeans.tui.terminal.app import PlayerApp


def run_player_app(player: Player) -> int:
    """Run `player` in the terminal, autosave however it exits, and return the exit code."""
    sys.setswitchinterval(0.0005)  # Limits the key latency that the worker thread causes.
    gc.freeze()  # Imported objects are never freed, so exclude them from garbage collection.
    for name in ("COLUMNS", "LINES"):  # Textual prefers these to the actual size after a resize.
        os.environ.pop(name, None)
    _ignore_invalid_utf8_input()
    # With the kitty keyboard protocol, the key code of Ctrl+C depends on the keyboard layout.
    vars(constants)["DISABLE_KITTY_KEY"] = True
    autosaver = Autosaver()
    app = PlayerApp(player, autosaver)
    try:
        app.run()
    finally:
        messages, command, has_lost_work = autosave_on_exit(player, autosaver, _print_exit_message)
        for message in messages:
            _print_exit_message(message)
        if command:
            _print_exit_message(command, sys.stdout)
    return 1 if has_lost_work else app.return_code or 0


def _print_exit_message(line: str, stream: TextIO | None = None) -> None:
    with suppress(OSError):  # The terminal may be disconnected.
        print(line, file=stream or sys.stderr, flush=True)


def _ignore_invalid_utf8_input() -> None:
    """Patch Textual's input decoder, which fails on invalid UTF-8 and cannot be configured."""
    if sys.platform != "win32":
        from textual.drivers import linux_driver

        create_decoder = partial(codecs.getincrementaldecoder("utf-8"), errors="ignore")
        vars(linux_driver)["getincrementaldecoder"] = lambda _encoding: create_decoder
