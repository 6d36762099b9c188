"""Restore library features that a student's older installation still has, in the child process."""

import math
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

import numpy as np

_NUMPY_ALIASES: dict[str, Any] = {
    "float": float,
    "int": int,
    "object": object,
    "math": math,
    "float_": np.float64,
    "asfarray": partial(np.asarray, dtype=float),
}
_EXPORTED_NUMPY_ALIASES: dict[str, Any] = {
    "Inf": np.inf,
    "Infinity": np.inf,
    "infty": np.inf,
    "NaN": np.nan,
    "mat": np.asmatrix,
    "round_": np.round,
    "product": np.prod,
    "row_stack": np.vstack,
    "alltrue": np.all,
}


def restore_removed_apis() -> None:
    vars(time)["clock"] = time.perf_counter
    vars(np).update(_NUMPY_ALIASES | _EXPORTED_NUMPY_ALIASES)
    vars(np)["__all__"] = [*np.__all__, *_EXPORTED_NUMPY_ALIASES]
    setattr(np.matrix, "__float__", lambda matrix: float(matrix.item()))  # noqa: B010
    vars(np)["array"] = partial(_build_ragged_array, np.array)
    sys.meta_path.insert(0, _PandasFinder())


def _build_ragged_array(build_array: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
    """Replace `np.array`, which made an array of objects from rows of unequal length."""
    try:
        return build_array(*args, **kwargs)
    except ValueError:
        if len(args) != 1 or kwargs or sys._getframe(1).f_globals.get("__name__") != "student":
            raise
        return np.fromiter(args[0], object)


class _PandasFinder(MetaPathFinder):
    """An import hook that patches pandas once it is loaded. Loading it in advance would be slow."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        spec = PathFinder.find_spec(name) if name == "pandas" else None
        if spec and spec.loader:
            execute_module = spec.loader.exec_module

            def execute_and_patch(module: ModuleType) -> None:
                execute_module(module)
                _patch_pandas(module)

            vars(spec.loader)["exec_module"] = execute_and_patch
        return spec


def _patch_pandas(pandas: Any) -> None:
    get_item, drop, read_csv = pandas.Series.__getitem__, pandas.DataFrame.drop, pandas.read_csv

    def get_item_or_position(series: Any, key: Any) -> Any:
        if isinstance(key, int | np.integer) and series.index.inferred_type == "string":
            with suppress(IndexError):
                return series.iloc[key]
        return get_item(series, key)

    def append_rows(frame: Any, rows: Any, ignore_index: bool = False, **_: object) -> Any:
        rows = [rows] if isinstance(rows, dict | pandas.Series) else rows
        return pandas.concat([frame, pandas.DataFrame(rows)], ignore_index=ignore_index)

    def drop_labels(frame: Any, labels: Any = None, axis: Any = 0, **kwargs: Any) -> Any:
        return drop(frame, labels, axis=axis, **kwargs)

    def read_delimited_text(*args: Any, delim_whitespace: bool = False, **kwargs: Any) -> Any:
        return read_csv(*args, **kwargs | ({"sep": r"\s+"} if delim_whitespace else {}))

    pandas.Series.__getitem__, pandas.read_csv = get_item_or_position, read_delimited_text
    pandas.DataFrame.append, pandas.DataFrame.drop = append_rows, drop_labels
    pandas.DataFrame.set_value = pandas.DataFrame._set_value
    pandas.DataFrame.iteritems = pandas.DataFrame.items
    pandas.DataFrame.as_matrix = pandas.DataFrame.to_numpy
    pandas.DataFrame.applymap = pandas.DataFrame.map
