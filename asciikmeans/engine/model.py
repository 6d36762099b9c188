"""Base classes for the state that an algorithm keeps in addition to centroids and labels."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.errors import InputError


class InvalidModelError(InputError):
    """A saved model that the algorithm could not have produced."""


class PartialAssignment(NamedTuple):
    """The rows that a step assigned, if it did not assign all, and their labels."""

    rows: Integers
    labels: Labels


class Model(ABC):
    """Immutable algorithm-specific state. Only `to_json` and `from_json` are required."""

    @abstractmethod
    def to_json(self) -> dict[str, Any]:
        """Return the model as plain lists and numbers, for a saved run."""

    @classmethod
    @abstractmethod
    def from_json(cls, fields: dict[str, Any], centroids: Floats) -> Self:
        """Invert `to_json` for a state with `centroids` (k, d), or raise `InvalidModelError`."""

    @property
    def degenerate_clusters(self) -> tuple[int, ...]:
        """The clusters that make the objective meaningless, such as collapsed components."""
        return ()

    @property
    def partial_assignment(self) -> PartialAssignment | None:
        """The points to draw as assigned, in a state without labels."""
        return None

    @property
    def referenced_rows(self) -> Sequence[int]:
        """The row indices that it holds, which must exist in a saved run's points."""
        return self.partial_assignment.rows.tolist() if self.partial_assignment else ()

    def describe_state(self, cluster_count: int) -> str:
        """Return a phrase for the heading of a printed step with `cluster_count` clusters."""
        return ""

    def with_scaled_columns(self, means: Floats, factors: Floats) -> Self:
        """Return the model for centroids `means`, with each column multiplied by `factors`."""
        return self

    def describe_objective(self, objective: float) -> str | None:
        """Return `objective` with its name, if it is not a sum of distances."""
        return None

    def format_cluster_statistics(self) -> dict[str, list[str]]:
        """Return statistics panel rows, with one string per cluster, to show instead of SSE."""
        return {}

    def summarize_result(self, objective: float) -> dict[str, Any]:
        """Return the fields that `print --json` adds for this model."""
        return {}


class SoftModel(Model):
    """A model in which each point belongs to every cluster, with a responsibility."""

    covariance_values: Floats  # (k, d, d) covariance matrices, or their (k, d) diagonals

    @abstractmethod
    def responsibilities(self, points: Floats) -> Floats:
        """Return the (k, n) responsibilities for `points` (n, d). Each column sums to 1."""


def read_array(fields: dict[str, Any], name: str, *shapes: tuple[int, ...]) -> Floats:
    """Return `fields[name]` as a finite array with one of `shapes`, for `Model.from_json`."""
    try:
        array = np.array(fields[name])
    except KeyError, ValueError:
        raise InvalidModelError(f"{name} is missing or ragged") from None
    if array.dtype.kind not in "if" or array.shape not in shapes or not np.isfinite(array).all():
        raise InvalidModelError(f"{name} must be numbers of shape {shapes[0]}, not {array.shape}")
    return array.astype(np.float64)


def read_indices(fields: dict[str, Any], name: str, upper_bound: int) -> Integers:
    """Return `fields[name]` as integers from 0 to `upper_bound` - 1, for `Model.from_json`."""
    values = fields.get(name)
    if not isinstance(values, list) or not all(
        type(value) is int and 0 <= value < upper_bound for value in values
    ):
        raise InvalidModelError(f"{name} must be a list of integers from 0 to {upper_bound - 1}")
    return np.array(values, np.intp)


def read_integer(fields: dict[str, Any], name: str, min_value: int, max_value: int) -> int:
    """Return `fields[name]` as an integer in the inclusive range, for `Model.from_json`."""
    if type(value := fields.get(name)) is not int or not min_value <= value <= max_value:
        raise InvalidModelError(f"{name} must be an integer from {min_value} to {max_value}")
    return value
