"""Tests for the `print` command and for command-line error reporting."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asciikmeans import kmeans, render
from asciikmeans.datasets.builtin.catalog import get_dataset_descriptions
from asciikmeans.datasets.typed_points import parse_points, serialize_points
from asciikmeans.errors import InputError
from asciikmeans.text import format_number
from tests.support.drivers import get_cli_output, run_cli
from tests.support.oracle import KNOWN_ANSWERS

CLASSIC = KNOWN_ANSWERS["classic"]


def get_json_summary(line):
    """Return the parsed output of `print --json` with the arguments `line`."""
    return json.loads(get_cli_output(f"print {line} --json"))


def test_classic_output_matches_reference_frames():
    steps = get_cli_output("print classic --iterations").split("\n\n")
    assert [step.split("\n")[1:] for step in steps[:3]] == CLASSIC["frames"]
    assert steps[0].startswith("iteration 1  assign  SSE 483  centroids (13, 3) (2, 4) ")


def test_render_matches_reference_frames():
    states = [s for s in kmeans(CLASSIC["points"], 4, init=CLASSIC["start"]) if s.phase == "assign"]
    assert [render(CLASSIC["points"], s).split("\n") for s in states[:3]] == CLASSIC["frames"]


def test_centroid_halfway_between_cells_rounds_up():
    *_, last = kmeans([[0, 0], [1, 1], [0, 1], [1, 0]], 1)
    assert render([[0, 0], [1, 1], [0, 1], [1, 0]], last) == "0*\n00"


@pytest.mark.parametrize("name", KNOWN_ANSWERS)
def test_example_defaults_reproduce_known_answers(name):
    result, last = get_json_summary(name), KNOWN_ANSWERS[name]["steps"][-1]
    assert "".join(map(str, result["labels"])) == last["labels"]
    assert result["sse"] == pytest.approx(last["sse"], abs=1e-6)
    assert result["converged"]


def test_options_override_example_defaults():
    assert get_json_summary("empty-cluster --empty relocate")["sse"] == 0.5
    assert get_json_summary("rectangle --start '1,1;4,1'")["sse"] == 4
    assert get_json_summary("nine-points --restarts 10 --seed 1")["sse"] == pytest.approx(
        575.333333
    )
    assert get_json_summary("classic -k 3")["k"] == 3
    assert get_json_summary("number-line --start 2,10,25")["centroids"] == [[3], [11], [25]]


@pytest.mark.parametrize("name", [name for name in get_dataset_descriptions() if name != "blank"])
def test_every_dataset_prints_reproducible_ascii(name):
    text = get_cli_output(f"print {name} --seed 4 --overlays all")
    assert text.isascii()
    assert "\x1b" not in text
    assert "converged" in text
    assert text == get_cli_output(f"{name} --seed 4 --overlays all")
    assert name in [line.split()[0] for line in get_cli_output("datasets").splitlines()]


def test_summary_fields():
    assert get_json_summary("'0,0;0,4;9,1' --start '0,0;9,0' --seed 5") == {
        "points": 3,
        "columns": ["x", "y"],
        "rows_skipped": 0,
        "k": 2,
        "seed": 5,
        "iterations": 2,
        "converged": True,
        "objective": 8,
        "sse": 8,
        "cluster_sse": [8, 0],
        "total_ss": pytest.approx(188 / 3),
        "total_distance": 4,
        "centroids": [[0, 2], [9, 1]],
        "sizes": [2, 1],
        "labels": [0, 0, 1],
    }


def test_standardized_centroids_are_reported_in_original_units():
    result = get_json_summary("'0,0;2,1000;10,0;12,1000' --start '1,500;11,500' --standardize")
    assert np.allclose(result["centroids"], [[1, 500], [11, 500]])
    assert result["sse"] == pytest.approx(4 + 4 / 26)


def test_standardize_scales_tiny_column_and_handles_constant_column():
    result = get_json_summary("'1,0,5;2,0,5;1,1e-200,5;2,1e-200,5' -k 1 --standardize")
    assert result["sse"] == pytest.approx(8)


def test_data_seed_fixes_data_and_seed_changes_initialization():
    first, second = (get_cli_output(f"print --data-seed 1 --seed {seed}") for seed in (2, 3))
    assert first != second
    assert "seed 2  data seed 1" in first
    means = [get_json_summary(f"--data-seed 1 --seed {seed} -k 1")["centroids"] for seed in (2, 3)]
    assert means[0] == means[1]


def test_sparse_grid_has_at_least_k_points():
    assert get_json_summary("--density 0 -k 7")["points"] == 7
    assert get_json_summary("--density 1 --size 7x3")["points"] == 21


def test_table_marks_nearest_centroid_and_ties():
    lines = get_cli_output("print number-line --iterations --table").splitlines()
    assert "B (3) 1= 1= 0 (tie)" in [" ".join(line.split()) for line in lines]


def test_max_iter_reports_non_convergence():
    assert "did not converge" in get_cli_output("print classic --max-iter 1 --last")


def test_repeated_cluster_symbols_are_reported():
    assert "Letters repeat" in get_cli_output("print uniform -k 40 --last --seed 1")


def test_projection_and_axes_are_labeled():
    assert "Projection (PC1, PC2): 98% of variance" in get_cli_output("print iris --last")
    assert "petal length across, sepal width up" in get_cli_output(
        "print iris --last --axes 'petal length,2'"
    )


def test_typed_points_may_be_negative_or_in_brackets():
    assert get_json_summary("'-1,-2;-3,-4' -k 1")["centroids"] == [[-2, -3]]
    assert get_json_summary("'(1, 2), (3, 4)' -k 1")["centroids"] == [[2, 3]]
    assert get_json_summary("1,2,6 -k 1")["centroids"] == [[3]]


def test_file_input_reports_skipped_rows_and_default_k():
    Path("d.csv").write_text("id,a,b\n1,1,2\n2,,3\n3,5,1\n4,9,9\n5,2,7\n6,4,4\n")
    result = run_cli("print d.csv --json")
    assert "k=4 is only a default" in result.stderr
    assert "line 3" in result.stderr
    assert json.loads(result.stdout)["columns"] == ["a", "b"]


@pytest.mark.parametrize(
    ("line", "exit_code", "expected_message"),
    [
        ("print clasic", 1, "Did you mean 'classic'"),
        ("pritn", 2, "Did you mean 'print'"),
        ("print missing.csv", 1, "no file"),
        ("print blank", 1, "too few points"),
        ("print '1,2;3'", 1, "ragged"),
        ("print '1,2;3,x'", 1, "'x' is not a number"),
        ("print '1,2;3,nan' -k 1", 1, "NaN"),
        ("print '1,1;1,1;2,2' -k 3", 1, "2 distinct points"),
        ("print '1,1;2,2'", 1, "Without -k, it is 4"),
        ("print -k 0", 2, "at least 1"),
        ("print -k 300", 2, "limit of 256"),
        ("print --size 100000x100000", 1, "limit"),
        ("print blobs --points 6000000", 1, "limit of 5,000,000"),
        ("print --size 20", 2, "40x20"),
        ("print --density 2", 2, "from 0 to 1"),
        ("print --init kmeans", 2, "kmeans++"),
        ("print --metrik x", 2, "--metric"),
        ("print --overlays trail", 2, "trails"),
        ("print classic --points 5", 2, "does not apply"),
        ("print classic --start '1,2,3'", 2, "Wrong initialization shape"),
        ("print classic --start '1,2' -k 2", 2, "Omit -k"),
        ("print classic --start '1,2' --restarts 3", 2, "Omit --restarts"),
        ("print iris --columns 'petal lenght'", 1, "petal length"),
        ("replay classic", 1, "classic"),
        ("export classic -o run.doc", 2, ".gif"),
        ("export classic -o run.png --step 99", 2, "steps 0 to 8"),
        ("elbow -k 3", 2, "--max-k"),
    ],
)
def test_errors_are_short_and_state_cause(line, exit_code, expected_message):
    result = run_cli(line)
    assert (result.exit_code, result.stdout) == (exit_code, "")
    assert expected_message in result.stderr
    assert len(result.stderr.splitlines()) <= 2


def test_broken_pipe_prints_no_error():
    command = [sys.executable, "-m", "asciikmeans", "print", "uniform", "-k", "30", "--table"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline().startswith(b"iteration 0")
        process.stdout.close()
        assert process.stderr.read() == b""


@given(st.text("0123456789,;.-e() []x\n", max_size=20))
def test_typed_points_round_trip_or_raise_input_error(text):
    try:
        rows = parse_points(text)
    except InputError:
        return
    assert parse_points(serialize_points(rows)) == rows


@pytest.mark.parametrize(
    ("value", "scale", "text"),
    [
        (14.125, None, "14.13"),
        (483.0, None, "483"),
        (0.012345, None, "0.0123"),
        (8.917616e12, None, "8.918e12"),
        (1e9 + 3.5, 10, "1000000003.5"),
        (-1e-17, 10, "0"),
    ],
)
def test_format_number_uses_readable_precision(value, scale, text):
    assert format_number(value, scale) == text
