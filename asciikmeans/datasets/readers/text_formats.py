"""This module reads Weka ARFF files, Markdown tables and ASCII art."""

import re
from dataclasses import replace

import numpy as np

from asciikmeans.datasets.dataset import Dataset
from asciikmeans.datasets.inference.selection import build_dataset_from_table
from asciikmeans.datasets.readers.delimited import read_delimited_table
from asciikmeans.datasets.readers.table import ReadOptions, Table, TableLayout
from asciikmeans.datasets.readers.typed_cells import build_table_from_array
from asciikmeans.errors import InputError
from asciikmeans.limits import check_table_size
from asciikmeans.text import format_count

ARFF_ATTRIBUTE_PATTERN = re.compile(
    r"""(?im)^[ \t]*@attribute\s+('[^']*'|"[^"]*"|[^\s{]+)\s*(\S*)"""
)
_ARFF_DATA_PATTERN = re.compile(r"(?im)^[ \t]*@data\b.*\n?")
_ARFF_SYNTAX_PATTERN = re.compile(
    r"""(?<![^\s,])(['"])((?:\\.|[^\\\n])*?)\1|(?<=\n)[ \t]*(%).*|%.*|\{"""
)


def read_arff_table(text: str, name: str, options: ReadOptions) -> Table | None:
    if not (data_marker := _ARFF_DATA_PATTERN.search(text)):
        return None

    def convert_to_csv(match: re.Match[str]) -> str:
        if match[0] == "{":
            raise InputError(f"{name} is sparse or weighted ARFF. Save it from Weka as CSV.")
        if match[1]:
            return '"' + re.sub(r"\\(.)", r"\1", match[2]).replace('"', '""') + '"'
        return match[3] or ""  # a full-line comment keeps its %, so that it is reported

    attributes = ARFF_ATTRIBUTE_PATTERN.findall(text, 0, data_marker.start())
    names = tuple(title.strip("'\"") for title, _ in attributes)
    is_numeric = [
        attribute_type.lower().startswith(("real", "numeric", "integer"))
        for _, attribute_type in attributes
    ]
    leading_newlines = "\n" * text.count("\n", 0, data_marker.end())
    rows = _ARFF_SYNTAX_PATTERN.sub(convert_to_csv, leading_newlines + text[data_marker.end() :])
    table = read_delimited_table(
        rows.encode(), "utf-8", options, TableLayout(len(names), names, len(leading_newlines) + 1)
    )
    categories = frozenset(index for index in range(len(names)) if not is_numeric[index])
    return table and replace(table, categorical_columns=categories)


# A row of missing values, | - | - |, is not a separator row.
MARKDOWN_RULE_PATTERN = re.compile(r"(?m)^(?=[-+|: ]*$)(?=.*[|+])(?=.*(?:---|:-|-:|\|-+\|)).*")
_MARKDOWN_MARKUP_PATTERN = re.compile(r"(?m)^ *\||\| *$|\*\*|`")


def strip_table_borders(text: str) -> str:
    """Remove separator rows, outer pipes and markup from `text`, preserving line numbers."""
    return _MARKDOWN_MARKUP_PATTERN.sub("", MARKDOWN_RULE_PATTERN.sub("", text))


ASCII_ART_PATTERN = re.compile(r"\s*+\*[*\s]*+")


def read_ascii_art(text: str, name: str, options: ReadOptions) -> Dataset:
    """Return one point per asterisk in `text`, with the origin at the bottom left."""
    check_table_size(text.count("*"), 2)
    first_star, last_star = text.index("*"), text.rindex("*")
    lines = text[text.rfind("\n", 0, first_star) + 1 : last_star + 1].split("\n")
    stars = (
        (star.start(), len(lines) - 1 - line_index)
        for line_index, line in enumerate(lines)
        for star in re.finditer(r"\*", line.expandtabs())
    )
    points = np.fromiter(stars, np.dtype((np.float64, 2)))
    dataset = build_dataset_from_table(build_table_from_array(points), name, options)
    if dataset.columns != ("x", "y") or len(dataset) < len(points):
        return dataset
    width, height = int(points[:, 0].max()) + 1, len(lines)
    note = f"Using {format_count(len(points), 'star')} in a picture of {width}x{height}."
    return replace(dataset, grid_size=(width, height), notes=(note,))
