"""Per-cluster column statistics, with the members nearest to and farthest from each centroid."""

from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.engine.kmeans.running_totals import ClusterTotals
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Step
from asciikmeans.work import Progress, Work

_PROFILE_MEMBER_COUNT = 12  # the number of nearest, and of farthest, members listed


class ClusterProfile(NamedTuple):
    """The summary statistics of one cluster."""

    size: int
    means: Floats  # (d,), in the original units
    z_scores: Floats  # (d,), each mean minus the overall mean, in standard deviations
    nearest_members: Integers  # row indices, by ascending distance to the centroid
    farthest_members: Integers  # row indices, by descending distance to the centroid


class ClusterProfiles(NamedTuple):
    """The profile of every cluster, and the overall mean of each column."""

    clusters: list[ClusterProfile]
    overall_means: Floats


def compute_cluster_profiles(step: Step, config: RunConfig) -> Work[ClusterProfiles]:
    dataset, (labels, centroids) = step.dataset, (step.state.labels, step.state.centroids)
    assert labels is not None
    yield Progress("describing the clusters")
    metric = config.parameters.metric if config.has_metric else EUCLIDEAN
    distances = metric.compute_assigned_distances(dataset.coordinates, centroids, labels)
    totals = ClusterTotals(dataset.points, dataset.to_original_units(centroids), labels)
    overall_means = dataset.points.mean(axis=0)
    stds = np.array([np.std(column - column[0]) for column in dataset.points.T])
    profiles = []
    for cluster, means in enumerate(totals.compute_means()):
        yield Progress("describing the clusters", cluster / len(centroids))
        rows = np.flatnonzero(labels == cluster)
        z_scores = np.divide(
            means - overall_means, stds, out=0 * means, where=(stds > 0) & bool(len(rows))
        )
        extreme_rows = (rows[_find_smallest_indices(sign * distances[rows])] for sign in (1, -1))
        profiles.append(ClusterProfile(len(rows), means, z_scores, *extreme_rows))
    return ClusterProfiles(profiles, overall_means)


def _find_smallest_indices(values: Floats) -> Integers:
    """Return the indices of the `_PROFILE_MEMBER_COUNT` smallest `values`, smallest first."""
    indices = (
        np.argpartition(values, _PROFILE_MEMBER_COUNT)[:_PROFILE_MEMBER_COUNT]
        if len(values) > _PROFILE_MEMBER_COUNT
        else np.arange(len(values))
    )
    return np.asarray(indices[np.lexsort((indices, values[indices]))])
