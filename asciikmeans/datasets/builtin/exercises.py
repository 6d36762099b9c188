"""This module generates seeded k-means problems that are small enough to solve by hand."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np

from asciikmeans import textbook
from asciikmeans.arrays import Floats, Integers
from asciikmeans.datasets.builtin.catalog import generate_point_names
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.kmeans.generator import kmeans
from asciikmeans.engine.rng import Rng
from asciikmeans.errors import UsageError
from asciikmeans.work import Progress, Work


def generate_exercise(k: int | None, seed: int) -> Dataset:
    """Return 6 to 10 integer points that take 3 or 4 iterations, with no tie or empty cluster."""
    rng = Rng(seed, "exercise")
    default_k = 2 + rng.draw_integer(2)
    k = k if k is not None and 2 <= k <= 4 else default_k
    while True:
        cells = rng.sample_indices(100, 6 + rng.draw_integer(5))
        points = np.column_stack(np.divmod(cells, 10)) + 1.0
        initial_centroids = points[rng.sample_indices(len(points), k)]
        states = list(kmeans(points, k, init=initial_centroids))
        # With only two iterations no point would ever change cluster, which teaches little.
        if 3 <= states[-1].iteration <= 4 and not any(len(s.tied) or s.empty for s in states):
            names = generate_point_names(len(points))
            return Dataset(
                "exercise",
                points,
                ("x", "y"),
                names,
                seed=seed,
                k=k,
                initial_centroids=initial_centroids,
            )


PROBLEM_ITERATIONS = 3  # two that move the centroids, and one that confirms convergence
MAX_COPIES = 500
PROBLEM_METRICS = ("euclidean", "manhattan")
MAX_PROBLEM_COORDINATE = 10
_POINT_COUNT_BY_K = {2: 7, 3: 8, 4: 9}
_MAX_PERTURBATIONS = 600  # per search, before restarting from new random points


class Problem(NamedTuple):
    """A problem has integer points, k of them initial centroids. Centers are multiples of 0.5."""

    points: Floats
    initial_centroids: Floats


def generate_problems(
    problem_count: int, k: int, seed: int, metric_name: str = "euclidean"
) -> Work[list[Problem]]:
    """Return `problem_count` distinct problems that take `PROBLEM_ITERATIONS`, with no ties."""
    if metric_name not in PROBLEM_METRICS:
        raise UsageError(
            f"Worksheets for a class need --metric euclidean or manhattan, not {metric_name!r}."
        )
    if k not in _POINT_COUNT_BY_K:
        raise UsageError(f"Worksheets for a class need a k of 2, 3 or 4, not {k}.")
    rng, problems = Rng(seed, "problems"), dict[bytes, Problem]()
    while len(problems) < problem_count:
        yield Progress("setting problems", len(problems) / problem_count)
        if (points := _search_problem_points(k, metric_name, rng)) is not None:
            sorted_points = points[np.lexsort(points.T[::-1])]  # by x, then y
            problems[sorted_points.tobytes()] = Problem(sorted_points, points[:k])
    return list(problems.values())


def _search_problem_points(k: int, metric_name: str, rng: Rng) -> Floats | None:
    """Hill-climb from random points to a zero penalty for `k`, or return None on failure."""
    point_count = _POINT_COUNT_BY_K[k]
    points = (rng.draw_integers(MAX_PROBLEM_COORDINATE, point_count, 2) + 1).astype(np.float64)
    penalty = _compute_problem_penalty(points, k, metric_name)
    for row, axis, step in (
        (rng.draw_uniform(_MAX_PERTURBATIONS, 3) * (point_count, 2, 4)).astype(int).tolist()
    ):
        candidate = points.copy()
        candidate[row, axis] += (-2, -1, 1, 2)[step]
        if (
            candidate.min() >= 1
            and candidate.max() <= MAX_PROBLEM_COORDINATE
            and (candidate_penalty := _compute_problem_penalty(candidate, k, metric_name))
            <= penalty
        ):
            points, penalty = candidate, candidate_penalty
        if not penalty:
            return points
    return None


def _compute_problem_penalty(points: Floats, k: int, metric_name: str) -> int:
    """Return a weighted count of the features that make `points` hard to cluster by hand."""
    iterate, power = (textbook.kmeans, 2) if metric_name == "euclidean" else (_iterate_kmedians, 1)
    iterations = list(islice(iterate(points, points[:k]), PROBLEM_ITERATIONS))
    centroids = np.array([points[:k], *(centers for _, centers in iterations)])
    costs = np.sort((np.abs(points[:, None] - centroids[:, None]) ** power).sum(axis=3), axis=2)
    tie_count = np.count_nonzero(costs[..., 0] == costs[..., 1])
    empty_count = sum(k - len(set(labels.tolist())) for labels, _ in iterations)
    duplicate_count = len(points) - len(set(map(tuple, points.tolist())))
    non_half_count = np.count_nonzero(centroids % 0.5)
    return int(
        8 * abs(len(iterations) + 1 - PROBLEM_ITERATIONS)
        + 2 * (tie_count + empty_count + duplicate_count)
        + non_half_count
    )


def _iterate_kmedians(points: Floats, centroids: Floats) -> Iterator[tuple[Integers, Floats]]:
    """Yield what `textbook.kmeans` does, for Manhattan distance and medians.

    The search evaluates thousands of candidates, for which the engine's setup is too slow.
    """
    previous_labels = None
    while True:
        labels = np.abs(points[:, None] - centroids).sum(axis=2).argmin(axis=1)
        if previous_labels is not None and np.array_equal(labels, previous_labels):
            return
        centroids, previous_labels = centroids.copy(), labels
        for cluster in set(labels.tolist()):
            members = np.sort(points[labels == cluster], axis=0)
            centroids[cluster] = (members[(len(members) - 1) // 2] + members[len(members) // 2]) / 2
        yield labels, centroids
