"""Tests that the checker validates submissions regardless of their side effects."""

import json
import re
import signal
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asciikmeans import check, textbook
from asciikmeans.checker.discovery.code_index import CodeIndex
from asciikmeans.checker.discovery.function_finder import check_syntax_errors, find_functions
from asciikmeans.checker.discovery.source_parser import read_source
from asciikmeans.checker.execution import result_parser, submission
from asciikmeans.checker.validation import mistakes
from asciikmeans.errors import InputError
from tests.checker.right import NUMPY, RIGHT
from tests.checker.wrong import LIMITATIONS, UNKNOWN, WRONG, mutate_numpy_solution
from tests.support.drivers import run_cli
from tests.support.terminal import PseudoTerminal

DOCS = Path(__file__).parents[2] / "docs"


@pytest.fixture
def short_call_timeout(monkeypatch):
    """Reduce the timeout of each submission call to 4 seconds."""
    monkeypatch.setattr(submission, "CALL_TIMEOUT_SECONDS", 4)


def run_checker(code, options="", name="mine.py"):
    """Write `code` to the file `name` and return the result of the `check` command."""
    Path(name).write_text(code, encoding="utf-8")
    return run_cli(f"check {name} {options}")


def get_check_results(code, options="", name="mine.py"):
    """Return the JSON check entries for `code`, asserting that the exit code is consistent."""
    result = run_checker(code, f"--json {options}", name)
    report = json.loads(result.stdout)
    assert result.exit_code == (0 if report["passed"] else 1)
    return report["checks"]


def find_first_check(result, checks):
    """Return the first of `checks` whose result is `result`, or None."""
    return next((entry for entry in checks if entry["result"] == result), None)


def make_notebook(*cells):
    """Return notebook JSON with one Markdown cell followed by the code `cells`."""
    code_cells = [
        {"cell_type": "code", "source": cell.splitlines(True), "outputs": []} for cell in cells
    ]
    return json.dumps({"cells": [{"cell_type": "markdown", "source": "# Lab"}, *code_cells]})


@pytest.mark.parametrize("name", RIGHT)
def test_correct_submission_passes(name):
    functions, code = RIGHT[name]
    checks = get_check_results(code)
    assert {entry["result"] for entry in checks} <= {"pass", "warn"}
    assert set(functions.split()) <= {entry["function"] for entry in checks}


@pytest.mark.parametrize("name", WRONG)
def test_known_mistake_is_diagnosed(name):
    function, expected_text, code = WRONG[name]
    checks = get_check_results(code, f"--{function} {function}" if name == "argmax" else "")
    if name in LIMITATIONS:
        assert find_first_check("fail", checks) is None
        assert any(expected_text in entry["hint"] for entry in checks if entry["result"] == "warn")
    else:
        failed = find_first_check("fail", checks)
        assert failed["function"] == function
        assert expected_text in failed["hint"]


@pytest.mark.parametrize("function", UNKNOWN)
def test_unknown_mistake_shows_plot_without_diagnosis(function):
    text = run_checker(UNKNOWN[function]).stdout
    assert re.search("yours +right", text)
    assert text.isascii()
    endings = "nearest centroid. Not passed yet.", "the mean of its points. Not passed yet."
    assert " ".join(text.split()).endswith(endings)


def test_minimal_failing_input_is_shown_with_calculation():
    text = run_checker(WRONG["Manhattan"][2]).stdout
    assert "points = [[3.0, 3.0]]" in text
    assert "[1]" in text
    assert "[0]" in text
    assert "to *0: sqrt((3 - 0)^2 + (3 - 0)^2) = sqrt(18) = 4.24   nearest" in text
    assert text.count("Manhattan") == 1
    assert "one thing at a time" in text


def test_hints_contain_no_solution_code():
    hints = " ".join(
        mistake.hint for mistake in (*mistakes.ASSIGN_MISTAKES, *mistakes.UPDATE_MISTAKES)
    )
    assert not re.search(r"np\.|argmin|axis=", hints)


def test_empty_cluster_is_warning_unless_strict():
    code = mutate_numpy_solution("if len(members):", "if True:")
    assert find_first_check("warn", get_check_results(code))["case"] == "an empty cluster"
    assert find_first_check("fail", get_check_results(code)) is None
    assert "1 warning" in run_checker(code).stdout
    assert "NaN" in find_first_check("fail", get_check_results(code, "--strict"))["hint"]


def test_mutating_input_centroids_is_warning():
    code = mutate_numpy_solution(
        "np.array(centroids, dtype=float)", "np.asarray(centroids, dtype=float)"
    )
    assert (
        "changes the centroids"
        in find_first_check("warn", get_check_results(code, "--update update"))["hint"]
    )


@pytest.mark.parametrize(
    ("body", "expected_text"),
    [
        ("while True: pass", "mine.py, line 2: It was still running"),
        ("while True:\n        try: points[0]\n        except: pass", "infinite loop"),
        ("return 9**9**9**9", "infinite loop"),
        ("exit()", "mine.py, line 2: SystemExit"),
        ("import os; os._exit(0)", "ended Python"),
        ("return bytearray(10**10)", "more than 2 GB"),
        ("return assign(points, centroids)", "mine.py, line 2: RecursionError"),
        ("return points[99]", "mine.py, line 2: IndexError"),
        ("return (points", "mine.py, line 2: SyntaxError"),
        ("raise ValueError('\\x1b[2J')", "ValueError:  [2J"),
        ("return X\nX = open('gone.csv')", "line 3: FileNotFoundError"),
        ("return 'yes'", "It returned 'yes'"),
    ],
)
def test_submission_failure_reports_cause_and_source_line(body, expected_text, short_call_timeout):
    result = run_checker(f"def assign(points, centroids):\n    {body}\n")
    assert result.exit_code == 1
    assert expected_text in result.stdout.replace("\n", " ")
    assert "Traceback" not in result.stdout + result.stderr
    assert "asciikmeans/" not in result.stdout


def test_only_required_code_runs_in_separate_directory(tmp_path):
    code = f"open({str(tmp_path / 'top')!r}, 'w')\n" + mutate_numpy_solution(
        "    new = np.a", "    open('saved', 'w')\n    new = np.a"
    )
    assert run_checker(code).exit_code == 0
    assert sorted(path.name for path in Path().iterdir()) == ["mine.py"]


def test_notebook_uses_last_definitions_and_reports_cell_number():
    cells = ["%matplotlib inline\n!pip install x", "this is not (python", WRONG["argmax"][2]]
    later_cells = ["%%time\n" + NUMPY, "from sklearn.cluster import KMeans\nkmeans = KMeans(3)"]
    assert (
        len(
            {
                entry["function"]
                for entry in get_check_results(make_notebook(*cells, *later_cells), name="a.ipynb")
            }
        )
        == 3
    )
    assert run_checker(make_notebook(*cells, *later_cells), name="a.ipynb").exit_code == 0
    text = run_checker(
        make_notebook("", "def assign(X, C):\n    return 1 / 0"), name="a.ipynb"
    ).stdout
    assert "a.ipynb, cell 3, line 2: ZeroDivisionError" in text
    assert (
        "cell 3, line 1" in run_checker(make_notebook(NUMPY, "def update(:"), name="a.ipynb").stdout
    )


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-8"])
def test_crlf_and_bom_are_accepted(encoding):
    Path("w.py").write_bytes(f"# Größe\n{NUMPY}".replace("\n", "\r\n").encode(encoding))
    assert run_cli("check w.py").exit_code == 0


def test_functions_are_found_under_any_name_or_can_be_specified():
    code = NUMPY.replace("assign", "f").replace("update", "g").replace("kmeans", "h")
    assert "Passed: f, g and h." in run_checker(code).stdout
    assert "Passed: g." in run_checker(code, "--update g").stdout
    assert "has no function 'ff'" in run_checker(code, "--assign ff").stdout
    result = run_checker("total = 2")
    assert result.exit_code == 1
    assert "assign(points, centroids)" in result.stdout
    assert "--assign" in result.stdout


def test_student_guide_examples_match_checker_output():
    assert run_cli("check mine.py --starter").exit_code == 0
    result, starter = run_cli("check mine.py"), Path("mine.py").read_text()
    assert result.exit_code == 1
    assert "not written yet" in result.stdout
    assert run_cli("check mine.py --starter").exit_code == 1
    page = (DOCS / "students.md").read_text(encoding="utf-8")
    attempt, *corrected = re.findall("```python\n(def .*?)```", page, re.DOTALL)
    assert run_checker(starter + attempt).stdout in page
    assert "Well done" in run_checker(starter + "".join(corrected), "--strict").stdout


def test_watch_rechecks_on_file_change():
    Path("mine.py").write_text(WRONG["median"][2])
    with PseudoTerminal("check", "mine.py", "--watch", size=(80, 50)) as terminal:
        terminal.wait_for_text("median").wait_for_text("Watching")
        Path("mine.py").write_text(NUMPY)
        terminal.wait_for_text("Well done")
        assert "median" not in terminal.screen_text
        terminal.process.send_signal(signal.SIGINT)
        assert terminal.wait_for_exit() == 130


def test_check_accepts_function_objects():
    assert check(textbook.assign, textbook.update, textbook.kmeans).passed
    report = check(assign=lambda a, b: np.abs(a[:, None] - b).sum(2).argmin(1))
    assert not report.passed
    assert "Manhattan" in report.checks[-1].hint
    assert "Manhattan" in repr(report)
    assert report._repr_html_().startswith("<pre")
    with pytest.raises(ValueError, match="without calling"):
        check(assign=[0, 1])


NUMBERS = st.integers(-1, 3) | st.floats() | st.none() | st.text(max_size=1)
VALUES = st.recursive(
    NUMBERS,
    lambda inner: (
        st.lists(inner, max_size=4)
        | st.tuples(inner, inner)
        | st.dictionaries(NUMBERS, inner, max_size=3)
    ),
)


@given(VALUES)
def test_result_parser_handles_arbitrary_return_values(value):
    points = np.array([[0.0, 1], [1, 1], [2, 3]])
    labels, centroids = (
        result_parser.extract_labels(value, points, 2),
        result_parser.extract_centroids(value, points, 2),
    )
    assert labels is None or labels[0].shape == (3,)
    assert centroids is None or centroids.shape[1:] == (2,)


@given(st.integers(0, len(NUMPY)), st.binary(max_size=6), st.sampled_from(["f.py", "f.ipynb"]))
def test_corrupted_source_is_parsed_or_raises_code_error(tmp_path_factory, offset, damage, name):
    content = (NUMPY if name == "f.py" else make_notebook(NUMPY)).encode()
    path = tmp_path_factory.getbasetemp() / name
    path.write_bytes(content[:offset] + damage + content[offset + 3 :])
    try:
        source = read_source(path)
        functions = find_functions(CodeIndex(source.statements))
        check_syntax_errors(source, functions, ())
        assert all(function.name for function in functions)
    except InputError as error:
        assert name in str(error)


@pytest.mark.skipif(sys.version_info < (3, 15), reason="needs lazy imports")
def test_function_may_use_lazy_import():
    Path("mine.py").write_text(
        "lazy import numpy as np\n"
        "lazy from numpy.linalg import norm\n"
        "def assign(points, centroids):\n"
        "    return np.argmin(norm(points[:, None] - centroids, axis=2), axis=1)\n"
    )
    namespace = {"__name__": "mine"}
    exec(Path("mine.py").read_text(), namespace)
    assert check(assign=namespace["assign"]).passed
    assert run_cli("check mine.py").exit_code == 0
