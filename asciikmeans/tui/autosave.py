"""Recovery files for work that cannot be reproduced from a command line or an existing file."""

import os
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from copy import copy
from itertools import count
from pathlib import Path
from typing import NamedTuple

lazy from platformdirs import user_data_path

from asciikmeans.errors import InputError
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.lessons.marks import Mark
from asciikmeans.runs.file_system import open_atomic_writer, to_file_stem
from asciikmeans.runs.run import Run
from asciikmeans.runs.shell_quoting import join_command_line, to_path_argument
from asciikmeans.text import sanitize_text
from asciikmeans.tui.player import Player
from asciikmeans.work import run_to_completion
lazy from asciikmeans.lessons.lesson_writer import write_marked_scenes
lazy from asciikmeans.runs.serialization.writer import write_run

_AUTOSAVE_COMPUTE_TIMEOUT_SECONDS = 0.5  # A slower run is saved with the steps computed so far.


class UnsavedWork(NamedTuple):
    """A snapshot that the autosave thread can read while the player's state changes."""

    marks: list[Mark]
    notes_by_run: dict[Run, dict[int, str]]


class ExitReport(NamedTuple):
    """The messages and the command line to print when the player exits."""

    messages: list[str]
    command: str  # Reproduces the run; empty if no command can.
    has_lost_work: bool


class _RecoveryFile(NamedTuple):
    """The path of a recovery file and the version of the content last written to it."""

    path: Path
    version: object


class Autosaver:
    """Maintains one recovery file per unsaved run and one lesson file for the unsaved marks."""

    def __init__(self) -> None:
        self._executor: ThreadPoolExecutor | None = None
        self._pending_save: Future[InputError | None] | None = None
        self._submitted_work = UnsavedWork([], {})
        self._fallback_directory: Path | None = None
        # The key None holds the lesson file.
        self._recovery_files: dict[Run | None, _RecoveryFile] = {}

    def save_if_changed(self, player: Player) -> bool:
        """Start a background save if `player` has new work, and return whether to poll again."""
        if self._pending_save:
            if not self._pending_save.done():
                return True
            error, self._pending_save = self._pending_save.result(), None
            if error:
                player.show_message(f"The autosave failed. {error}", is_warning=True)
        if (work := _collect_unsaved_work(player)) != self._submitted_work:
            self._executor = self._executor or ThreadPoolExecutor(1)
            self._pending_save, self._submitted_work = (
                self._executor.submit(self._save_with_fallback, work),
                work,
            )
        return self._pending_save is not None

    def save_now(self, work: UnsavedWork) -> InputError | None:
        """Wait for the background save, write `work` synchronously, and return any error."""
        if self._executor:
            self._executor.shutdown()
        return self._save_with_fallback(work)

    def get_path(self, run: Run | None) -> Path:
        """Return the recovery file path of `run`, or of the marks if `run` is None."""
        return self._recovery_files[run].path

    def _save_with_fallback(self, work: UnsavedWork) -> InputError | None:
        """Write `work` to the user data directory, or to a temporary directory if that fails.

        Return the first error if both attempts fail, and None otherwise.
        """

        def try_write_files(find_directory: Callable[[], Path]) -> InputError | None:
            try:
                self._write_files(work, find_directory)
            except OSError as error:
                return InputError(f"No directory can be written: {error.strerror}.")
            except InputError as error:
                return error
            return None

        error = try_write_files(lambda: user_data_path("asciikmeans", False, ensure_exists=True))
        return error and try_write_files(self._get_fallback_directory) and error

    def _get_fallback_directory(self) -> Path:
        # Other users can read the temporary directory, but not one from `mkdtemp`.
        self._fallback_directory = self._fallback_directory or Path(
            tempfile.mkdtemp(prefix="asciikmeans-")
        )
        return self._fallback_directory

    def _write_files(self, work: UnsavedWork, find_directory: Callable[[], Path]) -> None:
        """Write the changed parts of `work`, and only then delete obsolete recovery files."""
        previous_paths = [file.path for file in self._recovery_files.values()]
        deadline = time.monotonic() + _AUTOSAVE_COMPUTE_TIMEOUT_SECONDS
        for run, notes in work.notes_by_run.items():
            for _ in run.compute_steps():
                if time.monotonic() > deadline:
                    break
            snapshot = copy(run)
            snapshot.notes = notes
            file_name = f"{to_file_stem(run.dataset.name)}.json"
            if path := self._find_outdated_path(
                run, (notes, run.last_position), find_directory(), file_name
            ):
                _write_snapshot(snapshot, path)
                self._recovery_files[run] = _RecoveryFile(path, (notes, snapshot.last_position))
        if work.marks:
            paths = {run: self.get_path(run) for run in work.notes_by_run}
            version = work.marks, paths
            if path := self._find_outdated_path(None, version, find_directory(), "marks.toml"):
                write_marked_scenes(work.marks, paths, path, force=True)
                self._recovery_files[None] = _RecoveryFile(path, version)
        keys = [*work.notes_by_run, *([None] if work.marks else [])]
        self._recovery_files = {key: self._recovery_files[key] for key in keys}
        for path in set(previous_paths) - {file.path for file in self._recovery_files.values()}:
            with suppress(OSError):
                path.unlink()

    def _find_outdated_path(
        self, key: Run | None, version: object, directory: Path, file_name: str
    ) -> Path | None:
        """Return the path to write for `key`, or None if `directory` already holds `version`."""
        if (file := self._recovery_files.get(key)) and file.path.parent == directory:
            return None if file.version == version and file.path.exists() else file.path
        # The process ID prevents name collisions between concurrent players.
        stem = f"{time.strftime('%Y-%m-%d-%H%M%S')}-{os.getpid()}"
        candidate_paths = (directory / f"{stem}-{counter}-{file_name}" for counter in count(1))
        return next(path for path in candidate_paths if not os.path.lexists(path))


def autosave_on_exit(
    player: Player,
    autosaver: Autosaver | None = None,
    print_message: Callable[[str], None] = lambda _: None,
) -> ExitReport:
    """Finish pending writes, save the unsaved work of `player`, and return the exit report.

    If saving fails, the messages list the captions and edits so that the user can copy them.
    """
    autosaver, task = autosaver or Autosaver(), player.scheduler.task
    if player.history.list_unsaved_runs() or (task and task.is_write):
        print_message("Saving your work ...")
    write_error = player.scheduler.shut_down()
    messages = [str(write_error)] if write_error else []
    work = _collect_unsaved_work(player)
    if error := autosaver.save_now(work):
        messages += [f"Your work could not be saved. {error}", *_list_typed_text(work)]
    else:
        if work.marks:
            messages.append(
                f"Your marks are saved in {sanitize_text(str(autosaver.get_path(None)))}"
            )
        for run, notes in work.notes_by_run.items():
            run.notes = notes
            player.history.mark_saved(run, str(autosaver.get_path(run)), notes)
            if not any(run in mark.runs for mark in work.marks):
                messages.append(
                    f"Your work is saved in {sanitize_text(str(autosaver.get_path(run)))}"
                )
    run = player.run
    command = run.settings.to_command_line() if run.is_reproducible else ""
    if (saved_path := player.history.get_saved_path(run)) and (
        run.is_from_file or run.notes or not command
    ):
        command = join_command_line(["asciikmeans", "replay", to_path_argument(saved_path)])
    if command:
        messages.append("To see this run again:")
    return ExitReport(messages, command, has_lost_work=bool(error or write_error))


def _collect_unsaved_work(player: Player) -> UnsavedWork:
    """Return the unsaved marks and runs of `player`, including a caption that is being typed."""
    marks = list(player.marks)
    notes_by_run = {run: dict(run.notes) for run in player.history.list_unsaved_runs()}
    for draft in filter(None, (mode.get_draft_mark() for mode in player.modes)):
        marks = [*(mark for mark in marks if not mark.has_same_stop(draft)), draft]
        if draft.is_note:
            notes_by_run[draft.runs[0]] = draft.runs[0].notes | {draft.stop_number: draft.caption}
    if marks == player.written_marks or _is_only_a_note(marks):
        return UnsavedWork([], notes_by_run)
    marked_runs = (run for mark in marks for run in mark.runs_to_save)
    return UnsavedWork(marks, {run: dict(run.notes) for run in marked_runs} | notes_by_run)


def _is_only_a_note(marks: list[Mark]) -> bool:
    """Return whether a saved run's notes can represent `marks` without a lesson file."""
    if len(marks) != 1:
        return not marks
    (mark,) = marks
    default_fields = {"view": "run", "overlays": DisplayOptions().overlay_names}
    return mark.scene_fields == default_fields and mark.is_note and bool(mark.caption)


def _write_snapshot(run: Run, path: Path) -> None:

    with open_atomic_writer(path, force=True) as file:
        run_to_completion(write_run(run, file))


def _list_typed_text(work: UnsavedWork) -> list[str]:
    """Return lines that list the notes, edits and captions in `work`, for manual recovery."""
    lines = []
    for run, notes in work.notes_by_run.items():
        edits = [
            (position, run.get_step(position).edit_description)
            for position in run.find_edit_positions()
            if run.is_edited
        ]
        texts = sorted([*notes.items(), *edits])
        lines += [f"  {run.dataset.name}, step {position}: {text}" for position, text in texts]
    for mark in work.marks:
        stop_label = (
            "step"
            if mark.scene_fields["view"] == "run"
            else f"{mark.scene_fields['view']} view, stop"
        )
        caption = mark.caption or "(marked)"
        lines.append(f"  {mark.runs[-1].dataset.name}, {stop_label} {mark.stop_number}: {caption}")
    return ["Copy these before you close the window:", *dict.fromkeys(lines)] if lines else []
