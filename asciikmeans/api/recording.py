"""The public functions that create and load runs."""

import os
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Unpack

from numpy.typing import ArrayLike

from asciikmeans.api.data import build_dataset
from asciikmeans.api.options import RunOptions, expand_options
from asciikmeans.api.run import Run
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.engine import validation
from asciikmeans.engine.algorithm import resolve_initializer_alias
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.errors import UsageError
from asciikmeans.limits import MAX_CLUSTERS, MAX_RESTARTS, MAX_SEED
from asciikmeans.runs.config import build_config, build_settings, to_row_tuples
from asciikmeans.runs.data_sources import generate_seed
from asciikmeans.runs.factory import open_run, prepare_dataset
from asciikmeans.runs.search.restarts import Outcome, run_restarts
from asciikmeans.runs.search.solver import iter_run_steps
from asciikmeans.runs.settings import ALGORITHM_OPTIONS, EDITED_DATA, Settings
from asciikmeans.work import run_to_completion

_INTEGER_LIMITS = {
    "k": (1,),
    "seed": (0, MAX_SEED),
    "max_iter": (1,),
    "restarts": (1, MAX_RESTARTS),
}
_FLAGS = {"best", "rescue", "standardize"}


def load(path: str | os.PathLike[str]) -> Run:
    """Load a saved run.

    Parameters
    ----------
    path : str or path-like
        A JSON file written by `save` or by the player.

    Returns
    -------
    Run
        The sequence of states. `run.points` holds the data.

    Raises
    ------
    InputError
        If the file cannot be read or is not a valid saved run.
    """
    loaded_run = run_to_completion(open_run(Settings(os.fspath(path)), require_saved_run=True))
    run = Run(loaded_run.dataset, loaded_run.settings, loaded_run.config, None)
    vars(run).update(vars(loaded_run))
    return run


@expand_options(RunOptions, ALGORITHM_OPTIONS)
def record(points: ArrayLike, k: int | None = None, **options: Unpack[RunOptions]) -> Run:
    """Record a clustering as a `Run`, which can be indexed, plotted, saved and played.

    The options have the names and the defaults that they have on the command line.

    Parameters
    ----------
    points : array-like, DataFrame or Data
        The (n, d) points.
    k : int, optional
        The number of clusters. A built-in dataset or a given initialization supplies a default.
    init, start_labels, seed, metric, center, empty, max_iter
        See `kmeans`. If `seed` is None, one is generated and stored in the run.
    start : array-like of shape (k, d), optional
        The initial centroids, in the data's units.
    standardize : bool, default False
        Whether to cluster on z-scores. Centroids and predictions keep the data's units.
    best : bool, default False
        Whether to use the multi-start search, as the function `best` does.
    restarts : int, default 1
        The number of initializations. The one with the best final objective is recorded.
    rescue : bool, default False
        Whether to apply swap local search after convergence.
    columns : iterable, optional
        Names for all d columns, or the names of some of a table's columns, to cluster only those.
    algorithm : {"kmeans", "gmm", "minibatch", "bisecting", "agglomerative"}, default "kmeans"
    covariance, variance, batch_size, linkage
        The options of "gmm", "minibatch" and "agglomerative".

    Returns
    -------
    Run
        The sequence of states, which are computed on first access.

    Raises
    ------
    InputError
        If an argument is invalid.
    """
    return build_run(points, k, options, defaults_to_best=False)


@expand_options(RunOptions, ALGORITHM_OPTIONS)
def best(points: ArrayLike, k: int | None = None, **options: Unpack[RunOptions]) -> Run:
    """Record the best clustering that multi-start search finds, as for a data file.

    The arguments are those of `record`. Passing `init`, `start`, `start_labels`, `restarts` or
    `rescue` replaces the search with that choice.

    Returns
    -------
    Run
        The sequence of states that ends in the best result.
    """
    return build_run(points, k, options, defaults_to_best=True)


def build_run(
    points: ArrayLike, k: int | None, options: Mapping[str, Any], defaults_to_best: bool
) -> Run:
    """Validate the arguments of `record`, and return their run."""
    values = {name: value for name, value in options.items() if value is not None}
    dataset = build_dataset(points, values.pop("columns", None))
    custom_metric = values.pop("metric") if callable(values.get("metric")) else None
    settings = _build_settings(dataset, k, values)
    if defaults_to_best:
        dataset = replace(dataset, defaults_to_best=True)
    dataset = prepare_dataset(dataset, settings)
    config = build_config(settings, dataset)
    if custom_metric:
        if "metric" not in config.algorithm.accepted_options:
            raise UsageError(f"The {config.algorithm.name} algorithm takes no metric.")
        parameters = config.parameters
        config = config._replace(
            parameters=validation.validate_parameters(
                custom_metric, settings.center, parameters.empty_policy, parameters.max_iter
            )
        )
    config.generate_states(dataset)  # validates k and the initialization
    return Run(dataset, build_settings(config, dataset, EDITED_DATA), config, iter_run_steps)


def _build_settings(dataset: Dataset, k: int | None, values: dict[str, Any]) -> Settings:
    """Return the settings for the Python `values`, with errors that name Python arguments."""
    values = {"seed": generate_seed()} | values | ({} if k is None else {"k": k})
    for name, limits in _INTEGER_LIMITS.items():
        if name in values:
            values[name] = validation.validate_integer(name, values[name], *limits)
    values |= {name: bool(values[name]) for name in _FLAGS & values.keys()}
    if not isinstance(values.get("init", ""), str):
        if "start" in values:
            raise UsageError("Give initial centroids in init or in start, but not both.")
        values["start"] = values.pop("init")
    if "start" in values and "start_labels" in values:
        raise UsageError("Give initial centroids in init, or labels in start_labels, but not both.")

    if "start" in values:
        centroids = validation.validate_points(values["start"], "initial centroids")
        k = values.get("k", len(centroids))
        validation.validate_initial_centroids(centroids, k or 0, len(dataset.columns))
        values["start"] = to_row_tuples(centroids)
    elif "start_labels" in values:
        labels = validation.validate_points(values["start_labels"], "initial labels")
        k = values.get("k") or min(max(int(labels.max()), 0) + 1, MAX_CLUSTERS)
        labels_array = validation.validate_initial_labels(labels, k, len(dataset))
        values["start_labels"] = tuple(labels_array.tolist())
    elif "k" not in values and dataset.k is None:
        raise UsageError("Give k, the number of clusters. elbow() can help to choose it.")
    if values.keys() & {"start", "start_labels"}:
        values.pop("init", None)
        if values.get("restarts", 1) > 1:
            raise UsageError("restarts cannot be combined with initial centroids or labels.")
    elif "init" in values:
        init = resolve_initializer_alias(values["init"])
        values["init"] = validation.validate_choice("init", init, INITIALIZERS)
    # Every algorithm accepts the defaults of k-means.
    defaults = {"empty": dataset.empty_cluster_policy}
    if dataset.kind.default_metric == EUCLIDEAN.name:
        defaults["metric"] = EUCLIDEAN.name
    values = {name: value for name, value in values.items() if value != defaults.get(name)}
    return Settings.from_options(EDITED_DATA, **values)


@expand_options(RunOptions, ALGORITHM_OPTIONS)
def restarts(
    points: ArrayLike, k: int | None = None, starts: int = 10, **options: Unpack[RunOptions]
) -> list[tuple[Outcome, Run]]:
    """Run many initializations and return their distinct outcomes.

    Parameters
    ----------
    points, k
        See `kmeans`.
    starts : int, default 10
        The number of initializations. `restarts` is another name for it.
    **options
        Keyword arguments of `record`. With `rescue=True`, swap local search is applied to every
        result before they are compared.

    Returns
    -------
    list of (Outcome, Run)
        Each distinct outcome, best first, with a run that ends in it.

    Raises
    ------
    InputError
        If an argument is invalid, or if initial centroids or labels are given.
    """
    starts = options.get("restarts") or starts
    run = build_run(points, k, {**options, "restarts": starts}, defaults_to_best=False)
    if run.config.has_explicit_initialization:
        raise UsageError("restarts() needs a random initialization. Give init a method's name.")
    outcomes = run_to_completion(
        run_restarts(run.dataset, run.config, starts, use_swaps=run.config.rescue)
    )
    single_run_settings = replace(run.settings, restarts=1)
    configs = [run.config._replace(seed=outcome.seed, restarts=1) for outcome in outcomes]
    return [
        (
            outcome,
            Run(
                run.dataset,
                single_run_settings.with_overrides(seed=config.seed),
                config,
                iter_run_steps,
            ),
        )
        for outcome, config in zip(outcomes, configs, strict=True)
    ]
