"""Actions that step, play, pause and quit."""

import time

from asciikmeans.tui.playback import STEP_INTERVALS_SECONDS
from asciikmeans.tui.player import Player
from asciikmeans.views.step_views import MainView


def step_back(player: Player) -> None:
    player.seek(player.playback.position - 1)


def seek_previous_iteration(player: Player) -> None:
    player.playback.seek_previous_iteration(player.view.runs)


def toggle_playback(player: Player) -> None:
    playback = player.playback
    if playback.next_step_time is not None:
        playback.pause()
        return
    if playback.is_at_end(player.view.runs):
        playback.seek(0)
    playback.next_step_time = time.monotonic()


def change_speed(player: Player, speed_delta: int) -> None:
    playback = player.playback
    playback.speed_index = max(
        min(playback.speed_index + speed_delta, len(STEP_INTERVALS_SECONDS) - 1), 0
    )
    player.show_message(f"Speed: {playback.step_interval_seconds:g} s per step.")


def handle_escape_key(player: Player) -> None:
    """Pause, then cancel the task or close the top mode or view, unless the lesson opened it."""
    was_playing = player.playback.next_step_time is not None or player.playback.queued_moves
    mode = player.modes.top
    player.playback.pause()
    player.is_prefetch_paused = True
    if player.scheduler.task:
        player.scheduler.task = None
        player.show_message("Cancelled.")
    elif mode and not (mode.get_view_override() and player.is_showing_lesson_scene):
        mode.close()
        player.is_prefetch_paused = False
    elif not was_playing and not player.is_showing_lesson_scene:
        player.switch_view(MainView)


def blank_screen(player: Player) -> None:
    player.playback.pause()
    player.is_blank = True


def quit_player(player: Player) -> None:
    player.has_quit = True
