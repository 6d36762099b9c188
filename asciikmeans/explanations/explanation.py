"""The data types that hold an explanation before layout."""

from dataclasses import dataclass
from typing import NamedTuple


class Calculation(NamedTuple):
    """One line of arithmetic. The formula is omitted if the available width is too small."""

    label: str
    formula: str
    result: str


@dataclass(frozen=True)
class Explanation:
    """A headline with supporting text. Trailing sentences are dropped if they do not fit."""

    headline: str
    sentences: tuple[str, ...] = ()
    note: str = ""  # the user's text, which is never truncated
    is_high_priority: bool = False  # if True, the plot shrinks to avoid truncating the text
    calculations: tuple[Calculation, ...] = ()

    def to_text(self) -> str:
        lines = (
            " ".join(filter(None, [self.headline, *self.sentences])),
            *map(" ".join, self.calculations),
            self.note,
        )
        return "\n".join(filter(None, lines))

    def estimate_reading_seconds(self) -> float:
        """Return the reading time at about 180 words per minute, plus 1 second for the plot."""
        return round(1 + len(self.to_text()) / 17, 1)
