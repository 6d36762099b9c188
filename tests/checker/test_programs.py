"""Tests of programs that no call reaches, which are run as written and observed."""

import ast
from pathlib import Path
from textwrap import indent

import numpy as np
import pytest

from asciikmeans.checker.discovery.data_literals import find_data_literals
from asciikmeans.checker.execution.protocol import LoopRun
from asciikmeans.checker.execution.table_extraction import TableExtractor
from asciikmeans.checker.validation.trajectory_search import find_trajectory
from tests.checker.styles import check_code

STOP_TEST = "all(math.dist(old, new) < 1e-9 for old, new in zip(previous, centers))"
# Its data is a local variable, so that no argument or global can replace it.
TEMPLATE = """\
import math, random, statistics, sys
{header}
def solve(unused):
{source}
    centers = random.sample(rows, k)
    for _ in range(100):
        groups = [[] for _ in centers]
        for row in rows:
            distances = [math.dist(row, center) for center in centers]
            groups[distances.index(min(distances))].append(row)
        previous = centers
        centers = [[sum(column) / len(group) for column in zip(*group)] for group in groups]
        if STOP_TEST:
            break
    print(centers)
solve(None)
""".replace("STOP_TEST", STOP_TEST)
READ_FILE = "rows = [list(map(float, line.split(';'))) for line in open('C:/data/absent.txt')]"
SOURCES = {
    "absent file": READ_FILE,
    "integers and a name column": (
        "rows = [[int(cell) for cell in line.split()[1:3]] for line in open('absent.txt')]\n"
        "assert len(rows[0]) == 2"
    ),
    "named columns": "import pandas\nrows = pandas.read_csv('a.csv')[['age', 'pay']].values\n"
    "rows = rows.tolist()",
    "workbook": "import pandas\nrows = pandas.read_excel('a.xlsx').values.tolist()",
    "fixed row count": f"{READ_FILE}\nrows = [rows[index] for index in range(150)]",
    "standard input": "rows = [list(map(float, line.split(','))) for line in sys.stdin]",
    "prompts": (
        "k = int(input('Clusters? '))\nn = int(input('How many? '))\n"
        "rows = [[float(input('x: ')), float(input('y: '))] for _ in range(n)]"
    ),
    "menu": f"choice = input('Which? ')\nif not choice == 'first':\n    sys.exit()\n{READ_FILE}",
    "arguments": (
        "if len(sys.argv) != 4:\n    sys.exit()\nk = int(sys.argv[1])\n"
        "rows = [list(map(float, line.split(','))) for line in open(sys.argv[2])]"
    ),
    "options": (
        "import argparse\nparser = argparse.ArgumentParser()\nparser.add_argument('path')\n"
        "parser.add_argument('-k', type=int, required=True)\noptions = parser.parse_args()\n"
        "k, rows = options.k, [list(map(float, line.split(','))) for line in open(options.path)]"
    ),
    "image": "rows = (cv2.imread('absent.png').reshape(-1, 3) / 255).tolist()",
    "literal": (
        "rows = [[1.5, 2], [2, 9.5], [8, 3], [4, 4], [9, 9], [3, 7], [6, 1], [7, 6], [1, 5]]"
    ),
    "seeded generator": (
        "random.seed(1)\nrows = [[random.random(), random.random()] for _ in range(40)]"
    ),
    "blobs": "rows = make_blobs(n_samples=100_000, random_state=0)[0].tolist()",
    "absent loader": "rows = my_plots.load_points()",
    "listed filenames": (
        "names = ('a.txt', 'b.txt')\nname = ''\nwhile name not in names:\n"
        f"    name = input('File? ')\n{READ_FILE}"
    ),
    "iris": "rows = load_iris().data.tolist()",
}
IMPORTS = "import cv2, my_plots\nfrom sklearn.datasets import load_iris, make_blobs"


def build_program(source=READ_FILE):
    return TEMPLATE.format(header=IMPORTS, source=indent(f"k = 3\n{source}", "    "))


def use_median(code):
    return code.replace("sum(column) / len(group)", "statistics.median(column) / 1")


@pytest.mark.parametrize("source", SOURCES)
def test_program_passes_when_correct_and_not_when_wrong(source):
    code = build_program(SOURCES[source])
    assert check_code(code).format_verdict().startswith("Passed: the script")
    assert not check_code(use_median(code)).passed


@pytest.mark.parametrize(
    ("stop_test", "expected_hint"),
    [
        ("True", "one iteration"),
        (STOP_TEST.replace("all(", "any("), "one centroid stands still"),
        ("sum(map(sum, centers)) - sum(map(sum, previous)) < 1e-9", "signed differences"),
    ],
)
def test_faulty_stop_test_fails(stop_test, expected_hint):
    report = check_code(build_program().replace(STOP_TEST, stop_test))
    assert report.status == "fail"
    assert expected_hint in report.format_feedback()
    assert max(map(len, report.to_text(max_line_count=23).split("\n"))) <= 80


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("math.dist(row, center)", "abs(row[0] - center[0])"),
        ("math.dist(row, center)", "abs(row[0] - center[0]) + abs(row[1] - center[1])"),
        ("sum(column) / len(group)", "sum(column) // len(group)"),
        ("for row in rows:", "for row in rows[2:]:"),
        ("    centers = random", "    k = int(input('k? '))\n    k = 2\n    centers = random"),
        ("    for _ in range(100):", "    while True:"),
    ],
)
def test_other_mistakes_do_not_pass(old, new):
    code = build_program().replace(old, new)
    assert not check_code(code.replace("break", "pass" if "while" in new else "break")).passed


@pytest.mark.parametrize(("count", "expected_status"), [(2, "unchecked"), (4, "pass")])
def test_fixed_iteration_count_is_never_a_failure(count, expected_status):
    code = build_program().replace("range(100)", f"range({count})").replace("break", "pass")
    assert check_code(code).status == expected_status


def test_second_loop_that_does_not_converge_prevents_a_pass():
    second = use_median(build_program().replace("for _ in range(100)", "while True"))
    assert not check_code(second.replace("solve", "other") + build_program()).passed


def test_handed_in_data_file_is_read_and_left_unchanged():
    content = "".join(f"p{x}=({x * 7 % 23}.5/{x * x % 19}.25)\n" for x in range(40))
    Path("points.txt").write_text(content)
    source = (
        "cells = (line.strip().split('(')[1][:-1].split('/') for line in open('points.txt'))\n"
        "rows = [list(map(float, pair)) for pair in cells]"
    )
    assert check_code(build_program(source)).passed
    assert Path("points.txt").read_text() == content


def test_error_from_an_empty_cluster_is_a_warning():
    code = build_program().replace("random.sample(rows, k)", "random.choices(rows[:6], k=k)")
    code = code.replace(
        "        previous =", "        [group[0] for group in groups]\n        previous ="
    )
    report = check_code(code)
    assert report.passed
    assert "no points has no mean" in report.to_text()


@pytest.mark.parametrize(
    ("expression", "expected_text"),
    [("{}['secret']", "KeyError: 'secret'"), ("my_plots.scale * 2", "No module named 'my_plots'")],
)
def test_unchecked_program_shows_its_error(expression, expected_text):
    code = build_program().replace("previous = centers", f"previous = {expression}")
    code = code.replace("cv2, ", "").replace("unused", "").replace("(None)", "()")
    report = check_code(code)
    assert report.status == "unchecked"
    assert expected_text in report.format_feedback()


def test_animation_with_unpacked_arguments_is_not_a_syntax_error():
    assert check_code(f"FuncAnimation(*[1], *[2])\n{build_program()}").passed


def test_deeply_nested_expression_is_unchecked():
    report = check_code(build_program().replace("k = 3", "k = 3" + " + 0" * 250))
    assert "nested too deeply" in report.format_feedback()


def test_column_that_is_averaged_must_be_in_the_distances():
    points = np.array([[0.1, 0], [1, 90], [2.3, 10], [3, 80], [8.2, 5], [9, 70], [10.5, 20]])
    means = np.array([points[:4].mean(axis=0), points[4:].mean(axis=0)])

    def find_columns(centroids):
        snapshots = [{"centroids": centroids + 1}, {"centroids": centroids}]
        return find_trajectory(LoopRun(0, 0, {"points": points}, snapshots, is_finished=True))

    assert find_columns(means[:, :1]).is_converged
    assert find_columns(means) is None


def test_faulty_stop_test_fails_even_if_it_acts_late():
    late_test = STOP_TEST.replace("all(", "any(")
    source = "rows = [[random.random(), random.random()] for _ in range(200)]"
    assert not check_code(build_program(source).replace(STOP_TEST, late_test)).passed


def test_output_directory_need_not_exist():
    assert check_code(build_program(f"open('absent/log.txt', 'w').close()\n{READ_FILE}")).passed


def test_animation_is_a_loop():
    code = """\
import numpy as np
from matplotlib.animation import FuncAnimation
data = np.random.rand(40, 2)
centers = data[:3].copy()
def advance(frame):
    labels = ((data[:, None] - centers) ** 2).sum(axis=2).argmin(axis=1)
    for j in np.unique(labels):
        centers[j] = data[labels == j].mean(axis=0)
animation = FuncAnimation(None, advance, frames=10)
"""
    assert check_code(code).passed
    assert not check_code(code.replace("argmin", "argmax")).passed


class Cluster:
    """A student's class, whose members must not be read as coordinates."""

    __module__ = "student"

    def __init__(self, center):
        self.members, self.center, self.name = [[0, 0], [9, 9]], center, "red"


@pytest.mark.parametrize(
    "variables",
    [
        {"centers": [(1, 2), (3, 4), (5, 6)]},
        {"centers": {"a": np.array([1, 2]), "b": np.array([3, 4]), "c": np.array([5, 6])}},
        {"centers": np.array([[1, 3, 5], [2, 4, 6]])},
        {"centers": [["1", "2", "red"], ["3", "4", "blue"], ["5", "6", "green"]]},
        {"clusters": [Cluster([1, 2]), Cluster([3, 4]), Cluster([5, 6])]},
        {"history": [[[0, 0], [0, 1], [1, 0]], [[1, 2], [3, 4], [5, 6]]]},
        {"xs": [1, 3, 5], "ys": [2, 4, 6]},
        {"x1": 1, "y1": 2, "x2": 3, "y2": 4, "x3": 5, "y3": 6},
    ],
)
def test_table_is_extracted_from_any_layout(variables):
    extractor = TableExtractor(20, None)
    extractor.search_variables("", variables)
    assert [[1, 2], [3, 4], [5, 6]] in [table.tolist() for table in extractor.tables.values()]


@pytest.mark.parametrize(
    ("code", "expected_bounds"),
    [
        ("[[1, -20], [2, 30], [3, 40], [4, 50]]", {(1, 4), (-20, 50)}),
        ("[Point(1, 0.5), Point(2, 1), Point(3, 2), Point(4, 3)]", {(1, 4), (0.5, 3.0)}),
        ("{'x': [1, 2, 3, 4, 5], 'y': [10, 20, 30, 40, 50]}", {(1, 5), (10, 50)}),
        ("[1, 2, 3, 4, 5, 6, 7, 8]", {(1, 8)}),
        ("[[1, 2], [3, 4]]", set()),
        ("[1, 2, 3, 4, 5, 6, 7, 8, size]", set()),
    ],
)
def test_data_literal_has_the_bounds_of_each_column(code, expected_bounds):
    assert set(find_data_literals(ast.parse(code), ["Point"]).values()) == expected_bounds


def test_file_of_initial_centroids_is_supplied():
    code = build_program().replace(
        "random.sample(rows, k)", "numpy.loadtxt('c.txt', delimiter=';').tolist()"
    )
    assert check_code(f"import numpy\n{code}").passed


def test_error_in_a_report_of_the_classes_is_ignored():
    report = "def compute_purity(rows):\n    return {'setosa': 1}[rows[0][-1]]\n"
    code = build_program().replace(
        "previous = centers", "previous, _ = centers, compute_purity(rows)"
    )
    assert check_code(report + code).passed


def test_centroids_may_be_the_keys_of_a_dict():
    extractor = TableExtractor(10, None)
    extractor.search_variables("", {"clusters": {(1.5, 2.0): [], (3.0, 4.5): []}})
    assert extractor.tables[".clusters.keys()"].tolist() == [[1.5, 2], [3, 4.5]]


def test_centroids_may_have_converged_before_a_selected_loop():
    points = np.array([[0, 1], [1, 3], [2, 0], [9, 8], [8, 6], [7, 9]]) + 0.5
    centroids = np.array([points[:3].mean(axis=0), points[3:].mean(axis=0)])
    run = LoopRun(0, 0, {"points": points}, [{"centroids": centroids}] * 2, is_finished=True)
    assert find_trajectory(run) is None
    assert find_trajectory(run, is_selected=True).is_converged
