"""Font selection with a fallback to installed fonts, and text measurement and wrapping."""

import re
import unicodedata
from bisect import bisect
from functools import cache, lru_cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.font_manager import FontProperties
from matplotlib.ft2font import FT2Font
from matplotlib.textpath import text_to_path

SANS_FAMILY, MONOSPACE_FAMILY = "DejaVu Sans", "DejaVu Sans Mono"  # both ship with matplotlib
_REFERENCE_SIZE = 100
# A line may break at a space or between wide characters, but not inside a coordinate tuple.
_WORD_PATTERN = re.compile(
    r" *(?:[\u2e80-\u9fff\uff00-\uffef]|(?:\([-\d., e]{1,24}\)|[^ \u2e80-\u9fff\uff00-\uffef])+)"
)


@cache
def find_font_for_character(character: str) -> FT2Font | None:
    """Return a font that has a glyph for `character`, or None if no installed font has one."""
    for path in _list_font_paths():
        font = _load_font(path)
        if font is not None and font.get_char_index(ord(character)):
            return font
    return None


def find_missing_characters(text: str) -> set[str]:
    """Return the visible characters of `text` that no installed font can draw."""
    return {
        character
        for character in set(text)
        if not character.isascii()
        and unicodedata.category(character) not in ("Cf", "Mn")
        and find_font_for_character(character) is None
    }


def get_font_families(text: str, is_monospace: bool = False) -> tuple[str, ...]:
    """Return the default font family, followed by the others that `text` needs."""
    fonts = (find_font_for_character(c) for c in dict.fromkeys(text) if not c.isascii())
    fallbacks = (_register_font(font) for font in fonts if font is not None)
    return tuple(dict.fromkeys([MONOSPACE_FAMILY if is_monospace else SANS_FAMILY, *fallbacks]))


def get_font(
    text: str, size: float, is_bold: bool = False, is_monospace: bool = False
) -> FontProperties:
    return _create_font(get_font_families(text, is_monospace), size, is_bold)


def measure_text(
    text: str, size: float, is_bold: bool = False, is_monospace: bool = False
) -> float:
    """Return the width of `text` in points."""
    return _measure_reference_width(text, is_bold, is_monospace) * size / _REFERENCE_SIZE


def measure_kerned_text(text: str, size: float, is_bold: bool, is_monospace: bool) -> float:
    """Return the exact width of `text` in points. It is slower than `measure_text`."""
    font = get_font(text, _REFERENCE_SIZE, is_bold, is_monospace)
    # The bars turn the extent of the ink into the advance, which a space also has.
    widths = [
        text_to_path.get_text_width_height_descent(sample, font, ismath=False)[0]
        for sample in (f"|{text}|", "||")
    ]
    return (widths[0] - widths[1]) * size / _REFERENCE_SIZE


def truncate_to_width(text: str, width: float, size: float, is_bold: bool = False) -> str:
    """Return `text`, shortened with an ellipsis if it is wider than `width` points."""
    if measure_text(text, size, is_bold) <= width + 0.01:
        return text
    length = bisect(
        range(len(text)), width, key=lambda n: measure_text(f"{text[:n]}…", size, is_bold)
    )
    return f"{text[: max(length - 1, 0)]}…"


def wrap_to_width(
    text: str,
    width: float,
    size: float,
    is_bold: bool = False,
    is_monospace: bool = False,
    used_width: float = 0,
) -> list[str]:
    """Wrap one paragraph into lines of at most `width` points, the first after `used_width`."""
    lines = [""]
    for word in _WORD_PATTERN.findall(text):
        is_too_long = measure_text(word, size, is_bold, is_monospace) > width
        for part in word if is_too_long else [word]:
            part_width = measure_text(part, size, is_bold, is_monospace)
            if used_width and used_width + part_width > width:
                lines.append(part.lstrip())
                used_width = part_width
            else:
                lines[-1] += part
                used_width += part_width
    return lines


@lru_cache(maxsize=256)
def _create_font(families: tuple[str, ...], size: float, is_bold: bool) -> FontProperties:
    return FontProperties(family=list(families), weight="bold" if is_bold else "normal", size=size)


@lru_cache(maxsize=20_000)
def _measure_reference_width(text: str, is_bold: bool, is_monospace: bool) -> float:
    # Summing cached character widths ignores kerning, which only narrows text slightly.
    if len(text) != 1:
        return sum(_measure_reference_width(c, is_bold, is_monospace) for c in text)
    return measure_kerned_text(text, _REFERENCE_SIZE, is_bold, is_monospace)


@cache
def _list_font_paths() -> list[str]:
    """Return the default font, then the installed fonts with plain sans-serif faces first.

    This does not use matplotlib's font cache, which misses fonts that were installed later.
    """

    def rank_font(path: str) -> tuple[bool, bool, str]:
        name = Path(path).name.lower()
        is_styled = re.search("bold|italic|oblique|light|thin|black|mono|serif", name) is not None
        return is_styled, re.search("sans|goth|hei", name) is None, name

    default_path = font_manager.findfont(FontProperties(family=[SANS_FAMILY]))
    return [default_path, *sorted(font_manager.findSystemFonts(), key=rank_font)]


@cache
def _load_font(path: str) -> FT2Font | None:
    try:
        font = FT2Font(path)
    except OSError, RuntimeError:  # damaged, or made of bitmaps as color emoji fonts are
        return None
    return None if "lastresort" in font.family_name.lower().replace(" ", "") else font


@cache
def _register_font(font: FT2Font) -> str:
    font_manager.fontManager.addfont(str(font.fname))
    return font.family_name
