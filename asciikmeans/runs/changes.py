"""Functions that restart a run with changed settings or data.

Each returns a `RunChange` and leaves the original run unchanged.
"""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine.centers import CENTERS
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.engine.metrics.builtin import METRICS
from asciikmeans.engine.parameters import Parameters, build_parameters
from asciikmeans.engine.registry import ALGORITHMS, KMEANS
from asciikmeans.errors import InputError
from asciikmeans.runs.config import (
    build_settings,
    get_single_run_options,
    resolve_algorithm,
    to_row_tuples,
)
from asciikmeans.runs.data_sources import (
    K_DEPENDENT_DATASETS,
    generate_seed,
    is_builtin_dataset,
    load_builtin_dataset,
)
from asciikmeans.runs.factory import create_run
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import EDITED_DATA, Settings
from asciikmeans.text import format_count, format_number
from asciikmeans.work import run_to_completion


class RunChange(NamedTuple):
    """A new run, a status message for the user, and the position at which to show the run."""

    run: Run
    message: str = ""
    position: int = 0
    has_same_data: bool = True  # True if the points are the previous run's, possibly edited


def restart_with_settings(
    run: Run, position: int, message: str, changes: dict[str, Any], keep_points: bool = False
) -> RunChange:
    """Restart `run` on its points at `position`, with the option overrides in `changes`.

    A built-in dataset that depends on k is regenerated, unless `keep_points` is true.
    """
    dataset, settings = run.get_dataset_at(position), run.settings
    # With its original settings, a saved run would replay its edits instead of restarting.
    replays_edits = run.is_from_file and not run.config.rescue and run.find_edit_positions()
    if dataset is not run.dataset or replays_edits:
        settings = build_settings_for_edited_points(run, dataset)
    if dataset.seed is not None and is_builtin_dataset(settings.data) and "seed" in changes:
        changes = {"data_seed": dataset.seed} | changes
    new_settings = settings.with_overrides(**changes)
    if (settings.start or settings.start_labels) and not (
        new_settings.start or new_settings.start_labels
    ):
        # Set k and init explicitly, or the command would use the dataset's initial centroids.
        k, init = new_settings.k or run.config.k, new_settings.init or run.config.init
        new_settings = replace(new_settings, k=k, init=init)
        if resolve_algorithm(new_settings).is_hierarchical:
            new_settings = replace(new_settings, init=None)
    if new_settings.data in K_DEPENDENT_DATASETS:
        regenerated = load_builtin_dataset(new_settings)
        has_same_points = np.array_equal(regenerated.points, dataset.points)
        if keep_points and not has_same_points:
            new_settings = replace(new_settings, data=EDITED_DATA)
        elif not has_same_points or regenerated.initial_centroids is not None:
            dataset = regenerated
    return RunChange(create_run(dataset, new_settings), message)


def change_cluster_count(run: Run, position: int, delta: int) -> RunChange:
    """Restart `run` with `delta` added to the k in effect at `position`."""
    k = run.get_config_at(position).k + delta
    if k < 1:
        raise InputError("k cannot be less than 1.")
    return restart_with_settings(run, position, f"k is now {k}.", {"k": k})


def get_single_initialization_overrides(run: Run, position: int, seed: int) -> dict[str, Any]:
    """Return the option changes for one random initialization from `seed`, with no search."""
    return get_single_run_options(run.get_config_at(position)) | {"seed": seed}


def restart_with_new_seed(run: Run, position: int) -> RunChange:
    """Restart `run` from a single random initialization with a new seed."""
    if run.config.algorithm.is_deterministic:
        raise InputError(
            f"A restart would be the same: {run.config.algorithm.title} is not random."
        )
    changes = get_single_initialization_overrides(run, position, generate_seed(run.config.seed))
    return restart_with_settings(run, position, f"New initialization ({run.config.init}).", changes)


def cycle_initializer(run: Run, position: int) -> RunChange:
    """Restart `run` with the next initializer, or the current one if the start was explicit."""
    config = run.config
    init = (
        config.init
        if config.has_explicit_initialization
        else _get_next_name(config.init, INITIALIZERS)
    )
    changes = get_single_initialization_overrides(run, position, config.seed) | {"init": init}
    return restart_with_settings(
        run, position, f"Initialization: {INITIALIZERS[init].summary}.", changes
    )


def cycle_metric(run: Run, position: int) -> RunChange:
    """Restart `run` with the next distance metric and a center that is compatible with it."""
    metric, note = METRICS[_get_next_name(run.config.parameters.metric.name, METRICS)], ""
    try:
        points, k = run.get_dataset_at(position).coordinates, run.get_config_at(position).k
        KMEANS.check_limits(points, k, Parameters(metric))
    except InputError:
        note = f" The {metric.name} metric does not apply to these points."
        metric = METRICS[_get_next_name(metric.name, METRICS)]
    current_center = run.config.parameters.center
    compatible_center = (
        current_center.name if current_center.is_data_point else metric.default_center
    )
    center = compatible_center if run.settings.center else None
    message = f"{metric.name.title()} distance, with {compatible_center}s.{note}"
    return restart_with_settings(run, position, message, {"metric": metric.name, "center": center})


def cycle_center(run: Run, position: int) -> RunChange:
    """Restart `run` with the next center type, skipping one that the point count rules out."""
    center = _get_next_name(run.config.parameters.center.name, CENTERS)
    try:
        build_parameters(run.config.parameters.metric, CENTERS[center], "keep", 1)
        CENTERS[center].check_point_count(len(run.dataset), run.config.parameters.metric)
    except InputError:
        center = _get_next_name(center, CENTERS)
    return restart_with_settings(
        run, position, f"Centroids move to the {center}.", {"center": center}
    )


def cycle_algorithm(run: Run, position: int) -> RunChange:
    """Restart `run` with the next algorithm.

    If `run` has converged at `position`, its centroids initialize the new run. Otherwise the
    initialization is unchanged.
    """
    algorithm = ALGORITHMS[_get_next_name(run.config.algorithm.name, ALGORITHMS)]
    changes: dict[str, Any] = {"algorithm": None if algorithm is KMEANS else algorithm.name}
    if algorithm.is_hierarchical:
        changes["k"] = run.get_config_at(position).k
    if algorithm.is_hierarchical or not (position and run.get_state_summary(position).converged):
        return restart_with_settings(run, position, f"Now: {algorithm.title}.", changes)
    initial_centroids = to_row_tuples(
        run.get_dataset_at(position).to_original_units(run.get_state_summary(position).centroids)
    )
    message = f"Now: {algorithm.title}, continuing from these centroids."
    change = restart_with_settings(
        run, position, message, changes | {"start": initial_centroids}, keep_points=True
    )
    run_to_completion(change.run.compute_steps(1))
    return change._replace(position=1)


def select_next_variant(run: Run, position: int) -> RunChange:
    """Restart with the algorithm's next variant, such as another covariance type."""
    change = restart_with_settings(run, position, "", run.config.algorithm.get_next_variant())
    return change._replace(message=f"Now: {change.run.config.algorithm.options_summary}.")


def scale_adjustable_option(run: Run, position: int, factor: float) -> RunChange:
    """Restart with the algorithm's adjustable option multiplied by `factor`."""
    algorithm = run.config.algorithm
    run_to_completion(run.compute_steps(run.config.k))
    if not (run.last_position and (name := algorithm.adjustable_option)):
        raise InputError("Neither this algorithm nor this view has a value to adjust.")
    state = run.get_state_summary(min(run.config.k, run.last_position))
    value = algorithm.scale_adjustable_option(state, len(run.get_dataset_at(position)), factor)
    message = f"The {name.replace('_', ' ')} is {format_number(value)}."
    return restart_with_settings(run, position, message, {name: value})


def toggle_standardization(run: Run, position: int) -> RunChange:
    """Restart `run` with z-score standardization switched on or off."""
    if run.settings.standardize:
        return restart_with_settings(run, position, "Original units.", {"standardize": False})
    message = "Standardized: each column has unit variance."
    return restart_with_settings(run, position, message, {"standardize": True})


def toggle_column(run: Run, column_index: int) -> RunChange:
    """Restart `run` with the file column at zero-based `column_index` included or excluded."""
    dataset = run.dataset
    assert dataset.with_columns is not None
    name = dataset.file_columns[column_index].name
    selected_names = set(dataset.columns) ^ {name}
    if not selected_names:
        raise InputError("At least one column is required.")
    # A numeric column name would be parsed as a position, so use the one-based position instead.
    columns = tuple(
        str(column_number) if column.name.isdecimal() else column.name
        for column_number, column in enumerate(dataset.file_columns, 1)
        if column.name in selected_names
    )
    new_dataset = replace(
        dataset.with_columns(columns),
        k=dataset.k,
        source_path=dataset.source_path,
        defaults_to_best=dataset.defaults_to_best,
    )
    k = run.config.k if run.config.has_explicit_initialization else run.settings.k
    settings = replace(
        run.settings, columns=columns, pixels=None, k=k, start=None, start_labels=None
    )
    message = (
        f"{name} is {'included' if name in selected_names else 'excluded'}: "
        f"{format_count(len(new_dataset), 'point')}."
    )
    return RunChange(create_run(new_dataset, settings), message, has_same_data=False)


def regenerate_dataset(run: Run, position: int) -> RunChange:
    """Regenerate the dataset of `run` with a new seed, or replace non-random data with a grid."""
    seed = generate_seed(run.config.seed)
    settings, message = (
        Settings(seed=seed, code=run.settings.code),
        "A random grid. Press u to restore the previous data.",
    )
    if is_builtin_dataset(run.settings.data) and run.dataset.seed is not None:
        settings, message = replace(run.settings, seed=seed, data_seed=None), "New data."
    return RunChange(
        create_run(load_builtin_dataset(settings), settings), message, has_same_data=False
    )


def build_settings_for_edited_points(run: Run, dataset: Dataset) -> Settings:
    """Return settings that apply the configuration of `run` to the edited `dataset`."""
    settings = build_settings(run.config._replace(start_labels=None), dataset, EDITED_DATA)
    return replace(settings, standardize=run.settings.standardize, code=run.settings.code)


def _get_next_name(current: str, names: Iterable[str]) -> str:
    """Return the cyclic successor of `current` in `names`, or the first name if it is absent."""
    order = list(names)
    return order[(order.index(current) + 1) % len(order)] if current in order else order[0]
