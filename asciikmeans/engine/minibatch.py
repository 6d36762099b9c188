"""Mini-batch k-means (Sculley, 2010). With a batch size of 1, it is online k-means."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.engine.algorithm import Algorithm, Capability
from asciikmeans.engine.initialization import Initializer
from asciikmeans.engine.kmeans.clustering import Clustering, build_state_from_labels
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.metrics.float32_estimator import estimate_median
from asciikmeans.engine.model import (
    InvalidModelError,
    Model,
    PartialAssignment,
    read_array,
    read_indices,
    read_integer,
)
from asciikmeans.engine.nearest import compute_distances_and_ties
from asciikmeans.engine.options import declare_option, make_integer_parser
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.state import NO_ROWS, Phase, State
from asciikmeans.engine.validation import count_distinct_points
from asciikmeans.limits import MAX_POINTS
lazy from asciikmeans.engine.kmeans.fitting import draw_fit_sample, draw_greedy_initializations
lazy from asciikmeans.engine.search.weighted_sample import WeightedSample

MAX_MEASURED_POINTS = 3000  # with more, the SSE of a batch step is estimated from a sample
MIN_WINDOW_GAIN = 0.01  # the run ends when one window of batches gains less on the last
_INITIALIZATION_SAMPLE_SIZE = 3072  # as in scikit-learn
_MAX_EXACT_VALUES = 4000  # a larger batch is assigned by a matrix product, which rounds ties


def compute_window_size(k: int, batch_size: int) -> int:
    """Return the batches per window of the stopping rule: enough for 20 points per centroid."""
    return min(max(math.ceil(20 * k / batch_size), 10), 200)


@dataclass(frozen=True, eq=False)
class BatchModel(Model):
    """Each centroid's count of points so far, the current batch, and the stopping rule's sums."""

    counts: Integers  # (k,); a centroid's learning rate is 1 / count
    batch: PartialAssignment
    window_batch_count: int = 0
    window_cost: float = 0.0  # the SSE of the batches in the current window
    previous_window_cost: float = 0.0  # or 0 during the first window

    @property
    def partial_assignment(self) -> PartialAssignment | None:
        return self.batch if len(self.batch.rows) else None

    def describe_state(self, cluster_count: int) -> str:
        return f"batch of {len(self.batch.rows):,}" if len(self.batch.rows) else ""

    def summarize_result(self, objective: float) -> dict[str, Any]:
        return {"counts": self.counts.tolist()}

    def to_json(self) -> dict[str, Any]:
        return {
            "counts": self.counts.tolist(),
            "batch_rows": self.batch.rows.tolist(),
            "batch_labels": self.batch.labels.tolist(),
            "window_batches": self.window_batch_count,
            "window_costs": [self.window_cost, self.previous_window_cost],
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any], centroids: Floats) -> Self:
        counts = read_indices(fields, "counts", 2**53)
        rows = read_indices(fields, "batch_rows", MAX_POINTS)
        labels = read_indices(fields, "batch_labels", len(centroids)).astype(np.uint8)
        if len(counts) != len(centroids) or len(rows) != len(labels):
            raise InvalidModelError("counts or batch_labels have the wrong length")
        return cls(
            counts,
            PartialAssignment(rows, labels),
            read_integer(fields, "window_batches", 0, 2**53),
            *read_array(fields, "window_costs", (2,)).tolist(),
        )


_NO_BATCH = PartialAssignment(NO_ROWS, np.empty(0, np.uint8))


@dataclass(frozen=True)
class MiniBatch(Algorithm):
    """Assigns a random batch, and moves each centroid toward its points at a rate of 1 / count."""

    batch_size: int | None = declare_option(
        "N",
        "For minibatch: points per batch. [a tenth of the points, from 5 to 1024]",
        make_integer_parser(1, MAX_POINTS),
    )

    name = "minibatch"
    phase_names: ClassVar[Mapping[Phase, str]] = {
        "start": "initialize",
        "assign": "assign",
        "update": "update",
    }
    capabilities = frozenset({Capability.REGIONS})
    parameter_options = ()
    model_class, model_field = BatchModel, "batch"
    has_partial_assignments = True

    @property
    def title(self) -> str:
        return "online k-means" if self.batch_size == 1 else "mini-batch k-means"

    @property
    def adjustable_option(self) -> str | None:
        return "batch_size"

    def get_batch_size(self, point_count: int) -> int:
        return min(self.batch_size or min(max(point_count // 10, 5), 1024), point_count)

    def scale_adjustable_option(self, state: State, point_count: int, factor: float) -> float:
        return min(max(int(self.get_batch_size(point_count) * factor), 1), point_count)

    def is_valid_convergence(self, state: State) -> bool:
        return state.is_assign and state.labels is not None

    def count_distances(self, state: State, point_count: int) -> int:
        batch = state.model and state.model.partial_assignment
        return super().count_distances(state, len(batch.rows) if batch else point_count)

    def run_initializer(
        self, initializer: Initializer, points: Floats, k: int, rng: Rng, parameters: Parameters
    ) -> Iterator[State]:
        rows = _draw_distinct_rows(len(points), _INITIALIZATION_SAMPLE_SIZE, rng)
        if len(rows) == len(points) or count_distinct_points(sample := points[rows], k) < k:
            yield from initializer.generate_states(points, k, rng, parameters)
            return
        if initializer.uses_probabilities:  # a learning rate of 1 / count cannot undo a poor draw
            (centroids,) = draw_greedy_initializations(draw_fit_sample(sample, k, rng), k, 1, rng)
            yield State("start", 0, centroids)
            return
        for state in initializer.generate_states(np.asfortranarray(sample), k, rng, parameters):
            picked = None if state.picked is None else int(rows[state.picked])
            yield replace(state, picked=picked, chances=None)

    def complete_initialization(
        self, points: Floats, state: State, parameters: Parameters, is_explicit: bool
    ) -> State:
        model = BatchModel(np.zeros(len(state.centroids), np.intp), _NO_BATCH)
        return replace(state, labels=None, sizes=None, sse=None, objective=None, model=model)

    def initialize_from_labels(
        self, points: Floats, labels: Labels, k: int, parameters: Parameters
    ) -> State:
        return build_state_from_labels(points, labels, k, parameters)

    def build_edit_state(
        self,
        points: Floats,
        previous_state: State,
        centroids: Floats,
        labels: Labels | None,
        parameters: Parameters,
    ) -> State:
        """Return an edit state whose counts are 0, so that the centroids can move again."""
        state = State("edit", previous_state.iteration, centroids)
        return self.complete_initialization(points, state, parameters, is_explicit=True)

    def resume_from_state(
        self, points: Floats, state: State, parameters: Parameters, seed: int | None
    ) -> Iterator[State]:
        batch_size = self.get_batch_size(len(points))
        window_size = compute_window_size(len(state.centroids), batch_size)
        measure_sse = _create_sse_estimator(points, seed)
        last_iteration, has_converged = state.iteration + parameters.max_iter, False
        sse = measure_sse(state.centroids)
        batch_points = _take_rows(points, get_batch_model(state).batch.rows)
        while True:
            if state.is_assign:
                centroids, model = _apply_batch(batch_points, state)
                sse = measure_sse(centroids)
                state = State(
                    "update", state.iteration, centroids, sse=sse, objective=sse, model=model
                )
                yield state
            model = get_batch_model(state)
            if model.window_batch_count >= window_size:
                previous_cost = model.previous_window_cost or math.inf
                has_converged = not 0 < model.window_cost < (1 - MIN_WINDOW_GAIN) * previous_cost
                model = BatchModel(model.counts, model.batch, 0, 0.0, model.window_cost)
            if has_converged or state.iteration >= last_iteration:
                break
            iteration = state.iteration + 1
            rows = _draw_distinct_rows(len(points), batch_size, Rng(seed, f"batch {iteration}"))
            batch_points = _take_rows(points, rows)
            model = _assign_batch(batch_points, rows, state.centroids, model)
            state = State("assign", iteration, state.centroids, sse=sse, objective=sse, model=model)
            yield state

        clustering = Clustering(points, state.centroids, None, parameters)
        yield replace(
            clustering.assign_points(state.iteration + 1),
            converged=has_converged,
            stopped=None if has_converged else "max_iter",
            model=replace(model, batch=_NO_BATCH),
        )


def get_batch_model(state: State) -> BatchModel:
    assert isinstance(state.model, BatchModel)
    return state.model


def _take_rows(points: Floats, rows: Integers) -> Floats:
    return points.T.take(rows, axis=1).T


def _assign_batch(
    batch_points: Floats, rows: Integers, centroids: Floats, model: BatchModel
) -> BatchModel:
    """Return `model` with `rows` as its batch, each assigned to the nearest of `centroids`."""
    if batch_points.size * len(centroids) <= _MAX_EXACT_VALUES:
        costs, is_nearest = compute_distances_and_ties(batch_points, centroids, EUCLIDEAN)
        costs, labels = np.square(costs), is_nearest.argmax(axis=0)
    else:
        origin = batch_points[0]
        batch = WeightedSample.from_points(batch_points, origin, 1.0, np.float64)
        costs = batch.compute_squared_distances(centroids - origin)
        labels = costs.argmin(axis=0)
    return BatchModel(
        model.counts,
        PartialAssignment(rows, labels.astype(np.uint8)),
        model.window_batch_count + 1,
        model.window_cost + abs(float(costs.min(axis=0).sum())),
        model.previous_window_cost,
    )


def _apply_batch(batch_points: Floats, state: State) -> tuple[Floats, BatchModel]:
    """Return the centroids and the model after the batch of the assign step `state`."""
    model, centroids = get_batch_model(state), state.centroids
    sizes = np.bincount(model.batch.labels, minlength=len(centroids))
    sums = np.eye(len(centroids)).take(model.batch.labels, axis=1) @ batch_points
    counts = model.counts + sizes
    # One move by sum(x - c) / count equals a move by (x - c) / count for each point in turn.
    displacements = (sums - sizes[:, None] * centroids) / np.maximum(counts, 1)[:, None]
    return centroids + displacements, replace(model, counts=counts)


def _draw_distinct_rows(point_count: int, size: int, rng: Rng) -> Integers:
    """Return up to `size` distinct rows in ascending order. On large data, they are stratified."""
    if point_count <= max(size, MAX_MEASURED_POINTS):
        return rng.sample_indices(point_count, size)
    edges = np.arange(size + 1) * point_count // size
    return np.asarray(
        edges[:-1] + (rng.draw_uniform(size) * (edges[1:] - edges[:-1])).astype(np.intp)
    )


def _create_sse_estimator(points: Floats, seed: int | None) -> Callable[[Floats], float]:
    """Return a function from centroids to the SSE with each point at its nearest centroid.

    The value is only displayed. The algorithm does not use it.
    """
    rows = _draw_distinct_rows(len(points), MAX_MEASURED_POINTS, Rng(seed, "measurement"))
    sample_points = _take_rows(points, rows)
    origin = estimate_median(sample_points)
    sample = WeightedSample.from_points(sample_points, origin, 1.0, np.float64)
    weight = len(points) / len(rows)
    return lambda centroids: float(sample.compute_point_costs(centroids - origin).sum() * weight)
