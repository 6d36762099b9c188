"""Line charts and bar charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.figures.panel import Panel
from asciikmeans.text import format_centroid_label, format_number


@dataclass(frozen=True, eq=False)
class LineChart(Panel):
    """Values at integer x coordinates, one of which is selected."""

    x_label: str
    x_values: Sequence[int]
    y_label: str
    y_values: Sequence[float]  # NaN where undefined
    selected_index: int
    starts_at_zero: bool = True  # False for quantities without a natural zero
    annotation: tuple[int, str] | None = None  # an index, and the text that points to it
    secondary_label: str = ""  # names a second series that shares the x axis
    secondary_values: Sequence[float | None] = ()
    errors: Sequence[float] = ()  # half the length of each value's error bar

    @property
    def y_range(self) -> tuple[float, float]:
        """The lowest and the highest value, including the error bars."""
        values, errors = np.array(self.y_values), np.array(self.errors or 0.0)
        return float(np.nanmin(values - errors)), float(np.nanmax(values + errors))

    @property
    def label_order(self) -> list[int]:
        """All indices, in the order in which their labels claim space."""
        count, annotated_index = len(self.y_values), self.annotation[0] if self.annotation else 0
        priority_indices = [self.selected_index, annotated_index, 0, *range(4, count, 5)]
        return list(dict.fromkeys([*priority_indices, *range(count)]))


class Series(NamedTuple):
    """A named curve, of which the first `visible_count` points are drawn."""

    label: str
    x_values: Floats
    y_values: Floats
    visible_count: int


@dataclass(frozen=True, eq=False)
class SeriesChart(Panel):
    """Several curves on shared axes. The x axis starts at 0."""

    x_label: str
    y_label: str
    series: tuple[Series, ...]

    def compute_limits(self) -> tuple[float, float, float]:
        """Return the largest x, and the lowest and highest y. Neither range is empty."""
        x = np.concatenate([series.x_values for series in self.series])
        y = np.concatenate([series.y_values for series in self.series])
        low, high = (float(y.min()), float(y.max())) if len(y) else (0.0, 1.0)
        return float(x.max(initial=1)), low, high if high > low else low + (abs(low) or 1)


@dataclass(frozen=True, eq=False)
class CostCurve(Panel):
    """A cluster's cost against one coordinate of its centroid, above its members' coordinates."""

    x_label: str
    x_values: Floats  # evenly spaced
    y_label: str
    y_values: Floats
    cluster: int
    centroid_x: float
    centroid_y: float
    member_x: Floats

    @property
    def centroid_label(self) -> str:
        return f"{self.y_label} {format_number(self.centroid_y)}"

    @property
    def y_limits(self) -> tuple[float, float]:
        """The visible range. It clips the top of the curve, which would flatten the minimum."""
        low = min(float(self.y_values.min()), self.centroid_y)
        height = max(2.5 * (self.centroid_y - low), float(np.quantile(self.y_values, 0.6)) - low)
        return low, min(float(self.y_values.max()), low + height)


@dataclass(frozen=True, eq=False)
class SilhouetteChart(Panel):
    """A bar for each point's silhouette coefficient, grouped by cluster."""

    values_by_cluster: Mapping[int, Floats]  # each in descending order
    mean: float

    @property
    def lower_limit(self) -> float:
        return min(0.0, *(float(values[-1]) for values in self.values_by_cluster.values()))

    @property
    def mean_label(self) -> str:
        return f"mean {self.mean:z.2f}"

    def format_cluster_label(self, cluster: int) -> str:
        return f"{format_centroid_label(cluster)} {self.values_by_cluster[cluster].mean():z5.2f}"
