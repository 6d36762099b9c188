"""Policies for the centroids of empty clusters."""

from collections.abc import Callable

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.nearest import find_farthest_row

Relocations = tuple[tuple[int, int], ...]  # (empty cluster, row that its centroid moves to) pairs


def choose_empty_cluster_relocations(
    empty: Integers, points: Floats, centroids: Floats, labels: Labels, metric: Metric, shift: float
) -> Relocations:
    """Pair each cluster in `empty` with the row farthest from its assigned centroid.

    Each relocated centroid counts as a centroid when the next row is chosen.
    """
    distances = metric.compute_assigned_distances(points, centroids, labels)
    relocations = []
    for cluster in empty.tolist():
        row = find_farthest_row(points, distances, metric, shift)
        relocations.append((cluster, row))
        distances = np.minimum(distances, metric.compute_distances(points, points[[row]])[0])
    return tuple(relocations)


def keep_empty_clusters(
    empty: Integers, points: Floats, centroids: Floats, labels: Labels, metric: Metric, shift: float
) -> Relocations:
    """Return no relocations, so the centroids of the clusters in `empty` do not move."""
    return ()


EMPTY_POLICIES: dict[
    str, Callable[[Integers, Floats, Floats, Labels, Metric, float], Relocations]
] = {
    "relocate": choose_empty_cluster_relocations,
    "keep": keep_empty_clusters,
}
