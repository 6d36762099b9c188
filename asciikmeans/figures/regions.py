"""Voronoi regions, as nearest-centroid queries and as exact polygons."""

from dataclasses import dataclass

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.metrics.builtin import Euclidean
from asciikmeans.engine.nearest import find_nearest_centroids


def convert_coordinates(coordinates: Floats, source: Dataset, target: Dataset | None) -> Floats:
    """Convert `coordinates` from the scaling of `source` to that of `target`, if it is given."""
    if target is None:
        return coordinates
    return target.to_coordinates(source.to_original_units(coordinates))


@dataclass(frozen=True)
class Regions:
    """The regions of the plane that are nearest to each centroid. Instances can be cache keys."""

    centroid_bytes: bytes  # float64 coordinates in the metric's space
    metric: Metric
    dataset: Dataset
    metric_dataset: Dataset | None  # defines the space of distances, if not `dataset`

    @property
    def centroids(self) -> Floats:
        return np.frombuffer(self.centroid_bytes).reshape(-1, len(self.dataset.columns))

    @property
    def has_straight_borders(self) -> bool:
        return isinstance(self.metric, Euclidean)

    def find_labels(self, points: Floats) -> Integers:
        """Return the nearest centroid of each of `points`, shape (n, d), in plotted coordinates."""
        labels, _ = find_nearest_centroids(self._to_metric(points), self.centroids, self.metric)
        return labels.astype(np.intp)

    def compute_distances(self, points: Floats) -> Floats:
        """Return the distances, shape (k, n), from the centroids to plotted `points`."""
        return self.metric.compute_distances(self._to_metric(points), self.centroids)

    def compute_polygons(self, corners: Floats) -> list[Floats]:
        """Return each region's vertices inside the convex polygon `corners`, shape (m, d).

        Requires `has_straight_borders`. A region that lies outside has no vertices.
        """
        centroids, dimension_count = self.centroids, corners.shape[1]
        # Each vertex holds its coordinates in both spaces, which are related by an affine map.
        outline, polygons = np.hstack([corners, self._to_metric(corners)]), []
        for cluster, centroid in enumerate(centroids):
            vertices, normals = outline, centroids - centroid
            squared_norms = np.square(normals).sum(axis=1)
            if not squared_norms[:cluster].all():  # an earlier, equal centroid wins every tie
                vertices = outline[:0]
            while len(vertices):
                offsets = vertices[:, dimension_count:] - centroid
                excess = offsets @ normals.T - squared_norms / 2
                if not len(violated := np.flatnonzero((excess > 0).any(axis=0))):
                    break
                nearest = violated[squared_norms[violated].argmin()]
                vertices = _clip_polygon(vertices, excess[:, nearest])
                normals[nearest] = 0  # so that rounding cannot select this border again
            polygons.append(vertices[:, :dimension_count])
        return polygons

    def _to_metric(self, points: Floats) -> Floats:
        return convert_coordinates(points, self.dataset, self.metric_dataset)


def _clip_polygon(vertices: Floats, excess: Floats) -> Floats:
    """Return the part of a convex polygon where `excess`, linear in `vertices`, is at most 0."""
    clipped = []
    for index in range(len(vertices)):
        start, end = index - 1, index
        if (excess[start] > 0) != (excess[end] > 0):
            fraction = excess[start] / (excess[start] - excess[end])
            clipped.append(vertices[start] + fraction * (vertices[end] - vertices[start]))
        if excess[end] <= 0:
            clipped.append(vertices[end])
    return np.reshape(clipped, (-1, vertices.shape[1]))
