"""Multi-start search on a sample, then swap local search and successive halving."""

from collections.abc import Callable
from math import sqrt
from typing import NamedTuple

import numpy as np

from asciikmeans.engine.kmeans_plus_plus import RealArray, sample_kmeans_plus_plus
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.search.candidates import CandidateSet
from asciikmeans.engine.search.optimizer import Optimizer
from asciikmeans.engine.search.swaps import ClusterCosts, propose_swaps
from asciikmeans.engine.search.weighted_sample import WeightedSample
from asciikmeans.engine.state import State
from asciikmeans.work import Work

_GREEDY_TRIAL_COUNT = 4  # points drawn per initial centroid; the best is kept
_SAMPLE_GROWTH_FACTOR = 4  # per round of successive halving
_INITIALIZATIONS_PER_BATCH, _SWAPS_PER_BATCH, _MAX_CANDIDATES = 12, 8, 16
_MIN_CANDIDATES = 3
_MIN_CONSENSUS = 0.3  # if more of the initializations reach the best result, swaps seldom help
_MAX_SWAP_SAMPLE_SIZE = 5000  # in points, compared before the sample grows
_SMALL_DATASET_SIZE = 250  # points
_MIN_SWAP_ROUND_GAIN = 1e-3  # the relative gain for a swap round to succeed


class MultistartResult(NamedTuple):
    """Two initial states that lead to the best result of the search."""

    refined_state: State  # close to convergence
    find_origin_state: Callable[[], State | None]  # farther from it, if that is cheap to replay
    objective: float  # an estimate for the best result, or -inf if there is none
    is_reliable: bool  # False if the SSE is too small, relative to the total, to rank candidates


def run_multistart_search(optimizer: Optimizer, k: int, seed: int) -> Work[MultistartResult]:
    """Search for `k` clusters with `optimizer`, at a higher precision if the first is too low."""
    points = optimizer.points
    for dtype, min_sse_fraction, min_absolute_sse in optimizer.precision_limits:
        full_data = WeightedSample.from_points(points, optimizer.origin, optimizer.scale, dtype)
        min_reliable_score = max(min_sse_fraction * full_data.total_sse, min_absolute_sse)
        rng = Rng(seed, "multistart")
        search = _MultistartSearch(optimizer, full_data, k, rng)
        ranked = yield from search.find_best_candidates(min_reliable_score)
        if is_reliable := bool(ranked.scores[0] > min_reliable_score):
            break
    refined_state = optimizer.build_state(
        (yield from optimizer.refine_best(full_data, ranked, rng))
    )

    def find_origin_state() -> State | None:
        if len(points) * k * (1 + points.shape[1] / 50) > optimizer.max_replay_size:
            return None
        return optimizer.choose_replay_state(full_data, ranked)

    objective = optimizer.estimate_objective(ranked.scores[0])
    return MultistartResult(refined_state, find_origin_state, objective, is_reliable)


def _choose_initial_sample_size(point_count: int, k: int) -> int:
    """Return the size of the first sample for `point_count` points and `k` clusters.

    The constants are tuned: larger samples were slower, and smaller ones missed the best result.
    """
    size_for_k = min(120 * k, 3000 + 40 * k)
    return max(size_for_k, min(point_count // 32, 6000), 1500)


class _MultistartSearch:
    """The state of one search at one floating-point precision."""

    def __init__(self, optimizer: Optimizer, full_data: WeightedSample, k: int, rng: Rng) -> None:
        self._optimizer, self._full_data, self._k, self._rng = optimizer, full_data, k, rng
        self._column_count = full_data.points.shape[1]
        self._sample_size = _choose_initial_sample_size(len(full_data), k)
        # On a large dataset, extra search on the sample is cheap relative to one full run.
        self._effort_factor = 2 if len(full_data) >= 10 * self._sample_size else 1
        self._sample = full_data.draw_subsample(self._sample_size, full_data.squared_norms, rng)

    def find_best_candidates(self, min_reliable_score: float) -> Work[CandidateSet]:
        """Return the final candidates, best first.

        The search ends after the first batch if a score is at most `min_reliable_score`.
        """
        candidate_set = yield from self._optimizer.iterate_until_converged(
            self._sample, self._draw_initial_candidates(), np.inf, self._relative_tolerance / 2
        )
        has_consensus = bool(candidate_set.best_mask.mean() > _MIN_CONSENSUS)
        candidate_set = candidate_set.select_best(_MAX_CANDIDATES)
        if candidate_set.scores[0] <= min_reliable_score:
            return candidate_set
        max_failed_rounds = 0 if has_consensus else 2 * self._effort_factor
        if len(self._full_data) < _SMALL_DATASET_SIZE:
            # The number of local optima grows with k.
            round_count = max(self._k - 2, 1) * (1 if has_consensus else 2)
            max_failed_rounds = min(round_count, self._optimizer.small_data_swap_rounds)
        candidate_set = yield from self._improve_with_swaps(candidate_set, max_failed_rounds)
        if self._sample is not self._full_data:
            candidate_set = yield from self._run_successive_halving(candidate_set, has_consensus)
        return candidate_set

    def _draw_initial_candidates(self) -> RealArray:
        """Return a batch of candidates from greedy k-means++ on a small sample."""
        full_data = self._full_data
        sample = full_data.draw_subsample(
            self._sample_size // 5, full_data.squared_norms, self._rng
        )
        batch_size = self._effort_factor * self._choose_batch_size(_INITIALIZATIONS_PER_BATCH)
        draws = sample_kmeans_plus_plus(
            lambda rows: sample.compute_squared_distances(sample.points[rows]),
            sample.weights,
            self._rng.draw_uniform(self._k, batch_size, _GREEDY_TRIAL_COUNT),
        )
        centroids = sample.points[np.column_stack([rows for rows, _ in draws])]
        return self._optimizer.create_candidates(self._sample, centroids)

    def _draw_swap_candidates(self, parent: RealArray, batch_size: int) -> RealArray:
        """Return `batch_size` variants of the candidate `parent`, each with 1 to 3 swaps."""
        sample, centroids = self._sample, parent[:, : self._column_count]
        distances = sample.compute_squared_distances(centroids)
        costs = ClusterCosts.from_cost_blocks([distances], sample.weights)
        max_swap_count = min(1 + self._k // 8, 3)
        clusters, rows = propose_swaps(costs, batch_size, max_swap_count, self._rng)
        is_used = np.arange(max_swap_count) <= np.arange(batch_size)[:, None] % max_swap_count
        variants = np.repeat(centroids[None], batch_size, axis=0)
        variants[is_used.nonzero()[0], clusters[is_used]] = sample.points[rows[is_used]]
        return self._optimizer.create_candidates(sample, variants, parent)

    def _run_successive_halving(
        self, candidate_set: CandidateSet, has_consensus: bool
    ) -> Work[CandidateSet]:
        """Evaluate fewer candidates on a larger sample each round, up to the full dataset."""
        # Sampling by cost is likely to include distant points that the first sample missed, so
        # swaps always run on the second sample.
        costs, max_count = (
            self._full_data.compute_point_costs(
                candidate_set.candidates[0, :, : self._column_count]
            ),
            _MAX_CANDIDATES,
        )
        # A small, distant cluster has a low cost once it has a centroid, yet must be sampled.
        norms = self._full_data.squared_norms
        costs += norms * (0.5 * float(costs.sum()) / (self._full_data.total_sse or 1))
        while self._sample is not self._full_data:
            candidate_set = candidate_set.select_best(
                min(max_count, self._candidate_budget), self._relative_tolerance
            )
            is_undecided = (
                not has_consensus
                and len(candidate_set.scores) > 1
                and self._sample_size < _MAX_SWAP_SAMPLE_SIZE
            )
            self._sample_size *= _SAMPLE_GROWTH_FACTOR
            self._sample = self._full_data.draw_subsample(self._sample_size, costs, self._rng)
            results = yield from self._optimizer.iterate_until_converged(
                self._sample, candidate_set.candidates, np.inf, self._relative_tolerance / 2
            )
            candidate_set = results._replace(origins=candidate_set.origins).select_best(max_count)
            if is_undecided or max_count == _MAX_CANDIDATES:
                candidate_set = yield from self._improve_with_swaps(
                    candidate_set, 1, swap_count=2 if has_consensus else 0
                )
            max_count = max(max_count * 2 // 3, _MIN_CANDIDATES)
        return candidate_set

    def _improve_with_swaps(
        self, candidate_set: CandidateSet, max_failed_rounds: int, swap_count: int = 0
    ) -> Work[CandidateSet]:
        """Apply swaps to the best candidate until `max_failed_rounds` consecutive rounds fail.

        `swap_count` is the number of candidates per round, or 0 to choose it automatically.
        """
        failed_rounds = 0
        while failed_rounds < max_failed_rounds:
            best_score = candidate_set.scores[0]
            swap_candidates = self._draw_swap_candidates(
                candidate_set.candidates[0], swap_count or self._choose_batch_size(_SWAPS_PER_BATCH)
            )
            swap_results = yield from self._optimizer.iterate_until_converged(
                self._sample, swap_candidates, best_score
            )
            candidate_set = candidate_set.merge_with(swap_results.select_best(2)).select_best(
                2 * _MAX_CANDIDATES
            )
            failed_rounds = (
                0
                if candidate_set.scores[0] < best_score - _MIN_SWAP_ROUND_GAIN * abs(best_score)
                else failed_rounds + 1
            )
        return candidate_set

    @property
    def _relative_tolerance(self) -> float:
        """The estimated sampling error in the ratio of two scores on the current sample."""
        return 0 if self._sample is self._full_data else 2 / sqrt(self._sample.points.size)

    @property
    def _candidate_budget(self) -> int:
        """The candidate limit, which falls with k as per-cluster variation averages out."""
        return 480 // self._k

    def _choose_batch_size(self, default_size: int) -> int:
        """Return the number of candidates per batch: `default_size`, adapted to the problem."""
        if len(self._sample) * self._k < 8000:  # at this size, extra candidates cost almost nothing
            return _MAX_CANDIDATES
        return min(default_size, max(self._candidate_budget, 4))
