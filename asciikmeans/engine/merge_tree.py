"""The tree of an agglomerative clustering, and its construction from scipy's linkage matrix."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.engine.model import (
    InvalidModelError,
    Model,
    read_array,
    read_indices,
    read_integer,
)
from asciikmeans.limits import MAX_CLUSTERS, MAX_POINTS
from asciikmeans.text import format_count, format_number


@dataclass(frozen=True, eq=False)
class MergeTree(Model):
    """The top of a dendrogram, whose leaves are the clusters of a run's first state.

    Leaves are numbered so that a merge always removes the highest number: with j + 1 clusters
    left, j joins `parents[j]`, at the height `heights[-j]`. So no other cluster is renumbered.
    """

    final_k: int
    parents: tuple[int, ...]  # one per leaf; the root, 0, is its own parent
    heights: Floats  # of every merge in order, including those inside the leaves
    leaf_sizes: Integers
    leaf_rows: tuple[int, ...]  # the first row in each leaf

    @property
    def referenced_rows(self) -> Sequence[int]:
        return self.leaf_rows

    @property
    def sample_size(self) -> int | None:
        """The number of points that were merged, if they are a sample."""
        merged_count = len(self.heights) + 1
        return merged_count if merged_count < self.leaf_sizes.sum() else None

    def describe_state(self, cluster_count: int) -> str:
        text = format_count(cluster_count, "cluster")
        if cluster_count == len(self.parents):
            return text
        return f"{text}  height {format_number(self.heights[-cluster_count])}"

    def summarize_result(self, objective: float) -> dict[str, Any]:
        return {"heights": self.heights.tolist(), "sample": self.sample_size}

    def to_json(self) -> dict[str, Any]:
        return {
            "k": self.final_k,
            "parents": list(self.parents),
            "heights": self.heights.tolist(),
            "leaf_sizes": self.leaf_sizes.tolist(),
            "leaf_rows": list(self.leaf_rows),
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any], centroids: Floats) -> Self:
        parents = read_indices(fields, "parents", MAX_CLUSTERS)
        leaf_sizes = read_indices(fields, "leaf_sizes", MAX_POINTS + 1)
        leaf_rows = read_indices(fields, "leaf_rows", MAX_POINTS)
        values = fields.get("heights")
        heights = read_array(fields, "heights", (len(values) if isinstance(values, list) else 0,))
        if (
            not len(centroids)
            == len(parents)
            == len(leaf_sizes)
            == len(leaf_rows)
            <= len(heights) + 1
            or (parents[1:] > np.arange(len(parents) - 1)).any()
            or (np.diff(heights, prepend=0) < 0).any()
        ):
            raise InvalidModelError("parents, leaf_sizes and heights do not form a tree")
        final_k = read_integer(fields, "k", 1, len(parents))
        return cls(final_k, tuple(parents.tolist()), heights, leaf_sizes, tuple(leaf_rows.tolist()))


def compute_labels_from_merges(merges: Floats, point_count: int) -> Integers:
    """Return the labels after the linkage rows `merges`, numbered by first occurrence."""
    roots = list(range(point_count + len(merges)))
    for index, (left, right) in reversed(list(enumerate(merges[:, :2].astype(int).tolist()))):
        roots[left] = roots[right] = roots[point_count + index]
    _, first_rows, labels = np.unique(roots[:point_count], return_index=True, return_inverse=True)
    return np.asarray(np.argsort(np.argsort(first_rows))[labels])


def cut_into_leaves(merges: Floats, leaf_count: int) -> tuple[Labels, tuple[int, ...]]:
    """Return each point's leaf and `MergeTree.parents`, for the linkage matrix `merges`."""
    point_count, pairs = len(merges) + 1, merges[:, :2].astype(int).tolist()
    first_rows = list(range(point_count))  # identifies each node by its first point
    for left, right in pairs:
        first_rows.append(min(first_rows[left], first_rows[right]))

    leaf_by_first_row, parents = {0: 0}, [0]
    for left, right in pairs[::-1][: leaf_count - 1]:
        kept_row, absorbed_row = sorted((first_rows[left], first_rows[right]))
        parents.append(leaf_by_first_row[kept_row])
        leaf_by_first_row[absorbed_row] = len(leaf_by_first_row)
    leaves = np.array([leaf for _, leaf in sorted(leaf_by_first_row.items())], np.uint8)
    labels = compute_labels_from_merges(merges[: point_count - leaf_count], point_count)
    return leaves[labels], tuple(parents)
