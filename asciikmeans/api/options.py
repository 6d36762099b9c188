"""The keyword options that several public functions share, and their signatures."""

import functools
import inspect
from collections.abc import Callable, Iterable, Sequence
from typing import TypedDict

from numpy.typing import ArrayLike

from asciikmeans.engine.metrics.custom import DistanceFunction
from asciikmeans.errors import suggest_close_match


class SearchOptions(TypedDict, total=False):
    """The options that apply to any k. See `record`."""

    algorithm: str | None
    seed: int | None
    init: str | ArrayLike | None
    metric: str | DistanceFunction | None
    center: str | None
    empty: str | None
    max_iter: int | None
    best: bool | None
    restarts: int | None
    rescue: bool | None
    standardize: bool | None
    columns: Iterable[object] | None
    # For type checkers. At run time, an algorithm's options come from its declarations.
    covariance: str | None
    variance: float | None
    batch_size: int | None
    linkage: str | None


class RunOptions(SearchOptions, total=False):
    """The options of one run. See `record`."""

    start: ArrayLike | None
    start_labels: ArrayLike | None


class DataOptions(TypedDict, total=False):
    """The options that generate or read data. See `load_data`."""

    seed: int | None
    k: int | None
    size: str | tuple[int, int] | None
    density: float | None
    points: int | None
    columns: str | Sequence[str | int] | None
    text: str | int | None
    truth: str | int | None
    names: str | int | None
    encoding: str | None
    delimiter: str | None
    decimal: str | None
    sheet: str | int | None
    missing: str | float | Sequence[float] | None
    pixels: str | tuple[int, int] | None


def expand_options[**Arguments, Result](
    options_class: type, extra_names: Iterable[str] = ()
) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Return a decorator that lists a function's `**options` in its signature, and checks them.

    The names are those of `options_class`, a `TypedDict`, and `extra_names`.
    """
    names = dict.fromkeys([*inspect.get_annotations(options_class), *extra_names])

    def add_options(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        *declared, _ = inspect.signature(function).parameters.values()
        options = (
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in names
        )
        signature = inspect.Signature(
            [*(parameter.replace(annotation=parameter.empty) for parameter in declared), *options]
        )

        @functools.wraps(function)
        def call_with_known_options(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
            if unknown_names := kwargs.keys() - signature.parameters.keys():
                name = min(unknown_names)
                raise TypeError(
                    f"{function.__name__}() got an unexpected keyword argument {name!r}."
                    f"{suggest_close_match(name, signature.parameters)}"
                )
            return function(*args, **kwargs)

        vars(call_with_known_options)["__signature__"] = signature
        return call_with_known_options

    return add_options
