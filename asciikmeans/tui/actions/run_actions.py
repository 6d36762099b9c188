"""Actions that replace the current run, and undo."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from asciikmeans.datasets.typed_points import parse_points
from asciikmeans.errors import InputError
from asciikmeans.runs.changes import RunChange, scale_adjustable_option, toggle_column
from asciikmeans.runs.manual_edits import apply_improving_swap, edit_point, switch_to_live_run
from asciikmeans.runs.run import Run
from asciikmeans.text import format_count, join_with_and
from asciikmeans.tui.actions.lesson_actions import resume_lesson
from asciikmeans.tui.dialogs.menus import ColumnMenu
from asciikmeans.tui.dialogs.prompt import Prompt
from asciikmeans.tui.playback import PlaybackMove
from asciikmeans.tui.player import Player
from asciikmeans.views.step_views import MainView
from asciikmeans.work import Progress, Work


def apply_run_change(player: Player, create_change: Callable[[Run, int], RunChange]) -> None:
    player.apply_change(create_change(player.run, player.position))


def scale_adjustable_value(player: Player, factor: float) -> None:
    """Multiply the view's adjustable parameter, or else the algorithm's, by `factor`.

    If the previous run was at its last step, the new run also advances to its last step.
    """
    if player.view.has_adjustable_parameter:
        player.view.adjust_parameter(player.position, factor)
        return
    was_at_end = player.position and player.playback.is_at_end(player.view.runs)
    player.apply_change(scale_adjustable_option(player.run, player.position, factor))
    if was_at_end:
        player.move_forward(PlaybackMove.END)


def convert_replay_to_live_run(player: Player) -> None:
    if player.run.is_from_file:
        apply_run_change(player, switch_to_live_run)


def start_swap_search(player: Player) -> None:
    def show_result(change: RunChange | None) -> None:
        if change:
            player.apply_change(change)
        else:
            player.show_message(
                "No swap gave an improvement. That does not prove that there is none."
            )

    player.scheduler.start_task(apply_improving_swap(player.run, player.position), show_result)


def undo_run_change(player: Player) -> None:
    player.undo_last_change()
    if not player.history.can_undo:
        resume_lesson(player)
    player.show_message("Undone.")


def prompt_for_point(player: Player) -> None:
    columns = player.run.dataset.columns

    def add_point(text: str) -> None:
        if not text:
            return
        point, *extra_points = parse_points(text)
        if extra_points or len(point) != len(columns):
            raise InputError(
                f"A point needs {format_count(len(columns), 'number')}: {', '.join(columns)}."
            )
        run, position = player.run, player.position
        player.switch_view(MainView)
        player.apply_change(
            edit_point(run, position, len(run.get_dataset_at(position)), np.array(point))
        )

    player.playback.pause()
    player.modes.push(Prompt(f"Add a point at {join_with_and(list(columns), 6)}", "", add_point))


def open_column_menu(player: Player) -> None:
    if player.run.dataset.with_columns is None:
        raise InputError("Columns are chosen for a data file, before its points are edited.")

    def reload_columns(index: int) -> Work[RunChange]:
        yield Progress("reading")
        return toggle_column(player.run, index)

    def show_change(change: RunChange) -> None:
        player.display = replace(player.display, axes=None)
        player.apply_change(change)

    player.modes.push(
        ColumnMenu(
            player, lambda index: player.scheduler.start_task(reload_columns(index), show_change)
        )
    )
