"""Tests for the text, asciicast, GIF, PNG, SVG, CSV and Markdown exporters."""

import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pyte
import pytest
from PIL import Image

from asciikmeans.figures.display import DisplayOptions
from tests.support.drivers import compute_run, get_cli_output, render_main_view, run_cli

MARKUP_COLUMN_NAME = "</script><b>&$x"


def render_text_frames(data="classic"):
    """Return the 80 x 24 main view at each position of the run on `data`, as text."""
    run = compute_run(data)
    return [
        render_main_view(run, position, (80, 24), DisplayOptions()).to_text()
        for position in range(len(run) + 1)
    ]


@pytest.fixture
def special_csv_args():
    """Write a CSV file with markup, formulas and CJK text, and return its CLI arguments."""
    rows = f"name,{MARKUP_COLUMN_NAME},身長\n=1+1,-1,2\n@x,,3\n-a,2.50,9\n*b*|,7,1\n"
    Path("d.csv").write_text(rows, encoding="utf-8")
    return "d.csv -k 2 --seed 1"


def test_text_export_matches_print_output():
    get_cli_output("export blobs --seed 2 -o run.txt")
    assert Path("run.txt").read_text() == get_cli_output("print blobs --seed 2")


def test_cast_playback_matches_player_frames():
    get_cli_output("export classic --seed 1 -o run.cast")
    header, *events = map(json.loads, Path("run.cast").read_text().splitlines())
    screen = pyte.Screen(header["width"], header["height"])
    stream, played_frames = pyte.Stream(screen), []
    for _, event_type, text in events:
        if event_type == "o":
            stream.feed(text)
        else:
            played_frames.append("\n".join(row.rstrip() for row in screen.display))
    assert header["version"] == 2
    assert played_frames == render_text_frames()


def test_gif_loops_and_frames_match_png():
    get_cli_output("export classic --seed 1 -o run.gif")
    get_cli_output("export classic --seed 1 -o step.png --step 4")
    with Image.open("run.gif") as gif, Image.open("step.png") as png:
        assert (gif.n_frames, gif.size, gif.info["loop"]) == (9, (1280, 720), 0)
        gif.seek(4)
        assert np.array_equal(gif.convert("RGB"), png)
        assert png.getpixel((5, 60)) == (0x0F, 0x12, 0x18)


def test_svg_escapes_user_text_and_has_no_external_urls(special_csv_args):
    get_cli_output(f"export {special_csv_args} -o step.svg --theme light")
    texts = [node.text for node in ElementTree.parse("step.svg").iter()]
    assert MARKUP_COLUMN_NAME in texts
    assert "身長" in texts
    assert Path("step.svg").read_text(encoding="utf-8").count("http") == 1  # The XML namespace URI.


def test_csv_keeps_every_row_and_escapes_formulas(special_csv_args):
    get_cli_output(f"export {special_csv_args} -o out.csv")
    with Path("out.csv").open(encoding="utf-8-sig", newline="") as file:
        header, *rows = csv.reader(file)
    assert header == ["name", MARKUP_COLUMN_NAME, "身長", "cluster"]
    assert [row[:3] for row in rows[:3]] == [
        ["'=1+1", "-1", "2"],
        ["'@x", "", "3"],
        ["'-a", "2.50", "9"],
    ]
    labels = json.loads(get_cli_output(f"print {special_csv_args} --json"))["labels"]
    assert [row[3] for row in rows] == [str(labels[0]), "", *map(str, labels[1:])]


def test_csv_from_saved_run_contains_clustered_columns():
    get_cli_output("export rectangle -o run.json")
    get_cli_output("export run.json -o out.csv")
    assert Path("out.csv").read_text() == "x,y,cluster\n1,1,0\n1,3,1\n4,1,0\n4,3,1\n"


@pytest.mark.parametrize(
    ("table", "options", "expected"),
    [
        ("a;b/1,5;2/3;4", "", "a;b;cluster/1,5;2;0/3;4;0"),
        ("a;b/1.5;2/3;4", "", "a;b;cluster/1.5;2;0/3;4;0"),
        ("a\tb/1,5\t2/3\t4", "", "a\tb\tcluster/1,5\t2\t0/3\t4\t0"),
        ("a,b/1.5,2/3,4", "--decimal ,", "a;b;cluster/1,5;2;0/3;4;0"),
        ("a,b/1,2/3,4", "--decimal ,", "a;b;cluster/1;2;0/3;4;0"),
        ("a;b/1,5;2/3;4", "--decimal .", "a,b,cluster/1.5,2,0/3,4,0"),
        ("a,b/1,2/3,4,7/5,6/7,9", "", 'a,b,cluster/1,2,0/3,"4, 7",/5,6,0/7,9,0'),
    ],
)
def test_csv_preserves_input_dialect(table, options, expected):
    Path("d.csv").write_text(table.replace("/", "\n"))
    get_cli_output(f"export d.csv -k 1 -o out.csv {options}")
    assert Path("out.csv").read_text().splitlines() == expected.split("/")


@pytest.mark.parametrize("data", ["'1.5,2;3,4'", "run.json"])
def test_decimal_option_applies_to_any_data_source(data):
    get_cli_output("export '1.5,2;3,4' -k 1 -o run.json")
    get_cli_output(f"export {data} -k 1 -o out.csv --decimal ,")
    assert Path("out.csv").read_text() == "x;y;cluster\n1,5;2;0\n3;4;0\n"
    assert "does not apply" in run_cli(f"export {data} -k 1 -o out.svg --decimal ,").stderr


def test_byte_order_mark_depends_on_all_rows():
    Path("d.csv").write_text("name,a\n" + "p,1\n" * 25_000 + "Zoë,2\n", encoding="utf-8")
    get_cli_output("export d.csv -k 1 -o out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfname")


def test_eight_points_worksheet_matches_textbook_values():
    get_cli_output("export eight-points -o sheet.md")
    text = Path("sheet.md").read_text()
    sse_values = re.findall(r"SSE = \*\*([\d./]+)", text)
    assert sse_values == ["67", "37", "29", "23.25", "19.6875", "43/3", "43/3"]
    assert "(11, 27) / 3 = (11/3, 9)" in text
    assert "tie goes to the lowest" in text
    get_cli_output("export eight-points -o bare.md --no-solution")
    assert Path("bare.md").read_text() + "\n" == text[: text.index("## Solution")]


def test_worksheet_explains_empty_cluster_and_escapes_names(special_csv_args):
    get_cli_output("export empty-cluster --empty relocate -o a.md")
    assert "c1 has no points, and moves to (0)" in Path("a.md").read_text()
    get_cli_output(f"export {special_csv_args} --names 1 -o b.md")
    text = Path("b.md").read_text(encoding="utf-8")
    assert r"\</script\>\<b\>\&\$x" in text
    assert r"\*b\*\|" in text


def test_worksheet_rejects_dataset_over_point_limit():
    result = run_cli("export blobs -o sheet.md")
    assert result.exit_code == 1
    assert "limit is 20 points" in result.stderr
    assert not list(Path().iterdir())


def test_exercises_are_distinct_and_free_of_ties_and_empty_clusters():
    runs = [compute_run("exercise", seed=seed) for seed in range(30)]
    assert len({run.points.tobytes() for run in runs}) == 30
    for run in runs:
        assert 6 <= len(run.points) <= 10
        assert (run.points % 1 == 0).all()
        assert run[-1].converged
        assert 2 <= run[-1].iteration <= 4
        assert not any(len(state.tied) or state.empty for state in run)
