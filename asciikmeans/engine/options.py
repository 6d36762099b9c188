"""Option declarations, from which the command line, Python, lessons and saved runs are built."""

import re
from collections.abc import Callable
from dataclasses import field, fields
from math import inf
from typing import Any, NamedTuple

from asciikmeans.errors import InputError
from asciikmeans.text import sanitize_text

_DECIMAL = r"\s*(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?\s*"


class Option(NamedTuple):
    """An option's help text, parser and serializer."""

    placeholder: str  # empty for a boolean flag
    help: str
    parse: Callable[[str], Any] = str
    serialize: Callable[[Any], str] = str


def declare_option(*declaration: Any, default: Any = None) -> Any:
    """Return a dataclass field that is an option. `declaration` holds the fields of `Option`."""
    return field(default=default, metadata={"option": Option(*declaration)})


def get_declared_options(owner: Any) -> dict[str, Option]:
    """Return the options among the fields of the dataclass `owner`, by name."""
    return {
        option_field.name: option_field.metadata["option"]
        for option_field in fields(owner)
        if option_field.metadata
    }


def make_integer_parser(min_value: int, max_value: int = 2**63 - 1) -> Callable[[str], int]:
    """Return a parser for decimal integers from `min_value` to `max_value`, inclusive."""

    def parse_integer(text: str) -> int:
        if not re.fullmatch(r"\s*[0-9]{1,100}\s*", text) or int(text) < min_value:
            raise InputError(
                f"needs an integer of at least {min_value}, not '{sanitize_text(text)}'."
            )
        if int(text) > max_value:
            raise InputError(f"{text} exceeds the limit of {max_value:,}.")
        return int(text)

    return parse_integer


def parse_probability(text: str) -> float:
    if not re.fullmatch(_DECIMAL, text) or float(text) > 1:
        raise InputError(f"needs a number from 0 to 1, not '{sanitize_text(text)}'.")
    return float(text)


def parse_positive_number(text: str) -> float:
    if not re.fullmatch(_DECIMAL, text) or not 0 < float(text) < inf:
        raise InputError(f"needs a number above 0, not '{sanitize_text(text)}'.")
    return float(text)
