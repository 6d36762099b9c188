"""List the functions and methods of a submission, and rank them for each role."""

import ast
import re
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from typing import NamedTuple

from asciikmeans.checker.discovery.code_index import CodeIndex, CodeTraits, find_compared_constants
from asciikmeans.checker.discovery.parameter_binding import (
    OTHER_METHOD_PATTERN,
    ArgumentKind,
    FunctionRole,
    ParameterSpec,
    generate_bindings,
    infer_argument_kind,
    to_snake_case,
)
from asciikmeans.checker.discovery.source_parser import CodeError, ParsedSource
from asciikmeans.checker.execution.protocol import Scope
from asciikmeans.errors import suggest_close_match

EXPECTED_SIGNATURES = {
    FunctionRole.ASSIGN: "assign(points, centroids)",
    FunctionRole.UPDATE: "update(points, labels, centroids)",
    FunctionRole.KMEANS: "kmeans(points, k)",
}
_UNRELATED_NAME_PATTERN = (
    r"plot|draw|show|visual|display|print|animat|test|check|load|generate|init|random|pick|choose"
    r"|dist($|_|ance)|sse|cost|loss|error|inertia|wcss|score|converge|changed|stop|elbow|silhouette"
    r"|image|compress|save|write|read"
)
_OTHER_ALGORITHM_PATTERN = (
    r"bisect|binary|\bbi_?k|batch|soft|fuzzy|medoid|median|kernel|gmm|mixture|dbscan|^em"
)
_FIT_METHOD_NAMES = ("fit", "train", "fit_predict", "run", "cluster", "predict")
_KMEANS_NAME_PATTERN = r"k_?means?|lloyd"
_MAX_CANDIDATES = 6
# Each role has a pattern for unambiguous names and a fallback pattern for ambiguous ones.
_NAME_PATTERNS_BY_ROLE = {
    FunctionRole.ASSIGN: (
        r"assign|closest|nearest|^e_?step|expectation|allocat|label",
        r"predict|classif|cluster|member|group|partition",
    ),
    FunctionRole.UPDATE: (
        r"^(update|move|recent)(_step)?$|^m_?step|maximi|update_step"
        r"|(update|comput|calc|move|new|revise|adjust|get|find).*(centroid|center|centre|mean|mu)",
        r"update|centroids|centers|centres|means|average",
    ),
    FunctionRole.KMEANS: (
        rf"^((run|my|do|fit|simple|basic|custom|naive)_?)?({_KMEANS_NAME_PATTERN})s?"
        r"(_(cluster|clustering|algorithm|algo|fit|scratch|from_scratch))?$",
        rf"{_KMEANS_NAME_PATTERN}|^(fit|run|train)$|cluster",
    ),
}


class FunctionSpec(NamedTuple):
    """Something to call: a function, a static method, a class and a method, or the script."""

    name: str  # empty for the script
    parameters: tuple[ParameterSpec, ...]
    traits: CodeTraits
    method_names: tuple[str, ...] = ()  # see `CallRequest`
    predict_name: str = ""
    has_loop: bool = False  # it, or code that it calls, repeats distances and means
    is_stateful: bool = False  # it uses global variables or attributes
    loop_indices: tuple[int, ...] = ()  # of the script's clustering statements

    @property
    def full_name(self) -> str:
        return ".".join(filter(None, [self.name, *self.method_names[-1:]])) or "the script"

    @property
    def required_names(self) -> tuple[str, ...]:
        """The definitions that it and its arguments need."""
        point_class = self.traits.point_class or ("",)
        return self.name.partition(".")[0], point_class[0], self.traits.distance_function_name

    def has_starter_signature(self, role: FunctionRole) -> bool:
        """Return whether it is declared as in the starter file, which fixes how it is called."""
        names = ", ".join(item.name for item in self.parameters if item.scope is Scope.CALL)
        return f"{self.name}({names})" == EXPECTED_SIGNATURES[role]


def find_functions(code: CodeIndex) -> list[FunctionSpec]:
    """Return everything in `code` that can be called, last definitions first."""
    functions: list[FunctionSpec] = []
    for name, (node, *_) in reversed(code.definitions.items()):
        if isinstance(node, ast.ClassDef):
            functions += _find_methods(node, code)
        else:
            function = node.value if isinstance(node, ast.Assign) else node
            assert isinstance(function, ast.FunctionDef | ast.Lambda)
            functions.append(_build_spec(name, function, None, code))
    return functions


def find_requested_functions(
    functions: Sequence[FunctionSpec], name: str, filename: str
) -> list[FunctionSpec]:
    """Return the function or method `name`, or all methods of the class `name`."""
    if matches := [item for item in functions if name in (item.name, item.full_name)]:
        return matches
    suggestion = suggest_close_match(name, [item.full_name for item in functions])
    raise CodeError(f"{filename} has no function '{name}'.{suggestion}")


def rank_candidates(
    functions: Sequence[FunctionSpec], role: FunctionRole, is_requested: bool
) -> list[FunctionSpec]:
    """Return the few `functions` that are worth calling for `role`, the most likely first."""

    def is_plausible(function: FunctionSpec) -> bool:
        if re.search(_OTHER_ALGORITHM_PATTERN, to_snake_case(function.full_name)):
            return False
        if role is FunctionRole.KMEANS:
            return function.has_loop or score_name(function, role) >= 2
        if function.has_loop and score_name(function, role) < 2:
            return False
        is_unrelated = re.search(_UNRELATED_NAME_PATTERN, to_snake_case(function.name))
        return not (function.method_names or (is_unrelated and not score_name(function, role)))

    candidates = [
        function
        for function in functions
        if (is_requested or is_plausible(function))
        and any(generate_bindings(function.parameters, role))
    ]
    # A `fit` without a loop may only prepare for another method.
    candidates.sort(
        key=lambda function: (
            role is FunctionRole.KMEANS and not function.has_loop,
            -score_name(function, role),
            sum(item.is_required for item in function.parameters),
        )
    )
    return candidates[:_MAX_CANDIDATES]


def check_syntax_errors(
    source: ParsedSource, functions: Sequence[FunctionSpec], requested_names: Collection[str]
) -> None:
    """Raise the first syntax error of `source`, unless it is in a cell that nothing needs."""
    for part, error in source.syntax_errors.items():
        for name in re.findall(r"(?m)^\s*(?:def|class) +(\w+)", source.text_by_part[part]):
            patterns = (pattern for pattern, _ in _NAME_PATTERNS_BY_ROLE.values())
            is_match = name in requested_names or any(
                re.search(pattern, to_snake_case(name)) for pattern in patterns
            )
            if is_match or sum(f"{name}(" in text for text in source.text_by_part.values()) > 1:
                raise error
        if not functions and not source.statements:
            raise error


def score_name(function: FunctionSpec, role: FunctionRole) -> float:
    """Score how well the names in `function` fit `role`: 2 or more if clearly, 1 if perhaps."""
    snake_name = to_snake_case(function.full_name.rpartition(".")[2])
    if re.search(_UNRELATED_NAME_PATTERN, snake_name):
        return 0
    if function.method_names and role is FunctionRole.KMEANS and snake_name in _FIT_METHOD_NAMES:
        is_kmeans_class = re.search(_KMEANS_NAME_PATTERN, to_snake_case(function.name))
        is_clear = function.has_loop or (is_kmeans_class and snake_name == "fit")
        return 3 - _FIT_METHOD_NAMES.index(snake_name) / 10 if is_clear else 0

    required_kinds = {
        infer_argument_kind(item.name, role) for item in function.parameters if item.is_required
    }
    if role is FunctionRole.ASSIGN and ArgumentKind.LABELS in required_kinds:
        return 0
    if role is FunctionRole.UPDATE and (
        ArgumentKind.POINT in required_kinds
        or re.search("closest|nearest|assign|label", snake_name)
        or (len(function.parameters) == 1 and ArgumentKind.LABELS not in required_kinds)
    ):
        return 0
    clear_pattern, fallback_pattern = _NAME_PATTERNS_BY_ROLE[role]
    if re.search(clear_pattern, snake_name):
        return 2 if ArgumentKind.POINT in required_kinds else 2.5
    is_initializer = re.search(r"plus|pp$", snake_name) and role is FunctionRole.KMEANS
    has_kmeans_name = role is not FunctionRole.KMEANS and re.search(
        _KMEANS_NAME_PATTERN, snake_name
    )
    return float(
        bool(re.search(fallback_pattern, snake_name)) and not (is_initializer or has_kmeans_name)
    )


def _find_methods(owner: ast.ClassDef, code: CodeIndex) -> Iterator[FunctionSpec]:
    bases = (
        code.definitions[base.id].node
        for base in owner.bases
        if isinstance(base, ast.Name) and base.id in code.definitions
    )
    body = [
        *chain.from_iterable(base.body for base in bases if isinstance(base, ast.ClassDef)),
        *owner.body,
    ]
    methods = {member.name: member for member in body if isinstance(member, ast.FunctionDef)}
    owner = ast.ClassDef(owner.name, body=body, decorator_list=owner.decorator_list)
    constructor_parameters = tuple(  # Dataclass fields are constructor parameters.
        ParameterSpec(ast.unparse(member.target), member.value is None, Scope.CONSTRUCTOR)
        for member in body
        if isinstance(member, ast.AnnAssign) and owner.decorator_list
    )
    class_text = "\n".join(map(ast.unparse, methods.values()))
    if constructor := methods.get("__init__"):
        constructor_parameters = _parse_parameters(constructor, Scope.CONSTRUCTOR, class_text)[1:]
    preparation = [
        name
        for name, member in methods.items()
        if re.match(r"_?init|.*_init", name)
        and name != "__init__"
        and len(member.args.args) == 1
        and f".{name}(" not in class_text
    ]
    constructor_text = code.get_reachable_text(constructor, owner) if constructor else ""
    reads_files = code.find_traits(constructor_text).reads_files
    predict_names = (  # also `predecir` and `predire`
        name
        for name, member in methods.items()
        if re.match(r"pred[ie]", name) and len(member.args.args) - len(member.args.defaults) == 2
    )
    predict_name = min(predict_names, key=len, default="")
    for name, member in methods.items():
        spec = _build_spec(owner.name, member, owner, code)
        decorators = list(map(ast.unparse, member.decorator_list))
        if "staticmethod" in decorators or "classmethod" in decorators:
            yield spec._replace(
                name=f"{owner.name}.{name}",
                parameters=spec.parameters["classmethod" in decorators :],
            )
        elif not decorators:
            own_parameters = [
                item
                for item in spec.parameters[1:]
                if name != "__init__" or item.scope is Scope.GLOBAL
            ]
            text = code.get_reachable_text(member, owner) * (name != "__init__")
            attributes = (
                ParameterSpec(attribute, False, Scope.ATTRIBUTE)
                for attribute in dict.fromkeys(re.findall(r"\bself\.(\w+)", text))
                if attribute not in methods and f"self.{attribute}" in class_text
            )
            # A `predict` that runs the loop may start from the centroids that `fit` chose.
            needs_fit = (
                name == predict_name
                and spec.has_loop
                and "fit" in methods
                and "self.fit(" not in text
            )
            yield spec._replace(
                parameters=(*constructor_parameters, *own_parameters, *attributes),
                traits=spec.traits._replace(reads_files=reads_files or spec.traits.reads_files),
                method_names=("",)
                if name == "__init__"
                else (*preparation, *["fit"] * needs_fit, name),
                predict_name=predict_name if predict_name != name else "",
                is_stateful=True,
            )


def _build_spec(
    name: str, function: ast.FunctionDef | ast.Lambda, owner: ast.ClassDef | None, code: CodeIndex
) -> FunctionSpec:
    text = code.get_reachable_text(function, owner)
    global_names = [
        item for item in code.find_used_names(owner or function) if item in code.variable_names
    ]
    if owner:  # a method's locals are not globals
        read_names = code.definitions[owner.name].read_names
        global_names = [item for item in global_names if item in read_names]
    parameters = _parse_parameters(function, Scope.CALL, text)
    parameters += tuple(ParameterSpec(item, False, Scope.GLOBAL) for item in global_names)
    has_loop = code.has_clustering_loop(ast.parse(text), owner)
    return FunctionSpec(
        name,
        parameters,
        code.find_traits(text),
        has_loop=has_loop,
        is_stateful=bool(global_names) or "global " in text,
    )


def _parse_parameters(
    function: ast.FunctionDef | ast.Lambda, scope: Scope, text: str
) -> tuple[ParameterSpec, ...]:
    """Return the parameters of `function`, with what `text` shows about their use."""
    # In another function, the same name may be another variable.
    own_text = text if scope is Scope.CONSTRUCTOR else ast.unparse(function)
    arguments = function.args
    positional = [*arguments.posonlyargs, *arguments.args]
    defaults = [None] * (len(positional) - len(arguments.defaults)) + arguments.defaults
    default_by_name = {
        item.arg: ast.unparse(default) if default else ""
        for item, default in zip(
            positional + arguments.kwonlyargs, defaults + arguments.kw_defaults, strict=True
        )
    }

    def is_required(name: str) -> bool:
        """Return whether `name` has no default, or one that selects another algorithm."""
        default = default_by_name[name]
        has_euclidean = re.search("(?i)eucl", text) or not default.startswith("'")
        word = default.strip("'").rpartition(".")[2]  # of a filename, only its suffix
        return not default or bool(has_euclidean and OTHER_METHOD_PATTERN.match(word))

    def list_options(name: str) -> tuple[str | int, ...]:
        is_norm_order = re.search(rf"(\*\* \(1(\.0)? / |ord=)(self\.)?{name}\)", text)
        if default_by_name[name].startswith("'") and is_required(name):
            return tuple(re.findall(r"(?i)'(eucl\w*)'", text)[:1])
        return (2,) if is_norm_order else find_compared_constants(name, text)

    def is_count(name: str) -> bool:
        prefix = r"self\." if scope is Scope.CONSTRUCTOR else ""
        return bool(re.search(rf"range\((\d, )?{prefix}{name}\)", own_text))

    return tuple(
        ParameterSpec(name, is_required(name), scope, list_options(name), is_count=is_count(name))
        for name in default_by_name
    )
