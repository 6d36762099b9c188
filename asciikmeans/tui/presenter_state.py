"""The private file through which a running lesson updates the presenter screen."""

import atexit
import os
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

import msgspec
lazy from platformdirs import user_state_path

# The file's modification time shows that the lesson is running. No process check is portable.
_HEARTBEAT_SECONDS = 2.0
_HEARTBEAT_TIMEOUT_SECONDS = 3 * _HEARTBEAT_SECONDS
_RETRY_SECONDS = 0.25
_CLOSE_TIMEOUT_SECONDS = 0.5


class PresenterState(msgspec.Struct, frozen=True):
    """All that the presenter screen shows, so that it never computes a scene itself."""

    lesson_title: str
    start_time: float  # seconds since the epoch
    location: str
    scene_title: str
    caption: str
    notes: str
    next_location: str  # empty at the last stop
    next_caption: str


class PresenterPublisher:
    """Writes the latest `PresenterState` on a thread of its own, and ignores write errors."""

    def __init__(self) -> None:
        self._state: PresenterState | None = None
        self._thread: threading.Thread | None = None
        self._wake_event, self._is_closed = threading.Event(), False

    def publish_state(self, state: PresenterState) -> None:
        if state == self._state:
            return
        self._state = state
        self._wake_event.set()
        if self._thread is None:
            self._thread = threading.Thread(target=self._run_write_loop, daemon=True)
            self._thread.start()
            atexit.register(self.close)

    def close(self) -> None:
        """Stop the thread, which removes the file."""
        self._is_closed = True
        self._wake_event.set()
        if self._thread:
            self._thread.join(_CLOSE_TIMEOUT_SECONDS)

    def _run_write_loop(self) -> None:
        with suppress(OSError, RuntimeError):  # RuntimeError: there is no home directory.
            path, written_state = _get_state_directory() / f"{os.getpid()}.json", None
            _remove_expired_files(path.parent)
            while not self._is_closed:
                state, timeout_seconds = self._state, _HEARTBEAT_SECONDS
                try:
                    if state == written_state:
                        os.utime(path)
                    else:
                        _write_private_file(path, msgspec.json.encode(state))
                    written_state = state
                except OSError:  # Windows cannot replace the file while the presenter reads it.
                    written_state, timeout_seconds = None, _RETRY_SECONDS
                self._wake_event.wait(timeout_seconds)
                self._wake_event.clear()
            path.unlink()


def read_presenter_state(lesson_title: str | None) -> PresenterState | None:
    """Return the state of the latest running lesson with `lesson_title`, or with any if None."""
    states = []
    with suppress(OSError, RuntimeError):
        for path in _get_state_directory().glob("*.json"):
            with suppress(OSError, ValueError, msgspec.DecodeError):
                if not _is_expired(path):
                    states.append(msgspec.json.decode(path.read_bytes(), type=PresenterState))
    matching_states = (state for state in states if lesson_title in (None, state.lesson_title))
    return max(matching_states, key=lambda state: state.start_time, default=None)


def _get_state_directory() -> Path:
    # The runtime directory depends on the login session, which two terminals need not share.
    return user_state_path("asciikmeans", False) / "presenter"


def _is_expired(path: Path) -> bool:
    return time.time() - path.stat().st_mtime > _HEARTBEAT_TIMEOUT_SECONDS


def _remove_expired_files(directory: Path) -> None:
    """Remove the files of lessons that were killed."""
    for path in directory.glob("*"):
        with suppress(OSError):
            if _is_expired(path):
                path.unlink()


def _write_private_file(path: Path, content: bytes) -> None:
    path.parent.mkdir(0o700, parents=True, exist_ok=True)
    descriptor, temporary_name = tempfile.mkstemp(".part", dir=path.parent)  # with mode 0o600
    try:
        with os.fdopen(descriptor, "wb") as file:
            file.write(content)
        Path(temporary_name).replace(path)
    finally:
        Path(temporary_name).unlink(missing_ok=True)
