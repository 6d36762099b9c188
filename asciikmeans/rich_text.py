"""Lines of text with emphasis, code and formulas."""

import re
from collections.abc import Sequence
from typing import NamedTuple, Self


class TextSpan(NamedTuple):
    """A part of a line that has one style. For a formula, `text` is its ASCII form."""

    text: str
    is_bold: bool = False
    is_italic: bool = False
    is_code: bool = False
    tex: str = ""


class TextLine(NamedTuple):
    """A line of a text slide. An item starts with "- ", and other indented lines are code."""

    spans: tuple[TextSpan, ...]  # without the indent
    indent: int = 0  # in characters

    @property
    def text(self) -> str:
        return "".join(span.text for span in self.spans)

    @property
    def is_item(self) -> bool:
        return self.text.startswith("- ")

    @property
    def list_marker(self) -> str:
        """The "- " or the number that begins a list item, or ""."""
        return match[0] if (match := re.match(r"- |\d\d?\. ", self.text)) else ""

    @property
    def is_formula(self) -> bool:
        return len(self.spans) == 1 and bool(self.spans[0].tex)

    @property
    def is_code(self) -> bool:
        return bool(self.indent) and not self.is_item and not self.is_formula


class RichText(str):
    """Plain text that also has styled `lines`, and the `source` that they were parsed from."""

    __slots__ = ("lines", "source")
    lines: tuple[TextLine, ...]
    source: str

    @classmethod
    def from_lines(cls, lines: Sequence[TextLine], source: str) -> Self:
        text = cls("\n".join(" " * line.indent + line.text for line in lines))
        text.lines, text.source = tuple(lines), source
        return text


def parse_text_lines(text: str) -> Sequence[TextLine]:
    """Return the styled lines of `text` if it has them, or else its plain lines."""
    if isinstance(text, RichText):
        return text.lines
    return [
        TextLine((TextSpan(line.strip()),), len(line) - len(line.lstrip()))
        for line in text.split("\n")
    ]
