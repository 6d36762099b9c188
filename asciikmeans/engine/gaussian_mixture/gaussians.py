"""Gaussian mixture parameters: serialization, densities and responsibilities."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from asciikmeans.arrays import Floats, Labels, iter_row_blocks
from asciikmeans.engine.model import InvalidModelError, SoftModel, read_array
from asciikmeans.engine.state import State
from asciikmeans.text import format_number

_MAX_COLUMNS_FOR_MATRICES = 100  # above this, a diagonal covariance is reported as a vector
_MAX_SQUARED_DISTANCE = 1e290  # capped so that sums do not overflow


@dataclass(frozen=True, eq=False)
class MixtureParameters(SoftModel):
    """The weights, means and covariances of k Gaussian components in d dimensions."""

    weights: Floats  # (k,)
    means: Floats  # (k, d)
    covariance_values: Floats  # (k, d, d) covariance matrices, or their (k, d) diagonals
    floored_components: tuple[int, ...] = ()  # collapsed components, held at the variance floor

    def __post_init__(self) -> None:
        for array in (self.weights, self.means, self.covariance_values):
            array.setflags(write=False)

    def to_json(self) -> dict[str, Any]:
        rows = self.covariance_values.reshape(len(self.weights), -1).tolist()
        floored = {"floored": self.floored_components} if self.floored_components else {}
        return {"weights": self.weights.tolist(), "covariances": rows, **floored}

    @classmethod
    def from_json(cls, fields: dict[str, Any], centroids: Floats) -> Self:
        (k, column_count), floored = centroids.shape, fields.get("floored", [])
        if unknown_fields := fields.keys() - {"weights", "covariances", "floored"}:
            raise InvalidModelError(f"the mixture has an unknown field {min(unknown_fields)}")
        weights = read_array(fields, "weights", (k,))
        values = read_array(fields, "covariances", (k, column_count), (k, column_count**2))
        if values.shape[1] != column_count:
            values = values.reshape(k, column_count, column_count)
        if not ((weights > 0) & (weights <= 1)).all():
            raise InvalidModelError("a weight is outside (0, 1]")
        if type(floored) is not list or not all(
            type(index) is int and 0 <= index < k for index in floored
        ):
            raise InvalidModelError(f"floored must list components from 0 to {k - 1}")
        mixture = cls(weights, centroids, values, tuple(floored))
        if not mixture.has_valid_covariances():
            raise InvalidModelError("a covariance is invalid")
        return mixture

    @property
    def degenerate_clusters(self) -> tuple[int, ...]:
        return self.floored_components

    def describe_objective(self, objective: float) -> str:
        return f"log-likelihood {format_number(-objective)}"

    def format_cluster_statistics(self) -> dict[str, list[str]]:
        return {"weight": [f"{weight:.1%}" for weight in self.weights.tolist()]}

    def summarize_result(self, objective: float) -> dict[str, Any]:
        has_many_columns = self.means.shape[1] > _MAX_COLUMNS_FOR_MATRICES
        return {
            "weights": self.weights.tolist(),
            "covariances": (
                self.covariance_values if has_many_columns else self.covariances
            ).tolist(),
            "log_likelihood": -objective,
        }

    @property
    def has_full_covariance(self) -> bool:
        return self.covariance_values.ndim == 3

    @property
    def covariances(self) -> Floats:
        """The (k, d, d) covariance matrices, whatever the covariance type."""
        return (
            self.covariance_values
            if self.has_full_covariance
            else self.covariance_values[:, :, None] * np.eye(self.means.shape[1])
        )

    def has_valid_covariances(self) -> bool:
        """Return whether variances are positive and in range, and correlations within [-1, 1]."""
        variances = (
            np.einsum("kdd->kd", self.covariance_values)
            if self.has_full_covariance
            else self.covariance_values
        )
        if not ((variances > 1e-305) & (variances < 1e305)).all():
            return False
        stds = np.sqrt(variances)
        return not self.has_full_covariance or bool(
            (np.abs(self.covariance_values) <= 1.001 * stds[:, :, None] * stds[:, None, :]).all()
        )

    def with_scaled_columns(self, means: Floats, factors: Floats) -> Self:
        """Return a copy with `means` (k, d) and covariances for columns scaled by `factors`."""
        scales = np.outer(factors, factors) if self.has_full_covariance else np.square(factors)
        return replace(self, means=means, covariance_values=self.covariance_values * scales)

    def compute_offsets(self, points: Floats) -> Floats:
        """Return the (k, d, n) offsets from each mean to each of `points` (n, d)."""
        return points.T - self.means[:, :, None]

    def compute_log_joint(self, offsets: Floats) -> Floats:
        """Return the (k, n) values of log(weight * density) for `offsets` (k, d, n)."""
        whiteners, log_peaks = self._density_factors
        with np.errstate(over="ignore"):
            whitened = (
                whiteners @ offsets if self.has_full_covariance else whiteners[:, :, None] * offsets
            )
            log_joint = np.minimum(
                np.einsum("kdn,kdn->kn", whitened, whitened), _MAX_SQUARED_DISTANCE
            )
        log_joint *= -0.5
        log_joint += log_peaks[:, None]
        return np.asarray(log_joint)

    def responsibilities(self, points: Floats) -> Floats:
        """Return the (k, n) responsibilities for `points` (n, d). Each column sums to 1."""
        return np.hstack([normalize_log_joint(block)[0] for block in self._iter_log_joints(points)])

    def predict_labels(self, points: Floats) -> Labels:
        log_joints = self._iter_log_joints(points)
        return np.concatenate([block.argmax(axis=0).astype(np.uint8) for block in log_joints])

    def split_rows(self, row_count: int) -> list[slice]:
        return list(iter_row_blocks(row_count, self.means.size, 40_000, min_rows=64))

    def _iter_log_joints(self, points: Floats) -> Iterator[Floats]:
        return (
            self.compute_log_joint(self.compute_offsets(points[block]))
            for block in self.split_rows(len(points))
        )

    @cached_property
    def _density_factors(self) -> tuple[Floats, Floats]:
        """Each component's whitening transform, and the log of its weighted peak density."""
        if self.has_full_covariance:
            # Decompose correlation matrices, so that very different column scales lose no
            # precision.
            stds = np.sqrt(np.einsum("kdd->kd", self.covariance_values))
            eigenvalues, eigenvectors = np.linalg.eigh(
                self.covariance_values / stds[:, :, None] / stds[:, None, :]
            )
            axis_stds = np.sqrt(np.maximum(eigenvalues, 1e-16))
            whiteners = eigenvectors.transpose(0, 2, 1) / axis_stds[:, :, None] / stds[:, None, :]
            log_volumes = np.log(stds).sum(axis=1) + np.log(axis_stds).sum(axis=1)
        else:
            whiteners = 1 / np.sqrt(self.covariance_values)
            log_volumes = np.log(self.covariance_values).sum(axis=1) / 2
        dimensions = self.means.shape[1]
        return whiteners, np.log(self.weights) - log_volumes - dimensions / 2 * np.log(2 * np.pi)


def normalize_log_joint(log_joint: Floats) -> tuple[Floats, float]:
    """Convert `log_joint` (k, n) to responsibilities in place; also return the log-likelihood."""
    max_log_joint = log_joint.max(axis=0)
    log_joint -= max_log_joint  # log-sum-exp: the largest term becomes exp(0) and cannot underflow
    np.maximum(log_joint, -700, out=log_joint)  # subnormal results are slow and negligible
    responsibilities = np.exp(log_joint, out=log_joint)
    totals = responsibilities.sum(axis=0)
    responsibilities /= totals
    return responsibilities, float(max_log_joint.sum() + np.log(totals).sum())


def get_mixture(state: State) -> MixtureParameters | None:
    """Return the mixture of `state`, or None while its means are still being initialized."""
    return state.model if isinstance(state.model, MixtureParameters) else None
