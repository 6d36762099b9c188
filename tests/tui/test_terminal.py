"""End-to-end tests of the player in a pseudo-terminal."""

import re
import signal
from pathlib import Path

import pytest

from tests.support.terminal import END, HOME, LEFT, RIGHT, PseudoTerminal

COLOR_ESCAPE = re.compile(rb"\x1b\[[0-9;]*\b(3[0-8]|4[0-8])[;m]")


def test_step_back_play_and_resize():
    with PseudoTerminal("classic", COLUMNS="80", LINES="24") as terminal:
        terminal.wait_for_text("Press Space").send_keys(" " + RIGHT * 3).wait_for_text("step 4 ")
        terminal.send_keys(LEFT).wait_for_text("step 3 ").send_keys("]]]p").wait_for_text(
            "Converged"
        )
        terminal.resize_window(40, 12)
        terminal.send_keys(HOME).wait_for_text("Press Space")
        assert "step 0" in terminal.screen.display[0]
        assert terminal.raw_output.isascii()


def test_key_repeat_loses_no_steps():
    with PseudoTerminal("uniform", "--points", "20000", "-k", "12", "--seed", "1") as terminal:
        terminal.wait_for_text("step 0").send_keys(RIGHT * 60).wait_for_text("step 60 ")
        terminal.send_keys(LEFT * 45 + "a").wait_for_text("Note on step 15 ")


@pytest.mark.parametrize(
    ("key_or_signal", "exit_code"), [("q", 0), ("\x03", 0), (signal.SIGTERM, 143)]
)
def test_exit_restores_terminal_and_autosaves(key_or_signal, exit_code):
    with PseudoTerminal("classic") as terminal:
        terminal.wait_for_text("step 0").send_keys("amine\r" + END).wait_for_text("Converged")
        (terminal.send_keys if isinstance(key_or_signal, str) else terminal.process.send_signal)(
            key_or_signal
        )
        assert terminal.wait_for_exit() == exit_code
        assert terminal.termios_attributes == terminal.initial_termios_attributes
        for mode in (b"1049", b"1000"):  # the alternate screen, and mouse reports
            assert terminal.raw_output.rfind(b"?%bl" % mode) > terminal.raw_output.rfind(
                b"?%bh" % mode
            )
        (autosave_path,) = Path("share").rglob("*.json")
        assert "mine" in autosave_path.read_text()
        assert autosave_path.name.encode() in terminal.raw_output


def test_keyboard_works_with_piped_data():
    with PseudoTerminal("-", "-k", "2", stdin_bytes=b"q,p\n1,2\n2,1\n9,9\n8,7\n") as terminal:
        assert (
            "q across, p up"
            in terminal.wait_for_text("step 0")
            .send_keys(END)
            .wait_for_text("Converged")
            .screen_text
        )


def test_background_work_does_not_block_input():
    with PseudoTerminal("uniform", "--points", "200000", "--restarts", "9999") as terminal:
        terminal.wait_for_text("step 0").send_keys(RIGHT).wait_for_text("of 9999").send_keys(
            "?"
        ).wait_for_text("Search")
        assert terminal.send_keys("?q").wait_for_exit() == 0


def test_mouse_drags_centroid():
    with PseudoTerminal("classic") as terminal:
        terminal.wait_for_text("step 0").send_keys(RIGHT * 2).wait_for_text(
            "SSE 483"
        ).wait_for_text("q quit")
        y, row = next((y, row) for y, row in enumerate(terminal.screen.display) if "*2" in row)
        x = row.index("*2") + 1
        terminal.send_keys(f"\x1b[<0;{x};{y + 1}M\x1b[<32;{x + 8};{y + 1}M\x1b[<0;{x + 8};{y + 1}m")
        assert (
            "(16, 7)"
            in terminal.wait_for_text("moved manually").wait_for_text("q quit").screen_text
        )


@pytest.mark.parametrize("arguments", [["classic"], ["print", "classic"]])
@pytest.mark.parametrize("no_color", ["", "1"])
def test_colour_unless_no_color_is_set(arguments, no_color):
    with PseudoTerminal(*arguments, NO_COLOR=no_color) as terminal:
        if arguments == ["classic"]:
            terminal.wait_for_text("step 0").send_keys(END).wait_for_text("Converged").send_keys(
                "q"
            )
        assert terminal.wait_for_exit() == 0
        assert bool(COLOR_ESCAPE.search(terminal.raw_output)) != bool(no_color)


def test_dumb_terminal_falls_back_to_print():
    with PseudoTerminal("classic", TERM="dumb") as terminal:
        assert terminal.wait_for_exit() == 0
        assert b"SSE 483" in terminal.raw_output
        assert b"\x1b" not in terminal.raw_output
