"""The multi-start search for medoids: geometric medians rank candidates, and PAM refines them."""

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.engine.kmeans_plus_plus import RealArray
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.metrics.builtin import Euclidean
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.search.candidates import CandidateSet
from asciikmeans.engine.search.optimizer import SEARCH_PROGRESS, Optimizer
from asciikmeans.engine.search.weighted_sample import WeightedSample
from asciikmeans.engine.state import State
from asciikmeans.work import Work

_REFINED_CANDIDATE_COUNT = 3
_CENTRAL_ROW_COUNT, _RANDOM_ROW_COUNT = 24, 96  # per cluster, and per pass
_ROWS_PER_BLOCK = 48
_MIN_SWAP_GAIN = 2e-6  # relative; above the rounding error of float32 sums
_MIN_PASS_GAIN = 1e-3  # relative; a pass that gains less is the last
_MAX_POINTS_FOR_ALL_ROWS = 400


class MedoidOptimizer(Optimizer):
    """Minimizes the total distance under the norm `metric`, with points as centers."""

    max_replay_size = 3000
    small_data_swap_rounds = 2

    def __init__(self, points: Floats, metric: Metric) -> None:
        super().__init__(points)
        self._metric = metric

    def run_iteration(
        self, sample: WeightedSample, candidates: RealArray
    ) -> tuple[Floats, RealArray]:
        total_distances, updated = sample.run_lloyd_iteration(candidates, is_squared=False)
        return np.square(total_distances) / len(self.points), updated  # comparable to an SSE

    def refine_best(
        self, full_data: WeightedSample, ranked: CandidateSet, rng: Rng
    ) -> Work[RealArray]:
        # Restricting the centers to points can reorder candidates, more so in small clusters.
        results = []
        for centroids in ranked.select_best(
            _REFINED_CANDIDATE_COUNT, 3 * ranked.origins.shape[1] / len(full_data)
        ).candidates:
            rows = full_data.compute_squared_distances(centroids).argmin(axis=1)
            results.append((yield from self._swap_until_stable(full_data, rows, rng)))
        rows = min(results, key=lambda result: result[0])[1]
        return np.asarray((self.points[rows] - self.origin) * self.scale)

    def estimate_objective(self, score: float) -> float:
        return -np.inf

    def choose_replay_state(self, full_data: WeightedSample, ranked: CandidateSet) -> State:
        return self.build_state(ranked.origins[0])

    def build_state(self, candidate: RealArray) -> State:
        """Return the state whose centroids are the points nearest to `candidate`."""
        distances = self._metric.compute_distances(
            self.points, super().build_state(candidate).centroids
        )
        return State("start", 0, self.points[distances.argmin(axis=1)])

    def _swap_until_stable(
        self, data: WeightedSample, medoid_rows: Integers, rng: Rng
    ) -> Work[tuple[float, Integers]]:
        """Apply improving swaps to `medoid_rows`, and return the total distance and the rows."""
        assignment = _Assignment(self._compute_distances(data, medoid_rows))
        previous_loss = np.inf
        while assignment.loss < previous_loss * (1 - _MIN_PASS_GAIN):
            previous_loss, pool = assignment.loss, _choose_swap_rows(data, assignment, rng)
            for start in range(0, len(pool), _ROWS_PER_BLOCK):
                yield SEARCH_PROGRESS
                rows = pool[start : start + _ROWS_PER_BLOCK]
                distances = self._compute_distances(data, rows)
                while swap := assignment.find_best_swap(distances):
                    index, cluster = swap
                    medoid_rows[cluster] = rows[index]
                    assignment.replace_medoid(cluster, distances[index])
        return assignment.loss, medoid_rows

    def _compute_distances(self, data: WeightedSample, rows: Integers) -> RealArray:
        """Return the distances from `rows` to all points of `data`, shape (len(rows), n)."""
        if not isinstance(self._metric, Euclidean):
            return self._metric.compute_distances(data.points, data.points[rows])
        distances = np.abs(data.compute_squared_distances(data.points[rows]))
        distances[np.arange(len(rows)), rows] = 0  # a square root magnifies the rounding error
        return np.asarray(np.sqrt(distances, out=distances))


class _Assignment:
    """Each point's nearest and second-nearest medoid, given all `distances`, shape (k, n)."""

    def __init__(self, distances: RealArray) -> None:
        self._distances = distances
        self._assign_points()

    def replace_medoid(self, cluster: int, distances: RealArray) -> None:
        self._distances[cluster] = distances
        self._assign_points()

    def find_best_swap(self, distances: RealArray) -> tuple[int, int] | None:
        """Return the row of `distances` (m, n) and the medoid for it to replace, if that helps.

        One matrix product scores all m * k swaps, as in FastPAM1 (Schubert and Rousseeuw).
        """
        changes = np.minimum(distances, self._nearest)
        increases = np.minimum(distances, self._second_nearest)
        increases -= changes  # for the points of the medoid that is removed
        changes -= self._nearest
        totals = increases @ self.memberships.T + changes.sum(axis=1, keepdims=True)
        index, cluster = divmod(int(totals.argmin()), totals.shape[1])
        return (index, cluster) if totals[index, cluster] < -_MIN_SWAP_GAIN * self.loss else None

    def _assign_points(self) -> None:
        distances = self._distances
        self._nearest = distances.min(axis=0)
        is_member = distances == self._nearest
        if is_member.sum() > len(self._nearest):  # the lowest index wins a tie
            is_member = np.arange(len(distances))[:, None] == distances.argmin(axis=0)
        self._second_nearest = np.where(is_member, np.inf, distances).min(axis=0)
        self.memberships = is_member.astype(distances.dtype)
        self.loss = float(self._nearest.sum(dtype=float))
        # Weights of one Weiszfeld step, which moves toward the geometric median.
        self.median_weights = 1 / (self._nearest + (0.2 * self.loss / len(self._nearest) or 1))


def _choose_swap_rows(data: WeightedSample, assignment: _Assignment, rng: Rng) -> Integers:
    """Return the rows worth trying as medoids: those central in each cluster, and random ones."""
    if len(data) <= _MAX_POINTS_FOR_ALL_ROWS:
        return np.arange(len(data))
    sums = (assignment.memberships * assignment.median_weights) @ data.augmented_points[:-1].T
    centers = (sums[:, :-1] / np.maximum(sums[:, -1:], 1e-30)).astype(data.points.dtype)
    order = np.argpartition(data.compute_squared_distances(centers), _CENTRAL_ROW_COUNT, axis=1)
    return np.append(order[:, :_CENTRAL_ROW_COUNT], rng.draw_integers(len(data), _RANDOM_ROW_COUNT))
