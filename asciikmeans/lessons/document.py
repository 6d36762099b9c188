"""Parsing of a lesson file, and validation of its top-level fields."""

import tomllib
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec

from asciikmeans.datasets.readers.byte_input import read_input_bytes
from asciikmeans.errors import InputError
from asciikmeans.lessons.fields import prefix_errors, validate_fields

LESSON_FORMAT_VERSION = 3
_MAX_LESSON_BYTES = 10_000_000  # TOML is parsed at a few megabytes per second
_LESSON_FIELD_TYPES = {
    "version": Literal[1, 2, 3],
    "title": str,
    "minutes": Annotated[int, msgspec.Meta(ge=1)],
    "scene": list[dict[str, Any]],
}


def read_lesson_text(path: Path) -> str:
    content = read_input_bytes(str(path))
    if len(content) > _MAX_LESSON_BYTES:
        raise InputError(
            f"it exceeds the limit of {_MAX_LESSON_BYTES // 1_000_000} MB for a lesson file. "
            "Move its points to a data file."
        )
    try:
        return content.decode("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text, as TOML must be. Save it as UTF-8.") from None


def read_lesson_document(path: Path) -> dict[str, Any]:
    """Parse the TOML file at `path` and validate its top-level fields."""
    with prefix_errors(path.name):
        text = read_lesson_text(path)
        try:
            raw_document = tomllib.loads(text)
        except (ValueError, RecursionError) as error:
            raise InputError(f"not valid TOML: {error}") from None
        version = raw_document.get("version", 1)
        if isinstance(version, int) and version > LESSON_FORMAT_VERSION:
            raise InputError(f"format version {version} is newer than this program. Upgrade it.")
        document = validate_fields(raw_document, _LESSON_FIELD_TYPES)
        if not document.get("scene"):
            raise InputError("there are no scenes. Begin each with a [[scene]] line.")
    return document
