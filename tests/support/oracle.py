"""A naive k-means implementation that serves as the reference for the engine."""

import json
from fractions import Fraction
from pathlib import Path

import numpy as np

KNOWN_ANSWERS = json.loads((Path(__file__).parent / "known_answers.json").read_text())


def iter_reference_steps(points, initial_centroids, metric="euclidean", exact=False):
    """Yield (labels, centroids, sse) for each step, using rational arithmetic if `exact`."""
    to_fractions = np.vectorize(lambda value: Fraction(str(value)), otypes=[object])
    convert = to_fractions if exact else np.array
    points, centroids = (
        convert(np.asarray(points, float)),
        convert(np.asarray(initial_centroids, float)),
    )
    coordinate_cost = np.abs if metric == "manhattan" else np.square

    def get_step():
        sse = np.square(points - centroids[labels]).sum()
        return labels, centroids.astype(float), float(sse)

    previous_labels = None
    while True:
        labels = coordinate_cost(points[:, None] - centroids).sum(axis=2).argmin(axis=1)
        yield get_step()
        if previous_labels is not None and (labels == previous_labels).all():
            return
        previous_labels = labels
        for cluster in set(labels):
            members = points[labels == cluster]
            if metric == "manhattan":
                members = np.sort(members, axis=0)[[(len(members) - 1) // 2, len(members) // 2]]
            centroids[cluster] = members.sum(axis=0) / len(members)
        costs = coordinate_cost(points - centroids[labels]).sum(axis=1)
        for cluster in sorted(set(range(len(centroids))) - set(labels)):
            centroids[cluster] = points[costs.argmax()]
            costs = np.minimum(costs, coordinate_cost(points - centroids[cluster]).sum(axis=1))
        yield get_step()
