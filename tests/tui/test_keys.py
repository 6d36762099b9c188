"""Tests that each key has its documented effect."""

import pytest

from asciikmeans.tui.keys import ACTIONS_BY_KEY
from tests.support.drivers import PlayerDriver, create_lesson_driver, get_cli_output


def expect_position(position):
    return lambda driver: driver.player.position == position


def expect_text(text):
    return lambda driver: text in " ".join(driver.screen_text.split())


def expect_config(**expected):
    """Return a predicate that the run's `k`, `init` or `given` has the `expected` value."""

    def predicate(driver):
        config = driver.player.run.config
        actual = {"k": config.k, "init": config.init, "given": config.has_explicit_initialization}
        return expected.items() <= actual.items()

    return predicate


def create_replay_driver():
    get_cli_output("export classic -o run.json")
    return PlayerDriver("run.json").press_keys("down")


def make_setup(data="classic", keys="down down"):
    """Return a function that creates a driver on `data` and presses `keys`."""
    return lambda: PlayerDriver(data).press_keys(keys)


# Maps keys to a setup function and a predicate that is true only after the key press.
EFFECTS = {
    "right space pagedown": (make_setup(), expect_position(5)),
    "left pageup": (make_setup(), expect_position(3)),
    "down": (make_setup(), expect_position(6)),
    "up": (make_setup(), expect_position(2)),
    "*": (make_setup(keys="e"), expect_text("move the cursor five cells")),
    "home": (make_setup(), expect_position(0)),
    "end": (make_setup(), expect_position(8)),
    "p f5": (make_setup(), lambda driver: driver.player.playback.next_step_time is not None),
    "]": (make_setup(), expect_text("0.5 s per step")),
    "[": (make_setup(), expect_text("2 s per step")),
    "escape": (make_setup(keys="p"), lambda driver: driver.player.playback.next_step_time is None),
    "?": (make_setup(), expect_text("Search:")),
    "q ctrl+c": (make_setup(), lambda driver: driver.player.has_quit),
    "+ =": (make_setup(), expect_config(k=5)),
    "-": (make_setup(), expect_config(k=3)),
    "r": (make_setup(), expect_config(given=False)),
    "n": (make_setup(), lambda driver: driver.player.run.dataset.name == "grid"),
    "s": (make_setup("grid"), expect_config(init="partition")),
    "m": (make_setup(), expect_text("Manhattan distance, with medians")),
    "M": (make_setup(), expect_text("Centroids move to the median")),
    "z": (make_setup(), lambda driver: driver.player.run.dataset.scaling is not None),
    "i": (make_setup(), expect_text("nearest is")),
    "D": (make_setup(), expect_text("to *0 to *1 to *2")),
    "tab": (make_setup("blobs", "down D"), expect_text("page 2 of")),
    "shift+tab": (make_setup("blobs", "down D tab"), expect_text("page 1 of")),
    "#": (make_setup(), expect_text("*0 9 14.13 2.38")),
    ">": (make_setup(), expect_text("Initial centroids (13, 3)")),
    "A": (make_setup(), expect_text("Add a point at x and y")),
    "F": (make_setup("iris"), expect_text("share of the variance")),
    "g": (make_setup(), expect_text("Where will")),
    "c": (make_setup(), expect_text("Enter adds a centroid")),
    "e": (make_setup("rectangle"), expect_text("Enter adds a point")),
    "u": (make_setup(keys="+"), expect_config(k=4)),
    "x": (make_setup("iris"), expect_text("sepal length across")),
    "y": (make_setup("iris", "x"), expect_text("petal length up")),
    "f": (make_setup(), lambda driver: "classic" not in driver.screen_text),
    "L": (make_setup(), lambda driver: driver.player.display.theme == "light"),
    "b .": (make_setup(), lambda driver: not driver.screen_text.strip()),
    "R": (make_setup(), expect_text("20 restarts")),
    "j": (make_setup("nine-points", "end"), expect_text("contributes least")),
    "k": (make_setup("blobs"), expect_text("k=4 is suggested")),
    "S": (make_setup(), expect_text("Mean silhouette")),
    "P": (make_setup(), expect_text("Pinned on the left")),
    "T": (make_setup("moons"), expect_text("adjusted Rand index")),
    "B": (make_setup("iris"), expect_text("Each cluster's means")),
    "O": (make_setup("digits"), expect_text("far ")),
    "V": (make_setup("photo"), expect_text("Projection")),
    "E": (make_setup(keys="end"), expect_text("E-step")),
    "G": (make_setup(keys="E"), expect_text("diagonal covariances")),
    "{": (make_setup(keys="E G G G"), expect_text("The variance is 1.5")),
    "}": (make_setup(keys="E G G G"), expect_text("The variance is 6")),
    "U": (make_setup(), expect_text("SSE within *0")),
    "N": (make_setup(), expect_text("b = ")),
    "^": (make_setup("eight-points", "down D"), expect_text("squared to *0")),
    "0": (make_setup("photo"), expect_text("Digits on.")),
    "d": (make_setup(), expect_text("Datasets")),
    "o": (make_setup(), expect_text("Open a data file")),
    "a": (make_setup(), expect_text("Note on step 4")),
    "w": (make_setup(), expect_text("Save as")),
    "enter": (create_replay_driver, lambda driver: not driver.player.run.is_from_file),
    "W": (make_setup(), expect_text("as a lesson")),
    "C": (make_setup(), expect_text("Lessons")),
    "backspace": (lambda: create_lesson_driver("by-hand").press_keys("+"), expect_config(k=3)),
}
OVERLAY_KEYS = {"v": "regions", "t": "trails", "l": "lines", "h": "moved", "%": "chances"}


@pytest.mark.parametrize(("key", "keys"), [(key, keys) for keys in EFFECTS for key in keys.split()])
def test_key_has_documented_effect(key, keys):
    create_driver, predicate = EFFECTS[keys]
    driver = create_driver()
    assert not predicate(driver)
    assert predicate(driver.press_keys(key))


@pytest.mark.parametrize("key", OVERLAY_KEYS)
def test_overlay_key_toggles_overlay(key):
    driver = (
        PlayerDriver("blobs").press_keys("right")
        if key == "%"
        else PlayerDriver().press_keys("down down")
    )

    def get_screen_rows():
        return [row[:] for row in driver.frame.to_segment_rows()[:-1]]

    before, overlays = get_screen_rows(), driver.player.display.overlays
    assert driver.press_keys(key).player.display.overlays ^ overlays == {OVERLAY_KEYS[key]}
    assert get_screen_rows() != before
    driver.press_keys(key)
    assert get_screen_rows() == before


def test_every_key_has_test():
    assert {*" ".join(EFFECTS).split(), *OVERLAY_KEYS} == set(ACTIONS_BY_KEY)
