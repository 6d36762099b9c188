"""Tests of the processes in which submissions run."""

import sys
from pathlib import Path

import pytest

from asciikmeans.checker.execution import process_launcher
from tests.checker.styles import FUNCTION, check_code

only_with_fork = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux has a fork server.")


def add_statement(statement):
    return FUNCTION.replace("(data, k):", f"(data, k):\n    {statement}")


@pytest.mark.parametrize("can_fork", [False, pytest.param(True, marks=only_with_fork)])
def test_submission_has_its_own_directory_and_libraries(can_fork, monkeypatch):
    monkeypatch.setattr(process_launcher, "_CAN_FORK", can_fork)
    monkeypatch.setenv("GRADER_SECRET", "1")
    first = add_statement("pandas.mark = open('mark', 'w').close()")
    second = add_statement(
        "assert not hasattr(pandas, 'mark') and not os.listdir(tempfile.gettempdir())\n"
        "    assert os.path.samefile('.', os.environ['HOME']) and 'GRADER_SECRET' not in os.environ"
    )
    for code in first, first, second:
        assert check_code(f"import os, pandas, tempfile\n{code}").passed
    assert not Path("mark").exists()


@only_with_fork
def test_fork_server_is_restarted_after_it_exits():
    assert check_code(FUNCTION).passed
    server = process_launcher._fork_server._process
    server.kill()
    server.wait()
    assert check_code(FUNCTION).passed


def test_guessed_integer_does_not_open_the_pipes():
    report = check_code(add_statement("open(k).read()"))
    assert "still running" not in report.format_feedback()
    assert "ended Python" not in report.format_feedback()


def test_bytecode_is_cached_for_libraries_but_not_for_the_submission(tmp_path, monkeypatch):
    (library := tmp_path / "site-packages").mkdir()
    (library / "installed.py").write_text("SCALE = 1\n")
    Path("helper.py").write_text("OFFSET = 0\n")
    monkeypatch.syspath_prepend(library)
    monkeypatch.setattr(process_launcher, "_CAN_FORK", False)  # a running server has its old path
    code = add_statement("data = data * installed.SCALE + helper.OFFSET")
    assert check_code(f"import helper, installed\n{code}").passed
    assert (library / "__pycache__").is_dir()
    assert not Path("__pycache__").exists()
