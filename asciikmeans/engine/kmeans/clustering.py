"""The assign and update steps of k-means."""

from functools import cached_property
from typing import Any

import numpy as np

from asciikmeans.arrays import Floats, Labels, make_read_only
from asciikmeans.engine.empty_clusters import EMPTY_POLICIES
from asciikmeans.engine.kmeans.distance_bounds import DistanceBounds
from asciikmeans.engine.kmeans.running_totals import ClusterTotals
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.state import Phase, State


class Clustering:
    """The mutable centroids and labels of a run. Each step returns an immutable `State`."""

    _totals: ClusterTotals  # set once labels exist

    def __init__(
        self, points: Floats, centroids: Floats, labels: Labels | None, parameters: Parameters
    ) -> None:
        self._parameters, self._labels, self._centroids = parameters, labels, centroids
        self._metric = parameters.metric
        if parameters.is_spherical:
            # Between unit vectors, the squared Euclidean distance is twice the cosine distance.
            points, self._metric = normalize_vectors(points), EUCLIDEAN
            self._centroids = centroids = normalize_vectors(centroids)
        self._uses_running_totals = self._metric.is_squared and parameters.center.is_mean

        # Translate the data toward the origin, where means lose the least precision.
        self._origin = (
            _choose_origin(points) if parameters.metric.is_norm else np.zeros(points.shape[1])
        )
        self._points = points - self._origin if self._origin.any() else points
        self._shifted_centroids = make_read_only(centroids - self._origin)
        self._shift = _compute_inexact_shift(self._origin, points, centroids)
        self._recompute_totals()

    def assign_points(self, iteration: int) -> State:
        """Assign each point to its nearest centroid and return the state for `iteration`."""
        previous_labels = self._labels
        self._labels, movers, tied = self._distance_bounds.assign_labels(
            self._shifted_centroids, previous_labels
        )
        moved_from = None if previous_labels is None else previous_labels[movers]
        if moved_from is not None and self._uses_running_totals:
            self._totals.apply_label_changes(
                movers, moved_from, self._shifted_centroids, self._labels
            )
        else:
            self._recompute_totals()
        return self.build_state(
            "assign", iteration, movers=movers, moved_from=moved_from, tied=tied
        )

    def update_centroids(self, iteration: int, phase: Phase = "update") -> State:
        """Move each centroid to its cluster's center and apply the empty-cluster policy."""
        assert self._labels is not None, "points are assigned before centroids move"
        points, labels, previous_centroids, sizes = (
            self._points,
            self._labels,
            self._shifted_centroids,
            self._totals.sizes,
        )
        if self._parameters.center.is_mean:
            shifted_centroids = means = self._totals.compute_means()
            if self._parameters.is_spherical:
                # If the directions cancel out, every centroid has the same cost.
                has_direction = means.any(axis=1, keepdims=True)
                shifted_centroids = np.where(
                    has_direction, normalize_vectors(means), previous_centroids
                )
        else:
            shifted_centroids = self._parameters.center.compute_centers(
                points, labels, sizes, self._metric
            )
        centroids = shifted_centroids + self._origin

        relocated: tuple[tuple[int, int], ...] = ()
        if len(empty := (sizes == 0).nonzero()[0]):
            shifted_centroids[empty], centroids[empty] = (
                previous_centroids[empty],
                self._centroids[empty],
            )
            policy = EMPTY_POLICIES[self._parameters.empty_policy]
            relocated = policy(
                empty,
                points,
                make_read_only(shifted_centroids.view()),
                labels,
                self._metric,
                self._shift,
            )
            for cluster, row in relocated:
                shifted_centroids[cluster], centroids[cluster] = (
                    points[row],
                    points[row] + self._origin,
                )

        self._shifted_centroids, self._centroids = make_read_only(shifted_centroids), centroids
        if self._uses_running_totals:
            self._totals.apply_centroid_update(previous_centroids, means, shifted_centroids, labels)
        else:
            self._recompute_totals()
        return self.build_state(phase, iteration, relocated=relocated)

    def build_state(self, phase: Phase, iteration: int, **details: Any) -> State:
        """Return a snapshot of the clustering. `details` holds additional `State` fields."""
        if self._labels is None:
            return State(phase, iteration, self._centroids, **details)
        sizes, sse = self._totals.sizes, self._totals.sse
        objective = sse / 2 if self._parameters.is_spherical else sse
        if not self._metric.is_squared:
            distances = self._metric.compute_assigned_distances(
                self._points, self._shifted_centroids, self._labels
            )
            objective = float(distances.sum())
        return State(
            phase, iteration, self._centroids, self._labels, sizes, sse, objective, **details
        )

    @property
    def cluster_sse(self) -> Floats:
        return self._totals.cluster_sse

    @cached_property
    def _distance_bounds(self) -> DistanceBounds:
        return DistanceBounds(self._points, self._shifted_centroids, self._metric, self._shift)

    def _recompute_totals(self) -> None:
        if self._labels is not None:
            self._totals = ClusterTotals(self._points, self._shifted_centroids, self._labels)


def build_state_from_labels(
    points: Floats, labels: Labels, k: int, parameters: Parameters
) -> State:
    """Return the initial state with each of `k` centroids at the center of its `labels` group."""
    return Clustering(
        points, np.repeat(points[:1], k, axis=0), labels, parameters
    ).update_centroids(0, "start")


def _choose_origin(points: Floats) -> Floats:
    """Return the (d,) origin to subtract from `points`.

    It is the minimum of each column that is far from zero relative to its range, and 0 for the
    others. The subtraction is exact, since such a column's values are within a factor of two.
    """
    origin = np.zeros(points.shape[1])
    # Two rows are enough to rule out most columns without scanning them.
    first_row, middle_row = points[0], points[len(points) // 2]
    for column in np.flatnonzero(np.abs(first_row) > 15 * np.abs(first_row - middle_row)):
        low, high = points[:, column].min(), points[:, column].max()
        if abs(low) > 16 * (high - low):
            origin[column] = low
    return origin


def _compute_inexact_shift(origin: Floats, points: Floats, centroids: Floats) -> float:
    """Return the L1 norm of `origin` over the non-integer columns, since integers are exact."""
    shift = 0.0
    for column in np.flatnonzero(origin):
        column_arrays = centroids[:, column], points[:, column]
        if not all(np.array_equal(array, np.rint(array)) for array in column_arrays):
            shift += abs(origin[column])
    return shift
