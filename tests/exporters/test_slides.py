"""Tests for PDF slides, single-image exports and class worksheets."""

import re
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from asciikmeans import kmeans
from asciikmeans.datasets.builtin.exercises import generate_problems
from asciikmeans.work import run_to_completion
from tests.support.drivers import get_cli_output, run_cli


def read_pdf_pages(path):
    """Return the text of each page of the PDF at `path`, with whitespace collapsed."""
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def test_pdf_has_one_text_page_per_step_or_stop():
    get_cli_output("export classic -o run.pdf")
    assert [re.search(r"step (\d)", page)[1] for page in read_pdf_pages("run.pdf")] == list(
        "012345678"
    )
    assert "1 point changed cluster." in read_pdf_pages("run.pdf")[4]
    get_cli_output("lesson pictures -o lesson.pdf")
    assert len(read_pdf_pages("lesson.pdf")) == 9
    assert "made up" not in "".join(read_pdf_pages("lesson.pdf"))
    image_sizes = [embedded.image.size for embedded in PdfReader("lesson.pdf").pages[0].images]
    assert image_sizes.count((192, 192)) >= 2
    assert [item.title for item in PdfReader("lesson.pdf").outline][:2] == [
        "A photograph",
        "In colour space",
    ]


def test_step_all_writes_every_step_or_nothing():
    Path("s-04.svg").write_text("mine")
    assert run_cli("export classic --step all -o s.svg").exit_code == 1
    assert not Path("s-00.svg").exists()
    get_cli_output("export classic --step all -o s.svg --force")
    assert sorted(path.name for path in Path().iterdir()) == [f"s-0{n}.svg" for n in range(9)]
    get_cli_output("export classic --step 4 -o one.svg")
    assert Path("one.svg").read_text() == Path("s-04.svg").read_text()


def test_bare_option_exports_only_plot():
    get_cli_output("export eight-points --bare --frame 160x45 -o run.pdf")
    assert not re.search("[a-z]{2}|SSE", "".join(read_pdf_pages("run.pdf")))
    assert "*2" in read_pdf_pages("run.pdf")[1]
    assert "--bare does not apply to .csv" in run_cli("export classic --bare -o run.csv").stderr


@pytest.mark.parametrize("suffix", ["png", "svg", "gif", "html", "cast", "pdf"])
def test_elbow_exports_single_frame(suffix):
    line = "elbow blobs --seed 1 --max-k 5"
    assert get_cli_output(f"{line} -o e.{suffix}") == get_cli_output(line)
    assert Path(f"e.{suffix}").stat().st_size > 1000
    if suffix == "pdf":
        (page,) = read_pdf_pages("e.pdf")
        assert "k=4 is suggested" in page
        assert "9615" in page


@pytest.mark.parametrize("k", [2, 3, 4])
def test_problems_are_distinct_with_equal_difficulty(k):
    problems = run_to_completion(generate_problems(12, k, seed=k))
    assert len({problem.points.tobytes() for problem in problems}) == 12
    for points, initial_centroids in problems:
        states = list(kmeans(points, k, init=initial_centroids))
        assert len(points) == 5 + k
        assert states[-1].iteration == 3
        assert not any(len(s.tied) or s.empty or (s.centroids % 0.5).any() for s in states)


def test_each_worksheet_matches_answer_key():
    get_cli_output("export exercise --copies 30 --seed 1 -o s.pdf")
    sheets, key = read_pdf_pages("s.pdf"), read_pdf_pages("s-key.pdf")
    assert len(sheets) == 30
    assert len(key) <= 2
    solutions = " ".join(key).split("Sheet ")[1:]
    for number, (sheet, solution) in enumerate(zip(sheets, solutions, strict=True), 1):
        points, initial_centroids = (
            np.array(re.findall(rf"{name} \((\d+), (\d+)\)", sheet), float)
            for name in (r"\b[A-G]", "=")
        )
        sses = [state.sse for state in kmeans(points, 2, init=initial_centroids) if state.is_assign]
        assert f"sheet {number} " in sheet
        assert solution.startswith(f"{number} ")
        assert [float(value) for value in re.findall(r"= ([\d.]+)", solution)] == pytest.approx(
            sses
        )
    Path("s.pdf").unlink()
    assert "s-key.pdf exists" in run_cli("export exercise --copies 2 -o s.pdf").stderr
    assert not Path("s.pdf").exists()
