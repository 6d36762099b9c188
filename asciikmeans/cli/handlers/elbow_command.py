"""The `elbow` command, which reports the objective for each k as text, JSON or a plot."""

import json
from pathlib import Path

from asciikmeans.cli.console import print_to_stderr, run_with_progress
from asciikmeans.cli.run_options import (
    open_run_from_options,
    parse_frame_size,
    require_enough_points,
)
from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.errors import UsageError
from asciikmeans.evaluation.choosing_k import ElbowOptions
from asciikmeans.exporters.deck import ExportRequest
from asciikmeans.exporters.formats import (
    VISUAL_SUFFIXES,
    check_output_is_not_run_input,
    validate_export_format,
    write_export,
)
from asciikmeans.exporters.transcript import format_elbow_table
from asciikmeans.figures.display import DisplayOptions, TextLineMode
from asciikmeans.runs.settings import OPTIONS, Settings
from asciikmeans.views.elbow import ElbowView
from asciikmeans.views.view import ViewContext


def run_elbow_command(options: CommandOptions) -> None:
    if any(options[name] for name in ("k", "start", "start_labels")):
        raise UsageError(
            "elbow tries every k, so -k, --start and --start-labels do not apply. Use --max-k."
        )
    settings = Settings.from_options(**{name: options[name] for name in OPTIONS})
    elbow_options = ElbowOptions.from_settings(settings, options["max_k"])
    request = _build_elbow_export_request(options)
    run = require_enough_points(open_run_from_options(options, allow_any_k=True))
    dataset, config = run.get_dataset_at(run.last_position), run.config
    if options["data_seed"] is not None and (dataset.seed is None or run.is_from_file):
        raise UsageError(f"--data-seed does not apply to {dataset.name}, which is not random.")
    criterion = "gap" if options["gap"] else ""
    context = ViewContext(run, run.last_position, elbow_plan=elbow_options, criterion=criterion)
    if request is not None:
        check_output_is_not_run_input(run, request.path)
    view = ElbowView(context)
    result = run_with_progress("working", view.get_job(0).run_remaining())
    if request is not None:
        export = write_export(run, request._replace(view=view, step=result.featured_k - 1))
        print_to_stderr(f"Wrote {request.path}. {run_with_progress('writing', export)}".rstrip())
    if not options["json"]:
        print(f"{format_elbow_table(result, config.objective.name)} (seed {config.seed})")
        return
    summary = {
        "suggested_k": result.suggested_k,
        "best_k": {name: criterion.best_k for name, criterion in result.criteria.items()},
        **({"gap_k": result.gap.best_k} if result.gap else {}),
        "curve": result.to_records(),
        "seed": config.seed,
        "silhouette_sample": result.sample_size,
    }
    print(json.dumps(summary))


def _build_elbow_export_request(options: CommandOptions) -> ExportRequest | None:
    if options["output"] is None:
        if any(options[name] for name in ("frame", "style", "theme", "bare", "force")):
            raise UsageError("--frame, --style, --theme, --bare and --force need -o FILE.")
        return None
    display = DisplayOptions(
        text_line_mode=TextLineMode.NONE if options["bare"] else TextLineMode.ALL,
    )
    request = ExportRequest(
        Path(options["output"]),
        options["force"],
        display,
        parse_frame_size(options),
        is_single_frame=True,
        style=options["style"],
        theme=options["theme"],
    )
    validate_export_format(request, VISUAL_SUFFIXES)
    return request
