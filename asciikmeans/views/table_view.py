"""The view of a step with its full distance table."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from asciikmeans.arrays import iter_row_blocks
from asciikmeans.datasets.coordinate_text import format_coordinates
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.metrics.base import Metric
from asciikmeans.engine.nearest import compute_distances_and_ties
from asciikmeans.errors import InputError
from asciikmeans.explanations.arithmetic import (
    format_distinct_distances,
    format_parenthesized_point,
)
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.panel import Panel
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Run, Step
from asciikmeans.text import format_centroid_label
from asciikmeans.views.step_views import StepsView
from asciikmeans.views.view import ViewContext
lazy from asciikmeans.figures.tables import DistanceTable, TableCell

MAX_DISTANCE_TABLE_POINTS = 200


class DistanceTableView(StepsView):
    """The plot beside a paged table of point-to-centroid distances."""

    name = "table"
    alt_text_prefix = "A table of the distances"
    key = "D"
    summary = "the distance table"
    tab_hint = "page"

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.run.config.require_capability(Capability.DISTANCE_CALCULATION)
        if not self.can_display(self.run):
            raise InputError(f"The distance table is for up to {MAX_DISTANCE_TABLE_POINTS} points.")

    @classmethod
    def can_display(cls, run: Run) -> bool:
        return len(run.dataset) <= MAX_DISTANCE_TABLE_POINTS and run.config.has_capability(
            Capability.DISTANCE_CALCULATION
        )

    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        if not position:
            return (self.build_step_panel(position, display),)
        table = build_distance_table(
            self.run.get_step(position), self.run.config, format_centroid_label, display.squared
        )
        return (replace(table, rows=list(table.rows)),)

    def build_companion(self, position: int, display: DisplayOptions) -> Panel | None:
        return self.build_step_panel(position, display) if position else None


def build_distance_table(
    step: Step, config: RunConfig, format_cluster: Callable[[int], str], squared: bool = False
) -> DistanceTable:
    """Return the distances at `step`, with rows that are computed as they are iterated."""
    dataset, centroids, metric = step.dataset, step.state.centroids, config.parameters.metric
    squared = squared and metric.is_squared
    shows_coordinates = len(centroids) <= 3 and len(dataset.columns) <= 2
    centroid_texts = (
        format_coordinates(dataset, centroid, 2).replace(" ", "") if shows_coordinates else ""
        for centroid in centroids
    )
    centroid_names = (f"to {format_cluster(cluster)}" for cluster in range(len(centroids)))
    return DistanceTable(
        [
            ["squared" if squared else "", *centroid_names, ""],
            ["point", *centroid_texts, "cluster"],
        ],
        _iterate_distance_rows(step, metric, format_cluster, squared),
    )


def _iterate_distance_rows(
    step: Step, metric: Metric, format_cluster: Callable[[int], str], squared: bool
) -> Iterator[list[TableCell]]:
    """Yield one row per point, in which `<` marks the nearest centroid and `=` marks a tie.

    Only assign steps have these marks, because earlier they would reveal the answer.
    """
    dataset, centroids, labels = step.dataset, step.state.centroids, step.state.labels
    for block in iter_row_blocks(len(dataset), len(centroids)):
        distance_matrix, are_nearest = compute_distances_and_ties(
            dataset.coordinates[block], centroids, metric
        )
        for row, (distances, nearest_mask) in enumerate(
            zip(distance_matrix.T, are_nearest.T, strict=True), block.start
        ):
            texts = format_distinct_distances(
                np.square(distances) if squared else distances, int(nearest_mask.sum())
            )
            nearest_mask = nearest_mask & step.state.is_assign
            cluster, mark = "?" if labels is None else format_cluster(int(labels[row])), "<"
            if nearest_mask.sum() > 1:
                cluster, mark = f"{cluster} (tie)", "="
            cells = (
                TableCell(text, mark * is_nearest, is_nearest)
                for text, is_nearest in zip(texts, nearest_mask.tolist(), strict=True)
            )
            yield [_build_point_cell(dataset, row), *cells, TableCell(cluster)]


def _build_point_cell(dataset: Dataset, row: int) -> TableCell:
    if len(dataset.columns) > 3:
        return TableCell(dataset.get_row_name(row))
    if dataset.row_names is None:
        return TableCell("", format_coordinates(dataset, dataset.coordinates[row]))
    return TableCell(dataset.get_row_name(row), f" {format_parenthesized_point(dataset, row)}")
