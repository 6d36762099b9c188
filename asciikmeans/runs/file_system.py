"""Atomic file writes, overwrite checks and file identity."""

import os
import re
import secrets
import shutil
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import BinaryIO

from asciikmeans.errors import InputError
from asciikmeans.text import sanitize_text

TERMINATION_SIGNALS = [
    member
    for member in signal.Signals
    if member.name in ("SIGTERM", "SIGHUP", "SIGINT", "SIGBREAK")
]
_STANDARD_INPUT = Path("-")
_temporary_paths: set[Path] = set()


def check_overwrite_allowed(path: Path, force: bool, option: str = "--force") -> None:
    """Raise `InputError` if `path` exists and `force` is false. The message suggests `option`."""
    if not force and os.path.lexists(path):
        raise InputError(f"{sanitize_text(str(path))} exists. Use {option} to replace it.")


def check_output_is_not_input(input_path: Path | None, output_path: Path) -> None:
    if input_path and is_same_file(input_path, output_path):
        raise InputError(
            f"{sanitize_text(str(output_path))} is the input file, "
            "and an export would lose parts of it. "
            "Choose another name."
        )


def to_file_stem(name: str) -> str:
    """Convert the dataset name `name` to a file name stem of at most 40 characters."""
    return re.sub(r"\W+", "-", name.partition(".")[0]).strip("-")[:40] or "run"


def resolve_source(data: str) -> Path:
    """Return the path of an input file, or a placeholder for the file behind standard input."""
    if data != _STANDARD_INPUT.name:
        return Path(os.path.realpath(data))
    with suppress(OSError):
        _stat_standard_input()  # Cache it now: the player redirects standard input to the terminal.
    return _STANDARD_INPUT


@cache
def _stat_standard_input() -> os.stat_result:
    return os.fstat(0)


def is_same_file(first: str | Path, second: str | Path) -> bool:
    """Return whether `first` and `second` are one file.

    `first` may be the placeholder for standard input.
    """
    try:
        status = _stat_standard_input() if first == _STANDARD_INPUT else Path(first).stat()
        return bool(status.st_ino) and os.path.samestat(status, Path(second).stat())
    except OSError, ValueError:
        return False


def get_file_signature(path: str) -> tuple[int, ...] | None:
    """Return the inode, size and modification time of `path`, or None if `stat` fails."""
    try:
        status = Path(path).stat()
    except OSError:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns


@contextmanager
def open_atomic_writer(path: Path, force: bool) -> Iterator[BinaryIO]:
    """Yield a temporary binary file that atomically replaces `path` if the block succeeds.

    An existing file is replaced only if `force` is true. An `OSError` is raised as `InputError`.
    """
    check_overwrite_allowed(path, force)
    try:
        target_path = Path(os.path.realpath(path))  # preserves a symbolic link at `path`
        temporary_path = target_path.parent / f".asciikmeans-{secrets.token_hex(4)}.part"
        with _remove_on_exit(temporary_path):
            with temporary_path.open("xb") as file:
                yield file
                file.flush()
                os.fsync(file.fileno())
            check_overwrite_allowed(path, force)
            if target_path.is_file():
                shutil.copymode(target_path, temporary_path)
            try:
                temporary_path.replace(target_path)
            except PermissionError:  # Windows cannot replace a file that is open.
                raise InputError(
                    f"Cannot replace {sanitize_text(str(path))}: it is open in another program, "
                    "or read-only. Close it, or choose another name."
                ) from None
    except OSError as error:
        reason = error.strerror or error
        raise InputError(f"Cannot write {sanitize_text(str(path))}: {reason}.") from None


@contextmanager
def _remove_on_exit(path: Path) -> Iterator[None]:
    """Remove `path` when the block ends, or when a signal terminates the process inside it."""
    is_main_thread = threading.current_thread() is threading.main_thread()
    # A signal that already has a handler unwinds the stack, or does not end the process.
    unhandled_signals = [
        signal_number
        for signal_number in TERMINATION_SIGNALS
        if is_main_thread and signal.getsignal(signal_number) == signal.SIG_DFL
    ]
    _temporary_paths.add(path)
    for signal_number in unhandled_signals:
        signal.signal(signal_number, _remove_and_terminate)
    try:
        yield
    finally:
        with suppress(FileNotFoundError):
            if sys.platform == "win32":  # Windows cannot remove a read-only file.
                path.chmod(0o600)
            path.unlink()
        _temporary_paths.discard(path)
        for signal_number in unhandled_signals:
            signal.signal(signal_number, signal.SIG_DFL)


def _remove_and_terminate(signal_number: int, _frame: object) -> None:
    """Remove all temporary files, then raise `signal_number` again with its default handler."""
    for path in list(_temporary_paths):
        with suppress(OSError):
            path.unlink()
    signal.signal(signal_number, signal.SIG_DFL)
    signal.raise_signal(signal_number)
