"""Hierarchical clustering and DBSCAN, for comparison. Only final results are computed."""

from functools import cached_property, lru_cache, partial
from typing import NamedTuple, Protocol

import numpy as np
lazy from scipy.cluster.hierarchy import linkage
lazy from scipy.spatial.distance import cdist, pdist, squareform

from asciikmeans.arrays import Floats, Integers
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.merge_tree import compute_labels_from_merges
from asciikmeans.engine.rng import Rng
from asciikmeans.evaluation.scores import compute_adjusted_rand_index
from asciikmeans.work import Job, Progress, Work

MAX_PAIRWISE_POINTS = 3000  # larger datasets are sampled, since the cost is quadratic
DBSCAN_MIN_SAMPLES = 5  # the neighbors that a core point needs, including itself
NOISE_LABEL = -1
_MAX_NOISE_FRACTION = 0.05  # the fraction of non-core points at the smallest candidate radius


class ClusteringResult(NamedTuple):
    """Each point's cluster index or `NOISE_LABEL`, and the radius if DBSCAN was used."""

    labels: Integers
    radius: float | None = None


class PairwiseDistances:
    """A set of points with cached Euclidean distances and derived structures."""

    def __init__(self, points: Floats) -> None:
        self.points = points

    @cached_property
    def distances(self) -> Floats:
        """The pairwise distances in scipy's condensed form."""
        return np.asarray(pdist(self.points))

    @cached_property
    def density_tree(self) -> tuple[Floats, Floats]:
        """The (n,) core distances and the single-linkage tree of mutual reachability distances."""
        reachability = squareform(self.distances)
        neighbor_index = min(DBSCAN_MIN_SAMPLES, len(reachability)) - 1
        core_distances = np.partition(reachability, neighbor_index, axis=1)[
            :, neighbor_index
        ].copy()
        np.maximum(reachability, core_distances, out=reachability)
        np.maximum(reachability, core_distances[:, None], out=reachability)
        return core_distances, linkage(squareform(reachability, checks=False), "single")


def cluster_by_linkage(
    linkage_method: str, pairs: PairwiseDistances, k: int, radius: float | None
) -> ClusteringResult:
    """Merge clusters by `linkage_method` until `k` remain. `radius` is ignored."""
    point_count = len(pairs.points)
    return ClusteringResult(
        compute_labels_from_merges(
            linkage(pairs.distances, linkage_method)[: max(point_count - k, 0)], point_count
        )
    )


def cluster_by_dbscan(pairs: PairwiseDistances, k: int, radius: float | None) -> ClusteringResult:
    """Run DBSCAN, numbering clusters and assigning border points as scikit-learn does.

    If `radius` is None, it is chosen automatically. `k` is ignored.
    """
    (core_distances, tree), points = pairs.density_tree, pairs.points
    radius = radius or _find_most_stable_radius(core_distances, tree[:, 2])
    is_core = (core_distances <= radius) & (len(points) >= DBSCAN_MIN_SAMPLES)
    labels = np.full(len(points), NOISE_LABEL)
    if is_core.any():
        core_labels = compute_labels_from_merges(tree[tree[:, 2] <= radius], len(points))[is_core]
        labels[is_core] = np.unique(core_labels, return_inverse=True)[1]
        is_neighbor = cdist(points[~is_core], points[is_core]) <= radius
        lowest_labels = np.where(is_neighbor, labels[is_core], len(points)).min(axis=1)
        labels[~is_core] = np.where(is_neighbor.any(axis=1), lowest_labels, NOISE_LABEL)
    return ClusteringResult(labels, radius)


def _find_most_stable_radius(core_distances: Floats, merge_distances: Floats) -> float:
    """Return the middle of the widest radius range with a constant cluster count above 1."""
    min_radius = float(np.quantile(core_distances, 1 - _MAX_NOISE_FRACTION)) or float(
        merge_distances[merge_distances > 0].min(initial=1)
    )
    radii = min_radius * np.geomspace(1, 8, 60)
    cluster_counts = np.searchsorted(np.sort(core_distances), radii, "right") - np.searchsorted(
        merge_distances, radii, "right"
    )
    plateaus = np.split(np.arange(len(radii)), np.flatnonzero(np.diff(cluster_counts)) + 1)
    widest = max(
        (plateau for plateau in plateaus if cluster_counts[plateau[0]] > 1),
        key=len,
        default=plateaus[0][:1],
    )
    return float(f"{radii[widest[len(widest) // 2]]:.2g}")


class ClusteringFunction(Protocol):
    """A clustering function, which may ignore either `k` or `radius`."""

    def __call__(
        self, pairs: PairwiseDistances, k: int, radius: float | None
    ) -> ClusteringResult: ...


class AlternativeAlgorithm(NamedTuple):
    """A clustering function with its display text."""

    title: str
    description: str
    find_clusters: ClusteringFunction
    has_radius: bool = False


ALTERNATIVE_ALGORITHMS = {
    "single": AlternativeAlgorithm(
        "single linkage",
        "It joins the two clusters with the closest pair of points, until k are left.",
        partial(cluster_by_linkage, "single"),
    ),
    "complete": AlternativeAlgorithm(
        "complete linkage",
        "It joins the two clusters whose farthest points are closest, until k are left.",
        partial(cluster_by_linkage, "complete"),
    ),
    "ward": AlternativeAlgorithm(
        "Ward linkage",
        "It joins the two clusters that add least to the SSE, until k are left.",
        partial(cluster_by_linkage, "ward"),
    ),
    "dbscan": AlternativeAlgorithm(
        "DBSCAN",
        f"A point with {DBSCAN_MIN_SAMPLES - 1} others within the radius links them. A . is noise.",
        cluster_by_dbscan,
        has_radius=True,
    ),
}


class AlternativeResult(NamedTuple):
    """The result of an alternative algorithm on a sample of rows."""

    rows: Integers
    sample: Dataset
    grouping: ClusteringResult
    ari: float | None  # against the ground truth, with noise counted as one extra cluster


@lru_cache(maxsize=16)
def get_alternative_job(
    dataset: Dataset, algorithm_name: str, k: int, radius: float | None
) -> Job[AlternativeResult]:
    return Job(_run_alternative_algorithm(dataset, algorithm_name, k, radius))


def _run_alternative_algorithm(
    dataset: Dataset, algorithm_name: str, k: int, radius: float | None
) -> Work[AlternativeResult]:
    yield Progress(ALTERNATIVE_ALGORITHMS[algorithm_name].title)
    rows, sample, pairs = _sample_with_distances(dataset)
    grouping = ClusteringResult(np.zeros(1, np.intp))
    if len(rows) > 1:
        grouping = ALTERNATIVE_ALGORITHMS[algorithm_name].find_clusters(pairs, k, radius)
    classes = dataset.classes
    ari = (
        compute_adjusted_rand_index(classes.indices[rows], grouping.labels + 1) if classes else None
    )
    return AlternativeResult(rows, sample, grouping, ari)


@lru_cache(maxsize=1)
def _sample_with_distances(dataset: Dataset) -> tuple[Integers, Dataset, PairwiseDistances]:
    rows = Rng(0, "contrast").sample_indices(len(dataset), MAX_PAIRWISE_POINTS)
    sample = dataset if len(rows) == len(dataset) else dataset.select_rows(rows)
    return rows, sample, PairwiseDistances(np.ascontiguousarray(sample.coordinates))
