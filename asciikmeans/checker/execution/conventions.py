"""Calling conventions: how an input becomes the arguments of a submission's function."""

import math
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from asciikmeans import textbook
from asciikmeans.arrays import Integers
from asciikmeans.checker.discovery.code_index import CodeTraits
from asciikmeans.checker.discovery.function_finder import FunctionSpec
from asciikmeans.checker.discovery.parameter_binding import (
    Argument,
    ArgumentKind,
    Binding,
    FunctionRole,
    generate_bindings,
)
from asciikmeans.checker.execution.protocol import IMAGE_WIDTH, DeferredArgument, Scope
from asciikmeans.checker.execution.result_parser import LabelFormat, LabelLayout, encode_labels
from asciikmeans.datasets.dataset import generate_column_names
from asciikmeans.engine.rng import Rng

_MAX_BINDINGS_PER_DOMAIN = 4  # after the first domain


class CallInput(NamedTuple):
    """The input of one call. A function receives only the fields bound to its parameters."""

    points: NDArray[Any]
    centroids: NDArray[Any]
    labels: Integers
    seed: int = 0
    max_iterations: int = 25

    @property
    def k(self) -> int:
        return len(self.centroids)


class ContainerKind(Enum):
    """The type in which points and centroids are passed. The value describes the points."""

    ARRAYS = "an array"
    LISTS = "a list of lists"
    TUPLES = "a list of tuples"
    DATAFRAMES = "a DataFrame"
    MATRICES = "a numpy matrix"
    ARRAYS_AND_DICT = "an array, and the centroids a dict"
    LISTS_AND_DICT = "a list, and the centroids a dict"
    OBJECTS = "a list of objects"
    RECORDS = "a list of dicts"
    TRANSPOSED_ARRAYS = "an array with one column per point"
    ARRAYS_AND_TRANSPOSED = "an array, and one column per centroid"
    NUMBERED_ARRAYS = "an array whose first column is not a feature"
    LABELED_ARRAYS = "an array whose last column is not a feature"
    LABELED_LISTS = "a list of lists whose last item is not a feature"
    LABELED_DATAFRAMES = "a DataFrame whose last column is not a feature"
    LABELED_PAIRS = "a list of (point, label) pairs"
    IMAGES = "an image"
    FLAT_LISTS = "a list of numbers"
    FLAT_ARRAYS = "a one-dimensional array"
    CSV_FILE = "the path of a CSV file"
    BARE_CSV_FILE = "the path of a CSV file without a header"
    TAB_FILE = "the path of a tab-separated file"
    SUPPLIED = "random numbers in place of its own data"


_FLAT_CONTAINERS = ContainerKind.FLAT_LISTS, ContainerKind.FLAT_ARRAYS
_FILE_CONTAINERS = ContainerKind.CSV_FILE, ContainerKind.BARE_CSV_FILE, ContainerKind.TAB_FILE
_LABELED_CONTAINERS = (
    ContainerKind.LABELED_ARRAYS,
    ContainerKind.LABELED_LISTS,
    ContainerKind.LABELED_DATAFRAMES,
)
_LIST_CONTAINERS = (
    ContainerKind.LISTS,
    ContainerKind.TUPLES,
    ContainerKind.LISTS_AND_DICT,
    ContainerKind.FLAT_LISTS,
    ContainerKind.OBJECTS,
    ContainerKind.RECORDS,
    ContainerKind.LABELED_LISTS,
)


class InputDomain(NamedTuple):
    """What the code assumes about its input. None means that it assumes nothing."""

    column_count: int | None = None
    k: int | None = None
    point_count: int | None = None
    bounds: tuple[ArrayLike, ArrayLike] | None = None  # the lowest and highest coordinates
    is_integer: bool = False  # only with `bounds`
    is_image: bool = False

    def adapt_input(self, call_input: CallInput) -> CallInput | None:
        """Return `call_input` moved into the domain, or None if that would defeat its purpose."""
        points, centroids = call_input.points, call_input.centroids
        if self == InputDomain():
            return call_input
        if self.column_count and points.shape[1] != 2:
            return None
        if self.bounds and points.dtype.kind == "i":
            return None
        if self.point_count:
            noise = Rng(call_input.seed, f"points {len(points)}").draw_uniform(self.point_count, 2)
            # Uniform points rarely leave a cluster empty, and clear groups converge sooner.
            groups = np.resize(points, noise.shape) / np.ptp(points, axis=0)
            points = noise / 10 + groups if call_input.seed % 2 else noise
        if self.column_count == 1:
            points, centroids = (table[:, :1] + table[:, 1:] * 3 for table in (points, centroids))
        elif (extra_count := (self.column_count or 2) - 2) > 0:
            columns = Rng(call_input.seed, "columns").draw_uniform(len(points), extra_count)
            points = np.hstack([points, (columns * np.ptp(points) / 4).astype(points.dtype)])
        if self.bounds:
            low, high = map(np.asarray, self.bounds)
            points = (
                low + (points - points.min(axis=0)) / np.ptp(points, axis=0) * (high - low)
            ).round(6)
            points = points.round().astype(int) if self.is_integer else points
        if points.shape[1] != centroids.shape[1] or self.k or self.bounds or self.point_count:
            centroids = points[: self.k or call_input.k]
            if len(points) <= len(centroids):
                return None
        return call_input._replace(
            points=points, centroids=centroids, labels=textbook.assign(points, centroids)
        )


IMAGE_DOMAIN = InputDomain(3, None, IMAGE_WIDTH * 7, (0, 255), is_image=True)


class CallingConvention(NamedTuple):
    """The parameter binding, container type, label format and input domain of a call."""

    binding: Binding
    container: ContainerKind
    label_format: LabelFormat
    domain: InputDomain
    has_list_labels: bool = False  # whatever the container


def list_containers(function: FunctionSpec, binding: Binding) -> list[ContainerKind]:
    """Return the containers to try for `function`, the most likely first."""
    traits = function.traits
    containers = [ContainerKind.LISTS, ContainerKind.TUPLES]
    containers.insert(0 if traits.uses_numpy else 2, ContainerKind.ARRAYS)
    containers += [ContainerKind.DATAFRAMES] * traits.uses_pandas
    containers += [ContainerKind.MATRICES] * traits.uses_matrices
    if binding.has_kind(ArgumentKind.CENTROIDS):
        containers += [ContainerKind.ARRAYS_AND_DICT, ContainerKind.LISTS_AND_DICT]
        containers += [ContainerKind.ARRAYS_AND_TRANSPOSED] * traits.indexes_by_column
    if binding.has_kind(ArgumentKind.X_VALUES):
        return [kind for kind in containers if kind in (ContainerKind.ARRAYS, ContainerKind.LISTS)]
    containers += [ContainerKind.OBJECTS] * bool(traits.point_class)
    containers += [ContainerKind.RECORDS] * (len(traits.column_names) > 1)
    containers += [ContainerKind.TRANSPOSED_ARRAYS] * traits.indexes_by_column
    containers += [ContainerKind.LABELED_PAIRS] * traits.unpacks_pairs
    if not binding.has_kind(ArgumentKind.CENTROIDS):
        containers += [ContainerKind.NUMBERED_ARRAYS] * traits.skips_first_column
        containers += _LABELED_CONTAINERS[: 2 + traits.uses_pandas] * traits.skips_last_column
    return containers + list(_FILE_CONTAINERS * traits.reads_files)


def generate_conventions(
    function: FunctionSpec,
    role: FunctionRole,
    domains: Sequence[InputDomain],
    assign_format: LabelFormat | None,
) -> Iterator[CallingConvention]:
    """Yield the conventions to try. `assign_format` is that of the labels that assign returns."""
    bindings = list(generate_bindings(function.parameters, role))
    for index, domain in enumerate(domains):
        for binding in bindings[:_MAX_BINDINGS_PER_DOMAIN] if index else bindings:
            containers = list_containers(function, binding)
            binding_domain = domain
            if binding.has_kind(ArgumentKind.X_VALUES, ArgumentKind.CENTROID_X_VALUES):
                if domain.column_count not in (None, 2):
                    continue
                binding_domain = domain._replace(column_count=2)
            if domain.k and not binding.is_k_from_centroids:
                continue  # k is then an argument, or is inferred from the result
            if domain.is_image:
                containers = [ContainerKind.IMAGES] * function.traits.uses_images
            if domain.column_count == 1:
                containers = [*_FLAT_CONTAINERS, containers[0]]
            for label_format in list_label_formats(binding, role, assign_format):
                yield from (
                    CallingConvention(binding, kind, label_format, binding_domain)
                    for kind in containers
                )


def list_label_formats(
    binding: Binding, role: FunctionRole, assign_format: LabelFormat | None
) -> list[LabelFormat]:
    if role is not FunctionRole.UPDATE or not binding.has_kind(ArgumentKind.LABELS):
        return [LabelFormat()]
    if not binding.has_kind(ArgumentKind.POINTS):
        label_formats = [
            LabelFormat(LabelLayout.POINT_LISTS),
            LabelFormat(LabelLayout.POINT_DICT),
            LabelFormat(LabelLayout.POINT_DICT, 1),
            LabelFormat(LabelLayout.CENTROID_DICT),
        ]
        return sorted(label_formats, key=lambda label_format: label_format != assign_format)
    if assign_format:
        others = (LabelFormat(layout, assign_format.first_label) for layout in LabelLayout)
        return list(dict.fromkeys([assign_format, *others]))
    return [*(LabelFormat(layout) for layout in LabelLayout), LabelFormat(LabelLayout.FLAT, 1)]


def build_argument(
    kind: Argument,
    call_input: CallInput,
    convention: CallingConvention,
    traits: CodeTraits,
) -> Any:
    """Return the value of `kind` for `call_input`. A constant stands for itself."""
    container, points = convention.container, np.array(call_input.points, order="C")
    if isinstance(kind, str | int):
        return kind
    if kind is ArgumentKind.LABELS:
        labels = encode_labels(
            convention.label_format, call_input.labels, points, call_input.centroids
        )
        container = ContainerKind.LISTS if convention.has_list_labels else container
        return _convert_to_container(container, labels, is_point=False)
    if kind in (ArgumentKind.X_VALUES, ArgumentKind.Y_VALUES):
        return _convert_to_container(container, points[:, int(kind is ArgumentKind.Y_VALUES)])
    if kind in (ArgumentKind.CENTROID_X_VALUES, ArgumentKind.CENTROID_Y_VALUES):
        column = call_input.centroids[:, int(kind is ArgumentKind.CENTROID_Y_VALUES)]
        return _convert_to_container(container, column.copy())
    if kind in (ArgumentKind.POINTS, ArgumentKind.POINT):
        return _build_table(points, container, traits, are_centroids=False)
    if kind is ArgumentKind.CENTROIDS:
        return _build_table(
            np.array(call_input.centroids, order="C"), container, traits, are_centroids=True
        )
    if kind is ArgumentKind.DISTANCE_FUNCTION and traits.distance_function_name:
        return DeferredArgument("definition", traits.distance_function_name)
    return {
        ArgumentKind.K: call_input.k,
        ArgumentKind.MAX_ITERATIONS: call_input.max_iterations,
        ArgumentKind.RESTART_COUNT: 2,
        ArgumentKind.TOLERANCE: 1e-9,
        ArgumentKind.SEED: call_input.seed,
        ArgumentKind.RANDOM_GENERATOR: np.random.default_rng(call_input.seed),
        ArgumentKind.DISTANCE_FUNCTION: math.dist,
        ArgumentKind.FLAG: False,
        ArgumentKind.OUTPUT_PATH: "output.txt",
        ArgumentKind.COLUMN_COUNT: points.shape[1],
        ArgumentKind.POINT_COUNT: len(points),
    }[kind]


def _build_table(
    table: NDArray[Any], container: ContainerKind, traits: CodeTraits, are_centroids: bool
) -> Any:
    names = traits.column_names[: table.shape[1]]
    if container in _FLAT_CONTAINERS:
        table = table[:, 0]
    if container is ContainerKind.IMAGES and not are_centroids:
        return table.reshape(-1, IMAGE_WIDTH, table.shape[1])
    if container is ContainerKind.MATRICES:
        return table.view(np.matrix)
    if container is ContainerKind.RECORDS:
        return [dict(zip(names, row, strict=False)) for row in table.tolist()]
    if container is ContainerKind.TRANSPOSED_ARRAYS or (
        container is ContainerKind.ARRAYS_AND_TRANSPOSED and are_centroids
    ):
        return table.T.copy()
    if container is ContainerKind.LABELED_PAIRS and not are_centroids:
        return [(row, 0) for row in table]
    if container is ContainerKind.NUMBERED_ARRAYS:
        table = np.insert(table, 0, 0, axis=1)
    if container in _LABELED_CONTAINERS:
        table = np.insert(table, table.shape[1], 0, axis=1)
    if container is ContainerKind.LABELED_DATAFRAMES:
        return DeferredArgument("dataframe", table)
    if container is ContainerKind.OBJECTS:
        return DeferredArgument("objects", table, traits.point_class)
    if container in (ContainerKind.ARRAYS_AND_DICT, ContainerKind.LISTS_AND_DICT) and are_centroids:
        return dict(enumerate(_convert_to_container(container, table)))
    if container is ContainerKind.DATAFRAMES and not are_centroids:
        return DeferredArgument("dataframe", table, names if len(names) == table.shape[1] else None)
    if container in _FILE_CONTAINERS and not are_centroids:
        header = names if len(names) == table.shape[1] else generate_column_names(table.shape[1])
        rows = [header] * (container is ContainerKind.CSV_FILE) + table.tolist()
        delimiter = "\t" if container is ContainerKind.TAB_FILE else ","
        return DeferredArgument(
            "file", "".join(delimiter.join(map(str, row)) + "\n" for row in rows)
        )
    return _convert_to_container(container, table)


def _convert_to_container(container: ContainerKind, value: Any, is_point: bool = True) -> Any:
    """Convert the arrays in `value` to `container`, using tuples only if `is_point`."""
    if container not in _LIST_CONTAINERS:
        return value
    if isinstance(value, dict):
        return {key: _convert_to_container(container, item) for key, item in value.items()}
    if isinstance(value, list) or getattr(value, "ndim", 0) > 1:
        return [_convert_to_container(container, item) for item in value]
    if not isinstance(value, np.ndarray):
        return value
    return (
        tuple(value.tolist()) if container is ContainerKind.TUPLES and is_point else value.tolist()
    )


def format_call(
    function: FunctionSpec, convention: CallingConvention, call_input: CallInput
) -> str:
    """Return the call as Python code, followed by the type of its points."""
    texts: dict[Scope, list[str]] = {scope: [] for scope in Scope}
    for parameter, kind in convention.binding.kinds:
        value = build_argument(kind, call_input, convention, function.traits)
        is_scalar = isinstance(value, int | float | str)
        text = repr(value) if is_scalar or isinstance(kind, str | int) else kind.name.lower()
        texts[parameter.scope].append(f"{parameter.name}={text}")
    call, constructor_call, global_values, attributes = (", ".join(texts[scope]) for scope in Scope)
    text = f"{function.name}({call})" if function.name else "the script"
    if function.method_names:
        method_call = function.method_names[-1] and f".{function.method_names[-1]}({call})"
        text = f"{function.name}({constructor_call}){method_call}"
    text += attributes and f" with the attributes {attributes}"
    text += global_values and f" after {global_values}"
    return f"{text}, with the points as {convention.container.value}"
