"""Build the arguments of a request in the child process, and call the submission with them."""

from annotationlib import Format
from collections import deque
from collections.abc import Callable, Iterator
from copy import deepcopy
from importlib import import_module
from inspect import Parameter, signature
from itertools import islice
from pathlib import Path
from typing import Any

from asciikmeans.checker.execution.protocol import (
    ArgumentKey,
    CallRequest,
    DeferredArgument,
    Scope,
)


def build_arguments(
    request: CallRequest,
    arguments: dict[ArgumentKey, Any],
    namespace: dict[str, Any],
    is_global: bool,
) -> None:
    for key, value in request.arguments.items():
        if (key[0] is Scope.GLOBAL) == is_global:
            arguments[key] = build_argument(value, namespace)


def build_argument(value: Any, namespace: dict[str, Any]) -> Any:
    if not isinstance(value, DeferredArgument):
        return deepcopy(value)
    if value.kind == "dataframe":
        return import_module("pandas").DataFrame(value.content.copy(), columns=value.detail)
    if value.kind == "definition":
        return namespace[value.content]
    if value.kind == "file":
        Path("points.csv").write_text(value.content)
        return "points.csv"
    point_class, parameter_count = namespace[value.detail[0]], value.detail[1]
    return [
        point_class(*row) if parameter_count > 1 else point_class(row)
        for row in value.content.tolist()
    ]


def call_function(
    request: CallRequest, arguments: dict[ArgumentKey, Any], namespace: dict[str, Any]
) -> Any:
    """Return the function's result. For a class, return the last method's and the instance."""
    function = eval(request.function_name, namespace)
    call_arguments, constructor_arguments, attributes = (
        {name: value for (scope, name), value in arguments.items() if scope is expected}
        for expected in (Scope.CALL, Scope.CONSTRUCTOR, Scope.ATTRIBUTE)
    )
    model = None
    if request.method_names:
        model = _call_with_arguments(function, constructor_arguments)
        for name, value in attributes.items():
            setattr(model, name, value)
        for name in request.method_names[:-1]:
            getattr(model, name)(*islice(call_arguments.values(), name == "fit"))
        # A constructor may do all the work.
        function = getattr(model, name) if (name := request.method_names[-1]) else lambda: None
    if name := request.per_point_argument_name:
        result: Any = [
            _call_with_arguments(function, call_arguments | {name: item})
            for item in call_arguments[name]
        ]
    elif isinstance(result := _call_with_arguments(function, call_arguments), Iterator):
        items = deque(result)  # labels, or the result of each iteration
        result = items[-1] if items and request.is_end_to_end else list(items)
    return (result, model) if request.method_names else result


def _call_with_arguments(function: Callable[..., Any], arguments: dict[str, Any]) -> Any:
    parameters = signature(function, annotation_format=Format.STRING).parameters.values()
    positional_names = [
        parameter.name for parameter in parameters if parameter.kind is Parameter.POSITIONAL_ONLY
    ]
    keyword_arguments = {
        name: value for name, value in arguments.items() if name not in positional_names
    }
    return function(
        *(arguments[name] for name in positional_names if name in arguments), **keyword_arguments
    )
