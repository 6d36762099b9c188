"""This module parses and serializes inline points such as "2,10;2,5;8,4"."""

import re

from asciikmeans.errors import InputError
from asciikmeans.text import format_count, format_exact, sanitize_text

PointRows = tuple[tuple[float, ...], ...]


def is_inline_points(text: str) -> bool:
    """Return whether `text` looks like inline points rather than a dataset name or a path."""
    return bool(re.fullmatch(r"[\s(\[]*[-+]?\.?\d[^/]*", text) and re.search("[,;]", text))


def parse_points(text: str) -> PointRows:
    """Split `text` into points at semicolons or brackets, and values at commas or spaces."""
    rows = []
    for part in re.split(r"[;\n)\]]", text):
        if point_text := re.sub(r"[(\[]", " ", part).strip(", \t\r"):
            rows.append(
                tuple(_parse_coordinate(token) for token in re.split(r"\s*,\s*|\s+", point_text))
            )
    if not rows:
        raise InputError('There are no points. Write them like "2,10;2,5;8,4".')
    for point_number, row in enumerate(rows, 1):
        if len(row) != len(rows[0]):
            raise InputError(
                f"The points are ragged: point {point_number} has "
                f"{format_count(len(row), 'number')}, and point 1 has {len(rows[0])}."
            )
    return tuple(rows)


def serialize_points(rows: PointRows) -> str:
    return ";".join(",".join(map(format_exact, row)) for row in rows)


def _parse_coordinate(token: str) -> float:
    try:
        return float(token)
    except ValueError:
        raise InputError(
            f"'{sanitize_text(token)}' is not a number. Write points like \"2,10;2,5;8,4\"."
        ) from None
