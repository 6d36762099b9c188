"""Tests for `export --worksheet`, which writes an exam question and its key."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader

from asciikmeans import kmeans
from asciikmeans.exporters.worksheets.number_format import NumberFormat
from tests.support.drivers import get_cli_output, run_cli

CITIES_CSV = "city,x,y\nOslo,5.2,3\nLima,1.8,2\nKyiv,2.1,4\nBern,8,4.5\nRome,3.9,7\nCairo,9,2\n"


def read_pdf_text(path):
    return " ".join(" ".join(page.extract_text() for page in PdfReader(path).pages).split())


def export_worksheet(arguments):
    """Return the text of the question and of the key."""
    get_cli_output(f"export {arguments} --worksheet -o exam.pdf --force")
    return read_pdf_text("exam.pdf"), read_pdf_text("exam-key.pdf")


def parse_objectives(key):
    return re.findall(r"(?:SSE|total distance) = (\d+(?:[./]\d+)?)", key)


def test_eight_points_key_has_textbook_values_in_fractions():
    _, key = export_worksheet("eight-points")
    assert parse_objectives(key) == ["67", "37", "29", "93/4", "315/16", "43/3", "43/3"]
    assert "B (2, 5) 25 18 10 2" in key
    assert "Cluster 0 = {A, D, H}; cluster 1 = {C, E, F}; cluster 2 = {B, G}." in key
    assert "(11, 27) / 3 = (11/3, 9)" in key


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("column_count", [1, 2, 3, 4])
def test_key_matches_engine_for_decimal_coordinates(metric, column_count):
    points = np.random.default_rng(column_count).integers(-99, 99, (9, column_count)) / 10
    data, start = (
        ";".join(",".join(map(str, row)) for row in rows) for rows in (points, points[:3])
    )
    Path("points.csv").write_text(",".join("wxyz"[:column_count]) + "\n" + data.replace(";", "\n"))
    _, key = export_worksheet(f'points.csv "--start={start}" --metric {metric}')
    states = list(kmeans(points, 3, init=points[:3], metric=metric))[1:]
    objectives = [float(Fraction(text)) for text in parse_objectives(key)]
    assert objectives == pytest.approx([state.objective for state in states], rel=1e-12)


def test_question_text_is_independent_of_solution():
    def export_with_start(start):
        question, key = export_worksheet(f'"1;2;3;10;11;30" --start "{start}"')
        return re.sub(r"Start from.*Repeat", "", question), key.count("Iteration")

    first_text, first_count = export_with_start("10;100")  # has an empty cluster
    second_text, second_count = export_with_start("3;30")
    assert first_count != second_count
    assert first_text == second_text
    assert "seed" not in first_text


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
def test_file_starts_from_centroids_instead_of_search_result(metric):
    Path("cities.csv").write_text(CITIES_CSV)
    arguments = f"cities.csv -k 2 --seed 1 --metric {metric}"
    question, _ = export_worksheet(arguments)
    get_cli_output(f"export {arguments} -o sheet.md")
    assert (
        re.search(r"Start from the centroids .*?\)\.", question)[0] in Path("sheet.md").read_text()
    )
    assert "Initial cluster" not in question


def test_row_names_appear_only_if_selected():
    Path("cities.csv").write_text(CITIES_CSV)
    assert all("Oslo" not in text for text in export_worksheet("cities.csv -k 2"))
    assert all("Oslo" in text for text in export_worksheet("cities.csv -k 2 --names city"))


def test_iteration_limit_is_stated():
    question, key = export_worksheet("eight-points --max-iter 1")
    assert "at most 1 iteration" in question
    assert "Iteration 2" not in question + key


def test_no_solution_omits_key():
    get_cli_output("export eight-points --worksheet --no-solution -o exam.pdf")
    assert [path.name for path in Path().iterdir()] == ["exam.pdf"]


@pytest.mark.parametrize("name", ["exam.pdf", "exam-key.pdf"])
def test_existing_file_prevents_both_writes(name):
    Path(name).write_text("original")
    assert f"{name} exists" in run_cli("export eight-points --worksheet -o exam.pdf").stderr
    assert [path.read_text() for path in Path().iterdir()] == ["original"]


@pytest.mark.parametrize(
    "arguments",
    [
        "blobs",
        "eight-points --standardize",
        "eight-points --metric cosine",
        "eight-points --center medoid",
        "eight-points --algorithm gmm",
    ],
)
def test_errors_match_markdown_worksheet(arguments):
    result = run_cli(f"export {arguments} --worksheet -o exam.pdf")
    expected = run_cli(f"export {arguments} -o exam.md")
    assert result.exit_code == expected.exit_code != 0
    assert result.stderr == expected.stderr
    assert not list(Path().iterdir())


def test_search_result_equal_to_answer_is_rejected():
    result = run_cli("export eight-points --best --worksheet -o exam.pdf")
    assert "would show its answer" in result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    "option",
    ["--step 0", "--bare", "--style plot", "--theme light", "--axes x,y", "--ask silhouette"],
)
def test_ignored_option_is_rejected(option):
    result = run_cli(f"export eight-points --worksheet {option} -o exam.pdf")
    assert result.exit_code == 2
    assert option.split()[0] in result.stderr


def test_other_suffix_is_rejected():
    assert run_cli("export eight-points --worksheet -o exam.png").exit_code == 2


@pytest.mark.parametrize(
    ("has_integer_points", "value", "expected"),
    [
        (True, Fraction(93, 4), "93/4 = 23.25"),
        (True, Fraction(-43, 3), "-43/3 ≈ -14.33"),
        (False, Fraction(93, 4), "23.25"),
        (False, Fraction(1, 10**40), "1e-40"),
        (False, Fraction(10**30 + 1, 3 * 10**29), "≈3.333333"),
    ],
)
def test_number_format_is_exact_or_marked(has_integer_points, value, expected):
    assert NumberFormat(has_integer_points).format_with_decimal(value) == expected
