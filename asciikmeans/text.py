"""Formatting and sanitizing of numbers and text for display."""

import math
import re
from collections.abc import Iterator

# The letters exclude those that resemble a digit, another glyph, or the `o` that marks an
# unassigned point.
CLUSTER_GLYPHS = "0123456789ACEFHJKMNPRTUWXYabdefhkmnrt"
_CENTROID_LABEL_PATTERN = re.compile(
    rf"(?<![^ (])\*([0-9]{{2,3}}|[{CLUSTER_GLYPHS}])(?![\w*]|\.\d)"
)

# Control characters would be interpreted by the terminal, bidirectional overrides would reorder the
# line, and surrogates and noncharacters cannot be written to a file.
_UNPRINTABLE = re.compile(
    "[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufeff\ufffe\uffff]+"
)


def sanitize_text(text: str) -> str:
    """Return `text` stripped and on one line, with unprintable characters replaced by spaces."""
    return _UNPRINTABLE.sub(" ", text).strip()


def format_count(quantity: int, noun: str) -> str:
    """Return `quantity` with `noun` pluralized to match: '1 point', '1,200 points'."""
    return f"{quantity:,} {noun}{'' if quantity == 1 else 's'}"


def capitalize_first(text: str) -> str:
    """Return `text` with its first character in upper case and the rest unchanged."""
    return text[:1].upper() + text[1:]


def format_cluster_name(cluster: int) -> str:
    """Return the glyph for the index `cluster`, or its number if it has no unique glyph."""
    return CLUSTER_GLYPHS[cluster] if cluster < len(CLUSTER_GLYPHS) else str(cluster)


def format_centroid_label(cluster: int) -> str:
    """Return the centroid label for `cluster`, which the screen styles as in the plot."""
    return f"*{format_cluster_name(cluster)}"


def find_centroid_labels(text: str) -> Iterator[tuple[re.Match[str], int]]:
    """Yield each centroid label in `text`, such as `*2`, with its cluster index."""
    for match in _CENTROID_LABEL_PATTERN.finditer(text):
        yield match, int(match[1]) if match[1].isdecimal() else CLUSTER_GLYPHS.index(match[1])


def format_compact(value: float) -> str:
    """Return `value` with about three significant digits, for a chart label."""
    if 100 <= abs(value) < 100_000:
        return f"{value:.0f}"
    mantissa, _, exponent = f"{value:.3g}".partition("e")
    return f"{mantissa}e{int(exponent)}" if exponent else mantissa


def format_number(value: float, scale: float | None = None, extra_digits: int = 0) -> str:
    """Return `value` with two decimals, or as many as numbers of magnitude `scale` need.

    `extra_digits` adds precision. Very large and very small magnitudes use scientific notation.
    """
    if value == 0:
        return "0"
    magnitude = math.floor(math.log10(scale or abs(value)))
    if not -5 < magnitude < 9 or abs(value) >= 1e15:
        mantissa, exponent = f"{value:.{3 + extra_digits}e}".split("e")
        return f"{mantissa.rstrip('0').rstrip('.')}e{int(exponent)}"
    min_integer_magnitude = 4 if scale else 6  # decimals are dropped from this power of 10
    decimals = (
        extra_digits if magnitude >= min_integer_magnitude else max(2, 2 - magnitude) + extra_digits
    )
    # Round half away from zero, as in a manual calculation, instead of half to even.
    text = f"{math.nextafter(value, value * 2):.{decimals}f}"
    text = text.rstrip("0").rstrip(".") if decimals else text
    return "0" if text == "-0" else text


def format_exact(value: float) -> str:
    """Return the shortest text that round-trips to `value`, without a trailing `.0`."""
    return repr(value).removesuffix(".0")


def format_distinguishable_pair(first: float, second: float) -> tuple[str, str]:
    """Format `first` and `second` with enough digits to show which is larger."""
    for extra_digits in range(9):
        texts = (
            format_number(first, extra_digits=extra_digits),
            format_number(second, extra_digits=extra_digits),
        )
        if texts[0] != texts[1]:
            return texts
    return format_number(first), format_number(second)


def format_percent(fraction: float) -> str:
    if 0 < fraction < 0.001:
        return "under 0.1%"
    return f"{fraction:.1%}" if fraction < 0.095 else f"{fraction:.0%}"


def join_with_and(words: list[str], max_items: int = 4) -> str:
    """Join `words` into at most `max_items` items: '0, 1 and 2', or '0, 1, 2 and 9 more'."""
    if len(words) > max_items:
        words = [*words[: max_items - 1], f"{len(words) - max_items + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def pad_to_equal_decimals(numbers: list[str]) -> list[str]:
    """Pad `numbers` with zeros to equal decimal counts, unless any has an exponent."""
    if any("e" in text for text in numbers):
        return numbers
    decimals = max((len(text.partition(".")[2]) for text in numbers), default=0)
    parts = [text.partition(".") for text in numbers]
    return [
        f"{integer}.{fraction:0<{decimals}}" if decimals else integer
        for integer, _, fraction in parts
    ]


def sanitize_multiline_text(text: str) -> str:
    """Sanitize `text` like `sanitize_text`, but keep line breaks and indentation."""
    lines = text.expandtabs(4).replace("\r\n", "\n").split("\n")
    return "\n".join(_UNPRINTABLE.sub(" ", line).rstrip() for line in lines).strip("\n")
