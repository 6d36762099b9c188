"""The part of the projection plane that a scatter plot covers, which is constant during a run."""

from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.typed_points import PointRows
from asciikmeans.figures.display import RequiredExtent
from asciikmeans.figures.projection import ProjectionPlane, get_projection_plane

_MAX_INITIAL_CENTROID_SPAN_RATIO = 3  # farther centroids would squeeze the data into a corner


class PlotDomain(NamedTuple):
    """A dataset, its plotted axes, and other coordinates that the plot must include."""

    dataset: Dataset
    axes: tuple[int, int] | None = None
    initial_centroids: PointRows | None = None
    required_extent: RequiredExtent = ()

    @property
    def plane(self) -> ProjectionPlane:
        return get_projection_plane(self.dataset, self.axes)

    def project_dataset(self) -> tuple[Floats, Floats]:
        """Return the x and y coordinates of all points, each of shape (n,)."""
        if self.dataset.unedited is None:
            return self.plane.projected_points
        return self.plane.project_points(self.dataset.coordinates)

    def compute_bounds(self, prefers_origin: bool = False) -> tuple[Floats, Floats]:
        """Return the lower and upper (x, y) bounds.

        If `prefers_origin` is true, a grid near the origin starts there, as in textbooks.
        """
        dataset, plane = self.dataset, self.plane
        low, high = plane.lower_bounds, plane.upper_bounds

        def expand_bounds(points: Floats) -> tuple[Floats, Floats]:
            bounds = np.minimum(low, points.min(axis=0)), np.maximum(high, points.max(axis=0))
            return (np.floor(bounds[0]), np.ceil(bounds[1])) if plane.is_grid else bounds

        if dataset.unedited is not None and len(dataset):
            ranges = [[values.min(), values.max()] for values in self.project_dataset()]
            low, high = expand_bounds(np.array(ranges).T)
        if self.required_extent:
            low, high = expand_bounds(np.array(self.required_extent))
        if prefers_origin and plane.is_grid and np.all((low >= 0) & (low <= high / 2)):
            low = np.zeros(2)
        if self.initial_centroids and not dataset.grid_size:
            centroids = dataset.to_coordinates(np.array(self.initial_centroids))
            projected = np.transpose(plane.project_points(centroids))
            span = np.ptp([low, high, *projected], axis=0).max()
            if span <= _MAX_INITIAL_CENTROID_SPAN_RATIO * (high - low).max():
                low, high = expand_bounds(projected)
        return low, high


def compute_stack_ranks(bins: Integers) -> Integers:
    """Return the rank, from 0, of each point among those in its bin, for a one-column dot plot."""
    heights, ranks = np.bincount(bins), np.empty(len(bins), np.intp)
    order = np.argsort(bins.astype(np.uint16), kind="stable")
    ranks[order] = np.arange(len(bins)) - np.repeat(np.cumsum(heights) - heights, heights)
    return ranks
