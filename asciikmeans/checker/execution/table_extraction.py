"""Read any data structure as tables of numbers, with one row for each of its items."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import suppress
from numbers import Real
from types import ModuleType
from typing import Any

import numpy as np

from asciikmeans.arrays import Floats

_MAX_DEPTH = 3
_WORK_PER_NUMBER, _WORK_PER_TABLE = 3, 20
_MAX_ROW_LENGTH, _MAX_SEARCHED_ITEMS = 64, 30
_NUMBER_PATTERN = re.compile(r"\d+")


class TableExtractor:
    """A search of nested collections and objects for tables of up to `max_row_count` rows.

    A table's key is its path from a variable. If `paths` is given, no others are searched for.
    """

    def __init__(self, max_row_count: int, paths: frozenset[str] | None) -> None:
        self._max_row_count, self._paths = max_row_count, paths
        self._all_tables: dict[str, Floats] = {}
        # The items are kept, so that their ids are not reused.
        self._table_by_identity: dict[tuple[int, ...], tuple[Floats, list[Any]]] = {}
        self.work_count = 0

    @property
    def tables(self) -> dict[str, Floats]:
        items = self._all_tables.items()
        return {path: table for path, table in items if not self._paths or path in self._paths}

    def search_variables(self, path: str, variables: Mapping[Any, Any], depth: int = 0) -> None:
        """Search each of `variables`, and the tables that several of them form together."""
        records = defaultdict[str, dict[str, dict[str, Any]]](lambda: defaultdict(dict))
        columns_by_length = defaultdict[int, list[Floats]](list)
        for key, value in variables.items():
            name = str(key)
            if name.startswith("__") or not self._is_needed(f"{path}.{name}", f"{path}:"):
                continue
            with suppress(Exception):  # the submission's classes may raise anything
                self._search_value(f"{path}.{name}", value, depth)
            if (table := self._all_tables.get(f"{path}.{name}")) is not None and table.shape[
                1
            ] == 1:
                columns_by_length[len(table)].append(table)
            if isinstance(key, str) and (number := _NUMBER_PATTERN.search(name)):  # c1_x, c2_x
                stem = _NUMBER_PATTERN.sub("", name)
                records[stem][number[0]][stem] = records[""][number[0]][stem] = value
        for length, columns in columns_by_length.items():  # xs, ys
            if len(columns) > 1:
                self._add_table(f"{path}:{length}", np.hstack(columns))
                self._add_table(f"{path}:{length}.T", np.hstack(columns).T)
        for stem, record_by_number in records.items():
            if len(record_by_number) > 1 and self._is_needed(f"{path}:{stem}"):
                with suppress(Exception):
                    self._add_rows(f"{path}:{stem}", list(record_by_number.values()))

    def _is_needed(self, *prefixes: str) -> bool:
        return not self._paths or any(path.startswith(prefixes) for path in self._paths)

    def _search_value(self, path: str, value: Any, depth: int) -> None:
        if depth > _MAX_DEPTH or (items := _get_items(value)) is None:
            return
        if isinstance(items, np.ndarray):
            table = items.reshape(-1, items.shape[-1] if items.ndim > 1 else 1)
            self._add_table(path, table)
            if table.shape[1] > 1 and len(table) <= _MAX_ROW_LENGTH:
                self._add_table(f"{path}.T", table.T)
            return
        if len(items) <= self._max_row_count:
            self._add_rows(path, list(items.values() if isinstance(items, Mapping) else items))
        if len(items) > _MAX_SEARCHED_ITEMS:
            return
        if isinstance(items, Mapping):
            if all(isinstance(key, float | tuple) for key in items):  # clusters by centroid
                self._add_rows(f"{path}.keys()", list(items))
            self.search_variables(path, items, depth + 1)
            return
        # A list of rows has no more tables, but a list of clusters or of iterations has.
        if items and _is_nested(items[0]):
            self._search_value(f"{path}[-1]", items[-1], depth + 1)
        elif items and _get_items(items[0]) is not None and path in self._all_tables:
            self._add_table(f"{path}.T", self._all_tables[path].T)
        if self._max_row_count > _MAX_ROW_LENGTH and all(isinstance(item, list) for item in items):
            self._add_rows(f"{path}[:]", [member for item in items for member in item])

    def _add_rows(self, path: str, items: list[Any]) -> None:
        """Add the table of the numbers that all of `items` have in the same positions."""
        identity = tuple(map(id, items))  # each method's `self` leads to the same items
        if identity not in self._table_by_identity:
            rows = [dict(_iter_numbers(item, (), 0)) for item in items]
            self.work_count += sum(map(len, rows)) * _WORK_PER_NUMBER
            keys = [key for key in next(iter(rows), ()) if all(key in row for row in rows)]
            table = np.array([[row[key] for key in keys] for row in rows])
            self._table_by_identity[identity] = table, items
        self._add_table(path, self._table_by_identity[identity][0])

    def _add_table(self, path: str, table: Floats) -> None:
        self.work_count += _WORK_PER_TABLE
        if 0 < len(table) <= self._max_row_count and table.size > 1:
            self._all_tables[path] = np.array(table, float)


def _get_items(value: Any) -> Any:
    """Return `value` as a numeric array, a mapping or a sequence, or None if it is none."""
    if isinstance(value, list | tuple | dict):
        return value
    if isinstance(value, Real | str | ModuleType) or callable(value):
        return None
    if hasattr(type(value), "select_dtypes"):
        value = value.select_dtypes("number")
    if hasattr(type(value), "__array__"):
        array = np.asarray(value)
        is_numeric = array.dtype.kind in "iuf"
        return (array if is_numeric else array.tolist()) if array.ndim else None
    if isinstance(value, set):
        return list(value)
    return vars(value) if type(value).__module__ == "student" else None


def _is_nested(value: Any) -> bool:
    """Return whether `value` is a collection whose items are collections."""
    items = _get_items(value)
    if isinstance(items, np.ndarray):
        return items.ndim > 1
    return isinstance(items, list | tuple) and bool(items) and _get_items(items[0]) is not None


def _iter_numbers(
    value: Any, position: tuple[object, ...], depth: int
) -> Iterator[tuple[tuple[object, ...], float]]:
    """Yield the numbers in the row `value` with their positions. A cluster's points are skipped."""
    if isinstance(value, Real | str):
        with suppress(ValueError, OverflowError):
            yield position, float(value)
        return
    items = _get_items(value)
    if items is None or depth > _MAX_DEPTH or len(items) > _MAX_ROW_LENGTH:
        return
    if isinstance(items, np.ndarray):
        items = items.tolist()
    if len(items) > 1 and _is_nested(items) and len(set(map(type, items))) == 1:
        items = items[: not depth]  # a cluster's list may begin with its centroid
    for key, item in items.items() if isinstance(items, Mapping) else enumerate(items):
        yield from _iter_numbers(item, (*position, key), depth + 1)
