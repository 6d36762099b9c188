"""Tables of formatted values: distances, cluster statistics and heat maps."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from asciikmeans.figures.panel import Panel

_SHADE_THRESHOLDS = 0.25, 0.75, 1.5  # in standard deviations
MAX_SHADE = len(_SHADE_THRESHOLDS)


class TableCell(NamedTuple):
    """The text of a cell. `suffix` follows it without affecting its alignment."""

    text: str
    suffix: str = ""
    is_highlighted: bool = False
    shade: int = 0  # from -MAX_SHADE (far below the mean) to MAX_SHADE (far above it)


@dataclass(frozen=True, eq=False)
class Table(Panel):
    """Rows of cells below heading rows. The first cell of each row names the row."""

    headings: Sequence[Sequence[str]]
    rows: Iterable[Sequence[TableCell]]  # a sequence in a figure; `print` may stream them

    def to_text_rows(self) -> list[Sequence[str]]:
        return [*self.headings, *([cell.text for cell in row] for row in self.rows)]

    def format_footnotes(self) -> list[str]:
        return []


@dataclass(frozen=True, eq=False)
class DistanceTable(Table):
    """A row per point with its distance to each centroid, and its cluster in the last column."""


@dataclass(frozen=True, eq=False)
class ClusterTable(Table):
    """A column per cluster with its size and centroid, and totals over all clusters."""

    totals: Sequence[tuple[str, str]] = ()  # (name, value)

    def format_footnotes(self) -> list[str]:
        return [f"{name} {value}" for name, value in self.totals]

    def to_transposed(self) -> ClusterTable:
        """Return the table with a row per cluster."""
        columns = [list(map(TableCell, self.headings[0])), *self.rows]
        heading, *rows = zip(*columns, strict=True)
        return replace(self, headings=[[cell.text for cell in heading]], rows=rows)


@dataclass(frozen=True, eq=False)
class HeatMap(Table):
    """A shaded mean for each data column (a row) in each cluster (a column)."""

    # For each cluster, its description, and alternative example texts from longest to shortest.
    descriptions: Sequence[tuple[str, Sequence[str]]]

    def format_footnotes(self) -> list[str]:
        return [f"{summary} {examples[0]}".rstrip() for summary, examples in self.descriptions]


def build_shaded_cell(text: str, z_score: float) -> TableCell:
    """Return a cell shaded by `z_score`, whose suffix repeats the shade as `+` or `-` signs."""
    level = sum(abs(z_score) >= threshold for threshold in _SHADE_THRESHOLDS)
    if z_score > 0:
        return TableCell(text, "+" * level, shade=level)
    return TableCell(text, "-" * level, shade=-level)
