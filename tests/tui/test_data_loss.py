"""Tests that points and captions survive reopening, a full disk and a terminated export."""

import errno
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from asciikmeans import load
from asciikmeans.lessons.loader import open_lesson
from asciikmeans.tui.autosave import autosave_on_exit
from asciikmeans.work import run_to_completion
from tests.support.drivers import PlayerDriver, create_lesson_driver, get_cli_output, run_cli
from tests.support.terminal import PseudoTerminal


@pytest.mark.parametrize("options", ["-k 3", "--seed 9", "--standardize"])
@pytest.mark.parametrize("data", ["classic", "six-points"])
def test_added_point_survives_reopening_with_other_options(data, options):
    driver = (
        PlayerDriver(data)
        .press_keys("down A")
        .submit_text("40,41")
        .press_keys("w")
        .submit_text("run.json")
    )
    expected = driver.player.run.points.tolist()
    assert json.loads(get_cli_output(f"print run.json {options} --json"))["points"] == len(expected)
    get_cli_output(f"export run.json {options} -o run.json --force")
    assert load("run.json").dataset.points.tolist() == expected


def test_new_run_does_not_overwrite_file_with_captions():
    PlayerDriver().press_keys("a").submit_text("keep me").press_keys("w").submit_text("run.json")
    assert run_cli("export run.json -k 3 -o run.json --force").exit_code == 1
    assert load("run.json").notes == {0: "keep me"}


def test_failed_autosave_reports_every_caption(monkeypatch):
    def raise_os_error(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    driver = (
        PlayerDriver()
        .press_keys("down a")
        .submit_text("first")
        .press_keys("S a")
        .submit_text("second")
    )
    driver.press_keys("A").submit_text("40,41")
    monkeypatch.setattr(os, "fsync", raise_os_error)
    report = autosave_on_exit(driver.player)
    text = "\n".join(report.messages)
    assert report.has_lost_work
    assert [text.count(fragment) for fragment in ("first", "second", "(40, 41)")] == [1, 1, 1]


def test_failed_autosave_exits_with_status_1():
    code = (
        "import os, sys, asciikmeans.cli\n"
        "def raise_os_error(_): raise OSError(28, 'No space left on device')\n"
        "os.fsync = raise_os_error; sys.exit(asciikmeans.cli.main())"
    )
    with PseudoTerminal("classic", program=[sys.executable, "-c", code]) as terminal:
        terminal.wait_for_text("step 0").send_keys("amine\r").wait_for_text("marked").send_keys("q")
        assert terminal.wait_for_exit() == 1
        assert b"classic, step 0: mine" in terminal.raw_output


@pytest.mark.parametrize("keys", ["S", "D", "t"])
def test_each_screen_has_separate_caption(keys):
    driver = PlayerDriver().press_keys("end a").submit_text("On the step").press_keys(f"{keys} a")
    assert driver.player.modes.top.text == ""
    driver.submit_text("On the other screen").press_keys("W").submit_text("talk")
    scenes = run_to_completion(open_lesson("talk.toml")).scenes
    assert [scene.stops[0].caption for scene in scenes] == ["On the step", "On the other screen"]
    assert driver.player.run.notes == {8: "On the step"}


@pytest.mark.parametrize("has_marks", [True, False])
def test_written_lesson_stores_each_caption_once(has_marks):
    driver = PlayerDriver().press_keys("down a").submit_text("Only once")
    if not has_marks:
        driver.player.marks.clear()
    driver.press_keys("W").submit_text("talk")
    assert [path.name for path in Path().glob("talk*") if "Only" in path.read_text()] == [
        "talk.toml"
    ]


def test_edited_caption_overrides_lesson_caption():
    Path("l.toml").write_text('[[scene]]\ntitle = "t"\ncaptions.2 = "Teh mean"')
    assert (
        create_lesson_driver("l.toml").press_keys("a").submit_text("The mean").explanation_text
        == "The mean"
    )


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no catchable SIGTERM")
@pytest.mark.parametrize("name", ["SIGTERM", "SIGHUP"])
def test_terminated_export_leaves_no_partial_file(name):
    code = (
        "import os, signal, asciikmeans.cli\n"
        f"os.fsync = lambda _: signal.raise_signal(signal.{name})\n"
        "asciikmeans.cli.main(['export', 'lattice', '-o', 'run.py'])"
    )
    assert subprocess.run([sys.executable, "-c", code]).returncode == -getattr(signal, name)
    assert not list(Path().iterdir())
