"""Convert a submission's values to data that the checker can unpickle."""

import pickle
from collections.abc import Iterable, Mapping, Sequence, Sized
from contextlib import suppress
from numbers import Integral, Real
from types import ModuleType
from typing import Any

import numpy as np

from asciikmeans.checker.execution.protocol import DeferredArgument

_MAX_VARIABLE_LENGTH = 20_000


def to_plain_data(value: Any, depth: int = 0) -> Any:
    """Return `value` without submission-defined classes, which the checker cannot unpickle."""
    if value is None or depth > 6:
        return None
    if type(value) in (float, int):  # most values, for which the checks below are slow
        return value
    if type(value) is np.ndarray and value.dtype.kind == "f":
        return value.copy()
    if isinstance(value, Real | np.bool):
        return int(value) if isinstance(value, Integral | np.bool) else float(value)
    if isinstance(value, str):
        return str(value)
    if isinstance(value, ModuleType):
        return None
    if hasattr(type(value), "__array__"):
        array = np.array(value)
        return array if array.dtype.kind in "biuf" else to_plain_data(array.tolist(), depth + 1)
    if isinstance(value, Mapping):
        keys = (
            tuple(to_plain_data(list(key))) if isinstance(key, tuple) else to_plain_data(key)
            for key in value
        )
        pairs = zip(keys, value.values(), strict=True)
        return {
            key: to_plain_data(item, depth + 1) for key, item in pairs if not isinstance(key, dict)
        }
    if isinstance(value, list | tuple | set | range):
        items = [to_plain_data(item, depth + 1) for item in value]
        return _transpose_records(tuple(items) if isinstance(value, tuple) else items)
    is_data = hasattr(value, "__dict__") and not callable(value)
    return to_plain_data(vars(value), depth + 1) if is_data else type(value).__name__


def _transpose_records(items: Sequence[Any]) -> Any:
    """Return dicts that have the same keys as one dict of lists, and other `items` unchanged."""
    if items and all(isinstance(item, dict) and item.keys() == items[0].keys() for item in items):
        return {key: _transpose_records([item[key] for item in items]) for key in items[0]}
    return items


def convert_variables(variables: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """Return `variables` as plain data, with None for those that cannot hold numbers."""
    converted = dict[str, Any]()
    for name, value in variables:
        if name.startswith("__") or isinstance(value, ModuleType | str) or callable(value):
            converted[name] = None
            continue
        with suppress(Exception):  # the submission's classes may raise anything
            if (
                not isinstance(value, Sized)
                or getattr(value, "ndim", 1) == 0
                or len(value) <= _MAX_VARIABLE_LENGTH
            ):
                converted[name] = to_plain_data(value, 2)
    return converted


def is_mutated(current: Any, original: Any) -> bool:
    """Return whether `current` differs from `original`, other than by an appended column."""
    if isinstance(original, DeferredArgument):
        if original.kind != "dataframe":
            return False
        current, original = (
            np.asarray(current)[:, : original.content.shape[1]].tolist(),
            original.content.tolist(),
        )
    if pickle.dumps(to_plain_data(current)) == pickle.dumps(to_plain_data(original)):
        return False
    with suppress(TypeError, ValueError, AttributeError, LookupError):
        if isinstance(original, list):
            return not all(
                old.items() <= row.items()
                if isinstance(old, dict)
                else np.array_equal(row[: len(old)], old)
                for row, old in zip(current, original, strict=True)
            )
    return True
