"""The figure: a title, panels and an explanation, independent of size and renderer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.charts import LineChart
from asciikmeans.figures.panel import Panel
from asciikmeans.figures.scatter import Scatter
from asciikmeans.text import format_number


class AlgorithmStatus(NamedTuple):
    """The phases of an algorithm, and the phase of the current step."""

    phase_names: tuple[str, ...]
    active_index: int | None  # None before the first step
    is_converged: bool
    iteration: int
    final_name: str = "converged"

    def list_phases(self) -> list[tuple[str, bool]]:
        """Return each phase's name and whether it is active, then "repeat" or `final_name`."""
        phases = [
            (name, index == self.active_index and not self.is_converged)
            for index, name in enumerate(self.phase_names)
        ]
        return [*phases, (self.final_name if self.is_converged else "repeat", self.is_converged)]


class ObjectiveHistory(NamedTuple):
    """The objective at each step up to `position`. Values are read on demand."""

    name: str
    definition: str
    is_maximized: bool
    position: int
    get_value: Callable[[int], float | None]  # the display value at a position, if it has one

    def format_current_value(self) -> str:
        value = self.get_value(self.position)
        return "" if value is None else f"{self.name} {format_number(value)}"

    def to_line_chart(self, max_count: int) -> LineChart | None:
        """Return a chart of up to `max_count` values, or None if there are none yet."""
        positions, values = self.sample_values(max_count)
        if not positions:
            return None
        return LineChart(
            "step", positions, self.name, values, len(values) - 1, not self.is_maximized
        )

    def sample_values(self, max_count: int) -> tuple[list[int], list[float]]:
        """Return up to `max_count` evenly spaced positions that end at `position`, and values."""
        positions = range(1, self.position + 1)
        first = next((index for index in positions if self.get_value(index) is not None), None)
        if first is None:
            return [], []
        sample = np.linspace(self.position, first, min(self.position - first + 1, max_count))
        sampled_positions = np.rint(sample[::-1]).astype(int).tolist()
        return sampled_positions, [self.get_value(index) or 0.0 for index in sampled_positions]


@dataclass(frozen=True, eq=False, kw_only=True)
class Figure:
    """What a view shows at one position. It references arrays and copies none.

    Two `panels` are a comparison. If `selected_index` is set, `panels` are a gallery.
    """

    title: str
    panels: tuple[Panel, ...]
    explanation: Explanation
    subtitle: str = ""
    position_label: str = ""
    companion: Panel | None = None  # a plot for the space that the single panel leaves free
    selected_index: int | None = None
    page_index: int | None = 0  # the page of paged panels; None shows the first, unnumbered
    explanation_rows: int = 2  # the usual length of the explanation, at 80 columns
    is_main: bool = False  # the plot is editable, and a renderer may add numbers beside it
    # For the steps of a run:
    algorithm: AlgorithmStatus | None = None
    objective: ObjectiveHistory | None = None
    formula: str = ""  # the rule that the step applies, in TeX
    settings: tuple[str, ...] = ()  # such as "k=3", most important first
    dataset: Dataset | None = None
    build_cluster_table: Callable[[], Panel] | None = None  # deferred, since it scans all points

    @property
    def has_side_panel(self) -> bool:
        """Whether the main scatter plot shares its space with `companion`."""
        return self.is_main and self.companion is not None and isinstance(self.panels[0], Scatter)

    def get_gallery_page(self, page_size: int) -> range:
        """Return the indices of the `page_size` panels on the page of `selected_index`."""
        first_index = (self.selected_index or 0) // page_size * page_size
        return range(len(self.panels))[first_index : first_index + page_size]

    def describe_sides(self) -> list[str]:
        """Return a description of each side if this is a comparison, for a screen reader."""
        if len(self.panels) != 2 or self.selected_index is not None:
            return []
        return [
            f"{side}: {', '.join(filter(None, (panel.title, panel.score)))}. "
            f"{panel.describe_content()}"
            for side, panel in zip(("Left", "Right"), self.panels, strict=True)
        ]
