"""Tests of the Textual dialogs in a pseudo-terminal."""

import signal
from pathlib import Path

import pytest

from asciikmeans import load
from tests.support.terminal import END, HOME, LEFT, PseudoTerminal

DELETE, DOWN, WHEEL_DOWN = "\x1b[3~", "\x1b[B", "\x1b[<65;5;5M"


def format_bracketed_paste(text):
    return f"\x1b[200~{text}\x1b[201~"


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_prompt_has_cursor_editing_keys_and_visible_text(theme):
    with PseudoTerminal("classic", "--theme", theme) as terminal:
        terminal.wait_for_text("step 0").send_keys(f"axworlq\x7fd{HOME}{DELETE}[/x] {END}{LEFT}")
        terminal.send_keys(format_bracketed_paste("a\nb")).wait_for_text("> [/x] worla bd")
        typed, cursor = (terminal.screen.buffer[23][x] for x in (3, 15))
        assert typed.fg != typed.bg
        assert (cursor.data, cursor.reverse) == ("d", True)
        terminal.send_keys("\rwkept\r").wait_for_text("Wrote kept.json")
        assert terminal.raw_output.isascii()
    assert load("kept.json").notes == {0: "[/x] worla bd"}


@pytest.mark.parametrize("template", ["'{}' ", '"{}"', "my\\ data.csv ", "my\t"])
def test_path_can_be_pasted_or_completed(template):
    Path("my data.csv").write_text("left,right\n1,2\n2,1\n9,9\n8,7\n")
    text = template.format(Path("my data.csv").absolute())
    with PseudoTerminal("classic") as terminal:
        terminal.wait_for_text("step 0").send_keys(
            "o" + (text if "\t" in text else format_bracketed_paste(text)) + "\r"
        )
        assert "my data.csv" in terminal.wait_for_text("left across").screen.display[0]


def test_menu_supports_wheel_and_click():
    with PseudoTerminal("classic", size=(60, 14)) as terminal:
        terminal.wait_for_text("step 0").send_keys("d").wait_for_text("eight-points")
        assert "penguins" not in terminal.screen_text
        # The last row appears only at the end of the list, where further scrolling moves nothing.
        terminal.send_keys(WHEEL_DOWN * 12).wait_for_text("another file...").wait_until_stable()
        y = next(y for y, row in enumerate(terminal.screen.display, 1) if "penguins" in row)
        terminal.send_keys(f"\x1b[<0;4;{y}M\x1b[<0;4;{y}m").wait_for_text("PC1")
        assert "penguins" in terminal.screen.display[0]
        assert terminal.raw_output.isascii()


def test_bare_shift_does_not_answer_confirmation():
    Path("run.json").write_text("old")
    with PseudoTerminal("classic") as terminal:
        terminal.wait_for_text("step 0").send_keys("wrun\r").wait_for_text("Replace it?")
        terminal.send_keys("\x1b[57441;2uY").wait_for_text("Wrote")
    assert len(load("run.json")) == 8


def test_ctrl_z_suspends_and_resume_redraws():
    with PseudoTerminal("classic") as terminal:
        terminal.wait_for_text("step 0").send_keys(" ").wait_for_text("step 1").send_keys(
            "\x1a"
        ).wait_for_stop()
        assert terminal.termios_attributes == terminal.initial_termios_attributes
        terminal.screen.reset()
        terminal.process.send_signal(signal.SIGCONT)
        assert (
            "classic"
            in terminal.wait_for_text("step 1").send_keys(" ").wait_for_text("step 2").screen_text
        )
