"""Exceptions for invalid input. Each message names the cause and, where possible, the fix."""

from collections.abc import Iterable
lazy from difflib import get_close_matches


class InputError(ValueError):
    """Invalid data or an unusable file. The command exits with status 1."""


class UsageError(InputError):
    """An invalid option or argument. The command exits with status 2."""


class AmbiguousDecimalSeparatorError(InputError):
    """A file in which a dot may be either the decimal or the thousands separator."""


def suggest_close_match(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str:
    """Return a " Did you mean ...?" suffix with the item of `choices` closest to `word`.

    The result is empty if no similarity ratio reaches `cutoff`.
    """
    choices_by_casefold = {name.casefold(): name for name in choices}
    matches = get_close_matches(word.casefold(), choices_by_casefold, n=1, cutoff=cutoff)
    return f" Did you mean '{choices_by_casefold[matches[0]]}'?" if matches else ""
