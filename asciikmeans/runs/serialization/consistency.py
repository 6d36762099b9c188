"""Checks on the fields of a saved run."""

from collections.abc import Iterator

import msgspec
import numpy as np

from asciikmeans.arrays import Floats
from asciikmeans.engine.validation import check_value_range


class InconsistentRunError(Exception):
    """The fields of a saved run contradict each other."""


def validate_rows(rows: list[list[float]], column_count: int, field_name: str) -> Floats:
    """Return `rows` as an array of shape (n, `column_count`). Shape errors name `field_name`."""
    require_consistent(
        set(map(len, rows)) == {column_count}, f"{field_name} does not match the columns"
    )
    array = np.array(rows, np.float64)
    check_value_range(array, "saved numbers")
    return array


def check_value_count(raw: msgspec.Raw, max_values: int) -> None:
    """Reject `raw` before decoding if its comma count exceeds `max_values`."""
    require_consistent(
        count_byte(memoryview(raw), b",") <= max_values,
        f"it exceeds the limit of {max_values:,} values",
    )


def require_consistent(condition: bool | np.bool, message: str) -> None:
    """Raise `InconsistentRunError` with `message` unless `condition` is true."""
    if not condition:
        raise InconsistentRunError(message)


def count_byte(text: memoryview, character: bytes) -> int:
    return sum(chunk.count(character) for chunk in iter_chunks(text))


def iter_chunks(text: memoryview) -> Iterator[bytes]:
    """Return an iterator over `text` in chunks of 1 MiB."""
    return (bytes(text[start : start + 2**20]) for start in range(0, len(text), 2**20))
