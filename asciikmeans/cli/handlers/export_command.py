"""The `export` command, which writes a run, an exam question or class sheets."""

from dataclasses import replace
from pathlib import Path

from asciikmeans.cli.console import print_to_stderr, run_with_progress
from asciikmeans.cli.run_options import (
    open_run_from_options,
    parse_display_options,
    parse_frame_size,
    require_enough_points,
)
from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.engine.options import make_integer_parser
from asciikmeans.engine.validation import validate_choice
from asciikmeans.errors import InputError, UsageError
from asciikmeans.exporters.deck import ExportRequest
from asciikmeans.exporters.formats import (
    OUTPUT_OPTIONS,
    build_step_paths,
    check_options_apply,
    check_output_is_not_run_input,
    validate_export_format,
    write_export,
)
from asciikmeans.figures.display import DisplayOptions, TextLineMode, parse_overlays
from asciikmeans.runs.data_sources import generate_seed
from asciikmeans.runs.file_system import check_overwrite_allowed
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import OPTIONS, format_flag, parse_names
lazy from asciikmeans.datasets.builtin.exercises import MAX_COPIES
lazy from asciikmeans.exporters.worksheets.extra_questions import EXTRA_QUESTIONS
lazy from asciikmeans.exporters.worksheets.pdf_files import (
    get_output_paths,
    write_class_sheets,
    write_exam_question,
)
lazy from asciikmeans.exporters.worksheets.worksheet import replace_search_with_single_run


def run_export_command(options: CommandOptions) -> None:
    if options["copies"]:
        _export_class_sheets(options)
    elif options["ask"] is not None:
        raise UsageError("--ask is for: export exercise --copies 30 --ask silhouette -o sheets.pdf")
    elif options["worksheet"]:
        _export_exam_question(options)
    else:
        _export_run(options)


def _export_run(options: CommandOptions) -> None:
    text_line_mode = TextLineMode.NONE if options["bare"] else TextLineMode.ALL
    request = ExportRequest(
        Path(options["output"]),
        options["force"],
        DisplayOptions(text_line_mode=text_line_mode),
        size=parse_frame_size(options),
        step=_parse_step_option(options["step"]),
        every_step=options["step"] == "all",
        includes_solution=not options["no_solution"],
        decimal=options["decimal"],
        style=options["style"],
        theme=options["theme"],
        text_overlays=parse_overlays(options["overlays"] or ""),
    )
    validate_export_format(request)
    check_options_apply(options, request.suffix)
    run = require_enough_points(
        open_run_from_options(options, exports_csv=request.suffix == ".csv")
    )
    if request.suffix == ".md":
        run = _omit_default_search(run, options)
    display = replace(parse_display_options(options, run), text_line_mode=text_line_mode)
    if warning := run_with_progress(
        "writing", write_export(run, request._replace(display=display))
    ):
        print_to_stderr(warning)
    output_description = str(request.path)
    if request.every_step:
        first_path, *_, last_path = build_step_paths(request.path, run.last_position + 1)
        output_description = f"{first_path} to {last_path.name}"
    print_to_stderr(f"Wrote {output_description} (seed {run.config.seed}).")


def _parse_step_option(text: str | None) -> int | None:
    try:
        return None if text is None or text == "all" else make_integer_parser(0)(text)
    except InputError as error:
        raise UsageError(f"--step: {error} Or give all.") from None


def _export_exam_question(options: CommandOptions) -> None:
    if Path(options["output"]).suffix.lower() != ".pdf":
        raise UsageError("--worksheet is for a .pdf file. A .md file is a worksheet without it.")
    for name in OUTPUT_OPTIONS:
        if name != "no_solution" and options.get(name) not in (None, False):
            raise UsageError(f"{format_flag(name)} does not apply to --worksheet. Leave it out.")
    request = _build_worksheet_request(options)
    run = _omit_default_search(require_enough_points(open_run_from_options(options)), options)
    for path in get_output_paths(request):
        check_output_is_not_run_input(run, path)
    if warning := run_with_progress("writing", write_exam_question(run, request)):
        print_to_stderr(warning)
    _report_worksheet_files(request, run.config.seed)


def _export_class_sheets(options: CommandOptions) -> None:
    if options["data"] != "exercise" or Path(options["output"]).suffix.lower() != ".pdf":
        raise UsageError("--copies is for: export exercise --copies 30 -o sheets.pdf")
    if options["copies"] > MAX_COPIES:
        raise UsageError(f"--copies exceeds the limit of {MAX_COPIES}.")
    for name in (*OPTIONS, "code", "assign", "update", "worksheet", *OUTPUT_OPTIONS):
        is_given = options.get(name) is not None and (name in OPTIONS or options[name] is not False)
        if is_given and name not in ("k", "seed", "metric", "no_solution"):
            raise UsageError(
                f"{format_flag(name)} does not apply to --copies, "
                "which takes -k, --seed, --metric and --ask."
            )
    question_names = [
        validate_choice("--ask question", name, EXTRA_QUESTIONS)
        for name in (() if options["ask"] is None else parse_names(options["ask"]))
    ]
    request = _build_worksheet_request(options)
    seed = generate_seed() if options["seed"] is None else options["seed"]
    work = write_class_sheets(
        request,
        sheet_count=options["copies"],
        k=2 if options["k"] is None else options["k"],
        metric_name="euclidean" if options["metric"] is None else options["metric"],
        question_names=question_names,
        seed=seed,
    )
    run_with_progress("writing", work)
    _report_worksheet_files(request, seed)


def _omit_default_search(run: Run, options: CommandOptions) -> Run:
    """Return `run` without the search that a file gets by default, unless `options` request it."""
    return run if options["best"] or options["rescue"] else replace_search_with_single_run(run)


def _build_worksheet_request(options: CommandOptions) -> ExportRequest:
    """Return the request for a PDF and its key, after checking that both may be written."""
    request = ExportRequest(
        Path(options["output"]), options["force"], includes_solution=not options["no_solution"]
    )
    for path in get_output_paths(request):
        check_overwrite_allowed(path, request.force)
    return request


def _report_worksheet_files(request: ExportRequest, seed: int) -> None:
    print_to_stderr(f"Wrote {' and '.join(map(str, get_output_paths(request)))} (seed {seed}).")
