"""The player's key bindings, which also generate the `?` menu and are tested against the docs."""

from collections.abc import Callable
from functools import partial

from asciikmeans.datasets.kinds import ImageKind
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.registry import ALGORITHMS
from asciikmeans.runs import changes
from asciikmeans.runs.changes import RunChange
from asciikmeans.runs.run import Run
from asciikmeans.tui.action_menu import open_action_menu
from asciikmeans.tui.actions import (
    file_actions,
    lesson_actions,
    playback_actions,
    run_actions,
    view_actions,
)
from asciikmeans.tui.key_binding import Action, KeyBinding
from asciikmeans.tui.modes.mode import BACK_KEYS, NEXT_KEYS
from asciikmeans.tui.playback import PlaybackMove
from asciikmeans.tui.player import Player
from asciikmeans.views.view import View
from asciikmeans.views.view_registry import VIEWS


def _create_run_change_action(create_change: Callable[[Run, int], RunChange]) -> Action:
    return partial(run_actions.apply_run_change, create_change=create_change)


def _create_overlay_action(name: str) -> Action:
    return partial(view_actions.toggle_overlay, name=name)


def _create_view_binding(view_class: type[View]) -> KeyBinding:
    def is_view_available(player: Player) -> bool:
        return view_class.can_display(player.run) and (
            player.run.config.has_metric or not view_class.needs_metric
        )

    return KeyBinding(
        view_class.key,
        view_class.summary,
        partial(view_actions.toggle_view, view_class=view_class),
        is_available=is_view_available,
    )


def _can_step_forward(player: Player) -> bool:
    return not player.visible_view_and_position[0].is_search and not player.playback.is_at_end(
        player.view.runs
    )


def _can_step_back(player: Player) -> bool:
    return not player.visible_view_and_position[0].is_search and player.position > 0


def _can_start_swap_search(player: Player) -> bool:
    has_converged = player.position > 0 and player.run.get_state_summary(player.position).converged
    return has_converged and player.run.config.has_capability(Capability.SWAP_SEARCH)


def _create_option_predicate(option: str) -> Callable[[Player], bool]:
    return lambda player: option in player.run.config.algorithm.accepted_options


def _has_adjustable_parameter(player: Player) -> bool:
    return (
        bool(player.run.config.algorithm.adjustable_option) or player.view.has_adjustable_parameter
    )


def _is_projected(player: Player) -> bool:
    return len(player.run.dataset.columns) > 2


def _has_pages(player: Player) -> bool:
    return bool(player.view.tab_hint) or player.is_numbers_panel_visible


BINDING_GROUPS: dict[str, list[KeyBinding]] = {
    "Step": [
        KeyBinding(
            "Right Space PgDn",
            "step forward",
            Player.move_forward,
            NEXT_KEYS,
            lambda player: _can_step_forward(player) or player.is_showing_lesson_scene,
        ),
        KeyBinding(
            "Left PgUp <",
            "step back",
            playback_actions.step_back,
            BACK_KEYS,
            lambda player: _can_step_back(player) or player.is_showing_lesson_scene,
        ),
        KeyBinding(
            "Down",
            "forward one iteration",
            partial(Player.move_forward, move=PlaybackMove.ITERATION),
            ("down",),
            _can_step_forward,
        ),
        KeyBinding(
            "Up",
            "back one iteration",
            playback_actions.seek_previous_iteration,
            ("up",),
            _can_step_back,
        ),
        KeyBinding(
            "Home (",
            "go to the first step",
            partial(Player.seek, position=0),
            ("home",),
            _can_step_back,
        ),
        KeyBinding(
            "End )",
            "go to the last step",
            partial(Player.move_forward, move=PlaybackMove.END),
            ("end",),
            _can_step_forward,
        ),
        KeyBinding("p F5", "play or pause", playback_actions.toggle_playback, ("p", "f5")),
        KeyBinding("]", "play faster", partial(playback_actions.change_speed, speed_delta=1)),
        KeyBinding("[", "play slower", partial(playback_actions.change_speed, speed_delta=-1)),
    ],
    "Change the run": [
        KeyBinding(
            "+",
            "increase k: one more cluster",
            _create_run_change_action(partial(changes.change_cluster_count, delta=1)),
            ("+", "="),
        ),
        KeyBinding(
            "-",
            "decrease k: one cluster fewer",
            _create_run_change_action(partial(changes.change_cluster_count, delta=-1)),
        ),
        KeyBinding(
            "r",
            "restart from new initial centroids",
            _create_run_change_action(changes.restart_with_new_seed),
        ),
        KeyBinding(
            "n", "generate new random data", _create_run_change_action(changes.regenerate_dataset)
        ),
        KeyBinding(
            "s",
            "next initialization method",
            _create_run_change_action(changes.cycle_initializer),
            is_available=lambda player: not player.run.config.algorithm.is_hierarchical,
        ),
        KeyBinding(
            "m",
            "switch the metric: Euclidean, Manhattan or cosine",
            _create_run_change_action(changes.cycle_metric),
            is_available=_create_option_predicate("metric"),
        ),
        KeyBinding(
            "M",
            "switch between means, medians and medoids",
            _create_run_change_action(changes.cycle_center),
            is_available=_create_option_predicate("center"),
        ),
        KeyBinding(
            "E",
            f"next algorithm: {', '.join(ALGORITHMS)}",
            _create_run_change_action(changes.cycle_algorithm),
            is_available=lambda player: not player.run.config.algorithm.source_path,
        ),
        KeyBinding(
            "G",
            "next "
            + " or ".join(
                filter(None, (algorithm.variant_summary for algorithm in ALGORITHMS.values()))
            ),
            _create_run_change_action(changes.select_next_variant),
            is_available=lambda player: player.run.config.algorithm.variant_summary,
        ),
        KeyBinding(
            "{",
            "decrease the batch size, variance or radius",
            partial(run_actions.scale_adjustable_value, factor=0.5),
            is_available=_has_adjustable_parameter,
        ),
        KeyBinding(
            "}",
            "increase the batch size, variance or radius",
            partial(run_actions.scale_adjustable_value, factor=2),
            is_available=_has_adjustable_parameter,
        ),
        KeyBinding(
            "z",
            "standardize: scale the columns to z-scores",
            _create_run_change_action(changes.toggle_standardization),
        ),
    ],
    "Inspect and edit": [
        KeyBinding(
            "i",
            "inspect the arithmetic (or click)",
            partial(view_actions.open_edit_mode, tool=None),
        ),
        KeyBinding(
            "g",
            "quiz: predict each step before it is shown",
            view_actions.start_quiz,
            is_available=lambda player: player.run.config.has_capability(
                Capability.DISTANCE_CALCULATION
            ),
        ),
        KeyBinding(
            "c",
            "add or move centroids (or drag)",
            partial(view_actions.open_edit_mode, tool="centroid"),
        ),
        KeyBinding(
            "e",
            "edit points: add, move or erase",
            partial(view_actions.open_edit_mode, tool="point"),
        ),
        KeyBinding(
            "A", "add a point or an outlier by its coordinates", run_actions.prompt_for_point
        ),
        KeyBinding(
            "*",
            "move the cursor by five cells, or by one",
            view_actions.toggle_large_cursor_step,
            is_available=lambda player: player.modes.top and player.modes.top.uses_arrow_keys,
        ),
        KeyBinding(
            "j",
            "swap a centroid to leave a local optimum (rescue)",
            run_actions.start_swap_search,
            is_available=_can_start_swap_search,
        ),
        KeyBinding(
            "u",
            "undo",
            run_actions.undo_run_change,
            is_available=lambda player: player.history.can_undo,
        ),
    ],
    "Views": [
        KeyBinding("#", "the panel of numbers", view_actions.toggle_numbers_panel),
        KeyBinding(">", "the full explanation", view_actions.show_full_explanation),
        *(_create_view_binding(view) for view in VIEWS.values() if view.key),
        KeyBinding(
            "Tab", "the next page", lambda player: player.view.cycle_page(), ("tab",), _has_pages
        ),
        KeyBinding(
            "Shift+Tab",
            "the previous page",
            lambda player: player.view.cycle_page(-1),
            ("shift+tab",),
            _has_pages,
        ),
    ],
    "Display": [
        KeyBinding(
            "v",
            "regions (Voronoi cells)",
            _create_overlay_action("regions"),
            is_available=lambda player: not _is_projected(player),
        ),
        KeyBinding("t", "trails of the centroids", _create_overlay_action("trails")),
        KeyBinding("l", "lines to the centroids", _create_overlay_action("lines")),
        KeyBinding("h", "highlight the points that just moved", _create_overlay_action("moved")),
        KeyBinding(
            "%",
            "k-means++ probabilities",
            _create_overlay_action("chances"),
            is_available=lambda player: player.run.config.uses_selection_probabilities,
        ),
        KeyBinding(
            "x",
            "next column on the x axis, then PCA",
            partial(view_actions.cycle_axis_column, axis=0),
            is_available=_is_projected,
        ),
        KeyBinding(
            "y",
            "next column on the y axis, then PCA",
            partial(view_actions.cycle_axis_column, axis=1),
            is_available=_is_projected,
        ),
        KeyBinding(
            "V",
            "switch between the image and its points",
            view_actions.toggle_scatter_plot,
            is_available=lambda player: player.run.dataset.kind.is_pictorial,
        ),
        KeyBinding(
            "0",
            "cluster digits over a photograph",
            _create_overlay_action("digits"),
            is_available=lambda player: isinstance(player.run.dataset.kind, ImageKind),
        ),
        KeyBinding(
            "^",
            "squared distances in the table",
            view_actions.toggle_squared_distances,
            is_available=lambda player: player.view.name == "table",
        ),
        KeyBinding("f", "presentation mode: the plot alone", view_actions.toggle_presentation_mode),
        KeyBinding("L", "the theme: light or dark", view_actions.toggle_theme),
        KeyBinding("b .", "blank the screen", playback_actions.blank_screen, ("b", ".")),
    ],
    "Data, files and lessons": [
        KeyBinding("d", "pick a dataset", file_actions.open_dataset_picker),
        KeyBinding("o", "open a file or a saved run", file_actions.prompt_to_open_file),
        KeyBinding(
            "F",
            "choose the file's columns",
            run_actions.open_column_menu,
            is_available=lambda player: player.run.dataset.with_columns,
        ),
        KeyBinding(
            "a",
            "mark this screen for a lesson, with a note or without",
            file_actions.prompt_for_mark,
        ),
        KeyBinding(
            "w", "save or export: JSON, HTML, PNG, GIF, CSV", file_actions.prompt_to_save_run
        ),
        KeyBinding(
            "Enter",
            "continue a replay as a live run",
            run_actions.convert_replay_to_live_run,
            ("enter",),
            lambda player: player.run.is_from_file,
        ),
        KeyBinding(
            "W",
            "write the marks, or else the runs, as a lesson",
            file_actions.prompt_to_write_lesson,
        ),
        KeyBinding("C", "the course: lessons, or their scenes", lesson_actions.open_contents_menu),
        KeyBinding(
            "Backspace",
            "back to the lesson",
            lesson_actions.resume_lesson,
            ("backspace",),
            lambda player: player.lesson_cursor,
        ),
    ],
    "General": [
        KeyBinding(
            "Esc", "pause, close or cancel", playback_actions.handle_escape_key, ("escape",)
        ),
        KeyBinding("?", "this list", lambda player: open_action_menu(player, BINDING_GROUPS)),
        KeyBinding("q Ctrl+C", "quit", playback_actions.quit_player, ("q", "ctrl+c")),
    ],
}

ACTIONS_BY_KEY = {
    key: binding.action
    for group in BINDING_GROUPS.values()
    for binding in group
    for key in binding.keys
}
