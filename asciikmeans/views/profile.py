"""Views that describe each cluster by its column means."""

import math
from collections.abc import Iterable
from itertools import chain

import numpy as np

from asciikmeans.datasets.coordinate_text import find_top_columns
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.evaluation.profiles import ClusterProfiles, compute_cluster_profiles
from asciikmeans.explanations.cluster_descriptions import (
    describe_cluster_profile,
    describe_typical_rows,
)
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.runs.run import Run
from asciikmeans.text import format_centroid_label, format_compact
from asciikmeans.views.run_status import describe_job_status
from asciikmeans.views.step_views import StepsView
from asciikmeans.views.view import ViewContext
from asciikmeans.work import Job, Work
lazy from asciikmeans.figures.tables import HeatMap, TableCell, build_shaded_cell

HEAT_MAP_LEGEND = "+ is above the overall mean, and - is below it."


class BaseProfileView(StepsView):
    """The base class for views that compute cluster profiles in a job."""

    needs_metric = False

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self._jobs: dict[int, Job[ClusterProfiles]] = {}

    def get_job(self, position: int) -> Job[ClusterProfiles] | None:
        if not position or self.run.get_state_summary(position).sizes is None:
            return None
        if position not in self._jobs:
            self._jobs[position] = Job(self._compute_step_profiles(position))
        return self._jobs[position]

    def get_profiles(self, position: int) -> ClusterProfiles | None:
        job = self.get_job(position)
        return job.result if job else None

    def get_explanation(self, position: int) -> Explanation:
        job = self.get_job(position)
        return (
            describe_job_status(job)
            if job
            else Explanation("There are no clusters yet: step forward.")
        )

    def _compute_step_profiles(self, position: int) -> Work[ClusterProfiles]:
        return (yield from compute_cluster_profiles(self.run.get_step(position), self.run.config))


class ProfileView(BaseProfileView):
    """A heat map of the clusters' means, with a description of each cluster."""

    name = "profile"
    alt_text_prefix = "A table of the means"
    key = "B"
    summary = "profiles: a heat map of each cluster's means"
    tab_hint = "page"

    @classmethod
    def can_display(cls, run: Run) -> bool:
        return run.dataset.is_wide_table

    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        if (profiles := self.get_profiles(position)) is None:
            return (Placeholder("no profiles"),)
        dataset = self.run.get_dataset_at(position)
        columns = select_profile_columns(profiles, dataset, len(dataset.columns))
        return (build_heat_map(profiles, dataset, columns),)

    def get_explanation(self, position: int) -> Explanation:
        if self.get_profiles(position) is None:
            return super().get_explanation(position)
        subject = "top terms, by mean TF-IDF weight" if self.run.dataset.kind.is_text else "means"
        return Explanation(f"Each cluster's {subject}.", (HEAT_MAP_LEGEND,))

    def get_caption_variables(self, position: int) -> dict[str, str]:
        profiles, dataset = self.get_profiles(position), self.run.get_dataset_at(position)
        clusters = enumerate(profiles.clusters if profiles else ())
        return super().get_caption_variables(position) | {
            f"profile_{cluster}": describe_cluster_profile(profile, dataset)
            for cluster, profile in clusters
        }


def select_profile_columns(
    profiles: ClusterProfiles, dataset: Dataset, max_count: int
) -> list[int]:
    """Return each cluster's top terms, or the `max_count` columns with the largest z-scores."""
    if dataset.kind.is_text:
        top_columns = (find_top_columns(profile.means, 2) for profile in profiles.clusters)
        return list(dict.fromkeys(chain.from_iterable(top_columns)))
    z_scores = np.abs([profile.z_scores for profile in profiles.clusters]).max(axis=0)
    return sorted(np.argsort(-z_scores, kind="stable")[:max_count].tolist())


def build_heat_map(profiles: ClusterProfiles, dataset: Dataset, columns: Iterable[int]) -> HeatMap:
    """Return the means of `columns` in each cluster, shaded by their z-scores."""
    clusters, rows = profiles.clusters, []
    labels = [format_centroid_label(cluster) for cluster in range(len(clusters))]
    for column in columns:
        texts = _format_row_values([float(profile.means[column]) for profile in clusters])
        cells = (
            build_shaded_cell(text, profile.z_scores[column]) if profile.size else TableCell("")
            for text, profile in zip(texts, clusters, strict=True)
        )
        rows.append([TableCell(dataset.columns[column]), *cells])
    descriptions = [
        (
            f"{label} {describe_cluster_profile(profile, dataset)}",
            [describe_typical_rows(profile, dataset, count) for count in (3, 2, 1, 0)],
        )
        for label, profile in zip(labels, clusters, strict=True)
    ]
    sizes = (f"{profile.size:,}" for profile in clusters)
    return HeatMap([["", *labels], ["size", *sizes]], rows, descriptions)


def _format_row_values(values: list[float]) -> list[str]:
    """Format `values` with equal decimals, or with a metric suffix if they reach a million."""
    largest = max(map(abs, values))
    if not 1e-3 <= largest < 1e12:
        return list(map(format_compact, values))
    if largest >= 1e6:
        return list(map(_format_with_metric_suffix, values))
    decimals = max(2 - math.floor(math.log10(largest)), 0)
    return [f"{value:z.{decimals}f}" for value in values]


def _format_with_metric_suffix(value: float) -> str:
    rounded = float(f"{value:.3g}")
    for unit, suffix in (1e9, "G"), (1e6, "M"), (1e3, "k"):
        if abs(rounded) >= unit:
            return f"{format_compact(rounded / unit)}{suffix}"
    return format_compact(rounded)
