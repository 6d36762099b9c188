"""Bisecting k-means: split the cluster with the largest SSE by 2-means, until there are k."""

import math
from collections.abc import Generator, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.engine.algorithm import HierarchicalAlgorithm
from asciikmeans.engine.kmeans.clustering import Clustering
from asciikmeans.engine.kmeans.lloyd import run_lloyd_iterations
from asciikmeans.engine.model import (
    InvalidModelError,
    Model,
    read_array,
    read_indices,
    read_integer,
)
from asciikmeans.engine.nearest import find_nearest_centroids
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.state import NO_ROWS, Phase, State
from asciikmeans.engine.validation import count_distinct_points
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_CLUSTERS
lazy from asciikmeans.engine.kmeans.two_means import TwoMeans


@dataclass(frozen=True, eq=False)
class SplitTree(Model):
    """The splits so far. Split i divides the cluster `parents[i]` into itself and i + 1."""

    final_k: int
    parents: tuple[int, ...]
    boundaries: Floats  # (len(parents) - 1, 2, d), the centroids that ended each earlier split

    @property
    def active_pair(self) -> list[int]:
        """The two clusters of the latest split, or none before the first."""
        return [self.parents[-1], len(self.parents)] if self.parents else []

    def describe_state(self, cluster_count: int) -> str:
        return f"split {len(self.parents)} of {self.final_k - 1}" if self.parents else ""

    def summarize_result(self, objective: float) -> dict[str, Any]:
        return {"split_clusters": list(self.parents)}

    def list_boundaries(self, centroids: Floats) -> Floats:
        """Return `boundaries`, followed by that of the latest split, which `centroids` holds."""
        latest = centroids[self.active_pair].reshape(-1, *self.boundaries.shape[1:])
        return np.concatenate([self.boundaries, latest])

    def to_json(self) -> dict[str, Any]:
        return {
            "k": self.final_k,
            "parents": list(self.parents),
            "boundaries": self.boundaries.ravel().tolist(),
        }

    @classmethod
    def from_json(cls, fields: dict[str, Any], centroids: Floats) -> Self:
        cluster_count, column_count = centroids.shape
        parents = read_indices(fields, "parents", cluster_count)
        if len(parents) != cluster_count - 1 or (parents > np.arange(len(parents))).any():
            raise InvalidModelError("parents do not match the centroids")
        value_count = max(cluster_count - 2, 0) * 2 * column_count
        return cls(
            read_integer(fields, "k", cluster_count, MAX_CLUSTERS),
            tuple(parents.tolist()),
            read_array(fields, "boundaries", (value_count,)).reshape(-1, 2, column_count),
        )


def get_split_tree(state: State) -> SplitTree:
    assert isinstance(state.model, SplitTree)
    return state.model


class Bisecting(HierarchicalAlgorithm):
    """Divisive clustering. A split keeps the cluster's mean, and samples a second centroid."""

    name = "bisecting"
    phase_names: ClassVar[Mapping[Phase, str]] = {
        "split": "split",
        "assign": "assign",
        "update": "update",
    }
    final_phase_name = "finished"
    model_class, model_field = SplitTree, "splits"

    @property
    def title(self) -> str:
        return "bisecting k-means"

    def build_initial_state(self, points: Floats, k: int, parameters: Parameters) -> State:
        offsets = points - points[0]  # so that the mean is precise far from the origin
        offsets -= (mean_offset := offsets.mean(axis=0))
        sse, sizes = float(np.einsum("ij,ij->", offsets, offsets)), np.array([len(points)])
        labels = np.zeros(len(points), np.uint8)
        state = State("start", 0, points[:1] + mean_offset, labels, sizes, sse, sse)
        tree = SplitTree(k, (), np.empty((0, 2, points.shape[1])))
        return replace(state, model=tree, converged=k == 1)

    def is_valid_convergence(self, state: State) -> bool:
        return len(state.centroids) == get_split_tree(state).final_k and not state.moved

    def count_distances(self, state: State, point_count: int) -> int:
        if not state.is_assign or state.sizes is None:
            return 0
        return 2 * int(state.sizes[get_split_tree(state).active_pair].sum())

    def predict_labels(self, points: Floats, state: State, parameters: Parameters) -> Labels:
        """Follow the splits in order, which need not lead to the nearest centroid."""
        tree, labels = get_split_tree(state), np.zeros(len(points), np.uint8)
        for index, centroids in enumerate(tree.list_boundaries(state.centroids)):
            rows = np.flatnonzero(labels == tree.parents[index])
            sides, _ = find_nearest_centroids(points[rows], centroids, parameters.metric)
            labels[rows[sides == 1]] = index + 1
        return labels

    def resume_from_state(
        self, points: Floats, state: State, parameters: Parameters, seed: int | None
    ) -> Iterator[State]:
        """Yield the splits after `state`, which is the initial state or the end of a split."""
        final_k = get_split_tree(state).final_k
        cluster_sse = np.array([state.sse])
        if len(state.centroids) > 1:
            cluster_sse = Clustering(points, state.centroids, state.labels, parameters).cluster_sse
        while len(state.centroids) < final_k:
            cluster, rows, members = _select_cluster(points, state, cluster_sse)
            two_means = TwoMeans(members, state.centroids[cluster])
            state = _begin_split(state, cluster, rows, two_means, seed)
            yield state
            cluster_sse = np.append(cluster_sse, 0)
            state = yield from _run_two_means(state, rows, two_means, cluster_sse, parameters)


def _select_cluster(
    points: Floats, state: State, cluster_sse: Floats
) -> tuple[int, Integers, Floats]:
    """Return the cluster with the largest SSE, its rows and its points."""
    for cluster in np.argsort(-cluster_sse, kind="stable").tolist():
        rows = np.flatnonzero(state.labels == cluster)
        members = points if len(rows) == len(points) else points.T.take(rows, axis=1).T
        # A rounded mean can give identical points a positive SSE.
        if len(rows) > 1 and count_distinct_points(members, 2) == 2:
            return cluster, rows, members
    raise InputError("No cluster has two distinct points to split. Use a smaller k.")


def _begin_split(
    state: State, cluster: int, rows: Integers, two_means: TwoMeans, seed: int | None
) -> State:
    """Return `state` with a new centroid among the `rows` of `cluster`."""
    assert state.sizes is not None
    tree = get_split_tree(state)
    index, probability = two_means.sample_second_centroid(
        Rng(seed, f"split {len(state.centroids)}")
    )
    return State(
        "split",
        state.iteration,
        np.vstack([state.centroids, two_means.centroids[1]]),
        state.labels,
        np.append(state.sizes, 0),
        state.sse,
        state.objective,
        picked=int(rows[index]),
        picked_chance=probability,
        model=SplitTree(
            tree.final_k, (*tree.parents, cluster), tree.list_boundaries(state.centroids)
        ),
    )


def _run_two_means(
    state: State, rows: Integers, two_means: TwoMeans, cluster_sse: Floats, parameters: Parameters
) -> Generator[State, None, State]:
    """Yield the steps of `two_means` on `rows` after the split `state`, and return the last.

    `cluster_sse` is updated in place.
    """
    assert state.labels is not None and state.sizes is not None
    tree, labels, sizes = get_split_tree(state), state.labels, state.sizes
    pair = np.array(tree.active_pair, np.uint8)
    is_last_split = len(state.centroids) == tree.final_k
    cluster_sse[pair] = 0
    other_sse = math.fsum(cluster_sse.tolist())

    first_iteration = state.iteration + 1
    last_iteration = first_iteration + parameters.max_iter - 1
    for local in run_lloyd_iterations(two_means, first_iteration, last_iteration, False):
        assert local.sizes is not None and local.sse is not None
        centroids, movers, moved_from = state.centroids, NO_ROWS, None
        if local.moved_from is None:
            centroids = centroids.copy()
            centroids[pair] = local.centroids
        else:
            movers, moved_from = rows[local.movers], pair[local.moved_from]
            labels, sizes = labels.copy(), sizes.copy()
            labels[movers], sizes[pair] = pair[1 - local.moved_from], local.sizes
        state = State(
            local.phase,
            local.iteration,
            centroids,
            labels,
            sizes,
            other_sse + local.sse,
            other_sse + local.sse,
            converged=local.converged and is_last_split,
            stopped=local.stopped,
            movers=movers,
            moved_from=moved_from,
            tied=rows[local.tied],
            model=tree,
        )
        yield state if is_last_split or not state.stopped else replace(state, stopped=None)
    cluster_sse[pair] = two_means.cluster_sse
    return state
