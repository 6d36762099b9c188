"""Export of runs or marks as an editable lesson file, with a saved run file for each run."""

import os
import re
import textwrap
from collections.abc import Container, Iterator, Mapping, Sequence
from copy import copy
from pathlib import Path

import tomlkit
from tomlkit.items import Table

from asciikmeans.errors import UsageError
from asciikmeans.exporters.deck import ExportRequest
from asciikmeans.exporters.formats import check_output_is_not_run_input, write_export
from asciikmeans.figures.display import DisplayOptions
from asciikmeans.lessons.document import LESSON_FORMAT_VERSION
from asciikmeans.lessons.marks import Mark
from asciikmeans.lessons.markup import escape_markup
from asciikmeans.lessons.scene_titles import (
    format_marks_title,
    format_run_title,
    number_duplicate_titles,
)
from asciikmeans.lessons.stops import MAX_CAPTION_LENGTH
from asciikmeans.rich_text import RichText
from asciikmeans.runs.file_system import check_overwrite_allowed, open_atomic_writer
from asciikmeans.runs.run import Run
from asciikmeans.views.view_registry import VIEWS
from asciikmeans.work import Work

SavedRunPaths = dict[Run, Path]


def write_lesson_from_runs(
    runs: Sequence[Run], display: DisplayOptions, path: Path, force: bool
) -> Work[SavedRunPaths]:
    """Write a lesson to `path` with one scene per run, and return the paths of the saved runs."""
    captions = {note for run in runs for note in run.notes.items()}
    run_paths = yield from _save_lesson_runs(runs, captions, ExportRequest(path, force))
    scenes = [_build_full_run_scene(run, run_paths, display) for run in runs]
    _write_lesson_file(scenes, path, force)
    return run_paths


def write_lesson_from_marks(marks: Sequence[Mark], path: Path, force: bool) -> Work[SavedRunPaths]:
    """Write a lesson to `path` with one stop per mark, and return the paths of the saved runs."""
    runs = [run for mark in marks for run in mark.runs_to_save]
    captions = {(mark.stop_number, mark.displayed_caption) for mark in marks if mark.is_note}
    keeps_classes = any(VIEWS[mark.scene_fields["view"]].shows_classes for mark in marks)
    request = ExportRequest(path, force, keeps_classes=keeps_classes)
    run_paths = yield from _save_lesson_runs(list(dict.fromkeys(runs)), captions, request)
    write_marked_scenes(marks, run_paths, path, force)
    return run_paths


def write_marked_scenes(
    marks: Sequence[Mark], run_paths: SavedRunPaths, path: Path, force: bool
) -> None:
    """Write only the lesson file for `marks`, whose runs are already saved at `run_paths`."""
    _write_lesson_file(
        [
            _build_marked_scene(group, run_paths, path.parent)
            for group in _group_marks_by_scene(marks)
        ],
        path,
        force,
    )


def _save_lesson_runs(
    runs: Sequence[Run], captions: set[tuple[int, str]], request: ExportRequest
) -> Work[SavedRunPaths]:
    """Save each of `runs` in the directory of `request.path`, under an unused name.

    Notes that appear in `captions` as (position, text) are omitted, because the lesson file has
    them.
    """
    path, force = request.path, request.force
    if path.suffix.lower() != ".toml":
        raise UsageError(f"The lesson file name {path.name!r} must end in .toml")
    for run in runs:
        check_output_is_not_run_input(run, path)
    check_overwrite_allowed(path, force)
    candidate_paths = (path.with_name(f"{path.stem}-{number}.json") for number in range(1, 10**9))
    run_paths = {}
    for run in runs:
        run_paths[run] = next(
            candidate for candidate in candidate_paths if not os.path.lexists(candidate)
        )
        yield from run.compute_steps()
        run_copy = copy(run)
        run_copy.notes = dict(run.notes.items() - captions)
        yield from write_export(run_copy, request._replace(path=run_paths[run], force=False))
    return run_paths


def _write_lesson_file(scenes: list[Table], path: Path, force: bool) -> None:
    titles = number_duplicate_titles(str(scene["title"]) for scene in scenes)
    for scene, title in zip(scenes, titles, strict=True):
        scene["title"] = title
    document, scene_tables = tomlkit.document(), tomlkit.aot()
    scene_tables.extend(scenes)
    document.update(version=LESSON_FORMAT_VERSION, title=path.stem, scene=scene_tables)
    with open_atomic_writer(path, force) as file:
        file.write(tomlkit.dumps(document).encode())


def _build_full_run_scene(run: Run, run_paths: SavedRunPaths, display: DisplayOptions) -> Table:
    captions = _build_captions_table(
        {stop: _format_caption(note) for stop, note in run.notes.items()}
    )
    if not run.notes:
        captions.add(tomlkit.comment('last = "After {iterations} iterations the SSE is {sse}."'))
    scene = tomlkit.table()
    scene.update(
        title=format_run_title(run),
        data=_format_relative_path(run_paths[run]),
        overlays=display.overlay_names,
        stops=tomlkit.string("all").comment(f"or a list of steps from 0 to {run.last_position}"),
        captions=captions,
    )
    return scene


def _group_marks_by_scene(marks: Sequence[Mark]) -> Iterator[list[Mark]]:
    """Yield groups of consecutive `marks` with equal runs and fields, and increasing stops."""
    group: list[Mark] = []
    for mark in marks:
        if group and not (mark[:2] == group[-1][:2] and mark.stop_number > group[-1].stop_number):
            yield group
            group = []
        group.append(mark)
    yield group


def _build_marked_scene(marks: list[Mark], run_paths: SavedRunPaths, directory: Path) -> Table:
    first_mark, scene = marks[0], tomlkit.table()
    captions = {
        mark.stop_number: _format_caption(mark.caption, mark.placeholder_values)
        for mark in marks
        if mark.caption
    }
    scene["title"] = format_marks_title(marks)
    if first_mark.is_text:
        scene["text"] = captions.get(first_mark.stop_number, "")
        return scene
    if first_mark.is_image:
        image_path = Path(first_mark.runs[0].settings.data)
        is_sibling = image_path.parent == directory.absolute()
        scene["image"] = _format_relative_path(image_path) if is_sibling else str(image_path)
    else:
        scene["data"] = _format_relative_path(run_paths[first_mark.runs[0]])
    scene.update(first_mark.scene_fields)
    if len(first_mark.runs) > 1:
        scene["versus"] = tomlkit.inline_table().append(
            "data", _format_relative_path(run_paths[first_mark.runs[1]])
        )
    scene["stops"] = [mark.stop_number for mark in marks]
    if captions:
        scene["captions"] = _build_captions_table(captions)
    return scene


def _format_relative_path(path: Path) -> str:
    return f"./{path.name}"  # "./" prevents the expansion of a leading "~"


def _build_captions_table(captions: Mapping[int, str | list[str]]) -> Table:
    table = tomlkit.table()
    table.update({str(stop): captions[stop] for stop in sorted(captions)})
    return table


def _format_caption(caption: str, placeholder_names: Container[str] = ()) -> str | list[str]:
    """Return the lesson text for `caption`, as a list of parts if it exceeds the length limit."""
    if isinstance(caption, RichText):
        return caption.source
    source = _escape_caption(caption, placeholder_names)
    if len(source) <= MAX_CAPTION_LENGTH:
        return source
    # Escaping at most doubles the length.
    max_length = MAX_CAPTION_LENGTH if source == caption else MAX_CAPTION_LENGTH // 2
    parts = textwrap.wrap(caption, max_length, break_on_hyphens=False)
    return [_escape_caption(part, placeholder_names) for part in parts]


def _escape_caption(text: str, placeholder_names: Container[str]) -> str:
    """Escape the markup and the braces in `text`, except in the given placeholders."""

    def escape_braces(match: re.Match[str]) -> str:
        name = (match[1] or "").replace("\\_", "_")
        if name in placeholder_names:
            return f"{{{name}}}"
        return match[0].replace("{", "{{").replace("}", "}}")

    return re.sub(r"\{((?:\w|\\_)+)\}|[{}]", escape_braces, escape_markup(text))
