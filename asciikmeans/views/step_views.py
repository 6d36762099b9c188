"""The base class for views of a run's steps, and the main view."""

from abc import abstractmethod
from dataclasses import replace
from functools import partial

from asciikmeans.datasets.coordinate_text import format_coordinates
from asciikmeans.datasets.kinds import ImageKind
from asciikmeans.engine.merge_tree import MergeTree
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.run_description import summarize_run_settings
from asciikmeans.explanations.step_explanations import explain_step, get_step_formula
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.figures.figure import Figure
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.text import format_count, format_number, join_with_and
from asciikmeans.views.plot_content import build_plot_content
from asciikmeans.views.run_status import (
    build_algorithm_status,
    build_cluster_table,
    build_objective_history,
    format_current_objective,
)
from asciikmeans.views.step_panels import (
    build_dendrogram,
    build_main_panel,
    build_scatter,
    build_step_panel,
    is_scatter_plot,
)
from asciikmeans.views.view import View

_RED_AND_BLUE = 0, 2  # the pair of color channels that is usually least correlated


class StepsView(View):
    """A view whose positions are a run's steps, with the algorithm's phase and objective."""

    supports_numbers_panel = True
    explanation_rows = 2

    def __len__(self) -> int:
        return self.run.last_position + 1

    def format_position_label(self, position: int) -> str:
        phase = self.run.get_state_summary(position).phase if position else "data"
        return f"step {position}: {phase}"

    def format_alt_text(self, position: int) -> str:
        run, variables = self.run, StepsView.get_caption_variables(self, position)
        dataset = run.get_dataset_at(position)
        text = (
            f"{self.alt_text_prefix} of {format_count(len(dataset), dataset.kind.point_noun)}, "
            f"{self.format_position_label(position)}."
        )
        if "sizes" in variables:
            text += (
                f" The clusters have {variables['sizes']}. "
                f"{format_current_objective(run, position)}."
            )
        if "centroids" in variables and dataset.kind.has_readable_coordinates:
            text += f" The centroids are at {variables['centroids']}."
        return text

    def get_explanation(self, position: int) -> Explanation:
        return explain_step(self.run, position)

    @abstractmethod
    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        """Return one panel for `position`, or two to compare."""

    def build_companion(self, position: int, display: DisplayOptions) -> Panel | None:
        """Return a plot for the space that the panel leaves free, if the view has one."""
        return None

    def build_step_panel(self, position: int, display: DisplayOptions) -> Panel:
        return build_step_panel(build_plot_content(self.run, position), display)

    def build_figure(self, position: int, display: DisplayOptions) -> Figure:
        run, explanation = self.run, display.explanation or self.get_explanation(position)
        if display.present and explanation.headline:
            explanation = replace(
                explanation, headline=f"step {position}: {explanation.headline}", sentences=()
            )
        # A one-dimensional plot is short, and the top terms of a text need a row.
        has_long_explanation = len(run.dataset.columns) == 1 or run.dataset.kind.is_text
        return Figure(
            title=display.title or run.dataset.name,
            position_label=f"step {position}",
            panels=self.build_panels(position, display),
            companion=self.build_companion(position, display),
            explanation=explanation,
            explanation_rows=3 if has_long_explanation else self.explanation_rows,
            page_index=self.page_index,
            is_main=self.is_main,
            algorithm=build_algorithm_status(run, position),
            objective=build_objective_history(run, position),
            formula=get_step_formula(run, position),
            settings=tuple(summarize_run_settings(run, position)),
            dataset=run.dataset,
            build_cluster_table=partial(build_cluster_table, run, position),
        )

    def get_caption_variables(self, position: int) -> dict[str, str]:
        run = self.run
        dataset, final_state = (
            run.get_dataset_at(position),
            run.get_state_summary(run.last_position) if run.last_position else None,
        )
        variables = {
            "points": f"{len(dataset):,}",
            "k": str(run.get_config_at(position).k),
            "seed": str(run.config.seed),
            "step": str(position),
        }
        states = {"final_": final_state}
        if position:
            state = states[""] = run.get_state_summary(position)
            states["previous_"] = run.get_state_summary(position - 1) if position > 1 else None
            centroid_texts = [format_coordinates(dataset, centroid) for centroid in state.centroids]
            variables |= {"iteration": str(state.iteration), "moved": f"{state.moved:,}"}
            variables["centroids"] = join_with_and(centroid_texts, 8)
            if state.sizes is not None:
                variables["sizes"] = join_with_and(
                    [f"{size:,}" for size in state.sizes.tolist()], 8
                )
            if isinstance(tree := state.model, MergeTree) and state.begins_iteration:
                variables["height"] = format_number(tree.heights[-len(state.centroids)])
        for prefix, summary in states.items():
            if summary is not None and summary.sse is not None and summary.objective is not None:
                variables[f"{prefix}sse"] = format_number(summary.sse)
                variables[f"{prefix}objective"] = format_number(
                    run.config.objective.to_display_value(summary.objective)
                )
        return variables | ({"iterations": str(final_state.iteration)} if final_state else {})


class MainView(StepsView):
    """The plot of each step, alone."""

    name = "run"
    scene_fields = ("point", "centroid")
    needs_metric = False
    is_main = True

    def build_panels(self, position: int, display: DisplayOptions) -> tuple[Panel, ...]:
        k = self.run.get_config_at(position).k
        return (build_main_panel(build_plot_content(self.run, position), k, display),)

    def build_companion(self, position: int, display: DisplayOptions) -> Panel | None:
        if self.run.config.algorithm.model_class is MergeTree:
            if not is_scatter_plot(self.run.dataset, display):
                return None
            return build_dendrogram(self.run.get_step(position)) if position else Placeholder("")
        if display.as_points or not isinstance(self.run.dataset.kind, ImageKind):
            return None
        color_space_display = DisplayOptions(frozenset(), axes=display.axes or _RED_AND_BLUE)
        return build_scatter(build_plot_content(self.run, position), color_space_display)
