"""The Euclidean and Manhattan metrics, with their float32 label estimators."""

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.metrics.base import Metric, NormMetric
from asciikmeans.engine.metrics.cosine import Cosine
from asciikmeans.engine.metrics.float32_estimator import Float32Array, LabelEstimator


class EuclideanLabelEstimator(LabelEstimator):
    """An estimator whose scores are squared distances, computed by one matrix product."""

    def set_centroids(self, centroids: Floats) -> None:
        super().set_centroids(centroids)
        # |x - c|^2 = -2 c.x + |c|^2 + |x|^2. The error padding keeps the result positive.
        self._distance_factors = np.empty((len(centroids), centroids.shape[1] + 2), np.float32)
        self._distance_factors[:, :-2] = -2 * self.scaled_centroids
        self._distance_factors[:, -2] = np.vecdot(self.scaled_centroids, self.scaled_centroids) * (
            1 + self.relative_error
        )
        self._distance_factors[:, -1] = 1 + self.relative_error

    def compute_origin_scores(self, columns: Float32Array) -> Float32Array:
        return np.asarray(np.einsum("ij,ij->j", columns, columns))

    def compute_scores(self, augmented_points: Float32Array) -> Float32Array:
        return np.asarray(self._distance_factors @ augmented_points.T)

    def to_distances(self, scores: Float32Array) -> Float32Array:
        return np.asarray(np.sqrt(scores, out=scores))


class Euclidean(NormMetric):
    """The square root of the sum of squared differences."""

    name = "euclidean"
    is_squared = True
    power = 2
    estimator_class = EuclideanLabelEstimator


class ManhattanLabelEstimator(LabelEstimator):
    """An estimator whose scores are Manhattan distances, accumulated column by column."""

    def compute_origin_scores(self, columns: Float32Array) -> Float32Array:
        return np.asarray(np.abs(columns).sum(axis=0))

    def compute_scores(self, augmented_points: Float32Array) -> Float32Array:
        scores: Float32Array = np.tile(
            augmented_points[:, -1] * (2 * self.relative_error), (len(self.scaled_centroids), 1)
        )
        for column, centroid_column in zip(
            augmented_points.T[:-2].copy(), self.scaled_centroids.T, strict=True
        ):
            differences = column - centroid_column[:, None]
            scores += np.abs(differences, out=differences)
        return scores

    def to_distances(self, scores: Float32Array) -> Float32Array:
        return scores


class Manhattan(NormMetric):
    """The sum of absolute differences."""

    name = "manhattan"
    default_center = "median"
    power = 1
    estimator_class = ManhattanLabelEstimator

    def compute_norms(self, differences: Floats) -> Floats:
        return np.asarray(np.abs(differences).sum(axis=0))


EUCLIDEAN = Euclidean()

METRICS: dict[str, Metric] = {metric.name: metric for metric in (EUCLIDEAN, Manhattan(), Cosine())}
