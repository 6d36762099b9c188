"""Call a fitted model's `predict` in the child process."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numpy as np

from asciikmeans.checker.execution.child_calls import build_argument
from asciikmeans.checker.execution.plain_data import to_plain_data
from asciikmeans.checker.execution.protocol import PredictionRequest


def call_predict(
    model: object, request: PredictionRequest, namespace: dict[str, Any]
) -> tuple[Any, BaseException | None]:
    """Return the predictions, if they can be read, and the error that shows `predict` broken.

    It is called on all points at once, or else on each.
    """
    predict, errors = getattr(model, request.method_name), list[BaseException]()
    calls: list[Callable[[Any], Any]] = [predict, lambda points: list(map(predict, points))]
    for call in calls:
        predictions = None
        try:
            result = call(build_argument(request.points, namespace))
            if (predictions := _find_labels(result, request.point_count)) is None:
                continue
            result = call(build_argument(request.more_points, namespace))
        except BaseException as error:
            if predictions is not None:
                return predictions, error
            errors.append(error)
            continue
        repeated = _find_labels(result, request.point_count * 2)
        if (
            request.may_fit
            or repeated is None
            or (repeated[: len(predictions)] == predictions).all()
        ):
            return predictions, None
        return predictions, ValueError("A point's cluster depends on the other points in the call.")
    has_failed = len(errors) == len(calls) and not isinstance(errors[0], NotImplementedError)
    return None, errors[0] if has_failed else None


def _find_labels(result: Any, point_count: int) -> Any:
    """Return `point_count` numbers from `result`, or from an item if it is a tuple, or None."""
    for part in result, *(result if isinstance(result, tuple) else ()):
        with suppress(ValueError, TypeError):
            labels = np.array(to_plain_data(part), float).ravel()
            if len(labels) == point_count and not (labels % 1).any():
                return labels
    return None
