"""Infer the argument for each parameter of a function from the parameter's name."""

import re
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import chain, combinations, islice, pairwise, permutations
from typing import NamedTuple

from asciikmeans.checker.execution.protocol import Scope


class FunctionRole(Enum):
    """A role is the part of k-means that a function implements."""

    ASSIGN = "assign"
    UPDATE = "update"
    KMEANS = "kmeans"


class ArgumentKind(Enum):
    """An argument kind identifies the value to pass for a parameter."""

    POINTS = auto()
    POINT = auto()
    CENTROIDS = auto()
    LABELS = auto()
    K = auto()
    MAX_ITERATIONS = auto()
    RESTART_COUNT = auto()
    TOLERANCE = auto()
    SEED = auto()
    RANDOM_GENERATOR = auto()
    DISTANCE_FUNCTION = auto()
    FLAG = auto()
    OUTPUT_PATH = auto()
    COLUMN_COUNT = auto()
    POINT_COUNT = auto()
    X_VALUES = auto()
    Y_VALUES = auto()
    CENTROID_X_VALUES = auto()
    CENTROID_Y_VALUES = auto()


type Argument = ArgumentKind | str | int  # a constant is passed as it is


class ParameterSpec(NamedTuple):
    """A parameter, or a global variable that the code reads."""

    name: str
    is_required: bool = True
    scope: Scope = Scope.CALL
    options: tuple[str | int, ...] = ()  # the constants that the code compares it with
    kind: ArgumentKind | None = None  # if set, no binding of these parameters is guessed
    is_count: bool = False  # whether the code passes it to `range`


class Binding(NamedTuple):
    """The argument of each parameter that receives one."""

    kinds: tuple[tuple[ParameterSpec, Argument], ...]
    is_named: bool  # False if any argument is a guess that the parameter's name does not support

    @property
    def is_k_from_centroids(self) -> bool:
        """Whether k reaches the code only as the number of initial centroids."""
        return self.has_kind(ArgumentKind.CENTROIDS) and not self.has_kind(ArgumentKind.K)

    def has_ambiguous_argument(self, role: FunctionRole) -> bool:
        """Return whether a wrong result may be due to an argument that was guessed.

        A guessed number may select a variant, and a table may contradict its parameter's name.
        """
        tables = {ArgumentKind.POINTS, ArgumentKind.CENTROIDS, ArgumentKind.LABELS}
        settings = _COUNT_KINDS - {ArgumentKind.K} | {ArgumentKind.TOLERANCE}
        return any(
            (kind in tables and named_kind in tables) or (kind in settings and not item.is_count)
            for item, kind in self.kinds
            if kind is not (named_kind := infer_argument_kind(item.name, role))
        )

    def has_kind(self, *kinds: ArgumentKind) -> bool:
        """Return whether any of `kinds` is bound. Centroids may be bound as two columns."""
        if ArgumentKind.CENTROIDS in kinds:
            kinds = (*kinds, ArgumentKind.CENTROID_X_VALUES)
        return any(kind in kinds for _, kind in self.kinds)


_CLUSTER_WORD_PATTERN = "(cluster|cent(roid|er|re)|mean|class|group)e?s?"
# The first pattern that matches the full snake-case name is used.
_NAME_PATTERN_BY_ARGUMENT_KIND = {
    ArgumentKind.FLAG: r"(.*_)?(plot|verbose|show|debug|display|visuali[sz]e|animate|print).*",
    ArgumentKind.OUTPUT_PATH: r"(out(put)?|save|result)_?(file|path|dir).*|output",
    ArgumentKind.RESTART_COUNT: r"(n|num)_?inits?|(.*_)?restarts?|(?!max)(.*_)?(runs|trials)",
    ArgumentKind.MAX_ITERATIONS: r".*((?<!cr)iter|epoch|rounds|steps|loops|max_?it).*"
    r"|(.*_)?(tries|attempts)|max_(runs|trials)",
    ArgumentKind.K: rf"k|k_(val.*|{_CLUSTER_WORD_PATTERN})"
    rf"|(n|nb|no|num|number)_?(of_?)?(k|k?{_CLUSTER_WORD_PATTERN})"
    rf"|{_CLUSTER_WORD_PATTERN}_(count|num|number|n)",
    ArgumentKind.TOLERANCE: r"(.*_)?(r?tol|tolerance|eps|epsilon|thresh|threshold|cutoff|delta)"
    r"|.*criteri(on|a)",
    ArgumentKind.SEED: r"(.*_)?seed|random_state",
    ArgumentKind.RANDOM_GENERATOR: r"rng|generator",
    ArgumentKind.DISTANCE_FUNCTION: r"metric|dist|distance|dist(ance)?_(f.*|meas.*|metric)",
    ArgumentKind.COLUMN_COUNT: r"d|dims?|dimensions?|(n|num)_(features|dims?|dimensions|columns)",
    ArgumentKind.POINT_COUNT: r"(n|num)_(samples|points|rows|data)"
    r"|(data|sample|point)s?_(size|count|num)",
    ArgumentKind.LABELS: r".*(label|lbl|assign|member|closest|nearest|belong).*"
    r"|(.*_)?(idxs?|ind|index|indices|indexes|ids)|clusters|groups|partition|classes|y|z|r|resp",
    ArgumentKind.CENTROIDS: r".*(centroid|center|centre).*|(.*_)?(mus?|means|cents?|start|init)"
    r"|prototypes|codebook|seeds",
    ArgumentKind.POINT: r"(data_?)?point|p|pt|sample|row|instance|example|observation|vector",
    ArgumentKind.POINTS: r"x|xs|x_?train|df|arr|array|inputs?|coord?(inate)?s|elements"
    r"|.*(file|path|csv).*"
    r"|.*(data|points|samples|pts|features|pixels|rows|vectors).*",
}
# Candidate kinds for an unrecognized parameter name, in descending order of likelihood.
_EXPECTED_ARGUMENTS_BY_ROLE = {
    FunctionRole.ASSIGN: (
        ArgumentKind.POINTS,
        ArgumentKind.CENTROIDS,
        ArgumentKind.K,
        ArgumentKind.POINT_COUNT,
    ),
    FunctionRole.UPDATE: (
        ArgumentKind.POINTS,
        ArgumentKind.LABELS,
        ArgumentKind.K,
        ArgumentKind.CENTROIDS,
        ArgumentKind.POINT_COUNT,
    ),
    FunctionRole.KMEANS: (
        ArgumentKind.POINTS,
        ArgumentKind.K,
        ArgumentKind.MAX_ITERATIONS,
        ArgumentKind.CENTROIDS,
        ArgumentKind.TOLERANCE,
        ArgumentKind.POINT_COUNT,
        ArgumentKind.COLUMN_COUNT,
        ArgumentKind.RESTART_COUNT,
        ArgumentKind.FLAG,
    ),
}
# These arguments override defaults: a low iteration limit is not a mistake, and restarts hide one.
_OVERRIDDEN_DEFAULTS_BY_ROLE = {
    FunctionRole.ASSIGN: (ArgumentKind.POINTS, ArgumentKind.CENTROIDS, ArgumentKind.K),
    FunctionRole.UPDATE: (
        ArgumentKind.POINTS,
        ArgumentKind.LABELS,
        ArgumentKind.K,
        ArgumentKind.CENTROIDS,
    ),
    FunctionRole.KMEANS: (
        ArgumentKind.POINTS,
        ArgumentKind.K,
        ArgumentKind.MAX_ITERATIONS,
        ArgumentKind.RESTART_COUNT,
    ),
}
_CERTAIN_NAMES = ("k", "centroids")
_MAX_CANDIDATE_BINDINGS, _MAX_PERMUTATIONS = 14, 400
OTHER_METHOD_PATTERN = re.compile(r"(?i)manh|cos(?!t)|city|l1|cheb|jacc|hamm|mahal|median|medoid")


def to_snake_case(name: str) -> str:
    return re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", name).lower().strip("_")


def infer_argument_kind(parameter_name: str, role: FunctionRole) -> ArgumentKind | None:
    snake_name = to_snake_case(parameter_name)
    if role is FunctionRole.KMEANS and snake_name in ("clusters", "groups", "classes"):
        return ArgumentKind.K
    return next(
        (
            kind
            for kind, pattern in _NAME_PATTERN_BY_ARGUMENT_KIND.items()
            if re.fullmatch(pattern, snake_name)
        ),
        None,
    )


def is_coordinate_pair(first: str, second: str) -> bool:
    """Return whether the names differ only as x and y do, or as 1 and 2."""
    differences = [
        pair for pair in zip(first.lower(), second.lower(), strict=False) if pair[0] != pair[1]
    ]
    return len(first) == len(second) and differences in ([("x", "y")], [("1", "2")])


def generate_bindings(parameters: Sequence[ParameterSpec], role: FunctionRole) -> Iterator[Binding]:
    """Yield bindings of `parameters` for `role`: those that their names suggest, then others."""
    if any(item.kind for item in parameters):
        pairs = ((item, item.kind or infer_argument_kind(item.name, role)) for item in parameters)
        yield Binding(tuple((item, kind) for item, kind in pairs if kind), is_named=False)
        return
    bindings = chain.from_iterable(
        _complete_binding(parameters, role, known)
        for known in _list_partial_bindings(parameters, role)
    )
    distinct = {
        frozenset(kinds.items()): kinds
        for kinds in bindings
        if _has_required_arguments(kinds, role)
    }
    # Code with a fixed k is the last resort.
    ordered = sorted(distinct.values(), key=lambda kinds: not _SIZING_KINDS & set(kinds.values()))
    for kinds in ordered[:_MAX_CANDIDATE_BINDINGS]:
        is_named = all(
            isinstance(kind, str | int) or kind is infer_argument_kind(item.name, role)
            for item, kind in kinds.items()
        )
        yield Binding(tuple((item, kinds[item]) for item in parameters if item in kinds), is_named)


type _Kinds = dict[ParameterSpec, Argument]
_SIZING_KINDS = {ArgumentKind.K, ArgumentKind.CENTROIDS, ArgumentKind.CENTROID_X_VALUES}
_POINT_COLUMN_KINDS = ArgumentKind.X_VALUES, ArgumentKind.Y_VALUES
_CENTROID_COLUMN_KINDS = ArgumentKind.CENTROID_X_VALUES, ArgumentKind.CENTROID_Y_VALUES
_COUNT_KINDS = {
    ArgumentKind.K,
    ArgumentKind.MAX_ITERATIONS,
    ArgumentKind.RESTART_COUNT,
    ArgumentKind.POINT_COUNT,
    ArgumentKind.COLUMN_COUNT,
}


def _list_partial_bindings(parameters: Sequence[ParameterSpec], role: FunctionRole) -> list[_Kinds]:
    """Return the binding that the names suggest, and its variants for when they mislead."""
    known: _Kinds = {}
    for parameter in parameters:
        kind = infer_argument_kind(parameter.name, role)
        is_norm_order = kind is ArgumentKind.POINT and parameter.options == (2,)  # named p
        if is_norm_order or (parameter.is_count and kind not in _COUNT_KINDS):
            continue
        is_taken = any(
            (other.scope, used) == (parameter.scope, kind) for other, used in known.items()
        )
        is_taken |= parameter.scope is Scope.ATTRIBUTE and (
            kind in known.values() or kind is ArgumentKind.CENTROIDS
        )
        is_overridden = kind in _OVERRIDDEN_DEFAULTS_BY_ROLE[role] or (
            parameter.scope is Scope.GLOBAL
            and kind in (ArgumentKind.POINT_COUNT, ArgumentKind.COLUMN_COUNT)
        )
        if kind and not is_taken and (parameter.is_required or is_overridden):
            known[parameter] = kind

    variants = [known]
    for parameter in parameters:
        is_unknown = parameter not in known and not parameter.is_count
        options = [item for item in parameter.options if isinstance(item, str) or is_unknown]
        if options and parameter.is_required:
            options.sort(key=lambda item: bool(OTHER_METHOD_PATTERN.search(str(item))))
            variants = [variant | {parameter: item} for variant in variants for item in options[:3]]
        elif known.get(parameter) is ArgumentKind.DISTANCE_FUNCTION:
            variants += [variants[0] | {parameter: "euclidean"}]
    known = variants[0]
    paired: _Kinds = {}
    for first, second in pairwise(parameters):
        if is_coordinate_pair(first.name, second.name):
            are_centroids = (
                paired or infer_argument_kind(first.name, role) is ArgumentKind.CENTROIDS
            )
            kinds = _CENTROID_COLUMN_KINDS if are_centroids else _POINT_COLUMN_KINDS
            paired |= zip((first, second), kinds, strict=True)
            variants.insert(0, known | paired)
    for parameter in parameters:
        if role is FunctionRole.ASSIGN and known.get(parameter) is ArgumentKind.POINTS:
            variants.append(known | {parameter: ArgumentKind.POINT})
        if parameter.scope is Scope.ATTRIBUTE:
            if infer_argument_kind(parameter.name, role) is ArgumentKind.CENTROIDS:
                variants.append(known | {parameter: ArgumentKind.CENTROIDS})
        elif parameter not in known and not parameter.is_required:
            guesses = [ArgumentKind.K, ArgumentKind.POINTS, ArgumentKind.POINT_COUNT]
            guesses = guesses if parameter.scope is Scope.GLOBAL else guesses[:2]
            variants += [
                known | {parameter: kind} for kind in guesses if kind not in known.values()
            ]
    certain = {
        item: kind
        for item, kind in known.items()
        if isinstance(kind, str | int) or item.name.lower() in _CERTAIN_NAMES
    }
    return [*variants, certain]


def _complete_binding(
    parameters: Sequence[ParameterSpec], role: FunctionRole, known: _Kinds
) -> Iterator[_Kinds]:
    """Yield `known` with each choice of arguments for the other required parameters."""
    unknown = [item for item in parameters if item.is_required and item not in known]
    bound_kinds = set(known.values())
    if bound_kinds & {ArgumentKind.POINT, ArgumentKind.X_VALUES}:
        bound_kinds.add(ArgumentKind.POINTS)
    if ArgumentKind.CENTROID_X_VALUES in bound_kinds:
        bound_kinds.add(ArgumentKind.CENTROIDS)
    missing_kinds = [kind for kind in _EXPECTED_ARGUMENTS_BY_ROLE[role] if kind not in bound_kinds]
    # The likeliest kinds are tried in every order before the others.
    choices = chain.from_iterable(map(permutations, combinations(missing_kinds, len(unknown))))
    for kinds in islice(choices, _MAX_PERMUTATIONS):
        guesses = dict(zip(unknown, kinds, strict=True))
        if all(kind in _COUNT_KINDS for item, kind in guesses.items() if _is_count(item)):
            yield known | guesses


def _is_count(parameter: ParameterSpec) -> bool:
    name = to_snake_case(parameter.name)
    return parameter.is_count or bool(re.fullmatch(r"[nm]|(n|nb|num|number)_.*", name))


def _has_required_arguments(binding: _Kinds, role: FunctionRole) -> bool:
    kinds = set(binding.values())
    has_points = bool(kinds & {ArgumentKind.POINTS, ArgumentKind.X_VALUES})
    if role is FunctionRole.ASSIGN:
        return ArgumentKind.CENTROIDS in kinds and (has_points or ArgumentKind.POINT in kinds)
    if role is FunctionRole.UPDATE:
        return ArgumentKind.LABELS in kinds or (has_points and ArgumentKind.CENTROIDS in kinds)
    return has_points
