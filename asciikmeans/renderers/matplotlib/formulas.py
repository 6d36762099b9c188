"""Typeset TeX formulas as outlines, since SVG viewers and browsers lack the math fonts."""

import re
from functools import lru_cache
from typing import NamedTuple

import matplotlib
import numpy as np
from matplotlib.font_manager import FontProperties
from matplotlib.patches import PathPatch
from matplotlib.path import Path as OutlinePath
from matplotlib.textpath import TextPath

from asciikmeans.arrays import Floats
from asciikmeans.errors import InputError
from asciikmeans.renderers.matplotlib.canvas import Box, Canvas

_FORMULA_FONT_SIZE = 21
_INLINE_SCALE = 1.18  # Computer Modern looks smaller than the text font
_SIDE_BEARING = 0.04
_SVG_COMMAND_BY_CODE = {1: "M", 2: "L", 3: "Q", 4: "C", 79: "Z"}


class Formula(NamedTuple):
    """The outline of a formula, in font sizes. Its baseline is y = 0, and y points down."""

    outline: OutlinePath
    width: float
    ascent: float
    descent: float

    @property
    def vertices(self) -> Floats:
        return np.asarray(self.outline.vertices)


@lru_cache(maxsize=512)
def typeset_formula(tex: str) -> Formula:
    # mathtext knows only one name for each of these commands.
    source = re.sub(r"\\(le|ge)\b", r"\\\1q", tex.strip())
    source = re.sub(r"\\[lr]([vV]ert)\b", r"\\\1", source)
    try:
        with matplotlib.rc_context({"text.parse_math": True}):
            font = FontProperties(size=1, math_fontfamily="cm")
            path = TextPath((0, 0), f"${source}$", prop=font)
            vertices, codes = np.asarray(path.vertices), np.asarray(path.codes)
        vertices = vertices * (_INLINE_SCALE, -_INLINE_SCALE)
        visible = vertices[codes != OutlinePath.CLOSEPOLY]
        low, high = visible.min(axis=0), visible.max(axis=0)
    except (ValueError, IndexError, RecursionError) as error:
        command = re.search(r"Unknown symbol: (\\\w+)", str(error))
        problem = f"has no {command[1]}" if command else "does not support its syntax"
        raise InputError(
            f"The formula ${tex}$ cannot be typeset, since matplotlib's mathtext {problem}."
        ) from None
    outline = OutlinePath(vertices + np.array([_SIDE_BEARING - low[0], 0]), codes)
    return Formula(outline, high[0] - low[0] + 2 * _SIDE_BEARING, -low[1], high[1])


def draw_formula(formula: Formula, canvas: Canvas, start: tuple[float, float], size: float) -> None:
    """Draw `formula` with its baseline beginning at `start`."""
    path = OutlinePath(formula.vertices * size + start, formula.outline.codes)
    canvas.add_artist(PathPatch(path, color=canvas.theme.text, lw=0))


def plot_formula(tex: str, canvas: Canvas, box: Box) -> None:
    """Draw the formula `tex` in the center of `box`."""
    formula = typeset_formula(tex)
    height = formula.ascent + formula.descent
    size = min(_FORMULA_FONT_SIZE / _INLINE_SCALE, box.width / formula.width, box.height / height)
    used_box = box.center_box(formula.width * size, height * size)
    draw_formula(formula, canvas, (used_box.x, used_box.y + formula.ascent * size), size)


def render_formula_svg(tex: str, label: str) -> str:
    """Return `tex` as an inline SVG element. The escaped `label` is its text alternative."""
    formula = typeset_formula(tex)
    segments = formula.outline.iter_segments(simplify=False)
    commands = "".join(
        (command := _SVG_COMMAND_BY_CODE[int(code)])
        + " ".join(str(round(value * 200)) for value in values if command != "Z")
        for values, code in segments
    )
    height = formula.ascent + formula.descent
    return (
        f'<svg class="formula" role="img" aria-label="{label}" '
        f'viewBox="0 {-formula.ascent * 200:.0f} {formula.width * 200:.0f} {height * 200:.0f}" '
        f'style="width:{formula.width:.2f}em;vertical-align:{-formula.descent:.2f}em">'
        f'<path d="{commands}"/></svg>'
    )
