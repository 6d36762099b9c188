"""Decoding of a saved run's steps, which are checked for consistency but never recomputed."""

from collections.abc import Iterator
from dataclasses import replace

import msgspec
import numpy as np

from asciikmeans.arrays import Floats, Labels
from asciikmeans.datasets.dataset import Dataset, PointEdit
from asciikmeans.engine.model import InvalidModelError, Model
from asciikmeans.engine.state import State
from asciikmeans.limits import MAX_CLUSTERS, MAX_VALUES
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.edits import copy_labels_after_edit
from asciikmeans.runs.run import Step
from asciikmeans.runs.serialization.consistency import (
    InconsistentRunError,
    check_value_count,
    require_consistent,
    validate_rows,
)
from asciikmeans.runs.serialization.schema import (
    MODEL_FIELDS,
    STEP_RECORD,
    SavedRun,
    SavedStep,
    can_inherit_model,
    get_inherited_labels,
)
from asciikmeans.text import sanitize_text

# Maps each phase to the phases that may directly follow it.
_ALLOWED_NEXT_PHASES = {
    None: ("start",),
    "start": ("start", "assign", "split", "merge", "edit"),
    "assign": ("update", "assign", "split", "edit"),
    "update": ("assign", "split", "edit"),
    "split": ("assign",),
    "merge": ("merge",),
    "edit": ("assign", "edit"),
}
_CENTROID_COUNT_CHANGES = {"update": 0, "split": 1, "merge": -1}


def decode_steps(saved: SavedRun, dataset: Dataset, config: RunConfig) -> Iterator[Step]:
    """Yield the validated steps of `saved`, applying each point edit to `dataset` in order."""
    state = None
    decoder = msgspec.json.Decoder(STEP_RECORD)
    for position, raw_step in enumerate(saved.steps, 1):
        try:
            column_count = len(dataset.columns)
            values_per_cluster = (
                column_count + 10 + (column_count**2 if config.algorithm.model_class else 0)
            )
            check_value_count(
                raw_step, min(3 * len(dataset) + MAX_CLUSTERS * values_per_cluster, MAX_VALUES)
            )
            saved_step = decoder.decode(raw_step)
            point_edit = (
                PointEdit(saved_step.splice.row, saved_step.splice.point)
                if saved_step.splice
                else None
            )
            if point_edit:
                row_limit = len(dataset) + (point_edit.point is not None)
                require_consistent(
                    saved_step.phase == "edit" and point_edit.row < row_limit,
                    "its splice fits no row",
                )
                if point_edit.point is not None:
                    validate_rows([list(point_edit.point)], len(dataset.columns), "its point")
                dataset = dataset.with_point_edit(point_edit)
            state = _decode_state(saved_step, state, dataset, point_edit, config)
            if position == len(saved.steps):
                require_consistent(
                    state.converged or bool(state.stopped), "the run's end is missing"
                )
        except (InconsistentRunError, InvalidModelError, msgspec.ValidationError) as error:
            raise InconsistentRunError(f"in step {position}, {error}") from None
        yield Step(state, dataset, sanitize_text(saved_step.edit), point_edit)


def _decode_state(
    saved_step: SavedStep,
    previous_state: State | None,
    dataset: Dataset,
    point_edit: PointEdit | None,
    config: RunConfig,
) -> State:
    """Return the state in `saved_step`, validated against `previous_state` and `dataset`."""
    phase, point_count, algorithm = saved_step.phase, len(dataset), config.algorithm
    is_known_phase = phase in algorithm.phase_names or (
        previous_state is None if algorithm.is_hierarchical else phase == "edit"
    )
    require_consistent(is_known_phase, f"{phase} is not a step of its algorithm")
    require_consistent(
        phase in _ALLOWED_NEXT_PHASES[previous_state.phase if previous_state else None],
        f"{phase} is out of order",
    )
    iteration = (previous_state.iteration if previous_state else 0) + (phase in ("assign", "merge"))
    require_consistent(saved_step.iteration == iteration, "the iteration is out of order")
    centroids = validate_rows(saved_step.centroids, len(dataset.columns), "a centroid")
    if phase == "start":
        fits_k = previous_state is None if algorithm.is_hierarchical else len(centroids) <= config.k
        require_consistent(fits_k, "there are more centroids than k")
    elif previous_state and phase in _CENTROID_COUNT_CHANGES:
        require_consistent(
            len(centroids) == len(previous_state.centroids) + _CENTROID_COUNT_CHANGES[phase],
            "the number of centroids changes",
        )
    elif previous_state and phase == "assign":
        require_consistent(
            np.array_equal(centroids, previous_state.centroids), "an assign step moves a centroid"
        )
    model = _read_model(saved_step, previous_state, centroids, config)
    partial_assignment = model and model.partial_assignment
    referenced_rows = [
        *(model.referenced_rows if model else ()),
        *saved_step.moved,
        *saved_step.tied,
        *(row for _, row in saved_step.relocated),
        saved_step.picked or 0,
    ]
    require_consistent(max(referenced_rows) < point_count, "it names a point that does not exist")
    require_consistent(
        all(cluster < len(centroids) for cluster, _ in saved_step.relocated),
        "it relocates no centroid",
    )

    previous_labels = get_inherited_labels(previous_state, algorithm)
    labels = _decode_labels(saved_step, previous_labels, point_edit, point_count)
    is_unassigned = labels is None and not partial_assignment
    missing_flags = {is_unassigned, saved_step.sse is None, saved_step.objective is None}
    require_consistent(len(missing_flags) == 1, "labels, sse and objective must come together")
    state = State(
        phase,
        iteration,
        centroids,
        sse=saved_step.sse,
        objective=saved_step.objective,
        converged=saved_step.converged,
        stopped=saved_step.stopped,
        tied=np.array(saved_step.tied, np.intp),
        relocated=saved_step.relocated,
        picked=saved_step.picked,
        picked_chance=saved_step.picked_chance,
        remark=sanitize_text(saved_step.remark),
        model=model,
    )
    if labels is not None:
        require_consistent(labels.max() < len(centroids), "a label has no centroid")
        state = replace(state, labels=labels, sizes=np.bincount(labels, minlength=len(centroids)))
    if state.begins_iteration or algorithm.is_hierarchical or phase == "update":
        require_consistent(not is_unassigned, "it has no labels")
    if state.begins_iteration and labels is not None:
        state = state.with_moves_since(previous_labels)

    can_converge = algorithm.is_valid_convergence(state)
    require_consistent(can_converge or not state.converged, "it did not converge")
    require_consistent(
        config.objective.is_maximized or (state.objective or 0) >= 0, "its objective is negative"
    )
    return state


def _read_model(
    saved_step: SavedStep, previous_state: State | None, centroids: Floats, config: RunConfig
) -> Model | None:
    """Return the model in `saved_step`. Some steps may inherit that of `previous_state`."""
    algorithm = config.algorithm
    stored_fields = {name for name in MODEL_FIELDS if getattr(saved_step, name) is not None}
    if (
        can_inherit_model(saved_step.phase, algorithm)
        and previous_state
        and previous_state.model
        and not stored_fields
    ):
        return previous_state.model
    is_initialized = (
        saved_step.phase != "start" or len(centroids) == config.k or algorithm.is_hierarchical
    )
    model_class = algorithm.model_class if is_initialized else None
    expected_fields = {algorithm.model_field} if model_class else set()
    require_consistent(
        stored_fields == expected_fields,
        f"its {min(stored_fields ^ expected_fields, default='')} does not fit the algorithm",
    )
    require_consistent(saved_step.phase != "merge", "a merge cannot change the tree")
    if model_class is None:
        return None
    return model_class.from_json(getattr(saved_step, algorithm.model_field), centroids)


def _decode_labels(
    saved_step: SavedStep,
    previous_labels: Labels | None,
    point_edit: PointEdit | None,
    point_count: int,
) -> Labels | None:
    """Return the labels of `saved_step`, shape (`point_count`,), or None if it has none yet."""
    require_consistent(
        len(saved_step.moved) == len(saved_step.moved_to), "moved and moved_to differ in length"
    )
    if previous_labels is None:
        require_consistent(not saved_step.moved, "points move before they have labels")
        require_consistent(
            saved_step.labels is None or len(saved_step.labels) == point_count, "labels are missing"
        )
        return None if saved_step.labels is None else np.array(saved_step.labels, np.uint8)
    may_move = saved_step.phase in ("assign", "merge", "edit")
    require_consistent(
        saved_step.labels is None and (may_move or not saved_step.moved), "its labels cannot change"
    )
    labels = copy_labels_after_edit(previous_labels, point_edit, point_count)
    labels[list(saved_step.moved)] = saved_step.moved_to
    return labels
