"""This module generates the questions of `--ask`, with worked answers."""

import math
from collections.abc import Callable, Sequence
from fractions import Fraction
from string import ascii_uppercase
from typing import NamedTuple

from asciikmeans.engine.rng import Rng
from asciikmeans.exporters.worksheets.number_format import format_decimal, format_rounded
from asciikmeans.exporters.worksheets.solution import Solution, compute_cost
from asciikmeans.text import join_with_and


class ExtraQuestion(NamedTuple):
    """The text of a question, and the lines of its worked answer."""

    text: str
    answer_lines: list[str]


def generate_seeding_question(solution: Solution, rng: Rng) -> ExtraQuestion:
    """Ask for the probability that k-means++ draws a given point as the last centroid."""
    points, parameters = solution.points, solution.parameters
    chosen_rows = [points.index(centroid) for centroid in solution.initial_centroids[:-1]]
    row = _draw_row([row for row in range(len(points)) if row not in chosen_rows], rng)
    weights = [
        min(compute_cost(point, points[chosen_row], parameters) for chosen_row in chosen_rows)
        for point in points
    ]
    if not parameters.metric.is_squared:  # the engine squares the distances of every metric
        weights = [weight**2 for weight in weights]
    total, name = sum(weights, Fraction()), ascii_uppercase[row]
    probability = weights[row] / total
    chosen_names = join_with_and([ascii_uppercase[row] for row in chosen_rows])
    return ExtraQuestion(
        f"Suppose that k-means++ has chosen only {chosen_names} so far. It draws each point with "
        f"probability proportional to its squared {parameters.metric.name.title()} distance to "
        f"the nearest chosen centroid. What is the probability that it draws {name} next?",
        [
            f"k-means++ after {chosen_names}: D² from A on is "
            f"{'+'.join(map(str, weights))} = {total}",
            f"  P({name}) = {weights[row]}/{total}"
            + (f" = {probability}" if probability.denominator != total else "")
            + f" {format_rounded(float(probability), 3)}",
        ],
    )


def generate_silhouette_question(solution: Solution, rng: Rng) -> ExtraQuestion:
    """Ask for the silhouette value of one point in the final clusters."""
    labels, cluster_rows = solution.iterations[-1].labels, solution.iterations[-1].cluster_rows
    # The silhouette of a singleton is 0 by convention, which leaves nothing to calculate.
    row = _draw_row([row for row, label in enumerate(labels) if len(cluster_rows[label]) > 1], rng)
    name, means, lines = ascii_uppercase[row], [], []
    for cluster, rows in enumerate(cluster_rows):
        other_rows = [other_row for other_row in rows if other_row != row]
        mean, calculation = _compute_mean_distance(solution, row, other_rows)
        means.append(mean)
        members = "".join(ascii_uppercase[other_row] for other_row in other_rows)
        lines.append(f"  mean distance to {members} (cluster {cluster}): {calculation}")
    a = means.pop(labels[row])
    b = min(means)
    silhouette = (b - a) / max(a, b)
    return ExtraQuestion(
        f"For the final clusters, calculate the silhouette value of {name}, s = (b - a) / "
        f"max(a, b), to two decimals. Here a is its mean {solution.parameters.metric.name.title()} "
        "distance to the other points of its cluster, and b is its smallest mean distance to the "
        "points of another cluster.",
        [
            f"Silhouette of {name}:",
            *lines,
            f"  a {format_rounded(a, 3)}, b {format_rounded(b, 3)}, "
            f"s({name}) = (b - a)/max(a, b) {format_rounded(silhouette, 2)}",
        ],
    )


EXTRA_QUESTIONS: dict[str, Callable[[Solution, Rng], ExtraQuestion]] = {
    "kmeans++": generate_seeding_question,
    "silhouette": generate_silhouette_question,
}


def _compute_mean_distance(
    solution: Solution, row: int, other_rows: Sequence[int]
) -> tuple[float, str]:
    """Return the mean unsquared distance from `row` to `other_rows`, and its calculation."""
    points, is_squared = solution.points, solution.parameters.metric.is_squared
    costs = [compute_cost(points[row], points[other], solution.parameters) for other in other_rows]
    mean = sum(map(math.sqrt if is_squared else float, costs)) / len(costs)
    terms = "+".join(f"{'√' * is_squared}{format_decimal(cost)}" for cost in costs)
    return mean, f"({terms})/{len(costs)} {format_rounded(mean, 3)}"


def _draw_row(rows: Sequence[int], rng: Rng) -> int:
    return rows[rng.draw_integer(len(rows))]
