"""Model known mistakes as faulty steps, reported only if they reproduce a submission's results."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from asciikmeans import textbook
from asciikmeans.arrays import Floats, Integers
from asciikmeans.checker.execution.conventions import CallInput
from asciikmeans.checker.execution.submission import Attempt
from asciikmeans.checker.validation.faults import are_centroids_close, infer_final_clustering

# Maps (n, k, d) differences to (n, k) scores; the lowest score is selected.
ScoreFunction = Callable[[Floats], Floats]
CenterFunction = Callable[[Floats, CallInput], Floats]  # Maps a cluster's points to its centroid.

INTEGER_TRUNCATION_HINT = (
    "The centroids are truncated to integers. An array that is copied from integers, or made like "
    "one, holds only integers, and a mean needs decimals."
)
FLOAT_ONLY_HINT = f"It works for floating-point input only. {INTEGER_TRUNCATION_HINT}"
HARDCODED_COLUMN_COUNT_HINT = (
    "It does not work for every number of columns. Take that number from the points."
)
FIXED_SCALE_HINT = (
    "It works on the same points at another scale, so a constant in it assumes their size: a "
    "tolerance, or a large number that stands for infinity."
)
ERROR_IN_CASE_HINT = "It works on other inputs, but not on this kind."
REPLACEMENT_HINT = (
    "The initial centroids are drawn with replacement, but should be k different points."
)
DUPLICATE_CENTROIDS_HINT = (
    f"Two centroids started on the same point, which left a cluster empty. {REPLACEMENT_HINT}"
)
MIXED_RESTARTS_HINT = (
    "Its labels and its centroids have each converged, but in different runs. "
    "Keep both from the best restart."
)
LIST_LABELS_HINT = (
    "The update needs its labels as an array, but the assignment returns a list. With a list, "
    "labels == j is just False."
)
HARDCODED_CLUSTER_COUNT_HINT = (
    "It works for one number of clusters only. Take that number from its arguments."
)
_SIGN_CANCELLATION_CLAUSE = "so that a plus in one column cancels a minus in another."


def _sum_squared_differences(differences: Floats) -> Floats:
    return np.asarray(np.square(differences).sum(axis=2))


def _compute_mean(members: Floats, call_input: CallInput) -> Floats:
    return np.asarray(members.mean(axis=0))


def _find_member_nearest_mean(members: Floats, call_input: CallInput) -> Floats:
    return np.asarray(members[textbook.assign(members.mean(axis=0)[None], members)[0]])


def _find_medoid(members: Floats, call_input: CallInput) -> Floats:
    return np.asarray(
        members[np.sqrt(_sum_squared_differences(members[:, None] - members)).sum(axis=1).argmin()]
    )


class Mistake(NamedTuple):
    """A k-means variant with one faulty step, and the hint to show for it."""

    hint: str
    compute_scores: ScoreFunction = _sum_squared_differences
    compute_center: CenterFunction = _compute_mean
    never_converges: bool = False  # Applies to end-to-end runs.
    causes_ties: bool = False  # Ties are too frequent to identify it from end-to-end results.
    is_limitation: bool = False

    def explains_assign(self, attempt: Attempt) -> bool:
        call_input = attempt.call_input
        return attempt.labels is not None and self._reproduces_labels(
            call_input, call_input.centroids, attempt.labels
        )

    def explains_update(self, attempt: Attempt) -> bool:
        call_input = attempt.call_input
        return self._reproduces_centroids(call_input, call_input.labels, attempt.centroids)

    def explains_kmeans(self, attempt: Attempt) -> bool:
        call_input = attempt.call_input
        if (
            self.compute_center(call_input.points[:1], call_input).shape
            != self.compute_center(call_input.points, call_input).shape
        ):
            return False
        return self._is_fixed_point(attempt) or self._reaches_returned_centroids(attempt)

    def _is_fixed_point(self, attempt: Attempt) -> bool:
        call_input, (labels, centroids) = attempt.call_input, infer_final_clustering(attempt)
        if attempt.labels is None:
            labels = self.compute_scores(call_input.points[:, None] - centroids).argmin(axis=1)
        if attempt.centroids is None:
            centroids = self._update_centroids(call_input, labels, centroids)
            # Duplicate centroids tie, so they match any labels.
            if len(np.unique(centroids, axis=0)) < len(centroids):
                return False
        return self._reproduces_centroids(
            call_input, labels, centroids
        ) and self._reproduces_labels(call_input, centroids, labels)

    def _reaches_returned_centroids(self, attempt: Attempt) -> bool:
        call_input, centroids = attempt.call_input, attempt.initial_centroids
        if not self.never_converges or centroids is None or attempt.centroids is None:
            return False
        if call_input.k == 2:  # choosing the farther of two centroids only swaps them
            return False
        for iteration in range(call_input.max_iterations):
            labels = self.compute_scores(call_input.points[:, None] - centroids).argmin(axis=1)
            centroids = self._update_centroids(call_input, labels, centroids)
            if iteration and are_centroids_close(centroids, attempt.centroids, call_input.points):
                return True
        return False

    def _update_centroids(
        self, call_input: CallInput, labels: Integers, centroids: Floats
    ) -> Floats:
        new_centroids = centroids * 1.0
        for cluster in np.unique(labels):
            new_centroids[cluster] = self.compute_center(
                call_input.points[labels == cluster], call_input
            )
        return new_centroids

    def _reproduces_labels(
        self, call_input: CallInput, centroids: Floats, labels: Integers
    ) -> bool:
        scores = self.compute_scores(call_input.points[:, None] - centroids)
        assigned_scores = scores[np.arange(len(labels)), labels]
        return bool(np.allclose(assigned_scores, scores.min(axis=1), rtol=1e-6, atol=0))

    def _reproduces_centroids(
        self, call_input: CallInput, labels: Integers, centroids: Floats | None
    ) -> bool:
        center_by_cluster = {
            cluster: self.compute_center(call_input.points[labels == cluster], call_input)
            for cluster in np.unique(labels).tolist()
        }
        if any(
            center.shape != call_input.points.shape[1:] for center in center_by_cluster.values()
        ):
            return centroids is None  # Rows of the wrong length are not parsed as centroids.
        if centroids is None or max(center_by_cluster) >= len(centroids):
            return False
        return all(
            are_centroids_close(centroids[cluster], center, call_input.points)
            for cluster, center in center_by_cluster.items()
        )


def _build_rounding_mistake(decimals: int) -> Mistake:
    hint = "The centroids are rounded. Keep every digit, and round only what you print."
    return Mistake(
        hint,
        compute_center=lambda members, call_input: members.mean(axis=0).round(decimals),
        is_limitation=decimals >= 2,
    )


ASSIGN_MISTAKES = (
    Mistake(
        "Each point goes to its farthest centroid. Look for the least distance, not the most.",
        lambda differences: -_sum_squared_differences(differences),
        never_converges=True,
    ),
    Mistake(
        "This is Manhattan distance: the differences are added up as they are. k-means measures "
        "along a straight line, which needs their squares.",
        lambda differences: np.abs(differences).sum(axis=2),
    ),
    Mistake(
        f"This is the square of a sum: the differences are added up first, "
        f"{_SIGN_CANCELLATION_CLAUSE} "
        "Square each one before adding.",
        lambda differences: np.square(differences.sum(axis=2)),
    ),
    Mistake(
        f"The differences keep their signs, {_SIGN_CANCELLATION_CLAUSE} "
        "A distance is never negative.",
        lambda differences: differences.sum(axis=2),
    ),
    Mistake(
        f"The differences keep their signs, {_SIGN_CANCELLATION_CLAUSE} "
        "A distance is never negative.",
        lambda differences: -differences.sum(axis=2),
    ),
    Mistake(
        "Only the largest difference counts. Every column adds to a distance.",
        lambda differences: np.abs(differences).max(axis=2),
    ),
    Mistake(
        "Only the first column counts. Every column adds to a distance.",
        lambda differences: _sum_squared_differences(differences[..., :1]),
    ),
    Mistake(
        "Only the last column counts. Each column's square must be added to those before it.",
        lambda differences: _sum_squared_differences(differences[..., -1:]),
    ),
    Mistake(
        "The distances are truncated to integers before comparison, so close ones look tied.",
        lambda differences: np.trunc(np.sqrt(_sum_squared_differences(differences))),
        causes_ties=True,
    ),
)
WRONG_AXIS_HINT = (
    "The mean is taken over the wrong axis, so that a point's x is averaged with its y. "
    "Each column needs a mean of its own."
)
_MEDOID_HINT = "The centroid is the nearest of the points. A mean need not be at any point."
TRUNCATION_MISTAKE = Mistake(
    INTEGER_TRUNCATION_HINT,
    compute_center=lambda members, call_input: np.trunc(members.mean(axis=0)),
)
UPDATE_MISTAKES = (
    Mistake(
        "Every centroid goes to the mean of all the points. Each needs the mean of its own.",
        compute_center=lambda members, call_input: call_input.points.mean(axis=0),
    ),
    Mistake(WRONG_AXIS_HINT, compute_center=lambda members, call_input: members.mean(axis=1)),
    Mistake(
        WRONG_AXIS_HINT,
        compute_center=lambda members, call_input: np.full(members.shape[1], members.mean()),
    ),
    Mistake(
        "This is the median. k-means uses the mean, which has the least squared distances.",
        compute_center=lambda members, call_input: np.median(members, axis=0),
    ),
    Mistake(_MEDOID_HINT, compute_center=_find_member_nearest_mean),
    Mistake(_MEDOID_HINT, compute_center=_find_medoid),
    Mistake(
        "The points are added up, but the sum is not divided by how many there are.",
        compute_center=lambda members, call_input: members.sum(axis=0),
    ),
    Mistake(
        "The sum is divided by the number of all points, not by the number in the cluster.",
        compute_center=lambda members, call_input: members.sum(axis=0) / len(call_input.points),
    ),
    Mistake(
        "The sum is divided by the number of clusters, not by the number of points in this one.",
        compute_center=lambda members, call_input: members.sum(axis=0) / call_input.k,
    ),
    TRUNCATION_MISTAKE,
    Mistake(
        "The centroids are rounded down to integers, as // does. A mean needs decimals.",
        compute_center=lambda members, call_input: np.floor(members.mean(axis=0)),
    ),
    *map(_build_rounding_mistake, range(5)),
)
