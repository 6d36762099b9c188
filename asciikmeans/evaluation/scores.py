"""Clustering scores: the silhouette coefficient and the adjusted Rand index."""

from collections.abc import Iterator, Sequence

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels, iter_row_blocks
from asciikmeans.engine.kmeans.clustering import build_state_from_labels
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.work import Progress, Work

SILHOUETTE_SAMPLE_SIZE = 5000  # the cost is quadratic in the number of points
_CLUSTERS_PER_BATCH = 600  # memory is proportional to points * clusters


def sample_silhouette_rows(point_count: int, seed: int) -> Integers:
    """Return up to `SILHOUETTE_SAMPLE_SIZE` of `point_count` row indices, sampled with `seed`."""
    return Rng(seed, "silhouette").sample_indices(point_count, SILHOUETTE_SAMPLE_SIZE)


def compute_silhouettes(
    points: Floats, labelings: Sequence[Labels], metric: Metric
) -> Work[list[Floats | None]]:
    """Return the (n,) silhouettes of `points` for each of `labelings`; None for one cluster.

    The silhouette is (b - a) / max(a, b), where a is the point's mean distance to the rest of its
    cluster and b is its mean distance to the nearest other cluster. It is 0 for a singleton.
    """
    points = np.asfortranarray(points)
    dense_labelings = [np.unique(labels, return_inverse=True)[1] for labels in labelings]
    silhouettes: list[Floats | None] = []
    for batch in _batch_labelings(dense_labelings):
        # One pass over the pairwise distances serves every labeling in the batch.
        memberships = [np.eye(labels.max() + 1)[labels] for labels in batch]
        stacked_memberships = np.hstack(memberships)
        distance_sums = np.empty_like(stacked_memberships)
        for block in iter_row_blocks(len(points), len(points), min_rows=64):
            completed_count = len(silhouettes) + len(batch) * block.start / len(points)
            yield Progress("silhouettes", completed_count / len(dense_labelings))
            distance_sums[block] = (
                metric.compute_distances(points, points[block]) @ stacked_memberships
            )
        sums_by_labeling = np.split(
            distance_sums,
            np.cumsum([membership.shape[1] for membership in memberships])[:-1],
            axis=1,
        )
        silhouettes += map(_compute_silhouettes_from_sums, sums_by_labeling, batch, strict=False)
    return silhouettes


def _batch_labelings(labelings: list[Integers]) -> Iterator[list[Integers]]:
    batch: list[Integers] = []
    for labels in labelings:
        batch.append(labels)
        if sum(int(labeling.max()) + 1 for labeling in batch) >= _CLUSTERS_PER_BATCH:
            yield batch
            batch = []
    if batch:
        yield batch


def _compute_silhouettes_from_sums(distance_sums: Floats, labels: Integers) -> Floats | None:
    sizes = np.bincount(labels)
    if len(sizes) == 1:
        return None
    assigned_indices = np.arange(len(labels)), labels
    intra_distances = distance_sums[assigned_indices] / np.maximum(sizes[labels] - 1, 1)
    mean_distances = distance_sums / sizes
    mean_distances[assigned_indices] = np.inf
    inter_distances = mean_distances.min(axis=1)
    denominators = np.maximum(intra_distances, inter_distances)
    is_defined = (sizes[labels] > 1) & (denominators > 0)
    return np.asarray(
        np.divide(
            inter_distances - intra_distances,
            denominators,
            out=np.zeros(len(labels)),
            where=is_defined,
        )
    )


def compute_adjusted_rand_index(truth: Integers, labels: Labels | Integers) -> float:
    """Return the ARI of `truth` and `labels`: 1 for identical partitions, about 0 for random."""

    def count_pairs(labeling: Integers | Labels) -> int:
        sizes = np.bincount(labeling)
        return int((sizes * (sizes - 1)).sum()) // 2

    shared_pairs, truth_pairs, label_pairs = (
        count_pairs(truth * (int(labels.max()) + 1) + labels),
        count_pairs(truth),
        count_pairs(labels),
    )
    if shared_pairs == truth_pairs == label_pairs:
        return 1.0
    expected = truth_pairs * label_pairs / (len(truth) * (len(truth) - 1) // 2)
    return (shared_pairs - expected) / ((truth_pairs + label_pairs) / 2 - expected)


def compute_dispersion_indices(points: Floats, labels: Labels) -> tuple[float | None, float | None]:
    """Return the Calinski-Harabasz and Davies-Bouldin indices, or None where undefined.

    Both use Euclidean distances to the cluster means, whatever the algorithm.
    """
    cluster_count = int(labels.max()) + 1
    state = build_state_from_labels(points, labels, cluster_count, Parameters(empty_policy="keep"))
    assert state.sizes is not None and state.sse is not None
    distances = EUCLIDEAN.compute_assigned_distances(points, state.centroids, labels)
    is_present = state.sizes > 0
    sizes, means = state.sizes[is_present], state.centroids[is_present]
    if not 1 < (k := len(sizes)) < len(points):
        return None, None

    offsets = means - np.average(means, axis=0, weights=sizes)
    between_ss = float(sizes @ np.square(offsets).sum(axis=1))
    variance_ratio = between_ss / state.sse * (len(points) - k) / (k - 1) if state.sse else None
    radii = np.bincount(labels, distances)[is_present] / sizes
    separations = EUCLIDEAN.compute_distances(means, means)
    separations[separations == 0] = np.inf
    return variance_ratio, float(((radii[:, None] + radii) / separations).max(axis=1).mean())
