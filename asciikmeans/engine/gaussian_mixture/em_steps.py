"""The E-step and M-step. They accumulate sufficient statistics, not an (n, k) array."""

from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Labels, make_read_only
from asciikmeans.engine.gaussian_mixture.gaussians import MixtureParameters, normalize_log_joint

COVARIANCE_TYPES = ("full", "diagonal", "spherical", "fixed")
_RELATIVE_VARIANCE_FLOOR = 1e-10  # as a fraction of the dataset's variance
_MIN_COMPONENT_WEIGHT = 1e-250


class SufficientStatistics(NamedTuple):
    """Responsibility-weighted sums over the points, with their labels and log-likelihood."""

    labels: Labels
    log_likelihood: float
    counts: Floats  # (k,) sums of responsibilities
    offset_sums: Floats  # (k, d) sums of offsets from the previous means
    offset_square_sums: Floats  # their second moments, shaped like `covariance_values`


def run_e_step(
    points: Floats, mixture: MixtureParameters, fixed_labels: Labels | None = None
) -> SufficientStatistics:
    """Return the sufficient statistics of `points` (n, d) under `mixture`.

    If `fixed_labels` (n,) is given, its one-hot encoding replaces the responsibilities.
    """
    k = len(mixture.means)
    labels, log_likelihood = np.zeros(len(points), np.uint8), 0.0
    counts, offset_sums, square_sums = (
        np.zeros(k),
        np.zeros(mixture.means.shape),
        np.zeros(mixture.covariance_values.shape),
    )
    for block in mixture.split_rows(len(points)):
        offsets = mixture.compute_offsets(points[block])
        log_joint = mixture.compute_log_joint(offsets)
        labels[block] = log_joint.argmax(axis=0)
        responsibilities, block_log_likelihood = normalize_log_joint(log_joint)
        log_likelihood += block_log_likelihood
        if fixed_labels is not None:
            responsibilities = np.eye(k)[:, fixed_labels[block]]
        weighted_offsets = offsets * responsibilities[:, None, :]
        counts += responsibilities.sum(axis=1)
        offset_sums += weighted_offsets.sum(axis=2)
        if mixture.has_full_covariance:
            square_sums += weighted_offsets @ offsets.transpose(0, 2, 1)
        else:
            square_sums += np.einsum("kdn,kdn->kd", weighted_offsets, offsets)
    return SufficientStatistics(
        make_read_only(labels), log_likelihood, counts, offset_sums, square_sums
    )


class CovarianceModel:
    """A covariance type, with the variance floor derived from one dataset."""

    def __init__(self, points: Floats, covariance_type: str) -> None:
        self.covariance_type = covariance_type = (
            "diagonal" if covariance_type == "full" and points.shape[1] == 1 else covariance_type
        )
        offsets = points - points[0]  # exactly zero in a constant column
        offsets -= offsets.mean(axis=0)
        variances = np.square(offsets).mean(axis=0)
        self.mean_variance = float(variances.mean()) or 1.0
        self._reference_variances = np.where(variances > 1e-290, variances, self.mean_variance)
        if covariance_type in ("spherical", "fixed"):
            variances = self._reference_variances = np.full(len(variances), self.mean_variance)
        covariance = offsets.T @ offsets / len(points) if covariance_type == "full" else variances
        # A constant column has zero variance in every component, so it is not a collapse.
        (self.data_covariance,), (self._data_rank_deficiency,) = self._apply_variance_floor(
            covariance[None]
        )

    def build_spherical_covariance(self, variance: float) -> Floats:
        dimensions = len(self._reference_variances)
        return (
            np.eye(dimensions) * variance
            if self.covariance_type == "full"
            else np.full(dimensions, variance)
        )

    def run_m_step(
        self, previous: MixtureParameters, statistics: SufficientStatistics
    ) -> MixtureParameters:
        """Return the mixture fitted to `statistics`, which were computed under `previous`."""
        has_points = statistics.counts > _MIN_COMPONENT_WEIGHT
        # Dividing by infinity leaves the mean of an empty component unchanged.
        counts = np.where(has_points, statistics.counts, np.inf)
        mean_shifts = statistics.offset_sums / counts[:, None]
        if self.covariance_type == "fixed":
            return MixtureParameters(
                previous.weights, previous.means + mean_shifts, previous.covariance_values
            )
        if previous.has_full_covariance:
            covariances = (
                statistics.offset_square_sums / counts[:, None, None]
                - mean_shifts[:, :, None] * mean_shifts[:, None, :]
            )
            covariances = (covariances + covariances.transpose(0, 2, 1)) / 2
        else:
            covariances = statistics.offset_square_sums / counts[:, None] - np.square(mean_shifts)
        if self.covariance_type == "spherical":
            covariances[:] = covariances.mean(axis=1, keepdims=True)
        covariances[~has_points] = previous.covariance_values[~has_points]
        covariances, rank_deficiencies = self._apply_variance_floor(covariances)
        weights = np.maximum(statistics.counts / statistics.counts.sum(), _MIN_COMPONENT_WEIGHT)
        floored = tuple(np.flatnonzero(rank_deficiencies > self._data_rank_deficiency).tolist())
        return MixtureParameters(weights, previous.means + mean_shifts, covariances, floored)

    def _apply_variance_floor(self, covariance_values: Floats) -> tuple[Floats, Floats]:
        """Return the floored `covariance_values` and each component's count of floored axes."""
        if covariance_values.ndim == 2:
            floor = _RELATIVE_VARIANCE_FLOOR * self._reference_variances
            return np.maximum(covariance_values, floor), (covariance_values < floor).sum(axis=1)
        scales = np.outer(np.sqrt(self._reference_variances), np.sqrt(self._reference_variances))
        eigenvalues, eigenvectors = np.linalg.eigh(covariance_values / scales)
        deficits = np.maximum(_RELATIVE_VARIANCE_FLOOR - eigenvalues, 0)
        correction = eigenvectors * deficits[:, None, :] @ eigenvectors.transpose(0, 2, 1)
        return covariance_values + correction * scales, (deficits > 0).sum(axis=1)
