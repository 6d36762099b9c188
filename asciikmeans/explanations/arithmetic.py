"""Worked calculations of distances and cluster centers, with the values substituted."""

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.coordinate_text import find_top_columns, format_coordinates
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.explanations.explanation import Calculation, Explanation
from asciikmeans.explanations.facts import compute_point_assignment
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Step
from asciikmeans.text import (
    format_centroid_label,
    format_count,
    format_number,
    join_with_and,
    pad_to_equal_decimals,
)

MISSING_METRIC_MESSAGE = "Distances need the run's own distance function, which is not saved."
_MAX_FORMULA_TERMS = 4


def explain_point_distances(step: Step, row: int, name: str, config: RunConfig) -> Explanation:
    """Explain the distances from the point `row`, labeled `name`, to its nearest 24 centroids.

    The calculations are ordered by increasing distance.
    """
    dataset = step.dataset
    if not config.has_metric:
        return Explanation(f"{name}.", (MISSING_METRIC_MESSAGE,))
    assignment = compute_point_assignment(step, row, config.parameters)
    name += f": nearest is {format_centroid_label(assignment.nearest_clusters[0])}"
    if len(assignment.nearest_clusters) > 1:
        name += (
            f" ({join_with_and(list(map(format_centroid_label, assignment.nearest_clusters)))} "
            "tie; the lowest cluster number wins)"
        )
    if assignment.cluster is not None and assignment.cluster != assignment.nearest_clusters[0]:
        name += f", but it is still in {format_centroid_label(assignment.cluster)}"
    if dataset.scaling:
        name += "; values are z-scores"

    distance_texts = format_distinct_distances(
        assignment.distances, len(assignment.nearest_clusters)
    )
    other_clusters = [
        cluster_index
        for cluster_index in np.argsort(assignment.distances).tolist()
        if cluster_index not in assignment.nearest_clusters
    ]
    calculations = []
    for cluster in [*assignment.nearest_clusters, *other_clusters][:24]:
        endpoints = dataset.coordinates[row], step.state.centroids[cluster]
        formula = format_distance_formula(*endpoints, config.parameters.metric)
        calculations.append(
            Calculation(f"to {format_centroid_label(cluster)}:", formula, distance_texts[cluster])
        )
    legend = ("Each is 1 - x.c / (|x| |c|).",) if config.parameters.metric.is_angular else ()
    return Explanation(f"{name}." if legend else name, legend, calculations=tuple(calculations))


def explain_centroid_calculation(
    step: Step, cluster: int, name: str, config: RunConfig
) -> Explanation:
    """Explain how the center of `cluster`, labeled `name`, is computed from its points."""
    dataset, state = step.dataset, step.state
    rows = np.flatnonzero(state.labels == cluster) if state.labels is not None else np.empty(0, int)
    if not len(rows):
        return Explanation(f"{name} has no points.")
    point_texts = [format_coordinates(dataset, point) for point in dataset.coordinates[rows[:14]]]
    overflow_text = (
        f" and {len(rows) - len(point_texts):,} more" if len(rows) > len(point_texts) else ""
    )
    sentences = (
        format_center_calculation(step, cluster, config),
        f"\nThey are {' '.join(point_texts)}{overflow_text}",
    )
    return Explanation(f"{name} has {format_count(len(rows), 'point')}.", sentences)


def format_center_calculation(step: Step, cluster: int, config: RunConfig) -> str:
    """Return a sentence with the calculation of the center of the non-empty `cluster`."""
    dataset, rows = step.dataset, np.flatnonzero(step.state.labels == cluster)
    center, formula = config.parameters.center, config.parameters.center.definition
    if config.parameters.is_spherical:
        total = normalize_vectors(dataset.coordinates[rows]).sum(axis=0)
        length = float(np.linalg.norm(total))
        return (
            "Its points' mean direction is the sum of their unit vectors over its length, "
            f"{format_vector(dataset, total)} / {format_number(length)} = "
            f"{format_vector(dataset, total / (length or 1))}."
        )
    if center.is_mean:
        column_sums = dataset.points.T.take(rows, axis=1).sum(axis=1)
        formula += (
            f", ({_join_terms([format_number(total) for total in column_sums], ', ')}) / "
            f"{len(rows):,}"
        )
    if center.is_data_point and not config.has_metric:
        return MISSING_METRIC_MESSAGE
    coordinates = center.compute_center(
        dataset.coordinates.T.take(rows, axis=1), config.parameters.metric
    )
    if center.is_data_point:
        row = int(rows[(dataset.coordinates[rows] == coordinates).all(axis=1).argmax()])
        total_distance = format_number(
            float(
                config.parameters.metric.compute_distances(
                    dataset.coordinates[rows], coordinates[None]
                ).sum()
            )
        )
        name = dataset.get_row_name(row)
        return f"Its points' {center.name} is {name}, {formula}: {total_distance}."
    return f"Its points' {center.name} is {formula} = {format_coordinates(dataset, coordinates)}."


def format_vector(dataset: Dataset, vector: Floats) -> str:
    """Format the leading values of `vector` without unit conversion, or its heaviest terms."""
    texts = [format_number(value) for value in vector[: _MAX_FORMULA_TERMS + 1].tolist()]
    if dataset.kind.is_text:
        columns = find_top_columns(vector, 2)
        texts = [*(f"{dataset.columns[i]} {format_number(vector[i])}" for i in columns), "..."]
    return f"({_join_terms(texts, ', ')})"


def format_distinct_distances(distances: Floats, nearest_count: int) -> list[str]:
    """Format the (k,) `distances` with enough digits to avoid an apparent tie for the minimum.

    `nearest_count` is the number of centroids that are tied for the minimum.
    """
    for extra_digits in range(9):
        texts = [
            format_number(distance, max(distances.min(), min(distances.max(), 1)), extra_digits)
            for distance in distances.tolist()
        ]
        if texts.count(texts[distances.argmin()]) <= nearest_count:
            break
    return pad_to_equal_decimals(texts)


def format_parenthesized_point(dataset: Dataset, row: int) -> str:
    """Format the coordinates of the point `row` in parentheses, even in one dimension."""
    text = format_coordinates(dataset, dataset.coordinates[row])
    return f"({text})" if len(dataset.columns) == 1 else text


def format_distance_formula(point: Floats, centroid: Floats, metric: Metric) -> str:
    """Return the distance formula for `point` and `centroid`, up to its last equals sign.

    The result is empty unless `metric` is angular or its power is 1 or 2.
    """
    if metric.is_angular:
        length, centroid_length = (
            format_number(float(np.linalg.norm(vector))) for vector in (point, centroid)
        )
        return f"1 - {format_number(float(point @ centroid))} / ({length} * {centroid_length}) ="
    if metric.power not in (1, 2):
        return ""
    pairs = list(
        zip(
            point[: _MAX_FORMULA_TERMS + 1].tolist(),
            centroid[: _MAX_FORMULA_TERMS + 1].tolist(),
            strict=True,
        )
    )
    # Show the coordinates only if their rounded values still reproduce the differences.
    rounding_errors = [
        abs(float(format_number(a)) - float(format_number(b)) - (a - b)) for a, b in pairs
    ]
    if len(point) <= 2 and max(rounding_errors) <= 0.01 * np.abs(point - centroid).max():
        terms = [
            f"{format_number(a)} {'+' if b < 0 else '-'} {format_number(abs(b))}" for a, b in pairs
        ]
        squares = [f"({term})^2" for term in terms]
    else:
        terms = [format_number(abs(a - b)) for a, b in pairs]
        squares = [f"{term}^2" for term in terms]
    if metric.power == 1 or len(point) == 1:
        return _join_terms([f"|{term}|" for term in terms], " + ") + " ="
    squared_distance = format_number(float(np.square(point - centroid).sum()))
    return f"sqrt({_join_terms(squares, ' + ')}) = sqrt({squared_distance}) ="


def _join_terms(terms: list[str], separator: str) -> str:
    """Join the first `_MAX_FORMULA_TERMS` of `terms`, with an ellipsis for any others."""
    return separator.join(
        terms if len(terms) <= _MAX_FORMULA_TERMS else [*terms[:_MAX_FORMULA_TERMS], "..."]
    )
