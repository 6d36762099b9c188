"""Edit steps, which change centroids or points, and the branches that resume from them."""

from collections.abc import Iterator

import numpy as np

from asciikmeans.arrays import Floats, Labels, make_read_only
from asciikmeans.datasets.dataset import Dataset, PointEdit
from asciikmeans.engine.nearest import find_nearest_centroids
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_CLUSTERS, check_table_size
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.run import Run, Step, StepSource


def with_centroid(centroids: Floats, cluster: int, coordinates: Floats | None) -> Floats:
    """Return a copy of the (k, d) `centroids` with row `cluster` set to `coordinates`.

    If `cluster` equals k, the centroid is appended. If `coordinates` is None, it is removed.
    """
    if coordinates is None and len(centroids) == 1:
        raise InputError("The last centroid cannot be removed.")
    if cluster >= MAX_CLUSTERS:
        raise InputError(f"The limit is {MAX_CLUSTERS} clusters.")
    new_rows = [] if coordinates is None else [coordinates]
    return make_read_only(np.vstack([centroids[:cluster], *new_rows, centroids[cluster + 1 :]]))


def build_centroid_edit_step(
    step: Step, cluster: int, coordinates: Floats | None, description: str, config: RunConfig
) -> Step:
    """Return the step after `step` that moves, adds or removes the centroid `cluster`.

    If `coordinates` is None, the centroid is removed and its points are assigned to the nearest
    remaining centroids.
    """
    centroids, labels = with_centroid(step.state.centroids, cluster, coordinates), step.state.labels
    if coordinates is None and labels is not None:
        is_unassigned = labels == cluster
        labels = labels - (labels > cluster)
        labels[is_unassigned] = find_nearest_centroids(
            step.dataset.coordinates[is_unassigned], centroids, config.parameters.metric
        )[0]
    return _build_edit_step(step, step.dataset, centroids, labels, description, config)


def build_point_edit_step(
    step: Step, point_edit: PointEdit, description: str, config: RunConfig
) -> Step:
    """Return the step that applies `point_edit` to `step`.

    An added point is assigned to its nearest centroid.
    """
    dataset, labels = step.dataset.with_point_edit(point_edit), step.state.labels
    check_table_size(*dataset.points.shape)
    if not len(dataset):
        raise InputError("The last point cannot be removed during a run.")
    if labels is not None:
        labels = copy_labels_after_edit(labels, point_edit, len(dataset))
        if point_edit.row == len(step.dataset):
            labels[-1:] = find_nearest_centroids(
                dataset.coordinates[-1:], step.state.centroids, config.parameters.metric
            )[0]
    edit_step = _build_edit_step(step, dataset, step.state.centroids, labels, description, config)
    return edit_step._replace(point_edit=point_edit)


def copy_labels_after_edit(
    previous_labels: Labels, point_edit: PointEdit | None, point_count: int
) -> Labels:
    """Return `point_count` labels: `previous_labels` adjusted for `point_edit`.

    An added point gets label 0.
    """
    if point_edit and point_edit.point is None:
        return np.delete(previous_labels, point_edit.row)
    return np.concatenate([previous_labels, np.zeros(point_count - len(previous_labels), np.uint8)])


def branch_live_run(run: Run, position: int) -> Run:
    """Return a run that shares the steps of `run` up to `position` and computes the rest."""
    live_run = run.create_branch(position, _make_resume_source(position))
    later_states = [
        run.get_state_summary(later_position)
        for later_position in range(position, run.last_position + 1)
    ]
    live_run.is_edited = any(state.is_edit or state.stopped for state in later_states)
    return live_run


def iter_steps_after(step: Step, config: RunConfig) -> Iterator[Step]:
    """Return an iterator over the steps that the engine computes when resumed from `step`."""
    return (
        Step(state, step.dataset)
        for state in config.algorithm.resume_from_state(
            step.dataset.coordinates, step.state, config.parameters, config.seed
        )
    )


def branch_with_edit(run: Run, position: int, edit_step: Step) -> Run:
    """Return a run with the steps of `run` up to `position`, `edit_step`, then computed steps."""
    return run.create_branch(position, _make_resume_source(position + 1), edit_step)


def _make_resume_source(position: int) -> StepSource:
    return lambda run: iter_steps_after(run.get_step(position), run.config)


def _build_edit_step(
    step: Step,
    dataset: Dataset,
    centroids: Floats,
    labels: Labels | None,
    description: str,
    config: RunConfig,
) -> Step:
    state = config.algorithm.build_edit_state(
        dataset.coordinates, step.state, centroids, labels, config.parameters
    )
    return Step(state, dataset, description)
