"""Tests that the exported scikit-learn script reproduces the run, or that the export fails."""

import json
import runpy
import warnings
from pathlib import Path

import numpy as np
import pytest

from tests.support.drivers import get_cli_output, run_cli

COMMAND_ARGUMENTS = [
    "classic",
    "six-points",
    "number-line",
    "penguins --standardize",
    "lattice --rescue",
]
COMMAND_ARGUMENTS += ["nine-points --empty relocate", "iris --restarts 5 --init partition"]
COMMAND_ARGUMENTS += [f"grid --data-seed {seed} -k 5" for seed in range(12)]


@pytest.mark.parametrize("line", COMMAND_ARGUMENTS)
def test_script_reproduces_final_labels_and_sse(line, capsys):
    result = run_cli(f"export {line} --seed 1 -o run.py")
    if result.exit_code:
        assert line.startswith("grid")
        assert "tied" in result.stderr
        return
    expected = json.loads(get_cli_output(f"print {line} --seed 1 --json"))
    model = runpy.run_path(str(Path("run.py").absolute()))["model"]
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(expected["sse"])
    assert np.array_equal(model.labels_, expected["labels"])
    assert Path("run.py").read_text().count("\n") < 70


@pytest.mark.parametrize(
    ("line", "expected_text"),
    [
        ("classic --metric manhattan", "manhattan distance"),
        ("classic --center median", "medians"),
        ("empty-cluster", "stays empty"),
        ("classic --max-iter 1", "--max-iter"),
    ],
)
def test_error_names_feature_unsupported_by_sklearn(line, expected_text):
    result = run_cli(f"export {line} -o run.py")
    assert "cannot express" in result.stderr
    assert expected_text in result.stderr
    assert not Path("run.py").exists()


def test_points_file_does_not_overwrite_existing_file():
    Path("run-points.csv").write_text("mine")
    assert "exists" in run_cli("export lattice -o run.py").stderr
    assert Path("run-points.csv").read_text() == "mine"
    assert not Path("run.py").exists()


def export_and_verify_script(line, capsys):
    """Return whether the script was written. If it was, check its SSE against the run's."""
    result = run_cli(f"export {line} --seed 1 -o run.py --force")
    if result.exit_code:
        assert "cannot express" in result.stderr
        return False
    expected = json.loads(get_cli_output(f"print {line} --seed 1 --json"))["sse"]
    with warnings.catch_warnings(action="ignore"):
        runpy.run_path(str(Path("run.py").absolute()))
    assert float(capsys.readouterr().out.split()[-1]) == pytest.approx(expected, rel=1e-4)
    return True


@pytest.mark.parametrize("exponent", range(3, 14))
def test_distant_cluster_reproduces_sse_or_is_rejected(exponent, capsys):
    points = f"0,1,5,6,20,21,{10**exponent},{10**exponent + 1}"
    is_written = export_and_verify_script(f"{points} -k 4 --restarts 9", capsys)
    assert is_written or exponent > 7


@pytest.mark.parametrize("covariance", ["full", "diagonal", "spherical"])
@pytest.mark.parametrize("scale", [1, 3600])
def test_mixture_on_timestamps_reproduces_sse(covariance, scale, capsys):
    points = np.random.default_rng(0).normal(size=(60, 2)) + np.repeat([[0, 0], [4, 3]], 30, axis=0)
    np.savetxt("d.csv", points * (scale, 1) + (1.8e9, 0), delimiter=",")
    assert export_and_verify_script(f"d.csv -k 2 --algorithm gmm --covariance {covariance}", capsys)
