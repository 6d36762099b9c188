"""Agglomerative clustering: merge the two closest clusters until k are left."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, ClassVar

import numpy as np
lazy from scipy.cluster.hierarchy import linkage
lazy from scipy.spatial import KDTree
lazy from scipy.spatial.distance import pdist

from asciikmeans.arrays import Floats, Integers, iter_row_blocks
from asciikmeans.engine.algorithm import HierarchicalAlgorithm
from asciikmeans.engine.kmeans.clustering import build_state_from_labels
from asciikmeans.engine.merge_tree import MergeTree, cut_into_leaves
from asciikmeans.engine.metrics.float32_estimator import estimate_median
from asciikmeans.engine.options import declare_option
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.state import Phase, State
from asciikmeans.engine.validation import validate_choice
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_CLUSTERS
lazy from asciikmeans.engine.search.weighted_sample import WeightedSample

LINKAGES = ("ward", "single", "complete", "average")
MAX_MERGED_POINTS = 5000  # more are sampled, since time and memory are quadratic
_MAX_POINTS_AS_LEAVES, _DEFAULT_LEAF_COUNT = 20, 16  # more leaves would not fit a terminal
_MAX_TREE_SEARCH_COLUMNS = 10  # with more, a k-d tree is slower than all distances
_MAX_WIDE_VALUES = 5_000_000


def _parse_linkage(text: str) -> str:
    return validate_choice("linkage", text, LINKAGES)


@dataclass(frozen=True)
class Agglomerative(HierarchicalAlgorithm):
    """Shows the last merges of scipy's linkage, one per step. The centroids are only summaries."""

    linkage: str = declare_option(
        "NAME",
        "For agglomerative: single, complete, average or ward. [ward]",
        _parse_linkage,
        default="ward",
    )

    name = "agglomerative"
    phase_names: ClassVar[Mapping[Phase, str]] = {"start": "leaves", "merge": "merge"}
    final_phase_name = "cut"
    model_class, model_field = MergeTree, "merges"
    variant_summary = "linkage"
    is_deterministic = True
    has_centroid_rule = False

    @property
    def title(self) -> str:
        return "agglomerative clustering"

    @property
    def options_summary(self) -> str:
        return f"{self.linkage.replace('ward', 'Ward')} linkage"

    def get_next_variant(self) -> dict[str, Any]:
        return {"linkage": LINKAGES[(LINKAGES.index(self.linkage) + 1) % len(LINKAGES)]}

    def is_valid_convergence(self, state: State) -> bool:
        return len(state.centroids) == get_merge_tree(state).final_k

    def check_limits(self, points: Floats, k: int, parameters: Parameters) -> None:
        if points.shape[1] > _MAX_TREE_SEARCH_COLUMNS and points.size > _MAX_WIDE_VALUES:
            raise InputError(
                f"With over {_MAX_TREE_SEARCH_COLUMNS} columns, {self.title} takes up to "
                f"{_MAX_WIDE_VALUES:,} values, not {points.size:,}. Use fewer points or columns."
            )

    def build_initial_state(self, points: Floats, k: int, parameters: Parameters) -> State:
        # The sample has a fixed seed, so that every k cuts the same tree.
        rows = Rng(0, "linkage").sample_indices(len(points), MAX_MERGED_POINTS)
        sample = np.ascontiguousarray(points[rows])
        merges = _compute_merges(sample.tobytes(), points.shape[1], self.linkage)
        leaf_count = len(points)
        if leaf_count > _MAX_POINTS_AS_LEAVES:
            leaf_count = min(max(_DEFAULT_LEAF_COUNT, k + 4), len(points), MAX_CLUSTERS)
        labels, parents = cut_into_leaves(merges, leaf_count)
        if len(rows) < len(points):
            nearest_rows = _find_nearest_rows(points, sample)
            nearest_rows[rows] = np.arange(len(rows))
            labels = labels[nearest_rows]
        state = build_state_from_labels(points, labels, leaf_count, parameters)
        assert state.sizes is not None
        # Rounding can put a merge below the previous one of the same height.
        heights = np.maximum.accumulate(merges[:, 2])
        leaf_rows = tuple(map(labels.tobytes().index, range(leaf_count)))
        tree = MergeTree(k, parents, heights, state.sizes, leaf_rows)
        return replace(state, model=tree, converged=leaf_count == k)

    def resume_from_state(
        self, points: Floats, state: State, parameters: Parameters, seed: int | None
    ) -> Iterator[State]:
        tree = get_merge_tree(state)
        while (cluster_count := len(state.centroids) - 1) >= tree.final_k:
            state = _merge_last_cluster(state, tree.parents[cluster_count])
            yield replace(state, converged=cluster_count == tree.final_k)


def get_merge_tree(state: State) -> MergeTree:
    assert isinstance(state.model, MergeTree)
    return state.model


def _merge_last_cluster(state: State, parent: int) -> State:
    """Return the state after the cluster with the highest number joins `parent`."""
    assert state.labels is not None and state.sizes is not None and state.sse is not None
    cluster = len(state.centroids) - 1
    labels, sizes = state.labels.copy(), state.sizes[:-1].copy()
    labels[labels == cluster] = parent
    sizes[parent] += state.sizes[cluster]
    centroids, offset = state.centroids[:-1].copy(), state.centroids[-1] - state.centroids[parent]
    fraction = state.sizes[cluster] / max(sizes[parent], 1)
    centroids[parent] += fraction * offset
    sse = state.sse + float(state.sizes[parent] * fraction * (offset @ offset))
    merged = State(
        "merge", state.iteration + 1, centroids, labels, sizes, sse, sse, model=state.model
    )
    return merged.with_moves_since(state.labels)


@lru_cache(maxsize=4)  # a change of k reuses the tree
def _compute_merges(sample_bytes: bytes, column_count: int, method: str) -> Floats:
    sample = np.frombuffer(sample_bytes).reshape(-1, column_count)
    return np.asarray(linkage(pdist(sample), method)) if len(sample) > 1 else np.empty((0, 4))


def _find_nearest_rows(points: Floats, sample: Floats) -> Integers:
    """Return the index of the nearest row of `sample` for each of `points`."""
    if points.shape[1] <= _MAX_TREE_SEARCH_COLUMNS:
        return np.asarray(KDTree(sample).query(points)[1])
    origin = estimate_median(sample)
    reference = WeightedSample.from_points(sample, origin, 1.0, np.float64)
    return np.concatenate(
        [
            reference.compute_squared_distances(points[block] - origin).argmin(axis=1)
            for block in iter_row_blocks(len(points), len(sample))
        ]
    )
