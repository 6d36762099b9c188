"""Start child processes with a minimal environment."""

import os
import pickle
import signal
import socket
import subprocess
import sys
import threading
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, Protocol

lazy import psutil

import asciikmeans.checker
from asciikmeans.checker.execution.protocol import DIRECTORY_VARIABLES, ForkRequest

_BOOTSTRAP_TEMPLATE = (
    "import sys; sys.path += sys.argv[1:]; del sys.argv[1:]; "
    "from asciikmeans.checker.execution import child_main; child_main.{}()"
)
_CHILD_ENVIRONMENT_VARIABLES = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "PYTHONHASHSEED": "0",
    "PYTHONDONTWRITEBYTECODE": "1",
    "PYTHONUTF8": "1",
}
# A grader's other variables may hold secrets.
_INHERITED_VARIABLES = ("PATH", "LD_LIBRARY_PATH", "SYSTEMROOT")
# Importing the libraries takes longer than most checks, but macOS cannot fork them safely.
_CAN_FORK = sys.platform == "linux"


class Child(Protocol):
    """A process that leads its own process group, and its pipes."""

    pid: int
    stdin: IO[bytes] | None
    stdout: IO[bytes] | None

    def wait(self) -> object: ...


def start_child(working_directory: str, library_names: Collection[str]) -> Child:
    """Start a `ChildServer` in `working_directory`. It may import `library_names`."""
    if _CAN_FORK:
        return _fork_server.fork_child(ForkRequest(working_directory, tuple(library_names)))
    return _start_python(
        "serve_submission",
        dict.fromkeys(DIRECTORY_VARIABLES, working_directory),
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=working_directory,
    )


def kill_process_tree(process_id: int) -> None:
    """Kill a child and the processes that it started, which could hold its pipes open."""
    if sys.platform == "win32":
        with suppress(psutil.Error):
            process = psutil.Process(process_id)
            for member in *process.children(recursive=True), process:
                with suppress(psutil.Error):
                    member.kill()
    else:
        with suppress(OSError):
            os.killpg(process_id, signal.SIGKILL)


def _start_python(
    function_name: str, variables: dict[str, str], **options: Any
) -> subprocess.Popen[bytes]:
    """Run the function `function_name` of `child_main`, with `options` for `Popen`."""
    inherited = {name: os.environ[name] for name in _INHERITED_VARIABLES if name in os.environ}
    # The user's site directory is found through HOME, which the child does not inherit.
    import_root = Path(asciikmeans.checker.__file__).parents[2]
    search_path = str(import_root), *filter(_is_library_directory, sys.path)
    return subprocess.Popen(
        [sys.executable, "-P", "-c", _BOOTSTRAP_TEMPLATE.format(function_name), *search_path],
        stderr=subprocess.DEVNULL,
        env=inherited | variables | _CHILD_ENVIRONMENT_VARIABLES,
        start_new_session=True,  # Only the checker receives Ctrl+C.
        **options,
    )


def _is_library_directory(directory: str) -> bool:
    extra_directories = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    return directory.endswith("-packages") or directory in extra_directories


class _ForkedChild:
    """A child of the fork server. Its `pid` stays reserved until `wait` is called."""

    def __init__(self, pid: int, stdin: IO[bytes], stdout: IO[bytes]) -> None:
        self.pid = pid
        self.stdin: IO[bytes] | None = stdin
        self.stdout: IO[bytes] | None = stdout

    def wait(self) -> None:
        _fork_server.finished_process_ids.append(self.pid)


class _ForkServer:
    """A process that keeps the libraries loaded, and exits when its connection closes."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self.finished_process_ids: list[int] = []

    def fork_child(self, request: ForkRequest) -> Child:
        child_input, parent_output = os.pipe()
        parent_input, child_output = os.pipe()
        streams = os.fdopen(parent_output, "wb"), os.fdopen(parent_input, "rb")
        try:
            with self._lock:
                return _ForkedChild(
                    self._send_request(request, [child_input, child_output]), *streams
                )
        finally:
            os.close(child_input)
            os.close(child_output)

    def _send_request(self, request: ForkRequest, descriptors: list[int]) -> int:
        """Send `request` and the child's two pipes, and return its process id."""
        if self._process is None or self._process.poll() is not None:
            self._connection, server_end = socket.socketpair(type=socket.SOCK_SEQPACKET)
            with server_end:
                self._process = _start_python(
                    "serve_forks", {}, stdin=server_end, stdout=subprocess.DEVNULL, cwd="/"
                )
        finished, self.finished_process_ids = self.finished_process_ids, []
        message = pickle.dumps(request._replace(finished_process_ids=tuple(finished)))
        try:
            socket.send_fds(self._connection, [message], descriptors)  # type: ignore[attr-defined, unused-ignore]
            return int(self._connection.recv(32))
        except BaseException:  # a late reply must not answer the next request
            self._connection.close()
            self._process = None
            raise


_fork_server = _ForkServer()
