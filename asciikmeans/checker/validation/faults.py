"""Detect violated invariants in results. A fault describes a symptom, not its cause."""

from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from math import isclose
from typing import NamedTuple

import numpy as np

from asciikmeans import textbook
from asciikmeans.arrays import Floats, Integers
from asciikmeans.checker.discovery.parameter_binding import ArgumentKind
from asciikmeans.checker.execution.conventions import CallInput
from asciikmeans.checker.execution.protocol import FailureKind
from asciikmeans.checker.execution.result_parser import (
    LabelLayout,
    iterate_result_parts,
    list_label_candidates,
)
from asciikmeans.checker.execution.submission import Attempt
from asciikmeans.text import format_number

# A tolerance-based stop condition may leave this fraction of the SSE to be reduced.
_CONVERGENCE_RELATIVE_TOLERANCE = 0.001


class FaultKind(Enum):
    """The invariant that a result violates."""

    CALL_FAILED = auto()
    NO_ANSWER = auto()
    MUTATED_POINTS = auto()
    WRONG_CLUSTER_COUNT = auto()
    WRONG_ASSIGNMENT = auto()
    WRONG_CENTROID = auto()
    COINCIDENT_CENTROIDS = auto()
    DUPLICATE_INITIAL_CENTROIDS = auto()
    WRONG_OBJECTIVE = auto()
    EMPTY_CLUSTER = auto()
    MUTATED_CENTROIDS = auto()
    PERMUTED_CENTROIDS = auto()
    WRONG_PREDICTION = auto()
    PREDICTION_FAILED = auto()
    ALWAYS_UNDEFINED = auto()
    TOO_FEW_STEPS = auto()
    IGNORED_K = auto()
    ALTERED_POINTS = auto()


PREDICTION_FAULTS = FaultKind.WRONG_PREDICTION, FaultKind.PREDICTION_FAILED
WARNING_FAULTS = (
    FaultKind.EMPTY_CLUSTER,
    FaultKind.MUTATED_CENTROIDS,
    FaultKind.PERMUTED_CENTROIDS,
    FaultKind.DUPLICATE_INITIAL_CENTROIDS,
    FaultKind.WRONG_OBJECTIVE,
    FaultKind.ALTERED_POINTS,
)


class Fault(NamedTuple):
    """A fault kind and the indices of the affected points or cluster."""

    kind: FaultKind
    indices: tuple[int, ...] = ()

    @property
    def is_warning(self) -> bool:
        return self.kind in WARNING_FAULTS


def are_centroids_close(first: Floats, second: Floats, points: Floats) -> bool:
    """Return whether `first` and `second` are equal, relative to the magnitude of `points`.

    The tolerance allows for float32 and for an epsilon added to a cluster size.
    """
    tolerance = 1e-5 * np.abs(points).max()
    if first.shape != second.shape:
        return False
    with np.errstate(all="ignore"):  # `np.allclose` is several times slower
        are_both_nan = np.isnan(first) & np.isnan(second)
        return bool(((np.abs(first - second) <= tolerance) | are_both_nan).all())


def compute_squared_distances(points: Floats, centroids: Floats) -> Floats:
    with np.errstate(all="ignore"):  # Submitted centroids may be huge or non-finite.
        return np.asarray(np.square(points[:, None] - centroids).sum(axis=2), float)


def find_assign_fault(attempt: Attempt) -> Fault | None:
    if fault := _find_call_fault(attempt):
        return fault
    assert attempt.labels is not None
    if misassigned_rows := _find_misassigned_rows(
        attempt.call_input.points, attempt.call_input.centroids, attempt.labels
    ):
        return Fault(FaultKind.WRONG_ASSIGNMENT, misassigned_rows)
    return Fault(FaultKind.MUTATED_POINTS) if attempt.mutated_arguments else None


def find_update_fault(attempt: Attempt) -> Fault | None:
    call_input, actual = attempt.call_input, attempt.centroids
    expected, nonempty_clusters = (
        textbook.update(call_input.points, call_input.labels, call_input.centroids),
        np.unique(call_input.labels),
    )
    has_empty = len(nonempty_clusters) < call_input.k
    if fault := _find_call_fault(attempt):
        is_due_to_empty_cluster = has_empty and fault.kind is not FaultKind.MUTATED_POINTS
        return (
            Fault(FaultKind.EMPTY_CLUSTER)
            if is_due_to_empty_cluster and not attempt.reply.has_process_exited
            else fault
        )
    assert actual is not None
    if len(actual) != call_input.k:
        return Fault(FaultKind.EMPTY_CLUSTER if has_empty else FaultKind.WRONG_CLUSTER_COUNT)
    if wrong_clusters := [
        cluster
        for cluster in nonempty_clusters.tolist()
        if not are_centroids_close(actual[cluster], expected[cluster], call_input.points)
    ]:
        if all(
            any(are_centroids_close(row, expected[cluster], call_input.points) for row in actual)
            for cluster in wrong_clusters
        ):
            return Fault(FaultKind.PERMUTED_CENTROIDS)
        kind = FaultKind.EMPTY_CLUSTER if has_empty else FaultKind.WRONG_CENTROID
        return Fault(kind, (wrong_clusters[0],))
    if not np.isfinite(actual).all():
        return Fault(FaultKind.EMPTY_CLUSTER)
    return (
        Fault(FaultKind.MUTATED_CENTROIDS)
        if ArgumentKind.CENTROIDS in attempt.mutated_arguments
        else None
    )


@lru_cache(512)
def find_kmeans_fault(attempt: Attempt) -> Fault | None:
    """Return the fault in `attempt`, or None if its result is a fixed point of both steps."""
    fault, call_input = _find_call_fault(attempt), attempt.call_input
    if fault and fault.kind is FaultKind.MUTATED_POINTS:
        return fault
    if not fault:
        labels, centroids = infer_final_clustering(attempt)
        fault = _find_final_clustering_fault(call_input, labels, centroids)
    failure = attempt.reply.failure
    if failure and failure.kind not in (FailureKind.EXCEPTION, FailureKind.INFINITE_LOOP):
        return fault
    suggests_empty_cluster = attempt.reply.divided_by_zero or (
        failure and not failure.is_type_mismatch and _has_empty_cluster(attempt)
    )
    if fault:
        is_complete = count_nonempty_clusters(attempt) == call_input.k
        return (
            Fault(FaultKind.EMPTY_CLUSTER) if suggests_empty_cluster and not is_complete else fault
        )
    if misassigned_rows := _find_wrong_predictions(attempt, centroids):
        return Fault(FaultKind.WRONG_PREDICTION, misassigned_rows)
    if attempt.reply.prediction_failure:
        return Fault(FaultKind.PREDICTION_FAILED)
    return Fault(FaultKind.ALTERED_POINTS) if attempt.has_altered_points else None


def has_duplicate_initial_centroids(attempt: Attempt) -> bool:
    centroids = attempt.initial_centroids
    return centroids is not None and len(np.unique(centroids, axis=0)) < len(centroids)


def are_parts_converged(attempt: Attempt) -> bool:
    """Return whether the labels and the centroids of `attempt` are each right without the other."""
    parts = replace(attempt, labels=None), replace(attempt, centroids=None)
    return all(part.has_answer and find_kmeans_fault(part) is None for part in parts)


def _has_empty_cluster(attempt: Attempt) -> bool:
    """Return whether a variable holds an unused centroid, or all points in too few groups."""
    points, k = attempt.call_input.points, attempt.call_input.k
    has_unused_centroid = any(
        len(np.unique(find_nearest_centroids(points, table))) < k
        for table in attempt.variables.tables
        if len(table) == k and table.any(axis=1).all()
    )
    # Flat labels may be incomplete, so they count only if a cluster could not be looked up.
    failure = attempt.reply.failure
    is_lookup_error = failure and failure.message.startswith(("IndexError", "KeyError"))
    return has_unused_centroid or any(
        (is_lookup_error or layout is LabelLayout.POINT_LISTS) and 1 < len(np.unique(labels)) < k
        for value in attempt.variables.values
        for labels, layout in list_label_candidates(value, points, k)
    )


def _find_wrong_predictions(attempt: Attempt, centroids: Floats) -> tuple[int, ...]:
    """Return the rows that `predict` groups wrongly. It received the points in reverse order."""
    points, predictions = attempt.call_input.points, attempt.reply.predictions
    if predictions is None:
        return ()
    groups = np.unique(predictions[::-1], return_inverse=True)[1]
    means = textbook.update(points, groups, np.zeros((groups.max() + 1, points.shape[1])))
    # The numbering is free, and a `predict` that fits again may reach another optimum.
    clusters = find_nearest_centroids(means, centroids)
    if len(means) == len(centroids) and _is_nearly_converged(points, groups, means):
        return ()
    return _find_misassigned_rows(points, centroids, clusters[groups])


@lru_cache(512)
def infer_final_clustering(attempt: Attempt) -> tuple[Integers, Floats]:
    """Return the (n,) labels and centroids of `attempt`, deriving either one if missing."""
    points, labels, centroids = attempt.call_input.points, attempt.labels, attempt.centroids
    if labels is None:
        assert centroids is not None
        return find_nearest_centroids(points, centroids), centroids
    means = textbook.update(points, labels, np.zeros((labels.max() + 1, points.shape[1])))
    if centroids is None:
        return labels, means
    if len(means) < len(centroids):  # Renumbering skipped the empty clusters.
        labels = find_nearest_centroids(means, centroids)[labels]
    elif len(means) == len(centroids):
        order = find_nearest_centroids(means, centroids)
        labels = order[labels] if are_centroids_close(centroids[order], means, points) else labels
    return labels, centroids


def count_nonempty_clusters(attempt: Attempt) -> int:
    return len(np.unique(infer_final_clustering(attempt)[0])) if attempt.has_answer else 0


def compute_sse(points: Floats, labels: Integers, centroids: Floats) -> float:
    return float(compute_squared_distances(points, centroids)[np.arange(len(points)), labels].sum())


def find_nearest_centroids(points: Floats, centroids: Floats) -> Integers:
    return np.asarray(np.fmin(compute_squared_distances(points, centroids), np.inf).argmin(1))


def _find_final_clustering_fault(
    call_input: CallInput, labels: Integers, centroids: Floats
) -> Fault | None:
    points = call_input.points
    if len(centroids) > call_input.k or labels.max() >= len(centroids):
        return Fault(FaultKind.WRONG_CLUSTER_COUNT)
    if not np.isfinite(centroids).all():
        return Fault(FaultKind.EMPTY_CLUSTER)
    if len(centroids) > 1 and all(
        are_centroids_close(centroid, points.mean(axis=0), points) for centroid in centroids
    ):
        return Fault(FaultKind.COINCIDENT_CENTROIDS)
    means = textbook.update(points, labels, centroids)
    misassigned_rows = _find_misassigned_rows(points, centroids, labels)
    wrong_clusters = [
        cluster
        for cluster in range(len(means))
        if not are_centroids_close(means[cluster], centroids[cluster], points)
    ]
    # On a large scale, truncation costs too little SSE to be noticed otherwise.
    is_truncated = np.array_equal(centroids, np.trunc(means))
    if is_truncated and (errors := np.abs(means - centroids).max(axis=1)).max() > 0.5:
        wrong_clusters.append(int(errors.argmax()))
    if (misassigned_rows or wrong_clusters) and (
        is_truncated or not _is_nearly_converged(points, labels, centroids)
    ):
        return (
            Fault(FaultKind.WRONG_ASSIGNMENT, misassigned_rows)
            if misassigned_rows
            else Fault(FaultKind.WRONG_CENTROID, (wrong_clusters[0],))
        )
    return Fault(FaultKind.EMPTY_CLUSTER) if len(centroids) < call_input.k else None


def _is_nearly_converged(points: Floats, labels: Integers, centroids: Floats) -> bool:
    means = textbook.update(points, labels, centroids)
    next_labels = textbook.assign(points, means)
    next_sse = compute_sse(points, next_labels, textbook.update(points, next_labels, means))
    return next_sse >= compute_sse(points, labels, centroids) * (
        1 - _CONVERGENCE_RELATIVE_TOLERANCE
    )


def _find_call_fault(attempt: Attempt) -> Fault | None:
    if attempt.reply.failure:
        return Fault(FaultKind.CALL_FAILED)
    if attempt.mutated_arguments & {ArgumentKind.POINTS, ArgumentKind.POINT}:
        return Fault(FaultKind.MUTATED_POINTS)
    return None if attempt.has_answer else Fault(FaultKind.NO_ANSWER)


def _find_misassigned_rows(points: Floats, centroids: Floats, labels: Integers) -> tuple[int, ...]:
    """Return the indices of `points` not assigned to a nearest centroid, by descending excess.

    Any of several tied centroids is accepted.
    """
    squared_distances = compute_squared_distances(points, centroids)
    excess = squared_distances[np.arange(len(points)), labels] - squared_distances.min(axis=1) * (
        1 + 1e-5
    )
    return tuple(row for row in np.argsort(-excess, kind="stable").tolist() if excess[row] > 0)


def diagnose_wrong_objective(attempt: Attempt) -> str:
    """Return a hint if `attempt` returned a known miscalculation of the SSE, otherwise "".

    Other numbers are ignored, because they could be a duration or a tolerance.
    """
    points, (labels, centroids) = attempt.call_input.points, infer_final_clustering(attempt)
    squared_distances = compute_squared_distances(points, centroids)[np.arange(len(points)), labels]
    sse, sizes = float(squared_distances.sum()), np.bincount(labels)[labels]
    returned = [
        number
        for part in iterate_result_parts(attempt.reply.value)
        if (number := _get_last_float(part))
    ]
    returned += [
        sum(part)
        for part in iterate_result_parts(attempt.reply.value)
        if _get_last_float(part) and isinstance(part, list)
    ]
    # Some textbooks divide the SSE by n or by 2, and some report the total distance.
    total_distance = float(np.sqrt(squared_distances).sum())
    accepted_values = sse, sse / len(points), sse / 2, total_distance, total_distance / len(points)
    if any(
        isclose(value, accepted, rel_tol=0.005)
        for value in returned
        for accepted in accepted_values
    ):
        return ""
    wrong_objectives = {
        "the root of the SSE": np.sqrt(sse),
        "the square of the summed distances": np.sqrt(squared_distances).sum() ** 2,
        "the sum of Manhattan distances": np.abs(points - centroids[labels]).sum(),
        "a sum of each cluster's own mean": (squared_distances / sizes).sum(),
        "a sum of each cluster's mean distance": (np.sqrt(squared_distances) / sizes).sum(),
        "a sum of each cluster's root": np.sqrt(np.bincount(labels, squared_distances)).sum(),
        "the last cluster's part alone": squared_distances[labels == labels.max()].sum(),
        "a sum over every centroid": compute_squared_distances(points, centroids).sum(),
    }
    for value in returned:
        for description, objective in wrong_objectives.items():
            if isclose(value, objective, rel_tol=1e-6):
                return (
                    f"Its objective, {format_number(value)}, is {description}. "
                    "The SSE adds up each point's "
                    f"squared distance to its own centroid: here, {format_number(sse)}."
                )
    return ""


def _get_last_float(value: object) -> float | None:
    """Return `value` if it is a float, or the last float of a per-iteration list, or None."""
    if isinstance(value, list) and value:
        value = value[-1]
    return value if isinstance(value, float) else None
