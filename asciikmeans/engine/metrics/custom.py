"""User-defined distance functions, and their placeholder in a loaded run."""

from collections.abc import Callable
from typing import NoReturn

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.errors import InputError, UsageError

DistanceFunction = Callable[[Floats, Floats], float]


class CustomMetric(Metric):
    """A metric that calls a user function for each pair of a point and a centroid."""

    name = "custom"

    def __init__(self, function: DistanceFunction) -> None:
        self._function = function

    def compute_distances(self, points: Floats, centroids: Floats) -> Floats:
        results = [[self._function(point, centroid) for point in points] for centroid in centroids]
        try:
            distances = np.array(results, np.float64).reshape(len(centroids), len(points))
        except TypeError, ValueError:
            raise InputError("The distance function must return one number.") from None
        if not np.isfinite(distances).all():
            raise InputError("The distance function returned NaN or infinity.")
        if (distances < -1e-12).any():
            raise InputError("The distance function returned a negative distance.")
        return np.maximum(distances, 0.0)  # 1 - cosine can round to just under zero


class UnavailableMetric(Metric):
    """A placeholder for a custom distance function, which a saved run cannot store."""

    name = CustomMetric.name
    is_available = False

    def compute_distances(self, points: Floats, centroids: Floats) -> Floats:
        raise_unavailable_metric()


def raise_unavailable_metric() -> NoReturn:
    raise UsageError(
        "That needs the run's own distance function, which is not saved. "
        "Choose another with --metric, or with m in the player."
    )
