"""The type of a key binding."""

from collections.abc import Callable
from typing import NamedTuple

from asciikmeans.tui.player import Player

Action = Callable[[Player], None]


def _is_always_available(player: Player) -> bool:
    return True


class KeyBinding(NamedTuple):
    """An action, the keys that trigger it, and its entry in the action menu."""

    label: str
    description: str
    action: Action
    key_names: tuple[str, ...] = ()  # Empty if the label is the only key name.
    # Whether the action menu lists the binding in the player's current state.
    is_available: Callable[[Player], object] = _is_always_available

    @property
    def keys(self) -> tuple[str, ...]:
        return self.key_names or (self.label,)
