"""k-means with scikit-learn's rules for initialization, stopping and empty clusters."""

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import batched
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.kmeans.lloyd import run_lloyd_iterations
from asciikmeans.engine.kmeans_plus_plus import sample_kmeans_plus_plus
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.metrics.float32_estimator import estimate_median
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.search.candidates import CandidateSet
from asciikmeans.engine.search.weighted_sample import WeightedSample
from asciikmeans.engine.state import State

_MAX_EXACT_RUNS = 3
_MAX_BATCH_COUNT = 32
_MIN_SAMPLE_SIZE = 3000  # for k-means++ and for ranking, on large data


class _RelocatingSteps:
    """Lloyd's steps, in which an empty cluster takes a point before the means are computed."""

    def __init__(self, points: Floats, centroids: Floats) -> None:
        self._points, self._clustering = points, Clustering(points, centroids, None, Parameters())

    def assign_points(self, iteration: int) -> State:
        self._assigned = self._clustering.assign_points(iteration)
        return self._assigned

    def update_centroids(self, iteration: int) -> State:
        points, state = self._points, self._assigned
        if not state.empty:
            return self._clustering.update_centroids(iteration)
        assert state.labels is not None
        distances = EUCLIDEAN.compute_assigned_distances(points, state.centroids, state.labels)
        rows = np.argpartition(distances, -len(state.empty))[: -len(state.empty) - 1 : -1]
        relocated = tuple(zip(state.empty, rows.tolist(), strict=True)) if distances.any() else ()
        labels = state.labels.copy()
        for cluster, row in relocated:
            labels[row] = cluster
        parameters = Parameters(empty_policy="keep")
        means = Clustering(points, state.centroids, labels, parameters).update_centroids(iteration)
        self._clustering = Clustering(points, means.centroids, state.labels, Parameters())
        return self._clustering.build_state("update", iteration, relocated=relocated)


def iter_fit_states(
    points: Floats, centroids: Floats, max_iter: int, max_shift: float
) -> Iterator[State]:
    """Yield a run from `centroids` that always ends with an assign step.

    It also stops once the centroids' squared displacements sum to at most `max_shift`. That
    update has `stopped` set.
    """
    yield State("start", 0, centroids)
    steps = _RelocatingSteps(points, centroids)
    for state in run_lloyd_iterations(steps, 1, max_iter, False):
        shift, centroids = np.square(state.centroids - centroids).sum(), state.centroids
        if state.is_update and (state.stopped or shift <= max_shift):
            yield (state := replace(state, stopped=state.stopped or "tolerance"))
            final_state = steps.assign_points(state.iteration + 1)
            if final_state.moved:
                yield replace(final_state, stopped=state.stopped)
            else:
                yield replace(final_state, converged=True)
            return
        yield state


class FitSample(NamedTuple):
    """A weighted sample of the points, relative to `origin`. On small data, it has all of them."""

    data: WeightedSample
    origin: Floats
    is_complete: bool


def draw_fit_sample(points: Floats, k: int, rng: Rng) -> FitSample:
    origin = estimate_median(points)
    full_data = WeightedSample.from_points(points, origin, 1.0, np.float64)
    data = full_data.draw_subsample(max(_MIN_SAMPLE_SIZE, 100 * k), full_data.squared_norms, rng)
    return FitSample(data, origin, data is full_data)


def draw_greedy_initializations(fit_sample: FitSample, k: int, count: int, rng: Rng) -> Floats:
    """Return `count` sets of centroids, shape (`count`, k, d), from greedy k-means++."""
    sample, origin, _ = fit_sample
    batches = []
    for batch in batched(range(count), _MAX_BATCH_COUNT, strict=False):
        draws = sample_kmeans_plus_plus(
            lambda rows: sample.compute_squared_distances(sample.points[rows]),
            sample.weights,
            rng.draw_uniform(k, len(batch), 2 + int(math.log(k))),
        )
        batches.append(sample.points[np.column_stack([rows for rows, _ in draws])] + origin)
    return np.concatenate(batches)


def fit_best_initialization(
    points: Floats, initializations: Floats, max_iter: int, max_shift: float
) -> tuple[Floats, State, State]:
    """Return the initialization that ends with the lowest SSE, and its last two states."""

    results = []
    for centroids in initializations:
        update, last_state = deque(iter_fit_states(points, centroids, max_iter, max_shift), 2)
        results.append((centroids, update, last_state))
        results = [min(results, key=lambda result: result[2].sse or 0.0)]
    return results[0]


def select_promising(
    sample: FitSample, initializations: Floats, max_iter: int, max_shift: float
) -> Floats:
    """Return the initializations that may be best, found by running them all on `sample`."""
    data, candidates = sample.data, initializations - sample.origin
    scores, active = np.zeros(len(candidates)), np.arange(len(candidates))
    for _ in range(max_iter):
        scores[active], updated = data.run_lloyd_iteration(candidates[active])
        shifts = np.square(updated - candidates[active]).sum(axis=(1, 2))
        candidates[active] = updated
        if not len(active := active[shifts > max(max_shift, 1e-26 * data.total_sse)]):
            break
    if scores.min() < 1e-9 * data.total_sse:  # rounding errors would decide
        return initializations
    sampling_error = 0 if sample.is_complete else 2 / math.sqrt(data.points.size)
    results = CandidateSet(candidates, scores, initializations)
    return np.asarray(results.select_best(_MAX_EXACT_RUNS, sampling_error).origins)
