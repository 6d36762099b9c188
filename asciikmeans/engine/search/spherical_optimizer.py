"""The multi-start search for spherical k-means."""

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.kmeans_plus_plus import RealArray
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.engine.search.optimizer import Optimizer
from asciikmeans.engine.search.weighted_sample import WeightedSample


class SphericalOptimizer(Optimizer):
    """Runs k-means on unit vectors, and keeps the centroids at unit length."""

    def __init__(self, points: Floats) -> None:
        super().__init__(normalize_vectors(points))

    def run_iteration(
        self, sample: WeightedSample, candidates: RealArray
    ) -> tuple[Floats, RealArray]:
        scores, means = sample.run_lloyd_iteration(
            self._project_to_sphere(candidates), scores_update=False
        )
        return scores, self._project_to_sphere(means)

    def estimate_objective(self, score: float) -> float:
        return super().estimate_objective(score) / 2

    def _project_to_sphere(self, candidates: RealArray) -> RealArray:
        vectors = candidates.reshape(-1, len(self.origin)) / self.scale + self.origin
        projected = (normalize_vectors(vectors) - self.origin) * self.scale
        return np.asarray(projected.reshape(candidates.shape), candidates.dtype)
