"""This module computes the arithmetic of a run in exact fractions, for every kind of worksheet."""

from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from asciikmeans.arrays import Floats
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.state import State

type ExactPoint = tuple[Fraction, ...]


class CentroidUpdate(NamedTuple):
    """One cluster's members, their coordinate sums and the centroid that results."""

    member_rows: list[int]
    coordinate_sums: ExactPoint
    centroid: ExactPoint
    is_relocated: bool  # the cluster was empty, and its centroid moved onto a point


class Update(NamedTuple):
    """An update step has one entry per cluster, and the objective after the centroids move."""

    clusters: list[CentroidUpdate]
    objective: Fraction


class Iteration(NamedTuple):
    """An assignment step and the update step, if any, that follows it."""

    number: int
    centroids: list[ExactPoint]
    costs: list[list[Fraction]]  # (n, k); squared distances for the Euclidean metric
    labels: list[int]
    tied_rows: list[int]
    moved_rows: list[int]
    update: Update | None = None

    @property
    def assigned_costs(self) -> list[Fraction]:
        return [costs[label] for costs, label in zip(self.costs, self.labels, strict=True)]

    @property
    def objective(self) -> Fraction:
        """The objective after the assignment step."""
        return sum(self.assigned_costs, Fraction())

    @property
    def cluster_rows(self) -> list[list[int]]:
        return _group_rows(self.labels, len(self.centroids))


class Solution(NamedTuple):
    """The exact points, initialization and iterations of a run."""

    parameters: Parameters
    points: list[ExactPoint]
    initial_labels: list[int] | None  # None if the run starts from centroids
    iterations: list[Iteration]
    is_converged: bool

    @property
    def initial_centroids(self) -> list[ExactPoint]:
        return self.iterations[0].centroids


def compute_solution(
    coordinates: Floats, states: Sequence[State], parameters: Parameters
) -> Solution:
    """Recompute `states` exactly. Labels come from `states`, so the result matches the player."""
    points = convert_to_fractions(coordinates)
    iterations: list[Iteration] = []
    initial_state = [state for state in states if state.is_initialization][-1]
    centroids, initial_labels = convert_to_fractions(initial_state.centroids), None
    if initial_state.labels is not None:
        initial_labels = initial_state.labels.tolist()
        update = _compute_update(points, centroids, initial_state, parameters)
        centroids = [cluster.centroid for cluster in update.clusters]
    for state in states:
        if state.is_assign:
            iterations.append(_compute_assignment(points, centroids, state, parameters))
        elif not state.is_initialization:
            update = _compute_update(points, centroids, state, parameters)
            centroids = [cluster.centroid for cluster in update.clusters]
            iterations[-1] = iterations[-1]._replace(update=update)
    return Solution(parameters, points, initial_labels, iterations, states[-1].converged)


def compute_cost(point: ExactPoint, other: ExactPoint, parameters: Parameters) -> Fraction:
    """Return the squared Euclidean distance or the Manhattan distance between two points."""
    power = parameters.metric.power
    assert power is not None
    return sum((abs(a - b) ** power for a, b in zip(point, other, strict=True)), Fraction())


def convert_to_fractions(points: Floats) -> list[ExactPoint]:
    """Return `points` (n, d) as fractions of their decimal representations, not binary values."""
    return [tuple(Fraction(repr(value)) for value in row) for row in points.tolist()]


def _compute_assignment(
    points: list[ExactPoint], centroids: list[ExactPoint], state: State, parameters: Parameters
) -> Iteration:
    assert state.labels is not None
    return Iteration(
        state.iteration,
        centroids,
        [[compute_cost(point, centroid, parameters) for centroid in centroids] for point in points],
        state.labels.tolist(),
        state.tied.tolist(),
        [] if state.moved_from is None else state.movers.tolist(),
    )


def _compute_update(
    points: list[ExactPoint], centroids: list[ExactPoint], state: State, parameters: Parameters
) -> Update:
    assert state.labels is not None
    labels, relocations, clusters = state.labels.tolist(), dict(state.relocated), []
    for cluster, rows in enumerate(_group_rows(labels, len(centroids))):
        columns = list(zip(*(points[row] for row in rows), strict=True))
        centroid = centroids[cluster]
        if cluster in relocations:
            centroid = points[relocations[cluster]]
        elif rows:
            centroid = tuple(map(parameters.center.compute_exact_coordinate, columns))
        sums = tuple(sum(column, Fraction()) for column in columns)
        clusters.append(CentroidUpdate(rows, sums, centroid, cluster in relocations))
    costs = (
        compute_cost(point, clusters[label].centroid, parameters)
        for point, label in zip(points, labels, strict=True)
    )
    return Update(clusters, sum(costs, Fraction()))


def _group_rows(labels: list[int], k: int) -> list[list[int]]:
    return [[row for row, label in enumerate(labels) if label == cluster] for cluster in range(k)]
