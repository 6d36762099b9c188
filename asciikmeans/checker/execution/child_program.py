"""Run an instrumented program in the child process."""

import marshal
from collections.abc import Callable, Collection
from functools import cache
from pathlib import Path
from typing import Any

from asciikmeans.checker.execution.child_environment import StubModule
from asciikmeans.checker.execution.child_failures import EXTERNAL_FAILURE_KINDS
from asciikmeans.checker.execution.child_monitor import Interruption, Monitor
from asciikmeans.checker.execution.child_observer import LoopObserver, ProgramFinished
from asciikmeans.checker.execution.child_supplier import DataSupplier
from asciikmeans.checker.execution.protocol import (
    OBSERVER_NAME,
    SUPPLIER_NAME,
    Failure,
    ProgramRequest,
    Reply,
)

_MAX_WORK_COUNT = 700_000  # above which it is quicker to replace the variable of its data
_load_code = cache(marshal.loads)  # the monitor recognizes a loop by its code object


def run_program(
    request: ProgramRequest,
    namespace: dict[str, Any],
    own_files: Collection[Path],
    monitor: Monitor,
    build_failure: Callable[[BaseException], Failure],
) -> Reply:
    """Run the statements of `request`, and report the first error that is not of an import.

    Only an error in a clustering statement ends the program.
    """
    supplier, failure = DataSupplier(request, own_files), None
    observer = LoopObserver(request.selection, namespace, monitor)
    import_failures = list[Failure]()
    namespace |= {SUPPLIER_NAME: supplier, OBSERVER_NAME: observer}
    monitor.distance_count = 0
    monitor.reset_counts(_MAX_WORK_COUNT)
    for index, statement in request.statements.items():
        try:
            exec(_load_code(statement.code), namespace)
        except ProgramFinished:
            break
        except ImportError as error:
            import_failures.append(build_failure(error))
            missing_names = statement.stored_names - namespace.keys()
            namespace |= {name: StubModule(name) for name in missing_names}
        except BaseException as error:
            new_failure, monitor.interruption = build_failure(error), None
            failure = failure or new_failure
            is_fatal = index in request.loop_indices or isinstance(error, Interruption)
            if is_fatal and new_failure.kind not in EXTERNAL_FAILURE_KINDS:
                break
        if observer.runs and request.selection:
            break
    if failure and import_failures and StubModule.__name__ in failure.message:
        failure = import_failures[0]  # the cause, which does not name a class of the checker
    return Reply(
        failure=failure,
        loop_runs=tuple(observer.runs),
        has_asked_for_k=supplier.has_asked_for_k,
        supplied_points=supplier.supplied_points,
    )
