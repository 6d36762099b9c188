"""Define the messages exchanged between the checker and its child process."""

import re
from collections.abc import Collection
from enum import Enum, auto
from typing import Any, Literal, NamedTuple

MEMORY_LIMIT_BYTES = 2_000_000_000
INPUT_ANSWER = 3  # what `input` returns, since most prompts ask for k
IMAGE_WIDTH = 6  # pixels, for points that are passed as an image
PLOTTING_NAME_PATTERN = re.compile(r"(?i)plot|draw|show|display|visual")
_TYPE_MISMATCH_PATTERN = re.compile(
    r"(AttributeError|TypeError): (object of type )?'?(int|list|tuple|str|dict|numpy.ndarray)\b"
)
DIRECTORY_VARIABLES = ("HOME", "USERPROFILE", "TMPDIR", "TEMP", "TMP")  # its working directory
PACKAGE_NAME = "submission.package"  # so that `from . import` and `from .. import` work


# The builtins that an instrumented program calls. The suffix prevents name mangling.
SUPPLIER_NAME, OBSERVER_NAME = "__supplier__", "__observer__"
MAX_OBSERVED_K = 20


class Scope(Enum):
    """The way in which a value reaches the submission."""

    CALL = auto()
    CONSTRUCTOR = auto()
    GLOBAL = auto()
    ATTRIBUTE = auto()  # set between the constructor and the method


type ArgumentKey = tuple[Scope, str]


class DeferredArgument(NamedTuple):
    """An argument that only the child process can build."""

    kind: Literal["dataframe", "objects", "file", "definition"]
    content: Any  # rows, the text of a file, or a name
    detail: Any = None  # the column names, or the name of a class and its parameter count


class CompiledStatement(NamedTuple):
    """A top-level statement's marshalled code, and the globals that it uses."""

    code: bytes
    stored_names: frozenset[str]
    read_names: frozenset[str]


class ForkRequest(NamedTuple):
    """A request to the fork server for a child process."""

    working_directory: str
    library_names: tuple[str, ...]
    finished_process_ids: tuple[int, ...] = ()  # of killed children, to be reaped


class LoadRequest(NamedTuple):
    """A request to receive a submission in the child process."""

    source_files: frozenset[str]  # Filenames that belong to the submission.
    search_path: list[str]  # Appended to sys.path.
    statements: tuple[CompiledStatement, ...] = ()
    pickled_functions: bytes = b""  # Alternative to `statements`: functions by name.
    package_directories: tuple[tuple[str, str], ...] = ()  # The submission's own packages.
    data_files: tuple[tuple[str, str], ...] = ()  # Copied from a path to a relative name.
    library_names: tuple[str, ...] = ()  # The slow modules that the submission imports.
    timeout_seconds: float = 120  # Only Python starts, which is slow on a loaded machine.


class PredictionRequest(NamedTuple):
    """A method to call on a fitted model, and its argument."""

    method_name: str
    points: Any  # those that were fitted, in reverse order
    point_count: int
    more_points: Any  # the same, followed by as many copies of one of them
    may_fit: bool  # whether the method may run the clustering loop again


class CallRequest(NamedTuple):
    """A request to run some statements in a new namespace, and then call a function."""

    function_name: str  # May be "Class.static_method", or empty for the statements alone.
    statement_indices: tuple[int, ...]
    arguments: dict[ArgumentKey, Any]
    timeout_seconds: float
    seed: int = 0
    method_names: tuple[str, ...] = ()  # For a class. An earlier `fit` takes only the points.
    per_point_argument_name: str = ""  # The argument whose items are passed one per call.
    is_end_to_end: bool = False  # If True, the reply has the variables that the code left.
    prediction: PredictionRequest | None = None
    traced_shape: tuple[int, int] | None = None  # Of the tables to record as they appear.
    loop_indices: Collection[int] = ()  # A script's clustering statements, whose failures count.
    distance_count: int = 0  # Points times centroids.


class Question(Enum):
    """What a prompt or a command-line argument asks for."""

    K = auto()
    MAX_ITERATIONS = auto()
    TOLERANCE = auto()
    POINT_COUNT = auto()
    COLUMN_COUNT = auto()
    ROW = auto()
    COLUMN = auto()
    COORDINATE = auto()
    PATH = auto()
    UNKNOWN = auto()


class FileFormat(NamedTuple):
    """The layout of the text that a program reads its points from."""

    delimiter: str = ","
    column_names: tuple[str, ...] = ()  # of the first columns; if empty, there is no header
    uses_own_files: bool = (
        False  # whether a file that was handed in is read, with its rows shuffled
    )


class LoopSelection(NamedTuple):
    """The one execution of a loop that is worth observing. The program is stopped after it."""

    loop_index: int
    run_index: int  # among the executions of that loop
    table_paths: frozenset[str]
    is_bounded: bool  # whether it is sure to end, so that it may be stopped once nothing changes


class ProgramRequest(NamedTuple):
    """A request to run an instrumented program, whose sources of data yield `points`."""

    statements: dict[int, CompiledStatement]
    loop_indices: Collection[int]  # of the clustering statements, whose errors end the program
    points: Any
    file_format: FileFormat
    argument_questions: tuple[Question, ...]
    seed: int
    selection: LoopSelection | None
    timeout_seconds: float


class LoopRun(NamedTuple):
    """The tables of numbers in a program's variables during one execution of a loop."""

    loop_index: int
    run_index: int
    initial_tables: dict[str, Any]  # by path; any of them may be the points
    snapshots: list[dict[str, Any]]  # of the small tables, before each iteration and at the end
    is_finished: bool  # False if an exception ended the loop


class FailureKind(Enum):
    """The reason that a call returned no value."""

    EXCEPTION = auto()
    UNDEFINED_NAME = auto()  # an error that no argument could cause
    MISSING_RESOURCE = auto()  # a module or a file
    PYTHON_2 = auto()
    NOT_IMPLEMENTED = auto()
    DELEGATED = auto()
    EXIT = auto()
    INFINITE_LOOP = auto()
    TIMEOUT = auto()
    OUT_OF_MEMORY = auto()


class Failure(NamedTuple):
    """An error and its source location in the submission."""

    kind: FailureKind
    message: str
    filename: str = ""
    line_number: int = 0
    function_name: str = ""
    missing_name: str = ""
    cause: Failure | None = None  # Failure of the statement that defines a missing name.

    @property
    def is_type_mismatch(self) -> bool:
        """Whether a value had the wrong type, which other coordinates would not change."""
        return bool(_TYPE_MISMATCH_PATTERN.match(self.message))

    @property
    def is_not_implemented(self) -> bool:
        return self.kind is FailureKind.NOT_IMPLEMENTED


class Reply(NamedTuple):
    """The return value or failure of a request, with the observed side effects."""

    value: Any = None  # Only arrays, numbers, strings, lists, tuples and dicts.
    failure: Failure | None = None
    mutated_arguments: dict[ArgumentKey, Any] | None = None  # Their values after the call.
    divided_by_zero: bool = False  # Typically caused by the mean of an empty cluster.
    variables: dict[str, Any] | None = None  # Globals, attributes, and locals at their last use.
    predictions: Any = None
    prediction_failure: Failure | None = None  # if `predict` raised however it was called
    traced_tables: tuple[Any, ...] = ()
    loop_runs: tuple[LoopRun, ...] = ()
    has_asked_for_k: bool = False
    supplied_points: Any = None  # if a program read the points of its request
    printed_text: str = ""
    has_read_input: bool = False
    work_count: int = 0  # A measure of cost that, unlike time, is the same on every machine.
    has_process_exited: bool = False
