"""The public `play` function, which opens the player from a script."""

import signal
import sys

from asciikmeans.errors import UsageError
from asciikmeans.runs.file_system import TERMINATION_SIGNALS
from asciikmeans.runs.run import Run
from asciikmeans.tui.player import Player
from asciikmeans.tui.terminal.detection import acquire_terminal
lazy from asciikmeans.tui.terminal.session import run_player_app


def play(run: Run) -> None:
    """Open `run` in the interactive terminal player, and block until the player is closed.

    Parameters
    ----------
    run : Run
        The run to step through, as returned by `record` or `load`.

    Raises
    ------
    UsageError
        If `run` is not a Run, or if no terminal is available.
    SystemExit
        If the player exits with a nonzero status, such as after a termination signal.
    """
    if not isinstance(run, Run):
        raise UsageError("play() needs a Run, which holds the dataset. Create one with record().")
    if not acquire_terminal():
        raise UsageError("play() needs a terminal. In a notebook, end a cell with the run itself.")

    player = Player(run)
    player.history.mark_caller_owned(run)
    # The player does not restore the signal handlers or the switch interval, so do that here.
    handlers = {
        signal_number: signal.getsignal(signal_number) for signal_number in TERMINATION_SIGNALS
    }
    switch_interval = sys.getswitchinterval()
    try:
        exit_code = run_player_app(player)
    finally:
        sys.setswitchinterval(switch_interval)
        for signal_number, handler in handlers.items():
            signal.signal(signal_number, handler)
    if exit_code:
        raise SystemExit(exit_code)
