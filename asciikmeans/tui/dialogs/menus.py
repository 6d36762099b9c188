"""Menus: a plain list, a searchable list and the column selector."""

import re
from collections.abc import Callable
from typing import NamedTuple

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.evaluation.variance import compute_variance_fractions
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.canvas.styles import DIM, PANEL
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width, pad_text
from asciikmeans.renderers.terminal.status import render_title_line
from asciikmeans.text import format_percent
from asciikmeans.tui.dialogs.prompt import Dialog
from asciikmeans.tui.modes.mode import BACK_KEYS, NEXT_KEYS, KeyHints, PlayerProtocol


class Menu(Dialog):
    """A list of items, drawn in the "list" hit region of its frame.

    The next and back keys also move the selection, for use with a presentation remote.
    """

    def __init__(
        self,
        title: str,
        items: list[str],
        on_submit: Callable[[int], None],
        selected_index: int = 0,
    ) -> None:
        self.title, self.items, self.selected_index, self._on_submit = (
            title,
            items,
            selected_index,
            on_submit,
        )

    def handle_key(self, key: str) -> bool:
        if key == "enter":
            self.select_item(self.selected_index)
        elif key in (*NEXT_KEYS, "down", "tab"):
            self._move_selection(self.selected_index + 1)
        elif key in (*BACK_KEYS, "up"):
            self._move_selection(self.selected_index - 1)
        elif key in ("home", "end"):
            self._move_selection(0 if key == "home" else -1)
        else:
            return False
        return True

    def select_item(self, index: int) -> None:
        if self.items:
            self.selected_index = index
            self.close()
            self._on_submit(index)

    def get_key_hints(self) -> KeyHints:
        return [("Up Down", "choose"), ("Enter", "open"), ("Esc", "close")]

    def render_frame(self, size: Size) -> Frame:
        frame = Frame(size)
        frame.paste_frame(0, 0, self.render_title_line(size[0]))
        frame.hit_regions["list"] = Rect(0, 1, size[0], size[1] - 1), None
        return frame

    def render_title_line(self, width: int) -> Frame:
        counter_text = f"{self.selected_index + 1} of {len(self.items)}" if self.items else "none"
        return render_title_line(width, self.title, counter_text)

    def _move_selection(self, index: int) -> None:
        self.selected_index = index % max(len(self.items), 1)


class SearchEntry(NamedTuple):
    """An item of a `SearchMenu`."""

    label: str
    search_terms: str  # matched in addition to the label and the heading
    heading: str
    is_available: bool = True  # if not, it is listed only among the results of a search


class SearchMenu(Menu):
    """Entries under headings, or those in which every typed word is a prefix of some word."""

    accepts_text = True

    def __init__(
        self, title: str, entries: list[SearchEntry], on_submit: Callable[[int], None]
    ) -> None:
        """Create the menu. `on_submit` receives an index into `entries`."""
        super().__init__(title, [], lambda row: on_submit(self._entry_index_by_row[row]))
        self._entries = entries
        self.set_text("")

    def set_text(self, text: str) -> None:
        self.text, self.items, self._entry_index_by_row = text, [], dict[int, int]()
        heading = ""
        for index in self._find_matches(text):
            entry = self._entries[index]
            if not text and entry.heading != heading:
                heading = entry.heading
                self.items.append(heading.upper())
            self._entry_index_by_row[len(self.items)] = index
            suffix = "" if entry.is_available else " (not here)"
            self.items.append(f"  {entry.label}{suffix}")
        self.selected_index = min(self._entry_index_by_row, default=0)

    def select_item(self, index: int) -> None:
        if index in self._entry_index_by_row:
            super().select_item(index)

    def render_title_line(self, width: int) -> Frame:
        rows = list(self._entry_index_by_row)
        counter_text = f"{rows.index(self.selected_index) + 1} of {len(rows)}" if rows else "none"
        return render_title_line(width, self.title, counter_text)

    def _move_selection(self, index: int) -> None:
        """Select the row at `index`, skipping a heading in the direction of the move."""
        is_backward = index == self.selected_index - 1
        super()._move_selection(index)
        if self.items and self.selected_index not in self._entry_index_by_row:
            super()._move_selection(self.selected_index + (-1 if is_backward else 1))

    def _find_matches(self, text: str) -> list[int]:
        words = text.casefold().split()
        matches = [
            index
            for index, (label, terms, heading, is_available) in enumerate(self._entries)
            if (is_available or words)
            and all(_is_word_prefix(word, f"{label} {terms} {heading}") for word in words)
        ]
        # An entry whose first word is the query, such as a key name, comes first.
        return sorted(matches, key=lambda i: not self._entries[i].label.startswith(f"{text} "))

    def handle_key(self, key: str) -> bool:
        if key == "?" and not self.text:
            self.close()
            return True
        if key == "home" and not self.text:
            self.set_text("")
            return True
        edits_text = self.text and key in ("space", "left", "right", "home", "end")
        return not edits_text and super().handle_key(key)

    def get_key_hints(self) -> KeyHints:
        return [("Type", "to search"), ("Up Down", "choose"), ("Enter", "do it"), ("Esc", "close")]

    def render_frame(self, size: Size) -> Frame:
        frame = super().render_frame(size)
        x = frame.write_text(0, 1, " Search: ", DIM, PANEL)
        frame.hit_regions["field"] = Rect(x, 1, size[0] - x, 1), None
        frame.hit_regions["list"] = Rect(0, 2, size[0], size[1] - 2), None
        return frame


def _is_word_prefix(prefix: str, text: str) -> bool:
    return bool(re.search(rf"(?<!\w){re.escape(prefix)}", text.casefold()))


class ColumnMenu(Menu):
    """A menu that toggles columns. It stays open and shows the dataset of the current run."""

    def __init__(self, player: PlayerProtocol, on_toggle: Callable[[int], None]) -> None:
        self._player, self._on_toggle, self._dataset = player, on_toggle, player.run.dataset
        super().__init__(
            "Columns, and their share of the variance",
            _format_column_items(self._dataset),
            on_toggle,
        )

    def handle_key(self, key: str) -> bool:
        return super().handle_key("enter" if key == "space" else key)

    def select_item(self, index: int) -> None:
        self.selected_index = index
        self._on_toggle(index)

    def get_key_hints(self) -> KeyHints:
        return [("Up Down", "choose"), ("Space", "in or out"), ("Esc", "done")]

    def render_frame(self, size: Size) -> Frame:
        if self._dataset is not self._player.run.dataset:
            self._dataset = self._player.run.dataset
            self.items = _format_column_items(self._dataset) or self.items
        return super().render_frame(size)


def _format_column_items(dataset: Dataset) -> list[str]:
    variance_fractions = dict(
        zip(dataset.columns, compute_variance_fractions(dataset).tolist(), strict=True)
    )
    name_width = min(
        max((measure_text_width(column.name) for column in dataset.file_columns), default=0), 28
    )
    lines = []
    for name, omission in dataset.file_columns:
        label = pad_text(name, max(name_width, measure_text_width(name)))
        if omission:
            lines.append(f"[ ] {label}  out: {omission.value}")
        else:
            lines.append(
                f"[x] {label}  in: {format_percent(variance_fractions[name])} of the variance"
            )
    return lines
