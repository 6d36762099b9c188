"""The status lines: the title or algorithm phases at the top, and the objective at the bottom."""

from collections.abc import Iterator, Sequence

from asciikmeans.figures.figure import AlgorithmStatus, ObjectiveHistory
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.styles import (
    ACCENT,
    DIM,
    HIGHLIGHT,
    INVERSE,
    PANEL,
    STRONG,
    TEXT,
)
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width, truncate_text
from asciikmeans.text import format_number

_WIDEST_COUNTERS = "iteration 999   step 99 "


def render_title_line(
    available_width: int, title: str, position_label: str, subtitle: str = ""
) -> Frame:
    frame, end = (
        Frame((available_width, 1), PANEL),
        available_width - measure_text_width(position_label) - 1,
    )
    x = frame.write_text(1, 0, truncate_text(title, end - 2), STRONG)
    if x + 3 + measure_text_width(subtitle) < end:
        frame.write_text(x + 3, 0, subtitle, DIM)
    frame.write_text(max(end, 0), 0, position_label, STRONG)
    return frame


def render_algorithm_line(
    available_width: int, title: str, status: AlgorithmStatus, step_label: str
) -> Frame:
    """Render the algorithm's phases, highlighting the current one."""
    phases, names = status.list_phases(), [*status.phase_names, "converged"]  # the widest names
    full_width = measure_text_width(title) + len("  ".join(names)) + len(_WIDEST_COUNTERS) + 6
    if full_width > available_width and names[0] == "initialize":
        names[0] = names[0][:4]  # "init"
    spacing = 2 if available_width >= 70 else 1
    phases_width = sum(len(name) + spacing for name in names)

    # The title's width is independent of the step, so that the phase names do not move.
    title_width = available_width - phases_width - len(" step 999 ") - 2
    title = (
        truncate_text(title, title_width)
        if title_width >= min(measure_text_width(title), 8)
        else ""
    )
    frame = render_title_line(available_width, title, step_label)
    x = measure_text_width(title) + 4 if title else 1
    if (
        status.iteration
        and x + phases_width + len(f"iteration 999   {step_label} ") <= available_width
    ):
        iteration_label = f"iteration {status.iteration}"
        frame.write_text(
            available_width - len(f"{iteration_label}   {step_label} "), 0, iteration_label, DIM
        )
    names[-1] = phases[-1][0]
    for name, (_, is_active) in zip(names, phases, strict=True):
        if is_active:
            frame.write_text(x - 1, 0, f" {name} ", INVERSE, HIGHLIGHT)
        else:
            frame.write_text(x, 0, name, DIM)
        x += len(name) + spacing
    return frame


def render_objective_line(
    available_width: int, history: ObjectiveHistory, settings: Sequence[str]
) -> Frame:
    """Render the objective's values, highlighting the latest, and the `settings` that fit.

    Each value has a hit region that seeks to its step.
    """
    frame, name, summary_parts = Frame((available_width, 1), PANEL), history.name, list(settings)
    values = _iterate_objective_changes(history)
    x = frame.write_text(1, 0, name, TEXT) + 1
    if (latest_value := next(values, None)) is None:
        definition = f"= {history.definition}"
        x = frame.write_text(
            x, 0, definition if x + len(definition) + 8 <= available_width else "none yet", DIM
        )
    else:
        summary_width = (
            min(len("   ".join(summary_parts[:2])), available_width // 4) + 3
            if summary_parts
            else 0
        )
        x = _draw_objective_values(
            frame, x, available_width - summary_width - 1, latest_value, values
        )
    while summary_parts and x + 3 + len("   ".join(summary_parts)) >= available_width:
        summary_parts.pop()
    frame.write_text(
        available_width - len("   ".join(summary_parts)) - 1, 0, "   ".join(summary_parts), DIM
    )
    return frame


def _iterate_objective_changes(history: ObjectiveHistory) -> Iterator[tuple[int, float]]:
    """Yield (position, value) backwards through `history` whenever the formatted value changes."""
    later_text = None
    for step_position in range(history.position, 0, -1):
        if (value := history.get_value(step_position)) is None:
            return
        if format_number(value) != later_text:
            later_text = format_number(value)
            yield step_position, value


def _draw_objective_values(
    frame: Frame,
    x: int,
    end_x: int,
    latest_value: tuple[int, float],
    earlier_values: Iterator[tuple[int, float]],
) -> int:
    """Draw the most recent values that fit before `end_x`, and return the next column."""
    visible_values, used_width = [latest_value], len(format_number(latest_value[1]))
    for step_position, value in earlier_values:
        used_width += len(format_number(value)) + 3
        if x + used_width + 4 > end_x:
            x = (
                frame.write_text(x, 0, "... ", DIM)
                if x + len(format_number(latest_value[1])) + 4 <= end_x
                else x
            )
            break
        visible_values.insert(0, (step_position, value))
    for index, (step_position, value) in enumerate(visible_values):
        if index:
            x = frame.write_text(
                x, 0, " > " if visible_values[index - 1][1] > value else " < ", DIM
            )
        frame.hit_regions[f"seek {step_position}"] = (
            Rect(x - 1, 0, len(format_number(value)) + 3, 1),
            step_position,
        )
        x = frame.write_text(
            x, 0, format_number(value), ACCENT if step_position == latest_value[0] else DIM
        )
    return x
