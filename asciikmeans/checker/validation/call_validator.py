"""Validate a function by observing its loop, when its input or its result is not understood."""

import ast
import re
from collections.abc import Sequence

from asciikmeans.checker.discovery.call_scripts import generate_call_scripts
from asciikmeans.checker.discovery.code_index import CodeIndex
from asciikmeans.checker.discovery.function_finder import FunctionSpec, rank_candidates
from asciikmeans.checker.discovery.parameter_binding import FunctionRole
from asciikmeans.checker.execution.protocol import FailureKind, Reply
from asciikmeans.checker.execution.submission import Submission
from asciikmeans.checker.validation.program_validator import ProgramValidator

_MAX_FUNCTIONS, _WORK_BUDGET = 2, 400_000
# No size or range of the points avoids these, but a header may supply a missing attribute.
_WRONG_CALL_PATTERN = re.compile(
    r"NameError|TypeError(?!: Cannot cast)|AttributeError(?!: '(DataFrame|Series|Pandas)')"
)


class CallValidator(ProgramValidator):
    """A validator of a generated script, whose last statement calls `function`."""

    def __init__(self, submission: Submission, code: CodeIndex, function: FunctionSpec) -> None:
        super().__init__(submission, code, (len(code.statements) - 1,))
        self.called_function = function

    @property
    def name(self) -> str:
        return f"the loop of {self.called_function.full_name}"

    def _may_ignore_failure(self, reply: Reply) -> bool:
        # An error in the function itself means that it never returns its result.
        return not reply.failure or reply.failure.kind is FailureKind.MISSING_RESOURCE

    def _should_stop_search(self, reply: Reply) -> bool:
        is_wrong_call = reply.failure and _WRONG_CALL_PATTERN.match(reply.failure.message)
        return bool(is_wrong_call) or super()._should_stop_search(reply)


def find_call_validator(
    submission: Submission, script_nodes: Sequence[ast.stmt]
) -> CallValidator | None:
    """Return a validator of the first call in which a loop is seen to run Lloyd's algorithm.

    A function does not stand in for a loop that is written out in `script_nodes`.
    """
    code, work_limit = submission.code, submission.work_count + _WORK_BUDGET
    candidates = rank_candidates(submission.functions, FunctionRole.KMEANS, is_requested=False)
    # A loop shows nothing about `predict`.
    functions = [item for item in candidates if item.has_loop and not item.predict_name]
    for function in functions[:_MAX_FUNCTIONS]:
        if any(
            code.has_clustering_loop(node)
            and function.required_names[0] not in code.find_used_names(node)
            for node in script_nodes
        ):
            continue
        for script in generate_call_scripts(code, function):
            validator = CallValidator(submission, script, function)
            validator.detect_convention()
            if validator.is_confirmed:
                return validator
            if submission.work_count > work_limit:
                return None
    return None
