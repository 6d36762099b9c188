"""Decoding of a saved run: its data and its settings."""

from collections.abc import Container
from contextlib import suppress
from dataclasses import replace
from math import prod
from pathlib import Path

import msgspec
import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.datasets.builtin.grids import validate_cell_count
from asciikmeans.datasets.dataset import ClassLabels, Dataset, Scaling
from asciikmeans.datasets.kinds import TABLE, TEXT_KIND, DatasetKind, ImageKind, ImageRowsKind
from asciikmeans.datasets.readers.byte_input import read_input_bytes
from asciikmeans.engine.centers import CENTERS
from asciikmeans.engine.empty_clusters import EMPTY_POLICIES
from asciikmeans.engine.initialization import INITIALIZERS
from asciikmeans.engine.metrics.builtin import METRICS
from asciikmeans.engine.metrics.custom import UnavailableMetric
from asciikmeans.engine.parameters import build_parameters
from asciikmeans.engine.registry import ALGORITHMS
from asciikmeans.engine.validation import check_value_range
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_RUN_BYTES, MAX_VALUES, check_table_size
from asciikmeans.runs.config import RunConfig, build_settings
from asciikmeans.runs.run import Run
from asciikmeans.runs.serialization.consistency import (
    InconsistentRunError,
    check_value_count,
    count_byte,
    iter_chunks,
    require_consistent,
    validate_rows,
)
from asciikmeans.runs.serialization.schema import (
    FORMAT_NAME,
    FORMAT_VERSION,
    RUN_RECORD,
    SavedData,
    SavedHeader,
    SavedRun,
    migrate_run,
)
from asciikmeans.runs.serialization.step_reader import decode_steps
from asciikmeans.runs.settings import ALGORITHM_OPTIONS, PIPED_DATA
from asciikmeans.text import sanitize_text
from asciikmeans.work import Progress, Work


def read_source_bytes(source: str) -> bytes:
    """Read `source` like `read_input_bytes`, but allow a saved run up to `MAX_RUN_BYTES`."""
    with suppress(OSError, ValueError):  # `read_input_bytes` reports the error
        if (path := Path(source)).is_file() and source != PIPED_DATA:
            with path.open("rb") as file:
                is_run = FORMAT_NAME.encode() in file.read(100)
            if is_run and path.stat().st_size <= MAX_RUN_BYTES:
                return path.read_bytes()
    return read_input_bytes(source)


def read_run(content: bytes, source: str) -> Work[Run]:
    """Return the run decoded from `content`, or raise `InputError` that names `source`."""
    file_name = sanitize_text(Path(source).name)
    try:
        saved = _decode_saved_run(content, file_name)
        dataset = yield from _decode_dataset(saved)
        config = _decode_config(saved, dataset)
        settings = build_settings(config, dataset, source)
        run = Run(dataset, settings, config, lambda _: decode_steps(saved, dataset, config))
        for _ in run.compute_steps():
            yield Progress("reading steps", run.last_position / len(saved.steps))
        require_consistent(
            all(0 <= position <= run.last_position for position in saved.notes),
            "a note is on no step",
        )
    except (InconsistentRunError, msgspec.ValidationError) as error:
        raise InputError(
            f"{file_name} is an inconsistent saved run: {sanitize_text(str(error))}."
        ) from None
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        qualifier = "a damaged or truncated" if FORMAT_NAME.encode() in content else "not a"
        raise InputError(
            f"{file_name} is {qualifier} saved run: {sanitize_text(str(error))}."
        ) from None
    run.notes = {position: sanitize_text(note) for position, note in saved.notes.items()}
    run.mark_from_file()
    return run


def _decode_saved_run(content: bytes, file_name: str) -> SavedRun:
    """Validate the header of `content` and return its record, migrated to the current version."""
    content = content.removeprefix(b"\xef\xbb\xbf")  # an editor may have added a UTF-8 BOM
    is_object = content[:1000].lstrip().startswith(b"{")
    header = msgspec.json.decode(content, type=SavedHeader) if is_object else SavedHeader()
    if header.format != FORMAT_NAME:
        raise InputError(f"{file_name} is not a saved run. Make one with: export -o run.json")
    if header.version > FORMAT_VERSION:
        raise InputError(
            f"{file_name} is in format version {header.version}, "
            f"newer than this program's {FORMAT_VERSION}. "
            "Upgrade asciikmeans."
        )
    require_consistent(header.version >= 1, "it has no valid version")
    return migrate_run(msgspec.json.decode(content, type=RUN_RECORD))


def _decode_dataset(saved: SavedRun) -> Work[Dataset]:
    check_value_count(saved.data, MAX_VALUES)
    data = msgspec.json.decode(saved.data, type=SavedData)
    column_count = len(data.columns)
    require_consistent(column_count > 0, "it has no columns")
    points = yield from _decode_points(memoryview(saved.points), column_count)
    require_consistent(bool(len(points) or data.grid), "it has no points")
    for field in ("row_names", "lines", "classes"):
        values = getattr(data, field)
        require_consistent(
            values is None or len(values) == len(points), f"{field} do not match the points"
        )
    dataset = Dataset(
        sanitize_text(data.name),
        points,
        tuple(map(sanitize_text, data.columns)),
        row_names=data.row_names and [sanitize_text(name) for name in data.row_names],
        line_numbers=None if data.lines is None else np.array(data.lines, np.intp),
        skipped_row_count=data.rows_skipped,
        grid_size=data.grid,
        kind=_read_kind(data, points),
        seed=data.seed,
    )

    if data.grid:
        validate_cell_count(data.grid)
        is_inside_grid = column_count == 2 and ((points >= 0) & (points < data.grid)).all()
        require_consistent(bool(is_inside_grid), "points lie outside the grid")
    if data.classes:
        require_consistent(max(data.classes) < len(data.class_names), "a class has no name")
        class_names = tuple(map(sanitize_text, data.class_names))
        dataset = replace(
            dataset, classes=ClassLabels(np.array(data.classes, np.intp), class_names)
        )
    if data.mean is not None or data.deviation is not None:
        mean, deviation = validate_rows(
            [data.mean or [], data.deviation or []], column_count, "the scaling"
        )
        dataset = replace(dataset, scaling=Scaling(mean, deviation))
    if len(dataset):
        with np.errstate(over="ignore"):
            check_value_range(dataset.coordinates)
    return dataset


def _read_kind(data: SavedData, points: Floats) -> DatasetKind:
    if data.text:
        return TEXT_KIND
    if data.tile:
        require_consistent(
            prod(data.tile) == points.shape[1], "the tile does not match the columns"
        )
        return ImageRowsKind(data.tile)
    if (photo := data.photo) is None:
        return TABLE
    pixel_count, transparent_indices = prod(photo.size), set(photo.transparent)
    matches_points = (
        points.shape == (pixel_count - len(transparent_indices), 3)
        and max(transparent_indices, default=0) < pixel_count
    )
    require_consistent(matches_points, "the photo does not match the points")
    is_opaque = np.ones(pixel_count, bool)
    is_opaque[list(transparent_indices)] = False
    return ImageKind(photo.size, photo.full_size, is_opaque if transparent_indices else None)


def _decode_points(text: memoryview, column_count: int) -> Work[Floats]:
    """Decode the JSON array `text` into an array of shape (n, `column_count`).

    Decoding is chunked because Python lists of all points would take ten times the memory.
    """
    require_consistent(text[0] == ord("["), "the points are not a list of rows")
    row_count = count_byte(text, b"[") - 1
    check_table_size(row_count, column_count)
    require_consistent(
        count_byte(text, b",") == max(row_count * column_count - 1, 0),
        "points do not match the columns",
    )
    points, decoded_count, pending = np.empty((row_count, column_count), order="F"), 0, b""
    for chunk in iter_chunks(text[1:-1]):
        yield Progress("reading points", decoded_count / max(row_count, 1))
        complete_rows, closing_bracket, pending = (pending + chunk).rpartition(b"]")
        if closing_bracket:
            rows_json = b"[%b]]" % complete_rows.lstrip(b", \t\r\n")
            block = validate_rows(
                msgspec.json.decode(rows_json, type=list[list[float]]), column_count, "a point"
            )
            points[decoded_count : decoded_count + len(block)] = block
            decoded_count += len(block)
    require_consistent(
        decoded_count == row_count and not pending.strip(), "the points are not a list of rows"
    )
    return points


def _decode_config(saved: SavedRun, dataset: Dataset) -> RunConfig:
    settings = saved.settings
    if settings.start is not None:
        require_consistent(len(settings.start) == settings.k, "the start does not match k")
        validate_rows([list(row) for row in settings.start], len(dataset.columns), "the start")
    metrics = METRICS | {UnavailableMetric.name: UnavailableMetric()}
    registries: dict[str, Container[str]] = {
        "algorithm": ALGORITHMS,
        "metric": metrics,
        "center": CENTERS,
        "init": INITIALIZERS,
        "empty": EMPTY_POLICIES,
    }
    for field, valid_names in registries.items():
        require_consistent(getattr(settings, field) in valid_names, f"its {field} is unknown")
    algorithm = ALGORITHMS[settings.algorithm]
    options = {name: getattr(settings, name) for name in ALGORITHM_OPTIONS}
    for name, value in options.items():
        is_required = algorithm.options.get(name) is not None
        is_allowed = not is_required if value is None else name in algorithm.options
        require_consistent(is_allowed, f"its {name} does not fit the algorithm")
    parameters = build_parameters(
        metrics[settings.metric], CENTERS[settings.center], settings.empty, settings.max_iter
    )
    config = RunConfig(
        settings.k,
        settings.seed,
        parameters,
        settings.init,
        settings.start,
        settings.start_labels,
        settings.restarts,
        settings.rescue,
        algorithm.with_options(options),
        settings.best,
    )
    can_use_multistart = config.supports_multistart and not config.has_explicit_initialization
    require_consistent(
        can_use_multistart or not settings.best, "best does not fit its other settings"
    )
    return config
