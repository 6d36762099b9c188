"""The parameters that apply to every step of a run."""

from typing import NamedTuple

from asciikmeans.engine.centers import MEAN, Center
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.errors import UsageError


class Parameters(NamedTuple):
    """The metric, center type, empty-cluster policy and iteration limit of a run."""

    metric: Metric = EUCLIDEAN
    center: Center = MEAN
    empty_policy: str = "relocate"
    max_iter: int = 1000

    @property
    def is_spherical(self) -> bool:
        """Whether this is spherical k-means, whose centroids have unit length."""
        return self.metric.is_angular and self.center.is_mean

    @property
    def center_title(self) -> str:
        return "mean direction" if self.is_spherical else self.center.name


def build_parameters(
    metric: Metric, center: Center, empty_policy: str, max_iter: int
) -> Parameters:
    """Return `Parameters`, with `metric` unsquared if `center` is a medoid."""
    if metric.is_angular and not (center.is_mean or center.is_data_point):
        raise UsageError(f"The {metric.name} metric has no {center.name}. Use mean or medoid.")
    needs_unsquared = center.is_data_point and metric.is_squared
    return Parameters(
        metric.unsquared if needs_unsquared else metric, center, empty_policy, max_iter
    )
