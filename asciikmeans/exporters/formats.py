"""This module registers the export formats by file suffix, and validates and runs exports."""

import os
import warnings
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

from asciikmeans.engine.validation import validate_choice
from asciikmeans.errors import InputError, UsageError
from asciikmeans.exporters.deck import (
    ASCII_STYLE,
    PLOT_STYLE,
    ExportRequest,
    SlideDeck,
    build_slide_deck,
)
from asciikmeans.runs.file_system import (
    check_output_is_not_input,
    check_overwrite_allowed,
    is_same_file,
    open_atomic_writer,
)
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import format_flag
from asciikmeans.text import sanitize_text
from asciikmeans.work import Work, run_to_completion, run_with_fixed_progress
lazy from asciikmeans.exporters.html.handout import write_html
lazy from asciikmeans.exporters.pdf import write_pdf
lazy from asciikmeans.exporters.raster import write_gif, write_png
lazy from asciikmeans.exporters.simple_formats import write_asciicast, write_json, write_transcript
lazy from asciikmeans.exporters.sklearn_script import write_sklearn_script
lazy from asciikmeans.exporters.spreadsheet import write_labeled_rows_csv
lazy from asciikmeans.exporters.svg import write_svg
lazy from asciikmeans.exporters.worksheets.markdown import write_markdown_worksheet

_PLOT_FIRST, _ASCII_FIRST = (PLOT_STYLE, ASCII_STYLE), (ASCII_STYLE, PLOT_STYLE)
_VISUAL_FORMAT_OPTIONS = ("frame", "bare", "style", "theme", "present", "overlays", "axes")


class ExportFormat(NamedTuple):
    """An export format describes the writer and the supported options of one file type."""

    # The indirection defers the lazy import of the writer's module until the format is used.
    get_writer: Callable[[], Callable[..., Work[None]]]
    styles: tuple[str, ...] = ()  # the default first; empty if the format has no figures
    is_single_step: bool = False
    is_loadable: bool = False  # the file can be loaded as a run without loss
    extra_options: tuple[str, ...] = ()  # in addition to _VISUAL_FORMAT_OPTIONS and `step`

    @property
    def is_visual(self) -> bool:
        """Whether the writer takes (deck, file), as opposed to (run, request, file)."""
        return bool(self.styles)

    def apply_style(self, deck: SlideDeck, request: ExportRequest) -> SlideDeck:
        return deck.with_style(request.style or self.styles[0], request.theme)

    @property
    def supported_options(self) -> tuple[str, ...]:
        """The output options that have an effect on this format."""
        return (
            *_VISUAL_FORMAT_OPTIONS * self.is_visual,
            *["step"] * self.is_single_step,
            *self.extra_options,
        )

    def write_file(self, *arguments: SlideDeck | Run | ExportRequest | BinaryIO) -> Work[None]:
        yield from self.get_writer()(*arguments)


EXPORT_FORMATS = {
    ".json": ExportFormat(lambda: write_json, is_loadable=True),
    ".html": ExportFormat(lambda: write_html, _PLOT_FIRST, extra_options=("notes",)),
    ".gif": ExportFormat(lambda: write_gif, _ASCII_FIRST),
    ".pdf": ExportFormat(lambda: write_pdf, _PLOT_FIRST, extra_options=("notes",)),
    ".cast": ExportFormat(lambda: write_asciicast, (ASCII_STYLE,)),
    ".png": ExportFormat(lambda: write_png, _ASCII_FIRST, is_single_step=True),
    ".svg": ExportFormat(lambda: write_svg, _PLOT_FIRST, is_single_step=True),
    ".txt": ExportFormat(lambda: write_transcript, extra_options=("overlays", "axes")),
    ".csv": ExportFormat(lambda: write_labeled_rows_csv),
    ".py": ExportFormat(lambda: write_sklearn_script),
    ".md": ExportFormat(lambda: write_markdown_worksheet, extra_options=("no_solution",)),
}
VISUAL_SUFFIXES = [
    suffix for suffix, export_format in EXPORT_FORMATS.items() if export_format.is_visual
]
HANDOUT_SUFFIXES = [
    suffix
    for suffix, export_format in EXPORT_FORMATS.items()
    if export_format.is_visual and not export_format.is_single_step
]


OUTPUT_OPTIONS = tuple(
    {
        name: None
        for export_format in EXPORT_FORMATS.values()
        for name in export_format.supported_options
    }
)


def save(
    run: Run, path: str | os.PathLike[str], *, force: bool = False, style: str | None = None
) -> None:
    """Write a run to a file.

    Parameters
    ----------
    run : Run
        The run to write, as returned by `record`.
    path : str or path-like
        The output file. Its suffix selects the format, and may be any suffix that the ``export``
        command supports. A ``.json`` file can be loaded and replayed.
    force : bool, default=False
        Whether to overwrite an existing file.
    style : {"plot", "ascii"}, optional
        The renderer for a figure. The default is "plot" for ``.pdf``, ``.svg`` and ``.html``, and
        "ascii" for ``.png`` and ``.gif``.
    """
    if not isinstance(run, Run):
        raise UsageError(f"save() needs a Run, not {type(run).__name__}. Create one with record().")
    check_overwrite_allowed(Path(path), force, "force=True")
    if warning := run_to_completion(
        write_export(run, ExportRequest(Path(path), force, style=style))
    ):
        warnings.warn(warning, stacklevel=2)


def write_export(run: Run, request: ExportRequest) -> Work[str]:
    """Write `run` to `request.path`, and return a warning for the user or an empty string.

    Columns that were neither clustered nor selected are omitted.
    """
    check_output_is_not_run_input(run, request.path)
    export_format = validate_export_format(request)
    if not request.is_single_frame:
        yield from run.compute_steps()
    run = run.to_redacted(request.keeps_classes)
    request = request._replace(view=None if request.view is None else request.view.to_redacted())
    if not export_format.is_visual:
        with open_atomic_writer(request.path, request.force) as file:
            yield from export_format.write_file(run, request, file)
        return ""
    deck = yield from build_slide_deck(
        run, request, export_format.is_single_step and not request.every_step
    )
    deck = export_format.apply_style(deck, request)
    if request.every_step:
        yield from _export_each_step(run, deck, request, export_format)
    else:
        with open_atomic_writer(request.path, request.force) as file:
            yield from export_format.write_file(deck, file)
    return deck.format_font_warning()


def validate_export_format(
    request: ExportRequest, suffixes: Collection[str] = EXPORT_FORMATS
) -> ExportFormat:
    """Validate `request` against the allowed `suffixes` and return its format.

    Call this before any long computation, so that an invalid request fails early.
    """
    if request.suffix not in suffixes:
        name = sanitize_text(request.path.name)
        raise UsageError(f"'{name}' must end in one of {' '.join(suffixes)}")
    export_format = EXPORT_FORMATS[request.suffix]
    if request.style is not None and request.style not in export_format.styles:
        style = validate_choice("style", request.style, _PLOT_FIRST)
        others = " ".join(name for name, other in EXPORT_FORMATS.items() if style in other.styles)
        raise UsageError(f"--style {style} does not apply to {request.suffix}. It is for: {others}")
    if request.decimal not in (None, ".", ","):
        raise UsageError(f"--decimal must be dot or comma, not {request.decimal!r}.")
    if not request.every_step:
        check_overwrite_allowed(request.path, request.force)
    return export_format


def check_options_apply(options: Mapping[str, object], suffix: str) -> None:
    """Raise `UsageError` if `options` sets an option that the format for `suffix` ignores."""
    for name in OUTPUT_OPTIONS:
        if (
            options.get(name) not in (None, False)
            and name not in EXPORT_FORMATS[suffix].supported_options
        ):
            supporting_suffixes = " ".join(
                other_suffix
                for other_suffix, export_format in EXPORT_FORMATS.items()
                if name in export_format.supported_options
            )
            raise UsageError(
                f"{format_flag(name)} does not apply to {suffix}. It is for: {supporting_suffixes}"
            )


def build_step_paths(path: Path, step_count: int) -> list[Path]:
    """Return `step_count` variants of `path`, each with a zero-padded step index in its stem."""
    digit_count = max(len(str(step_count - 1)), 2)
    return [path.with_stem(f"{path.stem}-{step:0{digit_count}}") for step in range(step_count)]


def _export_each_step(
    run: Run, deck: SlideDeck, request: ExportRequest, export_format: ExportFormat
) -> Work[None]:
    """Write one file per slide of `run`, after validating all the output paths."""

    paths = build_step_paths(request.path, len(deck.slides))
    for path in paths:
        check_output_is_not_run_input(run, path)
        check_overwrite_allowed(path, request.force)
    for index, (path, slide) in enumerate(zip(paths, deck.slides, strict=True)):
        with open_atomic_writer(path, request.force) as file:
            yield from run_with_fixed_progress(
                deck.get_progress(index),
                export_format.write_file(replace(deck, slides=[slide]), file),
            )


def check_output_is_not_run_input(run: Run, path: Path) -> None:
    """Raise an error if `path` is the data file or the submitted source file of `run`."""
    check_output_is_not_input(run.dataset.source_path, path)
    if (source_path := run.config.algorithm.source_path) and is_same_file(source_path, path):
        raise InputError(f"{sanitize_text(str(path))} is your own code. Choose another name.")
