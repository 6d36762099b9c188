"""The mode for inspecting the pixels of an image."""

from dataclasses import replace

import numpy as np

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.kinds import ImageKind
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.step_explanations import explain_point
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.tui.modes.mode import Cell, KeyHints, Mode, PlayerProtocol
from asciikmeans.tui.modes.pointer import ARROW_DIRECTIONS


class PixelMode(Mode):
    """A mode that explains the pixel under the cursor.

    If `has_keyboard_cursor` is False, the arrow keys still step through the run.
    """

    def __init__(self, player: PlayerProtocol, has_keyboard_cursor: bool) -> None:
        self._player, self._has_keyboard_cursor = player, has_keyboard_cursor
        # Fractions of the image's width and height, which stay valid after a resize.
        self._normalized_coordinates = np.array([0.5, 0.5])

    @staticmethod
    def supports_dataset(dataset: Dataset) -> bool:
        """Return whether the points of `dataset` are the pixels of an image."""
        return isinstance(dataset.kind, ImageKind)

    @property
    def uses_arrow_keys(self) -> bool:
        return self._has_keyboard_cursor

    def should_stay_open(self, same_data: bool) -> bool:
        return same_data

    def handle_key(self, key: str) -> bool:
        direction = ARROW_DIRECTIONS.get(key.removeprefix("shift+"))
        if key == "i" and self._has_keyboard_cursor:
            self.close()
        elif direction and self._has_keyboard_cursor and (cell := self._get_cursor_cell()):
            stride = 5 if key.startswith("shift+") else 1
            self.handle_mouse_down(
                (cell[0] + stride * direction[0], cell[1] + stride * direction[1]), False
            )
        else:
            return False
        return True

    def handle_mouse_down(self, cell: Cell, is_right_button: bool) -> None:
        if region := self._player.get_photo_region():
            size = np.array(region[0].size)
            self._normalized_coordinates = (np.clip(cell, 0, size - 1) + 0.5) / size

    def adjust_display_options(self, display: DisplayOptions) -> DisplayOptions:
        if (cell := self._get_cursor_cell()) is None:
            return display
        explanation = Explanation("Transparent, so not clustered.")
        if (row := self._get_point_index()) is not None:
            explanation = explain_point(self._player.run, self._player.position, row)
        return replace(display, mode_explanation=explanation, cursor=cell)

    def get_selection_scene_fields(self) -> dict[str, int]:
        return {} if (row := self._get_point_index()) is None else {"point": row + 1}

    def get_key_hints(self) -> KeyHints:
        move_hint = ("Arrows", "move") if self._has_keyboard_cursor else ("Click", "another pixel")
        return [move_hint, ("Space", "step"), ("Esc", "done")]

    def _get_cursor_cell(self) -> Cell | None:
        if (region := self._player.get_photo_region()) is None:
            return None
        x, y = (self._normalized_coordinates * region[0].size).astype(int).tolist()
        return x, y

    def _get_point_index(self) -> int | None:
        if not (region := self._player.get_photo_region()) or not (cell := self._get_cursor_cell()):
            return None
        state = self._player.run.get_state(self._player.position)
        return region[1].find_pixel_row(*cell, state.labels if state else None)
