"""Create a Submission from a file or from function objects."""

import inspect
import io
import linecache
import marshal
import operator
import sys
from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

lazy import cloudpickle

from asciikmeans.checker.discovery.code_index import CodeIndex, CodeTraits
from asciikmeans.checker.discovery.function_finder import (
    FunctionSpec,
    check_syntax_errors,
    find_functions,
)
from asciikmeans.checker.discovery.parameter_binding import FunctionRole, ParameterSpec
from asciikmeans.checker.discovery.project_files import find_project_files, list_slow_libraries
from asciikmeans.checker.discovery.source_parser import CodeError, read_source
from asciikmeans.checker.execution.protocol import CompiledStatement, Failure, LoadRequest, Scope
from asciikmeans.checker.execution.submission import Submission
from asciikmeans.errors import UsageError
from asciikmeans.text import sanitize_text

_PICKLED_FILENAME = "<dynamic-code>"  # The filename that cloudpickle gives a function.


def load_submission_from_file(path: Path, requested_names: Collection[str] = ()) -> Submission:
    """Parse the file at `path`. A syntax error counts only if checked code may need its cell."""
    source = read_source(path)
    code, project = CodeIndex(source.statements), find_project_files(path, source)
    functions = find_functions(code)
    check_syntax_errors(source, functions, requested_names)
    statements = tuple(
        CompiledStatement(marshal.dumps(item.code), item.stored_names, item.read_names)
        for item in source.statements
    )
    load_request = LoadRequest(
        frozenset({*source.text_by_part, *map(str, project.modules)}),
        list(map(str, project.search_path)),
        statements,
        package_directories=tuple((name, str(item)) for name, item in project.packages.items()),
        data_files=tuple((str(item), name) for name, item in project.data_files.items()),
        library_names=list_slow_libraries(source),
    )

    def get_source_line(failure: Failure) -> tuple[str, str]:
        name, line_number = failure.filename, failure.line_number
        if name not in source.text_by_part:
            return f"{Path(name).name}, line {line_number}", linecache.getline(name, line_number)
        lines = source.text_by_part[name].split("\n")
        return f"{name}, line {line_number}", "".join(lines[line_number - 1 :][:1])

    return Submission(sanitize_text(path.name), functions, load_request, get_source_line, code)


def load_submission_from_functions(
    callables: Mapping[FunctionRole, Callable[..., Any]],
) -> Submission:
    """Return a submission whose `functions` are `callables`, in the same order."""
    functions: list[FunctionSpec] = []
    filename_by_function: dict[str, str] = {}
    traits = CodeTraits(uses_numpy=True, uses_pandas="pandas" in sys.modules)
    for role, function in callables.items():
        if not callable(function):
            raise UsageError(
                f"{role.value}= needs the function itself, without calling it; "
                f"got {type(function).__name__}."
            )
        name = getattr(function, "__name__", "")
        if not name.isidentifier() or any(other.name == name for other in functions):
            name = role.value
        spec = FunctionSpec(name, _inspect_parameters(function, Scope.CALL), traits)
        if isinstance(function, type) and hasattr(function, "fit"):
            parameters = _inspect_parameters(function, Scope.CONSTRUCTOR)
            parameters += _inspect_parameters(function.fit, Scope.CALL)[1:]
            predict_name = "predict" if hasattr(function, "predict") else ""
            spec = FunctionSpec(name, parameters, traits, ("fit",), predict_name)
        functions.append(spec)
        filename_by_function |= _find_source_files(function)

    names = (function.name for function in functions)
    load_request = LoadRequest(
        frozenset({*filename_by_function.values(), _PICKLED_FILENAME}),
        [str(Path(directory).absolute()) for directory in sys.path],
        pickled_functions=_pickle_functions(dict(zip(names, callables.values(), strict=True))),
    )

    def get_source_line(failure: Failure) -> tuple[str, str]:
        name = max(
            (key for key in filename_by_function if failure.function_name.startswith(key)),
            key=len,
            default="",
        )
        location = (
            f"{(name or failure.function_name).rpartition('.')[2]}, line {failure.line_number}"
        )
        return location, linecache.getline(filename_by_function.get(name, ""), failure.line_number)

    return Submission("Your code", functions, load_request, get_source_line, CodeIndex([]))


def _inspect_parameters(function: Callable[..., Any], scope: Scope) -> tuple[ParameterSpec, ...]:
    return tuple(
        ParameterSpec(parameter.name, parameter.default is parameter.empty, scope)
        for parameter in inspect.signature(function).parameters.values()
        if parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD)
    )


def _find_source_files(function: Callable[..., Any]) -> dict[str, str]:
    """Return the filenames of `function` and its module's functions, by qualified name.

    Each notebook cell has its own filename.
    """
    function = getattr(function, "fit", function)
    candidates = [function, *getattr(function, "__globals__", {}).values()]
    return {
        candidate.__code__.co_qualname: candidate.__code__.co_filename
        for candidate in candidates
        if inspect.isfunction(candidate) and candidate.__module__ == function.__module__
    }


def _pickle_functions(functions: dict[str, Callable[..., Any]]) -> bytes:
    """Pickle `functions` by value, so that the child does not run their module's top level."""

    class ResolvingPickler(cloudpickle.Pickler):  # type: ignore[misc]
        """A pickler that resolves `lazy import` proxies, which cannot be pickled."""

        def reducer_override(self, value: Any) -> Any:
            if type(value).__name__ == "lazy_import":
                return operator.getitem, ([value.resolve()], 0)
            return super().reducer_override(value)

    plain_functions = [function for function in functions.values() if inspect.isfunction(function)]
    modules = {
        module for function in plain_functions if (module := sys.modules.get(function.__module__))
    }
    try:
        for module in modules:
            cloudpickle.register_pickle_by_value(module)
        stream = io.BytesIO()
        ResolvingPickler(stream).dump(functions)
        return stream.getvalue()
    except Exception as error:
        raise CodeError(
            f"The function uses something that cannot be sent to another process ({error}). "
            "Let it work from its parameters alone."
        ) from None
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
