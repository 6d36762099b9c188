"""This module formats exact values as decimals, fractions or marked approximations."""

from collections.abc import Callable
from decimal import ROUND_HALF_UP, Context, Decimal, Inexact
from fractions import Fraction
from typing import NamedTuple, Self

from asciikmeans.exporters.worksheets.solution import ExactPoint
from asciikmeans.text import format_exact, format_number

_MAX_EXACT_LENGTH = 24  # characters; a longer exact value is of no use in marking


def format_tuple(point: ExactPoint, format_value: Callable[[Fraction], str]) -> str:
    return f"({', '.join(map(format_value, point))})"


def format_decimal(value: Fraction) -> str:
    """Return `value`, which has a short decimal representation, such as an input coordinate."""
    return format_exact(float(value))


def format_rounded(value: float, decimal_count: int) -> str:
    """Return `= value` if it is exact, or `≈ value` rounded half up to `decimal_count` decimals."""
    exact = Decimal(f"{value:.10f}")  # without the error of floating-point arithmetic
    rounded = exact.quantize(Decimal(10) ** -decimal_count, ROUND_HALF_UP)
    return f"= {rounded.normalize():zf}" if rounded == exact else f"≈ {rounded:z}"


def format_decimal_point(point: ExactPoint) -> str:
    return format_tuple(point, format_decimal)


class NumberFormat(NamedTuple):
    """The notation of a solution: fractions for integer points, and otherwise decimals if exact."""

    has_integer_points: bool

    @classmethod
    def from_points(cls, points: list[ExactPoint]) -> Self:
        return cls(all(value.is_integer() for point in points for value in point))

    def format_value(self, value: Fraction) -> str:
        """Return `value` exactly, or an approximation marked with ≈ if that would be too long."""
        decimal = _format_terminating_decimal(value)
        candidates = [decimal, str(value)]
        for text in reversed(candidates) if self.has_integer_points else candidates:
            if text and len(text) <= _MAX_EXACT_LENGTH:
                return text
        if Fraction(text := format_decimal(value)) == value:
            return text
        return f"≈{format_number(float(value), extra_digits=4)}"

    def format_with_decimal(self, value: Fraction) -> str:
        """Return `format_value(value)`, and after a fraction also its decimal value."""
        text = self.format_value(value)
        if "/" not in text:
            return text
        if 10**4 % value.denominator == 0:
            return f"{text} = {_format_terminating_decimal(value)}"
        return f"{text} ≈ {format_number(float(value))}"

    def format_point(self, point: ExactPoint) -> str:
        return format_tuple(point, self.format_value)


def _format_terminating_decimal(value: Fraction) -> str:
    """Return `value` as an exact decimal, or "" if it has more than `_MAX_EXACT_LENGTH` digits."""
    context = Context(prec=_MAX_EXACT_LENGTH, traps=[])
    quotient = context.divide(Decimal(value.numerator), Decimal(value.denominator))
    return "" if context.flags[Inexact] else f"{quotient:f}"
