"""The `check` command, which checks a student's file once or after every save."""

import json
import sys
import time
from collections import Counter
from contextlib import suppress
from importlib.resources import files
from pathlib import Path
from typing import NoReturn

from asciikmeans.checker.class_grading import format_grades_csv, grade_class
from asciikmeans.checker.discovery.parameter_binding import FunctionRole
from asciikmeans.checker.discovery.project_files import find_project_files, list_submissions
from asciikmeans.checker.discovery.source_parser import read_source
from asciikmeans.checker.grading import GradingOptions, check_path
from asciikmeans.cli.console import (
    create_console,
    detect_stdout_color_depth,
    print_to_stderr,
    run_with_progress,
    stream_to_stdout,
)
from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.engine.validation import validate_choice
from asciikmeans.errors import InputError, UsageError
from asciikmeans.runs.file_system import (
    check_overwrite_allowed,
    get_file_signature,
    open_atomic_writer,
)
from asciikmeans.runs.settings import parse_names
from asciikmeans.runs.shell_quoting import join_command_line, to_path_argument

_WATCH_INTERVAL_SECONDS = 0.2


def run_check_command(options: CommandOptions) -> int:
    paths, grading = list(map(Path, options["paths"])), _parse_grading_options(options)
    if options["json"] and options["format"]:
        raise UsageError("Give --json or --format, not both.")
    is_class = (
        len(paths) > 1
        or options["output"] is not None
        or (paths[0].is_dir() and not options["format"])
    )
    if is_class and (name := next(filter(options.get, ("starter", "watch", "format")), None)):
        raise UsageError(f"--{name} is for one submission, without -o.")
    if options["starter"]:
        _write_starter_file(paths[0])
        if not options["watch"]:
            return 0
    if missing_path := next((path for path in paths if not path.exists()), None):
        raise InputError(f"There is no file '{missing_path}'. Begin one with --starter.")
    if is_class:
        return _grade_class(paths, grading, options)
    if options["watch"]:
        _watch_file(paths[0], grading, options)
    return _check_and_print_report(paths[0], grading, options)


def _parse_grading_options(options: CommandOptions) -> GradingOptions:
    role_names = [role.value for role in FunctionRole]
    required = parse_names(options["require"]) if options["require"] is not None else ()
    return GradingOptions(
        {role: options[role.value] for role in FunctionRole if options[role.value]},
        [FunctionRole(validate_choice("function", name, role_names)) for name in required],
        options["strict"],
    )


def _watch_file(path: Path, grading: GradingOptions, options: CommandOptions) -> NoReturn:
    while True:
        files = [path]
        with suppress(InputError):  # the check reports it
            files += find_project_files(path, read_source(path)).modules
        signatures = [get_file_signature(str(file)) for file in files]
        console = create_console(sys.stdout)
        console.clear()
        try:
            _check_and_print_report(
                path, grading, options, console.height - 2 if console.is_terminal else None
            )
        except InputError as error:  # An editor may have only partly written the file.
            print_to_stderr(str(error))
        print_to_stderr(f"Watching {path.name}: save it to check again. Ctrl+C stops.")
        while [get_file_signature(str(file)) for file in files] == signatures:
            time.sleep(_WATCH_INTERVAL_SECONDS)


def _check_and_print_report(
    path: Path, grading: GradingOptions, options: CommandOptions, max_line_count: int | None = None
) -> int:
    report = run_with_progress("checking", check_path(path, grading))
    if options["json"] or options["format"]:
        text = json.dumps(report.to_json() if options["json"] else report.to_gradescope())
    else:
        text = report.to_text(detect_stdout_color_depth(), max_line_count)
    stream_to_stdout([text, "\n"])
    sys.stdout.flush()
    return 0 if report.passed else 1


def _grade_class(paths: list[Path], grading: GradingOptions, options: CommandOptions) -> int:
    output_path = None if options["output"] is None else Path(options["output"])
    if output_path:
        if output_path.suffix.lower() != ".csv":
            raise UsageError("The grades are a table: the name after -o must end in .csv")
        check_overwrite_allowed(output_path, options["force"])
        if not output_path.absolute().parent.is_dir():
            raise InputError(f"There is no directory '{output_path.parent}'.")
    if not (submissions := list_submissions(paths)):
        raise InputError(f"{paths[0]} has no .py files, notebooks or subdirectories.")
    reports = run_with_progress("grading", grade_class(submissions, grading))
    if output_path:
        with open_atomic_writer(output_path, options["force"]) as file:
            file.write(format_grades_csv(reports))
    if options["json"]:
        print(json.dumps([report.to_json() for report in reports]))
    elif not output_path:
        stream_to_stdout(
            f"{report.status:<9} {report.score:>5g}  {report.file}\n" for report in reports
        )
    counts = Counter(report.status for report in reports)
    summary = (
        f"{counts['pass']} passed, {counts['fail']} failed and {counts['unchecked']} unchecked."
    )
    print_to_stderr(f"Wrote {output_path}: {summary}" if output_path else summary)
    return 0 if all(reports) else 1


def _write_starter_file(path: Path) -> None:
    if path.suffix != ".py":
        raise UsageError("The starter is a Python file: its name must end in .py")
    if path.exists():
        raise InputError(f"{path} exists, and may hold your work. Give the starter a new name.")
    text = (files("asciikmeans.checker") / "files" / "starter.txt").read_text(encoding="utf-8")
    with open_atomic_writer(path, force=False) as file:
        file.write(text.encode())
    watch_command = join_command_line(
        ["asciikmeans", "check", to_path_argument(str(path)), "--watch"]
    )
    print_to_stderr(f"Wrote {path}. Fill it in, beside: {watch_command}")
