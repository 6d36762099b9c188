"""The public `elbow` function and its result."""

from dataclasses import replace
from html import escape
from typing import Any, Unpack

import numpy as np
from numpy.typing import ArrayLike
lazy from matplotlib.axes import Axes

from asciikmeans.api.options import SearchOptions, expand_options
from asciikmeans.api.recording import build_run
from asciikmeans.engine.validation import validate_choice, validate_integer
from asciikmeans.errors import UsageError
from asciikmeans.evaluation.choosing_k import ElbowOptions, ElbowResult
from asciikmeans.exporters.deck import Slide
from asciikmeans.figures.display import DisplayOptions, TextLineMode
from asciikmeans.runs.settings import ALGORITHM_OPTIONS, Settings
from asciikmeans.views.elbow import ElbowView
from asciikmeans.views.view import ViewContext
from asciikmeans.work import run_to_completion
lazy from asciikmeans.exporters.html.handout import render_image_html
lazy from asciikmeans.exporters.transcript import format_elbow_table
lazy from asciikmeans.renderers.matplotlib.user_axes import plot_on_axes


class CurveEntry(dict[str, Any]):
    """The scores of one k, as in `elbow --json`. Each key is also an attribute."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]


class Elbow:
    """The best clustering's scores for each k.

    Attributes
    ----------
    suggested_k : int or None
        The k with the highest mean silhouette, if that is high enough, or the lowest BIC.
    best_k : dict of str to int
        The k that each criterion selects.
    gap_k : int or None
        The k that the gap statistic selects, if it was computed.
    curve : list of dict
        The scores for each k from 1. `pandas.DataFrame(curve)` makes a table of them.
    """

    def __init__(self, view: ElbowView, result: ElbowResult) -> None:
        self._view, self._result = view, result
        self.suggested_k = result.suggested_k
        self.best_k = {name: criterion.best_k for name, criterion in result.criteria.items()}
        self.gap_k = self.best_k.get("gap")
        self.curve = list(map(CurveEntry, result.to_records()))

    def plot(self, criterion: str = "objective", *, ax: Axes | None = None) -> Axes:
        """Draw a curve over k on `ax`, or on a new pyplot figure, and return the axes.

        `criterion` is "objective" (the SSE, or a mixture's BIC), or a key of `best_k`.
        """
        validate_choice("criterion", criterion, ["objective", *self.best_k])
        k = self.best_k.get(criterion) or self._result.featured_k
        chart = self._view.build_chart(self._result, k - 1, criterion)
        if np.isnan(chart.y_values).all():
            raise UsageError(f"The {chart.y_label} index needs at least two clusters.")
        return plot_on_axes([replace(chart, secondary_values=())], "", ax)

    def __repr__(self) -> str:
        return format_elbow_table(self._result, self._view.config.objective.name)

    def _repr_html_(self) -> str:
        display = DisplayOptions(text_line_mode=TextLineMode.NONE)
        slide = Slide("", 1, self._view, self._result.featured_k - 1, display)
        table = f'<pre style="white-space: pre-wrap">{escape(repr(self))}</pre>'
        return render_image_html(slide) + table


@expand_options(SearchOptions, ALGORITHM_OPTIONS)
def elbow(
    points: ArrayLike,
    *,
    max_k: int | None = None,
    gap: bool = False,
    **options: Unpack[SearchOptions],
) -> Elbow:
    """Cluster the points for each k, and score the results, as the `elbow` command does.

    Parameters
    ----------
    points : array-like, DataFrame or Data
        The (n, d) points.
    max_k : int, optional
        The largest k. The default is 10, or more while the SSE falls steeply.
    gap : bool, default False
        Whether to compute the gap statistic too.
    standardize, seed, algorithm, metric, ...
        See `record`.

    Returns
    -------
    Elbow
        It has `suggested_k`, `best_k`, `curve` and `plot()`, and displays itself.
    """
    if not isinstance(options.get("init", ""), str | None):
        raise UsageError("elbow() tries every k, so init must be the name of a method.")
    max_k = None if max_k is None else validate_integer("max_k", max_k, 1)
    run = build_run(points, 1, options, defaults_to_best=False)
    search_names = options.keys() & {"init", "restarts", "rescue", "best"}
    search_options: dict[str, Any] = {name: dict(options)[name] for name in search_names}
    settings = Settings.from_options(**search_options)
    plan = ElbowOptions.from_settings(settings, max_k)
    view = ElbowView(ViewContext(run, elbow_plan=plan, criterion="gap" if gap else ""))
    return Elbow(view, run_to_completion(view.get_job(0).run_remaining()))
