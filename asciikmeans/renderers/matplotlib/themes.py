"""The colors and marker shapes of the plot style."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.colors import to_hex, to_rgb
from matplotlib.typing import ColorType

from asciikmeans.arrays import Floats
from asciikmeans.figures.hues import get_hue_offset
from asciikmeans.text import find_centroid_labels

MARKER_SHAPES = "os^DvPX<>p."  # one per hue, so that clusters also differ in grayscale


class Theme(NamedTuple):
    """Colors as #rrggbb. The hues are in the same order as in the terminal."""

    background: str
    text: str
    dim: str
    faint: str
    accent: str
    band: str  # behind a selected value
    hues: Sequence[str]  # followed by the color of unassigned points

    def blend_color(self, color: str, opacity: float) -> str:
        """Return `color` at `opacity` over the background."""
        mixture = np.array(to_rgb(color)) * opacity + np.array(to_rgb(self.background)) * (
            1 - opacity
        )
        return to_hex(tuple(mixture))

    def get_label_color(self, text: str) -> str:
        """Return the hue of the first centroid label in `text`, or else the text color."""
        hues = (self.hues[get_hue_offset(cluster)] for _, cluster in find_centroid_labels(text))
        return next(hues, self.text)

    def get_shade_color(self, shade: int) -> str:
        """Return the background of a heat map cell: orange above the mean, and blue below it."""
        return self.blend_color(self.hues[0 if shade > 0 else 1], 0.17 * abs(shade))


THEMES = {
    "light": Theme(
        "#ffffff",
        "#14181f",
        "#56595e",
        "#b9bcc1",
        "#003f9e",
        "#ffe9a8",
        [
            "#b84f00",
            "#0b5cc4",
            "#007d55",
            "#a03390",
            "#7d6f00",
            "#cf1c2a",
            "#6440d0",
            "#4a7300",
            "#00778a",
            "#7a5230",
            "#40444b",
        ],
    ),
    "dark": Theme(
        "#0f1218",
        "#e8ecf3",
        "#a0a5ae",
        "#575b63",
        "#ffd866",
        "#463d22",
        [
            "#f49b30",
            "#5fa4ff",
            "#30f090",
            "#e3a8d4",
            "#f5ec5b",
            "#ff7452",
            "#b5acf7",
            "#b5e878",
            "#87f3f3",
            "#d4b99e",
            "#d8dee9",
        ],
    ),
}


def format_rgb_color(channels: Floats) -> str:
    """Return `channels`, from 0 to 255, as #rrggbb."""
    return to_hex(tuple(channels.clip(0, 255) / 255))


def choose_text_color(background: str) -> str:
    """Return black or white, whichever contrasts with `background`."""
    return "#000000" if is_light_color(background) else "#ffffff"


def is_light_color(color: ColorType) -> bool:
    return bool(np.dot(to_rgb(color), (0.3, 0.59, 0.11)) > 0.5)
