"""The `?` menu, which searches the key bindings and runs one."""

from collections.abc import Mapping, Sequence
from functools import partial

from asciikmeans.engine.registry import ALGORITHMS
from asciikmeans.tui.actions import lesson_actions
from asciikmeans.tui.dialogs.menus import SearchEntry, SearchMenu
from asciikmeans.tui.key_binding import KeyBinding
from asciikmeans.tui.modes.mode import Mode
from asciikmeans.tui.player import Player

# Further words by which the search finds a key.
_SEARCH_TERMS = {
    "r": "start initialization seed",
    "s": "start init initial centroids kmeans++ random",
    "c": "place initial",
    "E": "EM soft online dendrogram hierarchical "
    + " ".join(algorithm.title for algorithm in ALGORITHMS.values()),
    "T": "hierarchical agglomerative truth adjusted Rand index ARI",
    "k": "gap statistic Calinski-Harabasz Davies-Bouldin",
    "j": "local search",
    "g": "ask guess",
    "x": "principal components projection",
    "y": "principal components projection",
    "V": "colour space photograph",
    "z": "normalize scaling",
    "%": "chances",
}


def open_action_menu(player: Player, binding_groups: Mapping[str, Sequence[KeyBinding]]) -> None:
    """Open a searchable menu of the top mode's actions and the available key bindings."""
    menu_bindings: list[tuple[str, KeyBinding]] = []
    if mode := player.modes.top:
        for label, description in mode.get_key_hints():
            if (key := label.lower()) in ("enter", "tab", "x"):
                menu_bindings.append(
                    (
                        "",
                        KeyBinding(
                            label, description, partial(_send_key_to_mode, mode, key), (key,)
                        ),
                    )
                )
    reserved_keys = {"?", *(binding.keys[0] for _, binding in menu_bindings)}
    for group, bindings in binding_groups.items():
        menu_bindings += [
            (group, binding)
            for binding in bindings
            if binding.is_available(player) and binding.keys[0] not in reserved_keys
        ]
    available_count = len(menu_bindings)
    listed_keys = reserved_keys | {binding.keys[0] for _, binding in menu_bindings}
    menu_bindings += [
        (group, binding)
        for group, bindings in binding_groups.items()
        for binding in bindings
        if binding.keys[0] not in listed_keys
    ]
    entries = [
        SearchEntry(
            f"{_abbreviate_label(binding.label):<10}{binding.description}",
            f"{binding.label} {_SEARCH_TERMS.get(binding.label, '')}",
            group or "In this mode",
            is_available=index < available_count,
        )
        for index, (group, binding) in enumerate(menu_bindings)
    ]

    def run_action(index: int) -> None:
        binding = menu_bindings[index][1]
        # In a lesson, the step keys move between stops instead.
        if not lesson_actions.handle_lesson_key(player, binding.keys[0]):
            binding.action(player)

    player.playback.pause()
    player.modes.push(SearchMenu("Keys", entries, run_action))


def _abbreviate_label(label: str) -> str:
    """Return `label` if it fits the menu's key column, and otherwise its first key."""
    return label if len(label) < 8 else label.split()[0]


def _send_key_to_mode(mode: Mode, key: str, player: Player) -> None:
    mode.handle_key(key)
