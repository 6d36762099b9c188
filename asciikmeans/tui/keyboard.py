"""Key dispatch to a dialog, the top mode, the lesson or the global key bindings."""

import re

from asciikmeans.tui.actions import lesson_actions, playback_actions
from asciikmeans.tui.keys import ACTIONS_BY_KEY
from asciikmeans.tui.modes.mode import Mode
from asciikmeans.tui.modes.pointer import ARROW_DIRECTIONS
from asciikmeans.tui.player import Player

# Some terminals send a separate event for a modifier key that is pressed alone.
_MODIFIER_KEY_PATTERN = re.compile(r"(.*\+)?((left|right)_\w+|iso_level\d_shift|\w+_lock)")


_KEY_ALIASES = {"(": "home", ")": "end", "<": "pageup"}


def dispatch_key(player: Player, key: str) -> bool:
    """Handle `key`, and return False if a dialog's text field should receive it instead."""
    if _MODIFIER_KEY_PATTERN.fullmatch(key):
        return True
    if player.demo.is_unattended and key in ("p", "f5"):
        key = "escape"  # Any key pauses the demo, and these keys would resume playback.
    with player.input_context():
        mode = player.modes.top
        key = _translate_key(player, mode, key)
        if _is_ctrl_c(key) or (key == "q" and player.is_blank):
            playback_actions.quit_player(player)
        elif player.is_blank:
            player.is_blank = False
        elif mode and mode.is_dialog:
            return _dispatch_dialog_key(player, mode, key)
        elif _dispatch_to_mode_or_lesson(player, mode, key):
            pass
        elif key in ACTIONS_BY_KEY:
            ACTIONS_BY_KEY[key](player)
        elif key.isalpha() and len(key) == 1:
            player.show_message(_describe_unbound_key(key), is_warning=True)
    return True


def _translate_key(player: Player, mode: Mode | None, key: str) -> str:
    """Resolve aliases of `key`, which substitute for keys that some keyboards lack."""
    if mode and mode.uses_arrow_keys and player.has_large_cursor_step and key in ARROW_DIRECTIONS:
        return f"shift+{key}"
    return key if mode and mode.accepts_text else _KEY_ALIASES.get(key, key)


def _is_ctrl_c(key: str) -> bool:
    """Return whether `key` is Ctrl+C in a Latin, Cyrillic, Greek, Hebrew or Arabic layout."""
    modifiers, _, letter = key.lower().rpartition("+")
    return modifiers == "ctrl" and letter in ("c", "\u0441", "\u03c8", "\u05d1", "\u0624")


def _dispatch_dialog_key(player: Player, dialog: Mode, key: str) -> bool:
    if key == "escape":
        dialog.close()
    elif key == "q" and not dialog.accepts_text:
        playback_actions.quit_player(player)
    else:
        return dialog.handle_key(key)
    return True


def _dispatch_to_mode_or_lesson(player: Player, mode: Mode | None, key: str) -> bool:
    """Pass `key` to `mode` and to the lesson, and return whether either handled it.

    The lesson has priority over a mode that shows a search view. Other modes have priority over the
    lesson.
    """
    if mode is None:
        return lesson_actions.handle_lesson_key(player, key)
    if mode.get_view_override():
        return lesson_actions.handle_lesson_key(player, key) or mode.handle_key(key)
    return mode.handle_key(key) or lesson_actions.handle_lesson_key(player, key)


def _describe_unbound_key(letter: str) -> str:
    if not letter.isascii():
        return "That key does nothing: the keys need a Latin layout. Ctrl+C quits."
    if letter.isupper():
        return f"{letter} does nothing. Is Caps Lock on? Ctrl+C quits."
    return f"{letter} does nothing. ? lists the keys."
