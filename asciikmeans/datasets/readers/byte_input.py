"""This module reads and decompresses a file, zip member or standard input within the size limit."""

import gzip
import io
import os
import sys
import warnings
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from asciikmeans import limits
from asciikmeans.datasets.readers.zip_archive import (
    list_member_names,
    open_member,
    parse_member_path,
)
from asciikmeans.errors import InputError
from asciikmeans.text import sanitize_text


def read_input_bytes(source: str) -> bytes:
    """Return the decompressed content of the path `source`, or of standard input for "-"."""
    name, content = _format_source_name(source), read_raw_bytes(source)
    if content.startswith(b"\x1f\x8b"):
        try:
            content = _decompress_gzip(content, name)
        except gzip.BadGzipFile, EOFError, zlib.error:
            raise InputError(
                f"{name} is a damaged gzip file. Download or compress it again."
            ) from None
    if not content:
        raise InputError(f"{name} is empty.")
    return content


def read_raw_bytes(source: str) -> bytes:
    """Return the content of `source` like `read_input_bytes`, but leave a gzip file compressed."""
    name = _format_source_name(source)
    try:
        return _read_source(source, name)
    except InputError:
        raise
    except FileNotFoundError:
        raise InputError(f"There is no file '{name}'. Check the path.") from None
    except (OSError, ValueError) as error:
        raise InputError(f"Cannot read {name}: {getattr(error, 'strerror', error)}.") from None


def is_existing_input(path: str | Path) -> bool:
    """Return whether `path` is a directory entry or a member of a zip archive."""
    if member := parse_member_path(path):
        return member.name in list_member_names(member.archive_path)
    return os.path.lexists(path)


def is_regular_input(path: str) -> bool:
    """Return whether `path` is a regular file or a zip member, which can be read repeatedly."""
    if parse_member_path(path):
        return is_existing_input(path)
    return os.path.isfile(path)  # noqa: PTH113 - it never raises


def check_byte_limit(byte_count: int, name: str) -> None:
    if byte_count > limits.MAX_FILE_BYTES:
        limit = limits.MAX_FILE_BYTES // 1_000_000
        raise InputError(f"{name} exceeds the limit of {limit} MB, uncompressed. Use a sample.")


def _format_source_name(source: str) -> str:
    return "standard input" if source == "-" else sanitize_text(source)


def _read_source(source: str, name: str) -> bytes:
    if source == "-":
        return _read_within_limit(sys.stdin.buffer, name) if sys.stdin else b""
    if member := parse_member_path(source):
        with open_member(member) as (member_stream, byte_count):
            check_byte_limit(byte_count, name)
            return member_stream.read(byte_count)  # The declared size may be too small.
    path = Path(source)
    if path.is_dir():
        raise InputError(f"{name} is a directory. Name a file in it.")
    check_byte_limit(path.stat().st_size, name)
    with path.open("rb") as stream:
        return _read_within_limit(stream, name)


def _read_within_limit(stream: IO[bytes], name: str) -> bytes:
    content = stream.read(limits.MAX_FILE_BYTES + 1)  # A pipe's size is not known in advance.
    check_byte_limit(len(content), name)
    return content


def _decompress_gzip(compressed: bytes, name: str) -> bytes:
    with gzip.GzipFile(fileobj=io.BytesIO(compressed)) as stream:
        # Seeking discards the decompressed bytes, so it measures the size in constant memory.
        size = stream.seek(limits.MAX_FILE_BYTES + 1)
        check_byte_limit(size, name)
        stream.seek(0)
        return stream.read(size)


@contextmanager
def report_parser_errors(message: str) -> Iterator[None]:
    """Turn any failure of a binary format's parser into an `InputError` with `message`."""
    try:
        with warnings.catch_warnings(action="ignore"):
            yield
    except InputError, KeyboardInterrupt, SystemExit, MemoryError, ImportError:
        raise
    except BaseException:  # A panic in a Rust extension is not an Exception.
        raise InputError(message) from None
