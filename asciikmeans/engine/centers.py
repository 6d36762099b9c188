"""Cluster center types: mean, median and medoid."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
lazy from fractions import Fraction

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.engine.nearest import TIE_TOLERANCE
from asciikmeans.errors import InputError


class Center(ABC):
    """A statistic that represents a cluster's members by a single point."""

    name: str
    definition: str  # completes "Its points' median is ..."
    is_mean = False  # if True, running totals apply and the calculation can be displayed
    is_data_point = False  # if True, both the center and the objective use unsquared distances

    def check_point_count(self, point_count: int, metric: Metric) -> None:
        """Raise `InputError` if `point_count` exceeds the limit for this center and `metric`."""
        return

    @abstractmethod
    def compute_center(self, members: Floats, metric: Metric) -> Floats:
        """Return the (d,) center of `members` (d, m), which may be reordered in place."""

    def compute_centers(
        self, points: Floats, labels: Labels, sizes: Integers, metric: Metric
    ) -> Floats:
        """Return the (k, d) centers of `points` grouped by `labels`; zero for an empty cluster."""
        grouped = points.T.take(np.argsort(labels, kind="stable"), axis=1)
        centers = np.zeros((len(sizes), points.shape[1]))
        for cluster, members in enumerate(np.split(grouped, np.cumsum(sizes)[:-1], axis=1)):
            if members.size:
                centers[cluster] = self.compute_center(members, metric)
        return centers

    def compute_exact_coordinate(self, column: Sequence[Fraction]) -> Fraction:
        """Return the center of `column` as an exact fraction, for a worksheet."""
        raise InputError(f"A {self.name} cannot be calculated on a worksheet.")


class Mean(Center):
    """The arithmetic mean of each column."""

    name = "mean"
    definition = "their sum divided by their count"
    is_mean = True

    def compute_center(self, members: Floats, metric: Metric) -> Floats:
        if not metric.is_angular:
            return np.asarray(members.mean(axis=1))
        mean = normalize_vectors(members.T).mean(axis=0, keepdims=True)
        return np.asarray(normalize_vectors(mean)[0])

    def compute_exact_coordinate(self, column: Sequence[Fraction]) -> Fraction:
        return sum(column[1:], column[0]) / len(column)


class Median(Center):
    """The median of each column. For an even count, it is the mean of the middle two values."""

    name = "median"
    definition = "the middle value of each column"

    def compute_center(self, members: Floats, metric: Metric) -> Floats:
        middle_index, is_odd = divmod(members.shape[1], 2)
        members.partition(middle_index, axis=1)
        upper = members[:, middle_index]
        lower = upper if is_odd else members[:, :middle_index].max(axis=1)
        return np.asarray((lower + upper) / 2)

    def compute_exact_coordinate(self, column: Sequence[Fraction]) -> Fraction:
        sorted_values = sorted(column)
        return (sorted_values[(len(column) - 1) // 2] + sorted_values[len(column) // 2]) / 2


# The worst case computes all pairwise distances, and a custom metric costs one call per pair.
MAX_MEDOID_POINTS, MAX_MEDOID_POINTS_CUSTOM_METRIC = 20_000, 2_000
_MEDOID_BATCH_SIZE = 16


class Medoid(Center):
    """The member with the least total distance to the others. It works with any metric."""

    name = "medoid"
    definition = "the one with the least total distance to the others"
    is_data_point = True

    def check_point_count(self, point_count: int, metric: Metric) -> None:
        max_points = MAX_MEDOID_POINTS if metric.is_norm else MAX_MEDOID_POINTS_CUSTOM_METRIC
        if point_count > max_points:
            raise InputError(
                f"{point_count:,} points exceed the limit of {max_points:,} for medoids. "
                "Use a sample, or medians."
            )

    def compute_center(self, members: Floats, metric: Metric) -> Floats:
        points, member_count = members.T, members.shape[1]
        total_distances, lower_bounds = np.full(member_count, np.inf), np.zeros(member_count)
        pending_rows = np.argsort(np.abs(members - members.mean(axis=1, keepdims=True)).sum(axis=0))
        while len(pending_rows):
            # Evaluate the most central member and an evenly spaced selection of the rest, whose
            # lower bounds prune their neighbors.
            rows = pending_rows[:: -(-len(pending_rows) // _MEDOID_BATCH_SIZE)]
            distances = metric.compute_distances(points, points[rows])
            total_distances[rows] = distances.sum(axis=1)
            if metric.is_norm:  # by the triangle inequality
                bounds = np.abs(
                    total_distances[rows, None] - member_count * distances[:, pending_rows]
                ).max(axis=0)
                lower_bounds[pending_rows] = np.maximum(lower_bounds[pending_rows], bounds)
            is_candidate = lower_bounds[pending_rows] <= total_distances.min() * (1 + 1e-9)
            pending_rows = pending_rows[is_candidate & np.isinf(total_distances[pending_rows])]
        return np.asarray(
            points[np.argmax(total_distances <= total_distances.min() * (1 + TIE_TOLERANCE))]
        )


MEAN = Mean()

CENTERS: dict[str, Center] = {center.name: center for center in (MEAN, Median(), Medoid())}
