"""The view of the elbow method's curve."""

from dataclasses import replace
from typing import Any

import numpy as np

from asciikmeans.engine.validation import validate_choice
from asciikmeans.evaluation.choosing_k import (
    DEFAULT_MAX_K,
    ElbowOptions,
    ElbowResult,
    add_gap_statistic,
    compute_elbow_curve,
)
from asciikmeans.evaluation.gap_statistic import check_gap_applies
from asciikmeans.explanations.results import (
    describe_marginal_gain,
    explain_criterion,
    explain_elbow,
    format_silhouette,
)
from asciikmeans.figures.charts import LineChart
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.panel import Placeholder
from asciikmeans.runs.changes import RunChange, restart_with_settings
from asciikmeans.runs.config import get_search_options
from asciikmeans.text import format_compact, format_number
from asciikmeans.views.run_status import describe_job_status
from asciikmeans.views.step_panels import build_thumbnail, build_thumbnail_content
from asciikmeans.views.view import View, ViewContext
from asciikmeans.work import Job, Work

# Each is a page. The first shows the objective or the BIC, and the others are in `criteria`.
CRITERION_NAMES = ("objective", "silhouette", "calinski_harabasz", "davies_bouldin", "gap")


class ElbowView(View):
    """A criterion against k, with a thumbnail of the selected k. `position` is k - 1."""

    name = "elbow"
    alt_text_prefix = "A curve over k"
    key = "k"
    summary = "choose k: the elbow"
    tab_hint = "next criterion"
    scene_fields = ("max_k", "step", "criterion")
    is_search = True

    def __init__(self, context: ViewContext) -> None:
        super().__init__(context)
        self.dataset, self.config = self.run.get_dataset_at(context.position), self.run.config
        k = self.run.get_config_at(context.position).k
        self.initial_position = k - 1
        options = context.elbow_plan or ElbowOptions(
            initial_max_k=max(DEFAULT_MAX_K, min(k + 5, 40)), uses_multistart=True
        )
        self._job = Job(compute_elbow_curve(self.dataset, self.config, options))
        self._gap_job = Job(self._compute_gap())
        self.page_index = CRITERION_NAMES.index(
            validate_choice("criterion", context.criterion or "objective", CRITERION_NAMES)
        )

    def __len__(self) -> int:
        return len(self._job.result.curve) if self._job.result else 1

    @property
    def criterion_name(self) -> str:
        return CRITERION_NAMES[self.page_index % len(CRITERION_NAMES)]

    def get_job(self, position: int) -> Job[ElbowResult]:
        return self._gap_job if self.criterion_name == "gap" else self._job

    def _compute_gap(self) -> Work[ElbowResult]:
        check_gap_applies(self.dataset, self.config)
        return (yield from add_gap_statistic(self.dataset, (yield from self._job.run_remaining())))

    def format_alt_text(self, position: int) -> str:
        elbow = self.get_job(position).result
        chart = elbow and self.build_chart(elbow, position, self.criterion_name)
        values = ", ".join(map(format_compact, chart.y_values if chart else [])).replace("nan", "-")
        return f"{self.alt_text_prefix}, from k=1: {values}. k={position + 1} is marked."

    def get_scene_options(self) -> dict[str, Any]:
        options: dict[str, Any] = {"max_k": len(self), "step": self.context.position}
        return options | ({"criterion": self.criterion_name} if self.page_index else {})

    def get_selected_run_change(self, position: int) -> RunChange | None:
        if self._job.result is None:
            return None
        best_config = self._job.result.curve[position].config
        changes = {"k": best_config.k} | get_search_options(best_config)
        message = f"The best run found for k={best_config.k}."
        return restart_with_settings(
            self.run, self.context.position, message, changes, keep_points=True
        )

    def build_figure(self, position: int, display: DisplayOptions) -> Figure:
        figure = Figure(
            title=display.title or self.dataset.name,
            subtitle="choosing k, standardized" if self.dataset.scaling else "choosing k",
            position_label=f"k={position + 1}",
            panels=(Placeholder(""),),
            explanation=display.explanation or describe_job_status(self.get_job(position)),
            page_index=None,
        )
        if (elbow := self.get_job(position).result) is None:
            return figure
        if self.criterion_name in elbow.criteria:
            explanation = explain_criterion(elbow, self.criterion_name)
        else:
            summary = explain_elbow(elbow)
            gain = describe_marginal_gain(elbow, position + 1, self.config.objective.name)
            explanation = replace(summary, sentences=(*summary.sentences, gain))
        chart, final_state = (
            self.build_chart(elbow, position, self.criterion_name),
            elbow.curve[position].final_state,
        )
        content = build_thumbnail_content(self.dataset, final_state, self.config)
        return replace(
            figure,
            panels=(Placeholder("no curve") if np.isnan(chart.y_values).all() else chart,),
            companion=build_thumbnail(content, display),
            explanation=display.explanation or explanation,
            explanation_rows=2 if display.reserved_caption else 3,
        )

    def build_chart(self, elbow: ElbowResult, position: int, name: str) -> LineChart:
        """Return the curve of the criterion `name` in `elbow`, with `position` selected."""
        ks = range(1, len(elbow.curve) + 1)
        if criterion := elbow.criteria.get(name):
            return LineChart(
                "k",
                ks,
                criterion.title,
                np.array(criterion.values, float).tolist(),  # None becomes NaN
                position,
                starts_at_zero=False,
                annotation=(criterion.best_k - 1, "best") if criterion.best_k else None,
                errors=criterion.standard_errors,
            )
        suggestion = "lowest" if elbow.uses_bic else "suggested"
        return LineChart(
            "k",
            ks,
            "BIC" if elbow.uses_bic else self.config.objective.name,
            elbow.curve_values,
            position,
            starts_at_zero=not elbow.uses_bic,
            annotation=(elbow.suggested_k - 1, suggestion) if elbow.suggested_k else None,
            secondary_label="silhouette",
            secondary_values=[candidate.silhouette for candidate in elbow.curve],
        )

    def get_caption_variables(self, position: int) -> dict[str, str]:
        elbow = self.get_job(position).result
        assert elbow is not None
        candidate = elbow.curve[position]
        return {
            "k": str(position + 1),
            "sse": format_number(candidate.sse),
            "objective": format_number(self.config.objective.to_display_value(candidate.objective)),
            **({} if candidate.bic is None else {"bic": format_number(candidate.bic)}),
            "silhouette": format_silhouette(candidate.silhouette),
            "best_silhouette": format_silhouette(elbow.best_by_silhouette.silhouette),
            "suggested_k": str(elbow.suggested_k or "none"),
            **{f"{name}_k": str(item.best_k or "none") for name, item in elbow.criteria.items()},
        }
