"""The `Run` class: a lazily computed, random-access sequence of clustering steps."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace
from threading import Lock
from typing import NamedTuple, overload

import numpy as np
from numpy.typing import ArrayLike

from asciikmeans.arrays import Floats, Integers, Labels
from asciikmeans.datasets.dataset import Dataset, PointEdit
from asciikmeans.engine.state import State
from asciikmeans.engine.validation import validate_new_points
from asciikmeans.errors import InputError
from asciikmeans.runs.config import RunConfig
from asciikmeans.runs.settings import EDITED_DATA, PIPED_DATA, Settings
from asciikmeans.text import format_count
from asciikmeans.work import Progress, Work, run_to_completion


class Step(NamedTuple):
    """A state and the dataset that it refers to."""

    state: State
    dataset: Dataset
    edit_description: str = ""  # the explanation of an edit step
    point_edit: PointEdit | None = None  # set if the step changed the points


class _CompressedStep(NamedTuple):
    """A delta-encoded step.

    A checkpoint stores all labels in `state`. Any other step stores only the new labels of the
    reassigned points, in `moved_to`.
    """

    state: State
    get_dataset: Callable[[], Dataset]
    edit_description: str
    point_edit: PointEdit | None
    moved_to: Labels | None
    rebuild_cost: int  # the cost of rebuilding its labels from the last checkpoint


# Yields the steps of a run. It must be deterministic, so that interrupted work can be restarted.
StepSource = Callable[["Run"], Iterable[Step | Progress]]


class Run:
    """A clustering run: a sequence of `State` objects that are computed on demand.

    Indexing, iteration and `len` compute all remaining steps. Methods that take a position use 0
    for the unclustered data and i + 1 for `run[i]`. A computed step never changes.

    Parameters
    ----------
    dataset : Dataset
        The points before any edit.
    settings : Settings
        The options as the user specified them.
    config : RunConfig
        The options with all defaults resolved.
    source : StepSource or None
        The function that yields the steps, or None for a run without steps.

    Attributes
    ----------
    notes : dict of int to str
        The user's notes, keyed by position.
    """

    def __init__(
        self, dataset: Dataset, settings: Settings, config: RunConfig, source: StepSource | None
    ) -> None:
        self.settings, self.config = settings, config
        self.notes: dict[int, str] = {}
        self.is_finished = source is None
        self.is_edited = False  # if True, the settings alone do not reproduce the run
        self.is_from_file = False  # read from a file rather than computed
        self._get_dataset, self._source = dataset.lazy_reference, source
        self._inherited_step_count = 0  # the number of steps that precede those of `source`
        self._pending_steps: Iterator[Step | Progress] | None = None
        self._compressed_steps: list[_CompressedStep] = []
        self._step_cache: dict[int, Step] = {}
        self._compute_lock = Lock()

    @property
    def dataset(self) -> Dataset:
        """The dataset before any edit step."""
        return self._get_dataset()

    @property
    def last_position(self) -> int:
        """The last position that has been computed."""
        return len(self._compressed_steps)

    @property
    def is_reproducible(self) -> bool:
        """Whether a command line built from the settings reproduces the run."""
        return not self.is_edited and self.settings.data not in (PIPED_DATA, EDITED_DATA)

    @property
    def has_steps(self) -> bool:
        """Whether the run has a computed or pending step."""
        return bool(self.last_position) or not self.is_finished

    @property
    def uses_default_k(self) -> bool:
        """Whether k is the global default, because neither the settings nor the data set it."""
        return not (self.settings.k or self.dataset.k or self.config.has_explicit_initialization)

    def compute_steps(self, position: int | None = None) -> Work[None]:
        """Compute steps up to `position`, or to the end if it is None, yielding progress."""
        while not self.is_finished and (position is None or self.last_position < position):
            with self._compute_lock:
                progress = self._compute_next_step()
            if progress:
                yield progress

    def get_state_summary(self, position: int) -> State:
        """Return the state at the computed `position` >= 1 in O(1). Its labels may be omitted."""
        return self._compressed_steps[position - 1].state

    def get_dataset_at(self, position: int) -> Dataset:
        """Return the dataset with all point edits up to `position` applied."""
        return self._compressed_steps[position - 1].get_dataset() if position else self.dataset

    def find_edit_positions(self) -> list[int]:
        """Return the positions of the computed edit steps."""
        return [
            position
            for position in range(1, self.last_position + 1)
            if self.get_state_summary(position).is_edit
        ]

    def find_first_remark_position(self, position: int) -> int | None:
        """Return the first position up to `position` whose state has a remark, or None."""
        if not (self.config.algorithm.source_path or self.is_from_file):
            return None
        return next(
            (
                candidate
                for candidate in range(1, position + 1)
                if self.get_state_summary(candidate).remark
            ),
            None,
        )

    def get_config_at(self, position: int) -> RunConfig:
        """Return the configuration, with k set to the centroid count after edits at `position`."""
        if not position or self.config.algorithm.is_hierarchical:
            return self.config
        if self.get_state_summary(position).is_initialization:
            return self.config
        return self.config._replace(k=len(self.get_state_summary(position).centroids))

    def get_step(self, position: int) -> Step:
        """Return the step at the computed `position` >= 1, with its labels reconstructed."""
        step_cache = self._step_cache
        if position not in step_cache:
            step_cache = dict(list(step_cache.items())[-2:]) | {
                position: self._rebuild_step(position)
            }
            self._step_cache = step_cache
        return step_cache[position]

    def get_state(self, position: int) -> State | None:
        """Return the full state at the computed `position`, or None at position 0."""
        return self.get_step(position).state if position else None

    def create_branch(
        self, position: int, source: StepSource, edit_step: Step | None = None
    ) -> Run:
        """Return a run that shares this run's steps up to `position`.

        They are followed by `edit_step`, if given, and then by the steps of `source`.
        """
        run = Run(self.dataset, self.settings, self.config, source)
        run._compressed_steps = self._compressed_steps[:position]
        if edit_step:
            run._store_step(edit_step)
        run._inherited_step_count = run.last_position
        run.notes = {
            note_position: note
            for note_position, note in self.notes.items()
            if note_position <= position
        }
        run.is_edited = True
        return run

    def mark_from_file(self) -> None:
        """Mark the steps as read from a file, and release the source that holds its content."""
        self.is_from_file, self._source = True, None

    def to_compact_copy(self, position: int) -> Run:
        """Return a copy that drops the steps after `position` and recomputes them on demand.

        Inherited steps and steps up to the last note are always retained.
        """
        run = copy(self)
        run._compressed_steps = self._compressed_steps[
            : max(position, self._inherited_step_count, *self.notes)
        ]
        run._pending_steps, run._step_cache, run._compute_lock = None, {}, Lock()
        run.is_finished = self._source is None
        return run

    def to_redacted(self, keep_classes: bool = False) -> Run:
        """Return the run with its dataset redacted for sharing. See `Dataset.redact`."""
        dataset = self.dataset.remove_inferred_columns(keep_classes)
        if dataset is self.dataset:
            return self
        run = self.to_compact_copy(self.last_position)
        run._get_dataset, run.is_finished = dataset.lazy_reference, self.is_finished
        for index, compressed_step in enumerate(run._compressed_steps):
            dataset = (
                dataset.with_point_edit(compressed_step.point_edit)
                if compressed_step.point_edit
                else dataset
            )
            run._compressed_steps[index] = compressed_step._replace(
                get_dataset=dataset.lazy_reference
            )
        return run

    # The public API, in which a run is a sequence of states.

    @property
    def points(self) -> Floats:
        """The points as clustered in the final step, after any edits and standardization.

        Returns
        -------
        ndarray of shape (n, d)
        """
        return self.get_dataset_at(len(self)).coordinates

    @property
    def labels(self) -> Integers:
        """The cluster index of each point in the final step.

        Returns
        -------
        ndarray of shape (n,)

        Raises
        ------
        InputError
            If the run ends before the first assignment.
        """
        if not len(self) or (labels := self[-1].labels) is None:
            raise InputError("This run ends before its points have clusters.")
        return labels.astype(np.intp)

    @property
    def centroids(self) -> Floats:
        """The centroids of the final step, in the data's original units.

        Returns
        -------
        ndarray of shape (k, d)

        Raises
        ------
        InputError
            If the run has no steps.
        """
        if not len(self):
            raise InputError("This run has no centroids.")
        return self.get_dataset_at(len(self)).to_original_units(self[-1].centroids)

    def predict(self, points: ArrayLike) -> Integers:
        """Assign new points to the clusters of the final step.

        Parameters
        ----------
        points : array-like of shape (m, d)
            The points, in the data's original units.

        Returns
        -------
        ndarray of shape (m,)
            The cluster index of each point.
        """
        self.config.require_metric()
        dataset = self.get_dataset_at(len(self))
        coordinates = dataset.to_coordinates(validate_new_points(points, dataset.columns))
        self.config.parameters.metric.check_points(coordinates, "New point")
        labels = self.config.algorithm.predict_labels(coordinates, self[-1], self.config.parameters)
        return labels.astype(np.intp)

    def __repr__(self) -> str:
        step_summary = (
            f"{format_count(self.last_position, 'step')} to {self[-1]}"
            if self.last_position and self.is_finished
            else "not computed yet"
        )
        return (
            f"<Run on {format_count(len(self.dataset), 'point')}, k={self.config.k}: "
            f"{step_summary}>"
        )

    def __len__(self) -> int:
        run_to_completion(self.compute_steps())
        return self.last_position

    def __bool__(self) -> bool:
        return True  # the default calls `__len__`, which computes every step

    @overload
    def __getitem__(self, index: int) -> State: ...
    @overload
    def __getitem__(self, index: slice) -> list[State]: ...
    def __getitem__(self, index: int | slice) -> State | list[State]:
        positions = range(1, len(self) + 1)
        if isinstance(index, slice):
            return [self.get_step(position).state for position in positions[index]]
        return self.get_step(positions[index]).state

    def __iter__(self) -> Iterator[State]:
        return (self[index] for index in range(len(self)))

    def _compute_next_step(self) -> Progress | None:
        # An exception exhausts a generator. Detach it first, so that the next call recreates it.
        pending_steps, self._pending_steps = self._pending_steps or self._iter_pending_steps(), None
        item = next(pending_steps, None)
        if isinstance(item, Step):
            self._store_step(item)
            item = Progress(f"iteration {item.state.iteration}")
        if item is None:
            self.is_finished = True
        else:
            self._pending_steps = pending_steps
        return item

    def _iter_pending_steps(self) -> Iterator[Step | Progress]:
        """Restart the source and yield its items, with progress in place of stored steps."""
        position = self._inherited_step_count
        for item in self._source(self) if self._source else ():
            if isinstance(item, Step):
                position += 1
                yield item if position > self.last_position else Progress("recomputing steps")
            else:
                yield item

    def _store_step(self, step: Step) -> None:
        """Append `step`, delta-encoding its labels while they are cheap to reconstruct."""
        state = step.state if step.state.chances is None else replace(step.state, chances=None)
        moved_to, rebuild_cost = None, 0
        previous_has_labels = (
            self._compressed_steps and self._compressed_steps[-1].state.sizes is not None
        )
        if state.labels is not None and previous_has_labels and state.phase in ("assign", "update"):
            rebuild_cost = self._compressed_steps[-1].rebuild_cost + state.moved + 100
            if rebuild_cost < len(state.labels) / 8:
                moved_to = state.labels[state.movers]
                state = replace(state, labels=None)
            else:
                rebuild_cost = 0
        compressed_step = _CompressedStep(
            state,
            step.dataset.lazy_reference,
            step.edit_description,
            step.point_edit,
            moved_to,
            rebuild_cost,
        )
        self._compressed_steps.append(compressed_step)

    def _rebuild_step(self, position: int) -> Step:
        """Reconstruct the step at `position` by applying label deltas to the last checkpoint."""
        compressed_step, checkpoint = self._compressed_steps[position - 1], position
        while self._compressed_steps[checkpoint - 1].moved_to is not None:
            checkpoint -= 1
        state, labels = compressed_step.state, self.get_state_summary(checkpoint).labels
        if labels is not None and checkpoint < position:
            labels = labels.copy()
            for delta_step in self._compressed_steps[checkpoint:position]:
                assert delta_step.moved_to is not None
                labels[delta_step.state.movers] = delta_step.moved_to
            state = replace(state, labels=labels)
        return Step(
            state,
            compressed_step.get_dataset(),
            compressed_step.edit_description,
            compressed_step.point_edit,
        )


def get_last_common_position(runs: Sequence[Run]) -> int:
    """Return the last position that every unfinished run in `runs` has computed.

    If all runs are finished, return the last position of the longest.
    """
    unfinished_positions = [run.last_position for run in runs if not run.is_finished]
    return (
        min(unfinished_positions)
        if unfinished_positions
        else max(run.last_position for run in runs)
    )
