"""The swap heuristic: move a centroid that is cheap to remove into a cluster with a high cost."""

from collections.abc import Iterable
from typing import NamedTuple, Self

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.engine.kmeans_plus_plus import RealArray
from asciikmeans.engine.rng import Rng

_RANK_NOISE_SCALE = 6  # the last proposal scales the clusters' scores by up to exp(+-this / 2)


class ClusterCosts(NamedTuple):
    """What each point costs, and what removing each centroid would add."""

    labels: Integers  # shape (n,)
    point_costs: RealArray  # shape (n,)
    removal_costs: Floats  # shape (k,)

    @classmethod
    def from_cost_blocks(cls, blocks: Iterable[RealArray], weights: RealArray | float = 1) -> Self:
        """Summarize `blocks` of costs, each of shape (k, block_size). They are overwritten."""
        parts = []
        for costs in blocks:
            labels, k = costs.argmin(axis=0), len(costs)
            assigned_indices = labels, np.arange(len(labels))
            assigned_costs = np.abs(costs[assigned_indices])
            costs[assigned_indices] = np.inf
            parts.append((labels, assigned_costs, costs.min(axis=0) - assigned_costs))
        labels, point_costs, increases = map(np.concatenate, zip(*parts, strict=True))
        return cls(labels, point_costs * weights, np.bincount(labels, increases * weights, k))


def propose_swaps(
    costs: ClusterCosts, proposal_count: int, swap_count: int, rng: Rng
) -> tuple[Integers, Integers]:
    """Return the clusters to move and their target rows, each (proposal_count, swap_count).

    The first proposal follows the rankings exactly, and later ones add increasing noise. Every
    fourth instead moves centroids within their own clusters, which can correct a boundary that
    misassigns a few points.
    """
    labels, point_costs, removal_costs = costs
    cluster_costs = np.bincount(labels, point_costs, len(removal_costs))
    noise_scales = np.linspace(0, 1, proposal_count)[:, None] ** 2 * _RANK_NOISE_SCALE
    noise = np.exp(noise_scales * (rng.draw_uniform(2, proposal_count, len(removal_costs)) - 0.5))
    clusters = np.argsort(removal_costs * noise[0], axis=1, kind="stable")[:, :swap_count]
    targets = np.argsort(-cluster_costs * noise[1], axis=1, kind="stable")[:, :swap_count]
    # With the points sorted by cluster, one binary search samples any cluster, weighted by cost.
    order = np.argsort(labels.astype(np.uint8), kind="stable")
    fractions = rng.draw_uniform(proposal_count, swap_count)
    offsets = np.cumsum(cluster_costs)[targets] - fractions * cluster_costs[targets]
    indices = np.searchsorted(np.cumsum(point_costs[order], dtype=float), offsets)
    rows = order[indices.clip(max=len(order) - 1)]
    rows[3::4] = rng.draw_integers(len(labels), len(rows[3::4]), 1)
    clusters[3::4] = labels[rows[3::4]]
    return clusters, rows
