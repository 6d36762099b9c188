"""The view of two runs side by side, stepped together."""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from asciikmeans.engine.state import NO_ROWS
from asciikmeans.evaluation.cluster_matching import SCIPY_IMPORT_JOB, ClusterMatching
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.run_description import (
    describe_run_attributes,
    format_comparison_titles,
)
from asciikmeans.explanations.step_explanations import explain_step
from asciikmeans.figures.charts import Series, SeriesChart
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.runs.run import Run, get_last_common_position
from asciikmeans.text import format_count, format_number
from asciikmeans.views.comparison import (
    align_plot_axes,
    build_comparison_panel,
    match_plot_clusters,
)
from asciikmeans.views.plot_content import build_plot_content
from asciikmeans.views.run_status import build_algorithm_status, format_current_objective
from asciikmeans.views.step_views import MainView
from asciikmeans.views.view import View, ViewContext
from asciikmeans.work import Job


class SideBySideView(View):
    """Two runs at the same position. The shorter run stays at its last step."""

    name = "side-by-side"
    alt_text_prefix = "Two runs side by side"
    key = "P"
    summary = "pin this run, to compare side by side"
    opening_message = (
        "Pinned on the left. Now change k, the initialization, the metric or the scaling."
    )
    scene_fields = ("versus",)
    needs_metric = False

    def __init__(self, context: ViewContext, titles: tuple[str, str] | None = None) -> None:
        super().__init__(context)
        self._titles = titles  # By default, the titles list how the runs differ.
        self.runs = context.comparison_run or context.run, context.run
        left, right = (run.config for run in self.runs)
        is_comparable = left.objective.name == right.objective.name and all(
            config.algorithm.has_centroid_rule for config in (left, right)
        )
        self.tab_hint = "cost chart" if is_comparable else ""

    def with_run(self, run: Run, is_same_data: bool) -> SideBySideView:
        view = SideBySideView(ViewContext(run, comparison_run=self.runs[0]))
        view.page_index = self.page_index
        return view

    def __len__(self) -> int:
        return get_last_common_position(self.runs) + 1

    def format_position_label(self, position: int) -> str:
        return f"step {position}"

    def get_job(self, position: int) -> Job[None]:
        return SCIPY_IMPORT_JOB

    def build_figure(self, position: int, display: DisplayOptions) -> Figure:
        steps = [(run, min(position, run.last_position)) for run in self.runs]
        titles = self._titles or format_comparison_titles(
            *(describe_run_attributes(*step) for step in steps)
        )
        dataset_names = dict.fromkeys(run.dataset.name for run in self.runs)
        figure = Figure(
            title=display.title or " and ".join(dataset_names),
            position_label=self.format_position_label(position),
            panels=(),
            explanation=Explanation(""),
            page_index=self.page_index,
            algorithm=build_algorithm_status(*max(steps, key=lambda step: step[1])),
        )
        if self.tab_hint and self.page_index % 2:
            chart = _build_cost_chart(steps, titles)
            explanation = display.explanation or _explain_cost_chart(chart)
            return replace(figure, panels=(chart,), explanation=explanation)

        left, right = (build_plot_content(*step) for step in steps)
        matching = match_plot_clusters(right, left)
        if matching:
            left = left._replace(differing_rows=NO_ROWS)
            right = right._replace(
                display_numbers=matching.label_mapping, differing_rows=matching.differing_rows
            )
        contents, extent = (
            align_plot_axes((left, right), display)
            if len(dataset_names) == 1
            else ([left, right], ())  # Different data may have very different scales.
        )
        shared_display = replace(display, animation_progress=1.0, required_extent=extent)
        return replace(
            figure,
            panels=tuple(
                build_comparison_panel(
                    title, format_current_objective(*step), content, shared_display
                )
                for title, step, content in zip(titles, steps, contents, strict=True)
            ),
            explanation=display.explanation or _explain_run_comparison(steps, matching, titles),
        )

    def get_caption_variables(self, position: int) -> dict[str, str]:
        return {
            f"{side}_{name}": value
            for side, run in zip(("left", "right"), self.runs, strict=True)
            for name, value in MainView(ViewContext(run))
            .get_caption_variables(min(position, run.last_position))
            .items()
        }


@lru_cache(maxsize=2)
def _list_costs(run: Run, last_position: int) -> list[tuple[int, int, float]]:
    """Return (position, distances so far, objective) for each step with an objective."""
    costs, distance_count = [], 0
    for position in range(1, last_position + 1):
        state = run.get_state_summary(position)
        distance_count += run.config.algorithm.count_distances(state, len(run.dataset))
        if state.objective is not None:
            value = run.config.objective.to_display_value(state.objective)
            costs.append((position, distance_count, value))
    return costs


def _build_cost_chart(steps: list[tuple[Run, int]], titles: tuple[str, str]) -> SeriesChart:
    """Return each run's objective against its distance count, on axes that fit both whole runs."""
    series = []
    for (run, position), title in zip(steps, titles, strict=True):
        # Of the steps with one count, only the last is plotted.
        latest = {cost[1]: cost for cost in _list_costs(run, run.last_position)}
        positions, counts, values = np.reshape(list(latest.values()), (-1, 3)).T
        series.append(Series(title, counts, values, int((positions <= position).sum())))
    return SeriesChart("distances computed", steps[0][0].config.objective.name, tuple(series))


def _explain_cost_chart(chart: SeriesChart) -> Explanation:
    sentences = (
        f"With {series.label}, it is "
        f"{format_number(series.y_values[series.visible_count - 1])} after "
        f"{series.x_values[series.visible_count - 1]:,.0f}."
        for series in chart.series
        if series.visible_count
    )
    return Explanation(f"The {chart.y_label} against the distances computed.", tuple(sentences))


def _explain_run_comparison(
    steps: list[tuple[Run, int]], matching: ClusterMatching | None, titles: tuple[str, str]
) -> Explanation:
    """Return an explanation of how much the two runs agree.

    Long `titles` are repeated at the end, because the title bars may truncate them.
    """
    left, right = (explain_step(*step).headline for step in steps)
    headlines = (left,) if left == right else (f"Left: {left}", f"Right: {right}")
    long_titles = [
        f"{side}: {title}."
        for side, title in zip(("Left", "Right"), titles, strict=True)
        if len(title) > 28
    ]
    if matching is None:
        return Explanation(headlines[0], (*headlines[1:], *long_titles))
    if not len(matching.differing_rows):
        return Explanation("Both group the points alike.", (*headlines, *long_titles))
    dataset = steps[1][0].dataset
    location_note = "" if dataset.kind.is_pictorial else ", marked on the right"
    headline = (
        f"They differ on {format_count(len(matching.differing_rows), dataset.kind.point_noun)}"
        f"{location_note}."
    )
    return Explanation(headline, (*headlines, *long_titles))
