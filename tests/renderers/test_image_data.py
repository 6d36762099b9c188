"""Tests of photographs, digit images and cluster profiles, on screen and in exports."""

import base64
import io
import re
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from sklearn.datasets import load_digits

from asciikmeans import load
from asciikmeans.datasets.kinds import TABLE
from asciikmeans.figures.display import ColorDepth, DisplayOptions
from asciikmeans.renderers.terminal.canvas.palettes import resolve_cell_style
from asciikmeans.renderers.terminal.canvas.styles import RGB_COLOR_FLAG
from tests.support.browser import open_in_browser
from tests.support.drivers import PlayerDriver, compute_run, get_cli_output, run_cli

RED, BLUE, DARK_BLUE = (200, 0, 0), (0, 0, 250), (0, 0, 150)
CUSTOMERS = "name,income,spending,age\n" + "".join(
    f"{name}{n},{income + n},{spending - n},{40 + n % 2}\n"
    for name, income, spending in (("Rich", 90, 12), ("Poor", 20, 80))
    for n in range(5)
)


@pytest.fixture
def flag():
    """Write an image with red, two blues and a transparent strip, and return its path."""
    pixels = np.zeros((40, 40, 4), np.uint8)
    pixels[:30, :20], pixels[:15, 20:], pixels[15:30, 20:] = (
        (*RED, 255),
        (*BLUE, 255),
        (*DARK_BLUE, 255),
    )
    Image.fromarray(pixels).save("flag.png")
    return "flag.png"


def get_region_colours(frame, region_name):
    rect = frame.hit_regions[region_name][0]
    backgrounds = np.unique(
        frame.background[rect.y : rect.y + rect.height, rect.x : rect.x + rect.width]
    )
    return {
        tuple((background - RGB_COLOR_FLAG).to_bytes(3))
        for background in backgrounds.tolist()
        if background >= RGB_COLOR_FLAG
    }


def test_original_and_quantized_images_are_shown(flag):
    driver = PlayerDriver(flag, k=2).press_keys("end")
    assert get_region_colours(driver.frame, "pixels") >= {RED, BLUE, DARK_BLUE}
    assert get_region_colours(driver.frame, "pixels again") == {RED, (0, 0, 200)}
    assert "1 bit per pixel, 96% saved" in driver.screen_text
    assert "1,200 pixels" in driver.screen_text
    assert re.search(r"\*0 50% +\*1 50%", driver.screen_text)


@pytest.mark.parametrize("depth", ColorDepth)
def test_photo_has_digits_only_without_color_or_on_request(flag, depth):
    driver = PlayerDriver(flag, display=DisplayOptions(color_depth=depth), k=2)
    for keys, has_digits in ("end", not depth.has_tints), ("0", True):
        screen = driver.press_keys(keys).screen_text
        assert screen.isascii()
        assert len(re.findall("0{17}1{17}|1{17}0{17}", screen)) == 13 * has_digits


def test_eight_bit_depth_uses_terminal_palette(flag):
    frame = (
        PlayerDriver(flag, display=DisplayOptions(color_depth=ColorDepth.EIGHT_BIT), k=3)
        .press_keys("end")
        .frame
    )
    assert get_region_colours(frame, "pixels again") == {(215, 0, 0), (0, 0, 255), (0, 0, 135)}
    assert (
        resolve_cell_style(0, RGB_COLOR_FLAG + 0xD70000, "dark", ColorDepth.EIGHT_BIT).background
        == "color(160)"
    )


def test_selecting_pixel_shows_distance_calculation(flag):
    driver = PlayerDriver(flag, k=2).press_keys("end")
    rect = driver.frame.hit_regions["pixels again"][0]
    assert "(0, 0, 250)" in driver.click_mouse((rect.x + rect.width - 2, rect.y + 1)).screen_text
    assert "sqrt(0^2 + 0^2 + 50^2) = sqrt(2500) = 50" in driver.screen_text
    assert "(200, 0, 0)" in driver.press_keys("escape i shift+left").screen_text
    assert "Transparent" in driver.press_keys("shift+down shift+down").screen_text


def test_edit_and_quiz_modes_switch_to_projection(flag):
    driver = PlayerDriver(flag, k=2).press_keys("down")
    for key in "Vcg":
        assert "Projection" in driver.press_keys(key).screen_text
        assert "bits per pixel" in driver.press_keys("V").screen_text


@pytest.mark.parametrize("keys", ["P + end", "k", "R", "end S"])
def test_other_views_show_image(flag, keys):
    assert (
        PlayerDriver(flag, (120, 36), k=2).press_keys(keys).frame.background
        == RGB_COLOR_FLAG + 0xC80000
    ).any()


@pytest.mark.parametrize("data", ["flag.png -k 2", "digits --max-iter 2"])
def test_saved_run_keeps_pictorial_kind(flag, data):
    get_cli_output(f"export {data} --seed 1 -o run.json")
    assert get_cli_output("print run.json") == get_cli_output(f"print {data} --seed 1")
    assert load("run.json").dataset.kind.is_pictorial


def test_exports_contain_full_resolution_pixels(flag):
    for suffix in ("png", "svg", "gif", "cast", "html"):
        get_cli_output(f"export {flag} -k 2 --style ascii -o out.{suffix}")
    (_, encoded) = re.findall(r'base64,(.*?)"', Path("out.svg").read_text())
    image = Image.open(io.BytesIO(base64.b64decode(encoded)))
    assert image.size == (40, 40)
    assert image.getpixel((39, 0)) == (0, 0, 200, 255)
    counts = {colour: count for count, colour in Image.open("out.png").getcolors(10**5)}
    assert counts[RED] > 2 * counts[BLUE] + 2 * counts[DARK_BLUE] - 5000 > 100_000
    with open_in_browser("out.html") as page:
        page.keyboard.press("End")
        assert [
            element.evaluate("e => getComputedStyle(e).backgroundImage")
            for element in page.locator("section:not([hidden]) u").all()
        ][1] == f'url("data:image/png;base64,{encoded}")'


def test_centroid_is_drawn_as_image():
    driver = PlayerDriver("digits").press_keys("end")
    rect, cluster = driver.frame.hit_regions["open 7"]
    greys = driver.frame.background[rect.y : rect.y + 8, rect.x + 1 : rect.x + 13 : 2] & 255
    assert (
        np.abs(greys - driver.state.centroids[cluster].reshape(8, 8)[:, 1:7] * 255 / 16).max() < 1
    )
    assert (
        f"*7 has {driver.state.sizes[7]} images" in driver.click_mouse((rect.x, rect.y)).screen_text
    )
    assert "*8 has" in driver.press_keys("tab").screen_text


def test_cluster_detail_shows_nearest_and_farthest_members():
    driver = PlayerDriver("digits").press_keys("end O")
    points, state = driver.player.run.points, driver.state
    members = points[state.labels == 0]
    distances = np.linalg.norm(members - state.centroids[0], axis=1)
    images = [bitmap.get_pixels()[..., 0].ravel() / 255 * 16 for bitmap in driver.frame.bitmaps]
    assert np.allclose(images[1], members[distances.argmin()], atol=0.1)
    assert np.allclose(images[5], members[distances.argmax()], atol=0.1)


@pytest.mark.parametrize("class_column", ["none", "first", "last"])
def test_pixel_table_is_detected(class_column):
    points, classes = load_digits(return_X_y=True)
    points = points * 15
    points[5, 0] = 99  # not a missing value here
    parts = {"none": [points], "first": [classes, points], "last": [points, classes]}
    np.savetxt("d.csv", np.column_stack(parts[class_column]), "%d", ",")
    dataset = compute_run("d.csv", k=2, restarts=1).dataset
    assert dataset.kind.size == (8, 8)
    assert np.array_equal(dataset.points, points)
    assert class_column == "none" or np.array_equal(dataset.classes.indices, classes)
    assert compute_run("d.csv", k=2, restarts=1, pixels=(0, 0)).dataset.kind is TABLE


@pytest.mark.parametrize("kind", ["noise", "series", "survey"])
def test_other_square_tables_are_not_detected_as_pixels(kind):
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(300, 64))
    table = {"noise": noise, "series": noise.cumsum(1), "survey": noise + 2 * noise[:, :1]}[kind]
    np.savetxt("d.csv", table, "%.3f", ",")
    assert compute_run("d.csv", k=2, restarts=1).dataset.kind is TABLE
    assert compute_run("d.csv", k=2, restarts=1, pixels=(16, 4)).dataset.kind.size == (16, 4)
    assert "needs 25 columns" in run_cli("print d.csv --pixels 5x5").stderr


def test_profile_describes_cluster():
    Path("c.csv").write_text(CUSTOMERS)
    for text in (
        PlayerDriver("c.csv", k=2).press_keys("end B").screen_text,
        get_cli_output("print c.csv -k 2 --last"),
    ):
        assert re.search(
            r"(High income, low spending|Low spending, high income)\. Typical: Rich2", text
        )
        assert re.search(r"size +5 +5", text)
        assert re.search(r" 92\.0 \+\+", text)
        assert re.search(r" 10\.\d --", text)
    assert "Typical" not in get_cli_output("print classic --last") + get_cli_output(
        "print c.csv -k 2"
    )


@pytest.mark.parametrize("size", [(40, 12), (60, 18), (80, 24)])
def test_profile_pages_cover_every_cluster_and_column(size):
    header = ",".join(f"c{n}x" for n in range(20))
    np.savetxt(
        "d.csv",
        np.random.default_rng(0).random((60, 20)),
        delimiter=",",
        header=header,
        comments="",
    )
    driver, seen = PlayerDriver("d.csv", size, k=7, restarts=1).press_keys("end B"), set()
    for _ in range(150):
        screen = driver.press_keys("tab").screen_text
        seen |= {
            (c, n)
            for c in re.findall(r"\*(\d)", screen.partition(" size")[0])
            for n in re.findall(r"^ c(\d+)x +\d", screen, re.M)
        }
    assert len(seen) == 7 * 20
