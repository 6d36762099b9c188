"""This module detects the delimiter of a text table and reads its rows in blocks."""

import csv
import io
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice, tee
from typing import TextIO

from asciikmeans import limits
from asciikmeans.datasets.inference.header_detection import SAMPLE_ROWS, infer_layout
from asciikmeans.datasets.inference.text_layout import detect_text_delimiter, infer_text_layout
from asciikmeans.datasets.readers.bulk_parsing import (
    detect_text_columns,
    parse_numeric_block,
    parse_text_block,
)
from asciikmeans.datasets.readers.cells import COMMENT_PATTERN, NUMBER, classify_cell
from asciikmeans.datasets.readers.table import (
    SPACES,
    WIDE_SPACES,
    ReadOptions,
    Row,
    RowBlock,
    Table,
    TableLayout,
    fit_row_to_width,
    is_blank_row,
    is_space_delimiter,
)
from asciikmeans.errors import InputError

# Spaces also separate words, so they have a lower weight. The first entry wins a tie.
_DELIMITER_WEIGHTS = {"\t": 1.0, ";": 1.0, "|": 1.0, ",": 1.0, SPACES: 0.5, WIDE_SPACES: 0.5}
_WIDE_SPACE_PATTERN = re.compile(r"[ \t]{2,}|\t")
_UNSPLIT_NUMBERS_PATTERN = re.compile(r"[-+.\d]*[,;|\s][-+.\d,;|\s]*")


def split_lines(
    lines: Sequence[str], delimiter: str, first_line: int = 1, remaining_lines: Iterable[str] = ()
) -> tuple[list[int], list[list[str]], int]:
    """Return the line numbers and cells of the non-blank rows, and the count of lines consumed.

    A quoted cell that is still open at the end of `lines` continues into `remaining_lines`.
    """
    source: Iterator[str] = chain(lines, remaining_lines)
    if delimiter == SPACES:
        source = (line.replace("\t", " ").strip() for line in source)
    elif delimiter == WIDE_SPACES:
        source = (_WIDE_SPACE_PATTERN.sub("\t", line.strip()) for line in source)
    if is_space_delimiter(delimiter):  # text above a table may contain an unpaired quote
        source = (line.replace('"', "") if line.count('"') % 2 else line for line in source)
    source, raw_lines = tee(source)
    character = "\t" if delimiter == WIDE_SPACES else delimiter
    reader = csv.reader(source, delimiter=character, skipinitialspace=True)
    line_numbers, rows, consumed_count = [], [], 0
    try:
        for cells in reader:
            line = next(raw_lines)
            if reader.line_num > consumed_count + 1:
                # A cell may span lines, but an unclosed quote would consume entire rows.
                record = [
                    line,
                    *(next(raw_lines) for _ in range(reader.line_num - consumed_count - 1)),
                ]
                next(csv.reader(record, delimiter=character, skipinitialspace=True, strict=True))
            if (cells and cells[0].strip()) or not is_blank_row(cells):
                line_numbers.append(first_line + consumed_count)
                rows.append(cells)
            consumed_count = reader.line_num
            if consumed_count >= len(lines):
                break
    except csv.Error:
        raise InputError(
            f"Line {first_line + consumed_count:,} has a quote that is never closed, "
            "or a cell that is too long. Fix that line."
        ) from None
    return line_numbers, rows, consumed_count


def detect_delimiter(sample_lines: Sequence[str], split_sample: Callable[[str], list[Row]]) -> str:
    text = "".join(sample_lines)
    scores, last_error = {}, None
    for delimiter in (
        candidate for candidate in _DELIMITER_WEIGHTS if candidate in text or candidate == SPACES
    ):
        try:
            scores[delimiter] = _score_delimiter(
                [cells for _, cells in split_sample(delimiter)], delimiter
            )
        except InputError as error:
            # Score it without quotes, so that another delimiter does not mask the quote error.
            last_error = error
            with suppress(InputError):  # a wrong delimiter can exceed the csv field limit
                _, rows, _ = split_lines(
                    [line.replace('"', "") for line in sample_lines], delimiter
                )
                scores[delimiter] = _score_delimiter(rows, delimiter) * 0.99
    if last_error and not any(scores.values()):
        raise last_error
    return max(scores, key=scores.__getitem__)


def _score_delimiter(rows: list[list[str]], delimiter: str) -> float:
    """Score `rows` split at `delimiter`: many numbers, few unsplit ones and equal lengths win."""
    data_rows = [cells for cells in rows if not COMMENT_PATTERN.match(cells[0])] or rows
    numeric_rows = [cells for cells in data_rows[-60:] if NUMBER in map(classify_cell, cells)]
    if not numeric_rows:
        return 0
    width, modal_count = Counter(map(len, reversed(numeric_rows))).most_common(1)[0]
    if width == 1 and delimiter != SPACES:
        return 0
    cells = [cell.strip() for row in numeric_rows for cell in row]
    non_numbers = [cell for cell in cells if classify_cell(cell) != NUMBER]
    number_count = len(cells) - len(non_numbers)
    unsplit_count = sum(bool(_UNSPLIT_NUMBERS_PATTERN.fullmatch(cell)) for cell in non_numbers)
    has_header = width > 1 and any(
        len(row) == width and NUMBER not in map(classify_cell, row) for row in data_rows[:30]
    )
    purity, consistency = (
        number_count / (number_count + unsplit_count),
        modal_count / len(numeric_rows),
    )
    return (
        _DELIMITER_WEIGHTS[delimiter]
        * number_count
        * purity**3
        * consistency**4
        * (3 if has_header else 1)
    )


BLOCK_CHARACTERS = 1 << 16
_CHARACTERS_PER_COLUMN = 1000  # so that a block of a wide table has many rows too
MAX_LINE_CHARACTERS = 10_000_000
_EXCEL_SEPARATOR_PATTERN = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def open_text(content: bytes, encoding: str) -> TextIO:
    text = io.TextIOWrapper(io.BytesIO(content), encoding)
    if text.read(1) != "\ufeff":  # not every codec strips the byte order mark
        text.seek(0)
    return text


def read_delimited_table(
    content: bytes, encoding: str, options: ReadOptions, layout: TableLayout | None = None
) -> Table | None:
    """Return the table in `content`, or None if its first rows contain no numbers."""

    def open_at_line(line: int) -> TextIO:
        text = open_text(content, encoding)
        for _ in islice(text, line - 1):
            pass
        return text

    first_line = layout.first_line if layout else 1
    head = _read_sample_lines(open_at_line(first_line))

    def split_sample(delimiter: str) -> list[Row]:
        return list(
            map(
                Row,
                *split_lines(head, delimiter, first_line, open_at_line(first_line + len(head)))[:2],
                strict=False,
            )
        )

    separator_match = _EXCEL_SEPARATOR_PATTERN.fullmatch(head[0]) if head else None
    delimiter = options.delimiter or (separator_match and separator_match[1].strip('"'))
    if not delimiter and options.text is not None:
        delimiter = detect_text_delimiter(split_sample)
    elif not delimiter:
        delimiter = detect_delimiter(head, split_sample)
        if layout is None and _is_single_column(head, delimiter, options):
            delimiter = "\t"
    rows = split_sample(delimiter)[bool(separator_match) :]
    if options.text is not None:
        layout = infer_text_layout(rows, options.text)
    layout = layout or infer_layout(rows, is_space_delimited=is_space_delimiter(delimiter))
    if layout is None or not rows:
        return None
    line_count = content.count(b"\n") + (content.count(b"\r") if b"\r" in content else 0) + 1
    max_row_count = line_count - layout.first_line + 1
    if max_row_count > limits.MAX_POINTS or max_row_count * layout.column_count > limits.MAX_VALUES:
        # The upper bound exceeds a limit, so count the non-blank lines exactly.
        max_row_count = sum(map(bool, map(str.strip, open_at_line(layout.first_line))))
    sample = [cells for line, cells in rows if line >= layout.first_line]

    def iter_blocks(parse_numbers: bool) -> Iterator[RowBlock]:
        is_text_column = detect_text_columns(sample, layout.column_count) if parse_numbers else None
        return _iter_delimited_blocks(
            open_at_line(layout.first_line), delimiter, layout, is_text_column
        )

    return Table(
        layout,
        iter_blocks,
        max_row_count,
        sample,
        delimiter=delimiter if layout.column_count > 1 else SPACES,
    )


def _read_sample_lines(text: TextIO) -> list[str]:
    lines: list[str] = []
    size = 0
    while len(lines) < SAMPLE_ROWS and (size < BLOCK_CHARACTERS or len(lines) < 10):
        if not (line := text.readline(MAX_LINE_CHARACTERS)):
            break
        if len(line) == MAX_LINE_CHARACTERS:
            raise InputError(
                f"Line {len(lines) + 1} is too long: the limit is {MAX_LINE_CHARACTERS:,} "
                "characters. Write one point per line."
            )
        lines.append(line)
        size += len(line)
    return lines


def _is_single_column(sample_lines: Sequence[str], delimiter: str, options: ReadOptions) -> bool:
    """Return whether lines such as 1,75 or 12 500 are single numbers despite `delimiter`."""
    lines = [line.strip() for line in sample_lines if not COMMENT_PATTERN.match(line)]
    start = next(
        (index for index, line in enumerate(lines) if classify_cell(line) == NUMBER), len(lines)
    )
    data_lines = [line for line in lines[start:] if any(map(str.isdigit, line))]
    delimited_lines = [line for line in data_lines if delimiter in line]
    if not delimited_lines or any(classify_cell(line) != NUMBER for line in delimited_lines):
        return False
    header_line = lines[start - 1] if start else ""
    if delimiter in header_line and (
        delimiter == "," or len(header_line.split()) == len(delimited_lines[0].split())
    ):
        return False
    if options.decimal == delimiter or len(delimited_lines) < 0.9 * (len(data_lines) - 1):
        return True
    if header_line or any(re.search(rf"{delimiter}0\d", line) for line in delimited_lines):
        delimiter_name, suggested_option = (
            ("space", "--delimiter tab") if delimiter == SPACES else ("comma", "--decimal comma")
        )
        raise InputError(
            f"'{delimited_lines[0][:30]}' may be one number or several. "
            f"Give {suggested_option} for one column, or --delimiter {delimiter_name} for several."
        )
    return False


def _iter_delimited_blocks(
    text: TextIO, delimiter: str, layout: TableLayout, is_text_column: list[bool] | None
) -> Iterator[RowBlock]:
    """Yield row blocks. If `is_text_column` is given, parse other columns to floats if possible."""
    width, line = layout.column_count, layout.first_line
    while lines := text.readlines(max(BLOCK_CHARACTERS, _CHARACTERS_PER_COLUMN * width)):
        block = (
            parse_numeric_block(lines, line, delimiter, is_text_column) if is_text_column else None
        )
        if block := block or parse_text_block(lines, line, delimiter, width):
            yield block
            line += len(lines)
            continue
        line_numbers, rows, consumed_count = split_lines(lines, delimiter, line, text)
        pad = not is_space_delimiter(delimiter)
        yield RowBlock(
            line_numbers,
            [r if len(r) == width else fit_row_to_width(r, width, pad=pad) for r in rows],
        )
        line += consumed_count
