"""This module resolves column names and excludes non-feature columns such as IDs and labels."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from asciikmeans.arrays import Floats, Mask
from asciikmeans.datasets.dataset import ExclusionReason, generate_column_names
from asciikmeans.datasets.inference.messages import format_name_list
from asciikmeans.datasets.inference.numeric_grid import ParsedCells
from asciikmeans.datasets.readers.cells import NUMBER, WORD
from asciikmeans.datasets.readers.table import Table, TableLayout
from asciikmeans.errors import InputError, suggest_close_match
from asciikmeans.text import sanitize_text

# ID names always mark an ID column. Index names do so only if the values enumerate the rows.
_ID_NAME_PATTERN = re.compile(
    r"(.* )?(id|uid|identifier|zip|zipcode|postcode|(zip|postal) code)|id .*|(编号|序号|番号|번호)"
    r"|(customer|cust|user|client|student|patient|order|product|item|row|sample)id"
    r"|row ?names?|unnamed 0|date"
)
_INDEX_NAME_PATTERN = re.compile(
    r"(.* )?(|index|idx|row|no|nr|num|number|code|key|serial|№)|n|i|obs|observation|case|record"
    r"|sno|rownum|seq|subject|sample|point|item|customer|student|patient|participant"
)
_CLASS_NAME_PATTERN = re.compile(
    r"((true|known|actual|class|cluster|target) )?(class|classes|labels?|targets?|species"
    r"|variet(y|ies)|cultivars?|categor(y|ies)|clusters?|klassen?|classe|clases?)( \d+)*"
)
_CODE_NAME_PATTERN = re.compile(
    r"(?<!of )\b(c[oó]d(e|igo|ice)?|код|fips|plz|cep|isbn|ean|sku|phone)\d*\b"
)
_MEASUREMENT_NAME_PATTERN = re.compile(r"(.* )?(age|âge|alter|edad|years?)( .*)?|[xyz]\d?")


def infer_column_role(
    table: Table, grid: ParsedCells, column_index: int, rows: Mask, numeric_column_count: int
) -> ExclusionReason | None:
    """Return why `column_index` is not a feature, judging by `rows`, or None if it is one."""
    first_value = grid.values[column_index, rows.argmax()]  # a cheap test that decides most columns
    if first_value % 1 or ((values := grid.values[column_index, rows]) != np.floor(values)).any():
        return None
    header = table.layout.header
    name = header[grid.column_indices[column_index]] if header else ""
    normalized_name = re.sub(r"(?<=[a-z])(?=[A-Z])|[\W_]+", " ", name).lower().strip()
    if header and values.min() >= 0 and _is_id_column(values, name, normalized_name):
        return ExclusionReason.ID
    if _CLASS_NAME_PATTERN.fullmatch(normalized_name) and _has_low_cardinality(values):
        return ExclusionReason.CLASSES
    if name.isdecimal() and len(name) < 10:  # A spreadsheet numbers its header row too.
        values = values if values[0] in (0, 1) else np.append(int(name), values)
    if header:  # R names its row number column X, with no Y column
        is_measurement = bool(_MEASUREMENT_NAME_PATTERN.fullmatch(normalized_name)) and (
            name != "X" or "Y" in header
        )
    else:
        is_measurement = numeric_column_count == 2  # x and y
    if not is_measurement and _is_row_counter(
        values, min_length=5 if numeric_column_count <= 2 else 4
    ):
        return ExclusionReason.COUNTER
    if values.min() >= 1000 and (
        _CODE_NAME_PATTERN.search(normalized_name) or _has_check_digit(grid, column_index, rows)
    ):
        return ExclusionReason.CODE
    return None


def _is_id_column(values: Floats, name: str, normalized_name: str) -> bool:
    if _ID_NAME_PATTERN.fullmatch(normalized_name):
        return True
    if not _INDEX_NAME_PATTERN.fullmatch(normalized_name):
        return False
    is_dense = np.ptp(values) < (2 * len(values) if len(values) > 20 else len(values))
    return bool(np.diff(np.sort(values)).all() and (is_dense or not name))


def _has_low_cardinality(values: Floats) -> bool:
    """Return whether `values` has few distinct values, or numbers groups from 0 or 1."""
    distinct_count = len(np.unique(values))
    return bool(
        distinct_count <= min(20, len(values) / 2)
        or np.abs(values).max() <= min(2 * distinct_count, 256)
    )


def _is_row_counter(values: Floats, min_length: int) -> bool:
    is_start = values[0] in (0, 1, 101, 1001, 10001)  # years and ages start elsewhere
    return is_start and len(values) >= min_length and bool((np.diff(values) == 1).all())


@np.errstate(all="ignore")
def _has_check_digit(grid: ParsedCells, column_index: int, rows: Mask) -> bool:
    """Return whether `column_index` and a neighbor hold one code with and without a check digit."""
    for pair in pairwise(
        grid.values[max(column_index - 1, 0) : column_index + 2, np.flatnonzero(rows)[:100]]
    ):
        short, long = np.sort(pair, axis=0)
        digits = set(long - 10 * short)
        if short.min() >= 10_000 and len(digits) > 2 and digits <= set(range(10)):
            return True
    return False


def find_unnamed_class_columns(grid: ParsedCells, rows: Mask, candidates: list[int]) -> list[int]:
    """Return the first and last of `candidates` if they hold a few repeated integers.

    The columns between them must look like measurements: at least two, and mostly non-integer.
    """
    columns = [grid.values[index, rows & (grid.kinds[index] == NUMBER)] for index in candidates]
    is_fractional = [bool((values != np.floor(values)).any()) for values in columns]
    class_columns = []
    for end in (0, -1) if len(candidates) > 2 else ():
        counts = () if is_fractional[end] else np.unique_counts(columns[end]).counts
        if 2 <= len(counts) <= min(20, len(columns[end]) / 2):
            class_columns.append(candidates[end])
    return (
        class_columns
        if sum(is_fractional) >= max(2, (len(candidates) - len(class_columns)) / 2)
        else []
    )


def normalize_name(text: str) -> str:
    """Return `text` sanitized for display and NFC-normalized for comparison."""
    return sanitize_text(unicodedata.normalize("NFC", text))


def build_unique_column_names(layout: TableLayout) -> tuple[str, ...]:
    """Return a unique name for each column of `layout`."""
    names: dict[str, None] = {}
    for column_number, header_name in enumerate(
        layout.header or generate_column_names(layout.column_count), 1
    ):
        name = normalize_name(header_name) or f"column {column_number}"
        while name in names:
            name = f"{name} ({column_number})"
        names[name] = None
    return tuple(names)


def find_name_index(requested: str, names: Sequence[str], option: str) -> int:
    """Return the index in `names` of `requested`, which is a name or a 1-based position."""
    requested = normalize_name(requested)
    is_position = (
        requested.isdecimal() and len(requested) < 10 and 1 <= int(requested) <= len(names)
    )
    # A column named "0" means that the names are only 0-based indices.
    if is_position and (requested not in names or "0" in names):
        return int(requested) - 1
    for normalize in (str, str.casefold):
        if normalize(requested) in (normalized_names := list(map(normalize, names))):
            return normalized_names.index(normalize(requested))
    raise InputError(
        f"{option}: there is no '{requested}'.{suggest_close_match(requested, names)}\n"
        f"Give a position from 1 to {len(names)}, or one of: {format_name_list(names, 12)}."
    )


def find_excluded_columns(
    table: Table,
    grid: ParsedCells,
    rows: Mask,
    requested_columns: Sequence[int],
    declared_roles: dict[int, ExclusionReason],
) -> dict[int, ExclusionReason]:
    """Return the exclusion reason of each column that is not clustered, keyed by index."""
    is_number = (grid.kinds == NUMBER) & rows
    number_counts, word_counts = is_number.sum(axis=1), ((grid.kinds >= WORD) & rows).sum(axis=1)
    numeric_column_count = int(np.count_nonzero(number_counts > word_counts))
    reasons = dict(declared_roles)
    for index, column_index in enumerate(grid.column_indices):
        if column_index in declared_roles:
            continue
        if number_counts[index] + word_counts[index] == 0:
            reasons[column_index] = ExclusionReason.EMPTY
        elif column_index in table.categorical_columns:
            reasons[column_index] = ExclusionReason.CATEGORIES
        elif number_counts[index] < word_counts[index]:
            reasons[column_index] = ExclusionReason.TEXT
        elif word_counts[index] > max(2, number_counts[index] / 10):
            reasons[column_index] = ExclusionReason.PARTLY_TEXT
        elif role := infer_column_role(table, grid, index, is_number[index], numeric_column_count):
            reasons[column_index] = role
    if table.layout.header is None and len(grid.column_indices) == table.layout.column_count:
        candidates = [index for index in grid.column_indices if index not in reasons]
        if ExclusionReason.TRUTH not in declared_roles.values():
            classes = find_unnamed_class_columns(grid, rows, candidates)
            reasons |= dict.fromkeys(classes, ExclusionReason.CLASSES)
    if requested_columns:
        # Class columns can still supply the true labels, so they keep their reason.
        kept_reasons = {
            index: reason
            for index, reason in reasons.items()
            if reason == ExclusionReason.CLASSES or index in declared_roles
        }
        unselected = set(range(table.layout.column_count)) - set(requested_columns)
        return {
            index: kept_reasons.get(index, ExclusionReason.NOT_SELECTED) for index in unselected
        }

    selected = [index for index in range(len(number_counts)) if index not in reasons]
    for fallback_reason in (
        ExclusionReason.PARTLY_TEXT,
        ExclusionReason.CODE,
        ExclusionReason.COUNTER,
        ExclusionReason.CLASSES,
    ):
        selected = selected or [index for index in reasons if reasons[index] == fallback_reason]

    # Exclude a sparse column if its missing values would remove most of the rows.
    selected.sort(key=lambda index: -number_counts[index])
    complete_rows = rows.copy()
    for index in selected:
        if np.count_nonzero(complete_rows & is_number[index]) < number_counts[selected[0]] / 2:
            reasons[index] = ExclusionReason.MISSING_VALUES
        else:
            complete_rows &= is_number[index]
            reasons.pop(index, None)
    return reasons
