"""Load a submission in the child process and serve call requests."""

import builtins
import dis
import io
import marshal
import math
import os
import pickle
import re
import sys
import threading
import traceback
import warnings
from itertools import chain
from pathlib import Path
from time import monotonic  # before it is replaced
from types import CodeType, ModuleType
from typing import Any, Literal

from asciikmeans.checker.execution import child_environment
from asciikmeans.checker.execution.child_calls import build_arguments, call_function
from asciikmeans.checker.execution.child_environment import StubModule
from asciikmeans.checker.execution.child_failures import (
    EXTERNAL_FAILURE_KINDS,
    add_source_location,
    build_failure,
)
from asciikmeans.checker.execution.child_monitor import Interruption, Monitor, TableTracer
from asciikmeans.checker.execution.child_prediction import call_predict
from asciikmeans.checker.execution.child_program import run_program
from asciikmeans.checker.execution.plain_data import convert_variables, is_mutated, to_plain_data
from asciikmeans.checker.execution.protocol import (
    INPUT_ANSWER,
    PACKAGE_NAME,
    PLOTTING_NAME_PATTERN,
    ArgumentKey,
    CallRequest,
    Failure,
    FailureKind,
    LoadRequest,
    ProgramRequest,
    Reply,
)

_MAX_PRINTED_CHARACTERS = 2000
_POLL_INTERVAL_SECONDS = 0.25
_TYPICAL_REPLY_BYTES, _BYTES_PER_WORK_UNIT = 30_000, 10
_FIRST_PIPE_DESCRIPTOR = 240  # `open(path)` takes a guessed integer argument for a descriptor
_EMPTY_SEQUENCE_PATTERN = re.compile(r"zero-size|is empty|empty sequence|at least one (data|array)")


class _BoundedOutput(io.StringIO):
    """A standard output that keeps only its beginning."""

    def write(self, text: str) -> int:
        super().write(text[: max(_MAX_PRINTED_CHARACTERS - self.tell(), 0)])
        return len(text)


class ChildServer:
    """A server that sends one reply for each request."""

    def __init__(self, request_descriptor: int, reply_descriptor: int) -> None:
        self._request_stream = _move_stream(request_descriptor, _FIRST_PIPE_DESCRIPTOR, "rb")
        self._reply_stream = _move_stream(reply_descriptor, _FIRST_PIPE_DESCRIPTOR + 1, "wb")
        child_environment.discard_standard_streams()
        self._reply_lock = threading.Lock()
        self._deadline, self._timeout_seconds = math.inf, 0.0
        self._program: LoadRequest = pickle.load(self._request_stream)
        self._statements = [
            (marshal.loads(code), stored, read) for code, stored, read in self._program.statements
        ]
        self._failure_by_undefined_name: dict[str, Failure] = {}
        self._divided_by_zero = self._has_read_input = False
        self._output = _BoundedOutput()

    def serve_requests(self) -> None:
        vars(builtins)["input"] = self._answer_prompt
        warnings.simplefilter("always", RuntimeWarning)
        warnings.showwarning = self._record_warning
        sys.path += self._program.search_path
        for name, directory in self._program.package_directories:
            child_environment.register_package(name, directory)
        self._monitor = Monitor(self._program.source_files, self._exit_with_failure)
        child_environment.patch_library_loader(self._monitor.pause_events)
        threading.Thread(target=self._exit_at_deadline, daemon=True).start()
        self._send_reply(Reply())
        while self._request_stream.peek(1):
            request: CallRequest | ProgramRequest = pickle.load(self._request_stream)
            self._timeout_seconds = request.timeout_seconds
            self._deadline = monotonic() + request.timeout_seconds
            namespace = self._reset_state(request.seed)
            if isinstance(request, CallRequest):
                reply = self._handle_call(request, namespace)
            else:
                own_files = [Path(name) for _, name in self._program.data_files]
                reply = run_program(
                    request, namespace, own_files, self._monitor, self._build_failure
                )
            self._deadline = math.inf
            self._send_reply(reply)

    def _exit_at_deadline(self) -> None:
        while monotonic() < self._deadline:
            threading.Event().wait(_POLL_INTERVAL_SECONDS)  # `time.sleep` does nothing here
        message = f"It was still running after {self._timeout_seconds:g} seconds."
        self._exit_with_failure(Interruption(FailureKind.TIMEOUT, message))

    def _reset_state(self, seed: int) -> dict[str, Any]:
        """Forget the previous request, and return a new namespace."""
        module = sys.modules["student"] = ModuleType("student")
        vars(module).update(__package__=PACKAGE_NAME, __file__="submission.py")
        self._failure_by_undefined_name = {}
        self._divided_by_zero = self._has_read_input = False
        sys.stdout = self._output = _BoundedOutput()
        sys.stdin, sys.argv = io.StringIO(), ["submission.py"]
        child_environment.seed_random_generators(seed)
        return vars(module)

    def _handle_call(self, request: CallRequest, namespace: dict[str, Any]) -> Reply:
        arguments = dict[ArgumentKey, Any]()
        tracer = request.traced_shape and TableTracer(
            request.traced_shape, self._program.source_files
        )
        self._monitor.distance_count = request.distance_count
        self._monitor.reset_counts()
        try:
            build_arguments(request, arguments, namespace, is_global=True)
            sys.settrace(None if request.function_name else tracer)
            reply = Reply(failure=self._run_statements(request, arguments, namespace))
            if request.function_name:
                build_arguments(request, arguments, namespace, is_global=False)
                self._monitor.reset_counts()
                sys.stdout = self._output = _BoundedOutput()
                child_environment.seed_random_generators(request.seed)
                sys.settrace(tracer)
                reply = Reply(call_function(request, arguments, namespace))
        except BaseException as error:
            reply = Reply(failure=self._build_failure(error))
        finally:
            sys.settrace(None)

        model = reply.value[-1] if request.method_names and not reply.failure else None
        variables = chain(namespace.items(), self._monitor.iter_local_variables())
        reply = reply._replace(
            value=to_plain_data(reply.value),
            variables=convert_variables(variables) if request.is_end_to_end else None,
            traced_tables=tuple(tracer.tables.values()) if tracer else (),
            mutated_arguments={
                key: to_plain_data(value)
                for key, value in arguments.items()
                if is_mutated(value, request.arguments[key])
            },
        )
        if model and request.prediction:
            predictions, exception = call_predict(model, request.prediction, namespace)
            failure = self._build_failure(exception) if exception else None
            reply = reply._replace(predictions=predictions, prediction_failure=failure)
        return reply

    def _run_statements(
        self, request: CallRequest, arguments: dict[ArgumentKey, Any], namespace: dict[str, Any]
    ) -> Failure | None:
        """Run the top-level statements despite errors, and return one that affects the result."""
        overrides, failure = {name: value for (_, name), value in arguments.items()}, None
        namespace |= (
            pickle.loads(self._program.pickled_functions) if self._program.pickled_functions else {}
        )
        missing_names = set[str]()
        for index in request.statement_indices:
            code, stored_names, read_names = self._statements[index]
            namespace |= overrides
            # A statement such as `df = assign(df)` may add columns that later ones need.
            is_own_call = any(
                getattr(namespace.get(name), "__module__", "") == "student"
                for name in code.co_names
            )
            is_transform = is_own_call and stored_names <= read_names
            if stored_names and stored_names <= overrides.keys() and not is_transform:
                continue
            try:
                _execute_statement(code, namespace, missing_names)
            except BaseException as error:
                new_failure = self._build_failure(error)
                self._failure_by_undefined_name |= dict.fromkeys(stored_names, new_failure)
                if isinstance(error, ImportError):
                    missing_names |= stored_names - namespace.keys()
                    namespace |= {
                        name: StubModule(name)
                        for name in stored_names & missing_names
                        if PLOTTING_NAME_PATTERN.search(f"{name} {error.name}")
                    }
                if index not in request.loop_indices:
                    self._divided_by_zero = False
                    # The loop may then start from a state that its author did not mean.
                    if new_failure.kind is FailureKind.EXCEPTION and is_own_call:
                        failure = new_failure
                    if isinstance(error, Interruption):
                        self._monitor.reset_counts()
                    continue
                failure = new_failure
                if failure.kind not in EXTERNAL_FAILURE_KINDS:
                    break
                self._monitor.interruption = None
        namespace |= overrides
        return failure

    def _send_reply(self, reply: Reply) -> None:
        with self._reply_lock:
            full_reply = reply._replace(
                divided_by_zero=self._divided_by_zero,
                printed_text="" if self._output.closed else self._output.getvalue(),
                has_read_input=self._has_read_input,
                work_count=self._monitor.work_count,
            )
            content = pickle.dumps(full_reply)
            # Searching a large reply can cost more than the call did.
            if reply.variables and (excess_size := len(content) - _TYPICAL_REPLY_BYTES) > 0:
                work_count = full_reply.work_count + excess_size // _BYTES_PER_WORK_UNIT
                content = pickle.dumps(full_reply._replace(work_count=work_count))
            self._reply_stream.write(content)
            self._reply_stream.flush()

    def _exit_with_failure(self, interruption: Interruption) -> None:
        """Report `interruption` and exit, since a bare `except` would catch an exception."""
        frame = sys._current_frames()[threading.main_thread().ident or 0]
        frames = reversed(list(traceback.walk_stack(frame)))
        failure = add_source_location(
            Failure(interruption.kind, str(interruption)), frames, self._program.source_files
        )
        self._send_reply(Reply(failure=failure, has_process_exited=True))
        os._exit(1)

    def _answer_prompt(self, prompt: object = "") -> str:
        self._has_read_input = True
        return str(INPUT_ANSWER)

    def _record_warning(self, message: Warning | str, *_: object, **__: object) -> None:
        if "empty slice" in str(message) or "divide" in str(message):
            self._divided_by_zero = True
            self._monitor.expect_nan()

    def _build_failure(self, error: BaseException) -> Failure:
        source_files, causes = self._program.source_files, self._failure_by_undefined_name
        failure = build_failure(error, source_files, causes)
        self._divided_by_zero |= isinstance(error, ZeroDivisionError) or (
            isinstance(error, ValueError) and bool(_EMPTY_SEQUENCE_PATTERN.search(failure.message))
        )
        return failure


def _execute_statement(code: CodeType, namespace: dict[str, Any], missing_names: set[str]) -> None:
    """Run `code`. A class may have a base in `missing_names`, which is often just an interface."""
    is_class = dis.opmap["LOAD_BUILD_CLASS"] in code.co_code[::2]
    stubs = {name: StubModule(name) for name in missing_names - namespace.keys() if is_class}
    namespace |= stubs
    try:
        exec(code, namespace)
    finally:
        for name, stub in stubs.items():
            if namespace[name] is stub:
                del namespace[name]


def _move_stream(descriptor: int, new_descriptor: int, mode: Literal["rb", "wb"]) -> Any:
    os.dup2(descriptor, new_descriptor, inheritable=False)
    os.close(descriptor)
    return os.fdopen(new_descriptor, mode)
