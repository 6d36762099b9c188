"""The command-line interface. Each command imports its dependencies only when it runs."""

import errno
import gc
import os
import re
import sys
from collections.abc import Sequence

import click

from asciikmeans.errors import InputError, UsageError
from asciikmeans.text import sanitize_text
lazy from asciikmeans.cli.commands import command_group
lazy from asciikmeans.datasets.typed_points import is_inline_points


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command in `arguments` (default: `sys.argv[1:]`), and return the exit code."""
    # The matrix products are small, so BLAS threads would only slow startup. numpy reads this
    # variable at import time, which is why the commands are imported lazily.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Imports and frames allocate many small objects but few cycles, so collect less often.
    gc.set_threshold(300_000)

    tokens = list(sys.argv[1:] if arguments is None else arguments)
    # A leading space prevents click from parsing points such as "-1,2;3,4" as an option.
    tokens = [
        f" {token}" if token.startswith("-") and is_inline_points(token) else token
        for token in tokens
    ]
    tokens = [_expand_home_directory(token) for token in tokens]
    try:
        with command_group.make_context("asciikmeans", tokens) as context:
            exit_code = context.command.invoke(context)
        sys.stdout.flush()
    except click.exceptions.Exit as exit_request:
        return exit_request.exit_code
    except click.UsageError as error:
        command_path = error.ctx.command_path if error.ctx else "asciikmeans"
        return _report_error(f"{error.format_message()}\nSee '{command_path} --help'.", 2)
    except InputError as error:
        return _report_error(str(error), 2 if isinstance(error, UsageError) else 1)
    except MemoryError:
        return _report_error("There is not enough memory for this. Use fewer points or columns.", 1)
    except KeyboardInterrupt:
        return 130
    except OSError as error:
        # Python flushes standard output again at exit, which would raise the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        # Windows reports a closed pipe as EINVAL.
        is_closed_pipe = error.errno in (errno.EPIPE, errno.EINVAL) and error.filename is None
        return 0 if is_closed_pipe else _report_error(f"{error}", 1)
    return exit_code or 0


def _report_error(message: str, exit_code: int) -> int:
    print("asciikmeans:", "\n".join(map(sanitize_text, message.split("\n", 2))), file=sys.stderr)
    return exit_code


def _expand_home_directory(argument: str) -> str:
    """Expand `~/` in a path or in `--option=path`. Windows shells leave that to the program."""
    if not (match := re.fullmatch(r"(--[\w-]+=)?(~[/\\].*)", argument)):
        return argument
    return (match[1] or "") + os.path.expanduser(match[2])  # noqa: PTH111 - it never raises
