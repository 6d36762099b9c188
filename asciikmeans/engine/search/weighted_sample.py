"""Weighted samples that run Lloyd iterations for many candidates in one batch."""

import numpy as np

from asciikmeans.arrays import Floats, iter_row_blocks
from asciikmeans.engine.kmeans_plus_plus import RealArray
from asciikmeans.engine.rng import Rng

_DISTANCES_PER_BLOCK = 120_000
_MIN_BLOCK_ROWS = 64
# This fraction of a sample is drawn in proportion to cost, so that it includes distant points.
_COST_SAMPLING_FRACTION = 0.3


class WeightedSample:
    """Weighted points, on which (candidate_count, k, d) arrays of centroids are evaluated."""

    def __init__(self, augmented_points: RealArray, weights: RealArray | None = None) -> None:
        """Store `augmented_points` (d + 2, n): the coordinates, ones, and squared norms."""
        self.augmented_points = augmented_points
        self.weights = augmented_points[-2] if weights is None else weights
        self.points = augmented_points[:-2].T
        self._weighted_points = (
            augmented_points[:-1].T if weights is None else (augmented_points[:-1] * weights).T
        )
        self.total_sse = float(self.squared_norms @ self.weights)  # the SSE about the origin
        self._buffer = np.empty(0, augmented_points.dtype)

    @classmethod
    def from_points(
        cls, points: Floats, origin: Floats, scale: float, dtype: type
    ) -> WeightedSample:
        """Return all of (`points` - `origin`) * `scale` as `dtype`, with unit weights."""
        augmented_points: RealArray = np.empty((points.shape[1] + 2, len(points)), dtype)
        for block in iter_row_blocks(*points.shape):
            offsets = points[block].T - origin[:, None]
            augmented_points[:-2, block] = np.multiply(offsets, scale, out=offsets)
        augmented_points[-2] = 1
        np.einsum(
            "ij,ij->j", augmented_points[:-2], augmented_points[:-2], out=augmented_points[-1]
        )
        return cls(augmented_points)

    def __len__(self) -> int:
        return len(self.weights)

    @property
    def squared_norms(self) -> RealArray:
        """The squared distance from each point to the origin."""
        return np.asarray(self.augmented_points[-1])

    def draw_subsample(self, size: int, costs: RealArray, rng: Rng) -> WeightedSample:
        """Return an importance sample of about `size` points, favoring those with high `costs`.

        Weights are inverse inclusion probabilities. If `size` is at least two thirds of the points,
        the result is `self`.
        """
        if 3 * size >= 2 * len(self):
            return self
        # Exclude the highest costs from the sum, or outliers would take all the probability mass.
        trimmed_count = len(self) - size // 10
        trimmed_sum = (
            float(np.partition(costs, trimmed_count)[:trimmed_count].sum())
            or float(costs.sum())
            or 1
        )
        with np.errstate(over="ignore"):
            probabilities = costs / trimmed_sum * (_COST_SAMPLING_FRACTION * size)
        probabilities += (1 - _COST_SAMPLING_FRACTION) * size / len(self)
        rows = np.flatnonzero(rng.draw_uniform(len(self)) < probabilities)
        return WeightedSample(
            self.augmented_points.take(rows, axis=1), 1 / np.minimum(probabilities[rows], 1)
        )

    def compute_squared_distances(self, centroids: RealArray) -> RealArray:
        """Return the (k, n) squared distances from `centroids`, in a buffer that is reused."""
        return self._multiply_into_buffer(_build_distance_factors(centroids), self.augmented_points)

    def compute_point_costs(self, centroids: RealArray) -> RealArray:
        """Return the (n,) squared distances from each point to the nearest of `centroids`."""
        factors, costs = _build_distance_factors(centroids), np.empty_like(self.weights)
        for block in iter_row_blocks(len(self), len(centroids), _DISTANCES_PER_BLOCK):
            self._multiply_into_buffer(factors, self.augmented_points[:, block]).min(
                axis=0, out=costs[block]
            )
        return np.asarray(np.abs(costs, out=costs))

    def run_lloyd_iteration(
        self, candidates: RealArray, is_squared: bool = True, scores_update: bool = True
    ) -> tuple[Floats, RealArray]:
        """Return the SSEs and centroids of `candidates` after one assign and one update step.

        If not `is_squared`, the update is a Weiszfeld step toward each cluster's geometric median,
        and the results hold the total distance before it. If not `scores_update`, they hold the
        SSE before the update.
        """
        candidate_count, k, dimensions = candidates.shape
        centroids = candidates.reshape(-1, dimensions)
        factors = _build_distance_factors(centroids)
        sses, totals = np.zeros(candidate_count), np.zeros((candidate_count * k, dimensions + 1))
        for block in iter_row_blocks(
            len(self), candidate_count * k, _DISTANCES_PER_BLOCK, _MIN_BLOCK_ROWS
        ):
            squared_distances = self._multiply_into_buffer(factors, self.augmented_points[:, block])
            by_candidate = squared_distances.reshape(candidate_count, k, -1)
            min_distances = np.minimum.reduce(by_candidate, axis=1, keepdims=True)

            # Overwrite the distances with a 0/1 membership matrix, so that one product gives all
            # sums and sizes.
            np.equal(by_candidate, min_distances, out=by_candidate, casting="unsafe")
            if not is_squared:
                min_distances = np.sqrt(np.abs(min_distances))
                # The offset keeps a centroid from sticking to a point.
                by_candidate *= 1 / (min_distances + (0.1 * float(min_distances.mean()) + 1e-18))
            sses += min_distances[:, 0] @ self.weights[block]
            totals += squared_distances @ self._weighted_points[block]
        sizes = totals[:, -1:]
        offset_sums = totals[:, :-1] - sizes * centroids
        displacements = offset_sums / np.maximum(sizes, 1e-9)
        if is_squared and scores_update:  # the SSE falls by size * |displacement|^2
            sses -= np.add.reduce(
                (offset_sums * displacements).reshape(candidate_count, -1), axis=1
            )
        return sses, (centroids + displacements).astype(candidates.dtype).reshape(candidates.shape)

    def _multiply_into_buffer(self, factors: RealArray, augmented_points: RealArray) -> RealArray:
        # Allocating an array for each product would take longer than the product itself.
        size = len(factors) * augmented_points.shape[1]
        if size > len(self._buffer):
            self._buffer = np.empty(size, augmented_points.dtype)
        return np.matmul(
            factors, augmented_points, out=self._buffer[:size].reshape(len(factors), -1)
        )


def _build_distance_factors(centroids: RealArray) -> RealArray:
    """Return the (k, d + 2) rows [-2c, |c|^2, 1] for each c in `centroids`.

    Their product with an augmented point [x, 1, |x|^2] is |x - c|^2.
    """
    factors = np.empty((len(centroids), centroids.shape[1] + 2), centroids.dtype)
    np.multiply(centroids, -2, out=factors[:, :-2])
    np.vecdot(centroids, centroids, out=factors[:, -2])
    factors[:, -1] = 1
    return factors
