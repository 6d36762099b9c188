"""Tests for `--metric` and `--ask` on class sheets."""

import re
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from pypdf import PdfReader
from sklearn.metrics import pairwise_distances, silhouette_samples

from asciikmeans import kmeans
from asciikmeans.datasets.builtin.exercises import generate_problems
from asciikmeans.engine.initialization import compute_selection_probabilities
from asciikmeans.exporters.worksheets.number_format import format_rounded
from asciikmeans.work import run_to_completion
from tests.support.drivers import get_cli_output, run_cli


def read_pages(path):
    return [" ".join(page.extract_text().split()) for page in PdfReader(path).pages]


def parse_points(prefix_pattern, text):
    return np.array(re.findall(rf"{prefix_pattern} \((\d+), (\d+)\)", text), float)


def parse_rows(names):
    return [ord(name) - ord("A") for name in re.findall("[A-I]", names)]


@pytest.mark.parametrize("metric", ["euclidean", "manhattan"])
@pytest.mark.parametrize("k", [2, 3, 4])
def test_key_matches_independent_calculation(metric, k):
    get_cli_output(
        f"export exercise --copies 4 -k {k} --seed 2 --metric {metric} "
        "--ask kmeans++,silhouette -o s.pdf"
    )
    answers = " ".join(read_pages("s-key.pdf")).split("Sheet ")[1:]
    for sheet, answer in zip(read_pages("s.pdf"), answers, strict=True):
        points, centroids = parse_points(r"\b[A-I]", sheet), parse_points("=", sheet)
        states = list(kmeans(points, k, init=centroids, metric=metric))
        objectives = [float(text) for text in re.findall(r"= ([\d.]+) ->", answer)]
        assert objectives == pytest.approx([s.objective for s in states if s.is_assign])

        chosen_rows = parse_rows(re.search("chosen only (.*) so far", sheet)[1])
        (row,) = parse_rows(re.search(r"draws (\w) next", sheet)[1])
        distances = pairwise_distances(points, points[chosen_rows], metric).min(axis=1)
        probability = float(Fraction(re.search(r"P\(\w\) = (\d+/\d+)", answer)[1]))
        assert probability == pytest.approx(distances[row] ** 2 / (distances**2).sum())
        assert probability == pytest.approx(compute_selection_probabilities(distances)[row])

        (row,) = parse_rows(re.search(r"silhouette value of (\w)", sheet)[1])
        expected = silhouette_samples(points, states[-1].labels, metric=metric)[row]
        silhouette = float(re.search(r"max\(a, b\) [≈=] (-?[\d.]+)", answer)[1])
        assert silhouette == pytest.approx(expected, abs=0.0051)


@pytest.mark.parametrize("k", [2, 3, 4])
def test_manhattan_problems_have_equal_difficulty(k):
    for points, centroids in run_to_completion(generate_problems(15, k, 1, "manhattan")):
        states = list(kmeans(points, k, init=centroids, metric="manhattan"))
        assert states[-1].iteration == 3
        assert not any(len(state.tied) or state.empty for state in states)


def test_seed_generates_released_problems():
    points, centroids = run_to_completion(generate_problems(2, 2, 1))[1]
    assert points.tolist() == [[1, 6], [2, 5], [3, 1], [3, 9], [4, 6], [6, 8], [9, 1]]
    assert centroids.tolist() == [[2, 5], [6, 8]]


def test_ask_adds_only_requested_question_and_keeps_problems():
    get_cli_output("export exercise --copies 2 --seed 1 -o plain.pdf")
    get_cli_output("export exercise --copies 2 --seed 1 --ask silhouette -o extra.pdf")
    for plain, extra in zip(read_pages("plain.pdf"), read_pages("extra.pdf"), strict=True):
        assert re.sub(r"5\. For the final.*(?=Sheet)", "", extra) == plain != extra


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("--copies 2 --metric cosine", "euclidean or manhattan"),
        ("--copies 2 --ask elbow", "kmeans++, silhouette"),
        ("--copies 2 --worksheet", "--worksheet does not apply"),
        ("--copies 2 --center median", "--center does not apply"),
        ("--ask silhouette", "--copies"),
    ],
)
def test_invalid_option_is_rejected(options, expected):
    result = run_cli(f"export exercise {options} -o s.pdf")
    assert result.exit_code == 2
    assert expected in result.stderr
    assert not list(Path().iterdir())


@pytest.mark.parametrize(
    ("value", "decimal_count", "expected"),
    [(7 / 16, 3, "≈ 0.438"), (1 / 8, 2, "≈ 0.13"), (2.0, 3, "= 2"), (-0.001, 2, "≈ 0.00")],
)
def test_format_rounded_rounds_half_up(value, decimal_count, expected):
    assert format_rounded(value, decimal_count) == expected
