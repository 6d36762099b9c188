"""The mode for browsing search results, such as the restart gallery or the elbow plot."""

from asciikmeans.renderers.terminal.panels import compute_gallery_column_count
from asciikmeans.tui.modes.mode import BACK_KEYS, NEXT_KEYS, KeyHints, Mode, PlayerProtocol
from asciikmeans.views.view import View


class BrowseMode(Mode):
    """A mode in which the arrow keys select a result and Enter opens its run."""

    def __init__(self, player: PlayerProtocol, view: View, position: int) -> None:
        self._player, self._view, self._requested_position = player, view, position

    @property
    def _position(self) -> int:
        """The requested position, clamped to the results that the search has produced so far."""
        return min(self._requested_position, len(self._view) - 1)

    def handle_key(self, key: str) -> bool:
        view, last_position = self._view, len(self._view) - 1
        width = self._player.view_size[0]
        row_length = compute_gallery_column_count(len(view), width) if view.is_gallery else 1
        offsets_by_key = {
            "down": row_length,
            "up": -row_length,
            "end": last_position,
            "home": -last_position,
        }
        offsets_by_key |= dict.fromkeys(NEXT_KEYS, 1) | dict.fromkeys(BACK_KEYS, -1)
        # Page Down on the last result also closes, because a presentation remote has no Esc.
        if key == view.key or (key == "pagedown" and self._position == last_position):
            self.close()
        elif key in offsets_by_key:
            self._requested_position = max(
                min(self._position + offsets_by_key[key], last_position), 0
            )
        elif key in ("tab", "shift+tab") and view.tab_hint:
            view.cycle_page(1 if key == "tab" else -1)
            if view.is_gallery:  # its order has changed
                self._requested_position = 0
        elif key == "enter":
            self.select_item(self._position)
        else:
            return False
        return True

    def select_item(self, index: int) -> None:
        if index != self._position:
            self._requested_position = index
        elif change := self._view.get_selected_run_change(index):
            self._player.apply_change(change)

    def get_view_override(self) -> tuple[View, int]:
        return self._view, self._position

    def get_key_hints(self) -> KeyHints:
        hints = [("Arrows", "choose"), ("Enter", "step through it")]
        if self._view.tab_hint:
            hints.append(("Tab", self._view.tab_hint))
        return [*hints, ("Esc", "close")]
