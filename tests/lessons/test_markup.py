"""Tests of Markdown, formulas, images and played stops in lessons."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader

from asciikmeans.errors import InputError
from asciikmeans.lessons.ascii_math import format_ascii_math
from asciikmeans.lessons.markup import escape_markup, parse_markup
from asciikmeans.text import sanitize_multiline_text
from tests.support.drivers import create_lesson_driver, get_cli_output, run_cli

MARKUP_TEXTS = st.lists(
    st.sampled_from([*"$*_`#\\{}^ \n-ab1", "$$", "**", "```", "\\frac", "- "]), max_size=14
).map("".join)


def write_lesson(scene, version=3):
    Path("a.toml").write_text(f"version = {version}\n[[scene]]\ntitle = 'T'\n{scene}")
    return "a.toml"


@pytest.mark.parametrize(
    ("tex", "expected"),
    [
        (r"\frac{1}{n} \sum_i x_i^2", "(1/n) sum_i x_i^2"),
        (r"\frac{a + b}{2}", "(a + b) / 2"),
        (r"\|x - \mu_{c_i}\|^2 \le 10^{-3}", "||x - mu_(c_i)||^2 <= 10^(-3)"),
        (r"\sqrt{\mathrm{SSE}} \approx \pi\mu", "sqrt(SSE) ~ pi mu"),
    ],
)
def test_formula_is_readable_as_ascii(tex, expected):
    assert format_ascii_math(tex) == expected


@given(MARKUP_TEXTS)
def test_any_text_is_parsed_or_rejected_with_input_error(source):
    try:
        assert parse_markup(source, str).source == source
    except InputError as error:
        assert "formula" in str(error)


@given(MARKUP_TEXTS)
def test_escaped_text_is_unchanged_by_parsing(text):
    assert parse_markup(escape_markup(text), str) == sanitize_multiline_text(text)


def test_prices_centroid_labels_and_values_are_not_markup():
    source = "From $5 to $6, *0 and *1 differ in {name}."
    text = parse_markup(source, lambda part: part.replace("{name}", "**a_b** $x$"))
    assert text == "From $5 to $6, *0 and *1 differ in **a_b** $x$."


@pytest.mark.parametrize("version", [1, 2])
def test_older_lesson_keeps_its_text(version):
    caption = r"It costs $5, or US$ x$ **now**, in C:\a_b_ \* `k`: {k}."
    name = write_lesson(f"data = 'classic'\ncaptions.1 = '{caption}'", version)
    assert caption.replace("{k}", "4") in get_cli_output(f"lesson {name}")


def test_formula_is_ascii_in_the_terminal_and_typeset_in_handouts():
    name = write_lesson(r"data = 'classic'" "\n" r"captions.1 = '**Use** $\frac{k}{n}$, {k} <b>'")
    assert "Use k/n, 4 <b>" in get_cli_output(f"lesson {name}")
    for suffix in "html", "pdf":
        assert run_cli(f"lesson {name} -o a.{suffix}").exit_code == 0
    page = Path("a.html").read_text(encoding="utf-8")
    assert '<b>Use</b> <svg class="formula" role="img" aria-label="k/n"' in page
    assert ", 4 &lt;b&gt;" in page
    text = PdfReader("a.pdf").pages[0].extract_text()
    assert "Use" in text
    assert "frac" not in text
    assert "k/n" not in text


def test_norm_delimiters_work_in_both_renderers():
    path = write_lesson(r"text = '$\lVert x \rVert^2$'")
    assert "|| x ||^2" in run_cli(f"lesson {path}").stdout
    assert run_cli(f"lesson {path} -o a.pdf").exit_code == 0


def test_formula_errors_name_the_formula():
    assert "unmatched" in run_cli(f"lesson {write_lesson("text = '$x^{2$'")}").stderr
    result = run_cli(f"lesson {write_lesson(r"text = '$\unknown$'")} -o a.pdf")
    assert r"$\unknown$ cannot be typeset" in result.stderr
    assert r"has no \unknown." in result.stderr
    assert not Path("a.pdf").exists()


@pytest.mark.parametrize(("width", "is_pixelated"), [(30, True), (900, False)])
def test_only_small_images_are_pixelated_in_html(width, is_pixelated):
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (20, width, 3), "u1")).save("a.png")
    assert run_cli(f"lesson {write_lesson("image = 'a.png'")} -o a.html").exit_code == 0
    (tag,) = re.findall("<image[^>]*>", Path("a.html").read_text(encoding="utf-8"))
    assert ("pixelated" in tag) == is_pixelated


def test_image_scene_keeps_its_resolution_in_a_pdf():
    Image.fromarray(np.random.default_rng(0).integers(0, 255, (600, 900, 3), "u1")).save("a.png")
    name = write_lesson("image = 'a.png'\ncaptions.0 = 'A diagram.'")
    assert "A diagram." in create_lesson_driver(name).screen_text
    assert run_cli(f"lesson {name} -o a.pdf").exit_code == 0
    assert [item.image.size for item in PdfReader("a.pdf").pages[0].images] == [(900, 600)]
    Path("b.csv").write_text("1,2\n3,4\n")
    assert "is not an image" in run_cli(f"lesson {write_lesson("image = 'b.csv'")}").stderr


def test_played_stop_shows_each_step_and_can_be_skipped():
    name = write_lesson("data = 'classic'\nplay = [5]\ncaptions = {1 = 'One.', 5 = 'Five.'}")
    driver = create_lesson_driver(name).press_keys("space")
    playback, positions = driver.player.playback, set()
    while playback.next_step_time is not None:
        playback.advance_if_due(playback.next_step_time, driver.player.view.runs)
        positions.add(playback.position)
    assert positions >= {3, 4, 5}
    assert "Five." in driver.press_keys("").screen_text
    assert "Five." in driver.press_keys("left space space").screen_text
    assert playback.next_step_time is None
