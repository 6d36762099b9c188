"""The public `kmeans` generator."""

from collections.abc import Generator

from numpy.typing import ArrayLike

from asciikmeans.engine.metrics.custom import DistanceFunction
from asciikmeans.engine.registry import KMEANS
from asciikmeans.engine.state import State
from asciikmeans.engine.validation import validate_parameters


def kmeans(
    points: ArrayLike,
    k: int,
    *,
    init: str | ArrayLike = "kmeans++",
    start_labels: ArrayLike | None = None,
    seed: int | None = None,
    metric: str | DistanceFunction = "euclidean",
    center: str | None = None,
    empty: str = "relocate",
    max_iter: int = 1000,
) -> Generator[State]:
    """Return a generator of the states of a k-means run, each computed on demand.

    Parameters
    ----------
    points : array-like or sparse matrix of shape (n, d) or (n,)
        The data, which is never modified.
    k : int
        The number of clusters, from 1 to 256.
    init : str or array-like of shape (k, d), default "kmeans++"
        "kmeans++", "points", "partition", "farthest", "box", "unit", or the initial centroids.
    start_labels : array-like of shape (n,), optional
        Initial labels to use instead of `init`. Every label from 0 to k - 1 must occur.
    seed : int, optional
        The random seed for the initialization.
    metric : str or callable, default "euclidean"
        "euclidean", "manhattan", or a function that returns the distance between two points.
    center : {"mean", "median", "medoid"}, optional
        The center type. The default is "median" for "manhattan" and "mean" otherwise.
    empty : {"relocate", "keep"}, default "relocate"
        The policy for the centroid of an empty cluster.
    max_iter : int, default 1000
        The maximum number of iterations.

    Returns
    -------
    generator of State
        The initialization states, then alternating assign and update states.

    Raises
    ------
    InputError
        If an argument is invalid. This `ValueError` is raised by the call, not during iteration.
    """
    parameters = validate_parameters(metric, center, empty, max_iter)
    return KMEANS.generate_states(points, k, parameters, init, start_labels, seed)
