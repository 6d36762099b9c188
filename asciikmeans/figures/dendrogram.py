"""The dendrogram: merges that have happened, below those still to come."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from asciikmeans.figures.panel import Panel
from asciikmeans.text import format_number, join_with_and


class Junction(NamedTuple):
    """One merge. The x coordinates count leaves from 0, and the y coordinates are heights."""

    x_values: tuple[float, float]  # of its two children
    child_heights: tuple[float, float]
    height: float
    cluster: int | None  # the current cluster that contains it, or None if it is still to come
    is_latest: bool


@dataclass(frozen=True, eq=False)
class Dendrogram(Panel):
    """A tree in which leaf j joins leaf `parents[j]` at `heights[j]`, the last leaf first."""

    parents: Sequence[int]
    heights: Sequence[float]  # the root, leaf 0, has none
    leaf_labels: Sequence[str]
    leaf_title: str  # names `leaf_labels`
    cluster_count: int  # the leaves from this number on have been merged
    is_cut: bool

    @property
    def max_height(self) -> float:
        return max(self.heights) or 1.0

    @property
    def cut_height(self) -> float | None:
        """The height halfway between the latest merge and the next, if the tree is cut."""
        if not self.is_cut or self.cluster_count == 1:
            return None
        return sum([*self.heights, 0.0][self.cluster_count - 1 : self.cluster_count + 1]) / 2

    @cached_property
    def leaf_order(self) -> list[int]:
        """The leaves from left to right, in an order in which no lines cross."""
        order = [0]
        for leaf, parent in enumerate(self.parents[1:], 1):
            order.insert(order.index(parent) + 1, leaf)
        return order

    def get_cluster(self, leaf: int) -> int:
        while leaf >= self.cluster_count:
            leaf = self.parents[leaf]
        return leaf

    def list_junctions(self) -> list[Junction]:
        """Return the merges from the lowest to the highest."""
        tops = {leaf: (float(x), 0.0) for x, leaf in enumerate(self.leaf_order)}
        junctions = []
        for leaf in range(len(self.parents) - 1, 0, -1):
            parent, height = self.parents[leaf], self.heights[leaf]
            x_values, child_heights = zip(tops[parent], tops[leaf], strict=True)
            cluster = self.get_cluster(leaf) if leaf >= self.cluster_count else None
            is_latest = leaf == self.cluster_count
            junctions.append(Junction(x_values, child_heights, height, cluster, is_latest))
            tops[parent] = sum(x_values) / 2, height
        return junctions

    def describe_content(self) -> str:
        heights = join_with_and([format_number(height) for height in self.heights[1:]], 6)
        return f"A dendrogram whose highest merges are at {heights or 'no height'}."
