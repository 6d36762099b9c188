"""Observe the submission's code as it runs: its loops, its variables and its library calls."""

import dis
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from types import CodeType, FrameType
from typing import Any

import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.checker.execution.protocol import FailureKind

_MAX_WHILE_ITERATIONS, _MAX_WORK_COUNT = 20_000, 1_500_000  # for a small input
_WORK_PER_DISTANCE = 100
_NAN_ITERATIONS = 500  # of a `while` loop, after a division by zero
_KNOWN_INFINITE_ITERATIONS = 100  # of a loop that an earlier call did not leave
_MIN_INFINITE_ITERATIONS = 1100  # at the work limit; many loops count to 1,000
_WHILE_ITERATION_WEIGHT = 10  # its body is usually a whole iteration in numpy
# The cost of a call, in iterations of a Python loop.
_CALL_WEIGHT_BY_PACKAGE = {"numpy": 3, "scipy": 5, "pandas": 30, "sklearn": 100}
_COSTLY_PACKAGE_PATTERN = re.compile(rf"[/\\]({'|'.join(_CALL_WEIGHT_BY_PACKAGE)})[/\\]")
_MAX_TRACE_EVENTS, _MAX_TRACED_TABLES = 4000, 16
_TOOL_ID, _EVENTS = 3, sys.monitoring.events.JUMP | sys.monitoring.events.PY_START
_LIBRARY_PATTERN = re.compile(
    r"/(?P<sklearn>sklearn)/cluster/\w+\.py:(fit|k_means)$"
    r"|/(?P<scipy>scipy)/cluster/[\w/]+\.py:kmeans2?$"
    r"|/(?P<asciikmeans>asciikmeans)/(textbook|estimator|api/\w+|engine/kmeans/generator)\.py:[a-z]\w*$"
)


class Interruption(BaseException):
    """The monitor has stopped the submission."""

    def __init__(self, kind: FailureKind, message: str) -> None:
        super().__init__(message)
        self.kind = kind


class Monitor:
    """Counts loops and library calls, and keeps the last frame of each submitted function.

    `exit_process` is called if the submission catches an `Interruption` and keeps looping.
    """

    def __init__(
        self, source_files: frozenset[str], exit_process: Callable[[Interruption], None]
    ) -> None:
        self._source_files, self._exit_process = source_files, exit_process
        # Code is keyed by its id, since hashing it would cost more than most loop bodies.
        self._infinite_loops: set[tuple[int, int, bool]] = set()  # with `_has_nan`
        self._weight_by_code: dict[int, int] = {}
        self._while_targets_by_code: dict[int, set[int]] = {}
        self._known_code: list[CodeType] = []  # so that no id is reused
        self.distance_count = 0  # points times centroids, which raises the limits
        self.reset_counts()
        events = sys.monitoring.events
        sys.monitoring.use_tool_id(_TOOL_ID, "checker")
        sys.monitoring.register_callback(_TOOL_ID, events.JUMP, self._count_jump)
        sys.monitoring.register_callback(_TOOL_ID, events.PY_START, self._record_call)
        sys.monitoring.set_events(_TOOL_ID, _EVENTS)

    @contextmanager
    def pause_events(self) -> Iterator[None]:
        sys.monitoring.set_events(_TOOL_ID, 0)
        try:
            yield
        finally:
            sys.monitoring.set_events(_TOOL_ID, _EVENTS)

    def reset_counts(self, max_work_count: int = _MAX_WORK_COUNT) -> None:
        self.work_count = 0
        self._max_work_count = max_work_count + _WORK_PER_DISTANCE * self.distance_count
        self._has_nan = False
        self.interruption: Interruption | None = None
        self._frames: dict[int, FrameType] = {}
        self._while_counts: dict[int, dict[int, int]] = {}  # by offset, since it was entered

    def expect_nan(self) -> None:
        """Interrupt loops sooner, since a stop condition on NaN is never true."""
        self._has_nan = True

    def iter_scopes(self) -> Iterator[tuple[str, dict[str, Any]]]:
        """Yield the name of each function that was called, and the last values of its locals."""
        for frame in list(self._frames.values()):
            if (name := frame.f_code.co_name) != "<module>":
                yield name, dict(frame.f_locals)

    def iter_local_variables(self) -> Iterator[tuple[str, Any]]:
        """Yield the last value of each function's locals, and of the attributes of `self`."""
        for function_name, variables in self.iter_scopes():
            variables |= getattr(variables.pop("self", None), "__dict__", {})
            yield from ((f"{function_name}.{name}", value) for name, value in variables.items())

    def _record_call(self, code: CodeType, offset: int) -> Any:
        key = id(code)
        if weight := self._weight_by_code.get(key):
            self.work_count += weight
            return None
        if code.co_filename in self._source_files:
            self._frames[key] = sys._getframe(1)
            self._while_counts.pop(key, None)
            return None
        location = f"{code.co_filename}:{code.co_name}".replace("\\", "/")
        if not (match := _LIBRARY_PATTERN.search(location)):
            return self._count_library_call(code, sys._getframe(1).f_back)
        library = next(name for name, text in match.groupdict().items() if text)
        self.interruption = Interruption(
            FailureKind.DELEGATED, f"It hands the clustering to {library}."
        )
        raise self.interruption

    def _count_library_call(self, code: CodeType, caller: FrameType | None) -> Any:
        """Count the calls of `code` from now on, if it is costly and `caller` is the submission."""
        package = _COSTLY_PACKAGE_PATTERN.search(code.co_filename)
        if not (package and caller and caller.f_code.co_filename in self._source_files):
            return sys.monitoring.DISABLE
        self._known_code.append(code)
        self._weight_by_code[id(code)] = weight = _CALL_WEIGHT_BY_PACKAGE[package[1]]
        self.work_count += weight
        return None

    def _count_jump(self, code: CodeType, offset: int, target: int) -> Any:
        if target > offset or code.co_filename not in self._source_files:
            return sys.monitoring.DISABLE
        self.work_count += 1
        if (while_targets := self._while_targets_by_code.get(id(code))) is None:
            self._known_code.append(code)
            while_targets = self._while_targets_by_code[id(code)] = _find_while_targets(code)
        if while_targets and target <= max(while_targets):
            self._count_while_iteration(id(code), target, target in while_targets)
        if self.work_count > self._max_work_count:
            self._raise_interruption()
        return None

    def _count_while_iteration(self, key: int, target: int, is_while_loop: bool) -> None:
        counts = self._while_counts.setdefault(key, {})
        for inner_target in [item for item in counts if item > target]:
            del counts[inner_target]  # an enclosing loop starts inner ones again
        if is_while_loop:
            counts[target] = counts.get(target, 0) + 1
            self.work_count += _WHILE_ITERATION_WEIGHT
            limit = _NAN_ITERATIONS if self._has_nan else _MAX_WHILE_ITERATIONS
            is_known = (key, target, self._has_nan) in self._infinite_loops
            if counts[target] > (
                _KNOWN_INFINITE_ITERATIONS if is_known else limit + self.distance_count
            ):
                self._raise_interruption(is_infinite=True)

    def _raise_interruption(self, is_infinite: bool = False) -> None:
        counts = {
            (key, target): count
            for key, loops in self._while_counts.items()
            for target, count in loops.items()
        }
        if (count := max(counts.values(), default=0)) >= _MIN_INFINITE_ITERATIONS or is_infinite:
            self._infinite_loops.add((*max(counts, key=counts.__getitem__), self._has_nan))
            kind, message = (
                FailureKind.INFINITE_LOOP,
                f"It was still running after {count - 1:,} iterations.",
            )
        else:
            kind, message = (
                FailureKind.TIMEOUT,
                f"It was still running after {self._max_work_count:,} steps.",
            )
        if self.interruption:
            self._exit_process(self.interruption)
        self.interruption = Interruption(kind, message)
        raise self.interruption


def _find_while_targets(code: CodeType) -> set[int]:
    """Return the offsets at which the `while` loops of `code` begin."""
    jumps = (item for item in dis.get_instructions(code) if item.opname == "JUMP_BACKWARD")
    return {jump.argval for jump in jumps if not _begins_for_loop(code, jump.argval)}


def _begins_for_loop(code: CodeType, offset: int) -> bool:
    opcodes = (dis.opname[opcode] for opcode in code.co_code[offset::2])
    return next(name for name in opcodes if name != "EXTENDED_ARG") == "FOR_ITER"


class TableTracer:
    """A trace function that records the first tables of `shape` in the submission's variables."""

    def __init__(self, shape: tuple[int, int], source_files: frozenset[str]) -> None:
        self._shape, self._source_files = shape, source_files
        self._remaining_event_count = _MAX_TRACE_EVENTS
        self.tables: dict[bytes, Floats] = {}

    def __call__(self, frame: FrameType, event: str, value: Any) -> TableTracer | None:
        if frame.f_code.co_filename not in self._source_files:
            return None
        variables = dict(frame.f_locals)
        attributes = getattr(variables.get("self"), "__dict__", {})
        for candidate in (value, *variables.values(), *attributes.values()):
            if (table := self._to_table(candidate)) is not None:
                self.tables.setdefault(table.tobytes(), table)
        self._remaining_event_count -= 1
        if len(self.tables) >= _MAX_TRACED_TABLES or self._remaining_event_count <= 0:
            sys.settrace(None)
            return None
        return self

    def _to_table(self, value: Any) -> Floats | None:
        if not (isinstance(value, list | dict) or getattr(type(value), "__array__", None)):
            return None
        with suppress(Exception):  # the submission's classes may raise anything
            if len(value) == self._shape[0]:
                table = np.array(list(value.values()) if isinstance(value, dict) else value, float)
                # A table with a row of zeros is usually still being filled.
                if (table := table.reshape(self._shape)).any(axis=1).all() and np.isfinite(
                    table
                ).all():
                    return table
        return None
