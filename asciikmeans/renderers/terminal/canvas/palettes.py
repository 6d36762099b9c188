"""Color palettes, xterm-256 quantization, and the mapping from style roles to colors."""

from functools import lru_cache
from itertools import product
from typing import NamedTuple

import numpy as np

from asciikmeans.arrays import Floats, Integers
from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas import styles

# xterm colors 16 to 255. Unlike colors 0 to 15, they are the same in every terminal.
_XTERM_COLORS = np.array(
    [*product((0, 95, 135, 175, 215, 255), repeat=3), *((8 + 10 * n,) * 3 for n in range(24))],
    float,
)
_PERCEPTUAL_RGB_WEIGHTS = np.array([3, 4, 2])  # approximate sensitivity to R, G and B


def compute_luminance[Channel: (float, Floats)](
    red: Channel, green: Channel, blue: Channel
) -> Channel:
    """Return the luminance, from 0 to 1, of a color with channels from 0 to 255."""
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


def quantize_to_xterm_colors(colors: Floats) -> Floats:
    """Return the nearest xterm-256 color to each RGB triple in `colors`, shape (..., 3)."""
    return np.asarray(_XTERM_COLORS[_find_nearest_xterm_indices(colors)])


def format_hex_color(channels: bytes) -> str:
    return f"#{channels.hex()}"


@lru_cache(maxsize=1024)
def format_xterm_color(channels: bytes) -> str:
    return f"color({16 + _find_nearest_xterm_indices(np.array(list(channels), float))})"


def _find_nearest_xterm_indices(colors: Floats) -> Integers:
    scores = (
        np.square(_XTERM_COLORS) @ _PERCEPTUAL_RGB_WEIGHTS
        - 2 * (colors * _PERCEPTUAL_RGB_WEIGHTS) @ _XTERM_COLORS.T
    )
    return np.asarray(scores.argmin(axis=-1))


def parse_color_depth(color_system: str | None) -> ColorDepth:
    """Return the `ColorDepth` for `color_system`, Rich's name for a terminal's color support."""
    return {depth.value: depth for depth in ColorDepth}.get(
        color_system or "none", ColorDepth.SIXTEEN
    )


class Palette(NamedTuple):
    """Space-separated colors, as #rrggbb or terminal color numbers, ordered by style role."""

    foregrounds: str  # text, dim, faint, strong, accent, warning
    backgrounds: str  # default, panel, highlight, cursor, selection band, bar
    hues: str
    tints: str
    shades: str = ""  # from far below the mean to far above it


# The true-color hues and tints stay distinct under each type of color blindness (tested).
PALETTES = {
    ("dark", ColorDepth.TRUECOLOR): Palette(
        "#d8dee9 #a0a5ae #575b63 #ffffff #ffd866 #ff9c8a",
        "#0f1218 #1c212b #ffd866 #ffffff #332e22 #5d6b82",
        "#f49b30 #5fa4ff #30f090 #e3a8d4 #f5ec5b #ff7452 #b5acf7 #b5e878 #87f3f3 #d4b99e",
        "#3e2718 #1c2e41 #153f30 #332730 #363724 #362322 #2c2d3c #2c3628 #22383d #322e2d",
        "#1f5596 #1c3f6b #172940 #0f1218 #3d2a1a #693c14 #964a0c",
    ),
    ("light", ColorDepth.TRUECOLOR): Palette(
        "#14181f #56595e #aaacae #000000 #003f9e #a31500",
        "#ffffff #e9ecf1 #003f9e #000000 #dfe9fa #93a0b5",
        "#9d3300 #0028bd #007453 #922882 #5f5702 #c10b15 #5b35c3 #353d00 #00626e #6b4423",
        "#fbf7d2 #dee3fc #e2fbe9 #f3e3ef #e8ebd8 #f8dfe2 #eae5f7 #e9f2d8 #deefea #eee9df",
        "#7fb2ea #aecff3 #deebfa #ffffff #fdebd9 #fac998 #f3a25a",
    ),
    ("dark", ColorDepth.EIGHT_BIT): Palette(
        "253 248 241 231 221 216",
        "233 235 221 231 237 60",
        "214 75 48 218 227 209 147 155 123 187",
        "52 17 22 53 58 236 54 238 23 235",
        "25 24 17 233 52 94 130",
    ),
    ("light", ColorDepth.EIGHT_BIT): Palette(
        "233 240 248 16 25 124",
        "231 254 25 16 189 103",
        "94 19 22 90 58 124 55 28 24 238",
        "223 153 194 225 230 224 189 193 195 254",
        "75 117 195 231 230 223 215",
    ),
    ("dark", ColorDepth.SIXTEEN): Palette(
        "7 7 7 15 11 9", "0 0 3 7 0 7", "11 14 10 13 9 15 12 3 6 2", ""
    ),
    ("light", ColorDepth.SIXTEEN): Palette(
        "0 0 8 0 4 1", "15 15 4 0 15 8", "1 4 2 5 6 0 3 9 12 13", ""
    ),
}
STYLE_CACHE_SIZE = 50_000  # large, because each pixel of an image may have its own style
_STYLE_OPACITIES = {styles.TRACE: 0.85, styles.SPARSE: 0.78, styles.NORMAL: 0.9, styles.DENSE: 1.0}
_STYLE_OPACITIES |= {styles.MEDIUM_CONFIDENCE: 0.65, styles.LOW_CONFIDENCE: 0.45}
_BOLD_STYLES = (styles.STRONG, styles.ACCENT, styles.WARNING, styles.INVERSE, styles.MARKED)


class CellStyle(NamedTuple):
    """The resolved appearance of a cell, with colors in Rich's syntax."""

    foreground: str
    background: str
    bold: bool


@lru_cache(maxsize=STYLE_CACHE_SIZE)
def resolve_cell_style(
    foreground: int, background: int, theme: str, color_depth: ColorDepth = ColorDepth.TRUECOLOR
) -> CellStyle:
    """Return the colors and weight of the `foreground` and `background` roles in `theme`."""
    if background >= styles.RGB_COLOR_FLAG:
        return _resolve_pixel_style(foreground, background - styles.RGB_COLOR_FLAG, color_depth)
    foregrounds, backgrounds, hues, tints, shades = (
        _parse_color_list(color_list) for color_list in PALETTES[theme, color_depth]
    )
    text, strong, base = (
        foregrounds[styles.TEXT],
        foregrounds[styles.STRONG],
        backgrounds[styles.DEFAULT_BACKGROUND],
    )
    hues.append(text)  # the hue for NO_CLUSTER

    if foreground < styles.TRACE:
        foreground_color = [*foregrounds, base, strong, text, strong][foreground]
    elif color_depth is ColorDepth.TRUECOLOR:
        foreground_color = _blend_colors(
            hues[foreground % 16], base, _STYLE_OPACITIES[foreground - foreground % 16]
        )
    elif foreground >= styles.LOW_CONFIDENCE:
        foreground_color = foregrounds[styles.DIM]
    else:
        foreground_color = hues[foreground % 16]

    if background < len(backgrounds):
        background_color = backgrounds[background]
    elif background < styles.TINT:
        background_color = shades[background - styles.SHADE + len(shades) // 2] if shades else base
    elif background < styles.SOLID:
        background_color = tints[background - styles.TINT] if tints else base
    else:
        background_color = hues[background - styles.SOLID]
    return CellStyle(
        foreground_color,
        background_color,
        foreground in _BOLD_STYLES or styles.SPARSE <= foreground < styles.MEDIUM_CONFIDENCE,
    )


def get_monochrome_attributes(foreground: int, background: int) -> str:
    """Return the text attributes, in Rich's syntax, that replace color in monochrome output."""
    attributes = {
        "bold": foreground in _BOLD_STYLES or styles.DENSE <= foreground < styles.MEDIUM_CONFIDENCE,
        "dim": foreground == styles.FAINT
        or styles.TRACE <= foreground < styles.SPARSE
        or foreground >= styles.LOW_CONFIDENCE,
        "reverse": background in (styles.HIGHLIGHT, styles.CURSOR) or background >= styles.SOLID,
        "underline": foreground == styles.MARKED,
    }
    return " ".join(name for name, is_enabled in attributes.items() if is_enabled) or "none"


def _resolve_pixel_style(foreground: int, color: int, color_depth: ColorDepth) -> CellStyle:
    """Return the style of a cell with background `color` (0xRRGGBB) and a contrasting glyph."""
    red, green, blue = channels = color.to_bytes(3)
    is_light = compute_luminance(red, green, blue) > 0.5
    contrast = 0.25 if foreground == styles.PIXEL_LOW_CONTRAST else 1.0
    glyph_color = bytes(
        round(channel + ((0 if is_light else 255) - channel) * contrast) for channel in channels
    )
    format_color = format_xterm_color if color_depth is ColorDepth.EIGHT_BIT else format_hex_color
    return CellStyle(
        format_color(glyph_color), format_color(channels), foreground != styles.PIXEL_LOW_CONTRAST
    )


def _parse_color_list(color_list: str) -> list[str]:
    return [f"color({color})" if color.isdecimal() else color for color in color_list.split()]


def _blend_colors(color: str, background: str, opacity: float) -> str:
    pairs = zip(bytes.fromhex(color[1:]), bytes.fromhex(background[1:]), strict=True)
    return "#" + bytes(round(a * opacity + b * (1 - opacity)) for a, b in pairs).hex()
