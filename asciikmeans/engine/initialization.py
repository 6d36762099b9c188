"""Centroid initializers. Each yields either one state or one state per centroid."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.engine.kmeans.clustering import build_state_from_labels
from asciikmeans.engine.kmeans_plus_plus import sample_kmeans_plus_plus
from asciikmeans.engine.nearest import find_farthest_row
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.state import State


def compute_selection_probabilities(distances: Floats) -> Floats:
    """Return the k-means++ probabilities, proportional to the squares of `distances` (n,)."""
    max_distance = distances.max()
    weights = np.square(distances / max_distance) if max_distance else np.ones(len(distances))
    weights /= weights.sum()
    return np.asarray(weights)


def initialize_kmeans_plus_plus(
    points: Floats, k: int, rng: Rng, parameters: Parameters
) -> Iterator[State]:
    scale = 0.0

    def compute_costs(rows: Integers) -> Floats:
        nonlocal scale
        distances = parameters.metric.compute_distances(points, points[rows])
        scale = scale or float(distances.max()) or 1.0  # so that the squares stay in range
        return np.square(distances / scale)

    rows, chances = [], np.broadcast_to(1 / len(points), len(points))
    weights, uniform_samples = np.ones(len(points)), rng.draw_uniform(k, 1, 1)
    for (row,), (costs,) in sample_kmeans_plus_plus(compute_costs, weights, uniform_samples):
        rows.append(int(row))
        state = State("start", 0, points[rows], picked=int(row), picked_chance=float(chances[row]))
        if len(rows) < k:
            chances = compute_selection_probabilities(np.sqrt(costs))
            state = replace(state, chances=chances)
        yield state


def initialize_farthest_first(
    points: Floats, k: int, rng: Rng, parameters: Parameters
) -> Iterator[State]:
    rows = [rng.draw_integer(len(points))]
    nearest_distances = np.full(len(points), np.inf)
    yield State("start", 0, points[rows], picked=rows[-1])
    while len(rows) < k:
        nearest_distances = np.minimum(
            nearest_distances, parameters.metric.compute_distances(points, points[rows[-1:]])[0]
        )
        rows.append(find_farthest_row(points, nearest_distances, parameters.metric))
        yield State("start", 0, points[rows], picked=rows[-1])


def initialize_random_points(
    points: Floats, k: int, rng: Rng, parameters: Parameters
) -> Iterator[State]:
    """Yield one state whose centroids are `k` distinct random rows of `points`."""
    rows: list[int] = []
    candidate_rows = np.arange(len(points))
    while len(rows) < k:
        row = int(candidate_rows[rng.draw_integer(len(candidate_rows))])
        if (points[rows] == points[row]).all(axis=1).any():
            # Remove all duplicates of a chosen point, or they could be drawn repeatedly.
            candidate_rows = candidate_rows[(points[candidate_rows] != points[row]).any(axis=1)]
        else:
            rows.append(row)
    yield State("start", 0, points[rows])


def initialize_random_partition(
    points: Floats, k: int, rng: Rng, parameters: Parameters
) -> Iterator[State]:
    labels = rng.draw_integers(k, len(points)).astype(np.uint8)
    # Give each cluster one point, so that none is initially empty.
    labels[rng.sample_indices(len(points), k)] = np.argsort(rng.draw_uniform(k))
    yield build_state_from_labels(points, labels, k, parameters)


def initialize_in_bounding_box(
    points: Floats, k: int, rng: Rng, parameters: Parameters
) -> Iterator[State]:
    low, high = points.min(axis=0), points.max(axis=0)
    yield State("start", 0, low + (high - low) * rng.draw_uniform(k, points.shape[1]))


def initialize_in_unit_box(
    points: Floats, k: int, rng: Rng, parameters: Parameters
) -> Iterator[State]:
    yield State("start", 0, rng.draw_uniform(k, points.shape[1]))


class Initializer(NamedTuple):
    """An initialization function with its display text."""

    generate_states: Callable[[Floats, int, Rng, Parameters], Iterator[State]]
    summary: str
    result_description: str = ""  # for initializers that choose all centroids in one step
    uses_probabilities: bool = False  # whether it draws from `compute_selection_probabilities`


INITIALIZERS = {
    "kmeans++": Initializer(initialize_kmeans_plus_plus, "k-means++", uses_probabilities=True),
    "points": Initializer(
        initialize_random_points, "random data points", "They are data points sampled at random."
    ),
    "partition": Initializer(
        initialize_random_partition,
        "a random partition",
        "Points were assigned at random, so all {center}s are near the overall {center}.",
    ),
    "farthest": Initializer(initialize_farthest_first, "farthest-first traversal"),
    "box": Initializer(
        initialize_in_bounding_box,
        "uniform in the bounding box",
        "They are sampled uniformly in the data's bounding box.",
    ),
    "unit": Initializer(
        initialize_in_unit_box,
        "between 0 and 1",
        "They are sampled between 0 and 1, ignoring the data: a poor initialization.",
    ),
}
