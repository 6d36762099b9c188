"""Actions that select overlays, axes, views and modes."""

from dataclasses import replace

from asciikmeans.engine.algorithm import Capability
from asciikmeans.errors import InputError
from asciikmeans.explanations.run_description import describe_run
from asciikmeans.tui.dialogs.full_text import FullExplanationDialog
from asciikmeans.tui.modes.browse import BrowseMode
from asciikmeans.tui.modes.edit import EditMode
from asciikmeans.tui.modes.pixel import PixelMode
from asciikmeans.tui.modes.pointer import TargetKind
from asciikmeans.tui.modes.quiz import QuizMode
from asciikmeans.tui.player import Player
from asciikmeans.tui.screen import get_key_hints, render_view
from asciikmeans.views.step_views import MainView
from asciikmeans.views.view import View, ViewContext


def toggle_overlay(player: Player, name: str) -> None:
    player.display = replace(player.display, overlays=player.display.overlays ^ {name})
    message = f"{name.title()} {'on' if name in player.display.overlays else 'off'}."
    state = player.run.get_state(player.position)
    if name == "regions" and len(player.run.dataset.columns) > 2 and not (state and state.mixture):
        message = "Regions are not drawn in a projection, where they would be false."
    player.show_message(message)


def cycle_axis_column(player: Player, axis: int) -> None:
    """Plot the next column on `axis` (0 is x, 1 is y), or principal components after the last."""
    column_count, axes = len(player.run.dataset.columns), player.display.axes
    if column_count < 3:
        raise InputError("The plot shows every column already.")
    if axes is None:
        axes = 0, 1
    elif later_columns := [
        column for column in range(axes[axis] + 1, column_count) if column not in axes
    ]:
        axes = (later_columns[0], axes[1]) if axis == 0 else (axes[0], later_columns[0])
    else:
        axes = None
    player.display = replace(player.display, axes=axes)


def toggle_presentation_mode(player: Player) -> None:
    player.display = replace(player.display, present=not player.display.present)


def toggle_numbers_panel(player: Player) -> None:
    if not player.visible_view_and_position[0].supports_numbers_panel:
        player.switch_view(MainView)
        is_visible = False
    else:
        is_visible = player.is_numbers_panel_visible
    player.display, player.view.page_index = (
        replace(player.display, show_numbers_panel=not is_visible),
        0,
    )


def show_full_explanation(player: Player) -> None:
    _, explanation = render_view(player).hit_regions["story"]
    run, position = player.run, player.position
    details = [player.display.title, describe_run(run, position)]
    keys = ", ".join(f"{key} {description}" for key, description in get_key_hints(player))
    player.playback.pause()
    player.modes.push(
        FullExplanationDialog(explanation, [*filter(None, details), f"Keys: {keys}."])
    )


def toggle_theme(player: Player) -> None:
    theme = "light" if player.display.theme == "dark" else "dark"
    player.display = replace(player.display, theme=theme)


def toggle_view(player: Player, view_class: type[View]) -> None:
    if view_class.is_search:
        if not player.run.has_steps:
            raise InputError("Add more points first.")
        view = view_class(ViewContext(player.run, player.position))
        player.modes.close_matching(lambda mode: mode.get_view_override())
        player.modes.push(BrowseMode(player, view, view.initial_position))
    elif player.visible_view_and_position[0].name == view_class.name:
        player.switch_view(MainView)
    else:
        player.switch_view(view_class)
        player.show_message(view_class.opening_message)


def open_edit_mode(player: Player, tool: TargetKind | None) -> None:
    player.switch_view(MainView)
    player.modes.close_matching(lambda mode: isinstance(mode, EditMode | PixelMode))
    if (
        tool is None
        and PixelMode.supports_dataset(player.run.get_dataset_at(player.position))
        and not player.display.as_points
    ):
        player.modes.push(PixelMode(player, has_keyboard_cursor=True))
    else:
        player.modes.push(EditMode(player, tool).select_initial_target())


def toggle_scatter_plot(player: Player) -> None:
    if not player.run.dataset.kind.is_pictorial:
        raise InputError("These are points already. V is for a photograph, or digits.")
    as_points = not player.build_display_options().as_points
    player.modes.close_matching(lambda mode: not mode.get_view_override())
    player.display = replace(player.display, as_points=as_points)


def start_quiz(player: Player) -> None:
    player.run.config.require_capability(Capability.DISTANCE_CALCULATION)
    player.switch_view(MainView)
    player.modes.close_matching(lambda _: True)
    player.modes.push(QuizMode(player))
    player.show_message("Quiz on: predict each assign and update step.")


def toggle_squared_distances(player: Player) -> None:
    player.display = replace(player.display, squared=not player.display.squared)
    player.show_message(f"The distance table is {'' if player.display.squared else 'not '}squared.")


def toggle_large_cursor_step(player: Player) -> None:
    player.has_large_cursor_step = not player.has_large_cursor_step
    step_size = "five cells" if player.has_large_cursor_step else "one cell"
    player.show_message(f"The arrows move the cursor {step_size}.")
