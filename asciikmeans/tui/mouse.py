"""Mouse handling: selecting and dragging in the plot, and seeking by clicking a value."""

from asciikmeans.renderers.terminal.canvas.frame import Rect
from asciikmeans.tui.actions.view_actions import show_full_explanation
from asciikmeans.tui.modes.edit import EditMode
from asciikmeans.tui.modes.mode import Cell, Mode
from asciikmeans.tui.modes.pixel import PixelMode
from asciikmeans.tui.player import Player
from asciikmeans.tui.screen import render_screen
from asciikmeans.views.members import MembersView


class MouseHandler:
    """Dispatches mouse events, in screen cells, and tracks the target of the current drag."""

    def __init__(self, player: Player) -> None:
        self._player = player
        self._drag_mode: Mode | None = None
        # The layout changes with the step, so a drag uses the regions captured at its start.
        self._seek_regions: list[tuple[Rect, int]] = []

    def press_button(self, x: int, y: int, is_right_button: bool = False) -> None:
        player, self._drag_mode, self._seek_regions = self._player, None, []
        with player.input_context():
            mode = player.modes.top
            if player.is_blank or (mode and mode.is_dialog):
                player.is_blank = False
                return
            hit_regions = render_screen(player).hit_regions
            # Search in reverse drawing order, so that the topmost region wins.
            name = next(
                (
                    name
                    for name in reversed(hit_regions)
                    if hit_regions[name][0].contains_cell(x, y)
                ),
                "",
            )
            if name == "more":
                show_full_explanation(player)
            elif mode and name.startswith("choice"):
                mode.select_item(hit_regions[name][1])
            elif name.startswith("seek"):
                self._seek_regions = [
                    region
                    for region_name, region in hit_regions.items()
                    if region_name.startswith("seek")
                ]
                self.move_pointer(x, y)
            elif name.startswith("open"):
                player.switch_view(MembersView)
                player.view.page_index = hit_regions[name][1]
            elif name.startswith("pixels"):
                self._handle_photo_press(x - hit_regions[name][0].x, y - hit_regions[name][0].y)
            elif name == "picture" and player.visible_view_and_position[0].is_main:
                self._handle_plot_press(x, y, is_right_button)

    def move_pointer(self, x: int, y: int) -> None:
        for rect, position in self._seek_regions:
            if rect.contains_cell(x, y):
                self._player.seek(position)
        if self._drag_mode and self._drag_mode is self._player.modes.top:
            self._drag_mode.handle_mouse_move(self._to_plot_cell(x, y))

    def release_button(self, x: int, y: int) -> None:
        self.move_pointer(x, y)
        mode, self._drag_mode, self._seek_regions = self._drag_mode, None, []
        if mode and mode is self._player.modes.top:
            with self._player.report_input_errors():
                mode.handle_mouse_up(self._to_plot_cell(x, y))

    def scroll_wheel(self, direction: int) -> None:
        if not self._player.visible_view_and_position[0].is_search:
            self._player.view.cycle_page(direction)

    def _handle_plot_press(self, x: int, y: int, is_right_button: bool) -> None:
        player, cell = self._player, self._to_plot_cell(x, y)
        player.playback.pause()
        if (mode := player.modes.top) is None:
            mode = EditMode(player, has_keyboard_cursor=False)
            player.modes.push(mode)
        self._drag_mode = mode
        mode.handle_mouse_down(cell, is_right_button)

    def _handle_photo_press(self, x: int, y: int) -> None:
        player = self._player
        player.playback.pause()
        if (mode := player.modes.top) is None:
            mode = PixelMode(player, has_keyboard_cursor=False)
            player.modes.push(mode)
        mode.handle_mouse_down((x, y), False)

    def _to_plot_cell(self, x: int, y: int) -> Cell:
        rect, _ = self._player.get_plot_region()
        return x - rect.x, y - rect.y
