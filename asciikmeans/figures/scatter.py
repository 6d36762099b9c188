"""The scatter plot: points, centroids, and the overlays that explain a step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.engine.state import NO_ROWS
from asciikmeans.figures.hues import NO_CLUSTER, assign_hues, find_neighbors, get_hue_offset
from asciikmeans.figures.panel import Panel
from asciikmeans.figures.plot_domain import PlotDomain
from asciikmeans.figures.regions import Regions
from asciikmeans.limits import MAX_CLUSTERS
from asciikmeans.text import join_with_and

ELLIPSE_STANDARD_DEVIATIONS = 2
MAX_ASSIGNMENT_LINES = 60  # more lines would be indistinguishable
_CONFIDENCE_THRESHOLDS = 0.7, 0.9  # responsibilities
_MAX_POINTS_FOR_GROUP_MEANS = 5000


class Ellipse(NamedTuple):
    """A covariance ellipse in the projection plane."""

    cluster: int
    center: Floats  # shape (2,)
    semi_axes: Floats  # shape (2, 2), one semi-axis per column

    def compute_outline(self, angles: Floats) -> Floats:
        """Return the x and y coordinates at the parametric `angles`, shape (2, n)."""
        circle = np.array([np.cos(angles), np.sin(angles)])
        return np.asarray(self.center[:, None] + self.semi_axes @ circle)


class PointLinks(NamedTuple):
    """Labeled segments from the marked point to the points `rows`, in the color of `cluster`."""

    cluster: int
    rows: Integers
    label: str


@dataclass(frozen=True, eq=False, kw_only=True)
class Scatter(Panel):
    """A scatter plot. Centroids have all d coordinates, and `domain.plane` projects them."""

    domain: PlotDomain
    labels: Labels | Integers | None = None  # without `centroids`, they may include NO_CLUSTER
    is_partial: bool = False  # only `highlighted_rows` have labels, and the rest NO_CLUSTER
    display_numbers: Integers = field(default_factory=lambda: NO_ROWS)  # one for each cluster
    centroids: Floats | None = None
    animated_centroids: Floats | None = None  # the marker coordinates, between two steps
    palette: Floats | None = None  # the centroids as RGB colors, if the points are pixels
    regions: Regions | None = None
    # The regions as a renderer has sampled them. Under other metrics, only this shows which touch.
    region_grid: Integers | None = None
    covariances: Floats | None = None  # shape (k, d, d), or (k, d) if diagonal
    fills_ellipses: bool = False
    trail: tuple[Floats, ...] = ()  # the centroids at each step, oldest first
    shows_assignment_lines: bool = False
    shows_digits: bool = True  # if False, colored points need no cluster number
    highlighted_rows: Integers = field(default_factory=lambda: NO_ROWS)
    highlights_differences: bool = False  # from another clustering, not from the previous step
    marked_row: int | None = None
    links: tuple[PointLinks, ...] = ()
    note: str = ""  # shown with the labels of `links`
    is_thumbnail: bool = False  # it has no axes and no point names
    # These take row indices, so that a renderer computes values only for the points that it draws.
    compute_responsibilities: Callable[[Integers], Floats] | None = None  # returns shape (k, n)
    compute_selection_weights: Callable[[Integers], Floats] | None = None  # the largest is 1

    @property
    def centroid_colors(self) -> Floats | None:
        return self.palette

    @property
    def point_names(self) -> Sequence[str]:
        if self.is_thumbnail or self.compute_selection_weights or self.domain.dataset.kind.is_text:
            return ()
        return self.domain.dataset.row_names or ()

    @cached_property
    def hues(self) -> Integers:
        """The hue of each cluster, followed by that of NO_CLUSTER, so that -1 indexes it."""
        hues = get_hue_offset(self.display_numbers)
        if len(np.unique(hues)) < len(hues) <= MAX_CLUSTERS:
            are_neighbors, distances = find_neighbors(self._compute_sites())
            for grid in () if self.region_grid is None else (self.region_grid, self.region_grid.T):
                are_neighbors[grid[1:], grid[:-1]] = are_neighbors[grid[:-1], grid[1:]] = True
            hues = assign_hues(self.display_numbers, are_neighbors, distances)
        return np.append(hues, get_hue_offset(NO_CLUSTER))

    def compute_ellipses(self) -> list[Ellipse]:
        """Return the ellipses from largest to smallest, so that none covers a smaller one."""
        if self.covariances is None or self.animated_centroids is None:
            return []
        plane = self.domain.plane
        centers = np.transpose(plane.project_points(self.animated_centroids))
        eigenvalues, eigenvectors = np.linalg.eigh(plane.project_covariances(self.covariances))
        radii = np.sqrt(np.maximum(eigenvalues, 0)) * ELLIPSE_STANDARD_DEVIATIONS
        return [
            Ellipse(cluster, centers[cluster], eigenvectors[cluster] * radii[cluster])
            for cluster in np.argsort(-eigenvalues.sum(axis=1), kind="stable").tolist()
        ]

    def compute_confidence(self, rows: Integers, labels: Integers) -> Integers:
        """Return 0, 1 or 2 for a low, medium or high responsibility of `labels` for `rows`."""
        if self.compute_responsibilities is None:
            return np.full(len(rows), len(_CONFIDENCE_THRESHOLDS))
        responsibilities = self.compute_responsibilities(rows)[labels, np.arange(len(rows))]
        return np.searchsorted(_CONFIDENCE_THRESHOLDS, responsibilities)

    def describe_content(self) -> str:
        if self.labels is None:
            return "There are no clusters yet."
        sizes = np.bincount(self.labels[self.labels != NO_CLUSTER].astype(np.intp))
        size_texts = [f"{size:,}" for size in sizes.tolist() if size]
        return f"The clusters have {join_with_and(size_texts, 8)} points." if size_texts else ""

    def _compute_sites(self) -> Floats:
        """Return the plotted center of each cluster, shape (k, 2)."""
        if self.centroids is not None:
            return np.transpose(self.domain.plane.project_points(self.centroids))
        assert self.labels is not None
        sample = slice(None, None, len(self.labels) // _MAX_POINTS_FOR_GROUP_MEANS + 1)
        bins, bin_count = self.labels[sample].astype(np.intp) + 1, len(self.display_numbers) + 1
        sums = [
            np.bincount(bins, axis[sample], bin_count) for axis in self.domain.project_dataset()
        ]
        return np.transpose(sums / np.maximum(np.bincount(bins, minlength=bin_count), 1))[1:]
