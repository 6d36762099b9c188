"""This module reads bracketed points such as A(2, 10) or [[2 10] [2 5]]."""

import re
from dataclasses import replace
from itertools import zip_longest

from asciikmeans.datasets.dataset import generate_column_names
from asciikmeans.datasets.readers.cells import find_valid_decimal_marks
from asciikmeans.datasets.readers.table import ReadOptions, Table
from asciikmeans.datasets.readers.typed_cells import build_table_from_records
from asciikmeans.errors import InputError
from asciikmeans.limits import check_table_size

_MISSING_VALUE_LITERALS = r"nan|NaN|None|NA|\?"
_BRACKETED_POINT_PATTERN = re.compile(
    rf"""( (?=[(\[] [^][()]*? (?:\d\.?|{_MISSING_VALUE_LITERALS}) [\s,;|]+
              (?:\D?\.?\d|{_MISSING_VALUE_LITERALS}))                     # two values
           (?: \( [^][()]* \) | \[ [^][()]* \] )                          # in innermost brackets;
         | \[ [-+.e\d ]+ \] (?=[\s,]* (?:[][]|$)) )                       # or a row of one value
    """,
    re.VERBOSE,
)
_NUMPY_TYPE_PATTERN = re.compile(
    r"np\.\w+\((\[?[^][()]*\]?)\)|,\s*(?:dtype=[\w.]+|shape=\([\d, ]*\))"
)
_NUMBER_CELL_PATTERN = re.compile(r'(?m)(^|[,;|\t])[ "]*[-+$]?[\d.]*\d[ "]*([,;|\t]|$)')
_ROW_INDEX_PATTERN = re.compile(r"[\s,;|]*\d+[\s,;|]*")
_PUNCTUATION = " \t,;:=|'\"()[]{}"


def has_bracketed_points(text: str) -> bool:
    """Return whether `text` mostly holds bracketed points, with no other numeric columns."""
    lines = [
        _BRACKETED_POINT_PATTERN.split(line)
        for line in _normalize_bracketed_text(text).split("\n")
        if re.search(r"\d", line)
    ]
    for *prefix, suffix in (parts[::2] for parts in lines if len(parts) > 1):
        columns = [*filter(_NUMBER_CELL_PATTERN.search, prefix), *re.findall(r"^.*\d.*", suffix)]
        # A row number or a class label is allowed next to a point.
        if not all(map(_ROW_INDEX_PATTERN.fullmatch, columns)):
            return False
    return sum(len(parts) // 2 for parts in lines) > len(lines) / 2


def read_bracketed_table(text: str, name: str, options: ReadOptions) -> Table | None:
    """Return the points in `text` as rows, or None if they are accounting-style negatives."""
    check_table_size(text.count("(") + text.count("[") - 1, 1)
    if re.search(r"\s\.\.\.[\s,]", text):
        raise InputError(f"{name} has '...' in place of some points. Save them with np.savetxt.")
    text = _normalize_bracketed_text(text)
    points = _BRACKETED_POINT_PATTERN.findall(text)
    if options.delimiter != "," and all(map(find_valid_decimal_marks, points)):
        # Two indicators of accounting notation are conclusive, but one is ambiguous.
        has_thousands = all("." in find_valid_decimal_marks(point) for point in points)
        has_positives = bool(_NUMBER_CELL_PATTERN.search(_BRACKETED_POINT_PATTERN.sub("", text)))
        if [has_thousands, has_positives, bool(options.decimal)].count(True) >= 2:
            return None
        if has_thousands or has_positives:
            raise InputError(
                f"'{points[0][:30]}' may be a point or a negative number. "
                "Give --delimiter comma for points, or --decimal for numbers."
            )
    if len(points) == 1 and points[0].startswith("["):  # a flat array, or MATLAB's [1 2; 3 4]
        return build_table_from_records(
            [_split_point_cells(row) for row in _split_point_cells(points[0])], None
        )

    lines = [_BRACKETED_POINT_PATTERN.split(line) for line in text.split("\n")]
    is_named = any(_extract_point_name(prefix) for parts in lines for prefix in parts[:-1:2])
    rows: list[list[str]] = []
    for *parts, suffix in lines:
        for prefix, point in zip(parts[::2], parts[1::2], strict=True):
            rows.append(
                [_extract_point_name(prefix), *_split_point_cells(point)]
                if is_named
                else _split_point_cells(point)
            )
        if not parts:  # a title, a header or a blank line
            rows.append(_split_point_cells(suffix))
        elif _extract_point_name(suffix).strip("."):
            rows[-1].append(_extract_point_name(suffix))
    if is_named and points[0].startswith("[") and len(_split_point_cells(points[0])) > len(points):
        return _read_named_columns(lines)
    table = build_table_from_records(rows, options.decimal)
    if table and is_named and not table.layout.header:
        header = ("", *generate_column_names(table.layout.column_count - 1))
        table = replace(table, layout=table.layout._replace(header=header))
    return table and replace(table, row_noun="line" if len(rows) == len(lines) else "row")


def _read_named_columns(lines: list[list[str]]) -> Table | None:
    """Read each named list in `lines` as a column, as in x = [1, 2, 3] and y = [4, 5, 6]."""
    pairs = (pair for parts in lines for pair in zip(parts[::2], parts[1::2], strict=False))
    names, columns = zip(
        *((_extract_point_name(prefix), _split_point_cells(point)) for prefix, point in pairs),
        strict=True,
    )
    table = build_table_from_records(list(zip_longest(*columns)), None, names)
    return table and replace(table, row_noun="row")


def _normalize_bracketed_text(text: str) -> str:
    """Remove numpy type names from `text` and join each point onto one line."""
    return _BRACKETED_POINT_PATTERN.sub(
        lambda point: point[0].replace("\n", " "), _NUMPY_TYPE_PATTERN.sub(r"\1", text)
    )


def _extract_point_name(text: str) -> str:
    """Return the label in `text`, ignoring the opening of a list such as `data = [`."""
    return re.split(r"[\[({]", text)[-1].strip(_PUNCTUATION)


def _split_point_cells(point: str) -> list[str]:
    # If a semicolon or a pipe separates the values, a comma may be a decimal mark.
    separator = next((separator for separator in ";|," if separator in point), None)
    return [cell.strip(_PUNCTUATION) for cell in point.strip(_PUNCTUATION).split(separator)]
