"""Tests for the HTML export in Chromium."""

import io
import re
from pathlib import Path

import pytest
from pypdf import PdfReader

from asciikmeans.lessons.loader import open_lesson
from asciikmeans.work import run_to_completion
from tests.support.browser import expect, open_in_browser
from tests.support.drivers import get_cli_output

VISIBLE_SECTION = "section:not([hidden])"
# For each slide: the sideways overflow, the smallest HTML font, and how much narration is hidden.
MEASURE_SLIDES_SCRIPT = """() => sections.map((section, index) => {
    showSlide(index);
    const select = (selector) => [...section.querySelectorAll(selector)];
    const words = section.querySelector(".words"), box = words.getBoundingClientRect();
    const containers = [document.documentElement, ...select(".panels, .table, .words")];
    const texts = select("h2, small, p, li, .words pre, td, figcaption");
    return {
        overflow: Math.max(...containers.map((e) => e.scrollWidth - e.clientWidth)),
        fontSize: Math.min(...texts.map((e) => parseFloat(getComputedStyle(e).fontSize))),
        wordsSize: Math.min(...select(".words p, .words li, .words pre")
            .map((e) => parseFloat(getComputedStyle(e).fontSize))),
        hiddenHeight: Math.max(box.bottom - innerHeight,
            select(".panels").length ? words.scrollHeight - words.clientHeight : 0),
        panelsHeight: section.querySelector(".panels")?.clientHeight ?? innerHeight,
    };
})"""


@pytest.fixture(scope="module", params=["plot", "ascii"])
def course_path(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("handout") / "course.html"
    get_cli_output(f"lesson course --style {request.param} -o '{path.as_posix()}'")
    return path


def list_accessible_nodes(page):
    tree = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    return {(n["role"]["value"], n.get("name", {}).get("value")) for n in tree if not n["ignored"]}


@pytest.fixture
def captions():
    """Export the by-hand lesson to page.html and return the caption of each stop."""
    get_cli_output("lesson by-hand -o page.html")
    return [
        stop.caption
        for scene in run_to_completion(open_lesson("by-hand")).scenes
        for stop in scene.stops
    ]


def test_keys_buttons_and_slider_navigate_steps():
    get_cli_output("export classic --seed 1 -o page.html")
    assert not re.search("https?:", Path("page.html").read_text())
    with open_in_browser("page.html") as page:
        for key, step in (("ArrowRight", 1), (" ", 2), ("End", 8), ("PageUp", 7)):
            page.keyboard.press(key)
            expect(page.locator(f"{VISIBLE_SECTION} h2")).to_contain_text(f"step {step}")
        page.locator("#slider").fill("5")
        expect(page.locator(f"{VISIBLE_SECTION} p")).to_have_text(
            re.compile("^1 point changed cluster")
        )
        page.locator("#back").focus()
        page.keyboard.press(" ")
        expect(page.locator("#label")).to_have_text("3 of 8")


def test_each_step_has_url_fragment(captions):
    with open_in_browser("page.html") as page:
        page.keyboard.press("ArrowRight")
        page.get_by_text("Contents", exact=True).click()
        page.get_by_role("link", name="A tie").click()
        page.reload()
        expect(page.locator(f"{VISIBLE_SECTION} h2")).to_contain_text("A tie")
        expect(page.locator("#label")).to_have_text("7 of 10")
        expect(page.locator("nav li:has([aria-current])")).to_have_attribute("value", "7")
        assert page.url.endswith("#7")
        page.go_back()
        expect(page.locator(f"{VISIBLE_SECTION} p").first).to_have_text(captions[1])
        dispatch_f5_script = (
            "dispatchEvent(new KeyboardEvent('keydown', {key: 'F5', cancelable: true}))"
        )
        assert page.evaluate(dispatch_f5_script)


def test_contents_are_grouped_by_part_and_text_omits_terminal_keys(course_path):
    assert course_path.stat().st_size < 4_000_000
    with open_in_browser(course_path) as page:
        assert page.locator("nav h2").count() == 8
        assert not re.search(
            r"\b(Tab|Press|PgDn|Esc|Backspace)\b", page.locator("main").text_content()
        )


def test_captions_are_accessible_with_and_without_javascript(captions):
    with open_in_browser("page.html", java_script_enabled=False) as page:
        texts = (re.split(r"\S*\^", caption)[0] for caption in captions[:-1])  # up to a formula
        assert all(text in page.inner_text("main") for text in texts)
        assert not page.locator("#next").is_visible()
    with open_in_browser("page.html") as page:
        page.keyboard.press("ArrowRight")
        accessible_nodes = list_accessible_nodes(page)
        assert ("StaticText", captions[1]) in accessible_nodes
        assert ("StaticText", captions[0]) not in accessible_nodes
        assert any(
            role == "image" and "clusters have 1, 5 and 2" in name
            for role, name in accessible_nodes
        )
        assert page.get_attribute("main", "aria-live") == "polite"
        page.goto(page.url.partition("#")[0] + "#:~:text=lowest%20cluster%20number")
        expect(page.locator(f"{VISIBLE_SECTION} h2")).to_contain_text("A tie")


@pytest.mark.parametrize("viewport", [(320, 568), (667, 331), (734, 343), (1920, 1080)])
def test_every_stop_shows_its_narration_without_sideways_scrolling(course_path, viewport):
    with open_in_browser(course_path, *viewport) as page:
        slides = page.evaluate(MEASURE_SLIDES_SCRIPT)
    assert len(slides) > 70
    for number, slide in enumerate(slides, 1):
        assert slide["overflow"] <= 1, number
        assert slide["hiddenHeight"] <= 1, number
        assert slide["fontSize"] >= 14, number
        assert slide["wordsSize"] >= viewport[1] / 40, number
        assert slide["panelsHeight"] >= viewport[1] * 0.35, number


def test_wrapped_code_stays_indented_beyond_its_first_line(course_path):
    script = """(line) => {
        const range = new Range(), text = line.firstChild;
        range.setStart(text, text.data.search(/\\S/));
        range.setEnd(text, text.length);
        return [...range.getClientRects()].map((rect) => rect.left);
    }"""
    with open_in_browser(course_path, 320, 568) as page:
        page.locator("#slider").fill("18")
        lines = page.locator(f"{VISIBLE_SECTION} pre span")
        (definition_x, *_), (body_x, *continuations) = (
            lines.nth(n).evaluate(script) for n in (0, 1)
        )
    assert definition_x < body_x < max(continuations)


def test_screen_reader_gets_tables_and_both_sides(course_path):
    with open_in_browser(course_path) as page:
        page.locator("#slider").fill("21")
        nodes = list_accessible_nodes(page)
        assert {("columnheader", "to *1"), ("rowheader", "B (2, 5)"), ("cell", "65")} <= nodes
        page.locator("#slider").fill("32")
        text = " ".join(name for role, name in list_accessible_nodes(page) if role == "image")
    assert re.search(r"Left: [^:]*SSE 9\. The clusters have 2 and 2", text)
    assert re.search(r"Right: [^:]*SSE 4\. The clusters have 2 and 2", text)


def test_contents_follow_keyboard_and_close_on_outside_click(course_path):
    with open_in_browser(course_path, 800, 400) as page:
        page.keyboard.press("End")
        page.keyboard.press("c")
        expect(page.locator("nav [aria-current]")).to_be_in_viewport()
        for key in ("Home", "ArrowDown", "ArrowDown"):
            page.keyboard.press(key)
        expect(page.locator("nav a").nth(2)).to_be_in_viewport()
        expect(page.locator("#label")).to_have_text("91 of 91")
        page.keyboard.press("Enter")
        expect(page.locator("#label")).to_have_text("4 of 91")
        page.keyboard.press("?")
        expect(page.get_by_text("Play or pause.")).to_be_visible()
        page.mouse.click(20, 200)
        expect(page.get_by_text("Play or pause.")).to_be_hidden()


def test_print_layout_has_several_stops_on_each_light_page(captions):
    with open_in_browser("page.html", 360, 740) as page:
        page_texts = [
            " ".join(pdf_page.extract_text().split())
            for pdf_page in PdfReader(io.BytesIO(page.pdf())).pages
        ]
        page.emulate_media(media="print")
        colours = page.evaluate(
            "(s => [s.color, s.backgroundColor])(getComputedStyle(document.body))"
        )
    assert colours == ["rgb(20, 24, 31)", "rgb(255, 255, 255)"]
    assert len(page_texts) <= len(captions) / 2
    assert not re.search("Play|Contents", "".join(page_texts))
    assert all(caption[2:20] in " ".join(page_texts) for caption in captions)
    assert "cluster" in page_texts[0]
    assert "step 1" in page_texts[0]


def test_autoplay_delay_depends_on_caption_length(captions):
    with open_in_browser("page.html") as page:
        page.clock.install()
        page.locator("#slider").fill("3")
        page.clock.pause_at("2030-01-01")
        page.locator("#play").click()
        for stop in (4, 5):
            page.clock.run_for(round(len(captions[stop - 1]) / 17 * 1000))
            assert page.inner_text("#label") == f"{stop} of 10"
            page.clock.run_for(1100)
        assert page.inner_text("#label") == "6 of 10"


@pytest.mark.parametrize("style", ["plot", "ascii"])
def test_user_text_is_escaped(style):
    Path("d.csv").write_text("</script><b>&$x,<!--身長\n1,2\n3,5\n9,9\n", encoding="utf-8")
    get_cli_output(f"export d.csv -k 2 --style {style} -o page.html")
    for viewport in ((1200, 800), (360, 740)):
        with open_in_browser("page.html", *viewport) as page:
            text = page.inner_text(f"{VISIBLE_SECTION} figure")
            assert "</script><b>&$x" in text
            assert "<!--身長" in text
