"""Nearest-centroid and farthest-point selection, with deterministic tie-breaking."""

import numpy as np

from asciikmeans.arrays import Floats, Labels, Mask, iter_row_blocks
from asciikmeans.engine.metrics.base import Metric

# A mean such as 7/3 is rounded, and rounding must not break a tie that exact arithmetic has.
TIE_TOLERANCE = 1e-12


def compute_distances_and_ties(
    points: Floats, centroids: Floats, metric: Metric, shift: float = 0.0
) -> tuple[Floats, Mask]:
    """Return the (k, n) distances and a (k, n) mask of each point's nearest centroids.

    A point has several nearest centroids in a tie. For `shift`, see
    `Metric.compute_rounding_tolerance`.
    """
    distances = metric.compute_distances(points, centroids)
    return distances, distances <= distances.min(axis=0) * (
        1 + TIE_TOLERANCE
    ) + metric.compute_rounding_tolerance(points, shift)


def find_nearest_centroids(
    points: Floats, centroids: Floats, metric: Metric, shift: float = 0.0
) -> tuple[Labels, Mask]:
    """Return the (n,) labels of `points` and a mask of ties, which go to the lowest index."""
    labels, is_tied = np.empty(len(points), np.uint8), np.empty(len(points), bool)
    for block in iter_row_blocks(len(points), len(centroids)):
        _, is_nearest = compute_distances_and_ties(points[block], centroids, metric, shift)
        labels[block] = is_nearest.argmax(axis=0)
        is_tied[block] = is_nearest.sum(axis=0) > 1
    return labels, is_tied


def find_farthest_row(points: Floats, distances: Floats, metric: Metric, shift: float = 0.0) -> int:
    """Return the index of the largest of `distances` (n,), or the lowest such index in a tie."""
    farthest_row = int(distances.argmax())
    tie_threshold = (
        distances[farthest_row] * (1 - TIE_TOLERANCE)
        - metric.compute_rounding_tolerance(points[[farthest_row]], shift)[0]
    )
    return int(np.argmax((distances >= tie_threshold) & (distances > 0)))
