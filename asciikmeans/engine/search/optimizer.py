"""The part of the multi-start search that depends on the algorithm. The base class is k-means."""

from typing import ClassVar

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.kmeans_plus_plus import RealArray
from asciikmeans.engine.metrics.float32_estimator import estimate_median
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.search.candidates import SCORE_TOLERANCE, CandidateSet
from asciikmeans.engine.search.weighted_sample import WeightedSample
from asciikmeans.engine.state import State
from asciikmeans.work import Progress, Work

# Each entry is a dtype and the smallest SSE that it ranks reliably, first as a fraction of the
# total SSE and then as an absolute value.
type PrecisionLimits = tuple[tuple[type, float, float], ...]
# A candidate has converged when its gain is below both fractions: of the best SSE, and of the total
# SSE divided by k * d. The second is stricter when the clusters explain little variance.
_MIN_GAIN_OF_SSE, _MIN_GAIN_OF_TOTAL_SSE = 1e-4, 1e-3
_MAX_ITERATIONS = 100
_MOMENTUM = 0.6  # the fraction of its last displacement that is added to each parameter
# A candidate stops early when it trails the best score by more than (this + iteration) times its
# last gain. The factor grows because the gains decay ever more slowly.
_EARLY_STOPPING_FACTOR = 3
_REPLAY_FRACTIONS = np.array([1, 0.6, 0.3, 0.12])  # of the way back to the origin
_MAX_REPLAY_ITERATIONS = 15
SEARCH_PROGRESS = Progress("multi-start search")


class Optimizer:
    """Improves a batch of candidates at once, on a weighted sample of `points`, shape (n, d).

    A candidate has one row of parameters per cluster, which begins with the centroid. Its score is
    positive, and lower is better. Samples hold (`points` - `origin`) * `scale`.
    """

    precision_limits: ClassVar[PrecisionLimits] = (
        (np.float32, 1e-3, 1e-25),
        (np.float64, 1e-11, 1e-250),
    )
    # Up to this n * k, at few columns, it is cheap to show a run from far away.
    max_replay_size: ClassVar[int] = 25_000
    # Small data has many shallow optima, so this many rounds of swaps must fail in a row.
    small_data_swap_rounds: ClassVar[int] = 16

    def __init__(self, points: Floats) -> None:
        self.points, self.origin = points, estimate_median(points)
        extent = max(points.max() - self.origin.min(), self.origin.max() - points.min())
        self.scale = 1 / (float(extent) or 1.0)

    def create_candidates(
        self, sample: WeightedSample, centroids: RealArray, parent: RealArray | None = None
    ) -> RealArray:
        """Return a candidate for each set of `centroids`. `parent` is the one they modify."""
        return centroids

    def run_iteration(
        self, sample: WeightedSample, candidates: RealArray
    ) -> tuple[Floats, RealArray]:
        """Return the scores of `candidates`, and the candidates after one iteration."""
        return sample.run_lloyd_iteration(candidates)

    def get_min_gain(
        self, sample: WeightedSample, candidate: RealArray, best_score: float
    ) -> float:
        """Return the gain per iteration below which `candidate` has converged."""
        return min(
            _MIN_GAIN_OF_SSE * best_score,
            _MIN_GAIN_OF_TOTAL_SSE * sample.total_sse / candidate.size,
        )

    def refine_best(
        self, full_data: WeightedSample, ranked: CandidateSet, rng: Rng
    ) -> Work[RealArray]:
        """Return the candidate from which the exact run starts, given the final ranking."""
        yield SEARCH_PROGRESS
        return np.asarray(ranked.candidates[0])

    def estimate_objective(self, score: float) -> float:
        """Return the objective that corresponds to `score` on all points, or -inf if unknown."""
        return float(score / self.scale / self.scale)

    def build_state(self, candidate: RealArray) -> State:
        """Return `candidate` as the initial state of a run on `points`."""
        return State("start", 0, candidate.astype(np.float64) / self.scale + self.origin)

    def choose_replay_state(self, full_data: WeightedSample, ranked: CandidateSet) -> State | None:
        """Return a state far from the best candidate, from which plain iterations lead to it.

        Without momentum, its origin may lead elsewhere, so points on the way are tried too.
        """
        best, origin = ranked.candidates[0], ranked.origins[0]
        starts = origin + (best - origin) * (1 - _REPLAY_FRACTIONS[:, None, None]).astype(
            best.dtype
        )
        candidates, has_arrived = starts, np.zeros(len(starts), bool)
        for _ in range(_MAX_REPLAY_ITERATIONS):
            scores, updated = self.run_iteration(full_data, candidates)
            has_arrived = scores <= ranked.scores[0] * (1 + SCORE_TOLERANCE)
            if has_arrived[0] or np.abs(updated - candidates).max() < 1e-6:
                break
            candidates = updated
        if not has_arrived.any():
            return None
        start = starts[has_arrived.argmax()]
        # Restore the exact coordinates of the centroids that are points.
        rows = full_data.compute_squared_distances(start).argmin(axis=1)
        is_point = (full_data.points[rows] == start).all(axis=1, keepdims=True)
        return State(
            "start", 0, np.where(is_point, self.points[rows], self.build_state(start).centroids)
        )

    def iterate_until_converged(
        self,
        sample: WeightedSample,
        origins: RealArray,
        best_score: float = np.inf,
        relative_tolerance: float = 0,
    ) -> Work[CandidateSet]:
        """Iterate with momentum from the candidates `origins`, and return the results.

        A candidate stops early when it is unlikely to come within `relative_tolerance` of the
        lowest score so far, which starts at `best_score`.
        """
        scores, candidates = self.run_iteration(sample, origins)
        active, extrapolated = np.arange(len(candidates)), candidates
        previous, previous_scores = candidates.copy(), scores.copy()
        for iteration in range(_MAX_ITERATIONS):
            new_scores, current = self.run_iteration(sample, extrapolated)
            candidates[active], scores[active] = current, new_scores
            best_score = min(best_score, new_scores.min())
            deficits = new_scores - best_score * (1 + relative_tolerance)
            is_active = np.abs(previous_scores - new_scores) > np.maximum(
                deficits / (_EARLY_STOPPING_FACTOR + iteration),
                self.get_min_gain(sample, origins[0], abs(best_score)),
            )
            extrapolated = (current + _MOMENTUM * (current - previous))[is_active]
            active, previous = active[is_active], current[is_active]
            previous_scores = new_scores[is_active]
            yield SEARCH_PROGRESS
            if not len(active):
                break
        return CandidateSet(candidates, scores, origins)
