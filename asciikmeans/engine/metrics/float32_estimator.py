"""Fast float32 estimation of each point's nearest centroid and margin.

The margin is the second-nearest distance minus the nearest. All rounding error bounds are
subtracted from it, so a positive margin proves that the label is correct.
"""

from abc import ABC, abstractmethod

import numpy as np
from numpy.typing import NDArray

from asciikmeans.arrays import Floats, Integers, Labels, iter_row_blocks

Float32Array = NDArray[np.float32]
_UNDERFLOW_PADDING = 1e-28  # added to every origin score, so the error bound covers underflow


def estimate_median(points: Floats) -> Floats:
    """Return the (d,) column medians of at most 63 evenly spaced rows of `points`."""
    sample = np.sort(points[:: len(points) // 63 + 1], axis=0)
    return np.asarray(sample[len(sample) // 2])


class LabelEstimator(ABC):
    """A scaled float32 copy of the points. Each metric's subclass defines the scores."""

    def __init__(self, points: Floats, k: int, max_extent: float) -> None:
        """Convert `points` (n, d) to float32 for comparison with `k` centroids.

        `max_extent` must bound the range of the points and all later centroids in every column.
        """
        point_count, dimensions = points.shape
        self.relative_error = (dimensions + 4) * 2.0**-22
        self._cluster_indices = np.arange(k, dtype=np.uint32)[:, None]
        self._label_mask = (1 << (k - 1).bit_length()) - 1
        # The error grows with a point's norm, so center the points on their median.
        self._origin = estimate_median(points)
        self.scale = 1 / max_extent if max_extent else 1.0

        # Each row holds a point's coordinates, a constant 1, and its padded origin score.
        self._augmented_points = np.empty((point_count, dimensions + 2), np.float32)
        for block in iter_row_blocks(point_count, dimensions, 32_768):
            offsets = points[block].T - self._origin[:, None]
            coordinates = np.multiply(offsets, self.scale, out=offsets).astype(np.float32)
            rows = self._augmented_points[block]
            rows[:, :-2], rows[:, -2], rows[:, -1] = (
                coordinates.T,
                1,
                self.compute_origin_scores(coordinates) + _UNDERFLOW_PADDING,
            )

    def set_centroids(self, centroids: Floats) -> None:
        self.scaled_centroids = ((centroids - self._origin) * self.scale).astype(np.float32)

    def estimate_labels(self, rows: slice | Integers) -> tuple[Labels, Float32Array]:
        """Return estimated labels for `rows`, and lower bounds on their margins times `scale`."""
        augmented_points = (
            self._augmented_points[rows]
            if isinstance(rows, slice)
            else self._augmented_points.take(rows, axis=0)
        )
        if len(self.scaled_centroids) == 1:
            return np.zeros(len(augmented_points), np.uint8), np.full(
                len(augmented_points), np.inf, np.float32
            )

        # Positive floats have the same order as their bit patterns. With the cluster index in the
        # low bits, one `min` finds both score and label, much faster than `argmin`.
        scores = self.compute_scores(augmented_points).view(np.uint32)
        scores &= 0xFFFFFFFF - self._label_mask
        scores |= self._cluster_indices
        nearest_bits = np.minimum.reduce(scores)
        labels = nearest_bits.astype(np.uint8)
        labels &= self._label_mask
        # The minimum wraps around to the largest uint32, so the second smallest becomes lowest.
        nearest_bits += 1
        scores -= nearest_bits
        second_bits = np.minimum.reduce(scores)
        second_bits += nearest_bits

        # Scores are padded upper bounds. Subtract the maximum error to get a lower bound.
        nearest_scores, second_scores = nearest_bits.view(np.float32), second_bits.view(np.float32)
        second_scores -= augmented_points[:, -1] * (6 * self.relative_error)
        second_scores *= 1 - 8 * self.relative_error - self._label_mask * 2.0**-21
        np.maximum(second_scores, nearest_scores, out=second_scores)
        return labels, self.to_distances(second_scores) - self.to_distances(nearest_scores)

    @abstractmethod
    def compute_origin_scores(self, columns: Float32Array) -> Float32Array:
        """Return the (n,) scores of the points in `columns` (d, n) against the origin."""

    @abstractmethod
    def compute_scores(self, augmented_points: Float32Array) -> Float32Array:
        """Return (k, n) scores that increase with distance, padded to bound the exact scores."""

    @abstractmethod
    def to_distances(self, scores: Float32Array) -> Float32Array:
        """Convert `scores` to distances, possibly in place."""
