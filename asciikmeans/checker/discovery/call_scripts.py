"""Write scripts that call a function, for code whose own script does not or cannot."""

import ast
from collections.abc import Iterator
from itertools import islice

from asciikmeans.checker.discovery.code_index import CodeIndex
from asciikmeans.checker.discovery.function_finder import FunctionSpec
from asciikmeans.checker.discovery.parameter_binding import (
    Argument,
    ArgumentKind,
    Binding,
    FunctionRole,
    generate_bindings,
)
from asciikmeans.checker.discovery.source_parser import compile_statement
from asciikmeans.checker.execution.protocol import INPUT_ANSWER, SUPPLIER_NAME, Question, Scope

_MAX_BINDINGS = 2
_ARRAY, _LISTS = f"{SUPPLIER_NAME}.read_array()", f"{SUPPLIER_NAME}.read_json()"
_DATAFRAME, _PATH = f"{SUPPLIER_NAME}.read_workbook()", "'points.csv'"
_QUESTION_BY_KIND = {
    ArgumentKind.K: Question.K,
    ArgumentKind.MAX_ITERATIONS: Question.MAX_ITERATIONS,
    ArgumentKind.POINT_COUNT: Question.POINT_COUNT,
    ArgumentKind.COLUMN_COUNT: Question.COLUMN_COUNT,
}
_EXPRESSION_BY_KIND = {
    ArgumentKind.RESTART_COUNT: "1",
    ArgumentKind.TOLERANCE: "1e-9",
    ArgumentKind.SEED: f"{SUPPLIER_NAME}.get_seed()",
    ArgumentKind.FLAG: "False",
    ArgumentKind.OUTPUT_PATH: "'output.txt'",
    ArgumentKind.LABELS: f"[0] * len({_ARRAY})",
    ArgumentKind.X_VALUES: f"{_ARRAY}[:, 0]",
    ArgumentKind.Y_VALUES: f"{_ARRAY}[:, 1]",
} | {
    kind: f"int({SUPPLIER_NAME}.answer_question({question.value}))"
    for kind, question in _QUESTION_BY_KIND.items()
}


def generate_call_scripts(code: CodeIndex, function: FunctionSpec) -> Iterator[CodeIndex]:
    """Yield the definitions that `function` needs, followed by one statement that calls it."""
    traits = function.traits
    tables = [_PATH] * traits.reads_files
    tables += [_ARRAY, _LISTS] if traits.uses_numpy else [_LISTS]
    tables += [_DATAFRAME] * traits.uses_pandas
    bindings = islice(generate_bindings(function.parameters, FunctionRole.KMEANS), _MAX_BINDINGS)
    texts = (_format_call(function, binding, table) for binding in bindings for table in tables)
    indices = code.select_for_definitions(function.required_names, frozenset())
    for text in filter(None, dict.fromkeys(texts)):
        call = compile_statement(ast.parse(text).body[0], "<call>")
        yield CodeIndex([*(code.statements[index] for index in indices), call])


def _format_call(function: FunctionSpec, binding: Binding, table: str) -> str:
    """Return one statement that calls `function` on the expression `table`, or "" if none can."""
    values: dict[Scope, dict[str, str]] = {scope: {} for scope in Scope}
    for parameter, kind in binding.kinds:
        if not (expression := _format_argument(kind, table)):
            return ""
        values[parameter.scope][parameter.name] = expression

    call, constructor_call = (
        ", ".join(f"{name}={value}" for name, value in values[scope].items())
        for scope in (Scope.CALL, Scope.CONSTRUCTOR)
    )
    lines = [f"{name} = {value}" for name, value in values[Scope.GLOBAL].items()]
    if function.method_names:
        *preparation, method_name = function.method_names
        lines.append(f"_model = {function.name}({constructor_call})")
        lines += [f"_model.{name} = {value}" for name, value in values[Scope.ATTRIBUTE].items()]
        lines += [f"_model.{name}({table * (name == 'fit')})" for name in preparation]
        lines += [f"_model.{method_name}({call})"] * bool(method_name)
    else:
        lines.append(f"{function.name}({call})")
    return f"if True: {'; '.join(lines)}"


def _format_argument(kind: Argument, table: str) -> str | None:
    if isinstance(kind, str | int):
        return repr(kind)
    if kind is ArgumentKind.CENTROIDS:
        return f"{_LISTS if table == _LISTS else _ARRAY}[:{INPUT_ANSWER}]"
    return table if kind is ArgumentKind.POINTS else _EXPRESSION_BY_KIND.get(kind)
