"""Actions that mark screens, save runs, write lessons and open datasets."""

import os
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from asciikmeans.errors import InputError
from asciikmeans.lessons.marks import create_mark
from asciikmeans.runs.changes import RunChange
from asciikmeans.runs.factory import create_run, open_run
from asciikmeans.runs.file_system import to_file_stem
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import PIPED_DATA, Settings
from asciikmeans.text import format_count, sanitize_text
from asciikmeans.tui.dialogs.picker import DatasetPicker
from asciikmeans.tui.dialogs.prompt import ConfirmDialog, NotePrompt, PathPrompt
from asciikmeans.tui.player import Player
from asciikmeans.work import Work
lazy from asciikmeans.exporters.deck import ExportRequest
lazy from asciikmeans.exporters.formats import (
    EXPORT_FORMATS,
    check_output_is_not_run_input,
    validate_export_format,
    write_export,
)
lazy from asciikmeans.lessons.lesson_writer import write_lesson_from_marks, write_lesson_from_runs


def prompt_for_mark(player: Player) -> None:
    """Prompt for a caption and mark the current screen.

    The first caption on a step of the main view is also stored as the run's note.
    """
    (view, position), mode, display = (
        player.visible_view_and_position,
        player.modes.top_non_dialog,
        player.build_display_options(),
    )
    if (job := view.get_job(position)) and view.is_search and not job.done:
        raise InputError("There is nothing to mark until this search has ended.")
    mark = create_mark(view, position, display, mode.get_selection_scene_fields() if mode else {})
    if player.is_showing_lesson_scene:
        mark.scene_fields["title"] = display.title
    existing_mark = next((other for other in player.marks if other.has_same_stop(mark)), None)
    is_note_taken = any(
        other.is_note
        and other.caption
        and (other.runs, other.stop_number) == (mark.runs, mark.stop_number)
        for other in player.marks
        if other is not existing_mark
    )
    mark = mark._replace(is_note=view.is_main and not is_note_taken)
    notes = player.run.notes if mark.is_note else {}
    scene_note = (
        display.explanation.note if display.explanation and player.is_showing_lesson_scene else ""
    )
    initial_text = notes.get(position) or (existing_mark.caption if existing_mark else scene_note)
    if existing_mark and existing_mark.displayed_caption == initial_text:
        initial_text = existing_mark.caption  # Edit the placeholders, not their values.

    def save_caption(text: str) -> None:
        if text == sanitize_text(initial_text) and (existing_mark or scene_note):
            text = initial_text  # The text is unchanged, so preserve its line breaks and markup.
        captioned_mark = mark.with_caption(text, view, position)
        if not text:
            notes.pop(position, None)
        elif captioned_mark.displayed_caption != scene_note:
            notes[position] = str(captioned_mark.displayed_caption)
        if existing_mark is None:
            player.marks.append(captioned_mark)
        elif text or existing_mark.caption:
            player.marks[player.marks.index(existing_mark)] = captioned_mark
        else:
            player.marks.remove(existing_mark)
        player.show_message(
            f"{format_count(len(player.marks), 'screen')} marked. W writes a lesson of them."
        )

    question = f"Note on step {position}" if mark.is_note else "Caption"
    question += (
        " (none removes the mark)"
        if existing_mark and not existing_mark.caption
        else " (or none), to mark this screen"
    )
    player.playback.pause()
    player.modes.push(NotePrompt(question, sanitize_text(initial_text), save_caption, mark))


def prompt_to_save_run(player: Player) -> None:

    run, display, (view, position) = player.run, player.display, player.visible_view_and_position

    def write_file(path: Path, force: bool) -> Work[str]:
        request, notes = ExportRequest(path, force, display, view=view), dict(run.notes)
        export_format = validate_export_format(request)
        for view_run in view.runs:
            check_output_is_not_run_input(view_run, path)
            yield from view_run.compute_steps()
        warning = yield from write_export(
            run, request._replace(step=position) if export_format.is_single_step else request
        )
        player.history.mark_file_overwritten(str(path))
        if export_format.is_loadable:
            player.history.mark_saved(run, str(path), notes)
        return warning

    default_path = f"{to_file_stem(run.dataset.name)}.json"
    _prompt_for_output_path(player, f"Save as {' '.join(EXPORT_FORMATS)}", default_path, write_file)


def prompt_to_write_lesson(player: Player) -> None:

    runs, display, marks = player.history.list_shown_runs(), player.display, list(player.marks)
    if not (runs or marks):
        raise InputError("There is no run to write yet.")

    def write_lesson(path: Path, force: bool) -> Work[None]:
        write_work = (
            write_lesson_from_marks(marks, path, force)
            if marks
            else write_lesson_from_runs(runs, display, path, force)
        )
        for run, saved_path in (yield from write_work).items():
            player.history.mark_saved(run, str(saved_path), run.notes)
        player.written_marks = marks

    source_description = (
        f"the {format_count(len(marks), 'marked screen')}" if marks else "the runs so far"
    )
    _prompt_for_output_path(
        player, f"Write {source_description} as a lesson", "lesson.toml", write_lesson
    )


def prompt_to_open_file(player: Player) -> None:
    def open_path(path: str) -> None:
        if path not in ("", PIPED_DATA):  # Standard input is now attached to the keyboard.
            _open_run_in_background(player, open_run(Settings(path)))

    player.modes.push(PathPrompt("Open a data file or a saved run; Tab completes", "", open_path))


def open_dataset_picker(player: Player) -> None:
    def open_selection(open_work: Work[Run] | None) -> None:
        if open_work is None:
            prompt_to_open_file(player)
        else:
            _open_run_in_background(player, open_work)

    player.modes.push(DatasetPicker(player.run.settings.data, open_selection))


def _open_run_in_background(player: Player, open_work: Work[Run]) -> None:
    def show_run(run: Run) -> None:
        if (code := player.run.settings.code) and not run.is_from_file:
            run = create_run(run.dataset, replace(run.settings, code=code))
        player.display = replace(player.display, axes=None, as_points=False)
        player.apply_change(RunChange(run, has_same_data=False))
        player.open_editor_if_blank_dataset()

    player.scheduler.start_task(open_work, show_run)


def _prompt_for_output_path(
    player: Player,
    question: str,
    default_path: str,
    write: Callable[[Path, bool], Work[str | None]],
) -> None:
    """Prompt for a path, confirm any overwrite, and run `write(path, force)` in the background.

    `write` may return a warning, which is shown after the confirmation.
    """

    def submit_path(text: str) -> None:
        if not text:
            return
        path = Path(text if Path(text).suffix else text + Path(default_path).suffix)
        display_path = sanitize_text(str(path))

        def start_write(force: bool) -> None:
            player.scheduler.start_task(
                write(path, force),
                lambda warning: player.show_message(
                    ". ".join(filter(None, [f"Wrote {display_path}", warning])), bool(warning)
                ),
                is_write=True,
            )

        def handle_confirmation(is_confirmed: bool) -> None:
            if is_confirmed:
                start_write(force=True)
            else:
                player.show_message("Nothing was written.")

        if os.path.lexists(path):
            player.modes.push(
                ConfirmDialog(f"{display_path} exists. Replace it?", handle_confirmation)
            )
        else:
            start_write(force=False)

    player.modes.push(PathPrompt(question, default_path, submit_path))
