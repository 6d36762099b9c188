"""Tests of the palettes' contrast and colour differences."""

from itertools import combinations
from statistics import mode

import numpy as np
import pytest
from PIL import Image
from rich.color import Color

from asciikmeans.figures.display import ColorDepth
from asciikmeans.figures.hues import HUE_COUNT
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.renderers.terminal.canvas.palettes import resolve_cell_style
from tests.support.drivers import get_cli_output
from tests.support.terminal import END, PseudoTerminal

THEMES = ["dark", "light"]

# Machado, Oliveira and Fernandes (2009), at full severity, on linear RGB.
VISION_MATRICES = {
    "usual": np.eye(3),
    "protanopia": [[0.152, 1.053, -0.205], [0.115, 0.786, 0.099], [-0.004, -0.048, 1.052]],
    "deuteranopia": [[0.367, 0.861, -0.228], [0.280, 0.673, 0.047], [-0.012, 0.043, 0.969]],
    "tritanopia": [[1.256, -0.077, -0.179], [-0.078, 0.931, 0.148], [0.005, 0.691, 0.304]],
}
TO_XYZ = np.array([[0.4124, 0.3576, 0.1805], [0.2126, 0.7152, 0.0722], [0.0193, 0.1192, 0.9505]])


def to_linear_rgb(colour):
    channels = np.array(Color.parse(colour).get_truecolor()) / 255
    return np.where(channels <= 0.04045, channels / 12.92, ((channels + 0.055) / 1.055) ** 2.4)


def to_cielab(colour, vision_type):
    xyz = (
        TO_XYZ
        @ (VISION_MATRICES[vision_type] @ to_linear_rgb(colour)).clip(0, 1)
        / (0.9505, 1, 1.089)
    )
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def get_cluster_style(hue, theme, depth=ColorDepth.TRUECOLOR):
    return resolve_cell_style(styles.DENSE + hue, styles.TINT + hue, theme, depth)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("vision_type", VISION_MATRICES)
@pytest.mark.parametrize(
    ("cluster_count", "min_foreground_distance", "min_background_distance"),
    [(4, 25, 6), (10, 6, 2.3)],
)
def test_cluster_colours_are_distinct_with_colour_blindness(
    theme, vision_type, cluster_count, min_foreground_distance, min_background_distance
):
    """Distances are in CIELAB, where 2.3 is the just-noticeable difference."""
    for first, second in combinations(
        [get_cluster_style(hue, theme) for hue in range(cluster_count)], 2
    ):
        assert (
            np.linalg.norm(
                to_cielab(first.foreground, vision_type) - to_cielab(second.foreground, vision_type)
            )
            > min_foreground_distance
        )
        assert (
            np.linalg.norm(
                to_cielab(first.background, vision_type) - to_cielab(second.background, vision_type)
            )
            > min_background_distance
        )


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("depth", [ColorDepth.TRUECOLOR, ColorDepth.EIGHT_BIT])
def test_digits_and_centroid_labels_have_sufficient_contrast(theme, depth):
    min_contrast = 4.5 if depth is ColorDepth.TRUECOLOR else 3.5
    for hue in range(HUE_COUNT):
        pairs = [
            (styles.DENSE + hue, styles.TINT, min_contrast),
            (styles.SPARSE + hue, styles.TINT, 3),
        ]
        for foreground, background, required_contrast in [
            *pairs,
            (styles.INVERSE, styles.SOLID, min_contrast),
        ]:
            colours = resolve_cell_style(foreground, background + hue, theme, depth)[:2]
            darker, lighter = sorted(TO_XYZ[1] @ to_linear_rgb(colour) + 0.05 for colour in colours)
            assert lighter / darker >= required_contrast, (hue, foreground)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize(("term", "tint_count"), [("xterm-256color", 6), ("xterm", 1)])
def test_low_colour_terminal_distinguishes_six_clusters(theme, term, tint_count):
    arguments = f"uniform -k 6 --seed 1 --theme {theme}".split()
    with PseudoTerminal(*arguments, TERM=term, COLORTERM="") as terminal:
        terminal.wait_for_text("step 0").send_keys(END).wait_for_text("Converged")
        cells = [terminal.screen.buffer[y][x] for y in range(1, 19) for x in range(4, 80)]
    points = [cell for cell in cells if cell.data.isdigit() and cell.bold and not cell.reverse]
    cluster_styles = [
        mode(cell[1:3] for cell in points if cell.data == digit) for digit in "012345"
    ]
    assert len({foreground.removeprefix("bright") for foreground, _ in cluster_styles}) == 6
    assert len({background for _, background in cluster_styles}) == tint_count
    assert any(cell.data == ":" for cell in cells) == (tint_count == 1)


@pytest.mark.parametrize("theme", THEMES)
@pytest.mark.parametrize("suffix", ["png", "gif"])
def test_raster_export_preserves_tints(theme, suffix):
    get_cli_output(f"export uniform -k 10 --seed 1 --max-iter 2 --theme {theme} -o run.{suffix}")
    with Image.open(f"run.{suffix}") as image:
        image.seek(getattr(image, "n_frames", 1) - 1)
        image_colours = {"#" + bytes(rgb).hex() for _, rgb in image.convert("RGB").getcolors(10**6)}
    assert {get_cluster_style(hue, theme).background for hue in range(10)} <= image_colours
