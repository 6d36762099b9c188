"""Tests that the presenter screen follows a running lesson."""

import os
import sys
import time
from pathlib import Path

import pytest

from asciikmeans.tui import presenter_state
from asciikmeans.tui.presenter_screen import PresenterScreen
from asciikmeans.tui.presenter_state import read_presenter_state
from tests.support.drivers import create_lesson_driver, get_cli_output, run_cli

LESSON = f'''version = 3
title = "Talk"
[[scene]]
title = "Opening"
text = ["First caption", "Second caption"]
notes = """{"A **private** note\n" * 30}Last line"""
[[scene]]
title = "Ending"
data = "classic"
captions.1 = "Third caption"
'''


@pytest.fixture
def driver(tmp_path, monkeypatch):
    monkeypatch.setattr(presenter_state, "_get_state_directory", lambda: tmp_path / "state")
    Path("talk.toml").write_text(LESSON)
    driver = create_lesson_driver("talk.toml")
    yield driver
    driver.player.presenter_publisher.close()


def publish_and_wait(driver):
    driver.player.schedule_background_work()
    expected, deadline = driver.player.lesson_cursor.build_presenter_state(), time.monotonic() + 10
    while read_presenter_state("Talk") != expected:
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return expected


def test_presenter_follows_lesson(driver):
    assert "not running" in get_cli_output("lesson talk.toml --presenter")
    publish_and_wait(driver)
    output = get_cli_output("lesson talk.toml --presenter")
    for expected in ("First caption", "A private note", "Last line", "Second caption", "elapsed"):
        assert expected in output
    assert "private" not in driver.screen_text
    assert "not running" in get_cli_output("lesson intro --presenter")
    publish_and_wait(driver.press_keys("space"))
    assert "Next: Ending (scene 2)\n Third caption" in get_cli_output("lesson --presenter")
    publish_and_wait(driver.press_keys("space"))
    assert "end of the lesson" in get_cli_output("lesson --presenter")
    driver.player.presenter_publisher.close()
    assert not list(Path("state").iterdir())


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no permission bits")
def test_state_file_is_private(driver):
    publish_and_wait(driver)
    (path,) = Path("state").iterdir()
    assert path.stat().st_mode & 0o077 == path.parent.stat().st_mode & 0o077 == 0


def test_expired_and_invalid_files_are_ignored(driver):
    publish_and_wait(driver)
    content = next(Path("state").iterdir()).read_bytes()
    driver.player.presenter_publisher.close()
    Path("state/1.json").write_bytes(content)
    os.utime("state/1.json", (0, 0))
    Path("state/2.json").write_text("{")
    assert read_presenter_state(None) is None


def test_write_failure_does_not_stop_lesson(driver):
    Path("state").write_text("not a directory")
    driver.player.schedule_background_work()
    assert "Second caption" in driver.press_keys("space").screen_text
    assert not driver.player.message


def test_long_notes_scroll(driver):
    screen, state = PresenterScreen("Talk"), driver.player.lesson_cursor.build_presenter_state()
    screen.set_state(state)
    assert "Last line" not in screen.render_frame((80, 24), state.start_time).to_text()
    screen.scroll_offset = 1000
    text = screen.render_frame((80, 24), state.start_time + 3725).to_text()
    assert "Last line" in text
    assert "elapsed 1:02:05" in text
    for size in ((1, 1), (10, 3), (40, 12)):
        screen.render_frame(size, 0)


def test_presenter_rejects_output_option():
    assert "does not apply" in run_cli("lesson intro --presenter -o a.html").stderr
