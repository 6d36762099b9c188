"""The view of one cluster's cost as a function of its centroid's first coordinate."""

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.algorithm import Capability
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.charts import CostCurve
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.runs.run import Run
from asciikmeans.text import format_centroid_label
from asciikmeans.views.step_views import StepsView
from asciikmeans.views.view import ViewContext

_CURVE_POINT_COUNT = 201
_MAX_SAMPLED_VALUES = 4000  # larger clusters are subsampled evenly


class CostCurveView(StepsView):
    """The cost curve along the first column with other coordinates fixed, one cluster per page."""

    name = "bowl"
    alt_text_prefix = "The cost against a centroid's position,"
    key = "U"
    summary = "why the mean? the SSE against a centroid's position"
    tab_hint = "next cluster"

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.run.config.require_capability(Capability.DISTANCE_CALCULATION)

    @classmethod
    def can_display(cls, run: Run) -> bool:
        return (
            run.config.has_capability(Capability.DISTANCE_CALCULATION)
            and not run.dataset.kind.is_pictorial
        )

    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        if (cluster_sample := self._sample_selected_cluster(position)) is None:
            return (Placeholder("no curve"),)
        cluster, members, centroid, weight = cluster_sample
        dataset, config = self.run.get_dataset_at(position), self.run.config
        low, high = min(members[:, 0].min(), centroid[0]), max(members[:, 0].max(), centroid[0])
        margin = (high - low) / 8 or 1
        # The last candidate is the centroid itself.
        candidates = np.repeat(centroid[None], _CURVE_POINT_COUNT + 1, axis=0)
        candidates[:-1, 0] = np.linspace(low - margin, high + margin, _CURVE_POINT_COUNT)
        costs = config.parameters.metric.compute_costs(members, candidates).sum(axis=1) * weight
        x_values = dataset.to_original_units(candidates)[:, 0]
        curve = CostCurve(
            dataset.columns[0],
            x_values[:-1],
            config.objective.name,
            costs[:-1],
            cluster,
            float(x_values[-1]),
            float(costs[-1]),
            dataset.to_original_units(members)[:, 0],
        )
        return (curve,)

    def get_explanation(self, position: int) -> Explanation:
        if (cluster_sample := self._sample_selected_cluster(position)) is None:
            return Explanation("The curve is for a cluster that has points.")
        name, column = self.run.config.objective.name, self.run.dataset.columns[0]
        sample_note = "" if cluster_sample[3] == 1 else "The curve is from a sample."
        headline = (
            f"The {name} within {format_centroid_label(cluster_sample[0])}, "
            f"for each {column} that it could have."
        )
        return Explanation(
            headline,
            (
                f"An update moves it to its points' {self.run.config.parameters.center_title}.",
                sample_note,
            ),
        )

    def _sample_selected_cluster(self, position: int) -> tuple[int, Floats, Floats, float] | None:
        """Return (cluster index, sampled members, centroid, points per sample), or None."""
        state = self.run.get_state(position)
        if state is None or state.labels is None:
            return None
        cluster, points = (
            self.page_index % len(state.centroids),
            self.run.get_dataset_at(position).coordinates,
        )
        rows = np.flatnonzero(state.labels == cluster)
        sample_rows = rows[:: len(rows) * points.shape[1] // _MAX_SAMPLED_VALUES + 1]
        return (
            (cluster, points[sample_rows], state.centroids[cluster], len(rows) / len(sample_rows))
            if len(rows)
            else None
        )
