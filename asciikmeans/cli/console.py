"""Console output: messages, color detection and progress reporting."""

import os
import sys
import threading
import time
from collections.abc import Callable, Iterable
from typing import Self, TextIO

lazy from rich.console import Console
lazy from rich.progress import Progress as ProgressDisplay
lazy from rich.progress import TextColumn
lazy from rich.table import Column
lazy from rich.text import Text

from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas.palettes import parse_color_depth
from asciikmeans.text import sanitize_text
from asciikmeans.tui.terminal.detection import enable_escape_sequences
from asciikmeans.work import Progress, Work, run_to_completion


def print_name_table(entries: dict[str, str]) -> None:
    name_width = max(map(len, entries)) + 2
    print("\n".join(name.ljust(name_width) + text for name, text in entries.items()))


def print_to_stderr(text: str) -> None:
    print(sanitize_text(text), file=sys.stderr)


def create_console(stream: TextIO) -> Console:
    """Return a Rich console for `stream`. Rich respects TERM, NO_COLOR and FORCE_COLOR."""

    enable_escape_sequences()
    # Only a real console can need the legacy Windows calls.
    return Console(file=stream, legacy_windows=None if stream.isatty() else False)


def detect_stdout_color_depth() -> ColorDepth:
    # Importing Rich would slow every piped command.
    if not (sys.stdout.isatty() or os.environ.get("FORCE_COLOR")):
        return ColorDepth.NONE
    console = create_console(sys.stdout)
    return ColorDepth.NONE if console.no_color else parse_color_depth(console.color_system)


def create_output_writer() -> Callable[[str], object]:
    """Return a function that writes text with ANSI color codes to standard output."""
    if sys.stdout.isatty() and (console := create_console(sys.stdout)).legacy_windows:
        return lambda text: console.print(Text.from_ansi(text), end="", soft_wrap=True)
    return sys.stdout.write


_TERMINAL_DELAY_SECONDS, LOG_DELAY_SECONDS, _LOG_INTERVAL_SECONDS = 0.4, 1.0, 3


class ProgressReporter:
    """A context manager that reports progress on standard error.

    It uses its own thread, so that progress also appears during a single long step.
    """

    def __init__(self, description: str) -> None:
        self._progress: Progress | None = Progress(description)
        delay = _TERMINAL_DELAY_SECONDS if sys.stderr.isatty() else LOG_DELAY_SECONDS
        self._next_report_time = time.monotonic() + delay
        self._display: ProgressDisplay | None = None
        self._lock, self._stop_event = threading.Lock(), threading.Event()

    def __enter__(self) -> Self:
        threading.Thread(target=self._run_report_loop, daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stop_event.set()
        self.clear_progress()

    def set_progress(self, progress: Progress) -> None:
        self._progress = progress

    def clear_progress(self) -> None:
        with self._lock:
            self._progress = None
            if self._display:
                self._display.stop()
            self._display = None

    def _run_report_loop(self) -> None:
        while not self._stop_event.wait(0.1):
            with self._lock:
                if self._progress and time.monotonic() >= self._next_report_time:
                    self._draw_progress(str(self._progress))

    def _draw_progress(self, text: str) -> None:
        self._display = self._display or _start_progress_display()
        if self._display:
            self._display.update(self._display.task_ids[0], description=text, refresh=True)
        else:
            print(text, file=sys.stderr, flush=True)
            self._next_report_time = time.monotonic() + _LOG_INTERVAL_SECONDS


def _start_progress_display() -> ProgressDisplay | None:
    """Start a live progress line on standard error, or return None if that is not interactive."""
    if not (sys.stderr.isatty() and (console := create_console(sys.stderr)).is_interactive):
        return None

    # Rich's own bar and ellipsis are not ASCII.
    column = Column(no_wrap=True, overflow="crop")
    display = ProgressDisplay(
        TextColumn("{task.description}", markup=False, table_column=column),
        console=console,
        auto_refresh=False,
        transient=True,
        redirect_stdout=False,
        redirect_stderr=False,
    )
    display.add_task("")
    display.start()
    console.show_cursor()  # It would stay hidden if the process were killed.
    return display


def run_with_progress[Result](description: str, work: Work[Result]) -> Result:
    """Run `work` and return its result, showing `description` until it reports its own progress."""
    with ProgressReporter(description) as reporter:
        return run_to_completion(work, reporter.set_progress)


def stream_to_stdout(parts: Iterable[str | Progress]) -> None:
    """Write the strings in `parts` to standard output, and report its Progress items."""
    encoding, write = sys.stdout.encoding, create_output_writer()
    with ProgressReporter("working") as reporter:
        for part in parts:
            if isinstance(part, Progress):
                reporter.set_progress(part)
            else:
                reporter.clear_progress()
                write(part.encode(encoding, "replace").decode(encoding))
