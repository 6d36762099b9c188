"""Lloyd's steps for k = 2, where an assignment is one test against a hyperplane."""

from typing import Any

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.kmeans_plus_plus import draw_weighted_indices
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.nearest import find_nearest_centroids
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.search.weighted_sample import WeightedSample
from asciikmeans.engine.state import NO_ROWS, Phase, State

_MIN_RELATIVE_SSE = 1e-6  # of the total; below it, differences of sums lose too many digits


class TwoMeans:
    """A faster `Clustering` for k = 2. At first, all `points` are in cluster 0, at `mean`."""

    def __init__(self, points: Floats, mean: Floats) -> None:
        self._points, self.centroids, self._origin = points, mean[None], mean
        self._labels = np.zeros(len(points), np.uint8)
        # The rows are a point's offsets from the origin, a one, and its squared length.
        self._columns = WeightedSample.from_points(
            points, self._origin, 1.0, np.float64
        ).augmented_points
        self._totals = np.zeros((2, len(self._columns)))  # each cluster's sum of those columns
        self._totals[0] = self._columns.sum(axis=1)
        self._total_sse, self._radius = self._totals[0, -1], np.sqrt(self._columns[-1].max())
        self.cluster_sse = np.zeros(2)

    def sample_second_centroid(self, rng: Rng) -> tuple[int, float]:
        """Add a centroid as k-means++ would, and return its row and probability."""
        costs = self._columns[-1]
        row = int(draw_weighted_indices(costs[None], rng.draw_uniform(1, 1))[0, 0])
        self.centroids = np.array([self._origin, self._points[row]])
        return row, min(float(costs[row] / (self._total_sse or 1)), 1.0)

    def assign_points(self, iteration: int) -> State:
        first, second = self.centroids - self._origin
        normal = second - first
        margins = np.append(normal, (first @ first - second @ second) / 2) @ self._columns[:-1]
        labels, tied = (margins > 0).view(np.uint8), NO_ROWS
        tolerance = 1e-9 * self._radius * np.sqrt(normal @ normal)
        if len(rows := np.flatnonzero(np.abs(margins, out=margins) <= tolerance)):
            labels[rows], is_tied = find_nearest_centroids(
                self._points[rows], self.centroids, EUCLIDEAN
            )
            tied = rows[is_tied]

        movers = np.flatnonzero(labels != self._labels)
        moved_from = self._labels[movers]
        if len(movers) > len(labels) / 16:
            transfer = self._columns @ (labels - self._labels.astype(np.float64))
        else:
            transfer = self._columns.take(movers, axis=1) @ (1.0 - 2.0 * moved_from)
        self._totals += -transfer, transfer
        self._labels = labels
        return self._build_state(
            "assign", iteration, movers=movers, moved_from=moved_from, tied=tied
        )

    def update_centroids(self, iteration: int) -> State:
        sums, sizes = self._totals[:, :-2], self._totals[:, -2:-1]
        if sizes.all():
            self.centroids = self._origin + sums / sizes
        if not (sizes.all() and self._is_precise(self._estimate_cluster_sse())):
            self.centroids = self._build_exact().update_centroids(iteration).centroids
        return self._build_state("update", iteration)

    def _estimate_cluster_sse(self) -> Floats:
        offsets, totals = self.centroids - self._origin, self._totals
        return np.asarray(
            totals[:, -1] + np.vecdot(offsets, totals[:, -2:-1] * offsets - 2 * totals[:, :-2])
        )

    def _is_precise(self, cluster_sse: Floats) -> bool:
        return bool(cluster_sse.min() > _MIN_RELATIVE_SSE * self._total_sse)

    def _build_exact(self) -> Clustering:
        return Clustering(self._points, self.centroids, self._labels, Parameters())

    def _build_state(self, phase: Phase, iteration: int, **details: Any) -> State:
        self.cluster_sse = self._estimate_cluster_sse()
        if not self._is_precise(self.cluster_sse):
            self.cluster_sse = self._build_exact().cluster_sse
        sizes, sse = self._totals[:, -2].astype(np.intp), float(self.cluster_sse.sum())
        return State(phase, iteration, self.centroids, self._labels, sizes, sse, sse, **details)
