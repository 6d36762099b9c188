"""Cluster sizes, sums and SSEs, updated incrementally from the points that changed label."""

from math import fsum

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels, iter_row_blocks

# A running total retains the rounding error of its largest past value. Once an SSE falls below its
# peak by this factor, too few significant digits remain, so the totals are recomputed.
_MAX_SSE_DROP_FACTOR = 1000
# They are also recomputed if a cluster's SSE is so small, relative to its squared distance from the
# origin, that the rounding error of its mean is significant.
_MIN_RELATIVE_SSE = 1e-10


class ClusterTotals:
    """The size, SSE and coordinate sums of each cluster."""

    _table: Floats  # (d + 2, k); see `_compute_cluster_totals`
    _peak_sse: Floats  # each cluster's maximum SSE since the last recomputation

    def __init__(self, points: Floats, centroids: Floats, labels: Labels) -> None:
        self._points = points
        self._recompute_totals(centroids, labels)

    @property
    def sizes(self) -> Integers:
        return np.asarray(self._table[0].astype(np.intp))

    @property
    def cluster_sse(self) -> Floats:
        return np.asarray(self._table[1].copy())

    @property
    def sse(self) -> float:
        return fsum(self._table[1].tolist())

    def compute_means(self) -> Floats:
        """Return the (k, d) cluster means; zero for an empty cluster."""
        return np.ascontiguousarray((self._table[2:] / np.maximum(self._table[0], 1)).T)

    def apply_label_changes(
        self, rows: Integers, previous_labels: Labels, centroids: Floats, labels: Labels
    ) -> None:
        """Update the totals after `rows` changed from `previous_labels` to `labels[rows]`."""
        if len(rows) > len(labels) / 4:
            self._recompute_totals(centroids, labels)
        elif len(rows):
            # One pass computes additions and removals: previous labels are offset by k.
            k, repeated_columns = (
                len(centroids),
                self._points.T.take(np.concatenate([rows, rows]), axis=1),
            )
            combined_labels = np.concatenate([labels.take(rows), previous_labels], dtype=np.intp)
            combined_labels[len(rows) :] += k
            totals = _compute_cluster_totals(
                repeated_columns, np.concatenate([centroids, centroids]), combined_labels
            )
            self._table += totals[:, :k] - totals[:, k:]
            self._recompute_if_imprecise(centroids, labels)

    def apply_centroid_update(
        self, previous_centroids: Floats, means: Floats, centroids: Floats, labels: Labels
    ) -> None:
        """Update the SSEs after a move from `previous_centroids` to `centroids`."""
        # A centroid adds size * |centroid - mean|^2 to the SSE that its cluster has at its mean.
        sizes, sse, displacements = self._table[0], self._table[1], means - previous_centroids
        sse -= sizes * np.vecdot(displacements, displacements)
        if centroids is not means:
            sse += sizes * np.square(centroids - means).sum(axis=1)
        is_imprecise = sse < _MIN_RELATIVE_SSE * sizes * np.vecdot(centroids, centroids)
        if np.count_nonzero(is_imprecise) and (sse[is_imprecise] > 0).any():
            self._recompute_totals(centroids, labels)
        self._recompute_if_imprecise(centroids, labels)

    def _recompute_if_imprecise(self, centroids: Floats, labels: Labels) -> None:
        sse = self._table[1]
        np.maximum(self._peak_sse, sse, out=self._peak_sse)
        # On small arrays, `count_nonzero` is faster than `any`.
        if np.count_nonzero(sse * _MAX_SSE_DROP_FACTOR < self._peak_sse):
            self._recompute_totals(centroids, labels)

    def _recompute_totals(self, centroids: Floats, labels: Labels) -> None:
        self._table = _compute_cluster_totals(self._points.T, centroids, labels)
        self._peak_sse = self._table[1].copy()


def _compute_cluster_totals(
    columns: Floats, centroids: Floats, labels: Labels | Integers
) -> Floats:
    """Return a (d + 2, k) array of cluster sizes, SSEs and d sums for `columns` (d, n)."""
    k, dimensions = centroids.shape
    totals = np.zeros((dimensions + 2, k))
    for block in iter_row_blocks(len(labels), dimensions + 6):
        values, block_labels = columns[:, block], labels[block].astype(np.intp, copy=False)
        differences = centroids.T.take(block_labels, axis=1)
        differences -= values
        totals[0] += np.bincount(block_labels, None, k)
        totals[1] += np.bincount(block_labels, np.einsum("ij,ij->j", differences, differences), k)
        if k <= 2 * dimensions:  # one matrix product is then faster than d `bincount` calls
            totals[2:] += values @ np.eye(k).take(block_labels, axis=0)
        else:
            for column in range(dimensions):
                totals[column + 2] += np.bincount(block_labels, values[column], k)
    return totals
