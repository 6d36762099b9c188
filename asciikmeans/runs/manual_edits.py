"""User actions on a run: editing centroids and points, applying a swap, and leaving a replay."""

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.coordinate_text import format_coordinates
from asciikmeans.datasets.dataset import PointEdit
from asciikmeans.engine.algorithm import Capability
from asciikmeans.engine.validation import check_value_range
from asciikmeans.errors import InputError
from asciikmeans.runs import edits
from asciikmeans.runs.changes import (
    RunChange,
    build_settings_for_edited_points,
    restart_with_settings,
)
from asciikmeans.runs.config import to_row_tuples
from asciikmeans.runs.factory import create_run
from asciikmeans.runs.run import Run, Step
from asciikmeans.runs.search.swap_search import find_improving_swap
from asciikmeans.text import format_centroid_label
from asciikmeans.work import Work, run_to_completion


def edit_centroid(run: Run, position: int, cluster: int, coordinates: Floats | None) -> RunChange:
    """Move the centroid `cluster` at `position` to `coordinates`, in the data's original units.

    If `cluster` equals the centroid count, a centroid is added. If `coordinates` is None, the
    centroid is removed.
    """
    run.config.require_metric()
    dataset, state = run.get_dataset_at(position), run.get_state(position)
    if not len(dataset):
        raise InputError("Add some points first.")
    if run.config.algorithm.is_hierarchical:
        raise InputError(f"The centroids of {run.config.algorithm.title} cannot be edited.")
    if state is None or (state.is_initialization and state.labels is None):
        # Before the first assignment, express the edit as `--start`, so the run is reproducible.
        centroids = np.empty((0, len(dataset.columns))) if state is None else state.centroids
        initial_centroids = to_row_tuples(
            edits.with_centroid(dataset.to_original_units(centroids), cluster, coordinates)
        )
        live_run = create_run(
            dataset,
            run.settings.with_overrides(start=initial_centroids, k=None, restarts=None, init=None),
        )
        if not live_run.has_steps:
            raise InputError("There cannot be more centroids than points.")
        run_to_completion(live_run.compute_steps(1))
        return RunChange(live_run, position=1)
    name = f"Centroid {format_centroid_label(cluster)}"
    if coordinates is None:
        description = f"{name} was removed. Its points are reassigned; later indices shift."
    else:
        coordinates = dataset.to_coordinates(coordinates)
        verb = "added" if cluster == len(state.centroids) else "moved"
        description = (
            f"{name} was {verb} manually. It is now at {format_coordinates(dataset, coordinates)}."
        )
    edit_step = edits.build_centroid_edit_step(
        run.get_step(position), cluster, coordinates, description, run.config
    )
    return _build_edit_change(run, position, edit_step)


def edit_point(run: Run, position: int, row: int, point: Floats | None) -> RunChange:
    """Move the point `row` at `position` to `point`, in the data's original units.

    If `row` equals the point count, a point is added. If `point` is None, the point is removed.
    """
    run.config.require_metric()
    dataset = run.get_dataset_at(position)
    if point is not None:
        check_value_range(point[None], "numbers")
    point_edit = PointEdit(row, None if point is None else tuple(point.tolist()))
    if point is None and len(dataset) == 1 and not dataset.grid_size:
        raise InputError("The last point cannot be removed.")
    if not _can_resume(run, position):
        edited_dataset = dataset.with_point_edit(point_edit).with_standardization(False)
        return RunChange(
            create_run(edited_dataset, build_settings_for_edited_points(run, edited_dataset))
        )
    if row == len(dataset):
        description = "A point was added."
    else:
        verb = "erased" if point is None else "moved"
        description = (
            f"A point was {verb}. "
            f"It was at {format_coordinates(dataset, dataset.coordinates[row])}."
        )
    if point is not None:
        description += (
            f" It is now at {format_coordinates(dataset, dataset.to_coordinates(point))}."
        )
    return _build_edit_change(
        run,
        position,
        edits.build_point_edit_step(run.get_step(position), point_edit, description, run.config),
    )


def apply_improving_swap(run: Run, position: int) -> Work[RunChange | None]:
    """Apply a swap that improves the converged step at `position`, if one is found."""
    run.config.require_capability(Capability.SWAP_SEARCH)
    if not position or not run.get_state_summary(position).converged:
        raise InputError("Local search requires a converged step, and this step is not.")
    edit_step = yield from find_improving_swap(run.get_step(position), run.config)
    return edit_step and _build_edit_change(run, position, edit_step)


def switch_to_live_run(run: Run, position: int) -> RunChange:
    """Discard the stored steps of `run` after `position` and resume computing from there."""
    run.config.require_metric()
    if not _can_resume(run, position):
        return restart_with_settings(run, position, "Live from the initialization.", {})
    if run.get_state_summary(position).converged:
        raise InputError("It has converged here. Step back, or change a setting, to go live.")
    return RunChange(edits.branch_live_run(run, position), "Live from here.", position)


def _build_edit_change(run: Run, position: int, edit_step: Step) -> RunChange:
    return RunChange(edits.branch_with_edit(run, position, edit_step), position=position + 1)


def _can_resume(run: Run, position: int) -> bool:
    """Return whether `run` can continue from an edit at `position`, instead of restarting."""
    return (
        position > 0
        and not run.config.algorithm.is_hierarchical
        and len(run.get_state_summary(position).centroids) == run.get_config_at(position).k
    )
