"""k-means in plain numpy. `points` is n x d, `centroids` is k x d, and `labels` has n entries."""

from collections.abc import Iterator

import numpy as np


def assign(points: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Each point joins its nearest centroid. A tie goes to the lowest number."""
    squared_distances = np.zeros((len(points), len(centroids)))
    for cluster, centroid in enumerate(np.asarray(centroids, dtype=float)):
        squared_distances[:, cluster] = ((points - centroid) ** 2).sum(axis=1)
    return np.asarray(squared_distances.argmin(axis=1))


def update(points: np.ndarray, labels: np.ndarray, centroids: np.ndarray) -> np.ndarray:
    """Each centroid moves to the mean of its points. One with no points stays."""
    moved = np.array(centroids, dtype=float)
    for cluster in np.unique(labels):
        members = np.asarray(points)[labels == cluster]
        moved[cluster] = members.mean(axis=0)
    return moved


def kmeans(points: np.ndarray, centroids: np.ndarray) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Assign and update in turn until no point moves. Yields the labels and centroids each time."""
    labels = assign(points, centroids)
    while True:
        centroids = update(points, labels, centroids)
        yield labels, centroids
        previous, labels = labels, assign(points, centroids)
        if np.array_equal(labels, previous):
            return
