"""The k-means loop (Lloyd's algorithm)."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import ClassVar, Protocol

from asciikmeans.arrays import Floats
from asciikmeans.engine.algorithm import Algorithm, Capability
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.state import Phase, State
lazy from asciikmeans.engine.search.medoid_optimizer import MedoidOptimizer
lazy from asciikmeans.engine.search.optimizer import Optimizer
lazy from asciikmeans.engine.search.spherical_optimizer import SphericalOptimizer


class LloydSteps(Protocol):
    """The assign and update steps of a run in progress."""

    def assign_points(self, iteration: int) -> State: ...

    def update_centroids(self, iteration: int) -> State: ...


class KMeans(Algorithm):
    """Lloyd's algorithm: assign points to the nearest centroid, then recompute the centroids."""

    name = "kmeans"
    phase_names: ClassVar[Mapping[Phase, str]] = {
        "start": "initialize",
        "assign": "assign",
        "update": "update",
    }
    capabilities = frozenset(Capability)

    @property
    def title(self) -> str:
        return "k-means"

    def is_valid_convergence(self, state: State) -> bool:
        return state.is_assign and not state.moved

    def create_optimizer(self, points: Floats, parameters: Parameters) -> Optimizer | None:
        if parameters.center.is_data_point and parameters.metric.is_norm:
            return MedoidOptimizer(points, parameters.metric)
        if parameters.is_spherical:
            return SphericalOptimizer(points)
        is_standard = parameters.metric is EUCLIDEAN and parameters.center.is_mean
        return Optimizer(points) if is_standard else None

    def create_steps(self, points: Floats, state: State, parameters: Parameters) -> LloydSteps:
        return Clustering(points, state.centroids, state.labels, parameters)

    def resume_from_state(
        self, points: Floats, state: State, parameters: Parameters, seed: int | None
    ) -> Iterator[State]:
        steps = self.create_steps(points, state, parameters)
        if state.is_assign:
            yield steps.update_centroids(state.iteration)
        first_iteration, last_iteration = state.iteration + 1, state.iteration + parameters.max_iter
        yield from run_lloyd_iterations(
            steps, first_iteration, last_iteration, state.is_assign or state.is_update
        )


def run_lloyd_iterations(
    steps: LloydSteps, first_iteration: int, last_iteration: int, updated_before: bool
) -> Iterator[State]:
    """Yield assign and update states until convergence, a cycle or `last_iteration`.

    An assign step with no label changes counts as convergence only after an update.
    `updated_before` indicates whether one preceded `first_iteration`.
    """
    iteration_by_centroids: dict[bytes, int] = {}
    for iteration in range(first_iteration, last_iteration + 1):
        # Assign step: label each point with its nearest centroid.
        assigned = steps.assign_points(iteration)
        if assigned.moved == 0 and (iteration > first_iteration or updated_before):
            yield replace(assigned, converged=True)
            return
        yield assigned

        # Update step: move each centroid to the center of its cluster.
        updated = steps.update_centroids(iteration)
        if iteration == last_iteration:
            yield replace(updated, stopped="max_iter")
            return
        # If the center does not minimize the metric's cost, the centroids can cycle forever.
        period = iteration - iteration_by_centroids.setdefault(
            updated.centroids.tobytes(), iteration
        )
        if period > 1:
            yield replace(updated, stopped="cycle")
            return
        yield updated
