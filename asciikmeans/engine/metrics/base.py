"""Base classes for distance metrics."""

from abc import ABC, abstractmethod
from copy import copy
from functools import cached_property

import numpy as np

from asciikmeans.arrays import Floats, Labels, iter_row_blocks
from asciikmeans.engine.metrics.float32_estimator import LabelEstimator

# A decimal such as 199.93 has a rounding error proportional to its magnitude.
_RELATIVE_ROUNDING_ERROR = 8 * 2.0**-52


class Metric(ABC):
    """A distance function between points and centroids."""

    name: str
    default_center = "mean"
    is_squared = False  # whether the objective sums squared distances
    power: int | None = None  # p if the cost is sum(|difference|^p), which worksheets can show
    is_available = True
    is_norm = False  # if True, the triangle inequality and translation invariance hold
    is_angular = False  # if True, only a vector's direction from the origin matters
    estimator_class: type[LabelEstimator] | None = None  # an optional float32 fast path

    @cached_property
    def unsquared(self) -> Metric:
        """A copy of this metric whose objective sums unsquared distances."""
        metric = copy(self)
        metric.is_squared = False
        return metric

    @property
    def objective_name(self) -> str:
        return "SSE" if self.is_squared else "total distance"

    def check_points(self, points: Floats, noun: str = "Point") -> None:
        """Raise `InputError` if distances are undefined for one of `points`, called `noun`."""
        return

    @abstractmethod
    def compute_distances(self, points: Floats, centroids: Floats) -> Floats:
        """Return the (k, n) distances from `centroids` (k, d) to `points` (n, d)."""

    def compute_assigned_distances(
        self, points: Floats, centroids: Floats, labels: Labels
    ) -> Floats:
        """Return the (n,) distances from `points` to the centroids that `labels` select."""
        distances = np.empty(len(points))
        for cluster in range(len(centroids)):
            is_member = labels == cluster
            distances[is_member] = self.compute_distances(points[is_member], centroids[[cluster]])[
                0
            ]
        return distances

    def compute_costs(self, points: Floats, centroids: Floats) -> Floats:
        """Return the (k, n) objective contributions of `points` at each of `centroids`."""
        distances = self.compute_distances(points, centroids)
        return np.square(distances, out=distances) if self.is_squared else distances

    def compute_norms(self, differences: Floats) -> Floats:
        """Return the norms of `differences` along axis 0. The default is the Euclidean norm."""
        return np.asarray(np.sqrt(np.einsum("i...,i...->...", differences, differences)))

    def compute_rounding_tolerance(self, points: Floats, shift: float) -> Floats:
        """Return (n,) bounds on the distance error from rounding the coordinates of `points`.

        `shift` is the magnitude subtracted from the coordinates after they were rounded.
        """
        return np.zeros(len(points))


class NormMetric(Metric):
    """A metric induced by a norm. A subclass only needs to override `compute_norms`."""

    is_norm = True

    def compute_distances(self, points: Floats, centroids: Floats) -> Floats:
        distances = np.empty((len(centroids), len(points)))
        for block in iter_row_blocks(len(points), centroids.size):
            # Subtracting before squaring avoids cancellation for points far from the origin.
            distances[:, block] = self.compute_norms(
                points[block].T[:, None, :] - centroids.T[:, :, None]
            )
        return distances

    def compute_assigned_distances(
        self, points: Floats, centroids: Floats, labels: Labels
    ) -> Floats:
        distances = np.empty(len(points))
        for block in iter_row_blocks(len(points), points.shape[1]):
            distances[block] = self.compute_norms(
                points[block].T - centroids.T.take(labels[block], axis=1)
            )
        return distances

    def compute_rounding_tolerance(self, points: Floats, shift: float) -> Floats:
        return np.asarray(_RELATIVE_ROUNDING_ERROR * (np.abs(points).sum(axis=1) + shift))
