"""Tests for the matplotlib renderer and the exports in the plot style."""

import shutil
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest
from matplotlib.colors import to_rgb
from PIL import Image, ImageChops
from pypdf import PdfReader

from asciikmeans.explanations.explanation import Explanation
from asciikmeans.figures.display import OVERLAYS, DisplayOptions
from asciikmeans.figures.images import PhotoComparison
from asciikmeans.figures.panel import Panel
from asciikmeans.figures.tables import Table
from asciikmeans.renderers.matplotlib import fonts
from asciikmeans.renderers.matplotlib.canvas import Canvas, plot_style_context
from asciikmeans.renderers.matplotlib.figure_renderer import plot_figure
from asciikmeans.renderers.matplotlib.output import encode_svg, rasterize_canvas
from asciikmeans.renderers.matplotlib.panels import PANEL_PLOTTERS
from asciikmeans.renderers.matplotlib.themes import THEMES
from asciikmeans.renderers.terminal.panels import PANEL_DRAWERS
from asciikmeans.views.view_registry import VIEWS
from tests.support.drivers import build_figure, compute_run, get_cli_output, run_cli

ODD_TABLES = {
    "constant": "a,b\n1,5\n2,5\n9,5\n10,5",
    "identical": "a,b\n3,3\n3,3\n3,3",
    "one-column": "a\n1\n1\n2\n8\n9",
    "huge": "a,b\n1e15,1\n2e15,2\n9e15,3\n8e15,4",
    "offset": "a,b\n1700000000001,1e-9\n1700000000002,2e-9\n1700000000008,9e-9",
    "wide": ",".join(f"column {n} " * 6 for n in range(40))
    + "".join("\n" + ",".join(str(row * n % 7) for n in range(1, 41)) for row in range(1, 9)),
}


def plot_view(run, view_name="run", position=None, size=(960, 540), **display_options):
    display = DisplayOptions(**display_options)
    with plot_style_context():
        return plot_figure(build_figure(run, view_name, position, display), size, "light", display)


def list_svg_texts(canvas):
    with plot_style_context():
        return [
            "".join(element.itertext())
            for element in ElementTree.fromstring(encode_svg(canvas)).iter()
            if element.tag.endswith("}text")
        ]


def list_point_artists(canvas):
    return [line for line in canvas.figure.axes[-1].lines if line.get_zorder() == 3]


def test_every_panel_kind_has_both_renderers():
    kinds = {*Panel.__subclasses__(), *Table.__subclasses__()} - {Table}
    assert {kind.__name__ for kind in kinds} - set(PANEL_DRAWERS) == {
        "ClusterTable"
    }  # a side panel
    assert kinds - set(PANEL_PLOTTERS) == {PhotoComparison}  # it splits into two photos


@pytest.mark.parametrize("name", ODD_TABLES)
def test_every_view_plots_odd_data(name):
    Path("d.csv").write_text(ODD_TABLES[name])
    run = compute_run("d.csv", k=1 if name == "identical" else 2, restarts=1)
    for view in VIEWS.values():
        if view.can_display(run) and not (view.is_text or view.shows_classes):
            for position in (0,) if view.is_search else (0, run.last_position):
                canvas = plot_view(run, view.name, position, overlays=frozenset(OVERLAYS))
                assert "d.csv" in list_svg_texts(canvas), view.name


@pytest.mark.parametrize("options", [{}, {"standardize": True}])
def test_points_are_plotted_in_original_units_on_labeled_axes(options):
    run = compute_run("penguins", restarts=1, **options)
    canvas = plot_view(run, axes=(0, 3))
    assert {"bill_length_mm", "body_mass_g", "4000"} <= {
        text.split()[0] for text in list_svg_texts(canvas)
    }
    for cluster, line in enumerate(list_point_artists(canvas)):
        assert line.get_xydata() == pytest.approx(
            run.dataset.points[run.labels == cluster][:, [0, 3]]
        )


def test_both_axes_have_one_scale():
    axes = plot_view(compute_run("blobs")).figure.axes[-1]
    width, height = np.diff(axes.transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert width == pytest.approx(height)


def test_points_are_digits_then_distinct_shapes_then_rasterized():
    sparse, crowded, large = (
        list_point_artists(plot_view(compute_run(data, **options)))
        for data, options in (("classic", {}), ("blobs", {}), ("blobs", {"points": 50_000}))
    )
    assert not any(isinstance(line.get_marker(), str) for line in sparse)
    assert [line.get_marker() for line in crowded] == ["o", "s", "^", "D"]
    assert [line.get_rasterized() for line in (*crowded, *large)] == [False] * 4 + [True] * 4


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_region_tints_match_the_nearest_centroid(metric):
    run = compute_run("classic", metric=metric)
    canvas = plot_view(run)
    with plot_style_context():
        pixels = np.asarray(rasterize_canvas(canvas, 960)) / 255
    points = np.mgrid[0.5:19, 0.5:9].reshape(2, -1).T
    x, y = canvas.figure.axes[-1].transData.transform(points).T.astype(int)
    theme = THEMES["light"]
    tints = np.array([to_rgb(theme.blend_color(hue, 0.15)) for hue in theme.hues[:4]])
    errors = np.abs(pixels[539 - y, x][:, None] - tints).max(axis=2)
    is_tint = errors.min(axis=1) < 0.005  # not covered by a digit or a border
    expected = run.config.parameters.metric.compute_distances(points, run.centroids).argmin(axis=0)
    assert is_tint.mean() > 0.7
    assert errors.argmin(axis=1)[is_tint].tolist() == expected[is_tint].tolist()


@pytest.mark.parametrize("style", ["plot", "ascii"])
@pytest.mark.parametrize("suffix", ["png", "pdf"])
def test_photo_is_upright(style, suffix):
    pixels = np.zeros((40, 40, 3), np.uint8)
    pixels[:20, :, 0] = pixels[20:, :, 2] = 255
    Image.fromarray(pixels).save("flag.png")
    get_cli_output(f"export flag.png -k 2 --bare --style {style} -o out.{suffix}")
    if suffix == "pdf":
        executable = shutil.which("pdftoppm") or pytest.skip("Poppler is not installed")
        subprocess.run(
            [executable, "-png", "-r", "50", "-singlefile", "out.pdf", "out"], check=True
        )
    image = np.asarray(Image.open("out.png").convert("RGB"))
    left_part = image[:, : image.shape[1] // 4]
    red_rows, blue_rows = (
        np.nonzero((left_part == color).all(axis=2))[0] for color in ((255, 0, 0), (0, 0, 255))
    )
    assert np.median(red_rows) < np.median(blue_rows)


@pytest.mark.parametrize(
    ("suffix", "default_style"),
    [("pdf", "plot"), ("svg", "plot"), ("html", "plot"), ("png", "ascii"), ("gif", "ascii")],
)
def test_default_style_depends_on_format(suffix, default_style):
    contents = {}
    for style in ("", "plot", "ascii"):
        get_cli_output(
            f"export rectangle --seed 1 {style and '--style'} {style} -o o.{suffix} --force"
        )
        contents[style] = Path(f"o.{suffix}").read_bytes()
    assert contents[""] == contents[default_style]
    assert contents["plot"] != contents["ascii"]


def test_plot_style_is_light_unless_a_theme_is_given():
    for flag, expected in ("", (255, 255, 255)), ("--theme dark", (15, 18, 24)):
        get_cli_output(f"export rectangle --style plot {flag} -o o.png --force")
        assert Image.open("o.png").getpixel((1, 1)) == expected


@pytest.mark.parametrize("style", ["plot", "ascii"])
def test_dollar_signs_stay_text(style):
    Path("d.csv").write_text("$a$,$\\frac{$\n1,2\n3,5\n9,9\n")
    get_cli_output(f"export d.csv -k 2 --style {style} -o o.pdf")
    text = PdfReader("o.pdf").pages[0].extract_text()
    assert "$a$" in text
    assert "$\\frac{$" in text


@pytest.mark.parametrize("name", ["東京都", "서울시", "القاهرة"])
def test_other_scripts_use_an_installed_font(name):
    if fonts.find_missing_characters(name):
        pytest.skip("No font for this script is installed")
    Path("d.csv").write_text(f"{name},b\n1,2\n3,5\n9,9\n", encoding="utf-8")
    assert "font" not in run_cli("export d.csv -k 2 -o o.pdf").stderr
    page = PdfReader("o.pdf").pages[0]
    assert set(name) <= set(page.extract_text())
    assert "LastResort" not in str(
        [font.get_object() for font in page["/Resources"]["/Font"].values()]
    )


def test_arabic_is_written_from_right_to_left():
    images = []
    for text in ("سلام", "سلام ااااا"):
        with plot_style_context():
            canvas = Canvas((200, 40), THEMES["light"])
            canvas.add_text(5, 20, text, 20)
            images.append(rasterize_canvas(canvas, 200).crop((0, 0, 30, 40)))
    # The added word displaces the first from the left edge.
    assert ImageChops.difference(*images).getbbox()


@pytest.mark.parametrize("suffix", ["pdf", "png"])
def test_character_without_font_is_named(suffix):
    Path("d.csv").write_text("a\U00013000\U000187f7,b\n1,2\n3,5\n9,9\n", encoding="utf-8")
    if not fonts.find_missing_characters("\U000187f7"):
        pytest.skip("A Tangut font is installed")
    assert "U+187F7" in run_cli(f"export d.csv -k 2 -o o.{suffix}").stderr


def test_long_caption_is_complete_and_on_the_page():
    words = [f"word{n}" for n in range(300)]
    canvas = plot_view(compute_run("classic"), explanation=Explanation("", note=" ".join(words)))
    lines = [text for text in list_svg_texts(canvas) if text.startswith("word")]
    assert " ".join(lines).split() == words
    with plot_style_context():
        pixels = np.asarray(rasterize_canvas(canvas, 960))
    assert (pixels[-4:] == 255).all()
    assert (pixels[:, -4:] == 255).all()


def test_player_does_not_import_matplotlib():
    script = (
        "import sys; from tests.support.drivers import PlayerDriver; "
        "PlayerDriver().press_keys('end D S k escape w').screen_text; "
        "sys.exit('matplotlib' in sys.modules)"
    )
    root = Path(__file__).parents[2]
    if sys.version_info < (3, 15):
        pytest.skip("Imports are not lazy")
    assert subprocess.run([sys.executable, "-c", script], cwd=root, check=False).returncode == 0
