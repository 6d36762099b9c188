"""Rendering of the player's screen: the view, and a footer with a prompt, message or key hints."""

from dataclasses import replace

from asciikmeans.evaluation.variance import find_variance_imbalance
from asciikmeans.renderers.terminal.canvas.frame import Frame
from asciikmeans.renderers.terminal.canvas.styles import ACCENT, DIM, WARNING
from asciikmeans.renderers.terminal.canvas.text_layout import wrap_spans
from asciikmeans.renderers.terminal.figure_renderer import render_figure
from asciikmeans.tui.lesson_cursor import LessonCursor
from asciikmeans.tui.modes.mode import KeyHints
from asciikmeans.tui.player import Player
from asciikmeans.views.members import MembersView

_HELP_HINT = ("?", "everything else")


def render_footer(player: Player) -> Frame | None:
    """Return the prompt, message, progress or key hints to show at the bottom, or None."""
    width, top_mode = player.size[0], player.modes.top
    if top_mode and (mode_footer := top_mode.render_footer(width)):
        return mode_footer
    if player.message:
        return _render_message(
            player.message, WARNING if player.is_message_warning else ACCENT, width
        )
    if progress := _format_job_progress(player):
        return _render_message(progress, ACCENT, width)
    return (
        _render_hint_line(get_key_hints(player), width) if player.view_size != player.size else None
    )


def _format_job_progress(player: Player) -> str:
    """Return the progress text of the job that the user is waiting for, or an empty string."""
    if player.scheduler.task:
        return f"{player.scheduler.task.job.progress}  (Esc cancels)"
    label = "Comparing with other initializations:"
    jobs: list[object] = [player.get_quality_check_job()]
    if player.playback.queued_moves:
        label, jobs = "Computing", [*player.scheduler.update_compute_jobs(player.view.runs)]
    for job in player.scheduler.list_pending_jobs():
        if job in jobs and job.elapsed_seconds >= 0.2:
            return f"{label} {job.progress}  (Esc stops)"
    return ""


def get_key_hints(player: Player) -> KeyHints:
    """Return at most six key hints, in order of usefulness.

    The last hint is kept at any screen width.
    """
    top_mode, view = player.modes.top, player.view
    if player.demo.is_unattended:
        return [("Any key", "takes over")]
    if top_mode and not (top_mode.get_view_override() and player.is_showing_lesson_scene):
        return top_mode.get_key_hints()
    if player.lesson_cursor:
        return [
            *_get_lesson_hints(player.lesson_cursor, player.is_showing_lesson_scene),
            _HELP_HINT,
        ]
    hints = _get_run_hints(player)
    if not view.is_main:
        hints = [hints[0], ("Tab", view.tab_hint) if view.tab_hint else hints[1], ("Esc", "close")]
    if (
        parameter_name := "radius"
        if view.has_adjustable_parameter
        else player.run.config.algorithm.adjustable_option
    ):
        hints = [hints[0], ("{ }", parameter_name.replace("_", " ")), *hints[1:3]]
    return [*hints, ("q", "quit"), _HELP_HINT]


def _get_run_hints(player: Player) -> KeyHints:
    dataset = player.run.dataset
    if player.playback.next_step_time is not None:
        return [("p", "pause"), ("[ ]", "speed")]
    if dataset.kind.is_pictorial and player.view.is_main:
        context_hint = (
            ("O", "open a cluster") if MembersView.can_display(player.run) else ("+ -", "k")
        )
        toggle_hint = ("V", "picture" if player.display.as_points else "points")
        is_at_end = player.playback.is_at_end(player.view.runs)
        return [
            ("<-", "back") if is_at_end else ("Space", "step"),
            context_hint,
            toggle_hint,
            ("p", "play"),
        ]
    if player.position == 0:
        context_hint = ("n", "new data") if dataset.seed is not None else ("d", "datasets")
        if dataset.with_columns:
            context_hint = ("F", "columns")
        if find_variance_imbalance(dataset):
            return [("Space", "step"), ("z", "standardize"), context_hint, ("p", "play")]
        return [("Space", "step"), ("p", "play"), ("+ -", "k"), context_hint]
    if player.run.config.algorithm.is_deterministic:
        return [
            ("Space", "step"),
            ("<-", "back"),
            ("+ -", "k"),
            ("G", player.run.config.algorithm.variant_summary),
        ]
    if player.playback.is_at_end(player.view.runs):
        last_hint = ("B", "profiles") if dataset.is_wide_table else ("#", "numbers")
        return [("<-", "back"), ("r", "restart"), ("R", "compare"), last_hint]
    last_hint = ("Enter", "go live") if player.run.is_from_file else ("#", "numbers")
    return [("Space", "step"), ("<-", "back"), ("p", "play"), last_hint]


def _get_lesson_hints(lesson_cursor: LessonCursor, is_showing_lesson_scene: bool) -> KeyHints:
    if not is_showing_lesson_scene:
        return [("Space", "step"), ("Backspace", "back to the lesson")]
    scene_label = f"scene {lesson_cursor.scene_index + 1} of {len(lesson_cursor.lesson.entries)}"
    return [("Space", "next"), ("<-", "back"), ("C", scene_label), ("q", "quit")]


def _render_hint_line(hints: KeyHints, width: int) -> Frame:
    """Render `hints` in one line of `width` cells, dropping hints that do not fit."""
    frame, x, hints = Frame((width, 1)), 1, list(hints)
    if hints[-1] == _HELP_HINT and _measure_hints_width(hints) > width:
        hints[-1] = "?", "more"
    while len(hints) > 1 and _measure_hints_width(hints) > width:
        del hints[-2]
    for key, description in hints:
        x = frame.write_text(frame.write_text(x, 0, key, ACCENT) + 1, 0, description, DIM) + 3
    return frame


def _measure_hints_width(hints: KeyHints) -> int:
    return sum(len(key) + len(description) + 4 for key, description in hints) - 2


def _render_message(text: str, foreground: int, width: int) -> Frame:
    lines = wrap_spans([(text, foreground)], width - 2)
    frame = Frame((width, len(lines)))
    frame.write_lines(1, 0, lines)
    return frame


def render_screen(player: Player) -> Frame:
    """Return the full screen: a dialog's frame or the visible view, overlaid with the footer."""
    frame = Frame(player.size)
    if player.is_blank:
        return frame
    top_mode = player.modes.top
    frame.paste_frame(
        0, 0, (top_mode and top_mode.render_frame(player.view_size)) or render_view(player)
    )
    if footer := render_footer(player):
        frame.paste_frame(0, frame.height - footer.height, footer)
    return frame


def render_view(player: Player) -> Frame:
    """Return the frame of the visible view, with the active mode's display options applied."""
    (view, position), mode = player.visible_view_and_position, player.modes.top_non_dialog
    display = replace(player.build_display_options(), animation_progress=player.animation_progress)
    if mode:
        display = mode.adjust_display_options(display)
    return render_figure(view.build_figure(position, display), player.view_size, display)
