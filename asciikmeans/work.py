"""Long-running computations as generators that yield progress and return a result.

The caller decides how to display the progress, and cancels by not resuming the generator.
"""

import time
from collections.abc import Callable, Generator
from threading import Lock
from typing import NamedTuple, cast

from asciikmeans.errors import InputError


class Progress(NamedTuple):
    """A description of the current task and, if known, the completed fraction."""

    description: str
    fraction: float | None = None

    def __str__(self) -> str:
        if self.fraction is None:
            return f"{self.description} ..."
        return f"[{'#' * int(self.fraction * 10):.<10}] {self.description}"


type Work[Result] = Generator[Progress, None, Result]


class Job[Result]:
    """A `Work` generator that can be advanced incrementally, suspended and resumed."""

    def __init__(self, work: Work[Result]) -> None:
        self._work, self._lock = work, Lock()  # a job may be shared between threads
        self.progress = Progress("working")
        self.result: Result | None = None
        self.error: InputError | None = None
        self.done = False
        self.elapsed_seconds = 0.0  # total time spent in `run_step`

    def run_step(self) -> None:
        """Advance to the next progress report, storing the result or `InputError` at the end."""
        with self._lock:
            if not self.done:
                self._run_step_unlocked()

    def _run_step_unlocked(self) -> None:
        start_time = time.monotonic()
        try:
            self.progress = next(self._work)
        except StopIteration as stop:
            self.result, self.done = stop.value, True
        except InputError as error:
            self.error, self.done = error, True
        self.elapsed_seconds += time.monotonic() - start_time

    def run_remaining(self) -> Work[Result]:
        """Run the remaining steps, yielding progress, then return `result` or raise `error`."""
        while not self.done:
            self.run_step()
            yield self.progress
        if self.error:
            raise self.error
        return cast(Result, self.result)


def run_to_completion[Result](
    work: Work[Result], on_progress: Callable[[Progress], None] = lambda _: None
) -> Result:
    """Exhaust `work`, passing each report to `on_progress`, and return its result."""
    while True:
        try:
            on_progress(next(work))
        except StopIteration as stop:
            return cast(Result, stop.value)


def run_with_fixed_progress[Result](progress: Progress, work: Work[Result]) -> Work[Result]:
    """Run `work` as a subtask, yielding `progress` instead of its own reports."""
    job = Job(work)
    for _ in job.run_remaining():
        yield progress
    return cast(Result, job.result)
