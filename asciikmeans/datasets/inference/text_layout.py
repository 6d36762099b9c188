"""This module finds the delimiter and the header of a table of text, which may have no numbers."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from asciikmeans.datasets.inference.columns import normalize_name
from asciikmeans.datasets.readers.table import Row, TableLayout
from asciikmeans.errors import InputError

_DELIMITERS = ("\t", ",", ";", "|")
_MAX_PREAMBLE_ROWS = 30
_MAX_HEADER_LENGTH = 24  # a longer cell, or one with more than two words, is a document


def infer_text_layout(sample: Sequence[Row], text_column: str) -> TableLayout | None:
    """Return the layout of `sample`, given the name or the 1-based position of its text."""
    requested = normalize_name(text_column).casefold()
    for line_number, cells in sample[:_MAX_PREAMBLE_ROWS]:
        names = [normalize_name(cell).casefold() for cell in cells]
        if requested in names and not requested.isdecimal():
            return TableLayout(len(cells), tuple(cells), line_number + 1)
    if not sample:
        return None
    line_number, cells = sample[0]
    is_document = (
        len(cell) > _MAX_HEADER_LENGTH or len(cell.split()) > 2 or cell.endswith(tuple(".!?\u3002"))
        for cell in cells
    )
    if requested.isdecimal() and any(is_document):
        return TableLayout(len(cells), None, line_number)
    return TableLayout(len(cells), tuple(cells), line_number + 1)


def detect_text_delimiter(split_sample: Callable[[str], list[Row]]) -> str:
    """Return the delimiter that gives nearly all rows one length above 1, or else a tab."""
    for delimiter in _DELIMITERS:
        with suppress(InputError):  # under a wrong delimiter, a quote may never close
            lengths = [len(cells) for _, cells in split_sample(delimiter)]
            width = max(set(lengths), key=lengths.count, default=1)
            if width > 1 and lengths.count(width) >= 0.8 * len(lengths) and width in lengths[:3]:
                return delimiter
    return "\t"
