"""The view of one point's silhouette and its mean distances a and b."""

from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Integers
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.figures.scatter import PointLinks
from asciikmeans.runs.run import Run, Step
from asciikmeans.text import format_centroid_label, format_number
from asciikmeans.views.plot_content import PlotContent
from asciikmeans.views.step_panels import build_scatter
from asciikmeans.views.step_views import StepsView

_MAX_LINES_PER_CLUSTER = 8


class ClusterDistance(NamedTuple):
    """The mean distance from a point to the members of one cluster, excluding itself."""

    cluster: int
    rows: Integers
    mean_distance: float


class PointSilhouetteView(StepsView):
    """A point's distances to its own cluster (a) and the nearest other (b), one point per page."""

    name = "a-and-b"
    alt_text_prefix = "One point's distances to two clusters,"
    key = "N"
    summary = "one point's silhouette: its a and b"
    tab_hint = "next point"

    @classmethod
    def can_display(cls, run: Run) -> bool:
        return not run.dataset.kind.is_pictorial

    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        dataset, state = self.run.get_dataset_at(position), self.run.get_state(position)
        if not len(dataset):
            return (Placeholder(""),)
        labels = None if state is None or state.labels is None else state.labels.astype(np.intp)
        links = tuple(
            PointLinks(
                cluster,
                rows[:: len(rows) // _MAX_LINES_PER_CLUSTER + 1],
                f"{letter} = {format_number(mean)}",
            )
            for letter, (cluster, rows, mean) in zip(
                "ab", self._get_cluster_distances(position), strict=False
            )
        )
        score = self.get_caption_variables(position).get("own_silhouette")
        scatter = replace(
            # Omit the state, so that there are no centroids.
            build_scatter(PlotContent(dataset, None, group_labels=labels), display),
            marked_row=self._get_selected_row(position),
            links=links,
            note=f"silhouette {score}" if score else "",
        )
        return (scatter,)

    def get_explanation(self, position: int) -> Explanation:
        if not (distances := self._get_cluster_distances(position)):
            return Explanation("a and b need a cluster of 2 or more points, and a second cluster.")
        (own, other), variables = distances, self.get_caption_variables(position)
        return Explanation(
            f"{variables['point']}: (b - a) / max(a, b) = {variables['own_silhouette']}.",
            (
                f"a is its mean distance to the rest of {format_centroid_label(own.cluster)}, "
                f"and b to {format_centroid_label(other.cluster)}, the nearest other.",
            ),
        )

    def get_caption_variables(self, position: int) -> dict[str, str]:
        variables = super().get_caption_variables(position) | {
            "point": self.run.get_dataset_at(position).get_row_name(
                self._get_selected_row(position)
            )
        }
        if distances := self._get_cluster_distances(position):
            a, b = (distance.mean_distance for distance in distances)
            variables |= {
                "a": format_number(a),
                "b": format_number(b),
                "own_silhouette": f"{(b - a) / (max(a, b) or 1):z.2f}",
            }
        return variables

    def _get_selected_row(self, position: int) -> int:
        return self.page_index % max(len(self.run.get_dataset_at(position)), 1)

    def _get_cluster_distances(self, position: int) -> list[ClusterDistance]:
        if not position:
            return []
        return _compute_cluster_distances(
            self.run.get_step(position),
            self._get_selected_row(position),
            self.run.config.parameters.metric,
        )


@lru_cache(maxsize=1)  # this scans all points and is called several times per frame
def _compute_cluster_distances(step: Step, row: int, metric: Metric) -> list[ClusterDistance]:
    """Return the distances from point `row` to its own cluster and to the nearest other.

    The list is empty if the silhouette is undefined for that point.
    """
    points, labels, sizes = step.dataset.coordinates, step.state.labels, step.state.sizes
    if labels is None or sizes is None:
        return []
    own_cluster = int(labels[row])
    other_counts = sizes - (np.arange(len(sizes)) == own_cluster)
    if not other_counts[own_cluster] or np.count_nonzero(other_counts) < 2:
        return []
    distances = metric.compute_distances(points, points[[row]])[0]
    means = np.bincount(labels, distances, len(other_counts)) / np.maximum(other_counts, 1)
    nearest_cluster = min(
        (cluster for cluster in np.flatnonzero(other_counts).tolist() if cluster != own_cluster),
        key=means.__getitem__,
    )
    return [
        ClusterDistance(cluster, np.flatnonzero(labels == cluster), float(means[cluster]))
        for cluster in (own_cluster, nearest_cluster)
    ]
