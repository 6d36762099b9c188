"""Pairs of plots that share their axes and use the same color for matching clusters."""

from dataclasses import replace
from functools import lru_cache, partial

import numpy as np

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.state import State
from asciikmeans.evaluation.cluster_matching import (
    SCIPY_IMPORT_JOB,
    ClusterMatching,
    match_clusters,
)
from asciikmeans.figures.display import DisplayOptions, RequiredExtent
from asciikmeans.figures.panel import Panel
from asciikmeans.figures.projection import get_projection_plane
from asciikmeans.figures.regions import convert_coordinates
from asciikmeans.views.plot_content import PlotContent
from asciikmeans.views.step_panels import build_step_panel, is_scatter_plot


def match_plot_clusters(content: PlotContent, reference: PlotContent) -> ClusterMatching | None:
    """Match the clusters of `content` to `reference`, or return None if they are not comparable.

    Both must have labels for the same rows, and the scipy import must have finished.
    """
    if content.state is None or reference.state is None or not SCIPY_IMPORT_JOB.done:
        return None
    if not _have_same_rows(content.dataset, reference.dataset):
        return None
    return _match_state_clusters(content.state, reference.state)


def align_plot_axes(
    sides: tuple[PlotContent, PlotContent], display: DisplayOptions
) -> tuple[list[PlotContent], RequiredExtent]:
    """Return both `sides` in one coordinate system, and an extent that equalizes their axes."""
    left, right = (side.dataset for side in sides)
    if left.columns != right.columns or not (
        len(left) and len(right) and is_scatter_plot(left, display)
    ):
        return list(sides), ()
    # Prefer z-scores: in original units, the column with the largest scale may hide the others.
    reference = right if right.scaling and not left.scaling else left
    aligned_sides = [_convert_to_reference_coordinates(side, reference) for side in sides]
    corners = [
        corner
        for side in aligned_sides
        for corner in _compute_projected_bounds(side.dataset, display.axes)
    ]
    initial_centroids = (
        sides[0].initial_centroids
        if sides[0].initial_centroids == sides[1].initial_centroids
        else None
    )
    return [side._replace(initial_centroids=initial_centroids) for side in aligned_sides], tuple(
        corners
    )


def build_comparison_panel(
    title: str, score: str, content: PlotContent, display: DisplayOptions
) -> Panel:
    return replace(build_step_panel(content, display), title=title, score=score)


@lru_cache(maxsize=8)
def _match_state_clusters(state: State, reference: State) -> ClusterMatching | None:
    if state.labels is None or reference.labels is None:
        return None
    return match_clusters(
        state.labels, len(state.centroids), reference.labels, len(reference.centroids)
    )


@lru_cache(maxsize=4)
def _have_same_rows(first: Dataset, second: Dataset) -> bool:
    """Return whether `first` and `second` have the same rows, allowing other columns or edits."""
    if (first.name, first.seed, len(first)) != (second.name, second.seed, len(second)):
        return False
    if first.line_numbers is not None and second.line_numbers is not None:
        return np.array_equal(first.line_numbers, second.line_numbers)
    return bool((first.points[:, 0] == second.points[:, 0]).mean() > 0.5) if len(first) else False


def _convert_to_reference_coordinates(content: PlotContent, reference: Dataset) -> PlotContent:
    dataset = content.dataset
    if dataset is reference:
        return content

    to_reference = partial(convert_coordinates, source=dataset, target=reference)
    state = content.state and replace(
        content.state, centroids=to_reference(content.state.centroids)
    )
    if state and state.model:
        zero, one = to_reference(np.outer([0, 1], np.ones(len(dataset.columns))) * 1.0)
        state = replace(state, model=state.model.with_scaled_columns(state.centroids, one - zero))
    history = tuple(map(to_reference, content.centroid_history))
    return content._replace(
        dataset=_apply_reference_scaling(dataset, reference),
        state=state,
        centroid_history=history,
        metric_dataset=dataset,
    )


@lru_cache(maxsize=2)
def _apply_reference_scaling(dataset: Dataset, reference: Dataset) -> Dataset:
    return replace(
        dataset,
        scaling=reference.scaling,
        grid_size=reference.grid_size,
        unedited=reference.original,
    )


@lru_cache(maxsize=4)
def _compute_projected_bounds(dataset: Dataset, axes: tuple[int, int] | None) -> RequiredExtent:
    x, y = get_projection_plane(dataset, axes).project_points(dataset.coordinates)
    return (float(x.min()), float(y.min())), (float(x.max()), float(y.max()))
