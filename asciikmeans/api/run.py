"""The public `Run`, which can score, plot and display itself."""

from functools import cached_property

import numpy as np
lazy from matplotlib.axes import Axes

from asciikmeans.engine.validation import validate_choice, validate_integer
from asciikmeans.errors import InputError, UsageError
from asciikmeans.runs.run import Run as BaseRun
from asciikmeans.work import run_to_completion
lazy from asciikmeans.evaluation.scores import compute_silhouettes, sample_silhouette_rows
lazy from asciikmeans.exporters.html.handout import render_notebook_html
lazy from asciikmeans.figures.display import DisplayOptions
lazy from asciikmeans.figures.panel import Panel
lazy from asciikmeans.renderers.matplotlib.figure_renderer import format_status
lazy from asciikmeans.renderers.matplotlib.user_axes import plot_on_axes
lazy from asciikmeans.views.step_panels import build_dendrogram
lazy from asciikmeans.views.view import ViewContext
lazy from asciikmeans.views.view_registry import VIEWS

_MAX_OBJECTIVE_VALUES = 200


class Run(BaseRun):
    """A sequence of states that can be scored, plotted, saved, played, and shown in a notebook."""

    @property
    def sse(self) -> float:
        """The sum of squared errors of the final step. It is of z-scores, if standardized."""
        if not len(self) or (sse := self[-1].sse) is None:
            raise InputError("This run ends before its points have clusters.")
        return sse

    @cached_property
    def silhouette(self) -> float:
        """The mean silhouette of the final step, on a seeded sample above 5,000 points."""
        self.config.require_metric()
        rows = sample_silhouette_rows(len(self.points), self.config.seed)
        labels, metric = self.labels[rows].astype(np.uint8), self.config.parameters.metric
        (values,) = run_to_completion(compute_silhouettes(self.points[rows], [labels], metric))
        if values is None:
            raise InputError("The silhouette needs at least two clusters.")
        return float(values.mean())

    def plot(self, step: int | None = None, *, view: str = "run", ax: Axes | None = None) -> Axes:
        """Draw one step with matplotlib.

        Parameters
        ----------
        step : int, optional
            The player's step number: 0 is the data, and `run[0]` is step 1. A negative number
            counts from the end. The default is the last step.
        view : str, default "run"
            "objective" for the objective by step, "dendrogram", or a lesson's view, such as
            "silhouette", "profile", "table" or "truth".
        ax : matplotlib.axes.Axes, optional
            The axes to draw on. The default is that of a new pyplot figure.

        Returns
        -------
        matplotlib.axes.Axes
            The axes, in the data's units, for further styling.
        """
        names = [name for name, view_class in VIEWS.items() if not view_class.is_text]
        validate_choice("view", view, [*names, "objective", "dendrogram"])
        step = validate_integer("step", -1 if step is None else step, -len(self) - 1, len(self))
        position = step % (len(self) + 1)
        step_view = VIEWS.get(view, VIEWS["run"])(ViewContext(self, position))
        view_position = step_view.initial_position if step_view.is_search else position
        run_to_completion(step_view.run_pending_jobs(view_position))
        figure = step_view.build_figure(min(view_position, len(step_view) - 1), DisplayOptions())

        panel: Panel | None = None
        if view in VIEWS:
            return plot_on_axes(figure.panels, format_status(figure), ax)
        if view == "dendrogram" and position:
            panel = build_dendrogram(self.get_step(position))
        elif view == "objective" and figure.objective:
            panel = figure.objective.to_line_chart(_MAX_OBJECTIVE_VALUES)
        if panel is None:
            raise UsageError(f"Step {position} of {self.config.algorithm.title} has no {view}.")
        return plot_on_axes([panel], format_status(figure), ax)

    def __repr__(self) -> str:
        run_to_completion(self.compute_steps())
        return super().__repr__()

    def _repr_html_(self) -> str:
        return render_notebook_html(self)
