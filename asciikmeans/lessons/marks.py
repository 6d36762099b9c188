"""Marks: screens that the user has recorded in the player for export as lesson stops."""

import re
from collections.abc import Mapping
from types import MappingProxyType
from typing import Any, NamedTuple

from asciikmeans.figures.display import DisplayOptions
from asciikmeans.rich_text import RichText
from asciikmeans.runs.run import Run
from asciikmeans.views.view import View
from asciikmeans.views.view_registry import VIEWS
from asciikmeans.work import run_to_completion

_PLACEHOLDER_PATTERN = re.compile(r"\{(\w+)\}")


class Mark(NamedTuple):
    """A lesson stop, with the runs and scene fields that reproduce it."""

    runs: tuple[Run, ...]
    scene_fields: dict[str, Any]
    stop_number: int  # as written in a lesson file: one-based in search views
    caption: str = ""  # plain text as typed, or a lesson's unchanged `RichText`
    is_note: bool = False  # True if `displayed_caption` is also the run's note at this step
    placeholder_values: Mapping[str, str] = MappingProxyType({})  # other braces are plain text

    @property
    def displayed_caption(self) -> str:
        """The caption with its placeholders substituted."""
        if not self.placeholder_values:
            return self.caption
        return _PLACEHOLDER_PATTERN.sub(
            lambda match: self.placeholder_values.get(match[1], match[0]), self.caption
        )

    @property
    def is_text(self) -> bool:
        return VIEWS[self.scene_fields["view"]].is_text

    @property
    def is_image(self) -> bool:
        return "image" in VIEWS[self.scene_fields["view"]].scene_fields

    @property
    def runs_to_save(self) -> tuple[Run, ...]:
        """The runs that the written scene reads from saved run files."""
        return () if self.is_text or self.is_image else self.runs

    def with_caption(self, caption: str, view: View, position: int) -> Mark:
        """Return a copy with `caption`, and its placeholders' values at `position` in `view`."""
        names = [] if isinstance(caption, RichText) else _PLACEHOLDER_PATTERN.findall(caption)
        values = {}
        if names:
            run_to_completion(view.run_pending_jobs(position))
            variables = view.get_caption_variables(position)
            values = {name: variables[name] for name in names if name in variables}
        return self._replace(caption=caption, placeholder_values=values)

    def has_same_stop(self, other: Mark) -> bool:
        """Return whether `other` has the same runs, scene fields and stop number."""
        return self[:3] == other[:3]


def create_mark(
    view: View, position: int, display: DisplayOptions, inspected: dict[str, int]
) -> Mark:
    """Return a mark for `view` at `position`.

    `inspected` holds the "point" or "centroid" scene field, if any.
    """
    fields: dict[str, Any] = {"view": view.name, **view.get_scene_options(), **inspected}
    fields["overlays"] = display.overlay_names
    columns = view.runs[0].dataset.columns
    if display.axes and max(display.axes) < len(columns):
        fields["axes"] = [columns[axis] for axis in display.axes]
    fields |= {name: True for name in ("present", "as_points", "squared") if getattr(display, name)}
    if display.show_numbers_panel is not None:
        fields["numbers"] = display.show_numbers_panel
    return Mark(view.runs, fields, position + view.is_search)
