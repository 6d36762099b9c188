"""Classify an exception of the submission in the child process, and locate it in the source."""

import difflib
import traceback
from collections.abc import Collection, Iterable, Mapping
from types import FrameType, ModuleType

from asciikmeans.checker.execution.child_monitor import Interruption
from asciikmeans.checker.execution.protocol import Failure, FailureKind

_FAILURE_KIND_BY_EXCEPTION = {
    NotImplementedError: FailureKind.NOT_IMPLEMENTED,
    SystemExit: FailureKind.EXIT,
    MemoryError: FailureKind.OUT_OF_MEMORY,
    ImportError: FailureKind.MISSING_RESOURCE,
    OSError: FailureKind.MISSING_RESOURCE,
    UnboundLocalError: FailureKind.EXCEPTION,
    NameError: FailureKind.UNDEFINED_NAME,
}
# These come from other data or from a library, so a later clustering loop may still work.
EXTERNAL_FAILURE_KINDS = (
    FailureKind.DELEGATED,
    FailureKind.MISSING_RESOURCE,
    FailureKind.UNDEFINED_NAME,
)
_PYTHON_2_NAMES = {"xrange", "raw_input", "unicode", "reduce", "long", "maxint", "has_key"}
_PYTHON_2_NAMES |= {"iteritems", "itervalues", "iterkeys", "izip", "imap"}


def build_failure(
    error: BaseException, source_files: Collection[str], causes: Mapping[str, Failure]
) -> Failure:
    """`causes` has, by name, the failures of the statements that should have defined names."""
    kinds = (kind for base, kind in _FAILURE_KIND_BY_EXCEPTION.items() if isinstance(error, base))
    kind = next(kinds, FailureKind.EXCEPTION)
    message = f"{type(error).__name__}: {error}".removesuffix(": ")[:300]
    name = (error.name or "") if isinstance(error, NameError | AttributeError) else ""
    if isinstance(error, Interruption):
        kind, message = error.kind, str(error)
    elif name in _PYTHON_2_NAMES:
        kind = FailureKind.PYTHON_2
    elif isinstance(error, AttributeError) and isinstance(error.obj, ModuleType):
        # Unless it is a misspelling, another version of the library may have it.
        names = dir(error.obj)
        is_transposed = sorted(name) in map(sorted, names)
        is_misspelled = is_transposed or difflib.get_close_matches(name, names, cutoff=0.85)
        kind = FailureKind.UNDEFINED_NAME if is_misspelled else FailureKind.MISSING_RESOURCE
        name = ""
    cause = (causes.get(name) or causes.get("*")) if isinstance(error, NameError) else None
    failure = Failure(kind, message, missing_name=name, cause=cause)
    return add_source_location(failure, traceback.walk_tb(error.__traceback__), source_files)


def add_source_location(
    failure: Failure, frames: Iterable[tuple[FrameType, int]], source_files: Collection[str]
) -> Failure:
    """Return `failure` located at the innermost of `frames` that is in the submission."""
    for frame, line_number in frames:
        code = frame.f_code
        # The last call of a runaway recursion has not reached its first statement.
        is_entry = (line_number, code.co_qualname) == (
            code.co_firstlineno,
            failure.function_name,
        )
        if code.co_filename in source_files and not is_entry:
            failure = failure._replace(
                filename=code.co_filename,
                line_number=line_number or code.co_firstlineno,  # a backward jump has none
                function_name=code.co_qualname,
            )
    return failure
