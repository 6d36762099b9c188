"""Unattended playback, which advances to the next run or lesson stop on a timer."""

from asciikmeans.runs.changes import regenerate_dataset
from asciikmeans.runs.data_sources import is_builtin_dataset
from asciikmeans.tui.actions.lesson_actions import resume_lesson
from asciikmeans.tui.lesson_cursor import LessonCursor
from asciikmeans.tui.playback import DemoState
from asciikmeans.tui.player import Player
from asciikmeans.tui.screen import render_view

_FINAL_PAUSE_STEPS = 4  # Step intervals to pause on the last step, so that it can be read.


def start_demo(player: Player, autoplay: bool, should_loop: bool, now: float) -> None:
    """Configure the demo, and start playback at the monotonic time `now` if `autoplay` is set."""
    player.demo = DemoState(should_loop, is_unattended=autoplay)
    if autoplay and not player.lesson_cursor:
        player.playback.next_step_time = now + player.playback.step_interval_seconds


def advance_demo(player: Player, now: float) -> None:
    """Advance to the next run or lesson stop if it is due at the monotonic time `now`."""
    demo = player.demo
    if player.lesson_cursor and demo.is_unattended:
        _advance_demo_lesson(player, player.lesson_cursor, now)
    elif not (demo.should_loop and player.playback.has_played_to_end and player.modes.top is None):
        demo.next_advance_time = None
    elif demo.next_advance_time is None:
        demo.next_advance_time = now + _FINAL_PAUSE_STEPS * player.playback.step_interval_seconds
    elif now >= demo.next_advance_time:
        _restart_demo_run(player)
        demo.next_advance_time, player.playback.next_step_time = (
            None,
            now + player.playback.step_interval_seconds,
        )


def _restart_demo_run(player: Player) -> None:
    run = player.run
    player.seek(0)
    if (
        is_builtin_dataset(run.settings.data)
        and run.dataset.seed is not None
        and run.is_reproducible
    ):
        player.apply_change(regenerate_dataset(run, 0)._replace(message=""))
        if not run.notes and not player.lesson_cursor:
            player.history.discard_previous_entry()  # Keeps memory bounded while looping.


def _advance_demo_lesson(player: Player, lesson_cursor: LessonCursor, now: float) -> None:
    demo = player.demo
    if demo.next_advance_time is not None and now < demo.next_advance_time:
        return
    if demo.next_advance_time is not None:
        if not lesson_cursor.move_to_adjacent_stop(player.visible_view_and_position[1], 1):
            if not demo.should_loop:
                player.demo = DemoState()
                return
            lesson_cursor.go_to_scene(0)
        resume_lesson(player)
        while len(player.history.entries) > 1:
            player.history.discard_previous_entry()
    demo.next_advance_time = (
        now + render_view(player).hit_regions["story"][1].estimate_reading_seconds()
    )
