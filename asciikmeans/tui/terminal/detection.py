"""Terminal detection and setup."""

import atexit
import os
import sys
from functools import cache

_KEYBOARD_DEVICE = "CONIN$" if sys.platform == "win32" else "/dev/tty"


@cache
def enable_escape_sequences() -> bool:
    """Enable escape sequences on a Windows console, and return whether they are supported.

    Call this before using Rich, which detects the console's color support only once.
    """
    if sys.platform == "win32":
        from ctypes import byref, windll, wintypes

        handle, mode = wintypes.HANDLE(windll.kernel32.GetStdHandle(-11)), wintypes.DWORD()
        if not windll.kernel32.GetConsoleMode(handle, byref(mode)):
            return False
        atexit.register(windll.kernel32.SetConsoleMode, handle, mode.value)
        virtual_terminal_processing = 4
        return bool(
            windll.kernel32.SetConsoleMode(handle, mode.value | virtual_terminal_processing)
        )
    else:  # noqa: RET505 - mypy needs both branches to check each platform
        return True


def acquire_terminal() -> bool:
    """Return whether the player can run, and attach a redirected standard input to the keyboard."""
    has_terminal = sys.stdout.isatty() and sys.stderr.isatty()  # Textual draws on standard error
    if not has_terminal or os.environ.get("TERM") == "dumb" or not enable_escape_sequences():
        return False
    try:
        if not os.isatty(0):
            os.dup2(os.open(_KEYBOARD_DEVICE, os.O_RDWR), 0)
    except OSError:
        return False
    return True
