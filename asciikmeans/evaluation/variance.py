"""Decomposition of the variance by column and by cluster."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.kinds import TABLE
from asciikmeans.engine.kmeans.running_totals import ClusterTotals
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.runs.run import Step

_NEGLIGIBLE_VARIANCE_RATIO = 0.2  # relative to the mean variance of non-constant columns


class VarianceImbalance(NamedTuple):
    """The columns that dominate the distances, with their fraction of the total variance."""

    dominant_columns: tuple[str, ...]
    variance_fraction: float
    negligible_column_count: int


def compute_variance_fractions(dataset: Dataset) -> Floats:
    """Return each column's fraction of the variance, and so of the mean squared distance."""
    sample = dataset.coordinates[:: len(dataset) // 200_000 + 1]
    variances = np.array([np.var(column - column[0]) for column in sample.T])
    return np.asarray(variances / (variances.sum() or 1))


@lru_cache(maxsize=4)
def find_variance_imbalance(dataset: Dataset) -> VarianceImbalance | None:
    """Return the dominant columns if at least half have negligible variance, otherwise None."""
    has_spatial_units = dataset.grid_size or (
        dataset.seed is not None and dataset.columns == ("x", "y")
    )
    if dataset.scaling or has_spatial_units or dataset.kind is not TABLE or len(dataset) < 3:
        return None
    fractions = compute_variance_fractions(dataset)
    nonzero_fractions = fractions[fractions > 0]  # scaling cannot affect a constant column
    varying_count = len(nonzero_fractions)
    negligible_count = int(
        np.count_nonzero(nonzero_fractions * varying_count < _NEGLIGIBLE_VARIANCE_RATIO)
    )
    if not negligible_count or negligible_count < varying_count / 2:
        return None
    dominant_indices = np.argsort(-fractions, kind="stable")[: varying_count - negligible_count]
    names = tuple(dataset.columns[column] for column in dominant_indices.tolist())
    return VarianceImbalance(names, float(fractions[dominant_indices].sum()), negligible_count)


@lru_cache(maxsize=4)
def compute_total_sum_of_squares(dataset: Dataset) -> float:
    """Return the SSE of `dataset` about its mean, which is the SSE for k = 1."""
    return float(sum(np.var(column - column[0]) for column in dataset.coordinates.T) * len(dataset))


def compute_cluster_sse(step: Step, is_spherical: bool = False) -> Floats | None:
    """Return the (k,) SSE of each cluster at `step`, or None if it has no labels.

    If `is_spherical`, it is that of the points' unit vectors.
    """
    state = step.state
    if state.labels is None:
        return None
    points = step.dataset.coordinates
    points = normalize_vectors(points) if is_spherical else points
    return ClusterTotals(points, state.centroids, state.labels).cluster_sse
