"""The status of a run at one step: its phase, its objective and its table of clusters."""

from functools import lru_cache
from itertools import zip_longest
from typing import Any

from asciikmeans.arrays import Floats
from asciikmeans.datasets.coordinate_text import format_coordinate_values, list_top_terms
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.parameters import Parameters
from asciikmeans.evaluation.variance import compute_cluster_sse, compute_total_sum_of_squares
from asciikmeans.explanations.explanation import Explanation
from asciikmeans.explanations.facts import find_centroid_row
from asciikmeans.explanations.step_explanations import describe_objective
from asciikmeans.figures.figure import AlgorithmStatus, ObjectiveHistory
from asciikmeans.figures.panel import Panel, Placeholder
from asciikmeans.runs.run import Run, Step
from asciikmeans.text import format_centroid_label, format_number, pad_to_equal_decimals
from asciikmeans.work import Job
lazy from asciikmeans.figures.tables import ClusterTable, TableCell


def build_algorithm_status(run: Run, position: int) -> AlgorithmStatus:
    phases, final_name = run.config.algorithm.phase_names, run.config.algorithm.final_phase_name
    names = tuple(phases.values())
    if not position:
        return AlgorithmStatus(names, None, False, 0, final_name)
    state = run.get_state_summary(position)
    active_index = names.index(phases[state.phase]) if state.phase in phases else None
    return AlgorithmStatus(names, active_index, state.converged, state.iteration, final_name)


def build_objective_history(run: Run, position: int) -> ObjectiveHistory:
    objective = run.config.objective

    def get_value(step_position: int) -> float | None:
        value = run.get_state_summary(step_position).objective if step_position else None
        return None if value is None else objective.to_display_value(value)

    return ObjectiveHistory(
        objective.name, describe_objective(run), objective.is_maximized, position, get_value
    )


def format_current_objective(run: Run, position: int) -> str:
    return build_objective_history(run, position).format_current_value()


def describe_job_status(job: Job[Any]) -> Explanation:
    """Return the explanation to show while `job` has no result: its error or its progress."""
    return Explanation(str(job.error or job.progress))


def build_cluster_table(run: Run, position: int) -> Panel:
    """Return the sizes and centroids at `position`, using no data from later steps."""
    if not position:
        return Placeholder("No centroids yet.")
    return _build_step_table(run.get_step(position), run.config.parameters)


@lru_cache(maxsize=2)
def _build_step_table(step: Step, parameters: Parameters) -> ClusterTable:
    dataset, state = step.dataset, step.state
    clusters = range(len(state.centroids))
    sizes = ["-"] * len(clusters) if state.sizes is None else map("{:,}".format, state.sizes)
    rows = [["size", *sizes]]
    if parameters.center.is_data_point:
        centroid_rows = (find_centroid_row(step, cluster) for cluster in clusters)
        names = ("-" if row is None else dataset.get_row_name(row) for row in centroid_rows)
        rows.append(["is", *names])
    rows += _format_centroid_rows(dataset, state.centroids)

    totals = []
    if statistics := state.model and state.model.format_cluster_statistics():
        rows += [[name, *texts] for name, texts in statistics.items()]
    elif (cluster_sse := compute_cluster_sse(step, parameters.is_spherical)) is not None:
        if parameters.is_spherical:
            cluster_sse /= 2
        sse_texts = [format_number(value, cluster_sse.max()) for value in cluster_sse.tolist()]
        rows.append(
            ["distance" if parameters.is_spherical else "SSE", *pad_to_equal_decimals(sse_texts)]
        )
    if (
        not (statistics or parameters.is_spherical)
        and state.sse is not None
        and (total := compute_total_sum_of_squares(dataset))
    ):
        ratio = f"{1 - state.sse / total:z.1%}"  # R reports this as between_SS / total_SS
        totals = [("total SS", format_number(total)), ("between / total", ratio)]
    return ClusterTable(
        [["", *map(format_centroid_label, clusters)]],
        [list(map(TableCell, row)) for row in rows],
        totals,
    )


def _format_centroid_rows(dataset: Dataset, centroids: Floats) -> list[list[str]]:
    """Return a table row for each column of `centroids`, or for each rank of their top terms."""
    if dataset.kind.is_text:
        terms = (list_top_terms(dataset, centroid, 5) for centroid in centroids)
        ranks = zip_longest(*terms, fillvalue="")
        return [[f"term {rank}", *texts] for rank, texts in enumerate(ranks, 1)]
    texts = (format_coordinate_values(dataset, row, len(dataset.columns)) for row in centroids)
    return [
        [name, *pad_to_equal_decimals(list(values))]
        for name, values in zip(dataset.columns, zip(*texts, strict=True), strict=True)
    ]
