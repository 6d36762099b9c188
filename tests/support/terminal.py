"""Runs the program in a pseudo-terminal, and emulates the screen with pyte."""

import os
import select
import signal
import struct
import subprocess
import sys
import time

import pyte
import pytest

if sys.platform != "win32":
    import fcntl
    import termios

PROGRAM_COMMAND = [sys.executable, "-m", "asciikmeans"]
RIGHT, LEFT, HOME, END = "\x1b[C", "\x1b[D", "\x1b[H", "\x1b[F"


def _attach_terminal():
    fcntl.ioctl(1, termios.TIOCSCTTY, 0)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # A background job inherits SIG_IGN.


class PseudoTerminal:
    """A child process in a pseudo-terminal. Leaving the context kills the process."""

    def __init__(
        self, *arguments, size=(80, 24), stdin_bytes=None, program=PROGRAM_COMMAND, **environment
    ):
        if sys.platform == "win32":
            pytest.skip("Windows has no pseudo-terminals")
        self.master, self._slave = os.openpty()
        self.screen = pyte.Screen(*size)
        self._stream, self.raw_output = pyte.ByteStream(self.screen), b""
        self.resize_window(*size)
        self.initial_termios_attributes = self.termios_attributes
        self.process = subprocess.Popen(
            [*program, *arguments],
            stdin=self._slave if stdin_bytes is None else subprocess.PIPE,
            stdout=self._slave,
            stderr=self._slave,
            env=os.environ | {"TERM": "xterm-256color", "COLORTERM": "truecolor"} | environment,
            start_new_session=True,
            preexec_fn=_attach_terminal,
        )
        if stdin_bytes is not None:
            self.process.stdin.write(stdin_bytes)
            self.process.stdin.close()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.master)
        os.close(self._slave)

    @property
    def termios_attributes(self):
        return termios.tcgetattr(self.master)

    @property
    def screen_text(self):
        return "\n".join(self.screen.display)

    def resize_window(self, width, height):
        self.screen.resize(height, width)
        fcntl.ioctl(self.master, termios.TIOCSWINSZ, struct.pack("4H", height, width, 0, 0))

    def hang_up(self):
        """Close the master side, as closing the terminal window does."""
        os.dup2(os.open(os.devnull, os.O_RDWR), self.master)

    def send_keys(self, keys):
        os.write(self.master, keys.encode())
        return self

    def read_output(self, timeout_seconds):
        """Return the bytes that arrive within `timeout_seconds`, without updating the screen."""
        ready = select.select([self.master], [], [], timeout_seconds)[0]
        return os.read(self.master, 1 << 20) if ready else b""

    def wait_for_text(self, text):
        deadline = time.monotonic() + 30
        while text not in self.screen_text:
            assert time.monotonic() < deadline, f"{text!r} never appeared in\n{self.screen_text}"
            self._feed_screen(self.read_output(0.1))
        return self

    def wait_until_stable(self):
        """Update the screen until no output has arrived for 0.2 seconds."""
        while data := self.read_output(0.2):
            self._feed_screen(data)
        return self

    def wait_for_exit(self):
        deadline = time.monotonic() + 30
        while (data := self.read_output(0.1)) or self.process.poll() is None:
            assert time.monotonic() < deadline, "the program did not exit"
            self._feed_screen(data)
        return self.process.returncode

    def wait_for_stop(self):
        deadline = time.monotonic() + 30
        while (data := self.read_output(0.1)) or not os.waitpid(
            self.process.pid, os.WUNTRACED | os.WNOHANG
        )[0]:
            assert time.monotonic() < deadline, "the program did not stop"
            self._feed_screen(data)

    def _feed_screen(self, data):
        self.raw_output += data
        self._stream.feed(data)
