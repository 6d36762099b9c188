"""The history of displayed runs, used for undo and for detecting unsaved work."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple

from asciikmeans.runs.data_sources import is_builtin_dataset
from asciikmeans.runs.file_system import get_file_signature, is_same_file
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import EDITED_DATA, PIPED_DATA

# Edited runs older than this many entries are replaced by compact copies to save memory.
_UNCOMPACTED_ENTRY_COUNT = 3


class _SaveRecord(NamedTuple):
    """The path, the notes and the file signature of a run at the time it was saved."""

    path: str
    notes: dict[int, str]
    file_signature: tuple[int, ...] | None


@dataclass
class HistoryEntry:
    """A displayed run and the state needed to return to it."""

    run: Run
    same_data: bool  # The run uses the previous entry's points, or an edited copy of them.
    position: int = 0  # The last displayed position.


class History:
    """An undo stack of runs, with their save records. The top entry is the displayed run."""

    def __init__(self, run: Run) -> None:
        self.entries: list[HistoryEntry] = []
        self.min_entry_count = 1  # Undo never shrinks the stack below this size.
        self._undone_runs: list[Run] = []
        self._save_records: dict[Run, _SaveRecord] = {}
        self._caller_owned_run: Run | None = None
        self.push_run(run, 0, same_data=False)

    @property
    def current(self) -> HistoryEntry:
        return self.entries[-1]

    @property
    def can_undo(self) -> bool:
        return len(self.entries) > self.min_entry_count

    def push_run(self, run: Run, previous_position: int, same_data: bool) -> None:
        """Make `run` current, and store `previous_position` in the entry that it covers."""
        if self.entries:
            self.current.position = previous_position
        if run.is_from_file and run.settings.data != PIPED_DATA and run not in self._save_records:
            self._save_records[run] = _SaveRecord(
                run.settings.data, dict(run.notes), get_file_signature(run.settings.data)
            )
        self.entries.append(HistoryEntry(run, same_data))
        if len(self.entries) > _UNCOMPACTED_ENTRY_COUNT:
            self._compact_entry(len(self.entries) - _UNCOMPACTED_ENTRY_COUNT - 1)

    def undo_last_change(self) -> bool:
        """Pop the current entry, and return whether there was a change to undo."""
        if not self.can_undo:
            return False
        run = self.entries.pop().run
        if run.notes.items() - self.current.run.notes.items():
            self._undone_runs.append(run)
        return True

    def discard_previous_entry(self) -> None:
        del self.entries[-2]
        self.min_entry_count = min(self.min_entry_count, len(self.entries))
        self.current.same_data = False

    def mark_saved(self, run: Run, path: str, notes: dict[int, str]) -> None:
        self._save_records[run] = _SaveRecord(path, dict(notes), get_file_signature(path))

    def mark_caller_owned(self, run: Run) -> None:
        """Record that the calling script holds `run`, so that only its notes need autosaving."""
        self._caller_owned_run = run

    def mark_file_overwritten(self, path: str) -> None:
        """Mark the runs that were read from `path` as no longer reproducible by a command."""
        for run in [*self._undone_runs, *(entry.run for entry in self.entries)]:
            if not is_builtin_dataset(run.settings.data) and is_same_file(run.settings.data, path):
                run.settings = replace(run.settings, data=EDITED_DATA)

    def get_saved_path(self, run: Run) -> str | None:
        """Return the path of an unmodified file that holds `run` and its current notes, or None."""
        record = self._save_records.get(run)
        if (
            record
            and record.notes == run.notes
            and record.file_signature == get_file_signature(record.path)
        ):
            return record.path
        return None

    def list_shown_runs(self) -> list[Run]:
        """Return the distinct runs that have steps, except those contained in a later edit."""
        runs = [
            entry.run
            for entry, next_entry in self._iter_entry_pairs()
            if not (
                next_entry
                and _is_continuation_of(next_entry, entry.run)
                and _is_edit_of(next_entry.run, entry.run)
            )
        ]
        return [run for run in dict.fromkeys(runs) if run.has_steps]

    def list_unsaved_runs(self) -> list[Run]:
        """Return the runs that cannot be restored from a command line or an existing file."""
        runs = [
            entry.run
            for entry, next_entry in self._iter_entry_pairs()
            if not (next_entry and _is_continuation_of(next_entry, entry.run))
        ]
        return [
            run
            for run in dict.fromkeys([*self._undone_runs, *runs])
            if (
                run.notes
                or (not run.is_reproducible and run is not self._caller_owned_run)
                or run in self._save_records
            )
            and not self.get_saved_path(run)
        ]

    def _compact_entry(self, index: int) -> None:
        entry = self.entries[index]
        run, is_edit = entry.run, entry.run.is_edited or entry.run.dataset.derivation
        if (
            is_edit
            and run not in self._save_records
            and not run.is_from_file
            and run is not self.current.run
        ):
            self.entries[index] = HistoryEntry(
                run.to_compact_copy(entry.position), entry.same_data, entry.position
            )

    def _iter_entry_pairs(self) -> Iterator[tuple[HistoryEntry, HistoryEntry | None]]:
        return zip(self.entries, [*self.entries[1:], None], strict=True)


def _is_edit_of(new_run: Run, old_run: Run) -> bool:
    return (
        new_run.is_edited
        or new_run.dataset.points is not old_run.dataset.points
        or bool(new_run.settings.start)
    )


def _is_continuation_of(next_entry: HistoryEntry, old_run: Run) -> bool:
    """Return whether `next_entry` contains all the points, notes and edits of `old_run`."""
    new_run = next_entry.run
    edit_positions = old_run.find_edit_positions() if old_run.is_edited else []
    return (
        next_entry.same_data
        and old_run.notes.items() <= new_run.notes.items()
        and all(
            position <= new_run.last_position
            and new_run.get_state_summary(position) is old_run.get_state_summary(position)
            for position in edit_positions
        )
    )
