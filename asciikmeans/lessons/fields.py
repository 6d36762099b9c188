"""Validation and parsing of lesson file fields, with errors that name the invalid field."""

import os
import posixpath
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PureWindowsPath
from typing import Any

import msgspec

from asciikmeans.datasets.readers.byte_input import is_existing_input
from asciikmeans.datasets.readers.zip_archive import parse_member_path
from asciikmeans.datasets.typed_points import is_inline_points
from asciikmeans.errors import InputError, suggest_close_match
from asciikmeans.runs.data_sources import is_builtin_dataset
from asciikmeans.runs.settings import OPTIONS, format_names
from asciikmeans.text import sanitize_text


@contextmanager
def prefix_errors(prefix: str) -> Iterator[None]:
    """Re-raise input and validation errors from the block as `InputError` with `prefix`."""
    try:
        yield
    except (InputError, msgspec.ValidationError) as error:
        raise InputError(sanitize_text(f"{prefix}: {error}")) from None


def validate_fields(fields: dict[str, Any], types: dict[str, Any]) -> dict[str, Any]:
    """Return `fields` validated against `types`, with hyphens in names replaced by underscores."""
    validated = {}
    for raw_name, value in fields.items():
        if (name := raw_name.replace("-", "_")) not in types:
            raise InputError(f"there is no field '{raw_name}'.{suggest_close_match(name, types)}")
        with prefix_errors(raw_name):
            validated[name] = msgspec.convert(value, types[name])
    return validated


def parse_settings_fields(fields: dict[str, Any], directory: Path) -> dict[str, Any]:
    """Parse the data and option entries of `fields` with the command-line parsers.

    A list may replace an option's text form. A relative data path is resolved against `directory`.
    """
    options: dict[str, Any] = {}
    for name, value in fields.items():
        if name == "data":
            with prefix_errors(name):
                is_file = is_file_source(value, directory)
                options[name] = resolve_lesson_path(value, directory) if is_file else value
        elif option_name := OPTION_NAME_BY_FIELD.get(name):
            with prefix_errors(name):
                option = OPTIONS[option_name]
                options[option_name] = (
                    option.parse(format_option_value(value)) if option.placeholder else value
                )
    return options


def is_file_source(source: str, directory: Path) -> bool:
    """Return whether the data `source` is a path, and not a built-in name or inline points."""
    if is_builtin_dataset(source):
        return False
    # Unresolved text that names a file in the working directory would open that file.
    return (
        not is_inline_points(source)
        or os.path.lexists(source)
        or is_existing_input(resolve_lesson_path(source, directory))
    )


def resolve_lesson_path(name: str, directory: Path) -> str:
    """Return the path of the file `name`, which a lesson in `directory` refers to.

    If `directory` is in a zip archive, raise `InputError` for a path that leaves the archive.
    """
    if "\0" in name:
        raise InputError("a name cannot hold a null character.")
    # The suffix makes the archive a parent even if it is `directory` itself.
    if (sibling := parse_member_path(directory.absolute() / "_")) is None:
        return str(directory.absolute() / os.path.expanduser(name))  # noqa: PTH111 - never raises
    relative_name = name.replace("\\", "/")
    member_name = posixpath.normpath(posixpath.join(posixpath.dirname(sibling.name), relative_name))
    if (
        PureWindowsPath(member_name).anchor
        or relative_name.startswith("~/")
        # Windows ignores trailing dots and spaces, so ".. " is a parent directory too.
        or not all(part.rstrip(". ") for part in member_name.split("/"))
    ):
        raise InputError(
            sanitize_text(
                f"'{name}' is outside {sibling.archive_path.name}. "
                "A zipped lesson can read only the files in its archive."
            )
        )
    return str(sibling.archive_path / member_name)


def format_option_value(value: object) -> str:
    """Convert the TOML `value` to command-line text, joining lists with "," and rows with ";"."""
    if not isinstance(value, list):
        return str(value)
    if any(isinstance(item, list) for item in value):
        return ";".join(map(format_option_value, value))
    return format_names(value)


# A scene's `text` is that of a text slide.
OPTION_NAME_BY_FIELD = {"text_column" if name == "text" else name: name for name in OPTIONS}
OPTION_FIELD_TYPES = {"data": str} | {
    field: Any if OPTIONS[name].placeholder else bool
    for field, name in OPTION_NAME_BY_FIELD.items()
}
