"""The default and `replay` commands, which open the player or, without a terminal, print steps."""

import time
from dataclasses import replace
from pathlib import Path

from asciikmeans.cli.console import run_with_progress, stream_to_stdout
from asciikmeans.cli.run_options import (
    open_run_from_options,
    parse_display_options,
    require_enough_points,
)
from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.errors import UsageError
from asciikmeans.exporters.transcript import generate_transcript
from asciikmeans.figures.display import ColorDepth
from asciikmeans.runs.settings import PIPED_DATA
from asciikmeans.text import sanitize_text
from asciikmeans.tui.terminal.detection import acquire_terminal
lazy from asciikmeans.exporters.deck import DEFAULT_FRAME_SIZE
lazy from asciikmeans.renderers.terminal.figure_renderer import render_figure
lazy from asciikmeans.tui.actions import demo
lazy from asciikmeans.tui.player import Player
lazy from asciikmeans.tui.terminal.session import run_player_app
lazy from asciikmeans.views.side_by_side import SideBySideView
lazy from asciikmeans.views.view import ViewContext


def run_play_command(options: CommandOptions, require_saved_run: bool) -> int:
    if options.get("other") is not None:
        return _replay_side_by_side(options)
    run = open_run_from_options(options, require_saved_run)
    if not acquire_terminal():
        display = replace(
            parse_display_options(options, run, frozenset()), color_depth=ColorDepth.NONE
        )
        stream_to_stdout(generate_transcript(require_enough_points(run), display))
        return 0

    player = Player(run, parse_display_options(options, run))
    demo.start_demo(player, options["play"], options["loop"], time.monotonic())
    return run_player_app(player)


def _replay_side_by_side(options: CommandOptions) -> int:
    sources = options["data"], options["other"]
    if sources == (PIPED_DATA, PIPED_DATA):
        raise UsageError("Only one of the two runs can come from standard input.")
    left_run, right_run = (
        require_enough_points(open_run_from_options({**options, "data": source}, True))
        for source in sources
    )
    display = parse_display_options(options, left_run)
    if display.axes != parse_display_options(options, right_run).axes:
        raise UsageError("--axes must name columns that have the same positions in both runs.")
    context = ViewContext(right_run, comparison_run=left_run)
    view = SideBySideView(context, _format_file_titles(*sources))
    if not acquire_terminal():
        for run in view.runs:
            run_with_progress("computing", run.compute_steps())
        run_with_progress("comparing", view.run_pending_jobs(0))
        display = replace(
            parse_display_options(options, left_run, frozenset()), color_depth=ColorDepth.NONE
        )
        figures = (view.build_figure(position, display) for position in range(len(view)))
        stream_to_stdout(
            render_figure(figure, DEFAULT_FRAME_SIZE, display).to_text() + "\n\n"
            for figure in figures
        )
        return 0

    player = Player(left_run, display)
    player.history.push_run(right_run, 0, same_data=False)
    player.history.min_entry_count, player.view = len(player.history.entries), view
    demo.start_demo(player, options["play"], options["loop"], time.monotonic())
    return run_player_app(player)


def _format_file_titles(left_source: str, right_source: str) -> tuple[str, str]:
    """Return the file names, with as many parent directories as it takes to distinguish them."""
    left_parts, right_parts = (
        ("stdin",) if source == PIPED_DATA else Path(source).parts
        for source in (left_source, right_source)
    )
    part_counts = range(1, max(len(left_parts), len(right_parts)) + 1)
    part_count = next((n for n in part_counts if left_parts[-n:] != right_parts[-n:]), 1)
    left_title, right_title = (
        sanitize_text(str(Path(*parts[-part_count:]))) for parts in (left_parts, right_parts)
    )
    return left_title, right_title
