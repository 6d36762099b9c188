"""Quoting of command lines for POSIX shells, cmd and PowerShell, without control characters."""

import os
import re
import shlex
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

lazy import psutil

from asciikmeans.datasets.typed_points import is_inline_points
from asciikmeans.text import sanitize_text

COMMAND_NAMES = (
    "print",
    "export",
    "replay",
    "elbow",
    "dendrogram",
    "lesson",
    "check",
    "quantize",
    "datasets",
)


type Shell = Literal["posix", "cmd", "powershell"]

_WINDOWS_SHELLS: dict[str, Shell] = {"cmd": "cmd", "powershell": "powershell", "pwsh": "powershell"}
_WINDOWS_SHELLS |= dict.fromkeys(("bash", "sh", "zsh"), "posix")
# PowerShell splits an unquoted argument such as -1.5 at the dot.
_WINDOWS_UNQUOTED_PATTERN = re.compile(r"--?[a-z][a-z-]*|[\w.\\/][\w.\\/:+-]*")


def join_command_line(arguments: Iterable[str], shell: Shell | None = None) -> str:
    """Quote and join `arguments` for `shell`, which defaults to the user's shell."""
    shell = shell or _detect_shell()
    if shell == "posix":
        return " ".join(map(_quote_for_posix, arguments))
    return " ".join(_quote_for_windows(argument, shell) for argument in arguments)


def _detect_shell() -> Shell:
    """Return "posix", or on Windows the nearest shell among the ancestor processes."""
    if os.name != "nt":
        return "posix"

    with suppress(psutil.Error, OSError):
        for parent in psutil.Process().parents():
            if shell := _WINDOWS_SHELLS.get(parent.name().lower().removesuffix(".exe")):
                return shell
    return "cmd"


def _quote_for_windows(argument: str, shell: Shell) -> str:
    """Quote `argument` for `shell`.

    Double quotes work in both Windows shells, so they are used unless `shell` would expand part of
    `argument`.
    """
    argument = argument if argument.isprintable() else sanitize_text(argument)
    if _WINDOWS_UNQUOTED_PATTERN.fullmatch(argument):
        return argument
    if shell == "powershell" and re.search('[$`"\u201c-\u201e]', argument):
        return "'" + re.sub("['\u2018-\u201b]", r"\g<0>\g<0>", argument) + "'"
    # The C runtime's argument parser halves the backslashes that precede a quote.
    parts = argument.split("%") if shell == "cmd" and argument.count("%") > 1 else [argument]
    escaped = (re.sub(r'(\\+)(?="|$)', r"\1\1", part).replace('"', '""') for part in parts)
    return "^%".join(f'"{part}"' for part in escaped)


def to_path_argument(data: str) -> str:
    """Prefix the path `data` with "./" if it would be parsed as an option or a subcommand."""
    is_option = data.startswith("-") and not is_inline_points(data)
    return f"./{data}" if is_option or data in COMMAND_NAMES else data


def _quote_for_posix(argument: str) -> str:
    if sanitize_text(argument) == argument.strip(" "):
        return shlex.quote(argument)
    # The terminal would interpret control characters, so use octal escapes within $'...'.
    return "$'" + "".join(map(_escape_byte, os.fsencode(argument))) + "'"


def _escape_byte(byte: int) -> str:
    is_literal = 32 <= byte < 127 and chr(byte) not in "'\\!"
    return chr(byte) if is_literal else f"\\{byte:03o}"
