"""Actions that start, navigate and resume a lesson."""

import time
from dataclasses import replace

from asciikmeans.lessons.lesson import Lesson, Scene
from asciikmeans.tui.dialogs.menus import Menu
from asciikmeans.tui.lesson_cursor import LessonCursor
from asciikmeans.tui.modes.browse import BrowseMode
from asciikmeans.tui.modes.mode import BACK_KEYS, NEXT_KEYS
from asciikmeans.tui.player import Player
from asciikmeans.views.step_views import MainView
from asciikmeans.views.view import ViewContext
lazy from asciikmeans.lessons.loader import load_builtin_titles, open_lesson


def start_lesson(player: Player, lesson: Lesson) -> None:
    player.lesson_cursor = LessonCursor(lesson)
    resume_lesson(player)


def resume_lesson(player: Player) -> None:
    """Show the lesson's current stop, replacing any run or view that the user switched to."""
    if (cursor := player.lesson_cursor) is None:
        return
    scene, previous_scene = cursor.scene, cursor.active_scene
    if scene is not previous_scene:
        # Presentation mode, colors and the numbers panel are user preferences, so they persist
        # across scenes.
        is_user_override = (
            previous_scene is not None and player.display.present != previous_scene.display.present
        )
        present = player.display.present if is_user_override else scene.display.present
        current_display, show_numbers_panel = player.display, scene.display.show_numbers_panel
        if show_numbers_panel is None and not (
            previous_scene and previous_scene.display.show_numbers_panel is not None
        ):
            show_numbers_panel = current_display.show_numbers_panel
        player.display = replace(
            scene.display,
            theme=current_display.theme,
            color_depth=current_display.color_depth,
            show_numbers_panel=show_numbers_panel,
            present=present,
        )
    cursor.active_scene = scene
    _show_scene(player, scene, cursor.stop.position)


def handle_lesson_key(player: Player, key: str) -> bool:
    """Handle `key` as lesson navigation, and return whether it was consumed."""
    if (cursor := player.lesson_cursor) is None:
        return False
    if key in (*NEXT_KEYS, *BACK_KEYS) and player.is_showing_lesson_scene:
        view, position = player.visible_view_and_position
        was_playing = player.playback.final_position is not None
        has_moved = cursor.move_to_adjacent_stop(position, 1 if key in NEXT_KEYS else -1)
        resume_lesson(player)
        is_ahead = cursor.scene.view is view and cursor.stop.position > position
        if cursor.stop.is_played and is_ahead and not was_playing:
            player.seek(position)
            player.playback.play_to(cursor.stop.position, time.monotonic())
        if not has_moved and key in NEXT_KEYS:
            next_lesson = cursor.lesson.next_lesson
            hint = f"The next is {next_lesson}." if next_lesson else "C lists its scenes; q quits."
            player.show_message(f"That is the end of the lesson. {hint}")
    elif key == "pagedown" and _should_resume_lesson(player, cursor.scene):
        resume_lesson(player)
        player.show_message("Back in the lesson.")
    else:
        return False
    return True


def open_lesson_menu(player: Player) -> None:

    titles = load_builtin_titles()

    def open_selected_lesson(index: int) -> None:
        player.scheduler.start_task(
            open_lesson(list(titles)[index]), lambda lesson: start_lesson(player, lesson)
        )

    items = [f"{name:<12}{title}" for name, title in titles.items()]
    player.modes.push(Menu("Lessons", items, open_selected_lesson))


def open_contents_menu(player: Player) -> None:
    """Open a menu of the lesson's scenes, or of the built-in lessons if no lesson is active."""
    if (cursor := player.lesson_cursor) is None:
        open_lesson_menu(player)
        return
    items: list[tuple[int, str]] = []  # (scene index, label) pairs.
    for scene_index, entry in enumerate(cursor.lesson.entries):
        if entry.section and (
            not scene_index or entry.section != cursor.lesson.entries[scene_index - 1].section
        ):
            items.append((scene_index, entry.section))
        items.append(
            (scene_index, f"{'   ' if entry.section else ''}{scene_index + 1}. {entry.title}")
        )

    def go_to_item(item_index: int) -> None:
        cursor.go_to_scene(items[item_index][0])
        resume_lesson(player)

    selected_index = max(
        index for index, (scene_index, _) in enumerate(items) if scene_index == cursor.scene_index
    )
    player.modes.push(
        Menu(cursor.lesson.title, [text for _, text in items], go_to_item, selected_index)
    )


def _show_scene(player: Player, scene: Scene, position: int) -> None:
    view, is_new_view = scene.view, scene.view is not player.visible_view_and_position[0]
    for run in view.runs if is_new_view else ():
        if run is not player.run:
            player.history.push_run(run, player.position, same_data=False)
    player.history.min_entry_count = len(player.history.entries)
    player.modes.close_matching(
        lambda mode: not mode.is_dialog and (is_new_view or mode.get_view_override())
    )
    if view.is_search:
        player.view = MainView(ViewContext(scene.run))
        player.seek(0)
        player.modes.push(BrowseMode(player, view, position))
        return
    previous_position, player.view = player.playback.position, view
    player.seek(position)
    if not is_new_view:
        player.start_centroid_animation(previous_position)


def _should_resume_lesson(player: Player, scene: Scene) -> bool:
    view, position = player.visible_view_and_position
    if view.is_search:
        return position == len(view) - 1
    has_left_scene_view = (scene.view.is_search or scene.view.is_text) and player.run is scene.run
    return has_left_scene_view or player.playback.is_at_end(view.runs)
