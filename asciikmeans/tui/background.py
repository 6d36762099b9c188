"""The worker thread and the scheduler that keep long computations from blocking key input."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from asciikmeans.errors import InputError
from asciikmeans.runs.run import Run
from asciikmeans.work import Job, Work, run_to_completion


class Worker:
    """A thread that advances the first unfinished job in its list.

    A job that is removed from the list is suspended, and resumes if it is requested again.
    """

    def __init__(self) -> None:
        self._requested_jobs: list[Job[Any]] = []
        self._condition = threading.Condition()
        self._thread: threading.Thread | None = None
        self._unhandled_exception: Exception | None = None

    def set_jobs(self, jobs: list[Job[Any]]) -> None:
        """Replace the job list with `jobs`, in priority order. Re-raise any worker exception."""
        if self._unhandled_exception:
            exception, self._unhandled_exception = self._unhandled_exception, None
            raise exception
        with self._condition:
            self._requested_jobs = jobs
            if self._thread is None and self._get_next_job():
                self._thread = threading.Thread(target=self._process_jobs, daemon=True)
                self._thread.start()

    def wait_for_job(self, job: Job[Any], timeout_seconds: float | None) -> None:
        """Block until `job` is done, the thread exits, or `timeout_seconds` elapse."""
        with self._condition:
            self._condition.wait_for(lambda: job.done or self._thread is None, timeout_seconds)

    def _get_next_job(self) -> Job[Any] | None:
        return next((job for job in self._requested_jobs if not job.done), None)

    def _process_jobs(self) -> None:
        while True:
            with self._condition:
                if (job := self._get_next_job()) is None:
                    self._thread = None
                    self._condition.notify_all()
                    return
            try:
                job.run_step()
            except Exception as exception:  # A bug: `set_jobs` re-raises it on the main thread.
                self._unhandled_exception, job.done = exception, True
            if job.done:
                with self._condition:
                    self._condition.notify_all()


class BackgroundTask(NamedTuple):
    """A long-running operation that the user requested, with its completion callback."""

    job: Job[Any]
    on_done: Callable[[Any], None]
    is_write: bool


class JobRequests(NamedTuple):
    """The jobs that the current frame needs, and the jobs to prefetch for later frames."""

    urgent: Iterable[Job[Any] | None]
    prefetch: Iterable[Job[Any] | None]


class JobScheduler:
    """Schedules the user's task first, followed by the jobs from `get_job_requests`."""

    def __init__(self, get_job_requests: Callable[[], JobRequests]) -> None:
        self._get_job_requests, self._worker = get_job_requests, Worker()
        self.task: BackgroundTask | None = None
        self._compute_jobs: dict[Run, Job[None]] = {}
        self._last_awaited_job: Job[Any] | None = None
        self._was_busy = False

    def start_task[Result](
        self, work: Work[Result], on_done: Callable[[Result], None], is_write: bool = False
    ) -> None:
        """Replace the current task with `work`, whose result is passed to `on_done`.

        Raise InputError if the current task is still writing a file.
        """
        if self.task and self.task.is_write:
            raise InputError("A file is still being written. Esc cancels that.")
        self.task = BackgroundTask(Job(work), on_done, is_write)

    def update_compute_jobs(self, runs: Sequence[Run]) -> list[Job[None]]:
        """Return the jobs that compute the remaining steps of `runs`, and drop other runs' jobs."""
        self._compute_jobs = {
            run: self._compute_jobs.get(run) or Job(_preload_and_compute_run(run))
            for run in runs
            if not run.is_finished
        }
        return list(self._compute_jobs.values())

    def list_pending_jobs(self) -> list[Job[Any]]:
        """Return all unfinished jobs in priority order."""
        return self._list_urgent_jobs() + _filter_pending_jobs(self._get_job_requests().prefetch)

    def schedule_jobs(self) -> bool:
        """Submit the pending jobs to the worker, and return whether to poll again.

        One extra poll follows the last job, which may finish between a frame and this call.
        """
        jobs = self.list_pending_jobs()
        self._worker.set_jobs(jobs)
        was_busy, self._was_busy = self._was_busy, bool(jobs or self.task)
        return was_busy or self._was_busy

    def collect_results(self, timeout_seconds: float) -> None:
        """Wait up to `timeout_seconds` for the most urgent job, then complete a finished task."""
        if urgent_jobs := self._list_urgent_jobs():
            self._worker.set_jobs(self.list_pending_jobs())
            # Wait only once per job, so that a long job does not delay every key press.
            if urgent_jobs[0] is not self._last_awaited_job:
                self._worker.wait_for_job(urgent_jobs[0], timeout_seconds)
                self._last_awaited_job = urgent_jobs[0]
        if (task := self.task) and task.job.done:
            self.task = None
            task.on_done(run_to_completion(task.job.run_remaining()))

    def wait_for_next_job(self) -> bool:
        """Block until the most urgent job finishes, and return whether a job was pending."""
        if jobs := self.list_pending_jobs():
            self._worker.set_jobs(jobs)
            self._worker.wait_for_job(jobs[0], None)
        return bool(jobs)

    def shut_down(self) -> InputError | None:
        """Cancel all jobs, but wait for a pending file write and return its error, if any."""
        self._worker.set_jobs([])
        if not (self.task and self.task.is_write):
            return None
        self._worker.set_jobs([self.task.job])
        self._worker.wait_for_job(self.task.job, None)
        return self.task.job.error

    def _list_urgent_jobs(self) -> list[Job[Any]]:
        return _filter_pending_jobs([self.task and self.task.job, *self._get_job_requests().urgent])


def _filter_pending_jobs(jobs: Iterable[Job[Any] | None]) -> list[Job[Any]]:
    return [job for job in jobs if job is not None and not job.done]


def _preload_and_compute_run(run: Run) -> Work[None]:
    if len(run.dataset):
        # Row names load lazily, so load them here rather than in a key handler.
        run.dataset.get_row_name(0)
    yield from run.compute_steps()
