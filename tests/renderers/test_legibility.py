"""Tests that screens are legible and complete at projector and desktop sizes."""

import re
from itertools import product
from pathlib import Path

import numpy as np
import pytest

from asciikmeans import load
from asciikmeans.evaluation.cluster_matching import match_clusters
from asciikmeans.lessons.loader import COURSE_LESSONS
from asciikmeans.renderers.terminal.canvas import styles
from asciikmeans.renderers.terminal.canvas.strokes import rasterize_lines
from asciikmeans.text import format_centroid_label
from asciikmeans.tui.screen import get_key_hints
from asciikmeans.views.view_registry import VIEWS
from tests.support.drivers import PlayerDriver, advance_lesson, create_lesson_driver

SIZES = [(60, 18), (80, 24), (120, 36), (160, 45), (200, 50)]
TABLE = (
    "id,name,big,small,kind\n1,p,100,1.5,a\n2,q,300,2.5,a\n3,r,900,1,b\n4,s,700,3,b\n5,t,50,2,a\n"
)


def get_plot_cells(driver):
    """Return the glyphs, foregrounds and backgrounds inside the axes."""
    frame = driver.frame
    rect, _ = frame.hit_regions["picture"]
    inside = np.s_[rect.y : rect.y + rect.height, rect.x : rect.x + rect.width]
    return frame.glyphs[inside], frame.foreground[inside], frame.background[inside]


def collect_page_text(driver, key="tab", page_count=60):
    return "\n".join(driver.press_keys(key).screen_text for _ in range(page_count))


@pytest.mark.parametrize("size", SIZES)
def test_points_fill_window(size):
    y, x = np.nonzero(get_plot_cells(PlayerDriver(size=size))[0] == "o")
    assert len(x) == 35
    assert (np.ptp(x) + 1) * (np.ptp(y) + 1) >= 0.45 * size[0] * size[1]
    glyphs = get_plot_cells(PlayerDriver("eight-points", size))[0]
    assert np.ptp(np.nonzero(glyphs == "o")[0]) + 1 >= 0.8 * len(glyphs)
    assert set("ABCDEFGH") <= set(glyphs.ravel())


@pytest.mark.parametrize("size", SIZES)
def test_one_digit_per_point_and_one_label_per_centroid(size):
    glyphs, _, backgrounds = get_plot_cells(PlayerDriver(size=size).press_keys("end"))
    is_centroid_label = backgrounds >= styles.SOLID
    assert (glyphs[is_centroid_label] == "*").sum() == 4
    assert is_centroid_label.sum() <= 8
    marks = "".join(glyphs[~is_centroid_label]).replace(" ", "")
    assert marks.isdigit()
    assert 31 <= len(marks) <= 35
    assert (backgrounds[~is_centroid_label] >= styles.TINT).all()


@pytest.mark.parametrize("data", ["classic", "nine-points", "number-line", "blobs"])
@pytest.mark.parametrize("keys", ["down left", "down g"])
def test_centroids_are_labelled_before_assignment_and_in_quiz(data, keys):
    driver = PlayerDriver(data, (60, 18)).press_keys(keys)
    glyphs, _, backgrounds = get_plot_cells(driver)
    for cluster in range(driver.player.run.config.k):
        label_text = "".join(sorted(glyphs[backgrounds == styles.SOLID + cluster]))
        assert label_text == format_centroid_label(cluster) or (
            keys == "down g" and label_text == str(cluster)
        )  # The cursor may cover the asterisk.


def test_explanation_uses_centroid_label_style():
    frame = PlayerDriver().press_keys("down down").frame
    y = frame.hit_regions["story"][0].y
    x = frame.to_text().split("\n")[y].index("*2")
    assert frame.background[y, x : x + 3].tolist() == [styles.SOLID + 2] * 2 + [styles.PANEL]


@pytest.mark.parametrize("size", [(40, 12), (60, 18), (80, 24)])
@pytest.mark.parametrize("name", COURSE_LESSONS)
def test_lesson_shows_status_lines_and_full_captions_are_reachable(name, size):
    driver = create_lesson_driver(name, size)
    for scene in driver.player.lesson_cursor.lesson.scenes:
        for stop in scene.stops:
            screen = " ".join(driver.screen_text.split())
            if scene.view.supports_numbers_panel:
                assert re.search("(assign update|E-step M-step|leaves merge) [a-z]+", screen)
                assert re.search("SSE|(total|cosine) distance|log-likelihood", screen)
            if "".join(stop.caption.split()) not in "".join(screen.split()):
                assert size == (40, 12)
                assert "more" in driver.frame.hit_regions
                pages = [driver.press_keys(">").screen_text]
                while (
                    driver.press_keys("space").player.modes.top and "In full" in driver.screen_text
                ):
                    pages.append(driver.screen_text)
                body = " ".join(line for page in pages for line in page.split("\n")[1:])
                assert "".join(stop.caption.split()) in "".join(body.split())
            advance_lesson(driver)


def test_smallest_screen_marks_truncated_text():
    driver = PlayerDriver(size=(40, 12))
    assert "Press Space to step, C for a lesson." in driver.screen_text
    assert driver.press_keys("down down").screen_text.endswith(
        "SSE 297.02  1 point changed cluster. >"
    )
    assert "5.5 from *2" in " ".join(driver.press_keys(">").screen_text.split())


def test_objective_line_shows_values_and_increases():
    assert "SSE 483 > 304.33 > 297.02 " in PlayerDriver().press_keys("down down").screen_text
    assert re.search(
        r"264.07 < \d+", PlayerDriver().press_keys("end A").submit_text("60,30").screen_text
    )


def test_long_history_has_correct_step_labels():
    driver = PlayerDriver("uniform", k=8).press_keys("end #")
    run, bars = (
        driver.player.run,
        re.findall(r" (\d+) +(\d+\.\d\d) *$", driver.screen_text, re.M),
    )
    assert len(run) > 40
    assert len(bars) >= 4
    assert all(
        float(sse) == pytest.approx(run[int(position) - 1].sse, abs=0.006) for position, sse in bars
    )


@pytest.mark.parametrize("size", [(40, 12), (80, 24)])
def test_numbers_panel_pages_cover_all_clusters_and_full_column_names(size):
    names = [f"measure_of_part_{n}" for n in range(7)]
    points = np.random.default_rng(0).random((60, 7))
    np.savetxt("d.csv", points, "%.3f", ",", header=",".join(names), comments="")
    text = collect_page_text(PlayerDriver("d.csv", size, k=20, restarts=1).press_keys("end #"))
    assert all(name in text for name in names)
    assert all(format_centroid_label(c) in text for c in range(20))


def test_numbers_panel_opens_automatically_only_if_it_fits():
    assert "size" in PlayerDriver("eight-points", (160, 45)).press_keys("down").screen_text
    assert "size" not in PlayerDriver("eight-points", (160, 45)).press_keys("down #").screen_text
    assert "size" not in PlayerDriver("classic", (160, 45)).press_keys("down").screen_text


def test_distance_table_covers_all_centroids_on_smallest_screen():
    text = collect_page_text(
        PlayerDriver("eight-points", (40, 12)).press_keys("down D"), page_count=8
    )
    assert all(part in text for part in ("to *0", "to *1", "to *2", "A (2, 10)", "H (4, 9)"))


def test_elbow_curve_decreases_and_shows_values():
    driver = PlayerDriver("blobs").press_keys("k")
    frame, heights = driver.frame, []
    for index in range(10):
        rect = frame.hit_regions[f"choice {index}"][0]
        column = frame.glyphs[: rect.height - 1, rect.x + rect.width // 2].tolist()
        row = next(y for y, glyph in enumerate(column) if glyph in '"+_')
        heights.append(-3 * row - '"+_'.index(column[row]))
    drops = -np.diff(heights)
    assert (drops >= 0).all()
    assert drops[2] > 3 * drops[3:].max()  # the bend is at k=4, and nowhere later
    view = driver.player.visible_view_and_position[0]
    assert all(f" {entry.sse:.0f}" in driver.screen_text for entry in view.get_job(0).result.curve)


@pytest.mark.parametrize(
    ("end_cell", "glyphs"),
    [((6, 0), "------"), ((0, 3), "|||"), ((3, 3), "\\\\\\"), ((6, -1), "--''..")],
)
def test_rasterized_line_is_continuous(end_cell, glyphs):
    drawn = rasterize_lines(*(np.array([value]) for value in (0, 0, *end_cell)))
    assert "".join(drawn.glyphs) == glyphs


def test_gallery_shows_distinct_outcomes_and_marks_differences():
    driver = PlayerDriver("moons", k=3).press_keys("R")
    view = driver.player.visible_view_and_position[0]
    best, *others = view.get_job(0).result
    assert 0 < len(others) < len(view._survey_job.result.outcomes) - 1
    assert all(len(card.content.differing_rows) >= 200 / 3 / 5 for card in others)
    assert sum(outcome.starts for outcome in view.get_outcomes()) == 20
    marked = driver.frame.foreground == styles.MARKED
    assert marked[:, 40:].any()
    assert not marked[:11, :40].any()
    assert best.content.differing_rows is None


def test_cluster_matching_is_optimal_where_greedy_fails():
    labels = np.repeat([0, 0, 1], [5, 4, 4]).astype(np.uint8)
    reference_labels = np.repeat([0, 1, 0], [5, 4, 4]).astype(np.uint8)
    label_mapping, differing = match_clusters(labels, 2, reference_labels, 2)
    assert (label_mapping.tolist(), differing.tolist()) == ([1, 0], [0, 1, 2, 3, 4])


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("keys", ["end T", "P M end"])
def test_matched_clusters_share_digit_on_both_sides(keys, seed):
    frame = (
        PlayerDriver("penguins", standardize=True, restarts=10, seed=seed).press_keys(keys).frame
    )
    left, right = frame.glyphs[4:19, 3:39], frame.glyphs[4:19, 44:80]
    assert ((left == " ") == (right == " ")).mean() > 0.97
    assert (left == right)[left != " "].mean() > 0.8


def test_comparison_shares_projection_and_titles_show_difference():
    driver = PlayerDriver("penguins").press_keys("P z")
    glyphs, lines = driver.frame.glyphs, driver.screen_text.split("\n")
    assert (glyphs[3:21, :39] == glyphs[3:21, 41:]).all()
    assert re.split(r"\s{2,}", lines[1].strip()) == ["not standardized", "standardized"]
    assert driver.press_keys("z +").screen_text.split("\n")[1].split() == ["k=3", "k=4"]


def test_standardized_side_has_separate_regions():
    backgrounds = (
        PlayerDriver("mixed-scale", restarts=5).press_keys("P z end").frame.background[4:19]
    )
    by_income, by_age = backgrounds[:, 8:38], backgrounds[:, 49:79]
    assert (by_income[0] == by_income[-1]).mean() > 0.9
    assert (by_age[0] != by_age[-1]).all()


@pytest.mark.parametrize("header", ["Latitude,Longitude", "lat,lon", "pickup_lat,pickup_lng"])
def test_longitude_is_x_axis(header):
    Path("d.csv").write_text(f"{header}\n48.1,11.6\n52.5,13.4\n50.9,6.9\n53.6,10.1\n")
    assert "{1} across, {0} up".format(*header.split(",")) in PlayerDriver("d.csv").screen_text


@pytest.mark.parametrize("keys", ["", "down", "end", "p", "e", "c tab", "g", "k", "R", "D", "?"])
def test_footer_has_at_most_six_keys(keys):
    assert len(get_key_hints(PlayerDriver().press_keys(keys).player)) <= 6


@pytest.mark.parametrize("data", ["classic", "blobs"])
@pytest.mark.parametrize("setup_keys", ["", "end"])
@pytest.mark.parametrize("edit_keys", ["A 9 0 , - 4 0 enter", "e" + " shift+right" * 22 + " enter"])
def test_viewport_expands_to_include_outlier(data, setup_keys, edit_keys):
    driver = PlayerDriver(data).press_keys(f"{setup_keys} {edit_keys} escape")
    points = driver.player.run.get_dataset_at(driver.player.position).points
    _, layout = driver.frame.hit_regions["picture"]
    left, right = layout.viewport.x_axis.value_range
    assert points[-1, 0] > 2 * points[:-1, 0].max()
    assert left <= points[-1, 0] <= right + 1
    driver.press_keys("w").submit_text("run.json")
    assert load("run.json").points[-1].tolist() == points[-1].tolist()


def test_typed_point_requires_number_per_column():
    assert "needs 2 numbers: x, y" in PlayerDriver().press_keys("A").submit_text("3").screen_text
    assert "NaN" in PlayerDriver().press_keys("A").submit_text("3,nan").screen_text


def test_columns_dialog_shows_reasons_and_toggles_columns():
    def list_items():
        assert driver.frame
        return [" ".join(item.split()) for item in driver.player.modes.top.items]

    Path("d.csv").write_text(TABLE)
    driver = PlayerDriver("d.csv", k=2).press_keys("F")
    assert list_items()[:3] == [
        "[ ] id out: ids",
        "[ ] name out: text",
        "[x] big in: 100% of the variance",
    ]
    driver.press_keys("down down space home space")
    assert list_items()[0] == "[x] id in: 80% of the variance"
    assert list_items()[2].startswith("[ ] big")
    assert "no numbers in name" in driver.press_keys("down space").screen_text
    assert "--columns id,small" in driver.player.run.settings.to_command_line().replace('"', "")
    assert driver.press_keys("escape u u").player.run.dataset.columns == ("big", "small")


@pytest.mark.parametrize("data", ["classic", "number-line", "iris", "digits"])
@pytest.mark.parametrize("keys", ["#", "d", *(view.key for view in VIEWS.values())])
def test_every_view_renders_in_tiny_windows(data, keys):
    driver = PlayerDriver(data).press_keys(f"end {keys}")
    for size in product([1, 2, 3, 5, 11], [1, 2, 4, 7]):
        driver.player.size = size
        assert driver.frame.glyphs.shape == size[::-1]


def test_standardized_penguins_are_judged_mostly_right():
    assert (
        PlayerDriver("penguins", standardize=True, restarts=10)
        .press_keys("end T")
        .explanation_text.startswith("Mostly right.")
    )
