"""An accelerated assign step that skips points whose label cannot have changed.

A point's margin is the distance to its second-nearest centroid minus that to its nearest. By the
triangle inequality, an update reduces a margin by at most the sum of the two largest centroid
displacements. A point keeps its label until that accumulated drift reaches its margin.
"""

from functools import lru_cache

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels, iter_row_blocks, make_read_only
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.nearest import find_nearest_centroids
from asciikmeans.engine.state import NO_ROWS


class DistanceBounds:
    """Each point's margin, and the accumulated centroid drift since it was computed."""

    def __init__(self, points: Floats, centroids: Floats, metric: Metric, shift: float) -> None:
        self._points, self._centroids, self._metric = points, centroids, metric
        self._shift, self._drift = shift, 0.0
        self._drift_limits = np.zeros(len(points), np.float32)  # drift at which margins expire
        self._estimator = None
        if metric.estimator_class:
            low = np.minimum(points.min(axis=0), centroids.min(axis=0))
            high = np.maximum(points.max(axis=0), centroids.max(axis=0))
            self._estimator = metric.estimator_class(
                points, len(centroids), float((high - low).max())
            )
            # A margin within the rounding tolerance of the outermost corner may be a tie.
            corner = np.maximum(-low, high)[None]
            self._rounding_tolerance = np.float32(
                metric.compute_rounding_tolerance(corner, shift)[0] * self._estimator.scale
            )

    def assign_labels(
        self, centroids: Floats, previous_labels: Labels | None
    ) -> tuple[Labels, Integers, Integers]:
        """Return the labels for `centroids`, the indices of changed rows, and those of ties.

        The labels equal those of `find_nearest_centroids`. After the first call, `previous_labels`
        must be the labels that the previous call returned.
        """
        if self._estimator is None:
            labels, is_tied = find_nearest_centroids(
                self._points, centroids, self._metric, self._shift
            )
            return labels, _find_changed_rows(labels, previous_labels), is_tied.nonzero()[0]

        drift = self._accumulate_drift(centroids, self._estimator.scale)
        self._estimator.set_centroids(centroids)
        labels = (
            np.empty(len(self._points), np.uint8)
            if previous_labels is None
            else previous_labels.copy()
        )
        is_expired = self._drift_limits <= drift * np.float32(1 + 1e-6)
        # If most margins have expired, gathering those rows costs more than processing all rows.
        expired_rows = (
            None
            if np.count_nonzero(is_expired) > 0.5 * len(is_expired)
            else is_expired.nonzero()[0]
        )

        uncertain_blocks = [NO_ROWS]
        row_width = max(centroids.shape) // 4 + 1
        for block in iter_row_blocks(
            len(labels if expired_rows is None else expired_rows), row_width, 49_152
        ):
            rows = block if expired_rows is None else expired_rows[block]
            labels[rows], margins = self._estimator.estimate_labels(rows)
            uncertain_rows = (margins <= self._rounding_tolerance).nonzero()[0]
            uncertain_blocks.append(
                uncertain_rows + block.start
                if expired_rows is None
                else expired_rows[block][uncertain_rows]
            )
            margins += drift - self._rounding_tolerance
            self._drift_limits[rows] = margins

        tied = uncertain_rows = np.concatenate(uncertain_blocks)
        if len(uncertain_rows):
            labels[uncertain_rows], is_tied = find_nearest_centroids(
                self._points[uncertain_rows], centroids, self._metric, self._shift
            )
            tied = uncertain_rows[is_tied]
        if expired_rows is None or previous_labels is None or len(expired_rows) > len(labels) / 32:
            return labels, _find_changed_rows(labels, previous_labels), tied
        return labels, expired_rows[labels[expired_rows] != previous_labels[expired_rows]], tied

    def _accumulate_drift(self, centroids: Floats, scale: float) -> np.float32:
        displacements = self._metric.compute_norms((centroids - self._centroids).T)
        self._drift += sum(sorted(displacements.tolist())[-2:]) * scale
        self._centroids = centroids
        return np.float32(self._drift)


def _find_changed_rows(labels: Labels, previous_labels: Labels | None) -> Integers:
    return (
        _get_all_row_indices(len(labels))
        if previous_labels is None
        else (labels != previous_labels).nonzero()[0]
    )


@lru_cache(maxsize=1)  # restarts and the runs in a history share one array
def _get_all_row_indices(row_count: int) -> Integers:
    return make_read_only(np.arange(row_count))
