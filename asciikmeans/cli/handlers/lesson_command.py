"""The `lesson` command, which lists, plays, prints, exports or copies lessons."""

import time
from pathlib import Path

from asciikmeans.cli.console import (
    print_name_table,
    print_to_stderr,
    run_with_progress,
    stream_to_stdout,
)
from asciikmeans.cli.run_options import parse_display_options, parse_frame_size
from asciikmeans.cli.shared_options import CommandOptions
from asciikmeans.errors import UsageError
from asciikmeans.exporters.deck import ExportRequest
from asciikmeans.exporters.formats import (
    HANDOUT_SUFFIXES,
    check_options_apply,
    check_output_is_not_run_input,
    validate_export_format,
)
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.lessons.lesson import Lesson
from asciikmeans.lessons.loader import load_builtin_titles, open_lesson
from asciikmeans.lessons.outline import read_outline
from asciikmeans.runs.file_system import check_overwrite_allowed, open_atomic_writer
from asciikmeans.text import join_with_and, sanitize_text
from asciikmeans.tui.terminal.detection import acquire_terminal
lazy from asciikmeans.lessons.bundle import write_editable_copy, write_zip_archive
lazy from asciikmeans.tui.actions import demo
lazy from asciikmeans.tui.actions.lesson_actions import open_lesson_menu, start_lesson
lazy from asciikmeans.tui.player import Player
lazy from asciikmeans.tui.presenter_screen import PresenterScreen
lazy from asciikmeans.tui.presenter_state import read_presenter_state
lazy from asciikmeans.tui.terminal.presenter_app import PresenterApp
lazy from asciikmeans.tui.terminal.session import run_player_app

_COPY_SUFFIXES = (".toml", ".zip")
_RENDERING_OPTIONS = ("frame", "style", "overlays", "axes", "present")


def run_lesson_command(options: CommandOptions) -> int:
    name, size = options["name"], parse_frame_size(options)
    if options["presenter"]:
        other_options = ("output", "list", "play", "loop", "notes", "force", *_RENDERING_OPTIONS)
        _reject_options(options, other_options, "does not apply to --presenter")
        return _run_presenter(options, size[0])
    if options["output"] and not name:
        raise UsageError("Name the lesson to write: asciikmeans lesson intro -o intro.html")
    if options["output"]:
        _reject_options(options, ("play", "loop", "list"), "does not apply to -o")
    else:
        _reject_options(options, ("notes", "force", "style"), "needs -o FILE")
    if options["list"] or (not name and not acquire_terminal()):
        print_name_table(load_builtin_titles())
    elif options["output"] and Path(options["output"]).suffix.lower() in _COPY_SUFFIXES:
        _write_copy(options, Path(options["output"]))
    elif options["output"]:
        request = ExportRequest(Path(options["output"]), options["force"], size=size)
        _write_handout(options, request._replace(style=options["style"], theme=options["theme"]))
    elif acquire_terminal():
        return _play_lesson(_open_lesson_from_options(options, prepare_all_scenes=False), options)
    else:
        slides = _open_lesson_from_options(options).to_slide_deck(size, ColorDepth.NONE).slides
        stream_to_stdout(slide.render_frame(size).to_text() + "\n\n" for slide in slides)
    return 0


def _reject_options(options: CommandOptions, names: tuple[str, ...], reason: str) -> None:
    for name in names:
        if options[name]:
            raise UsageError(f"--{name} {reason}.")


def _open_lesson_from_options(options: CommandOptions, prepare_all_scenes: bool = True) -> Lesson:
    """Open the lesson named in `options`, overriding each scene's display options with them."""
    name = options["name"] or "intro"
    lesson = run_with_progress("preparing", open_lesson(name, is_shared=bool(options["output"])))
    for scene_number, entry in enumerate(lesson.entries, 1):
        for warning in entry.job.result.warnings if entry.job.result else ():
            print_to_stderr(f'{name}, scene {scene_number} ("{entry.title}"): {warning}')
    lesson = lesson.with_display_options(
        lambda scene: parse_display_options(
            options, scene.run, scene.display.overlays, scene.display
        )
    )
    if prepare_all_scenes or options["axes"]:  # --axes must be valid for every scene.
        run_with_progress("preparing", lesson.prepare_scenes())
    return lesson


def _write_handout(options: CommandOptions, request: ExportRequest) -> None:
    if request.suffix not in HANDOUT_SUFFIXES:
        suffixes = " ".join([*HANDOUT_SUFFIXES, *_COPY_SUFFIXES])
        raise UsageError(f"'{sanitize_text(request.path.name)}' must end in one of {suffixes}")
    export_format = validate_export_format(request)
    check_options_apply(options, request.suffix)
    lesson = _open_lesson_from_options(options)
    for scene in lesson.scenes:
        check_output_is_not_run_input(scene.run, request.path)
    deck = lesson.to_slide_deck(request.size, with_notes=options["notes"])
    deck = export_format.apply_style(deck, request)
    with open_atomic_writer(request.path, request.force) as file:
        run_with_progress("writing", export_format.write_file(deck, file))
    print_to_stderr(f"Wrote {request.path}. {deck.format_font_warning()}".rstrip())


def _write_copy(options: CommandOptions, path: Path) -> None:
    suffix, force = path.suffix.lower(), options["force"]
    _reject_options(options, (*_RENDERING_OPTIONS, "theme"), f"does not apply to {suffix}")
    check_overwrite_allowed(path, force)
    _open_lesson_from_options(options, prepare_all_scenes=False)  # This validates a lesson file.
    outline = read_outline(options["name"])
    if suffix == ".toml":
        names = run_with_progress("writing", write_editable_copy(outline, path, force))
        file_note = f" Beside it, it needs {join_with_and(names, 8)}." if names else ""
        print_to_stderr(f"Wrote {path}, with any speaker notes.{file_note}")
        return
    with_notes = options["notes"]
    names = run_with_progress("writing", write_zip_archive(outline, path, force, with_notes))
    file_note = f" and complete copies of {join_with_and(names, 8)}" if names else ""
    print_to_stderr(
        f"Wrote {path}. It holds the lesson{file_note}. Speaker notes are "
        + ("included." if with_notes else "omitted; --notes includes them.")
    )


def _run_presenter(options: CommandOptions, width: int) -> int:
    """Follow the running lesson or, without a terminal, print its current stop `width` wide."""
    screen = PresenterScreen(read_outline(options["name"]).title if options["name"] else None)
    if not acquire_terminal():
        screen.set_state(read_presenter_state(screen.lesson_title))
        stream_to_stdout([screen.format_text(width, time.time()) + "\n"])
        return 0
    app = PresenterApp(screen, options["theme"] or DisplayOptions().theme)
    app.run()
    return app.return_code or 0


def _play_lesson(lesson: Lesson, options: CommandOptions) -> int:
    player = Player(lesson.entries[0].scene.run, lesson.entries[0].scene.display)
    start_lesson(player, lesson)
    demo.start_demo(player, options["play"], options["loop"], time.monotonic())
    if not (options["name"] or options["play"]):
        open_lesson_menu(player)
    return run_player_app(player)
