"""The view that compares a run with the true classes or with another clustering algorithm."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

import numpy as np

from asciikmeans.engine.validation import validate_choice
from asciikmeans.evaluation.baselines import (
    RestartBaseline,
    build_ground_truth_state,
    compute_state_ari,
    get_baseline_job,
)
from asciikmeans.evaluation.cluster_matching import SCIPY_IMPORT_JOB, match_clusters
from asciikmeans.evaluation.other_algorithms import (
    ALTERNATIVE_ALGORITHMS,
    NOISE_LABEL,
    AlternativeAlgorithm,
    AlternativeResult,
    get_alternative_job,
)
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.results import (
    MATCH_ARI_THRESHOLD,
    NEAR_MATCH_ARI_THRESHOLD,
    compare_with_ground_truth,
)
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.limits import MAX_CLUSTERS
from asciikmeans.runs.run import Run
from asciikmeans.text import (
    capitalize_first,
    format_centroid_label,
    format_count,
    format_number,
    join_with_and,
)
from asciikmeans.views.comparison import build_comparison_panel, match_plot_clusters
from asciikmeans.views.plot_content import PlotContent, build_plot_content
from asciikmeans.views.run_status import describe_job_status, format_current_objective
from asciikmeans.views.step_views import StepsView
from asciikmeans.views.view import ViewContext
from asciikmeans.work import Job


def _build_method_panel(
    comparison: AlternativeResult,
    algorithm: AlternativeAlgorithm,
    reference_content: PlotContent,
    display: DisplayOptions,
) -> Panel:
    """Return the plot of `comparison`, with clusters numbered as in `reference_content`."""
    groups, state = comparison.grouping.labels, reference_content.state
    is_grouped = groups != NOISE_LABEL
    if state is not None and state.labels is not None and is_grouped.any():
        reference_labels = state.labels[comparison.rows][is_grouped]
        display_numbers = match_clusters(
            groups[is_grouped], int(groups.max()) + 1, reference_labels, len(state.centroids)
        ).label_mapping
        groups = np.where(is_grouped, display_numbers[groups], NOISE_LABEL)
    title = algorithm.title
    if comparison.grouping.radius is not None:
        title += f", radius {format_number(comparison.grouping.radius)}"
    score = format_count(int(comparison.grouping.labels.max()) + 1, "cluster")
    if comparison.ari is not None:
        score = f"ARI {comparison.ari:z.2f}, {score}"
    content = PlotContent(
        comparison.sample,
        None,
        initial_centroids=reference_content.initial_centroids,
        group_labels=groups,
    )
    return build_comparison_panel(title, score, content, display)


def explain_method_comparison(
    comparison: AlternativeResult, algorithm: AlternativeAlgorithm, point_count: int
) -> Explanation:
    sentences = [algorithm.description]
    if len(comparison.rows) < point_count:
        sentences.insert(0, f"On a sample of {len(comparison.rows):,} points.")
    if comparison.grouping.radius is not None:
        sentences.append(
            "Noise: "
            f"{format_count(int((comparison.grouping.labels == NOISE_LABEL).sum()), 'point')}."
        )
    if comparison.ari is not None:
        sentences.append("ARI is the adjusted Rand index, which is 1 for the true classes.")
    return Explanation(f"{capitalize_first(algorithm.title)}.", tuple(sentences))


def get_comparison_variables(comparison: AlternativeResult) -> dict[str, str]:
    labels, radius = comparison.grouping
    variables = {
        "other_clusters": str(labels.max() + 1),
        "noise": f"{(labels == NOISE_LABEL).sum():,}",
    }
    if radius is not None:
        variables["radius"] = format_number(radius)
    if comparison.ari is not None:
        variables["other_index"] = f"{comparison.ari:z.2f}"
    return variables


GROUND_TRUTH_METHOD = "truth"


class GroundTruthView(StepsView):
    """The run beside the true classes or another algorithm's clusters. Tab cycles through them."""

    name = "truth"
    alt_text_prefix = "Two clusterings side by side,"
    key = "T"
    summary = "the true classes, linkage or DBSCAN beside the result"
    tab_hint = "next method"
    scene_fields = ("method", "radius")
    explanation_rows = 3
    shows_classes = True

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self._get_ground_truth_state = lru_cache(maxsize=1)(
            lambda dataset: build_ground_truth_state(dataset, self.run.config)
        )
        self._method_names = [
            *([GROUND_TRUTH_METHOD] if _has_ground_truth(self.run) else []),
            *ALTERNATIVE_ALGORITHMS,
        ]
        self.comparison_method = validate_choice(
            "method",
            context.comparison_method or self._method_names[0],
            [GROUND_TRUTH_METHOD, *ALTERNATIVE_ALGORITHMS],
        )
        self.radius = context.radius
        if self.comparison_method == GROUND_TRUTH_METHOD:
            self._get_ground_truth_state(self.run.dataset)
        self._survey_jobs: dict[int, Job[RestartBaseline]] = {}

    def with_run(self, run: Run, is_same_data: bool) -> GroundTruthView | None:
        """Return this view for `run`, resetting the radius if the scaling changes its units."""
        is_same_scale = (run.dataset.scaling is None) == (self.run.dataset.scaling is None)
        context = ViewContext(
            run,
            comparison_method=self.comparison_method,
            radius=self.radius if is_same_scale else None,
        )
        return GroundTruthView(context) if is_same_data else None

    def get_scene_options(self) -> dict[str, Any]:
        return {"method": self.comparison_method} | ({"radius": self.radius} if self.radius else {})

    def cycle_page(self, direction: int = 1) -> None:
        self.comparison_method = self._method_names[
            (self._method_names.index(self.comparison_method) + direction) % len(self._method_names)
        ]

    @property
    def has_adjustable_parameter(self) -> bool:
        return (
            self.comparison_method != GROUND_TRUTH_METHOD
            and ALTERNATIVE_ALGORITHMS[self.comparison_method].has_radius
        )

    def adjust_parameter(self, position: int, factor: float) -> None:
        comparison = self._get_comparison(position)
        if radius := self.radius or (comparison and comparison.grouping.radius):
            self.radius = float(f"{min(max(radius * factor ** (1 / 3), 1e-200), 1e200):.3g}")

    def get_job(self, position: int) -> Job[Any] | None:
        if not SCIPY_IMPORT_JOB.done:
            return SCIPY_IMPORT_JOB
        if self.comparison_method != GROUND_TRUTH_METHOD:
            k = self.run.get_config_at(position).k
            return get_alternative_job(
                self.run.get_dataset_at(position), self.comparison_method, k, self.radius
            )
        has_converged = position and self.run.get_state_summary(position).converged
        if has_converged and position not in self._survey_jobs:
            self._survey_jobs[position] = get_baseline_job(self.run, position)
        return self._survey_jobs.get(position)

    def build_figure(self, position: int, display: DisplayOptions) -> Figure:
        return replace(super().build_figure(position, display), page_index=None)

    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        if self.comparison_method == GROUND_TRUTH_METHOD:
            return self._build_ground_truth_panels(position, display)
        content, display = build_plot_content(self.run, position), replace(display, as_points=True)
        ari = self.get_caption_variables(position).get("index")
        score = f"ARI {ari}" if ari else format_current_objective(self.run, position)
        left = build_comparison_panel(self.run.config.algorithm.title, score, content, display)
        if (comparison := self._get_comparison(position)) is None:
            return left, Placeholder("")
        algorithm = ALTERNATIVE_ALGORITHMS[self.comparison_method]
        return left, _build_method_panel(comparison, algorithm, content, display)

    def _get_comparison(self, position: int) -> AlternativeResult | None:
        job = self.get_job(position)
        return job.result if job and isinstance(job.result, AlternativeResult) else None

    def _build_ground_truth_panels(
        self, position: int, display: DisplayOptions
    ) -> tuple[Panel, ...]:
        dataset, content = self.run.get_dataset_at(position), build_plot_content(self.run, position)
        if dataset.classes is None:  # an added point has no true class
            return (self.build_step_panel(position, display),)
        truth = PlotContent(
            dataset,
            self._get_ground_truth_state(dataset),
            initial_centroids=self.run.config.initial_centroids,
        )
        titles = [self.run.config.algorithm.title, "the true classes"]
        if matching := match_plot_clusters(truth, content):
            truth = truth._replace(display_numbers=matching.label_mapping)
            content = content._replace(differing_rows=matching.differing_rows)
            titles[0] += f": {len(matching.differing_rows):,} of {len(dataset):,} wrong"
        score = (
            f"{self.run.config.objective.name} "
            f"{self.get_caption_variables(position)['truth_objective']}"
        )
        truth_display = replace(display, overlays=frozenset(), animation_progress=1.0)
        run_score = format_current_objective(self.run, position)
        return (
            build_comparison_panel(titles[0], run_score, content, display),
            build_comparison_panel(titles[1], score, truth, truth_display),
        )

    def get_explanation(self, position: int) -> Explanation:
        dataset = self.run.get_dataset_at(position)
        if self.comparison_method != GROUND_TRUTH_METHOD and (job := self.get_job(position)):
            comparison = self._get_comparison(position)
            return (
                explain_method_comparison(
                    comparison, ALTERNATIVE_ALGORITHMS[self.comparison_method], len(dataset)
                )
                if comparison
                else describe_job_status(job)
            )
        if dataset.classes is None:
            return Explanation("No ground truth to show.", ("An added point has no true class.",))
        variables, job, k = (
            self.get_caption_variables(position),
            self.get_job(position),
            self.run.get_config_at(position).k,
        )
        class_indices = np.flatnonzero(np.bincount(dataset.classes.indices)).tolist()
        sentences = []
        if "index" in variables:
            sentences.append(f"This run's adjusted Rand index is {variables['index']}.")
        if len(class_indices) != k:
            sentences.append(f"k is {k}, but the number of classes is {len(class_indices)}.")
        if dataset.seed is None:
            truth = PlotContent(dataset, self._get_ground_truth_state(dataset))
            matching = match_plot_clusters(truth, build_plot_content(self.run, position))
            display_numbers = (
                matching.label_mapping.tolist() if matching else range(len(class_indices))
            )
            names = (dataset.classes.names[index] for index in class_indices)
            pairs = [
                f"{format_centroid_label(number)} {name}"
                for number, name in sorted(zip(display_numbers, names, strict=True))
            ]
            sentences.insert(0, f"The classes are {join_with_and(pairs, 6)}.")
        if (
            "judgement" in variables
            and NEAR_MATCH_ARI_THRESHOLD <= float(variables["index"]) < MATCH_ARI_THRESHOLD
        ):
            return Explanation(
                "Mostly right.", (*sentences, variables["judgement"] + ".", variables["reason"])
            )
        if "judgement" in variables:
            return Explanation(variables["judgement"] + ".", (variables["reason"], *sentences))
        headline = (
            describe_job_status(job).headline if job else "Step to the end for an evaluation."
        )
        return Explanation(headline, tuple(sentences))

    def get_caption_variables(self, position: int) -> dict[str, str]:
        variables, state = super().get_caption_variables(position), self.run.get_state(position)
        job = self._survey_jobs.get(position)
        if comparison := self._get_comparison(position):
            variables |= get_comparison_variables(comparison)
        if not _has_ground_truth(self.run) or self.run.get_dataset_at(position).classes is None:
            return variables
        truth = self._get_ground_truth_state(self.run.get_dataset_at(position))
        variables |= {
            "truth_sse": format_number(truth.sse or 0),
            "truth_objective": format_number(
                self.run.config.objective.to_display_value(truth.objective or 0)
            ),
        }
        if state is not None and state.labels is not None:
            variables["index"] = f"{compute_state_ari(state, truth):z.2f}"
            if job and job.result:
                variables["judgement"], variables["reason"] = compare_with_ground_truth(
                    state, job.result.best_state, truth, self.run.config
                )
        return variables


def _has_ground_truth(run: Run) -> bool:
    return run.dataset.classes is not None and len(run.dataset.classes.names) <= MAX_CLUSTERS
