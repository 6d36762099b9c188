"""The help, the list of keys and the top bar use the textbook's terms."""

import pytest

from asciikmeans import kmeans, record
from tests.support.drivers import PlayerDriver, get_cli_output


def test_help_groups_options_under_headings():
    text = get_cli_output("print --help")
    markers = ["Options:", "--json", "Algorithm:", "--covariance", "Initialization", "--init"]
    markers += ["Data:", "--density", "Reading a file:", "--decimal", "Display:", "--theme"]
    offsets = [text.index(marker) for marker in markers]
    assert offsets == sorted(offsets)


def test_key_list_has_headings_that_cannot_be_selected():
    driver = PlayerDriver().press_keys("?")
    menu = driver.player.modes.top
    headings = [item for item in menu.items if not item.startswith(" ")]
    assert headings[:3] == ["STEP", "CHANGE THE RUN", "INSPECT AND EDIT"]
    for key in ["down"] * 70 + ["up"] * 70 + ["end", "home", "home"]:
        assert menu.items[driver.press_keys(key).player.modes.top.selected_index] not in headings
    menu.select_item(0)
    assert driver.player.modes.top is menu


@pytest.mark.parametrize(
    ("query", "key"), [("initial", "s"), ("PCA", "x"), ("soft", "E"), ("hierarchical", "T")]
)
@pytest.mark.parametrize("data", ["grid", "iris"])
def test_key_search_finds_textbook_terms(query, key, data):
    menu = PlayerDriver(data).press_keys("?").set_dialog_text(query).player.modes.top
    assert key in [item.split()[0] for item in menu.items]


@pytest.mark.parametrize(
    ("width", "phases"), [(80, "initialize assign update"), (40, "init assign update")]
)
def test_top_bar_shows_converged_only_at_the_end(width, phases):
    driver = PlayerDriver(size=(width, 24))
    during, at_end = (
        " ".join(driver.press_keys(key).screen_text.partition("\n")[0].split())
        for key in ("down", "end")
    )
    assert f"{phases} repeat" in during
    assert f"{phases} converged" in at_end
    assert at_end.endswith("step 8")


def test_init_random_is_an_alias_of_points():
    outputs = [get_cli_output(f"print blobs --seed 1 --init {n}") for n in ("random", "points")]
    assert outputs[0] == outputs[1]
    points = [1, 2, 5, 9, 14, 20]
    expected = next(kmeans(points, 3, init="points", seed=1)).centroids
    assert (next(kmeans(points, 3, init="random", seed=1)).centroids == expected).all()
    assert record(points, 3, init="random", seed=1).config.init == "points"
