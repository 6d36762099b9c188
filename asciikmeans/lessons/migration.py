"""Migration of scene fields from older lesson formats, preserving their behavior."""

from pathlib import Path
from typing import Any

from asciikmeans.datasets.dataset import ExclusionReason
from asciikmeans.errors import AmbiguousDecimalSeparatorError
from asciikmeans.lessons.fields import OPTION_NAME_BY_FIELD, parse_settings_fields
from asciikmeans.lessons.markup import escape_markup
from asciikmeans.runs.data_sources import is_data_file
from asciikmeans.runs.factory import open_run
from asciikmeans.runs.settings import FILE_OPTIONS, Settings
from asciikmeans.text import sanitize_text
from asciikmeans.work import Work

_NUMERIC_ROLES = (None, ExclusionReason.CLASSES, ExclusionReason.COUNTER, ExclusionReason.CODE)
_TEXT_FIELDS = ("text", "captions", "notes")
_SEARCH_FIELDS = {"init", "start", "start_labels", "restarts", "best"}


def migrate_scene(
    fields: dict[str, Any], directory: Path, version: int | None
) -> Work[dict[str, Any]]:
    """Return a copy of `fields` for the current format. A lesson without `version` is version 1."""
    fields = dict(fields)
    is_file = _references_data_file(fields, directory)
    if is_file and version == 1 and "decimal" not in fields:
        try:
            yield from _read_column_names(fields, directory)
        except AmbiguousDecimalSeparatorError:  # Version 1 had no such ambiguity.
            fields["decimal"] = "."
    if is_file and "columns" not in fields and fields.keys() & {"start", "axes"}:
        fields |= yield from _find_required_columns(fields, directory)
    if (version or 1) < 2:
        fields = _migrate_version_1(fields, directory, is_file)
    if (version or 1) < 3:  # Text was plain.
        fields |= {name: _escape_texts(fields[name]) for name in _TEXT_FIELDS if name in fields}
    return fields


def _escape_texts(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _escape_texts(item) for key, item in value.items()}
    return list(map(escape_markup, value)) if isinstance(value, list) else escape_markup(value)


def _migrate_version_1(fields: dict[str, Any], directory: Path, is_file: bool) -> dict[str, Any]:
    if "versus" in fields:
        versus_fields = fields | fields["versus"]
        # The second run must not inherit the restarts that are added to the first run below.
        reset_fields = (
            {"restarts": 1} if _get_search_fields(fields, is_file).get("restarts") else {}
        )
        reset_fields = (
            {} if "restarts" in versus_fields or "best" in versus_fields else reset_fields
        )
        search_fields = _get_search_fields(
            versus_fields, _references_data_file(versus_fields, directory)
        )
        fields["versus"] = reset_fields | search_fields | fields["versus"]
    fields = _get_search_fields(fields, is_file) | fields
    if fields.get("view") == "elbow":
        fields.setdefault("max_k", 10)
    if "captions" in fields:  # Version 1 rendered a line break as a space.
        fields["captions"] = {
            stop: [sanitize_text(text) for text in ([texts] if isinstance(texts, str) else texts)]
            for stop, texts in fields["captions"].items()
        }
    return fields


def _get_search_fields(fields: dict[str, Any], is_file: bool) -> dict[str, Any]:
    """Return the version 1 defaults that `fields` needs if its data is a file (`is_file`)."""
    if not is_file or "best" in fields:
        return {}
    defaults: dict[str, Any] = {} if fields.keys() & _SEARCH_FIELDS else {"restarts": 10}
    if "start_labels" in fields:  # The labels include rows that contain a missing-value code.
        defaults["missing"] = "none"
    return defaults if fields.get("view") == "elbow" else defaults | {"rescue": False}


def _references_data_file(fields: dict[str, Any], directory: Path) -> bool:
    data = fields.get("data")
    return isinstance(data, str) and is_data_file(
        parse_settings_fields({"data": data}, directory)["data"]
    )


def _read_column_names(
    fields: dict[str, Any], directory: Path
) -> Work[tuple[list[str], list[str]]]:
    """Return the names of the clustered columns and of all numeric columns."""
    read_fields = {
        name: value
        for name, value in fields.items()
        if name == "data" or OPTION_NAME_BY_FIELD.get(name) in FILE_OPTIONS
    }
    dataset = (
        yield from open_run(Settings(k=1, **parse_settings_fields(read_fields, directory)))
    ).dataset
    numeric_columns = [
        name
        for name, exclusion_reason in dataset.file_columns
        if exclusion_reason in _NUMERIC_ROLES
    ]
    return list(dataset.columns), numeric_columns


def _find_required_columns(fields: dict[str, Any], directory: Path) -> Work[dict[str, Any]]:
    """Return a `columns` field if `start` or `axes` needs a column that is excluded by default."""
    clustered_columns, numeric_columns = yield from _read_column_names(fields, directory)
    initial_centroids = (
        parse_settings_fields({"start": fields["start"]}, directory)["start"]
        if "start" in fields
        else ()
    )
    extra_axes = {
        *numeric_columns,
        *range(len(clustered_columns) + 1, len(numeric_columns) + 1),
    } - set(clustered_columns)
    is_required = (
        initial_centroids
        and len(clustered_columns) < len(initial_centroids[0]) == len(numeric_columns)
    ) or (extra_axes & set(fields.get("axes", ())))
    return {"columns": numeric_columns} if is_required else {}
