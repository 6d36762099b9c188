"""This module writes a run as diffable JSON, with one step or one point per line."""

from numbers import Integral
from typing import BinaryIO

import numpy as np
from msgspec.json import encode

from asciikmeans.arrays import iter_row_blocks
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.kinds import ImageKind, ImageRowsKind
from asciikmeans.engine.algorithm import Algorithm
from asciikmeans.engine.state import State
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_RUN_BYTES
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.edits import copy_labels_after_edit
from asciikmeans.runs.run import Run, Step
from asciikmeans.runs.serialization.schema import (
    FORMAT_NAME,
    FORMAT_VERSION,
    SETTINGS_RECORD,
    STEP_RECORD,
    SavedData,
    SavedPhoto,
    SavedPointEdit,
    SavedSettings,
    SavedStep,
    can_inherit_model,
    get_inherited_labels,
)
from asciikmeans.text import sanitize_text
from asciikmeans.work import Progress, Work


def write_run(run: Run, file: BinaryIO) -> Work[None]:
    """Write the computed steps of `run` to `file`, marking an unfinished run as interrupted."""
    is_finished, last_position = run.is_finished, run.last_position
    header = {
        "format": FORMAT_NAME,
        "version": FORMAT_VERSION,
        "settings": _encode_settings(run.config),
        "notes": _encode_notes(run.notes, last_position),
        "data": _encode_dataset(run.dataset),
    }
    file.write(b"{\n")
    file.writelines(
        b'"%b": %b,\n' % (name.encode(), encode(value)) for name, value in header.items()
    )

    file.write(b'"steps": [')
    previous_state = None
    for position in range(1, last_position + 1):
        yield Progress("writing steps", position / last_position)
        step = run.get_step(position)
        saved_step = _encode_step(step, previous_state, run.config.algorithm)
        if position == last_position and not (
            is_finished or saved_step.converged or saved_step.stopped
        ):
            saved_step.stopped = "interrupted"
        file.write((b",\n" if position > 1 else b"\n") + encode(saved_step))
        previous_state = step.state

    file.write(b'\n],\n"points": [')
    points = run.dataset.points
    for block in iter_row_blocks(*points.shape):
        yield Progress("writing points", block.start / len(points))
        lines = encode(points[block].tolist())[1:-1].replace(b"],", b"],\n")
        file.write((b",\n" if block.start else b"\n") + lines)
    file.write(b"\n]\n}\n")
    if file.tell() > MAX_RUN_BYTES:
        raise InputError(
            f"A saved run of {file.tell() // 10**6:,} MB exceeds the limit of "
            f"{MAX_RUN_BYTES // 10**6:,} MB, and could not be opened. Use a sample."
        )


def _encode_notes(notes: dict[int, str], last_position: int) -> dict[int, str]:
    """Return `notes` sorted and sanitized, rejecting positions outside 0 to `last_position`."""
    for position in notes:
        if not isinstance(position, Integral) or not 0 <= position <= last_position:
            raise InputError(
                f"There is a note on step {position!r}, but the steps are 0 to {last_position}."
            )
    return {int(position): sanitize_text(str(note)) for position, note in sorted(notes.items())}


def _encode_settings(config: RunConfig) -> SavedSettings:
    parameters = config.parameters
    return SETTINGS_RECORD(
        config.k,
        config.seed,
        config.init,
        parameters.metric.name,
        parameters.center.name,
        parameters.empty_policy,
        parameters.max_iter,
        config.restarts,
        config.rescue,
        config.algorithm.name,
        config.initial_centroids,
        config.start_labels,
        best=config.uses_multistart,
        **config.algorithm.options,
    )


def _encode_dataset(dataset: Dataset) -> SavedData:
    saved = SavedData(
        dataset.name, dataset.columns, dataset.seed, dataset.grid_size, dataset.skipped_row_count
    )
    saved.text = dataset.kind.is_text
    match dataset.kind:
        case ImageRowsKind(size):
            saved.tile = size
        case ImageKind(size, full_size) as image:
            transparent = np.flatnonzero(image.get_row_indices().ravel() < 0).tolist()
            saved.photo = SavedPhoto(size, full_size, tuple(transparent))
    if dataset.scaling:
        saved.mean, saved.deviation = (values.tolist() for values in dataset.scaling)
    if dataset.row_names is not None:
        saved.row_names = list(dataset.row_names)
    if dataset.line_numbers is not None:
        saved.lines = dataset.line_numbers.tolist()
    if dataset.classes:
        saved.classes, saved.class_names = dataset.classes.indices.tolist(), dataset.classes.names
    return saved


def _encode_step(step: Step, previous: State | None, algorithm: Algorithm) -> SavedStep:
    """Return the record for `step`, with labels stored as changes from those of `previous`."""
    state = step.state
    saved = STEP_RECORD(
        state.phase,
        state.iteration,
        state.centroids.tolist(),
        state.sse,
        state.objective,
        state.converged,
        state.stopped,
        step.edit_description,
        step.point_edit and SavedPointEdit(*step.point_edit),
        state.picked,
        state.picked_chance,
        state.relocated,
        tuple(state.tied.tolist()),
        remark=state.remark,
    )
    is_unchanged = previous is not None and state.model is previous.model
    if state.model and not (is_unchanged and can_inherit_model(state.phase, algorithm)):
        setattr(saved, algorithm.model_field, state.model.to_json())
    previous_labels = get_inherited_labels(previous, algorithm)
    if state.labels is None:
        return saved
    if previous_labels is None:
        saved.labels = state.labels.tolist()
        return saved
    changed_rows = np.flatnonzero(
        state.labels != copy_labels_after_edit(previous_labels, step.point_edit, len(state.labels))
    )
    saved.moved, saved.moved_to = (
        tuple(changed_rows.tolist()),
        tuple(state.labels[changed_rows].tolist()),
    )
    return saved
