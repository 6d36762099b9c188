"""The run configuration: `Settings` with every default resolved, and conversions between them."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.typed_points import PointRows
from asciikmeans.engine import validation
from asciikmeans.engine.algorithm import PARAMETER_OPTIONS, Algorithm, Capability
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.engine.metrics.builtin import EUCLIDEAN
from asciikmeans.engine.metrics.custom import UnavailableMetric, raise_unavailable_metric
from asciikmeans.engine.objective import Objective
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.registry import ALGORITHMS, KMEANS
from asciikmeans.engine.state import State
from asciikmeans.errors import UsageError
from asciikmeans.runs.settings import (
    ALGORITHM_OPTIONS,
    MANUAL_SEARCH_OPTIONS,
    Settings,
    format_flag,
)

DEFAULT_K = 4
SEARCH_RESTART_COUNT = 10


class RunConfig(NamedTuple):
    """An algorithm with its k, seed, parameters, initialization and search options resolved."""

    k: int
    seed: int
    parameters: Parameters
    init: str = "kmeans++"  # ignored if `initial_centroids` or `start_labels` is set
    initial_centroids: PointRows | None = None  # in the data's original units
    start_labels: tuple[int, ...] | None = None
    restarts: int = 1
    rescue: bool = False
    algorithm: Algorithm = KMEANS
    uses_multistart: bool = False  # multi-start search selects the initialization

    @property
    def has_explicit_initialization(self) -> bool:
        return self.initial_centroids is not None or self.start_labels is not None

    @property
    def uses_selection_probabilities(self) -> bool:
        is_sampled = not (self.has_explicit_initialization or self.algorithm.is_hierarchical)
        return is_sampled and INITIALIZERS[self.init].uses_probabilities

    @property
    def uses_seed(self) -> bool:
        """Whether the steps depend on `seed`."""
        algorithm = self.algorithm
        if self.rescue or algorithm.has_partial_assignments:
            return True
        return not (self.has_explicit_initialization or algorithm.is_deterministic)

    @property
    def has_metric(self) -> bool:
        return self.parameters.metric.is_available

    @property
    def objective(self) -> Objective:
        return self.algorithm.get_objective(self.parameters)

    @property
    def supports_multistart(self) -> bool:
        return Capability.MULTISTART in self.algorithm.capabilities

    @property
    def restart_summary(self) -> str:
        """A phrase that states how many initializations were compared."""
        if self.uses_multistart:
            return "multi-start search"
        return f"best of {self.restarts} restarts" if self.restarts > 1 else "no restarts"

    @property
    def initialization_summary(self) -> str:
        """A sentence on how the initial centroids were chosen, if all are placed in one step."""
        if self.uses_multistart:
            return "A search over many initializations chose them."
        if self.initial_centroids is not None:
            return "Their coordinates were given."
        if self.start_labels is not None:
            center = self.parameters.center_title
            return f"The labels were given; each centroid is its points' {center}."
        return INITIALIZERS[self.init].result_description.format(
            center=self.parameters.center_title
        )

    def with_best_search(self) -> RunConfig:
        """Return a copy that uses the most effective search available for the algorithm."""
        single_run = self.with_random_initialization(self.seed)._replace(init="kmeans++")
        if self.supports_multistart:
            return single_run._replace(uses_multistart=True)
        if self.algorithm.is_deterministic:
            return single_run
        return single_run._replace(restarts=SEARCH_RESTART_COUNT)

    def has_capability(self, capability: Capability) -> bool:
        """Return whether the algorithm has `capability` and the metric is available."""
        return self.has_metric and capability in self.algorithm.capabilities

    def require_capability(self, capability: Capability) -> None:
        """Raise an error unless the algorithm has `capability` and the metric is available."""
        self.require_metric()
        if not self.has_capability(capability):
            raise UsageError(f"The {self.algorithm.name} algorithm has no {capability.value}.")

    def require_metric(self) -> None:
        """Raise an error if the metric is a custom function that was not saved with the run."""
        if not self.has_metric:
            raise_unavailable_metric()

    def with_random_initialization(self, seed: int) -> RunConfig:
        """Return a copy for a single random initialization from `seed`, without any search."""
        return RunConfig(
            self.k, seed, self.parameters, self.init, algorithm=self.algorithm.search_algorithm
        )

    def generate_states(self, dataset: Dataset) -> Iterator[State]:
        """Return an iterator over the engine's states for one initialization on `dataset`."""
        init: str | Floats = self.init
        if self.initial_centroids is not None:
            initial_centroids = validation.validate_initial_centroids(
                self.initial_centroids, self.k, len(dataset.columns)
            )
            init = dataset.to_coordinates(initial_centroids)
        points = dataset.coordinates
        return self.algorithm.generate_states(
            points, self.k, self.parameters, init, self.start_labels, self.seed
        )


def resolve_algorithm(settings: Settings) -> Algorithm:
    """Return the algorithm that `settings` selects, rejecting options that it does not accept."""
    algorithm = ALGORITHMS[
        validation.validate_choice("algorithm", settings.algorithm or KMEANS.name, ALGORITHMS)
    ]
    for name in (*PARAMETER_OPTIONS, *ALGORITHM_OPTIONS):
        if settings.get_option(name) is not None and name not in algorithm.accepted_options:
            accepting_names = " or ".join(
                candidate.name
                for candidate in ALGORITHMS.values()
                if name in candidate.accepted_options
            )
            raise UsageError(
                f"{format_flag(name)} is for --algorithm {accepting_names}, not {algorithm.name}."
            )
    if settings.code and algorithm is not KMEANS:
        raise UsageError("--code replaces the steps of k-means. Omit --algorithm.")
    return settings.code or algorithm.with_options(settings.algorithm_options)


def build_config(settings: Settings, dataset: Dataset) -> RunConfig:
    """Resolve `settings` into a configuration for `dataset`.

    Explicit options take precedence over the dataset's defaults, and those over the global
    defaults.
    """
    assert settings.seed is not None, "the seed is drawn when the data is opened"
    if settings.metric == UnavailableMetric.name:
        raise_unavailable_metric()
    algorithm = resolve_algorithm(settings)
    centroids, labels = settings.start, settings.start_labels
    initialization_options = [
        name for name in ("init", "start", "start_labels") if getattr(settings, name)
    ]
    if len(initialization_options) > 1:
        raise UsageError("Give only one of --init, --start and --start-labels.")
    if centroids and len(centroids) == 1 and len(dataset.columns) == 1:
        # In one dimension, "2,4" means two centroids.
        centroids = tuple((value,) for value in centroids[0])

    k = settings.k or dataset.k or DEFAULT_K
    uses_best_search, restarts = resolve_search_options(settings, dataset)
    rescue, default_init = bool(settings.rescue), dataset.init
    if centroids or labels:
        k = len(centroids) if centroids else max(labels or ()) + 1
        if settings.k not in (None, k):
            raise UsageError(
                f"The given initialization has {k} clusters, not {settings.k}. Omit -k."
            )
        if restarts > 1:
            raise UsageError("--start and --start-labels fix the initialization. Omit --restarts.")
    elif algorithm.is_deterministic and restarts > 1:
        raise UsageError(f"The {algorithm.name} algorithm is not random. Omit --restarts.")
    elif algorithm.is_hierarchical:
        default_init = "kmeans++"
    elif not initialization_options and restarts == 1 and k == dataset.k:
        centroids = (
            None if dataset.initial_centroids is None else to_row_tuples(dataset.initial_centroids)
        )
        labels = dataset.initial_labels

    default_metric = dataset.kind.default_metric
    parameters = validation.validate_parameters(
        settings.metric
        or (default_metric if "metric" in algorithm.accepted_options else EUCLIDEAN.name),
        settings.center,
        settings.empty or dataset.empty_cluster_policy,
        settings.max_iter or Parameters().max_iter,
    )
    init = validation.validate_choice("start", settings.init or default_init, INITIALIZERS)
    config = RunConfig(
        k, settings.seed, parameters, init, centroids, labels, restarts, rescue, algorithm
    )
    if rescue:
        config.require_capability(Capability.SWAP_SEARCH)
    return config.with_best_search() if uses_best_search else config


def resolve_search_options(settings: Settings, dataset: Dataset) -> tuple[bool, int]:
    """Return whether to use the automatic `--best` search, and the restart count otherwise."""
    manual_options = [
        name for name in (*MANUAL_SEARCH_OPTIONS, "code") if getattr(settings, name) is not None
    ]
    if settings.best and manual_options:
        conflicting_flag = format_flag(
            manual_options[0]
            if getattr(settings, manual_options[0]) is not False
            else f"no_{manual_options[0]}"
        )
        raise UsageError(f"--best does its own search. Omit --best or {conflicting_flag}.")
    is_best_requested = dataset.defaults_to_best if settings.best is None else settings.best
    if is_best_requested and manual_options == ["rescue"]:
        return False, SEARCH_RESTART_COUNT
    return is_best_requested and not manual_options, settings.restarts or 1


def get_search_options(config: RunConfig) -> dict[str, Any]:
    """Return the options that reproduce the initialization and the search of `config`."""
    if config.uses_multistart:
        return {"best": True}
    init = None if config.has_explicit_initialization else config.init
    return {"init": init, "restarts": config.restarts, "rescue": config.rescue}


def get_single_run_options(config: RunConfig) -> dict[str, Any]:
    """Return the option changes that replace the search of `config` with one initialization."""
    changes: dict[str, Any] = {"k": config.k, "init": config.init}
    if config.restarts > 1:
        changes["restarts"] = 1
    if config.rescue and not config.uses_multistart:
        changes["rescue"] = False
    return changes


def build_settings(config: RunConfig, dataset: Dataset, data: str) -> Settings:
    """Return settings that specify all of `config` explicitly, for the data source `data`."""
    parameters, algorithm = config.parameters, config.algorithm
    option_values = {
        "metric": parameters.metric.name,
        "center": parameters.center.name,
        "empty": parameters.empty_policy,
    }
    option_values |= algorithm.options
    accepted_values: dict[str, Any] = {
        name: option_values[name] for name in algorithm.accepted_options
    }
    return Settings.from_options(
        data,
        algorithm=None if config.algorithm.name == KMEANS.name else config.algorithm.name,
        k=config.k,
        seed=config.seed,
        start=config.initial_centroids,
        start_labels=config.start_labels,
        max_iter=config.parameters.max_iter,
        standardize=dataset.scaling is not None,
        **accepted_values,
        **get_search_options(config),
    )


def to_row_tuples(table: np.ndarray) -> PointRows:
    """Convert the (n, d) array `table` to a tuple of n row tuples."""
    return tuple(map(tuple, table.tolist()))
