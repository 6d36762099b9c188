"""Build the validation inputs, ordered from simple cases to edge cases."""

from itertools import chain
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from asciikmeans import textbook
from asciikmeans.checker.execution.conventions import CallInput
from asciikmeans.engine.rng import Rng

_DEFAULT_RUN_COUNT = 10
_SLOW_CASE_MAX_ITERATIONS = 60


class ValidationCase(NamedTuple):
    """A named list of inputs. End-to-end cases have several, as initialization is random."""

    name: str
    inputs: list[CallInput]


def build_input(points: ArrayLike, centroids: ArrayLike, dtype: type = float) -> CallInput:
    point_array: NDArray[Any] = np.array(points, dtype)
    centroid_array: NDArray[Any] = np.array(centroids, dtype)
    return CallInput(point_array, centroid_array, textbook.assign(point_array, centroid_array))


def generate_random_input(
    k: int, column_count: int, point_count: int = 24, seed: int = 0
) -> CallInput:
    """Return `point_count` uniform random points, with a centroid near each of the first `k`."""
    rng = Rng(seed, f"case {k} {column_count}")
    points = (rng.draw_uniform(point_count, column_count) * 20 - 10).round(2)
    return build_input(points, (points[:k] + 0.05).round(2))


def generate_separated_input(seed: int) -> CallInput:
    """Return 30 points in three clear groups, which neither column separates alone."""
    offsets = Rng(seed, "separated").draw_uniform(30, 2) * 4 - 2
    points = (np.tile([(-5, -5), (-5, 7), (7, -5)], (10, 1)) + offsets).round(2)
    return build_input(points, points[:3])._replace(seed=seed)


def build_step_cases() -> list[ValidationCase]:
    eight_points = [[1, 1], [2, 7], [9, 2], [1, 3], [8, 1], [3, 9], [5, 1], [2, 9]]
    three_centroids = [[9, 3], [2, 2], [1, 9]]
    random_input = generate_random_input(3, 2, 12)
    input_by_name = {
        "four points": build_input([[1, 2], [3, 6], [8, 7], [10, 3]], [[2, 1], [8, 5]]),
        "three clusters": build_input(eight_points, three_centroids),
        "a diagonal": build_input([[3, 3], [0, 1], [9, 3], [1, 7], [5, -4]], [[0, 0], [8, 3]]),
        "integers": build_input(eight_points, three_centroids, int),
        "negative numbers": random_input,
        "three columns": generate_random_input(2, 3, 9),
        "six columns": generate_random_input(3, 6),
        "one column": build_input([[2], [3], [4], [10], [12], [25]], [[1.0], [11.5]]),
        "five clusters": generate_random_input(5, 2),
        "twelve clusters": generate_random_input(12, 2, 40),
        "a cluster of one point": build_input([[1, 1], [2, 3], [1, 4], [9, 8]], [[2, 2], [8, 6]]),
        "a duplicate point": build_input(
            [[1, 1], [7, 5], [1, 1], [4, 2], [9, 6]], [[2, 2], [8, 4]]
        ),
        "a tie": build_input([[1, 2], [4, 3], [7, 2], [0, 4], [8, 5]], [[2, 3], [6, 3]]),
        "small numbers": build_input(random_input.points / 1000, random_input.centroids / 1000),
        "large numbers": build_input(random_input.points * 1000, random_input.centroids * 1000),
        "many points": generate_random_input(4, 2, 150),
        "an empty cluster": build_input([[1, 1], [2, 3], [8, 2], [9, 4]], [[1, 2], [5, 9], [8, 3]]),
    }
    return [ValidationCase(name, [call_input]) for name, call_input in input_by_name.items()]


def build_kmeans_cases() -> list[ValidationCase]:
    """Return end-to-end cases near the origin, so that initialization in [0, 1] also works."""
    two_cluster_points = [[-6, -3], [-5, -5], [-2, -4], [-7, 1], [4, 5], [6, 2], [9, 6]]
    five_points = [[-8, -3], [-3, 7], [1, -6], [6, 5], [9, -2]]
    offsets = np.arange(30.0)
    # On a line, a cluster boundary moves one or two points per iteration. The distant cluster
    # converges immediately.
    line_points = np.column_stack(
        [offsets * 10 + offsets**2 / 3 - 200, offsets * 7 % 11 - 5]
    ).round()
    group_points = np.column_stack([offsets[:14] * 3 % 7, offsets[:14] * 2 - 13])
    # A farthest-first initialization reaches the first position second, and the other last.
    early_inputs = [
        _build_shuffled_case(
            name, np.vstack([line_points, group_points + position]), 3, 8, _SLOW_CASE_MAX_ITERATIONS
        ).inputs
        for name, position in (("one group converges early", (-900, 0)), ("beside", (85, 330)))
    ]
    return [
        _build_shuffled_case("two groups", np.array(two_cluster_points, float), 2, run_count=6),
        _build_shuffled_case("integers", np.array(two_cluster_points), 2, run_count=3),
        _build_shuffled_case("no clear groups", generate_random_input(3, 2, 30).points, 3),
        _build_shuffled_case(
            "three columns", generate_random_input(2, 3, 16).points, 2, run_count=3
        ),
        _build_shuffled_case("six columns", generate_random_input(3, 6, 30).points, 3, run_count=3),
        _build_shuffled_case("five clusters", generate_random_input(5, 2).points, 5, run_count=4),
        _build_shuffled_case(
            "slow to converge", line_points, 3, max_iterations=_SLOW_CASE_MAX_ITERATIONS
        ),
        ValidationCase(
            "one group converges early", list(chain.from_iterable(zip(*early_inputs, strict=True)))
        ),
        _build_shuffled_case("few points", np.array(five_points, float), 4, run_count=16),
    ]


def _build_shuffled_case(
    name: str,
    points: NDArray[Any],
    k: int,
    run_count: int = _DEFAULT_RUN_COUNT,
    max_iterations: int = 30,
) -> ValidationCase:
    """Return a case of `run_count` shuffled, alternately negated copies of `points`.

    This varies the initial centroids even if the initialization is deterministic or seeded.
    """
    call_inputs = []
    for seed in range(run_count):
        order = np.argsort(Rng(seed, name).draw_uniform(len(points)))
        shuffled = points[order] * (-1 if seed % 2 else 1) + 0  # Adding 0 normalizes -0.0.
        centroids = shuffled[:k]
        call_inputs.append(
            CallInput(
                shuffled, centroids, textbook.assign(shuffled, centroids), seed, max_iterations
            )
        )
    return ValidationCase(name, call_inputs)
