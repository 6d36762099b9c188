"""This module parses a cell as a number, a missing value or text, and infers decimal marks."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

import numpy as np

from asciikmeans.arrays import Mask

# Cell kinds. Those after WORD are also text: a comment, or the name of a statistic.
(
    NUMBER,
    BLANK,
    MISSING,
    WORD,
    COMMENT_CELL,
    TOTAL,
    MEAN,
    MEDIAN,
    MINIMUM,
    MAXIMUM,
    STANDARD_DEVIATION,
    COUNT,
) = range(12)

COMMENT_PATTERN = re.compile(r"(#+|%+|//)\s*")
_MISSING_VALUE_WORDS = r"n[./]?[ad]\.?|nat|null|none|nil|missing|nan|inf|infinity"
_MISSING_VALUE_PATTERN = re.compile(
    rf"{_MISSING_VALUE_WORDS}|[-\u2013\u2014\u2212.?*:_\s]*|<na>|\\n"
    r"|[-+]?(nan|inf|infinity|\u221e)|#n/a|#[a-z/0]+[!?]"
)
_STATISTIC_WORDS = {
    TOTAL: r"totals?|sub-?totals?|total \(.*|totale|totaal|sum|summe|suma|somme|gesamt|insgesamt"
    "|итого|всего|合計|合计|总计|합계",
    MEAN: "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio",
    MEDIAN: "median",
    MINIMUM: "min|minimum",
    MAXIMUM: "max|maximum",
    STANDARD_DEVIATION: r"sd|std|std?\.? ?dev|standard deviation",
    COUNT: "count",
}
# One group for each kind, from TOTAL on.
_STATISTIC_PATTERN = re.compile("(.* total|" + ")|(".join(_STATISTIC_WORDS.values()) + ")")
_BOOLEAN_VALUES = {
    **dict.fromkeys(["true", "wahr", "vrai", "verdadero", "vero"], 1.0),
    **dict.fromkeys(["false", "falsch", "faux", "falso"], 0.0),
}
_CURRENCY_SYMBOLS = r"[$¢£¥₠-\u20c0]"
_CURRENCY_WORDS = r"USD|EUR|GBP|CHF|JPY|INR|kr\.?|zł|Kč|円|元"
_CURRENCY_PATTERN = rf"(?:(?:[A-Z]{{1,2}})?{_CURRENCY_SYMBOLS}|{_CURRENCY_WORDS})"
_SIGN_TRANSLATION = str.maketrans("\u2212\u2013\u2019", "--'", "\u200b\u200e\u200f\ufeff\0")


def _compile_number_pattern(decimal: str, thousands: str) -> re.Pattern[str]:
    # Indian notation has two-digit groups before the last group of three: 12,34,567.
    grouped = rf"[1-9]\d{{0,2}}(?P<group>[{thousands}' ])(?:\d{{2,3}}(?P=group))*\d{{3}}"
    return re.compile(
        rf"(?P<sign>[-+]?)(?:{_CURRENCY_PATTERN} ?(?P<inner_sign>-?))?"
        rf"(?=[{decimal}]?\d)(?P<integer>{grouped}|\d*)(?:[{decimal}](?P<fraction>\d*))?"
        rf"(?P<exponent>[eE][-+]?\d+)?(?: ?(?:%|{_CURRENCY_PATTERN}))?(?P<last_sign>-?)"
    )


_NUMBER_PATTERNS = {".": _compile_number_pattern(".", ","), ",": _compile_number_pattern(",", ".")}


@lru_cache(maxsize=4096)
def parse_cell(cell: str, decimal: str) -> tuple[int, float]:
    """Return the kind and value of `cell` under the `decimal` mark. Non-numbers have value NaN."""
    cell = _normalize_characters(cell).strip()
    # accounting notation for negatives
    is_parenthesized = cell.startswith("(") and cell.endswith(")")
    if match := _NUMBER_PATTERNS[decimal].fullmatch(cell[1:-1] if is_parenthesized else cell):
        integer_part = match["integer"].replace(match["group"] or " ", "")
        value = float(f"{integer_part}.{match['fraction'] or 0}{match['exponent'] or ''}")
        is_negative = is_parenthesized or "-" in match.group("sign", "inner_sign", "last_sign")
        return (
            (NUMBER, -value if is_negative else value)
            if math.isfinite(value)
            else (MISSING, math.nan)
        )
    word = cell.lower()
    if word in _BOOLEAN_VALUES:
        return NUMBER, _BOOLEAN_VALUES[word]
    if _MISSING_VALUE_PATTERN.fullmatch(word):
        return MISSING if word else BLANK, math.nan
    if statistic := _STATISTIC_PATTERN.fullmatch(word.rstrip(" .:*=")):
        return TOTAL + statistic.groups().index(statistic[0]), math.nan
    return COMMENT_CELL if COMMENT_PATTERN.match(word) else WORD, math.nan


def find_plain_words(cells: Sequence[str]) -> Mask:
    """Return a mask of the `cells` whose prefix guarantees that `parse_cell` returns WORD."""
    if len(set(cells[:200])) < min(len(cells), 200) / 2:  # low cardinality: check each value once
        distinct_cells = list(set(cells))
        if find_plain_words(distinct_cells).all():
            return np.ones(len(cells), bool)
    text = _normalize_characters("\n".join(["", *cells])).lower()
    is_plain = np.full(len(cells), text.count("\n") == len(cells))
    for pattern in _compile_special_cell_patterns() if is_plain.any() else ():
        row, scanned_offset = -1, 0
        for match in pattern.finditer(text):
            offset = match.start() + 1
            row, scanned_offset = row + text.count("\n", scanned_offset, offset), offset
            is_plain[row] = False
    return is_plain


@cache
def _compile_special_cell_patterns() -> list[re.Pattern[str]]:
    """Return patterns for " total" and for lines that start with a non-letter or a keyword."""
    # The search is fastest if each alternative starts with a literal character.
    words = [
        _MISSING_VALUE_WORDS,
        *_STATISTIC_WORDS.values(),
        *_BOOLEAN_VALUES,
        _CURRENCY_WORDS.lower(),
    ]
    no_letter = r"(?![^\W\d_])"
    start = rf"\n(?:{no_letter}|[a-z][a-z]?{_CURRENCY_SYMBOLS}|(?:{'|'.join(words)}){no_letter})"
    return [re.compile(" total"), re.compile(start)]


def _normalize_characters(text: str) -> str:
    """Return `text` with one canonical form for each digit, sign and letter."""
    if text.isascii() and "\0" not in text:
        return text
    # NFKC alone would turn the exponent of 10² into an ordinary digit.
    return unicodedata.normalize("NFKC", re.sub("[²³¹⁰-₉]", "^", text)).translate(_SIGN_TRANSLATION)


def classify_cell(cell: str) -> int:
    """Return the kind of `cell` under either decimal mark, with all text kinds as WORD."""
    kind = parse_cell(cell, ".")[0]
    return kind if kind == NUMBER else min(parse_cell(cell, ",")[0], WORD)


def find_valid_decimal_marks(cell: str) -> str:
    """Return the marks under which `cell` is a number, or "" if it has no dot or comma."""
    if "." not in cell and "," not in cell:
        return ""
    return "".join(mark for mark in ".," if parse_cell(cell, mark)[0] == NUMBER)


def infer_decimal_mark(cells: Iterable[str], requested_mark: str | None = None) -> str | None:
    """Return `requested_mark` unless `cells` contradict it, else the majority mark or None."""
    votes, comma_votes = Counter[str](), Counter[str]()
    for cell in cells:
        if marks := find_valid_decimal_marks(cell):
            votes[marks] += 1
            comma_votes[marks] += "," in cell
    if requested_mark:
        other_mark = "," if requested_mark == "." else "."
        is_refuted = votes[other_mark] > votes.total() / 2 or (
            votes[other_mark] > 1 and not votes[requested_mark]
        )
        return other_mark if is_refuted else requested_mark
    # If commas often appear in both roles, the comma in 1,234 is ambiguous.
    comma_counts = comma_votes["."], comma_votes[","]
    if min(comma_counts) > max(1, sum(comma_counts) / 10) or votes["."] == votes[","]:
        return None
    return max(".,", key=votes.__getitem__)


def find_ambiguous_dot_cell(cells: Iterable[str]) -> str | None:
    """Return a cell such as 12.500 whose dot may mark thousands, given others such as 950."""
    numbers = {cell: parse_cell(cell, ".")[1] for cell in cells}
    dotted = [cell for cell in numbers if find_valid_decimal_marks(cell) == ".,"]
    integers = [
        abs(value) for cell, value in numbers.items() if "." not in cell and abs(value) >= 10
    ]
    if not integers or max(integers) >= 1000:
        return None
    # A file that writes 950 without decimals is unlikely to pad 12.5 with trailing zeros.
    padded = (cell for cell in dotted if re.search(r"\.\d\d0", cell))
    return next(padded, None) or next(
        (c for c in dotted if 5 * abs(numbers[c]) < max(integers)), None
    )
