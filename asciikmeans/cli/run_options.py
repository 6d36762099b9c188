"""Conversion of command-line options to a run, display options and a frame size."""

from dataclasses import replace

from asciikmeans.cli.console import print_to_stderr, run_with_progress
from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.errors import InputError, UsageError
from asciikmeans.evaluation.variance import find_variance_imbalance
from asciikmeans.explanations.step_explanations import describe_variance_imbalance
from asciikmeans.figures.display import DEFAULT_OVERLAYS, DisplayOptions, parse_axes, parse_overlays
from asciikmeans.runs.factory import open_run
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import OPTIONS, Settings, parse_names, parse_size
lazy from asciikmeans.checker.submission_algorithm import load_submission_algorithm

_MAX_FRAME_SIZE = (400, 120)


def open_run_from_options(
    options: CommandOptions,
    require_saved_run: bool = False,
    allow_any_k: bool = False,
    exports_csv: bool = False,
) -> Run:
    """Open the run that `options` describe, and print notes about its data to standard error."""
    data = options["data"]
    settings = Settings.from_options(
        data or "grid", **{name: options.get(name) for name in OPTIONS}
    )
    if data == "":
        raise UsageError("DATA is empty. Name a file or a dataset, or leave it out.")
    names = {role: options.get(role) for role in ("assign", "update")}
    if options.get("code") is not None:
        settings = replace(settings, code=load_submission_algorithm(options["code"], names))
    elif any(names.values()):
        raise UsageError("--assign and --update name functions in the file of --code.")
    run = run_with_progress(
        "reading",
        open_run(settings, require_saved_run, ignore_k=allow_any_k, exports_csv=exports_csv),
    )
    for note in run.dataset.notes:
        print_to_stderr(note)
    if run.uses_default_k and not allow_any_k:
        print_to_stderr(
            f"k={run.config.k} is only a default. Set it with -k, or see 'asciikmeans elbow'."
        )
    if not run.is_from_file and (imbalance := find_variance_imbalance(run.dataset)):
        print_to_stderr(f"{describe_variance_imbalance(imbalance)} Try --standardize.")
    return run


def require_enough_points(run: Run) -> Run:
    """Return `run`, or raise InputError if it has too few points to cluster."""
    if not run.has_steps:
        raise InputError("There are too few points to cluster. Open it in a terminal to add some.")
    return run


def parse_display_options(
    options: CommandOptions,
    run: Run,
    overlays: frozenset[str] = DEFAULT_OVERLAYS,
    base: DisplayOptions | None = None,
) -> DisplayOptions:
    """Return `base` with `options` applied. `overlays` is the default for `--overlays`."""
    display = base or DisplayOptions()
    return replace(
        display,
        overlays=overlays if options["overlays"] is None else parse_overlays(options["overlays"]),
        theme=options["theme"] or display.theme,
        present=options["present"] or display.present,
        axes=(options["axes"] and parse_axes(parse_names(options["axes"]), run.dataset.columns))
        or display.axes,
    )


def parse_frame_size(options: CommandOptions) -> tuple[int, int]:
    """Return the validated `--frame` option as (width, height) in cells."""
    try:
        width, height = parse_size(options["frame"] or "80x24")
    except InputError as error:
        raise UsageError(f"--frame: {error}") from None
    if not (40 <= width <= _MAX_FRAME_SIZE[0] and 12 <= height <= _MAX_FRAME_SIZE[1]):
        raise UsageError("--frame: the limits are 40x12 and {}x{}.".format(*_MAX_FRAME_SIZE))
    return width, height
