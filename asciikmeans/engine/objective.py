"""Objective functions. States store the value so that lower is always better."""

from asciikmeans.text import format_number, format_percent

_MIN_CLEAR_IMPROVEMENT = 0.01


class Objective:
    """A sum of costs, which is minimized and displayed as stored."""

    is_maximized = False

    def __init__(self, name: str) -> None:
        self.name = name

    def to_display_value(self, value: float) -> float:
        return -value if self.is_maximized else value

    def format_value(self, value: float) -> str:
        return f"{self.name} {format_number(self.to_display_value(value))}"

    def is_clearly_better(self, value: float, other: float, point_count: int) -> bool:
        """Return whether the stored objective `value` improves on `other` by a clear margin."""
        return value < other * (1 - _MIN_CLEAR_IMPROVEMENT)

    def format_difference(self, value: float, other: float) -> str:
        """Format the distance from `value` to `other`, as a percentage of `value`."""
        return format_percent(abs(other / (value or 1) - 1))


class LogLikelihood(Objective):
    """The log-likelihood, stored negated. Its zero is arbitrary, so differences are absolute."""

    is_maximized = True

    def is_clearly_better(self, value: float, other: float, point_count: int) -> bool:
        return value < other - _MIN_CLEAR_IMPROVEMENT * point_count

    def format_difference(self, value: float, other: float) -> str:
        return format_number(abs(other - value))
