"""Measurements of a step.

A step may come from a file or from user code, so the k-means invariants are checked instead of
assumed.
"""

from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.engine.nearest import compute_distances_and_ties
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.state import NO_ROWS, State
from asciikmeans.runs.run import Step

_MAX_CHECKED_VALUES = 100_000  # bounds the latency that a check adds to a key press


class PointAssignment(NamedTuple):
    """A point's distance to each centroid, and its assigned cluster."""

    row: int
    distances: Floats
    nearest_clusters: list[int]  # more than one if there is a tie
    cluster: int | None

    def find_nearest_other_cluster(self) -> int:
        """Return the index of the nearest centroid other than the assigned one."""
        order = np.argsort(self.distances, kind="stable").tolist()
        return int(next(other for other in order if other != self.cluster))


class CentroidShift(NamedTuple):
    """The distance that a centroid moved in one update."""

    cluster: int
    distance: float


def compute_point_assignment(step: Step, row: int, parameters: Parameters) -> PointAssignment:
    state, point = step.state, step.dataset.coordinates[[row]]
    distances, is_nearest = compute_distances_and_ties(point, state.centroids, parameters.metric)
    cluster = None if state.labels is None else int(state.labels[row])
    return PointAssignment(row, distances[:, 0], np.flatnonzero(is_nearest[:, 0]).tolist(), cluster)


def find_misassigned_point(step: Step, parameters: Parameters) -> PointAssignment | None:
    """Return the assignment of the first row from `find_misassigned_rows`, or None."""
    rows = find_misassigned_rows(step, parameters)
    return compute_point_assignment(step, int(rows[0]), parameters) if len(rows) else None


def find_misassigned_rows(step: Step, parameters: Parameters) -> Integers:
    """Return the rows, in a strided sample, that are not assigned to a nearest centroid."""
    state, points = step.state, step.dataset.coordinates
    if state.labels is None or not parameters.metric.is_norm:  # a custom metric is too slow
        return NO_ROWS
    rows = np.arange(0, len(points), len(points) * state.centroids.size // _MAX_CHECKED_VALUES + 1)
    _, is_nearest = compute_distances_and_ties(points[rows], state.centroids, parameters.metric)
    return np.asarray(rows[~is_nearest[state.labels[rows], np.arange(len(rows))]])


def find_off_center_cluster(step: Step, parameters: Parameters) -> int | None:
    """Return the first cluster whose centroid is not the center of its points, or None.

    Large datasets are not checked, and also return None.
    """
    state, points = step.state, step.dataset.coordinates
    if state.labels is None or state.sizes is None or points.size > _MAX_CHECKED_VALUES / 10:
        return None
    if parameters.center.is_data_point and not (parameters.metric.is_norm and len(points) < 500):
        return None
    centers = parameters.center.compute_centers(
        points, state.labels, state.sizes, parameters.metric
    )
    tolerance = 1e-6 * np.ptp(points, axis=0) + 1e-12 * np.abs(centers)
    is_off_center = (np.abs(centers - state.centroids) > tolerance).any(axis=1) & (state.sizes > 0)
    return int(is_off_center.argmax()) if is_off_center.any() else None


def find_centroid_row(step: Step, cluster: int) -> int | None:
    """Return the first row whose point equals the centroid `cluster`, or None."""
    points, centroid = step.dataset.coordinates, step.state.centroids[cluster]
    rows = np.flatnonzero(points[:, 0] == centroid[0])
    rows = rows[(points[rows] == centroid).all(axis=1)]
    return int(rows[0]) if len(rows) else None


def is_shift_negligible(shift: CentroidShift, step: Step) -> bool:
    """Return whether `shift` is below 1e-5 times the RMS point-to-centroid distance of `step`."""
    return bool(shift.distance < 1e-5 * np.sqrt((step.state.sse or 0) / len(step.dataset)))


def find_largest_shift(
    state: State, previous_state: State, parameters: Parameters
) -> CentroidShift | None:
    """Return the largest shift of a non-empty cluster since `previous_state`, if any moved."""
    distances = parameters.metric.compute_norms((state.centroids - previous_state.centroids).T)
    distances[list(state.empty)] = 0
    return (
        CentroidShift(int(distances.argmax()), float(distances.max())) if distances.any() else None
    )
