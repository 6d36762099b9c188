"""The entry points of a child process, and of the server that forks such processes."""

import os
import pickle
import socket
import sys
import tempfile
from contextlib import suppress
from importlib import import_module

from asciikmeans.checker.execution.child_environment import prepare_child_environment
from asciikmeans.checker.execution.child_server import ChildServer
from asciikmeans.checker.execution.protocol import DIRECTORY_VARIABLES, ForkRequest

_MAX_MESSAGE_BYTES = 1 << 17


def serve_submission() -> None:
    """Serve one submission on standard input and output."""
    prepare_child_environment()
    ChildServer(0, 1).serve_requests()


if sys.platform != "win32":

    def serve_forks() -> None:
        """Fork a child for each request on standard input, which is a socket."""
        prepare_child_environment()
        connection, seen_names = socket.socket(fileno=0), set[str]()
        while True:
            message, descriptors, _, _ = socket.recv_fds(connection, _MAX_MESSAGE_BYTES, 2)
            if not message:
                return
            request: ForkRequest = pickle.loads(message)
            for process_id in request.finished_process_ids:
                with suppress(ChildProcessError):  # an earlier server started it
                    os.waitpid(process_id, 0)
            # One submission may never run its import, so a library is loaded for the second.
            for name in seen_names.intersection(request.library_names):
                with suppress(Exception):  # the submission reports the error
                    import_module(name)
            seen_names.update(request.library_names)
            if not os.fork():
                _run_forked_child(connection, request.working_directory, descriptors)
            for descriptor in descriptors:
                os.close(descriptor)

    def _run_forked_child(
        connection: socket.socket, working_directory: str, descriptors: list[int]
    ) -> None:
        try:
            os.setsid()
            connection.send(b"%d" % os.getpid())  # its process group can now be killed
            os.chdir(working_directory)
            os.environ.update(dict.fromkeys(DIRECTORY_VARIABLES, working_directory))
            tempfile.tempdir = None
            ChildServer(*descriptors).serve_requests()
        finally:
            os._exit(0)
