"""The cosine distance, with which k-means becomes spherical k-means."""

import numpy as np

from asciikmeans.arrays import Floats, iter_row_blocks, make_read_only
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.errors import InputError

# Above this, a matrix product replaces the differences, which are more exact for small angles.
_MAX_COLUMNS_FOR_DIFFERENCES = 16


def normalize_vectors(vectors: Floats) -> Floats:
    """Return the rows of `vectors` (n, d) at unit length. A zero vector stays zero."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    if (np.abs(lengths - 1) < 1e-15).all():  # as for TF-IDF, where a copy would be large
        return vectors
    lengths[lengths == 0] = 1
    return make_read_only(vectors / lengths[:, None])


class Cosine(Metric):
    """One minus the cosine of the angle between two vectors."""

    name = "cosine"
    is_angular = True

    @property
    def objective_name(self) -> str:
        return "cosine distance"

    def check_points(self, points: Floats, noun: str = "Point") -> None:
        if not (squared_lengths := np.einsum("ij,ij->i", points, points)).all():
            raise InputError(
                f"{noun} {squared_lengths.argmin() + 1:,} is a zero vector, which has no "
                "direction, so its cosine distance is undefined. Remove it, or use another metric."
            )

    def compute_distances(self, points: Floats, centroids: Floats) -> Floats:
        points, centroids = normalize_vectors(points), normalize_vectors(centroids)
        if points.shape[1] > _MAX_COLUMNS_FOR_DIFFERENCES:
            return np.asarray(np.maximum(1 - centroids @ points.T, 0))
        distances = np.empty((len(centroids), len(points)))
        for block in iter_row_blocks(len(points), centroids.size):
            differences = points[block].T[:, None, :] - centroids.T[:, :, None]
            distances[:, block] = np.einsum("i...,i...->...", differences, differences) / 2
        return distances

    def compute_rounding_tolerance(self, points: Floats, shift: float) -> Floats:
        is_product = points.shape[1] > _MAX_COLUMNS_FOR_DIFFERENCES
        return np.full(len(points), 1e-15 if is_product else 1e-30)
