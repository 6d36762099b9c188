"""Conversion of style roles to Rich styles, and of frames to lines with ANSI escape codes."""

from functools import lru_cache

from rich.color import ColorSystem
from rich.style import Style

from asciikmeans.figures.display import ColorDepth
from asciikmeans.renderers.terminal.canvas.frame import Frame
from asciikmeans.renderers.terminal.canvas.palettes import (
    STYLE_CACHE_SIZE,
    get_monochrome_attributes,
    resolve_cell_style,
)
from asciikmeans.renderers.terminal.canvas.styles import (
    DEFAULT_BACKGROUND,
    DIM,
    INVERSE,
    MARKED,
    SOLID,
    STRONG,
    TEXT,
)


@lru_cache(maxsize=STYLE_CACHE_SIZE)
def get_terminal_style(
    foreground: int, background: int, theme: str, color_depth: ColorDepth
) -> Style:
    """Return the Rich style for the `foreground` and `background` roles in `theme`."""
    if color_depth is ColorDepth.NONE:
        return Style.parse(get_monochrome_attributes(foreground, background))
    colors = resolve_cell_style(foreground, background, theme, color_depth)
    if color_depth is ColorDepth.SIXTEEN and background >= SOLID:
        # Use reverse video, because some 16-color terminals have no bright backgrounds.
        return Style(color=colors.background, bgcolor=colors.foreground, reverse=True)
    # With 16 colors, white may also be a cluster's color, so marked points are underlined.
    underline = color_depth is ColorDepth.SIXTEEN and foreground == MARKED
    return Style(
        color=colors.foreground, bgcolor=colors.background, bold=colors.bold, underline=underline
    )


def to_ansi_lines(
    frame: Frame, theme: str, color_depth: ColorDepth, use_theme_background: bool = False
) -> list[str]:
    """Return the rows of `frame` as strings with ANSI escape codes.

    The terminal's default background is kept unless `use_theme_background` is true.
    """
    get_style = get_terminal_style if use_theme_background else _get_transparent_style
    lines = []
    for row in frame.to_segment_rows():
        if not use_theme_background and row and row[-1][2] == DEFAULT_BACKGROUND:
            row[-1] = (row[-1][0].rstrip(), *row[-1][1:])
        styled_segments = (
            (get_style(foreground, background, theme, color_depth), text)
            for text, foreground, background in row
        )
        lines.append(
            "".join(
                style.render(text, color_system=ColorSystem.TRUECOLOR)
                for style, text in styled_segments
            )
        )
    return lines


@lru_cache(maxsize=STYLE_CACHE_SIZE)
def _get_transparent_style(
    foreground: int, background: int, theme: str, color_depth: ColorDepth
) -> Style:
    """Return a style that keeps the terminal's default background and text color."""
    opaque_style = get_terminal_style(foreground, background, theme, color_depth)
    if background != DEFAULT_BACKGROUND:
        return opaque_style
    # Neutral text uses the terminal's default color, which contrasts with its background.
    is_neutral = foreground in (TEXT, DIM, STRONG, INVERSE, MARKED)
    return Style(color=None if is_neutral else opaque_style.color, bold=opaque_style.bold)
