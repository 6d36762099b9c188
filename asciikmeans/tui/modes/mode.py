"""The mode base class and the mode stack. A mode intercepts input and can alter the display."""

from collections.abc import Callable, Iterator
from typing import Any, Protocol

from asciikmeans.figures.display import DisplayOptions, RequiredExtent
from asciikmeans.lessons.marks import Mark
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect, Size
from asciikmeans.renderers.terminal.plot.layout import PlotLayout
from asciikmeans.runs.changes import RunChange
from asciikmeans.runs.run import Run
from asciikmeans.views.view import View
from asciikmeans.work import Job
lazy from asciikmeans.renderers.terminal.pixels.photo import ImageLayout

KeyHints = list[tuple[str, str]]  # (key label, description) pairs.
Cell = tuple[int, int]

NEXT_KEYS = ("right", "space", "pagedown")
BACK_KEYS = ("left", "pageup")


class PlayerProtocol(Protocol):
    """The part of the player's interface that modes may use."""

    @property
    def run(self) -> Run: ...

    @property
    def position(self) -> int: ...

    @property
    def view_size(self) -> Size: ...

    def get_plot_region(self) -> tuple[Rect, PlotLayout]: ...

    def get_photo_region(self) -> tuple[Rect, ImageLayout] | None: ...

    def apply_change(self, change: RunChange) -> None: ...

    def move_forward(self) -> None: ...


class Mode:
    """A layer of the player's mode stack. Closing it reactivates the mode below, unchanged."""

    is_dialog = False  # A dialog captures all input, and the mode below it stays visible.
    accepts_text = False

    requires_scatter_plot = False  # If True, image datasets are drawn as a scatter plot.
    is_closed = False

    @property
    def uses_arrow_keys(self) -> bool:
        """Whether the arrow keys move a cursor."""
        return False

    def close(self) -> None:
        self.is_closed = True

    def should_stay_open(self, same_data: bool) -> bool:
        """Return whether the mode stays open when the current run is replaced.

        `same_data` is True if the new run uses the same points, or an edited copy of them.
        """
        return False

    def get_draft_mark(self) -> Mark | None:
        """Return the mark whose caption is being typed, so that the autosave can keep it."""
        return None

    # Input

    def handle_key(self, key: str) -> bool:
        """Handle `key`, and return whether it was consumed."""
        return False

    def select_item(self, index: int) -> None:
        """Handle a click on the item at `index`."""

    def handle_mouse_down(self, cell: Cell, is_right_button: bool) -> None:
        """Handle a button press on `cell`, which is relative to the plot's top-left corner."""

    def handle_mouse_move(self, cell: Cell) -> None: ...

    def handle_mouse_up(self, cell: Cell) -> None: ...

    # Output

    def adjust_display_options(self, display: DisplayOptions) -> DisplayOptions:
        return display

    def get_selection_scene_fields(self) -> dict[str, int]:
        """Return the scene fields that identify the selected point (1-based) or centroid."""
        return {}

    def get_extra_bounds(self) -> RequiredExtent:
        """Return additional coordinates that the plot's bounds must include."""
        return ()

    def get_view_override(self) -> tuple[View, int] | None:
        """Return the view and position to show instead of the player's, or None."""
        return None

    def render_frame(self, size: Size) -> Frame | None:
        """Return a frame of `size` cells to show instead of the view, or None."""
        return None

    def render_footer(self, width: int) -> Frame | None:
        """Return a frame of `width` cells that replaces the hints at any screen size, or None."""
        return None

    def get_key_hints(self) -> KeyHints:
        return [("Esc", "close")]

    def get_job(self) -> Job[Any] | None:
        """Return the background job that the mode's frame depends on, or None."""
        return None


class ModeStack:
    """A stack of modes that skips the closed ones."""

    def __init__(self) -> None:
        self._modes: list[Mode] = []

    def __iter__(self) -> Iterator[Mode]:
        """Iterate over the open modes from top to bottom."""
        return (mode for mode in reversed(self._modes) if not mode.is_closed)

    @property
    def top(self) -> Mode | None:
        return next(iter(self), None)

    @property
    def top_non_dialog(self) -> Mode | None:
        """The topmost open mode that is not a dialog."""
        return next((mode for mode in self if not mode.is_dialog), None)

    def push(self, mode: Mode) -> None:
        self._modes = [*reversed(list(self)), mode]

    def close_matching(self, should_close: Callable[[Mode], object]) -> None:
        for mode in self:
            if should_close(mode):
                mode.close()
