"""Plain-text rendering of steps, for the `print` command and the Python API."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import Enum, auto
from html import escape

from numpy.typing import ArrayLike

from asciikmeans.datasets.coordinate_text import format_coordinates
from asciikmeans.datasets.dataset import Dataset, generate_column_names
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.metrics.custom import DistanceFunction
from asciikmeans.engine.state import State
from asciikmeans.engine.validation import get_dataframe_columns, validate_metric, validate_points
from asciikmeans.errors import UsageError
from asciikmeans.evaluation.choosing_k import Criterion
from asciikmeans.explanations.facts import find_centroid_row
from asciikmeans.explanations.step_explanations import explain_step
from asciikmeans.figures.display import ColorDepth, DisplayOptions, parse_overlays
from asciikmeans.figures.panel import Panel
from asciikmeans.figures.scatter import Scatter
from asciikmeans.limits import MAX_CLUSTERS
from asciikmeans.renderers.terminal.canvas.frame import Frame, Rect
from asciikmeans.renderers.terminal.canvas.text_layout import to_plain_text
from asciikmeans.renderers.terminal.plot.layout import PRINTED_SIZE
from asciikmeans.renderers.terminal.plot.scatter_plot import get_plot_warnings, render_scatter_plot
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Run, Step
from asciikmeans.text import format_cluster_name, format_compact, format_number, sanitize_text
from asciikmeans.views.plot_content import PlotContent, build_plot_content, get_direction_length
from asciikmeans.views.profile import select_profile_columns
from asciikmeans.views.step_panels import build_dendrogram, build_step_panel
from asciikmeans.work import Progress
lazy from asciikmeans.evaluation.choosing_k import ElbowResult
lazy from asciikmeans.evaluation.profiles import ClusterProfiles, compute_cluster_profiles
lazy from asciikmeans.explanations.arithmetic import MISSING_METRIC_MESSAGE
lazy from asciikmeans.explanations.results import explain_elbow
lazy from asciikmeans.figures.images import Photo
lazy from asciikmeans.renderers.terminal.canvas.ansi import to_ansi_lines
lazy from asciikmeans.renderers.terminal.distance_table import format_distance_table
lazy from asciikmeans.renderers.terminal.heat_map import group_clusters_by_page, render_heat_map
lazy from asciikmeans.renderers.terminal.panels import draw_panel
lazy from asciikmeans.renderers.terminal.pixels.photo import get_image_layout, render_photo
lazy from asciikmeans.views.profile import HEAT_MAP_LEGEND, build_heat_map
lazy from asciikmeans.views.table_view import build_distance_table

_MAX_PRINTED_COLUMNS = 30
_STOP_REASON_LABELS = {
    "max_iter": "did not converge (--max-iter)",
    "cycle": "did not converge (it cycles)",
    "tolerance": "stopped (within the tolerance)",
    "interrupted": "did not converge (saved before the end)",
    "failed": "stopped (the code returned no result)",
}


class TextPlot(str):
    """A string that shows its lines, instead of escapes, at a prompt or in a notebook."""

    __slots__ = ()

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        return f'<pre style="line-height: 1.2; white-space: pre">{escape(self)}</pre>'


def render(
    points: ArrayLike,
    state: State | None = None,
    *,
    grid: tuple[int, int] | None = None,
    overlays: Iterable[str] = (),
    metric: str | DistanceFunction = "euclidean",
) -> str:
    """Return the plot that `asciikmeans print` draws for a state, or for the points alone.

    Parameters
    ----------
    points : array-like of shape (n, d)
        The points to plot.
    state : State, optional
        A state from a run on `points`. If None, the points are drawn without clusters.
    grid : tuple of (int, int), optional
        The width and height of the grid whose cells the points are.
    overlays : iterable of str, default=()
        Any of "regions", "lines", "moved" and "chances".
    metric : str or callable, default="euclidean"
        The run's metric, which the "regions" and "chances" overlays use.

    Returns
    -------
    str
        The plot as lines of text, without color codes.
    """
    point_array = validate_points(points)
    if state is not None and (
        state.centroids.shape[1] != point_array.shape[1]
        or (state.labels is not None and len(state.labels) != len(point_array))
    ):
        raise UsageError("The state is from a run on other points.")
    if grid and (
        point_array.shape[1] != 2 or (point_array < 0).any() or (point_array >= grid).any()
    ):
        raise UsageError(f"The points are not all cells of a {grid[0]}x{grid[1]} grid.")
    dataset = Dataset(
        "points",
        point_array,
        get_dataframe_columns(points) or generate_column_names(point_array.shape[1]),
        grid_size=grid,
    )
    if (resolved_metric := validate_metric(metric)).is_angular and state is not None:
        state = replace(state, centroids=state.centroids * get_direction_length(dataset))
    content = PlotContent(
        dataset,
        state,
        resolved_metric,
        is_sampling_centroid=state is not None and state.chances is not None,
    )
    names = overlays if isinstance(overlays, str) else ",".join(overlays)
    display = DisplayOptions(parse_overlays(names), color_depth=ColorDepth.NONE)
    return TextPlot(_render_step_text(content, display))


class StepFilter(Enum):
    """The steps that a transcript includes."""

    ALL = auto()
    ITERATIONS = auto()
    LAST = auto()


def generate_transcript(
    run: Run,
    display: DisplayOptions,
    step_filter: StepFilter = StepFilter.ALL,
    include_tables: bool = False,
) -> Iterator[str | Progress]:
    """Yield the output of `print` as the steps of `run` are computed, with progress updates."""
    position, is_first = 0, True
    if include_tables and run.config.has_metric:
        run.config.require_capability(Capability.DISTANCE_CALCULATION)
    while True:
        yield from run.compute_steps(None if step_filter is StepFilter.LAST else position + 1)
        if position >= run.last_position:
            return
        position = run.last_position if step_filter is StepFilter.LAST else position + 1
        step = run.get_step(position)
        if step_filter is StepFilter.ITERATIONS and not step.state.begins_iteration:
            continue
        yield ("" if is_first else "\n") + _format_step_heading(run, position, is_first) + "\n"
        yield _render_step_text(build_plot_content(run, position), display) + "\n"
        is_first = False
        if step.edit_description or step.state.remark:
            yield f"{step.edit_description or step.state.remark}\n"
        elif (
            step_filter is not StepFilter.ALL
            and step.state.converged
            and (note_position := run.find_first_remark_position(position))
        ):
            yield f"Step {note_position}: {run.get_state_summary(note_position).remark}\n"
        # Position 0 (the data alone) is not printed, so its note follows the first step.
        for note_position in (0, 1) if position == 1 else (position,):
            if note_position in run.notes:
                yield f"Note: {sanitize_text(str(run.notes[note_position]))}\n"
        if step.state.converged and (tree := build_dendrogram(step)):
            yield f"\n{_render_panel_frame(tree, display).to_text()}\n"
            yield f"{explain_step(run, position).to_text()}\n"
        if (
            step_filter is StepFilter.LAST
            and step.state.labels is not None
            and step.dataset.is_wide_table
        ):
            profiles = yield from compute_cluster_profiles(step, run.config)
            yield from (f"\n{part}\n" for part in _format_profiles(profiles, step.dataset))
        if include_tables and step.state.is_assign:
            yield "\n"
            yield from (f"{line}\n" for line in _format_distance_lines(step, run.config))


def _format_step_heading(run: Run, position: int, include_seed: bool) -> str:
    state, dataset, config = (
        run.get_state_summary(position),
        run.get_dataset_at(position),
        run.config,
    )
    parts = [f"iteration {state.iteration}", state.phase]
    if state.objective is not None:
        parts.append(config.objective.format_value(state.objective))
    if description := state.model and state.model.describe_state(len(state.centroids)):
        parts.append(description)
    if dataset.kind.has_readable_coordinates and config.algorithm.has_centroid_rule:
        parts.append(
            "centroids "
            + " ".join(format_coordinates(dataset, centroid, 8) for centroid in state.centroids)
        )
    if config.parameters.center.is_data_point and not state.is_initialization:
        rows = (
            find_centroid_row(run.get_step(position), cluster)
            for cluster in range(len(state.centroids))
        )
        parts.append(
            "at " + ", ".join("-" if row is None else dataset.get_row_name(row) for row in rows)
        )
    if state.degenerate_clusters:
        parts.append(f"collapsed {' '.join(map(format_cluster_name, state.degenerate_clusters))}")
    if state.converged or state.stopped:
        parts.append(
            _STOP_REASON_LABELS.get(state.stopped or "", config.algorithm.final_phase_name)
        )
    if include_seed and (dataset.seed is not None or config.uses_seed):
        parts.append(f"seed {config.seed}")
        if dataset.seed not in (None, config.seed):
            parts.append(f"data seed {dataset.seed}")
    return "  ".join(parts)


def _format_distance_lines(step: Step, config: RunConfig) -> Iterable[str]:
    if not config.has_metric:
        return [MISSING_METRIC_MESSAGE]
    table = build_distance_table(step, config, format_cluster_name)
    return map(to_plain_text, format_distance_table(table))


def _format_profiles(profiles: ClusterProfiles, dataset: Dataset) -> Iterator[str]:
    """Yield paragraphs with the means of the most distinctive columns."""
    columns = select_profile_columns(profiles, dataset, _MAX_PRINTED_COLUMNS)
    heat_map, subject = build_heat_map(profiles, dataset, columns), "each column"
    if len(columns) < len(dataset.columns):
        subject = f"the {len(columns)} most distinctive columns"
    yield f"The mean of {subject}.\n{HEAT_MAP_LEGEND}"
    for clusters in group_clusters_by_page(heat_map, PRINTED_SIZE[0], MAX_CLUSTERS):
        yield render_heat_map(heat_map, clusters, slice(None), PRINTED_SIZE[0]).to_text()
    yield "\n".join(heat_map.format_footnotes())


def _render_panel_frame(panel: Panel, display: DisplayOptions) -> Frame:
    draw_panel(panel, frame := Frame(PRINTED_SIZE), Rect(0, 0, *PRINTED_SIZE), display)
    return frame


def _render_step_text(content: PlotContent, display: DisplayOptions) -> str:
    panel, warnings = build_step_panel(content, display), []
    if isinstance(panel, Scatter):
        frame = render_scatter_plot(panel, None, display)
        warnings = get_plot_warnings(panel, frame.hit_regions["picture"][1])
    elif isinstance(panel, Photo):
        image_layout = get_image_layout(panel.dataset, PRINTED_SIZE)
        frame = render_photo(panel, image_layout, display.color_depth)
    else:
        frame = _render_panel_frame(panel, display)
    lines = [frame.to_text()]
    if display.color_depth is not ColorDepth.NONE:
        lines = to_ansi_lines(frame, display.theme, display.color_depth)
    return "\n".join([*lines, *warnings])


def format_elbow_table(elbow: ElbowResult, objective_name: str) -> str:
    """Return a row of scores for each k, and the explanation. `<` marks each criterion's best."""
    values = elbow.curve_values
    baseline = min(values) if elbow.uses_bic else 0.0
    bars = (
        "#" * round(16 * (value - baseline) / (max(values) - baseline or 1)) for value in values
    )
    columns = [
        ["k", *(str(candidate.config.k) for candidate in elbow.curve)],
        ["BIC" if elbow.uses_bic else objective_name, *map(format_number, values)],
        ["", *(f"{bar or '.':<16}" for bar in bars)],
    ]
    abbreviations = {"calinski_harabasz": "CH", "davies_bouldin": "DB"}
    for name, criterion in elbow.criteria.items():
        if name != "bic":
            columns.append([f"{abbreviations.get(name, name)}  ", *_format_scores(criterion)])
    widths = [max(map(len, column)) for column in columns]
    lines = (
        "  ".join(map(str.rjust, row, widths, strict=True)).rstrip()
        for row in zip(*columns, strict=True)
    )
    explanation = explain_elbow(elbow)
    summary = " ".join(filter(None, (explanation.headline, *explanation.sentences)))
    return "\n".join([*(f" {line}" for line in lines), "", summary])


def _format_scores(criterion: Criterion) -> Iterator[str]:
    for k, value in enumerate(criterion.values, 1):
        text = "-" if value is None else f"{value:z.2f}" if value < 100 else format_compact(value)
        if criterion.standard_errors and value is not None:
            text += f" +-{criterion.standard_errors[k - 1]:.2f}"
        yield text + (" <" if k == criterion.best_k else "  ")
