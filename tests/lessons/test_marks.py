"""Tests that marked screens are saved as a lesson that reproduces them."""

from dataclasses import replace
from pathlib import Path

import pytest
from PIL import Image

from asciikmeans.figures.display import TextLineMode
from asciikmeans.lessons.loader import open_lesson
from asciikmeans.tui.autosave import autosave_on_exit
from asciikmeans.tui.screen import render_view
from asciikmeans.work import run_to_completion
from tests.support.drivers import PlayerDriver, create_lesson_driver, get_cli_output, run_cli

KEY_SEQUENCES = {
    "classic": [
        "down t",
        "down D ^",
        "escape + + - end S",
        "k right right",
        "escape R right tab",
        "escape P m end",
        "escape # down",
        "# U tab",
        "N tab tab",
        "escape down c tab x escape k",
    ],
    "iris": [
        "end x y",
        "B",
        "T tab tab tab tab {",
        "escape i tab tab",
        "shift+tab shift+tab shift+tab",
        "escape E G end",
    ],
    "digits": ["down O tab tab", "escape V"],
}


def render_content(driver):
    """Return the view's glyphs and foregrounds, without the title and the text lines."""
    player = driver.player
    original_display, player.display = (
        player.display,
        replace(player.display, text_line_mode=TextLineMode.NO_EXPLANATION),
    )
    frame, player.display = render_view(player), original_display
    return frame.glyphs[1:-1].tolist(), frame.foreground[1:-1].tolist()


@pytest.mark.parametrize("data", KEY_SEQUENCES)
def test_saved_mark_reproduces_screen(data):
    driver, expected_screens = PlayerDriver(data), []
    for number, keys in enumerate(KEY_SEQUENCES[data]):
        expected_screens.append(render_content(driver.press_keys(keys)))
        driver.press_keys("a").submit_text(f"Stop {{{number}}}" if number % 2 else "")
    driver.press_keys("W").submit_text("talk")
    lesson_driver = create_lesson_driver("talk.toml")
    for number, expected in enumerate(expected_screens):
        assert render_content(lesson_driver) == expected, KEY_SEQUENCES[data][number]
        assert (f"Stop {{{number}}}" in lesson_driver.screen_text) == number % 2
        lesson_driver.press_keys("pagedown")
    assert "end of the lesson" in lesson_driver.screen_text


def test_marks_keep_order_and_can_be_removed():
    driver = PlayerDriver().press_keys(
        "end a enter home right a enter right a enter right a enter a enter"
    )
    driver.press_keys("W").submit_text("talk")
    stops = [
        [stop.position for stop in scene.stops]
        for scene in run_to_completion(open_lesson("talk.toml")).scenes
    ]
    assert stops == [[8], [1, 2]]
    assert len(list(Path().glob("*.json"))) == 1


def test_unsaved_marks_are_autosaved():
    driver = PlayerDriver("blobs").press_keys("k a").submit_text("The elbow")
    (note,) = (message for message in autosave_on_exit(driver.player)[0] if "marks" in message)
    assert "The elbow" in get_cli_output(f"lesson {note.split()[-1]}")


@pytest.mark.parametrize(("first", "second"), [("right a", "end a"), ("", "t end a")])
def test_captioned_steps_are_autosaved_as_marks(first, second):
    driver = PlayerDriver("blobs")
    if first:
        driver.press_keys(first).submit_text("One")
    driver.press_keys(second).submit_text("Two")
    (note,) = (message for message in autosave_on_exit(driver.player)[0] if "marks" in message)
    assert "Two" in get_cli_output(f"lesson {note.split()[-1]}")


def test_marked_lesson_stop_keeps_caption():
    Path("l.toml").write_text(SCENES)
    create_lesson_driver("l.toml").press_keys("a enter pagedown a enter W").submit_text("mine")
    scenes = run_to_completion(open_lesson("mine.toml")).scenes
    assert [scene.stops[0].caption for scene in scenes] == ["First line\n\n  x = 1", "Up\nDown"]


SCENES = """version = 2
[[scene]]
title = "Words"
part = "One"
text = "First line\\n\\n  x = 1"
notes = "Only for the handout"
[[scene]]
title = "Run"
data = "classic"
captions.2 = "Up\\nDown"
"""


def test_text_scenes_line_breaks_and_notes():
    Path("l.toml").write_text(SCENES)
    driver = create_lesson_driver("l.toml")
    assert "First line" in driver.screen_text
    assert "step" not in driver.screen_text
    assert "\n Up\n Down\n" in driver.press_keys("pagedown").screen_text
    assert "handout" not in get_cli_output("lesson l.toml")
    get_cli_output("lesson l.toml -o l.html")
    assert "Only for the handout" not in Path("l.html").read_text()
    Path("l.toml").write_text("[[scene]]" + SCENES.rpartition("[[scene]]")[2])
    assert " Up Down\n" in get_cli_output("lesson l.toml")  # as version 1 had it
    Path("l.toml").write_text(SCENES + "notes.3 = 'x'")
    assert "notes: 3 is not one of" in run_cli("lesson l.toml").stderr


def test_typed_placeholders_are_substituted_and_other_text_is_literal():
    typed = "{sse} {final_sse} {k} {unknown_name} { } *a* $x$ `b` \\ #"
    driver = PlayerDriver().press_keys("end a").submit_text(typed)
    sse = driver.player.view.get_caption_variables(driver.player.position)["sse"]
    expected = f"{sse} {sse} 4 {{unknown_name}} {{ }} *a* $x$ `b` \\ #"
    assert expected in driver.screen_text
    assert driver.press_keys("a").player.modes.top.text == typed
    driver.press_keys("enter home a").submit_text("No {sse} yet")
    assert "At k=" in driver.press_keys("k a").submit_text("At k={k}").screen_text
    assert "{k}" not in driver.screen_text
    driver.press_keys("W").submit_text("talk")
    assert "{sse} {final_sse} {k} {{" in Path("talk.toml").read_text()
    output = get_cli_output("lesson talk.toml")
    assert expected in output
    assert "No {sse} yet" in output


def test_written_scenes_have_distinct_titles():
    driver = PlayerDriver().press_keys(
        "end a enter home a enter end D a enter home a enter k a enter"
    )
    driver.press_keys("W").submit_text("talk")
    titles = [scene.title for scene in run_to_completion(open_lesson("talk.toml")).scenes]
    assert titles == [
        "Result: classic, k=4",
        "The data: classic",
        "Distance table: classic, k=4",
        "Distance table: classic, k=4 (2)",
        "Choosing k: classic",
    ]


def test_unchanged_caption_keeps_markup():
    source = "The **SSE** is {sse}, or $x^2$."
    Path("l.toml").write_text(
        f"version = 3\n[[scene]]\ntitle = 'T'\ndata = 'classic'\ncaptions.2 = '{source}'"
    )
    create_lesson_driver("l.toml").press_keys("a enter a enter W").submit_text("mine")
    assert source in Path("mine.toml").read_text()


def test_marked_image_scene_is_reproduced():
    Image.new("RGB", (8, 8), "red").save("red.png")
    Path("l.toml").write_text("[[scene]]\ntitle = 'T'\nimage = 'red.png'\ncaptions.0 = 'Red'")
    create_lesson_driver("l.toml").press_keys("a enter W").submit_text("mine")
    assert get_cli_output("lesson mine.toml") == get_cli_output("lesson l.toml")
