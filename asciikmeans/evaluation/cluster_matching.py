"""Optimal matching of the clusters of two labelings."""

from importlib import import_module
from typing import NamedTuple

import numpy as np
lazy from scipy.optimize import linear_sum_assignment

from asciikmeans.arrays import Integers, Labels
from asciikmeans.work import Job, Progress, Work


class ClusterMatching(NamedTuple):
    """The relabeling that maximizes agreement with a reference labeling."""

    label_mapping: Integers  # the matched reference label of each cluster
    differing_rows: Integers  # the rows that differ after relabeling


def match_clusters(
    labels: Labels | Integers, k: int, reference_labels: Labels, reference_k: int
) -> ClusterMatching:
    """Match the `k` clusters of `labels` one-to-one to those of `reference_labels`."""
    size = max(k, reference_k)
    pair_counts = np.bincount(
        labels.astype(np.intp) * size + reference_labels, minlength=size * size
    )
    # A diagonal bonus totaling 0.5 breaks ties toward unchanged labels but cannot outweigh a row.
    overlaps = pair_counts.reshape(size, size) + np.eye(size) / (2 * size)
    label_mapping = overlaps.argmax(axis=1)[:k]
    if len(set(label_mapping.tolist())) < k:
        label_mapping = linear_sum_assignment(overlaps, maximize=True)[1][:k]
    return ClusterMatching(label_mapping, np.flatnonzero(label_mapping[labels] != reference_labels))


def _import_scipy_optimize() -> Work[None]:
    yield Progress("matching clusters")
    import_module("scipy.optimize")


# Importing scipy would delay key handling, so views that match clusters run this background job.
SCIPY_IMPORT_JOB = Job(_import_scipy_optimize())
