"""Grade many submissions in parallel, and write their grades as a spreadsheet."""

import csv
import io
import multiprocessing
import os
import signal
import threading
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from contextlib import closing
from multiprocessing.synchronize import Event
from pathlib import Path

from asciikmeans.checker.discovery.parameter_binding import FunctionRole
from asciikmeans.checker.grading import GradingOptions, check_path
from asciikmeans.checker.report import Report
from asciikmeans.errors import InputError
from asciikmeans.exporters.spreadsheet import escape_formula
from asciikmeans.text import sanitize_text
from asciikmeans.work import Progress, Work, run_to_completion

_MAX_WORKER_COUNT = 32
_cancellation_event: Event  # set in each worker by `_initialize_worker`


def grade_class(paths: Sequence[Path], options: GradingOptions) -> Work[list[Report]]:
    """Return a report for each of `paths`, in order. Each runs in a process of its own."""
    context = multiprocessing.get_context("spawn")
    cancellation_event = context.Event()
    # Reading a result costs about as much as computing it, so threads would wait for the GIL.
    # The extra worker uses the core of a submission that hangs.
    worker_count = min((os.process_cpu_count() or 1) + 1, _MAX_WORKER_COUNT)
    executor = ProcessPoolExecutor(worker_count, context, _initialize_worker, (cancellation_event,))
    try:
        # The workers start here, and inherit the setting, so that Ctrl+C prints no tracebacks.
        interrupt_handler = signal.signal(signal.SIGINT, signal.SIG_IGN)
        try:
            futures = [executor.submit(_grade_path, path, options) for path in paths]
        finally:
            signal.signal(signal.SIGINT, interrupt_handler)
        pending = set(futures)
        while pending:
            done_count = len(paths) - len(pending)
            yield Progress(f"graded {done_count} of {len(paths)}", done_count / len(paths))
            pending = wait(pending, 0.2, FIRST_COMPLETED).not_done
    finally:
        cancellation_event.set()
        executor.shutdown(cancel_futures=True)
    reports, name_counts = list(map(_get_report, futures)), Counter(path.name for path in paths)
    for path, report in zip(paths, reports, strict=True):
        report.file = sanitize_text(path.name if name_counts[path.name] == 1 else path.as_posix())
    return reports


def _initialize_worker(cancellation_event: Event) -> None:
    global _cancellation_event
    _cancellation_event = cancellation_event
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Windows does not inherit this
    threading.Thread(target=_exit_with_parent, daemon=True).start()


def _exit_with_parent() -> None:
    """End this worker if its parent is killed, which would leave it waiting for work."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _grade_path(path: Path, options: GradingOptions) -> Report:
    def raise_if_cancelled(_: Progress) -> None:
        if _cancellation_event.is_set():
            raise InterruptedError

    with closing(check_path(path, options)) as work:
        return run_to_completion(work, raise_if_cancelled)


def _get_report(future: Future[Report]) -> Report:
    """Return the result of `future`. An error in one submission must not lose the others."""
    if not (error := future.exception()):
        return future.result()
    report = Report("")
    is_expected = isinstance(error, InputError)
    message = str(error) if is_expected else f"The checker could not process it: {error!r}"
    report.add_note(FunctionRole.KMEANS, "unchecked", sanitize_text(message))
    return report


def format_grades_csv(reports: Sequence[Report]) -> bytes:
    """Return one row per report. Names and feedback stay text in a spreadsheet."""
    text = io.StringIO()
    writer = csv.writer(text)
    writer.writerow(
        [
            "submission",
            "status",
            "score",
            "max_score",
            *(role.value for role in FunctionRole),
            "feedback",
        ]
    )
    for report in reports:
        results = (
            report.sections[role].result if role in report.sections else "" for role in FunctionRole
        )
        # A spreadsheet would drop the leading zeros of a student number.
        name = (
            f"{report.file}/"
            if report.file.replace(".", "", 1).isdecimal()
            else escape_formula(report.file)
        )
        writer.writerow(
            [
                name,
                report.status,
                f"{report.score:g}",
                report.max_score,
                *results,
                escape_formula(report.format_feedback()),
            ]
        )
    return text.getvalue().encode("ascii" if text.getvalue().isascii() else "utf-8-sig")
