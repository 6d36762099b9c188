"""Construction of a `Scene`, including its computed run, from the fields of a lesson file."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from asciikmeans.errors import InputError, suggest_close_match
from asciikmeans.evaluation.choosing_k import ElbowOptions
from asciikmeans.figures.display import DisplayOptions, parse_axes, parse_overlays
from asciikmeans.lessons.fields import (
    OPTION_FIELD_TYPES,
    format_option_value,
    parse_settings_fields,
    prefix_errors,
    resolve_lesson_path,
    validate_fields,
)
from asciikmeans.lessons.lesson import Scene
from asciikmeans.lessons.migration import migrate_scene
from asciikmeans.lessons.stops import build_stops
from asciikmeans.renderers.terminal.canvas.text_layout import measure_text_width, wrap_text
from asciikmeans.runs.factory import open_run
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import Settings
from asciikmeans.text import sanitize_text
from asciikmeans.views.ground_truth import GROUND_TRUTH_METHOD
from asciikmeans.views.view import View, ViewContext
from asciikmeans.views.view_registry import VIEWS
from asciikmeans.work import Work

# A longer caption shrinks the plot only at its own stop, not throughout the scene.
_MAX_RESERVED_CAPTION_LENGTH = 320

_SCENE_FIELD_TYPES = {
    "title": str,
    "view": str,
    "overlays": list[str] | str,
    "axes": list[str | int],
    "present": bool,
    "as_points": bool,
    "numbers": bool,
    "squared": bool,
    "part": str,
    "text": str | Annotated[list[str], msgspec.Meta(min_length=1)],
    "notes": str | dict[str, str],
    "point": int,
    "centroid": int,
    "step": Annotated[int, msgspec.Meta(ge=0)],
    "page": Annotated[int, msgspec.Meta(ge=1)],
    "max_k": int,
    "criterion": str,
    "method": str,
    "radius": Annotated[float, msgspec.Meta(gt=0)],
    "versus": dict[str, Any],
    "stops": list[int | Literal["last"]] | Literal["all"],
    "play": list[int | Literal["last"]],
    "image": str,
    "captions": dict[str, str | list[str]],
}


def _compute_scene_run(settings: Settings) -> Work[Run]:
    run = yield from open_run(settings, default_seed=1)  # a fixed seed makes lessons reproducible
    yield from run.compute_steps()
    return run


def build_scene(
    raw_fields: dict[str, Any], directory: Path, version: int | None, is_shared: bool
) -> Work[Scene]:
    """Validate `raw_fields`, migrate them from format `version`, and build the scene.

    Data paths are relative to `directory`. `is_shared` redacts the data for a handout: see
    `Dataset.redact`.
    """
    fields = validate_fields(raw_fields, _SCENE_FIELD_TYPES | OPTION_FIELD_TYPES)
    if "versus" in fields:
        with prefix_errors("versus"):
            fields["versus"] = validate_fields(fields["versus"], OPTION_FIELD_TYPES)
    with prefix_errors("data and options"):
        fields = yield from migrate_scene(fields, directory, version)
    if not sanitize_text(fields.get("title", "")):
        raise InputError("title: every scene needs one.")
    options = parse_settings_fields(fields, directory)
    if "image" in fields:
        if options:
            raise InputError("image: a scene has either an image, or data and options.")
        options = {"data": resolve_lesson_path(fields["image"], directory), "k": 1}
    settings = Settings.from_options(**options)
    with prefix_errors("data and options"):
        run = yield from _compute_scene_run(settings)
    view = yield from _build_scene_view(fields, settings, run, directory)
    view = view.to_redacted() if is_shared else view

    display = DisplayOptions(
        title=sanitize_text(fields["title"]),
        present=fields.get("present", False),
        as_points=fields.get("as_points", False),
        show_numbers_panel=fields.get("numbers"),
        squared=fields.get("squared", False),
        marked_row=fields["point"] - 1 if "point" in fields else None,
    )
    if "overlays" in fields:
        with prefix_errors("overlays"):
            display = replace(
                display, overlays=parse_overlays(format_option_value(fields["overlays"]))
            )
    if "axes" in fields:
        display = replace(
            display, axes=parse_axes(tuple(map(str, fields["axes"])), run.dataset.columns)
        )
    stops, warnings = yield from build_stops(fields, view)
    captions = (stop.caption for stop in stops if len(stop.caption) <= _MAX_RESERVED_CAPTION_LENGTH)
    longest_caption = max(
        captions,
        key=lambda caption: (len(wrap_text(caption, 58)), measure_text_width(caption)),
        default="",
    )
    display = replace(display, reserved_caption=longest_caption)
    return Scene(display.title, run, view, display, stops, warnings)


def _build_scene_view(
    fields: dict[str, Any], settings: Settings, run: Run, directory: Path
) -> Work[View]:
    view_class = _resolve_view_class(fields)
    elbow_options = ElbowOptions.from_settings(settings, fields.get("max_k"))
    context = ViewContext(
        run,
        position=min(fields.get("step", 0), run.last_position),
        elbow_plan=elbow_options,
        criterion=fields.get("criterion", ""),
        comparison_method=fields.get("method", GROUND_TRUTH_METHOD),
        radius=fields.get("radius"),
    )
    if "versus" in fields:
        with prefix_errors("versus"):
            changes = parse_settings_fields(fields["versus"], directory)
            if "seed" in changes and "data" not in changes and run.dataset.seed is not None:
                changes.setdefault("data_seed", run.dataset.seed)
            context = ViewContext(
                (yield from _compute_scene_run(settings.with_overrides(**changes))),
                comparison_run=run,
            )
    with prefix_errors("view"):
        view = view_class(context)
        view.page_index = fields.get("page", view.page_index + 1) - 1
        if view.is_search:
            yield from view.run_pending_jobs(0)
    return view


def _resolve_view_class(fields: dict[str, Any]) -> type[View]:
    """Return the view class that `fields` names or implies, rejecting fields of other views."""
    implied_names = (
        view.name
        for view in VIEWS.values()
        if {"versus", "method", "text", "image"} & fields.keys() & set(view.scene_fields)
    )
    name = fields.get("view", next(implied_names, "run"))
    if name not in VIEWS:
        suggestion = suggest_close_match(name, VIEWS) or f" Choose from {', '.join(VIEWS)}."
        raise InputError(f"view: there is no view '{name}'.{suggestion}")
    view_class = VIEWS[name]
    if ("versus" in fields) != ("versus" in view_class.scene_fields):
        raise InputError("versus: it holds the second run's options in a side-by-side view.")
    if "max_k" in fields and ("max_k" not in view_class.scene_fields or fields["max_k"] < 1):
        raise InputError("max_k: it is the largest k of an elbow view, from 1.")
    if view_class.is_text != ("text" in fields) or (view_class.is_text and "captions" in fields):
        raise InputError("text: a scene has either text, or a view with captions.")
    if "play" in fields and (view_class.is_search or view_class.is_text):
        raise InputError("play: it is for a view that shows the steps of a run.")
    for field in fields.keys() - set(view_class.scene_fields):
        if accepting_views := [view.name for view in VIEWS.values() if field in view.scene_fields]:
            raise InputError(f"{field}: it is for the view {' or '.join(accepting_views)}.")
    return view_class
