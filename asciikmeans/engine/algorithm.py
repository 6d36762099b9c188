"""The base class for clustering algorithms, and their optional capabilities."""

from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from enum import Enum
from typing import Any, ClassVar, Self

from numpy.typing import ArrayLike

from asciikmeans.arrays import Floats, Labels
from asciikmeans.engine import validation
from asciikmeans.engine.initialization import INITIALIZERS, Initializer
from asciikmeans.engine.kmeans.clustering import Clustering, build_state_from_labels
from asciikmeans.engine.metrics.cosine import normalize_vectors
from asciikmeans.engine.model import Model
from asciikmeans.engine.nearest import find_nearest_centroids
from asciikmeans.engine.objective import Objective
from asciikmeans.engine.options import get_declared_options
from asciikmeans.engine.parameters import Parameters
from asciikmeans.engine.rng import Rng
from asciikmeans.engine.state import Phase, State
from asciikmeans.errors import UsageError
lazy from asciikmeans.engine.search.optimizer import Optimizer


class Capability(Enum):
    """A feature that only some algorithms support."""

    REGIONS = "regions"
    DISTANCE_CALCULATION = "distances to write out"
    SWAP_SEARCH = "rescue"
    MULTISTART = "multi-start search"
    WORKSHEET = "worksheet"


PARAMETER_OPTIONS = ("metric", "center", "empty")  # an algorithm may accept any subset


def resolve_initializer_alias(name: str) -> str:
    """Return our name for the initialization `name`, which may be scikit-learn's."""
    return {"random": "points", "k-means++": "kmeans++"}.get(name, name)


@dataclass(frozen=True)
class Algorithm(ABC):
    """A clustering algorithm that initializes, then alternates assign and update steps.

    A subclass is a frozen dataclass. Each field from `declare_option` is an option on the command
    line, in Python, in lessons and in saved runs.
    """

    name: ClassVar[str]
    # display names of the start, assign and update phases
    phase_names: ClassVar[Mapping[Phase, str]]
    capabilities: ClassVar[frozenset[Capability]] = frozenset()
    parameter_options: ClassVar[tuple[str, ...]] = PARAMETER_OPTIONS
    local_optimum_note: ClassVar[str] = ""  # shown when other initializations do better
    model_class: ClassVar[type[Model] | None] = None  # the type of `State.model` once initialized
    model_field: ClassVar[str] = "model"  # the model's key in the steps of a saved run
    variant_summary: ClassVar[str] = ""  # describes `get_next_variant` in the key help
    final_phase_name: ClassVar[str] = "converged"
    is_hierarchical: ClassVar[bool] = False  # see `HierarchicalAlgorithm`
    is_deterministic: ClassVar[bool] = False  # if True, restarts would all give one result
    has_partial_assignments: ClassVar[bool] = False  # if True, only the last state has labels
    has_centroid_rule: ClassVar[bool] = True  # if False, centroids neither assign nor predict

    @property
    @abstractmethod
    def title(self) -> str:
        """The name as it appears in a sentence."""

    @property
    def source_path(self) -> str | None:
        """The path of the user's file that implements it, or None for a built-in algorithm."""
        return None

    @property
    def source_arguments(self) -> list[str]:
        """The command-line arguments that load it from `source_path`."""
        return []

    @property
    def accepted_options(self) -> tuple[str, ...]:
        """The names of the algorithm-dependent options that this algorithm accepts."""
        return (*self.parameter_options, *get_declared_options(self))

    @property
    def options(self) -> dict[str, Any]:
        """The values of the declared options, by name."""
        return {name: getattr(self, name) for name in get_declared_options(self)}

    def with_options(self, options: Mapping[str, Any]) -> Self:
        """Return a copy with the declared options that are set in `options`, validated."""
        changes = {}
        for name, option in get_declared_options(self).items():
            if (value := options.get(name)) is not None:
                try:
                    changes[name] = option.parse(option.serialize(value))
                except (ValueError, TypeError, OverflowError) as error:
                    raise UsageError(f"{name}={value!r} is not valid: {error}") from None
        return replace(self, **changes) if changes else self

    @property
    def options_summary(self) -> str:
        """A summary of the declared options that are set, for the status line."""
        options = ((name, value) for name, value in self.options.items() if value is not None)
        return ", ".join(f"{name.replace('_', ' ')} {value}" for name, value in options)

    def get_next_variant(self) -> dict[str, Any]:
        """Return the option changes that select its next variant, if it has `variant_summary`."""
        raise UsageError(f"The {self.name} algorithm has no variants.")

    @property
    def adjustable_option(self) -> str | None:
        """The numeric option that the player's keys can halve and double, if there is one."""
        return None

    def scale_adjustable_option(self, state: State, point_count: int, factor: float) -> float:
        """Return `factor` times the `adjustable_option` in effect at the initialized `state`."""
        return float(self.options[self.adjustable_option or ""] * factor)

    def is_valid_convergence(self, state: State) -> bool:
        """Return whether a loaded run may be marked converged at `state`."""
        return state.is_assign

    def count_distances(self, state: State, point_count: int) -> int:
        """Return the point-to-centroid distances that the textbook algorithm needs for `state`."""
        return point_count * len(state.centroids) if state.is_assign else 0

    def summarize_state(self, state: State) -> State:
        """Return `state` without the per-point arrays that `predict_labels` can recompute."""
        summary = state.to_summary()
        return summary if self.has_centroid_rule else replace(summary, labels=state.labels)

    def get_objective(self, parameters: Parameters) -> Objective:
        return Objective(parameters.metric.objective_name)

    def compute_bic(self, state: State, point_count: int) -> float | None:
        """Return the BIC of `state` (lower is better), or None if the algorithm has no BIC."""
        return None

    @property
    def search_algorithm(self) -> Algorithm:
        """The algorithm that runs the restarts with which a run is compared."""
        return self

    @abstractmethod
    def resume_from_state(
        self, points: Floats, state: State, parameters: Parameters, seed: int | None
    ) -> Iterator[State]:
        """Yield the states after `state`. The last has `converged` or `stopped` set.

        The states must depend only on the arguments, so random numbers come from `Rng(seed, ...)`.
        """

    def create_optimizer(self, points: Floats, parameters: Parameters) -> Optimizer | None:
        """Return the batched optimizer for the multi-start search, or None to use restarts."""
        return None

    def predict_labels(self, points: Floats, state: State, parameters: Parameters) -> Labels:
        """Return the (n,) labels that `state` assigns to `points` (n, d)."""
        if not self.has_centroid_rule:
            raise UsageError(f"The {self.name} algorithm has no rule for assigning new points.")
        return find_nearest_centroids(points, state.centroids, parameters.metric)[0]

    def build_edit_state(
        self,
        points: Floats,
        previous_state: State,
        centroids: Floats,
        labels: Labels | None,
        parameters: Parameters,
    ) -> State:
        """Return the edit state that follows `previous_state`, with `centroids` and `labels`."""
        parameters.metric.check_points(points)
        parameters.metric.check_points(centroids, "Centroid")
        state = Clustering(points, centroids, labels, parameters).build_state(
            "edit", previous_state.iteration
        )
        if self.model_class is None or len(centroids) == len(previous_state.centroids):
            return replace(state, model=previous_state.model)
        return self.complete_initialization(points, state, parameters, is_explicit=True)

    def complete_initialization(
        self, points: Floats, state: State, parameters: Parameters, is_explicit: bool
    ) -> State:
        """Return `state`, which has all k centroids, with the algorithm's initial model added.

        `is_explicit` is True if the centroids were supplied instead of drawn by an initializer.
        """
        return state

    def run_initializer(
        self, initializer: Initializer, points: Floats, k: int, rng: Rng, parameters: Parameters
    ) -> Iterator[State]:
        """Yield the states in which `initializer` chooses `k` centroids."""
        return initializer.generate_states(points, k, rng, parameters)

    def initialize_from_labels(
        self, points: Floats, labels: Labels, k: int, parameters: Parameters
    ) -> State:
        """Return the initial state with each centroid at the center of its `labels` group."""
        return self.complete_initialization(
            points,
            build_state_from_labels(points, labels, k, parameters),
            parameters,
            is_explicit=True,
        )

    def check_limits(self, points: Floats, k: int, parameters: Parameters) -> None:
        """Raise `InputError` if `points` or `k` exceeds a limit of this algorithm."""
        parameters.center.check_point_count(len(points), parameters.metric)
        parameters.metric.check_points(points)
        if parameters.metric.is_angular:
            validation.check_direction_count(points, k)

    def generate_states(
        self,
        points: ArrayLike,
        k: int,
        parameters: Parameters,
        init: str | ArrayLike,
        start_labels: ArrayLike | None,
        seed: int | None,
    ) -> Generator[State]:
        """Validate the arguments eagerly and return a lazy generator of the run's states."""
        point_array = validation.validate_points(points)
        k = validation.validate_k(k, point_array)
        self.check_limits(point_array, k, parameters)
        if seed is not None:
            seed = validation.validate_integer("seed", seed, 0)

        initial_states = self.create_initial_states(
            point_array, k, parameters, init, start_labels, seed
        )
        return self._iter_states(
            point_array, k, initial_states, parameters, seed, is_explicit=not isinstance(init, str)
        )

    def create_initial_states(
        self,
        points: Floats,
        k: int,
        parameters: Parameters,
        init: str | ArrayLike,
        start_labels: ArrayLike | None,
        seed: int | None,
    ) -> Iterable[State]:
        """Validate the initialization eagerly, and return its states."""
        if not isinstance(init, str):
            if start_labels is not None:
                raise UsageError(
                    "Give initial centroids in init, or labels in start_labels, but not both."
                )
            centroids = validation.validate_initial_centroids(init, k, points.shape[1])
            parameters.metric.check_points(centroids, "Initial centroid")
            return [State("start", 0, centroids)]
        if start_labels is not None:
            labels = validation.validate_initial_labels(start_labels, k, len(points))
            return [build_state_from_labels(points, labels, k, parameters)]
        name = validation.validate_choice("init", resolve_initializer_alias(init), INITIALIZERS)
        return self.run_initializer(INITIALIZERS[name], points, k, Rng(seed, "start"), parameters)

    def _iter_states(
        self,
        points: Floats,
        k: int,
        initial_states: Iterable[State],
        parameters: Parameters,
        seed: int | None,
        is_explicit: bool,
    ) -> Generator[State]:
        for state in initial_states:
            if parameters.is_spherical:
                state = replace(state, centroids=normalize_vectors(state.centroids))
            if len(state.centroids) == k:
                state = self.complete_initialization(points, state, parameters, is_explicit)
            yield state
        yield from self.resume_from_state(points, state, parameters, seed)


class HierarchicalAlgorithm(Algorithm):
    """An algorithm that splits or merges clusters until there are k.

    It takes no initial centroids, and its steps cannot be edited.
    """

    is_hierarchical = True
    parameter_options = ()

    @abstractmethod
    def build_initial_state(self, points: Floats, k: int, parameters: Parameters) -> State:
        """Return the state before the first split or merge, with its model."""

    def create_initial_states(
        self,
        points: Floats,
        k: int,
        parameters: Parameters,
        init: str | ArrayLike,
        start_labels: ArrayLike | None,
        seed: int | None,
    ) -> Iterable[State]:
        is_default = isinstance(init, str) and resolve_initializer_alias(init) == "kmeans++"
        if not is_default or start_labels is not None:
            raise UsageError(f"The {self.name} algorithm has no choice of initialization.")
        return map(self.build_initial_state, [points], [k], [parameters], strict=True)
