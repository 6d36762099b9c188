"""Tests of grading a directory, of the Gradescope format and of watching a file."""

import csv
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.checker.right import NUMPY
from tests.checker.styles import FUNCTION, add_mistake
from tests.checker.wrong import WRONG
from tests.support.drivers import run_cli
from tests.support.terminal import PseudoTerminal


def test_class_is_graded_into_a_spreadsheet():
    files = {
        "=1+1.py": NUMPY,
        "007/work/main.py": FUNCTION,
        "crash.py": "import os\ndef kmeans(points, k):\n    os._exit(3)\n",
        "hang.py": "def kmeans(points, k):\n    while True:\n        pass\n",
        "old.py": "print 'k'\n",
        "partial.py": WRONG["median"][2],
        "notes.txt": "",
    }
    for name, code in files.items():
        (path := Path("class", name)).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(code)
    result = run_cli("check class -o grades.csv")
    assert "2 passed, 3 failed and 1 unchecked" in result.stderr
    with Path("grades.csv").open(newline="", encoding="utf-8-sig") as file:
        rows = {row["submission"]: row for row in csv.DictReader(file)}
    assert {name: row["status"] for name, row in rows.items()} == {
        "007/": "pass",
        "'=1+1.py": "pass",
        "crash.py": "fail",
        "hang.py": "fail",
        "old.py": "unchecked",
        "partial.py": "fail",
    }
    assert {row["max_score"] for row in rows.values()} == {"100"}
    assert 0 < float(rows["partial.py"]["score"]) < float(rows["007/"]["score"]) == 100
    assert "median" in rows["partial.py"]["feedback"]
    assert "exists" in run_cli("check class -o grades.csv").stderr


def test_required_functions_alone_are_scored():
    Path("steps.py").write_text(NUMPY[: NUMPY.index("def kmeans")])
    Path("all.py").write_text(NUMPY)
    results = [
        json.loads(run_cli(f"check {name} --json --require kmeans").stdout)
        for name in ("steps.py", "all.py")
    ]
    assert [result["score"] for result in results] == [0, 100]


def test_gradescope_results_share_the_score_among_required_functions():
    Path("mine.py").write_text(FUNCTION)
    result = run_cli("check mine.py --format gradescope --require assign,kmeans")
    results = json.loads(result.stdout)
    assert results["score"] == 50
    assert [
        (test["name"], test["score"], test["max_score"], test["status"])
        for test in results["tests"]
    ] == [("assign", 0, 50, "failed"), ("kmeans", 50, 50, "passed")]
    assert "is required" in results["tests"][0]["output"]


def test_watch_fits_the_screen_and_follows_imports():
    Path("solver.py").write_text(add_mistake(FUNCTION).replace("kmeans", "solve"))
    Path("mine.py").write_text(
        "from solver import solve\ndef kmeans(data, k):\n    return solve(data, k)\n"
    )
    with PseudoTerminal("check", "mine.py", "--watch", size=(80, 24)) as terminal:
        terminal.wait_for_text("Watching")
        assert "kmeans  not yet" in terminal.screen_text
        assert "Not passed yet." in terminal.screen_text
        Path("solver.py").write_text(FUNCTION.replace("kmeans", "solve"))
        terminal.wait_for_text("Well done")


@pytest.mark.skipif(sys.platform == "win32", reason="It needs POSIX signals.")
@pytest.mark.parametrize("signal_number", [signal.SIGINT, signal.SIGTERM])
def test_no_worker_outlives_a_stopped_grader(signal_number):
    Path("class").mkdir()
    marker = Path("started").absolute()
    code = FUNCTION.replace("    centers = ", f"    open({str(marker)!r}, 'w')\n    centers = ")
    for index in range(100):
        Path("class", f"{index}.py").write_text(code)
    command = [sys.executable, "-m", "asciikmeans", "check", "class"]
    with subprocess.Popen(command, stderr=subprocess.PIPE) as grader:
        while not marker.exists():
            assert grader.poll() is None
            time.sleep(0.01)
        grader.send_signal(signal_number)
        # The workers share the pipe, so it closes only when all of them have exited.
        assert b"Traceback" not in grader.communicate(timeout=60)[1]
