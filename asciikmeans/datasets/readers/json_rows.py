"""This module reads rows from JSON arrays, objects and JSON Lines."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import zip_longest
from typing import Any

from asciikmeans.datasets.readers.table import Table
from asciikmeans.datasets.readers.typed_cells import build_table_from_records
from asciikmeans.errors import InputError
from asciikmeans.limits import MAX_POINTS, check_table_size

# A header such as "[cm],[kg]" also starts with a bracket.
JSON_START_PATTERN = re.compile(
    r'\s*(\{\s*["}\']|\[\s*([\[\]{"]|(-?\d[\d.eE+-]*|null|NaN)\s*[,\]]))'
)
_JSON_ROW_SEPARATOR = re.compile(r"\]\s*,?\s*\[|\}\s*,?\s*\{")
_WHITESPACE_PATTERN = re.compile(r"\s*")


def read_json_table(text: str, name: str, decimal: str | None) -> Table | None:
    comma_count = text.count(",")
    check_table_size(1, comma_count)
    if comma_count > MAX_POINTS:  # parsing would take gigabytes, so the rows are counted first
        check_table_size(sum(1 for _ in _JSON_ROW_SEPARATOR.finditer(text)) + 1, 1)
    try:
        documents = list(_iter_json_documents(text))
        header, records = _extract_json_records(documents[0] if len(documents) == 1 else documents)
        check_table_size(len(records), 1)
        if any(isinstance(record, dict) for record in records):
            objects = [dict(_flatten_json_value(record)) for record in records]
            header = tuple({key: None for record in objects for key in record})
            check_table_size(len(objects), len(header))
            rows = [[record.get(key) for key in header] for record in objects]
        else:
            rows = [[value for _, value in _flatten_json_value(record)] for record in records]
    except json.JSONDecodeError as error:
        raise InputError(
            f"{name} is not valid JSON at line {error.lineno}, column {error.colno}: {error.msg}."
        ) from None
    except RecursionError:
        raise InputError(f"{name} is nested too deeply. Save a plain list of rows.") from None
    table = build_table_from_records(rows, decimal, header)
    return table and replace(table, row_noun="row")


def _iter_json_documents(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(
        parse_int=lambda digits: int(digits) if len(digits) < 30 else float(digits)
    )
    end = 0
    while (space := _WHITESPACE_PATTERN.match(text, end)) and space.end() < len(text):
        document, end = decoder.raw_decode(text, space.end())
        yield document


def _extract_json_records(document: Any) -> tuple[tuple[str, ...] | None, list[Any]]:
    """Return the column names in `document`, if they are stored separately, and its records."""
    if not isinstance(document, dict):
        return None, document if isinstance(document, list) else [document]
    values = list(document.values())
    lists = {key: value for key, value in document.items() if isinstance(value, list) and value}
    if tables := [value for value in lists.values() if isinstance(value[0], list | dict)]:
        names = lists.get("columns")
        return tuple(map(str, names)) if names else None, max(tables, key=len)
    if lists:  # one list per column
        return tuple(lists), [list(row) for row in zip_longest(*lists.values())]
    children = [value for value in values if isinstance(value, dict)]
    if len(children) == len(values) and all(key.isdecimal() for child in children for key in child):
        # pandas: one object per column
        row_keys = {key: None for child in children for key in child}
        return tuple(document), [[child.get(row) for child in children] for row in row_keys]
    if len(children) == len(values) > 1 and all(
        child.keys() & children[0].keys() for child in children
    ):
        return None, [{"": key, **child} for key, child in document.items()]  # named rows
    return max(
        map(_extract_json_records, children),
        key=lambda result: len(result[1]),
        default=(None, [document]),
    )


def _flatten_json_value(value: Any, path: str = "") -> Iterator[tuple[str, Any]]:
    """Yield each scalar in `value` with its dotted path, such as position.x."""
    if isinstance(value, dict | list):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value, 1):
            yield from _flatten_json_value(child, f"{path}.{key}" if path else str(key))
    else:
        yield path, value
