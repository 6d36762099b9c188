"""A loaded submission, and the result of one call of its code."""

import math
import reprlib
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.checker.discovery.code_index import CodeIndex
from asciikmeans.checker.discovery.function_finder import FunctionSpec
from asciikmeans.checker.discovery.parameter_binding import Argument, ArgumentKind, FunctionRole
from asciikmeans.checker.discovery.source_parser import CodeError
from asciikmeans.checker.execution import result_parser
from asciikmeans.checker.execution.child_process import ChildProcess
from asciikmeans.checker.execution.conventions import CallingConvention, CallInput, build_argument
from asciikmeans.checker.execution.protocol import (
    CallRequest,
    Failure,
    LoadRequest,
    PredictionRequest,
    ProgramRequest,
    Reply,
    Scope,
)
from asciikmeans.checker.execution.result_parser import LabelFormat, VariableIndex
from asciikmeans.text import sanitize_text

# Loop iterations are limited too. This limit is for what they miss, so it is generous.
CALL_TIMEOUT_SECONDS = 10.0
_WORK_PER_CALL = 1000  # for sending the request and parsing the reply
_POINTS_PER_EXTRA_SECOND = 2000  # Extends the timeout for pure Python loops on large data.


@dataclass(frozen=True, eq=False)  # Hashed by identity, so that its analysis can be cached.
class Attempt:
    """The input, reply and parsed result of one call."""

    call_input: CallInput
    convention: CallingConvention
    reply: Reply
    variables: VariableIndex
    labels: Integers | None = None  # Zero-based.
    centroids: Floats | None = None
    mutated_arguments: frozenset[Argument] = frozenset()
    initial_centroids: Floats | None = None
    label_format: LabelFormat = field(default_factory=LabelFormat)
    is_from_variables: bool = False  # The answer was not returned, but found in a variable.
    has_altered_points: bool = False  # They were only shuffled or rescaled.

    @property
    def has_answer(self) -> bool:
        return self.labels is not None or self.centroids is not None

    @property
    def return_value_description(self) -> str:
        value = self.reply.value
        if isinstance(value, np.ndarray):
            return f"an array of shape {value.shape}"
        return sanitize_text(reprlib.repr(value))


class Submission:
    """A student's functions and the child process that runs them."""

    def __init__(
        self,
        name: str,
        functions: Sequence[FunctionSpec],
        load_request: LoadRequest,
        get_source_line: Callable[[Failure], tuple[str, str]],
        code: CodeIndex,
    ) -> None:
        """`get_source_line` returns the location of a failure and the text of that line."""
        self.name, self.functions, self.code = name, functions, code
        self.get_source_line = get_source_line
        self.deadline = math.inf  # monotonic time, after which a call raises `CodeError`
        self.work_count = 0  # of all calls so far
        self._process = ChildProcess(load_request)

    def close(self) -> None:
        self._process.close()

    def send_request(self, request: CallRequest | ProgramRequest) -> Reply:
        if time.monotonic() > self.deadline:
            raise CodeError(
                f"{self.name} is too slow to be checked. Make the algorithm a function, such as "
                "kmeans(points, k), and name it with --kmeans."
            )
        reply = self._process.call_function(request)
        self.work_count += reply.work_count + _WORK_PER_CALL
        return reply

    def run_script(self, loop_indices: tuple[int, ...]) -> Reply:
        """Run the script on its own data, up to the last of its clustering statements."""
        indices = self.code.select_for_script(loop_indices)
        return self._process.call_function(
            CallRequest(
                "", indices, {}, CALL_TIMEOUT_SECONDS, is_end_to_end=True, loop_indices=loop_indices
            )
        )

    def call_function(
        self,
        function: FunctionSpec,
        role: FunctionRole,
        call_input: CallInput,
        convention: CallingConvention,
        is_traced: bool = False,
    ) -> Attempt:
        """Call `function` on `call_input`, and parse what it returns for `role`."""
        kinds = {(item.scope, item.name): kind for item, kind in convention.binding.kinds}
        build_value = partial(build_argument, convention=convention, traits=function.traits)
        prediction = None
        is_classifier = convention.binding.has_kind(ArgumentKind.LABELS)
        if function.predict_name and role is FunctionRole.KMEANS and not is_classifier:
            prediction = self._build_prediction(function, call_input, build_value)
        global_names = frozenset(name for scope, name in kinds if scope is Scope.GLOBAL)

        statement_indices = (
            self.code.select_for_script(function.loop_indices, global_names)
            if function.loop_indices
            else self.code.select_for_definitions(function.required_names, global_names)
        )
        reply = self.send_request(
            CallRequest(
                function.name,
                statement_indices,
                {key: build_value(kind, call_input) for key, kind in kinds.items()},
                CALL_TIMEOUT_SECONDS + len(call_input.points) // _POINTS_PER_EXTRA_SECOND,
                call_input.seed,
                function.method_names,
                next((name for (_, name), kind in kinds.items() if kind is ArgumentKind.POINT), ""),
                role is FunctionRole.KMEANS,
                prediction,
                (call_input.k, call_input.points.shape[1]) if is_traced else None,
                function.loop_indices,
                len(call_input.points) * call_input.k,
            )
        )
        mutated = {kinds[key]: value for key, value in (reply.mutated_arguments or {}).items()}
        attempt = Attempt(
            call_input,
            convention,
            reply,
            VariableIndex(reply.variables, call_input.points),
            mutated_arguments=frozenset(mutated),
            initial_centroids=call_input.centroids
            if convention.binding.has_kind(ArgumentKind.CENTROIDS)
            else None,
            label_format=convention.label_format,
        )
        if reply.failure or role is FunctionRole.KMEANS:
            return attempt
        value = get_method_result(reply) if function.method_names else reply.value
        if role is FunctionRole.ASSIGN:
            return _with_assign_labels(
                attempt, mutated.get(ArgumentKind.LABELS) if value is None else value
            )
        value = mutated.get(ArgumentKind.CENTROIDS) if value is None else value
        if isinstance(value, tuple):  # it may return the old centroids too
            old_centroids = call_input.centroids.tolist()
            value = tuple(sorted(value, key=lambda part: _to_rows(part) == old_centroids))
        return replace(
            attempt,
            centroids=result_parser.extract_centroids(value, call_input.points, call_input.k),
        )

    def _build_prediction(
        self, function: FunctionSpec, call_input: CallInput, build_value: Callable[..., Any]
    ) -> PredictionRequest:
        rows = np.arange(len(call_input.points))[::-1]
        points, more_points = (
            build_value(ArgumentKind.POINTS, call_input._replace(points=call_input.points[indices]))
            for indices in (rows, np.append(rows, rows * 0))
        )
        name = f"{function.name}.{function.predict_name}"
        may_fit = all(item.has_loop for item in self.functions if item.full_name == name)
        return PredictionRequest(function.predict_name, points, len(rows), more_points, may_fit)


def get_method_result(reply: Reply) -> Any:
    """Return what a method returned, without its instance. For `return self` the two are merged."""
    return reply.value[0] if isinstance(reply.value, tuple) else reply.value


def _to_rows(value: Any) -> Any:
    array = result_parser.to_float_array(value)
    return None if array is None else array.tolist()


def _with_assign_labels(attempt: Attempt, value: Any) -> Attempt:
    points, centroids, k = (
        attempt.call_input.points,
        attempt.call_input.centroids,
        attempt.call_input.k,
    )
    if (extracted := result_parser.extract_labels(value, points, k, centroids)) is None:
        return attempt
    labels, layout = extracted
    first_label = attempt.label_format.first_label or int(labels.max() == k)
    if labels.min() < first_label:
        return attempt
    return replace(
        attempt,
        labels=labels - first_label,
        label_format=LabelFormat(layout, first_label),
        mutated_arguments=attempt.mutated_arguments - {ArgumentKind.LABELS},
    )
