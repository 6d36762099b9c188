"""This module detects a file's format from its content and calls the matching reader."""

import codecs
import re
from dataclasses import replace
from functools import cache

lazy import chardet

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.inference.selection import build_dataset_from_table
from asciikmeans.datasets.readers import brackets, text_formats
from asciikmeans.datasets.readers.delimited import (
    MAX_LINE_CHARACTERS,
    open_text,
    read_delimited_table,
)
from asciikmeans.datasets.readers.json_rows import JSON_START_PATTERN, read_json_table
from asciikmeans.datasets.readers.matlab import is_matlab, read_matlab_table
from asciikmeans.datasets.readers.table import ReadOptions, Table
from asciikmeans.datasets.readers.text_formats import ASCII_ART_PATTERN, read_ascii_art
from asciikmeans.errors import InputError
from asciikmeans.text import sanitize_text
lazy from asciikmeans.datasets.documents import build_document_dataset
lazy from asciikmeans.datasets.readers.binary_formats import read_npy_table, read_parquet_table
lazy from asciikmeans.datasets.readers.workbook import read_workbook_table

# Big5 and Mac Roman are excluded, since short European tables are often misdetected as them.
_CANDIDATE_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1250", "cp1251", "gb18030", "cp932", "cp949"),
)


_R_DATA_SIGNATURE = re.compile(rb"RD[ABX][23]\n|X\n\0\0\0[\2\3]")
_SEPARATORS_TO_SPACES = bytes.maketrans(b",;\t\r\n", b"     ")


def read_dataset(content: bytes, name: str, options: ReadOptions) -> Dataset:
    """Parse `content` into a dataset according to `options`. `name` is used in messages."""
    options.validate_values()
    name = sanitize_text(name)
    try:
        parsed = _read_by_format(content, name, options)
        if parsed is None:
            raise InputError(
                f"{name} has no rows of numbers. If it should, check --delimiter and --encoding."
            )
        if options.text is not None and isinstance(parsed, Table):
            return build_document_dataset(parsed, name, options)
        return (
            _build_reselectable_dataset(parsed, name, options)
            if isinstance(parsed, Table)
            else parsed
        )
    except UnicodeError:
        raise InputError(
            f"{name} is not all in one known encoding. Give the right one with --encoding."
        ) from None
    except MemoryError:
        raise InputError(f"{name} does not fit in memory. Use a sample.") from None


def _build_reselectable_dataset(table: Table, name: str, options: ReadOptions) -> Dataset:
    def with_columns(columns: tuple[str, ...]) -> Dataset:
        return _build_reselectable_dataset(table, name, replace(options, columns=columns))

    return replace(build_dataset_from_table(table, name, options), with_columns=with_columns)


def _read_by_format(content: bytes, name: str, options: ReadOptions) -> Table | Dataset | None:
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return read_workbook_table(content, name, options)
    if is_matlab(content):
        return read_matlab_table(content, name, options)
    if options.sheet is not None:
        raise InputError(f"{name} is not a workbook, so it has no sheets. Leave out --sheet.")
    if content.startswith(b"\x93NUMPY"):
        return read_npy_table(content, name)

    if content.startswith(b"PAR1") and b"\0" in content:
        return read_parquet_table(content, name, options.decimal)
    if _R_DATA_SIGNATURE.match(content) or name.lower().endswith((".rdata", ".rda", ".rds")):
        raise InputError(f"{name} is an RData file, which is not read. Save it with write.csv().")
    encoding = options.encoding or _detect_encoding(content, name)
    parsed = _read_text_format(content, encoding, name, options)
    is_unicode = content.isascii() or codecs.lookup(encoding).name.startswith("utf")
    if isinstance(parsed, Table) and not is_unicode:
        return replace(
            parsed, source_description=f", read as {encoding} (--encoding chooses another)"
        )
    return parsed


def _read_text_format(
    content: bytes, encoding: str, name: str, options: ReadOptions
) -> Table | Dataset | None:
    get_full_text = cache(lambda: open_text(content, encoding).read())
    stream = open_text(content, encoding)
    head = stream.read(1 << 16) + stream.readline(MAX_LINE_CHARACTERS)
    if not head.strip():
        raise InputError(f"{name} is empty.")
    if options.text is not None and not JSON_START_PATTERN.match(head):
        return read_delimited_table(content, encoding, options)  # documents can resemble any format
    if ASCII_ART_PATTERN.fullmatch(head) and ASCII_ART_PATTERN.fullmatch(get_full_text()):
        return read_ascii_art(get_full_text(), name, options)
    if text_formats.ARFF_ATTRIBUTE_PATTERN.search(head):
        return text_formats.read_arff_table(get_full_text(), name, options)
    if JSON_START_PATTERN.match(head):
        try:
            return read_json_table(get_full_text(), name, options.decimal)
        except InputError:  # Python and numpy lists also match JSON_START_PATTERN.
            is_balanced = get_full_text().count("[") == get_full_text().count("]")
            if not (is_balanced and brackets.has_bracketed_points(head)):
                raise
    if text_formats.MARKDOWN_RULE_PATTERN.search(head) and "|" in head:
        content, encoding = text_formats.strip_table_borders(get_full_text()).encode(), "utf-8"
        options = replace(options, delimiter="|")
    elif brackets.has_bracketed_points(head):
        table = brackets.read_bracketed_table(get_full_text(), name, options)
        return table or read_delimited_table(content, encoding, options)
    return read_delimited_table(content, encoding, options)


def _detect_encoding(content: bytes, name: str) -> str:

    # Digits outweigh the few letters that identify a code page, so drop them, except in UTF-16.
    # Separators become spaces, since bytes from two cells could form one multibyte character.
    text_bytes = (
        content if b"\0" in content else content.translate(_SEPARATORS_TO_SPACES, b"0123456789.")
    )
    detection = chardet.detect(
        text_bytes, max_bytes=len(text_bytes) + 1, include_encodings=_CANDIDATE_ENCODINGS
    )
    if detection["encoding"] is None:
        raise InputError(
            f"{name} is binary, not a table. Save it as CSV, or give --encoding if it is text."
        )
    return detection["encoding"]
