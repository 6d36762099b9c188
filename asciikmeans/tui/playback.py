"""The playback position, the playback speed and the queue of requested moves."""

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto

from asciikmeans.runs.run import Run, get_last_common_position


class PlaybackMove(Enum):
    """The distance of a requested forward move."""

    STEP = auto()
    ITERATION = auto()
    END = auto()


STEP_INTERVALS_SECONDS = (4.0, 2.0, 1.0, 0.5, 0.25, 0.1, 0.03)


@dataclass
class DemoState:
    """The state of unattended playback."""

    should_loop: bool = False
    is_unattended: bool = False  # If True, any key returns control to the user.
    next_advance_time: float | None = None  # Monotonic time of the next run or lesson stop.


class Playback:
    """The playback position and timing.

    Moves past the last computed step are queued, so that a held key loses no steps.
    """

    def __init__(self) -> None:
        self.position = 0
        self.speed_index = 2  # An index into STEP_INTERVALS_SECONDS.
        self.next_step_time: float | None = None  # Monotonic time; None while paused.
        self.queued_moves: deque[PlaybackMove] = deque()
        self.final_position: int | None = None  # Where playback pauses, if before the end.
        self.has_played_to_end = False  # True if playback stopped at the last step.

    @property
    def step_interval_seconds(self) -> float:
        """The delay between steps during playback."""
        interval = STEP_INTERVALS_SECONDS[self.speed_index]
        return interval if self.final_position is None else interval / 2

    def pause(self) -> None:
        self.next_step_time, self.has_played_to_end = None, False
        self.queued_moves.clear()
        self.final_position = None

    def play_to(self, position: int, now: float) -> None:
        """Play from the current position, and pause at `position`."""
        self.next_step_time, self.final_position = now, position

    def seek(self, position: int) -> None:
        self.pause()
        self.position = max(position, 0)

    def move_forward(self, move: PlaybackMove, runs: Sequence[Run]) -> None:
        self.next_step_time = None
        self.queued_moves.append(move)
        self.apply_queued_moves(runs)

    def seek_previous_iteration(self, runs: Sequence[Run]) -> None:
        longest_run = max(runs, key=lambda run: run.last_position)
        earlier_positions = range(self.position - 1, 0, -1)
        self.seek(
            next(
                (
                    position
                    for position in earlier_positions
                    if self._is_iteration_target(longest_run, position)
                ),
                0,
            )
        )

    def advance_if_due(self, now: float, runs: Sequence[Run]) -> None:
        """Queue a step if one is due at the monotonic time `now`, and apply the queued moves."""
        if self.next_step_time is not None and now >= self.next_step_time and not self.queued_moves:
            self.queued_moves.append(PlaybackMove.STEP)
            self.next_step_time = now + self.step_interval_seconds
        self.apply_queued_moves(runs)
        if self.final_position is not None and self.position >= self.final_position:
            self.pause()
        if self.next_step_time is not None and self.is_at_end(runs):
            self.next_step_time, self.has_played_to_end = None, True

    def is_at_end(self, runs: Sequence[Run]) -> bool:
        return all(run.is_finished and self.position >= run.last_position for run in runs)

    def apply_queued_moves(self, runs: Sequence[Run]) -> None:
        """Apply the queued moves as far as the computed steps of `runs` allow."""
        is_computing = not all(run.is_finished for run in runs)
        longest_run = max(runs, key=lambda run: run.last_position)
        last_position = get_last_common_position(runs)
        while self.queued_moves:
            later_positions = range(self.position + 1, last_position + 1)
            if self.queued_moves[0] is PlaybackMove.END:
                self.position, later_positions = max(last_position, self.position), range(0)
            is_step = self.queued_moves[0] is PlaybackMove.STEP
            target = next(
                (
                    position
                    for position in later_positions
                    if is_step or self._is_iteration_target(longest_run, position)
                ),
                None,
            )
            if target is None and is_computing:
                return
            self.position = last_position if target is None else target
            self.queued_moves.popleft()

    def _is_iteration_target(self, run: Run, position: int) -> bool:
        """Return whether a move by one iteration can stop at `position` in `run`.

        From an update step it stops at update steps, and otherwise at assignment steps.
        """
        is_update = self.position > 0 and run.get_state_summary(self.position).is_update
        return (
            run.get_state_summary(position).is_update
            if is_update
            else run.get_state_summary(position).begins_iteration
        )
