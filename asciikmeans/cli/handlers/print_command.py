"""The `print` command, which writes a run's steps or its summary to standard output."""

import json
from dataclasses import replace

import numpy as np

from asciikmeans.cli.console import (
    detect_stdout_color_depth,
    print_to_stderr,
    run_with_progress,
    stream_to_stdout,
)
from asciikmeans.cli.run_options import (
    open_run_from_options,
    parse_display_options,
    require_enough_points,
)
from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.datasets.coordinate_text import list_top_terms
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.errors import UsageError
from asciikmeans.evaluation.variance import compute_cluster_sse, compute_total_sum_of_squares
from asciikmeans.explanations.facts import find_centroid_row
from asciikmeans.exporters.transcript import StepFilter, generate_transcript
from asciikmeans.runs.run import Run
from asciikmeans.runs.search.restarts import compute_total_distance


def run_print_command(options: CommandOptions) -> None:
    if options["iterations"] and options["last"]:
        raise UsageError("Give --iterations or --last, not both.")
    run = require_enough_points(open_run_from_options(options))
    display = parse_display_options(options, run, frozenset())
    if options["json"]:
        run_with_progress("clustering", run.compute_steps())
        if position := run.find_first_remark_position(run.last_position):
            print_to_stderr(f"Step {position}: {run.get_state_summary(position).remark}")
        print(json.dumps(_build_json_summary(run)))
        return
    step_filter = StepFilter.ITERATIONS if options["iterations"] else StepFilter.ALL
    if options["last"]:
        step_filter = StepFilter.LAST
    stream_to_stdout(
        generate_transcript(
            run,
            replace(display, color_depth=detect_stdout_color_depth()),
            step_filter,
            options["table"],
        )
    )


def _build_json_summary(run: Run) -> dict[str, object]:
    final_state, dataset = run[-1], run.get_dataset_at(len(run))
    has_labels = final_state.labels is not None
    extra_fields: dict[str, object] = {}
    if final_state.model and final_state.objective is not None:
        scale_factors = (
            dataset.scaling.standard_deviation if dataset.scaling else np.ones(len(dataset.columns))
        )
        extra_fields |= final_state.model.with_scaled_columns(
            final_state.centroids, scale_factors
        ).summarize_result(final_state.objective)
    if run.config.parameters.center.is_data_point:
        extra_fields["medoids"] = [
            find_centroid_row(run.get_step(len(run)), cluster)
            for cluster in range(len(final_state.centroids))
        ]
    if dataset.kind.is_text:
        extra_fields["top_terms"] = [
            list_top_terms(dataset, centroid, 10) for centroid in final_state.centroids
        ]
    cluster_sse = compute_cluster_sse(run.get_step(len(run)), run.config.parameters.is_spherical)
    if run.config.parameters.is_spherical:
        total_ss = float(normalize_vectors(dataset.coordinates).var(axis=0).sum() * len(dataset))
    else:
        total_ss = compute_total_sum_of_squares(dataset)
    return {
        "points": len(dataset),
        "columns": dataset.columns,
        "rows_skipped": dataset.skipped_row_count,
        "k": len(final_state.centroids),
        "seed": run.config.seed,
        "iterations": final_state.iteration,
        "converged": final_state.converged,
        "objective": final_state.objective,
        "sse": final_state.sse,
        "cluster_sse": None if cluster_sse is None else cluster_sse.tolist(),
        "total_ss": total_ss,
        "total_distance": compute_total_distance(dataset, final_state, run.config)
        if has_labels
        else None,
        "centroids": dataset.to_original_units(final_state.centroids).tolist(),
        "sizes": None if final_state.sizes is None else final_state.sizes.tolist(),
        "labels": None if final_state.labels is None else final_state.labels.tolist(),
        **extra_fields,
    }
