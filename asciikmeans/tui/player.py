"""The player's state: the current run, the position, the view and the open modes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import lru_cache

import numpy as np

from asciikmeans.errors import InputError
from asciikmeans.evaluation.baselines import RestartBaseline, get_baseline_job
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.results import describe_result_quality
from asciikmeans.explanations.step_explanations import build_welcome_explanation, explain_step
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.lessons.marks import Mark
from asciikmeans.renderers.terminal.canvas.frame import Rect, Size
from asciikmeans.renderers.terminal.figure_renderer import (
    compute_plot_region,
    is_numbers_panel_visible,
    render_figure,
)
from asciikmeans.renderers.terminal.plot.layout import PlotLayout
from asciikmeans.runs.changes import RunChange
from asciikmeans.runs.run import Run
from asciikmeans.tui.background import JobRequests, JobScheduler
from asciikmeans.tui.history import History
from asciikmeans.tui.lesson_cursor import LessonCursor
from asciikmeans.tui.modes.edit import EditMode
from asciikmeans.tui.modes.mode import ModeStack
from asciikmeans.tui.playback import DemoState, Playback, PlaybackMove
from asciikmeans.tui.presenter_state import PresenterPublisher
from asciikmeans.views.step_panels import is_scatter_plot
from asciikmeans.views.step_views import MainView
from asciikmeans.views.view import View, ViewContext
from asciikmeans.work import Job
lazy from asciikmeans.renderers.terminal.pixels.photo import ImageLayout

_PREFETCH_SCENE_COUNT = 4  # Includes the current scene.
ANIMATION_SECONDS = 0.25
# Waiting briefly for a job before drawing avoids flashing a progress message.
_FRAME_WAIT_TIMEOUT_SECONDS = 0.008


class Player:
    """The state of the player, independent of key bindings and of the terminal."""

    def __init__(
        self, run: Run, display: DisplayOptions | None = None, size: Size = (80, 24)
    ) -> None:
        self.history, self.playback, self.modes = History(run), Playback(), ModeStack()
        self.scheduler = JobScheduler(self._get_job_requests)
        self.display, self.size = display or DisplayOptions(), size
        self.view: View = MainView(ViewContext(run))
        self.lesson_cursor: LessonCursor | None = None
        self.presenter_publisher = PresenterPublisher()
        self.message, self.is_message_warning = "", False
        self.marks: list[Mark] = []
        self.written_marks: list[Mark] = []
        self.demo = DemoState()
        self.is_blank = self.has_quit = False
        self.has_large_cursor_step = False  # If True, the arrow keys act as if Shift were held.
        self.is_prefetch_paused = False  # Set by Esc and cleared by the next input event.
        self.animation_progress, self._animation_start_time = 1.0, 0.0
        self.open_editor_if_blank_dataset()

    # Display state

    @property
    def run(self) -> Run:
        return self.history.current.run

    @property
    def position(self) -> int:
        """The position in the current run.

        The playback position can be larger when the view also shows a longer run.
        """
        return min(self.playback.position, self.run.last_position)

    @property
    def visible_view_and_position(self) -> tuple[View, int]:
        """The displayed view, which a mode may override, and the position in it."""
        mode = self.modes.top_non_dialog
        return (mode and mode.get_view_override()) or (self.view, self.playback.position)

    @property
    def is_showing_lesson_scene(self) -> bool:
        return (
            self.lesson_cursor is not None
            and self.lesson_cursor.scene.view is self.visible_view_and_position[0]
        )

    @property
    def view_size(self) -> Size:
        """The screen size in cells, minus the key hint line if that is shown."""
        width, height = self.size
        has_hints = height >= 14 and not self.display.present
        return width, height - 1 if has_hints else height

    def get_explanation_override(self) -> Explanation | None:
        """Return the explanation that replaces the view's own, or None."""
        run, position = self.run, self.position
        if caption := self._get_lesson_caption():
            return replace(caption, note=self._get_typed_caption() or caption.note)
        if not self.visible_view_and_position[0].is_main:
            typed_caption = self._get_typed_caption()
            return Explanation("", note=typed_caption) if typed_caption else None
        if position == 0 and self.demo.is_unattended:
            return explain_step(run, 0)
        if position == 0:
            return build_welcome_explanation(run)
        job, objective = (
            self.get_quality_check_job(),
            run.get_state_summary(position).objective or 0.0,
        )
        point_count = len(run.get_dataset_at(position))
        quality_text = (
            describe_result_quality(objective, point_count, job.result, run.config)
            if job and job.result
            else ""
        )
        if (
            job
            and run.config.rescue
            and position < run.last_position
            and not (run.is_edited or run.is_from_file)
        ):
            quality_text = f"But a swap comes next. {quality_text}".rstrip()
        return explain_step(run, position, quality_text)

    def get_quality_check_job(self) -> Job[RestartBaseline] | None:
        """Return the job that compares a converged step with restarts, or None if none applies."""
        run, position = self.run, self.position
        if (
            not position
            or not run.get_state_summary(position).converged
            or not run.config.has_metric
            or run.config.algorithm.is_deterministic
        ):
            return None
        return (
            get_baseline_job(run, position)
            if self.visible_view_and_position[0].is_main and not self._get_lesson_caption()
            else None
        )

    def build_display_options(self) -> DisplayOptions:
        """Return the user's display options, combined with the state that affects the layout."""
        mode = self.modes.top_non_dialog
        return replace(
            self.display,
            explanation=self.get_explanation_override(),
            reserved_caption=self.display.reserved_caption if self.is_showing_lesson_scene else "",
            truncation_marker="> more" if self.size[0] >= 50 else ">",
            show_key_hints=True,
            marked_row=self.display.marked_row if self.is_showing_lesson_scene else None,
            required_extent=mode.get_extra_bounds() if mode else (),
            as_points=self.display.as_points or bool(mode and mode.requires_scatter_plot),
        )

    def get_plot_region(self) -> tuple[Rect, PlotLayout]:
        """Return the plot's rectangle on the screen and its layout."""
        return _get_cached_plot_region(
            self.view, self.position, self.view_size, self.build_display_options()
        )

    @property
    def is_numbers_panel_visible(self) -> bool:
        figure = self.view.build_figure(self.position, self.display)
        return is_numbers_panel_visible(figure, self.view_size, self.display)

    def get_photo_region(self) -> tuple[Rect, ImageLayout] | None:
        """Return the rectangle and layout of the original image, or None if it is not shown."""
        return _get_cached_photo_region(
            self.view, self.position, self.view_size, self.build_display_options()
        )

    def _get_typed_caption(self) -> str:
        """Return the latest caption typed on this screen, which replaces the lesson's own."""
        view, position = self.visible_view_and_position
        screen_key = view.runs, view.name, position + view.is_search
        marks = (
            mark
            for mark in reversed(self.marks)
            if (mark.runs, mark.scene_fields["view"], mark.stop_number) == screen_key
        )
        return next((mark.displayed_caption for mark in marks), "")

    def _get_lesson_caption(self) -> Explanation | None:
        return (
            self.lesson_cursor.get_caption(*self.visible_view_and_position)
            if self.lesson_cursor
            else None
        )

    # State changes

    @contextmanager
    def input_context(self) -> Iterator[None]:
        """Reset transient state for an input event, and show any InputError as a warning."""
        self.message, self.is_prefetch_paused = "", False
        # Wait briefly, so that buffered keys act on the result of the pending work.
        self._process_pending_work(0.05 if self.scheduler.task else 0.01)
        self.animation_progress, self.demo.next_advance_time = 1.0, None
        if self.demo.is_unattended:
            self.demo = DemoState()
            self.playback.pause()
        with self.report_input_errors():
            yield

    def show_message(self, message: str, is_warning: bool = False) -> None:
        self.message, self.is_message_warning = message, is_warning

    def move_forward(self, move: PlaybackMove = PlaybackMove.STEP) -> None:
        previous_position = self.playback.position
        self.playback.move_forward(move, self.view.runs)
        self.start_centroid_animation(previous_position)

    def seek(self, position: int) -> None:
        self.playback.seek(min(position, len(self.view) - 1))

    def apply_change(self, change: RunChange) -> None:
        """Make the run of `change` current, and keep the previous run for undo."""
        self.history.push_run(change.run, self.position, change.has_same_data)
        self._sync_with_history(change.position, change.has_same_data)
        self.show_message(change.message)

    def undo_last_change(self) -> None:
        same_data = self.history.current.same_data
        if not self.history.undo_last_change():
            raise InputError("There is nothing to undo.")
        self._sync_with_history(self.history.current.position, same_data)

    def switch_view(self, view_class: type[View]) -> None:
        """Show the current run in a view of `view_class`, at the same position."""
        if self.view.name != view_class.name:
            scene = self.lesson_cursor and self.lesson_cursor.scene
            is_scene_view = (
                scene and scene.view.runs == (self.run,) and scene.view.name == view_class.name
            )
            self.view = scene.view if scene and is_scene_view else view_class(ViewContext(self.run))
            self.seek(self.position)
        self.modes.close_matching(lambda mode: mode.get_view_override() or not view_class.is_main)

    def open_editor_if_blank_dataset(self) -> None:
        """Open the point editor if the current dataset is `blank`."""
        if self.run.settings.data == "blank":
            self.switch_view(MainView)
            self.modes.push(EditMode(self, "point"))

    def _sync_with_history(self, position: int, same_data: bool) -> None:
        """Update the task, the modes and the view for a new current run, and seek to `position`."""
        if (task := self.scheduler.task) and not task.is_write:
            self.scheduler.task = None
        self.modes.close_matching(lambda mode: not mode.should_stay_open(same_data))
        previous_view, self.view = self.view, MainView(ViewContext(self.run))
        with suppress(InputError):  # The previous view may not support the new run.
            if (updated_view := previous_view.with_run(self.run, same_data)) is not None:
                self.view = updated_view
        self.seek(position)

    # Timing and background work

    def update_state(self) -> None:
        """Collect job results and advance the playback and animation before a frame is drawn."""
        self._process_pending_work(_FRAME_WAIT_TIMEOUT_SECONDS)
        now, previous_position = time.monotonic(), self.playback.position
        self.playback.advance_if_due(now, self.view.runs)
        self.start_centroid_animation(previous_position)
        if self.animation_progress < 1:
            elapsed = min((now - self._animation_start_time) / ANIMATION_SECONDS + 0.15, 1.0)
            self.animation_progress = 1 - (1 - elapsed) ** 2

    def schedule_background_work(self) -> float | None:
        """Schedule jobs, and return the seconds until the next refresh, or None if idle."""
        if self.lesson_cursor:
            self.presenter_publisher.publish_state(self.lesson_cursor.build_presenter_state())
        delays = [1 / 30] if self.animation_progress < 1 else []
        if self.scheduler.schedule_jobs() or self.playback.queued_moves:
            delays.append(0.05)
        for due_time in filter(None, (self.playback.next_step_time, self.demo.next_advance_time)):
            delays.append(max(due_time - time.monotonic(), 0.001))
        return min(delays, default=None)

    def start_centroid_animation(self, previous_position: int) -> None:
        """Start an animation if a centroid has moved far on screen since `previous_position`."""
        run, position = self.run, self.position
        if position != previous_position + 1 or not self.view.is_main or not position:
            return
        if run.get_state_summary(position).is_update and is_scatter_plot(run.dataset, self.display):
            _, layout = self.get_plot_region()
            old_cells, new_cells = (
                layout.to_cells(run.get_state_summary(step_position).centroids)
                for step_position in (previous_position, position)
            )
            if (np.abs(np.subtract(new_cells, old_cells)) * [[1], [2]]).max() > 3:
                self.animation_progress, self._animation_start_time = 0.0, time.monotonic()

    def _get_job_requests(self) -> JobRequests:
        runs, top_mode, (view, position) = (
            self.view.runs,
            self.modes.top,
            self.visible_view_and_position,
        )
        compute_jobs = self.scheduler.update_compute_jobs(runs)
        urgent_jobs = [top_mode.get_job()] if top_mode else []
        if self.playback.queued_moves or (len(runs) > 1 and not self.is_prefetch_paused):
            urgent_jobs += compute_jobs
        if self.is_prefetch_paused:
            return JobRequests(urgent_jobs, ())
        entries = (
            self.lesson_cursor.lesson.entries[self.lesson_cursor.scene_index :]
            if self.lesson_cursor
            else []
        )
        scene_jobs = (entry.job for entry in entries[:_PREFETCH_SCENE_COUNT])
        return JobRequests(
            [*urgent_jobs, view.get_job(position)],
            [*compute_jobs, self.get_quality_check_job(), *scene_jobs],
        )

    def _process_pending_work(self, timeout_seconds: float) -> None:
        with self.report_input_errors():
            self.scheduler.collect_results(timeout_seconds)
        self.playback.apply_queued_moves(self.view.runs)

    @contextmanager
    def report_input_errors(self) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            self.show_message(str(error), is_warning=True)


@lru_cache(maxsize=1)  # PlotCursor queries the layout many times per key press.
def _get_cached_plot_region(
    view: View, position: int, size: Size, display: DisplayOptions
) -> tuple[Rect, PlotLayout]:
    figure = view.build_figure(position, replace(display, as_points=True))
    return compute_plot_region(figure, size, display)


@lru_cache(maxsize=1)
def _get_cached_photo_region(
    view: View, position: int, size: Size, display: DisplayOptions
) -> tuple[Rect, ImageLayout] | None:
    frame = render_figure(view.build_figure(position, display), size, display)
    return frame.hit_regions.get("pixels")
