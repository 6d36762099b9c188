"""Infer what a program asks for in a prompt or a command-line argument."""

import ast
import re
from collections.abc import Sequence

from asciikmeans.checker.discovery.parameter_binding import (
    ArgumentKind,
    FunctionRole,
    infer_argument_kind,
)
from asciikmeans.checker.execution.protocol import Question

_QUESTION_BY_ARGUMENT_KIND = {
    ArgumentKind.K: Question.K,
    ArgumentKind.MAX_ITERATIONS: Question.MAX_ITERATIONS,
    ArgumentKind.TOLERANCE: Question.TOLERANCE,
    ArgumentKind.POINT_COUNT: Question.POINT_COUNT,
    ArgumentKind.COLUMN_COUNT: Question.COLUMN_COUNT,
}
_PATTERN_BY_QUESTION = {
    Question.MAX_ITERATIONS: r"iter|epoch",
    Question.TOLERANCE: r"\btol|thresh|\beps|float\((sys\.)?arg",
    Question.PATH: r"file|path",
    Question.K: r"\bk\b|cluster|centroid|group",
    Question.COLUMN_COUNT: r"dimension|feature|attribute",
    Question.POINT_COUNT: r"(number|no\.?) of|how many|size|^[nm] =",
}


def classify_statement(text: str) -> Question | None:
    """Return the question that the statement `text` asks, by its variable or else its words."""
    kind = infer_argument_kind(text.partition(" = ")[0], FunctionRole.KMEANS)
    matches = (
        question
        for question, pattern in _PATTERN_BY_QUESTION.items()
        if re.search(pattern, text.lower())
    )
    return (kind and _QUESTION_BY_ARGUMENT_KIND.get(kind)) or next(matches, None)


def classify_prompt(call: ast.Call, ancestors: Sequence[ast.AST]) -> Question | None:
    """Return what `call`, of `input`, asks for. `ancestors` enclose it, the outermost first."""
    text = ast.unparse(next(item for item in reversed(ancestors) if isinstance(item, ast.stmt)))
    is_in_for_loop = any(isinstance(item, ast.For | ast.ListComp) for item in ancestors)
    is_number = re.search(r"(int|float)\(input", text)
    if ".split(" in text:
        is_repeated = is_in_for_loop or any(isinstance(item, ast.While) for item in ancestors)
        return Question.ROW if is_repeated else Question.COLUMN
    if is_in_for_loop:  # a `while` loop more often repeats an invalid answer
        return Question.COORDINATE if is_number else Question.ROW
    is_data = not (call.args or is_number or text == "input()")
    return classify_statement(text) or (Question.ROW if is_data else None)
