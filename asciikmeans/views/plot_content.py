"""The data needed to plot one step."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.typed_points import PointRows
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.model import SoftModel
from asciikmeans.engine.state import State
from asciikmeans.explanations.facts import find_misassigned_rows
from asciikmeans.figures.regions import convert_coordinates
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Run

_MAX_TRAIL_STEPS = 60


class PlotContent(NamedTuple):
    """A dataset, its clustering state and the history needed to plot them."""

    dataset: Dataset
    state: State | None
    metric: Metric | None = None  # None if regions and probabilities cannot be drawn
    initial_centroids: PointRows | None = None
    centroid_history: tuple[Floats, ...] = ()  # the centroids at earlier steps, oldest first
    is_sampling_centroid: bool = False  # k-means++ samples another centroid in the next step

    labeling_mixture: SoftModel | None = None  # the mixture that produced the labels
    group_labels: Integers | None = None  # labels (-1 for noise) to plot without a state
    shows_centroids: bool = True
    # Fields for comparison with another plot:
    display_numbers: Integers | None = None  # the number to show for each cluster
    differing_rows: Integers | None = None  # rows to highlight instead of the reassigned points
    metric_dataset: Dataset | None = None  # defines the space of distances, if not `dataset`

    def get_display_numbers(self) -> Integers:
        """Return the number to show for each cluster of `state`."""
        if self.display_numbers is not None:
            return self.display_numbers
        return np.arange(len(self.state.centroids) if self.state else 0)

    def to_metric_coordinates(self, coordinates: Floats) -> Floats:
        """Convert plotted `coordinates` to the space in which distances are measured."""
        return convert_coordinates(coordinates, self.dataset, self.metric_dataset)


def build_plot_content(run: Run, position: int) -> PlotContent:
    state, config = run.get_state(position), run.config
    history: list[Floats] = []
    for earlier_position in range(position - 1, max(position - _MAX_TRAIL_STEPS, 0), -1):
        centroids = run.get_state_summary(earlier_position).centroids
        if state is None or len(centroids) != len(state.centroids):
            break
        history.insert(0, centroids)
    is_sampling = (
        state is not None
        and state.is_initialization
        and config.uses_selection_probabilities
        and len(state.centroids) < config.k
    )
    metric = config.parameters.metric if config.has_capability(Capability.REGIONS) else None
    content = PlotContent(
        run.get_dataset_at(position),
        state,
        metric,
        config.initial_centroids,
        tuple(history),
        is_sampling,
    )
    content = adapt_centroids_to_plot(content, config)
    if state is not None and state.mixture:
        return content._replace(
            labeling_mixture=run.get_state_summary(position - state.is_update).mixture
        )
    if state is not None and state.remark and state.is_assign:
        return content._replace(
            differing_rows=find_misassigned_rows(run.get_step(position), config.parameters)
        )
    return content


def adapt_centroids_to_plot(content: PlotContent, config: RunConfig) -> PlotContent:
    """Hide centroids that `config` does not use, and extend directions to reach the points."""
    content = content._replace(shows_centroids=config.algorithm.has_centroid_rule)
    if content.state is None or not config.parameters.is_spherical:
        return content
    length = get_direction_length(content.dataset.original)
    if len(content.dataset.columns) > 2 and content.state.objective is not None:
        # In many dimensions, points reach only their mean cosine along a centroid's direction.
        length *= max(1 - content.state.objective / len(content.dataset), 0.05)
    return content._replace(
        state=replace(content.state, centroids=content.state.centroids * length),
        centroid_history=tuple(centroids * length for centroids in content.centroid_history),
    )


@lru_cache(maxsize=4)
def get_direction_length(dataset: Dataset) -> float:
    """Return the length at which a unit centroid is drawn: 1, unless that is far from the data."""
    lengths = np.linalg.norm(dataset.coordinates[:: len(dataset) // 1000 + 1], axis=1)
    median_length = float(np.median(lengths)) if len(lengths) else 1.0
    return 1.0 if 0.6 <= median_length <= 1.5 else median_length
