"""The modal screen that positions Textual widgets over the hit regions of a dialog's frame."""

from collections.abc import Callable
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.content import Content
from textual.screen import ModalScreen
from textual.widget import Widget
from textual.widgets import Input, OptionList

from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.text import sanitize_text
from asciikmeans.tui.dialogs.menus import Menu
from asciikmeans.tui.dialogs.prompt import Dialog
from asciikmeans.tui.terminal.canvas import Canvas


class DialogScreen(ModalScreen[None]):
    """A modal screen with a text input and an option list.

    Borders, scrollbars and ellipses are disabled, because Textual draws them with non-ASCII
    characters.
    """

    CSS = """
    DialogScreen { overflow: hidden; background: $base-paper; }
    Input, OptionList, Input:focus, OptionList:focus {
        position: absolute; border: none; padding: 0; background-tint: transparent;
    }
    Input { color: $panel-ink; background: $panel-paper; }
    OptionList {
        color: $base-ink; background: $base-paper;
        scrollbar-size: 0 0; text-overflow: fold;
    }
    DialogScreen Input > .input--cursor {
        color: $lit-paper; background: $lit-ink; text-style: reverse;
    }
    DialogScreen Input > .input--selection,
    DialogScreen OptionList > .option-list--option-highlighted,
    DialogScreen OptionList:focus > .option-list--option-highlighted {
        color: $lit-ink; background: $lit-paper; text-style: bold;
    }
    DialogScreen OptionList > .option-list--option-hover { background: $panel-paper; }
    """
    AUTO_FOCUS: ClassVar[str | None] = ""

    def __init__(self, dialog: Dialog, on_select: Callable[[int], None]) -> None:
        super().__init__()
        self.dialog, self.canvas, self._select_callback = dialog, Canvas(), on_select
        self._text_input = Input(dialog.text, select_on_focus=False)
        self._text_input.cursor_blink = False  # Blinking would use CPU while the player is idle.
        self._option_list = OptionList()
        self._option_list.can_focus = False
        self._items: list[str] = []
        self._highlighted_index: int | None = None
        self._text_input.display = self._option_list.display = False

    def compose(self) -> ComposeResult:
        yield from (self.canvas, self._text_input, self._option_list)

    def focus_text_input(self) -> None:
        if self.dialog.accepts_text:
            self._text_input.display = True
            self.set_focus(self._text_input)
            self._text_input.cursor_position = len(self._text_input.value)
            if self.dialog.selects_initial_text:
                self._text_input.select_all()

    def sync_widgets(self, frame: Frame) -> None:
        """Update the widgets' geometry from `frame` and their content from the dialog."""
        for name, widget in (("field", self._text_input), ("list", self._option_list)):
            if name in frame.hit_regions:
                _position_widget(widget, frame.hit_regions[name][0])
        self._copy_text_from_dialog()
        if isinstance(self.dialog, Menu):
            self._sync_option_list(self.dialog)

    async def handle_editing_key(self, key: events.Key) -> None:
        """Apply `key` to the text input directly, because Textual's queues can reorder keys."""
        if key.is_printable and key.character:
            self.insert_text(key.character)
        elif (
            active_binding := self.active_bindings.get(key.key)
        ) and active_binding.node is self._text_input:
            self._copy_text_from_dialog()
            await self.app.run_action(active_binding.binding.action, self._text_input)
            self._copy_text_to_dialog()

    def insert_text(self, text: str) -> None:
        if self.dialog.accepts_text:
            self._copy_text_from_dialog()
            self._text_input.replace(text, *self._text_input.selection)
            self._copy_text_to_dialog()

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self._select_callback(event.option_index)

    def _sync_option_list(self, menu: Menu) -> None:
        def format_option(index: int) -> Content:
            marker = ">" if index == menu.selected_index else " "  # Visible without color.
            item = menu.items[index]
            indent = " " * (len(item) - len(item.lstrip(" ")))
            return Content(f" {marker} {indent}{sanitize_text(item)}")

        if menu.items != self._items:
            self._items, self._highlighted_index = list(menu.items), None
            self._option_list.set_options(map(format_option, range(len(menu.items))))
        # Scroll only when the selection changes, so as not to undo mouse wheel scrolling.
        if menu.items and menu.selected_index != self._highlighted_index:
            for index in (self._highlighted_index or 0, menu.selected_index):
                self._option_list.replace_option_prompt_at_index(index, format_option(index))
            self._option_list.highlighted = self._highlighted_index = menu.selected_index
            self.call_after_refresh(self._option_list.scroll_to_highlight)

    def _copy_text_from_dialog(self) -> None:
        if self._text_input.value != self.dialog.text:  # For example, after Tab completion.
            self._text_input.value = self.dialog.text
            self._text_input.cursor_position = len(self.dialog.text)

    def _copy_text_to_dialog(self) -> None:
        if self._text_input.value != self.dialog.text:
            self.dialog.set_text(self._text_input.value)


def _position_widget(widget: Widget, rect: Rect) -> None:
    widget.display = True
    widget.styles.offset = rect.x, rect.y
    widget.styles.width, widget.styles.height = max(rect.width, 1), max(rect.height, 1)
