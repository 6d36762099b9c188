"""The assignment of a limited number of hues to clusters, so that neighbors differ."""

import numpy as np
from numpy.typing import NDArray

from asciikmeans.arrays import Floats, Integers, Mask

HUE_COUNT = 10
NO_CLUSTER = -1
_MAX_NEIGHBOR_CANDIDATES = 24


def get_hue_offset[Clusters: (int, NDArray[np.intp])](clusters: Clusters) -> Clusters:
    """Return the default hue of each of `clusters`, which is HUE_COUNT for NO_CLUSTER."""
    hues: Clusters = clusters % HUE_COUNT + (clusters == NO_CLUSTER)
    return hues


def assign_hues(display_numbers: Integers, are_neighbors: Mask, distances: Floats) -> Integers:
    """Return a hue for each cluster that none of its neighbors has, preferring its default hue.

    `are_neighbors` and `distances` are symmetric, shape (k, k). If the neighbors have taken all
    hues, the cluster shares the hue of the farthest.
    """
    hues = get_hue_offset(display_numbers)
    order = np.argsort(display_numbers).tolist()
    # For each cluster and hue: whether a neighbor has the hue, and its nearest user's distance.
    is_taken = np.zeros((len(order), HUE_COUNT), bool)
    nearest_distances = np.full(is_taken.shape, np.inf)
    for cluster in order:
        if is_taken[cluster, hues[cluster]]:
            hues[cluster] = np.lexsort((-nearest_distances[cluster], is_taken[cluster]))[0]
        is_taken[:, hues[cluster]] |= are_neighbors[cluster]
        hue_distances = nearest_distances[:, hues[cluster]]
        np.minimum(hue_distances, distances[cluster], out=hue_distances)
    return hues


def find_neighbors(sites: Floats) -> tuple[Mask, Floats]:
    """Return which 2-D `sites` have adjacent or nearly adjacent Voronoi regions, and distances.

    Both have shape (k, k). The margin covers the rounding of regions to cells.
    """
    offsets = sites[None] - sites[:, None]
    squared_distances = np.square(offsets).sum(axis=2)
    rows = np.arange(len(sites))[:, None]
    candidates = np.argsort(squared_distances, axis=1)[:, 1 : _MAX_NEIGHBOR_CANDIDATES + 1]
    x, y = np.moveaxis(offsets[rows, candidates], 2, 0)
    # The bisector with candidate j is offset_j / 2 + t * (-y_j, x_j). Each other candidate m
    # bounds t from one side, and j is a neighbor if some t remains.
    x_j, y_j, x_m, y_m = x[:, :, None], y[:, :, None], x[:, None], y[:, None]
    slopes = x_j * y_m - y_j * x_m
    limits = ((x_m * x_m + y_m * y_m) * 1.2 - x_j * x_m - y_j * y_m) / 2
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        ratios = limits / slopes
    upper = np.where(slopes > 0, ratios, np.inf).min(axis=2)
    lower = np.where(slopes < 0, ratios, -np.inf).max(axis=2)
    is_blocked = ((slopes == 0) & (limits < 0)).any(axis=2)
    are_neighbors = np.zeros(squared_distances.shape, bool)
    are_neighbors[rows, candidates] = (lower <= upper) & ~is_blocked
    return are_neighbors | are_neighbors.T, squared_distances
