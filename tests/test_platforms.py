"""Tests of behaviour that differs between Linux, macOS and Windows. Most run on all three."""

import errno
import io
import json
import os
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest
from textual.drivers.headless_driver import HeadlessDriver

from asciikmeans import check, load
from asciikmeans.checker.execution import child_process
from asciikmeans.cli import console, main
from asciikmeans.runs.settings import Settings
from asciikmeans.runs.shell_quoting import join_command_line
from asciikmeans.tui import autosave
from asciikmeans.tui.autosave import Autosaver, autosave_on_exit
from asciikmeans.tui.terminal import detection
from asciikmeans.tui.terminal.app import PlayerApp
from tests.support.drivers import PlayerDriver, get_cli_output, run_cli
from tests.support.terminal import PROGRAM_COMMAND, PseudoTerminal


def wait_until(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def list_recovery_files():
    return sorted(Path("share").rglob("[!.]*.*"))


def test_driver_never_requests_kitty_protocol(monkeypatch):
    written = []

    class RecordingDriver(HeadlessDriver):
        def write(self, data):
            written.append(data)

    monkeypatch.setattr("textual.app.App.get_driver_class", lambda _: RecordingDriver)
    driver_class = PlayerApp(PlayerDriver().player, Autosaver()).driver_class
    for data in ("\x1b[?1004h", "\x1b[>1u", "\x1b[<u", "u"):
        driver_class.write(None, data)
    assert written == ["\x1b[?1004h", "u"]


def test_killed_player_leaves_recovery_file():
    with PseudoTerminal("classic") as terminal:
        terminal.wait_for_text("step 0").send_keys("  A40,41\r").wait_for_text("added").send_keys(
            "ahalf typed"
        )
        wait_until(lambda: any("half typed" in path.read_text() for path in list_recovery_files()))
    (path,) = list_recovery_files()
    assert (load(path).points[-1].tolist(), load(path).notes) == ([40, 41], {3: "half typed"})


def test_recovery_files_track_changes_and_are_deleted_after_save():
    driver, autosaver = PlayerDriver(), Autosaver()

    def list_suffixes():
        wait_until(lambda: not autosaver.save_if_changed(driver.player))
        return sorted(path.suffix for path in list_recovery_files())

    assert list_suffixes() == []
    assert not Path("share").exists()
    for point in ("40,41", "50,51"):
        driver.press_keys("down A").submit_text(point)
        assert list_suffixes() == [".json"]
    assert len(load(list_recovery_files()[0]).points) == 37
    driver.press_keys("S a").submit_text("Silhouettes")
    assert list_suffixes() == [".json", ".toml"]
    assert "Silhouettes" in get_cli_output(f"lesson '{next(Path('share').rglob('*.toml'))}'")
    driver.press_keys("W").submit_text("talk")
    assert list_suffixes() == []
    assert not autosave_on_exit(driver.player, autosaver).has_lost_work
    assert list_recovery_files() == []


def test_autosave_runs_in_background_thread_and_reports_failure(monkeypatch):
    threads = []

    def raise_os_error(*_):
        threads.append(threading.current_thread())
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(autosave, "_write_snapshot", raise_os_error)
    driver, autosaver = PlayerDriver().press_keys("a").submit_text("note"), Autosaver()
    wait_until(lambda: not autosaver.save_if_changed(driver.player))
    assert "The autosave failed" in driver.screen_text
    assert threading.current_thread() not in threads


@pytest.mark.parametrize(
    ("word", "for_cmd", "for_powershell"),
    [
        (r"C:\data\a.csv", r"C:\data\a.csv", r"C:\data\a.csv"),
        ("my data.csv", '"my data.csv"', '"my data.csv"'),
        ("2,10;5,8", '"2,10;5,8"', '"2,10;5,8"'),
        ("-1.5", '"-1.5"', '"-1.5"'),
        ("it's $5", '"it\'s $5"', "'it''s $5'"),
        ("%OS% & x", '""^%"OS"^%" & x"', '"%OS% & x"'),
        ("a b\\", '"a b\\\\"', '"a b\\\\"'),
    ],
)
def test_windows_quoting(word, for_cmd, for_powershell):
    assert join_command_line([word], "cmd") == for_cmd
    assert join_command_line([word], "powershell") == for_powershell


def test_printed_command_round_trips_through_system_shell():
    arguments = [
        "my data.csv",
        "2,10;5,8",
        "it's $5",
        "a&b|c^",
        "(x)<y>",
        "a b\\",
        "50% off",
        'a "b"',
    ]
    Path("echo_arguments.py").write_text("import json, sys; print(json.dumps(sys.argv[1:]))")
    shell = "cmd" if sys.platform == "win32" else "posix"
    command = join_command_line([sys.executable, "echo_arguments.py", *arguments], shell)
    assert json.loads(subprocess.check_output(command, shell=True)) == arguments


def test_suggested_and_printed_options_use_named_separators():
    Path("d.csv").write_text("a;b\n1,234;2\n5,678;3\n")
    assert "--decimal comma for decimals, or --decimal dot" in run_cli("print d.csv").stderr
    result = get_cli_output("print d.csv -k 1 --decimal comma --delimiter semicolon --json")
    assert json.loads(result)["centroids"] == [[3.456, 2.5]]
    printed = Settings("d.csv", decimal=",", delimiter="\t").to_command_line()
    assert printed == "asciikmeans d.csv --delimiter tab --decimal comma"


def test_home_directory_is_expanded(monkeypatch):
    Path("data.csv").write_text("1,2\n3,4\n")
    Path("elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    get_cli_output(f"export ~{os.sep}data.csv -k 1 --output=~{os.sep}run.json")
    assert len(load("../run.json").points) == 2


@pytest.mark.parametrize("separator", ["/", "\\"])
def test_tab_completes_after_either_separator(separator, monkeypatch):
    Path(f"data{separator}").mkdir()
    Path(f"data{separator}", "points.csv").touch()
    driver = PlayerDriver().press_keys("o").set_dialog_text(f"data{separator}po")
    if separator not in (os.sep, os.altsep):
        monkeypatch.setattr(os, "altsep", separator)
    assert driver.press_keys("tab").player.modes.top.text == f"data{separator}points.csv"


def test_piped_data_opens_keyboard_device(monkeypatch):
    calls = []
    with monkeypatch.context() as patch:
        for stream in (sys.stdout, sys.stderr):
            patch.setattr(stream, "isatty", lambda: True)
        patch.setenv("TERM", "xterm")
        patch.setattr(detection, "enable_escape_sequences", lambda: True)
        patch.setattr(os, "isatty", lambda _: False)
        patch.setattr(os, "open", lambda name, _: name)
        patch.setattr(os, "dup2", lambda *arguments: calls.append(arguments))
        assert detection.acquire_terminal()
    assert calls == [("CONIN$" if sys.platform == "win32" else "/dev/tty", 0)]


def test_closed_pipe_exits_cleanly():
    command = [*PROGRAM_COMMAND, "print", "uniform", "--points", "3000", "-k", "40"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 0)


def test_closed_pipe_einval_exits_cleanly(monkeypatch):
    with Path("out").open("w") as stream, monkeypatch.context() as patch:

        def raise_os_error(_):
            raise OSError(errno.EINVAL, "Invalid argument")

        patch.setattr(stream, "write", raise_os_error)
        patch.setattr(sys, "stdout", stream)
        assert main(["print", "classic"]) == 0


def test_replacing_open_file_reports_cause(monkeypatch):
    def raise_permission_error(*_):
        raise PermissionError(errno.EACCES, "Access denied")

    Path("run.csv").write_text("old")
    if sys.platform != "win32":
        monkeypatch.setattr(Path, "replace", raise_permission_error)
    with Path("run.csv").open():
        assert "open in another program" in run_cli("export classic -o run.csv --force").stderr
    assert [path.read_text() for path in Path().iterdir()] == ["old"]


@pytest.mark.parametrize(("no_color", "has_colour"), [("", True), ("1", False)])
def test_force_color_enables_colour_in_pipe(no_color, has_colour, monkeypatch):
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("FORCE_COLOR", "1")
    monkeypatch.setenv("NO_COLOR", no_color)
    assert ("\x1b[" in get_cli_output("print classic")) == has_colour


def test_legacy_console_gets_styles_through_rich(monkeypatch):
    class LegacyConsole:
        legacy_windows = True

        def print(self, text, **_):
            printed.append(text)

    printed, stream = [], io.StringIO()
    stream.isatty = lambda: True
    monkeypatch.setattr(console, "create_console", lambda _: LegacyConsole())
    monkeypatch.setattr(sys, "stdout", stream)
    console.create_output_writer()("\x1b[31m0\x1b[0m\n")
    assert [(text.plain, len(text.spans)) for text in printed] == [("0\n", 1)]
    assert stream.getvalue() == ""


@pytest.mark.parametrize(("term", "has_escapes"), [("dumb", False), ("xterm", True)])
def test_progress_uses_escapes_only_if_terminal_supports_them(term, has_escapes):
    arguments = ["export", "uniform", "--restarts", "99999", "-o", "run.json"]
    with PseudoTerminal(*arguments, TERM=term) as terminal:
        terminal.wait_for_text("of 99999").send_keys("\x03").wait_for_exit()
        assert (b"\x1b" in terminal.raw_output) == has_escapes
        assert terminal.raw_output.isascii()


def test_checker_enforces_memory_limit_without_rlimit(monkeypatch):
    def assign(points, centroids):
        blocks = []
        while True:
            if len(blocks) < 60:
                blocks.append(b"x" * 10_000_000)

    monkeypatch.setattr(child_process, "MEMORY_LIMIT_BYTES", 300_000_000)
    assert "needs more than" in check(assign=assign).checks[0].hint


@pytest.mark.parametrize(
    ("plain_keys", "keys"),
    [
        (")", "end"),
        (") (", "end home"),
        (") e <", "end e pageup"),
        ("k )", "k end"),
        ("d )", "d end"),
        ("e * up * up", "e shift+up up"),
        ("e * up left enter", "e shift+up shift+left enter"),
    ],
)
def test_plain_keys_substitute_for_special_keys(plain_keys, keys):
    assert (
        PlayerDriver().press_keys(plain_keys).screen_text
        == PlayerDriver().press_keys(keys).screen_text
    )
