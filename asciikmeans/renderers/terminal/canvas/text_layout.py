"""Text layout in terminal cells, where a wide character takes two and a combining mark none."""

import re
from collections.abc import Sequence

lazy from rich.cells import split_graphemes

from asciikmeans.renderers.terminal.canvas.styles import TEXT

Span = tuple[str, int]  # text, foreground role
Line = list[Span]


def split_into_cells(text: str) -> list[str]:
    """Split `text` into one string per cell. An empty string follows each wide character."""
    if text.isascii():
        return list(text)

    cells = []
    for start, end, size in split_graphemes(text)[0]:
        if size:
            cells += [text[start:end], *[""] * (size - 1)]
    return cells


def measure_text_width(text: str) -> int:
    return len(text) if text.isascii() else len(split_into_cells(text))


def to_plain_text(line: Line) -> str:
    return "".join(text for text, _ in line).rstrip()


def truncate_text(text: str, available_width: int) -> str:
    """Return `text`, truncated with a `~` if it exceeds `available_width` cells."""
    if measure_text_width(text) <= available_width:
        return text
    return _slice_to_width(text, available_width - 1) + "~" if available_width > 0 else ""


def pad_text(text: str, available_width: int, align_right: bool = False) -> str:
    """Return `text` padded or truncated to exactly `available_width` cells."""
    text = truncate_text(text, available_width)
    padding = " " * (available_width - measure_text_width(text))
    return padding + text if align_right else text + padding


def wrap_spans(spans: Sequence[Span], available_width: int) -> list[Line]:
    """Wrap `spans` as one paragraph of `available_width` cells. A newline forces a break."""
    lines: list[Line] = [[]]
    used_width, available_width = 0, max(available_width, 2)
    for text, foreground in spans:
        # Do not break inside a coordinate tuple such as "(11, 6)".
        for word in re.findall(r"\n|(?:\([-\d., e]{1,24}\)|[^ \n])+", text):
            if word == "\n" or (
                used_width
                and used_width + 1 + measure_text_width(word)
                > available_width
                >= measure_text_width(word)
            ):
                lines.append([])
                used_width = 0
            while word and word != "\n":
                separator = " " if used_width else ""
                part = _slice_to_width(word, available_width - used_width - len(separator))
                if part:
                    lines[-1].append((separator + part, foreground))
                    used_width += len(separator) + measure_text_width(part)
                if word := word[len(part) :] if measure_text_width(word) else "":
                    lines.append([])
                    used_width = 0
    return lines if lines[0] or len(lines) > 1 else []


def wrap_text(text: str, available_width: int) -> list[str]:
    return [to_plain_text(line) for line in wrap_spans([(text, TEXT)], available_width)]


def _slice_to_width(text: str, available_width: int) -> str:
    cells, available_width = split_into_cells(text), max(available_width, 0)
    if available_width >= len(cells):
        return text
    while available_width and not cells[available_width]:
        available_width -= 1
    return "".join(cells[:available_width])
