"""Tests of lesson loading, validation, navigation and export."""

from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from asciikmeans.errors import InputError
from asciikmeans.lessons.loader import COURSE_LESSONS, open_lesson
from asciikmeans.tui.autosave import autosave_on_exit
from asciikmeans.work import run_to_completion
from tests.support.drivers import (
    PlayerDriver,
    advance_lesson,
    create_lesson_driver,
    get_cli_output,
    run_cli,
)


def write_lesson(scene):
    """Write a lesson whose one scene has the TOML fields `scene`, and return its path."""
    Path("l.toml").write_text(f'[[scene]]\ntitle = "One"\n{scene}\n', encoding="utf-8")
    return "l.toml"


@pytest.mark.parametrize("name", COURSE_LESSONS)
def test_page_keys_traverse_lesson_in_both_directions(name):
    driver, screens = create_lesson_driver(name), []
    for scene in driver.player.lesson_cursor.lesson.scenes:
        for _ in scene.stops:
            screens.append(driver.screen_text)
            assert driver.screen_text.isascii()
            assert scene.title in driver.screen_text.split("\n")[0]
            advance_lesson(driver)
    assert "end of the lesson" in driver.screen_text
    assert [driver.press_keys("pageup").screen_text for _ in screens[1:]] == screens[-2::-1]


def test_lesson_resumes_after_exploration():
    driver = create_lesson_driver("by-hand").press_keys("pagedown pagedown")
    expected_lines = driver.screen_text.split("\n")[:-1]
    assert driver.press_keys("+ pagedown").screen_text.split("\n")[:-1] != expected_lines
    assert driver.press_keys("end pagedown").screen_text.split("\n")[:-1] == expected_lines
    for keys in ("r right", "R", "d escape m", "home", "i tab tab", "S"):
        assert driver.press_keys(f"{keys} backspace").screen_text.split("\n")[:-1] == expected_lines


def test_page_keys_traverse_comparison_with_shorter_right_run():
    driver = create_lesson_driver(write_lesson("data = 'classic'\nversus = { k = 1 }"))
    assert "step 8\n" in driver.press_keys("pagedown " * 8).screen_text
    assert "step 7\n" in driver.press_keys("pageup").screen_text


def test_contents_menu_jumps_to_scene():
    assert (
        "A tie"
        in create_lesson_driver("by-hand").press_keys("C down enter").screen_text.split("\n")[0]
    )


def test_relative_paths_and_unicode_captions_are_supported():
    Path("class").mkdir()
    Path("class/d.csv").write_text("a,b\n1,1\n1,3\n8,1\n8,3\n")
    caption = "重心は{k}個、SSEは{sse}です。{{k}} " + "長い説明" * 40
    text = f'[[scene]]\ntitle = "日本語"\ndata = "d.csv"\nk = 2\ncaptions.last = "{caption}"'
    Path("class/l.toml").write_text(text, encoding="utf-8-sig", newline="\r\n")
    screen_text = "".join(create_lesson_driver("class/l.toml").screen_text.split())
    assert "重心は2個、SSEは4です。{k}" + "長い説明" * 40 in screen_text


def test_history_is_saved_as_lesson_with_edits_and_notes():
    driver = PlayerDriver().press_keys("right right")
    driver.player.run.notes[2] = 'a {brace} and a "quote"'  # As if loaded from a saved run.
    driver.press_keys("c tab x escape n W").submit_text("talk")
    first, second = run_to_completion(open_lesson("talk.toml")).scenes
    assert first.stops[2].caption == 'a {brace} and a "quote"'
    assert first.run[2].phase == "edit"
    assert second.run.dataset.name == "grid"
    assert not any("saved in" in note for note in autosave_on_exit(driver.player)[0])


def test_handout_is_exported_and_list_shows_course():
    get_cli_output("lesson intro -o handout.html")
    assert "Why the mean?" in Path("handout.html").read_text()
    assert [line.split()[0] for line in get_cli_output("lesson --list").splitlines()][:-1] == list(
        COURSE_LESSONS
    )


@pytest.mark.parametrize(
    ("scene", "cause"),
    [
        ("metrik = 'x'", "Did you mean 'metric'"),
        ("metric = 'hamming'", "no metric 'hamming'"),
        ("k = 'three'", "k: needs an integer"),
        ("rescue = 'yes'", "rescue: Expected `bool`"),
        ("data = 'gone.csv'", "data and options: There is no file"),
        ("view = 'elbows'", "view: there is no view"),
        ("view = 'truth'", "view: This data has no known classes"),
        ("view = 'side-by-side'", "versus:"),
        ("versus = { kk = 2 }", "versus: there is no field 'kk'"),
        ("overlays = ['trail']", "overlays: There is no overlay"),
        ("data = 'classic'\nstops = [-1]", "stops: there is no stop '-1'. Use 0 to 8"),
        ("captions.0 = '{sse}'", "captions.0: there is no {sse} at this stop"),
        ("captions.2 = '{sse:.1f}'", "there is no {sse:.1f}"),
        ("captions.first = 'x'", "captions: there is no stop 'first'"),
    ],
)
def test_validation_error_names_scene_and_field(scene, cause):
    result = run_cli(f"lesson {write_lesson(scene)}")
    assert (result.exit_code, result.stdout) == (1, "")
    assert 'l.toml, scene 1 ("One")' in result.stderr
    assert cause in result.stderr


@pytest.mark.parametrize(
    ("text", "cause"), [("version = 4", "newer"), ("a = ", "TOML"), ("#", "no scenes")]
)
def test_invalid_lesson_file_is_rejected(text, cause):
    Path("l.toml").write_text(text)
    assert cause in run_cli("lesson l.toml").stderr


FIELDS = (
    "data k seed start start_labels init view stops captions captions.1 versus.k axes size max_k"
    " text notes page point centroid step method radius part"
)
VALUES = [
    "0",
    "2",
    "-1",
    "1.5",
    "nan",
    "true",
    "''",
    "'last'",
    "'rectangle'",
    "'table'",
    "'restarts'",
]
VALUES += [
    "'1,2;3,4'",
    "[]",
    "[1, 2]",
    "[[1, 2], [3]]",
    "{}",
    "{ a = 1 }",
    "'{k}'",
    "2027-01-01",
    "'~x'",
]


@settings(max_examples=250, suppress_health_check=list(HealthCheck))
@given(st.dictionaries(st.sampled_from(FIELDS.split()), st.sampled_from(VALUES), max_size=3))
def test_arbitrary_scene_is_rejected_or_renders(fields):
    try:
        lesson = run_to_completion(
            open_lesson(write_lesson("\n".join(f"{k} = {v}" for k, v in fields.items())))
        )
    except InputError as error:
        assert "l.toml" in str(error)
    else:
        assert all(
            slide.render_frame((80, 24)).to_text()
            for slide in lesson.to_slide_deck((80, 24)).slides
        )
