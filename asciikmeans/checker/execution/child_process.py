"""Manage the child process. It has time and memory limits, but is not a sandbox."""

import math
import pickle
import shutil
import tempfile
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path

lazy import psutil

from asciikmeans.checker.execution.process_launcher import Child, kill_process_tree, start_child
from asciikmeans.checker.execution.protocol import (
    MEMORY_LIMIT_BYTES,
    CallRequest,
    Failure,
    FailureKind,
    LoadRequest,
    ProgramRequest,
    Reply,
)

_GRACE_PERIOD_SECONDS = 2.0  # Lets the child report its own timeout first.
_POLL_INTERVAL_SECONDS = 0.2  # Measuring memory lists every process of the system.


class _Watchdog(threading.Thread):
    """A thread that kills a child when it passes `deadline` or exceeds the memory limit.

    One long operation, such as 9**9**9, blocks the child's own timer, and only Linux enforces the
    child's own memory limit.
    """

    def __init__(self, process_id: int) -> None:
        super().__init__(daemon=True)
        self._process_id = process_id
        self.deadline = math.inf  # monotonic time, and infinite between calls
        self.is_cancelled = threading.Event()
        self.failure: Failure | None = None

    def run(self) -> None:
        while not (self.failure or self.is_cancelled.wait(_POLL_INTERVAL_SECONDS)):
            if time.monotonic() > self.deadline:
                self._kill_child(
                    FailureKind.TIMEOUT, "It was still running when the timeout expired."
                )
            elif self.deadline < math.inf and self._measure_memory() > MEMORY_LIMIT_BYTES:
                self._kill_child(FailureKind.OUT_OF_MEMORY, "It ran out of memory.")

    def _kill_child(self, kind: FailureKind, message: str) -> None:
        self.failure = Failure(kind, message)
        kill_process_tree(self._process_id)

    def _measure_memory(self) -> int:
        """Return the resident memory of the child and its descendants, in bytes.

        On Windows, a virtual environment runs Python as a child process.
        """
        with suppress(psutil.Error):
            process = psutil.Process(self._process_id)
            processes = [process, *process.children(recursive=True)]
            return sum(member.memory_info().rss for member in processes)
        return 0


class ChildProcess:
    """A process that is spawned on the first call and respawned after it exits."""

    def __init__(self, load_request: LoadRequest) -> None:
        self._load_request = load_request
        self._child: Child | None = None
        self._call_lock = threading.Lock()

    def call_function(self, request: CallRequest | ProgramRequest) -> Reply:
        with self._call_lock:
            if self._child is None:
                self._spawn_child()
                if (load_reply := self._send_request(self._load_request)).failure:
                    self.close()
                    return load_reply
            return self._send_request(request)

    def close(self) -> None:
        if self._child:
            self._finalizer()
            self._child = None

    def _spawn_child(self) -> None:
        # A temporary working directory keeps relative writes from overwriting the user's files.
        working_directory = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        for source, name in self._load_request.data_files:
            with suppress(OSError):  # the submission reports a missing file itself
                path = Path(working_directory.name, name)
                path.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(source, path)
        self._child = start_child(working_directory.name, self._load_request.library_names)
        self._watchdog = _Watchdog(self._child.pid)
        self._watchdog.start()
        self._finalizer = weakref.finalize(
            self, _kill_child_and_clean_up, self._child, self._watchdog, working_directory
        )

    def _send_request(self, request: LoadRequest | CallRequest | ProgramRequest) -> Reply:
        child, watchdog = self._child, self._watchdog
        assert child and child.stdin and child.stdout
        watchdog.deadline = time.monotonic() + request.timeout_seconds + _GRACE_PERIOD_SECONDS
        reply = Reply(has_process_exited=True)
        try:
            child.stdin.write(pickle.dumps(request))
            child.stdin.flush()
            reply = pickle.load(child.stdout)
        except OSError, EOFError, pickle.UnpicklingError:
            failure = watchdog.failure or Failure(FailureKind.EXIT, "It ended Python itself.")
            reply = reply._replace(failure=failure)
        finally:
            watchdog.deadline = math.inf
            if reply.has_process_exited:
                self.close()
        return reply


def _kill_child_and_clean_up(
    child: Child, watchdog: _Watchdog, working_directory: tempfile.TemporaryDirectory[str]
) -> None:
    watchdog.is_cancelled.set()
    kill_process_tree(child.pid)
    for stream in filter(None, (child.stdin, child.stdout)):
        with suppress(OSError):
            stream.close()
    child.wait()
    working_directory.cleanup()
