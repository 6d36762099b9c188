"""Resolution of the DATA argument to a dataset or a saved run."""

import random
from dataclasses import replace
from pathlib import Path

import numpy as np

from asciikmeans.datasets.builtin import catalog, grids, shapes
from asciikmeans.datasets.dataset import Dataset, generate_column_names
from asciikmeans.datasets.readers.byte_input import is_existing_input, is_regular_input
from asciikmeans.datasets.readers.zip_archive import parse_member_path
from asciikmeans.datasets.typed_points import is_inline_points, parse_points
from asciikmeans.engine.validation import validate_points
from asciikmeans.errors import InputError, UsageError, suggest_close_match
from asciikmeans.runs.config import DEFAULT_K
from asciikmeans.runs.file_system import resolve_source
from asciikmeans.runs.run import Run
from asciikmeans.runs.settings import FILE_OPTIONS, PIPED_DATA, Settings, format_flag
from asciikmeans.text import sanitize_text
from asciikmeans.work import Work
lazy from asciikmeans.datasets.builtin.exercises import generate_exercise
lazy from asciikmeans.datasets.images import is_image, read_image
lazy from asciikmeans.datasets.inference.image_rows import with_tile_size
lazy from asciikmeans.datasets.readers.dispatch import read_dataset
lazy from asciikmeans.datasets.readers.table import ReadOptions
lazy from asciikmeans.runs.serialization.reader import read_run, read_source_bytes

K_DEPENDENT_DATASETS = ("grid", "exercise")  # built-in data whose points may change with k
_DATA_OPTIONS = ("size", "density", "points", "pixels", *FILE_OPTIONS)


def generate_seed(excluded_seed: int | None = None) -> int:
    """Return a random seed of at most four digits, for easy typing, other than `excluded_seed`."""
    seed = random.randrange(1, 10_000)
    return generate_seed(excluded_seed) if seed == excluded_seed else seed


def is_builtin_dataset(data: str) -> bool:
    return data in catalog.get_dataset_descriptions()


def is_data_file(data: str) -> bool:
    """Return whether `data` is the path of a table or an image, and not of a saved run."""
    is_file = not is_builtin_dataset(data) and is_regular_input(data)
    return is_file and not _is_saved_run(read_source_bytes(data))


def load_builtin_dataset(settings: Settings) -> Dataset:
    """Load or generate the built-in dataset `settings.data`, rejecting inapplicable options."""
    name = settings.data
    seed = settings.seed if settings.data_seed is None else settings.data_seed
    assert seed is not None, "the seed is drawn when the data is opened"
    if name == "grid":
        _check_applicable_options(settings, "size", "density")
        density = grids.DEFAULT_GRID_DENSITY if settings.density is None else settings.density
        k = settings.k or len(settings.start or ()) or DEFAULT_K
        return grids.generate_random_grid(
            settings.size or grids.DEFAULT_GRID_SIZE, density, k, seed
        )
    if name == "blank":
        _check_applicable_options(settings, "size")
        return grids.create_blank_grid(settings.size or grids.DEFAULT_GRID_SIZE)
    if name in shapes.SHAPES:
        _check_applicable_options(settings, "points")
        return shapes.generate_shape_dataset(name, settings.points, seed)
    if name in catalog.MEASURED_DATASETS:
        _check_applicable_options(settings, "columns", "truth", "names")
        return catalog.load_measured_dataset(name, settings.columns, settings.truth, settings.names)
    _check_applicable_options(settings)
    if name in catalog.MEDIA_DATASETS:
        return catalog.MEDIA_DATASETS[name][1]()
    if name == "exercise":
        return generate_exercise(settings.k, seed)
    return catalog.load_example(name)


def open_data(
    settings: Settings, require_saved_run: bool, default_seed: int, exports_csv: bool
) -> Work[Run | tuple[Dataset, Settings]]:
    """Open `settings.data` as a saved run, or as a dataset paired with seeded settings.

    A saved run is returned only if `settings` changes none of its options. Otherwise its points are
    returned for clustering again. `default_seed` applies if `settings.seed` is None,
    `require_saved_run` rejects all other data, and `exports_csv` permits `--decimal` for any data.
    """
    seeded_settings = (
        settings if settings.seed is not None else replace(settings, seed=default_seed)
    )
    data = settings.data
    # `--decimal` applies to a CSV export even if the input is not a table.
    input_settings = replace(settings, decimal=None) if exports_csv else settings
    if not require_saved_run and data != PIPED_DATA:
        if is_builtin_dataset(data):
            return load_builtin_dataset(
                replace(input_settings, seed=seeded_settings.seed)
            ), seeded_settings
        if not (parse_member_path(data) or is_existing_input(data)):
            return _parse_inline_dataset(input_settings), seeded_settings

    content = read_source_bytes(data)
    name = "stdin" if data == PIPED_DATA else sanitize_text(Path(data).name)
    # Like standard input, a named pipe cannot be read twice.
    source = data if is_regular_input(data) else PIPED_DATA
    if require_saved_run or _is_saved_run(content):
        _check_applicable_options(input_settings)
        run = yield from read_run(content, data if data != PIPED_DATA else name)
        run.settings = replace(run.settings, data=source)
        merged_settings = run.settings.with_overrides(
            **input_settings.get_explicit_options(), code=settings.code
        )
        return (
            run
            if merged_settings == run.settings
            else _prepare_rerun(run, merged_settings, input_settings)
        )

    if is_image(content):
        _check_applicable_options(input_settings)
        dataset = read_image(content, name)
    else:
        _check_applicable_options(settings, "pixels", *FILE_OPTIONS)
        options = ReadOptions(**{option: getattr(settings, option) for option in FILE_OPTIONS})
        dataset = with_tile_size(read_dataset(content, name, options), settings.pixels)
    path = resolve_source(data)
    return replace(dataset, source_path=path, defaults_to_best=True), replace(
        seeded_settings, data=source
    )


def _prepare_rerun(
    saved: Run, settings: Settings, explicit_settings: Settings
) -> tuple[Dataset, Settings]:
    """Return the points of `saved` after all of its edits, to be clustered with `settings`."""
    dataset = saved.get_dataset_at(saved.last_position)
    if len(dataset) != len(saved.dataset) and explicit_settings.start_labels is None:
        settings = replace(settings, start_labels=None)
    dataset = dataset.with_standardization(False)
    if saved.notes or (saved.dataset.classes and not dataset.classes):
        # The new run has no notes or classes, so it must not overwrite the file that has them.
        dataset = replace(dataset, source_path=resolve_source(saved.settings.data))
    return dataset, settings


def _is_saved_run(content: bytes) -> bool:
    return b"{" in content[:100] and b'"asciikmeans-run"' in content


def _parse_inline_dataset(settings: Settings) -> Dataset:
    """Parse `settings.data` as inline points, or raise an error that suggests a similar name."""
    text = settings.data
    if not is_inline_points(text):
        directory = Path(text).parent
        sibling_paths = [str(directory / name) for name in _list_directory(directory)]
        suggestion = suggest_close_match(
            text, [*catalog.get_dataset_descriptions(), *sibling_paths]
        )
        suggestion = suggestion or " 'asciikmeans datasets' lists the built-in ones."
        raise InputError(sanitize_text(f"There is no file or dataset '{text}'.{suggestion}"))
    _check_applicable_options(settings)
    rows = np.array(parse_points(text))
    points = validate_points(rows.T if len(rows) == 1 and ";" not in text else rows)
    return Dataset(
        "points",
        points,
        generate_column_names(points.shape[1]),
        catalog.generate_point_names(len(points)),
    )


def _list_directory(directory: Path) -> list[str]:
    """Return the entry names of `directory`, or an empty list if it cannot be read."""
    try:
        return [path.name for path in directory.iterdir()]
    except OSError, ValueError:
        return []


def _check_applicable_options(settings: Settings, *applicable: str) -> None:
    """Raise `UsageError` for a data option not in `applicable`, instead of ignoring it silently."""
    for name in _DATA_OPTIONS:
        if name not in applicable and getattr(settings, name) is not None:
            raise UsageError(
                f"{format_flag(name)} does not apply to {sanitize_text(settings.data)}."
            )
